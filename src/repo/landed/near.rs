//! Where a branch that is a little behind may have landed: any commit that changed one of its files.

use std::collections::{BTreeSet, HashMap, HashSet};

use gix::bstr::{BString, ByteSlice};

use super::Side;
use crate::model::Reading;
use crate::repo::Id;
use crate::repo::graph::{Graph, Painted};

/// For each path that a near side changed, the trunk's commits that changed it too.
pub struct Edits<'a>(HashMap<BString, Vec<(Id, &'a Painted)>>);

impl<'a> Edits<'a> {
    pub fn read(graph: &mut Graph, painted: &'a [Painted], sides: &[Side]) -> Reading<Self> {
        let sides: Vec<_> = sides.iter().filter(|side| side.is_near()).collect();
        let mut wanted = HashSet::<&[u8]>::new();
        for change in sides.iter().flat_map(|side| &side.changes) {
            let path = change.path.as_slice();
            wanted.extend(path.find_iter("/").map(|slash| &path[..=slash]));
            wanted.insert(path);
        }
        let is_wanted = |path: &[u8]| wanted.contains(path);

        let mut edits = HashMap::<_, Vec<_>>::new();
        for commit in painted {
            if sides.iter().any(|side| side.lacks(commit)) {
                let (before, after) = (graph.tree_before(commit.node)?, graph.tree(commit.node)?);
                for change in graph.objects.diff_where(before, after, &is_wanted)? {
                    let of_path = edits.entry(change.path).or_default();
                    of_path.push((graph.id(commit.node), commit));
                }
            }
        }
        Ok(Self(edits))
    }

    /// Oldest first. There is none unless the trunk has touched every file that the branch did.
    pub fn candidates(&self, side: &Side) -> Vec<Id> {
        let mut candidates = BTreeSet::new();
        for change in &side.changes {
            let commits = self.0.get(&change.path).into_iter().flatten();
            let mut commits = commits.filter(|(_, commit)| side.lacks(commit)).peekable();
            if commits.peek().is_none() {
                return Vec::new();
            }
            candidates.extend(commits.map(|(id, commit)| (commit.seconds, *id)));
        }
        candidates.into_iter().map(|(_, id)| id).collect()
    }
}
