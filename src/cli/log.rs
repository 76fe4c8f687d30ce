//! The debug log: `DONEDECK_LOG=FILE` appends each event and each job of the engine to that file.

use std::env;
use std::fs::File;
use std::os::unix::fs::OpenOptionsExt;
use std::sync::Mutex;

use tracing::Level;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::layer::SubscriberExt;
use tracing_subscriber::util::SubscriberInitExt;

use super::out::Out;

/// A log that cannot be opened is worth a warning, and must not keep a command from working.
pub fn start(out: &mut Out) {
    let Some(path) = env::var_os("DONEDECK_LOG").filter(|path| !path.is_empty()) else {
        return;
    };
    let file = File::options()
        .append(true)
        .create(true)
        .mode(0o600)
        .open(&path);
    match file {
        Ok(file) => {
            // Libraries would log requests with their tokens.
            let only_ours = Targets::new().with_target(env!("CARGO_CRATE_NAME"), Level::DEBUG);
            let log = tracing_subscriber::fmt().with_max_level(Level::DEBUG);
            log.with_writer(Mutex::new(file))
                .finish()
                .with(only_ours)
                .init();
        }
        Err(cause) => out.warn([format!("cannot write the log {}: {cause}", path.display())]),
    }
}
