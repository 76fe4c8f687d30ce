//! Replies to an agent's own prompt: its questions one after the other, or a refusal with a reason.

use donedeck_widgets::Role;

use super::form::{Entry, Form, FormKind, Submitted, save};
use crate::error::Error;
use crate::model::{PromptQuestion, Reply};
use crate::ops;
use crate::tui::render::{Renderer, Text, as_written};
use crate::tui::screen::Step;
use crate::tui::shared::{Context, Purpose, Subject};

/// How the agents want several options in one answer.
const BETWEEN_OPTIONS: &str = ", ";

/// One question of a prompt.
pub struct Answer {
    prompt: String,
    /// All of the prompt's; none if it was over when the form opened.
    questions: Vec<PromptQuestion>,
    /// The answers to the questions before this one.
    earlier: Vec<String>,
}

impl Answer {
    /// The form for the prompt's first question. The text of a later one is resumed where it is.
    pub fn open(cx: &mut Context, mut subject: Subject, prompt: String) -> Step {
        let questions = cx.prompt(&prompt).map(|it| it.request.questions.clone());
        if questions.is_some() {
            subject.purpose = Purpose::Reply(prompt.clone(), 0);
        }
        let questions = questions.unwrap_or_default();
        Self {
            prompt,
            questions,
            earlier: Vec::new(),
        }
        .into_form(cx, subject)
    }

    fn into_form(self, cx: &mut Context, subject: Subject) -> Step {
        if let (Some(question), Some(place)) = (self.question(), cx.find(&subject.checkout)) {
            cx.drafts
                .open(&place.repo.common, &subject)
                .about
                .clone_from(&question.text);
        }
        Step::open(Form::new(cx, subject, self))
    }

    fn question(&self) -> Option<&PromptQuestion> {
        self.questions.get(self.earlier.len())
    }

    fn options(&self) -> &[String] {
        self.question().map_or(&[], |question| &question.options)
    }

    fn takes_several(&self) -> bool {
        self.question().is_some_and(|question| question.multiple)
    }

    /// What was typed beside a chosen option follows it. Where several can be picked, they are in
    /// the field already.
    fn text(&self, entry: &Entry) -> Option<String> {
        let option = entry.choice.map(|choice| self.options()[choice].clone());
        match (option, entry.given(0)) {
            (Some(option), Some(typed)) if !self.takes_several() => {
                Some(format!("{option}\n{typed}"))
            }
            (option, typed) => typed.or(option),
        }
    }
}

impl FormKind for Answer {
    const TITLE: &'static str = "Answer";
    const VERB: &'static str = "answer";

    fn body(&self, entry: &Entry, r: &Renderer, width: usize) -> Vec<Text> {
        let mut lines = as_written(r, Role::Strong, about(entry, r.cx), width);
        let mut notes = Vec::from_iter(r.cx.prompt(&self.prompt).map(|it| r.muted(it.wish())));
        if self.questions.len() > 1 {
            notes.push(r.muted(format!(
                "{} of {}",
                self.earlier.len() + 1,
                self.questions.len()
            )));
        }
        if self.takes_several() {
            notes.push(r.muted("space picks several options"));
        }
        lines.extend(donedeck_widgets::wrap(r.dotted(notes), width));
        lines
    }

    fn choices(&self) -> Vec<(String, &str)> {
        let descriptions = self.question().into_iter().flat_map(|it| &it.descriptions);
        self.options()
            .iter()
            .cloned()
            .zip(descriptions.map(String::as_str))
            .collect()
    }

