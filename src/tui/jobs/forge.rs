//! Observes each repository's forge, now and then and when the person asks.

use std::path::Path;
use std::time::Duration;

use donedeck_widgets::Role;

use crate::error::{Error, Kind, Result};
use crate::forge::{Aliases, Target};
use crate::model::{Backlog, Load, RepoState};
use crate::ops::{self, Checkout, Refreshed};
use crate::tui::shared::{Context, Effect, Job, Routine, Toast, foothold};

pub struct ObserveForges;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Occasion {
    /// The person asked, so git fetches too.
    Asked,
    /// The interval has passed. An observation that is younger than it will do.
    Due(Duration),
}

/// Has every repository fetched and observed, as soon as it is not busy.
pub fn fetch(cx: &mut Context) {
    cx.say(Role::Text, "Fetching, and asking the forge");
    for repo in cx.workspace().repos.clone() {
        cx.forges.of(&repo.common).fetch_wanted = true;
    }
}

impl Routine for ObserveForges {
    fn update(&mut self, cx: &mut Context) {
        for repo in cx.workspace().repos.clone() {
            if let Some(occasion) = occasion(cx, &repo) {
                start(cx, &repo, occasion);
            }
        }
    }
}

fn occasion(cx: &mut Context, repo: &RepoState) -> Option<Occasion> {
    let activity = cx.forges.of(&repo.common);
    if activity.busy {
        return None;
    }
    if activity.fetch_wanted {
        return Some(Occasion::Asked);
    }
    if let Load::Pending | Load::Ready(Backlog::Off) = repo.backlog {
        return None;
    }
    let interval = cx.config.refresh?;
    match activity.ended_at {
        Some(ended) if cx.now < ended + interval => {
            cx.wake_at(ended + interval);
            None
        }
        _ => Some(Occasion::Due(interval)),
    }
}

fn start(cx: &mut Context, repo: &RepoState, occasion: Occasion) {
    cx.forges.of(&repo.common).busy = true;
    let (common, from) = (repo.common.clone(), foothold(repo));
    let name = cx.has_several_repos().then(|| repo.name.clone());
    cx.request(Effect::Spawn(Job::new(move |outbox| {
        let tell = |progress: String| {
            let common = common.clone();
            outbox.send(move |cx| cx.forges.of(&common).progress = Some(progress));
        };
        let result = observe(&from, occasion, &tell);
        outbox.send(move |cx| {
            let activity = cx.forges.of(&common);
            activity.busy = false;
            activity.progress = None;
            activity.ended_at = Some(cx.now);
            activity.failure = result.as_ref().err().cloned();
            if occasion == Occasion::Asked {
                activity.fetch_wanted = false;
                tell_result(cx, name, result);
            }
        });
    })));
}

fn tell_result(cx: &mut Context, repo_name: Option<String>, result: Result<Vec<String>>) {
    match result {
        // One repository's success must not cover another's failure.
        Ok(_) if matches!(cx.toast, Some(Toast::Error(_))) => {}
        Ok(warnings) => cx.confirm("Refreshed", &warnings),
        Err(mut error) => {
            if let Some(name) = repo_name {
                error.message = format!("{name}: {}", error.message);
            }
            cx.complain(error);
        }
    }
}

/// Gives what is missing from the observation. A failing fetch does not hold up the forge.
fn observe(from: &Path, occasion: Occasion, tell: &dyn Fn(String)) -> Result<Vec<String>> {
    let checkout = Checkout::open(from)?;
    if let Occasion::Due(interval) = occasion {
        return ask_forge(&checkout, Some(interval), tell);
    }
    tell("fetching".into());
    let fetched = ops::fetch(&checkout);
    let observed = ask_forge(&checkout, None, tell);
    fetched?;
    observed.map_err(|error| Error {
        message: format!("fetched, but {}", error.message),
        ..error
    })
}

fn ask_forge(
    checkout: &Checkout,
    max_age: Option<Duration>,
    tell: &dyn Fn(String),
) -> Result<Vec<String>> {
    let settings = checkout.repo.forge_settings();
    if settings.is_off() || settings.remotes.is_empty() {
        return Ok(Vec::new());
    }
    match Target::resolve(&settings, &mut Aliases::default()) {
        Ok(_) => tell("asking the forge".into()),
        // To have no forge is no error.
        Err(error) if error.kind == Kind::Missing => return Ok(vec![error.message]),
        Err(error) => return Err(error),
    }
    match ops::refresh(checkout, max_age, &mut |progress| {
        tell(progress.to_string())
    })? {
        Refreshed::Observed(observed) => Ok(observed.warnings),
        Refreshed::Skipped => Ok(Vec::new()),
    }
}
