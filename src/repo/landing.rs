//! The git commands of a landing. They run as the person's own would, with their hooks and signing.

use std::collections::BTreeSet;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};
use std::{fs, io};

use gix::bstr::ByteSlice;
use gix::objs::tree::EntryKind;
use tempfile::NamedTempFile;

use super::objects::Change;
use super::open::chain;
use super::status::os_path;
use super::{Id, Repo, Status, without_git_location, without_terminal};
use crate::model::{OrUnread, Reading, Unread};
use crate::text::one_line;

/// How many lines from each end of a long refusal are passed on.
const LINES_OF_A_REFUSAL: usize = 3;

/// Whether a hook or a signing program may ask the person something, such as a passphrase.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Terminal {
    Shared,
    /// Asking fails at once. git is out of the reach of Ctrl-c, and finishes even if we are killed.
    Withheld,
}

/// The commit that the trunk will move to.
pub struct NewCommit<'a> {
    /// The commit whose content it gets.
    pub content: Id,
    /// The checkout that has this content. The hooks run there, so that they see it.
    pub worktree: &'a Repo,
    pub parents: &'a [Id],
    pub message: &'a str,
}

impl Repo {
    /// The value of `donedeck.land`.
    pub fn landing_style(&self) -> Option<String> {
        let value = self.local().config_snapshot().string("donedeck.land")?;
        Some(value.to_string())
    }

    /// The commits that `tip` has and none of `others` has, newest first.
    pub fn commits_between(&self, tip: Id, others: &[Id]) -> Reading<Vec<Id>> {
        self.graph()?.range(tip, others)
    }

    /// Whether `tip` was built straight on `base`, as opposed to having merged it.
    pub fn grew_from(&self, tip: Id, base: Id) -> Reading<bool> {
        let mut graph = self.graph()?;
        let own = BTreeSet::from_iter(graph.range(tip, &[base])?);
        let mut commit = Some(tip);
        while let Some(id) = commit.filter(|id| own.contains(id)) {
            commit = graph.commit(id)?.parents.first().copied();
        }
        Ok(commit == Some(base))
    }

    pub fn parents(&self, commit: Id) -> Reading<Vec<Id>> {
        Ok(self.objects().commit(commit)?.parents)
    }

    pub fn message(&self, commit: Id) -> Reading<String> {
        let read = || gix::Result::Ok(self.local().find_commit(commit)?.message_raw()?.to_string());
        read().map_err(chain).reading("a commit's message")
    }

    fn changes(&self, from: Id, to: Id) -> Reading<Vec<Change>> {
        let objects = self.objects();
        objects.diff(objects.tree_of(Some(from))?, objects.tree_of(Some(to))?)
    }

    /// Merges a branch into this checkout's HEAD. If that fails, the checkout is as it was.
    pub fn merge_in(&self, branch: &str, message: &str, terminal: Terminal) -> Reading<()> {
        let name = format!("refs/heads/{branch}");
        let mut merge = self.git_as_the_person();
        // Each option overrules a setting that would stop short of a commit, or stash something.
        merge.args(["merge", "--quiet", "--ff", "--commit", "--no-squash"]);
        merge.args(["--no-autostash", "--no-overwrite-ignore", "--no-edit"]);
        merge.args(["--message", message, &name]);
        let merged = run(merge, terminal).map(drop);
        if merged.is_err() && self.stopped_merging(branch)? {
            self.run(["merge", "--abort"])?;
        }
        merged
    }

    /// Brings the submodules that are checked out here to the commits that a merge has given them.
    pub fn update_submodules(&self, before: Id, after: Id, terminal: Terminal) -> Reading<()> {
        let mut versions = self
            .changes(before, after)?
            .into_iter()
            .filter_map(|it| it.after);
        if !versions.any(|version| version.kind == EntryKind::Commit) {
            return Ok(());
        }
        let mut update = self.git_as_the_person();
        update.args([
            "submodule",
            "--quiet",
            "update",
            "--checkout",
            "--recursive",
        ]);
        run(update, terminal).map(drop)
    }

