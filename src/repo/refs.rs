//! The raw lists of refs, from files or from a reftable. All logic above them exists once.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use gix::bstr::ByteSlice;
use gix::refs::{PartialNameRef, Target};

use super::open::chain;
use super::{Id, Repo};
use crate::model::{Head, OrUnread, Reading, Unread};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Ref {
    /// Without the prefix that was listed.
    pub name: String,
    pub tip: Id,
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
        if self.layout.reftable {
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
        if self.layout.reftable {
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

    /// The local branches with their tips. A damaged ref spoils only its own.
    pub fn branches(&self) -> Reading<BTreeMap<String, Reading<Id>>> {
        self.tips_under("refs/heads/")
    }

    /// As [`branches`](Self::branches), with names such as `origin/main`.
    pub fn remote_branches(&self) -> Reading<BTreeMap<String, Reading<Id>>> {
        self.tips_under("refs/remotes/")
    }

    /// The names of the local branches, sorted.
    pub fn branch_names(&self) -> Reading<Vec<String>> {
        Ok(self.branches()?.into_keys().collect())
    }

    fn tips_under(&self, prefix: &str) -> Reading<BTreeMap<String, Reading<Id>>> {
        match self.refs_under(prefix) {
            Ok(refs) => Ok(refs.into_iter().map(|it| (it.name, Ok(it.tip))).collect()),
            Err(why) if self.layout.reftable => Err(why),
            Err(_) => self.tips_one_by_one(prefix),
        }
    }

    fn tips_one_by_one(&self, prefix: &str) -> Reading<BTreeMap<String, Reading<Id>>> {
        let mut tips = BTreeMap::new();
        for name in self.stored_names(prefix)? {
            let full_name = format!("{prefix}{name}");
            // git passes over such a file too: a lock, or the copy that a syncing service made.
            if <&PartialNameRef>::try_from(full_name.as_str()).is_err() {
                continue;
            }
            match self.target(&full_name) {
                Ok(Some(Target::Object(tip))) => _ = tips.insert(name, Ok(tip)),
                Ok(Some(Target::Symbolic(_)) | None) => {}
                Err(why) => _ = tips.insert(name, Err(why)),
            }
        }
        Ok(tips)
    }

    /// The names of the packed refs and of the files below a prefix, whatever they hold.
    fn stored_names(&self, prefix: &str) -> Reading<BTreeSet<String>> {
        const PACKED: &str = "the packed refs";
        let mut names = BTreeSet::new();
        if let Some(packed) = self.gix.refs.open_packed_buffer().reading(PACKED)? {
            for found in packed.iter().reading(PACKED)? {
                let name = found.reading(PACKED)?.name.as_bstr().to_string();
                names.extend(name.strip_prefix(prefix).map(str::to_owned));
            }
        }
        let mut folders = vec![String::new()];
        while let Some(folder) = folders.pop() {
            let entries = fs::read_dir(self.common.join(prefix).join(&folder));
            for entry in entries.reading(format_args!("{prefix}{folder}"))? {
                let entry = entry.reading(prefix)?;
                let name = format!("{folder}{}", entry.file_name().to_string_lossy());
                if entry.path().is_dir() {
                    folders.push(name + "/");
                } else {
                    names.insert(name);
                }
            }
        }
        Ok(names)
    }

    /// The refs below a prefix that ends in `/`, by name. Symbolic ones are aliases, and are left out.
    pub fn refs_under(&self, prefix: &str) -> Reading<Vec<Ref>> {
        let named = |name: &[u8], tip| Ref {
            name: String::from_utf8_lossy(&name[prefix.len()..]).into_owned(),
            tip,
        };
        let mut refs = Vec::new();
        if self.layout.reftable {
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
        if revision == "HEAD" {
            return self.tip(revision);
        }
        let commit = format!("{revision}^{{commit}}");
        let found = self.query(&["rev-parse", "-q", "--verify", "--end-of-options", &commit])?;
        found.as_deref().map(Self::id).transpose()
    }

    pub fn id(hash: &str) -> Reading<Id> {
        Id::from_hex(hash.as_bytes())
            .map_err(|_| Unread::new(format!("{hash:?} is not a full commit hash")))
    }
}
