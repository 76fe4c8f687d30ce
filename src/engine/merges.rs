//! The jobs that try merges: each checkout's work with the trunk, and with its siblings'.
//!
//! They run last, on what the job that reads a checkout's files has left for them, so they hold up
//! nothing. Each tries again only what has changed since its last run.

use std::collections::BTreeMap;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::core::Site;
use super::jobs::Task;
use super::read::{CheckContext, FileReader};
use super::slots::{CheckoutParts, CheckoutSlot};
use crate::model::{CheckoutId, Conflict, Load, Reading, TrunkMerge};
use crate::repo::{Footprint, Id, MergeMemory, Merger, Trunk, Work};
use crate::sync::locked;

/// A checkout's work at one moment, waiting to be merged.
pub struct Offer {
    context: Arc<CheckContext>,
    work: Reading<Option<Work>>,
}

/// The commits that a merge with the trunk starts from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct MergeBasis {
    head: Option<Id>,
    trunk: Vec<Id>,
}

#[derive(Clone, PartialEq)]
pub struct TrunkMergePart {
    basis: MergeBasis,
    was_dirty: bool,
    conflict: Reading<Option<Conflict>>,
}

/// What the job for the trunk keeps between its runs.
#[derive(Default)]
pub struct TrunkMerges {
    memory: MergeMemory,
    tried: HashMap<CheckoutId, Arc<Offer>>,
}

/// What the job for the siblings keeps between its runs.
#[derive(Default)]
pub struct SiblingMerges {
    memory: MergeMemory,
    tried: BTreeMap<CheckoutId, (Arc<Offer>, Footprint)>,
    /// For each checkout, the others that it conflicts with, and in which files.
    conflicts: HashMap<CheckoutId, BTreeMap<CheckoutId, Vec<String>>>,
}

impl Site<'_> {
    /// Takes a checkout's newest work, and has it merged when there is time. `None` withdraws it.
    pub fn offer(&self, slot: &CheckoutSlot, offer: Option<Offer>) {
        *locked(&slot.offer) = offer.map(Arc::new);
        self.post_for_afterwards(Task::TrunkMerges);
        self.post_sibling_merges();
    }

    pub fn post_sibling_merges(&self) {
        if self.core.query.merges_siblings() {
            self.post_for_afterwards(Task::SiblingMerges);
        }
    }

    pub fn trunk_merges(&self) -> bool {
        let TrunkMerges { memory, tried } = &mut *locked(&self.repo.trunk_merges);
        let offers = self.offers();
        let present = HashSet::from_iter(offers.iter().map(|(slot, _)| &slot.id));
        tried.retain(|id, _| present.contains(id));
        let mut merger = Merger::new(memory);
        let mut changed = false;
        for (slot, offer) in &offers {
            let before = tried.insert(slot.id.clone(), Arc::clone(offer));
            if !before.is_some_and(|before| Arc::ptr_eq(&before, offer)) {
                let part = TrunkMergePart {
                    basis: MergeBasis::of(&offer.context),
                    was_dirty: !matches!(&offer.work, Ok(Some(work)) if work.is_committed()),
                    conflict: offer.conflict_with_trunk(&mut merger),
                };
                changed |= slot.fill(|parts| &mut parts.trunk_merge, part);
            }
        }
        changed
    }

    pub fn sibling_merges(&self) -> bool {
        let merges = &mut *locked(&self.repo.sibling_merges);
        let offers = self.offers();
        let affected = merges.catch_up(&offers);
        let mut changed = false;
        for (slot, _) in offers
            .iter()
            .filter(|(slot, _)| affected.contains(&slot.id))
        {
            let conflicts = merges.conflicts_of(&slot.id);
            changed |= slot.fill(|parts| &mut parts.sibling_conflicts, conflicts);
        }
        changed
    }

    fn offers(&self) -> Vec<(Arc<CheckoutSlot>, Arc<Offer>)> {
        let with_offer = |slot: Arc<CheckoutSlot>| {
            let offer = locked(&slot.offer).clone()?;
            Some((slot, offer))
        };
        let slots = self.repo.checkouts().into_iter();
        slots.filter_map(with_offer).collect()
    }
}

impl SiblingMerges {
    /// Gives the checkouts whose conflicts may have changed.
    fn catch_up(&mut self, offers: &[(Arc<CheckoutSlot>, Arc<Offer>)]) -> HashSet<CheckoutId> {
        let mut affected = self.forget_outdated(offers);
        let Self {
            memory,
            tried,
            conflicts,
        } = self;
        let mut merger = Merger::new(memory);
        for (slot, offer) in offers {
            if tried.contains_key(&slot.id) {
                continue;
            }
            // Why it cannot be read shows in its merge with the trunk.
            let footprint = offer.footprint(&mut merger).unwrap_or_default();
            for (other_id, (other, other_footprint)) in tried.iter() {
                if footprint.meets(other_footprint) {
                    // Always the same way round, so that it is remembered.
                    let mut pair = [(&slot.id, offer), (other_id, other)];
                    pair.sort_by_key(|(id, _)| *id);
                    let files = pair[0].1.conflicts_with(pair[1].1, &mut merger);
                    if !files.is_empty() {
                        for (one, other) in [(&slot.id, other_id), (other_id, &slot.id)] {
                            let of_one = conflicts.entry(one.clone()).or_default();
                            of_one.insert(other.clone(), files.clone());
                        }
                        affected.insert(other_id.clone());
                    }
                }
            }
            tried.insert(slot.id.clone(), (Arc::clone(offer), footprint));
            affected.insert(slot.id.clone());
        }
        affected
    }

