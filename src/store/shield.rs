//! Keeps git and a project's own formatters and linters away from the records.

use std::fs;
use std::path::Path;

use super::disk::{self, Writing};
use super::{Store, shared_dir};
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
    MARKDOWNLINT,
    (".editorconfig", "root = true\n"),
];
const MARKDOWNLINT: (&str, &str) = (".markdownlint.json", "{ \"default\": false }\n");

/// The first line of a YAML record. yamllint reads no nested config either.
pub const YAML_OPENING: &str = "# yamllint disable-file\n";

impl Store {
    pub(super) fn shield(&self) -> Result<()> {
        for (name, content) in CONFIGS {
            let path = self.confine(&self.root.join(LOCAL_DIR).join(name))?;
            provide(&path, content)?;
        }
        Ok(())
    }

    /// markdownlint follows `**/*.md` even into the git directory.
    pub(super) fn shield_safety_copy(&self) -> Result<()> {
        let (name, content) = MARKDOWNLINT;
        provide(&shared_dir(&self.common).join(name), content)
    }
}

fn provide(path: &Path, content: &str) -> Result<()> {
    // An empty one is what a kill between creating and filling it leaves.
    if path.metadata().is_ok_and(|file| file.len() > 0) {
        return Ok(());
    }
    disk::make_dirs(disk::parent(path)).writing(path)?;
    fs::write(path, content).writing(path)
}
