//! Bringing the copy up to date with the checkout. Every file is a real copy: through a symbolic or
//! a hard link, `uv run` and `npm ci` would damage the checkout's own.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::ffi::OsString;
use std::fs::{self, File, Metadata, Permissions};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, ErrorKind, Read, Write};
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
use std::path::{Component, Path, PathBuf};
use std::time::{Duration, SystemTime};

use super::places::size_of;
use super::{Original, Relocation, Replacement, Replacements, remove};

/// A larger file is not searched for the checkout's path.
const TEXT_LIMIT: u64 = 4 << 20;
/// A larger ignored file or folder is left out, unless it holds installed packages.
const OUTPUT_LIMIT: u64 = 1 << 30;
/// Caches that the copy builds for itself and keeps.
const OWN_CACHES: [&str; 9] = [
    "__pycache__",
    ".cache",
    ".vite",
    ".gradle",
    ".tox",
    ".nox",
    ".mypy_cache",
    ".zig-cache",
    ".build",
];
const PACKAGE_FOLDERS: [&str; 6] = ["node_modules", ".venv", "venv", "vendor", "deps", ".yarn"];

/// What a file is to the checkout, which decides the date of its copy.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Kind {
    /// Git does not ignore it. A copy is dated now, so that whatever depends on it is built again.
    Source,
    /// Installed packages. They are copied last, so that no recipe takes them for out of date.
    Package,
    /// Any other ignored file. It may have been built from the task's tests, so its copy is dated
    /// long ago. Once the copy has built its own, that stays until the checkout's changes.
    Output,
}

/// By the hash of a file's path: the stamps of the original and of its copy, when it was copied.
type Stamps = BTreeMap<u64, (u64, u64)>;

struct Folder {
    from: PathBuf,
    to: PathBuf,
    kind: Kind,
}

pub struct Mirror<'a> {
    original: &'a Original,
    copy: &'a Path,
    replacements: &'a Replacements,
    is_stopped: &'a dyn Fn() -> bool,
    ignored: HashSet<&'a Path>,
    earlier: Stamps,
    stamps: Stamps,
    /// Ignored files and folders, which wait until the sources are there.
    later: Vec<Folder>,
    /// Make does not notice a changed Makefile, and often no changed header.
    outdates_output: bool,
}

impl<'a> Mirror<'a> {
    pub fn new(
        original: &'a Original,
        copy: &'a Path,
        replacements: &'a Replacements,
        is_stopped: &'a dyn Fn() -> bool,
    ) -> Self {
        Self {
            original,
            copy,
            replacements,
            is_stopped,
            ignored: original.ignored.iter().map(PathBuf::as_path).collect(),
            earlier: Stamps::new(),
            stamps: Stamps::new(),
            later: Vec::new(),
            outdates_output: replacements.keys().any(|path| is_recipe(path)),
        }
    }

    pub fn run(mut self, relocation: &mut Relocation, stamps_file: &Path) -> io::Result<()> {
        // With no stamps, as after a run that was killed here, everything is copied.
        let earlier = fs::read(stamps_file).unwrap_or_default();
        self.earlier = serde_json::from_slice(&earlier).unwrap_or_default();
        remove(stamps_file)?;

        fs::create_dir_all(self.copy.parent().unwrap_or(self.copy))?;
        self.folder(&self.original.root, self.copy, Kind::Source, relocation)?;
        let sources_copied_at = SystemTime::now();
        self.later.extend(self.inherited_packages());
        for Folder { from, to, kind } in std::mem::take(&mut self.later) {
            let is_shared = kind == Kind::Package && from.is_symlink();
            let from = if is_shared {
                from.canonicalize()?
            } else {
                from
            };
            if !from.starts_with(&self.original.root) {
                relocation.add(&from, &to);
            }
            if kind == Kind::Package || size_of(&from, OUTPUT_LIMIT) <= OUTPUT_LIMIT {
                self.entry(&from, &to, kind, relocation)?;
            }
        }
        for (path, replacement) in self.replacements {
            self.replace(path, replacement, sources_copied_at, relocation)?;
        }
        fs::write(stamps_file, serde_json::to_vec(&self.stamps)?)
    }

