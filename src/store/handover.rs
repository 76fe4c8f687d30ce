//! Handover notes: what one task leaves for whoever goes on.

use std::io::Read;
use std::path::{Path, PathBuf};

use chrono::Utc;

use super::task::{DETACHED, NO_COMMIT};
use super::yaml::{self, quoted, scalar};
use super::{Locked, Store, TEXT_LIMIT, disk, name_part, name_stamp, state_dir};
use crate::error::Result;
use crate::model::{Head, OrUnread, Reading, Task};
use crate::text;
use crate::text::random_hex;

const FOLDER: &str = "handovers";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct HandoverFile {
    pub path: PathBuf,
    /// `None` if its front matter names none.
    pub task_id: Option<String>,
}

/// A handover that is about to be written.
#[derive(Clone, Copy, Debug)]
pub struct Handover<'a> {
    pub task: &'a Task,
    pub head: &'a Head,
    pub changed_files: &'a [String],
    pub note: &'a str,
}

impl Handover<'_> {
    /// The path of a note from the checkout's root, also if it waits in the safety copy for now.
    pub fn path_from_root(note: &Path) -> String {
        let name = note.file_name().unwrap_or_default();
        let path = state_dir(Path::new("")).join(FOLDER).join(name);
        path.to_string_lossy().into_owned()
    }
}

impl Store {
    /// Oldest first.
    pub fn handovers(&self) -> Reading<Vec<HandoverFile>> {
        let mut paths = self.list_records(&self.handovers_dir())?;
        paths.retain(|path| path.extension().is_some_and(|extension| extension == "md"));
        // A name tells only the second.
        paths.sort_by_cached_key(|path| {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            (
                name.split("--").next().map(String::from),
                self.written_at(path),
            )
        });
        paths
            .into_iter()
            .map(|path| {
                Ok(HandoverFile {
                    task_id: task_id(&path)?,
                    path,
                })
            })
            .collect()
    }

    fn handovers_dir(&self) -> PathBuf {
        self.state_dir().join(FOLDER)
    }
}

fn task_id(path: &Path) -> Reading<Option<String>> {
    let mut opening = Vec::new();
    if let Some(file) = disk::open_existing(path)? {
        file.take(TEXT_LIMIT)
            .read_to_end(&mut opening)
            .reading(path.display())?;
    }
    let opening = String::from_utf8_lossy(&opening);
    let mut front_matter = opening
        .lines()
        .skip(1)
        .take_while(|line| line.trim_end() != "---");
    let id = front_matter.find_map(|line| line.strip_prefix("task_id:"));
    Ok(id.map(|id| id.trim().trim_matches(['"', '\'']).to_owned()))
}

impl Locked<'_> {
    /// Stores the note, and says where.
    pub fn write_handover(&self, handover: Handover<'_>) -> Result<PathBuf> {
        let Handover {
            task,
            head,
            changed_files,
            note,
        } = handover;
        let now = Utc::now();
        let path = self.store.handovers_dir().join(format!(
            "{}--{}--{}--{}.md",
            name_stamp(now),
            name_part(head.branch.as_deref().unwrap_or(DETACHED)),
            text::short(head.commit.as_deref().unwrap_or(NO_COMMIT)),
            random_hex(16),
        ));
        let content = format!(
            "---\nschema_version: 1\ncreated_at: {}\ntask_id: {}\nprofile: {}\nowner: {}\n{}\n{}\n---\n\n{}\n",
            text::stamp(now),
            task.id,
            scalar(&task.profile),
            quoted(&task.owner),
            self.store.whereabouts(head, !changed_files.is_empty()),
            yaml::list("changed_files", changed_files),
            note.trim_end(),
        );
        self.put(&path, content.as_bytes(), disk::PRIVATE)?;
        Ok(self.store.locate(&path))
    }
}