    /// A merge of anything else is somebody else's.
    fn stopped_merging(&self, branch: &str) -> Reading<bool> {
        let merging = self.query(&["rev-parse", "--quiet", "--verify", "MERGE_HEAD"])?;
        let tip = self.tip(&format!("refs/heads/{branch}"))?;
        Ok(merging.is_some() && merging == tip.map(|tip| tip.to_string()))
    }

    /// Makes a commit that no branch has yet, with this checkout's identity, signing and hooks.
    pub fn make_commit(&self, new: &NewCommit, terminal: Terminal) -> Reading<Id> {
        let file = NamedTempFile::new().reading("a temporary file")?;
        fs::write(&file, new.message).reading("a temporary file")?;
        let message = &*file.path().to_string_lossy();
        let (before, source) = match new.parents {
            [_] => ("pre-commit", "squash"),
            _ => ("pre-merge-commit", "merge"),
        };
        let hooks = self.hooks_folder()?;
        let run_hook =
            |name, args: &[&str]| self.run_hook(&hooks, new.worktree, name, args, terminal);
        run_hook(before, &[])?;
        run_hook("prepare-commit-msg", &[message, source])?;
        run_hook("commit-msg", &[message])?;

        let content = self.objects().tree_of(Some(new.content))?;
        let mut commit = self.git_as_the_person();
        commit.args(["commit-tree", "-F", message]);
        for parent in new.parents {
            commit.args(["-p", &parent.to_string()]);
        }
        let signs = self.local().config_snapshot().boolean("commit.gpgSign");
        commit.args((signs == Some(true)).then_some("-S"));
        commit.arg(content.to_string());
        Self::id(run(commit, terminal)?.trim())
    }

    /// Runs one of this checkout's hooks in `place`, whose own hooks an agent may have edited.
    fn run_hook(
        &self,
        folder: &Path,
        place: &Self,
        name: &str,
        args: &[&str],
        terminal: Terminal,
    ) -> Reading<()> {
        let local = self.local();
        let config = local.config_snapshot();
        if !folder.join(name).exists() && config.plumbing().sections_by_name("hook").is_none() {
            return Ok(());
        }
        let mut hook = place.git_as_the_person();
        if place.hooks_folder()? != folder {
            hook.args(["-c", &format!("core.hooksPath={}", folder.display())]);
        }
        hook.args(["hook", "run", "--ignore-missing", name, "--"]);
        hook.args(args).env("GIT_EDITOR", ":");
        let ran = run(hook, terminal).map(drop);
        ran.map_err(|why| Unread::new(format!("{name} hook: {why}")))
    }

    fn hooks_folder(&self) -> Reading<PathBuf> {
        let printed = self.run(["rev-parse", "--path-format=absolute", "--git-path", "hooks"])?;
        Ok(os_path(printed.trim_end_with(|it| it == '\n')).to_owned())
    }

    /// Moves the branch that is checked out here from `from` to `to`, with its files.
    pub fn fast_forward(&self, from: Id, to: Id) -> Reading<()> {
        let mut merge = self.git_as_the_person();
        merge.args(["merge", "--quiet", "--ff-only", "--commit", "--no-squash"]);
        merge.args(["--no-autostash", "--no-overwrite-ignore", &to.to_string()]);
        let moved = run(merge, Terminal::Withheld).map(drop);
        match self.checked_out()? {
            // Whatever failed, such as a hook that runs afterwards, came too late to matter.
            Some(head) if head == to => return Ok(()),
            // git writes the files before it moves the branch, which a hook or a lock may refuse.
            Some(head) if head == from && self.status(None)?.has_staged(from, to)? => {
                self.run(["read-tree", "-m", "-u", &to.to_string(), &from.to_string()])?;
            }
            _ => {}
        }
        moved
    }

    /// Moves a branch that is checked out nowhere, if it is still at `from`.
    pub fn move_branch(&self, branch: &str, from: Id, to: Id) -> Reading<()> {
        let mut update = self.git_as_the_person();
        update.args(["update-ref", "-m", &format!("merge {to}: Fast-forward")]);
        update.args([
            format!("refs/heads/{branch}"),
            to.to_string(),
            from.to_string(),
        ]);
        run(update, Terminal::Withheld).map(drop)
    }

