//! A change, file by file and line by line.

use std::ops::Range;
use std::path::PathBuf;

use super::{Time, Unread};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CommitSummary {
    pub id: String,
    pub subject: String,
    /// The rest of the message.
    pub body: String,
    pub author: String,
    pub at: Option<Time>,
}

/// What is known of a changed file before its bytes are read.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ChangedFile {
    /// From the root, as findings name it. For a deleted file it is the path that it had.
    pub path: String,
    /// The same, also where it is not UTF-8.
    pub exact_path: PathBuf,
    pub change: FileChange,
    pub old_kind: Option<FileKind>,
    pub new_kind: Option<FileKind>,
    pub progress: Progress,
    /// `.gitattributes` calls it generated, or tells git not to diff it.
    pub marked_generated: bool,
    /// Differs whenever its lines or their marks could. It means nothing outside this process.
    pub stamp: u64,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum FileChange {
    Added,
    Deleted,
    Modified,
    Renamed { from: String },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum FileKind {
    File,
    Executable,
    Link,
    Submodule,
}

/// How far a file's change has come towards a commit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Progress {
    Committed,
    /// Some or all of it is only staged, or only saved.
    Uncommitted,
    Untracked,
}

/// Which unchanged lines of a file to give along with the changed ones.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Context {
    /// Three on each side of a change, and of each of these line numbers of the new version.
    Around(Vec<u32>),
    WholeFile,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum FileDiff {
    Text(TextDiff),
    Binary {
        old_size: usize,
        new_size: usize,
    },
    TooLarge {
        limit: u64,
    },
    /// It was written again after it was listed, so these would not be the listed bytes.
    Rewritten,
    Failed(Unread),
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct TextDiff {
    /// The bytes of all of `lines`, with their line endings.
    pub bytes: Vec<u8>,
    pub lines: Vec<DiffLine>,
    pub hunks: Vec<Hunk>,
    pub edits: Vec<Edit>,
    /// Its opening lines say that a tool wrote it, and said so before the change if it existed.
    pub says_generated: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DiffLine {
    pub kind: LineKind,
    /// Its number in the old version. An added line has that of the old line after it.
    pub old: u32,
    /// Its number in the new version. A removed line has that of the new line after it.
    pub new: u32,
    pub uncommitted: bool,
    pub bytes: Range<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LineKind {
    Unchanged,
    Added,
    Removed,
}

/// Lines that follow each other in the file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hunk {
    /// Places in [`TextDiff::lines`].
    pub lines: Range<usize>,
    /// The first line of the function or section that it lies in; it may be empty.
    pub heading: String,
}

/// Some removed lines and the added ones in their stead, as places in [`TextDiff::lines`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edit {
    pub removed: Range<usize>,
    pub added: Range<usize>,
}

impl TextDiff {
    /// With its line ending, if it has one.
    pub fn raw(&self, line: usize) -> &[u8] {
        let Range { start, end } = self.lines[line].bytes;
        &self.bytes[start as usize..end as usize]
    }

    /// Without its line ending.
    pub fn code(&self, line: usize) -> &[u8] {
        let raw = self.raw(line);
        let code = raw.strip_suffix(b"\r\n").or(raw.strip_suffix(b"\n"));
        code.unwrap_or(raw)
    }

    pub fn added(&self) -> usize {
        self.edits.iter().map(|edit| edit.added.len()).sum()
    }

    pub fn removed(&self) -> usize {
        self.edits.iter().map(|edit| edit.removed.len()).sum()
    }

    /// The edit that a line is part of.
    pub fn edit_at(&self, line: usize) -> Option<&Edit> {
        let place = self.edits.partition_point(|edit| edit.added.end <= line);
        self.edits.get(place).filter(|it| it.removed.start <= line)
    }
}

impl DiffLine {
    pub fn sign(&self) -> char {
        match self.kind {
            LineKind::Unchanged => ' ',
            LineKind::Added => '+',
            LineKind::Removed => '-',
        }
    }

    /// Its number in the version that has it.
    pub fn number(&self) -> u32 {
        match self.kind {
            LineKind::Removed => self.old,
            LineKind::Unchanged | LineKind::Added => self.new,
        }
    }
}
