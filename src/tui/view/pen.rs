//! The small pieces that every part of the screen is written with.

use std::cell::Cell;
use std::path::Path;

use chrono::{DurationRound, TimeDelta};
use donedeck_widgets::{Hint, Role, Theme, hang, wrap};
use ratatui::style::Style;
use ratatui::text::{Line, Span};

use crate::config::Action;
use crate::error::Error;
use crate::model::{Done, Status, Time};
use crate::text::{harmless, span};
use crate::tui::list::{checkout_name, folder_name};
use crate::tui::state::State;

/// Ages that turn over within this time of each other share one redraw.
const AGES_IN_STEP: TimeDelta = TimeDelta::seconds(10);
const LABEL_WIDTH: usize = 9;

pub type Text = Line<'static>;

pub struct Pen<'a> {
    pub state: &'a State,
    pub theme: &'a Theme,
    next_change: Cell<Option<Time>>,
}

impl<'a> Pen<'a> {
    pub fn new(state: &'a State, theme: &'a Theme) -> Self {
        Self {
            state,
            theme,
            next_change: Cell::new(None),
        }
    }

    /// All text reaches the screen through here, which makes it harmless.
    pub fn ink(&self, role: Role, text: impl AsRef<str>) -> Span<'static> {
        let style = if role == Role::Text {
            Style::new()
        } else {
            self.theme.style(role)
        };
        Span::styled(harmless(text.as_ref()).into_owned(), style)
    }

    pub fn plain(&self, text: impl AsRef<str>) -> Span<'static> {
        self.ink(Role::Text, text)
    }

    pub fn muted(&self, text: impl AsRef<str>) -> Span<'static> {
        self.ink(Role::Muted, text)
    }

    /// The parts with a dot between them.
    pub fn dotted<T: Into<Text>>(&self, parts: impl IntoIterator<Item = T>) -> Text {
        let parts = parts
            .into_iter()
            .flat_map(|part| std::iter::once(self.muted(" · ")).chain(part.into()));
        parts.skip(1).collect()
    }

    pub fn title(&self, text: impl AsRef<str>) -> Text {
        self.ink(Role::Strong, text).into()
    }

    pub fn paragraph(&self, role: Role, text: impl AsRef<str>, width: usize) -> Vec<Text> {
        wrap(self.ink(role, text).into(), width)
    }

    pub fn labelled(&self, label: &str, value: impl Into<Text>, width: usize) -> Vec<Text> {
        hang(
            self.muted(format!("{label:LABEL_WIDTH$}")),
            value.into(),
            width,
        )
    }

    /// Text that hangs beside a status's glyph.
    pub fn flagged(&self, status: Status, text: impl Into<Text>, width: usize) -> Vec<Text> {
        hang(self.marked(status, ""), text.into(), width)
    }

    pub fn error(&self, error: &Error, width: usize) -> Vec<Text> {
        let mut lines = self.flagged(Status::Fail, self.ink(Role::Bad, &error.message), width);
        lines.extend(
            error
                .hint
                .iter()
                .flat_map(|hint| hang("  ".into(), self.muted(hint).into(), width)),
        );
        lines
    }

    /// Text behind a status's glyph, in its colour.
    pub fn marked(&self, status: Status, text: impl AsRef<str>) -> Span<'static> {
        self.ink(role(status), format!("{} {}", glyph(status), text.as_ref()))
    }

    pub fn status(&self, status: Status) -> Span<'static> {
        self.marked(status, status.name())
    }

    /// How many of the [`owed`] questions have each status: `✗2 ○1`.
    pub fn tally(&self, owed: &[&Done]) -> Text {
        let alike = owed
            .chunk_by(|a, b| a.status == b.status)
            .map(|alike| (alike[0].status, alike.len()));
        spaced(
            alike
                .map(|(status, count)| self.ink(role(status), format!("{}{count}", glyph(status)))),
        )
    }

    /// Done questions by glyph and id.
    pub fn named(&self, done: &[&Done]) -> Text {
        // A blank that does not break keeps a glyph on the row of its id.
        spaced(done.iter().map(|done| {
            let span = self.marked(done.status, &done.id);
            let content = span.content.replace(' ', "\u{a0}") + " ";
            span.content(content)
        }))
    }

    pub fn hint(&self, action: Action) -> Option<Hint> {
        self.hint_as(action, action.binding().brief)
    }

    pub fn hint_as(&self, action: Action, does: &'static str) -> Option<Hint> {
        self.state.keys.chords(action).next().map(|chord| Hint {
            key: chord.to_string(),
            does,
        })
    }

    /// A key and the rest of its sentence.
    pub fn advice(&self, action: Action, does: &str) -> Text {
        vec![
            self.ink(Role::Key, self.state.keys.label(action)),
            self.muted(format!(" {does}")),
        ]
        .into()
    }

    /// The short name of a checkout.
    pub fn place(&self, path: &Path) -> String {
        let mut checkouts = self
            .state
            .snapshot
            .iter()
            .flat_map(|snapshot| snapshot.checkouts())
            .enumerate();
        match checkouts.find(|(_, checkout)| checkout.path == path) {
            Some((0, _)) => "here".into(),
            Some((_, checkout)) => checkout_name(checkout).into(),
            None => folder_name(path).into(),
        }
    }

    /// A path as it would be typed from this checkout, if it is inside it or beside it.
    pub fn relative(&self, path: &Path) -> String {
        let here = self
            .state
            .snapshot
            .as_ref()
            .map(|snapshot| snapshot.here.path.as_path());
        let inside = here.and_then(|here| Some(Path::new(".").join(path.strip_prefix(here).ok()?)));
        let beside = || Some(Path::new("..").join(path.strip_prefix(here?.parent()?).ok()?));
        inside
            .or_else(beside)
            .as_deref()
            .unwrap_or(path)
            .display()
            .to_string()
    }

    /// A sentence with this checkout's paths shortened, so that a cut leaves more than folders.
    pub fn local(&self, text: &impl ToString) -> String {
        let root = self
            .state
            .snapshot
            .as_ref()
            .map(|snapshot| format!(" {}/", snapshot.here.path.display()));
        root.map_or_else(
            || text.to_string(),
            |root| text.to_string().replace(&root, " "),
        )
    }

    /// `now`, `12m`, `3h` or `9d`. Seconds would need a redraw each.
    pub fn age(&self, time: Time) -> String {
        let age = (self.state.now - time).max(TimeDelta::zero());
        let units = [TimeDelta::days(1), TimeDelta::hours(1)];
        let unit = units
            .into_iter()
            .find(|&unit| age >= unit)
            .unwrap_or(TimeDelta::minutes(1))
            .num_seconds();
        let turns = time + TimeDelta::seconds((age.num_seconds() / unit + 1) * unit);
        self.changes_at(turns.duration_round_up(AGES_IN_STEP).unwrap_or(turns));
        if age < TimeDelta::minutes(1) {
            "now".into()
        } else {
            span(age)
        }
    }

    pub fn ago(&self, time: Time) -> String {
        match self.age(time) {
            now if now == "now" => "just now".into(),
            age => format!("{age} ago"),
        }
    }

    pub fn changes_at(&self, time: Time) {
        self.next_change.set(Some(
            self.next_change.get().map_or(time, |next| next.min(time)),
        ));
    }

    pub fn next_change(&self) -> Option<Time> {
        self.next_change.get()
    }
}

/// The spans with a blank between them.
pub fn spaced(spans: impl IntoIterator<Item = Span<'static>>) -> Text {
    spans
        .into_iter()
        .flat_map(|span| [" ".into(), span])
        .skip(1)
        .collect()
}

/// Those that do not pass, the worst first.
pub fn owed<'d>(done: impl IntoIterator<Item = &'d Done>) -> Vec<&'d Done> {
    let mut owed: Vec<_> = done
        .into_iter()
        .filter(|done| done.status != Status::Pass)
        .collect();
    owed.sort_by_key(|done| done.status);
    owed
}

fn role(status: Status) -> Role {
    match status {
        Status::Fail => Role::Bad,
        Status::Queued => Role::Caution,
        Status::Unknown => Role::Doubt,
        Status::Pass => Role::Good,
    }
}

fn glyph(status: Status) -> char {
    match status {
        Status::Fail => '✗',
        Status::Queued => '○',
        Status::Unknown => '?',
        Status::Pass => '✓',
    }
}
