//! Branches and worktrees.

use std::path::Path;

use donedeck_widgets::{Column, Role, Row};
use ratatui::text::Span;

use crate::model::{CheckoutRecords, Done, Reading, Snapshot, Status, WorktreeInfo, id};
use crate::text::count;
use crate::tui::list::{Gone, Work, checkout_name};
use crate::tui::state::{active_task, read};
use crate::tui::view::pen::{Pen, Text, owed, spaced};

/// New or gone, state, name, distance, folder, what is special, done questions, pull request.
pub const COLUMNS: &[Column] = &[
    Column::WHOLE,
    Column::WHOLE,
    Column::filling(12),
    Column::WHOLE.worth(2),
    Column::filling(9).worth(1),
    Column::WHOLE.worth(4),
    Column::WHOLE.worth(5),
    Column::WHOLE.worth(3).right(),
];

/// These count what every checkout left behind, a worktree itself included, so they do not tell which agent is done.
const REPOSITORY_WIDE: [&str; 2] = [id::NOTHING_ACCUMULATED, id::BACKLOG_NOT_GROWN];

impl Pen<'_> {
    pub(super) fn branches_summary(&self, snapshot: &Snapshot) -> Vec<Text> {
        let change = |noun: &str, new: usize, gone: usize| {
            let new = (new > 0).then(|| self.ink(Role::Caution, format!("+{new}")));
            let gone = (gone > 0).then(|| self.muted(format!("−{gone}")));
            let noun = (!noun.is_empty()).then(|| self.muted(noun));
            (new.is_some() || gone.is_some())
                .then(|| spaced([noun, new, gone].into_iter().flatten()))
        };
        let (branches, trees) = (read(&snapshot.branches), read(&snapshot.worktrees));
        let unread =
            matches!(snapshot.branches, Some(Err(_))) || matches!(snapshot.worktrees, Some(Err(_)));
        let parts = [
            branches.and_then(|all| {
                change(
                    "",
                    all.new_ones().count(),
                    all.gone.as_ref().map_or(0, Vec::len),
                )
            }),
            trees.and_then(|all| {
                change(
                    "worktrees",
                    all.new_ones().count(),
                    all.gone.as_ref().map_or(0, Vec::len),
                )
            }),
            unread.then(|| self.status(Status::Unknown).into()),
        ];
        parts.into_iter().flatten().collect()
    }

    pub(super) fn work_row(&self, snapshot: &Snapshot, work: Work) -> Row<'static> {
        let path = work.tree.map(|tree| tree.path.as_path());
        let here = path == Some(&snapshot.here.path);
        let folder = path
            .filter(|_| !here)
            .map(|path| self.muted(self.relative(path)));
        let pull = work
            .branch_name()
            .and_then(|branch| self.state.observation()?.pull_for(branch));
        let relation = work
            .relation()
            .into_iter()
            .flatten()
            .filter(|_| !work.is_trunk());
        let distance =
            relation.flat_map(|relation| [("↑", relation.ahead), ("↓", relation.behind)]);
        let distance = distance.filter(|&(_, commits)| commits > 0);
        Row::Cells(vec![
            self.ink(Role::Caution, if work.is_new() { "+" } else { "" })
                .into(),
            self.landing(work).into(),
            self.ink(if here { Role::Accent } else { Role::Text }, work.name())
                .into(),
            spaced(distance.map(|(arrow, commits)| self.muted(format!("{arrow}{commits}")))),
            spaced(folder),
            spaced(self.traits(snapshot, work).into_iter().take(1)),
            path.map(|path| self.done_there(snapshot, path))
                .unwrap_or_default(),
            spaced(pull.map(|pull| self.muted(format!("#{}", pull.number)))),
        ])
    }

    pub(in crate::tui::view) fn landing(&self, work: Work) -> Span<'static> {
        match work.relation() {
            _ if work.is_trunk() => self.muted("◆ trunk"),
            Some(Ok(_)) if work.has_landed() => self.marked(Status::Pass, "landed"),
            Some(Ok(_)) => self.marked(Status::Queued, "unlanded"),
            Some(Err(_)) => self.status(Status::Unknown),
            None if work.branch.is_none()
                && self.state.snapshot.iter().all(|it| it.branches.is_some()) =>
            {
                self.status(Status::Unknown)
            }
            None => self.muted("… reading"),
        }
    }

    /// What is special about a row, the most pressing first.
    pub(in crate::tui::view) fn traits(
        &self,
        snapshot: &Snapshot,
        work: Work,
    ) -> Vec<Span<'static>> {
        let tree = |holds: &dyn Fn(&WorktreeInfo) -> bool| work.tree.is_some_and(holds);
        let checkout = work.tree.and_then(|tree| {
            snapshot
                .checkouts()
                .find(|checkout| checkout.path == tree.path)
        });
        let traits = [
            (tree(&|tree| tree.missing), Role::Bad, "missing"),
            (
                tree(&|tree| tree.path == snapshot.here.path),
                Role::Accent,
                "here",
            ),
            (
                checkout.is_some_and(|checkout| checkout.waiting() > 0),
                Role::Caution,
                "waiting",
            ),
            (tree(&|tree| tree.locked), Role::Doubt, "locked"),
            (
                tree(&|tree| snapshot.is_dirty(&tree.path) == Some(true)),
                Role::Text,
                "dirty",
            ),
            (
                checkout.and_then(active_task).is_some(),
                Role::Text,
                "working",
            ),
            (tree(&|tree| tree.fresh), Role::Muted, "fresh"),
            (work.removable, Role::Good, "removable"),
            (tree(&|tree| tree.branch.is_none()), Role::Muted, "detached"),
        ];
        traits
            .into_iter()
            .filter(|(holds, ..)| *holds)
            .map(|(_, role, word)| self.ink(role, word))
            .collect()
    }

    /// A checkout's own done questions in a few cells.
    fn done_there(&self, snapshot: &Snapshot, path: &Path) -> Text {
        match done_of(snapshot, path) {
            Some(Ok([]) | Err(_)) => self.ink(Role::Doubt, "?").into(),
            Some(Ok(done)) => match &owed(done.iter().filter(|done| is_own(done)))[..] {
                [] => self.marked(Status::Pass, "done").into(),
                owed => self.tally(owed),
            },
            None => self.muted("…").into(),
        }
    }

    pub(super) fn checkout_row(&self, checkout: &CheckoutRecords) -> Row<'static> {
        Row::Across(spaced([
            self.plain(checkout_name(checkout)),
            self.muted(self.relative(&checkout.path)),
        ]))
    }

    pub(super) fn gone_row(&self, gone: Gone) -> Row<'static> {
        let folder = gone
            .tree
            .map(|path| self.relative(path))
            .unwrap_or_default();
        Row::Cells(
            ["−", "  gone", &gone.name(), "", &folder]
                .map(|text| self.muted(text).into())
                .into(),
        )
    }

    pub(super) fn older_row(
        &self,
        older: usize,
        removable: Option<usize>,
        open: bool,
    ) -> Row<'static> {
        // Without a start, no branch is known to be older.
        let dated = self
            .state
            .snapshot
            .as_ref()
            .is_some_and(|snapshot| snapshot.start.is_some());
        let branches = count(
            older,
            if dated {
                "older branch"
            } else {
                "other branch"
            },
        );
        let branches = format!("{} {branches}", if open { "▾" } else { "▸" });
        let removable = removable
            .filter(|&some| some > 0)
            .map(|some| self.ink(Role::Good, format!("{some} removable")));
        Row::Across(self.dotted([self.muted(branches)].into_iter().chain(removable)))
    }
}

/// The done questions of a checkout; `None` until all are read.
pub fn done_of<'a>(snapshot: &'a Snapshot, path: &Path) -> Option<Reading<&'a [Done]>> {
    if path == snapshot.here.path {
        return snapshot.pending.is_empty().then_some(Ok(&snapshot.done));
    }
    Some(
        snapshot
            .visits
            .get(path)?
            .done
            .as_ref()?
            .as_deref()
            .map_err(Into::into),
    )
}

/// Whether a done question counts for its checkout's row. A gate always does, since it refuses that finish.
pub fn is_own(done: &Done) -> bool {
    done.gate || !REPOSITORY_WIDE.contains(&done.id.as_str())
}
