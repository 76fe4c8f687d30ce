//! Agents' own prompts, what they said as they went idle, and messages that have not reached them.

use std::rc::Rc;

use donedeck_widgets::{Cells, Role};

use super::entry::{Entry, Rank, cells, summed_up};
use crate::config::Action;
use crate::model::{Agent, AgentState, Delivery, Message, Prompt, PromptKind, opening};
use crate::roster::Roster;
use crate::text::headline;
use crate::tui::board::plain_rows::UnreadRow;
use crate::tui::board::row::{Detail, Filter, Row, RowAction, RowId};
use crate::tui::dialogs::{Paste, forms, open_prompt};
use crate::tui::jobs::agents;
use crate::tui::render::{Renderer, Text, as_written, prompt as shown, spaced};
use crate::tui::screen::Step;
use crate::tui::shared::{Context, Place, Purpose, Subject};

pub fn add(cx: &Context, entries: &mut Vec<Entry>) {
    let mut failures = cx
        .workspace()
        .checkouts()
        .filter_map(|(_, it)| it.crew.failure());
    entries.extend(
        failures
            .next()
            .map(|why| Entry::new(Rank::Broken, UnreadRow(why.to_string()))),
    );
    for place in cx.places() {
        let Some(crew) = place.checkout.crew.ready() else {
            continue;
        };
        let name = || cx.name_of(place.id());
        for prompt in &crew.prompts {
            entries.push(Entry {
                rank: if place.is_opened() {
                    Rank::WaitingHere
                } else {
                    Rank::Waiting
                },
                since: Some(prompt.since),
                notice: Some(format!("{}: {}", name(), prompt.headline())),
                row: Rc::new(PromptRow {
                    place: place.clone(),
                    prompt: prompt.clone(),
                }),
            });
        }
        for agent in &crew.agents {
            if let Some(message) = agent.unseen_message() {
                entries.push(Entry {
                    rank: Rank::Aside,
                    since: Some(agent.since),
                    notice: Some(format!("{}: {}", name(), opening(headline(message)))),
                    row: Rc::new(IdleRow {
                        place: place.clone(),
                        agent: agent.clone(),
                    }),
                });
            }
        }
        for message in crew
            .messages
            .iter()
            .filter(|it| it.delivery == Delivery::Waiting)
        {
            let row = MessageRow {
                place: place.clone(),
                message: message.clone(),
            };
            entries.push(Entry {
                since: Some(message.sent_at),
                ..Entry::new(Rank::Aside, row)
            });
        }
    }
}

struct PromptRow {
    place: Place,
    prompt: Prompt,
}

impl Row for PromptRow {
    /// The same as that of the draft which stays if the prompt goes.
    fn id(&self) -> RowId {
        let id = self.prompt.id.clone();
        let purpose = match self.prompt.request.kind {
            PromptKind::Question => Purpose::Reply(id, 0),
            PromptKind::Permission | PromptKind::Plan => Purpose::Deny(id),
        };
        RowId::of(Subject::new(self.place.id(), purpose))
    }

    fn cells(&self, r: &Renderer) -> Cells<'static> {
        let wish = r.styled(Role::Caution, format!("{}:", self.prompt.wish()));
        let text = spaced([wish, r.plain(opening(&self.prompt.request.text))]);
        cells(r, r.muted(r.age(self.prompt.since)), self.place.id(), text)
    }

    fn detail(&self, r: &Renderer, width: usize, height: usize) -> Detail {
        let mut lines = shown::lines(r, &self.prompt, width, height);
        let note = match (self.prompt.answerable, self.prompt.hides_dialog) {
            (false, _) => Some("It takes this answer only in its terminal."),
            (true, true) => Some("Its own dialog appears once you hand this back."),
            (true, false) => None,
        };
        if let Some(note) = note {
            lines.push(Text::default());
            lines.extend(r.paragraph(Role::Muted, note, width));
        }
        let name = r.muted(r.cx.name_of(self.place.id()));
        Detail::new(
            r.dotted([r.strong(self.prompt.wish()), name, r.muted(&self.prompt.id)]),
            lines,
        )
    }

    fn matches(&self, filter: &Filter, cx: &Context) -> bool {
        let (kind, name) = (
            self.prompt.request.kind.to_string(),
            cx.name_of(self.place.id()),
        );
        filter.finds(&kind, &[&self.prompt.headline(), &self.prompt.id, &name])
    }

    fn action(&self, action: Action, cx: &Context) -> Option<RowAction> {
        let (checkout, prompt) = (self.place.id().clone(), self.prompt.clone());
        match action {
            Action::Open | Action::Answer => {
                let hint = if prompt.answerable { "answer" } else { "read" };
                Some(RowAction::step(move |cx| open_prompt(cx, &checkout, prompt)).called(hint))
            }
            Action::Terminal => {
                let hint = shown::terminal_hint(&prompt)?;
                Some(RowAction::new(move |cx| agents::leave_to_terminal(cx, &prompt)).called(hint))
            }
            Action::Switch => RowAction::switch(&self.place, cx),
            Action::Copy => Some(RowAction::copy(prompt.request.text)),
            _ => None,
        }
    }

    fn place(&self) -> Option<Place> {
        Some(self.place.clone())
    }
}

