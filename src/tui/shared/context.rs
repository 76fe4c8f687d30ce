//! What every screen can see, and what it can ask to have done.

use std::path::Path;
use std::sync::{Arc, mpsc};
use std::{fmt, mem};

use chrono::TimeDelta;
use donedeck_widgets::Role;

use super::drafts::Drafts;
use super::forges::Forges;
use super::place::Place;
use super::runs::RunLogs;
use crate::config::Config;
use crate::engine::Statuses;
use crate::error::{Error, Result};
use crate::model::{CheckoutId, Prompt, RepoState, Time, Workspace};

const TOAST_LIFE: TimeDelta = TimeDelta::seconds(5);

pub struct Context {
    pub config: Config,
    pub now: Time,
    pub drafts: Drafts,
    pub runs: RunLogs,
    pub forges: Forges,
    pub statuses: Statuses,
    pub toast: Option<Toast>,
    /// Whether no agent was connected when the cockpit opened.
    pub agents_unconnected: bool,
    workspace: Workspace,
    revision: u64,
    current: Place,
    requests: Requests,
}

/// What was asked for since the requests were last taken.
#[derive(Default)]
struct Requests {
    effects: Vec<Effect>,
    alarm: Option<Time>,
    refuses_typed_ahead: bool,
}

/// A message in the footer's place. It goes with the next key.
#[derive(Debug)]
pub enum Toast {
    Passing {
        role: Role,
        text: String,
        until: Time,
    },
    Error(Error),
}

/// What only the runtime can do.
#[derive(Debug)]
pub enum Effect {
    Quit,
    Suspend,
    Redraw,
    /// Draws the next frame without the usual pause, since the person is waiting for it.
    DrawAtOnce,
    Reread,
    ReadOlderBranches,
    PutInView(CheckoutId),
    Copy(String),
    /// Rings the bell and sends a desktop notice, as far as the config allows.
    Notify(String),
    /// Runs a job on a thread of its own.
    Spawn(Job),
    /// The same, and the job has the terminal until it ends.
    Lend(Job),
}

pub struct Job(Box<dyn FnOnce(&Outbox) + Send>);

/// How a job reaches the cockpit. Sending waits while the cockpit is behind.
pub struct Outbox(Box<dyn Fn(Update) + Send>);

/// A change that a job has the cockpit make.
pub struct Update(Box<dyn FnOnce(&mut Context) + Send>);

/// The result of a job that has not ended yet. Dropping it does not stop the job.
pub struct Pending<T>(mpsc::Receiver<T>);

/// Something that the cockpit does by itself when its time has come.
pub trait Routine {
    /// Called after every event, so it has to be quick when there is nothing to do.
    fn update(&mut self, cx: &mut Context);
}

impl Context {
    /// Fails if no repository could be opened.
    pub fn new(config: Config, workspace: Workspace, now: Time) -> Result<Self> {
        let Some(first) = workspace.repos.first() else {
            let broken = workspace.broken.first().map(|it| it.error.clone());
            return Err(broken.unwrap_or_else(|| Error::usage("there is no repository to open")));
        };
        Ok(Self {
            current: Place::opened(first),
            config,
            now,
            drafts: Drafts::default(),
            runs: RunLogs::default(),
            forges: Forges::default(),
            statuses: Statuses::default(),
            toast: None,
            agents_unconnected: false,
            workspace,
            revision: 0,
            requests: Requests::default(),
        })
    }

    pub fn workspace(&self) -> &Workspace {
        &self.workspace
    }

