//! The repositories that are measured, and the commands that run in them.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

pub const DONEDECK: &str = env!("CARGO_BIN_EXE_donedeck");
const SCRIPTS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/test/bench");

pub struct Fixtures {
    pub shapes: Vec<String>,
    pub seed: u32,
    pub reuse: bool,
    pub built: RefCell<BTreeSet<PathBuf>>,
}

/// The main checkout of a repository in the middle of a task. It has no remote.
pub struct Fixture {
    pub name: String,
    pub root: PathBuf,
}

impl Fixtures {
    pub fn each(&self) -> impl Iterator<Item = Fixture> {
        self.shapes.iter().map(|shape| self.get(shape, &[]))
    }

    /// A shape with some of its numbers changed, each as `field=N`.
    pub fn get(&self, shape: &str, changes: &[&str]) -> Fixture {
        self.build(shape, changes, true)
    }

    /// A shape whose task another tool started, so that reflogs must date its branches.
    pub fn without_census(&self, shape: &str) -> Fixture {
        self.build(shape, &[], false)
    }

    fn build(&self, shape: &str, changes: &[&str], census: bool) -> Fixture {
        let name = [
            &[shape][..],
            changes,
            if census { &[] } else { &["no census"] },
        ]
        .concat()
        .join(", ");
        let folder = format!(
            "{}-{}",
            name.replace(|c: char| !c.is_alphanumeric(), "_"),
            self.seed
        );
        let dir = Path::new(env!("CARGO_TARGET_TMPDIR"))
            .join("bench")
            .join(folder);
        if self.built.borrow_mut().insert(dir.clone()) && !(self.reuse && dir.exists()) {
            if dir.exists() {
                fs::remove_dir_all(&dir).unwrap();
            }
            let mut make = Command::new("python3");
            make.arg(format!("{SCRIPTS}/make_repo.py"))
                .arg(shape)
                .arg(&dir)
                .args(["--seed", &self.seed.to_string()]);
            make.args(changes.iter().flat_map(|change| ["--set", change]));
            make.args(
                census
                    .then_some(["--donedeck", DONEDECK])
                    .into_iter()
                    .flatten(),
            );
            assert!(
                make.stdout(Stdio::null()).status().unwrap().success(),
                "cannot build {name}"
            );
            // Writing the files back would compete with the first measurements.
            rustix::fs::sync();
        }
        Fixture {
            name,
            root: dir.join("main"),
        }
    }
}

impl Fixture {
    /// The whole environment of what is measured.
    pub fn environment(&self) -> [(&'static str, PathBuf); 4] {
        let path = std::env::var_os("PATH").unwrap_or_default().into();
        let home = self.root.with_file_name("home");
        [
            ("PATH", path),
            ("HOME", home),
            ("GIT_CONFIG_NOSYSTEM", "1".into()),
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
        self.command(DONEDECK, args)
    }

    pub fn git(&self, args: &[&str]) -> Command {
        let mut git = self.command("git", args);
        git.env("GIT_OPTIONAL_LOCKS", "0");
        git
    }

    pub fn baseline(&self) -> Command {
        self.command("bash", &[&format!("{SCRIPTS}/git-baseline")])
    }

    pub fn append(&self, path: &str, text: &str) {
        let mut file = fs::File::options()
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
