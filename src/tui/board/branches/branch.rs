//! The row of a branch that has no worktree.

use std::sync::Arc;

use donedeck_widgets::{Cells, Role};
use ratatui::text::Span;

use super::columns::{BranchCells, branch_row_id, new_mark, relation_lines, remove, review};
use crate::config::Action;
use crate::model::{Age, Branch, BranchState, Branches, Load, Pull, RepoState, Status};
use crate::tui::board::row::{Detail, Filter, Row, RowAction, RowId};
use crate::tui::programs::Target;
use crate::tui::render::{Renderer, marks};
use crate::tui::shared::{Context, foothold};

pub struct BranchRow {
    repo: Arc<RepoState>,
    branches: Arc<Branches>,
    index: usize,
}

impl BranchRow {
    pub fn new(repo: &Arc<RepoState>, branches: &Arc<Branches>, index: usize) -> Self {
        Self {
            repo: repo.clone(),
            branches: branches.clone(),
            index,
        }
    }

    fn branch(&self) -> &Branch {
        &self.branches.all[self.index]
    }

    fn pull(&self) -> Option<&Pull> {
        self.repo.observation()?.pull_for(&self.branch().name)
    }

    fn state(&self, r: &Renderer) -> Span<'static> {
        let branch = self.branch();
        match branch.state() {
            _ if branch.trunk => r.muted("◆ trunk"),
            BranchState::Landed => r.muted("✓ landed"),
            BranchState::Unlanded => r.plain("○ unlanded"),
            BranchState::Unknown if branch.relation.failure().is_some() => {
                r.status(Status::Unknown)
            }
            BranchState::Unknown => r.reading(),
        }
    }
}

impl Row for BranchRow {
    fn id(&self) -> RowId {
        branch_row_id(&self.repo, &self.branch().name)
    }

    fn alias(&self) -> Option<RowId> {
        Some(self.id())
    }

    fn cells(&self, r: &Renderer) -> Cells<'static> {
        let branch = self.branch();
        let mut cells = BranchCells {
            change: new_mark(r, branch.age == Age::New),
            state: self.state(r).into(),
            name: r.plain(&branch.name).into(),
            ..BranchCells::default()
        };
        if let Load::Ready(relation) = branch.relation
            && !branch.trunk
        {
            let distances = [(relation.ahead, "ahead"), (relation.behind, "behind")];
            let distances = distances.iter().filter(|(commits, _)| *commits > 0);
            let distances = distances.map(|(commits, side)| format!("{commits} {side}"));
            cells.reason = r.muted(Vec::from_iter(distances).join(", ")).into();
        }
        if let Some(pull) = self.pull() {
            cells.age_or_request = r.muted(format!("#{}", pull.number)).into();
        }
        cells.into()
    }

    fn detail(&self, r: &Renderer, width: usize, _: usize) -> Detail {
        let branch = self.branch();
        let mut title = vec![r.strong(&branch.name), self.state(r)];
        if branch.age == Age::New {
            title.push(r.styled(Role::Caution, "new since the start"));
        }
        let mut lines = match branch.trunk {
            true => r.labelled("branch", r.plain("the trunk, where work lands"), width),
            false => relation_lines(r, &branch.relation, width),
        };
        lines.extend(r.labelled("worktree", r.muted("none"), width));
        if let Some(pull) = self.pull() {
            lines.extend(r.labelled("request", marks::pull(r, pull), width));
        }
        if branch.state() == BranchState::Landed && !branch.trunk {
            let advice = r.advice(Action::Remove, "checks it again and removes it");
            lines.extend(r.labelled("next", advice, width));
        }
        Detail::new(r.dotted(title), lines)
    }

    fn matches(&self, filter: &Filter, _: &Context) -> bool {
        let branch = self.branch();
        let state = match branch.trunk {
            true => "trunk",
            false => branch.state().into(),
        };
        filter.finds(state, &[&branch.name])
    }

    fn action(&self, action: Action, _: &Context) -> Option<RowAction> {
        let branch = self.branch();
        match action {
            Action::Open => Some(review(foothold(&self.repo), Some(branch.name.clone()))),
            Action::Remove if !branch.trunk => Some(remove(&self.repo, branch.name.clone())),
            Action::Browse => RowAction::browse(self.pull()?),
            Action::Copy => Some(RowAction::copy(&branch.name)),
            _ => None,
        }
    }

    fn target(&self) -> Option<Target> {
        Some(Target {
            checkout: foothold(&self.repo),
            branch: Some(self.branch().name.clone()),
            pull: self.pull().cloned(),
        })
    }

    fn branch_without_worktree(&self) -> Option<&str> {
        Some(&self.branch().name)
    }
}