    fn toggled(&self, choice: usize, text: &str) -> Option<String> {
        let option = self
            .options()
            .get(choice)
            .filter(|_| self.takes_several())?;
        // An option may hold the separator, so the text is not split at it.
        let fenced = format!("{BETWEEN_OPTIONS}{text}{BETWEEN_OPTIONS}");
        let picked = format!("{BETWEEN_OPTIONS}{option}{BETWEEN_OPTIONS}");
        let toggled = match fenced.contains(&picked) {
            true => fenced.replacen(&picked, BETWEEN_OPTIONS, 1),
            false => fenced + option,
        };
        Some(
            toggled
                .trim_start_matches(BETWEEN_OPTIONS)
                .trim_end_matches(BETWEEN_OPTIONS)
                .to_owned(),
        )
    }

    fn placeholder(&self, _: &Entry, _: usize, r: &Renderer) -> Option<Text> {
        (!self.options().is_empty()).then(|| r.muted("or an answer of your own").into())
    }

    fn warning(&self, _: &Entry, cx: &Context) -> Option<String> {
        warning_if_over(&self.prompt, cx)
    }

    fn submit(&self, entry: Entry, cx: &mut Context) -> Submitted {
        let Some(text) = self.text(&entry) else {
            return Submitted::Refused(Error::usage("type an answer, or choose an option"));
        };
        let answers = [&self.earlier[..], &[text]].concat();
        if answers.len() >= self.questions.len() {
            return send(cx, entry, &self.prompt, Reply::Answers(answers));
        }
        let next = Subject::new(
            &entry.subject.checkout,
            Purpose::Reply(self.prompt.clone(), answers.len()),
        );
        let form = Self {
            prompt: self.prompt.clone(),
            questions: self.questions.clone(),
            earlier: answers,
        };
        Submitted::Then(form.into_form(cx, next).in_place())
    }
}

/// Refuses a permission or a plan.
pub struct Deny(String);

impl Deny {
    pub fn open(cx: &mut Context, subject: Subject, prompt: String) -> Step {
        // A draft is kept in the git folder, where a command with a secret must not go.
        let wish = cx.prompt(&prompt).map(|it| it.wish());
        if let (Some(wish), Some(place)) = (wish, cx.find(&subject.checkout)) {
            cx.drafts.open(&place.repo.common, &subject).about = wish;
        }
        Step::open(Form::new(cx, subject, Self(prompt)))
    }
}

impl FormKind for Deny {
    const TITLE: &'static str = "Deny";
    const VERB: &'static str = "deny";

    fn body(&self, entry: &Entry, r: &Renderer, width: usize) -> Vec<Text> {
        let headline = r.cx.prompt(&self.0).map(|it| it.headline());
        r.paragraph(
            Role::Strong,
            headline.as_deref().unwrap_or(about(entry, r.cx)),
            width,
        )
    }

    fn warning(&self, _: &Entry, cx: &Context) -> Option<String> {
        warning_if_over(&self.0, cx)
    }

    fn submit(&self, entry: Entry, cx: &mut Context) -> Submitted {
        let reason = entry.given(0);
        send(cx, entry, &self.0, Reply::Deny { reason })
    }
}

fn about<'a>(entry: &Entry, cx: &'a Context) -> &'a str {
    cx.drafts
        .get(&entry.subject)
        .map_or("", |draft| &draft.about)
}

fn warning_if_over(prompt: &str, cx: &Context) -> Option<String> {
    let is_over = cx.prompt(prompt).is_none();
    is_over.then(|| "The agent no longer waits at this. Your text is kept.".to_owned())
}

fn send(cx: &mut Context, entry: Entry, prompt: &str, reply: Reply) -> Submitted {
    let (done, questions) = match &reply {
        Reply::Answers(answers) => ("Answered", answers.len()),
        _ => ("Denied", 0),
    };
    let (prompt, id) = (prompt.to_owned(), prompt.to_owned());
    let write = move |_| ops::reply(&id, &reply, &ops::author_of_process());
    save(cx, entry, write, move |cx, subject, replied| {
        for question in 0..questions {
            cx.drafts.discard(&Subject::new(
                &subject.checkout,
                Purpose::Reply(prompt.clone(), question),
            ));
        }
        cx.confirm(done, &replied.warnings);
    })
}
