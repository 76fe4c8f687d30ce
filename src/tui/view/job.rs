//! The live output of a verify or a finish.

use chrono::TimeDelta;
use donedeck_widgets::{Pane, Role, print, wrap};
use ratatui::buffer::Buffer;
use ratatui::layout::{Margin, Rect};

use super::pen::{Pen, Text};
use crate::tui::job::Job;

impl Pen<'_> {
    pub(super) fn job_pane(&self, job: &Job, area: Rect, boxed: bool, buffer: &mut Buffer) {
        let inner = Pane::new(self.job_title(job), boxed, self.theme)
            .draw(area, buffer)
            .inner(Margin::new(1, 0));
        let rows = |(role, line): &(Role, String)| {
            self.paragraph(*role, line, inner.width.into())
                .into_iter()
                .rev()
        };
        let tail: Vec<_> = job
            .lines
            .iter()
            .rev()
            .flat_map(rows)
            .take(inner.height.into())
            .collect();
        print(tail.into_iter().rev(), inner, buffer);
    }

    pub(super) fn job_title(&self, job: &Job) -> Text {
        let seconds = (job
            .ending
            .as_ref()
            .map_or(self.state.now, |ending| ending.at)
            - job.started)
            .num_seconds()
            .max(0);
        let status = match &job.ending {
            Some(ending) => self.marked(ending.status, ending.word),
            None => {
                self.changes_at(job.started + TimeDelta::seconds(seconds + 1));
                self.ink(
                    Role::Accent,
                    if job.stopping {
                        "● stopping"
                    } else {
                        "● running"
                    },
                )
            }
        };
        let elapsed = self.muted(format!("{}:{:02}", seconds / 60, seconds % 60));
        let place =
            (!self.state.is_here(&job.checkout)).then(|| self.muted(self.place(&job.checkout)));
        self.dotted(
            [self.ink(Role::Strong, job.name()), status, elapsed]
                .into_iter()
                .chain(place),
        )
    }

    pub(super) fn job_output(&self, job: &Job, width: usize) -> Vec<Text> {
        let dropped = (job.dropped > 0)
            .then(|| self.muted(format!("… {} earlier lines are not kept", job.dropped)));
        let lines = dropped
            .into_iter()
            .chain(job.lines.iter().map(|(role, line)| self.ink(*role, line)));
        lines.flat_map(|line| wrap(line.into(), width)).collect()
    }
}
