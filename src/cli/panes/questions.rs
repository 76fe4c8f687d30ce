//! The inbox.

use super::{Page, aside, status, title};
use crate::cli::out::{BOLD, DIM, Out, Span, colour, plain, styled};
use crate::cli::tally::waiting;
use crate::model::{Agent, AgentState, CheckoutState, Prompt, Status, opening};
use crate::ops::setup;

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
        let advice = if setup::is_any_connected() {
            "An agent asks in its own way, or with: donedeck question add TEXT"
        } else {
            "To see your agents' own questions and prompts here: donedeck setup --install"
        };
        aside(format_args!("Nobody is waiting. {advice}"), out);
    }
    for checkout in &repo.checkouts {
        rows.extend(
            checkout
                .agents()
                .iter()
                .filter_map(|agent| agent_row(page, checkout, agent)),
        );
    }
    out.table(&rows);
}

fn rows_of(page: &Page, checkout: &CheckoutState) -> Vec<Vec<Span>> {
    let place = plain(page.place(&checkout.id) + if checkout.gone { " (gone)" } else { "" });
    let unread = |why| {
        vec![
            status(Status::Unknown),
            plain(""),
            place.clone(),
            plain(why),
        ]
    };
    let mut rows = Vec::from_iter(checkout.crew.failure().map(unread));
    for prompt in checkout.prompts() {
        rows.extend(prompt_rows(page, &place, prompt));
    }
    if let Some(awaited) = &checkout.awaited_finish {
        rows.push(vec![
            styled(BOLD, "accept"),
            styled(DIM, page.age(Some(awaited.at))),
            place.clone(),
            plain(format_args!("waits to finish: {}", awaited.evidence)),
        ]);
    }
    let questions = match &checkout.questions {
        Ok(questions) => questions,
        Err(why) => return [rows, vec![unread(why)]].concat(),
    };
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

/// With its whole text, since `reply --allow` may follow from reading this alone.
fn prompt_rows(page: &Page, place: &Span, prompt: &Prompt) -> Vec<Vec<Span>> {
    let (request, since) = (&prompt.request, page.age(Some(prompt.since)));
    let headline = prompt.headline();
    let mut below = Vec::new();
    if request.questions.is_empty() && !headline.ends_with(&request.text) {
        below.extend(request.text.lines().map(plain));
    }
    for question in &request.questions {
        if !headline.ends_with(&format!("asks: {}", question.text)) {
            below.extend(question.text.lines().map(plain));
        }
        below.extend(
            question
                .options
                .iter()
                .map(|option| plain(format_args!("- {option}"))),
        );
    }
    if !prompt.answerable {
        below.push(styled(DIM, "answer it in its terminal"));
    }
    let mut rows = vec![vec![
        styled(BOLD, &prompt.id),
        styled(DIM, since),
        place.clone(),
        plain(headline),
    ]];
    rows.extend(
        below
            .into_iter()
            .map(|line| vec![plain(""), plain(""), plain(""), line]),
    );
    rows
}

/// One that waits has the row of its prompt.
fn agent_row(page: &Page, checkout: &CheckoutState, agent: &Agent) -> Option<Vec<Span>> {
    let said = match (agent.state, &agent.last_message) {
        (AgentState::Waiting, _) => return None,
        (_, Some(message)) => format!("{}: {}", agent.kind.name(), opening(message)),
        (_, None) => agent.kind.name().to_owned(),
    };
    let (since, place) = (page.age(Some(agent.since)), page.place(&checkout.id));
    Some(vec![
        styled(DIM, agent.state),
        styled(DIM, since),
        plain(place),
        plain(said),
    ])
}
