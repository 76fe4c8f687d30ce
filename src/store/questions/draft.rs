//! A change to the questions: read under the lock, edited in memory, then written to the store and to its copy.

use std::fs::File;
use std::io::{self, Read, Write};
use std::ops::Range;
use std::path::PathBuf;

use super::copy::Record;
use super::format::{self, ENTRY_LIMIT};
use super::merge;
use crate::error::{Error, Result};
use crate::model::{Answer, OrUnread, Questions, Reading};
use crate::store::disk::{self, Writing};
use crate::store::{FILE_LIMIT, Locked};
use crate::text;

pub struct Draft<'a> {
    locked: &'a Locked<'a>,
    pub questions: Questions,
    /// `None` for a checkout that is gone.
    original: Option<Original>,
    content: String,
    edited: bool,
    /// Where each question that has a line is in `content`.
    spans: Vec<Range<usize>>,
    copy: Reading<Vec<Record>>,
}

/// The file that was read. It stays open, to show what others append to it meanwhile.
struct Original {
    file: File,
    path: PathBuf,
}

impl<'a> Draft<'a> {
    pub fn read(locked: &'a Locked<'a>) -> Result<Self> {
        locked.mended.set(true);
        let store = locked.store;
        let (mut original, mut content) = (None, String::new());
        if !locked.is_gone() {
            let path = locked.place(&store.questions_path())?;
            let file = disk::open_to_append(&path).writing(&path)?;
            let bytes = disk::read_all(&file, FILE_LIMIT).reading(path.display())?;
            content.push_str(disk::decode(&bytes).reading(path.display())?);
            original = Some(Original { file, path });
        }
        let copy = store.read_copy();
        let (mut lines, malformed) =
            format::parse(&content).reading(store.questions_path().display())?;
        // A copy that cannot be read must not keep anyone from asking or answering. Saving warns of it.
        let entries = merge::merge(
            &mut lines,
            copy.as_deref().unwrap_or_default(),
            store.label(),
        );
        let spans = lines.into_iter().map(|line| line.span).collect();
        Ok(Self {
            locked,
            questions: Questions { entries, malformed },
            original,
            content,
            edited: false,
            spans,
            copy,
        })
    }

    /// Rewrites the question's line and no other byte. A draft takes one answer.
    pub fn answer(&mut self, id: &str, answer: Answer) {
        let mut questions = self.questions.entries.iter_mut().enumerate();
        let Some((place, question)) = questions.find(|(_, question)| question.id == id) else {
            return;
        };
        question.answer = Some(answer);
        match self.spans.get(place) {
            Some(span) => {
                self.content
                    .replace_range(span.clone(), &format::render(question));
                self.edited = true;
            }
            None => self.put_back(Some(place)),
        }
    }

    /// Writes the store, then the copy: a kill in between leaves a line that the next write copies.
    pub fn save(mut self) -> Result<Questions> {
        self.put_back(None);
        if let Some(original) = self.original.as_ref().filter(|_| self.edited) {
            let lines = self
                .questions
                .entries
                .iter()
                .filter(|question| question.line.is_some())
                .count();
            if self.content.len() as u64 > FILE_LIMIT
                || lines + self.questions.malformed.len() > ENTRY_LIMIT
            {
                let (path, size) = (original.path.display(), text::size(FILE_LIMIT));
                let message =
                    format!("{path} would pass its limit of {size} or {ENTRY_LIMIT} entries");
                return Err(Error::usage(message).hint("delete resolved entries from it"));
            }
            original
                .replace(self.content.as_bytes())
                .writing(&original.path)?;
        }
        let records: Vec<_> = self.questions.entries.iter().map(Record::from).collect();
        let store = self.locked.store;
        let copied = match self.copy {
            Ok(copy) if copy == records && store.moved_from().is_none() => Ok(()),
            Ok(_) => store
                .write_copy(&records)
                .and_then(|()| self.locked.settle()),
            Err(unread) => Err(unread.into()),
        };
        match copied {
            Err(error) if self.original.is_none() => return Err(error),
            Err(error) => self
                .locked
                .warn(format!("the questions have no safety copy: {error}")),
            Ok(()) => {}
        }
        Ok(self.questions)
    }

    /// Gives a line to each open question that has none, and to the one just `answered`. Older answers return only
    /// to a store that was erased whole: from one that is still there, a person may have pruned them.
    fn put_back(&mut self, answered: Option<usize>) {
        let erased = self.content.is_empty();
        let mut absent = (self.questions.entries.iter_mut().enumerate())
            .filter(|(place, it)| {
                it.line.is_none() && (erased || it.answer.is_none() || Some(*place) == answered)
            })
            .peekable();
        if self.original.is_none() || absent.peek().is_none() {
            return;
        }
        let newline = if self.content.contains("\r\n") {
            "\r\n"
        } else {
            "\n"
        };
        if erased {
            self.content.push_str(format::PREAMBLE);
        } else if !self.content.ends_with('\n') {
            self.content.push_str(newline);
        }
        for (line, (_, question)) in (self.content.lines().count() + 1..).zip(absent) {
            question.line = Some(line);
            self.content.push_str(&format::render(question));
            self.content.push_str(newline);
        }
        self.edited = true;
    }
}

impl Original {
    /// Replaces the file, and carries over what a writer that takes no lock has appended since it was read.
    fn replace(&self, content: &[u8]) -> io::Result<()> {
        let staged = disk::stage(&self.path, content, disk::ORDINARY)?;
        self.carry_over(|| staged.as_file().try_clone())?;
        disk::commit(staged, &self.path)?;
        self.carry_over(|| disk::open_to_append(&self.path))
    }

    fn carry_over(&self, to: impl FnOnce() -> io::Result<File>) -> io::Result<()> {
        let mut arrived = Vec::new();
        if (&self.file).read_to_end(&mut arrived)? == 0 {
            return Ok(());
        }
        let mut to = to()?;
        to.write_all(&arrived)?;
        to.sync_all()
    }
}
