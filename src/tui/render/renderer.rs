//! Styles, labels, hints and ages.

use std::cell::Cell;

use chrono::{DurationRound, TimeDelta};
use donedeck_widgets::{Hint, Role, Theme, hang, wrap};
use ratatui::style::Style;
use ratatui::text::{Line, Span};

use crate::config::Action;
use crate::error::Error;
use crate::model::{Status, Time};
use crate::text::{harmless, span};
use crate::tui::shared::Context;

/// Ages that turn over within this time of each other share one redraw.
const AGES_IN_STEP: TimeDelta = TimeDelta::seconds(10);
const LABEL_WIDTH: usize = 9;

pub type Text = Line<'static>;

/// It lasts for one frame.
pub struct Renderer<'a> {
    pub cx: &'a Context,
    pub theme: &'a Theme,
    next_change: Cell<Option<Time>>,
}

impl<'a> Renderer<'a> {
    pub fn new(cx: &'a Context, theme: &'a Theme) -> Self {
        Self {
            cx,
            theme,
            next_change: Cell::new(None),
        }
    }

    /// All text reaches the screen through here, which makes it harmless.
    pub fn styled(&self, role: Role, text: impl AsRef<str>) -> Span<'static> {
        let style = match role {
            Role::Text => Style::new(),
            _ => self.theme.style(role),
        };
        Span::styled(harmless(text.as_ref()).into_owned(), style)
    }

    pub fn plain(&self, text: impl AsRef<str>) -> Span<'static> {
        self.styled(Role::Text, text)
    }

    pub fn muted(&self, text: impl AsRef<str>) -> Span<'static> {
        self.styled(Role::Muted, text)
    }

    pub fn strong(&self, text: impl AsRef<str>) -> Span<'static> {
        self.styled(Role::Strong, text)
    }

    /// Stands for what is not read yet.
    pub fn reading(&self) -> Span<'static> {
        self.muted("… reading")
    }

    /// The parts with a dot between them.
    pub fn dotted<T: Into<Text>>(&self, parts: impl IntoIterator<Item = T>) -> Text {
        let mut line = Text::default();
        for part in parts {
            if !line.spans.is_empty() {
                line.push_span(self.muted(" · "));
            }
            line.extend(part.into());
        }
        line
    }

    pub fn paragraph(&self, role: Role, text: impl AsRef<str>, width: usize) -> Vec<Text> {
        wrap(self.styled(role, text).into(), width)
    }

    pub fn labelled(&self, label: &str, value: impl Into<Text>, width: usize) -> Vec<Text> {
        let label = self.muted(format!("{label:LABEL_WIDTH$}"));
        hang(label, value.into(), width)
    }

    /// One value below the other, with the label beside the first.
    pub fn labelled_list<T: Into<Text>>(
        &self,
        mut label: &str,
        values: impl IntoIterator<Item = T>,
        width: usize,
    ) -> Vec<Text> {
        let mut lines = Vec::new();
        for value in values {
            lines.extend(self.labelled(label, value, width));
            label = "";
        }
        lines
    }

    /// Text behind a status's glyph, in its colour.
    pub fn marked(&self, status: Status, text: impl AsRef<str>) -> Span<'static> {
        let (role, glyph) = look_of(status);
        self.styled(role, format!("{glyph} {}", text.as_ref()))
    }

    pub fn status(&self, status: Status) -> Span<'static> {
        self.marked(status, status.to_string())
    }

    /// Text that hangs beside a status's glyph.
    pub fn flagged(&self, status: Status, text: impl Into<Text>, width: usize) -> Vec<Text> {
        hang(self.marked(status, ""), text.into(), width)
    }

    pub fn error(&self, error: &Error, width: usize) -> Vec<Text> {
        let message = self.styled(Role::Bad, &error.message);
        let mut lines = self.flagged(Status::Fail, message, width);
        if let Some(hint) = &error.hint {
            lines.extend(hang("  ".into(), self.muted(hint).into(), width));
        }
        lines
    }

    /// `None` if the action has no key.
    pub fn hint(&self, action: Action) -> Option<Hint> {
        self.hint_as(action, action.binding().brief)
    }

    pub fn hint_as(&self, action: Action, does: &str) -> Option<Hint> {
        let chord = self.cx.config.keys.chords(action).next()?;
        Some(Hint {
            key: chord.to_string(),
            does: harmless(does).into_owned(),
        })
    }

    /// A key and the rest of its sentence.
    pub fn advice(&self, action: Action, does: &str) -> Text {
        let key = self.styled(Role::Key, self.cx.config.keys.label(action));
        spaced([key, self.muted(does)])
    }

    /// `now`, `12m`, `3h` or `9d`. Seconds would need a redraw each.
    pub fn age(&self, time: Time) -> String {
        let age = (self.cx.now - time).max(TimeDelta::zero());
        let unit = match age.num_hours() {
            0 => 60,
            1..24 => 3_600,
            _ => 86_400,
        };
        let turns = time + TimeDelta::seconds((age.num_seconds() / unit + 1) * unit);
        self.changes_at(turns.duration_round_up(AGES_IN_STEP).unwrap_or(turns));
        if age < TimeDelta::minutes(1) {
            "now".into()
        } else {
            span(age)
        }
    }

    pub fn ago(&self, time: Time) -> String {
        match self.age(time).as_str() {
            "now" => "just now".into(),
            age => format!("{age} ago"),
        }
    }

    /// Has the screen drawn again at that time.
    pub fn changes_at(&self, time: Time) {
        let earliest = self.next_change.get().map_or(time, |next| next.min(time));
        self.next_change.set(Some(earliest));
    }

    pub fn next_change(&self) -> Option<Time> {
        self.next_change.get()
    }
}

/// The spans with a blank between them.
pub fn spaced(spans: impl IntoIterator<Item = Span<'static>>) -> Text {
    let mut line = Text::default();
    for span in spans {
        if !line.spans.is_empty() {
            line.push_span(" ");
        }
        line.push_span(span);
    }
    line
}

pub fn look_of(status: Status) -> (Role, char) {
    match status {
        Status::Fail => (Role::Bad, '✗'),
        Status::Queued => (Role::Caution, '○'),
        Status::Unknown => (Role::Doubt, '?'),
        Status::Pass => (Role::Good, '✓'),
    }
}
