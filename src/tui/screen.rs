//! What lies on the stack: the board, a dialog over it, or another full screen.

use crossterm::event::MouseEvent;
use donedeck_widgets::{Dialog, Hint, Scroll};
use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect};

use super::input::Key;
use super::render::{Renderer, Text};
use super::shared::Context;
use crate::config::{Action, KeyContext};

/// The widths that a dialog's text would like to have.
pub const NARROW: usize = 74;
pub const WIDE: usize = 110;

/// Only the screen on top gets input. The defaults suit a dialog without a text field.
pub trait Screen {
    fn draw(&self, r: &Renderer, canvas: &mut Canvas);

    fn key(&mut self, key: Key, cx: &mut Context) -> Step;

    /// Called on every screen of the stack after every event, and before its first frame.
    fn update(&mut self, _cx: &mut Context) -> Step {
        Step::Stay
    }

    /// Tells whether it had a field to put the text in. A paste is never taken as keys.
    fn paste(&mut self, _text: &str, _cx: &mut Context) -> bool {
        false
    }

    fn mouse(&mut self, _mouse: MouseEvent, _cx: &mut Context) -> Step {
        Step::Unhandled
    }

    fn shape(&self) -> Shape {
        Shape::Dialog
    }

    fn key_context(&self) -> KeyContext {
        KeyContext::Dialog
    }

    /// While it is, letters are text and mean no action.
    fn is_typing(&self) -> bool {
        false
    }

    /// When it can take this key, or with `None` a paste or a click.
    fn intake(&self, _key: Option<Key>, _cx: &Context) -> Intake {
        Intake::InTurn
    }

    fn on_quit(&self) -> OnQuit {
        OnQuit::AskIfNeeded
    }
}

#[must_use]
pub enum Step {
    Stay,
    /// The usual happens: a movement or the wheel scrolls, and `cancel` closes.
    Unhandled,
    Close,
    Open(Box<dyn Screen>),
    /// Closes, and opens another in its place.
    Replace(Box<dyn Screen>),
    Quit,
}

impl Step {
    pub fn open(screen: impl Screen + 'static) -> Self {
        Self::Open(Box::new(screen))
    }

    /// Has the screen that this opens take the place of the present one.
    pub fn in_place(self) -> Self {
        match self {
            Self::Open(screen) => Self::Replace(screen),
            other => other,
        }
    }

    /// The keys of a dialog that is only read: Enter and `q` close it too.
    pub fn of_page(key: Key) -> Self {
        match key.action {
            Some(Action::Confirm | Action::Quit) => Self::Close,
            _ => Self::Unhandled,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Shape {
    /// It covers everything below it.
    Full,
    Dialog,
    /// A dialog that opens at its end, and stays there while it grows.
    Log,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Intake {
    /// As soon as what was typed before it has been taken.
    InTurn,
    /// Not yet. It waits, and so does all that is typed behind it.
    Later,
    /// At once, and what was waiting is dropped.
    Instead,
}

pub enum OnQuit {
    /// The person is asked if a run or a draft is at stake.
    AskIfNeeded,
    Leave,
    /// With what to tell the person.
    Refuse(&'static str),
}

/// Where one screen draws.
pub struct Canvas<'a> {
    pub area: Rect,
    pub buffer: &'a mut Buffer,
    /// Whether this screen gets the keys.
    pub on_top: bool,
    pub cursor: Option<Position>,
    /// What an unhandled movement scrolls.
    pub scroll: &'a Scroll,
}

/// The content of a dialog, wrapped to [`Canvas::text_width`].
#[derive(Default)]
pub struct Sheet {
    pub title: Text,
    /// Scrolls when it is too long.
    pub body: Vec<Text>,
    /// Stays in sight below the body.
    pub pinned: Vec<Text>,
    /// The last is the last to be left out.
    pub hints: Vec<Option<Hint>>,
    /// The column and the row among the pinned lines.
    pub cursor: Option<(usize, usize)>,
}

impl Sheet {
    pub fn page(r: &Renderer, title: impl Into<Text>, body: Vec<Text>) -> Self {
        Self {
            title: title.into(),
            body,
            hints: vec![r.hint(Action::Cancel)],
            ..Self::default()
        }
    }

    /// `yes` says what a yes does.
    pub fn yes_or_no(r: &Renderer, title: impl Into<Text>, body: Vec<Text>, yes: &str) -> Self {
        let hints = vec![
            r.hint_as(Action::Yes, yes),
            r.hint_as(Action::Cancel, "cancel"),
        ];
        Self {
            hints,
            ..Self::page(r, title, body)
        }
    }
}

impl Canvas<'_> {
    /// The width for a dialog's text, which is `wanted` if there is room.
    pub fn text_width(&self, wanted: usize) -> usize {
        Dialog::text_width(self.area, wanted)
    }

    /// Fades what is there, and draws a dialog over it.
    pub fn dialog(&mut self, r: &Renderer, sheet: Sheet, text_width: usize) {
        let scroll_key = match sheet.pinned[..] {
            [] => Action::Down,
            _ => Action::PageDown,
        };
        let dialog = Dialog {
            title: sheet.title,
            body: sheet.body,
            pinned: sheet.pinned,
            hints: sheet.hints.into_iter().flatten().collect(),
            scroll_hint: scroll_hint(r, scroll_key),
            text_width,
            scroll: self.scroll,
            theme: r.theme,
        };
        let pinned = dialog.draw(self.area, self.buffer);
        if let Some((column, row)) = sheet.cursor {
            self.cursor = Some(Position::new(
                pinned.x + column as u16,
                pinned.y + row as u16,
            ));
        }
    }
}

/// Names the last of the action's keys where there is a field, since the first edits there.
fn scroll_hint(r: &Renderer, action: Action) -> Option<Hint> {
    let mut hint = r.hint_as(action, "scroll")?;
    if action == Action::PageDown {
        hint.key = r.cx.config.keys.chords(action).last()?.to_string();
    }
    Some(hint)
}
