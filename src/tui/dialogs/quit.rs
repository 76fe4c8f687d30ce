//! Asks before the cockpit ends on a run or a draft.

use donedeck_widgets::Role;

use crate::config::Action;
use crate::model::CheckoutId;
use crate::text::count;
use crate::tui::input::Key;
use crate::tui::render::Renderer;
use crate::tui::screen::{Canvas, NARROW, OnQuit, Screen, Sheet, Step};
use crate::tui::shared::{Context, RunLog};

pub struct Quit {
    /// Where a run was under way when the person wanted to leave.
    running: Vec<CheckoutId>,
}

impl Quit {
    pub fn is_needed(cx: &Context) -> bool {
        cx.runs.running().next().is_some() || cx.drafts.unsent().next().is_some()
    }

    pub fn new(cx: &Context) -> Self {
        let running = cx.runs.running().map(|(id, _)| id.clone()).collect();
        Self { running }
    }
}

impl Screen for Quit {
    fn draw(&self, r: &Renderer, canvas: &mut Canvas) {
        let width = canvas.text_width(NARROW);
        let mut body = Vec::new();
        for checkout in &self.running {
            let Some(log) = r.cx.runs.get(checkout) else {
                continue;
            };
            let (run, place) = (log.name, r.cx.name_of(checkout));
            let text = match log.ended {
                None => format!("A {run} is still running in {place}. Quitting stops it."),
                Some((ending, _)) => format!("The {run} in {place} has ended: {}.", ending.word),
            };
            body.extend(r.paragraph(Role::Text, text, width));
        }
        let drafts = r.cx.drafts.unsent().count();
        if drafts > 0 {
            let drafts = count(drafts, "draft");
            let text = format!("{drafts} not sent, which the next cockpit offers again.");
            body.extend(r.paragraph(Role::Text, text, width));
        }
        let sheet = Sheet::yes_or_no(r, r.strong("Quit?"), body, "quit");
        canvas.dialog(r, sheet, width);
    }

    fn key(&mut self, key: Key, _: &mut Context) -> Step {
        match key.action {
            Some(Action::Yes | Action::Confirm | Action::Quit) => Step::Quit,
            Some(Action::No) => Step::Close,
            _ => Step::Unhandled,
        }
    }

    /// Once the runs have ended there is nothing left to decide, unless there is a failure to see.
    fn update(&mut self, cx: &mut Context) -> Step {
        let has_passed = |id| cx.runs.get(id).is_some_and(RunLog::has_passed);
        if !Self::is_needed(cx) && self.running.iter().all(has_passed) {
            Step::Quit
        } else {
            Step::Stay
        }
    }

    fn on_quit(&self) -> OnQuit {
        OnQuit::Leave
    }
}
