//! What an agent waits for.

mod prompts;

use std::time::{Duration, Instant};

use crate::fixture::{Fixture, Fixtures};
use crate::server::{Http, Mcp, Server};
use crate::timing::{against_first, heading, medians, ms, row, run};

pub fn all(fixtures: &Fixtures) {
    waits_and_servers(fixtures);
    prompts::all(fixtures);
}

fn waits_and_servers(fixtures: &Fixtures) {
    let columns = [
        "Shape",
        "From starting `resolve` to the answer",
        "CPU while waiting",
        "git-baseline",
        "MCP `completion`",
        "HTTP",
    ];
    heading(
        "Agents; cold MCP and HTTP with how many times faster than the baseline",
        &columns,
    );
    for fixture in fixtures.each() {
        let (answer, load) = fixture.borrowing_records(|| wait(&fixture));
        let mut mcp = Mcp::start(fixture.donedeck(&["mcp"]));
        let http = Http::start(fixture.donedeck(&["serve"]));
        let served = medians(|_| [run(&mut fixture.baseline()), mcp.completion(), http.get()]);
        let mut cells = vec![ms(answer), format!("{load:.3}%")];
        cells.extend(against_first(served));
        row(&fixture.name, cells);
    }
}

fn wait(fixture: &Fixture) -> (Duration, f64) {
    let mut load = 0.0;
    let [answer] = medians(|round| {
        let text = format!("Is probe {round} right?");
        run(&mut fixture.donedeck(&["question", "add", &text]));
        let mut waiter = Server::start(fixture.donedeck(&["question", "wait", &text]));
        let process = waiter.process();
        process.settle();
        if round == 0 {
            load = process.load_over(Duration::from_secs(2));
        }
        let began = Instant::now();
        let mut resolver = fixture
            .donedeck(&["question", "resolve", &text, "--answer", "Yes"])
            .spawn()
            .unwrap();
        assert_eq!(waiter.line(), "Yes\n");
        let took = began.elapsed();
        assert!(resolver.wait().unwrap().success());
        [took]
    });
    (answer, load)
}
