//! The rows for what is gone, for the older branches, and for a repository that does not open.

use std::cell::Cell;
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Arc;

use donedeck_widgets::{Cells, Role};

use super::checkout::checkout_row_id;
use super::columns::{BranchCells, branch_row_id};
use crate::config::Action;
use crate::model::{BrokenRepo, Load, RepoState, Status};
use crate::text::count;
use crate::tui::board::row::{Detail, Filter, Row, RowAction, RowId, Rows};
use crate::tui::render::{Renderer, spaced};
use crate::tui::shared::{Context, relative_path};

/// The census does not say which branch a worktree had, so the two share a row only where they
/// share a name.
pub fn gone_rows(repo: &Arc<RepoState>) -> Rows {
    let branches = repo.branches.ready().and_then(|it| it.gone.clone());
    let worktrees = repo.worktrees.ready().and_then(|it| it.gone.clone());
    let mut worktrees = worktrees.unwrap_or_default();
    worktrees.retain(|path| !repo.checkouts.iter().any(|it| *it.id == **path));

    let mut rows = Rows::new();
    let mut add = |branch, worktree| {
        let repo = repo.clone();
        rows.push(Rc::new(GoneRow {
            repo,
            branch,
            worktree,
        }));
    };
    for branch in branches.unwrap_or_default() {
        let last_part = branch.rsplit('/').next().unwrap_or_default();
        let namesake = worktrees.iter().position(|path| path.ends_with(last_part));
        add(Some(branch), namesake.map(|at| worktrees.remove(at)));
    }
    for worktree in worktrees {
        add(None, Some(worktree));
    }
    rows
}

/// What existed at the start and does not now. It has at least one of the two.
struct GoneRow {
    repo: Arc<RepoState>,
    branch: Option<String>,
    worktree: Option<PathBuf>,
}

impl GoneRow {
    fn name(&self) -> String {
        let folder = self.worktree.as_ref().and_then(|path| path.file_name());
        let folder = folder.unwrap_or_default().to_string_lossy();
        self.branch.clone().unwrap_or(folder.into())
    }

    fn path(&self) -> Option<String> {
        Some(relative_path(&self.repo, self.worktree.as_ref()?))
    }
}

impl Row for GoneRow {
    fn id(&self) -> RowId {
        match &self.worktree {
            Some(path) => checkout_row_id(path),
            None => branch_row_id(&self.repo, &self.name()),
        }
    }

    fn cells(&self, r: &Renderer) -> Cells<'static> {
        let cells = BranchCells {
            change: r.muted("−").into(),
            state: r.muted("  gone").into(),
            name: r.muted(self.name()).into(),
            path: r.muted(self.path().unwrap_or_default()).into(),
            ..BranchCells::default()
        };
        cells.into()
    }

    fn detail(&self, r: &Renderer, width: usize, _: usize) -> Detail {
        let text = "This existed at the start and is gone now.";
        let mut lines = r.paragraph(Role::Text, text, width);
        if let Some(branch) = &self.branch {
            lines.extend(r.labelled("branch", r.plain(branch), width));
        }
        if let Some(path) = self.path() {
            lines.extend(r.labelled("worktree", r.plain(path), width));
        }
        Detail::new(r.strong(self.name()), lines)
    }

    fn matches(&self, filter: &Filter, _: &Context) -> bool {
        filter.finds("gone", &[&self.name()])
    }

    fn action(&self, action: Action, _: &Context) -> Option<RowAction> {
        (action == Action::Copy).then(|| RowAction::copy(self.name()))
    }
}

/// Stands for the branches that have no worktree and are not new.
pub struct OlderRow {
    pub repo: Arc<RepoState>,
    pub count: usize,
    /// `None` until all of them are read.
    pub landed: Option<usize>,
    pub open: Rc<Cell<bool>>,
}

impl Row for OlderRow {
    fn id(&self) -> RowId {
        RowId::of(("older", &self.repo.common))
    }

    fn cells(&self, r: &Renderer) -> Cells<'static> {
        // Without a start, no branch is known to be older.
        let noun = match self.repo.opened.start {
            Load::Ready(Some(_)) => "older branch",
            _ => "other branch",
        };
        let arrow = if self.open.get() { "▾" } else { "▸" };
        let mut parts = vec![r.muted(format!("{arrow} {}", count(self.count, noun)))];
        if let Some(landed @ 1..) = self.landed {
            parts.push(r.muted(format!("{landed} landed")));
        }
        Cells::Across(r.dotted(parts))
    }

    fn detail(&self, r: &Renderer, width: usize, _: usize) -> Detail {
        let text = "These have no worktree and are not known to be new since the start.";
        Detail::new(
            r.strong("other branches"),
            r.paragraph(Role::Text, text, width),
        )
    }

    fn matches(&self, _: &Filter, _: &Context) -> bool {
        false
    }

    fn action(&self, action: Action, _: &Context) -> Option<RowAction> {
        if action != Action::Open {
            return None;
        }
        let open = self.open.clone();
        let hint = if open.get() { "close" } else { "list" };
        Some(RowAction::new(move |_| open.set(!open.get())).called(hint))
    }
}

pub struct BrokenRow(pub BrokenRepo);

impl Row for BrokenRow {
    fn id(&self) -> RowId {
        RowId::of(("broken", &self.0.id))
    }

    fn cells(&self, r: &Renderer) -> Cells<'static> {
        Cells::Heading(spaced([
            r.strong(self.0.id.folder_name()),
            r.marked(Status::Fail, &self.0.error.message),
        ]))
    }

    fn detail(&self, r: &Renderer, width: usize, _: usize) -> Detail {
        let mut lines = r.error(&self.0.error, width);
        lines.extend(r.labelled("folder", r.plain(self.0.id.to_string_lossy()), width));
        let title = [r.strong(self.0.id.folder_name()), r.muted("not opened")];
        Detail::new(r.dotted(title), lines)
    }

    fn matches(&self, _: &Filter, _: &Context) -> bool {
        true
    }

    fn action(&self, action: Action, _: &Context) -> Option<RowAction> {
        (action == Action::Copy).then(|| RowAction::copy(&self.0.error.message))
    }
}
