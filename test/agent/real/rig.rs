//! One real agent's surroundings.

use std::ffi::OsString;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::{Child, Stdio};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use rustix::process::{Pid, Signal, geteuid, kill_process};
use serde_json::{Value, json};

use crate::agent::prompts::{Board, roster};
use crate::support::{BINARY, Pty, Ran, Repo, eventually, left_out};

const MODEL: &str = "http://127.0.0.1:8399";
const HERE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/test/agent/real");
/// Only there to end a test that would hang. An agent can take a minute to start on a busy machine.
const DEADLINE: Duration = Duration::from_mins(4);

/// Each agent takes a core and half a gigabyte.
static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());

pub struct Rig {
    kind: &'static str,
    /// The person's seat.
    pub repo: Repo,
    /// A worktree that was there before the agent was connected.
    pub billing: Repo,
    pub home: Repo,
    pub board: Board,
    /// The donedeck that the agent's settings name.
    pub program: PathBuf,
    /// The agent's.
    pub pane: String,
    /// The pinned agents come first on it.
    path: OsString,
    server: Child,
    _turn: MutexGuard<'static, ()>,
}

impl Rig {
    /// `None` where the agents are not installed.
    pub fn new(kind: &'static str) -> Option<Self> {
        let Some(agents) = env::var_os("DONEDECK_TEST_AGENTS") else {
            left_out(&format!(
                "the real {kind}; source .ci/tools.sh to install it"
            ));
            return None;
        };
        let turn = ONE_AT_A_TIME.lock().unwrap_or_else(PoisonError::into_inner);
        let repo = Repo::new();
        let (billing, home) = (repo.worktree("billing"), repo.at(repo.beside("home")));
        let program = repo.beside("bin/donedeck");
        fs::create_dir(repo.beside("bin")).unwrap();
        symlink(BINARY, &program).unwrap();
        let path = [
            repo.beside("bin"),
            agents.into(),
            "/usr/bin".into(),
            "/bin".into(),
        ];
        let tools = ["node", "python3", "tmux"].map(folder_of);
        let path = env::join_paths(path.into_iter().chain(tools)).unwrap();
        // Codex runs its commands in a login shell.
        home.write(".profile", format!("PATH={}\n", path.display()));

        let mut jail = repo.program("unshare");
        if !geteuid().is_root() {
            jail.args(["--map-current-user", "--keep-caps"]);
        }
        let script = r#"python3 "$1/model.py" 8399 "$1/$2.json" "$HOME/model.jsonl" &
                        exec tmux -f /dev/null -S "$3" -D"#;
        jail.args(["--net", "sh", "-c", script, "sh", HERE, kind])
            .arg(repo.beside("tmux"));
        jail.env("PATH", &path)
            .env("SHELL", "/bin/bash")
            .env("LANG", "C.UTF-8");
        jail.envs(skip_onboarding(kind, &home, &[repo.root(), billing.root()]));
        let server = jail
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let board = Board::of(&repo);
        let rig = Self {
            kind,
            repo,
            billing,
            home,
            board,
            program,
            pane: String::new(),
            path,
            server,
            _turn: turn,
        };
        let is_up = || rig.repo.beside("tmux").exists() && rig.home.path("model.jsonl").exists();
        eventually("tmux and the model are up", || is_up().then_some(()));
        Some(rig)
    }

    /// `donedeck setup`, with the link to it on `PATH`.
    pub fn setup(&self, flag: &str) {
        let mut setup = self.home.program(&self.program);
        Ran::of(
            setup
                .args(["setup", self.kind, flag])
                .env("PATH", self.repo.beside("bin")),
        )
        .succeeds();
    }

    /// Starts the agent in the worktree, in a window of its own.
    pub fn start(&mut self, arguments: &str) {
        let mut window = vec!["new-window"];
        if self.pane.is_empty() {
            window = vec!["new-session", "-x", "150", "-y", "45"];
        }
        let (folder, command) = (
            self.billing.root().to_str().unwrap(),
            format!("exec {} {arguments}", self.kind),
        );
        window.extend([
            "-d",
            "-P",
            "-F",
            "#{pane_id}",
            "-c",
            folder,
            "sh",
            "-c",
            &command,
        ]);
        self.pane = self.tmux(&window);
    }

    #[track_caller]
    pub fn tmux(&self, arguments: &[&str]) -> String {
        let mut tmux = self.repo.program("tmux");
        // A new pane gets the client's PATH.
        tmux.env("PATH", &self.path);
        let ran = Ran::of(
            tmux.args(["-u", "-S"])
                .arg(self.repo.beside("tmux"))
                .args(arguments),
        );
        ran.succeeds().stdout.trim_end().to_owned()
    }

