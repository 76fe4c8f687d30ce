//! What has happened in a checkout.

use std::collections::VecDeque;
use std::path::Path;

use donedeck_widgets::{Role, hang};

use crate::config::Action;
use crate::error::Result;
use crate::model::{CheckoutId, HistoryEntry};
use crate::ops::{self, Checkout};
use crate::tui::input::Key;
use crate::tui::render::{Renderer, Text};
use crate::tui::screen::{Canvas, Screen, Shape, Sheet, Step, WIDE};
use crate::tui::shared::{Context, Pending};

const MOST_ENTRIES: usize = 500;

pub struct History {
    checkout: CheckoutId,
    reading: Pending<Result<Vec<HistoryEntry>>>,
    entries: Option<Result<Vec<HistoryEntry>>>,
}

impl History {
    pub fn new(cx: &mut Context, checkout: CheckoutId) -> Self {
        let root = checkout.clone();
        Self {
            checkout,
            reading: cx.spawn(move || read_recent(&root)),
            entries: None,
        }
    }

    /// What it has stays until the new reading is in.
    pub fn read_again(&mut self, cx: &mut Context) {
        self.reading = Self::new(cx, self.checkout.clone()).reading;
    }

    pub fn title(&self, r: &Renderer) -> Text {
        r.dotted([r.strong("History"), r.muted(r.cx.name_of(&self.checkout))])
    }

    pub fn lines(&self, r: &Renderer, width: usize) -> Vec<Text> {
        match &self.entries {
            None => vec![r.reading().into()],
            Some(Ok(entries)) => timeline(r, entries, width),
            Some(Err(error)) => r.error(error, width),
        }
    }
}

impl Screen for History {
    fn draw(&self, r: &Renderer, canvas: &mut Canvas) {
        let width = canvas.text_width(WIDE);
        let sheet = Sheet::page(r, self.title(r), self.lines(r, width));
        canvas.dialog(r, sheet, width);
    }

    fn key(&mut self, key: Key, _: &mut Context) -> Step {
        match key.action {
            Some(Action::History) => Step::Close,
            _ => Step::of_page(key),
        }
    }

    fn update(&mut self, _: &mut Context) -> Step {
        if let Some(entries) = self.reading.take() {
            self.entries = Some(entries);
        }
        Step::Stay
    }

    fn shape(&self) -> Shape {
        Shape::Log
    }
}

fn read_recent(root: &Path) -> Result<Vec<HistoryEntry>> {
    let mut recent = VecDeque::new();
    for entry in ops::history(&Checkout::open(root)?)? {
        if recent.len() == MOST_ENTRIES {
            recent.pop_front();
        }
        recent.push_back(entry?);
    }
    Ok(recent.into())
}

fn timeline(r: &Renderer, entries: &[HistoryEntry], width: usize) -> Vec<Text> {
    if entries.is_empty() {
        let text = "Nothing has happened in this checkout yet.";
        return r.paragraph(Role::Text, text, width);
    }
    let mut lines = Vec::new();
    if entries.len() == MOST_ENTRIES {
        lines.push(r.muted("… donedeck history has all of it").into());
    }
    for day in entries.chunk_by(|a, b| a.ts.date_naive() == b.ts.date_naive()) {
        if !lines.is_empty() {
            lines.push(Text::default());
        }
        lines.push(r.strong(day[0].ts.format("%A %F, UTC").to_string()).into());
        for entry in day {
            let role = match entry.event.as_str() {
                "task.refused" => Role::Bad,
                "question.opened" => Role::Caution,
                task if task.starts_with("task.") => Role::Accent,
                _ => Role::Text,
            };
            let time = r.muted(entry.ts.format("%R  ").to_string());
            lines.extend(hang(time, r.styled(role, &entry.summary).into(), width));
        }
    }
    lines
}
