//! Answering agents by keys, in a real terminal.

use serde_json::{Value, json};

use super::claude::decision;
use super::stand_in::waiting;
use super::{COMMAND, LAST_MESSAGE, StandIn, shop};
use crate::agent::Running;
use crate::support::{Pty, Ran, Repo, eventually, left_out};

fn asks_to_run(claude: &StandIn, command: &str) -> Running {
    let mut event = claude.event("PermissionRequest Bash");
    event["tool_input"]["command"] = json!(command);
    waiting(&mut claude.hook(), &event)
}

#[test]
fn questions_ring_and_are_answered_by_picking_and_typing() {
    let (repo, billing, _board) = shop();
    let mut cockpit = repo.cockpit();
    cockpit.sees("donedeck setup --install");
    let claude = StandIn::start("claude", &billing);
    let hook = claude.asks("PermissionRequest AskUserQuestion");
    cockpit
        .sees("Claude asks: Keep the old URL?")
        .sees("1 waiting");
    assert!(
        cockpit
            .written()
            .contains("billing: Claude asks: Keep the old URL?")
    );

    cockpit
        .press("a")
        .sees("1 of 2")
        .sees("Redirect it")
        .press("\r")
        .sees("choose an option");
    cockpit.press("Until 4.0\t\r").sees("2 of 2");
    cockpit
        .press("\t \x1b[B ")
        .sees("Postgres, SQLite")
        .press("\x1b[A ")
        .stops_seeing("Postgres, SQLite");
    cockpit
        .press(" \r")
        .sees("Answered")
        .stops_seeing("1 waiting")
        .stops_seeing("[draft");
    assert_eq!(
        decision(hook)["updatedInput"]["answers"],
        json!({"Keep the old URL?": "Keep\nUntil 4.0", "Which databases?": "SQLite, Postgres"})
    );

    // What was typed for a prompt that is answered in the terminal meanwhile is not lost.
    let mut claude = claude;
    let hook = claude.asks("PermissionRequest AskUserQuestion");
    cockpit
        .sees("1 waiting")
        .press("a")
        .sees("1 of 2")
        .press("Only for a year")
        .sees("a year");
    claude.does("PostToolUse AskUserQuestion");
    cockpit
        .sees("no longer waits")
        .press("\x1b")
        .sees("[draft answer] Only for a year");
    assert_eq!(hook.exits(0), ["{}"]);
}

#[test]
fn only_a_key_at_the_whole_of_that_very_command_grants_it() {
    let (repo, billing, mut board) = shop();
    let mut cockpit = repo.cockpit();
    let mut claude = StandIn::start("claude", &billing);
    let long = format!("make{}rm -rf data", "\n".repeat(60));

    let first = claude.asks("PermissionRequest Bash");
    cockpit.sees(COMMAND).paste("ay").sees("nothing was done");
    cockpit.press("ay\ry").sees("y allow");
    cockpit.paste("y").sees("nothing was done");
    assert_eq!(repo.json()["prompts"][0]["text"], COMMAND);

    // It is answered in the terminal, and the next one comes while the dialog is still open.
    claude.does("PostToolUse Bash");
    assert_eq!(first.exits(0), ["{}"]);
    let second = asks_to_run(&claude, &long);
    board.has_prompt("rm -rf data");
    cockpit
        .sees("no longer waits")
        .press("yq")
        .stops_seeing("no longer waits")
        .sees("1 waiting");

    cockpit
        .press("a")
        .sees("y allow")
        .press("y")
        .sees("There is more below");
    assert_eq!(repo.json()["prompts"][0]["text"], long);
    cockpit
        .press("G")
        .sees("│ rm -rf data")
        .press("y")
        .sees("Allowed");
    assert_eq!(decision(second), json!({"behavior": "allow"}));

    let third = claude.asks("PermissionRequest Write");
    cockpit
        .sees("wants to edit")
        .press("a")
        .sees("y allow")
        .sees("+world");
    cockpit.press("nNot today\r").sees("Denied");
    assert_eq!(
        decision(third),
        json!({"behavior": "deny", "message": "Not today"})
    );
}

#[test]
fn more_typed_ahead_keys_than_one_read_takes_grant_nothing() {
    let (repo, billing, _board) = shop();
    let mut cockpit = repo.cockpit();
    let claude = StandIn::start("claude", &billing);
    let hook = claude.asks("PermissionRequest Bash");
    let keys = format!("a{}", "y".repeat(1500));
    cockpit.sees(COMMAND).press(&keys).sees("y allow");
    cockpit.press("nNot today\r").sees("Denied");
    assert_eq!(decision(hook)["behavior"], "deny");
}

