//! The rows of each pane, as references into the snapshot, and which of them is selected.

mod item;
mod rows;
mod work;

use std::cell::Cell;

use donedeck_widgets::Scroll;
use ratatui::layout::Rect;
use tui_input::Input;

pub use self::item::{Identity, Item, checkout_name, folder_name};
pub use self::work::{Gone, Work};
use super::state::State;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Pane {
    #[default]
    Questions,
    Done,
    Branches,
    Backlog,
}

impl Pane {
    pub const ALL: [Self; 4] = [Self::Questions, Self::Done, Self::Branches, Self::Backlog];
}

#[derive(Debug, Default)]
pub struct List {
    /// The selection follows this item wherever a refresh puts it.
    pub chosen: Option<Identity>,
    alias: Option<Identity>,
    /// Where that item was last, and so where the selection stays if it goes.
    pub index: usize,
    pub filter: Input,
    pub scroll: Scroll,
    /// Where the pane was last drawn.
    pub frame: Cell<Rect>,
}

impl List {
    /// The index of the selection among `items`.
    pub fn locate(&self, items: &[Item]) -> Option<usize> {
        let last = items.len().checked_sub(1)?;
        let chosen = |item: &Item| Some(item.identity()) == self.chosen;
        if self.chosen.is_none() || items.get(self.index).is_some_and(chosen) {
            return Some(self.index.min(last));
        }
        let renamed = || {
            self.alias
                .and_then(|alias| items.iter().position(|item| item.alias() == Some(alias)))
        };
        Some(
            items
                .iter()
                .position(chosen)
                .or_else(renamed)
                .unwrap_or(self.index.min(last)),
        )
    }
}

impl State {
    /// The rows of a pane that pass its filter.
    pub(super) fn items(&self, pane: Pane) -> Vec<Item<'_>> {
        let Some(snapshot) = &self.snapshot else {
            return Vec::new();
        };
        let filter = self.list(pane).filter.value().to_lowercase();
        let words: Vec<_> = filter.split_whitespace().collect();
        let mut items = match pane {
            Pane::Questions => rows::questions(snapshot, &self.drafts, &self.answered),
            Pane::Done => rows::done(snapshot),
            Pane::Branches => rows::branches(snapshot, self.older_open || !words.is_empty()),
            Pane::Backlog => rows::backlog(snapshot),
        };
        if !words.is_empty() {
            let mut text = String::new();
            items.retain(|item| {
                item.searchable(&mut text);
                // A failed reading stays, or a filter could make it look like no match.
                matches!(item, Item::Unread(..)) || words.iter().all(|word| text.contains(word))
            });
        }
        items
    }

    pub(super) fn selected(&self) -> Option<Item<'_>> {
        self.selected_in(self.focus)
    }

    pub(super) fn selected_in(&self, pane: Pane) -> Option<Item<'_>> {
        let items = self.items(pane);
        self.list(pane).locate(&items).map(|index| items[index])
    }

    /// Moves the selection of the focused pane from where it is, and ties it to the item there.
    pub(super) fn select(&mut self, moved: impl FnOnce(usize) -> usize) {
        let items = self.items(self.focus);
        let Some(index) = self.list(self.focus).locate(&items) else {
            return;
        };
        let index = moved(index).min(items.len() - 1);
        let (chosen, alias) = (Some(items[index].identity()), items[index].alias());
        let list = self.focused();
        (list.index, list.chosen, list.alias) = (index, chosen, alias);
    }
}
