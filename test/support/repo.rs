//! A real git checkout in a temporary folder, out of reach of the settings of whoever runs the tests.

use std::ffi::OsStr;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Arc;

use donedeck::roster::Roster;
use donedeck::store::Store;
use serde_json::Value;
use tempfile::TempDir;

use super::Ran;

const GIT_CONFIG: &str = "\
[user]\nname = Ann\nemail = ann@example.com\n[init]\ndefaultBranch = main\n[gc]\nauto = 0\n\
[maintenance]\nauto = false\n[protocol \"file\"]\nallow = always\n";

/// One checkout. Those made from it share its temporary folder, which goes with the last of them.
#[derive(Clone, Debug)]
pub struct Repo {
    sandbox: Arc<TempDir>,
    root: PathBuf,
}

impl Repo {
    /// The folder `shop` on `main`, with one commit that holds `README.md`.
    pub fn new() -> Self {
        let repo = Self::init(&[]);
        repo.write("README.md", "# Shop\n").commit("Open the shop");
        repo
    }

    /// A repository with no commit, made by `git init` with these options.
    pub fn init(options: &[&str]) -> Self {
        // An engine that runs inside the tests must not see the agents of whoever runs them.
        Roster::keep_in(Path::new(env!("CARGO_TARGET_TMPDIR")).join("agents"));
        let sandbox = Arc::new(TempDir::new().unwrap());
        let repo = Self {
            root: sandbox.path().canonicalize().unwrap().join("shop"),
            sandbox,
        };
        repo.write(repo.beside("home/.gitconfig"), GIT_CONFIG);
        fs::create_dir(&repo.root).unwrap();
        repo.git(["init", "--quiet"].iter().chain(options));
        repo
    }

    pub fn with_task(title: &str) -> Self {
        let repo = Self::new();
        repo.run(["start", title]).succeeds();
        repo
    }

    /// The same fixture, seen from another folder.
    pub fn at(&self, folder: impl AsRef<Path>) -> Self {
        Self {
            sandbox: self.sandbox.clone(),
            root: self.path(folder),
        }
    }

    /// A linked worktree beside this checkout, on a new branch of the same name.
    pub fn worktree(&self, name: &str) -> Self {
        let worktree = self.at(self.beside(name));
        self.git([
            "worktree",
            "add",
            "--quiet",
            "-b",
            name,
            worktree.root.to_str().unwrap(),
        ]);
        worktree
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn path(&self, relative: impl AsRef<Path>) -> PathBuf {
        self.root.join(relative)
    }

    /// A path in the temporary folder, outside the checkout. `home` is `$HOME`.
    pub fn beside(&self, name: &str) -> PathBuf {
        self.sandbox.path().canonicalize().unwrap().join(name)
    }

    pub fn store(&self) -> Store {
        Store::new(
            self.root.clone(),
            self.git(["rev-parse", "--path-format=absolute", "--git-common-dir"])
                .into(),
        )
    }

    pub fn write(&self, path: impl AsRef<Path>, content: impl AsRef<[u8]>) -> &Self {
        fs::write(self.with_folder(path), content).unwrap();
        self
    }

    /// As `>>` does it, with no lock.
    pub fn append(&self, path: impl AsRef<Path>, content: impl AsRef<[u8]>) -> &Self {
        let mut file = fs::File::options()
            .append(true)
            .create(true)
            .open(self.with_folder(path))
            .unwrap();
        file.write_all(content.as_ref()).unwrap();
        self
    }

    #[track_caller]
    pub fn read(&self, path: impl AsRef<Path>) -> String {
        fs::read_to_string(self.path(path)).unwrap()
    }

    /// Runs git, which must succeed, and gives its trimmed output.
    #[track_caller]
    pub fn git(&self, args: impl IntoIterator<Item: AsRef<OsStr>>) -> String {
        Ran::of(self.program("git").args(args))
            .succeeds()
            .stdout
            .trim_end()
            .to_owned()
    }

    /// Commits everything, and gives the hash.
    #[track_caller]
    pub fn commit(&self, message: &str) -> String {
        self.git(["add", "--all"]);
        self.git(["commit", "--quiet", "--allow-empty", "--message", message]);
        self.git(["rev-parse", "HEAD"])
    }

    /// Runs donedeck to its end.
    pub fn run(&self, args: impl IntoIterator<Item: AsRef<OsStr>>) -> Ran {
        Ran::of(&mut self.command(args))
    }

    /// Runs donedeck with `input` on its stdin.
    pub fn pipe(
        &self,
        input: impl AsRef<[u8]>,
        args: impl IntoIterator<Item: AsRef<OsStr>>,
    ) -> Ran {
        Ran::fed(&mut self.command(args), input.as_ref())
    }

    /// donedeck, ready to be adjusted or spawned.
    pub fn command(&self, args: impl IntoIterator<Item: AsRef<OsStr>>) -> Command {
        let mut command = self.program(env!("CARGO_BIN_EXE_donedeck"));
        command.args(args);
        command
    }

    /// Any program, in this folder and with nothing of the caller's environment but `PATH`.
    pub fn program(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command
            .current_dir(&self.root)
            .stdin(Stdio::null())
            .env_clear();
        command.env("PATH", std::env::var_os("PATH").unwrap_or_default());
        command
            .env("HOME", self.beside("home"))
            .env("USER", "ann")
            .env("GIT_CONFIG_NOSYSTEM", "1");
        command.env(
            "GIT_CEILING_DIRECTORIES",
            self.sandbox.path().parent().unwrap(),
        );
        command
    }

    /// The document of `--once --json`.
    #[track_caller]
    pub fn json(&self) -> Value {
        self.run(["--once", "--json"]).json()
    }

    /// One done question of that document; null if it is not asked.
    #[track_caller]
    pub fn done(&self, id: &str) -> Value {
        let document = self.json();
        let mut questions = document["questions"]
            .as_array()
            .expect("the document has questions")
            .iter();
        questions
            .find(|question| question["id"] == id)
            .cloned()
            .unwrap_or_default()
    }

    /// The status of a done question, or `not asked`.
    #[track_caller]
    pub fn status(&self, id: &str) -> String {
        self.done(id)["status"]
            .as_str()
            .unwrap_or("not asked")
            .to_owned()
    }

    fn with_folder(&self, path: impl AsRef<Path>) -> PathBuf {
        let path = self.path(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        path
    }
}

impl Default for Repo {
    fn default() -> Self {
        Self::new()
    }
}
