//! The forms: answer, ask, start, verify and finish.

use donedeck_widgets::{Field, Role, hang};
use tui_input::Input;

use super::Sheet;
use crate::config::Action;
use crate::model::{Outcome, Snapshot, Status, id};
use crate::text::harmless;
use crate::tui::dialog::Form;
use crate::tui::drafts::{Draft, Purpose};
use crate::tui::state::active_task;
use crate::tui::view::pen::{Pen, Text, owed, spaced};

impl Pen<'_> {
    pub(super) fn form(&self, form: &Form, width: usize, screen_height: usize) -> Sheet {
        let (Some(snapshot), Some(draft)) =
            (&self.state.snapshot, self.state.drafts.get(&form.subject))
        else {
            return Sheet::default();
        };
        let note = |text| self.paragraph(Role::Muted, text, width);
        let (title, does, body) = match &form.subject.purpose {
            Purpose::Answer(_) => ("Answer", "save", self.asked(snapshot, form, draft, width)),
            Purpose::Ask => (
                "New question",
                "ask",
                note("It blocks this checkout's finish until it is answered."),
            ),
            Purpose::Start => (
                "Start a task",
                "start",
                note("What it leaves behind is measured from now."),
            ),
            Purpose::Verify => (
                "Verify",
                "run",
                note("The command runs in the checkout's root."),
            ),
            Purpose::Finish => (
                "Finish",
                "finish",
                self.outcomes_and_gates(snapshot, form, width),
            ),
        };
        let about =
            match active_task(&snapshot.here).filter(|_| form.subject.purpose == Purpose::Finish) {
                Some(task) => task.title.clone(),
                None => self.place(&form.subject.checkout),
            };
        let several = draft.fields.len() > 1;
        let hints = vec![
            self.hint_as(Action::Confirm, does),
            self.hint_as(Action::NextField, "next").filter(|_| several),
            self.hint(Action::Compose).filter(|_| form.field.is_some()),
            self.hint(Action::Cancel),
        ];
        let title = self.dotted([self.ink(Role::Strong, title), self.muted(about)]);
        let mut sheet = Sheet {
            title,
            body,
            pinned: vec![Text::default()],
            hints,
            cursor: None,
        };
        for (at, input) in draft.fields.iter().enumerate() {
            let rows = if form.field == Some(at) {
                screen_height / 3
            } else {
                1
            };
            self.field(&mut sheet, form, at, input, (width, rows));
        }
        let mut problems = self.closed_meanwhile(snapshot, form, width);
        problems.extend(form.error.iter().flat_map(|error| self.error(error, width)));
        problems.extend(self.state.writing.then(|| self.muted("… saving").into()));
        if !problems.is_empty() {
            sheet.pinned.push(Text::default());
            sheet
                .pinned
                .extend(problems.into_iter().take(screen_height / 3));
        }
        sheet
    }

    fn field(
        &self,
        sheet: &mut Sheet,
        form: &Form,
        at: usize,
        input: &Input,
        (width, rows): (usize, usize),
    ) {
        let focused = form.field == Some(at);
        let label = match form.subject.purpose.labels() {
            [_] => "› ".into(),
            labels => format!("{:6} {} ", labels[at], if focused { "›" } else { " " }),
        };
        let label = self.ink(if focused { Role::Key } else { Role::Muted }, label);
        let indent = label.width();
        form.width.set(width - indent);
        let text = harmless(input.value());
        let (rows, (column, row)) = Field::new(
            &text,
            if focused { input.cursor() } else { 0 },
            width - indent,
        )
        .visible(rows);
        if focused {
            sheet.cursor = Some((indent + column, sheet.pinned.len() + row));
        }
        let mut label = Some(label);
        for row in rows {
            let row = if text.is_empty() {
                self.placeholder(form, at)
            } else {
                self.plain(row).into()
            };
            sheet.pinned.push(
                [label.take().unwrap_or(" ".repeat(indent).into())]
                    .into_iter()
                    .chain(row)
                    .collect(),
            );
        }
    }

    fn placeholder(&self, form: &Form, field: usize) -> Text {
        let usual = self
            .state
            .snapshot
            .as_ref()
            .and_then(|snapshot| snapshot.verify_command.as_deref());
        let text = match (&form.subject.purpose, field, usual) {
            (Purpose::Finish | Purpose::Verify, 0, Some(usual)) => {
                return spaced([self.ink(Role::Accent, usual), self.muted("(as usual)")]);
            }
            (Purpose::Finish | Purpose::Verify, 0, None) => "a command, such as make test",
            (Purpose::Answer(_), ..) => "your answer",
            (Purpose::Ask, ..) => "what a person has to decide",
            (Purpose::Start, 0, _) => "what it is for",
            (Purpose::Start, ..) => "optional: paths, with commas",
            (Purpose::Finish | Purpose::Verify, ..) => "optional",
        };
        self.muted(text).into()
    }

    fn asked(&self, snapshot: &Snapshot, form: &Form, draft: &Draft, width: usize) -> Vec<Text> {
        let provenance = form
            .subject
            .question(snapshot)
            .map(|(checkout, question)| self.provenance(checkout, question));
        let provenance = provenance
            .into_iter()
            .flat_map(|text| self.paragraph(Role::Muted, text, width));
        self.paragraph(Role::Strong, &draft.about, width)
            .into_iter()
            .chain(provenance)
            .collect()
    }

    fn closed_meanwhile(&self, snapshot: &Snapshot, form: &Form, width: usize) -> Vec<Text> {
        let answering = matches!(form.subject.purpose, Purpose::Answer(_)) && !self.state.writing;
        let text = match form
            .subject
            .question(snapshot)
            .map(|(_, question)| &question.answer)
        {
            _ if !answering => return Vec::new(),
            Some(None) => return Vec::new(),
            Some(Some(answer)) => format!(
                "Your text is kept, but this was resolved elsewhere: {}",
                answer.text
            ),
            None => "Your text is kept, but this was resolved elsewhere or cannot be read.".into(),
        };
        hang(
            self.ink(Role::Caution, "! "),
            self.ink(Role::Caution, text).into(),
            width,
        )
    }

    fn outcomes_and_gates(&self, snapshot: &Snapshot, form: &Form, width: usize) -> Vec<Text> {
        let mut lines = Vec::from(Outcome::ALL.map(|outcome| {
            let chosen = outcome == form.outcome();
            let marked = if form.field.is_none() {
                Role::Key
            } else {
                Role::Strong
            };
            let name = format!("{} {outcome:10}", if chosen { "▸" } else { " " });
            spaced([
                self.ink(if chosen { marked } else { Role::Text }, name),
                self.muted(meaning(outcome)),
            ])
        }));
        lines.push(Text::default());
        if snapshot
            .here
            .task
            .as_ref()
            .is_ok_and(|record| record.active().is_none())
        {
            lines.extend(self.flagged(
                Status::Fail,
                self.ink(Role::Bad, "No task is active here."),
                width,
            ));
        }
        let (mut gates, others): (Vec<_>, Vec<_>) =
            snapshot.done.iter().partition(|done| done.gate);
        gates.sort_by_key(|gate| gate.status);
        let id_width = gates.iter().map(|gate| gate.id.len()).fold(0, Ord::max);
        for gate in gates {
            let to_run = gate.id == id::TESTED
                && gate.status == Status::Queued
                && form.outcome() == Outcome::Completed;
            let evidence = if to_run { "runs now" } else { &gate.evidence };
            let status = self.marked(gate.status, format!("{:7}", gate.status));
            lines.push(spaced([
                status,
                self.plain(format!("{:id_width$}", gate.id)),
                self.muted(evidence),
            ]));
        }
        lines.extend((!snapshot.pending.is_empty()).then(|| self.muted("… still reading").into()));
        let owed = owed(others);
        if !owed.is_empty() {
            lines.extend(hang(self.muted("also owed "), self.named(&owed), width));
        }
        lines
    }
}

fn meaning(outcome: Outcome) -> &'static str {
    match outcome {
        Outcome::Completed => "every gate must pass",
        Outcome::Partial => "some of it is done",
        Outcome::Blocked => "it waits for someone",
        Outcome::NoMatch => "there was nothing to do",
        Outcome::Failed => "it did not work",
    }
}
