//! Commands that ask an open `watch`, against git with its own watcher.

use std::fs::{self, File};
use std::process::Command;

use crate::fixture::{COLD, Fixture, Fixtures};
use crate::fsmonitor::{self, Fsmonitor};
use crate::server::{Http, Mcp, Server};
use crate::timing::{against_first, heading, medians, row, run, turn_about};

pub fn all(fixtures: &Fixtures) {
    if !fsmonitor::is_in_git() {
        let git = fsmonitor::git_version();
        println!("\nThe warm table is left out: {git} has no fsmonitor daemon here.");
        println!("On Linux it takes git 2.55 on the PATH.");
        return;
    }
    heading(
        "With `watch` open: how many times faster than git with fsmonitor",
        &[
            "Shape",
            "git-baseline",
            "`--once --json`",
            "With `--all`",
            "`git status`",
            "`check`",
            "`--once --line`",
            "`hook stop`",
            "MCP `completion`",
            "HTTP",
        ],
    );
    for fixture in fixtures.each() {
        let _fsmonitor = Fsmonitor::start(&fixture);
        let mut cells = whole_reading(&fixture);
        cells.extend(fixture.without_questions(|| gates(&fixture)));
        row(&fixture.name, cells);
    }
}

fn whole_reading(fixture: &Fixture) -> Vec<String> {
    let _watch = watch(fixture);
    against_first(turn_about([
        fixture.baseline(),
        warm(fixture.donedeck(&["--once", "--json"])),
        warm(fixture.donedeck(&["--once", "--json", "--all"])),
    ]))
}

fn gates(fixture: &Fixture) -> Vec<String> {
    let _watch = watch(fixture);
    let mut mcp = Mcp::start(warm(fixture.donedeck(&["mcp"])));
    let http = Http::start(warm(fixture.donedeck(&["serve"])));
    against_first(medians(|_| {
        [
            run(&mut fixture.git_status()),
            run(&mut warm(fixture.donedeck(&["check"]))),
            run(&mut warm(fixture.donedeck(&["--once", "--line"]))),
            run(&mut warm(fixture.stop_hook())),
            mcp.completion(),
            http.get(),
        ]
    }))
}

/// One that has read everything, and is known to answer.
fn watch(fixture: &Fixture) -> Server {
    let mut watch = Server::start(warm(fixture.donedeck(&["watch"])));
    watch.line();
    watch.process().settle();

    let log = fixture.beside("log");
    File::create(&log).unwrap();
    run(warm(fixture.donedeck(&["check"])).env("DONEDECK_LOG", &log));
    let log = fs::read_to_string(log).unwrap();
    if !log.contains("a warm answer") {
        println!("\n`watch` did not answer on {}:\n{log}", fixture.name);
    }
    watch
}

fn warm(mut command: Command) -> Command {
    command.env_remove(COLD);
    command
}
