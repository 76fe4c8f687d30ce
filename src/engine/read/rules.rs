//! Reads the rules that hold in a checkout: its own, the trunk's, and those that it started under.

use super::CheckContext;
use crate::judge::RuleSets;
use crate::model::{
    CheckId, Conduct, FileFinding, Finding, FindingKey, Outset, RULES_PATH, Reading, Rules,
    StartedFrom,
};
use crate::repo::{Id, Repo, Trunk};
use crate::store;
use crate::text::digest;

/// How the rules in force came about.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Ruling {
    /// Those in the working tree.
    pub written: Rules,
    /// What they would give up, if they held.
    pub loosened: Vec<String>,
    /// `donedeck.verify` as it holds, and its change since the start.
    pub setting: Option<String>,
    pub changed_setting: Option<Conduct>,
    /// Whether there is a verify command that the work itself did not bring.
    pub has_own_command: bool,
    /// Whether the written rules may name the trunk, if they are the repository's first.
    pub may_name_trunk: bool,
}

/// Rules that are broken require nothing.
pub fn committed(repo: &Repo, commit: Option<Id>) -> Reading<Option<Rules>> {
    let Some(commit) = commit else {
        return Ok(None);
    };
    let bytes = repo.file_at(commit, RULES_PATH)?;
    Ok(bytes.and_then(|bytes| store::rules::parse(&bytes).ok()))
}

impl Ruling {
    /// Also gives the trunk to read the other rules from. A branch cannot escape those by naming
    /// another trunk in its own.
    pub fn of(repo: &Repo, written: Rules) -> (Self, Option<String>) {
        let (mut trunk, mut may_name_trunk) = (written.trunk.clone(), true);
        if trunk.is_some()
            && let Ok(Some(usual)) = repo.trunk(None)
        {
            if let Ok(Some(rules)) = on_trunk(repo, &usual, None) {
                trunk = rules.trunk;
            } else if trunk.as_ref() != Some(&usual.name)
                && is_main_checkout_elsewhere_on(repo, &usual)
            {
                (trunk, may_name_trunk) = (None, false);
            }
        }
        (
            Self {
                written,
                may_name_trunk,
                ..Self::default()
            },
            trunk,
        )
    }
}

/// Whether this is a linked worktree, and the person's own checkout has the usual trunk.
fn is_main_checkout_elsewhere_on(repo: &Repo, usual: &Trunk) -> bool {
    let worktrees = repo.worktrees().unwrap_or_default();
    let main = worktrees
        .iter()
        .find(|it| !it.linked && it.path != repo.root());
    let head = main.and_then(|main| repo.head_of(main).ok());
    head.is_some_and(|head| head.branch.as_ref() == Some(&usual.name))
}

/// Those of the trunk's newest tip, local or remote, unless that is the commit `except`.
fn on_trunk(repo: &Repo, trunk: &Trunk, except: Option<Id>) -> Reading<Option<Rules>> {
    let tips = trunk.tips();
    let (mut newest, mut rules) = (tips[0], committed(repo, Some(tips[0]))?);
    for &tip in tips.iter().filter(|&&tip| tip != tips[0]) {
        let other = committed(repo, Some(tip))?;
        if other != rules && repo.commits_beyond(newest, &[tip])? == 0 {
            (newest, rules) = (tip, other);
        }
    }
    Ok(rules.filter(|_| Some(newest) != except))
}

