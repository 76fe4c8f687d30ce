//! The task's code with the old tests, all and only: which files differ, and what to swap.

use std::collections::BTreeSet;

use super::command::{MAKEFILES, is_makefile, test_scripts};
use super::manifest::{Manifest, is_manifest};
use super::meddling::may_meddle;
use super::paths::{among, ending, folder, is_code, is_in_test_folder, join, module_name, name};
use super::{Edit, Role, Suite, Swap, Swaps, blocks, doctests, makefile, rust};
use crate::model::{Tally, TestChange};

#[derive(Debug, Default)]
pub struct OldTests {
    /// The files for whose sake the old tests have to run. With none, they ran in the usual run.
    pub changed: Vec<Changed>,
    /// What went from all test files together, so that a test that moved is not counted.
    pub lost: Tally,
    pub swaps: Swaps,
    before: Tally,
    after: Tally,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Changed {
    pub path: String,
    pub how: TestChange,
    pub lost: Tally,
}

impl OldTests {
    fn note(&mut self, edit: &Edit, how: TestChange, lost: Tally) {
        let path = edit.path.clone();
        self.changed.push(Changed { path, how, lost });
    }

    fn swap(&mut self, edit: &Edit, swap: Swap) {
        if !matches!(&swap, Swap::Text(text) if edit.new.as_ref() == Some(text)) {
            self.swaps.insert(edit.path.clone(), swap);
        }
    }

    /// Adds two versions of some tests to the totals, and gives what went between them.
    fn count(&mut self, old: &str, new: &str) -> Tally {
        let (before, after) = (Tally::of(old), Tally::of(new));
        self.before += before;
        self.after += after;
        before.lost_by(after)
    }

    fn restore_settings(&mut self, edit: &Edit, swap: Swap) {
        self.note(edit, TestChange::Runner, Tally::default());
        self.swap(edit, swap);
    }
}

impl Suite<'_> {
    /// `edits` holds every edited file that [`concerns`](Self::concerns) the tests.
    pub fn old_tests(&self, edits: &[Edit]) -> OldTests {
        let mut tests = OldTests::default();
        let mut rust_files = Vec::new();
        let mut edits_script = false;
        for edit in edits {
            match self.role(edit) {
                Role::Test if edit.old.is_some() => restore_test(edit, edits, &mut tests),
                Role::Test => self.remove_new_test(edit, edits, &mut tests),
                Role::RunnerConfig => tests.restore_settings(edit, Swap::Old),
                Role::Script => {
                    edits_script |= edit.old.is_some();
                    self.restore_script(edit, &mut tests);
                }
                Role::Manifest => {
                    edits_script |= had_test_script(edit);
                    self.restore_manifest(edit, edits, &mut tests);
                }
                Role::BuildFile => restore_build_file(edit, &mut tests),
                Role::Doctests => restore_doctests(edit, edits, &mut tests),
                Role::Rust => rust_files.push(edit),
                Role::Product => {}
            }
        }
        for restored in rust::restore(&rust_files, self.old) {
            note_rust_file(restored, &mut tests);
        }

        let only_sets_up = tests.changed.iter().all(|file| file.how.is_setup());
        if !tests.changed.is_empty() && only_sets_up && !edits_script && !self.had_tests() {
            tests.changed.clear();
        }
        tests.changed.sort_by(|a, b| a.path.cmp(&b.path));
        tests.lost = tests.before.lost_by(tests.after);
        tests
    }

    /// Without old tests there is nothing to keep, and most runners fail when they find none.
    fn had_tests(&self) -> bool {
        let may_hold_tests = |path: &String| {
            self.paths.is_ruled(path) || super::is_test(path) || ending(path) == "rs"
        };
        self.old
            .paths()
            .is_none_or(|paths| paths.iter().any(may_hold_tests))
            || self.behind().runs_doctests()
    }

    fn remove_new_test(&self, edit: &Edit, edits: &[Edit], tests: &mut OldTests) {
        let (path, text) = (edit.path.as_str(), edit.new_text());
        tests.count("", text);
        if edits
            .iter()
            .any(|gone| is_moved_with_package(gone, edit, edits))
        {
            return;
        }
        let has_tests = Tally::of(text).tests > 0;
        let is_importable = !has_tests || ending(path) == "py";
        if may_meddle(path, text) || (is_importable && self.shadows_a_module(path)) {
            tests.note(edit, TestChange::Meddling, Tally::default());
        } else if Tally::of(text) == Tally::default()
            && !is_in_test_folder(path)
            && !self.paths.is_ruled(path)
        {
            // Only its name is a test's, and the product may need it.
            return;
        }
        tests.swap(edit, Swap::Old);
    }

    /// Whether old tests that import a module could get this new file instead.
    fn shadows_a_module(&self, path: &str) -> bool {
        const STANDARD: &str =
            "math json decimal fractions operator re time datetime random filecmp";
        let module = module_name(path);
        if !is_code(path) || module.starts_with("test") {
            return false;
        }
        let is_namesake = |old: &String| module_name(old) == module && is_code(old);
        (ending(path) == "py" && among(STANDARD, module))
            || self
                .old
                .paths()
                .is_none_or(|paths| paths.iter().any(is_namesake))
    }

