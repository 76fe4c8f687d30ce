//! Where records are, for whoever watches them: which folders hold any, and what a path there is.

use std::path::{Path, PathBuf};

use super::{Store, disk, shared_dir};
use crate::model::{LOCAL_DIR, QUESTIONS_PATH, RULES_PATH};

/// From the root down, so that a watch is in place before what it would announce is looked for.
const RECORD_FOLDERS: [&str; 9] = [
    "",
    ".ai",
    ".ai/repo",
    ".ai/local",
    ".ai/local/state",
    ".ai/local/state/donedeck",
    ".ai/local/state/donedeck/census",
    ".ai/local/state/handovers",
    ".ai/local/state/integration",
];

/// No reading looks at these.
const UNREAD: [&str; 9] = [
    "lock",
    "ledger.jsonl",
    "events.jsonl",
    "blocks.json",
    "output.json",
    "forge.lock",
    "forge-attempt.json",
    "forge-cache.json",
    "drafts",
];

const SAFETY_COPIES: &str = "checkouts";

/// What a change at a path means to a reading.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Record {
    Questions,
    /// The rules file or a folder above it. These are working files too.
    Rules,
    /// Something in this folder, which is the [`safe_dir`](Store::safe_dir) of a checkout.
    SafetyCopy(PathBuf),
    /// Any other record, or a folder of them.
    Other,
    /// A lock, a log, or the next content of another file.
    Unread,
}

impl Record {
    /// `path` starts at a checkout's root. `None` for an ordinary working file.
    pub fn in_checkout(path: &Path) -> Option<Self> {
        if Path::new(RULES_PATH).starts_with(path) {
            Some(Self::Rules)
        } else if !path.starts_with(LOCAL_DIR) {
            None
        } else if path == Path::new(QUESTIONS_PATH) {
            Some(Self::Questions)
        } else if is_unread(path) {
            Some(Self::Unread)
        } else {
            Some(Self::Other)
        }
    }

    /// `None` for a path outside the records that all checkouts share.
    pub fn shared(common: &Path, path: &Path) -> Option<Self> {
        let shared = shared_dir(common);
        let inside = path.strip_prefix(&shared).ok()?;
        let copy = inside.strip_prefix(SAFETY_COPIES).ok();
        Some(match copy.and_then(|copy| copy.iter().next()) {
            _ if is_unread(inside) => Self::Unread,
            Some(name) => Self::SafetyCopy(shared.join(SAFETY_COPIES).join(name)),
            None => Self::Other,
        })
    }
}

fn is_unread(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    name.ends_with(".tmp") || name.starts_with(".tmp") || UNREAD.contains(&&*name)
}

impl Store {
    /// The folders in the checkout that hold records or lead to them, outermost first.
    pub fn record_folders(&self) -> impl Iterator<Item = PathBuf> {
        RECORD_FOLDERS.iter().map(|folder| self.root.join(folder))
    }

    /// Whether a record that people edit is a link, so that it can change where nothing watches.
    pub fn has_linked_record(&self) -> bool {
        let records = [
            self.root.join(RULES_PATH),
            self.questions_path(),
            self.task_path(),
        ];
        records.iter().any(|record| record.is_symlink())
    }
}

/// Visits each folder of shared records, and lists one only after it has been visited.
pub fn visit_shared_folders(common: &Path, mut visit: impl FnMut(&Path)) {
    let copies = shared_dir(common).join(SAFETY_COPIES);
    visit(&shared_dir(common));
    visit(&copies);
    for copy in disk::list(&copies).unwrap_or_default() {
        visit(&copy);
    }
}