    /// Unlike [`git`](Self::git), it leaves hooks the person's locale, and may fetch missing objects.
    fn git_as_the_person(&self) -> Command {
        let mut git = Command::new("git");
        without_git_location(&mut git).current_dir(&self.root);
        git.stdin(Stdio::null());
        git
    }
}

impl Status {
    /// The files here that a change from `from` to `to` would overwrite, and that no commit holds.
    /// Ignored files count too: git would replace them without a word.
    pub fn in_the_way(&self, from: Id, to: Id) -> Reading<Vec<String>> {
        let uncommitted: BTreeSet<_> = self.changed_paths().collect();
        let changes = self.repo().changes(from, to)?;
        let mut found = BTreeSet::new();
        for Change {
            path,
            before,
            after,
        } in &changes
        {
            // A landing that was killed may have staged just this version.
            let differs = self.is_edited(path) || self.version_in_index(path) != *after;
            if differs && uncommitted.contains(path) {
                found.insert(path.to_string());
            } else if before.is_none() && after.is_some_and(|it| it.kind != EntryKind::Commit) {
                let untracked = self.untracked_at(os_path(path), &changes);
                found.extend(untracked.map(|path| path.display().to_string()));
            }
        }
        Ok(found.into_iter().collect())
    }

    /// What lies untracked at the path of a new file, below it, or where it needs a folder.
    fn untracked_at(&self, new: &Path, changes: &[Change]) -> Option<PathBuf> {
        let root = &self.repo().root;
        for path in new.ancestors() {
            let Ok(found) = root.join(path).symlink_metadata() else {
                continue;
            };
            if !found.is_dir() {
                let tracked = self.version_in_index(&path.as_os_str().as_bytes().into());
                return tracked.is_none().then(|| path.to_owned());
            }
            if path != new {
                return None;
            }
            // The file takes the place of a folder.
            let mut changed = changes.iter().map(|change| os_path(&change.path));
            if !changed.any(|it| it != new && it.starts_with(new)) {
                return Some(path.to_owned());
            }
            return self.ignored().into_iter().find(|it| it.starts_with(new));
        }
        None
    }

    /// Whether the index holds the whole change from `from` to `to`.
    fn has_staged(&self, from: Id, to: Id) -> Reading<bool> {
        let mut changes = self.repo().changes(from, to)?.into_iter();
        Ok(changes.all(|it| self.version_in_index(&it.path) == it.after))
    }
}

/// Gives what git printed, or fails with what it complained of.
fn run(git: Command, terminal: Terminal) -> Reading<String> {
    let ended = run_to_files(git, terminal);
    let (status, [printed, complaint]) =
        ended.map_err(|why| Unread::new(format!("cannot run git: {why}")))?;
    if status.success() {
        return Ok(printed);
    }
    let said = if complaint.is_empty() {
        printed
    } else {
        complaint
    };
    let mut lines: Vec<_> = said.lines().map(str::trim).collect();
    lines.retain(|line| !line.is_empty() && !line.starts_with("hint:"));
    if lines.len() > 2 * LINES_OF_A_REFUSAL {
        lines.splice(LINES_OF_A_REFUSAL..lines.len() - LINES_OF_A_REFUSAL, ["…"]);
    }
    Err(Unread::new(match lines[..] {
        [] => format!("it ended with {status}"),
        _ => one_line(&lines.join(" ")),
    }))
}

/// A pipe would end git halfway through its work when we are killed.
fn run_to_files(mut git: Command, terminal: Terminal) -> io::Result<(ExitStatus, [String; 2])> {
    let (stdout, stderr) = (NamedTempFile::new()?, NamedTempFile::new()?);
    git.stdout(stdout.reopen()?).stderr(stderr.reopen()?);
    if terminal == Terminal::Withheld {
        without_terminal(&mut git);
    }
    let status = git.status()?;
    let outputs = [fs::read(stdout)?, fs::read(stderr)?];
    Ok((status, outputs.map(|it| it.to_str_lossy().into_owned())))
}
