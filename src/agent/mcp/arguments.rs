//! What each tool takes. The doc comments here are what an agent reads.
//!
//! An unknown key is refused: a misspelt `checkout` would otherwise act on another checkout's task.

use std::path::PathBuf;

use rmcp::schemars::{self, JsonSchema};
use serde::Deserialize;

use crate::model::Outcome;

const CHECKOUT: &str =
    "The path of the worktree that you work in. By default the one that you are in.";

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Ask {
    /// One question that can be answered without your context. It may have several lines.
    pub question: String,
    /// The answers that you see, for the person to pick from. They may also write another.
    pub options: Option<Vec<String>>,
    #[schemars(description = CHECKOUT)]
    pub checkout: Option<PathBuf>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct AwaitAnswer {
    /// The id that `ask` returned, or a piece of the question's text.
    pub question: String,
    /// Wait for less than the usual 45 seconds; 0 only looks.
    pub timeout_seconds: Option<u64>,
    #[schemars(description = CHECKOUT)]
    pub checkout: Option<PathBuf>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Completion {
    #[schemars(description = CHECKOUT)]
    pub checkout: Option<PathBuf>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Start {
    /// What the task is to do, in one line.
    pub title: String,
    /// The files and folders that it may touch, from the checkout's root, without globs. By default all.
    pub scope: Option<Vec<String>>,
    #[schemars(description = CHECKOUT)]
    pub checkout: Option<PathBuf>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Finish {
    /// How the task ended.
    #[schemars(extend("enum" = Outcome::ALL.map(Outcome::name)))]
    pub outcome: String,
    /// The shell command that runs the tests. It runs as well as the repository's own; by default the last one used here.
    pub verify_command: Option<String>,
    /// The text of a closing note, which is kept with the task.
    pub note: Option<String>,
    #[schemars(description = CHECKOUT)]
    pub checkout: Option<PathBuf>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Handover {
    /// What is done, what is left and what to do next, in Markdown.
    pub note: String,
    /// End the task as handed_over.
    pub close: Option<bool>,
    #[schemars(description = CHECKOUT)]
    pub checkout: Option<PathBuf>,
}
