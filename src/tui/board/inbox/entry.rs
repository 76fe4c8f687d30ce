//! A row of the inbox, with what decides its place.

use std::path::Path;
use std::rc::Rc;

use donedeck_widgets::{Cells, Role};
use ratatui::text::Span;

use crate::model::Time;
use crate::text::{count, headline};
use crate::tui::board::row::Row;
use crate::tui::render::{Renderer, Text};

pub struct Entry {
    pub row: Rc<dyn Row>,
    pub rank: Rank,
    /// Within a rank, the longest wait comes first.
    pub since: Option<Time>,
    /// If it is to ring when it first appears, the text of the desktop notice.
    pub notice: Option<String>,
}

/// In the order of the inbox.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rank {
    /// In the checkout that donedeck was opened in.
    WaitingHere,
    Waiting,
    /// Something is malformed or cannot be read.
    Broken,
    /// It holds nobody up.
    Aside,
}

impl Entry {
    pub fn new(rank: Rank, row: impl Row + 'static) -> Self {
        Self {
            row: Rc::new(row),
            rank,
            since: None,
            notice: None,
        }
    }
}

/// The cells of a row of the inbox.
pub fn cells(r: &Renderer, age: impl Into<Text>, checkout: &Path, text: Text) -> Cells<'static> {
    let role = match r.cx.is_current(checkout) {
        true => Role::Accent,
        false => Role::Doubt,
    };
    let name = r.styled(role, r.cx.name_of(checkout));
    Cells::Columns(vec![age.into(), name.into(), text])
}

/// A text of any shape, as running text.
pub fn flowing(text: &str) -> String {
    Vec::from_iter(text.split_whitespace()).join(" ")
}

/// A text's headline, and how many lines there are besides.
pub fn summed_up(r: &Renderer, text: &str) -> Vec<Span<'static>> {
    let mut spans = vec![r.plain(headline(text))];
    if let lines @ 2.. = text.lines().filter(|line| !line.trim().is_empty()).count() {
        spans.push(r.muted(format!("(+{})", count(lines - 1, "line"))));
    }
    spans
}
