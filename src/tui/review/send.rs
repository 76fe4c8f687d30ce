//! Shows the drafted comments, and sends them to the checkout's agent as one message.

use std::path::PathBuf;

use donedeck_widgets::{Role, cut};

use super::Look;
use super::code::visible;
use super::comments::{Comment, message};
use crate::config::Action;
use crate::error::{Error, Result};
use crate::model::Pane;
use crate::ops;
use crate::text::count;
use crate::tui::dialogs::{Discard, Paste};
use crate::tui::input::Key;
use crate::tui::render::{Renderer, Text, as_written};
use crate::tui::screen::{Canvas, Intake, NARROW, Screen, Sheet, Step};
use crate::tui::shared::{Context, Pending, Subject};

/// The pane of an idle agent and the message, if pasting it there would spare a wait.
type ToPaste = Option<(Pane, String)>;

pub struct SendComments {
    checkout: PathBuf,
    /// Each draft, and its comment under the number that its line has now.
    comments: Vec<(Subject, Comment)>,
    /// Sending the comments counts as a look.
    look: Look,
    selected: usize,
    sending: Option<Pending<Result<ToPaste>>>,
    error: Option<Error>,
}

impl SendComments {
    pub fn new(checkout: PathBuf, comments: Vec<(Subject, Comment)>, look: Look) -> Self {
        Self {
            checkout,
            comments,
            look,
            selected: 0,
            sending: None,
            error: None,
        }
    }

    /// The drafts go only once the message is safe.
    fn send(&mut self, cx: &mut Context) {
        let text = message(self.comments.iter().map(|(_, comment)| comment));
        let subjects = Vec::from_iter(self.comments.iter().map(|(subject, _)| subject.clone()));
        let (root, look) = (self.checkout.clone(), self.look.clone());
        cx.drafts.sending = true;
        let tell = move || {
            let told = ops::tell(&root, &text, &ops::author_of_process())?;
            look.record();
            Ok((told, text))
        };
        self.sending = Some(cx.spawn_then(tell, move |cx, told: Result<_>| {
            cx.drafts.sending = false;
            let (told, text) = told?;
            for subject in &subjects {
                cx.drafts.discard(subject);
            }
            cx.say(
                Role::Good,
                format!("Sent {}. {told}", count(subjects.len(), "comment")),
            );
            Ok(told.paste_into.map(|pane| (pane, text)))
        }));
    }

    fn entry(&self, r: &Renderer, place: usize, width: usize) -> Vec<Text> {
        let Comment { at, text } = &self.comments[place].1;
        let mut lines = r.paragraph(Role::Strong, at.to_string(), width - 2);
        if at.line.is_some() {
            lines.push(cut(
                r.muted(visible(at.code.trim().as_bytes())).into(),
                width - 2,
            ));
        }
        lines.extend(as_written(r, Role::Text, text, width - 2));
        let bar = r.styled(
            Role::Accent,
            if place == self.selected { "▌ " } else { "  " },
        );
        for line in &mut lines {
            line.spans.insert(0, bar.clone());
        }
        lines
    }
}

impl Screen for SendComments {
    fn draw(&self, r: &Renderer, canvas: &mut Canvas) {
        let width = canvas.text_width(NARROW);
        // The list starts one comment above the selected one, so that it is always in sight.
        let first = self.selected.saturating_sub(1);
        let mut body = Vec::new();
        if first > 0 {
            body.push(r.muted(format!("  ↑ {first} more")).into());
        }
        for place in first..self.comments.len() {
            body.extend((place > first).then(Text::default));
            body.extend(self.entry(r, place, width));
        }
        let title = format!("Send {}", count(self.comments.len(), "comment"));
        let sheet = Sheet {
            title: r.dotted([
                r.strong(title),
                r.styled(Role::Accent, r.cx.name_of(&self.checkout)),
            ]),
            body,
            pinned: match (&self.sending, &self.error) {
                (Some(_), _) => vec![r.muted("… sending").into()],
                (None, Some(error)) => r.error(error, width),
                (None, None) => Vec::new(),
            },
            hints: vec![
                r.hint_as(Action::Confirm, "send"),
                r.hint_as(Action::Remove, "discard this one"),
                r.hint(Action::Cancel),
            ],
            cursor: None,
        };
        canvas.dialog(r, sheet, width);
    }

    fn key(&mut self, key: Key, cx: &mut Context) -> Step {
        match key.action {
            Some(Action::Confirm) => self.send(cx),
            Some(Action::Down) => self.selected = (self.selected + 1).min(self.comments.len() - 1),
            Some(Action::Up) => self.selected = self.selected.saturating_sub(1),
            Some(Action::Remove) => {
                return Step::open(Discard(self.comments[self.selected].0.clone()));
            }
            Some(Action::Quit) => return Step::Close,
            _ => return Step::Unhandled,
        }
        Step::Stay
    }

    fn update(&mut self, cx: &mut Context) -> Step {
        match self.sending.as_ref().and_then(Pending::take) {
            Some(Ok(Some((pane, text)))) => {
                return Step::open(Paste::new(cx, pane, text)).in_place();
            }
            Some(Err(error)) => {
                (self.sending, self.error) = (None, Some(error));
                cx.refuse_typed_ahead();
            }
            Some(Ok(None)) | None => {}
        }
        self.comments
            .retain(|(subject, _)| cx.drafts.text(subject).is_some());
        let Some(last) = self.comments.len().checked_sub(1) else {
            return Step::Close;
        };
        self.selected = self.selected.min(last);
        Step::Stay
    }

    fn intake(&self, _: Option<Key>, _: &Context) -> Intake {
        match self.sending {
            Some(_) => Intake::Later,
            None => Intake::InTurn,
        }
    }
}
