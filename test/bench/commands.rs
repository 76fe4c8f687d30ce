//! The one-shot commands.

use std::fs::File;

use crate::fixture::{Fixture, Fixtures};
use crate::timing::{heading, medians, ms, ratio, row, run, turn_about};

pub fn once(fixtures: &Fixtures) {
    heading(
        "One reading",
        &["Shape", "git-baseline", "`--once --json`", "Times faster"],
    );
    for fixture in fixtures.each().chain(
        fixtures
            .shapes
            .iter()
            .map(|shape| fixtures.without_census(shape)),
    ) {
        let [baseline, ours] =
            turn_about([fixture.baseline(), fixture.donedeck(&["--once", "--json"])]);
        row(
            &fixture.name,
            [ms(baseline), ms(ours), ratio(baseline, ours)],
        );
    }
}

pub fn gates(fixtures: &Fixtures) {
    heading(
        "Against one `git status`",
        &[
            "Shape",
            "`git status`",
            "`check`",
            "`--once --line`",
            "`hook stop`",
        ],
    );
    for fixture in fixtures.each() {
        let [status, ours @ ..] = fixture.borrowing_records(|| {
            // While a question waits, the hook has nothing to read.
            std::fs::remove_dir_all(fixture.root.join(".git/donedeck")).unwrap();
            File::create(fixture.root.join(".ai/local/state/open-questions.md")).unwrap();
            let input = fixture.root.with_file_name("hook.json");
            std::fs::write(&input, serde_json::json!({"cwd": fixture.root}).to_string()).unwrap();
            medians(|_| {
                [
                    run(&mut fixture.git(&["status", "--porcelain", "-uall"])),
                    run(&mut fixture.donedeck(&["check"])),
                    run(&mut fixture.donedeck(&["--once", "--line"])),
                    run(fixture
                        .donedeck(&["hook", "stop"])
                        .stdin(File::open(&input).unwrap())),
                ]
            })
        });
        row(
            &fixture.name,
            [ms(status)]
                .into_iter()
                .chain(ours.map(|ours| format!("{}, {}", ms(ours), ratio(ours, status)))),
        );
    }
}

pub fn questions(fixtures: &Fixtures) {
    heading(
        "Questions",
        &[
            "Shape",
            "`question add`",
            "`list`",
            "`resolve`",
            "`--once --only blockers`",
        ],
    );
    let measure = |fixture: &Fixture| {
        let times = medians(|round| {
            let text = format!("Is probe {round} right?");
            let commands: [&[&str]; 4] = [
                &["question", "add", &text],
                &["question", "list"],
                &["question", "resolve", &text, "--answer", "Yes"],
                &["--once", "--only", "blockers"],
            ];
            commands.map(|args| run(&mut fixture.donedeck(args)))
        });
        times.map(ms)
    };
    for fixture in fixtures.each() {
        row(
            &fixture.name,
            fixture.borrowing_records(|| measure(&fixture)),
        );
    }
    let small = fixtures.get("small", &[]);
    let times = small.borrowing_records(|| {
        let line = "{\"ts\":\"2027-01-01T00:00:00Z\",\"event\":\"question.opened\",\"question\":\"Why?\"}\n";
        small.append(".ai/local/state/ledger.jsonl", &line.repeat(1_000_000));
        rustix::fs::sync();
        measure(&small)
    });
    row("small, a ledger of a million lines", times);
}

pub fn others(fixtures: &Fixtures) {
    let commands: [&[&str]; 7] = [
        &["--once"],
        &["--once", "--all"],
        &["clean", "--landed", "--dry-run"],
        &["history"],
        &["verify", "test -d src"],
        &["finish", "--outcome", "partial"],
        &["start", "next"],
    ];
    let names = commands.map(|args| {
        format!(
            "`{}`",
            args.iter()
                .take_while(|arg| !arg.contains(' '))
                .copied()
                .collect::<Vec<_>>()
                .join(" ")
        )
    });
    heading(
        "Other commands",
        &[&["Shape"], &names.each_ref().map(String::as_str)[..]].concat(),
    );
    for fixture in fixtures.each() {
        let times = medians(|_| {
            fixture.borrowing_records(|| commands.map(|args| run(&mut fixture.donedeck(args))))
        });
        row(&fixture.name, times.map(ms));
    }
}
