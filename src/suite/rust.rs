//! Rust files, which hold their own tests: taking those out of one version and into another.

use std::collections::BTreeMap;
use std::ops::Range;

use super::paths::{folder, join, module_name, stem};
use super::rust_items::{Item, Outline};
use super::{Edit, OldFiles, doctests};

/// Ways for the product to behave otherwise under test, and what each means in a real build.
const TEST_SWITCHES: [(&str, &str); 3] = [
    ("cfg!(test)", "false"),
    ("not(test)", "all()"),
    ("not(doctest)", "all()"),
];

/// A test item with its text, ready to go into another file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Graft {
    module: String,
    title: String,
    text: String,
}

/// One version of a file.
pub struct Source<'a> {
    text: &'a str,
    pub outline: Outline,
}

impl<'a> Source<'a> {
    pub fn new(text: &'a str) -> Self {
        let outline = Outline::of(text);
        Self { text, outline }
    }

    /// Its test items, without the test functions whose titles are not `wanted`.
    pub fn grafts(&self, wanted: impl Fn(&str) -> bool) -> Vec<Graft> {
        let graft = |item: &Item| {
            let (mut text, mut copied) = (String::new(), item.place.start);
            for test in &self.outline.tests {
                if item.place.contains(&test.place.start) && !wanted(&test.title) {
                    text += &self.text[copied..test.place.start];
                    copied = test.place.end;
                }
            }
            text += &self.text[copied..item.place.end];
            Graft {
                module: item.module.clone(),
                title: item.title.clone(),
                text,
            }
        };
        self.outline.test_items.iter().map(graft).collect()
    }

    /// The text of its test items alone.
    pub fn test_text(&self) -> String {
        let items = self.outline.test_items.iter();
        items
            .map(|item| format!("{}\n", self.text[item.place.clone()].trim()))
            .collect()
    }

    /// Its text with `grafts` in place of its own test items.
    pub fn with(&self, mut grafts: Vec<Graft>) -> String {
        let mut edits = Vec::<(Range<usize>, String)>::new();
        for item in &self.outline.test_items {
            let twin = grafts
                .iter()
                .position(|graft| graft.module == item.module && graft.title == item.title);
            let text = twin.map(|index| grafts.remove(index).text);
            edits.push((item.place.clone(), text.unwrap_or_default()));
        }
        let ends = &self.outline.module_ends;
        for graft in grafts {
            let end = *ends.get(&graft.module).unwrap_or(&ends[""]);
            edits.push((
                end..end,
                format!("\n\n{}", graft.text.trim_start_matches('\n')),
            ));
        }
        edits.sort_by_key(|(place, _)| place.start);

        let (mut text, mut copied) = (String::new(), 0);
        for (place, replacement) in edits {
            text += &self.text[copied..place.start];
            text += &replacement;
            copied = place.end;
        }
        text + &self.text[copied..]
    }

    fn has_test(&self, title: &str) -> bool {
        self.outline.tests.iter().any(|test| test.title == title)
    }
}

/// What the old tests make of one Rust file.
pub struct Restored<'a> {
    pub edit: &'a Edit,
    /// `None` if the file is gone.
    pub text: Option<String>,
    pub old_tests: String,
    pub new_tests: String,
    /// An example or a module went, or the product gained a way to tell that it is under test.
    pub differs_elsewhere: bool,
    /// Some of its old tests have no file left to run in.
    pub strands_tests: bool,
}

/// By the title of a test that moved, the index of the file that it moved to.
type Homes<'a> = BTreeMap<&'a str, usize>;

struct File<'a> {
    edit: &'a Edit,
    old: Source<'a>,
    new: Source<'a>,
}

/// Puts the old tests back into all edited Rust files. A test that moved with its code to another
/// file is put back there.
pub fn restore<'a>(edits: &[&'a Edit], old_files: &dyn OldFiles) -> Vec<Restored<'a>> {
    let parse = |edit: &&'a Edit| File {
        edit,
        old: Source::new(edit.old_text()),
        new: Source::new(edit.new_text()),
    };
    let files: Vec<_> = edits.iter().map(parse).collect();
    let homes: Vec<_> = files.iter().map(|file| new_homes(file, &files)).collect();
    let mut restored = Vec::new();
    for (index, file) in files.iter().enumerate() {
        let (edit, old, new) = (file.edit, file.old.text, file.new.text);
        let with_old_items = file.new.with(grafts_for(index, &files, &homes));
        let text = with_switched_off_modules(&with_old_items, file, &files, old_files);
        let text = doctests::append(&edit.path, &text, &doctests::missing(&edit.path, old, new));
        let text = without_new_switches(text, old, new);
        restored.push(Restored {
            edit,
            differs_elsewhere: text != with_old_items,
            text: edit.new.is_some().then_some(text),
            old_tests: file.old.test_text(),
            new_tests: file.new.test_text(),
            strands_tests: edit.new.is_none() && strands_tests(file, &homes[index], edits),
        });
    }
    restored
}

