//! Text that a person has typed and that is not recorded yet. Forms edit it in place, so closing
//! one loses nothing.

use std::collections::{BTreeMap, HashSet};
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use tui_input::Input;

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
    /// To the question at this place, from 0, in the agent's prompt of this id.
    Reply(String, usize),
    /// The reason for refusing the prompt of this id.
    Deny(String),
    Tell,
    Ask,
    Start,
    Finish,
    Verify,
    /// The repository's verify command.
    Command,
    Accept,
    Comment(CodePlace),
}

/// A line of a diff, or a whole file.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct CodePlace {
    pub path: String,
    pub line: Option<u32>,
    /// Whether the line is one that the work removed, so that its number is of the old version.
    pub removed: bool,
    /// The start of the line, by which it is found after it has moved.
    pub code: String,
}

impl fmt::Display for CodePlace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.line, self.removed) {
            (None, _) => f.write_str(&self.path),
            (Some(line), false) => write!(f, "{}:{line}", self.path),
            (Some(line), true) => write!(f, "{}:{line} (removed)", self.path),
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct FieldSpec {
    pub label: &'static str,
    /// What an empty field says.
    pub placeholder: &'static str,
    pub kind: FieldKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FieldKind {
    /// Text of several lines.
    Prose,
    /// Text of one line.
    Title,
    /// One line that is quickly typed again, such as a command. It makes no draft by itself.
    Setting,
}

impl Subject {
    pub fn new(checkout: &Path, purpose: Purpose) -> Self {
        let checkout = checkout.to_owned();
        Self { checkout, purpose }
    }
}

impl Purpose {
    pub fn fields(&self) -> Vec<FieldSpec> {
        use FieldKind::{Prose, Setting, Title};
        const COMMAND: &str = "a command, such as make test";
        let field = |label, placeholder, kind| FieldSpec {
            label,
            placeholder,
            kind,
        };
        match self {
            Self::Answer(_) | Self::Reply(..) => vec![field("answer", "your answer", Prose)],
            Self::Deny(_) => vec![field(
                "reason",
                "optional: why, or what to do instead",
                Prose,
            )],
            Self::Tell => vec![field("message", "what the agent should know or do", Prose)],
            Self::Comment(_) => vec![field("comment", "what the agent should know or do", Prose)],
            Self::Ask => vec![field("question", "what a person has to decide", Prose)],
            Self::Start => vec![
                field("title", "what it is for", Title),
                field("scope", "optional: paths, with commas", Setting),
            ],
            Self::Finish => vec![
                field("verify", COMMAND, Setting),
                field("note", "optional", Prose),
            ],
            Self::Verify | Self::Command => vec![field("command", COMMAND, Setting)],
            Self::Accept => vec![field("note", "optional: why, for the history", Prose)],
        }
    }

    /// What its draft is called.
    pub fn noun(&self) -> &'static str {
        self.fields()[self.main_field().unwrap_or(0)].label
    }

    /// The field whose loss would hurt.
    fn main_field(&self) -> Option<usize> {
        let fields = self.fields();
        fields.iter().position(|it| it.kind != FieldKind::Setting)
    }
}

impl FieldSpec {
    pub fn takes_lines(&self) -> bool {
        self.kind == FieldKind::Prose
    }
}

#[derive(Clone, Debug)]
pub struct Draft {
    /// The git folder of the repository that keeps it.
    repo: Arc<Path>,
    /// The text of the question that it answers, which the store may not hold any more.
    pub about: String,
    pub fields: Vec<Input>,
}

impl Draft {
    pub fn texts(&self) -> Vec<String> {
        let values = self.fields.iter().map(Input::value);
        values.map(|value| value.trim().to_owned()).collect()
    }
}

/// A draft as it is kept on disk.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct KeptDraft {
    #[serde(flatten)]
    pub subject: Subject,
    pub about: String,
    pub fields: Vec<String>,
}

#[derive(Debug, Default)]
pub struct Drafts {
    all: BTreeMap<Subject, Draft>,
    /// Whether one of them is being recorded.
    pub sending: bool,
    /// The answers sent from here whose questions the workspace may still list as open.
    pub answered: HashSet<Subject>,
    /// The answer to the question that was just asked from here. That question is selected
    /// instead of announced.
    pub asked: Option<Subject>,
}

impl Drafts {
    /// The draft for a subject, empty if there was none.
    pub fn open(&mut self, repo: &Arc<Path>, subject: &Subject) -> &mut Draft {
        self.all.entry(subject.clone()).or_insert_with(|| Draft {
            repo: repo.clone(),
            about: String::new(),
            fields: vec![Input::default(); subject.purpose.fields().len()],
        })
    }

    pub fn get(&self, subject: &Subject) -> Option<&Draft> {
        self.all.get(subject)
    }

    pub fn field(&mut self, subject: &Subject, field: usize) -> Option<&mut Input> {
        self.all.get_mut(subject)?.fields.get_mut(field)
    }

    pub fn discard(&mut self, subject: &Subject) {
        self.all.remove(subject);
    }

    /// The text of a draft, if it has any that is worth keeping.
    pub fn text(&self, subject: &Subject) -> Option<&str> {
        let field = &self.get(subject)?.fields[subject.purpose.main_field()?];
        Some(field.value().trim()).filter(|text| !text.is_empty())
    }

    pub fn unsent(&self) -> impl Iterator<Item = (&Subject, &str)> {
        let subjects = self.all.keys();
        subjects.filter_map(|subject| Some((subject, self.text(subject)?)))
    }

    pub fn to_keep(&self, repo: &Path) -> Vec<KeptDraft> {
        let mut kept = Vec::new();
        for (subject, draft) in &self.all {
            if *draft.repo == *repo && self.text(subject).is_some() {
                kept.push(KeptDraft {
                    subject: subject.clone(),
                    about: draft.about.clone(),
                    fields: draft.texts(),
                });
            }
        }
        kept
    }

    /// Two cockpits may each have left text for one subject; then both texts are taken.
    pub fn restore(&mut self, repo: &Arc<Path>, kept: KeptDraft) {
        let draft = self.open(repo, &kept.subject);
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
