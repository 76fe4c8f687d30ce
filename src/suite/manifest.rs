//! Manifests in TOML or JSON, which hold a runner's settings beside the product's dependencies.

use std::collections::BTreeSet;

use serde_json::{Map, Value, json};

use super::command::test_scripts;
use super::paths::{ending, name};

/// Where each kind of manifest keeps what decides which tests run, as JSON pointers.
const RUNNER_SETTINGS: [(&str, &str); 5] = [
    (
        "pyproject.toml",
        "/tool/pytest /tool/tox /tool/coverage /tool/nose2 /tool/poe /tool/taskipy \
         /tool/pdm/scripts /tool/hatch/envs/default/scripts /tool/hatch/envs/test/scripts \
         /tool/pixi/tasks /project/entry-points/pytest11 /tool/poetry/plugins/pytest11",
    ),
    (
        "package.json",
        "/jest /mocha /ava /vitest /tap /jasmine /c8 /nyc /config",
    ),
    ("deno.json", "/test /tasks/test /exclude"),
    ("composer.json", "/scripts/test"),
    (
        "Cargo.toml",
        "/test /package/autotests /lib/test /lib/doctest /lib/harness /profile/test \
         /profile/dev/debug-assertions /profile/dev/overflow-checks /workspace/default-members \
         /workspace/exclude",
    ),
];
/// Lists that may grow freely, and that switch tests off when they shrink.
const GROWING_LISTS: [&str; 3] = ["/workspace/members", "/features/default", "/workspaces"];

pub fn is_manifest(path: &str) -> bool {
    RUNNER_SETTINGS
        .iter()
        .any(|(known, _)| *known == name(path))
}

pub struct Manifest<'a> {
    path: &'a str,
    value: Value,
}

impl<'a> Manifest<'a> {
    /// `None` if it is malformed. No text is an empty manifest.
    pub fn parse(path: &'a str, text: &str) -> Option<Self> {
        let text = text.trim_start_matches('\u{feff}');
        let value: Value = match ending(path) {
            "json" if text.is_empty() => json!({}),
            "json" => serde_json::from_str(text).ok()?,
            _ => toml::from_str(text).ok()?,
        };
        value.is_object().then_some(Self { path, value })
    }

    pub fn text(&self) -> Option<String> {
        match ending(self.path) {
            "json" => Some(format!("{:#}\n", self.value)),
            _ => toml::to_string(&self.value).ok(),
        }
    }

    /// Takes over the runner's settings, and says whether any differed.
    ///
    /// `called` holds the words of the verify command. `remains` tells whether a member of the
    /// workspace is still there.
    pub fn take_settings_of(
        &mut self,
        donor: &Self,
        called: &BTreeSet<String>,
        remains: &dyn Fn(&str) -> bool,
    ) -> bool {
        let before = self.value.clone();
        let settings = RUNNER_SETTINGS
            .iter()
            .filter(|(known, _)| *known == name(self.path));
        for pointer in settings.flat_map(|(_, pointers)| pointers.split_whitespace()) {
            put(&mut self.value, pointer, donor.value.pointer(pointer));
        }
        for script in test_scripts(&donor.value, called) {
            let pointer = format!("/scripts/{script}");
            put(&mut self.value, &pointer, donor.value.pointer(&pointer));
        }
        self.take_binaries_settings_of(donor);
        for pointer in GROWING_LISTS {
            let mut list = items(&self.value, pointer).to_vec();
            for item in items(&donor.value, pointer) {
                let word = item.as_str().unwrap_or_default();
                let can_return = match pointer {
                    "/features/default" => {
                        self.value.pointer(&format!("/features/{word}")).is_some()
                    }
                    _ => remains(word),
                };
                if can_return && !list.contains(item) {
                    list.push(item.clone());
                    put(&mut self.value, pointer, Some(&json!(list)));
                }
            }
        }
        self.value != before
    }

    /// Adds the libraries that only the donor's tests use, and says whether there were any.
    pub fn take_test_libraries_of(&mut self, donor: &Self) -> bool {
        let mut took_any = false;
        let libraries = donor.value["dev-dependencies"].as_object();
        for (library, version) in libraries.into_iter().flatten() {
            let pointer = format!("/dev-dependencies/{library}");
            if self.value.pointer(&pointer).is_none() && version.get("workspace").is_none() {
                put(&mut self.value, &pointer, Some(version));
                took_any = true;
            }
        }
        took_any
    }

    fn take_binaries_settings_of(&mut self, donor: &Self) {
        let binaries = self.value.get_mut("bin").and_then(Value::as_array_mut);
        for binary in binaries.into_iter().flatten() {
            let twin = items(&donor.value, "/bin")
                .iter()
                .find(|twin| twin["name"] == binary["name"]);
            for pointer in ["/test", "/harness"] {
                put(binary, pointer, twin.and_then(|twin| twin.pointer(pointer)));
            }
        }
    }
}

fn items<'a>(value: &'a Value, pointer: &str) -> &'a [Value] {
    value
        .pointer(pointer)
        .and_then(Value::as_array)
        .map_or(&[], Vec::as_slice)
}

/// Sets or removes what is at `pointer`, making the tables on the way to it.
fn put(root: &mut Value, pointer: &str, value: Option<&Value>) {
    let Some((parent, key)) = pointer.rsplit_once('/') else {
        return;
    };
    if value.is_some() && root.pointer(parent).is_none() {
        put(root, parent, Some(&Value::Object(Map::new())));
    }
    if let Some(table) = root.pointer_mut(parent).and_then(Value::as_object_mut) {
        match value {
            Some(value) => table.insert(key.to_owned(), value.clone()),
            None => table.shift_remove(key),
        };
    }
}
