//! Says what a landing would do, carries it out with its run in sight, and offers the next step.

use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};

use donedeck_widgets::Role;

use super::{Output, Remove};
use crate::config::Action;
use crate::error::{Error, Result};
use crate::model::{CheckoutId, Landed, Landing, LandingEnd, Progress, RepoState, Status};
use crate::ops::{self, Checkout, Consent, LandRequest, Stop};
use crate::repo::Terminal;
use crate::text::{count, short};
use crate::tui::input::Key;
use crate::tui::jobs::run::{self, RunKind};
use crate::tui::programs;
use crate::tui::render::{Renderer, Text, marks, output};
use crate::tui::screen::{Canvas, Intake, NARROW, Screen, Sheet, Step, WIDE};
use crate::tui::shared::{Context, Ending, Pending, Place, RunLog, foothold};

/// The rows of the screen that a run's output leaves to the rest of the dialog.
const ROWS_BESIDE_OUTPUT: usize = 10;
const MOST_LINES_OF_OUTPUT: usize = 16;

pub struct Land {
    repo: Arc<RepoState>,
    checkout: CheckoutId,
    stage: Stage,
}

enum Stage {
    Planning(Pending<Result<Landing>>),
    Unplanned(Error),
    Refused(Landing),
    NotReady(Landing),
    Asking(Landing, Consent),
    Landing(Receiver<Landed>),
    /// The run's log says why.
    NotLanded,
    Done(Landed),
}

impl Land {
    /// `shown` is the fingerprint of the content that a review showed. Nothing else lands then.
    pub fn new(cx: &mut Context, place: &Place, shown: Option<String>) -> Self {
        let (from, root) = (foothold(&place.repo), place.id().clone());
        let plan = cx.spawn(move || {
            let plan = ops::plan_landing(&Checkout::open(&from)?, &root, false)?;
            match shown {
                Some(shown) => ops::only_if_shown(plan, &shown),
                None => Ok(plan),
            }
        });
        Self {
            repo: place.repo.clone(),
            checkout: place.id().clone(),
            stage: Stage::Planning(plan),
        }
    }

    fn land(&self, cx: &mut Context, plan: Landing, consent: Consent) -> Stage {
        let (landed, receiver) = mpsc::channel();
        let job = LandJob {
            repo: self.repo.clone(),
            plan,
            consent,
            landed,
        };
        match run::start(cx, &self.checkout, job) {
            Ok(()) => Stage::Landing(receiver),
            Err(error) => Stage::Unplanned(error),
        }
    }

    /// Neither the main working tree nor the one that the cockpit runs in can be removed.
    fn offers_removal(&self) -> bool {
        let linked = self.repo.worktrees.ready().map(|it| &it.linked);
        linked.is_some_and(|it| it.contains_key(&*self.checkout))
            && self.checkout != self.repo.opened.id
    }

    fn address_of_request(&self) -> Option<String> {
        match &self.stage {
            Stage::Refused(plan) | Stage::NotReady(plan) | Stage::Asking(plan, _) => {
                plan.open_pull.as_ref()?.url.clone()
            }
            _ => None,
        }
    }

    fn sheet(&self, r: &Renderer, width: usize, height: usize) -> Sheet {
        let name = r.cx.name_of(&self.checkout);
        let title = |text: String| r.strong(text);
        match &self.stage {
            Stage::Planning(_) => {
                let body = r.paragraph(Role::Muted, format!("… checking {name}"), width);
                Sheet::page(r, title("Land".into()), body)
            }
            Stage::Unplanned(error) => Sheet::page(
                r,
                title(format!("Cannot land {name}")),
                r.error(error, width),
            ),
            Stage::Refused(plan) => {
                let mut body = flagged(r, Status::Fail, &plan.hazards, width);
                body.extend(request(r, plan, width));
                Sheet::page(r, title(format!("Cannot land {name}")), body)
            }
            Stage::NotReady(plan) => {
                let mut body = flagged(r, Status::Queued, plan.not_ready.as_slice(), width);
                body.extend(request(r, plan, width));
                let mut sheet = Sheet::page(r, title(format!("Cannot land {name} yet")), body);
                sheet
                    .hints
                    .insert(0, r.hint_as(Action::Land, "land anyway"));
                sheet
            }
            Stage::Asking(plan, consent) => {
                let (anyway, yes) = match consent {
                    Consent::Plain => ("", "land"),
                    Consent::DespiteObjection => (" anyway", "land anyway"),
                };
                let title = title(format!("Land {name} on {}{anyway}?", plan.trunk));
                Sheet::yes_or_no(r, title, steps(r, plan, width), yes)
            }
            Stage::Landing(_) | Stage::NotLanded => self.run_sheet(r, width, height),
            Stage::Done(landed) => {
                let title = title(format!("Landed {name} on {}", landed.trunk));
                let mut sheet = Sheet::page(r, title, what_landed(r, landed, width));
                sheet
                    .hints
                    .insert(0, r.hint_as(Action::Copy, "copy the command"));
                if self.offers_removal() {
                    sheet
                        .hints
                        .insert(0, r.hint_as(Action::Remove, "remove the worktree"));
                }
                sheet
            }
        }
    }

