//! A file of tests that no `mod` line names is never compiled, and so would never fail.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

#[test]
fn every_file_of_tests_is_named_by_a_mod_line() {
    let top = Path::new(env!("CARGO_MANIFEST_DIR")).join("test");
    let mut forgotten = rust_files(&top);
    assert!(forgotten.contains(&top.join("modules.rs")));
    let mut to_read = vec![top.join("main.rs"), top.join("bench/main.rs")];
    while let Some(file) = to_read.pop() {
        forgotten.remove(&file);
        to_read.extend(modules_of(&file));
    }
    assert!(forgotten.is_empty(), "no `mod` line names {forgotten:#?}");
}

fn rust_files(folder: &Path) -> BTreeSet<PathBuf> {
    let mut files = BTreeSet::new();
    for entry in fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        if path.is_dir() {
            files.extend(rust_files(&path));
        } else if path.extension().is_some_and(|suffix| suffix == "rs") {
            files.insert(path);
        }
    }
    files
}

/// The files that this file's `mod NAME;` lines bring in.
fn modules_of(file: &Path) -> Vec<PathBuf> {
    let folder = if file.ends_with("main.rs") || file.ends_with("mod.rs") {
        file.parent().unwrap().to_owned()
    } else {
        file.with_extension("")
    };
    let mod_line = regex::Regex::new(r"(?m)^(?:pub[a-z()]* )?mod ([a-z0-9_]+);").unwrap();
    let mut modules = Vec::new();
    for line in mod_line.captures_iter(&fs::read_to_string(file).unwrap()) {
        let name = &line[1];
        modules.push(folder.join(format!("{name}.rs")));
        modules.push(folder.join(name).join("mod.rs"));
    }
    modules.retain(|module| module.is_file());
    modules
}
