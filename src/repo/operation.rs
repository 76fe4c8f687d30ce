//! Merges, rebases and the like that have stopped half way, read from the files that git leaves.

use std::path::Path;
use std::{fs, io};

use super::{Id, Repo, Worktree, status};
use crate::model::{Head, Operation, OperationKind, OrUnread, Reading};

impl Repo {
    /// The git operation that has stopped in this checkout. The index is read only if there is one.
    pub fn operation(&self) -> Reading<Option<Operation>> {
        let Some(kind) = self.operation_kind(&self.git_dir, "")? else {
            return Ok(None);
        };
        let conflicts = status::conflicts(self)?.len();
        Ok(Some(Operation { kind, conflicts }))
    }

    /// The kind of operation that has stopped in any working tree.
    pub fn operation_of(&self, tree: &Worktree) -> Reading<Option<OperationKind>> {
        self.operation_kind(&tree.git_dir, &tree.ref_prefix())
    }

    /// A rebase stops in merges and cherry-picks of its own, so the outermost is looked for first.
    fn operation_kind(&self, git_dir: &Path, ref_prefix: &str) -> Reading<Option<OperationKind>> {
        let has_file = |name: &str| git_dir.join(name).try_exists().reading(name);
        let has_ref = |name: &str| -> Reading<bool> {
            if !self.layout.reftable {
                return has_file(name);
            }
            // Asking a reftable takes a process, and a stopped pick always leaves its message.
            Ok(has_file("MERGE_MSG")? && self.tip(&format!("{ref_prefix}{name}"))?.is_some())
        };
        let kind = if has_file("rebase-apply/applying")? {
            OperationKind::Am
        } else if has_file("rebase-merge")? || has_file("rebase-apply")? {
            OperationKind::Rebase
        } else if has_file("MERGE_HEAD")? {
            OperationKind::Merge
        } else if has_ref("CHERRY_PICK_HEAD")? {
            OperationKind::CherryPick
        } else if has_ref("REVERT_HEAD")? {
            OperationKind::Revert
        } else if let Some(steps_left) = read_note(git_dir, "sequencer/todo")? {
            if steps_left.starts_with("revert") {
                OperationKind::Revert
            } else {
                OperationKind::CherryPick
            }
        } else if has_file("BISECT_START")? {
            OperationKind::Bisect
        } else {
            return Ok(None);
        };
        Ok(Some(kind))
    }

    /// Where HEAD was before a rebase or a bisection detached it. That is where the work is: HEAD
    /// itself is on some commit along the way, often one of the trunk.
    pub(super) fn suspended_head(&self, git_dir: &Path) -> Reading<Option<Head>> {
        for folder in ["rebase-merge", "rebase-apply"] {
            let Some(name) = read_note(git_dir, &format!("{folder}/head-name"))? else {
                continue;
            };
            let branch = name.strip_prefix("refs/heads/");
            let began_at = read_note(git_dir, &format!("{folder}/orig-head"))?;
            let began_at = began_at.and_then(|hash| Self::id(&hash).ok());
            return self.head_left_at(branch, began_at);
        }
        let Some(name) = read_note(git_dir, "BISECT_START")? else {
            return Ok(None);
        };
        match Self::id(&name) {
            Ok(commit) => self.head_left_at(None, Some(commit)),
            Err(_) => self.head_left_at(Some(&name), None),
        }
    }

    /// The branch with its tip, or else the commit if there is no such branch.
    fn head_left_at(&self, branch: Option<&str>, commit: Option<Id>) -> Reading<Option<Head>> {
        let tip = match branch {
            Some(branch) => self.tip(&format!("refs/heads/{branch}"))?,
            None => None,
        };
        Ok(tip.or(commit).map(|commit| Head {
            branch: branch.map(str::to_owned),
            commit: Some(commit.to_string()),
        }))
    }
}

/// One of the small text files in which git keeps its place.
fn read_note(git_dir: &Path, name: &str) -> Reading<Option<String>> {
    match fs::read(git_dir.join(name)) {
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(None),
        read => {
            let bytes = read.reading(name)?;
            Ok(Some(String::from_utf8_lossy(&bytes).trim().to_owned()))
        }
    }
}