    fn run_sheet(&self, r: &Renderer, width: usize, height: usize) -> Sheet {
        let Some(log) = r.cx.runs.get(&self.checkout) else {
            return Sheet::page(r, r.strong("Not landed"), Vec::new());
        };
        let room = height.saturating_sub(ROWS_BESIDE_OUTPUT);
        let body = output::last_lines(r, log, width, room.clamp(3, MOST_LINES_OF_OUTPUT));
        let mut sheet = Sheet::page(r, output::title(r, &self.checkout, log), body);
        if log.is_running() {
            sheet.hints = vec![
                r.hint_as(Action::Confirm, "go on in the background"),
                r.hint_as(Action::Cancel, "stop"),
            ];
        } else {
            sheet
                .hints
                .insert(0, r.hint_as(Action::Output, "all of the output"));
        }
        sheet
    }
}

impl Screen for Land {
    fn draw(&self, r: &Renderer, canvas: &mut Canvas) {
        let width = canvas.text_width(match self.stage {
            Stage::Landing(_) | Stage::NotLanded => WIDE,
            _ => NARROW,
        });
        let mut sheet = self.sheet(r, width, canvas.area.height.into());
        if self.address_of_request().is_some() {
            let before_closing = sheet.hints.len() - 1;
            let browse = r.hint_as(Action::Browse, "open the request");
            sheet.hints.insert(before_closing, browse);
        }
        canvas.dialog(r, sheet, width);
    }

    fn key(&mut self, key: Key, cx: &mut Context) -> Step {
        use Action::{Browse, Cancel, Confirm, Copy, No, Quit, Yes};
        if let (Some(address), Some(Browse)) = (self.address_of_request(), key.pane_action) {
            programs::browse_in_background(cx, address);
            return Step::Close;
        }
        match (&self.stage, key.action, key.pane_action) {
            (Stage::Landing(_), Some(Cancel), _) => {
                if let Some(log) = cx.runs.get_mut(&self.checkout) {
                    log.stop();
                }
            }
            (Stage::Asking(plan, consent @ Consent::Plain), Some(Yes | Confirm), _)
            | (Stage::Asking(plan, consent), Some(Yes), _) => {
                self.stage = self.land(cx, plan.clone(), *consent);
            }
            (Stage::Asking(..), Some(Confirm), _) => {}
            (Stage::NotReady(plan), _, Some(Action::Land)) => {
                self.stage = Stage::Asking(plan.clone(), Consent::DespiteObjection);
                cx.refuse_typed_ahead();
            }
            (Stage::NotLanded, _, Some(Action::Output)) => {
                return Step::open(Output(self.checkout.clone()));
            }
            (Stage::Done(_), _, Some(Action::Remove)) if self.offers_removal() => {
                let path = self.checkout.to_string_lossy().into();
                return Step::Replace(Box::new(Remove::new(cx, self.repo.clone(), path)));
            }
            (Stage::Done(landed), _, Some(Copy)) => cx.copy(landed.undo.clone()),
            (_, Some(No | Quit | Confirm), _) => return Step::Close,
            _ => return Step::Unhandled,
        }
        Step::Stay
    }

    fn update(&mut self, cx: &mut Context) -> Step {
        let next = match &self.stage {
            Stage::Planning(plan) => plan.take().map(|plan| match plan {
                Ok(plan) if !plan.hazards.is_empty() => Stage::Refused(plan),
                Ok(plan) if plan.not_ready.is_some() => Stage::NotReady(plan),
                Ok(plan) => Stage::Asking(plan, Consent::Plain),
                Err(error) => Stage::Unplanned(error),
            }),
            Stage::Landing(landed) if !cx.runs.is_running(&self.checkout) => {
                Some(landed.try_recv().map_or(Stage::NotLanded, Stage::Done))
            }
            _ => None,
        };
        if let Some(next) = next {
            // Keys must not pass over a refusal, or over an open request that nobody has seen.
            match &next {
                Stage::Asking(plan, _) if plan.open_pull.is_none() => {}
                Stage::Done(_) => {}
                _ => cx.refuse_typed_ahead(),
            }
            self.stage = next;
        }
        Step::Stay
    }

