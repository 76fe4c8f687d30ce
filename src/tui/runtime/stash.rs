//! Keeps unsent drafts on disk, in a file for each cockpit and repository, so that they outlast
//! any end and no cockpit overwrites another's.

use std::collections::HashMap;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fs, process};

use chrono::Utc;
use serde::{Deserialize, Serialize};

use crate::error::{Doing, Error, Result};
use crate::store::{FileLock, json, shared_dir};
use crate::text::harmless;
use crate::tui::shared::{Context, Drafts, KeptDraft};

/// By the git folder of the repository.
#[derive(Default)]
pub struct Stash(HashMap<Arc<Path>, Shelf>);

struct Shelf {
    file: PathBuf,
    /// Held while the file exists, so that other cockpits leave it alone.
    lock: Option<FileLock>,
    /// What was last to be written, whether or not that worked.
    saved: Vec<KeptDraft>,
    /// The files of ended cockpits. They go once their drafts are in ours.
    adopted: Vec<PathBuf>,
}

#[derive(Serialize, Deserialize)]
struct File {
    drafts: Vec<KeptDraft>,
}

impl Stash {
    /// Takes up what ended cockpits left in the repositories that are new to it, and tells
    /// whether there were such repositories.
    pub fn adopt(&mut self, cx: &mut Context) -> bool {
        let known = self.0.len();
        for repo in cx.workspace().repos.clone() {
            let shelf = self.0.entry(repo.common.clone());
            shelf.or_insert_with(|| Shelf::open(&repo.common, cx));
        }
        self.0.len() > known
    }

    /// Writes what has changed. It runs after each key, so it does not wait for the disk.
    pub fn save(&mut self, cx: &mut Context) {
        for (repo, shelf) in &mut self.0 {
            let drafts = cx.drafts.to_keep(repo);
            if drafts != shelf.saved {
                // A failure is told at the end, when it matters.
                shelf.write(drafts, write_quickly).ok();
            }
        }
    }

    /// Where the disk refuses, the text goes to stderr as the last place left.
    pub fn close(&mut self, drafts: &Drafts) {
        for (repo, shelf) in &mut self.0 {
            let Err(error) = shelf.write(drafts.to_keep(repo), json::write) else {
                shelf.unlock();
                continue;
            };
            let mut stderr = io::stderr();
            let cause = harmless(&error.message);
            writeln!(
                stderr,
                "warning: these drafts are kept nowhere else: {cause}"
            )
            .ok();
            for draft in &shelf.saved {
                let text = drafts.text(&draft.subject).unwrap_or_default();
                writeln!(
                    stderr,
                    "{}: {}",
                    draft.subject.purpose.noun(),
                    harmless(text)
                )
                .ok();
            }
        }
    }
}

impl Shelf {
    /// A file that cannot be read is named and left alone.
    fn open(repo: &Arc<Path>, cx: &mut Context) -> Self {
        let folder = shared_dir(repo).join("drafts");
        let mut adopted = Vec::new();
        for entry in fs::read_dir(&folder).into_iter().flatten().flatten() {
            let path = entry.path();
            if path.extension().is_none_or(|end| end != "json") || is_in_use(&path) {
                continue;
            }
            match json::read::<File>(&path) {
                Ok(file) => {
                    for draft in file.into_iter().flat_map(|file| file.drafts) {
                        cx.drafts.restore(repo, draft);
                    }
                    adopted.push(path);
                }
                Err(why) => {
                    let error = Error::internal(why.to_string());
                    cx.complain(error.hint("take its text out, then delete it"));
                }
            }
        }
        let name = format!("{}-{}.json", Utc::now().timestamp_micros(), process::id());
        Self {
            file: folder.join(name),
            lock: None,
            saved: Vec::new(),
            adopted,
        }
    }

    fn write(&mut self, drafts: Vec<KeptDraft>, how: fn(&Path, &File) -> Result<()>) -> Result<()> {
        self.saved.clone_from(&drafts);
        if drafts.is_empty() {
            self.adopted.push(self.file.clone());
        } else {
            if self.lock.is_none() {
                self.lock = Some(FileLock::acquire(&lock_of(&self.file))?);
            }
            how(&self.file, &File { drafts })?;
        }
        for path in self.adopted.drain(..) {
            // At worst a draft is offered once more.
            fs::remove_file(&path).ok();
            fs::remove_file(lock_of(&path)).ok();
        }
        self.lock.take_if(|lock| !lock.is_in_place());
        Ok(())
    }

    fn unlock(&mut self) {
        if self.lock.take().is_some() {
            fs::remove_file(lock_of(&self.file)).ok();
        }
    }
}

fn lock_of(file: &Path) -> PathBuf {
    file.with_extension("lock")
}

fn is_in_use(file: &Path) -> bool {
    let lock = lock_of(file);
    lock.exists() && matches!(FileLock::try_acquire(&lock), Ok(None))
}

fn write_quickly(path: &Path, file: &File) -> Result<()> {
    let content = serde_json::json!({"schema": 1, "drafts": file.drafts});
    let unfinished = path.with_extension("new");
    fs::write(&unfinished, content.to_string()).doing("keep the drafts")?;
    fs::rename(&unfinished, path).doing("keep the drafts")
}
