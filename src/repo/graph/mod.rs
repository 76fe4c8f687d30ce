//! Commits and their parents, from git's `commit-graph` file where that has them.

mod walk;

use std::sync::Arc;

use gix::commitgraph::Position;
use gix::hashtable::{HashMap, HashSet};

pub(super) use self::walk::Painted;
use super::objects::{Commit, Objects};
use super::{Id, Repo};
use crate::model::{OrUnread, Reading};

/// One thread's access to the history.
pub(super) struct Graph {
    pub objects: Objects,
    history: History,
    /// The commits read so far that the table lacks.
    inflated: HashMap<Id, Commit>,
}

/// What the graphs of several threads share.
#[derive(Clone)]
pub(super) struct History {
    repo: Repo,
    /// The `commit-graph` file, which spares inflating each commit.
    table: Option<Arc<gix::commitgraph::Graph>>,
    /// Commits whose parents a shallow clone left out.
    cut: Arc<HashSet<Id>>,
}

/// A commit. A row of the table names its parents' rows, so a walk there need not look up any id.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Node {
    Row(u32),
    Untabled(Id),
}

impl Repo {
    pub(super) fn graph(&self) -> Reading<Graph> {
        let objects = self.objects();
        let shallow = objects.gix.shallow_commits();
        let shallow = shallow.reading("the list of shallow commits")?;
        let cut = shallow.iter().flat_map(|commits| commits.iter().copied());
        // It is only a cache, so a broken one is done without.
        let table = objects.gix.commit_graph_if_enabled().ok().flatten();
        let table = table.filter(|table| table.object_hash() == objects.gix.object_hash());
        let history = History {
            repo: self.clone(),
            table: table.map(Arc::new),
            cut: Arc::new(cut.collect()),
        };
        drop(objects);
        Ok(history.graph())
    }

    /// The newest commit that `tip` shares with any of `others`.
    pub fn merge_base(&self, tip: Id, others: &[Id]) -> Reading<Option<Id>> {
        self.graph()?.merge_base(tip, others)
    }

    /// How many of the commits of `tip` none of `others` has.
    pub fn commits_beyond(&self, tip: Id, others: &[Id]) -> Reading<usize> {
        if others.contains(&tip) {
            return Ok(0);
        }
        Ok(self.graph()?.range(tip, others)?.len())
    }
}

impl History {
    pub fn graph(&self) -> Graph {
        Graph {
            objects: self.repo.objects(),
            history: self.clone(),
            inflated: HashMap::default(),
        }
    }
}

impl Graph {
    pub fn history(&self) -> &History {
        &self.history
    }

    pub fn node(&self, id: Id) -> Node {
        let table = self.history.table.as_ref();
        let table = table.filter(|table| table.object_hash() == id.kind());
        match table.and_then(|table| table.lookup(id)) {
            Some(Position(row)) => Node::Row(row),
            None => Node::Untabled(id),
        }
    }

    pub fn id(&self, node: Node) -> Id {
        match node {
            Node::Row(row) => self.table().id_at(Position(row)).to_owned(),
            Node::Untabled(id) => id,
        }
    }

    pub fn commit(&mut self, id: Id) -> Reading<Commit> {
        let node = self.node(id);
        let mut parents = Vec::new();
        self.parents(node, &mut parents)?;
        Ok(Commit {
            tree: self.tree(node)?,
            parents: parents.into_iter().map(|it| self.id(it)).collect(),
            seconds: self.seconds(node)?,
        })
    }

    pub fn tree(&mut self, node: Node) -> Reading<Id> {
        match node {
            Node::Row(row) => Ok(self.row(row).root_tree_id().to_owned()),
            Node::Untabled(id) => Ok(self.inflate(id)?.tree),
        }
    }

    /// The tree of a commit's first parent, or the empty tree.
    pub fn tree_before(&mut self, node: Node) -> Reading<Id> {
        let mut parents = Vec::new();
        self.parents(node, &mut parents)?;
        match parents.first() {
            Some(&parent) => self.tree(parent),
            None => Ok(self.objects.empty_tree()),
        }
    }

    fn seconds(&mut self, node: Node) -> Reading<i64> {
        match node {
            Node::Row(row) => Ok(self.row(row).committer_timestamp().cast_signed()),
            Node::Untabled(id) => Ok(self.inflate(id)?.seconds),
        }
    }

    /// Adds a commit's parents to a list.
    pub fn parents(&mut self, node: Node, list: &mut Vec<Node>) -> Reading<()> {
        if self.is_cut(node) {
            return Ok(());
        }
        if let Node::Row(row) = node {
            let before = list.len();
            let add = |parent: Result<Position, _>| parent.map(|it| list.push(Node::Row(it.0)));
            if self.row(row).iter_parents().try_for_each(add).is_ok() {
                return Ok(());
            }
            list.truncate(before);
        }
        let ids = self.inflate(self.id(node))?.parents.clone();
        list.extend(ids.into_iter().map(|id| self.node(id)));
        Ok(())
    }

    fn is_cut(&self, node: Node) -> bool {
        let cut = &self.history.cut;
        !cut.is_empty() && cut.contains(&self.id(node))
    }

    fn inflate(&mut self, id: Id) -> Reading<&Commit> {
        use gix::hashtable::hash_map::Entry;
        Ok(match self.inflated.entry(id) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(place) => place.insert(self.objects.commit(id)?),
        })
    }

    fn row(&self, row: u32) -> gix::commitgraph::file::Commit<'_> {
        self.table().commit_at(Position(row))
    }

    fn table(&self) -> &gix::commitgraph::Graph {
        let table = self.history.table.as_ref();
        table.expect("a row comes from the table")
    }
}
