//! The manual's pages on the cockpit, checked against the code.

use donedeck::config::{BINDINGS, Config, Keymap};
use donedeck_widgets::Role;

const COCKPIT: &str = include_str!("../../docs/cockpit.md");
const CONFIG: &str = include_str!("../../docs/config.md");

#[test]
fn the_tables_of_keys_are_those_of_the_code() {
    let keymap = Keymap::default();
    let mut tables = String::new();
    for group in BINDINGS.chunk_by(|a, b| a.group == b.group) {
        tables += &format!(
            "\n| Keys | {} | Name |\n|---|---|---|\n",
            group[0].group.heading()
        );
        for binding in group {
            let keys: Vec<_> = keymap
                .chords(binding.action)
                .map(|chord| format!("`{chord}`"))
                .collect();
            tables += &format!(
                "| {} | {} | `{}` |\n",
                keys.join(" "),
                binding.description,
                binding.name
            );
        }
    }
    assert!(
        COCKPIT.contains(&tables),
        "docs/cockpit.md must have:\n{tables}"
    );
}

#[test]
fn the_examples_of_the_config_page_load_and_every_role_is_listed() {
    let folder = tempfile::tempdir().unwrap();
    let mut examples = CONFIG
        .split("```toml\n")
        .skip(1)
        .map(|rest| rest.split("```").next().unwrap());
    std::fs::create_dir(folder.path().join("themes")).unwrap();
    for name in ["config.toml", "themes/sepia.toml"] {
        std::fs::write(folder.path().join(name), examples.next().unwrap()).unwrap();
    }
    Config::load_from(folder.path())
        .unwrap()
        .theme(Some("sepia"))
        .unwrap();
    for (role, _) in Role::NAMED {
        assert!(
            CONFIG.contains(&format!("| `{role}` |")),
            "docs/config.md lacks the role {role}"
        );
    }
}
