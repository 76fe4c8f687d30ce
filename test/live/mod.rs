//! A running `watch --json --all` must always settle on what a fresh `--once --json --all` says.

mod changes;
mod limit;
mod paths;
mod random;
pub mod steps;
#[cfg(target_os = "linux")]
mod warm;

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use proptest::prelude::ProptestConfig;
use serde_json::Value;

use crate::support::{Ran, Repo, eventually, seeded};

fn unshrunk(cases: u32) -> ProptestConfig {
    ProptestConfig {
        max_shrink_iters: 0,
        ..seeded(cases)
    }
}

struct Watching {
    child: Child,
    latest: Arc<Mutex<Value>>,
}

impl Watching {
    fn start(repo: &Repo) -> Self {
        Self::with(repo, "folders")
    }

    /// `recursive` is how macOS is watched.
    fn with(repo: &Repo, strategy: &str) -> Self {
        let mut command = repo.command(["watch", "--json", "--all"]);
        command.env("DONEDECK_WATCH", strategy);
        Self::of(command)
    }

    fn of(mut command: Command) -> Self {
        let mut child = command
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let (lines, latest) = (
            BufReader::new(child.stdout.take().unwrap()).lines(),
            Arc::<Mutex<Value>>::default(),
        );
        let slot = Arc::clone(&latest);
        std::thread::spawn(move || {
            for line in lines.map_while(Result::ok) {
                *slot.lock().unwrap() = serde_json::from_str(&line).unwrap_or_default();
            }
        });
        let watching = Self { child, latest };
        watching.shows("a first document", |document| !document.is_null());
        watching
    }

    fn latest(&self) -> Value {
        self.latest.lock().unwrap().clone()
    }

    #[track_caller]
    fn shows(&self, what: &str, fits: impl Fn(&Value) -> bool) -> Value {
        eventually(&format!("watch shows {what}"), || {
            Some(self.latest()).filter(&fits)
        })
    }

    /// Gives the document that both agree on.
    #[track_caller]
    fn agrees_with(&self, repo: &Repo) -> Value {
        let timeless = |mut document: Value| {
            document["taken_at"].take();
            if let Some(warnings) = document["warnings"].as_array_mut() {
                warnings.retain(|warning| !warning.to_string().contains("polling"));
            }
            document
        };
        let mut once = repo.command(["--once", "--json", "--all"]);
        let fresh = timeless(Ran::of(once.env("DONEDECK_COLD", "1")).json());
        let deadline = Instant::now() + Duration::from_secs(60);
        loop {
            let watched = timeless(self.latest());
            if watched == fresh {
                return fresh;
            }
            assert!(
                Instant::now() < deadline,
                "watch did not settle: {}",
                difference(&fresh, &watched)
            );
            std::thread::sleep(Duration::from_millis(5));
        }
    }
}

impl Drop for Watching {
    fn drop(&mut self) {
        self.child.kill().ok();
        self.child.wait().ok();
    }
}

/// The innermost place where two documents first differ.
fn difference(fresh: &Value, watched: &Value) -> String {
    let pairs: Vec<_> = match (fresh, watched) {
        (Value::Object(fresh), Value::Object(_)) => fresh
            .iter()
            .map(|(key, it)| (key.clone(), it, &watched[key]))
            .collect(),
        (Value::Array(a), Value::Array(b)) if a.len() == b.len() => a
            .iter()
            .zip(b)
            .enumerate()
            .map(|(place, (a, b))| (place.to_string(), a, b))
            .collect(),
        _ => Vec::new(),
    };
    let inner = pairs
        .into_iter()
        .find(|(_, fresh, watched)| fresh != watched);
    inner.map_or_else(
        || format!(" is {watched}, not {fresh}"),
        |(key, a, b)| format!("/{key}{}", difference(a, b)),
    )
}

fn status<'a>(document: &'a Value, id: &str) -> &'a str {
    let mut questions = document["questions"].as_array().into_iter().flatten();
    questions
        .find(|question| question["id"] == id)
        .and_then(|question| question["status"].as_str())
        .unwrap_or("not asked")
}
