//! The MCP server, on stdin and stdout.

mod arguments;
mod replies;
mod tools;
mod transcript;

use rmcp::service::{RxJsonRpcMessage, ServerInitializeError, TxJsonRpcMessage};
use rmcp::transport::async_rw::AsyncRwTransport;
use rmcp::transport::{Transport, stdio};
use rmcp::{RoleServer, ServiceExt};
use tokio_util::sync::CancellationToken;

use self::tools::Tools;
use super::runtime::block_on;
use crate::error::{Doing, Error, Result};
use crate::ops::Checkout;

/// Serves until stdin is closed.
pub fn serve(checkout: Checkout) -> Result<()> {
    block_on(async {
        let (hung_up, (stdin, stdout)) = (CancellationToken::new(), stdio());
        let line = Line {
            transport: AsyncRwTransport::new_server(stdin, stdout),
            hung_up: hung_up.clone(),
        };
        match Tools::new(checkout, hung_up).serve(line).await {
            Ok(session) => session.waiting().await.map(drop).doing("serve"),
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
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
