//! Everything that is known about one row: under the panes as far as it fits, and whole in a dialog.

use donedeck_widgets::{self as widgets, Role, print};
use ratatui::buffer::Buffer;
use ratatui::layout::{Margin, Rect};

use super::panes::done_of;
use super::pen::{Pen, Text, spaced};
use crate::config::Action;
use crate::model::{Checkout, Done, Pull, Question, Review, Snapshot, Status};
use crate::text::count;
use crate::tui::list::{Item, Pane, Work};

/// A title and wrapped lines.
type Detail = (Text, Vec<Text>);

impl Pen<'_> {
    pub(super) fn detail_pane(&self, item: Option<Item>, area: Rect, boxed: bool, buffer: &mut Buffer) {
        let width = usize::from(area.width) - if boxed { 4 } else { 2 };
        let rows = usize::from(area.height) - 1 - usize::from(boxed);
        let (title, mut lines) = item.map_or_else(|| self.guidance(width), |item| self.detail(item, width, rows));
        if let Some(error) = self.state.forge.failure.as_ref().filter(|_| self.state.focus == Pane::Backlog) {
            lines = if item.is_some() { [lines, self.error(error, width)].concat() } else { self.error(error, width) };
        }
        let more = (lines.len() > rows && item.is_some()).then(|| self.advice(Action::Open, "more"));
        let pane = widgets::Pane { aside: more.unwrap_or_default(), ..widgets::Pane::new(title, boxed, self.theme) };
        print(lines, pane.draw(area, buffer).inner(Margin::new(1, 0)), buffer);
    }

    /// What would fall beyond `rows` may be left out.
    pub(super) fn detail(&self, item: Item, width: usize, rows: usize) -> Detail {
        let Some(snapshot) = &self.state.snapshot else { return Detail::default() };
        let simple = |title: &str, text: &str| (self.title(title), self.paragraph(Role::Text, text, width));
        match item {
            Item::Question(checkout, question) => {
                let mut lines = self.paragraph(Role::Strong, &question.text, width);
                lines.extend(self.paragraph(Role::Muted, self.provenance(checkout, question), width));
                (self.dotted([self.title(&self.place(&checkout.path)), self.muted(&question.id).into()]), lines)
            }
            Item::Malformed(checkout, malformed) => {
                let lines = [
                    self.flagged(Status::Fail, self.ink(Role::Bad, &malformed.reason), width),
                    self.labelled(&format!("line {}", malformed.line), self.plain(&malformed.text), width),
                    self.labelled("next", self.advice(Action::Edit, "opens the store at that line"), width),
                ];
                (self.title(&format!("malformed line · {}", self.place(&checkout.path))), lines.concat())
            }
            Item::Draft(subject, prose) => {
                let (title, mut lines) = simple(&format!("draft {}", subject.purpose.noun()), prose);
                let about = self.state.drafts.get(subject).map(|draft| &draft.about).filter(|about| !about.is_empty());
                lines.extend(about.into_iter().flat_map(|about| self.labelled("was for", self.muted(about), width)));
                (title, lines)
            }
            Item::Done(done) => self.done_detail(snapshot, done, width, rows),
            Item::Pending(id) => simple(id, "This is still being read."),
            Item::Warning(text) => simple("warning", text),
            Item::Work(work) => self.work_detail(snapshot, work, width),
            Item::Checkout(checkout) => {
                let lines = [self.labelled("worktree", self.plain(checkout.path.to_string_lossy()), width)];
                (self.title(&self.place(&checkout.path)), [lines.concat(), self.task_lines(checkout, width)].concat())
            }
            Item::GoneBranch(name) => simple(name, "This branch existed at the start and is gone now."),
            Item::GoneWorktree(path) => {
                simple(&self.relative(path), "This worktree existed at the start and is gone now.")
            }
            Item::Older { .. } => {
                simple("other branches", "These have no worktree and are not known to be new since the start.")
            }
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
    pub(super) fn provenance(&self, checkout: &Checkout, question: &Question) -> String {
        let day = question.asked_on.map(|day| format!(" on {day}"));
        let when = question.asked_at.map(|at| format!(" {}", self.ago(at))).or(day).unwrap_or_default();
        let task = checkout.task.as_ref().ok().and_then(|record| record.latest());
        let by = match task.filter(|task| task.id == question.task) {
            Some(task) => format!(" by \"{}\" ({})", task.title, task.id),
            None if question.task == "none" => String::new(),
            None => format!(" by {}", question.task),
        };
        let here = self.state.snapshot.as_ref().is_some_and(|snapshot| snapshot.here.path == checkout.path);
        let place = match (checkout.gone, here) {
            (true, _) => format!(" in {}, which is gone", self.relative(&checkout.path)),
            (false, false) => format!(" in {}", self.relative(&checkout.path)),
            (false, true) => String::new(),
        };
        format!("asked{when}{by}{place}")
    }

    fn title(&self, text: &str) -> Text {
        self.ink(Role::Strong, text).into()
    }

    fn guidance(&self, width: usize) -> Detail {
        let (title, text) = match self.state.focus {
            Pane::Questions => ("Agents ask with", "donedeck question add \"…\" --wait"),
            Pane::Backlog => ("From a script", "donedeck prs refresh"),
            Pane::Done | Pane::Branches => ("From a script", "donedeck --once --json"),
        };
        (self.muted(title).into(), self.paragraph(Role::Muted, text, width))
    }

    fn done_detail(&self, snapshot: &Snapshot, done: &Done, width: usize, rows: usize) -> Detail {
        let gate = done.gate.then(|| self.muted("gate").into());
        let title = self.dotted([self.title(&done.id), self.status(done.status).into()].into_iter().chain(gate));
        let question = self.paragraph(Role::Strong, &done.question, width);
        let evidence = self.labelled("evidence", self.plain(self.local(&done.evidence)), width);
        // The id in the title stands for the question where only one of the two fits.
        let mut lines = if question.len() + evidence.len() < rows { [question, evidence].concat() } else { evidence };
        if !done.remediation.is_empty() {
            lines.extend(self.labelled("next", self.ink(Role::Accent, &done.remediation), width));
        }
        lines.extend(self.labelled("source", self.muted(&done.source), width));
        for (at, item) in done.items.iter().take(rows).enumerate() {
            lines.extend(self.labelled(if at == 0 { "items" } else { "" }, self.plain(item), width));
        }
        let since = self.since(snapshot).filter(|_| lines.len() < rows);
        lines.extend(since.into_iter().flat_map(|since| self.labelled("measured", self.muted(since), width)));
        (title, lines)
    }

    fn work_detail(&self, snapshot: &Snapshot, work: Work, width: usize) -> Detail {
        let new = work.is_new().then(|| self.ink(Role::Caution, "new since the start"));
        let title = self.dotted([self.ink(Role::Strong, work.name()), self.landing(work)].into_iter().chain(new));
        let mut lines = Vec::new();
        if let Some(tree) = work.tree {
            let checkout = snapshot.checkouts().find(|checkout| checkout.path == tree.path);
            lines.extend(checkout.into_iter().flat_map(|checkout| self.task_lines(checkout, width)));
            lines.extend(self.labelled("done", self.owed_there(snapshot, &tree.path), width));
            let visit = snapshot.visits.get(&tree.path).filter(|_| tree.path != snapshot.here.path);
            let active = visit.and_then(|visit| visit.active_at).map(|at| format!("active {}", self.ago(at)));
            let read = visit.map(|visit| format!("read {}", self.ago(visit.at)));
            let unread = visit.and_then(|visit| visit.dirty.as_ref().err()).map(ToString::to_string);
            let folder = (tree.path != snapshot.here.path).then(|| self.plain(self.relative(&tree.path)));
            let notes = [active, read, unread].into_iter().flatten().map(|note| self.muted(note));
            let parts = folder.into_iter().chain(self.traits(snapshot, work)).chain(notes);
            lines.extend(self.labelled("worktree", self.dotted(parts), width));
        }
        let standing = work.standing().map(|standing| match standing {
            _ if work.is_trunk() => self.plain("the trunk, where work lands"),
            Ok(it) => self.plain(format!("{} ahead of the trunk, {} behind", count(it.ahead, "commit"), it.behind)),
            Err(why) => self.marked(Status::Unknown, why.to_string()),
        });
        lines.extend(standing.into_iter().flat_map(|standing| self.labelled("branch", standing, width)));
        if let Some(pull) = self.state.pull_of(Item::Work(work)) {
            let name = self.plain(format!("#{} {}", pull.number, pull.title));
            let parts = [Some(name), self.checks(pull), self.review(pull)];
            lines.extend(self.labelled("request", self.dotted(parts.into_iter().flatten()), width));
        }
        (title, lines)
    }

    fn task_lines(&self, checkout: &Checkout, width: usize) -> Vec<Text> {
        let task = match checkout.task.as_ref().map(|record| record.latest()) {
            Ok(Some(task)) => {
                let started = task.started_at.iter().map(|&at| self.muted(format!("started {}", self.ago(at))));
                self.dotted([self.plain(&task.title), self.muted(task.state.name())].into_iter().chain(started))
            }
            Ok(None) => return Vec::new(),
            Err(why) => self.marked(Status::Unknown, why.to_string()).into(),
        };
        self.labelled("task", task, width)
    }

    fn owed_there(&self, snapshot: &Snapshot, checkout: &std::path::Path) -> Text {
        let mut done: Vec<_> = match done_of(snapshot, checkout) {
            Some(Ok(done @ [_, ..])) => done.iter().filter(|done| done.status != Status::Pass).collect(),
            Some(Err(why)) => return self.marked(Status::Unknown, why.to_string()).into(),
            Some(Ok([])) | None => return self.muted("… not read").into(),
        };
        done.sort_by_key(|done| done.status);
        if done.is_empty() { self.marked(Status::Pass, "every question passes").into() } else { self.named(done) }
    }

    /// Done questions by glyph and id.
    pub(super) fn named<'d>(&self, done: impl IntoIterator<Item = &'d Done>) -> Text {
        // A blank that does not break keeps a glyph on the row of its id.
        let whole = |done: &Done| {
            let span = self.marked(done.status, &done.id);
            let content = span.content.replace(' ', "\u{a0}") + " ";
            span.content(content)
        };
        spaced(done.into_iter().map(whole))
    }

    fn pull_detail(&self, pull: &Pull, width: usize) -> Detail {
        let author = pull.author.as_ref().map(|author| format!("by {author}"));
        let opened = pull.created_at.map(|at| format!("opened {}", self.ago(at)));
        let about = [author, opened].into_iter().flatten().map(|part| self.muted(part).into());
        let title = self.dotted([self.title(&format!("#{}", pull.number))].into_iter().chain(about));
        let review = pull.review.map(|review| match review {
            Review::Approved => "approved",
            Review::ChangesRequested => "changes requested",
            Review::Awaited => "review awaited",
        });
        let checks = self.checks(pull).unwrap_or_else(|| self.muted("none reported"));
        let others = review.into_iter().chain(pull.draft.then_some("draft")).map(|word| self.plain(word));
        let mut lines = self.paragraph(Role::Strong, &pull.title, width);
        lines.extend(self.labelled("checks", self.dotted([checks].into_iter().chain(others)), width));
        if let Some(branch) = &pull.branch {
            let base = pull.base.as_ref().map(|base| self.muted(format!("→ {base}")));
            let fork = pull.foreign.then(|| self.muted("(from a fork)"));
            lines.extend(self.labelled(
                "branch",
                spaced([Some(self.plain(branch)), base, fork].into_iter().flatten()),
                width,
            ));
        }
        lines.extend(pull.url.iter().flat_map(|url| self.labelled("address", self.ink(Role::Accent, url), width)));
        (title, lines)
    }
}
