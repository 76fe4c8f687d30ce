//! Routes keys, pastes and clicks to whatever has the keyboard.

use crossterm::event::{
    Event, KeyCode, KeyEvent, KeyEventKind, KeyModifiers, MouseButton, MouseEvent, MouseEventKind,
};
use donedeck_widgets::Role;
use ratatui::layout::Position;
use tui_input::Input;
use tui_input::backend::crossterm::to_input_request;

use crate::config::{Action, Chord};
use crate::error::Error;
use crate::model::NOTE_LIMIT;
use crate::tui::dialog::{Dialog, Removing};
use crate::tui::list::Pane;
use crate::tui::state::State;

const ROWS_PER_WHEEL_STEP: isize = 3;

impl State {
    pub(super) fn input(&mut self, input: Event) {
        if self.calls_off_removal(&input) {
            self.held.clear();
        } else if self.must_hold(&input) {
            return self.held.push(input);
        }
        match input {
            Event::Key(key) if key.kind != KeyEventKind::Release => self.key(key),
            Event::Paste(text) => self.paste(&text),
            Event::Mouse(mouse) => self.mouse(mouse),
            _ => return,
        }
        self.settle();
    }

    /// Acts on what was held, as far as nothing holds it again.
    pub(super) fn release(&mut self) {
        for input in std::mem::take(&mut self.held) {
            self.input(input);
        }
    }

    /// A yes that is typed while a removal is checked waits for the result. A no does not, and takes that yes back.
    fn calls_off_removal(&self, input: &Event) -> bool {
        let (Some(Dialog::Remove(Removing::Planning(_))), Event::Key(key)) = (&self.dialog, input)
        else {
            return false;
        };
        let chord = Chord::from(*key);
        match self.keys.dialog_action(chord) {
            Some(Action::Quit) => self.held.is_empty() || !chord.types(),
            action => matches!(action, Some(Action::Cancel | Action::No)),
        }
    }

    /// Until it is known whether a verify will ask for its command, what follows may be keys or that command.
    fn verifies_too_early(&self, input: &Event) -> bool {
        let unsure = self
            .snapshot
            .iter()
            .any(|it| it.verify_command.is_none() && !it.pending.is_empty());
        let verifies = matches!(*input, Event::Key(key) if self.keys.action(key.into()) == Some(Action::Verify));
        unsure && verifies && self.dialog.is_none() && !self.filtering
    }

    fn must_hold(&self, input: &Event) -> bool {
        let inbox_unread = self
            .snapshot
            .as_ref()
            .is_none_or(|it| it.others.is_none() && it.waiting() == 0);
        let removing = matches!(
            self.dialog,
            Some(Dialog::Remove(Removing::Planning(_) | Removing::Working(_)))
        );
        let waits =
            inbox_unread || self.switching || self.writing || removing || !self.held.is_empty();
        if !(waits || self.verifies_too_early(input)) || matches!(self.dialog, Some(Dialog::Quit)) {
            return false;
        }
        // The way out never waits, but a `q` behind other keys may be a letter of an answer.
        let Event::Key(key) = *input else { return true };
        let may_be_text =
            Chord::from(key).types() && (self.writing || removing || !self.held.is_empty());
        may_be_text || self.keys.action(key.into()) != Some(Action::Quit)
    }

    fn key(&mut self, key: KeyEvent) {
        self.toast = None;
        let chord = Chord::from(key);
        let typing = self.filtering
            || matches!(&self.dialog, Some(Dialog::Form(form)) if form.field.is_some());
        let modal = self.filtering || self.dialog.is_some();
        let action = if modal {
            self.keys.dialog_action(chord)
        } else {
            self.keys.action(chord)
        };
        match action.filter(|_| !(typing && chord.types())) {
            Some(action @ (Action::Suspend | Action::Redraw)) => self.act(action),
            Some(Action::Quit) if modal && !chord.types() => self.quit(),
            // An Esc and the key after it can arrive in one read, which looks like Alt.
            None if !typing && key.modifiers.contains(KeyModifiers::ALT) => {
                self.key(KeyCode::Esc.into());
                self.key(KeyEvent::new(key.code, key.modifiers - KeyModifiers::ALT));
            }
            action if self.filtering => self.filter_key(key, action),
            action if modal => self.dialog_key(key, action),
            Some(action) => self.act(action),
            None => {}
        }
    }

    fn filter_key(&mut self, key: KeyEvent, action: Option<Action>) {
        match action {
            Some(Action::Confirm) => self.filtering = false,
            Some(Action::Cancel) => {
                self.filtering = false;
                self.focused().filter.reset();
            }
            Some(action @ (Action::Up | Action::Down)) => self.act(action),
            _ => {
                let list = self.focused();
                if edit(&mut list.filter, key) {
                    (list.index, list.chosen) = (0, None);
                }
            }
        }
    }

    fn paste(&mut self, text: &str) {
        if text.len() as u64 > NOTE_LIMIT {
            return self.complain(Error::usage(
                "the paste is larger than 1 MiB, which no field takes",
            ));
        }
        // Terminals send a line break in a paste as a carriage return.
        let text = text.replace("\r\n", "\n").replace('\r', "\n");
        let field = if self.filtering {
            Some(&mut self.focused().filter)
        } else {
            self.field()
        };
        let Some(field) = field else {
            return self.say(
                Role::Caution,
                "Pasted text needs a field to go into, so nothing was done",
            );
        };
        let (before, after) = (
            field.value().chars().take(field.cursor()),
            field.value().chars().skip(field.cursor()),
        );
        let value: String = before.chain(text.chars()).chain(after).collect();
        *field = Input::new(value).with_cursor(field.cursor() + text.chars().count());
    }

    fn mouse(&mut self, mouse: MouseEvent) {
        let wheel = match mouse.kind {
            MouseEventKind::ScrollDown => 1,
            MouseEventKind::ScrollUp => -1,
            MouseEventKind::Down(MouseButton::Left) => 0,
            _ => return,
        };
        if self.dialog.is_some() {
            return self.dialog_scroll.by(wheel * ROWS_PER_WHEEL_STEP);
        }
        let position = Position::new(mouse.column, mouse.row);
        let under = Pane::ALL
            .into_iter()
            .find(|&pane| self.list(pane).frame.get().contains(position));
        let Some(pane) = under else { return };
        (self.focus, self.filtering, self.toast) = (pane, false, None);
        let clicked = self
            .list(pane)
            .scroll
            .row_at(position)
            .filter(|_| wheel == 0);
        self.select(|index| clicked.unwrap_or(index.saturating_add_signed(wheel)));
    }
}

/// Gives a key to a text field, and tells whether its text changed.
pub fn edit(field: &mut Input, mut key: KeyEvent) -> bool {
    // tui-input moves by words with Meta, which terminals send as Alt.
    if key.modifiers == KeyModifiers::ALT {
        key.modifiers = KeyModifiers::META;
    }
    to_input_request(&Event::Key(key))
        .and_then(|request| field.handle(request))
        .is_some_and(|changed| changed.value)
}
