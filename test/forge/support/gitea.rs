//! A real Gitea on loopback, with the administrator `ann` and her private repository `shop`.

use std::net::TcpListener;
use std::os::unix::fs::chown;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::{env, fs};

use serde_json::{Value, json};
use tempfile::TempDir;
use ureq::Agent;
use ureq::http::Request;

use crate::support::{Ran, eventually};

const VARIABLE: &str = "DONEDECK_TEST_GITEA";
const NOBODY: u32 = 65534;

pub struct Gitea {
    pub url: String,
    pub token: String,
    web: Child,
    agent: Agent,
    _home: TempDir,
}

impl Gitea {
    /// `None` when no binary is named. Its pages hold two items.
    pub fn start() -> Option<Self> {
        let Some(binary) = env::var_os(VARIABLE) else {
            crate::support::left_out(&format!(
                "the test against a real Gitea; set {VARIABLE} to a gitea binary"
            ));
            return None;
        };
        let home = TempDir::new().unwrap();
        let port = TcpListener::bind("127.0.0.1:0")
            .unwrap()
            .local_addr()
            .unwrap()
            .port();
        let url = format!("http://127.0.0.1:{port}");
        fs::write(home.path().join("app.ini"), settings(port, &url)).unwrap();
        // Gitea refuses to run as root, and `nobody` may not be able to reach the binary where it lies.
        fs::copy(binary, home.path().join("gitea")).unwrap();
        let is_root = rustix::process::geteuid().is_root();
        if is_root {
            for name in [".", "app.ini"] {
                chown(home.path().join(name), Some(NOBODY), Some(NOBODY)).unwrap();
            }
        }
        let gitea = |args: &str| {
            let mut command = Command::new(home.path().join("gitea"));
            command
                .arg("-w")
                .arg(home.path())
                .arg("-c")
                .arg(home.path().join("app.ini"))
                .args(args.split(' '));
            command
                .current_dir(home.path())
                .env_clear()
                .env("HOME", home.path());
            // A zone that is not UTC, as Gitea gives its times with the server's offset.
            command
                .env("PATH", env::var_os("PATH").unwrap())
                .env("USER", "gitea")
                .env("TZ", "Asia/Kolkata");
            if is_root {
                command.uid(NOBODY).gid(NOBODY);
            }
            command
        };
        // The copy is busy for as long as a child that another test forked meanwhile has it open.
        Ran::from(eventually("gitea can be run", || {
            gitea("migrate").output().ok()
        }))
        .succeeds();
        let user = "admin user create --admin --username ann --email ann@example.com --random-password --must-change-password=false";
        Ran::of(&mut gitea(user)).succeeds();
        let token = Ran::of(&mut gitea(
            "admin user generate-access-token --username ann --scopes all --raw",
        ))
        .succeeds();
        let server = Self {
            url,
            token: token.stdout.trim().to_owned(),
            web: gitea("web")
                .stdin(Stdio::null())
                .stdout(Stdio::null())
                .spawn()
                .unwrap(),
            agent: Agent::config_builder()
                .proxy(None)
                .http_status_as_error(false)
                .build()
                .new_agent(),
            _home: home,
        };
        eventually("Gitea is up", || {
            server
                .agent
                .get(format!("{}/api/healthz", server.url))
                .call()
                .ok()
                .filter(|reply| reply.status() == 200)
        });
        server.call(
            "POST",
            "user/repos",
            json!({"name": "shop", "private": true, "auto_init": true}),
        );
        Some(server)
    }

    #[track_caller]
    pub fn call(&self, method: &str, path: &str, body: Value) -> Value {
        let request = Request::builder()
            .method(method)
            .uri(format!("{}/api/v1/{path}", self.url));
        let request = request.header("authorization", format!("Bearer {}", self.token));
        let request = request
            .header("content-type", "application/json")
            .body(body.to_string())
            .unwrap();
        let mut reply = self.agent.run(request).unwrap();
        let text = reply.body_mut().read_to_string().unwrap();
        assert!(
            reply.status().is_success(),
            "{method} {path}: {} {text}",
            reply.status()
        );
        if text.is_empty() {
            Value::Null
        } else {
            serde_json::from_str(&text).unwrap()
        }
    }

    /// Opens a request for a new branch with one commit, and gives its number.
    pub fn propose(&self, branch: &str) -> u64 {
        let file = json!({"content": "aGk=", "new_branch": branch});
        self.call(
            "POST",
            &format!("repos/ann/shop/contents/{branch}.txt"),
            file,
        );
        let pull = self.call(
            "POST",
            "repos/ann/shop/pulls",
            json!({"title": branch, "head": branch, "base": "main"}),
        );
        pull["number"].as_u64().unwrap()
    }
}

impl Drop for Gitea {
    fn drop(&mut self) {
        self.web.kill().and_then(|()| self.web.wait()).ok();
    }
}

fn settings(port: u16, url: &str) -> String {
    format!(
        "[server]\nHTTP_ADDR = 127.0.0.1\nHTTP_PORT = {port}\nROOT_URL = {url}/\nOFFLINE_MODE = true\nDISABLE_SSH = true\n\
         [database]\nDB_TYPE = sqlite3\nSQLITE_TIMEOUT = 30000\n[security]\nINSTALL_LOCK = true\n\
         [api]\nMAX_RESPONSE_ITEMS = 2\n[cron.update_checker]\nENABLED = false\n[log]\nLEVEL = Error\n"
    )
}
