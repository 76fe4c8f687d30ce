//! The output of a checkout's last run, so that a cockpit can show a run that an agent started.

use std::path::PathBuf;

use super::{Locked, Store};
use crate::error::Result;
use crate::model::{Reading, RunOutput};

impl Store {
    pub fn last_output(&self) -> Reading<Option<RunOutput>> {
        self.read_json(&self.output_path())
    }

    fn output_path(&self) -> PathBuf {
        self.own_dir().join("output.json")
    }
}

impl Locked<'_> {
    pub fn record_output(&self, output: &RunOutput) -> Result<()> {
        self.put_json(&self.store.output_path(), output)
    }
}
