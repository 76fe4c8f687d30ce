//! Runs the person's `notify` command when something has waited for a while or has become ready.

use std::collections::HashMap;

use chrono::TimeDelta;

use crate::model::{CheckoutId, CheckoutState, State, Time, opening};
use crate::text::headline;
use crate::tui::programs::{self, Target};
use crate::tui::shared::{Context, Routine};

/// What is older than this when the cockpit opens is no news to the person who has opened it.
const STILL_NEWS: TimeDelta = TimeDelta::minutes(1);

#[derive(Default)]
pub struct Notify {
    /// Of the workspace that was last looked at.
    revision: Option<u64>,
    /// All that there is to tell of in each checkout that has been read, by a key of its own.
    known: HashMap<CheckoutId, HashMap<String, News>>,
}

struct News {
    /// `waiting`, `idle`, `review` or `ready`.
    event: &'static str,
    text: String,
    /// When it came about, if that is known.
    since: Option<Time>,
    /// `None` once it is told, and if it never will be.
    due: Option<Time>,
}

impl Routine for Notify {
    fn update(&mut self, cx: &mut Context) {
        let Some(command) = cx.config.notify.clone() else {
            return;
        };
        if self.revision.replace(cx.revision()) != Some(cx.revision()) {
            self.take_in(cx);
        }
        for (checkout, all) in &mut self.known {
            for news in all.values_mut() {
                match news.due {
                    Some(due) if due > cx.now => cx.wake_at(due),
                    Some(_) => {
                        news.due = None;
                        tell(cx, command.clone(), checkout, news);
                    }
                    None => {}
                }
            }
        }
    }
}

impl Notify {
    fn take_in(&mut self, cx: &Context) {
        self.known.retain(|checkout, _| cx.find(checkout).is_some());
        let is_read =
            |checkout: &CheckoutState| checkout.summary.is_some() && !checkout.crew.is_pending();
        for (_, checkout) in cx.workspace().checkouts().filter(|(_, it)| is_read(it)) {
            let before = self.known.remove(&checkout.id);
            let mut all = news_of(checkout);
            for (key, news) in &mut all {
                let is_recent = news.since.is_some_and(|since| cx.now - since < STILL_NEWS);
                news.due = match before.as_ref().map(|before| before.get(key)) {
                    Some(Some(known)) => known.due,
                    None if !is_recent => None,
                    _ => Some(cx.now + cx.config.notify_after),
                };
            }
            self.known.insert(checkout.id.clone(), all);
        }
    }
}

fn news_of(checkout: &CheckoutState) -> HashMap<String, News> {
    let mut all = HashMap::new();
    let mut add = |key: &str, event, text: String, since| {
        all.insert(
            key.to_owned(),
            News {
                event,
                text,
                since,
                due: None,
            },
        );
    };
    for question in checkout.questions.iter().flat_map(|it| it.open()) {
        add(
            &question.id,
            "waiting",
            opening(headline(&question.text)),
            question.asked_at,
        );
    }
    for prompt in checkout.prompts() {
        add(&prompt.id, "waiting", prompt.headline(), Some(prompt.since));
    }
    for agent in checkout.agents() {
        if let Some(message) = agent.unseen_message() {
            let text = format!("{} says: {}", agent.kind.name(), opening(headline(message)));
            add(
                &format!("{} {}", agent.id, agent.since),
                "idle",
                text,
                Some(agent.since),
            );
        }
    }
    if let Some(summary) = checkout
        .summary
        .as_ref()
        .filter(|it| matches!(it.state, State::Review | State::Ready))
    {
        let word = summary.state.into();
        add(word, word, format!("{word}: {}", summary.reason), None);
    }
    all
}

fn tell(cx: &mut Context, command: String, checkout: &CheckoutId, news: &News) {
    let Some(place) = cx.find(checkout) else {
        return;
    };
    let target = Target {
        checkout: checkout.to_path_buf(),
        branch: place.checkout.branch().map(Into::into),
        pull: place.pull().cloned(),
    };
    let (event, text) = (
        news.event,
        format!("{}: {}", cx.name_of(checkout), news.text),
    );
    cx.spawn_then(
        move || programs::notify(&command, &target, event, &text),
        Context::report,
    );
}