/// An agent's last message, which may well be a question.
struct IdleRow {
    place: Place,
    agent: Agent,
}

impl IdleRow {
    fn message(&self) -> &str {
        self.agent.last_message.as_deref().unwrap_or_default()
    }

    fn title(&self) -> String {
        format!("{} says", self.agent.kind.name())
    }
}

impl Row for IdleRow {
    fn id(&self) -> RowId {
        RowId::of((&self.agent.id, self.agent.since))
    }

    fn cells(&self, r: &Renderer) -> Cells<'static> {
        let title = r.muted(format!("{}:", self.title()));
        let text = spaced([title].into_iter().chain(summed_up(r, self.message())));
        cells(r, r.muted(r.age(self.agent.since)), self.place.id(), text)
    }

    fn detail(&self, r: &Renderer, width: usize, _: usize) -> Detail {
        let name = r.muted(r.cx.name_of(self.place.id()));
        Detail::new(
            r.dotted([r.strong(self.title()), name]),
            as_written(r, Role::Text, self.message(), width),
        )
    }

    fn matches(&self, filter: &Filter, cx: &Context) -> bool {
        filter.finds(
            "idle",
            &[&self.title(), self.message(), &cx.name_of(self.place.id())],
        )
    }

    fn action(&self, action: Action, cx: &Context) -> Option<RowAction> {
        let (agent, subject) = (
            self.agent.clone(),
            Subject::new(self.place.id(), Purpose::Tell),
        );
        match action {
            Action::Open | Action::Answer | Action::Tell => Some(
                RowAction::step(|cx| forms::Tell::open(cx, subject, Some(agent))).called("reply"),
            ),
            Action::Remove => {
                Some(RowAction::new(move |cx| agents::mark_seen(cx, &agent)).called("dismiss"))
            }
            Action::Terminal if agent.pane.is_some() => {
                Some(RowAction::new(move |cx| agents::go_to(cx, &agent)))
            }
            Action::Switch => RowAction::switch(&self.place, cx),
            Action::Copy => Some(RowAction::copy(self.message())),
            _ => None,
        }
    }

    fn place(&self) -> Option<Place> {
        Some(self.place.clone())
    }
}

/// A message of the person's that waits for a turn.
struct MessageRow {
    place: Place,
    message: Message,
}

impl Row for MessageRow {
    fn id(&self) -> RowId {
        RowId::of((self.place.id(), self.message.sent_at))
    }

    fn cells(&self, r: &Renderer) -> Cells<'static> {
        let text = spaced([
            r.styled(Role::Doubt, "[not arrived]"),
            r.plain(opening(&self.message.text)),
        ]);
        cells(
            r,
            r.muted(r.age(self.message.sent_at)),
            self.place.id(),
            text,
        )
    }

    fn detail(&self, r: &Renderer, width: usize, _: usize) -> Detail {
        let mut lines = as_written(r, Role::Text, &self.message.text, width);
        lines.push(Text::default());
        lines.extend(r.paragraph(
            Role::Muted,
            "It arrives when an agent there begins or ends a turn.",
            width,
        ));
        let name = r.muted(r.cx.name_of(self.place.id()));
        Detail::new(r.dotted([r.strong("your message"), name]), lines)
    }

    fn matches(&self, filter: &Filter, cx: &Context) -> bool {
        filter.finds(
            "message",
            &[&self.message.text, &cx.name_of(self.place.id())],
        )
    }

    fn action(&self, action: Action, cx: &Context) -> Option<RowAction> {
        let (checkout, message) = (self.place.id().clone(), self.message.clone());
        match action {
            Action::Open => {
                let agent = self.place.checkout.crew.ready()?.latest()?;
                let pane = agent
                    .pane
                    .clone()
                    .filter(|_| agent.state == AgentState::Idle)?;
                Some(
                    RowAction::step(|cx| Step::open(Paste::new(cx, pane, message.text)))
                        .called("paste"),
                )
            }
            Action::Remove => {
                let withdraw = move |cx: &mut Context| {
                    let (root, text) = (checkout.clone(), message.text.clone());
                    cx.spawn_then(
                        move || Roster::of_person()?.withdraw(&root, &message),
                        move |cx, withdrawn| match withdrawn {
                            Ok(()) => {
                                keep_as_draft(cx, &Subject::new(&checkout, Purpose::Tell), text)
                            }
                            Err(error) => cx.complain(error),
                        },
                    );
                };
                Some(RowAction::new(withdraw).called("take back"))
            }
            Action::Switch => RowAction::switch(&self.place, cx),
            Action::Copy => Some(RowAction::copy(message.text)),
            _ => None,
        }
    }

    fn place(&self) -> Option<Place> {
        Some(self.place.clone())
    }
}

fn keep_as_draft(cx: &mut Context, subject: &Subject, text: String) {
    let repo = cx
        .find(&subject.checkout)
        .unwrap_or_else(|| cx.current().clone())
        .repo;
    let field = &mut cx.drafts.open(&repo.common, subject).fields[0];
    *field = format!("{text}\n{field}").trim().into();
    cx.say(Role::Text, "Took the message back; it is a draft again");
}
