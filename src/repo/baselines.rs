//! Finding and reading the baseline files, at the start commit and in the working tree.

use std::collections::BTreeMap;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::{fs, io};

use gix::bstr::ByteSlice;
use gix::objs::tree::EntryKind;
use globset::{GlobBuilder, GlobSet};

use super::edit::without_lines;
use super::status::{Toolbox, os_path};
use super::{Id, Provenance, Repo};
use crate::model::{Baselines, FILE_LIMIT, OrUnread, Reading, Texts};
use crate::text::too_large;

/// The paths that hold recorded debt.
pub struct BaselineGlobs {
    globs: Vec<String>,
    set: GlobSet,
}

impl BaselineGlobs {
    pub fn new(ruled: &[String]) -> Reading<Self> {
        let what = "the globs of the baselines";
        let globs = [ruled, &[".ai/repo/*-baseline.txt".to_owned()]].concat();
        let compiled = globs
            .iter()
            .map(|glob| GlobBuilder::new(glob).literal_separator(true).build());
        let set =
            GlobSet::new(compiled.collect::<Result<Vec<_>, _>>().reading(what)?).reading(what)?;
        Ok(Self { globs, set })
    }

    fn matches(&self, path: &[u8]) -> bool {
        self.set.is_match(os_path(path))
    }

    /// Whether a baseline could lie below a folder. It may say yes in vain.
    fn may_hold(&self, folder: &[u8]) -> bool {
        let allows = |glob: &String| {
            let (mut parts, mut names) = (
                glob.split('/'),
                folder.split_str("/").filter(|name| !name.is_empty()),
            );
            loop {
                match (parts.next(), names.next()) {
                    (Some(part), _) if part.contains("**") || part.contains('{') => return true,
                    (Some(_), None) => return true,
                    (Some(part), Some(name))
                        if part.as_bytes() == name || part.contains(['*', '?', '[', '\\']) => {}
                    _ => return false,
                }
            }
        };
        self.globs.iter().any(allows)
    }

    /// Whether a change at this path can change a baseline.
    pub fn concern(&self, path: &Path) -> bool {
        let path = path.as_os_str().as_bytes();
        self.matches(path) || self.may_hold(path) || path.ends_with(b".gitignore")
    }
}

impl Repo {
    pub fn baselines(
        &self,
        globs: &BaselineGlobs,
        start: Option<Id>,
        head: impl FnOnce() -> Reading<Option<Id>>,
    ) -> Reading<Baselines> {
        let then = self.committed_baselines(globs, start)?;
        // A sparse checkout keeps some of them only in git.
        let sparse = self.layout.sparse_checkout;
        let mut now = if sparse {
            self.committed_baselines(globs, head()?)?
        } else {
            BTreeMap::new()
        };
        self.baselines_below(b"", globs, &Toolbox::without_index(self), &mut now)?;
        // The search passes over ignored folders, and a baseline in one has not vanished for that.
        for path in then.keys() {
            let file = self.root.join(path);
            if !now.contains_key(path) && file.symlink_metadata().is_ok() {
                now.insert(path.clone(), text_of(&file).reading(path)?);
            }
        }
        Ok(Baselines { then, now })
    }

    /// Makes to the start's baselines the changes that the trunk has brought since, so that the
    /// task is neither charged nor credited with them.
    pub fn follow_trunk(
        &self,
        then: &mut Texts,
        globs: &BaselineGlobs,
        history: &Provenance,
    ) -> Reading<()> {
        let Some(arrival) = history.last_arrival() else {
            return Ok(());
        };
        let objects = self.objects();
        let mut before = self.baselines_in(globs, arrival.base)?;
        for (path, after) in self.baselines_in(globs, arrival.tree)? {
            let before = before.remove(&path).unwrap_or_default();
            let own_changes = history.own_changes(&path.as_str().into());
            let is_own_file = own_changes.iter().any(|change| change.before.is_none());
            if before == after || (is_own_file && !then.contains_key(&path)) {
                continue;
            }
            let text = then.entry(path).or_default();
            let [before, after] = [before, after].map(String::into_bytes);
            let mut came = without_lines(&after, &before);
            let mut went = without_lines(&before, &after);
            // The branch's own work may have landed, and come back with the trunk.
            let mut own = vec![[before, text.clone().into_bytes()]];
            for change in own_changes {
                let versions = [change.before, change.after];
                own.push(versions.map(|it| it.and_then(|it| objects.text(it)).unwrap_or_default()));
            }
            for [from, to] in own {
                came = without_lines(&came, &without_lines(&to, &from));
                went = without_lines(&went, &without_lines(&from, &to));
            }
            let followed = [without_lines(text.as_bytes(), &went), came].join(&b'\n');
            *text = followed.to_str_lossy().into_owned();
        }
        then.retain(|path, _| !before.contains_key(path));
        Ok(())
    }

    pub fn committed_baselines(&self, globs: &BaselineGlobs, commit: Option<Id>) -> Reading<Texts> {
        self.baselines_in(globs, self.objects().tree_of(commit)?)
    }

    fn baselines_in(&self, globs: &BaselineGlobs, tree: Id) -> Reading<Texts> {
        let objects = self.objects();
        let wanted = |path: &[u8]| {
            if path.ends_with(b"/") {
                globs.may_hold(path)
            } else {
                globs.matches(path)
            }
        };
        let mut found = BTreeMap::new();
        for change in objects.diff_where(objects.empty_tree(), tree, &wanted)? {
            let (Some(version), path) = (change.after, change.path) else {
                continue;
            };
            if version.kind == EntryKind::Link {
                return Err("it is a symbolic link").reading(path);
            }
            let text = String::from_utf8(objects.blob(version.id, &path)?);
            found.insert(
                path.to_string(),
                text.map_err(|_| "it is not UTF-8")
                    .reading(format_args!("{path} as committed"))?,
            );
        }
        Ok(found)
    }

    fn baselines_below(
        &self,
        folder: &[u8],
        globs: &BaselineGlobs,
        tools: &Toolbox,
        found: &mut Texts,
    ) -> Reading<()> {
        let entries = match fs::read_dir(self.root.join(os_path(folder))) {
            Err(cause) if cause.kind() == io::ErrorKind::NotFound && !folder.is_empty() => {
                return Ok(());
            }
            entries => entries.reading(folder.as_bstr())?,
        };
        for entry in entries {
            let entry = entry.reading(folder.as_bstr())?;
            let path = [folder, entry.file_name().as_bytes()].concat();
            let is_dir = entry.file_type().reading(path.as_bstr())?.is_dir();
            if globs.matches(&path) && !(is_dir && globs.may_hold(&path)) {
                found.insert(
                    path.to_str_lossy().into_owned(),
                    text_of(&entry.path()).reading(path.as_bstr())?,
                );
            } else if is_dir && globs.may_hold(&path) && entry.file_name() != ".git" {
                // `.ai/` is often ignored as a whole, with the baselines added by force.
                let skipped = !b".ai/repo".starts_with(&path) && tools.is_ignored(&path, true)?;
                if !skipped && !entry.path().join(".git").exists() {
                    self.baselines_below(&[&path[..], b"/"].concat(), globs, tools, found)?;
                }
            }
        }
        Ok(())
    }
}

fn text_of(path: &Path) -> io::Result<String> {
    match fs::symlink_metadata(path)? {
        file if !file.is_file() => Err(io::Error::other("it is not an ordinary file")),
        file if file.len() > FILE_LIMIT => Err(io::Error::other(too_large(FILE_LIMIT))),
        _ => fs::read_to_string(path),
    }
}
