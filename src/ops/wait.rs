//! Sleeping until a question has its answer.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use crate::error::{Error, Result};
use crate::model::Question;
use crate::ops::{self, Checkout};
use crate::store::{Record, Store};
use crate::watch::{Change, Delivery, Mailbox, Purpose, Strategy, Watcher};

/// The time between two looks where watching has failed.
const POLL: Duration = Duration::from_millis(500);

/// Ends a wait from another thread.
#[derive(Clone, Default)]
pub struct Interrupt(Arc<Mailbox<()>>);

impl Interrupt {
    pub fn interrupt(&self) {
        self.0.close();
    }
}

/// Follows one question by its id, wherever it goes.
pub struct Wait {
    checkout: Checkout,
    store: Store,
    question: Question,
}

impl Wait {
    /// An id may be of any checkout's question. A text means the newest match in this checkout.
    pub fn on(checkout: &Checkout, id_or_text: &str) -> Result<Self> {
        Self::at(
            checkout,
            &ops::checkout_of(checkout, id_or_text)?,
            id_or_text,
        )
    }

    /// Looks in one checkout, which may be gone.
    pub fn at(checkout: &Checkout, root: &Path, id_or_text: &str) -> Result<Self> {
        let store = checkout.store_of(root);
        let questions = store.questions()?;
        if id_or_text
            .trim()
            .parse()
            .is_ok_and(|number| (1..=questions.entries.len()).contains(&number))
        {
            return Err(Error::usage(
                "a wait takes no number, since numbers shift as questions are resolved",
            )
            .hint("give the question's id, or a piece of its text"));
        }
        Ok(Self {
            checkout: checkout.clone(),
            question: ops::find_question(&questions, id_or_text)?.clone(),
            store,
        })
    }

    /// Gives the question once it is answered, or as it stands when the time is up or the wait is interrupted.
    ///
    /// A store that cannot be read may be half saved, so `warn` hears of it and the wait goes on.
    pub fn sleep(
        mut self,
        patience: Duration,
        interrupt: &Interrupt,
        mut warn: impl FnMut(&str),
    ) -> Result<Question> {
        let began = Instant::now();
        let (mut bell, mut warned) = (None::<Bell>, Vec::new());
        while self.question.answer.is_none() {
            // The watches come before the look, so that no change falls between the two.
            bell.take_if(|bell| bell.store.root() != self.store.root());
            let bell = bell.get_or_insert_with(|| {
                Bell::new(&self.store, self.checkout.common(), &interrupt.0)
            });
            bell.arm();
            let looked = self.look();
            if self.question.answer.is_some() || bell.store.root() != self.store.root() {
                continue;
            }

            let failure = bell.watcher.failure();
            let polling =
                failure.map(|cause| format!("polling for the answer, as watching failed: {cause}"));
            let left = patience.saturating_sub(began.elapsed());
            let nap = if polling.is_some() {
                left.min(POLL)
            } else {
                left
            };
            for warning in polling.into_iter().chain(
                looked
                    .as_ref()
                    .err()
                    .map(|error| format!("{error}; still waiting")),
            ) {
                if !warned.contains(&warning) {
                    warn(&warning);
                    warned.push(warning);
                }
            }
            if left.is_zero() || matches!(interrupt.0.wait(nap), Delivery::Closed) {
                looked?;
                break;
            }
        }
        Ok(self.question)
    }

    fn look(&mut self) -> Result<()> {
        let (questions, protection) = self.store.protected_questions();
        // Where the git folder cannot be written, the wait still has to work.
        protection.complete().ok();
        let (id, mut questions) = (&self.question.id, questions?);
        if ops::find_question(&questions, id).is_err() {
            // A worktree that is moved takes its questions along.
            let elsewhere = self
                .checkout
                .store_of(&ops::checkout_of(&self.checkout, id)?);
            if let Some(there) = elsewhere
                .questions()
                .ok()
                .filter(|there| ops::find_question(there, id).is_ok())
            {
                (self.store, questions) = (elsewhere, there);
            }
        }
        // Without a safety copy, an id depends on how often the same text stands above it in the store.
        let renamed = || {
            questions
                .open()
                .find(|it| (&it.task, &it.text) == (&self.question.task, &self.question.text))
        };
        let found = ops::find_question(&questions, id)
            .ok()
            .or_else(renamed)
            .cloned();
        self.question = found.ok_or_else(|| {
            Error::missing(format!(
                "{id} was taken out of {}",
                self.store.questions_path().display()
            ))
            .hint("ask it again")
        })?;
        Ok(())
    }
}

/// Wakes a mailbox when a store or its safety copy may have changed.
struct Bell {
    store: Store,
    watcher: Watcher,
    /// Every folder on the way to the two files, outermost first: each tells when the next one comes
    /// or goes.
    folders: Vec<PathBuf>,
}

impl Bell {
    fn new(store: &Store, common: &Path, mailbox: &Arc<Mailbox<()>>) -> Self {
        let (file, copy) = (store.questions_path(), store.safe_dir());
        let shared = common.to_owned();
        let folders = [way(store.root(), &store.state_dir()), way(common, &copy)].concat();
        let mailbox = Arc::clone(mailbox);
        let ring = move |change: Change| {
            let matters = match change {
                Change::Unknown => true,
                Change::File(path) | Change::Folder(path) => {
                    // A copy that keeps failing leaves only locks and temporary files. If those
                    // counted, each attempt would cause the next.
                    let is_copy = path.starts_with(&copy)
                        && Record::shared(&shared, path) != Some(Record::Unread);
                    file.starts_with(path) || copy.starts_with(path) || is_copy
                }
            };
            if matters {
                mailbox.post(());
            }
        };
        Self {
            store: store.clone(),
            // These few folders are within the limits of any system.
            watcher: Watcher::new(Strategy::Folders, ring),
            folders,
        }
    }

    /// Watches those of the folders that have come since the last time.
    fn arm(&self) {
        for folder in &self.folders {
            if let Err(refusal) = self.watcher.cover(folder, &Purpose::Records) {
                self.watcher.give_up(&refusal.to_string());
            }
        }
    }
}

fn way(top: &Path, bottom: &Path) -> Vec<PathBuf> {
    let mut folders: Vec<_> = bottom
        .ancestors()
        .take_while(|folder| folder.starts_with(top))
        .map(PathBuf::from)
        .collect();
    folders.reverse();
    folders
}
