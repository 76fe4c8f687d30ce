//! The inbox.

use super::{Page, aside, status, title};
use crate::cli::out::{BOLD, DIM, Out, Span, colour, plain, styled};
use crate::cli::tally::waiting;
use crate::model::{CheckoutState, Status};

pub fn print(page: &Page, out: &mut Out) {
    let repo = page.repo;
    title(
        "Questions",
        waiting(repo.waiting(), repo.has_unread_questions()),
        out,
    );
    let mut rows = rows_of(page, &repo.opened);
    rows.extend(repo.others().flat_map(|other| rows_of(page, other)));
    if let Some(why) = repo.listed.failure() {
        rows.push(vec![
            status(Status::Unknown),
            plain(""),
            plain("others"),
            plain(why),
        ]);
    }
    if rows.is_empty() {
        aside(
            "Nobody is waiting. An agent asks with: donedeck question add TEXT",
            out,
        );
    }
    out.table(&rows);
}

fn rows_of(page: &Page, checkout: &CheckoutState) -> Vec<Vec<Span>> {
    let place = plain(page.place(&checkout.id) + if checkout.gone { " (gone)" } else { "" });
    let questions = match &checkout.questions {
        Ok(questions) => questions,
        Err(why) => return vec![vec![status(Status::Unknown), plain(""), place, plain(why)]],
    };
    let mut rows = Vec::new();
    for question in questions.open() {
        let since = match (question.asked_at, question.asked_on) {
            (None, Some(day)) => day.to_string(),
            (time, _) => page.age(time),
        };
        let id = styled(BOLD, &question.id);
        rows.push(vec![
            id,
            styled(DIM, since),
            place.clone(),
            plain(&question.text),
        ]);
    }
    for entry in &questions.malformed {
        rows.push(vec![
            styled(colour(Status::Fail), "malformed"),
            styled(DIM, format_args!("line {}", entry.line)),
            place.clone(),
            plain(format_args!("{}: {}", entry.reason, entry.text)),
        ]);
    }
    rows
}
