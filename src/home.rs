//! The folder for what is the person's and no repository's.

use std::env;
use std::path::PathBuf;

use crate::error::{Error, Result};

/// `XDG_STATE_HOME` is not followed: an agent's hook and the cockpit need not both have it.
pub fn state_folder() -> Result<PathBuf> {
    let home = env::home_dir().filter(|home| home.is_absolute());
    let home = home.ok_or_else(|| Error::usage("there is no home folder").hint("set HOME"))?;
    // A watcher tells of changes by their real paths.
    let home = home.canonicalize().unwrap_or(home);
    Ok(home.join(".local/state/donedeck"))
}
