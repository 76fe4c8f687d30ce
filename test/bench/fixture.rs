//! The repositories that are measured, and the commands that run in them.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

/// Keeps a command from asking an open cockpit. It is set unless a part takes it out.
pub const COLD: &str = "DONEDECK_COLD";
const SCRIPTS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/test/bench");

pub const QUESTIONS: &str = ".ai/local/state/open-questions.md";
const COMMIT_GRAPH: &str = ".git/objects/info/commit-graph";

pub struct Fixtures {
    pub shapes: Vec<String>,
    pub clones: Vec<PathBuf>,
    pub binary: PathBuf,
    pub seed: u32,
    pub reuse: bool,
    pub built: RefCell<BTreeSet<PathBuf>>,
}

/// The main checkout of a repository in the middle of a task. It has no remote.
pub struct Fixture {
    pub name: String,
    pub root: PathBuf,
    pub binary: PathBuf,
}

impl Fixtures {
    /// The shapes, and then the clones.
    pub fn each(&self) -> impl Iterator<Item = Fixture> {
        let shapes = self.shapes.iter().map(|shape| self.get(shape, &[]));
        shapes.chain(self.clones.iter().map(|source| self.copy_of(source)))
    }

    /// A shape with some of its numbers changed, each as `field=N`.
    pub fn get(&self, shape: &str, changes: &[&str]) -> Fixture {
        let mut make = self.make_repo(shape);
        make.arg("--donedeck").arg(&self.binary);
        make.args(changes.iter().flat_map(|change| ["--set", change]));
        self.build([&[shape], changes].concat().join(", "), make)
    }

    /// A shape whose task another tool started, so that reflogs must date its branches.
    pub fn without_census(&self, shape: &str) -> Fixture {
        self.build(format!("{shape}, no census"), self.make_repo(shape))
    }

    /// The history shape, with the files and commits of a real repository.
    fn copy_of(&self, source: &Path) -> Fixture {
        let mut make = self.make_repo("history");
        make.arg("--donedeck").arg(&self.binary);
        make.arg("--clone").arg(source);
        let name = source.file_name().unwrap().display();
        self.build(format!("clone of {name}"), make)
    }

    fn make_repo(&self, shape: &str) -> Command {
        let mut make = Command::new("python3");
        make.arg(format!("{SCRIPTS}/make_repo.py"));
        make.args([shape, "--seed", &self.seed.to_string()]);
        make.stdout(Stdio::null());
        make
    }

    fn build(&self, name: String, mut make: Command) -> Fixture {
        let folder = name.replace(|c: char| !c.is_alphanumeric(), "_");
        let folder = format!("bench/{folder}-{}", self.seed);
        let dir = Path::new(env!("CARGO_TARGET_TMPDIR")).join(folder);
        if self.built.borrow_mut().insert(dir.clone()) && !(self.reuse && dir.exists()) {
            if dir.exists() {
                fs::remove_dir_all(&dir).unwrap();
            }
            let status = make.arg(&dir).status().unwrap();
            assert!(status.success(), "cannot build {name}");
            // git's fsmonitor moves there, and ends if it cannot.
            fs::create_dir_all(dir.join("home")).unwrap();
            // Writing the files back would compete with the first measurements.
            rustix::fs::sync();
        }
        Fixture {
            name,
            root: dir.join("main"),
            binary: self.binary.clone(),
        }
    }
}

impl Fixture {
    /// The whole environment of what is measured.
    pub fn environment(&self) -> [(&'static str, PathBuf); 5] {
        let path = std::env::var_os("PATH").unwrap_or_default().into();
        let home = self.beside("home");
        [
            ("PATH", path),
            ("HOME", home),
            ("GIT_CONFIG_NOSYSTEM", "1".into()),
            (COLD, "1".into()),
            ("TERM", "xterm-256color".into()),
        ]
    }

    pub fn command(&self, program: impl AsRef<OsStr>, args: &[&str]) -> Command {
        let mut command = Command::new(program);
        command
            .args(args)
            .current_dir(&self.root)
            .env_clear()
            .envs(self.environment());
        command.stdin(Stdio::null()).stdout(Stdio::null());
        command
    }

    pub fn donedeck(&self, args: &[&str]) -> Command {
        self.command(&self.binary, args)
    }

    pub fn stop_hook(&self) -> Command {
        let input = self.beside("hook.json");
        fs::write(&input, serde_json::json!({"cwd": self.root}).to_string()).unwrap();
        let mut hook = self.donedeck(&["hook", "stop"]);
        hook.stdin(File::open(input).unwrap());
        hook
    }

    pub fn git(&self, args: &[&str]) -> Command {
        let mut git = self.command("git", args);
        git.env("GIT_OPTIONAL_LOCKS", "0");
        git
    }

    pub fn git_status(&self) -> Command {
        self.git(&["status", "--porcelain", "-uall"])
    }

    pub fn baseline(&self) -> Command {
        self.command("bash", &[&format!("{SCRIPTS}/git-baseline")])
    }

    /// A path next to the main checkout.
    pub fn beside(&self, name: &str) -> PathBuf {
        self.root.with_file_name(name)
    }

    pub fn worktrees(&self) -> Vec<PathBuf> {
        let mut git = self.git(&["worktree", "list", "--porcelain"]);
        let printed = git.stdout(Stdio::piped()).output().unwrap().stdout;
        let list = String::from_utf8(printed).unwrap();
        let paths = list.lines().filter_map(|it| it.strip_prefix("worktree "));
        paths.map(PathBuf::from).collect()
    }

    pub fn has_commit_graph(&self) -> bool {
        self.root.join(COMMIT_GRAPH).exists()
    }

    pub fn without_commit_graph<T>(&self, work: impl FnOnce() -> T) -> T {
        let (place, aside) = (self.root.join(COMMIT_GRAPH), self.beside("commit-graph"));
        fs::rename(&place, &aside).unwrap();
        let result = work();
        fs::rename(aside, place).unwrap();
        result
    }

    /// While a question waits, the stop hook has nothing to read.
    pub fn without_questions<T>(&self, work: impl FnOnce() -> T) -> T {
        self.borrowing_records(|| {
            fs::remove_dir_all(self.root.join(".git/donedeck")).unwrap();
            File::create(self.root.join(QUESTIONS)).unwrap();
            work()
        })
    }

    pub fn append(&self, path: &str, text: &str) {
        let mut file = File::options()
            .append(true)
            .create(true)
            .open(self.root.join(path))
            .unwrap();
        file.write_all(text.as_bytes()).unwrap();
    }

    /// Runs `work`, and then puts the records back as they were.
    pub fn borrowing_records<T>(&self, work: impl FnOnce() -> T) -> T {
        let shell = |script| {
            assert!(
                self.command("sh", &["-ec", script])
                    .status()
                    .unwrap()
                    .success()
            )
        };
        shell("rm -rf ../saved; mkdir ../saved; cp -a .ai/local .git/donedeck ../saved");
        let result = work();
        shell("rm -rf .ai/local .git/donedeck; mv ../saved/local .ai; mv ../saved/donedeck .git");
        result
    }
}
