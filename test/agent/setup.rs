//! `setup`, in a home folder of the test's own and with no agent of the machine in reach.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::indebted;
use crate::support::{BINARY, Ran, Repo};

const HOOKS: &str = "{\n\t\"hooks\": {\"Stop\": [{\"hooks\": [{\"type\": \"command\", \"command\": \"say done\"}]}]}\n}";
const CONFIG: &str = "# Mine.\nmodel   = 'large'  # not the small one\n\n[mcp_servers.docs]\ncommand = \"docs\"\n\n[tui]\ntheme = \"ink\"";

fn home_of(repo: &Repo) -> Repo {
    repo.at(repo.beside("home"))
}

fn setup(home: &Repo, args: &[&str]) -> Ran {
    Ran::of(home.command(["setup"]).args(args).env("PATH", ""))
}

/// Every file with its bytes, and every folder.
pub fn contents(folder: &Path) -> BTreeMap<PathBuf, Option<String>> {
    let mut all = BTreeMap::new();
    for path in fs::read_dir(folder).unwrap().map(|it| it.unwrap().path()) {
        if path.is_dir() {
            all.extend(contents(&path));
        }
        all.insert(
            path.clone(),
            fs::read(&path).ok().map(|it| it.escape_ascii().to_string()),
        );
    }
    all
}

fn hook_command(home: &Repo, file: &str, event: &str) -> String {
    let hooks: Value = serde_json::from_str(&home.read(file)).unwrap();
    let groups = hooks["hooks"][event].as_array().unwrap();
    groups.last().unwrap()["hooks"][0]["command"]
        .as_str()
        .unwrap()
        .to_owned()
}

#[test]
fn without_a_flag_it_prints_and_writes_nothing() {
    let home = home_of(&Repo::new());
    let before = contents(home.root());
    setup(&home, &[])
        .succeeds()
        .says("hook claude")
        .says("hook codex")
        .says("hook gemini");
    setup(&home, &["codex"])
        .succeeds()
        .says(".codex/config.toml")
        .never_says("claude");
    setup(&home, &["--install"]).refuses(12, "none of claude, codex and gemini");
    setup(&home, &["vim"]).refuses(2, "claude, codex, gemini");
    assert_eq!(contents(home.root()), before);
}

#[test]
fn installing_and_uninstalling_can_be_repeated_and_leave_no_trace() {
    let repo = Repo::new();
    let home = home_of(&repo);
    home.write(".claude/settings.json", "{\"model\":\"large\"}");
    home.write(".gemini/settings.json", "// Mine.\n{}");
    home.write(".codex/hooks.json", HOOKS)
        .write(".codex/config.toml", CONFIG);
    let before = contents(home.root());
    repo.run(["doctor"])
        .says("claude is not connected")
        .says("donedeck setup --install");
    repo.run(["--once"]).says("donedeck setup --install");

    setup(&home, &["--install"])
        .succeeds()
        .says("Claude is connected")
        .says("trust the new hooks");
    let installed = contents(home.root());
    assert!(home.read(".codex/hooks.json").contains("say done"));
    assert!(
        home.read(".codex/config.toml")
            .contains("model   = 'large'  # not the small one")
    );
    let config: toml::Table = toml::from_str(&home.read(".codex/config.toml")).unwrap();
    assert_eq!(
        config["mcp_servers"]["donedeck"]["tools"]["ask"]["approval_mode"].as_str(),
        Some("approve")
    );
    assert_eq!(config["tui"]["theme"].as_str(), Some("ink"));
    setup(&home, &["--install"])
        .succeeds()
        .says("Codex is already connected");
    assert_eq!(contents(home.root()), installed);
    repo.run(["doctor"])
        .says("claude is connected, codex is connected, gemini is connected");
    repo.run(["--once"]).never_says("setup --install");

    for said in ["Gemini is disconnected", "Gemini was not connected"] {
        setup(&home, &["--uninstall"]).succeeds().says(said);
        assert_eq!(contents(home.root()), before);
    }
    assert_eq!(repo.git(["status", "--porcelain", "--ignored"]), "");
}

#[test]
fn files_as_people_save_them_get_their_very_bytes_back() {
    let crlf = |text: &str| text.replace('\n', "\r\n");
    for (hooks, config) in [
        (None, None),
        (Some(String::new()), Some(String::new())),
        (
            Some("{\"hooks\": {\"Stop\": []}}".into()),
            Some("[mcp_servers]\n".into()),
        ),
        (
            Some("{}".into()),
            Some("mcp_servers = { docs = { command = 'docs' } }\n".into()),
        ),
        (
            Some("{}".into()),
            Some("mcp_servers.docs.command = 'docs'\n# The end.".into()),
        ),
        (Some(crlf(HOOKS)), Some(crlf(CONFIG))),
        (
            Some(format!("\u{feff}{HOOKS}")),
            Some(format!("\u{feff}{CONFIG}")),
        ),
    ] {
        let home = home_of(&Repo::init(&[]));
        for (name, text) in [
            (".codex/hooks.json", &hooks),
            (".codex/config.toml", &config),
        ] {
            text.iter().for_each(|text| _ = home.write(name, text));
        }
        let before = contents(home.root());
        setup(&home, &["codex", "--install"]).succeeds();
        let installed: toml::Table = toml::from_str(&home.read(".codex/config.toml")).unwrap();
        assert_eq!(
            installed["mcp_servers"]["donedeck"]["args"][0].as_str(),
            Some("mcp"),
            "{config:?}"
        );
        setup(&home, &["codex", "--uninstall"]).succeeds();
        assert_eq!(contents(home.root()), before);
    }
}

