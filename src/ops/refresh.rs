//! Observing the forge, once for all the checkouts and cockpits of a repository.

use std::path::Path;
use std::thread::sleep;
use std::time::{Duration, Instant};

use chrono::Utc;
use serde::{Deserialize, Serialize};

use super::Checkout;
use crate::error::{Error, Kind, Result};
use crate::forge::{self, Access, Aliases, Client, Forge, Local, Observed, Progress, Target};
use crate::model::Time;
use crate::store::{FileLock, json, observation, shared_dir};
use crate::text;

/// The holder may be a cockpit that was suspended in the middle of a walk.
const LOCK_PATIENCE: Duration = Duration::from_secs(120);
/// GitHub allows 60 calls an hour without a token, and counts those that find nothing changed. At
/// this pace the background makes 45, which leaves some for a refresh by hand.
const PAUSE_PER_RATIONED_CALL: Duration = Duration::from_secs(80);
const RATION_PERIOD: Duration = Duration::from_secs(3600);

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Refreshed {
    /// The forge was observed, and the observation recorded.
    Observed(Observed),
    /// Only with a maximum age: no forge is known, it was asked lately, or another process is asking it now.
    Skipped,
}

/// The last time that any process of this repository asked a forge.
#[derive(Serialize, Deserialize)]
struct Attempt {
    target: String,
    /// Where the token came from. A rate limit binds one caller, so setting a token ends an anonymous one.
    access: String,
    failed_at: Option<Time>,
    limited_until: Option<Time>,
    /// The calls that it made to GitHub without a token.
    #[serde(default)]
    rationed_calls: u32,
}

/// Observes the forge and records the result. It blocks; `max_age` makes it a no-op unless a refresh is due.
pub fn refresh(
    checkout: &Checkout,
    max_age: Option<Duration>,
    progress: &mut dyn FnMut(Progress),
) -> Result<Refreshed> {
    let common = checkout.common();
    let mut aliases = Aliases::default();
    let target = match Target::resolve(&checkout.repo.forge_settings(), &mut aliases) {
        Err(error) if error.kind == Kind::Missing && max_age.is_some() => {
            return Ok(Refreshed::Skipped);
        }
        found => found.map_err(|error| with_what_stays(error, common))?,
    };
    // It is held from before the walk begins until it is recorded, so an older walk never replaces a newer one.
    let lock_file = shared_dir(common).join("forge.lock");
    let _lock = match FileLock::try_acquire(&lock_file)? {
        Some(lock) => lock,
        None if max_age.is_some() => return Ok(Refreshed::Skipped),
        None => {
            wait_for(&lock_file, progress)?.ok_or_else(|| with_what_stays(still_busy(), common))?
        }
    };
    // This record and the cache only save requests, so one that cannot be read is as good as none.
    let attempt_file = shared_dir(common).join("forge-attempt.json");
    let cache_file = shared_dir(common).join("forge-cache.json");
    let last = json::read::<Attempt>(&attempt_file).ok().flatten();
    if max_age.is_some_and(|max_age| is_fresh(common, &target, last.as_ref(), max_age)) {
        return Ok(Refreshed::Skipped);
    }

    // Without them the list is still true; only checks go unread, and `ci` is then unknown.
    let branches = checkout
        .checked_out_branches()
        .and_then(|checked_out| checkout.repo.local_branches(&checked_out));
    let mut warnings = Vec::new();
    let branches = branches.unwrap_or_else(|unread| {
        warnings.push(format!("no checks were asked for: {unread}"));
        Vec::new()
    });
    let earlier = observation::read_ours(common).ok().flatten();
    let (earlier, earlier_closed) = earlier.map(|it| (it.pulls, it.closed)).unwrap_or_default();
    let local = Local {
        branches,
        aliases,
        earlier,
        earlier_closed,
    };
    let access = Access::find(&target).map_err(|error| with_what_stays(error, common))?;
    let limit =
        last.filter(|last| last.target == target.to_string() && last.access == access.to_string());
    let cache = json::read(&cache_file).ok().flatten().unwrap_or_default();
    let mut client = Client::new(
        &target,
        &access,
        cache,
        limit.and_then(|last| last.limited_until),
    )?;
    let outcome = forge::observe(&mut client, local, progress)
        .map_err(|failure| with_what_stays(failure.explain(&target, &access), common))
        .and_then(|observed| observation::write(common, &observed.observation).map(|()| observed));

    let is_rationed = target.forge == Forge::GitHub && matches!(access, Access::Anonymous { .. });
    let attempt = Attempt {
        rationed_calls: if is_rationed { client.calls } else { 0 },
        target: target.to_string(),
        access: access.to_string(),
        failed_at: outcome.is_err().then(Utc::now),
        limited_until: client.limited_until,
    };
    let noted = json::write(&attempt_file, &attempt);
    let mut observed = outcome?;
    if let Err(error) = noted.and(json::write(&cache_file, &client.cache)) {
        warnings.push(error.message);
    }
    observed.warnings.extend(warnings);
    Ok(Refreshed::Observed(observed))
}

/// Which repository would be asked for, where and with which token, or why none. It uses no network.
pub fn forge_plan(checkout: &Checkout) -> Result<String> {
    let target = Target::resolve(&checkout.repo.forge_settings(), &mut Aliases::default())?;
    Ok(format!("{target}, with {}", Access::find(&target)?))
}

fn wait_for(lock_file: &Path, progress: &mut dyn FnMut(Progress)) -> Result<Option<FileLock>> {
    progress(Progress::Waiting);
    let began = Instant::now();
    loop {
        sleep(Duration::from_millis(50));
        let lock = FileLock::try_acquire(lock_file)?;
        if lock.is_some() || began.elapsed() > LOCK_PATIENCE {
            return Ok(lock);
        }
    }
}

fn still_busy() -> Error {
    Error::missing(format!(
        "another donedeck has been observing the forge for over {}s",
        LOCK_PATIENCE.as_secs()
    ))
    .hint("let it end; if it is a suspended cockpit, resume it")
}

fn is_fresh(common: &Path, target: &Target, last: Option<&Attempt>, max_age: Duration) -> bool {
    let rationed_calls = last.map_or(0, |last| last.rationed_calls);
    let max_age = max_age.max(RATION_PERIOD.min(PAUSE_PER_RATIONED_CALL * rationed_calls));
    // A time in the future comes from a clock that was wrong, and says nothing of age.
    let recent = |time: Time| (Utc::now() - time).to_std().is_ok_and(|age| age < max_age);
    let observed_at = observation::read_ours(common)
        .ok()
        .flatten()
        .map(|observation| observation.observed_at);
    last.is_none_or(|last| last.target == target.to_string())
        && observed_at
            .into_iter()
            .chain(last.and_then(|last| last.failed_at))
            .any(recent)
}

/// Adds to a failure how old the facts are that the cockpit goes on showing.
fn with_what_stays(error: Error, common: &Path) -> Error {
    let stays = match observation::read_ours(common) {
        Ok(Some(last)) => format!(
            "the observation from {} ago stays",
            text::span(Utc::now() - last.observed_at)
        ),
        Ok(None) => "there is no earlier observation".to_owned(),
        Err(unread) => unread.to_string(),
    };
    Error {
        kind: Kind::Missing,
        message: format!("{}; {stays}", error.message),
        ..error
    }
}
