//! The everyday moves of work in git, and what the done questions make of them.

use std::ffi::OsStr;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::{BINARY, Ran, Repo};

/// One done question with its answer.
pub struct Answer(pub Value);

impl Answer {
    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(
            self.0["evidence"].as_str().unwrap().contains(text),
            "expected {text:?} in {:#}",
            self.0
        );
        self
    }

    #[track_caller]
    pub fn names(self, items: &[&str]) -> Self {
        assert_eq!(self.0["items"], serde_json::json!(items), "in {:#}", self.0);
        self
    }
}

impl Repo {
    /// Expects a status, or `not asked`, of a done question.
    #[track_caller]
    pub fn answers(&self, id: &str, status: &str) -> Answer {
        let done = self.done(id);
        assert_eq!(
            done["status"].as_str().unwrap_or("not asked"),
            status,
            "{id}: {done:#}"
        );
        Answer(done)
    }

    /// Runs a shell script that must succeed, and gives its trimmed output. `donedeck` is the built binary.
    #[track_caller]
    pub fn sh(&self, script: &str) -> String {
        let script = format!("donedeck() {{ \"$0\" \"$@\"; }}\n{script}");
        let mut shell = self.program("sh");
        shell
            .args(["-ec", &script, BINARY])
            .env("GIT_EDITOR", "true");
        Ran::of(&mut shell).succeeds().stdout.trim_end().to_owned()
    }

    /// Writes a file and commits everything.
    #[track_caller]
    pub fn save(&self, path: &str, content: impl AsRef<[u8]>) -> &Self {
        self.write(path, content)
            .sh("git add --all; git commit --quiet --message Work");
        self
    }

    /// Adds empty commits to the checked-out branch, quickly.
    #[track_caller]
    pub fn add_empty_commits(&self, count: usize) -> &Self {
        self.sh(&format!(
            r#"head="commit $(git symbolic-ref HEAD)\ncommitter $(git var GIT_COMMITTER_IDENT)\ndata 0"
            {{ printf "$head\nfrom %s\n" "$(git rev-parse HEAD)"
               for _ in $(seq 2 {count}); do printf "$head\n"; done
            }} | git fast-import --quiet"#
        ));
        self
    }

    /// Commits a rules file.
    #[track_caller]
    pub fn ruled(&self, rules: &str) -> &Self {
        self.save(donedeck::model::RULES_PATH, rules)
    }

    /// Pushes `main` to a new bare `origin`, and gives a colleague's clone of it.
    #[track_caller]
    pub fn share(&self) -> Self {
        self.sh("git clone -q --bare . ../origin.git; git remote add origin ../origin.git; git push -qu origin main
                 git clone -q ../origin.git ../colleague");
        self.at(self.beside("colleague"))
    }

    #[track_caller]
    pub fn complete(&self, verify_command: &str) -> Ran {
        self.run([
            "finish",
            "--outcome",
            "completed",
            "--verify-command",
            verify_command,
        ])
    }

    /// Runs donedeck as the person Ann.
    pub fn as_person(&self, args: impl IntoIterator<Item: AsRef<OsStr>>) -> Ran {
        Ran::of(self.command(args).env("DONEDECK_PERSON", "Ann"))
    }

    /// Runs a script as [`sh`](Self::sh) does, in an agent's shell.
    #[track_caller]
    pub fn agent_sh(&self, script: &str) -> String {
        self.sh(&format!("export CLAUDECODE=1\n{script}"))
    }

    /// Puts a shell script in the place of a program, and gives a `PATH` that finds it first.
    pub fn stand_in(&self, program: &str, script: &str) -> std::ffi::OsString {
        // A file that this process had open for writing might still be busy in another thread's child.
        self.write(self.beside("stand-in"), format!("#!/bin/sh\n{script}\n"));
        let folder = self.beside("bin");
        fs::create_dir_all(&folder).unwrap();
        Ran::of(
            self.program("cp")
                .arg(self.beside("stand-in"))
                .arg(folder.join(program)),
        )
        .succeeds();
        fs::set_permissions(folder.join(program), fs::Permissions::from_mode(0o755)).unwrap();
        std::env::join_paths([folder].into_iter().chain(search_path())).unwrap()
    }

    pub fn has(&self, path: impl AsRef<Path>) -> bool {
        self.path(path).symlink_metadata().is_ok()
    }

    pub fn has_branch(&self, name: &str) -> bool {
        !self.git(["branch", "--list", "--", name]).is_empty()
    }
}

/// Where a program is installed.
pub fn installed(program: impl AsRef<OsStr>) -> Option<PathBuf> {
    search_path()
        .into_iter()
        .map(|folder| folder.join(program.as_ref()))
        .find(|path| path.is_file())
}

fn search_path() -> Vec<PathBuf> {
    std::env::split_paths(&std::env::var_os("PATH").unwrap_or_default()).collect()
}