    /// Node looks for packages in the folders above, where a nested worktree finds its parent's.
    fn inherited_packages(&self) -> Option<Folder> {
        let root = &self.original.root;
        let mut above = root
            .ancestors()
            .skip(1)
            .map(|folder| folder.join("node_modules"));
        Some(Folder {
            from: above.find(|folder| folder.is_dir() && root.join("package.json").exists())?,
            to: self.copy.with_file_name("node_modules"),
            kind: Kind::Package,
        })
    }

    fn folder(
        &mut self,
        from: &Path,
        to: &Path,
        kind: Kind,
        relocation: &Relocation,
    ) -> io::Result<()> {
        if (self.is_stopped)() {
            return Err(ErrorKind::Interrupted.into());
        }
        make_folder(to)?;
        let mut wanted = BTreeSet::new();
        for name in names_in(from)? {
            let (from, to) = (from.join(&name), to.join(&name));
            let relative = to.strip_prefix(self.copy).unwrap_or(&to);
            let is_ignored = self.ignored.contains(relative);
            let is_cache = (is_ignored || kind != Kind::Source || name == "__pycache__")
                && is_own_cache(&from);
            if name == ".git"
                || is_cache
                || self.original.left_out.contains(&from)
                || self.replacements.contains_key(relative)
            {
                continue;
            }
            wanted.insert(name);
            if kind == Kind::Source && is_ignored {
                let kind = if holds_packages(&from) {
                    Kind::Package
                } else {
                    Kind::Output
                };
                self.later.push(Folder { from, to, kind });
            } else {
                self.entry(&from, &to, kind, relocation)?;
            }
        }
        for name in names_in(to)?
            .into_iter()
            .filter(|name| !wanted.contains(name))
        {
            // Python trusts its cache if a file has the same size and is dated the same second.
            let may_be_stale = name == "__pycache__" && kind != Kind::Package;
            if may_be_stale || !is_own_cache(&to.join(&name)) {
                self.outdates_output |= is_recipe(name.as_ref());
                remove(&to.join(name))?;
            }
        }
        Ok(())
    }

    fn entry(
        &mut self,
        from: &Path,
        to: &Path,
        kind: Kind,
        relocation: &Relocation,
    ) -> io::Result<()> {
        let copied = from.symlink_metadata().and_then(|metadata| {
            if metadata.is_dir() {
                self.folder(from, to, kind, relocation)
            } else {
                self.file(from, to, &metadata, kind, relocation)
            }
        });
        let is_out_of_reach = |cause: &io::Error| match cause.kind() {
            ErrorKind::NotFound => true,
            ErrorKind::PermissionDenied => kind != Kind::Source,
            _ => false,
        };
        match copied {
            Err(cause) if is_out_of_reach(&cause) => remove(to),
            copied => copied,
        }
    }

    fn file(
        &mut self,
        from: &Path,
        to: &Path,
        metadata: &Metadata,
        kind: Kind,
        relocation: &Relocation,
    ) -> io::Result<()> {
        let (key, original) = (hash(to), stamp(metadata));
        let keeps_own_build = kind == Kind::Output && !self.outdates_output;
        if let (Some(&earlier), Ok(present)) = (self.earlier.get(&key), to.symlink_metadata())
            && earlier.0 == original
            && (earlier.1 == stamp(&present) || keeps_own_build)
        {
            self.stamps.insert(key, earlier);
            return Ok(());
        }
        remove(to)?;
        if metadata.is_symlink() {
            symlink(self.link_target(from, to, relocation)?, to)?;
        } else if metadata.is_file() {
            let (mut source, mut file) = (File::open(from)?, File::create_new(to)?);
            if metadata.len() <= TEXT_LIMIT {
                let mut bytes = Vec::with_capacity(metadata.len() as usize + 1);
                source.read_to_end(&mut bytes)?;
                self.write(&mut file, &bytes, kind, relocation)?;
            } else {
                io::copy(&mut source, &mut file)?;
            }
            file.set_permissions(metadata.permissions())?;
            if kind == Kind::Output {
                file.set_modified(long_ago())?;
            }
        } else {
            return Ok(());
        }
        self.outdates_output |= kind == Kind::Source && is_recipe(to);
        self.stamps
            .insert(key, (original, stamp(&to.symlink_metadata()?)));
        Ok(())
    }

