//! The rows that any pane may have.

use donedeck_widgets::{Cells, Role};

use super::row::{Detail, Filter, Row, RowAction, RowId};
use crate::config::Action;
use crate::model::Status;
use crate::tui::render::{Renderer, spaced};
use crate::tui::shared::Context;

/// Names the rows below it.
pub struct Heading(pub String);

impl Row for Heading {
    fn id(&self) -> RowId {
        RowId::of(("heading", &self.0))
    }

    fn cells(&self, r: &Renderer) -> Cells<'static> {
        Cells::Heading(r.muted(&self.0).into())
    }

    fn detail(&self, _: &Renderer, _: usize, _: usize) -> Detail {
        Detail::default()
    }

    fn matches(&self, _: &Filter, _: &Context) -> bool {
        true
    }

    fn is_heading(&self) -> bool {
        true
    }
}

/// Stands where rows could not be read.
pub struct UnreadRow(pub String);

impl Row for UnreadRow {
    fn id(&self) -> RowId {
        RowId::of(("unread", &self.0))
    }

    fn cells(&self, r: &Renderer) -> Cells<'static> {
        Cells::Across(spaced([r.status(Status::Unknown), r.plain(&self.0)]))
    }

    fn detail(&self, r: &Renderer, width: usize, _: usize) -> Detail {
        let mut lines = r.paragraph(Role::Text, &self.0, width);
        lines.extend(r.labelled("next", r.styled(Role::Accent, "donedeck doctor"), width));
        Detail::new(r.status(Status::Unknown), lines)
    }

    /// Or a filter could make a failed reading look like no match.
    fn matches(&self, _: &Filter, _: &Context) -> bool {
        true
    }

    fn action(&self, action: Action, _: &Context) -> Option<RowAction> {
        (action == Action::Copy).then(|| RowAction::copy(&self.0))
    }
}
