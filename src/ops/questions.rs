//! Asking a person, and answering.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::Checkout;
use crate::error::{Error, Result};
use crate::model::{Head, Question, Questions, Reading};
use crate::store::{AnswerText, Event, Locked, QuestionText, Store};
use crate::text;

/// What stands for the task in a question that was asked outside one.
const NO_TASK: &str = "none";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Asked {
    pub question: Question,
    /// The same text was open, so nothing was added.
    pub already_open: bool,
    pub warnings: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Resolved {
    pub question: Question,
    pub warnings: Vec<String>,
}

pub fn ask(checkout: &Checkout, text: &str) -> Result<Asked> {
    ask_with_options(checkout, text, &[])
}

pub fn ask_with_options(checkout: &Checkout, text: &str, options: &[String]) -> Result<Asked> {
    let text = QuestionText::new(text)?.with_options(options)?;
    let head = checkout.repo.head();
    let locked = checkout.store.lock()?;
    let task = active_task_id(&checkout.store);
    let (question, is_new) = locked.ask(task.as_deref().unwrap_or(NO_TASK), &text)?;
    let mut warnings = locked.warnings();
    if is_new {
        warnings.extend(log(
            &locked,
            head,
            task,
            Event::QuestionOpened {
                question: question.text.clone(),
            },
        ));
    }
    Ok(Asked {
        question,
        already_open: !is_new,
        warnings,
    })
}

/// Answers the question that a number, an id or a piece of text names. `checkout` may be one that is gone.
pub fn resolve(checkout: &Checkout, root: &Path, selector: &str, answer: &str) -> Result<Resolved> {
    let answer = AnswerText::new(answer)?;
    let store = checkout.store_of(root);
    // Taking the lock creates files, and a request that names no question is to leave none.
    if let Ok(questions) = store.questions() {
        pick(&questions, selector)?;
    }
    let head = checkout.head_of(root);
    let locked = store.lock()?;
    let question = locked.resolve(|questions| pick(questions, selector), &answer)?;
    let mut warnings = locked.warnings();
    if !locked.is_gone() {
        let event = Event::QuestionResolved {
            question: question.text.clone(),
            answer: answer.as_str().to_owned(),
        };
        warnings.extend(log(&locked, head, active_task_id(&store), event));
    }
    Ok(Resolved { question, warnings })
}

/// The checkout that a selector is about: this one, unless it is the id of another's question.
pub fn checkout_of(checkout: &Checkout, selector: &str) -> Result<PathBuf> {
    let Some(id) = as_id(selector) else {
        return Ok(checkout.root().to_owned());
    };
    let has_it = |root: &PathBuf| {
        checkout
            .store_of(root)
            .questions()
            .is_ok_and(|all| find_question(&all, &id).is_ok())
    };
    let here = checkout.root().to_owned();
    if has_it(&here) {
        return Ok(here);
    }
    let registered = checkout.repo.worktrees()?.into_iter().map(|tree| tree.path);
    let copied = [
        Store::with_open_questions(checkout.common())?,
        Store::with_answers(checkout.common())?,
    ]
    .concat();
    Ok(registered.chain(copied).find(has_it).unwrap_or(here))
}

/// The other checkouts, gone or not, in which a recorded question is open.
pub fn waiting_elsewhere(checkout: &Checkout) -> Result<Vec<PathBuf>> {
    let mut checkouts = Store::with_open_questions(checkout.common())?;
    checkouts.retain(|root| root != checkout.root());
    Ok(checkouts)
}

/// The question with this id, or the newest that this text matches: an open one if there is any.
pub fn find_question<'a>(questions: &'a Questions, id_or_text: &str) -> Result<&'a Question> {
    let found = match as_id(id_or_text) {
        Some(id) => questions.entries.iter().find(|question| question.id == id),
        None => {
            let mut matches = matching(questions.open(), id_or_text)?;
            if matches.is_empty() {
                // An exact old one must not stand in for a newer one that has just been answered.
                matches = containing(questions.entries.iter(), id_or_text)?;
            }
            // An answer that only the safety copy has comes last, and is not the newer for it.
            let age = |it: &&Question| (it.asked_on, it.line.is_some() || it.answer.is_none());
            matches.into_iter().max_by_key(age)
        }
    };
    found.ok_or_else(|| {
        Error::missing(format!("no question matches {:?}", id_or_text.trim()))
            .hint("donedeck question list --all")
    })
}

