//! What unfinished tasks left outside their scope.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::{Locked, Store};
use crate::error::Result;
use crate::model::{Reading, Stray};

#[derive(Default, Serialize, Deserialize)]
struct Recorded {
    strays: Vec<Stray>,
}

impl Store {
    pub fn strays(&self) -> Reading<Vec<Stray>> {
        let recorded = self.read_json::<Recorded>(&self.strays_path())?;
        Ok(recorded.unwrap_or_default().strays)
    }

    fn strays_path(&self) -> PathBuf {
        self.own_dir().join("strays.json")
    }
}

impl Locked<'_> {
    pub fn set_strays(&self, strays: Vec<Stray>) -> Result<()> {
        if self.store.strays().is_ok_and(|recorded| recorded == strays) {
            return Ok(());
        }
        self.put_json(&self.store.strays_path(), &Recorded { strays })
    }
}
