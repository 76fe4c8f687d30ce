//! The cockpit without a terminal or a clock: snapshots of real repositories and keys go in, frames come out.

use std::sync::Arc;

use chrono::TimeDelta;
use crossterm::event::Event as Input;
use donedeck::config::{Chord, Config};
use donedeck::model::{CheckoutRecords, CiStatus, Observation, Pull, Review, Snapshot, Time};
use donedeck::ops::{self, Checkout, Query};
use donedeck::store::observation;
use donedeck::tui::{Effect, Event, Look, State, update, view};
use ratatui::Terminal;
use ratatui::backend::TestBackend;
use ratatui::text::Span;

use crate::support::Repo;

pub const TASK: &str = "t-20250303091800-a4f1";
pub const START_COMMIT: &str = "3f2a9c1";
pub const TASK_RECORD: &str = ".ai/local/state/current.yaml";
const STARTED: &str = "2025-03-03T09:18:00Z";

pub fn now() -> Time {
    "2025-03-03T10:00:00Z".parse().unwrap()
}

pub struct Stage {
    state: State,
    look: Look,
    /// When the last frame would next look different.
    pub changes_at: Option<Time>,
}

impl Stage {
    pub fn new(snapshot: Snapshot) -> Self {
        let config = Config::default();
        let look = Look {
            theme: config.theme(Some("terminal")).unwrap(),
            ascii: false,
        };
        let mut stage = Self {
            state: State::new(config.keys),
            look,
            changes_at: None,
        };
        stage.send(Event::Clock(now()));
        stage.send(Event::Snapshot(snapshot.into()));
        stage
    }

    pub fn send(&mut self, event: Event) -> Vec<Effect> {
        update(&mut self.state, event)
    }

    /// Keys by the names of the config, with blanks between them.
    pub fn press(&mut self, keys: &str) -> Vec<Effect> {
        let key = |name| Event::Input(Input::Key(Chord::parse(name).expect("a key").into()));
        keys.split_whitespace()
            .flat_map(|name| self.send(key(name)))
            .collect()
    }

    pub fn frame(&mut self, (width, height): (u16, u16)) -> String {
        let mut terminal = Terminal::new(TestBackend::new(width, height)).unwrap();
        let frame = terminal
            .draw(|frame| self.changes_at = view(&self.state, &self.look, frame))
            .unwrap();
        let row = |y| {
            let (mut row, mut x) = (String::new(), 0);
            while x < width {
                let symbol = frame.buffer[(x, y)].symbol();
                row.push_str(symbol);
                x += Span::raw(symbol).width().max(1) as u16;
            }
            row.trim_end().to_owned() + "\n"
        };
        (0..height).map(row).collect()
    }

    /// The first line of the selected row.
    pub fn selection(&mut self) -> String {
        let frame = self.frame((90, 36));
        frame
            .lines()
            .find(|line| line.starts_with('▌'))
            .unwrap_or_else(|| panic!("no selection:\n{frame}"))
            .into()
    }
}

/// Starts a task with a fixed id, 42 minutes before [`now`].
pub fn start(repo: &Repo, title: &str, scope: &str) {
    repo.run(["start", title, "--scope", scope]).succeeds();
    let task = repo.store().task().unwrap().latest().unwrap().clone();
    let started = donedeck::text::stamp(task.started_at.unwrap());
    repo.write(
        TASK_RECORD,
        repo.read(TASK_RECORD)
            .replace(&task.id, TASK)
            .replace(&started, STARTED),
    );
    let census = |id| repo.path(format!(".ai/local/state/donedeck/census/{id}.json"));
    std::fs::rename(census(task.id.as_str()), census(TASK)).unwrap();
}

