//! The MCP server, on stdin and stdout.

mod arguments;
mod replies;
mod tools;
mod transcript;

use std::{env, thread};

use rmcp::service::{RxJsonRpcMessage, ServerInitializeError, TxJsonRpcMessage};
use rmcp::transport::async_rw::AsyncRwTransport;
use rmcp::transport::{Transport, stdio};
use rmcp::{RoleServer, ServiceExt};
use tokio_util::sync::CancellationToken;

use self::tools::Tools;
use super::events::announce_codex_threads;
use super::runtime::block_on;
use crate::error::{Doing, Error, Result};
use crate::ops::Checkout;
use crate::ops::setup::CODEX_MARK;

/// Serves until stdin is closed. `home` is the checkout that it starts in, or why there is none.
pub fn serve(home: Result<Checkout>) -> Result<()> {
    if home.is_ok() && env::var_os(CODEX_MARK).is_some() {
        let announce = || announce_codex_threads().inspect_err(|error| tracing::debug!(%error));
        thread::Builder::new().spawn(announce).ok();
    }
    block_on(async {
        let (hung_up, (stdin, stdout)) = (CancellationToken::new(), stdio());
        let line = Line {
            transport: AsyncRwTransport::new_server(stdin, stdout),
            hung_up: hung_up.clone(),
        };
        match Tools::new(home.clone(), hung_up).serve(line).await {
            Ok(session) => session.waiting().await.map(drop).doing("serve"),
            Err(ServerInitializeError::ConnectionClosed(_)) => home.map(drop),
            Err(cause) => Err(
                Error::usage(format!("the MCP session did not begin: {cause}"))
                    .hint("an agent starts this command; donedeck setup AGENT shows how"),
            ),
        }
    })
}

/// Tells at once when the client has left. By itself, rmcp lets the calls under way go on for seconds.
struct Line<T> {
    transport: T,
    hung_up: CancellationToken,
}

impl<T: Transport<RoleServer>> Transport<RoleServer> for Line<T> {
    type Error = T::Error;

    fn send(
        &mut self,
        message: TxJsonRpcMessage<RoleServer>,
    ) -> impl Future<Output = Result<(), T::Error>> + Send + 'static {
        self.transport.send(message)
    }

    async fn receive(&mut self) -> Option<RxJsonRpcMessage<RoleServer>> {
        let message = self.transport.receive().await;
        if message.is_none() {
            self.hung_up.cancel();
        }
        message
    }

    async fn close(&mut self) -> Result<(), T::Error> {
        self.transport.close().await
    }
}
