//! A task can add to the rules. It cannot take from them.

use super::all_of;
use crate::model::{AddedCheck, Rules};

/// The versions of the rules that bear on one checkout.
#[derive(Clone, Copy)]
pub struct RuleSets<'a> {
    /// In the working tree.
    pub written: &'a Rules,
    pub at_start: Option<&'a Rules>,
    pub on_trunk: Option<&'a Rules>,
    /// Whether the written rules may name the trunk, if they are the repository's first.
    pub may_name_trunk: bool,
}

impl RuleSets<'_> {
    pub fn in_force(&self) -> Rules {
        let mut rules = self.written.clone();
        for held in self.at_start.into_iter().chain(self.on_trunk) {
            add_missing(&mut rules.require, &held.require);
            add_missing(&mut rules.baselines, &held.baselines);
            add_missing(&mut rules.tests, &held.tests);
            for check in &held.checks {
                if !rules.checks.iter().any(|known| known.id == check.id) {
                    rules.checks.push(check.clone());
                }
            }
        }
        rules.verify = self.command(|rules| rules.verify.as_ref());
        for check in &mut rules.checks {
            let run = self.command(|rules| run_of(rules, check));
            check.run = run.unwrap_or_default();
        }
        match (self.on_trunk, self.at_start) {
            (Some(on_trunk), _) => {
                rules.skip.clone_from(&on_trunk.skip);
                rules.trunk.clone_from(&on_trunk.trunk);
            }
            (None, Some(at_start)) => {
                rules.skip.retain(|id| at_start.skip.contains(id));
                if self.holds_trunk(at_start) {
                    rules.trunk.clone_from(&at_start.trunk);
                }
            }
            (None, None) => {}
        }
        rules.skip.retain(|id| !rules.require.contains(id));
        rules
    }

    fn holds_trunk(&self, at_start: &Rules) -> bool {
        !self.may_name_trunk || *at_start != Rules::default()
    }

    /// One command of the rules. Where the trunk has changed it since the start, both versions
    /// run until that change has come into this checkout.
    fn command(&self, of: impl for<'r> Fn(&'r Rules) -> Option<&'r String>) -> Option<String> {
        let written = of(self.written);
        match (self.at_start.and_then(&of), self.on_trunk.and_then(&of)) {
            (Some(old), Some(new)) if old != new && written != Some(new) => {
                Some(all_of(&[old, new]))
            }
            (old, new) => new.or(old).or(written).cloned(),
        }
    }

    /// What the written rules give up of the start's, unless the trunk gave it up too.
    pub fn loosened(&self) -> Vec<String> {
        let Some(at_start) = self.at_start else {
            return Vec::new();
        };
        let mut loosened = given_up(at_start, self.written);
        if let Some(on_trunk) = self.on_trunk {
            let by_trunk = given_up(at_start, on_trunk);
            loosened.retain(|change| !by_trunk.contains(change));
        }
        let named = &self.written.trunk;
        let is_trunks = self
            .on_trunk
            .is_some_and(|on_trunk| on_trunk.trunk == *named);
        if at_start.trunk != *named && !is_trunks && self.holds_trunk(at_start) {
            let trunk = named.as_deref().unwrap_or("the usual one");
            loosened.push(format!("changes the trunk to {trunk}"));
        }
        loosened
    }
}

fn given_up(old: &Rules, new: &Rules) -> Vec<String> {
    let mut changes = Vec::new();
    for id in missing(&old.require, &new.require) {
        changes.push(format!("no longer requires {id}"));
    }
    for id in missing(&new.skip, &old.skip) {
        changes.push(format!("skips {id}"));
    }
    for glob in missing(&old.baselines, &new.baselines) {
        changes.push(format!("drops the baseline {glob}"));
    }
    for glob in missing(&old.tests, &new.tests) {
        changes.push(format!("no longer counts {glob} as tests"));
    }
    changes.extend(command_change(
        "verify",
        old.verify.as_ref(),
        new.verify.as_ref(),
    ));
    for check in &old.checks {
        changes.extend(command_change(
            check.id.as_str(),
            Some(&check.run),
            run_of(new, check),
        ));
    }
    changes
}

fn command_change(name: &str, old: Option<&String>, new: Option<&String>) -> Option<String> {
    match (old?, new) {
        (old, None) => Some(format!("drops {name}, which ran `{old}`")),
        (old, Some(new)) if old != new => Some(format!("changes {name} from `{old}` to `{new}`")),
        _ => None,
    }
}

fn run_of<'a>(rules: &'a Rules, check: &AddedCheck) -> Option<&'a String> {
    let same = rules.checks.iter().find(|other| other.id == check.id);
    same.map(|check| &check.run)
}

fn missing<'a, T: PartialEq>(wanted: &'a [T], among: &'a [T]) -> impl Iterator<Item = &'a T> {
    wanted.iter().filter(|item| !among.contains(item))
}

fn add_missing<T: Clone + PartialEq>(list: &mut Vec<T>, more: &[T]) {
    let lacking: Vec<_> = missing(more, list).cloned().collect();
    list.extend(lacking);
}
