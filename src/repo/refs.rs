//! The raw lists of refs and reflogs, from files or from a reftable. All logic above them exists once.

use std::collections::{BTreeSet, HashMap};
use std::fmt;
use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use gix::bstr::ByteSlice;
use gix::refs::{PartialNameRef, Target};
use rustix::fs::{AtFlags, FileType, Mode, OFlags, openat, statat};
use rustix::io::Errno;

use super::open::chain;
use super::{Id, Repo};
use crate::model::{Head, OrUnread, Reading, Unread};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Ref {
    /// Without the prefix that was listed.
    pub name: String,
    pub tip: Id,
}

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
    /// The branch and the commit that this checkout is judged by. While a rebase or a bisection
    /// has detached HEAD, they are those that it left.
    pub fn head(&self) -> Reading<Head> {
        self.head_named("HEAD", &self.git_dir)
    }

    /// The commit that the index and the files are based on, even in the middle of a rebase.
    pub fn checked_out(&self) -> Reading<Option<Id>> {
        match self.tip("HEAD")? {
            None if self.points_at("HEAD")?.is_none() => Err(Unread::new("HEAD is missing")),
            commit => Ok(commit),
        }
    }

    /// For a record: if the branch's ref is damaged, HEAD's reflog still tells where it was.
    pub fn last_checked_out(&self) -> Reading<Option<Id>> {
        self.checked_out().or_else(|why| {
            let last = self.reflog("HEAD").unwrap_or_default().pop();
            last.map(|step| Some(step.new)).ok_or(why)
        })
    }

    /// As [`head`](Self::head), with the fallback of [`last_checked_out`](Self::last_checked_out).
    pub fn last_head(&self) -> Reading<Head> {
        self.head().or_else(|_| {
            let target = self.points_at("HEAD")?.unwrap_or_default();
            Ok(Head {
                branch: target.strip_prefix("refs/heads/").map(str::to_owned),
                commit: self.last_checked_out()?.map(|id| id.to_string()),
            })
        })
    }

    /// Reads `HEAD`, `main-worktree/HEAD` or `worktrees/<id>/HEAD`, which is kept in `git_dir`.
    pub(super) fn head_named(&self, name: &str, git_dir: &Path) -> Reading<Head> {
        if let Some(target) = self.points_at(name)? {
            return Ok(Head {
                branch: target.strip_prefix("refs/heads/").map(str::to_owned),
                commit: self.tip(&target)?.map(|id| id.to_string()),
            });
        }
        if let Some(head) = self.suspended_head(git_dir)? {
            return Ok(head);
        }
        match self.tip(name)? {
            Some(commit) => Ok(Head {
                branch: None,
                commit: Some(commit.to_string()),
            }),
            None => Err(Unread::new(format!("{name} is missing"))),
        }
    }

    /// The commit of a ref, by its full name.
    pub fn tip(&self, name: &str) -> Reading<Option<Id>> {
        // git would take such a name as `main~1` for a revision.
        if <&PartialNameRef>::try_from(name).is_err() {
            return Ok(None);
        }
        if self.reftable {
            return self
                .query(&["rev-parse", "-q", "--verify", name])?
                .as_deref()
                .map(Self::id)
                .transpose();
        }
        let mut name = name.to_owned();
        // git follows five symbolic refs at most.
        for _ in 0..=5 {
            match self.target(&name)? {
                None => return Ok(None),
                Some(Target::Object(id)) => return Ok(Some(id)),
                Some(Target::Symbolic(next)) => name = next.to_string(),
            }
        }
        Err(Unread::new(format!(
            "{name} is part of a loop of symbolic refs"
        )))
    }

    /// The ref that a symbolic ref names; `None` for any other.
    pub(super) fn points_at(&self, name: &str) -> Reading<Option<String>> {
        if self.reftable {
            return self.query(&["symbolic-ref", "-q", name]);
        }
        Ok(self
            .target(name)?
            .and_then(|target| target.try_name().map(ToString::to_string)))
    }

    fn target(&self, name: &str) -> Reading<Option<Target>> {
        let found = self.gix.refs.try_find(name).map_err(chain).reading(name)?;
        // gix takes a ref that it cannot open for one that does not exist, which would read as an unborn branch.
        let folder = if name.contains('/') {
            &self.common
        } else {
            &self.git_dir
        };
        if found.is_none()
            && folder
                .join(name)
                .symlink_metadata()
                .is_ok_and(|file| !file.is_dir())
        {
            return Err(Unread::new(format!("cannot read {name}")));
        }
        Ok(found.map(|found| found.target))
    }

    /// The local branches, by name.
    pub fn branches(&self) -> Reading<Vec<Ref>> {
        self.refs_under("refs/heads/")
    }

    /// The names of the local branches, sorted, with those whose refs are damaged.
    pub fn branch_names(&self) -> Reading<Vec<String>> {
        let why = match self.branches() {
            Ok(branches) => return Ok(branches.into_iter().map(|it| it.name).collect()),
            Err(why) => why,
        };
        if self.reftable {
            return Err(why);
        }
        let mut names = BTreeSet::new();
        let packed = self
            .gix
            .refs
            .open_packed_buffer()
            .map_err(|_| why.clone())?;
        if let Some(packed) = packed {
            for found in packed.iter().map_err(|_| why.clone())? {
                let name = found.map_err(|_| why.clone())?.name.as_bstr().to_string();
                names.extend(name.strip_prefix("refs/heads/").map(str::to_owned));
            }
        }
        let mut folders = vec![String::new()];
        while let Some(folder) = folders.pop() {
            let entries = fs::read_dir(self.common.join("refs/heads").join(&folder));
            for entry in entries.reading("the branches")?.flatten() {
                let name = format!("{folder}{}", entry.file_name().to_string_lossy());
                if entry.path().is_dir() {
                    folders.push(name + "/");
                } else if !name.ends_with(".lock") {
                    names.insert(name);
                }
            }
        }
        Ok(Vec::from_iter(names))
    }

    /// The refs below a prefix that ends in `/`, by name. Symbolic ones are aliases, and are left out.
    pub fn refs_under(&self, prefix: &str) -> Reading<Vec<Ref>> {
        let named = |name: &[u8], tip| Ref {
            name: String::from_utf8_lossy(&name[prefix.len()..]).into_owned(),
            tip,
        };
        let mut refs = Vec::new();
        if self.reftable {
            for line in self
                .run([
                    "for-each-ref",
                    "--format=%(objectname) %(refname) %(symref)",
                    prefix,
                ])?
                .lines()
            {
                if let [tip, name] = line.fields_with(|c| c == ' ').collect::<Vec<_>>()[..] {
                    refs.push(named(name, Id::from_hex(tip).reading(prefix)?));
                }
            }
            // git lists nothing from a damaged table, and calls that a success.
            if refs.is_empty() {
                self.points_at("HEAD")?;
            }
        } else {
            let store = self.gix.refs.iter().map_err(chain).reading(prefix)?;
            for found in store
                .prefixed(prefix.try_into().reading(prefix)?)
                .reading(prefix)?
            {
                let found = found.map_err(chain).reading(prefix)?;
                if let Target::Object(tip) = found.target {
                    refs.push(named(found.name.as_bstr(), tip));
                }
            }
        }
        refs.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(refs)
    }

    /// The commit that a revision names, in any of git's spellings.
    pub fn resolve(&self, revision: &str) -> Reading<Option<Id>> {
        let commit = format!("{revision}^{{commit}}");
        let found = self.query(&["rev-parse", "-q", "--verify", "--end-of-options", &commit])?;
        found.as_deref().map(Self::id).transpose()
    }

    pub fn id(hash: &str) -> Reading<Id> {
        Id::from_hex(hash.as_bytes())
            .map_err(|_| Unread::new(format!("{hash:?} is not a full commit hash")))
    }

    /// One reflog, oldest step first; empty if there is none.
    pub fn reflog(&self, name: &str) -> Reading<Vec<Step>> {
        Ok(self
            .reflogs(&[name.to_owned()], <[Step]>::to_vec)?
            .remove(0))
    }

    /// What `digest` makes of each named reflog.
    pub(super) fn reflogs<T>(
        &self,
        names: &[String],
        digest: impl Fn(&[Step]) -> T,
    ) -> Reading<Vec<T>> {
        if self.reftable {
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
        let common = File::open(&self.common).ok().filter(|_| !self.reftable);
        let written = |name: &String| {
            let log = statat(common.as_ref()?, self.log_path(name), AtFlags::empty()).ok()?;
            (log.st_size > 0
                && FileType::from_raw_mode(log.st_mode).is_file()
                && log.st_mtime < limit)
                .then_some(log.st_mtime)
        };
        names.iter().map(written).collect()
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
        let step = |line: gix::refs::file::log::LineRef| Step {
            old: Some(line.previous_oid()).filter(|id| !id.is_null()),
            new: line.new_oid(),
            seconds: line.signature.seconds(),
            message: line.message.to_str_lossy().into_owned(),
        };
        gix::refs::file::log::iter::forward(bytes)
            .map(|line| line.map(step).reading(what))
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
