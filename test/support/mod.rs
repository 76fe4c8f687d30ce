//! What the tests share: real repositories, the built binary, and patience.

mod ran;
mod repo;

use std::time::{Duration, Instant};

pub use ran::Ran;
pub use repo::Repo;

/// Waits until `probe` gives something. The deadline is only there to end a test that would hang.
#[track_caller]
pub fn eventually<T>(what: &str, mut probe: impl FnMut() -> Option<T>) -> T {
    let deadline = Instant::now() + Duration::from_secs(60);
    loop {
        if let Some(found) = probe() {
            return found;
        }
        assert!(Instant::now() < deadline, "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}
