//! Facts in, verdicts out. No I/O and no clock.
//!
//! To add a check, write its file in `checks/` and give it a row in `checks/mod.rs`.

mod accepted;
mod checklist;
mod checks;
mod command;
mod facts;
mod marker_table;
mod rules;
mod state;
mod summaries;
mod vendored;
mod verdict;
mod workflows;

pub use accepted::Decisions;
pub use checklist::{Checklist, Selection, blocking, waits_only_for_person};
pub use checks::{Asked, CHECKS, Check, Reads, advise_on_integrating, built_in};
pub use command::{Flaw, all_of, flaw_of, narrows_tests};
pub use facts::{
    DebtFacts, Facts, FileFacts, ForgeFacts, MarkedFile, RefFacts, Span, TouchedFile, WorkflowEdit,
};
pub use marker_table::{Marker, find_markers, may_have_markers};
pub use rules::RuleSets;
pub use state::{awaits_a_run, holds_back, state};
pub use summaries::Summaries;
pub use vendored::{holds, is_made_by_a_tool};
pub use verdict::{Judged, Verdict};
pub use workflows::is_workflow;
