//! The old code with the task's tests, on which a regression test has to fail.

use super::manifest::Manifest;
use super::rust::Source;
use super::{Edit, Role, Suite, Swap, Swaps, blocks, doctests};

#[derive(Debug, Default)]
pub struct OldCode {
    /// The files in which the task added or changed tests.
    pub tests: Vec<String>,
    pub swaps: Swaps,
}

impl Suite<'_> {
    /// `edits` holds every edited file. Those that do not concern the tests need no text.
    pub fn old_code(&self, edits: &[Edit]) -> OldCode {
        let mut code = OldCode::default();
        for edit in edits {
            let (path, old, new) = (edit.path.as_str(), edit.old_text(), edit.new_text());
            let is_on_both_sides = edit.old.is_some() && edit.new.is_some();
            let role = if self.paths.holds(path) {
                Role::Test
            } else {
                self.role(edit)
            };
            let (holds_new_tests, swap) = match role {
                Role::Test => (
                    edit.new.is_some() && self.role(edit) != Role::RunnerConfig,
                    None,
                ),
                Role::RunnerConfig | Role::Script => (false, None),
                Role::Rust if edit.new.is_some() => {
                    let (before, after) = (Source::new(old), Source::new(new));
                    let examples = doctests::missing(path, new, old);
                    let tests = after.test_text();
                    let is_new = !tests.is_empty() && tests != before.test_text();
                    let text =
                        doctests::append(path, &before.with(after.grafts(|_| true)), &examples);
                    let swap = (!after.outline.is_all_tests).then_some(Swap::Text(text));
                    (is_new || !examples.is_empty(), swap)
                }
                Role::Doctests if is_on_both_sides && path.ends_with(".py") => {
                    let examples = doctests::missing(path, new, old);
                    let text = doctests::append(path, old, &examples);
                    (!examples.is_empty(), Some(Swap::Text(text)))
                }
                Role::Manifest if is_on_both_sides => (false, Some(self.old_manifest(edit))),
                Role::BuildFile if is_on_both_sides => {
                    let text = blocks::transplant(path, new, old);
                    (false, Some(text.map_or(Swap::Old, Swap::Text)))
                }
                // A run that fails for want of these would prove nothing about the code.
                Role::Manifest | Role::BuildFile if edit.old.is_none() => (false, None),
                _ => (false, Some(Swap::Old)),
            };
            if holds_new_tests {
                code.tests.push(edit.path.clone());
            }
            code.swaps
                .extend(swap.map(|swap| (edit.path.clone(), swap)));
        }
        code
    }

    fn old_manifest(&self, edit: &Edit) -> Swap {
        let parsed =
            [edit.old_text(), edit.new_text()].map(|text| Manifest::parse(&edit.path, text));
        let [Some(mut old), Some(new)] = parsed else {
            return Swap::Old;
        };
        let differs = old.take_settings_of(&new, &self.behind().words, &|_| false);
        let lacks_libraries = old.take_test_libraries_of(&new);
        let text = old.text().filter(|_| differs || lacks_libraries);
        text.map_or(Swap::Old, Swap::Text)
    }
}
