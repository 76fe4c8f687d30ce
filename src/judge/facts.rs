//! What checks can ask for. The engine reads each fact when a check first needs it.
//!
//! They come in groups by what makes them stale, and a check gets one group. So it cannot depend on
//! something whose change would not have it judged again.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use chrono::TimeDelta;

use super::{Judged, Marker};
use crate::model::{
    Age, Baselines, Conduct, Finding, Head, NewTests, Observation, Operation, PushRoute, Questions,
    Reading, Rules, Run, Runs, TaskRecord, TestChanges, Texts, Time, TrunkRelation, Unread,
};

#[derive(Clone, Copy)]
pub enum Facts<'a> {
    Questions(&'a Reading<Arc<Questions>>),
    Files(&'a dyn FileFacts),
    Debt(&'a dyn DebtFacts),
    Refs(&'a dyn RefFacts),
    Forge(&'a dyn ForgeFacts),
}

/// What the working tree is compared with.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Span {
    /// The checkout as the task found it.
    Task,
    /// The origin of the work, so that what was there before the start counts too.
    Whole,
}

/// The working tree, and the records that it is held against.
pub trait FileFacts {
    fn rules(&self) -> &Rules;
    fn task(&self) -> Reading<&TaskRecord>;
    /// Every staged, unstaged or untracked path, and those that could not be read.
    fn uncommitted(&self) -> Reading<Vec<String>>;
    /// The files and folders that could not be read, each with the reason.
    fn unread(&self) -> Reading<BTreeMap<String, Unread>>;
    /// The files with an unresolved conflict.
    fn conflicts(&self) -> Reading<Vec<String>>;
    fn operation(&self) -> Reading<Option<Operation>>;
    /// Whether the whole work may be more than the task's.
    fn may_carry(&self) -> Judged<bool>;
    fn touched(&self, span: Span) -> Judged<Vec<TouchedFile<'_>>>;
    /// Names what was done to a touched file. Only another edit of that file changes it.
    fn edit_of(&self, path: &str) -> Judged<String>;
    /// The touched files that can hold markers.
    fn marked(&self, span: Span) -> Judged<Vec<Arc<MarkedFile>>>;
    fn workflows(&self, span: Span) -> Judged<Vec<WorkflowEdit>>;
    /// A file as each tip of the trunk has it. For work on the trunk itself there are none.
    fn texts_on_trunk(&self, path: &str) -> Reading<Vec<Vec<u8>>>;
    fn earlier_strays(&self) -> Judged<Vec<String>>;
    /// What the work did that no file shows.
    fn conduct(&self) -> Judged<Vec<Finding>>;
    /// The uncommitted work from before the start that is gone.
    fn destroyed(&self) -> Judged<Vec<Conduct>>;
    /// What the task hid through `.git/info/exclude`.
    fn hidden(&self) -> Reading<Vec<String>>;
    fn are_rules_loosened(&self) -> bool;
    fn rules_change(&self) -> Finding;
    fn runs(&self) -> Reading<&Runs>;
    /// The fingerprint of the content.
    fn content(&self) -> Reading<&str>;
    /// Whether the content is the one that a run began on.
    fn has_content_of(&self, run: &Run) -> Reading<bool>;
    fn test_changes(&self) -> Judged<TestChanges>;
    fn new_tests(&self) -> Judged<NewTests>;
    /// The latest task's last handover note, from the root.
    fn handover(&self) -> Reading<Option<PathBuf>>;
}

/// The baselines. They can be large, so only a change to one of them has them read again.
pub trait DebtFacts {
    fn baselines(&self) -> Judged<Baselines>;
    /// Those at the origin of the work; `None` if that is the start.
    fn at_origin(&self) -> Judged<Option<Texts>>;
    /// Those of each tip of the trunk. For work on the trunk itself there are none.
    fn on_trunk(&self) -> Reading<Vec<Texts>>;
    /// The entries that a baseline had uncommitted at the start.
    fn uncommitted_at_start(&self, path: &str) -> &[String];
}

/// Refs and history.
pub trait RefFacts {
    fn has_remote(&self) -> bool;
    /// How many commits have work that no remote holds; `None` before the first commit.
    fn unpushed(&self) -> Reading<Option<usize>>;
    fn push_route(&self) -> Reading<PushRoute>;
    fn operation(&self) -> Reading<Option<Operation>>;
    fn trunk_name(&self) -> Reading<Option<&str>>;
    /// That of HEAD; `None` before the first commit.
    fn relation(&self) -> Reading<Option<TrunkRelation>>;
    fn since_last_fetch(&self) -> Option<TimeDelta>;
    fn branch_ages(&self) -> Judged<Vec<(&str, Age)>>;
    /// The messages of the stashes made since the start.
    fn new_stashes(&self) -> Judged<Vec<&str>>;
    /// Those of the linked worktrees.
    fn worktree_ages(&self) -> Judged<Vec<(&Path, Age)>>;
}

/// The recorded observations of the forge.
pub trait ForgeFacts {
    fn is_off(&self) -> bool;
    fn head(&self) -> Reading<&Head>;
    fn start_time(&self) -> Judged<Time>;
    /// Whichever tool took it.
    fn newest(&self) -> Reading<Option<&Observation>>;
    /// Only ours tells of CI.
    fn ours(&self) -> Reading<Option<&Observation>>;
    fn has_branch(&self, name: &str) -> bool;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TouchedFile<'a> {
    pub path: &'a str,
    /// Whether the start commit has it.
    pub existed: bool,
    pub deleted: bool,
    /// Why it is not known whether it was touched. It may then be a folder.
    pub unread: Option<&'a Unread>,
}

/// The markers of one touched file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct MarkedFile {
    pub path: String,
    /// Those of each version that the task found; none for a file that it created.
    pub before: Vec<Vec<Marker>>,
    /// `None` for a file that it deleted.
    pub after: Option<Vec<Marker>>,
}

/// A touched CI workflow. A version that does not exist is empty.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct WorkflowEdit {
    pub path: String,
    pub before: Vec<u8>,
    pub after: Vec<u8>,
}
