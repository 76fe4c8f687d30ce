//! Sends a message to a checkout's agent.

use std::sync::{Arc, OnceLock};

use donedeck_widgets::Role;

use super::form::{Entry, Form, FormKind, Submitted, save};
use crate::model::{Agent, Pane};
use crate::ops;
use crate::tui::dialogs::Paste;
use crate::tui::jobs::agents;
use crate::tui::render::{Renderer, Text, as_written};
use crate::tui::screen::Step;
use crate::tui::shared::{Context, Subject};

pub struct Tell {
    /// As it was when the form opened, so that its last message stays put.
    agent: Option<Agent>,
    /// Set once the message is kept, if pasting it would spare a wait.
    to_paste: Arc<OnceLock<(Pane, String)>>,
}

impl Tell {
    /// `agent` is the one that the person means, if not simply the checkout's.
    pub fn open(cx: &mut Context, subject: Subject, agent: Option<Agent>) -> Step {
        let of_checkout = || {
            cx.find(&subject.checkout)?
                .checkout
                .crew
                .ready()?
                .latest()
                .cloned()
        };
        let agent = agent.or_else(of_checkout);
        if let Some(agent) = &agent {
            agents::mark_seen(cx, agent);
        }
        let to_paste = Arc::default();
        Step::open(Form::new(cx, subject, Self { agent, to_paste }))
    }
}

impl FormKind for Tell {
    const TITLE: &'static str = "Tell the agent";
    const VERB: &'static str = "send";

    fn body(&self, entry: &Entry, r: &Renderer, width: usize) -> Vec<Text> {
        let Some(agent) = &self.agent else {
            let note = "No agent runs there now. The message will wait for the next one.";
            return r.paragraph(Role::Muted, note, width);
        };
        let mut lines = as_written(
            r,
            Role::Strong,
            agent.last_message.as_deref().unwrap_or_default(),
            width,
        );
        let place = r.cx.find(&entry.subject.checkout);
        let mut running = place.iter().flat_map(|place| place.checkout.agents());
        let name = agent.kind.name();
        let state = match running.find(|it| it.id == agent.id) {
            Some(now) => format!("{name} is {} · {}", now.state, r.ago(now.since)),
            None => format!("{name} has left. The message will wait for the next agent."),
        };
        lines.extend(r.paragraph(Role::Muted, state, width));
        lines
    }

    fn submit(&self, entry: Entry, cx: &mut Context) -> Submitted {
        let (text, to_paste) = (entry.fields[0].clone(), Arc::clone(&self.to_paste));
        let write = |entry: Entry| {
            ops::tell(
                &entry.subject.checkout,
                &entry.fields[0],
                &ops::author_of_process(),
            )
        };
        save(cx, entry, write, move |cx, _, told| match told.paste_into {
            Some(pane) => _ = to_paste.set((pane, text)),
            None => cx.say(Role::Good, told.to_string()),
        })
    }

    fn after_saving(&self, cx: &mut Context) -> Step {
        match self.to_paste.get().cloned() {
            Some((pane, text)) => Step::open(Paste::new(cx, pane, text)).in_place(),
            None => Step::Close,
        }
    }
}