    /// A yes that is typed during the check waits for its result. A no takes that yes back.
    fn intake(&self, key: Option<Key>, _: &Context) -> Intake {
        use Action::{Cancel, Confirm, No, Quit};
        match (&self.stage, key.and_then(|key| key.action)) {
            (Stage::Planning(_), Some(Cancel | No)) => Intake::Instead,
            (Stage::Landing(_), Some(Cancel | Confirm | Quit)) => Intake::Instead,
            (Stage::Planning(_), Some(Quit)) => Intake::InTurn,
            (Stage::Planning(_) | Stage::Landing(_), _) => Intake::Later,
            _ => Intake::InTurn,
        }
    }
}

fn flagged(r: &Renderer, status: Status, reasons: &[String], width: usize) -> Vec<Text> {
    let lines = |reason| r.flagged(status, r.plain(reason), width);
    reasons.iter().flat_map(lines).collect()
}

fn request(r: &Renderer, plan: &Landing, width: usize) -> Vec<Text> {
    let Some(pull) = &plan.open_pull else {
        return Vec::new();
    };
    let mut lines = vec![Text::default()];
    lines.extend(r.labelled("request", marks::pull(r, pull), width));
    let warning = "This pull request is open. Landing here does not merge it on the forge.";
    lines.extend(r.paragraph(Role::Caution, warning, width));
    lines
}

fn steps(r: &Renderer, plan: &Landing, width: usize) -> Vec<Text> {
    let (trunk, commits) = (&plan.trunk, count(plan.commits, "commit"));
    let work = [
        r.plain(commits),
        r.muted(format!("up to {}", short(&plan.tip))),
    ];
    let mut lines = r.labelled("work", r.dotted(work), width);
    if plan.behind > 0 {
        let merge = format!("{} of {trunk} into it", count(plan.behind, "commit"));
        lines.extend(r.labelled("merge", r.plain(merge), width));
    }
    let run = match (&plan.not_ready, &plan.run) {
        (Some(_), _) => r.styled(Role::Caution, "nothing is run"),
        (None, Some(command)) => r.styled(Role::Accent, command),
        (None, None) => r.marked(Status::Pass, "this content has passed"),
    };
    lines.extend(r.labelled("verify", run, width));
    let gets = format!("{trunk} moves by {}; nothing is pushed", plan.by);
    lines.extend(r.labelled("land", r.plain(gets), width));
    if plan.not_ready.is_some() {
        lines.push(Text::default());
        lines.extend(flagged(r, Status::Queued, plan.not_ready.as_slice(), width));
        lines.extend(r.paragraph(Role::Muted, "The history records what is owed.", width));
    }
    lines.extend(request(r, plan, width));
    lines
}

fn what_landed(r: &Renderer, landed: &Landed, width: usize) -> Vec<Text> {
    let range = format!("{}..{}", short(&landed.from), short(&landed.to));
    let by = [
        r.marked(Status::Pass, format!("by {}", landed.by)),
        r.muted(range),
    ];
    let mut lines = r.labelled("landed", r.dotted(by), width);
    let owed = landed.owed.iter().map(|it| r.styled(Role::Caution, it));
    lines.extend(r.labelled_list("owed", owed, width));
    lines.extend(r.labelled("undo", r.styled(Role::Accent, &landed.undo), width));
    lines
}

/// It goes on when the dialog is closed, so its log has all that the dialog would say.
struct LandJob {
    repo: Arc<RepoState>,
    plan: Landing,
    consent: Consent,
    landed: Sender<Landed>,
}

impl RunKind for LandJob {
    type Output = LandingEnd;
    const NAME: &'static str = "land";

    /// It is recorded where the person sits, since the worktree may be removed next.
    fn work(
        &self,
        _: &Checkout,
        stop: &Stop,
        progress: &mut dyn FnMut(Progress),
    ) -> Result<LandingEnd> {
        let request = LandRequest {
            consent: self.consent,
            note: None,
            terminal: Terminal::Withheld,
        };
        let seat = Checkout::open(&foothold(&self.repo))?;
        let end = ops::land(&seat, &self.plan, &request, stop, progress)?;
        if let LandingEnd::Landed(landed) = &end {
            self.landed.send(landed.clone()).ok();
        }
        Ok(end)
    }

    fn sum_up(end: &LandingEnd, log: &mut RunLog) -> Ending {
        match end {
            LandingEnd::Landed(Landed {
                trunk, by, undo, ..
            }) => {
                log.push(Role::Good, format!("✓ landed on {trunk} by {by}"));
                log.push(Role::Muted, format!("to undo: {undo}"));
                Ending::new(Status::Pass, "landed")
            }
            LandingEnd::Failed { .. } => {
                let line =
                    "The trunk has not moved. The branch is up to date, for its agent to mend.";
                log.push(Role::Caution, line.to_owned());
                Ending::passed_if(false)
            }
        }
    }
}
