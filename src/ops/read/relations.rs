//! Remembers how commits stand against the trunk, which is the dearest reading of history.

use std::collections::{HashMap, HashSet};
use std::sync::Mutex;

use super::CheckContext;
use crate::model::{Reading, TrunkRelation, Unread};
use crate::repo::{Id, Trunk};
use crate::sync::locked;

/// Standings by commit. They hold for as long as the trunk stays where it is.
#[derive(Default)]
pub struct TrunkRelations(Mutex<Memory>);

#[derive(Default)]
struct Memory {
    against: Option<Trunk>,
    known: HashMap<Id, Reading<TrunkRelation>>,
}

impl TrunkRelations {
    /// Reads those that are not known yet, all in one walk. Says whether there were any.
    pub fn learn(&self, context: &CheckContext, tips: impl IntoIterator<Item = Id>) -> bool {
        let Ok(Some(trunk)) = &context.trunk else {
            return false;
        };
        let missing: Vec<_> = {
            let Memory { against, known } = &mut *locked(&self.0);
            if against.as_ref() != Some(trunk) {
                (*against, *known) = (Some(trunk.clone()), HashMap::new());
            }
            let mut seen = HashSet::new();
            tips.into_iter()
                .filter(|tip| !known.contains_key(tip) && seen.insert(*tip))
                .collect()
        };
        if missing.is_empty() {
            return false;
        }
        let relations = context.repo().relations(trunk, &missing);
        let Memory { against, known } = &mut *locked(&self.0);
        if against.as_ref() == Some(trunk) {
            known.extend(missing.into_iter().zip(relations));
        }
        true
    }

    /// `None` if it has not been read.
    pub fn get(&self, context: &CheckContext, tip: Id) -> Option<Reading<TrunkRelation>> {
        match &context.trunk {
            Err(why) => Some(Err(why.clone())),
            Ok(None) => Some(Err(Unread::new("there is no trunk to compare it with"))),
            Ok(trunk) => {
                let Memory { against, known } = &*locked(&self.0);
                known.get(&tip).filter(|_| against == trunk).cloned()
            }
        }
    }

    pub fn of(&self, context: &CheckContext, tip: Id) -> Reading<TrunkRelation> {
        self.learn(context, [tip]);
        self.get(context, tip)
            .unwrap_or_else(|| Err(Unread::new("the trunk moved while it was read")))
    }

    /// Drops the failures, whose cause may have been mended.
    pub fn retry(&self) {
        locked(&self.0).known.retain(|_, relation| relation.is_ok());
    }
}
