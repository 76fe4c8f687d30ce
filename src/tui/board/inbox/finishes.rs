//! Refused finishes that wait only for the person to accept something.

use std::rc::Rc;

use donedeck_widgets::{Cells, Role};

use super::entry::{Entry, Rank, cells};
use crate::config::Action;
use crate::model::AwaitedFinish;
use crate::tui::board::row::{Detail, Filter, Row, RowAction, RowId};
use crate::tui::dialogs::forms;
use crate::tui::render::{Renderer, spaced};
use crate::tui::shared::{Context, Place};

pub fn add(cx: &Context, entries: &mut Vec<Entry>) {
    for place in cx.places() {
        let Some(awaited) = place.checkout.awaited_finish.clone() else {
            continue;
        };
        let name = cx.name_of(place.id());
        entries.push(Entry {
            rank: match place.is_opened() {
                true => Rank::WaitingHere,
                false => Rank::Waiting,
            },
            since: Some(awaited.at),
            notice: Some(format!("{name} waits to finish: {}", awaited.evidence)),
            row: Rc::new(FinishRow { place, awaited }),
        });
    }
}

struct FinishRow {
    place: Place,
    awaited: AwaitedFinish,
}

impl Row for FinishRow {
    /// An agent that tries again with the same findings does not ring again.
    fn id(&self) -> RowId {
        RowId::of((self.place.id(), &self.awaited.task_id, &self.awaited.keys))
    }

    fn cells(&self, r: &Renderer) -> Cells<'static> {
        let text = spaced([
            r.styled(Role::Caution, "waits to finish:"),
            r.plain(&self.awaited.evidence),
        ]);
        cells(r, r.muted(r.age(self.awaited.at)), self.place.id(), text)
    }

    fn detail(&self, r: &Renderer, width: usize, height: usize) -> Detail {
        let why = "Its finish was refused. It needs nothing more than that you accept this.";
        let mut lines = r.paragraph(Role::Text, why, width);
        for check in self.place.checkout.awaited() {
            for item in check.listed().iter().take(height) {
                lines.extend(r.flagged(check.status, r.plain(item), width));
            }
        }
        let name = r.cx.name_of(self.place.id());
        Detail::new(
            r.dotted([r.strong("waits to finish"), r.muted(name)]),
            lines,
        )
    }

    fn matches(&self, filter: &Filter, cx: &Context) -> bool {
        filter.finds(
            "review",
            &[&self.awaited.evidence, &cx.name_of(self.place.id())],
        )
    }

    fn action(&self, action: Action, cx: &Context) -> Option<RowAction> {
        match action {
            Action::Open | Action::Accept => {
                let checkout = self.place.checkout.clone();
                Some(RowAction::step(move |cx| forms::accept(cx, &checkout, None)).called("accept"))
            }
            Action::Switch => RowAction::switch(&self.place, cx),
            Action::Copy => Some(RowAction::copy(&self.awaited.evidence)),
            _ => None,
        }
    }

    fn place(&self) -> Option<Place> {
        Some(self.place.clone())
    }
}