    /// Changes with each new workspace.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    pub fn set_workspace(&mut self, workspace: Workspace) {
        self.workspace = workspace;
        self.revision += 1;
        let repos = &self.workspace.repos;
        let same_repo = repos
            .iter()
            .find(|it| it.common == self.current.repo.common);
        let fallback = same_repo.or(repos.first()).map(Place::opened);
        if let Some(place) = self.find(self.current.id()).or(fallback) {
            self.current = place;
        } else {
            // No repository is left, and what was last known must not pass for current.
            let checkout = Arc::make_mut(&mut self.current.checkout);
            checkout.gone = true;
            checkout.summary = None;
            checkout.checks.clear();
        }
    }

    /// Whether every repository's checkouts are known, or known to be unreadable.
    pub fn is_listed(&self) -> bool {
        let mut repos = self.workspace.repos.iter();
        repos.all(|repo| !repo.listed.is_pending())
    }

    pub fn has_several_repos(&self) -> bool {
        self.workspace.repos.len() + self.workspace.broken.len() > 1
    }

    /// The checkout that the header, Done and the keys are about.
    pub fn current(&self) -> &Place {
        &self.current
    }

    pub fn is_current(&self, root: &Path) -> bool {
        **self.current.id() == *root
    }

    pub fn make_current(&mut self, root: &Path) {
        if let Some(place) = self.find(root) {
            if !self.is_current(root) {
                self.request(Effect::PutInView(place.id().clone()));
            }
            self.current = place;
        }
    }

    pub fn places(&self) -> impl Iterator<Item = Place> {
        self.workspace.repos.iter().flat_map(Place::all_in)
    }

    pub fn find(&self, root: &Path) -> Option<Place> {
        self.places().find(|place| **place.id() == *root)
    }

    /// An agent's prompt, for as long as it waits.
    pub fn prompt(&self, id: &str) -> Option<&Prompt> {
        let mut prompts = self.workspace.checkouts().flat_map(|(_, it)| it.prompts());
        prompts.find(|prompt| prompt.id == id)
    }

    /// What a checkout is called: its branch, behind its repository if there are several.
    pub fn name_of(&self, root: &Path) -> String {
        match self.workspace.find(root) {
            Some((repo, checkout)) if self.has_several_repos() => {
                format!("{}:{}", self.name_of_repo(repo), checkout.name())
            }
            Some((_, checkout)) => checkout.name().into(),
            None => CheckoutId::from(root).folder_name().into(),
        }
    }

    /// Its name, behind that of the folder above it if another repository has the same.
    pub fn name_of_repo(&self, repo: &RepoState) -> String {
        let namesakes = self
            .workspace
            .repos
            .iter()
            .filter(|it| it.name == repo.name);
        match repo.opened.id.parent().and_then(Path::file_name) {
            Some(above) if namesakes.count() > 1 => format!("{}/{}", above.display(), repo.name),
            _ => repo.name.clone(),
        }
    }

    pub fn say(&mut self, role: Role, text: impl Into<String>) {
        self.toast = Some(Toast::Passing {
            role,
            text: text.into(),
            until: self.now + TOAST_LIFE,
        });
    }

    /// Says that something went well, or what to know although it did.
    pub fn confirm(&mut self, done: &str, warnings: &[String]) {
        if warnings.is_empty() {
            self.say(Role::Good, done);
        } else {
            let text = format!("{done}, but {}", warnings.join("; "));
            self.say(Role::Caution, text);
        }
    }

    pub fn complain(&mut self, error: Error) {
        self.toast = Some(Toast::Error(error));
    }

    /// Complains if there is reason to.
    pub fn report(&mut self, result: Result<()>) {
        if let Err(error) = result {
            self.complain(error);
        }
    }

    pub fn copy(&mut self, text: String) {
        self.say(Role::Good, format!("Copied {text}"));
        self.request(Effect::Copy(text));
    }

    pub fn request(&mut self, effect: Effect) {
        self.requests.effects.push(effect);
    }

    /// Does `work` in the background. A screen looks for the result in its `update`.
    pub fn spawn<T: Send + 'static>(
        &mut self,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> Pending<T> {
        self.spawn_then(work, |_, result| result)
    }

    /// Does `work` in the background and `then` here, whichever screens are open by that time.
    pub fn spawn_then<T: Send + 'static, U: Send + 'static>(
        &mut self,
        work: impl FnOnce() -> T + Send + 'static,
        then: impl FnOnce(&mut Self, T) -> U + Send + 'static,
    ) -> Pending<U> {
        let (reply, pending) = mpsc::channel();
        let job = Job::then(work, move |cx, result| drop(reply.send(then(cx, result))));
        self.request(Effect::Spawn(job));
        Pending(pending)
    }

    /// Gives the terminal to a program. Keys that were typed for it do not run in the cockpit.
    pub fn lend_terminal<T: Send + 'static>(
        &mut self,
        program: impl FnOnce() -> T + Send + 'static,
        then: impl FnOnce(&mut Self, T) + Send + 'static,
    ) {
        self.refuse_typed_ahead();
        self.request(Effect::Lend(Job::then(program, then)));
    }

    /// Drops every key and paste that comes before the next frame is on the screen. Call it when
    /// a dialog opens or changes, if a key there must mean that the person has seen it.
    pub fn refuse_typed_ahead(&mut self) {
        self.requests.refuses_typed_ahead = true;
    }

    /// Has every `update` called again at that time. Each `update` has to ask anew.
    pub fn wake_at(&mut self, time: Time) {
        let earliest = self.requests.alarm.map_or(time, |alarm| alarm.min(time));
        self.requests.alarm = Some(earliest);
    }

    pub fn take_effects(&mut self) -> Vec<Effect> {
        mem::take(&mut self.requests.effects)
    }

    pub fn take_alarm(&mut self) -> Option<Time> {
        self.requests.alarm.take()
    }

    pub fn take_refusal_of_typed_ahead(&mut self) -> bool {
        mem::take(&mut self.requests.refuses_typed_ahead)
    }
}

impl Job {
    /// For work that reports as it goes.
    pub fn new(work: impl FnOnce(&Outbox) + Send + 'static) -> Self {
        Self(Box::new(work))
    }

    fn then<T: Send + 'static>(
        work: impl FnOnce() -> T + Send + 'static,
        then: impl FnOnce(&mut Context, T) + Send + 'static,
    ) -> Self {
        Self::new(move |outbox| {
            let result = work();
            outbox.send(move |cx| then(cx, result));
        })
    }

    pub fn run(self, outbox: &Outbox) {
        (self.0)(outbox);
    }
}

impl fmt::Debug for Job {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Job")
    }
}

impl Outbox {
    pub fn new(deliver: impl Fn(Update) + Send + 'static) -> Self {
        Self(Box::new(deliver))
    }

    pub fn send(&self, change: impl FnOnce(&mut Context) + Send + 'static) {
        (self.0)(Update(Box::new(change)));
    }
}

impl Update {
    pub fn apply(self, cx: &mut Context) {
        (self.0)(cx);
    }
}

impl<T> Pending<T> {
    /// The result, once, if it has come.
    pub fn take(&self) -> Option<T> {
        self.0.try_recv().ok()
    }
}
