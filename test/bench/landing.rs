//! Conflicts among 20 worktrees, and `land`.

use std::fs::{self, File};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::Value;

use crate::fixture::{Fixture, Fixtures};
use crate::timing::{heading, medians, ms, ratio, row, run};

const WORKTREES: usize = 20;
/// Each worktree edits one of this many files, so every fifth has a file in common with it.
const SHARED_FILES: usize = 5;

pub fn all(fixtures: &Fixtures) {
    // Twenty checkouts of the larger shapes would take minutes to make.
    let is_quick = |shape: &&String| *shape == "small" || *shape == "refs";
    let shapes = fixtures.shapes.iter().filter(is_quick);
    let many = ["new_branches=20", "new_worktrees=20"];
    let fixtures: Vec<_> = shapes.map(|shape| fixtures.get(shape, &many)).collect();
    heading(
        "Conflicts among 20 worktrees",
        &[
            "Shape",
            "Pairs, and those that conflict",
            "`git merge-tree` for each",
            "One `git merge-tree --stdin`",
            "Our merges",
            "Times faster",
            "All of `--once --all`",
        ],
    );
    fixtures.iter().for_each(conflicts);
    heading(
        "Landing, with a verify command that takes no time",
        &["Shape", "The same steps with git", "`land`"],
    );
    fixtures.iter().for_each(land);
}

fn conflicts(fixture: &Fixture) {
    let pairs = overlapping_work(fixture);
    let (log, batch) = (fixture.root.join("../log"), fixture.root.join("../pairs"));
    let lines: String = pairs.iter().map(|[a, b]| format!("{a} {b}\n")).collect();
    fs::write(&batch, lines).unwrap();
    let conflicting = pairs
        .iter()
        .filter(|pair| conflicts_by_git(fixture, pair))
        .count();
    assert_eq!(conflicting_by_us(fixture, &pairs), conflicting);

    let [each, batched, ours, whole] = medians(|_| {
        let began = Instant::now();
        for pair in &pairs {
            conflicts_by_git(fixture, pair);
        }
        let each = began.elapsed();
        let mut git = fixture.git(&["merge-tree", "--stdin"]);
        let batched = run(git.stdin(File::open(&batch).unwrap()));
        File::create(&log).unwrap();
        let mut donedeck = fixture.donedeck(&["--once", "--all", "--json"]);
        let whole = run(donedeck.env("DONEDECK_LOG", &log));
        [
            each,
            batched,
            time_in_merges(&fs::read_to_string(&log).unwrap()),
            whole,
        ]
    });
    let cells = [
        ms(each),
        ms(batched),
        ms(ours),
        ratio(each, ours),
        ms(whole),
    ];
    let counts = format!("{}, {conflicting}", pairs.len());
    row(&fixture.name, [counts].into_iter().chain(cells));
}

/// Has each worktree commit an edit of a shared file. Gives the pairs of branches to merge.
fn overlapping_work(fixture: &Fixture) -> Vec<[String; 2]> {
    let mut pairs = Vec::new();
    for n in 0..WORKTREES {
        let (file, line) = (n % SHARED_FILES, 3 + n % 3 * 6);
        run(&mut shell(
            fixture,
            &format!(
                "cd ../a{n}; git checkout -q .; file=.ai/repo/rule{file}-baseline.txt
                 sed '{line}s/.*/a{n}/' $file >../edited; cp ../edited $file
                 git diff --quiet || git commit -qam Shared"
            ),
        ));
        pairs.push([format!("agent/a{n}"), "main".to_owned()]);
        for other in (file..n).step_by(SHARED_FILES) {
            pairs.push([format!("agent/a{n}"), format!("agent/a{other}")]);
        }
    }
    run(&mut shell(fixture, "git checkout -q ."));
    pairs
}

fn conflicts_by_git(fixture: &Fixture, [ours, theirs]: &[String; 2]) -> bool {
    let status = fixture.git(&["merge-tree", ours, theirs]).status();
    !status.unwrap().success()
}

fn conflicting_by_us(fixture: &Fixture, pairs: &[[String; 2]]) -> usize {
    let mut donedeck = fixture.donedeck(&["--once", "--all", "--json"]);
    let printed = donedeck.stdout(Stdio::piped()).output().unwrap().stdout;
    let document: Value = serde_json::from_slice(&printed).unwrap();
    let checkouts = document["other_checkouts"].as_array().unwrap();
    let conflicts = |[ours, theirs]: &&[String; 2]| {
        let checkout = checkouts.iter().find(|it| it["branch"] == **ours).unwrap();
        let found = checkout["conflicts"].as_array().unwrap();
        found.iter().any(|it| it["with"] == **theirs)
    };
    pairs.iter().filter(conflicts).count()
}

/// The sum of what the debug log says that the jobs for merges took.
fn time_in_merges(log: &str) -> Duration {
    let took = |line: &str| {
        let took = line.split_once("took=").unwrap().1.trim();
        let (number, unit) = took.split_at(took.find(char::is_alphabetic).unwrap());
        let seconds = match unit {
            "ns" => 1e-9,
            "µs" => 1e-6,
            "ms" => 1e-3,
            _ => 1.0,
        };
        Duration::from_secs_f64(number.parse::<f64>().unwrap() * seconds)
    };
    log.lines()
        .filter(|it| it.contains("Merges"))
        .map(took)
        .sum()
}

/// The trunk has moved, so both merge it in, verify and make a merge commit.
fn land(fixture: &Fixture) {
    let verify = "test -s .gitignore";
    let before = format!(
        "git config donedeck.verify '{verify}'; git tag -f before >/dev/null
         [ -d ../work ] || git worktree add -q -b work ../work main~
         cd ../work; git reset -q --hard main~; echo work >src/work.rs; git add src
         git commit -qm Work; git tag -f work-before >/dev/null; \"$0\" verify '{verify}'"
    );
    run(&mut shell(fixture, &before));
    let undo = "git reset -q --keep before; git -C ../work reset -q --hard work-before";
    let by_git = format!(
        "(cd ../work; test -z \"$(git status --porcelain)\"; git merge -q --no-edit main; {verify})
         git merge -q --no-ff --no-edit work"
    );
    let times = medians(|_| {
        [&by_git, "\"$0\" land work"].map(|script| {
            let took = run(&mut shell(fixture, script));
            run(&mut shell(fixture, undo));
            took
        })
    });
    run(&mut shell(
        fixture,
        "git worktree remove ../work; git branch -qD work",
    ));
    row(&fixture.name, times.map(ms));
}

/// `$0` is donedeck.
fn shell(fixture: &Fixture, script: &str) -> Command {
    let mut shell = fixture.command("sh", &["-ec", script]);
    shell.arg(&fixture.binary);
    for role in ["AUTHOR", "COMMITTER"] {
        shell.env(format!("GIT_{role}_NAME"), "Bench");
        shell.env(format!("GIT_{role}_EMAIL"), "bench@example.invalid");
    }
    shell
}
