//! An agent's request for a permission or for approval of a plan, and any prompt that has to be
//! answered in its terminal.

use std::cell::Cell;

use donedeck_widgets::{Role, hang};

use super::forms;
use crate::config::Action;
use crate::error::{Error, Result};
use crate::model::{CheckoutId, Prompt, PromptKind, Reply};
use crate::ops;
use crate::tui::input::Key;
use crate::tui::jobs::agents;
use crate::tui::render::{Renderer, Text, prompt as shown};
use crate::tui::screen::{Canvas, Intake, NARROW, Screen, Sheet, Step, WIDE};
use crate::tui::shared::{Context, Pending, Purpose, Subject};

/// It is about one prompt for as long as it is open, and never closes by itself: keys that were
/// meant for it must not reach the board or the next prompt.
pub struct PromptDialog {
    checkout: CheckoutId,
    prompt: Prompt,
    is_over: bool,
    /// Whether its last line has been on the screen.
    is_read: Cell<bool>,
    allowing: Option<Pending<Result<()>>>,
    error: Option<Error>,
}

/// Opens whatever answers the prompt.
pub fn open_prompt(cx: &mut Context, checkout: &CheckoutId, prompt: Prompt) -> Step {
    cx.refuse_typed_ahead();
    if prompt.answerable && prompt.request.kind == PromptKind::Question {
        return forms::open(cx, Subject::new(checkout, Purpose::Reply(prompt.id, 0)));
    }
    Step::open(PromptDialog {
        checkout: checkout.clone(),
        prompt,
        is_over: false,
        is_read: Cell::new(false),
        allowing: None,
        error: None,
    })
}

impl PromptDialog {
    fn can_decide(&self) -> bool {
        self.prompt.answerable && !self.is_over
    }

    /// A plan grants nothing by itself, but the end of a command may be the part that matters.
    fn can_allow(&self) -> bool {
        self.can_decide() && (self.is_read.get() || self.prompt.request.kind == PromptKind::Plan)
    }

    fn allow(&mut self, cx: &mut Context) {
        let id = self.prompt.id.clone();
        let allow = move || ops::reply(&id, &Reply::Allow, &ops::author_of_process());
        self.allowing = Some(cx.spawn_then(allow, |cx, replied| {
            cx.confirm("Allowed", &replied?.warnings);
            Ok(())
        }));
    }

    fn notice(&self, r: &Renderer, width: usize) -> Vec<Text> {
        let name = self.prompt.agent_kind.name();
        let caution = match &self.error {
            _ if self.allowing.is_some() => return vec![r.muted("… sending").into()],
            Some(error) => return r.error(error, width),
            None if self.is_over => format!("{name} no longer waits at this."),
            None if !self.prompt.answerable => {
                format!("{name} takes this answer only in its terminal.")
            }
            None => return Vec::new(),
        };
        let [mark, text] = ["! ", &caution].map(|text| r.styled(Role::Caution, text));
        hang(mark, text.into(), width)
    }
}

impl Screen for PromptDialog {
    fn draw(&self, r: &Renderer, canvas: &mut Canvas) {
        let longest = self.prompt.request.text.lines().map(str::len).max();
        let width = canvas.text_width(if longest > Some(NARROW) { WIDE } else { NARROW });
        let name = r.styled(Role::Accent, r.cx.name_of(&self.checkout));
        let mut sheet = Sheet {
            title: r.dotted([r.strong(self.prompt.wish()), name]),
            body: shown::lines(r, &self.prompt, width, usize::MAX),
            pinned: self.notice(r, width),
            ..Sheet::default()
        };
        if !sheet.pinned.is_empty() {
            sheet.pinned.insert(0, Text::default());
        }
        if self.can_decide() {
            sheet.hints.extend([
                r.hint_as(Action::Yes, "allow"),
                r.hint_as(Action::No, "deny"),
            ]);
        }
        if !self.is_over {
            sheet.hints.extend(
                shown::terminal_hint(&self.prompt).map(|does| r.hint_as(Action::Terminal, does)),
            );
        }
        sheet.hints.push(r.hint(Action::Cancel));
        canvas.dialog(r, sheet, width);
        self.is_read
            .set(self.is_read.get() || canvas.scroll.shows_the_end());
    }

    fn key(&mut self, key: Key, cx: &mut Context) -> Step {
        match key.action {
            Some(Action::Yes) if self.can_allow() => self.allow(cx),
            Some(Action::Yes) if self.can_decide() => {
                let key = cx.config.keys.label(Action::PageDown);
                cx.say(
                    Role::Caution,
                    format!("There is more below; {key} scrolls to it"),
                );
            }
            Some(Action::No) if self.can_decide() => {
                let subject = Subject::new(&self.checkout, Purpose::Deny(self.prompt.id.clone()));
                return forms::open(cx, subject).in_place();
            }
            Some(Action::Terminal) if !self.is_over => {
                agents::leave_to_terminal(cx, &self.prompt);
                return Step::Close;
            }
            Some(Action::Quit) => return Step::Close,
            _ => return Step::Unhandled,
        }
        Step::Stay
    }

    fn update(&mut self, cx: &mut Context) -> Step {
        match self.allowing.as_ref().and_then(Pending::take) {
            Some(Ok(())) => return Step::Close,
            Some(Err(error)) => (self.allowing, self.error) = (None, Some(error)),
            None => {}
        }
        match cx.prompt(&self.prompt.id) {
            Some(now) => (self.prompt.answerable, self.is_over) = (now.answerable, false),
            None => self.is_over = true,
        }
        Step::Stay
    }

    fn intake(&self, _: Option<Key>, _: &Context) -> Intake {
        match self.allowing {
            Some(_) => Intake::Later,
            None => Intake::InTurn,
        }
    }
}