    pub fn screen(&self) -> String {
        self.tmux(&["capture-pane", "-p", "-t", &self.pane])
    }

    #[track_caller]
    pub fn sees(&self, text: &str) -> &Self {
        self.until(
            &format!("its screen has {text:?}"),
            || self.screen().contains(text),
            || {},
        )
    }

    /// Presses a key until the screen lacks `dialog`. A dialog ignores keys just after it appears.
    #[track_caller]
    pub fn closes(&self, dialog: &str, key: &str) -> &Self {
        self.sees(dialog);
        let press = || drop(self.tmux(&["send-keys", "-t", &self.pane, key]));
        self.until(
            &format!("{dialog:?} is closed"),
            || !self.screen().contains(dialog),
            press,
        )
    }

    /// Types a prompt, and sends it.
    #[track_caller]
    pub fn types(&self, prompt: &str) -> &Self {
        let before = self.screen().matches(prompt).count();
        self.tmux(&["send-keys", "-t", &self.pane, "-l", prompt]);
        self.until(
            "the prompt is typed",
            || self.screen().matches(prompt).count() > before,
            || {},
        );
        self.submits()
    }

    /// Presses Enter until the model is asked. Just after other keys, it may pass for part of a paste.
    #[track_caller]
    pub fn submits(&self) -> &Self {
        let asked = self.requests().len();
        thread::sleep(Duration::from_millis(500));
        let press = || drop(self.tmux(&["send-keys", "-t", &self.pane, "Enter"]));
        let is_sent = || self.requests().len() > asked;
        self.until("the prompt is sent", is_sent, press)
    }

    /// Waits until the latest request to the model holds `text` after that scene's name.
    #[track_caller]
    pub fn model_is_sent(&self, scene: &str, text: &str) -> &Self {
        let holds = |request: &String| {
            request
                .rsplit_once(scene)
                .is_some_and(|(_, after)| after.contains(text))
        };
        let is_sent = || self.requests().iter().rev().take(4).any(holds);
        self.until(
            &format!("the model is sent {text:?} after {scene}"),
            is_sent,
            || {},
        )
    }

    /// The conversation in each request so far.
    pub fn requests(&self) -> Vec<String> {
        let log = self.home.read("model.jsonl");
        let lines = log
            .lines()
            .filter_map(|line| serde_json::from_str::<Value>(line).ok());
        let history = |line: Value| {
            ["messages", "input", "contents"]
                .map(|key| line["request"][key].to_string())
                .concat()
        };
        lines.map(history).collect()
    }

    /// Opens the dialog for the one prompt that waits. `wish` is how its row in the inbox opens.
    #[track_caller]
    pub fn opens<'a>(cockpit: &'a mut Pty, wish: &str) -> &'a mut Pty {
        cockpit
            .sees("1 waiting")
            .sees(wish)
            .press("1ga")
            .sees("esc close")
    }

    /// SIGKILL for everything in the agent's pane.
    pub fn kill_agent(&self) {
        let pid = self.tmux(&["display-message", "-p", "-t", &self.pane, "#{pane_pid}"]);
        let group = Pid::from_raw(pid.parse().unwrap()).unwrap();
        rustix::process::kill_process_group(group, Signal::KILL).unwrap();
    }

    /// Plays a permission and a turn's end in the agent's own terminal: first with a file where our
    /// state folder belongs, then with our program removed.
    pub fn works_without_us(&self, dialog: &str) {
        let in_the_way = || {
            fs::remove_dir_all(roster(&self.repo)).ok();
            fs::write(roster(&self.repo), "in the way").ok()
        };
        eventually("no hook makes the folder again in between", in_the_way);
        for _ in 0..2 {
            let asked = self.requests().len();
            self.types("play:shell").closes(dialog, "Enter");
            self.until(
                "the command has run",
                || self.requests().len() > asked + 1,
                || {},
            );
            self.model_is_sent("play:shell", "42");
            fs::remove_file(&self.program).ok();
        }
        let screen = self.screen().to_lowercase();
        assert!(
            !screen.contains("hook error") && !screen.contains("failed"),
            "{screen}"
        );
        symlink(BINARY, &self.program).unwrap();
    }

    /// `nudge` runs at first and then every few seconds.
    #[track_caller]
    fn until(&self, what: &str, holds: impl Fn() -> bool, nudge: impl Fn()) -> &Self {
        let (began, mut nudged) = (Instant::now(), None::<Instant>);
        while !holds() {
            assert!(
                began.elapsed() < DEADLINE,
                "gave up waiting until {what}:\n{}",
                self.screen()
            );
            if nudged.is_none_or(|last| last.elapsed() > Duration::from_secs(4)) {
                nudge();
                nudged = Some(Instant::now());
            }
            thread::sleep(Duration::from_millis(150));
        }
        self
    }
}

