//! Agents' own prompts and events, against `question add`. The benchmark itself plays the agent.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Stdio};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::cockpit::settled;
use crate::fixture::{Fixture, Fixtures};
use crate::pane::Pane;
use crate::timing::{heading, medians, ms, ratio, row, run};

const CROWD: usize = 20;
const IDLE: Duration = Duration::from_secs(10);

pub fn all(fixtures: &Fixtures) {
    let columns = [
        "Shape",
        "`question add`",
        "A hook that records an event",
        "From starting the hook to the prompt on screen",
        "From starting `reply` to the hook's answer",
        "CPU of the cockpit with 20 idle agents",
    ];
    heading(
        "Prompts, with their times as multiples of `question add`",
        &columns,
    );
    for fixture in fixtures.each() {
        let (times, load) = fixture.borrowing_records(|| measure(&fixture));
        let [add, others @ ..] = times;
        let others = others.map(|time| format!("{}, {}", ms(time), ratio(time, add)));
        let cells = [ms(add)].into_iter().chain(others);
        row(&fixture.name, cells.chain([format!("{load:.3}%")]));
    }
}

fn measure(fixture: &Fixture) -> ([Duration; 4], f64) {
    let (mut pane, _) = settled(fixture);
    let [on_screen, replied] = medians(|round| prompt_and_reply(fixture, &mut pane, round));
    let load = load_with_a_crowd(fixture, &mut pane);
    // Neither of the next two is to share its cores with a cockpit that it wakes.
    drop(pane);
    let [add, recorded] = medians(|round| {
        let text = format!("Is probe {round} right?");
        let add = run(&mut fixture.donedeck(&["question", "add", &text]));
        // Each turn's start changes the record, which most events do not.
        [
            add,
            record(fixture, "own", "UserPromptSubmit", std::process::id()),
        ]
    });
    record(fixture, "own", "SessionEnd", std::process::id());
    ([add, recorded, on_screen, replied], load)
}

fn prompt_and_reply(fixture: &Fixture, pane: &mut Pane, round: usize) -> [Duration; 2] {
    let command = format!("make probe-{round}");
    let event = json!({
        "hook_event_name": "PermissionRequest",
        "session_id": "own",
        "tool_name": "Bash",
        "tool_input": {"command": command},
    });
    let mut hook = None;
    pane.process().settle();
    let on_screen = pane.time(
        |_| hook = Some(start_hook(fixture, &event, std::process::id())),
        |screen| screen.contains(&command),
    );
    let mut hook = hook.unwrap();

    let id = prompt_id(fixture);
    let mut reply = fixture.donedeck(&["reply", &id, "--allow"]);
    reply.env("DONEDECK_PERSON", "bench");
    pane.process().settle();
    let began = Instant::now();
    let mut reply = reply.spawn().unwrap();
    let mut answer = String::new();
    BufReader::new(hook.stdout.take().unwrap())
        .read_line(&mut answer)
        .unwrap();
    let replied = began.elapsed();
    assert!(answer.contains("allow"), "{answer}");
    assert!(reply.wait().unwrap().success() && hook.wait().unwrap().success());
    [on_screen, replied]
}

fn prompt_id(fixture: &Fixture) -> String {
    let shown = fixture
        .donedeck(&["check", "--json"])
        .stdout(Stdio::piped())
        .output();
    let document: Value = serde_json::from_slice(&shown.unwrap().stdout).unwrap();
    document["prompts"][0]["id"].as_str().unwrap().to_owned()
}

/// Each agent is a process of its own with a status file, as Claude has.
fn load_with_a_crowd(fixture: &Fixture, pane: &mut Pane) -> f64 {
    let sessions = fixture.root.with_file_name("home").join(".claude/sessions");
    fs::create_dir_all(&sessions).unwrap();
    let mut agents = Vec::new();
    for number in 0..CROWD {
        let agent = fixture
            .command("cat", &[])
            .stdin(Stdio::piped())
            .spawn()
            .unwrap();
        let status = json!({"status": "idle", "statusUpdatedAt": 0}).to_string();
        fs::write(sessions.join(format!("{}.json", agent.id())), status).unwrap();
        record(fixture, &number.to_string(), "Stop", agent.id());
        agents.push(agent);
    }
    pane.process().settle();
    assert!(pane.text().contains("Claude: Done."), "{}", pane.text());
    let load = pane.process().load_over(IDLE);
    for mut agent in agents {
        // Its stdin is closed first, which ends it.
        agent.wait().unwrap();
    }
    fs::remove_dir_all(sessions).unwrap();
    load
}

fn record(fixture: &Fixture, session: &str, name: &str, agent: u32) -> Duration {
    let event =
        json!({"hook_event_name": name, "session_id": session, "last_assistant_message": "Done."});
    let began = Instant::now();
    let ended = start_hook(fixture, &event, agent)
        .wait_with_output()
        .unwrap();
    let took = began.elapsed();
    assert!(ended.status.success());
    took
}

fn start_hook(fixture: &Fixture, event: &Value, agent: u32) -> Child {
    let mut hook = fixture.donedeck(&["hook", "claude"]);
    hook.env("CLAUDE_PID", agent.to_string());
    let mut hook = hook
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    hook.stdin
        .take()
        .unwrap()
        .write_all(event.to_string().as_bytes())
        .unwrap();
    hook
}
