//! One row of a pane, and what can be asked of any row.

use std::borrow::Cow;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};
use std::path::Path;

use super::{Gone, Work};
use crate::model::{
    CheckoutRecords, Done, Malformed, Pull, Question, Unread, WorktreeInfo, landed_state,
};
use crate::tui::drafts::{Purpose, Subject};

#[derive(Clone, Copy, Debug)]
pub enum Item<'a> {
    Question(&'a CheckoutRecords, &'a Question),
    Malformed(&'a CheckoutRecords, &'a Malformed),
    /// Unsent text that belongs to no open question.
    Draft(&'a Subject, &'a str),
    Done(&'a Done),
    /// A done question that is still being read.
    Pending(&'a str),
    Warning(&'a str),
    Work(Work<'a>),
    /// Another checkout, offered when this one is gone.
    Checkout(&'a CheckoutRecords),
    Gone(Gone<'a>),
    /// The branches that have no row of their own while the list is closed.
    Older {
        count: usize,
        /// `None` until all of them are read.
        removable: Option<usize>,
        open: bool,
    },
    Pull(&'a Pull),
    Unread(&'a Unread),
}

/// The same for one item in every snapshot.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Identity(u64);

impl Identity {
    fn of(key: impl Hash) -> Self {
        Self(BuildHasherDefault::<DefaultHasher>::new().hash_one(key))
    }

    pub fn question(checkout: &Path, id: &str) -> Self {
        Self::of(("question", checkout, id))
    }
}

impl<'a> Item<'a> {
    pub fn identity(&self) -> Identity {
        match *self {
            Self::Question(checkout, question) => Identity::question(&checkout.path, &question.id),
            Self::Draft(
                Subject {
                    checkout,
                    purpose: Purpose::Answer(id),
                },
                _,
            ) => Identity::question(checkout, id),
            Self::Draft(subject, _) => Identity::of(subject),
            Self::Malformed(checkout, malformed) => {
                Identity::of(("malformed", &checkout.path, &malformed.text))
            }
            Self::Done(done) => Identity::of(("done", done.id.as_str())),
            Self::Pending(id) => Identity::of(("done", id)),
            Self::Warning(text) => Identity::of(("warning", text)),
            Self::Work(Work {
                tree: Some(WorktreeInfo { path, .. }),
                ..
            })
            | Self::Checkout(CheckoutRecords { path, .. }) => {
                Identity::of(("worktree", path.as_path()))
            }
            Self::Gone(Gone {
                tree: Some(path), ..
            }) => Identity::of(("worktree", path)),
            Self::Work(work) => Identity::of(("branch", &*work.name())),
            Self::Gone(gone) => Identity::of(("branch", &*gone.name())),
            Self::Older { .. } => Identity::of("older"),
            Self::Pull(pull) => Identity::of(("pull", pull.number)),
            Self::Unread(unread) => Identity::of(("unread", unread.to_string())),
        }
    }

    /// What a row is known by when its identity changes, as a branch's does when it gains or loses a worktree.
    pub fn alias(&self) -> Option<Identity> {
        let Self::Work(work) = *self else { return None };
        work.branch_name().map(Identity::of)
    }

    /// The checkout that the row is about.
    pub fn checkout(&self) -> Option<&'a Path> {
        match *self {
            Self::Question(checkout, _)
            | Self::Malformed(checkout, _)
            | Self::Checkout(checkout) => Some(&checkout.path),
            Self::Draft(subject, _) => Some(&subject.checkout),
            Self::Work(work) => work.tree.map(|tree| tree.path.as_path()),
            _ => None,
        }
    }

    /// Fills `text` with what a filter is matched against, in lower case.
    pub fn searchable(&self, text: &mut String) {
        text.clear();
        let mut add = |parts: &[&str]| {
            for part in parts {
                text.push_str(part);
                text.push(' ');
            }
        };
        match *self {
            Self::Question(checkout, question) => {
                add(&[&question.text, &question.id, &checkout_name(checkout)])
            }
            Self::Malformed(checkout, malformed) => {
                add(&["malformed", &malformed.text, &checkout_name(checkout)])
            }
            Self::Draft(_, prose) => add(&["draft", prose]),
            Self::Done(done) => add(&[done.status.name(), &done.id, &done.evidence]),
            Self::Pending(name) | Self::Warning(name) => add(&[name]),
            Self::Work(work) => {
                let folder = work
                    .tree
                    .map(|tree| folder_name(&tree.path))
                    .unwrap_or_default();
                add(&[
                    landed_state(work.relation()),
                    &work.name(),
                    &folder,
                    if work.removable { "removable" } else { "" },
                ]);
            }
            Self::Checkout(checkout) => {
                add(&[&checkout_name(checkout), &folder_name(&checkout.path)])
            }
            Self::Gone(gone) => add(&["gone", &gone.name()]),
            Self::Pull(Pull {
                number,
                title,
                author,
                branch,
                draft,
                ..
            }) => {
                let [author, branch] =
                    [author, branch].map(|name| name.as_deref().unwrap_or_default());
                add(&[
                    &format!("#{number}"),
                    title,
                    author,
                    branch,
                    if *draft { "draft" } else { "" },
                ]);
            }
            Self::Older { .. } | Self::Unread(_) => {}
        }
        *text = text.to_lowercase();
    }
}

pub fn folder_name(path: &Path) -> Cow<'_, str> {
    path.file_name()
        .unwrap_or(path.as_os_str())
        .to_string_lossy()
}

/// Its branch, else its folder.
pub fn checkout_name(checkout: &CheckoutRecords) -> Cow<'_, str> {
    checkout
        .branch()
        .map_or_else(|| folder_name(&checkout.path), Cow::from)
}
