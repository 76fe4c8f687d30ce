//! Keys, and the editing and drawing of a text field.

use crossterm::event::{Event, KeyEvent, KeyModifiers};
use donedeck_widgets::Field;
use tui_input::backend::crossterm::to_input_request;
use tui_input::{Input, InputRequest};

use crate::config::{Action, Chord, KeyContext, Keymap};
use crate::text::harmless;

/// A key, and what it means to the screen that gets it.
#[derive(Clone, Copy, Debug)]
pub struct Key {
    pub event: KeyEvent,
    /// `None` also for a letter while the screen is typing.
    pub action: Option<Action>,
    /// What it would do among the panes, where `y` copies and does not say yes.
    pub pane_action: Option<Action>,
}

impl Key {
    pub fn new(event: KeyEvent, keys: &Keymap, context: KeyContext) -> Self {
        Self {
            event,
            action: keys.action_in(context, event.into()),
            pane_action: keys.action(event.into()),
        }
    }

    pub fn chord(self) -> Chord {
        self.event.into()
    }

    /// Whether it would put a character into a field.
    pub fn types(self) -> bool {
        self.chord().types()
    }
}

/// How many rows an action moves in a list of that height; `None` if it is no movement.
pub fn distance(action: Action, height: u16) -> Option<isize> {
    let half_page = (height / 2).max(1) as isize;
    match action {
        Action::Down => Some(1),
        Action::Up => Some(-1),
        Action::PageDown => Some(half_page),
        Action::PageUp => Some(-half_page),
        Action::Last => Some(isize::MAX),
        Action::First => Some(isize::MIN),
        _ => None,
    }
}

/// Gives a key to a text field, and tells whether it was one of a field's keys.
pub fn edit(field: &mut Input, key: Key) -> bool {
    use InputRequest::{DeleteLine, DeleteTillEnd, GoToEnd, GoToStart};
    let mut event = key.event;
    // tui-input moves by words with Meta, which terminals send as Alt.
    if event.modifiers == KeyModifiers::ALT {
        event.modifiers = KeyModifiers::META;
    }
    match to_input_request(&Event::Key(event)) {
        None => return false,
        Some(request @ (GoToStart | GoToEnd | DeleteLine | DeleteTillEnd))
            if field.value().contains('\n') =>
        {
            edit_line(field, request);
        }
        Some(request) => drop(field.handle(request)),
    }
    true
}

/// tui-input knows one line, so it is given only the one that has the cursor.
fn edit_line(field: &mut Input, request: InputRequest) {
    let (before, after) = split_at_cursor(field);
    let (above, left) = before.split_at(before.rfind('\n').map_or(0, |at| at + 1));
    let (right, below) = after.split_at(after.find('\n').unwrap_or(after.len()));
    let mut line = Input::new(format!("{left}{right}")).with_cursor(left.chars().count());
    line.handle(request);
    let cursor = above.chars().count() + line.cursor();
    *field = Input::new(format!("{above}{line}{below}")).with_cursor(cursor);
}

pub fn insert(field: &mut Input, text: &str) {
    let (before, after) = split_at_cursor(field);
    let cursor = field.cursor() + text.chars().count();
    *field = Input::new(format!("{before}{text}{after}")).with_cursor(cursor);
}

fn split_at_cursor(field: &Input) -> (&str, &str) {
    let text = field.value();
    let cursor = text.char_indices().nth(field.cursor());
    text.split_at(cursor.map_or(text.len(), |(byte, _)| byte))
}

/// Moves the cursor by rows on the screen, and tells whether there was such a row.
pub fn move_by_rows(field: &mut Input, rows: isize, width: usize) -> bool {
    let cursor = Field::new(&shown(field), field.cursor(), width).cursor_after(rows);
    if let Some(cursor) = cursor {
        field.handle(InputRequest::SetCursor(cursor));
    }
    cursor.is_some()
}

/// A field's text as it is drawn, character for character.
pub fn shown(field: &Input) -> String {
    Vec::from_iter(field.value().split('\n').map(harmless)).join("\n")
}
