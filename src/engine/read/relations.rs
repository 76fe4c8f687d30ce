//! Remembers how commits relate to the trunk, which is the dearest reading of history.

use std::sync::{Arc, Mutex, OnceLock};

use foldhash::{HashMap, HashSet};

use super::SharedFacts;
use crate::model::{Reading, TrunkRelation};
use crate::repo::{Id, Repo, Standing, Trunk};
use crate::sync::locked;

/// How many more commits may join the walk that every checkout waits for.
const MOST_IN_FIRST_WALK: usize = 100;

/// By the trunk's name, since the rules of two worktrees may name different ones.
#[derive(Default)]
pub struct TrunkRelations(Mutex<HashMap<String, Arc<Against>>>);

/// What is known against one position of one trunk.
pub struct Against {
    trunk: Trunk,
    /// Whether the walk for all checkouts together has been made.
    first_walk: OnceLock<()>,
    standings: Mutex<HashMap<Id, Reading<Standing>>>,
    merge_bases: Mutex<HashMap<Id, Option<Id>>>,
}

/// Who asks about a commit.
#[derive(Clone, Copy)]
pub struct Asker<'a> {
    pub repo: &'a Repo,
    /// Set if every checkout is going to be asked about. One walk then serves them all, and whoever
    /// asks meanwhile waits for it.
    pub all_checkouts: Option<&'a SharedFacts>,
}

impl TrunkRelations {
    /// What was known against another position of that trunk is dropped.
    pub fn against(&self, trunk: &Trunk) -> Arc<Against> {
        let mut trunks = locked(&self.0);
        if let Some(known) = trunks.get(&trunk.name).filter(|it| it.trunk == *trunk) {
            return Arc::clone(known);
        }
        let fresh = Arc::new(Against {
            trunk: trunk.clone(),
            first_walk: OnceLock::new(),
            standings: Mutex::default(),
            merge_bases: Mutex::default(),
        });
        trunks.insert(trunk.name.clone(), Arc::clone(&fresh));
        fresh
    }

    /// Their cause may have been mended.
    pub fn forget_failures(&self) {
        for against in locked(&self.0).values() {
            locked(&against.standings).retain(|_, standing| standing.is_ok());
        }
    }
}

impl Against {
    pub fn trunk(&self) -> &Trunk {
        &self.trunk
    }

    /// Reads those that are not known yet, all in one walk. Says whether there were any.
    pub fn learn(&self, asker: Asker, tips: &[Id]) -> bool {
        let mut learnt = false;
        if let Some(shared) = asker.all_checkouts {
            self.first_walk.get_or_init(|| {
                let few = &tips[..tips.len().min(MOST_IN_FIRST_WALK)];
                learnt = self.walk(asker.repo, [few, shared.checked_out()].concat());
            });
        }
        learnt | self.walk(asker.repo, tips.to_vec())
    }

    fn walk(&self, repo: &Repo, mut unknown: Vec<Id>) -> bool {
        {
            let (known, mut seen) = (locked(&self.standings), HashSet::default());
            unknown.retain(|tip| !known.contains_key(tip) && seen.insert(*tip));
        }
        if unknown.is_empty() {
            return false;
        }
        let standings = repo.standings(&self.trunk, &unknown);
        locked(&self.standings).extend(unknown.into_iter().zip(standings));
        true
    }

    /// `None` if it has not been read.
    pub fn known(&self, tip: Id) -> Option<Reading<TrunkRelation>> {
        let standing = self.known_standing(tip)?;
        Some(standing.map(|standing| standing.relation))
    }

    fn known_standing(&self, tip: Id) -> Option<Reading<Standing>> {
        locked(&self.standings).get(&tip).cloned()
    }

    pub fn standing(&self, asker: Asker, tip: Id) -> Reading<Standing> {
        // The trunk's own checkout does not wait for the others.
        let is_trunk = self.trunk.tips().contains(&tip);
        let all_checkouts = asker.all_checkouts.filter(|_| !is_trunk);
        let asker = Asker {
            all_checkouts,
            ..asker
        };
        loop {
            // A failure may be forgotten between the two steps.
            match self.known_standing(tip) {
                Some(known) => return known,
                None => _ = self.learn(asker, &[tip]),
            }
        }
    }

    /// Where a commit left the trunk; `None` if they share no history.
    pub fn merge_base(&self, asker: Asker, tip: Id) -> Reading<Option<Id>> {
        let tips = self.trunk.tips();
        if tips.contains(&tip) {
            return Ok(Some(tip));
        }
        // A standing takes more reading, so it can fail where the merge base does not.
        if asker.all_checkouts.is_some()
            && let Ok(standing) = self.standing(asker, tip)
        {
            return Ok(standing.bases.first().copied());
        }
        if let Some(&known) = locked(&self.merge_bases).get(&tip) {
            return Ok(known);
        }
        let base = asker.repo.merge_base(tip, &tips)?;
        locked(&self.merge_bases).insert(tip, base);
        Ok(base)
    }
}
