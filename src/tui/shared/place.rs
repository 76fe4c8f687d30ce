//! A checkout together with its repository.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::model::{CheckoutId, CheckoutState, Pull, RepoState};

/// It is cheap to clone, and shows the workspace that it was taken from. What outlives that
/// workspace keeps the [`id`](Self::id) and looks it up again.
#[derive(Clone, Debug)]
pub struct Place {
    pub repo: Arc<RepoState>,
    pub checkout: Arc<CheckoutState>,
}

impl Place {
    /// The checkout of a repository that donedeck was pointed at.
    pub fn opened(repo: &Arc<RepoState>) -> Self {
        Self {
            repo: repo.clone(),
            checkout: repo.opened.clone(),
        }
    }

    pub fn all_in(repo: &Arc<RepoState>) -> impl Iterator<Item = Self> {
        repo.checkouts.iter().map(|checkout| Self {
            repo: repo.clone(),
            checkout: checkout.clone(),
        })
    }

    pub fn id(&self) -> &CheckoutId {
        &self.checkout.id
    }

    pub fn is_opened(&self) -> bool {
        self.checkout.id == self.repo.opened.id
    }

    /// The open pull request of its branch.
    pub fn pull(&self) -> Option<&Pull> {
        self.repo.observation()?.pull_for(self.checkout.branch()?)
    }
}

/// A checkout to reach a repository through: the opened one, unless it is gone.
pub fn foothold(repo: &RepoState) -> PathBuf {
    let mut checkouts = std::iter::once(&repo.opened).chain(&repo.checkouts);
    let present = checkouts.find(|checkout| !checkout.gone);
    present.unwrap_or(&repo.opened).id.to_path_buf()
}

/// A path as it would be typed in the opened checkout, if it is inside it or beside it.
pub fn relative_path(repo: &RepoState, path: &Path) -> String {
    let root: &Path = &repo.opened.id;
    let shortened = if path == root {
        PathBuf::from(".")
    } else if let Ok(inside) = path.strip_prefix(root) {
        Path::new(".").join(inside)
    } else if let Some(Ok(beside)) = root.parent().map(|parent| path.strip_prefix(parent)) {
        Path::new("..").join(beside)
    } else {
        path.to_owned()
    };
    shortened.display().to_string()
}
