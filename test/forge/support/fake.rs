//! A clone whose remote is a stand-in for GitHub or GitLab, which a test can make misbehave.

use std::collections::BTreeMap;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::os::unix::fs::PermissionsExt;
use std::process::Command;
use std::sync::{Arc, Mutex, MutexGuard};
use std::{env, fs};

use super::{Dialect, Open, Reply, Request, Server};
use crate::support::{Ran, Repo};

pub const TOKEN: &str = "s3cret-t0ken";

type Pulls = BTreeMap<u64, Open>;
/// Gets the request, the usual reply to it and the open requests, and gives the reply to send.
type Twist = Box<dyn FnMut(&Request, Reply, &mut Pulls) -> Reply + Send>;

pub struct Fake {
    pub repo: Repo,
    pub server: Server,
    pub dialect: Dialect,
    pulls: Arc<Mutex<Pulls>>,
    twist: Arc<Mutex<Option<Twist>>>,
}

impl Fake {
    /// With requests 1 to `count` open.
    pub fn new(dialect: Dialect, count: u64) -> Self {
        let pulls = Arc::new(Mutex::new(
            (1..=count)
                .map(|number| (number, Open::old(number)))
                .collect(),
        ));
        let twist = Arc::new(Mutex::new(None::<Twist>));
        let state = (pulls.clone(), twist.clone());
        let server = Server::start(move |request| {
            let mut pulls = state.0.lock().unwrap();
            let usual = dialect.answer(request, &pulls);
            let reply = match state.1.lock().unwrap().as_mut() {
                Some(twist) => twist(request, usual, &mut pulls),
                None => usual,
            };
            with_etag(request, reply)
        });
        let repo = Repo::new();
        repo.git([
            "remote",
            "add",
            "origin",
            &format!("{}/ann/shop.git", server.url),
        ]);
        repo.git([
            "config",
            "donedeck.forge",
            if dialect == Dialect::GitLab {
                "gitlab"
            } else {
                "github"
            },
        ]);
        let fake = Self {
            repo,
            server,
            dialect,
            pulls,
            twist,
        };
        fake.install_gh("exit 1");
        fake
    }

    /// One of each dialect. A failing test's output names the one that it had reached.
    pub fn each(count: u64) -> impl Iterator<Item = Self> {
        Dialect::ALL
            .into_iter()
            .inspect(|dialect| println!("{dialect:?}"))
            .map(move |dialect| Self::new(dialect, count))
    }

    pub fn pulls(&self) -> MutexGuard<'_, Pulls> {
        self.pulls.lock().unwrap()
    }

    pub fn edit(&self, number: u64, change: impl FnOnce(&mut Open)) {
        change(
            self.pulls()
                .entry(number)
                .or_insert_with(|| Open::old(number)),
        );
    }

    /// Checks out a new branch with one commit, and opens a request for it.
    pub fn propose(&self, number: u64, branch: &str) {
        self.repo.git(["switch", "--quiet", "--create", branch]);
        let head = self.repo.commit(branch);
        self.pulls().insert(
            number,
            Open {
                branch: branch.into(),
                head,
                ..Open::old(number)
            },
        );
    }

    pub fn twist(&self, twist: impl FnMut(&Request, Reply, &mut Pulls) -> Reply + Send + 'static) {
        *self.twist.lock().unwrap() = Some(Box::new(twist));
    }

    pub fn always(&self, reply: Reply) {
        self.answer("", reply);
    }

    /// Gives this reply for every path that ends so, and the usual one for the others.
    pub fn answer(&self, path_end: &'static str, reply: Reply) {
        self.twist(move |request, usual, _| {
            if request.path_ends_with(path_end) {
                reply.clone()
            } else {
                usual
            }
        });
    }

    pub fn behave(&self) {
        *self.twist.lock().unwrap() = None;
    }

    /// Puts a script in the place of `gh`, so that no test reaches the real one's keyring.
    pub fn install_gh(&self, script: &str) {
        self.install("gh", script);
    }

    /// Puts a script in the place of a program.
    pub fn install(&self, program: &str, script: &str) {
        let path = self.repo.beside("bin").join(program);
        self.repo.write(&path, format!("#!/bin/sh\n{script}\n"));
        fs::set_permissions(path, fs::Permissions::from_mode(0o755)).unwrap();
    }

    /// donedeck, with the token that the dialect goes with.
    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = self.repo.command(args);
        command.env(
            "PATH",
            format!(
                "{}:{}",
                self.repo.beside("bin").display(),
                env::var("PATH").unwrap()
            ),
        );
        match self.dialect {
            Dialect::GitHubRest => &mut command,
            Dialect::GraphQl => command.env("GH_ENTERPRISE_TOKEN", TOKEN),
            Dialect::GitLab => command.env("GITLAB_TOKEN", TOKEN),
        };
        command
    }

    pub fn refresh(&self) -> Ran {
        self.refresh_with(&[])
    }

    pub fn refresh_with(&self, variables: &[(&str, &str)]) -> Ran {
        Ran::of(
            self.command(&["prs", "refresh"])
                .envs(variables.iter().copied()),
        )
    }

    /// Refreshes, and gives the status of the `ci` question.
    #[track_caller]
    pub fn ci(&self) -> String {
        self.refresh().succeeds();
        self.repo.status("ci")
    }
}

/// As on the real forges, it is a hash of the body alone.
fn with_etag(request: &Request, reply: Reply) -> Reply {
    let etag = format!(
        "W/\"{:x}\"",
        BuildHasherDefault::<DefaultHasher>::default().hash_one(&reply.body)
    );
    match reply.status {
        200 if request.header("if-none-match") == Some(&etag) => Reply::text(304, ""),
        200 => reply.with("etag", etag),
        _ => reply,
    }
}
