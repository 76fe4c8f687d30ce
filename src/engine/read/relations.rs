//! Remembers how commits relate to the trunk, which is the dearest reading of history.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Mutex};

use crate::model::{Reading, TrunkRelation};
use crate::repo::{Id, Repo, Trunk};
use crate::sync::locked;

/// By the trunk's name, since the rules of two worktrees may name different ones.
#[derive(Default)]
pub struct TrunkRelations(Mutex<HashMap<String, Arc<Against>>>);

/// What is known against one position of one trunk.
pub struct Against {
    trunk: Trunk,
    relations: Mutex<HashMap<Id, Reading<TrunkRelation>>>,
    merge_bases: Mutex<HashMap<Id, Option<Id>>>,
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
            relations: Mutex::default(),
            merge_bases: Mutex::default(),
        });
        trunks.insert(trunk.name.clone(), Arc::clone(&fresh));
        fresh
    }

    /// Their cause may have been mended.
    pub fn forget_failures(&self) {
        for against in locked(&self.0).values() {
            locked(&against.relations).retain(|_, relation| relation.is_ok());
        }
    }
}

impl Against {
    pub fn trunk(&self) -> &Trunk {
        &self.trunk
    }

    /// Reads those that are not known yet, all in one walk. Says whether there were any.
    pub fn learn(&self, repo: &Repo, tips: impl IntoIterator<Item = Id>) -> bool {
        let mut unknown: Vec<_> = tips.into_iter().collect();
        {
            let (known, mut seen) = (locked(&self.relations), HashSet::new());
            unknown.retain(|tip| !known.contains_key(tip) && seen.insert(*tip));
        }
        if unknown.is_empty() {
            return false;
        }
        let relations = repo.relations(&self.trunk, &unknown);
        locked(&self.relations).extend(unknown.into_iter().zip(relations));
        true
    }

    /// `None` if it has not been read.
    pub fn known(&self, tip: Id) -> Option<Reading<TrunkRelation>> {
        locked(&self.relations).get(&tip).cloned()
    }

    pub fn relation(&self, repo: &Repo, tip: Id) -> Reading<TrunkRelation> {
        if let Some(known) = self.known(tip) {
            return known;
        }
        let relation = repo.relation(&self.trunk, tip);
        locked(&self.relations).insert(tip, relation.clone());
        relation
    }

    /// Where a commit left the trunk; `None` if they share no history.
    pub fn merge_base(&self, repo: &Repo, tip: Id) -> Reading<Option<Id>> {
        let tips = self.trunk.tips();
        if tips.contains(&tip) {
            return Ok(Some(tip));
        }
        if let Some(&known) = locked(&self.merge_bases).get(&tip) {
            return Ok(known);
        }
        let base = repo.merge_base(tip, &tips)?;
        locked(&self.merge_bases).insert(tip, base);
        Ok(base)
    }
}
