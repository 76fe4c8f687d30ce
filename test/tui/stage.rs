//! The cockpit without a terminal, threads or a clock: readings of real repositories and keys go
//! in, frames come out.

use std::sync::{Arc, mpsc};

use chrono::TimeDelta;
use crossterm::event::Event as Input;
use donedeck::config::{Chord, Config};
use donedeck::engine::{self, Query};
use donedeck::model::{
    CheckoutState, CiStatus, Load, Observation, Pull, RepoState, Review, Time, Workspace,
};
use donedeck::store::observation;
use donedeck::tui::{App, Effect, Event, Job, Look, Outbox};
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
    app: App,
    look: Look,
    /// They wait for [`work`](Self::work), so a test decides what overtakes them.
    pub jobs: Vec<Job>,
    /// When the last frame would next look different.
    pub changes_at: Option<Time>,
}

impl Stage {
    pub fn new(workspace: Workspace) -> Self {
        let mut config = Config::default();
        config.refresh = None;
        let look = Look {
            theme: config.theme(Some("terminal")).unwrap(),
            ascii: false,
        };
        let mut stage = Self {
            app: App::new(config, workspace, now()).unwrap(),
            look,
            jobs: Vec::new(),
            changes_at: None,
        };
        stage.send(Event::Tick);
        stage
    }

    /// Gives the effects other than jobs, as `Debug` writes them.
    pub fn send(&mut self, event: Event) -> Vec<String> {
        let mut effects = Vec::new();
        for effect in self.app.handle(now(), event) {
            match effect {
                Effect::Spawn(job) => self.jobs.push(job),
                effect => effects.push(format!("{effect:?}")),
            }
        }
        effects
    }

    pub fn refresh(&mut self, repo: &Repo) -> Vec<String> {
        self.send(Event::Workspace(read(repo)))
    }

    /// Keys by the names of the config, with blanks between them.
    pub fn press(&mut self, keys: &str) -> Vec<String> {
        let key = |name| Event::Input(Input::Key(Chord::parse(name).expect("a key").into()));
        keys.split_whitespace()
            .flat_map(|name| self.send(key(name)))
            .collect()
    }

    /// Runs the jobs that wait, and gives their results without delivering them.
    pub fn work_unheard(&mut self) -> Event {
        let (deliver, updates) = mpsc::channel();
        let outbox = Outbox::new(move |update| deliver.send(update).unwrap());
        for job in self.jobs.drain(..) {
            job.run(&outbox);
        }
        Event::Updates(updates.try_iter().collect())
    }

    /// Runs the jobs that wait, and delivers their results.
    pub fn work(&mut self) -> Vec<String> {
        let results = self.work_unheard();
        self.send(results)
    }

    pub fn frame(&mut self, (width, height): (u16, u16)) -> String {
        let mut terminal = Terminal::new(TestBackend::new(width, height)).unwrap();
        let frame = terminal
            .draw(|frame| self.changes_at = self.app.draw(now(), &self.look, frame))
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
        base: Some("main".into()),
        created_at: Some(now() - TimeDelta::minutes(minutes_old)),
        url: Some(format!("https://forge.invalid/shop/pull/{number}")),
        checks: Some(CiStatus::Passed),
        review: Some(Review::Approved),
        ..Pull::default()
    }
}

pub fn observe(repo: &Repo, pulls: Vec<Pull>) {
    let observed = Observation {
        observed_at: now() - TimeDelta::minutes(2),
        complete: true,
        closed: Vec::new(),
        pulls,
    };
    observation::write(&repo.path(".git"), &observed).unwrap();
}

/// A whole reading, with what differs from run to run made fixed: times and the start commit.
pub fn read(repo: &Repo) -> Workspace {
    let mut workspace = engine::read(&[repo.root().into()], &Query::everything(None)).unwrap();
    change_checkouts(&mut workspace, make_fixed);
    let sandbox = repo.root().parent().unwrap().to_str().unwrap();
    change_checkouts(&mut workspace, |checkout| {
        for check in checkout.checks.iter_mut().filter(|it| !it.is_own()) {
            check.evidence = check.evidence.replace(sandbox, "/home/ann");
        }
    });
    workspace
}

pub fn repo_of(workspace: &mut Workspace) -> &mut RepoState {
    Arc::make_mut(&mut workspace.repos[0])
}

pub fn change_checkouts(workspace: &mut Workspace, change: impl Fn(&mut CheckoutState)) {
    let repo = repo_of(workspace);
    for checkout in repo.checkouts.iter_mut().chain([&mut repo.opened]) {
        change(Arc::make_mut(checkout));
    }
}

fn make_fixed(checkout: &mut CheckoutState) {
    if let Ok(questions) = &mut checkout.questions {
        for (number, question) in (1..).zip(&mut Arc::make_mut(questions).entries) {
            question.asked_at = Some(now() - TimeDelta::minutes(24 / number));
        }
    }
    checkout.active_at = checkout.active_at.and(Some(now() - TimeDelta::minutes(3)));
    if let Load::Ready(Some(start)) = &mut checkout.start
        && let Ok(Some(commit)) = &mut start.head
    {
        let real = std::mem::replace(commit, START_COMMIT.into());
        for check in &mut checkout.checks {
            for text in [&mut check.evidence, &mut check.source] {
                *text = text.replace(&real[..7], START_COMMIT);
            }
        }
    }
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
    start(&billing, "bill by seat", "seat.rb");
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