    fn write(
        &self,
        file: &mut File,
        bytes: &[u8],
        kind: Kind,
        relocation: &Relocation,
    ) -> io::Result<()> {
        // In a checkout such as `/app`, the same text in a source is more likely a route.
        let is_ambiguous = kind == Kind::Source && self.original.root.components().count() <= 2;
        if is_ambiguous || memchr::memchr(0, bytes).is_some() {
            file.write_all(bytes)
        } else {
            file.write_all(&relocation.apply(bytes))
        }
    }

    /// A relative link that leaves the checkout would lead nowhere from the copy.
    fn link_target(&self, from: &Path, to: &Path, relocation: &Relocation) -> io::Result<PathBuf> {
        let target = fs::read_link(from)?;
        let steps_up = target
            .components()
            .take_while(|step| *step == Component::ParentDir)
            .count();
        let top = self.copy.parent().unwrap_or(self.copy);
        let depth = to
            .strip_prefix(self.copy)
            .or(to.strip_prefix(top))
            .map_or(0, |it| it.iter().count());
        if steps_up >= depth {
            return Ok(relocation.path(&from.canonicalize().unwrap_or(target)));
        }
        Ok(relocation.path(&target))
    }

    fn replace(
        &self,
        path: &Path,
        replacement: &Replacement,
        date: SystemTime,
        relocation: &Relocation,
    ) -> io::Result<()> {
        let to = self.copy.join(path);
        let folders: Vec<_> = to
            .ancestors()
            .skip(1)
            .take_while(|it| *it != self.copy)
            .collect();
        if *replacement == Replacement::Absent {
            // The walk has left it out. A folder that held nothing else goes too.
            let is_real = |folder: &&Path| folder.canonicalize().is_ok_and(|real| real == *folder);
            _ = folders
                .into_iter()
                .filter(is_real)
                .try_for_each(fs::remove_dir);
            return Ok(());
        }
        // A link where a folder used to be must not be written through.
        folders.into_iter().rev().try_for_each(make_folder)?;
        remove(&to)?;
        match replacement {
            Replacement::File { bytes, executable } => {
                let mut file = File::create_new(to)?;
                self.write(&mut file, bytes, Kind::Source, relocation)?;
                file.set_modified(date)?;
                file.set_permissions(Permissions::from_mode(if *executable {
                    0o755
                } else {
                    0o644
                }))
            }
            Replacement::Link(target) => symlink(relocation.path(target), to),
            Replacement::Absent => Ok(()),
        }
    }
}

fn names_in(folder: &Path) -> io::Result<Vec<OsString>> {
    fs::read_dir(folder)?
        .map(|entry| Ok(entry?.file_name()))
        .collect()
}

fn make_folder(path: &Path) -> io::Result<()> {
    if path.symlink_metadata().is_ok_and(|it| it.is_dir()) {
        return Ok(());
    }
    remove(path)?;
    fs::create_dir(path)
}

fn is_own_cache(path: &Path) -> bool {
    let is_beside = |manifest| path.with_file_name(manifest).exists();
    let is_target = path.ends_with("target")
        && (path.join("CACHEDIR.TAG").exists()
            || ["Cargo.toml", "pom.xml"].into_iter().any(is_beside));
    is_target || OWN_CACHES.iter().any(|cache| path.ends_with(cache))
}

fn holds_packages(path: &Path) -> bool {
    let has_the_name = PACKAGE_FOLDERS.iter().any(|folder| path.ends_with(folder));
    (has_the_name && path.is_dir()) || path.join("pyvenv.cfg").exists()
}

fn is_recipe(path: &Path) -> bool {
    ["Makefile", "makefile", "GNUmakefile"]
        .iter()
        .any(|name| path.ends_with(name))
        || path
            .extension()
            .is_some_and(|ending| ending == "mk" || ending == "h")
}

/// In 1985: archives cannot hold a date before 1980.
fn long_ago() -> SystemTime {
    SystemTime::UNIX_EPOCH + Duration::from_secs(500_000_000)
}

/// Changes whenever the file does.
fn stamp(metadata: &Metadata) -> u64 {
    hash((
        metadata.ino(),
        metadata.len(),
        metadata.ctime(),
        metadata.ctime_nsec(),
    ))
}

fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}
