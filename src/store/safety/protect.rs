//! Copying what was written by hand, by another tool or in a sandbox. It never writes in the
//! checkout, and writes nothing if all is safe already.

use crate::error::{Error, Result};
use crate::model::{Questions, Reading};
use crate::store::questions::{Sighting, UnflushedCopy};
use crate::store::{FileLock, Store};

/// What is left to do once everything that was read outlasts `git clean`. Other writers wait for it.
#[must_use]
#[derive(Default)]
pub struct Protection {
    unflushed: Option<(UnflushedCopy, FileLock)>,
    /// Why some records have no copy.
    failure: Option<Error>,
}

impl Protection {
    pub fn has_to_flush(&self) -> bool {
        self.unflushed.is_some()
    }

    /// Makes the copy outlast a power failure too.
    pub fn complete(self) -> Result<()> {
        if let Some((copy, _lock)) = self.unflushed {
            copy.flush()?;
        }
        self.failure.map_or(Ok(()), Err)
    }
}

impl Store {
    /// Copies whatever the safety copy lacks.
    pub fn protect(&self) -> Result<()> {
        let (_, protection) = self.protected_questions();
        protection.complete()
    }

    /// Reads the questions, and has the safety copy take in just those, along with the other
    /// records. So they can be shown without waiting for the disk.
    pub fn protected_questions(&self) -> (Reading<Questions>, Protection) {
        let seen = self.sight_questions();
        let lacks_questions = seen.as_ref().is_ok_and(|seen| !seen.is_safe);
        let lacks_records = self.has_uncopied_records();
        let mut protection = Protection::default();
        if lacks_questions || lacks_records {
            match FileLock::acquire(&self.shared_lock_path()) {
                Ok(lock) => protection = self.copy_all(&seen, lacks_records, lock),
                Err(error) => protection.failure = Some(error),
            }
        }
        (seen.map(Sighting::into_questions), protection)
    }

    /// Protects records that have never been copied, as those of 0.1.0. Otherwise it costs a few
    /// `stat` calls. Reading must work where nothing can be written, so a failure is only logged.
    pub fn protect_first_time(&self) {
        let is_due = self.own_dir().exists() && self.mirror().is_some_and(|it| !it.dir.exists());
        // Whoever holds the lock makes the copy.
        if is_due
            && let Ok(Some(lock)) = FileLock::try_acquire(&self.shared_lock_path())
            && let Err(error) = self
                .copy_all(&self.sight_questions(), true, lock)
                .complete()
        {
            tracing::debug!("the records have no safety copy: {error}");
        }
    }

    /// Questions that cannot be read are for whoever shows them to report.
    fn copy_all(
        &self,
        seen: &Reading<Sighting>,
        lacks_records: bool,
        lock: FileLock,
    ) -> Protection {
        let questions = seen
            .as_ref()
            .map_or(Ok(None), |seen| self.copy_questions(seen));
        let records = if lacks_records {
            self.copy_records()
        } else {
            Ok(())
        };
        let failure = records.err().or(questions.as_ref().err().cloned());
        let unflushed = questions.unwrap_or(None).map(|copy| (copy, lock));
        Protection { unflushed, failure }
    }
}
