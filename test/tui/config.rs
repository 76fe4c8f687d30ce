//! The person's config and themes, as people save and mistype them.

use std::fs;
use std::time::Duration;

use donedeck::config::{Action, Chord, Config};
use donedeck::error::{Kind, Result};
use donedeck_widgets::Role;
use ratatui::style::Style;
use tempfile::TempDir;

const CLEAN: &str = "theme = \"dark\"\nmouse = false\nrefresh_minutes = 15\n\n[keys]\nanswer = [\"r\", \"ctrl-a\"]\n";

fn load(files: &[(&str, &[u8])]) -> Result<Config> {
    let folder = TempDir::new().unwrap();
    fs::create_dir(folder.path().join("themes")).unwrap();
    for (name, content) in files {
        fs::write(folder.path().join(name), content).unwrap();
    }
    Config::load_from(folder.path())
}

fn config(text: &str) -> Result<Config> {
    load(&[("config.toml", text.as_bytes())])
}

fn action(config: &Config, key: &str) -> Option<Action> {
    config.keys.action(Chord::parse(key).unwrap())
}

#[test]
fn without_a_file_the_defaults_apply() {
    let config = load(&[]).unwrap();
    assert_eq!(
        (config.mouse, config.refresh),
        (true, Some(Duration::from_mins(5)))
    );
    assert_eq!(action(&config, "a"), Some(Action::Answer));
}

#[test]
fn a_rebound_key_leaves_its_old_action_and_the_old_key_is_free() {
    let config = config(CLEAN).unwrap();
    assert_eq!(action(&config, "r"), Some(Action::Answer));
    assert_eq!(action(&config, "Ctrl+A"), Some(Action::Answer));
    assert_eq!(action(&config, "a"), None);
    assert_eq!(action(&config, "R"), Some(Action::Fetch));
}

#[test]
fn a_command_takes_its_key_and_is_named_after_its_program() {
    let config = config("[[Command]]\r\nKey = \"g\"\r\nCommand = \"tig --all\"\r\n").unwrap();
    let command = config.keys.command(Chord::parse("g").unwrap()).unwrap();
    assert_eq!((&*command.name, &*command.command), ("tig", "tig --all"));
    assert_eq!(action(&config, "g"), None);
    assert_eq!(action(&config, "home"), Some(Action::First));
}

#[test]
fn the_way_a_file_is_saved_changes_nothing() {
    let settings = |text: &str| {
        let Config {
            mouse,
            refresh,
            keys,
            ..
        } = config(text).unwrap();
        format!("{mouse} {refresh:?} {keys:?}")
    };
    let shouted = "Theme = \"Dark \"\nMOUSE = false\nRefresh-Minutes = 15\n[Keys]\nAnswer = [\"r\", \"Ctrl-A\"]";
    for saved in [
        &CLEAN.replace('\n', "\r\n"),
        &format!("\u{feff}{CLEAN}"),
        &CLEAN.replace('\n', " \t\n  "),
        shouted,
    ] {
        assert_eq!(settings(saved), settings(CLEAN), "{saved:?}");
    }
}

#[test]
fn each_mistake_is_named_with_its_line() {
    for (text, expected) in [
        (
            "mouse = false\nmuose = true",
            "line 2: there is no setting named \"muose\"",
        ),
        ("\nmouse = \"no\"", "line 2: mouse must be true or false"),
        ("mouse = true\nMouse = false", "line 2: mouse is set twice"),
        ("theme = dark", "line 1: "),
        (
            "\n\ntheme = \"sepia\"",
            "line 3: there is no theme named \"sepia\"",
        ),
        (
            "refresh_minutes = -1",
            "line 1: refresh_minutes must be a whole number",
        ),
        ("keys = 1", "line 1: keys must be a [keys] section"),
        (
            "[keys]\nanser = \"a\"",
            "line 2: there is no action named \"anser\"",
        ),
        (
            "[keys]\nanswer = \"hyper-a\"",
            "line 2: \"hyper-a\" is not a key",
        ),
        (
            "[keys]\nanswer = \"x\"\nask = \"x\"",
            "line 3: x is already the key for answer",
        ),
        ("[keys]\n\ndone = 2", "line 3: done must be text in quotes"),
        (
            "\n[[command]]\nkey = \"L\"",
            "line 2: a [[command]] needs a key and a command",
        ),
        (
            "[command]\nkey = \"L\"",
            "line 1: command must be in double brackets",
        ),
        (
            "command = \"tig\"",
            "line 1: command must stand below a line [[command]]",
        ),
        (
            "[[command]]\nkey = \"L\"\nrun = \"tig\"",
            "line 3: there is no setting named \"run\"",
        ),
        (
            "[[command]]\ncommand = \"tig\"\nkey = 5",
            "line 3: key must be text in quotes",
        ),
        (
            "[keys]\nask = \"L\"\n[[command]]\nkey = \"L\"\ncommand = \"tig\"",
            "line 4: L is already the key for ask",
        ),
        (
            "[keys]\nquit = []\n[[command]]\nkey = \"q\"\ncommand = \"tig\"",
            "line 2: this leaves quit without a key",
        ),
        ("[keys]\nconfirm = \"s\"", "line 2: s is needed for typing"),
        (
            "[keys]\nquit = []\nask = \"x\"",
            "line 2: this leaves quit without a key",
        ),
    ] {
        let error = config(text).unwrap_err();
        assert!(
            error.message.contains(&format!("config.toml, {expected}")),
            "{text:?} gave {error:?}"
        );
        assert!(
            error.kind == Kind::Usage && error.hint.is_some() && !error.message.contains('\n'),
            "{error:?}"
        );
    }
}

#[test]
fn a_file_that_is_not_text_or_is_huge_is_refused_with_the_cause() {
    assert!(
        load(&[("config.toml", b"\xff\xfet\0h\0")])
            .unwrap_err()
            .message
            .contains("UTF-8")
    );
    assert!(
        config(&"# padding\n".repeat(10_000))
            .unwrap_err()
            .message
            .contains("larger than")
    );
}

#[test]
fn an_own_theme_changes_only_the_roles_that_it_names() {
    let folder = TempDir::new().unwrap();
    fs::create_dir(folder.path().join("themes")).unwrap();
    fs::write(
        folder.path().join("themes/Sepia.toml"),
        "extends = \"light\"\r\nAccent = \"bold blue\"\r\n",
    )
    .unwrap();
    fs::write(
        folder.path().join("themes/broken.toml"),
        "\ngood = \"greenish\"",
    )
    .unwrap();
    let config = Config::load_from(folder.path()).unwrap();

    let [sepia, light] = ["sepia", "light"].map(|name| config.theme(Some(name)).unwrap());
    assert_eq!(sepia.style(Role::Accent), Style::new().bold().blue());
    assert_eq!(sepia.style(Role::Text), light.style(Role::Text));
    let error = config.theme(Some("broken")).unwrap_err();
    assert!(
        error.message.contains("broken.toml, line 2: \"greenish\""),
        "{error:?}"
    );
}

#[test]
fn the_mono_theme_has_no_colour() {
    let mono = Config::default().theme(Some("mono")).unwrap();
    for (name, role) in Role::NAMED {
        assert_eq!(
            (mono.style(role).fg, mono.style(role).bg),
            (None, None),
            "{name}"
        );
    }
}
