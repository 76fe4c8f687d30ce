//! The done questions.

use donedeck_widgets::{Column, Role, Row, meter};

use crate::model::{Done, Snapshot, StartedFrom, Status};
use crate::text::short;
use crate::tui::view::pen::{Pen, Text, owed};

pub const COLUMNS: &[Column] = &[
    Column::WHOLE,
    Column::between(19, 24),
    Column::filling(8).worth(1),
];

impl Pen<'_> {
    pub(super) fn done_summary(&self, snapshot: &Snapshot) -> (Vec<Text>, Text) {
        let (passed, asked) = (
            snapshot.count(Status::Pass),
            snapshot.done.len() + snapshot.pending.len(),
        );
        if asked == 0 {
            return Default::default();
        }
        let mut score = Text::from(self.plain(format!("{passed} of {asked} ")));
        score.extend(meter(passed, asked, self.theme));
        let reading = (!snapshot.pending.is_empty()).then(|| self.muted("…"));
        let mut aside = self.tally(&owed(&snapshot.done));
        aside.extend(reading);
        (vec![score], aside)
    }

    /// What the readings are measured from.
    pub(in crate::tui::view) fn since(&self, snapshot: &Snapshot) -> Option<String> {
        let start = snapshot.start.as_ref()?;
        let from = match start.from {
            StartedFrom::Since => "--since",
            StartedFrom::Task => "since the task began at",
            StartedFrom::Branch => "since the branch began at",
        };
        let commit = match &start.head {
            Ok(Some(commit)) => short(commit),
            Ok(None) => "no commit",
            Err(_) => "an unknown commit",
        };
        let when = start
            .at
            .as_ref()
            .map(|&at| format!(", {}", self.ago(at)))
            .unwrap_or_default();
        Some(format!("{from} {commit}{when}"))
    }

    pub(super) fn done_row(&self, done: &Done) -> Row<'static> {
        let passes = done.status == Status::Pass;
        let id = self.ink(
            if done.gate && !passes {
                Role::Strong
            } else {
                Role::Text
            },
            &done.id,
        );
        // Every baseline starts with this, and the numbers behind it matter more.
        let evidence = self.local(&done.evidence.trim_start_matches(".ai/repo/"));
        let evidence = self.ink(if passes { Role::Muted } else { Role::Text }, evidence);
        Row::Cells(
            [self.status(done.status), id, evidence]
                .map(Text::from)
                .into(),
        )
    }
}
