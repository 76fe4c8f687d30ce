//! The raw reflogs, from files or from a reftable.

use std::collections::HashMap;
use std::fmt;
use std::fs::{self, File};
use std::io::Read;
use std::path::PathBuf;

use gix::bstr::ByteSlice;
use rayon::prelude::*;
use rustix::fs::{AtFlags, FileType, Mode, OFlags, openat, statat};
use rustix::io::Errno;

use super::{Id, Repo};
use crate::model::{OrUnread, Reading, Unread};

/// One line of a reflog.
#[derive(Clone, Debug)]
pub struct Step {
    /// `None` where the ref was born.
    pub old: Option<Id>,
    pub new: Id,
    pub seconds: i64,
    pub message: String,
}

impl Step {
    fn of_line(line: gix::refs::file::log::LineRef) -> Self {
        Self {
            old: Some(line.previous_oid()).filter(|id| !id.is_null()),
            new: line.new_oid(),
            seconds: line.signature.seconds(),
            message: line.message.to_str_lossy().into_owned(),
        }
    }

    /// What the message says before its colon, such as `merge topic` or `rebase (finish)`.
    pub(super) fn action(&self) -> &str {
        self.message.split(": ").next().unwrap_or_default()
    }

    /// Whether this step made a commit of its own, as opposed to moving to one or copying one in a rebase.
    pub fn is_commit(&self) -> bool {
        let verb = self.message.split([' ', ':']).next();
        matches!(verb, Some("commit" | "cherry-pick" | "revert" | "am"))
    }
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let old = self.old.unwrap_or(self.new.kind().null());
        write!(f, "{old} {} {}\t{}", self.new, self.seconds, self.message)
    }
}

impl Repo {
    /// One reflog, oldest step first; empty if there is none.
    pub fn reflog(&self, name: &str) -> Reading<Vec<Step>> {
        Ok(self
            .reflogs(&[name.to_owned()], <[Step]>::to_vec)?
            .remove(0))
    }

    /// The stashes, oldest first. A torn line is passed over, as `git stash list` does.
    pub fn stashes(&self) -> Reading<Vec<Step>> {
        const STASH: &str = "refs/stash";
        self.reflog(STASH).or_else(|why| {
            let log = fs::read(self.common.join(self.log_path(STASH))).map_err(|_| why)?;
            let whole_lines = gix::refs::file::log::iter::forward(&log).flatten();
            Ok(whole_lines.map(Step::of_line).collect())
        })
    }

    /// What `digest` makes of each named reflog.
    pub(super) fn reflogs<T>(
        &self,
        names: &[String],
        digest: impl Fn(&[Step]) -> T,
    ) -> Reading<Vec<T>> {
        if self.layout.reftable {
            let logs = self.reftable_logs(names)?;
            return Ok(names
                .iter()
                .map(|name| digest(logs.get(name).map_or(&[], Vec::as_slice)))
                .collect());
        }
        // There may be one for each of many branches, and from an open folder that costs half as much.
        let (folder, mut bytes) = (
            File::open(&self.common).reading(self.common.display())?,
            Vec::new(),
        );
        names
            .iter()
            .map(|name| Ok(digest(&self.file_log(&folder, name, &mut bytes)?)))
            .collect()
    }

    /// When each log was last written, where its file shows that to be before `limit`.
    pub(super) fn logs_written_before(&self, names: &[String], limit: i64) -> Vec<Option<i64>> {
        let common = File::open(&self.common)
            .ok()
            .filter(|_| !self.layout.reftable);
        let written = |name: &String| {
            let log = statat(common.as_ref()?, self.log_path(name), AtFlags::empty()).ok()?;
            (log.st_size > 0
                && FileType::from_raw_mode(log.st_mode).is_file()
                && log.st_mtime < limit)
                .then_some(log.st_mtime)
        };
        names.par_iter().with_min_len(256).map(written).collect()
    }

    fn file_log(&self, common: &File, name: &str, bytes: &mut Vec<u8>) -> Reading<Vec<Step>> {
        let what = format_args!("the reflog of {name}");
        let file = match openat(
            common,
            self.log_path(name),
            OFlags::RDONLY | OFlags::CLOEXEC,
            Mode::empty(),
        ) {
            Err(Errno::NOENT) => return Ok(Vec::new()),
            opened => File::from(opened.reading(what)?),
        };
        bytes.clear();
        // Behind `take`, the file is not asked for its size first.
        file.take(u64::MAX).read_to_end(bytes).reading(what)?;
        gix::refs::file::log::iter::forward(bytes)
            .map(|line| line.map(Step::of_line).reading(what))
            .collect()
    }

    /// From the common folder, unless it is absolute.
    fn log_path(&self, name: &str) -> PathBuf {
        match name
            .strip_suffix("HEAD")
            .filter(|_| !name.starts_with("refs/"))
        {
            Some("") => self.git_dir.join("logs/HEAD"),
            Some("main-worktree/") => "logs/HEAD".into(),
            Some(worktree) => [worktree, "logs/HEAD"].concat().into(),
            None => ["logs/", name].concat().into(),
        }
    }

    fn reftable_logs(&self, names: &[String]) -> Reading<HashMap<String, Vec<Step>>> {
        let mut logs = HashMap::<String, Vec<Step>>::new();
        if names.is_empty() {
            return Ok(logs);
        }
        let log = [
            "log",
            "-g",
            "--no-show-signature",
            "--date=unix",
            "--format=%H %gD %gs",
            "--ignore-missing",
            "--stdin",
        ];
        let printed = self.run_with_input(&log, &(names.join("\n") + "\n"))?;
        for line in printed.to_str_lossy().lines().rev() {
            let fields = line.split_once(' ').and_then(|(new, rest)| {
                let (name, rest) = rest.split_once("@{")?;
                let (seconds, message) = rest.split_once('}')?;
                Some((new, name, seconds.parse().ok()?, message.trim_start()))
            });
            let (new, name, seconds, message) =
                fields.ok_or_else(|| Unread::new("git printed an odd reflog line"))?;
            let steps = logs.entry(name.to_owned()).or_default();
            let old = steps.last().map(|step| step.new);
            steps.push(Step {
                old,
                new: Self::id(new)?,
                seconds,
                message: message.to_owned(),
            });
        }
        Ok(logs)
    }
}
