//! Keeps unsent drafts from one cockpit to the next, in a file for each cockpit so that none overwrites another's.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::{fs, process};

use chrono::Utc;
use serde::{Deserialize, Serialize};

use crate::error::Error;
use crate::store::{json, shared_dir};
use crate::text::harmless;
use crate::tui::drafts::{Drafts, Kept};

pub struct Stash {
    folder: PathBuf,
    /// The files that were read. They stay until their drafts are sent, discarded or kept anew.
    taken: Vec<PathBuf>,
}

#[derive(Serialize, Deserialize)]
struct File {
    drafts: Vec<Kept>,
}

impl Stash {
    /// Adds what earlier cockpits left to `drafts`. A file that cannot be read is named and left alone.
    pub fn open(common: &Path, drafts: &mut Drafts) -> (Self, Option<Error>) {
        let mut stash = Self {
            folder: shared_dir(common).join("drafts"),
            taken: Vec::new(),
        };
        let mut unread = None;
        let files = fs::read_dir(&stash.folder)
            .into_iter()
            .flatten()
            .flatten()
            .map(|entry| entry.path());
        for path in files.filter(|path| path.extension().is_some_and(|end| end == "json")) {
            match json::read::<File>(&path) {
                Ok(file) => {
                    file.into_iter()
                        .flat_map(|file| file.drafts)
                        .for_each(|kept| drafts.restore(kept));
                    stash.taken.push(path);
                }
                Err(why) => {
                    unread = Some(
                        Error::internal(why.to_string()).hint("take its text out, then delete it"),
                    )
                }
            }
        }
        (stash, unread)
    }

    /// Where the disk refuses, the text goes to stderr as the last place left.
    pub fn keep(&self, drafts: &Drafts) {
        let file = File {
            drafts: drafts.to_keep(),
        };
        let path = self.folder.join(format!(
            "{}-{}.json",
            Utc::now().timestamp_micros(),
            process::id()
        ));
        if !file.drafts.is_empty()
            && let Err(error) = json::write(&path, &file)
        {
            let mut stderr = io::stderr();
            writeln!(
                stderr,
                "warning: these drafts are kept nowhere else: {}",
                harmless(&error.message)
            )
            .ok();
            for (subject, prose) in drafts.unsent() {
                writeln!(stderr, "{}: {}", subject.purpose.noun(), harmless(prose)).ok();
            }
            return;
        }
        for path in &self.taken {
            // At worst a draft is offered once more.
            fs::remove_file(path).ok();
        }
    }
}
