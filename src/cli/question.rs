//! `question add`, `list` and `resolve`.

use chrono::NaiveDate;
use serde::Serialize;

use super::args::{self, List};
use super::exit::Exit;
use super::out::{BOLD, DIM, Out, Span, plain, styled};
use super::{input, wait};
use crate::error::Result;
use crate::model::{Malformed, Question};
use crate::ops::{self, Checkout};
use crate::text::count;

pub fn run(checkout: &Checkout, command: args::Question, out: &mut Out) -> Result<Exit> {
    match command {
        args::Question::Add {
            text,
            wait,
            timeout,
        } => {
            let asked = ops::ask(checkout, &input::text(text, "question", out)?)?;
            if wait {
                return wait::after_asking(checkout, asked, timeout, out);
            }
            out.line(&asked.question.id);
            if asked.already_open {
                out.remark("That question is already open.");
            }
            out.warn(asked.warnings);
        }
        args::Question::Wait { which, timeout } => {
            return wait::run(
                checkout,
                &input::text(which, "question", out)?,
                timeout,
                out,
            );
        }
        args::Question::List(args) => list(checkout, &args, out)?,
        args::Question::Resolve { which, answer } => {
            let (which, answer) = (
                input::text(which, "question", out)?,
                input::text(answer, "answer", out)?,
            );
            let resolved = ops::resolve(
                checkout,
                &ops::checkout_of(checkout, &which)?,
                &which,
                &answer,
            )?;
            out.line(format_args!(
                "resolved {}: {}",
                resolved.question.id, resolved.question.text
            ));
            out.warn(resolved.warnings);
        }
    }
    Ok(Exit::Success)
}

/// Names the questions that still wait, if any do.
pub fn name_open(open: &[Question], out: &mut Out) {
    for question in open {
        out.spans(&[
            styled(BOLD, "open question"),
            plain(format_args!(" {}: {}", question.id, question.text)),
        ]);
    }
}

#[derive(Serialize)]
struct Listing<'a> {
    schema: u32,
    questions: Vec<Listed<'a>>,
    malformed: &'a [Malformed],
}

#[derive(Serialize)]
struct Listed<'a> {
    /// Only an open question has one.
    number: Option<usize>,
    id: &'a str,
    task: &'a str,
    text: &'a str,
    asked_on: Option<NaiveDate>,
    answer: Option<&'a str>,
    resolved_on: Option<NaiveDate>,
}

fn list(checkout: &Checkout, args: &List, out: &mut Out) -> Result<()> {
    let questions = checkout.store.questions()?;
    let mut numbers = 1..;
    let listed = questions
        .entries
        .iter()
        .filter(|question| args.all || question.answer.is_none())
        .map(|question| Listed {
            number: if question.answer.is_none() {
                numbers.next()
            } else {
                None
            },
            id: &question.id,
            task: &question.task,
            text: &question.text,
            asked_on: question.asked_on,
            answer: question.answer.as_ref().map(|answer| answer.text.as_str()),
            resolved_on: question.answer.as_ref().map(|answer| answer.on),
        });
    let listed: Vec<_> = listed
        .filter(|it| args.task.as_ref().is_none_or(|task| task == it.task))
        .collect();
    if args.json {
        return out.json(&Listing {
            schema: 1,
            questions: listed,
            malformed: &questions.malformed,
        });
    }
    if listed.is_empty() {
        out.line(if args.all {
            "no questions"
        } else {
            "no open questions"
        });
    }
    out.table(&listed.iter().map(row).collect::<Vec<_>>());
    let path = checkout.store.questions_path();
    out.warn(questions.malformed.iter().map(|it| {
        format!(
            "{}, line {} is malformed: {}",
            path.display(),
            it.line,
            it.reason
        )
    }));
    match ops::waiting_elsewhere(checkout).map(|checkouts| checkouts.len()) {
        Ok(0) => {}
        Ok(n) => out.remark(format_args!(
            "Questions wait in {}; donedeck --once shows them.",
            count(n, "other checkout")
        )),
        Err(unread) => out.warn([unread]),
    }
    Ok(())
}

fn row(listed: &Listed<'_>) -> Vec<Span> {
    vec![
        listed
            .number
            .map_or_else(|| styled(DIM, "resolved"), |number| styled(BOLD, number)),
        plain(listed.id),
        styled(DIM, listed.task),
        styled(
            DIM,
            listed
                .asked_on
                .map(|date| date.to_string())
                .unwrap_or_default(),
        ),
        listed.answer.map_or_else(
            || plain(listed.text),
            |answer| plain(format_args!("{} — {answer}", listed.text)),
        ),
    ]
}
