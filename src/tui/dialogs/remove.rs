//! Says exactly what a removal takes, and carries it out.

use std::sync::Arc;

use donedeck_widgets::Role;

use crate::config::Action;
use crate::error::{Error, Result};
use crate::model::{Removal, Removed, RepoState, Status};
use crate::ops::{self, Checkout, Consent};
use crate::text::{count, short};
use crate::tui::input::Key;
use crate::tui::render::{Renderer, Text, spaced};
use crate::tui::screen::{Canvas, Intake, NARROW, OnQuit, Screen, Sheet, Step};
use crate::tui::shared::{Context, Pending, foothold, relative_path};

pub struct Remove {
    repo: Arc<RepoState>,
    /// A branch or a worktree's path, fixed at the moment of the key.
    name: String,
    stage: Stage,
}

enum Stage {
    Planning(Pending<Result<Removal>>),
    Refused(Removal),
    Asking(Removal),
    AskingAboutIgnored(Removal),
    Removing(Removal, Pending<Result<Removed>>),
    Done(Removed),
    Failed(Error),
}

impl Remove {
    pub fn new(cx: &mut Context, repo: Arc<RepoState>, name: String) -> Self {
        let (from, target) = (foothold(&repo), name.clone());
        let plan = cx.spawn(move || ops::plan_removal(&Checkout::open(&from)?, &target));
        let stage = Stage::Planning(plan);
        Self { repo, name, stage }
    }

    fn remove(&self, cx: &mut Context, removal: &Removal) -> Stage {
        let (from, planned) = (foothold(&self.repo), removal.clone());
        // Where there are any, the person has agreed to them by now.
        let consent = Consent::from_flag(!removal.ignored.is_empty());
        let work = move || ops::remove(&Checkout::open(&from)?, &planned, consent);
        Stage::Removing(removal.clone(), cx.spawn(work))
    }

    fn sheet(&self, r: &Renderer, width: usize) -> Sheet {
        let title = |text: String| {
            let repo = r.cx.has_several_repos().then(|| r.muted(&self.repo.name));
            r.dotted([r.strong(text)].into_iter().chain(repo))
        };
        match &self.stage {
            Stage::Planning(_) => {
                let body = r.paragraph(Role::Muted, format!("… checking {}", self.name), width);
                Sheet::page(r, title("Remove".into()), body)
            }
            Stage::Refused(removal) => {
                let mut body = Vec::new();
                for hazard in &removal.hazards {
                    body.extend(r.flagged(Status::Fail, r.plain(hazard), width));
                }
                body.push(Text::default());
                body.extend(what_goes(r, removal, width));
                Sheet::page(r, title(format!("Cannot remove {}", removal.name())), body)
            }
            Stage::Asking(removal) => {
                let kept =
                    "Its records are archived and its commit is kept, so it can be restored.";
                let mut body = what_goes(r, removal, width);
                body.push(Text::default());
                body.extend(r.paragraph(Role::Muted, kept, width));
                let title = title(format!("Remove {}?", removal.name()));
                Sheet::yes_or_no(r, title, body, "remove")
            }
            Stage::AskingAboutIgnored(removal) => {
                let warning = "Git does not hold these, so they are moved to the archive.";
                let mut body = r.paragraph(Role::Text, warning, width);
                body.push(Text::default());
                body.extend(ignored(r, removal, width));
                let files = count(removal.ignored.len(), "ignored file");
                let title = title(format!("Also remove {files}?"));
                Sheet::yes_or_no(r, title, body, "remove")
            }
            Stage::Removing(removal, _) => Sheet {
                title: title(format!("Removing {} …", removal.name())),
                body: what_goes(r, removal, width),
                ..Sheet::default()
            },
            Stage::Done(removed) => {
                let title = title(format!("Removed {}", removed.removal.name()));
                let mut sheet = Sheet::page(r, title, Vec::new());
                if let Some(command) = &removed.restore {
                    sheet.body = r.labelled("restore", r.styled(Role::Accent, command), width);
                    let copy = r.hint_as(Action::Copy, "copy the command");
                    sheet.hints.insert(0, copy);
                }
                let archive = r.muted(relative_path(&self.repo, &removed.archive));
                sheet.body.extend(r.labelled("archive", archive, width));
                sheet
            }
            Stage::Failed(error) => {
                Sheet::page(r, title("Not removed".into()), r.error(error, width))
            }
        }
    }
}

