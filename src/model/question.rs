//! The questions that wait for a person.

use chrono::NaiveDate;
use serde::{Deserialize, Serialize};

use super::{Author, Time};

/// Where a checkout keeps its questions, from its root.
pub const QUESTIONS_PATH: &str = ".ai/local/state/open-questions.md";

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Question {
    /// `q-3fa9c1`. It survives resolving and renumbering, and is unique within one checkout.
    pub id: String,
    /// The id of the task that asked, or `none`.
    pub task: String,
    /// It may have several lines.
    pub text: String,
    /// The answers that the asker proposes. Any other answer is as good.
    pub options: Vec<String>,
    /// Who asked; unknown unless donedeck wrote the entry.
    pub author: Option<Author>,
    /// Absent only from a resolved entry that another tool wrote.
    pub asked_on: Option<NaiveDate>,
    /// The exact moment, known when donedeck wrote the entry.
    pub asked_at: Option<Time>,
    /// Its line in the store, or `None` when only the safety copy still has it.
    pub line: Option<usize>,
    pub answer: Option<Answer>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Answer {
    pub text: String,
    pub on: NaiveDate,
    /// Who answered; unknown unless donedeck wrote the answer.
    pub author: Option<Author>,
}

/// A line that looks like an entry and is none.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Malformed {
    pub line: usize,
    pub text: String,
    pub reason: String,
}

/// All that one checkout's store holds, in file order.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Questions {
    pub entries: Vec<Question>,
    pub malformed: Vec<Malformed>,
}

impl Question {
    /// Whether the answer is known to be an agent's, and so no person's decision.
    pub fn is_answered_by_agent(&self) -> bool {
        let answer = self.answer.as_ref();
        answer.is_some_and(|answer| answer.author == Some(Author::Agent))
    }
}

impl Questions {
    /// The unresolved entries. A question's number is its place here, from 1.
    pub fn open(&self) -> impl Iterator<Item = &Question> {
        self.entries
            .iter()
            .filter(|question| question.answer.is_none())
    }
}
