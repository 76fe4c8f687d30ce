//! What people have accepted, for all checkouts, and the finish of one checkout that waits for it.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::disk::{self, Writing};
use super::{FILE_LIMIT, Locked, Store, read_limited, shared_dir};
use crate::error::{Doing, Result};
use crate::model::{Acceptance, Acceptances, AwaitedFinish};

#[derive(Serialize, Deserialize)]
struct Refusal {
    awaited: Option<AwaitedFinish>,
}

fn acceptances_path(common: &Path) -> PathBuf {
    shared_dir(common).join("accepted.jsonl")
}

/// What cannot be read counts as not accepted, which earns no pass.
pub fn read_acceptances(common: &Path) -> Acceptances {
    let bytes = read_limited(&acceptances_path(common), FILE_LIMIT).unwrap_or_default();
    let mut all = Acceptances::default();
    for line in bytes.unwrap_or_default().split(|&byte| byte == b'\n') {
        if let Ok(acceptance) = serde_json::from_slice(line) {
            all.add(acceptance);
        }
    }
    all
}

impl Store {
    /// That of the last refusal here, whichever task it was about.
    pub fn awaited_finish(&self) -> Option<AwaitedFinish> {
        let refusal = self.read_json::<Refusal>(&self.refusal_path());
        refusal.ok()??.awaited
    }

    fn refusal_path(&self) -> PathBuf {
        self.own_dir().join("refusal.json")
    }
}

impl Locked<'_> {
    /// One append, so that other checkouts need no lock against it.
    pub fn accept(&self, acceptance: &Acceptance) -> Result<()> {
        let path = acceptances_path(&self.store.common);
        let mut line = serde_json::to_vec(acceptance).doing("write the JSON")?;
        line.push(b'\n');
        disk::make_dirs(disk::parent(&path)).writing(&path)?;
        disk::append_lines(&path, &line).writing(&path)
    }

    pub fn set_awaited_finish(&self, awaited: Option<AwaitedFinish>) -> Result<()> {
        if awaited == self.store.awaited_finish() {
            return Ok(());
        }
        self.put_json(&self.store.refusal_path(), &Refusal { awaited })
    }
}
