//! What the tests share: real repositories, the built binary, and patience.

mod limits;
mod pty;
mod ran;
mod repo;
mod work;

use std::time::{Duration, Instant};

pub use limits::BINARY;
use proptest::test_runner::{Config, RngSeed};
pub use pty::Pty;
pub use ran::Ran;
pub use repo::Repo;
pub use work::installed;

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

/// The settings of a property test: seeded, and quick unless `PROPTEST_CASES` asks for more.
pub fn seeded(cases: u32) -> Config {
    let cases = if std::env::var_os("PROPTEST_CASES").is_some() {
        Config::default().cases
    } else {
        cases
    };
    Config {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    }
}

/// Tells whoever runs the tests that one of them could not run here. With
/// `DONEDECK_TEST_ALL` set, as it is in `.ci/run`, that fails the test.
#[track_caller]
pub fn left_out(what: &str) {
    assert!(
        std::env::var_os("DONEDECK_TEST_ALL").is_none(),
        "DONEDECK_TEST_ALL is set, but this cannot run here: {what}"
    );
    say_left_out(what);
}

/// As [`left_out`], but it never fails the test, since rights cannot be installed.
pub fn left_out_for_rights(what: &str) {
    say_left_out(&format!("{what}; this user lacks the right"));
}

fn say_left_out(what: &str) {
    // The harness swallows what `eprintln!` writes in a test that passes.
    std::io::Write::write_all(
        &mut std::io::stderr(),
        format!("\nleft out: {what}\n").as_bytes(),
    )
    .unwrap();
}
