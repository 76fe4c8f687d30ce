//! Removes all that has landed, as `clean --landed` does.

use std::sync::Arc;

use donedeck_widgets::Role;

use crate::config::Action;
use crate::error::{Error, Result};
use crate::model::{Removal, Removed, RepoState, Status};
use crate::ops::{self, Checkout, Consent, Plan};
use crate::text::count;
use crate::tui::input::Key;
use crate::tui::render::{Renderer, Text, spaced};
use crate::tui::screen::{Canvas, Intake, NARROW, OnQuit, Screen, Sheet, Step};
use crate::tui::shared::{Context, Pending, foothold, relative_path};

pub struct Sweep {
    repo: Arc<RepoState>,
    /// The names of those that stay, each with its reason.
    kept: Vec<(String, Error)>,
    stage: Stage,
}

enum Stage {
    Planning(Pending<Result<Vec<Removal>>>),
    Asking(Vec<Removal>),
    Removing(Pending<Vec<(String, Result<Removed>)>>),
    Done(Vec<Removed>),
    Failed(Error),
}

impl Sweep {
    pub fn new(cx: &mut Context, repo: Arc<RepoState>) -> Self {
        let from = foothold(&repo);
        let plan = cx.spawn(move || ops::plan_landed(&Checkout::open(&from)?, false));
        Self {
            repo,
            kept: Vec::new(),
            stage: Stage::Planning(plan),
        }
    }

    fn remove(&self, cx: &mut Context, removals: Vec<Removal>) -> Stage {
        let from = foothold(&self.repo);
        let remove = move |removal: &Removal| {
            let checkout = Checkout::open(&from);
            let removed = checkout.and_then(|it| ops::remove(&it, removal, Consent::Plain));
            (removal.name(), removed)
        };
        Stage::Removing(cx.spawn(move || removals.iter().map(remove).collect()))
    }

    /// Gives those that went well, and notes the others as kept.
    fn sort_out<T>(&mut self, results: impl IntoIterator<Item = (String, Result<T>)>) -> Vec<T> {
        let mut good = Vec::new();
        for (name, result) in results {
            match result {
                Ok(value) => good.push(value),
                Err(refusal) => self.kept.push((name, refusal)),
            }
        }
        good
    }

    fn sheet(&self, r: &Renderer, width: usize) -> Sheet {
        let title = |text: &str| {
            let repo = r.cx.has_several_repos().then(|| r.muted(&self.repo.name));
            r.dotted([r.strong(text)].into_iter().chain(repo))
        };
        let waiting = |text| r.paragraph(Role::Muted, text, width);
        let mut sheet = match &self.stage {
            Stage::Planning(_) => Sheet::page(r, title("Clean up"), waiting("… checking")),
            Stage::Removing(_) => Sheet::page(r, title("Clean up"), waiting("… removing")),
            Stage::Failed(error) => Sheet::page(r, title("Not removed"), r.error(error, width)),
            Stage::Asking(removals) if removals.is_empty() => {
                Sheet::page(r, title("Clean up"), waiting("Nothing can be removed."))
            }
            Stage::Asking(removals) => {
                let goes = removals.iter().map(|it| self.described(r, it));
                let mut body = r.labelled_list("remove", goes, width);
                body.extend(waiting(
                    "Records are archived and commits kept, so each can be restored.",
                ));
                let title = title(&format!(
                    "Remove {}?",
                    count(removals.len(), "landed branch")
                ));
                Sheet::yes_or_no(r, title, body, "remove")
            }
            Stage::Done(removed) => {
                let gone = removed.iter().map(|it| self.described(r, &it.removal));
                let mut body = r.labelled_list("removed", gone, width);
                body.extend(waiting("The history has the command that restores each."));
                let title = title(&format!("Removed {}", count(removed.len(), "branch")));
                Sheet::page(r, title, body)
            }
        };
        if !self.kept.is_empty() {
            sheet.body.push(Text::default());
        }
        for (name, refusal) in &self.kept {
            let line = spaced([r.plain(format!("{name} stays:")), r.muted(&refusal.message)]);
            sheet.body.extend(r.flagged(Status::Queued, line, width));
        }
        sheet
    }

    fn described(&self, r: &Renderer, removal: &Removal) -> Text {
        let path = removal.worktree.as_ref();
        let path = path.map(|path| r.muted(relative_path(&self.repo, path)));
        spaced(removal.branch.iter().map(|it| r.strong(it)).chain(path))
    }
}

/// In a list, one reason for each is enough.
fn checked(mut removal: Removal) -> (String, Result<Removal>) {
    removal.hazards.truncate(1);
    let refusal = removal.check(Consent::Plain);
    (removal.name(), refusal.map(|()| removal))
}

impl Screen for Sweep {
    fn draw(&self, r: &Renderer, canvas: &mut Canvas) {
        let width = canvas.text_width(NARROW);
        canvas.dialog(r, self.sheet(r, width), width);
    }

    fn key(&mut self, key: Key, cx: &mut Context) -> Step {
        match (&self.stage, key.action) {
            (Stage::Asking(removals), Some(Action::Yes | Action::Confirm))
                if !removals.is_empty() =>
            {
                self.stage = self.remove(cx, removals.clone());
                Step::Stay
            }
            (_, Some(Action::No)) => Step::Close,
            _ => Step::of_page(key),
        }
    }

    fn update(&mut self, cx: &mut Context) -> Step {
        if let Stage::Planning(plan) = &self.stage
            && let Some(plan) = plan.take()
        {
            // A yes has to mean that the person has seen the list.
            cx.refuse_typed_ahead();
            self.stage = match plan {
                Ok(removals) => Stage::Asking(self.sort_out(removals.into_iter().map(checked))),
                Err(error) => Stage::Failed(error),
            };
        } else if let Stage::Removing(results) = &self.stage
            && let Some(results) = results.take()
        {
            self.stage = Stage::Done(self.sort_out(results));
        }
        Step::Stay
    }

    fn intake(&self, _: Option<Key>, _: &Context) -> Intake {
        match self.stage {
            Stage::Removing(_) => Intake::Later,
            _ => Intake::InTurn,
        }
    }

    fn on_quit(&self) -> OnQuit {
        match self.stage {
            Stage::Removing(_) => OnQuit::Refuse("Wait for the removal to end"),
            _ => OnQuit::AskIfNeeded,
        }
    }
}
