//! Checks what the other operations depend on, each thing alone. It writes nothing and uses no network.

use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};

use rustix::fs::{Access, access};

use super::{Checkout, forge_plan};
use crate::error::{Error, Kind};
use crate::model::{RULES_PATH, TaskRecord, Unread};
use crate::repo::Watch;
use crate::store::observation;
use crate::text;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Health {
    Sound,
    /// donedeck works, with less than it could do.
    Limited,
    /// A record is malformed or cannot be read.
    Broken,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnosis {
    pub subject: &'static str,
    pub health: Health,
    pub detail: String,
    pub remedy: Option<String>,
}

/// What a check found: a description of something sound, or a fault.
type Checked = Result<String, (Health, Error)>;

impl Diagnosis {
    pub fn new(subject: &'static str, checked: Checked) -> Self {
        match checked {
            Ok(detail) => Self {
                subject,
                health: Health::Sound,
                detail,
                remedy: None,
            },
            Err((health, fault)) => Self {
                subject,
                health,
                detail: fault.message,
                remedy: fault.hint,
            },
        }
    }
}

pub fn doctor(checkout: &Checkout) -> Vec<Diagnosis> {
    let folders = Folders::default();
    let checks = [
        ("questions", questions(checkout)),
        ("safety copy", safety_copy(checkout)),
        ("task", task(checkout)),
        ("verify", runs(checkout)),
        ("scratch copies", Ok(scratch_copies())),
        ("ledger", ledger(checkout)),
        ("rules", rules(checkout)),
        ("git", git(checkout, &folders)),
        ("trunk", trunk(checkout)),
        ("watching", watching(folders.0.load(Ordering::Relaxed))),
        ("forge", forge(checkout)),
        ("observation", observed(checkout)),
    ];
    checks
        .into_iter()
        .map(|(subject, checked)| Diagnosis::new(subject, checked))
        .collect()
}

fn fault(health: Health, detail: impl ToString, remedy: impl Into<String>) -> (Health, Error) {
    (health, Error::internal(detail.to_string()).hint(remedy))
}

fn broken(remedy: &str) -> impl Fn(Unread) -> (Health, Error) {
    move |unread| fault(Health::Broken, unread, remedy)
}

fn scratch_copies() -> String {
    let usage = crate::scratch::usage();
    if usage.copies == 0 {
        return "no scratch copy".to_owned();
    }
    let folders: Vec<_> = usage
        .folders
        .iter()
        .map(|folder| folder.display())
        .collect();
    format!(
        "{} of {} in {}; each goes with its worktree, or after a week unused",
        text::count(usage.copies, "scratch copy"),
        text::size(usage.bytes),
        text::first_few(&folders)
    )
}

fn questions(checkout: &Checkout) -> Checked {
    let questions = checkout
        .store
        .questions()
        .map_err(broken("mend that file, or move it away"))?;
    let lines: Vec<_> = questions
        .malformed
        .iter()
        .map(|it| format!("line {}: {}", it.line, it.reason))
        .collect();
    if !lines.is_empty() {
        let detail = format!(
            "{}, {}",
            checkout.store.questions_path().display(),
            text::first_few(&lines)
        );
        return Err(fault(
            Health::Broken,
            detail,
            "write each as: - [unresolved] TASK — QUESTION (YYYY-MM-DD)",
        ));
    }
    let open = questions.open().count();
    match questions
        .open()
        .filter(|question| question.line.is_none())
        .count()
    {
        0 => Ok(format!(
            "{open} open, {} resolved",
            questions.entries.len() - open
        )),
        erased => {
            let detail = format!(
                "only the safety copy still has {}",
                text::count(erased, "open question")
            );
            Err(fault(
                Health::Limited,
                detail,
                "nothing is lost; the next write restores the store",
            ))
        }
    }
}

fn safety_copy(checkout: &Checkout) -> Checked {
    let dir = checkout.store.safe_dir();
    let nearest = dir
        .ancestors()
        .find(|folder| folder.exists())
        .unwrap_or(&dir);
    if nearest.is_dir() && access(nearest, Access::WRITE_OK).is_ok() {
        return Ok(format!("kept in {}", dir.display()));
    }
    let detail = format!(
        "{} is no folder that can be written to, so git clean would erase questions",
        nearest.display()
    );
    Err(fault(
        Health::Limited,
        detail,
        "make it one, or let the sandbox write there",
    ))
}

fn task(checkout: &Checkout) -> Checked {
    let mend = "mend the record, or finish the task and start anew";
    match checkout
        .store
        .task()
        .map_err(broken("mend that file, or move it away"))?
    {
        TaskRecord::Absent => Ok("none yet".into()),
        TaskRecord::Unusable(why) => Err(fault(
            Health::Broken,
            why,
            "mend it, or let donedeck start archive it",
        )),
        TaskRecord::Present(task) => {
            task.started_at.and(task.head).map_err(broken(mend))?;
            checkout
                .store
                .census(&task.id)
                .map_err(broken("delete that file; reflogs then tell what is new"))?;
            Ok(format!("{} is {}", task.id, task.state.name()))
        }
    }
}

fn runs(checkout: &Checkout) -> Checked {
    let runs = checkout
        .store
        .runs()
        .map_err(broken("delete that file, and run donedeck verify"))?;
    Ok(format!("{} on record", text::count(runs.len(), "result")))
}

fn ledger(checkout: &Checkout) -> Checked {
    let unread = broken("make it a readable file, or move it away");
    let mut history = checkout.store.history().map_err(&unread)?;
    let events = history
        .try_fold(0, |count, entry| entry.map(|_| count + 1))
        .map_err(&unread)?;
    if let Some((path, line)) = history.malformed() {
        return Err(fault(
            Health::Broken,
            format!("{}, line {line}: it is no event", path.display()),
            "delete that line",
        ));
    }
    let events = text::count(events, "event");
    match history.torn() {
        0 => Ok(events),
        torn => {
            let detail = format!("{events}, and {}", text::count(torn, "torn line"));
            Err(fault(
                Health::Limited,
                detail,
                "none is needed; history skips such lines",
            ))
        }
    }
}

fn rules(checkout: &Checkout) -> Checked {
    Ok(
        match checkout
            .store
            .rules()
            .map_err(|error| (Health::Broken, error))?
        {
            None => format!("no {RULES_PATH}, so the defaults hold"),
            Some(rules) => format!(
                "{RULES_PATH}, with {}",
                text::count(rules.checks.len(), "added check")
            ),
        },
    )
}

fn git(checkout: &Checkout, folders: &Folders) -> Checked {
    let status = checkout
        .repo
        .head()
        .and_then(|_| checkout.repo.status(Some(folders)));
    status.map_err(broken("see what git status and git fsck say"))?;
    let version = checkout.repo.run(["--version"]);
    let version = version.map_err(|unread| {
        fault(
            Health::Limited,
            unread,
            "install git; clean and fetching need it",
        )
    })?;
    Ok(String::from_utf8_lossy(&version).trim().to_owned())
}

fn trunk(checkout: &Checkout) -> Checked {
    let ruled = checkout
        .store
        .rules()
        .ok()
        .flatten()
        .and_then(|rules| rules.trunk);
    let none = || Unread::new("none is found, so nothing can be shown to have landed");
    let trunk = checkout
        .repo
        .trunk(ruled.as_deref())
        .and_then(|trunk| trunk.ok_or_else(none));
    trunk.map(|trunk| trunk.name).map_err(|why| {
        fault(
            Health::Limited,
            why,
            format!("set trunk = \"NAME\" in {RULES_PATH}"),
        )
    })
}

/// Counts the folders that the cockpit would watch.
#[derive(Default)]
struct Folders(AtomicUsize);

impl Watch for Folders {
    fn enter(&self, _: &Path) {
        self.0.fetch_add(1, Ordering::Relaxed);
    }

    fn ignored(&self, _: &Path) {}
}

fn watching(folders: usize) -> Checked {
    let counted = text::count(folders, "folder");
    // Only Linux has such a limit.
    let limit = std::fs::read_to_string("/proc/sys/fs/inotify/max_user_watches").ok();
    match limit.and_then(|limit| limit.trim().parse::<usize>().ok()) {
        None => Ok(counted),
        Some(limit) if folders < limit => Ok(format!("{counted}, of {limit} that you may watch")),
        Some(limit) => Err(fault(
            Health::Limited,
            format!("{counted}, and you may watch {limit}, so the cockpit polls"),
            format!("sudo sysctl fs.inotify.max_user_watches={}", 2 * folders),
        )),
    }
}

fn forge(checkout: &Checkout) -> Checked {
    if checkout.repo.forge_settings().is_off() {
        return Ok("switched off".into());
    }
    forge_plan(checkout).map_err(|error| {
        (
            if error.kind == Kind::Missing {
                Health::Limited
            } else {
                Health::Broken
            },
            error,
        )
    })
}

fn observed(checkout: &Checkout) -> Checked {
    let found = observation::read(checkout.common(), checkout.root());
    let found = found.map_err(broken("delete that file, and run donedeck prs refresh"))?;
    Ok(found.map_or("none yet".into(), |found| {
        format!("taken at {}", text::stamp(found.observed_at))
    }))
}
