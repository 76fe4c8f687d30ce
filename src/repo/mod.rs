//! Everything that is read from git. This is the only module that imports gix.

mod arrival;
mod baselines;
mod birth;
mod cli;
mod diff;
mod digest;
mod edit;
mod graph;
mod hidden;
mod landed;
mod landing;
mod lasting;
mod layout;
mod machine;
mod merge;
mod objects;
mod open;
mod operation;
mod packs;
mod provenance;
mod pushes;
mod reflogs;
mod refs;
mod resolution;
mod settings;
mod status;
mod touched;
mod trunk;
mod versions;
mod worktrees;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use layout::Layout;

pub use baselines::BaselineGlobs;
pub use birth::Birth;
pub use cli::{without_git_location, without_terminal};
pub use diff::{BinaryFiles, ChangedWords, Diff, SizeCache, changed_words};
pub use gix::ObjectId as Id;
pub use landed::Standing;
pub use landing::{NewCommit, Terminal};
pub use merge::{Footprint, MergeMemory, Merger, Work};
pub use packs::Packs;
pub use provenance::{Moment, Provenance};
pub use reflogs::Step;
pub use refs::Ref;
pub use status::{Content, Drift, Refreshed, Status, Watch};
pub use touched::Touched;
pub use trunk::Trunk;
pub use versions::{CommitFiles, FileVersion};
pub use worktrees::Worktree;

/// One checkout's view of its repository. It keeps the config that it was opened with, so open it anew to refresh.
#[derive(Clone)]
pub struct Repo {
    gix: Arc<gix::ThreadSafeRepository>,
    packs: Packs,
    root: PathBuf,
    git_dir: PathBuf,
    common: PathBuf,
    layout: Layout,
}

impl Repo {
    pub fn root(&self) -> &Path {
        &self.root
    }

    /// The folder with this checkout's HEAD and index.
    pub fn git_dir(&self) -> &Path {
        &self.git_dir
    }

    /// The folder that all checkouts share.
    pub fn common(&self) -> &Path {
        &self.common
    }
}
