//! Verifies a checkout when its agent has gone idle on untested content, if the person has agreed.

use std::collections::HashMap;

use super::run::{self, Verify};
use crate::model::{AgentState, CheckResult, CheckoutId, CheckoutState, Load, State, Time};
use crate::ops::Checkout;
use crate::tui::shared::{Context, Pending, Routine};

#[derive(Default)]
pub struct AutoVerify {
    /// The end of a turn that was last looked at in each checkout. Each gets one run at most.
    handled: HashMap<CheckoutId, Time>,
    stage: Stage,
}

#[derive(Default)]
enum Stage {
    #[default]
    Free,
    /// The git config is being read. It is read anew each time, so that consent can be withdrawn.
    Asking(CheckoutId, Pending<bool>),
    Running(CheckoutId),
}

impl Routine for AutoVerify {
    fn update(&mut self, cx: &mut Context) {
        match &self.stage {
            Stage::Free => {}
            Stage::Asking(checkout, consent) => {
                let Some(has_agreed) = consent.take() else {
                    return;
                };
                let is_still_due = cx
                    .find(checkout)
                    .is_some_and(|it| idle_and_untested(&it.checkout).is_some());
                if has_agreed && is_still_due && start_quietly(cx, checkout) {
                    self.stage = Stage::Running(checkout.clone());
                    return;
                }
            }
            Stage::Running(checkout) if cx.runs.is_running(checkout) => return,
            Stage::Running(_) => {}
        }
        self.stage = self.next(cx);
    }
}

impl AutoVerify {
    fn next(&mut self, cx: &mut Context) -> Stage {
        let due = cx.workspace().checkouts().find_map(|(_, checkout)| {
            let since = idle_and_untested(checkout)?;
            let is_new = self.handled.get(&checkout.id) != Some(&since);
            (is_new && !cx.runs.is_running(&checkout.id)).then(|| (checkout.id.clone(), since))
        });
        let Some((checkout, since)) = due else {
            return Stage::Free;
        };
        self.handled.insert(checkout.clone(), since);
        let root = checkout.clone();
        let has_agreed =
            move || Checkout::open(&root).is_ok_and(|it| it.repo.verifies_automatically());
        Stage::Asking(checkout, cx.spawn(has_agreed))
    }
}

/// Since when every agent there has been idle, if a run is owed on work of the checkout's own.
fn idle_and_untested(checkout: &CheckoutState) -> Option<Time> {
    let agents = checkout.agents();
    let since = agents.iter().map(|agent| agent.since).max()?;
    let are_idle = agents.iter().all(|agent| agent.state == AgentState::Idle);
    let has_work = match checkout.summary.as_ref()?.state {
        State::Missing | State::Stuck | State::Unknown | State::Empty | State::Landed => false,
        State::Trunk => checkout.dirty == Load::Ready(true),
        _ => true,
    };
    let owes_run = checkout.checks.iter().any(CheckResult::only_owes_a_run);
    let has_command = matches!(checkout.verify_command, Load::Ready(Some(_)));
    (are_idle && has_work && owes_run && has_command).then_some(since)
}

/// Its output does not take room on the screen, since nobody has asked to see it.
fn start_quietly(cx: &mut Context, checkout: &CheckoutId) -> bool {
    let started = run::start(cx, checkout, Verify { command: None }).is_ok();
    if let Some(log) = cx.runs.get_mut(checkout).filter(|_| started) {
        log.prominent = false;
    }
    started
}
