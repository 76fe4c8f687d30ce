//! Reads the facts of one checkout and has them judged. Nothing here knows when it is called.

mod ages;
mod births;
mod branch;
mod conduct;
mod context;
mod experiment;
mod file_facts;
mod files;
mod forge;
mod frame;
mod origin;
mod records;
mod refs;
mod relations;
mod rules;
mod shared;
mod start;
mod tests_changed;
mod touches;

pub use context::CheckContext;
pub use experiment::Experiment;
pub use files::{FileReader, FilesPart, last_git_activity};
pub use forge::ForgePart;
pub use frame::Frame;
pub use records::{Place, Records, open, places, records};
pub use refs::{RefsPart, branches_with_relations, has_own_commits, learn_all_relations};
pub use rules::committed as committed_rules;
pub use shared::SharedFacts;

use super::Query;
use super::jobs::Part;
use crate::judge::{Check, Checklist, Reads};
use crate::model::{CheckResult, Rules, Unread};

/// The job that judges a check.
pub fn part_of(check: &Check) -> Part {
    match check.reads {
        Reads::Questions(_) => Part::Records,
        Reads::Files(_) | Reads::Debt(_) => Part::Files,
        Reads::Refs(_) => Part::Refs,
        Reads::Forge(_) => Part::Forge,
    }
}

/// The checks of one part, for a checkout that cannot even be opened.
fn unanswered(part: Part, why: &Unread, query: &Query) -> Vec<CheckResult> {
    let (rules, selection) = (&Rules::default(), &query.checks);
    let checklist = Checklist::new(rules, selection);
    let checks = checklist.asked().filter(|check| part_of(check) == part);
    checks
        .filter_map(|check| checklist.unanswered(check, why))
        .collect()
}
