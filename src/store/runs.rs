//! What is remembered between commands: the latest verify results, and what the stop hook has said.

use std::collections::BTreeSet;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::{Locked, Store};
use crate::error::Result;
use crate::model::{Reading, Run, Runs};

#[derive(Serialize, Deserialize)]
struct Recorded {
    runs: Runs,
}

#[derive(Serialize, Deserialize)]
struct Blocks {
    task_id: String,
    keys: BTreeSet<String>,
}

impl Store {
    pub fn runs(&self) -> Reading<Runs> {
        Ok(self
            .read_json::<Recorded>(&self.runs_path())?
            .map(|recorded| recorded.runs)
            .unwrap_or_default())
    }

    fn runs_path(&self) -> PathBuf {
        self.own_dir().join("runs.json")
    }
}

impl Locked<'_> {
    pub fn record_run(&self, id: &str, run: &Run) -> Result<()> {
        // Damaged results are dropped: that earns no pass, and running again is the only repair they need.
        let mut runs = self.store.runs().unwrap_or_default();
        runs.insert(id.to_owned(), run.clone());
        self.put_json(&self.store.runs_path(), &Recorded { runs })
    }

    /// Notes that the stop hook holds a task back for the reason `key`. True the first time.
    pub fn remember_block(&self, task_id: &str, key: &str) -> Result<bool> {
        let path = self.store.own_dir().join("blocks.json");
        let earlier = self
            .store
            .read_json::<Blocks>(&path)
            .ok()
            .flatten()
            .filter(|blocks| blocks.task_id == task_id);
        let mut keys = earlier.map(|blocks| blocks.keys).unwrap_or_default();
        let is_first = keys.insert(key.to_owned());
        if is_first {
            self.put_json(
                &path,
                &Blocks {
                    task_id: task_id.to_owned(),
                    keys,
                },
            )?;
        }
        Ok(is_first)
    }
}
