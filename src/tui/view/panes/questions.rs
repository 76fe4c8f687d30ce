//! The inbox.

use donedeck_widgets::{Column, Role, Row};

use crate::model::{CheckoutRecords, Malformed, Question, Snapshot, Status};
use crate::tui::drafts::Subject;
use crate::tui::view::pen::{Pen, Text, spaced};

pub const COLUMNS: &[Column] = &[
    Column::WHOLE.right(),
    Column::between(7, 16),
    Column::filling(12).wrapping(),
];

impl Pen<'_> {
    pub(super) fn questions_summary(&self, snapshot: &Snapshot) -> Vec<Text> {
        let waiting = snapshot.waiting();
        let stores = || snapshot.checkouts().map(|checkout| &checkout.questions);
        let malformed: usize = stores()
            .flatten()
            .map(|questions| questions.malformed.len())
            .sum();
        let unread = stores().any(Result::is_err) || matches!(snapshot.others, Some(Err(_)));
        let parts = [
            (waiting > 0).then(|| self.ink(Role::Caution, format!("{waiting} waiting"))),
            (malformed > 0).then(|| self.marked(Status::Fail, format!("{malformed} malformed"))),
            unread.then(|| self.status(Status::Unknown)),
        ];
        parts.into_iter().flatten().map(Text::from).collect()
    }

    pub(super) fn question_row(
        &self,
        checkout: &CheckoutRecords,
        question: &Question,
    ) -> Row<'static> {
        let days =
            question
                .asked_on
                .map(|day| match (self.state.now.date_naive() - day).num_days() {
                    ..=0 => "today".into(),
                    days => format!("{days}d"),
                });
        let age = question
            .asked_at
            .map(|at| self.age(at))
            .or(days)
            .unwrap_or_default();
        let subject = Subject::answer(checkout, question);
        let drafted = self
            .state
            .drafts
            .unsent()
            .any(|(unsent, _)| *unsent == subject);
        let marks = [(drafted, "draft"), (checkout.gone, "gone")]
            .into_iter()
            .filter(|(holds, _)| *holds);
        let marks = marks.map(|(_, mark)| self.ink(Role::Caution, format!("[{mark}]")));
        let text = spaced(marks.chain([self.plain(&question.text)]));
        Row::Cells(vec![
            self.muted(age).into(),
            self.place_cell(&checkout.path),
            text,
        ])
    }

    pub(super) fn malformed_row(
        &self,
        checkout: &CheckoutRecords,
        malformed: &Malformed,
    ) -> Row<'static> {
        let text = [
            self.ink(Role::Bad, format!("malformed line {}:", malformed.line)),
            self.plain(&malformed.text),
        ];
        Row::Cells(vec![
            self.ink(Role::Bad, "✗").into(),
            self.place_cell(&checkout.path),
            spaced(text),
        ])
    }

    pub(super) fn draft_row(&self, subject: &Subject, prose: &str) -> Row<'static> {
        let text = [
            self.ink(Role::Caution, format!("[draft {}]", subject.purpose.noun())),
            self.plain(prose),
        ];
        Row::Cells(vec![
            Text::default(),
            self.place_cell(&subject.checkout),
            spaced(text),
        ])
    }

    fn place_cell(&self, checkout: &std::path::Path) -> Text {
        self.ink(
            if self.state.is_here(checkout) {
                Role::Accent
            } else {
                Role::Doubt
            },
            self.place(checkout),
        )
        .into()
    }
}
