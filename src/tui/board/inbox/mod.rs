//! Questions: whatever waits for the person, from every checkout of every repository.

mod agents;
mod drafts;
mod entry;
mod finishes;
mod questions;

use std::collections::HashSet;

use donedeck_widgets::{Column, Role};

use self::entry::Entry;
use super::pane::{Content, Labels, nothing_but};
use super::row::{Filter, RowId, Rows};
use crate::config::Action;
use crate::model::Status;
use crate::tui::render::{Renderer, Text, spaced};
use crate::tui::shared::{Context, Effect};

/// Each adds its kind of row. Drafts come last, since they look at what the others have added.
const SOURCES: &[fn(&Context, &mut Vec<Entry>)] =
    &[questions::add, finishes::add, agents::add, drafts::add];

/// The age, the checkout, the text.
const COLUMNS: &[Column] = &[
    Column::WHOLE.right(),
    Column::between(7, 24),
    Column::filling(12).wrapping(),
];

#[derive(Default)]
pub struct InboxPane {
    /// Every row so far; `None` until all checkouts have been listed once.
    seen: Option<HashSet<RowId>>,
    own_question: Option<RowId>,
}

impl InboxPane {
    /// The row of a question that was asked from here, once it has appeared.
    pub fn take_own_question(&mut self) -> Option<RowId> {
        self.own_question.take()
    }

    /// Whether agents' own prompts could not reach the inbox.
    fn lacks_agents(cx: &Context) -> bool {
        let mut checkouts = cx.workspace().checkouts();
        cx.agents_unconnected && checkouts.all(|(_, checkout)| checkout.agents().is_empty())
    }

    /// Rings for the rows that were never there before.
    fn announce(&mut self, entries: &[Entry], cx: &mut Context) {
        let ids = || entries.iter().map(|entry| entry.row.id());
        if let Some(asked) = cx.drafts.asked.as_ref().map(RowId::of)
            && ids().any(|id| id == asked)
        {
            cx.drafts.asked = None;
            self.own_question = Some(asked);
        }
        let Some(seen) = &mut self.seen else {
            self.seen = cx.is_listed().then(|| ids().collect());
            return;
        };
        let mut news = Vec::new();
        for entry in entries {
            let id = entry.row.id();
            if seen.insert(id) && self.own_question != Some(id) {
                news.extend(&entry.notice);
            }
        }
        match news[..] {
            [] => {}
            [only] => cx.request(Effect::Notify(only.clone())),
            [first, ..] => {
                let more = news.len() - 1;
                cx.request(Effect::Notify(format!("{first} (and {more} more)")));
            }
        }
    }
}

impl Content for InboxPane {
    fn name(&self) -> (&'static str, Action) {
        ("Questions", Action::Questions)
    }

    fn columns(&self) -> &'static [Column] {
        COLUMNS
    }

    /// Any key may change a draft.
    fn is_stale(&self, _: &Context) -> bool {
        true
    }

    fn rows(&mut self, _: &Filter, cx: &mut Context) -> Rows {
        questions::forget_settled_answers(cx);
        let mut entries = Vec::new();
        for add in SOURCES {
            add(cx, &mut entries);
        }
        entries.sort_by_key(|entry| (entry.rank, entry.since));
        self.announce(&entries, cx);
        entries.into_iter().map(|entry| entry.row).collect()
    }

    fn labels(&self, r: &Renderer) -> Labels {
        let workspace = r.cx.workspace();
        let mut summary = Vec::new();
        let waiting = workspace.waiting();
        if waiting > 0 {
            summary.push(r.styled(Role::Caution, format!("{waiting} waiting")));
        }
        let stores = workspace.checkouts().flat_map(|(_, it)| &it.questions);
        let malformed: usize = stores.map(|store| store.malformed.len()).sum();
        if malformed > 0 {
            summary.push(r.marked(Status::Fail, format!("{malformed} malformed")));
        }
        let mut repos = workspace.repos.iter();
        if repos.any(|repo| repo.has_unread_questions()) || !workspace.broken.is_empty() {
            summary.push(r.status(Status::Unknown));
        }
        Labels {
            summary: summary.into_iter().map(Text::from).collect(),
            ..Labels::default()
        }
    }

    fn emptiness(&self, r: &Renderer) -> Text {
        if r.cx.is_listed() && Self::lacks_agents(r.cx) {
            let advice = [
                r.styled(Role::Key, "donedeck setup --install"),
                r.muted("connects your agents"),
            ];
            r.dotted([r.plain("Nobody is waiting for you").into(), spaced(advice)])
        } else if r.cx.is_listed() {
            nothing_but(r, "Nobody is waiting for you.", Action::Ask, "asks")
        } else {
            r.reading().into()
        }
    }
}
