//! Small things that a key has done about an agent.

use donedeck_widgets::Role;

use crate::error::{Error, Result};
use crate::model::{Agent, Pane, Prompt};
use crate::ops;
use crate::tui::shared::{Context, Place};

pub fn mark_seen(cx: &mut Context, agent: &Agent) {
    if agent.unseen_message().is_some() {
        let (id, since) = (agent.id.clone(), agent.since);
        cx.spawn_then(move || ops::mark_seen(&id, since), Context::report);
    }
}

/// Goes to the terminal of the agent that the person most likely wants in this checkout.
pub fn go_to_agent_in(cx: &mut Context, place: &Place) {
    let latest = place.checkout.crew.ready().and_then(|crew| crew.latest());
    match (place.checkout.prompts().first(), latest) {
        (Some(prompt), _) => leave_to_terminal(cx, prompt),
        (None, Some(agent)) => go_to(cx, agent),
        (None, None) => cx.say(
            Role::Text,
            format!("No agent runs in {}", cx.name_of(place.id())),
        ),
    }
}

pub fn go_to(cx: &mut Context, agent: &Agent) {
    if agent.pane.is_some() {
        mark_seen(cx, agent);
    }
    let pane = agent.pane.clone();
    cx.spawn_then(move || go(pane.as_ref()), report_arrival);
}

/// A prompt whose dialog is hidden is handed back first, or there would be nothing to see there.
pub fn leave_to_terminal(cx: &mut Context, prompt: &Prompt) {
    let (id, pane) = (prompt.id.clone(), prompt.pane.clone());
    match (prompt.hides_dialog, pane) {
        (true, None) => {
            cx.spawn_then(
                move || ops::hand_back(&id),
                |cx, handed| match handed {
                    Ok(()) => cx.say(Role::Good, "Handed back to the agent"),
                    Err(error) => cx.complain(error),
                },
            );
        }
        (true, pane) => {
            cx.spawn_then(
                move || ops::hand_back(&id).and_then(|()| go(pane.as_ref())),
                report_arrival,
            );
        }
        (false, pane) => _ = cx.spawn_then(move || go(pane.as_ref()), report_arrival),
    }
}

fn go(pane: Option<&Pane>) -> Result<Option<String>> {
    let unknown = || {
        Error::missing("no tmux pane is known for this agent").hint("go to its terminal yourself")
    };
    ops::go_to_pane(pane.ok_or_else(unknown)?)
}

fn report_arrival(cx: &mut Context, gone: Result<Option<String>>) {
    match gone {
        Ok(None) => {}
        Ok(Some(command)) => cx.say(
            Role::Text,
            format!("Its pane is selected. To see it: {command}"),
        ),
        Err(error) => cx.complain(error),
    }
}