/// Whether an edit is of the product alone, so that the old tests can take it for no edit at all.
pub fn leaves_tests_alone(edit: &Edit) -> bool {
    let (old_text, new_text) = (edit.old_text(), edit.new_text());
    let (old, new) = (Source::new(old_text), Source::new(new_text));
    let declared = |source: &Source| {
        let Outline {
            declarations,
            conditional_declarations,
            ..
        } = &source.outline;
        [declarations, conditional_declarations]
            .map(|items| Vec::from_iter(items.iter().map(|item| item.title.clone())))
    };
    let keeps_switch = |(switch, _): &(&str, &str)| {
        new_text.matches(switch).count() <= old_text.matches(switch).count()
    };
    edit.new.is_some()
        && !old.outline.is_all_tests
        && old.grafts(|_| true) == new.grafts(|_| true)
        && declared(&old) == declared(&new)
        && doctests::examples(&edit.path, old_text) == doctests::examples(&edit.path, new_text)
        && TEST_SWITCHES.iter().all(keeps_switch)
}

/// The old test items that belong in one file: its own that stayed, and those that moved there.
fn grafts_for(index: usize, files: &[File], homes: &[Homes]) -> Vec<Graft> {
    let (own, moved) = (&files[index].old, &homes[index]);
    let stays = |title: &str| !moved.contains_key(title);
    let mut grafts = Vec::new();
    if moved.is_empty() || own.outline.tests.iter().any(|test| stays(&test.title)) {
        grafts = own.grafts(stays);
    }
    for (origin, homes) in files.iter().zip(homes) {
        if homes.values().any(|home| *home == index) {
            for graft in origin.old.grafts(|title| homes.get(title) == Some(&index)) {
                grafts.push(renamed_apart(graft, &grafts));
            }
        }
    }
    grafts
}

fn strands_tests(gone: &File, homes: &Homes, edits: &[&Edit]) -> bool {
    let is_somewhere = |example: &String| {
        edits
            .iter()
            .any(|edit| doctests::examples(&edit.path, edit.new_text()).contains(example))
    };
    (homes.is_empty() && !gone.old.outline.tests.is_empty())
        || !doctests::examples(&gone.edit.path, gone.old.text)
            .iter()
            .all(is_somewhere)
}

/// Declares again each module with tests whose file is still there and no longer compiled for sure.
fn with_switched_off_modules(
    text: &str,
    file: &File,
    files: &[File],
    old_files: &dyn OldFiles,
) -> String {
    let path = file.edit.path.as_str();
    let is_root = ["lib", "main", "mod"].contains(&stem(path));
    let modules = join(folder(path), if is_root { "" } else { stem(path) });
    let remains_with_tests = |path: &String| {
        let is_gone = files
            .iter()
            .any(|it| it.edit.path == *path && it.edit.new.is_none());
        !is_gone
            && old_files
                .text(path)
                .is_some_and(|text| text.contains("test]") || text.contains("(test)"))
    };
    let mut text = text.to_owned();
    for declared in &file.old.outline.declarations {
        let is_twin = |item: &&Item| item.title == declared.title;
        let name = declared.title.trim_start_matches("mod ");
        let paths = [format!("{name}.rs"), format!("{name}/mod.rs")].map(|it| join(&modules, &it));
        let declares_it = |file: &File| file.new.outline.declarations.iter().any(|it| is_twin(&it));
        if files.iter().any(declares_it) || !paths.iter().any(remains_with_tests) {
            continue;
        }
        let declaration = &file.old.text[declared.place.clone()];
        text = match file
            .new
            .outline
            .conditional_declarations
            .iter()
            .find(is_twin)
        {
            Some(twin) => text.replacen(&file.new.text[twin.place.clone()], declaration, 1),
            None => format!("{text}\n{}\n", declaration.trim()),
        };
    }
    text
}

fn without_new_switches(mut text: String, old: &str, new: &str) -> String {
    for (switch, meaning) in TEST_SWITCHES {
        if new.matches(switch).count() > old.matches(switch).count() {
            text = text.replace(switch, meaning);
        }
    }
    text
}

/// Where the tests went that left `file`. If it is gone, one that is nowhere follows the others.
fn new_homes<'a>(file: &'a File, files: &[File]) -> Homes<'a> {
    let is_compiled = |home: &File| {
        let name = module_name(&home.edit.path);
        let mut declarations = files.iter().flat_map(|file| &file.new.outline.declarations);
        home.edit.old.is_some()
            || ["lib", "main"].contains(&name)
            || declarations.any(|item| item.title == format!("mod {name}"))
    };
    let titles = || {
        file.old
            .outline
            .tests
            .iter()
            .map(|test| test.title.as_str())
    };
    let mut homes = BTreeMap::new();
    for title in titles().filter(|title| !file.new.has_test(title)) {
        let gained_it = |home: &File| home.new.has_test(title) && !home.old.has_test(title);
        if let Some(home) = files
            .iter()
            .position(|home| gained_it(home) && is_compiled(home))
        {
            homes.insert(title, home);
        }
    }
    if file.edit.new.is_none()
        && let Some(&home) = homes.values().next()
    {
        for title in titles() {
            homes.entry(title).or_insert(home);
        }
    }
    homes
}

/// A module that arrives from another file must not share its name with one that is there.
fn renamed_apart(mut graft: Graft, present: &[Graft]) -> Graft {
    let is_taken = present.iter().any(|other| other.title == graft.title);
    if is_taken && graft.title.starts_with("mod ") {
        let title = format!("{}_{}", graft.title, present.len());
        graft.text = graft.text.replacen(&graft.title, &title, 1);
        graft.title = title;
    }
    graft
}
