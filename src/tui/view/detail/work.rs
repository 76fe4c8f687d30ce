//! The detail of a branch and its worktree.

use std::path::Path;

use donedeck_widgets::Role;

use super::Detail;
use crate::config::Action;
use crate::model::{CheckoutRecords, Snapshot, Status};
use crate::text::count;
use crate::tui::list::{Gone, Item, Work};
use crate::tui::view::panes::{done_of, is_own};
use crate::tui::view::pen::{Pen, Text, owed};

impl Pen<'_> {
    pub(super) fn work_detail(&self, snapshot: &Snapshot, work: Work, width: usize) -> Detail {
        let new = work
            .is_new()
            .then(|| self.ink(Role::Caution, "new since the start"));
        let title = self.dotted(
            [self.ink(Role::Strong, work.name()), self.landing(work)]
                .into_iter()
                .chain(new),
        );
        let mut lines = Vec::new();
        if let Some(tree) = work.tree {
            let checkout = snapshot
                .checkouts()
                .find(|checkout| checkout.path == tree.path);
            lines.extend(
                checkout
                    .into_iter()
                    .flat_map(|checkout| self.task_lines(checkout, width)),
            );
            lines.extend(self.owed_lines(snapshot, &tree.path, width));
            let visit = snapshot
                .visits
                .get(&tree.path)
                .filter(|_| tree.path != snapshot.here.path);
            let active = visit
                .and_then(|visit| visit.active_at)
                .map(|at| format!("active {}", self.ago(at)));
            let read = visit.map(|visit| format!("read {}", self.ago(visit.at)));
            let unread = visit
                .and_then(|visit| visit.dirty.as_ref().err())
                .map(ToString::to_string);
            let folder =
                (tree.path != snapshot.here.path).then(|| self.plain(self.relative(&tree.path)));
            let notes = [active, read, unread]
                .into_iter()
                .flatten()
                .map(|note| self.muted(note));
            let parts = folder
                .into_iter()
                .chain(self.traits(snapshot, work))
                .chain(notes);
            lines.extend(self.labelled("worktree", self.dotted(parts), width));
        }
        let relation = work.relation().map(|relation| match relation {
            _ if work.is_trunk() => self.plain("the trunk, where work lands"),
            Ok(it) => self.plain(format!(
                "{} ahead of the trunk, {} behind",
                count(it.ahead, "commit"),
                it.behind
            )),
            Err(why) => self.marked(Status::Unknown, why.to_string()),
        });
        lines.extend(
            relation
                .into_iter()
                .flat_map(|relation| self.labelled("branch", relation, width)),
        );
        if let Some(pull) = self.state.pull_of(Item::Work(work)) {
            let name = self.plain(format!("#{} {}", pull.number, pull.title));
            let parts = [Some(name), self.checks(pull), self.review(pull)];
            lines.extend(self.labelled("request", self.dotted(parts.into_iter().flatten()), width));
        }
        if work.removable {
            lines.extend(self.labelled(
                "next",
                self.advice(Action::Remove, "checks it again and removes it"),
                width,
            ));
        }
        (title, lines)
    }

    pub(super) fn task_lines(&self, checkout: &CheckoutRecords, width: usize) -> Vec<Text> {
        let task = match checkout.task.as_ref().map(|record| record.latest()) {
            Ok(Some(task)) => {
                let started = task
                    .started_at
                    .iter()
                    .map(|&at| self.muted(format!("started {}", self.ago(at))));
                self.dotted(
                    [self.plain(&task.title), self.muted(task.state.name())]
                        .into_iter()
                        .chain(started),
                )
            }
            Ok(None) => return Vec::new(),
            Err(why) => self.marked(Status::Unknown, why.to_string()).into(),
        };
        self.labelled("task", task, width)
    }

    pub(super) fn gone_detail(&self, gone: Gone, width: usize) -> Detail {
        let mut lines = self.paragraph(
            Role::Text,
            "This existed at the start and is gone now.",
            width,
        );
        for (label, name) in [
            ("branch", gone.branch.map(Into::into)),
            ("worktree", gone.tree.map(|it| self.relative(it))),
        ] {
            lines.extend(
                name.into_iter()
                    .flat_map(|name| self.labelled(label, self.plain(name), width)),
            );
        }
        (self.title(gone.name()), lines)
    }

    /// What the row sums up, and then what it leaves out.
    fn owed_lines(&self, snapshot: &Snapshot, checkout: &Path, width: usize) -> Vec<Text> {
        let (own, shared): (Vec<_>, Vec<_>) = match done_of(snapshot, checkout) {
            Some(Ok(done @ [_, ..])) => owed(done).into_iter().partition(|done| is_own(done)),
            Some(Err(why)) => {
                return self.labelled("done", self.marked(Status::Unknown, why.to_string()), width);
            }
            Some(Ok([])) | None => return self.labelled("done", self.muted("… not read"), width),
        };
        let own = if own.is_empty() {
            self.marked(Status::Pass, "its own questions pass").into()
        } else {
            self.named(&own)
        };
        let mut lines = self.labelled("done", own, width);
        if !shared.is_empty() {
            lines.extend(self.labelled("shared", self.named(&shared), width));
        }
        lines
    }
}
