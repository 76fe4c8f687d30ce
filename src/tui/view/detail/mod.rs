//! Everything that is known about one row: under the panes as far as it fits, and whole in a dialog.

mod work;

use donedeck_widgets::{self as widgets, Role, print};
use ratatui::buffer::Buffer;
use ratatui::layout::{Margin, Rect};

use super::pen::{Pen, Text, spaced};
use crate::config::Action;
use crate::model::{CheckoutRecords, Done, Pull, Question, Review, Snapshot, Status};
use crate::tui::list::{Item, Pane};

/// A title and wrapped lines.
type Detail = (Text, Vec<Text>);

impl Pen<'_> {
    pub(super) fn detail_pane(
        &self,
        item: Option<Item>,
        area: Rect,
        boxed: bool,
        buffer: &mut Buffer,
    ) {
        let width = usize::from(area.width) - if boxed { 4 } else { 2 };
        let rows = usize::from(area.height) - 1 - usize::from(boxed);
        let (title, mut lines) = item.map_or_else(
            || self.guidance(width),
            |item| self.detail(item, width, rows),
        );
        if let Some(error) = self
            .state
            .forge
            .failure
            .as_ref()
            .filter(|_| self.state.focus == Pane::Backlog)
        {
            lines = if item.is_some() {
                [lines, self.error(error, width)].concat()
            } else {
                self.error(error, width)
            };
        }
        let more =
            (lines.len() > rows && item.is_some()).then(|| self.advice(Action::Open, "more"));
        let pane = widgets::Pane {
            aside: more.unwrap_or_default(),
            ..widgets::Pane::new(title, boxed, self.theme)
        };
        print(
            lines,
            pane.draw(area, buffer).inner(Margin::new(1, 0)),
            buffer,
        );
    }

    /// What would fall beyond `rows` may be left out.
    pub(super) fn detail(&self, item: Item, width: usize, rows: usize) -> Detail {
        let Some(snapshot) = &self.state.snapshot else {
            return Detail::default();
        };
        let simple =
            |title: &str, text: &str| (self.title(title), self.paragraph(Role::Text, text, width));
        match item {
            Item::Question(checkout, question) => {
                let mut lines = self.paragraph(Role::Strong, &question.text, width);
                lines.extend(self.paragraph(
                    Role::Muted,
                    self.provenance(checkout, question),
                    width,
                ));
                (
                    self.dotted([
                        self.title(self.place(&checkout.path)),
                        self.muted(&question.id).into(),
                    ]),
                    lines,
                )
            }
            Item::Malformed(checkout, malformed) => {
                let lines = [
                    self.flagged(Status::Fail, self.ink(Role::Bad, &malformed.reason), width),
                    self.labelled(
                        &format!("line {}", malformed.line),
                        self.plain(&malformed.text),
                        width,
                    ),
                    self.labelled(
                        "next",
                        self.advice(Action::Edit, "opens the store at that line"),
                        width,
                    ),
                ];
                (
                    self.title(format!("malformed line · {}", self.place(&checkout.path))),
                    lines.concat(),
                )
            }
            Item::Draft(subject, prose) => {
                let (title, mut lines) =
                    simple(&format!("draft {}", subject.purpose.noun()), prose);
                let about = self
                    .state
                    .drafts
                    .get(subject)
                    .map(|draft| &draft.about)
                    .filter(|about| !about.is_empty());
                lines.extend(
                    about
                        .into_iter()
                        .flat_map(|about| self.labelled("was for", self.muted(about), width)),
                );
                (title, lines)
            }
            Item::Done(done) => self.done_detail(snapshot, done, width, rows),
            Item::Pending(id) => simple(id, "This is still being read."),
            Item::Warning(text) => simple("warning", text),
            Item::Work(work) => self.work_detail(snapshot, work, width),
            Item::Checkout(checkout) => {
                let lines = [self.labelled(
                    "worktree",
                    self.plain(checkout.path.to_string_lossy()),
                    width,
                )];
                (
                    self.title(self.place(&checkout.path)),
                    [lines.concat(), self.task_lines(checkout, width)].concat(),
                )
            }
            Item::Gone(gone) => self.gone_detail(gone, width),
            Item::Older { .. } => simple(
                "other branches",
                "These have no worktree and are not known to be new since the start.",
            ),
            Item::Pull(pull) => self.pull_detail(pull, width),
            Item::Unread(why) => {
                let next = self.labelled("next", self.ink(Role::Accent, "donedeck doctor"), width);
                (
                    self.status(Status::Unknown).into(),
                    [self.paragraph(Role::Text, self.local(why), width), next].concat(),
                )
            }
        }
    }

    /// Who asked, and when.
    pub(super) fn provenance(&self, checkout: &CheckoutRecords, question: &Question) -> String {
        let day = question.asked_on.map(|day| format!(" on {day}"));
        let when = question
            .asked_at
            .map(|at| format!(" {}", self.ago(at)))
            .or(day)
            .unwrap_or_default();
        let task = checkout
            .task
            .as_ref()
            .ok()
            .and_then(|record| record.latest());
        let by = match task.filter(|task| task.id == question.task) {
            Some(task) => format!(" by \"{}\" ({})", task.title, task.id),
            None if question.task == "none" => String::new(),
            None => format!(" by {}", question.task),
        };
        let place = match (checkout.gone, self.state.is_here(&checkout.path)) {
            (true, _) => format!(" in {}, which is gone", self.relative(&checkout.path)),
            (false, false) => format!(" in {}", self.relative(&checkout.path)),
            (false, true) => String::new(),
        };
        format!("asked{when}{by}{place}")
    }

    fn guidance(&self, width: usize) -> Detail {
        let (title, text) = match self.state.focus {
            Pane::Questions => ("Agents ask with", "donedeck question add \"…\" --wait"),
            Pane::Backlog => ("From a script", "donedeck prs refresh"),
            Pane::Done | Pane::Branches => ("From a script", "donedeck --once --json"),
        };
        (
            self.muted(title).into(),
            self.paragraph(Role::Muted, text, width),
        )
    }

    fn done_detail(&self, snapshot: &Snapshot, done: &Done, width: usize, rows: usize) -> Detail {
        let gate = done.gate.then(|| self.muted("gate").into());
        let title = self.dotted(
            [self.title(&done.id), self.status(done.status).into()]
                .into_iter()
                .chain(gate),
        );
        let question = self.paragraph(Role::Strong, &done.question, width);
        let evidence = self.labelled("evidence", self.plain(self.local(&done.evidence)), width);
        // The id in the title stands for the question where only one of the two fits.
        let mut lines = if question.len() + evidence.len() < rows {
            [question, evidence].concat()
        } else {
            evidence
        };
        if !done.remediation.is_empty() {
            lines.extend(self.labelled("next", self.ink(Role::Accent, &done.remediation), width));
        }
        lines.extend(self.labelled("source", self.muted(&done.source), width));
        for (at, item) in done.items.iter().take(rows).enumerate() {
            lines.extend(self.labelled(
                if at == 0 { "items" } else { "" },
                self.plain(item),
                width,
            ));
        }
        let since = self.since(snapshot).filter(|_| lines.len() < rows);
        lines.extend(
            since
                .into_iter()
                .flat_map(|since| self.labelled("measured", self.muted(since), width)),
        );
        (title, lines)
    }

    fn pull_detail(&self, pull: &Pull, width: usize) -> Detail {
        let author = pull.author.as_ref().map(|author| format!("by {author}"));
        let opened = pull.created_at.map(|at| format!("opened {}", self.ago(at)));
        let about = [author, opened]
            .into_iter()
            .flatten()
            .map(|part| self.muted(part).into());
        let title = self.dotted(
            [self.title(format!("#{}", pull.number))]
                .into_iter()
                .chain(about),
        );
        let review = pull.review.map(|review| match review {
            Review::Approved => "approved",
            Review::ChangesRequested => "changes requested",
            Review::Awaited => "review awaited",
        });
        let checks = self
            .checks(pull)
            .unwrap_or_else(|| self.muted("none reported"));
        let others = review
            .into_iter()
            .chain(pull.draft.then_some("draft"))
            .map(|word| self.plain(word));
        let mut lines = self.paragraph(Role::Strong, &pull.title, width);
        lines.extend(self.labelled(
            "checks",
            self.dotted([checks].into_iter().chain(others)),
            width,
        ));
        if let Some(branch) = &pull.branch {
            let base = pull
                .base
                .as_ref()
                .map(|base| self.muted(format!("→ {base}")));
            let fork = pull.foreign.then(|| self.muted("(from a fork)"));
            lines.extend(self.labelled(
                "branch",
                spaced([Some(self.plain(branch)), base, fork].into_iter().flatten()),
                width,
            ));
        }
        lines.extend(
            pull.url
                .iter()
                .flat_map(|url| self.labelled("address", self.ink(Role::Accent, url), width)),
        );
        (title, lines)
    }
}