fn pick<'a>(questions: &'a Questions, selector: &str) -> Result<&'a Question> {
    let selector = selector.trim();
    let missing = |message: String| {
        Error::missing(message).hint(
            "donedeck question list shows those of this checkout; another's is named by its id",
        )
    };
    if let Some(id) = as_id(selector) {
        let question = find_question(questions, &id)?;
        return match &question.answer {
            None => Ok(question),
            Some(answer) => Err(missing(format!(
                "{id} is already resolved, with the answer: {}",
                answer.text
            ))),
        };
    }
    if !selector.is_empty() && selector.bytes().all(|byte| byte.is_ascii_digit()) {
        let numbered = selector
            .parse::<usize>()
            .ok()
            .and_then(|number| questions.open().nth(number.checked_sub(1)?));
        let open = || text::count(questions.open().count(), "open question");
        return numbered.ok_or_else(|| {
            missing(format!(
                "no question has the number {selector}, with {}",
                open()
            ))
        });
    }
    match matching(questions.open(), selector)?[..] {
        [] => Err(missing(format!("no open question matches {selector:?}"))),
        [only] => Ok(only),
        ref several => {
            let ids: HashSet<_> = several.iter().map(|question| &question.id).collect();
            let numbered = (1..)
                .zip(questions.open())
                .filter(|(_, question)| ids.contains(&question.id));
            let numbers: Vec<usize> = numbered.map(|(number, _)| number).collect();
            let message = format!(
                "{selector:?} matches {} open questions ({})",
                ids.len(),
                text::first_few(&numbers)
            );
            Err(Error::usage(message).hint(format!(
                "give its number: donedeck question resolve {} --answer \"…\"",
                numbers[0]
            )))
        }
    }
}

/// Those with exactly this text if there are any, else those that contain it.
fn matching<'a>(
    questions: impl Iterator<Item = &'a Question>,
    typed: &str,
) -> Result<Vec<&'a Question>> {
    let is_exact = |it: &&Question| text::one_line(&it.text) == text::one_line(typed);
    let found = containing(questions, typed)?.into_iter();
    let (exact, partial): (Vec<_>, Vec<_>) = found.partition(is_exact);
    Ok(if exact.is_empty() { partial } else { exact })
}

/// Letter case does not count.
fn containing<'a>(
    questions: impl Iterator<Item = &'a Question>,
    typed: &str,
) -> Result<Vec<&'a Question>> {
    let typed = text::one_line(typed);
    if typed.is_empty() {
        return Err(
            Error::usage("no question is named").hint("give its id, or a piece of its text")
        );
    }
    let folded = typed.to_lowercase();
    let has_it = |it: &&Question| text::one_line(&it.text).to_lowercase().contains(&folded);
    Ok(questions.filter(has_it).collect())
}

fn as_id(selector: &str) -> Option<String> {
    let id = selector.trim().to_ascii_lowercase();
    let digits = id.strip_prefix("q-")?;
    (digits.len() == 6 && digits.bytes().all(|digit| digit.is_ascii_hexdigit())).then_some(id)
}

/// A task record that cannot be read must not keep anyone from asking or answering.
fn active_task_id(store: &Store) -> Option<String> {
    Some(store.task().ok()?.active()?.id.clone())
}

/// By now the question is safe, so a ledger that cannot be written is worth a warning and no more.
fn log(
    locked: &Locked<'_>,
    head: Reading<Head>,
    task_id: Option<String>,
    event: Event,
) -> Option<String> {
    let logged = head
        .map_err(Error::from)
        .and_then(|head| locked.log(&head, task_id.as_deref(), event));
    logged
        .err()
        .map(|error| format!("this is missing from the history: {error}"))
}
