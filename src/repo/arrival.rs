//! A state of the trunk that came into a checkout, and which changes to a file it explains.

use gix::bstr::BString;

use super::Id;
use super::objects::{Change, Objects, Version};
use super::resolution::Edit;
use crate::model::Reading;

pub(super) struct Arrival {
    /// The tree that it shares with the start.
    pub base: Id,
    pub tree: Id,
    renamed: Vec<Contested>,
}

/// A file that one side edited and the other took away, perhaps to another name.
struct Contested {
    base: Version,
    at_start: Option<Version>,
    on_trunk: Option<Version>,
}

/// How a file differs between the start and now.
pub(super) struct Difference<'a> {
    pub path: &'a BString,
    pub then: Option<Version>,
    pub now: Option<Version>,
    /// HEAD has it as it is now.
    pub is_committed: bool,
    /// What the task's commits did to it, oldest first.
    pub own_changes: &'a [Change],
    pub read_now: &'a dyn Fn() -> Option<Vec<u8>>,
}

impl Arrival {
    /// Each argument is a tree.
    pub fn new(objects: &Objects, base: Id, start: Id, tree: Id) -> Reading<Self> {
        let mut renamed = Vec::new();
        for earlier_work in objects.diff(base, start)? {
            let on_trunk = objects.version(tree, &earlier_work.path)?;
            if let Some(base) = earlier_work.before
                && on_trunk != Some(base)
                && on_trunk.is_none() != earlier_work.after.is_none()
            {
                renamed.push(Contested {
                    base,
                    at_start: earlier_work.after,
                    on_trunk,
                });
            }
        }
        Ok(Self {
            base,
            tree,
            renamed,
        })
    }

    /// What the trunk did to a file.
    pub fn edit(&self, objects: &Objects, path: &BString) -> Reading<Edit> {
        let before = objects.version(self.base, path)?;
        Ok([before, objects.version(self.tree, path)?])
    }

    /// Whether this arrival is all that happened to a file.
    pub fn explains(&self, objects: &Objects, file: &Difference) -> Reading<bool> {
        let edit @ [base, on_trunk] = self.edit(objects, file.path)?;
        // A switch, a reset or a rebase may leave behind what the start commit had beyond the trunk.
        let accounted_for = (file.is_committed && file.now == on_trunk)
            || objects.merges_to(edit, file.then, file.now, file.read_now)?
            || (base.is_none() && self.explains_by_rename(objects, file, on_trunk)?);
        if !accounted_for {
            return Ok(false);
        }
        // The task's own change stays its own when it comes back with the trunk.
        for own in net_edits(objects, file.own_changes)? {
            let [before, after] = own;
            let read_after = || objects.text(after?);
            let was_there_at_start = after == file.then
                || (base != file.then
                    && objects.merges_to([base, file.then], before, after, read_after)?);
            if !was_there_at_start && !objects.lacks(file.now, own) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Whether one side gave the file this name, and the other's edit followed it here.
    fn explains_by_rename(
        &self,
        objects: &Objects,
        file: &Difference,
        on_trunk: Option<Version>,
    ) -> Reading<bool> {
        for old in &self.renamed {
            let (ours, theirs) = (old.at_start.xor(file.then), old.on_trunk.xor(on_trunk));
            if ours.is_some()
                && theirs.is_some()
                && objects.replays([Some(old.base), theirs], ours, file.now)?
            {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

/// Joins changes that follow on from each other, and drops those that undo each other.
fn net_edits(objects: &Objects, changes: &[Change]) -> Reading<Vec<Edit>> {
    let mut edits = Vec::<Edit>::new();
    for change in changes {
        match edits.last_mut() {
            Some([_, after]) if *after == change.before => *after = change.after,
            Some(&mut [before, after])
                if objects.replays([after, before], change.before, change.after)? =>
            {
                edits.pop();
            }
            _ => edits.push([change.before, change.after]),
        }
        edits.pop_if(|[before, after]| before == after);
    }
    Ok(edits)
}
