//! `question add`, `list` and `resolve`.

use chrono::NaiveDate;
use serde::Serialize;

use super::args::{self, List};
use super::exit::Exit;
use super::out::{BOLD, DIM, Out, Span, plain, styled};
use super::{input, wait};
use crate::error::Result;
use crate::model::{Author, Malformed, Question};
use crate::ops::{self, Checkout};
use crate::text::count;

pub fn run(checkout: &Checkout, command: args::Question, out: &mut Out) -> Result<Exit> {
    match command {
        args::Question::Add {
            text,
            option,
            wait,
            timeout,
        } => {
            let text = input::text(text, "question", out)?;
            let asked = ops::ask_with_options(checkout, &text, &option)?;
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
    options: &'a [String],
    asked_by: Option<&'a Author>,
    asked_on: Option<NaiveDate>,
    answer: Option<&'a str>,
    resolved_on: Option<NaiveDate>,
    answered_by: Option<&'a Author>,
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
            options: &question.options,
            asked_by: question.author.as_ref(),
            asked_on: question.asked_on,
            answer: question.answer.as_ref().map(|answer| answer.text.as_str()),
            resolved_on: question.answer.as_ref().map(|answer| answer.on),
            answered_by: question.answer.as_ref().and_then(|it| it.author.as_ref()),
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
    out.table(&listed.iter().flat_map(rows).collect::<Vec<_>>());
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

/// The first line of a question beside its number, and its other lines and options below that.
fn rows(listed: &Listed<'_>) -> Vec<Vec<Span>> {
    let mut text = listed.text.to_owned();
    match listed.answer {
        Some(answer) => text += &format!(" — {answer}"),
        None => {
            for option in listed.options {
                text += &format!("\n  - {}", option.replace('\n', "\n    "));
            }
        }
    }
    let number = match listed.number {
        Some(number) => styled(BOLD, number),
        None => styled(DIM, "resolved"),
    };
    let asked_on = listed.asked_on.map(|date| date.to_string());
    let mut cells = [
        number,
        plain(listed.id),
        styled(DIM, listed.task),
        styled(DIM, asked_on.unwrap_or_default()),
    ];
    let mut rows = Vec::new();
    for line in text.lines() {
        rows.push([&cells[..], &[plain(line)]].concat());
        cells.fill(plain(""));
    }
    rows
}
