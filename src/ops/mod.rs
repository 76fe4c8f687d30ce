//! What every front end calls. A key, a command and an MCP tool share one function here.

mod accept;
mod active;
mod agents;
mod author;
mod checkout;
mod clean;
mod command;
mod demo;
mod doctor;
mod document;
mod fetch;
mod finish;
mod handover;
mod history;
mod kept;
mod land;
mod outset;
mod plan;
mod questions;
mod read;
mod refresh;
mod review;
pub mod scope;
pub mod setup;
mod shell;
mod start;
mod tmux;
mod verify;
mod wait;

pub use accept::{AcceptRequest, Accepted, Which, accept};
pub use agents::{Replied, Told, hand_back, mark_seen, place_of_calling_agent, reply, tell};
pub use author::{author_of_process, require_person};
pub use checkout::Checkout;
pub use clean::{plan_landed, plan_removal, remove};
pub use command::{adopt_command, suggest_command};
pub use demo::Demo;
pub use doctor::{Diagnosis, Health, doctor};
pub use document::{Answer, Document, answers, broken_document, document};
pub use fetch::fetch;
pub use finish::{FinishRequest, Finished, Note, finish};
pub use handover::{HandedOver, handover};
pub use history::history;
pub use land::{
    Candidate, LandRequest, land, only_if_shown, plan_landing, plan_ready, worktree_to_land,
};
pub use plan::{Consent, Plan};
pub use questions::{
    Asked, Resolved, ask, ask_with_options, checkout_of, find_question, resolve, waiting_elsewhere,
};
pub use read::{last_output, look, read};
pub use refresh::{Refreshed, forge_plan, refresh};
pub use review::{Part, Review, Work, diff, review, work_named};
pub use scope::{Widened, widen_scope};
pub use shell::Stop;
pub use start::{NewTask, Started, start};
pub use tmux::{go_to_pane, pane_named, paste};
pub use verify::{refuse_flawed, verify};
pub use wait::{Interrupt, Wait};