#[test]
fn what_the_person_changes_meanwhile_stays_and_so_do_links_and_modes() {
    let home = home_of(&Repo::new());
    home.write("dotfiles/codex.toml", CONFIG)
        .write(".codex/hooks.json", HOOKS);
    let real = home.path("dotfiles/codex.toml");
    fs::set_permissions(&real, fs::Permissions::from_mode(0o640)).unwrap();
    symlink(&real, home.path(".codex/config.toml")).unwrap();
    setup(&home, &["codex", "--install"]).succeeds();

    let trusted = |place| {
        let hooks = home.path(".codex/hooks.json");
        format!(
            "\n[hooks.state.\"{}:stop:{place}:0\"]\ntrusted_hash = \"x\"\n",
            hooks.display()
        )
    };
    home.append(&real, trusted(0) + &trusted(1));
    home.write(
        ".codex/hooks.json",
        home.read(".codex/hooks.json").replace("say done", "beep"),
    );
    setup(&home, &["codex", "--uninstall"]).succeeds();

    assert_eq!(home.read(&real), format!("{CONFIG}\n{}", trusted(0)));
    assert!(home.path(".codex/config.toml").is_symlink());
    assert_eq!(real.metadata().unwrap().permissions().mode() & 0o777, 0o640);
    let hooks: Value = serde_json::from_str(&home.read(".codex/hooks.json")).unwrap();
    assert_eq!(
        hooks,
        json!({"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "beep"}]}]}})
    );
}

#[test]
fn a_server_that_the_person_registered_is_theirs() {
    let home = home_of(&Repo::new());
    let theirs = "[mcp_servers.donedeck]\ncommand = \"donedeck\"\nargs = [\"mcp\"]\n";
    home.write(".codex/config.toml", theirs);
    for flag in ["--install", "--uninstall"] {
        setup(&home, &["codex", flag]).succeeds();
        assert_eq!(home.read(".codex/config.toml"), theirs);
    }
}

#[test]
fn a_file_that_does_not_parse_is_left_alone_and_the_other_agents_are_connected() {
    for (file, text, cause) in [
        ("hooks.json", &b"{\"hooks\": {},}"[..], "trailing comma"),
        ("hooks.json", b"{\"hooks\": []}", "not in the form"),
        ("config.toml", b"a = 1\nmodel = \n", "line 2"),
        ("config.toml", b"\xff\xfem\0", "not UTF-8"),
    ] {
        let home = home_of(&Repo::init(&[]));
        home.write(format!(".codex/{file}"), text)
            .write(".gemini/settings.json", "{}");
        let before = contents(&home.path(".codex"));
        setup(&home, &["--install"])
            .exits(2)
            .says(file)
            .says(cause)
            .says("Gemini is connected");
        assert_eq!(contents(&home.path(".codex")), before);
    }
}

#[test]
fn the_hooks_run_a_program_at_any_path_and_fall_silent_once_it_is_removed() {
    let repo = indebted();
    let (home, program) = (home_of(&repo), repo.beside("ann's \"$tools\""));
    Ran::of(repo.program("cp").arg(BINARY).arg(&program)).succeeds();
    for agent in ["claude", "codex", "gemini"] {
        Ran::of(home.program(&program).args(["setup", agent, "--install"])).succeeds();
    }
    let commands = [
        hook_command(&home, ".claude/skills/donedeck/hooks/hooks.json", "Stop"),
        hook_command(&home, ".codex/hooks.json", "Stop"),
        hook_command(
            &home,
            ".gemini/extensions/donedeck/hooks/hooks.json",
            "AfterAgent",
        ),
    ];
    let run = |command: &str, event: &str| {
        let event = json!({"hook_event_name": event, "session_id": "one"}).to_string();
        Ran::fed(repo.program("sh").args(["-c", command]), event.as_bytes()).succeeds()
    };
    assert_eq!(run(&commands[0], "Stop").json()["decision"], "block");
    for command in &commands {
        run(command, "SessionStart").says("question wait ID");
    }

    fs::remove_file(&program).unwrap();
    for command in &commands {
        let ran = run(command, "Stop");
        assert_eq!(ran.stdout + &ran.stderr, "");
    }
    repo.run(["doctor"])
        .says("codex calls a donedeck that has moved");
    setup(&home, &["--install"]).succeeds();
    repo.run(["doctor"]).says("codex is connected");
    assert!(!home.read(".codex/config.toml").contains("$tools"));
    assert_eq!(
        home.read(".codex/hooks.json").matches("hook codex").count(),
        8
    );
}
