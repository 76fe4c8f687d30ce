//! The person's messages. They are kept by checkout, so that one outlasts the agent that it was for.

use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::Roster;
use super::files::{self, Keep};
use crate::error::{Error, Result};
use crate::model::{Message, OrUnread, Reading};
use crate::text::digest;

pub(super) const SUFFIX: &str = ".messages";

#[derive(Serialize, Deserialize)]
struct Stored {
    checkout: PathBuf,
    messages: Vec<Message>,
}

impl Roster {
    /// Oldest first.
    pub fn messages(&self, root: &Path) -> Reading<Vec<Message>> {
        let stored = read(&self.messages_path(root))?;
        Ok(stored.map(|stored| stored.messages).unwrap_or_default())
    }

    pub fn change_messages<T>(
        &self,
        root: &Path,
        edit: impl FnOnce(&mut Vec<Message>) -> T,
    ) -> Result<T> {
        let path = self.messages_path(root);
        let lock = self.lock(&path)?;
        let before = self.messages(root)?;
        let mut messages = before.clone();
        let outcome = edit(&mut messages);
        if messages.is_empty() {
            lock.remove_with(&path)?;
        } else if messages != before {
            let checkout = root.to_owned();
            files::replace(&path, &Stored { checkout, messages }, Keep::Durably)?;
        }
        Ok(outcome)
    }

    /// Takes back a message that no agent has been given.
    pub fn withdraw(&self, root: &Path, message: &Message) -> Result<()> {
        let was_there = self.change_messages(root, |messages| {
            let place = messages.iter().position(|it| it == message);
            place.map(|place| messages.remove(place))
        })?;
        let too_late = || Error::missing("the message has arrived").hint("send another");
        was_there.map(drop).ok_or_else(too_late)
    }

    /// Otherwise they would go to whatever worktree is made at that path next.
    pub(super) fn remove_messages_to_removed_checkouts(&self) -> Result<()> {
        for name in self.names_ending(SUFFIX)? {
            let Ok(Some(stored)) = read(&self.folder.join(format!("{name}{SUFFIX}"))) else {
                continue;
            };
            // Where the folder above is missing too, it may be on a disk that is not mounted.
            let root = stored.checkout;
            if matches!(root.try_exists(), Ok(false)) && root.parent().is_some_and(Path::exists) {
                self.change_messages(&root, Vec::clear)?;
            }
        }
        Ok(())
    }

    fn messages_path(&self, root: &Path) -> PathBuf {
        let name = digest(root.as_os_str().as_encoded_bytes());
        self.folder.join(format!("{name}{SUFFIX}"))
    }
}

fn read(path: &Path) -> Reading<Option<Stored>> {
    match fs::read(path) {
        Err(error) if files::is_absence(&error) => Ok(None),
        bytes => serde_json::from_slice(&bytes.reading(path.display())?).reading(path.display()),
    }
}
