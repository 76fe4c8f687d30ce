//! The records of a checkout. Reading them writes nothing; every change goes through [`Locked`].

mod acceptances;
pub mod archive;
mod disk;
mod event;
mod handover;
mod history;
pub mod json;
mod ledger;
mod lock;
mod locked;
mod looks;
pub mod majordomus;
pub mod observation;
mod output;
mod parsed;
mod paths;
mod questions;
pub mod rules;
mod runs;
mod safety;
mod shield;
mod strays;
mod task;
mod trials;
mod yaml;

use std::path::{Path, PathBuf};

pub use self::safety::Protection;
pub use acceptances::read_acceptances;
pub use disk::read_limited;
pub use event::{Event, Mark};
pub use handover::{Handover, HandoverFile};
pub use history::History;
pub use lock::FileLock;
pub use locked::{Locked, Staged};
pub use looks::LookFolder;
pub use paths::{Record, visit_shared_folders};
pub use questions::{AnswerText, QuestionText};
pub use task::new_task_id;

use self::parsed::LastParsed;
use crate::configured_trees;
use crate::model::{Author, FILE_LIMIT, LOCAL_DIR, TEXT_LIMIT};
use crate::model::{NOTE_LIMIT, QUESTIONS_PATH};

const OWN_DIR: &str = "donedeck";

/// Where the records that all checkouts of a repository share are kept.
pub fn shared_dir(common: &Path) -> PathBuf {
    common.join("donedeck")
}

#[derive(Clone, Debug)]
pub struct Store {
    root: PathBuf,
    common: PathBuf,
    /// Whom the records that are written through this store name.
    author: Author,
    last_task: LastParsed<task::Fields>,
    last_copy: LastParsed<questions::Records>,
}

impl Store {
    /// Both paths are canonical. The checkout at `root` may be gone.
    pub fn new(root: PathBuf, common: PathBuf) -> Self {
        Self {
            root,
            common,
            author: Author::Script,
            last_task: LastParsed::default(),
            last_copy: LastParsed::default(),
        }
    }

    #[must_use]
    pub fn with_author(self, author: Author) -> Self {
        Self { author, ..self }
    }

    pub fn author(&self) -> &Author {
        &self.author
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn state_dir(&self) -> PathBuf {
        state_dir(&self.root)
    }

    fn is_checkout(&self) -> bool {
        self.root.join(".git").exists() || self.configured_git_dir().is_some()
    }

    /// A checkout that `core.worktree` names has no `.git` of its own.
    fn configured_git_dir(&self) -> Option<PathBuf> {
        configured_trees::git_dir_of(&self.root).filter(|_| self.root.is_dir())
    }

    /// The folder of the records that no other tool knows.
    fn own_dir(&self) -> PathBuf {
        self.state_dir().join(OWN_DIR)
    }
}

fn state_dir(root: &Path) -> PathBuf {
    root.join(LOCAL_DIR).join("state")
}

/// A time as it opens a file name, so that names sort by age.
fn name_stamp(time: crate::model::Time) -> String {
    crate::text::stamp(time).replace(['-', ':'], "")
}

/// A part of a file name, made of text that may hold anything.
fn name_part(text: &str) -> String {
    text.chars()
        .take(120)
        .map(|c| if is_name_char(c) { c } else { '-' })
        .collect()
}

fn is_name_char(c: char) -> bool {
    c.is_ascii_alphanumeric() || matches!(c, '.' | '_' | '-')
}