    /// Drops the work that is on offer no more. Gives the checkouts that conflicted with it.
    fn forget_outdated(
        &mut self,
        offers: &[(Arc<CheckoutSlot>, Arc<Offer>)],
    ) -> HashSet<CheckoutId> {
        let current = HashSet::from_iter(offers.iter().map(|(_, offer)| Arc::as_ptr(offer)));
        let outdated = self
            .tried
            .extract_if(.., |_, (offer, _)| !current.contains(&Arc::as_ptr(offer)));
        let mut affected = HashSet::default();
        for (id, _) in outdated {
            for other in self.conflicts.remove(&id).unwrap_or_default().into_keys() {
                self.conflicts.entry(other.clone()).or_default().remove(&id);
                affected.insert(other);
            }
        }
        affected
    }

    fn conflicts_of(&self, id: &CheckoutId) -> Vec<Conflict> {
        let mut found = Vec::new();
        for (other, files) in self.conflicts.get(id).into_iter().flatten() {
            let head = self.tried[other].0.context.head.as_ref();
            let branch = head.ok().and_then(|head| head.branch.clone());
            found.push(Conflict {
                with: branch.unwrap_or_else(|| other.folder_name().into_owned()),
                files: files.clone(),
            });
        }
        found
    }
}

impl MergeBasis {
    pub fn of(context: &CheckContext) -> Self {
        let trunk = context.trunk().ok().flatten();
        Self {
            head: context.head_id().ok().flatten(),
            trunk: trunk.map(Trunk::tips).unwrap_or_default(),
        }
    }
}

impl Offer {
    pub fn of(reader: &FileReader) -> Self {
        let (context, work) = (reader.context(), reader.work());
        Self { context, work }
    }

    /// `None` if there is nothing to merge. Work that was squashed onto the trunk would otherwise
    /// conflict with every later edit of its lines.
    fn unlanded_work(&self) -> Reading<Option<&Work>> {
        let (Some(work), Some(_)) = (self.work.as_ref()?, self.context.trunk()?) else {
            return Ok(None);
        };
        let has_landed = work.is_committed() && self.context.relation(work.head())?.landed;
        Ok(Some(work).filter(|_| !has_landed))
    }

    fn conflict_with_trunk(&self, merger: &mut Merger) -> Reading<Option<Conflict>> {
        let (Some(work), Some(trunk)) = (self.unlanded_work()?, self.context.trunk()?) else {
            return Ok(None);
        };
        let standing = self.context.standing(work.head())?;
        if standing.relation.behind == 0 {
            return Ok(None);
        }
        let files = merger.conflicts_with_trunk(work, &trunk.tips(), &standing.bases)?;
        let with = trunk.name.clone();
        Ok((!files.is_empty()).then_some(Conflict { with, files }))
    }

    fn footprint(&self, merger: &mut Merger) -> Reading<Footprint> {
        match self.unlanded_work()? {
            Some(work) => merger.footprint(work, self.context.merge_base()?),
            None => Ok(Footprint::default()),
        }
    }

    /// Two that cannot be merged at all, having no history in common, are no concern of each other.
    fn conflicts_with(&self, other: &Self, merger: &mut Merger) -> Vec<String> {
        let (Ok(Some(ours)), Ok(Some(theirs))) = (&self.work, &other.work) else {
            return Vec::new();
        };
        merger.conflicts(ours, theirs).unwrap_or_else(|why| {
            tracing::debug!(%why, "two checkouts cannot be merged");
            Vec::new()
        })
    }
}

/// The last result stays on show while the next try is under way, marked as outdated.
pub fn trunk_merge(parts: &CheckoutParts) -> Load<TrunkMerge> {
    let relation = parts.refs.as_ref().and_then(|it| it.relation.ready());
    let dirty = parts.files.as_ref().map(|it| &it.dirty);
    match (relation, dirty, &parts.trunk_merge) {
        (_, Some(Load::Failed(why)), _) => Load::Failed(why.clone()),
        (Some(Some(relation)), ..) if relation.behind == 0 => Load::Ready(TrunkMerge::default()),
        (.., None) => Load::Pending,
        (.., Some(part)) => {
            let outdated = parts.merge_basis.as_ref() != Some(&part.basis)
                || dirty != Some(&Load::Ready(part.was_dirty));
            let conflict = part.conflict.clone();
            conflict
                .map(|conflict| TrunkMerge { conflict, outdated })
                .into()
        }
    }
}

pub fn sibling_conflicts(parts: &CheckoutParts) -> Load<Vec<Conflict>> {
    match parts.files.as_ref().and_then(|it| it.dirty.failure()) {
        Some(why) => Load::Failed(why.clone()),
        None => (parts.sibling_conflicts.clone()).map_or(Load::Pending, Load::Ready),
    }
}