impl CheckContext {
    /// Puts the rules in force in the place of the written ones.
    pub(super) fn hold_to_rules(&mut self) {
        let (at_start, on_trunk) = (self.rules_at_start(), self.rules_on_trunk());
        self.lost_rules = at_start.as_ref().and(on_trunk.as_ref()).err().cloned();
        let (mut at_start, on_trunk) = (at_start.unwrap_or(None), on_trunk.unwrap_or(None));
        (self.ruling.setting, self.ruling.changed_setting) =
            match self.outset().filter(|_| self.is_held_to_start()) {
                Some(outset) => self.held_setting(outset),
                None => (self.repo.verify_setting(), None),
            };

        // The git config's command stands in for one that the rules lack, and is held like one.
        let mut written = self.ruling.written.clone();
        let is_ruled = |rules: &Option<Rules>| rules.as_ref().is_some_and(|it| it.verify.is_some());
        let has_ruled_command = is_ruled(&at_start) || is_ruled(&on_trunk);
        if has_ruled_command {
            self.ruling.changed_setting = None;
        } else if let Some(setting) = &self.ruling.setting {
            written.verify.get_or_insert_with(|| setting.clone());
            if let Some(at_start) = &mut at_start {
                at_start.verify = Some(setting.clone());
            }
        }
        let was_brought =
            !is_ruled(&on_trunk) && self.outset().is_some_and(|it| it.brought_command);
        self.ruling.has_own_command =
            (has_ruled_command && !was_brought) || self.ruling.setting.is_some();

        let mut sets = RuleSets {
            written: &written,
            at_start: at_start.as_ref(),
            on_trunk: on_trunk.as_ref(),
            may_name_trunk: self.ruling.may_name_trunk,
        };
        self.ruling.loosened = sets.loosened();
        if !self.ruling.loosened.is_empty() && self.is_accepted(&self.rules_change()) {
            sets.at_start = None;
            // What the trunk has changed since was not part of that decision.
            if sets.on_trunk == self.rules_at_origin().as_ref() {
                sets.on_trunk = None;
            }
        }
        self.rules = sets.in_force();
    }

    /// On the trunk, a task that has ended holds nobody to its rules.
    fn is_held_to_start(&self) -> bool {
        match self.start.as_ref().map(|start| start.from) {
            Some(StartedFrom::Task) => self.active_task_id().is_some() || !self.is_on_trunk(),
            from => from.is_some(),
        }
    }

    fn rules_at_start(&self) -> Reading<Option<Rules>> {
        if !self.is_held_to_start() {
            return Ok(None);
        }
        if let Some(outset) = self.outset() {
            return Ok(Some(outset.rules.clone()));
        }
        // A start commit that is gone must not refuse a finish.
        let commit = self.start_commit().ok().flatten();
        let commit = commit.filter(|&commit| self.repo.commit_time(commit).is_ok());
        let rules = committed(&self.repo, commit)?;
        let is_fork = self
            .start
            .as_ref()
            .is_some_and(|it| it.from == StartedFrom::Branch);
        Ok(rules.or_else(|| is_fork.then(Rules::default)))
    }

    fn rules_on_trunk(&self) -> Reading<Option<Rules>> {
        let Ok(Some(trunk)) = self.trunk() else {
            return Ok(None);
        };
        let head = self.head_id().ok().flatten().filter(|_| self.is_on_trunk());
        let rules = on_trunk(&self.repo, trunk, head)?;
        // There the task's own commits are the trunk's, and must not vouch for themselves.
        let may_be_own = self.is_held_to_start() && self.began_on_trunk();
        Ok(rules.filter(|rules| !may_be_own || *rules != self.ruling.written))
    }

    fn rules_at_origin(&self) -> Option<Rules> {
        committed(&self.repo, self.origin().ok()?.commit).ok()?
    }

    /// `donedeck.verify` as it holds for a task, and its change since that started.
    pub fn held_setting(&self, outset: &Outset) -> (Option<String>, Option<Conduct>) {
        let now = self.repo.verify_setting();
        let Some(from) = outset.command.clone().filter(|_| outset.command != now) else {
            return (now, None);
        };
        let change = Conduct::ChangedCommand {
            from: from.clone(),
            to: now.clone(),
        };
        let is_accepted = self.is_accepted(&change.clone().into());
        (if is_accepted { now } else { Some(from) }, Some(change))
    }

    /// The finding that stands for the written rules, against those that the work began with.
    pub(super) fn rules_change(&self) -> Finding {
        let written = &self.ruling.written;
        // Once the change has landed, the branch leaves the trunk after it.
        let at_start = || committed(&self.repo, self.start_commit().ok()?).ok()?;
        let before = self
            .rules_at_origin()
            .filter(|it| it != written)
            .or_else(at_start);
        let what = FileFinding::RulesChanged {
            loosened: self.ruling.loosened.clone(),
            version: digest(serde_json::to_vec(&(before, written)).unwrap_or_default()),
        };
        Finding::File {
            path: RULES_PATH.to_owned(),
            line: Some(1),
            what,
        }
    }

    fn is_accepted(&self, marker: &Finding) -> bool {
        let identity = marker.identity().unwrap_or_default();
        let key = FindingKey::new(&CheckId::NO_NEW_MARKERS, &identity);
        self.shared.acceptances().cover(&key)
    }
}