#[test]
fn a_hidden_dialog_is_held_until_it_is_handed_back_or_the_last_cockpit_closes() {
    let (repo, billing, mut board) = shop();
    let (mut cockpit, mut other) = (repo.cockpit(), billing.cockpit());
    let mut claude = StandIn::start("claude", &billing);
    let hook = claude.asks("PermissionRequest Bash subagent");
    cockpit.sees("hand back").press("t").sees("Handed back");
    assert_eq!(hook.exits(0), ["{}"]);
    board.until("it is left to the terminal", |it| {
        it["prompts"][0]["answerable"] == false
    });
    claude.does("PostToolUse Bash subagent");
    board.has_no_prompt();

    let hook = claude.asks("PermissionRequest Bash subagent");
    board.has_prompt(COMMAND);
    other.press("q").exits(0);
    assert_eq!(repo.json()["prompts"][0]["answerable"], true);
    cockpit.signal(rustix::process::Signal::KILL);
    assert_eq!(hook.exits(0), ["{}"]);
}

#[test]
fn a_last_message_is_in_the_inbox_until_it_is_seen_and_a_reply_is_followed_until_it_arrives() {
    let (repo, billing, _board) = shop();
    let mut cockpit = repo.cockpit();
    let mut claude = StandIn::start("claude", &billing);
    claude.does("Stop");
    cockpit
        .sees("Claude says: The callback")
        .press("d")
        .sees("Nobody is waiting")
        .sees("Claude: The callback");

    claude.does("UserPromptSubmit");
    claude.does("Stop");
    cockpit
        .sees("Claude says")
        .press("c")
        .sees("Tell the agent")
        .sees(LAST_MESSAGE);
    cockpit
        .press("Yes, rename it\r")
        .sees("[not arrived] Yes, rename it")
        .sees("message waits");
    cockpit
        .stops_seeing("Claude says")
        .press("d")
        .sees("[draft message] Yes, rename it")
        .stops_seeing("[not arrived]");
    assert_eq!(claude.does("UserPromptSubmit"), json!({}));
    cockpit
        .press("\r")
        .sees("Claude is working")
        .press(" too\r")
        .sees("when its turn ends");
    assert!(
        claude.does("Stop")["reason"]
            .as_str()
            .unwrap()
            .ends_with("Yes, rename it too")
    );
    cockpit.sees("message arrived");
}

/// A tmux server of the test's own.
struct Tmux(Repo);

impl Tmux {
    fn run(&self, arguments: &[&str]) -> Ran {
        Ran::of(
            self.0
                .program("tmux")
                .args(["-f", "/dev/null", "-S"])
                .arg(self.0.beside("tmux"))
                .args(arguments),
        )
    }

    fn says(&self, arguments: &[&str]) -> String {
        self.run(arguments).succeeds().stdout.trim().to_owned()
    }
}

impl Drop for Tmux {
    fn drop(&mut self) {
        self.run(&["kill-server"]);
    }
}

#[test]
fn t_goes_to_the_pane_and_a_message_is_pasted_there_as_text_without_enter() {
    let (repo, billing, _board) = shop();
    if repo.program("tmux").arg("-V").output().is_err() {
        return left_out("going to a pane, which needs tmux");
    }
    let tmux = Tmux(repo.clone());
    tmux.says(&["new-session", "-d", "cat"]);
    let agents_terminal = r"printf '\033[?2004h'; stty raw -echo; touch ready; cat > typed";
    let root = billing.root().to_str().unwrap();
    let pane = tmux.says(&[
        "new-window",
        "-d",
        "-P",
        "-F",
        "#{pane_id}",
        "-c",
        root,
        agents_terminal,
    ]);
    eventually("the pane reads", || {
        billing.path("ready").exists().then_some(())
    });
    let server = format!("{},1,0", repo.beside("tmux").display());
    let mut gemini = StandIn::start_with(
        "gemini",
        &billing,
        &[("TMUX", &server), ("TMUX_PANE", &pane)],
    );

    gemini.does("Notification exec");
    let mut cockpit = repo.cockpit();
    cockpit
        .sees(COMMAND)
        .press("a")
        .sees("Gemini takes this answer only in its terminal")
        .press("t")
        .sees("Its pane is selected");
    assert_eq!(tmux.says(&["display-message", "-p", "#{pane_id}"]), pane);

    gemini.does("AfterAgent");
    super::tell(&billing, "One\nand \u{1b}[201~\rtwo").succeeds();
    cockpit
        .sees("Gemini says")
        .press("d")
        .stops_seeing("Gemini says")
        .sees("[not arrived]");
    // At a dialog, the text would be taken for keys.
    cockpit.press("\r").sees("Paste it into its pane?");
    gemini.does("Notification exec");
    cockpit.press("y").sees("no longer idle");
    gemini.does("AfterTool run_shell_command");
    let mut quiet_end = gemini.event("AfterAgent");
    quiet_end["prompt_response"] = Value::Null;
    // Its turn ends twice, since the first time it is given the message.
    gemini.sends(&quiet_end);
    gemini.sends(&quiet_end);
    super::tell(&billing, "One\nand \u{1b}[201~\rtwo").succeeds();
    cockpit
        .sees("Gemini is idle")
        .sees("[not arrived]")
        .stops_seeing("wants to run");
    cockpit
        .press("\r")
        .sees("Paste it into its pane?")
        .press("y")
        .sees("Pasted");
    let typed = eventually("it is pasted", || {
        Some(billing.read("typed")).filter(|it| it.ends_with("[201~"))
    });
    assert_eq!(typed, "\u{1b}[200~One\nand [201~two\u{1b}[201~");
}

