//! The forge's open pull requests.

use donedeck_widgets::{Column, Role, Row, bar};
use ratatui::text::Span;

use crate::model::{Backlog, CiStatus, Observation, Pull, Review, Snapshot, Status};
use crate::tui::view::pen::{Pen, Text, spaced};

/// New, number, checks, title, review, author, age.
pub const COLUMNS: &[Column] = &[
    Column::WHOLE,
    Column::WHOLE.right(),
    Column::WHOLE,
    Column::filling(16),
    Column::WHOLE.worth(2),
    Column::between(6, 14).worth(1),
    Column::WHOLE.worth(3).right(),
];

/// Each bar of the chart, and the age in days from which a request counts for it.
const AGES: [(&str, i64); 5] = [
    ("day", 0),
    ("week", 1),
    ("month", 7),
    ("quarter", 30),
    ("older", 91),
];

impl Pen<'_> {
    pub(super) fn backlog_summary(&self, snapshot: &Snapshot) -> (Vec<Text>, Text) {
        let summary = match snapshot.backlog.as_ref().map(Result::as_deref) {
            Some(Ok(Backlog::Observed(observation))) => self.open_pulls(snapshot, observation),
            Some(Ok(Backlog::Off)) => self.muted("off").into(),
            Some(Ok(Backlog::NotObserved)) => self.muted("not observed").into(),
            Some(Err(_)) => self.status(Status::Unknown).into(),
            None => return Default::default(),
        };
        let failed = self
            .state
            .forge
            .failure
            .as_ref()
            .map(|_| self.ink(Role::Bad, "✗"));
        let seen = self
            .state
            .observation()
            .map(|observation| format!("seen {}", self.ago(observation.observed_at)));
        (
            vec![summary],
            spaced(failed.into_iter().chain(seen.map(|seen| self.muted(seen)))),
        )
    }

    fn open_pulls(&self, snapshot: &Snapshot, observation: &Observation) -> Text {
        let open = format!(
            "{}{} open",
            observation.pulls.len(),
            if observation.complete { "" } else { "+" }
        );
        let new = observation
            .pulls
            .iter()
            .filter(|pull| is_new(snapshot, pull))
            .count();
        let new = (new > 0).then(|| self.ink(Role::Caution, format!("+{new}")));
        let partial = (!observation.complete).then(|| self.ink(Role::Doubt, "incomplete"));
        spaced([Some(self.plain(open)), new, partial].into_iter().flatten())
    }

    pub(super) fn pull_row(&self, snapshot: &Snapshot, pull: &Pull) -> Row<'static> {
        Row::Cells(vec![
            self.ink(Role::Caution, if is_new(snapshot, pull) { "+" } else { "" })
                .into(),
            self.muted(format!("#{}", pull.number)).into(),
            spaced(self.checks(pull)),
            self.ink(
                if pull.draft { Role::Muted } else { Role::Text },
                &pull.title,
            )
            .into(),
            spaced(self.review(pull)),
            spaced(pull.author.iter().map(|author| self.muted(author))),
            self.muted(pull.created_at.map_or("?".into(), |at| self.age(at)))
                .into(),
        ])
    }

    pub(in crate::tui::view) fn checks(&self, pull: &Pull) -> Option<Span<'static>> {
        pull.checks.map(|checks| match checks {
            CiStatus::Passed => self.status(Status::Pass),
            CiStatus::Failed => self.status(Status::Fail),
            CiStatus::Running => self.ink(Role::Caution, "● running"),
        })
    }

    pub(in crate::tui::view) fn review(&self, pull: &Pull) -> Option<Span<'static>> {
        match pull.review {
            _ if pull.draft => Some(self.muted("draft")),
            Some(Review::Approved) => Some(self.ink(Role::Good, "approved")),
            Some(Review::ChangesRequested) => Some(self.ink(Role::Bad, "changes")),
            Some(Review::Awaited) => Some(self.ink(Role::Caution, "review")),
            None => None,
        }
    }

    pub(super) fn forge_news(&self) -> Option<Text> {
        let forge = &self.state.forge;
        let doing = forge.busy.as_ref().filter(|doing| !doing.is_empty());
        let failure = || {
            forge
                .failure
                .as_ref()
                .map(|error| self.marked(Status::Fail, &error.message))
        };
        doing
            .map(|doing| self.ink(Role::Accent, format!("● {doing}")))
            .or_else(failure)
            .map(Text::from)
    }

    /// The pane's last line: how the forge is doing, else the requests by age.
    pub(super) fn backlog_foot(&self, width: usize) -> Option<Text> {
        self.forge_news().or_else(|| {
            let pulls = &self
                .state
                .observation()
                .filter(|observation| !observation.pulls.is_empty())?
                .pulls;
            let mut counts = [0; AGES.len()];
            for age in pulls
                .iter()
                .filter_map(|pull| Some(self.state.now - pull.created_at?))
            {
                counts[AGES
                    .iter()
                    .rposition(|&(_, days)| age.num_days() >= days)
                    .unwrap_or(0)] += 1;
            }
            Some(self.chart(counts, width))
        })
    }

    fn chart(&self, counts: [usize; AGES.len()], width: usize) -> Text {
        let largest = counts.into_iter().fold(0, Ord::max);
        let bars = counts.map(|count| {
            self.ink(
                if count == 0 {
                    Role::Border
                } else {
                    Role::Accent
                },
                bar(count, largest),
            )
        });
        let mut chart = Text::from_iter([self.muted("age ")].into_iter().chain(bars));
        let legend = counts.into_iter().zip(AGES).flat_map(|(count, (name, _))| {
            let number = self.ink(
                if count == 0 { Role::Muted } else { Role::Text },
                count.to_string(),
            );
            [self.muted(format!("  {name} ")), number]
        });
        let legend = Text::from_iter(legend);
        let fits = chart.width() + legend.width() <= width;
        chart.extend(if fits {
            legend
        } else {
            self.muted("  young to old").into()
        });
        chart
    }
}

fn is_new(snapshot: &Snapshot, pull: &Pull) -> bool {
    snapshot
        .start
        .as_ref()
        .is_some_and(|start| start.at.as_ref().is_ok_and(|&at| pull.opened_since(at)))
}
