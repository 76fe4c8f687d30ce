//! Unsent text that belongs to no other row.

use donedeck_widgets::{Cells, Role};

use super::entry::{Entry, Rank, cells, flowing};
use crate::config::Action;
use crate::tui::board::row::{Detail, Filter, Row, RowAction, RowId};
use crate::tui::dialogs::{Discard, forms};
use crate::tui::render::{Renderer, Text, as_written, spaced};
use crate::tui::screen::Step;
use crate::tui::shared::{Context, Subject};

/// A row shows a draft itself by having its subject as its id.
pub fn add(cx: &Context, entries: &mut Vec<Entry>) {
    for (subject, text) in cx.drafts.unsent() {
        let id = RowId::of(subject);
        if !entries.iter().any(|entry| entry.row.id() == id) {
            let row = DraftRow {
                subject: subject.clone(),
                text: text.to_owned(),
            };
            entries.push(Entry::new(Rank::Aside, row));
        }
    }
}

struct DraftRow {
    subject: Subject,
    text: String,
}

impl Row for DraftRow {
    fn id(&self) -> RowId {
        RowId::of(&self.subject)
    }

    fn cells(&self, r: &Renderer) -> Cells<'static> {
        let mark = format!("[draft {}]", self.subject.purpose.noun());
        let text = spaced([r.styled(Role::Caution, mark), r.plain(flowing(&self.text))]);
        cells(r, Text::default(), &self.subject.checkout, text)
    }

    fn detail(&self, r: &Renderer, width: usize, _: usize) -> Detail {
        let mut lines = as_written(r, Role::Text, &self.text, width);
        if let Some(draft) = r.cx.drafts.get(&self.subject)
            && !draft.about.is_empty()
        {
            lines.extend(r.labelled("was for", r.muted(flowing(&draft.about)), width));
        }
        let title = format!("draft {}", self.subject.purpose.noun());
        Detail::new(r.strong(title), lines)
    }

    fn matches(&self, filter: &Filter, cx: &Context) -> bool {
        filter.finds("draft", &[&self.text, &cx.name_of(&self.subject.checkout)])
    }

    fn action(&self, action: Action, cx: &Context) -> Option<RowAction> {
        let subject = || self.subject.clone();
        match action {
            Action::Open | Action::Answer => {
                let subject = subject();
                Some(RowAction::step(|cx| forms::open(cx, subject)).called("resume"))
            }
            Action::Remove => {
                let dialog = Discard(subject());
                Some(RowAction::step(|_| Step::open(dialog)).called("discard"))
            }
            Action::Switch => RowAction::switch(&cx.find(&self.subject.checkout)?, cx),
            Action::Copy => Some(RowAction::copy(&self.text)),
            _ => None,
        }
    }
}
