//! A change to the questions: read under the lock, edited in memory, then written to the store and to its copy.

use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::path::PathBuf;

use chrono::Utc;

use super::copy::Record;
use super::format::{self, ENTRY_LIMIT, Entry};
use super::merge;
use super::replaced::Replaced;
use crate::error::{Error, Result};
use crate::model::{Malformed, OrUnread, Question, Questions, Unread};
use crate::store::disk::{self, Writing};
use crate::store::{FILE_LIMIT, Locked};
use crate::text;

pub struct Draft<'a> {
    locked: &'a Locked<'a>,
    /// One for each of `entries`, in that order, and then those that have no line.
    pub records: Vec<Record>,
    entries: Vec<Entry>,
    malformed: Vec<Malformed>,
    /// `None` for a checkout that is gone, or whose store is in a stash.
    original: Option<Original>,
    content: String,
    unread_copy: Option<Unread>,
}

/// The file that was read. It stays open, to show what others append to it meanwhile.
struct Original {
    file: File,
    path: PathBuf,
    replaced: Replaced,
}

impl<'a> Draft<'a> {
    pub fn read(locked: &'a Locked<'a>) -> Result<Self> {
        locked.mended.set(true);
        let store = locked.store;
        let (mut original, mut content) = (None, String::new());
        if locked.writes_in_checkout() {
            let path = locked.place(&store.questions_path())?;
            let replaced = Replaced(store.confine(&store.replaced().0)?);
            replaced.take_over(&path).writing(&path)?;
            let file = disk::open_to_append(&path).writing(&path)?;
            let bytes = disk::read_all(&file, FILE_LIMIT).reading(path.display())?;
            content.push_str(disk::decode(&bytes).reading(path.display())?);
            original = Some(Original {
                file,
                path,
                replaced,
            });
        }
        let (mut entries, malformed) =
            format::parse(&content).reading(store.questions_path().display())?;
        // A copy that cannot be read must not keep anyone from asking or answering. Saving warns.
        let copy = store.read_copy();
        let known = copy.as_deref().unwrap_or_default();
        Ok(Self {
            locked,
            records: merge::merge(&mut entries, known, store.label()),
            entries,
            malformed,
            original,
            content,
            unread_copy: copy.err(),
        })
    }

    pub fn questions(&self) -> Questions {
        super::assemble(self.records.clone(), &self.entries, self.malformed.clone())
    }

    pub fn answer(&mut self, id: &str, answer: &str) {
        let Some(record) = self.records.iter_mut().find(|record| record.id == id) else {
            return;
        };
        record.answer = Some((answer.to_owned(), Utc::now().date_naive()));
        record.answered_by = Some(self.locked.store.author.clone());
        // A checkout that is gone has no line that could come back.
        record.answer_pending = !self.locked.is_gone();
    }

    /// Writes the store, then the copy: a kill in between leaves a line that the next write copies.
    pub fn save(mut self) -> Result<Saved> {
        let mut lines: Vec<_> = self.entries.iter().map(|it| Some(it.line)).collect();
        lines.resize(self.records.len(), None);
        if let Some(original) = self.original.take() {
            let mut content = self.with_answers();
            self.put_back(&mut content, &mut lines);
            if content != self.content {
                let entries = lines.iter().flatten().count() + self.malformed.len();
                original.check_limits(&content, entries)?;
                original
                    .replace(content.as_bytes())
                    .writing(&original.path)?;
            }
            for record in &mut self.records {
                record.answer_pending = false;
            }
        }
        let copied = match self.unread_copy {
            None => self.locked.save_copy(&self.records),
            Some(unread) => Err(unread.into()),
        };
        match copied {
            Err(error) if !self.locked.writes_in_checkout() => return Err(error),
            Err(error) => self
                .locked
                .warn(format!("the questions have no safety copy: {error}")),
            Ok(()) => {}
        }
        Ok(Saved {
            records: self.records,
            lines,
        })
    }

    /// The store with each entry that has got an answer rewritten, and no other byte.
    fn with_answers(&mut self) -> String {
        let mut content = String::with_capacity(self.content.len());
        let mut done = 0;
        for (entry, record) in self.entries.iter().zip(&mut self.records) {
            if entry.body.answer.is_some() || record.answer.is_none() {
                continue;
            }
            record.absorb_postscript();
            let question = record.clone().into_question(None);
            if let Some(answer) = &question.answer {
                content += &self.content[done..entry.span.start];
                content += &entry.resolved(&question, answer);
                done = entry.span.end;
            }
        }
        content + &self.content[done..]
    }

    /// Gives a line to each open question that has none, and to those just answered. Older answers
    /// return only to a store that was erased whole: from one that is still there, a person may
    /// have pruned them.
    fn put_back(&mut self, content: &mut String, lines: &mut [Option<usize>]) {
        let erased = content.is_empty();
        let is_due = |record: &Record| {
            record.shelved && (erased || record.answer.is_none() || record.answer_pending)
        };
        if !self.records.iter().any(is_due) {
            return;
        }
        let newline = if content.contains("\r\n") {
            "\r\n"
        } else {
            "\n"
        };
        if erased {
            content.push_str(format::PREAMBLE);
        } else if !content.ends_with('\n') {
            content.push_str(newline);
        }
        let mut last_line = content.lines().count();
        for (record, line) in self.records.iter_mut().zip(lines) {
            if !is_due(record) {
                continue;
            }
            last_line += 1;
            *line = Some(last_line);
            record.shelved = false;
            record.absorb_postscript();
            content.push_str(&format::render(&record.clone().into_question(None)));
            content.push_str(newline);
        }
    }
}

/// The questions as they were written.
pub struct Saved {
    records: Vec<Record>,
    lines: Vec<Option<usize>>,
}

impl Saved {
    pub fn take(self, id: &str) -> Question {
        let mut all = self.records.into_iter().zip(self.lines);
        let (record, line) = all
            .find(|(record, _)| record.id == id)
            .expect("saving drops no question");
        record.into_question(line)
    }
}

impl Original {
    fn check_limits(&self, content: &str, entries: usize) -> Result<()> {
        if content.len() as u64 <= FILE_LIMIT && entries <= ENTRY_LIMIT {
            return Ok(());
        }
        let (path, size) = (self.path.display(), text::size(FILE_LIMIT));
        let message = format!("{path} would pass its limit of {size} or {ENTRY_LIMIT} entries");
        Err(Error::usage(message).hint("delete resolved entries from it"))
    }

    /// Replaces the file, and carries over what a writer that takes no lock has appended since it was read.
    fn replace(&self, content: &[u8]) -> io::Result<()> {
        let staged = disk::stage(&self.path, content, disk::ORDINARY)?;
        self.carry_over(|| staged.as_file().try_clone())?;
        let held = self.replaced.hold(&self.path);
        disk::commit(staged, &self.path)?;
        self.carry_over(|| disk::open_to_append(&self.path))?;
        // The change is made by now, and a file system without hard links must not undo that.
        let kept = held.and_then(|held| self.replaced.keep(held, (&self.file).stream_position()?));
        if let Err(error) = kept {
            tracing::debug!("the replaced store is not kept: {error}");
        }
        Ok(())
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
