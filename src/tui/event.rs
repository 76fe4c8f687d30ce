//! What the cockpit is told, and what it asks to have done.

use std::path::PathBuf;

use super::drafts::Subject;
use super::job::Order;
use crate::error::{Error, Result};
use crate::model::{HistoryEntry, Progress, Removal, Removed, Runs, Snapshot, Time};
use crate::ops::Finished;

#[derive(Debug)]
pub enum Event {
    Clock(Time),
    Input(crossterm::event::Event),
    Snapshot(Box<Snapshot>),
    /// The checkout of an [`Effect::Switch`] could not be opened.
    NotSwitched(Error),
    /// The end of an [`Effect::Write`], with its warnings.
    Written(Subject, Result<Vec<String>>),
    Composed(Result<String>),
    Progress(Progress),
    Verified(Result<Runs>),
    Finished(Result<Finished>),
    Planned(String, Result<Removal>),
    Removed(Result<Removed>),
    History(Result<Vec<HistoryEntry>>),
    ForgeDue,
    ForgeProgress(String),
    /// With what is missing from the observation, if one was taken.
    ForgeDone(Result<Vec<String>>),
    Browsed(Result<()>),
    /// Of an effect that has no answer when it goes well.
    Failed(Error),
}

#[derive(Debug, PartialEq, Eq)]
pub enum Effect {
    Quit,
    Suspend,
    Redraw,
    Reread,
    Visit(PathBuf),
    SurveyOlder,
    Switch(PathBuf),
    /// Records a draft's fields. `from` is a checkout that exists, which the subject's need not.
    Write {
        from: PathBuf,
        subject: Subject,
        fields: Vec<String>,
    },
    Run(PathBuf, Order),
    Stop,
    /// Works out what removing a branch or a worktree's path would take.
    Plan(PathBuf, String),
    Remove {
        from: PathBuf,
        removal: Removal,
        with_ignored: bool,
    },
    History(PathBuf),
    /// Observes the forge. If `asked`, it fetches too, and a recent observation is no reason to skip it.
    Observe {
        from: PathBuf,
        asked: bool,
    },
    /// Opens the first of these that is a file, at its line.
    Edit(Vec<(PathBuf, Option<usize>)>),
    /// Lets the person rewrite a text in their editor.
    Compose(String),
    Browse(String),
    Copy(String),
    Notify(String),
}
