//! Text that a person has typed and that is not recorded yet. Forms edit it in place, so closing one loses nothing.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use tui_input::Input;

use crate::model::{CheckoutRecords, Question, Snapshot};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Subject {
    pub checkout: PathBuf,
    pub purpose: Purpose,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Purpose {
    /// To the question of this id.
    Answer(String),
    Ask,
    Start,
    Finish,
    Verify,
}

impl Subject {
    pub fn answer(checkout: &CheckoutRecords, question: &Question) -> Self {
        Self {
            checkout: checkout.path.clone(),
            purpose: Purpose::Answer(question.id.clone()),
        }
    }

    /// The question that this answers, open or not, if a store still has it.
    pub fn question<'a>(
        &self,
        snapshot: &'a Snapshot,
    ) -> Option<(&'a CheckoutRecords, &'a Question)> {
        let Purpose::Answer(id) = &self.purpose else {
            return None;
        };
        let checkout = snapshot
            .checkouts()
            .find(|checkout| checkout.path == self.checkout)?;
        Some((
            checkout,
            checkout
                .questions
                .as_ref()
                .ok()?
                .entries
                .iter()
                .find(|question| question.id == *id)?,
        ))
    }
}

impl Purpose {
    /// The name of each field.
    pub fn labels(&self) -> &'static [&'static str] {
        match self {
            Self::Answer(_) => &["answer"],
            Self::Ask => &["question"],
            Self::Start => &["title", "scope"],
            Self::Finish => &["verify", "note"],
            Self::Verify => &["command"],
        }
    }

    /// What its draft is called.
    pub fn noun(&self) -> &'static str {
        self.labels()[self.prose().unwrap_or(0)]
    }

    /// The field whose loss would hurt; a command is quickly typed again.
    fn prose(&self) -> Option<usize> {
        match self {
            Self::Answer(_) | Self::Ask | Self::Start => Some(0),
            Self::Finish => Some(1),
            Self::Verify => None,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Draft {
    /// The text of the question that it answers, which the store may not hold any more.
    pub about: String,
    pub fields: Vec<Input>,
}

impl Draft {
    pub fn texts(&self) -> Vec<String> {
        self.fields
            .iter()
            .map(|field| field.value().trim().to_owned())
            .collect()
    }
}

/// A draft as it is kept between two runs of the cockpit.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Kept {
    #[serde(flatten)]
    pub subject: Subject,
    pub about: String,
    pub fields: Vec<String>,
}

#[derive(Debug, Default)]
pub struct Drafts(BTreeMap<Subject, Draft>);

impl Drafts {
    /// The draft for a subject, empty if there was none.
    pub fn open(&mut self, subject: &Subject) -> &mut Draft {
        let fields = vec![Input::default(); subject.purpose.labels().len()];
        self.0.entry(subject.clone()).or_insert(Draft {
            about: String::new(),
            fields,
        })
    }

    pub fn get(&self, subject: &Subject) -> Option<&Draft> {
        self.0.get(subject)
    }

    pub fn discard(&mut self, subject: &Subject) {
        self.0.remove(subject);
    }

    /// Those that hold some prose, with it.
    pub fn unsent(&self) -> impl Iterator<Item = (&Subject, &str)> {
        self.0.iter().filter_map(|(subject, draft)| {
            let prose = draft.fields[subject.purpose.prose()?].value().trim();
            (!prose.is_empty()).then_some((subject, prose))
        })
    }

    pub fn to_keep(&self) -> Vec<Kept> {
        let kept = |(subject, _): (&Subject, _)| {
            let draft = &self.0[subject];
            Kept {
                subject: subject.clone(),
                about: draft.about.clone(),
                fields: draft.texts(),
            }
        };
        self.unsent().map(kept).collect()
    }

    /// Two cockpits may each have left text for one subject; then both texts are taken.
    pub fn restore(&mut self, kept: Kept) {
        let draft = self.open(&kept.subject);
        draft.about = kept.about;
        for (field, text) in draft.fields.iter_mut().zip(kept.fields) {
            if text.contains(field.value()) {
                *field = text.into();
            } else if !field.value().contains(&text) {
                *field = format!("{field} {text}").into();
            }
        }
    }
}
