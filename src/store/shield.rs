//! Keeps git and a project's own formatters and linters away from the records.

use std::fs;

use super::Store;
use super::disk::{self, Writing};
use crate::error::Result;
use crate::model::LOCAL_DIR;

/// Most tools obey the first. The others read no nested ignore file, but the nearest config.
const CONFIGS: [(&str, &str); 4] = [
    (".gitignore", "*\n"),
    // Prettier then leaves alone each file that does not ask for it. Its JSON parser would not.
    (
        ".prettierrc",
        "{ \"requirePragma\": true, \"parser\": \"yaml\" }\n",
    ),
    (".markdownlint.json", "{ \"default\": false }\n"),
    (".editorconfig", "root = true\n"),
];

/// The first line of a YAML record. yamllint reads no nested config either.
pub const YAML_OPENING: &str = "# yamllint disable-file\n";

impl Store {
    pub(super) fn shield(&self) -> Result<()> {
        for (name, content) in CONFIGS {
            let path = self.confine(&self.root.join(LOCAL_DIR).join(name))?;
            // An empty one is what a kill between creating and filling it leaves.
            if path.metadata().is_ok_and(|file| file.len() > 0) {
                continue;
            }
            disk::make_dirs(disk::parent(&path)).writing(&path)?;
            fs::write(&path, content).writing(&path)?;
        }
        Ok(())
    }
}
