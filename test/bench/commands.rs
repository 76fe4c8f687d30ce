//! The one-shot commands.

use crate::fixture::{Fixture, Fixtures};
use crate::timing::{against_first, heading, medians, ms, row, run, turn_about};

pub fn once(fixtures: &Fixtures) {
    heading(
        "One cold reading: how many times faster than plain git",
        &["Shape", "git-baseline", "`--once --json`", "With `--all`"],
    );
    for fixture in fixtures.each() {
        row(&fixture.name, cold_reading(&fixture));
        if fixture.has_commit_graph() {
            let cells = fixture.without_commit_graph(|| cold_reading(&fixture));
            row(&format!("{}, no commit-graph", fixture.name), cells);
        }
    }
    // A census only spares reading the reflogs, which these two have the most of.
    for shape in &fixtures.shapes {
        if shape == "refs" || shape == "huge" {
            let fixture = fixtures.without_census(shape);
            row(&fixture.name, cold_reading(&fixture));
        }
    }
}

fn cold_reading(fixture: &Fixture) -> Vec<String> {
    against_first(turn_about([
        fixture.baseline(),
        fixture.donedeck(&["--once", "--json"]),
        fixture.donedeck(&["--once", "--json", "--all"]),
    ]))
}

pub fn gates(fixtures: &Fixtures) {
    heading(
        "Cold: how many times faster than one plain `git status`",
        &[
            "Shape",
            "`git status`",
            "`check`",
            "`--once --line`",
            "`hook stop`",
        ],
    );
    for fixture in fixtures.each() {
        let times = fixture.without_questions(|| {
            medians(|_| {
                [
                    run(&mut fixture.git_status()),
                    run(&mut fixture.donedeck(&["check"])),
                    run(&mut fixture.donedeck(&["--once", "--line"])),
                    run(&mut fixture.stop_hook()),
                ]
            })
        });
        row(&fixture.name, against_first(times));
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

/// A worktree's work as a patch, with what is uncommitted and untracked.
const DIFF: &str = "cd ../a0; git diff --merge-base main; git ls-files --others --exclude-standard";

/// Which new branches are merged, which would change nothing if they were, and what is uncommitted.
const LANDED: &str = "git for-each-ref --merged main refs/heads/agent
    git for-each-ref --format='main %(refname)' refs/heads/agent | git merge-tree --stdin
    for worktree in ../a[0-9]*; do git -C $worktree status --porcelain; done";

fn against_git(fixtures: &Fixtures) {
    heading(
        "Commands that git has steps for: how many times faster than those",
        &[
            "Shape",
            "`git diff` and `ls-files`",
            "`diff`",
            "`git for-each-ref`, `merge-tree` and `status`",
            "`clean --landed --dry-run`",
        ],
    );
    let pairs: [(&str, &[&str]); 2] = [
        (DIFF, &["diff", "agent/a0"]),
        (LANDED, &["clean", "--landed", "--dry-run"]),
    ];
    for fixture in fixtures.each() {
        let cells = pairs.map(|(script, ours)| {
            let mut by_git = fixture.command("sh", &["-ec", script]);
            by_git.env("GIT_OPTIONAL_LOCKS", "0");
            against_first(turn_about([by_git, fixture.donedeck(ours)]))
        });
        row(&fixture.name, cells.concat());
    }
}

pub fn others(fixtures: &Fixtures) {
    against_git(fixtures);
    let commands: [&[&str]; 5] = [
        &["--once"],
        &["history"],
        &["verify", "test -d .ai"],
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