impl Screen for Remove {
    fn draw(&self, r: &Renderer, canvas: &mut Canvas) {
        let width = canvas.text_width(NARROW);
        canvas.dialog(r, self.sheet(r, width), width);
    }

    fn key(&mut self, key: Key, cx: &mut Context) -> Step {
        use Action::{Confirm, No, Quit, Yes};
        match (&self.stage, key.action) {
            (Stage::Done(_), Some(Quit)) => return Step::Quit,
            (_, Some(No | Quit)) => return Step::Close,
            (Stage::Refused(_) | Stage::Done(_) | Stage::Failed(_), Some(Confirm)) => {
                return Step::Close;
            }
            (Stage::Asking(removal), Some(Yes | Confirm)) if !removal.ignored.is_empty() => {
                self.stage = Stage::AskingAboutIgnored(removal.clone());
            }
            (Stage::Asking(removal), Some(Yes | Confirm))
            | (Stage::AskingAboutIgnored(removal), Some(Yes)) => {
                self.stage = self.remove(cx, removal);
            }
            (Stage::Done(removed), _) if key.pane_action == Some(Action::Copy) => {
                if let Some(command) = &removed.restore {
                    cx.copy(command.clone());
                    return Step::Close;
                }
            }
            _ => return Step::Unhandled,
        }
        Step::Stay
    }

    fn update(&mut self, cx: &mut Context) -> Step {
        let next = match &self.stage {
            Stage::Planning(plan) => plan.take().map(|plan| match plan {
                Ok(removal) if removal.hazards.is_empty() => Stage::Asking(removal),
                Ok(removal) => Stage::Refused(removal),
                Err(error) => Stage::Failed(error),
            }),
            Stage::Removing(_, removed) => {
                let removed = removed.take();
                removed.map(|removed| removed.map_or_else(Stage::Failed, Stage::Done))
            }
            _ => None,
        };
        if let Some(next) = next {
            // Keys must not pass over a refusal, or agree to files that nobody has seen.
            match &next {
                Stage::Asking(removal) if removal.ignored.is_empty() => {}
                Stage::Done(_) => {}
                _ => cx.refuse_typed_ahead(),
            }
            self.stage = next;
        }
        Step::Stay
    }

    /// A yes that is typed during the check waits for its result. A no takes that yes back.
    fn intake(&self, key: Option<Key>, _: &Context) -> Intake {
        match (&self.stage, key.and_then(|key| key.action)) {
            (Stage::Planning(_), Some(Action::Cancel | Action::No)) => Intake::Instead,
            (Stage::Planning(_), Some(Action::Quit)) => Intake::InTurn,
            (Stage::Planning(_) | Stage::Removing(..), _) => Intake::Later,
            _ => Intake::InTurn,
        }
    }

    fn on_quit(&self) -> OnQuit {
        match self.stage {
            Stage::Removing(..) => OnQuit::Refuse("Wait for the removal to end"),
            _ => OnQuit::AskIfNeeded,
        }
    }
}

fn what_goes(r: &Renderer, removal: &Removal, width: usize) -> Vec<Text> {
    let mut branch = vec![r.strong(removal.branch.as_deref().unwrap_or("none"))];
    if let Some(tip) = &removal.tip {
        branch.push(r.muted(format!("at {}", short(tip))));
    }
    let mut lines = r.labelled("branch", spaced(branch), width);
    if let Some(path) = &removal.worktree {
        lines.extend(r.labelled("worktree", r.strong(path.to_string_lossy()), width));
    }
    let caches = removal.caches.iter().map(|cache| r.muted(cache));
    lines.extend(r.labelled_list("caches", caches, width));
    lines.extend(ignored(r, removal, width));
    lines
}

fn ignored(r: &Renderer, removal: &Removal, width: usize) -> Vec<Text> {
    let files = removal.ignored.iter();
    r.labelled_list(
        "ignored",
        files.map(|it| r.styled(Role::Caution, it)),
        width,
    )
}
