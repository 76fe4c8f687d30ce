//! Random work on a branch, for the property tests.

use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::PathBuf;

use proptest::prelude::*;

use crate::support::{Ran, Repo};

const NAMES: [&[u8]; 8] = [
    b"plain.txt",
    b"lib/with space.rb",
    b"lib/deep/caf\xc3\xa9.rb",
    b"lib/deep",
    b"tab\there \"quoted\"",
    if cfg!(target_os = "linux") {
        b"latin-\xe9"
    } else {
        b"latin"
    },
    b"windows.crlf",
    b"docs/plain.txt",
];

#[derive(Clone, Debug)]
pub enum Step {
    Write(usize, Content),
    /// Replaces a line, or adds one at the end.
    Edit(usize, usize),
    Delete(usize),
    Move(usize, usize),
    ToggleExecutable(usize),
    Link(usize),
    Stage,
    Commit,
}

#[derive(Clone, Copy, Debug)]
pub enum Content {
    Lines,
    NoFinalNewline,
    CrLf,
    Latin1,
    Binary,
    Empty,
}

pub fn steps() -> impl Strategy<Value = Vec<Step>> {
    use Content::*;
    let file = || 0..NAMES.len();
    let content = prop::sample::select(vec![Lines, NoFinalNewline, CrLf, Latin1, Binary, Empty]);
    let step = prop_oneof![
        4 => (file(), content).prop_map(|(file, content)| Step::Write(file, content)),
        6 => (file(), 0..24usize).prop_map(|(file, line)| Step::Edit(file, line)),
        1 => file().prop_map(Step::Delete),
        3 => (file(), file()).prop_map(|(from, to)| Step::Move(from, to)),
        1 => file().prop_map(Step::ToggleExecutable),
        1 => file().prop_map(Step::Link),
        1 => Just(Step::Stage),
        2 => Just(Step::Commit),
    ];
    prop::collection::vec(step, 1..14)
}

/// A repository on the branch `work`, which has not left `main` yet.
pub fn branched() -> Repo {
    let repo = Repo::new();
    repo.write(".gitattributes", "*.crlf text eol=crlf\n");
    for (file, content) in [
        (0, Content::Lines),
        (1, Content::NoFinalNewline),
        (2, Content::Lines),
        (4, Content::Binary),
        (6, Content::CrLf),
    ] {
        Step::Write(file, content).take(&repo, 100 + file);
    }
    repo.commit("Stock the shop");
    repo.git(["switch", "--quiet", "--create", "work"]);
    repo
}

impl Step {
    /// `turn` makes each written line unique, so that there is one shortest diff.
    pub fn take(&self, repo: &Repo, turn: usize) {
        let path = |file: usize| repo.path(OsStr::from_bytes(NAMES[file]));
        let is_file = |file| path(file).symlink_metadata().is_ok_and(|it| it.is_file());
        match *self {
            Self::Write(file, content) => _ = repo.write(vacated(path(file)), content.bytes(turn)),
            Self::Edit(file, line) if is_file(file) => {
                let bytes = fs::read(path(file)).unwrap();
                let mut lines: Vec<_> = bytes.split_inclusive(|byte| *byte == b'\n').collect();
                let new = format!("edited in turn {turn}\n");
                match lines.get_mut(line) {
                    Some(old) => *old = new.as_bytes(),
                    None => lines.push(new.as_bytes()),
                }
                repo.write(path(file), lines.concat());
            }
            Self::Delete(file) => _ = vacated(path(file)),
            Self::Move(from, to) if is_file(from) => {
                fs::rename(path(from), repo.beside("moving")).unwrap();
                fs::rename(repo.beside("moving"), vacated(path(to))).unwrap();
            }
            Self::ToggleExecutable(file) if is_file(file) => {
                let mode = path(file).metadata().unwrap().permissions().mode();
                fs::set_permissions(path(file), PermissionsExt::from_mode(mode ^ 0o111)).unwrap();
            }
            Self::Link(file) => symlink(format!("target-{turn}"), vacated(path(file))).unwrap(),
            Self::Stage => _ = repo.git(["add", "--all"]),
            Self::Commit => _ = repo.commit("Work"),
            _ => {}
        }
    }
}

/// Clears the way for a file.
fn vacated(path: PathBuf) -> PathBuf {
    let folder = path.parent().unwrap();
    fs::remove_file(folder).ok();
    fs::create_dir_all(folder).unwrap();
    fs::remove_file(&path).ok();
    fs::remove_dir_all(&path).ok();
    path
}

impl Content {
    fn bytes(self, turn: usize) -> Vec<u8> {
        let lines = |end: &[u8]| -> Vec<u8> {
            let line = |n| [format!("-- line {n} of turn {turn}").as_bytes(), end].concat();
            (0..20).flat_map(line).collect()
        };
        match self {
            Self::Lines => lines(b"\n"),
            Self::NoFinalNewline => lines(b"\n").trim_ascii_end().to_vec(),
            Self::CrLf => lines(b"\r\n"),
            Self::Latin1 => lines(b" \xe9\x1b[31m\n"),
            Self::Binary => lines(b"\0\xff\n"),
            Self::Empty => Vec::new(),
        }
    }
}

/// Runs git with an index of its own.
pub fn git_aside(repo: &Repo, args: &[&str]) -> String {
    let mut git = repo.program("git");
    git.env("GIT_INDEX_FILE", repo.beside("index-aside"));
    Ran::of(git.args(args))
        .succeeds()
        .stdout
        .trim_end()
        .to_owned()
}

/// The tree that `git add --all` would make of the checkout.
pub fn working_tree(repo: &Repo) -> String {
    fs::remove_file(repo.beside("index-aside")).ok();
    git_aside(repo, &["add", "--all"]);
    git_aside(repo, &["write-tree"])
}
