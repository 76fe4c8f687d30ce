//! The environment of a command in the copy: nothing in it may lead to the checkout or its builds.

use std::env;
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use regex::{Captures, Regex};

use super::relocation::Relocation;
use crate::text::shell_word;

/// In a folder shared with the checkout, cargo would leave a binary of the old tests that the
/// checkout takes as fresh. Each variable comes with the key of cargo's config that does the same.
const CARGO_FOLDERS: [(&str, &str); 3] = [
    ("CARGO_TARGET_DIR", "target-dir"),
    ("CARGO_BUILD_TARGET_DIR", "target-dir"),
    ("CARGO_BUILD_BUILD_DIR", "build-dir"),
];

pub fn for_copy(
    checkout: &Path,
    copy: &Path,
    relocation: &Relocation,
) -> Vec<(OsString, OsString)> {
    let mut variables = Vec::new();
    for (name, value) in env::vars_os() {
        let moved = relocation.path(value.as_ref()).into_os_string();
        if moved != value {
            variables.push((name, moved));
        }
    }
    variables.push(("PWD".into(), copy.into()));

    let cargo_config = cargo_config(checkout);
    for (name, key) in CARGO_FOLDERS {
        if env::var_os(name).is_some() || cargo_config.contains(key) {
            variables.push((name.into(), copy.join("target").into()));
        }
    }
    // uv would install the copy into an environment that the checkout goes on using.
    let uv_environment = env::var_os("UV_PROJECT_ENVIRONMENT").map(PathBuf::from);
    if uv_environment.is_some_and(|path| path.is_absolute() && !path.starts_with(checkout)) {
        variables.push(("UV_NO_SYNC".into(), "1".into()));
    }
    variables
}

/// The text of every config file that cargo reads in the checkout.
fn cargo_config(checkout: &Path) -> String {
    let home = env::home_dir().map(|home| home.join(".cargo"));
    let cargo_home = env::var_os("CARGO_HOME").map(PathBuf::from).or(home);
    let folders = checkout
        .ancestors()
        .map(|folder| folder.join(".cargo"))
        .chain(cargo_home);
    let files = folders.flat_map(|folder| [folder.join("config.toml"), folder.join("config")]);
    files
        .filter_map(|file| fs::read_to_string(file).ok())
        .collect()
}

/// A command line may name a shared folder for cargo itself.
pub fn with_own_target(line: &str, copy: &Path) -> String {
    let setting = r#"(CARGO_TARGET_DIR=|--target-dir[= ])("[^"]*"|'[^']*'|[/~$.][^ ;&|)]*)"#;
    let setting = Regex::new(setting).expect("a valid pattern");
    let target = copy.join("target");
    let own = |found: &Captures| format!("{}{}", &found[1], shell_word(&target.to_string_lossy()));
    setting.replace_all(line, own).into_owned()
}
