//! The results of runs in the scratch copy, and the versions of tests that a person accepted.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::disk::{self, Writing};
use super::{FILE_LIMIT, Locked, Store, json, name_part, read_limited, shared_dir};
use crate::error::Result;
use crate::model::{AcceptedTest, Reading, Trial, TrialOutcome, Unread};

/// Enough that going back to an earlier content seldom costs another run.
const TRIALS_KEPT: usize = 16;

#[derive(Default, Serialize, Deserialize)]
struct Trials {
    trials: Vec<Trial>,
}

#[derive(Default, Serialize, Deserialize)]
struct Accepted {
    tests: Vec<AcceptedTest>,
}

impl Store {
    /// A damaged record counts as none: that earns no pass, and the next run repairs it.
    pub fn trial(&self, key: &str) -> Option<Trial> {
        self.trials().into_iter().find(|trial| trial.key == key)
    }

    /// Those of all checkouts, oldest first.
    pub fn accepted_tests(&self) -> Reading<Vec<AcceptedTest>> {
        let accepted = json::read::<Accepted>(&self.accepted_tests_path())?;
        Ok(accepted.unwrap_or_default().tests)
    }

    /// The bytes of an accepted version. Git may never have seen them.
    pub fn accepted_bytes(&self, version: &str) -> Reading<Vec<u8>> {
        let path = self.accepted_version_path(version);
        let gone = || Unread::new(format!("the accepted test {} is gone", path.display()));
        read_limited(&path, FILE_LIMIT)?.ok_or_else(gone)
    }

    pub fn has_failed_trial(&self) -> bool {
        let mut trials = self.trials().into_iter();
        trials.any(|trial| matches!(trial.outcome, TrialOutcome::Failed { .. }))
    }

    fn trials(&self) -> Vec<Trial> {
        let recorded = self.read_json::<Trials>(&self.trials_path());
        recorded.ok().flatten().unwrap_or_default().trials
    }

    fn trials_path(&self) -> PathBuf {
        self.own_dir().join("trials.json")
    }

    fn accepted_tests_path(&self) -> PathBuf {
        shared_dir(&self.common).join("accepted-tests.json")
    }

    fn accepted_version_path(&self, version: &str) -> PathBuf {
        shared_dir(&self.common)
            .join("accepted-tests")
            .join(name_part(version))
    }
}

impl Locked<'_> {
    pub fn record_trial(&self, trial: &Trial) -> Result<()> {
        let mut trials = self.store.trials();
        trials.retain(|earlier| earlier.key != trial.key);
        trials.insert(0, trial.clone());
        trials.truncate(TRIALS_KEPT);
        self.put_json(&self.store.trials_path(), &Trials { trials })
    }

    /// Each file comes with its bytes, which are empty for one that was deleted.
    pub fn accept_tests(&self, files: Vec<(AcceptedTest, Vec<u8>)>) -> Result<()> {
        let list = self.store.accepted_tests_path();
        let _other_checkouts_wait = super::FileLock::acquire(&list.with_extension("lock"))?;
        let mut tests = self.store.accepted_tests()?;
        for (test, bytes) in files {
            if let Some(version) = &test.to {
                let path = self.store.accepted_version_path(version);
                disk::make_dirs(disk::parent(&path)).writing(&path)?;
                disk::replace(&path, &bytes, disk::ORDINARY).writing(&path)?;
            }
            tests.push(test);
        }
        json::write(&list, &Accepted { tests })
    }
}
