//! Keys in the dialogs that have no text field, and the steps of a removal.

use crossterm::event::KeyEvent;
use donedeck_widgets::Role;

use super::panes::distance;
use crate::config::Action;
use crate::error::Result;
use crate::model::{Removal, Removed};
use crate::tui::dialog::{Dialog, Removing};
use crate::tui::event::Effect;
use crate::tui::state::State;

impl State {
    pub(super) fn dialog_key(&mut self, key: KeyEvent, action: Option<Action>) {
        if matches!(self.dialog, Some(Dialog::Form(_))) {
            return self.form_key(key, action);
        }
        let Some(action) = action else { return };
        if let Some(rows) = distance(action, &self.dialog_scroll) {
            return self.dialog_scroll.by(rows);
        }
        let Some(dialog) = self.dialog.take() else {
            return;
        };
        let among_panes = self.keys.action(key.into());
        match (dialog, action, among_panes) {
            (Dialog::Remove(Removing::Done(_)), Action::Quit, _) => self.quit(),
            (Dialog::Remove(removing), ..) => {
                self.dialog = self.step(removing, action, among_panes).map(Dialog::Remove)
            }
            (Dialog::Quit, Action::Yes | Action::Confirm | Action::Quit, _) => {
                self.effects.push(Effect::Quit)
            }
            (Dialog::Discard(subject), Action::Yes, _) => {
                self.drafts.discard(&subject);
                self.say(Role::Text, "Discarded the draft");
            }
            (Dialog::Quit | Dialog::Discard(_), Action::No, _)
            | (_, Action::Cancel | Action::Confirm, _)
            | (
                Dialog::Detail(_) | Dialog::Help | Dialog::History(_) | Dialog::Output,
                Action::Quit,
                _,
            )
            | (Dialog::Help, Action::Help, _)
            | (Dialog::History(_), Action::History, _)
            | (Dialog::Output, Action::Output, _) => {}
            (
                Dialog::Detail(shown),
                _,
                Some(
                    action @ (Action::Edit
                    | Action::Browse
                    | Action::Copy
                    | Action::Remove
                    | Action::Switch),
                ),
            ) if self.selected().is_some_and(|item| item.identity() == shown) => {
                self.act_on_row(action)
            }
            (dialog, ..) => self.dialog = Some(dialog),
        }
    }

    /// The next stage of a removal; `None` closes the dialog.
    fn step(
        &mut self,
        removing: Removing,
        action: Action,
        among_panes: Option<Action>,
    ) -> Option<Removing> {
        match (removing, action) {
            (working @ Removing::Working(_), _) => Some(working),
            (_, Action::Cancel | Action::No | Action::Quit) => None,
            (Removing::Asking(removal), Action::Yes | Action::Confirm)
                if removal.hazards.is_empty() =>
            {
                let second_yes = !removal.ignored.is_empty();
                Some(if second_yes {
                    Removing::AskingAboutIgnored(removal)
                } else {
                    self.remove(removal, false)
                })
            }
            (Removing::AskingAboutIgnored(removal), Action::Yes) => {
                Some(self.remove(removal, true))
            }
            (Removing::Asking(_) | Removing::Done(_) | Removing::Failed(_), Action::Confirm) => {
                None
            }
            (
                Removing::Done(Removed {
                    restore: Some(command),
                    ..
                }),
                _,
            ) if among_panes == Some(Action::Copy) => {
                self.copy(command);
                None
            }
            (removing, _) => Some(removing),
        }
    }

    fn remove(&mut self, removal: Removal, with_ignored: bool) -> Removing {
        self.effects.push(Effect::Remove {
            from: self.foothold(),
            removal: removal.clone(),
            with_ignored,
        });
        Removing::Working(removal)
    }

    pub(super) fn planned(&mut self, name: &str, removal: Result<Removal>) {
        if let Some(Dialog::Remove(removing)) = &mut self.dialog
            && matches!(removing, Removing::Planning(awaited) if awaited == name)
        {
            // Keys that were typed ahead must not pass over a refusal, or agree to lose files that nobody has seen.
            if !removal
                .as_ref()
                .is_ok_and(|removal| removal.hazards.is_empty() && removal.ignored.is_empty())
            {
                self.held.clear();
            }
            *removing = removal.map_or_else(Removing::Failed, Removing::Asking);
            self.release();
        }
    }

    pub(super) fn removed(&mut self, removed: Result<Removed>) {
        if removed.is_err() {
            self.held.clear();
        }
        self.show(Dialog::Remove(
            removed.map_or_else(Removing::Failed, Removing::Done),
        ));
        self.release();
    }
}
