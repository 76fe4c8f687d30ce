//! Whether a command's failure can reach its exit code.
//!
//! The command is parsed and played through, without running anything: once to see which programs
//! it calls, and then once for each of them, with that one failing.

mod programs;
mod rehearsal;
mod shell;
mod words;

use std::fmt;

use self::programs::Role;
pub use self::programs::narrows_tests;
use self::rehearsal::{Failing, Rehearsal};
use self::shell::Attention;
use crate::text::shell_word;

/// Why a command proves nothing.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Flaw {
    CannotFail,
    /// The whole exits with 0 although this part has failed.
    LosesFailureOf(String),
    NeverRuns(String),
}

impl fmt::Display for Flaw {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::CannotFail => f.write_str("it cannot fail"),
            Self::LosesFailureOf(part) => {
                write!(f, "a failure of `{part}` cannot reach its exit code")
            }
            Self::NeverRuns(part) => write!(f, "it passes without running `{part}`"),
        }
    }
}

/// What becomes of one program's failure.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Fate {
    Reported,
    /// Its exit code is lost, but something like `grep` or `test` looks at what it did.
    Inspected,
    Lost,
    NeverRuns,
}

/// `None` for an honest command, and for one that cannot be parsed: the shell will refuse that.
pub fn flaw_of(command: &str) -> Option<Flaw> {
    let anything = Rehearsal::of(command, Failing::Anything)?;
    let calls = anything.calls.iter();
    let work: Vec<_> = calls.filter(|(_, role)| role.does_work()).collect();
    if work.is_empty() {
        // Beside a real check, that `cd` or `rm` might fail counts for nothing.
        let has_probe = anything.calls.iter().any(|(_, role)| *role == Role::Probe);
        let can_fail = match has_probe {
            true => Rehearsal::of(command, Failing::Probes)?.can_fail(),
            false => anything.can_fail(),
        };
        return (!can_fail).then_some(Flaw::CannotFail);
    }

    let (mut of_tests, mut of_others) = (Vec::new(), Vec::new());
    for (call, role) in work {
        match (role, fate_of(command, call)?) {
            (Role::Tests, Fate::Lost | Fate::Inspected) => {
                return Some(Flaw::LosesFailureOf(call.clone()));
            }
            (Role::Tests, fate) => of_tests.push((call, fate)),
            (_, fate) => of_others.push((call, fate)),
        }
    }
    // A build step may fail unnoticed, as in `make clean; make test`, so long as something counts.
    let deciding = if of_tests.is_empty() {
        of_others
    } else {
        of_tests
    };
    let counts = |(_, fate): &(_, Fate)| matches!(fate, Fate::Reported | Fate::Inspected);
    if deciding.iter().any(counts) {
        return None;
    }
    deciding.first().map(|&(call, fate)| match fate {
        Fate::NeverRuns => Flaw::NeverRuns(call.clone()),
        _ => Flaw::LosesFailureOf(call.clone()),
    })
}

fn fate_of(command: &str, call: &str) -> Option<Fate> {
    let rehearsal = Rehearsal::of(command, Failing::Call(call))?;
    if !rehearsal.calls.iter().any(|(made, _)| made == call) {
        return Some(Fate::NeverRuns);
    }
    let endings = rehearsal.endings.iter();
    let (passing, failing): (Vec<_>, Vec<_>) = endings
        .filter(|ending| ending.attention.is_some())
        .partition(|ending| ending.status == 0);
    let least_attention = passing.iter().filter_map(|ending| ending.attention).min();
    Some(match least_attention {
        None => Fate::Reported,
        Some(_) if failing.is_empty() => Fate::Lost,
        Some(Attention::Unnoticed) => Fate::Lost,
        Some(Attention::Inspected) => Fate::Inspected,
        Some(Attention::CodeExamined) => Fate::Reported,
    })
}

/// One command that runs each of these while they pass.
pub fn all_of(commands: &[impl AsRef<str>]) -> String {
    if let [only] = commands {
        return only.as_ref().to_owned();
    }
    // `eval` keeps a comment or an operator in one from reaching into the next.
    let apart = commands
        .iter()
        .map(|it| format!("(eval {})", shell_word(it.as_ref())));
    Vec::from_iter(apart).join(" && ")
}
