//! How the two servers run: one thread speaks the protocol, and each operation gets a thread of its own.

use crate::error::{Doing, Result};

pub fn block_on(server: impl Future<Output = Result<()>>) -> Result<()> {
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()
        .doing("start the server")?;
    let ended = runtime.block_on(server);
    // Dropping it would wait for a read of stdin, which nothing can cancel.
    runtime.shutdown_background();
    ended
}

/// Runs an operation where it holds up no other request. A panic in it fails this request alone.
pub async fn aside<T: Send + 'static>(
    operation: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    tokio::task::spawn_blocking(operation)
        .await
        .doing("complete the request")?
}