pub fn pull(number: u64, title: &str, minutes_old: i64) -> Pull {
    Pull {
        number,
        title: title.into(),
        author: Some("ann".into()),
        branch: Some(format!("topic-{number}")),
        foreign: false,
        head: None,
        base: Some("main".into()),
        draft: false,
        created_at: Some(now() - TimeDelta::minutes(minutes_old)),
        url: Some(format!("https://forge.invalid/shop/pull/{number}")),
        checks: Some(CiStatus::Passed),
        review: Some(Review::Approved),
    }
}

pub fn observe(repo: &Repo, pulls: Vec<Pull>) {
    let observed = Observation {
        observed_at: now() - TimeDelta::minutes(2),
        complete: true,
        ours: true,
        pulls,
    };
    observation::write(&repo.path(".git"), &observed).unwrap();
}

/// A whole reading, with what differs from run to run made fixed: ids, times and the start commit.
pub fn read(repo: &Repo) -> Snapshot {
    let query = Query {
        all: true,
        panes: true,
        inbox: true,
        ..Query::default()
    };
    let mut snapshot = ops::snapshot(&Checkout::open(repo.root()).unwrap(), &query).unwrap();
    let fix = |checkout: &mut CheckoutRecords| {
        for (number, question) in
            (1..).zip(checkout.questions.iter_mut().flat_map(|it| &mut it.entries))
        {
            question.id = format!("q-{number:06}");
            question.asked_at = Some(now() - TimeDelta::minutes(24 / number));
        }
    };
    fix(Arc::make_mut(&mut snapshot.here));
    snapshot
        .others
        .iter_mut()
        .flatten()
        .flat_map(|others| Arc::make_mut(others).iter_mut())
        .for_each(fix);
    for visit in snapshot.visits.values_mut().map(Arc::make_mut) {
        (visit.at, visit.active_at) = (now(), Some(now() - TimeDelta::minutes(3)));
    }
    if let Some(Ok(Some(commit))) = snapshot.start.as_mut().map(|start| &mut start.head) {
        let real = std::mem::replace(commit, START_COMMIT.into());
        for text in snapshot
            .done
            .iter_mut()
            .flat_map(|done| [&mut done.evidence, &mut done.source])
        {
            *text = text.replace(&real[..7], START_COMMIT);
        }
    }
    snapshot
}

/// A task in full swing: questions in two checkouts, debt, new and gone branches, and a backlog.
pub fn busy() -> Repo {
    let repo = Repo::new();
    repo.write(".ai/repo/lint-baseline.txt", "lib/a.rb\nlib/b.rb\n");
    repo.write(".ai/repo/donedeck.toml", "verify = \"make test\"\n")
        .commit("Record the debt");
    for name in ["spike", "release-3.9"] {
        repo.git(["branch", name]);
    }
    start(&repo, "fix the callback", "lib/auth");
    let billing = repo.worktree("billing");
    billing
        .write("seat.rb", "class Seat; end\n")
        .commit("Count seats");
    repo.worktree("typo");
    repo.git(["branch", "--delete", "spike"]);
    repo.git(["switch", "--quiet", "--create", "oauth"]);
    repo.write("lib/auth/callback.rb", "class Callback; end\n")
        .commit("Check the challenge");
    repo.append(".ai/repo/lint-baseline.txt", "lib/auth/callback.rb\n");
    super::ask(
        &repo,
        "Does the legacy client still need the plain method, or can S256 be required from 4.0 on?",
    );
    super::ask(&repo, "刷新窗口: 15 or 60 minutes?");
    super::ask(&billing, "May I drop the invoices_v1 table?");
    let day = 24 * 60;
    let pulls = vec![
        Pull {
            checks: Some(CiStatus::Failed),
            review: None,
            draft: true,
            ..pull(31, "Upgrade the mailer", 12 * day)
        },
        Pull {
            branch: Some("billing".into()),
            checks: Some(CiStatus::Running),
            ..pull(41, "Bill by seat", 20)
        },
        pull(38, "Speed up search", 3 * day),
    ];
    observe(&repo, pulls);
    repo
}