impl Drop for Rig {
    /// Ends every process that has this test's home, Codex's daemon among them.
    fn drop(&mut self) {
        if thread::panicking() {
            let mut tmux = self.repo.program("tmux");
            tmux.arg("-S").arg(self.repo.beside("tmux")).args([
                "capture-pane",
                "-p",
                "-t",
                &self.pane,
            ]);
            eprintln!(
                "the agent's screen:\n{}",
                Ran::of(&mut tmux).stdout.trim_end()
            );
        }
        let daemon_socket = self
            .home
            .path(".codex/app-server-control/app-server-control.sock")
            .canonicalize();
        let mark = format!("HOME={}", self.home.root().display());
        for entry in fs::read_dir("/proc").unwrap().flatten() {
            let variables = fs::read(entry.path().join("environ")).unwrap_or_default();
            if variables
                .split(|&byte| byte == 0)
                .any(|it| it == mark.as_bytes())
                && let Some(pid) = entry.file_name().to_str().and_then(|it| it.parse().ok())
            {
                kill_process(Pid::from_raw(pid).unwrap(), Signal::KILL).ok();
            }
        }
        self.server.wait().ok();
        daemon_socket.and_then(fs::remove_file).ok();
    }
}

fn folder_of(program: &str) -> PathBuf {
    let path = env::var_os("PATH").unwrap();
    let found = env::split_paths(&path).find(|folder| folder.join(program).is_file());
    found.unwrap_or_else(|| panic!("{program} is not on PATH"))
}

/// Writes the settings that take an agent past its login and its trust dialog, and gives its variables.
fn skip_onboarding(
    kind: &str,
    home: &Repo,
    trusted: &[&Path],
) -> Vec<(&'static str, &'static str)> {
    let each = |value: Value| {
        Value::from_iter(
            trusted
                .iter()
                .map(|it| (it.to_str().unwrap(), value.clone())),
        )
    };
    match kind {
        "claude" => {
            let state = json!({
                "hasCompletedOnboarding": true,
                "theme": "dark",
                "customApiKeyResponses": {"approved": ["00000000000000000000"], "rejected": []},
                "projects": each(json!({"hasTrustDialogAccepted": true})),
            });
            home.write(".claude.json", state.to_string());
            vec![
                ("ANTHROPIC_API_KEY", "made-up-00000000000000000000"),
                ("ANTHROPIC_BASE_URL", MODEL),
                ("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1"),
                ("DISABLE_TELEMETRY", "1"),
                ("DISABLE_AUTOUPDATER", "1"),
            ]
        }
        "codex" => {
            let config = format!(
                "model = 'stand-in'\nmodel_provider = 'stand-in'\ncheck_for_update_on_startup = false\n\
                 analytics.enabled = false\nfeedback.enabled = false\nfeatures.daemon_updates = false\n\n\
                 [model_providers.stand-in]\nname = 'stand-in'\nbase_url = '{MODEL}/v1'\n\
                 env_key = 'STAND_IN_KEY'\nwire_api = 'responses'\n\n\
                 [projects.'{}']\ntrust_level = 'trusted'\n",
                trusted[0].display()
            );
            home.write(".codex/config.toml", config);
            vec![("STAND_IN_KEY", "made-up")]
        }
        _ => {
            let settings = json!({
                "security": {"auth": {"selectedType": "gemini-api-key"}},
                "model": {"name": "gemini-2.5-pro"},
                "general": {"enableAutoUpdate": false, "enableAutoUpdateNotification": false},
                "privacy": {"usageStatisticsEnabled": false},
                "telemetry": {"enabled": false},
            });
            home.write(".gemini/settings.json", settings.to_string());
            home.write(
                ".gemini/trustedFolders.json",
                each(json!("TRUST_FOLDER")).to_string(),
            );
            vec![
                ("GEMINI_API_KEY", "made-up"),
                ("GOOGLE_GEMINI_BASE_URL", MODEL),
            ]
        }
    }
}