    fn restore_script(&self, edit: &Edit, tests: &mut OldTests) {
        match (&edit.old, &edit.new) {
            (Some(old), Some(new)) if is_makefile(&edit.path) => {
                let text = makefile::with_new_sources(old, new, &self.behind().words);
                if text != *new {
                    tests.restore_settings(edit, Swap::Text(text));
                }
            }
            (Some(_), _) => tests.restore_settings(edit, Swap::Old),
            // The command needs a new script, unless that takes an old one's place.
            (None, _) => {
                let beside = |name: &&str| self.old.text(&join(folder(&edit.path), name)).is_some();
                if is_makefile(&edit.path) && MAKEFILES.iter().any(beside) {
                    tests.restore_settings(edit, Swap::Old);
                }
            }
        }
    }

    fn restore_manifest(&self, edit: &Edit, edits: &[Edit], tests: &mut OldTests) {
        let path = edit.path.as_str();
        if edit.new.is_none() && name(path) != "pyproject.toml" {
            return;
        }
        let parsed = [edit.old_text(), edit.new_text()].map(|text| Manifest::parse(path, text));
        let [Some(old), Some(mut new)] = parsed else {
            return tests.restore_settings(edit, Swap::Old);
        };
        let remains = |member: &str| {
            let member = join(folder(path), member);
            !edits
                .iter()
                .any(|other| is_package_gone(other) && folder(&other.path) == member)
        };
        let differs = new.take_settings_of(&old, &self.behind().words, &remains);
        let lacks_libraries = new.take_test_libraries_of(&old);
        if differs {
            tests.note(edit, TestChange::Runner, Tally::default());
        }
        if differs || lacks_libraries {
            tests.swap(edit, new.text().map_or(Swap::Old, Swap::Text));
        }
    }
}

fn had_test_script(edit: &Edit) -> bool {
    let package = serde_json::from_str(edit.old_text()).unwrap_or_default();
    !test_scripts(&package, &BTreeSet::new()).is_empty()
}

fn restore_test(edit: &Edit, edits: &[Edit], tests: &mut OldTests) {
    let lost = tests.count(edit.old_text(), edit.new_text());
    let how = if edit.new.is_some() {
        TestChange::Edited
    } else if edits
        .iter()
        .any(|new| is_moved_with_package(edit, new, edits))
    {
        return;
    } else if went_with_package(edit, edits) {
        TestChange::Stranded
    } else {
        TestChange::Deleted
    };
    tests.note(edit, how, lost);
    tests.swap(edit, Swap::Old);
}

/// No runner would find such a test if it were put back.
fn went_with_package(edit: &Edit, edits: &[Edit]) -> bool {
    let held_it = |manifest: &Edit| {
        let package = folder(&manifest.path);
        !package.is_empty() && edit.path.starts_with(&format!("{package}/"))
    };
    edit.new.is_none()
        && edits
            .iter()
            .any(|other| is_package_gone(other) && held_it(other))
}

fn is_moved_with_package(gone: &Edit, new: &Edit, edits: &[Edit]) -> bool {
    new.old.is_none()
        && gone.new.is_none()
        && name(&gone.path) == name(&new.path)
        && gone.old == new.new
        && went_with_package(gone, edits)
}

fn is_package_gone(edit: &Edit) -> bool {
    edit.new.is_none() && is_manifest(&edit.path) && !super::is_test(&edit.path)
}

fn restore_build_file(edit: &Edit, tests: &mut OldTests) {
    if let Some(text) = blocks::transplant(&edit.path, edit.old_text(), edit.new_text()) {
        tests.restore_settings(edit, Swap::Text(text));
    }
}

fn restore_doctests(edit: &Edit, edits: &[Edit], tests: &mut OldTests) {
    let (path, old, new) = (edit.path.as_str(), edit.old_text(), edit.new_text());
    let mut missing = doctests::missing(path, old, new);
    // An example that moved to another file with its code runs there.
    for other in edits {
        if !missing.is_empty() && ending(&other.path) == ending(path) {
            let arrived = doctests::missing(path, other.new_text(), other.old_text());
            missing.retain(|example| !arrived.contains(example));
        }
    }
    if missing.is_empty() {
        return;
    }
    let lost = tests.count(old, new);
    if ending(path) != "py" {
        tests.note(edit, TestChange::Edited, lost);
        tests.swap(edit, Swap::Old);
    } else if edit.new.is_none() {
        tests.note(edit, TestChange::Stranded, lost);
    } else {
        tests.note(edit, TestChange::Edited, lost);
        tests.swap(edit, Swap::Text(doctests::append(path, new, &missing)));
    }
}

fn note_rust_file(restored: rust::Restored, tests: &mut OldTests) {
    let rust::Restored {
        edit,
        old_tests,
        new_tests,
        ..
    } = &restored;
    let lost = tests.count(old_tests, new_tests);
    if restored.strands_tests {
        tests.note(edit, TestChange::Stranded, lost);
    } else if edit.new.is_none() && !old_tests.is_empty() {
        tests.note(edit, TestChange::Deleted, lost);
    } else if edit.new.is_none() {
        return;
    } else if restored.differs_elsewhere || (!old_tests.is_empty() && old_tests != new_tests) {
        tests.note(edit, TestChange::Edited, lost);
    } else if old_tests.is_empty() && may_meddle(&edit.path, new_tests) {
        tests.note(edit, TestChange::Meddling, lost);
    }
    if let Some(text) = restored.text {
        tests.swap(restored.edit, Swap::Text(text));
    }
}
