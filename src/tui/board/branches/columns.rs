//! What the rows of Branches share.

use std::path::PathBuf;
use std::sync::Arc;

use donedeck_widgets::{Cells, Column, Role};

use crate::model::{Load, RepoState, Status, TrunkRelation};
use crate::ops::Work;
use crate::text::count;
use crate::tui::board::row::{RowAction, RowId};
use crate::tui::dialogs::Remove;
use crate::tui::render::{Renderer, Text};
use crate::tui::review::ReviewScreen;
use crate::tui::screen::Step;

/// In the order of the fields of [`BranchCells`].
pub const COLUMNS: &[Column] = &[
    Column::WHOLE.worth(5),
    Column::WHOLE.worth(7),
    Column::between(14, 36),
    Column::filling(14).worth(4),
    Column::SPARE,
    Column::WHOLE.worth(3).right(),
    Column::WHOLE.worth(6).right(),
    Column::WHOLE.worth(2).right(),
];

#[derive(Default)]
pub struct BranchCells {
    /// `+` or `−`.
    pub change: Text,
    pub state: Text,
    pub name: Text,
    pub reason: Text,
    pub path: Text,
    pub size: Text,
    /// How old a polled row is.
    pub polled: Text,
    pub age_or_request: Text,
}

impl From<BranchCells> for Cells<'static> {
    fn from(cells: BranchCells) -> Self {
        Self::Columns(vec![
            cells.change,
            cells.state,
            cells.name,
            cells.reason,
            cells.path,
            cells.size,
            cells.polled,
            cells.age_or_request,
        ])
    }
}

pub fn new_mark(r: &Renderer, is_new: bool) -> Text {
    r.styled(Role::Caution, if is_new { "+" } else { "" })
        .into()
}

/// The id of a branch's own row, and the alias of its worktree's.
pub fn branch_row_id(repo: &RepoState, name: &str) -> RowId {
    RowId::of(("branch", &repo.common, name))
}

/// `name` is a branch or a worktree's path.
pub fn remove(repo: &Arc<RepoState>, name: String) -> RowAction {
    let repo = repo.clone();
    RowAction::step(|cx| Step::open(Remove::new(cx, repo, name)))
}

pub fn relation_lines(r: &Renderer, relation: &Load<TrunkRelation>, width: usize) -> Vec<Text> {
    let text = match relation {
        Load::Ready(TrunkRelation { ahead, behind, .. }) => {
            let ahead = count(*ahead, "commit");
            r.plain(format!("{ahead} ahead of the trunk, {behind} behind"))
        }
        Load::Failed(why) => r.marked(Status::Unknown, why.to_string()),
        Load::NotAsked | Load::Pending => return Vec::new(),
    };
    r.labelled("branch", text, width)
}

/// `branch` is given for one that no checkout is on.
pub fn review(root: PathBuf, branch: Option<String>) -> RowAction {
    let work = Work { root, branch };
    RowAction::step(|_| Step::open(ReviewScreen::new(work))).called("review")
}
