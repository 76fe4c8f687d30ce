//! What a checkout's row says of its agents.

use donedeck_widgets::Role;
use ratatui::text::Span;

use crate::model::{AgentState, CheckoutState, Crew, opening};
use crate::text::headline;
use crate::tui::render::{Renderer, Text};

/// The reason of a row, between the fate of a message and what an idle agent said last.
pub fn around_reason(
    r: &Renderer,
    checkout: &CheckoutState,
    reason: Span<'static>,
) -> Vec<Span<'static>> {
    let Some(crew) = checkout.crew.ready() else {
        return vec![reason];
    };
    let idle = crew
        .latest()
        .filter(|agent| agent.state == AgentState::Idle);
    let said = idle.map(|agent| match &agent.last_message {
        Some(message) => format!("{}: {}", agent.kind.name(), opening(headline(message))),
        None => format!("{} is idle", agent.kind.name()),
    });
    let parts = [
        delivery(r, crew),
        Some(reason),
        said.map(|said| r.muted(said)),
    ];
    parts
        .into_iter()
        .flatten()
        .filter(|part| part.width() > 0)
        .collect()
}

pub fn detail_lines(r: &Renderer, checkout: &CheckoutState, width: usize) -> Vec<Text> {
    let mut lines = Vec::new();
    for agent in checkout.agents() {
        let state = format!("{} is {}", agent.kind.name(), agent.state);
        let mut parts = vec![r.plain(state), r.muted(r.ago(agent.since))];
        parts.extend(
            agent
                .last_message
                .as_deref()
                .map(|it| r.plain(opening(headline(it)))),
        );
        lines.push(r.dotted(parts));
    }
    lines.extend(
        checkout
            .crew
            .ready()
            .and_then(|crew| delivery(r, crew))
            .map(Text::from),
    );
    r.labelled_list("agent", lines, width)
}

fn delivery(r: &Renderer, crew: &Crew) -> Option<Span<'static>> {
    match crew.undelivered() {
        _ if crew.messages.is_empty() => None,
        0 => Some(r.styled(Role::Good, "message arrived")),
        _ => Some(r.styled(Role::Doubt, "message waits")),
    }
}
