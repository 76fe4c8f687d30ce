//! What the keys do that are about the current checkout or the whole cockpit, and not one row.

use donedeck_widgets::Role;

use super::row::Row;
use crate::config::{Action, OwnCommand};
use crate::model::{CheckoutState, Load};
use crate::tui::dialogs::{Help, History, Land, Notice, Output, Sweep, forms};
use crate::tui::jobs::{agents, forge, run};
use crate::tui::programs::{self, Target};
use crate::tui::screen::Step;
use crate::tui::shared::{Context, Effect, Purpose, Subject};

/// `row` is the selected one, which had no use for the action.
pub fn act(action: Action, row: Option<&dyn Row>, cx: &mut Context) -> Step {
    let current = cx.current().id().clone();
    match action {
        Action::Accept
        | Action::Ask
        | Action::Land
        | Action::Start
        | Action::Finish
        | Action::Verify
        | Action::VerifyWith => {
            // The person means that branch, and the current checkout is another.
            return match row.and_then(Row::branch_without_worktree) {
                Some(branch) => {
                    let text = format!("{branch} is not checked out, so nothing was done.");
                    Step::open(Notice::new("No worktree", text))
                }
                None => act_on_checkout(action, cx),
            };
        }
        Action::Tell | Action::Terminal => return reach_agent(action, row, cx),
        Action::Help => return Step::open(Help::Board),
        Action::History => return Step::open(History::new(cx, current)),
        Action::Sweep => {
            let repo = cx.current().repo.clone();
            return Step::open(Sweep::new(cx, repo));
        }
        Action::Output => return show_output(cx),
        Action::Quit => return Step::Quit,
        Action::Shell => {
            let target = target(row, cx);
            cx.lend_terminal(move || programs::shell(&target), Context::report);
        }
        Action::Reread => {
            cx.say(Role::Text, "Reading everything again");
            cx.request(Effect::Reread);
        }
        Action::Fetch => forge::fetch(cx),
        Action::Switch => {
            let name = cx.name_of(&current);
            cx.say(Role::Text, format!("The current checkout is {name}"));
        }
        _ => cx.say(Role::Text, why_not(action)),
    }
    Step::Stay
}

fn act_on_checkout(action: Action, cx: &mut Context) -> Step {
    let checkout = cx.current().checkout.clone();
    let purpose = match action {
        Action::Accept => return forms::accept(cx, &checkout, None),
        Action::Ask => Purpose::Ask,
        Action::Start => Purpose::Start,
        _ if cx.runs.is_running(&checkout.id) => {
            let key = cx.config.keys.label(Action::Back);
            cx.say(Role::Caution, format!("A run is under way; {key} stops it"));
            return Step::Stay;
        }
        Action::Land => {
            let place = cx.current().clone();
            return Step::open(Land::new(cx, &place, None));
        }
        Action::Finish => Purpose::Finish,
        Action::Verify if lacks_command(&checkout) => Purpose::Command,
        Action::Verify => {
            let started = run::start(cx, &checkout.id, run::Verify { command: None });
            cx.report(started);
            return Step::Stay;
        }
        _ => Purpose::Verify,
    };
    forms::open(cx, Subject::new(&checkout.id, purpose))
}

/// The agent is that of the selected row's checkout, if the row has one.
fn reach_agent(action: Action, row: Option<&dyn Row>, cx: &mut Context) -> Step {
    if let Some(branch) = row.and_then(Row::branch_without_worktree) {
        cx.say(
            Role::Text,
            format!("{branch} is not checked out, so it has no agent"),
        );
        return Step::Stay;
    }
    let place = row
        .and_then(Row::place)
        .unwrap_or_else(|| cx.current().clone());
    if action == Action::Tell {
        return forms::open(cx, Subject::new(place.id(), Purpose::Tell));
    }
    agents::go_to_agent_in(cx, &place);
    Step::Stay
}

/// Whether the person has yet to say which command verifies this checkout.
fn lacks_command(checkout: &CheckoutState) -> bool {
    let is_agents = checkout
        .checks
        .iter()
        .any(|it| it.agents_command().is_some());
    is_agents || checkout.verify_command == Load::Ready(None)
}

fn show_output(cx: &mut Context) -> Step {
    let checkout = cx.current().checkout.clone();
    if cx.runs.get(&checkout.id).is_some() || checkout.last_run.is_some() {
        return Step::open(Output(checkout.id.clone()));
    }
    let name = cx.name_of(&checkout.id);
    cx.say(Role::Text, format!("Nothing has run yet in {name}"));
    Step::Stay
}

pub fn run_own_command(own: OwnCommand, row: Option<&dyn Row>, cx: &mut Context) {
    let target = target(row, cx);
    let command = move || programs::own_command(&own, &target);
    cx.lend_terminal(command, Context::report);
}

fn target(row: Option<&dyn Row>, cx: &Context) -> Target {
    let current = cx.current();
    row.and_then(Row::target).unwrap_or_else(|| Target {
        checkout: current.id().to_path_buf(),
        branch: current.checkout.branch().map(Into::into),
        pull: current.pull().cloned(),
    })
}

fn why_not(action: Action) -> &'static str {
    match action {
        Action::Remove => {
            "Only a worktree, a draft or a branch other than the trunk can be removed"
        }
        Action::Edit => "This row has no file to open",
        Action::Browse => "This row has no pull request with an address",
        Action::Copy => "This row has nothing to copy",
        Action::Open | Action::Detail => "Nothing is selected",
        _ => "That key does nothing on this row",
    }
}
