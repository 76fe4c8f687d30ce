//! A task cannot edit its way out of the rules that it started under.

use crate::model::{CheckId, RULES_PATH, Reading, Rules, Start};
use crate::repo::Repo;
use crate::store;

/// Adds to the rules what they required at the start commit.
pub fn keep_required(rules: &mut Rules, repo: &Repo, start: Option<&Start>) -> Reading<()> {
    let Some(then) = at_start(repo, start)? else {
        return Ok(());
    };
    let lost = |id: &CheckId| {
        then.require.contains(id) && !rules.checks.iter().any(|check| check.id == *id)
    };
    let checks: Vec<_> = then
        .checks
        .iter()
        .filter(|check| lost(&check.id))
        .cloned()
        .collect();
    rules.checks.extend(checks);
    rules.skip.retain(|id| !then.require.contains(id));
    if then.require.contains(&CheckId::INTEGRATED) {
        rules.trunk = then.trunk;
    }
    rules.require.extend(then.require);
    rules.baselines.extend(then.baselines);
    rules.tests.extend(then.tests);
    rules.verify = rules.verify.take().or(then.verify);
    Ok(())
}

/// Rules that were broken at the start required nothing, and a start commit that is gone must not refuse a finish.
fn at_start(repo: &Repo, start: Option<&Start>) -> Reading<Option<Rules>> {
    let commit = start.and_then(|start| Repo::id(start.head.as_ref().ok()?.as_deref()?).ok());
    let Some(commit) = commit.filter(|&commit| repo.commit_time(commit).is_ok()) else {
        return Ok(None);
    };
    Ok(repo
        .file_at(commit, RULES_PATH)?
        .and_then(|bytes| store::rules::parse(&bytes).ok()))
}
