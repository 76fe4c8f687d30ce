//! What the keys do while no dialog is open.

use donedeck_widgets::{Role, Scroll};

use crate::config::Action;
use crate::tui::dialog::{Dialog, Removing};
use crate::tui::drafts::Purpose;
use crate::tui::event::Effect;
use crate::tui::job::Order;
use crate::tui::list::Pane;
use crate::tui::state::{State, read};

/// With more than these, the older ones are compared with the trunk only once their pane has had the focus.
const FEW_BRANCHES: usize = 50;

impl State {
    pub(super) fn act(&mut self, action: Action) {
        let beside = |steps: usize| Pane::ALL[(self.focus as usize + steps) % Pane::ALL.len()];
        if let Some(rows) = distance(action, &self.list(self.focus).scroll) {
            return self.select(|index| index.saturating_add_signed(rows));
        }
        match action {
            Action::Questions => self.focus = Pane::Questions,
            Action::Done => self.focus = Pane::Done,
            Action::Branches => self.focus = Pane::Branches,
            Action::Backlog => self.focus = Pane::Backlog,
            Action::NextPane => self.focus = beside(1),
            Action::PreviousPane => self.focus = beside(Pane::ALL.len() - 1),
            Action::Filter => self.filtering = true,
            Action::Zoom => self.zoomed = !self.zoomed,
            Action::Back => self.back(),
            Action::Help => self.show(Dialog::Help),
            Action::Output if self.job.is_some() => self.show(Dialog::Output),
            Action::Output => self.say(Role::Text, "Nothing has run yet"),
            Action::History => {
                self.show(Dialog::History(None));
                self.effects.push(Effect::History(self.here()));
            }
            Action::Answer => self.answer(),
            Action::Ask => self.open_form_here(Purpose::Ask),
            Action::Start => self.open_form_here(Purpose::Start),
            Action::Finish | Action::Verify | Action::VerifyWith if self.running().is_some() => {
                self.say(
                    Role::Caution,
                    format!(
                        "A run is under way; {} stops it",
                        self.keys.label(Action::Back)
                    ),
                );
            }
            Action::Finish => self.open_form_here(Purpose::Finish),
            Action::Verify if !self.lacks_verify_command() => {
                self.run(Order::Verify { command: None })
            }
            Action::Verify | Action::VerifyWith => self.open_form_here(Purpose::Verify),
            Action::Reread => {
                self.say(Role::Text, "Reading everything again");
                self.effects.push(Effect::Reread);
            }
            Action::Fetch => self.observe(true),
            Action::Redraw => self.effects.push(Effect::Redraw),
            Action::Suspend => self.effects.push(Effect::Suspend),
            Action::Quit => self.quit(),
            _ => self.act_on_row(action),
        }
    }

    /// Ties the selection to its item, and has that item read if it is only read on demand.
    pub(super) fn settle(&mut self) {
        self.select(|index| index);
        if self.switching {
            return;
        }
        let in_branches = self.focus == Pane::Branches;
        let few = self
            .snapshot
            .as_ref()
            .and_then(|it| read(&it.branches))
            .is_some_and(|it| it.all.len() <= FEW_BRANCHES);
        if (in_branches || few) && !std::mem::replace(&mut self.surveyed, true) {
            self.effects.push(Effect::SurveyOlder);
        }
        let row = in_branches.then(|| self.selected()?.checkout()).flatten();
        let other = row.filter(|path| !self.is_here(path)).map(Into::into);
        if other != self.visited {
            self.effects.extend(other.clone().map(Effect::Visit));
            self.visited = other;
        }
    }

    pub(super) fn quit(&mut self) {
        let removing = matches!(self.dialog, Some(Dialog::Remove(Removing::Working(_))));
        let at_stake = self.running().is_some() || self.drafts.unsent().next().is_some();
        self.filtering = false;
        if removing {
            self.say(Role::Caution, "Wait for the removal to end");
        } else if at_stake && !matches!(self.dialog, Some(Dialog::Quit)) {
            self.show(Dialog::Quit);
        } else {
            self.effects.push(Effect::Quit);
        }
    }

    fn back(&mut self) {
        if !self.focused().filter.value().is_empty() {
            self.focused().filter.reset();
        } else if self.zoomed {
            self.zoomed = false;
        } else if let Some(job) = &mut self.job {
            if job.ending.is_some() {
                job.shown = false;
            } else {
                job.stopping = true;
                self.effects.push(Effect::Stop);
            }
        }
    }
}

/// How many rows an action moves in a list; `None` if it is no movement.
pub fn distance(action: Action, scroll: &Scroll) -> Option<isize> {
    let half_page = (scroll.area().height / 2).max(1) as isize;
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