/// A worktree with a commit, whose verify command counts its runs in `runs` beside it.
fn untested(repo: &Repo) -> Repo {
    repo.write(
        ".ai/repo/donedeck.toml",
        "verify = 'git log -1 --format=tformat:run >> ../runs'\n",
    )
    .commit("Verify");
    let billing = repo.worktree("billing");
    billing.write("seats.rb", "5\n").commit("Bill by seat");
    billing
}

#[test]
fn with_consent_an_idle_agents_work_is_verified_once_and_turns_ready() {
    let repo = Repo::new();
    let billing = untested(&repo);
    let mut claude = StandIn::start("claude", &billing);
    claude.does("UserPromptSubmit");
    let mut cockpit = repo.cockpit();
    // The dialog offers it, and runs the command here on the trunk.
    cockpit
        .sees("working")
        .press("V")
        .sees("whenever an agent goes idle")
        .press("\t\r")
        .sees("passed");
    eventually("the consent is kept", || {
        repo.read(".git/config")
            .contains("autoVerify = true")
            .then_some(())
    });
    assert_eq!(repo.read("../runs"), "run\n");
    claude.does("Stop");
    cockpit.sees("✓ ready");

    claude.does("UserPromptSubmit");
    cockpit.sees("working");
    claude.does("Stop");
    cockpit.sees("✓ ready").press("q").exits(0);
    assert_eq!(repo.read("../runs"), "run\nrun\n");
}

#[test]
fn nothing_that_comes_with_a_clone_gives_that_consent() {
    let repo = Repo::new();
    repo.write(".gitconfig", "[donedeck]\nautoVerify = true\n")
        .commit("Share the settings");
    repo.git(["config", "include.path", "../.gitconfig"]);
    let billing = untested(&repo);
    let has_consent = || {
        donedeck::ops::Checkout::open(billing.root())
            .unwrap()
            .repo
            .verifies_automatically()
    };
    assert_eq!(billing.git(["config", "donedeck.autoVerify"]), "true");
    assert!(!has_consent());

    let mut command = repo.command([""; 0]);
    command.env("GIT_CONFIG_COUNT", "1");
    command
        .env("GIT_CONFIG_KEY_0", "donedeck.autoVerify")
        .env("GIT_CONFIG_VALUE_0", "true");
    let mut cockpit = Pty::spawn(&command, (120, 36));
    let mut claude = StandIn::start("claude", &billing);
    claude.does("Stop");
    cockpit.is_ready().sees("Claude says").sees("unfinished");
    claude.does("UserPromptSubmit");
    cockpit.sees("working").press("q").exits(0);
    assert!(!repo.beside("runs").exists());

    let own = repo.beside("home/work.gitconfig");
    repo.write(&own, "[donedeck]\nautoVerify = yes\n");
    repo.git(["config", "--add", "include.path", own.to_str().unwrap()]);
    assert!(has_consent());
}

#[test]
fn the_notify_command_hears_once_of_what_waits_and_of_what_becomes_ready() {
    let repo = Repo::new();
    let billing = untested(&repo);
    let config = "notify = 'echo \"$DONEDECK_EVENT|$DONEDECK_BRANCH|$DONEDECK_TEXT\" >> ~/told'\n\
                  notify_after_seconds = 0\n";
    repo.write(repo.beside("home/.config/donedeck/config.toml"), config)
        .write(repo.beside("home/told"), "");
    let told = |lines: usize| {
        let all =
            || Some(repo.read(repo.beside("home/told"))).filter(|it| it.lines().count() >= lines);
        eventually("the command has run", all)
    };
    let mut cockpit = repo.cockpit();
    cockpit.sees("unfinished");
    let mut claude = StandIn::start("claude", &billing);
    let _hook = asks_to_run(&claude, "echo $(touch hit) `touch hit`");
    told(1);
    claude.does("Stop");
    told(2);
    billing.run(["verify"]).succeeds();
    let told = told(3);
    let lines: Vec<_> = told.lines().collect();
    assert_eq!(
        lines[0],
        "waiting|billing|billing: Claude wants to run: echo $(touch hit) `touch hit`"
    );
    assert_eq!(
        lines[1],
        format!("idle|billing|billing: Claude says: {LAST_MESSAGE}")
    );
    assert!(
        lines[2].starts_with("ready|billing|billing: ready") && lines.len() == 3,
        "{told}"
    );
    assert!(!billing.path("hit").exists());
}

#[test]
fn nothing_runs_while_many_agents_are_idle_or_go_on_working() {
    let (_repo, billing, mut board) = shop();
    let mut agents: Vec<_> = (0..20).map(|_| StandIn::start("codex", &billing)).collect();
    agents[0].does("UserPromptSubmit");
    board.until("all are listed", |it| {
        it["agents"][19].is_object() && it["agents"][0]["state"] == "working"
    });
    board.watch.falls_asleep();
    agents[0].does("PreToolUse Bash");
    agents[0].does("PostToolUse Bash");
    agents[19].is_killed();
    assert_eq!(board.watch.json()["agents"].as_array().unwrap().len(), 19);
}
