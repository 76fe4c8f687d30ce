//! The cockpit, in a real pseudo-terminal.

use std::fs;
use std::time::Duration;

use crate::fixture::{Fixture, Fixtures, QUESTIONS};
use crate::pane::Pane;
use crate::timing::{against_first, heading, medians, ms, row, run, turn_about};

const SAVED: &str = "src/p0/m0/f0.rs";
/// In a worktree that has no edits, and whose commits add fewer than ten lines.
const ELSEWHERE: &str = "../a1/probe";
const IDLE: Duration = Duration::from_secs(5);

fn open(fixture: &Fixture) -> Pane {
    Pane::open(fixture, &fixture.binary, &[]).unwrap()
}

/// A cockpit that has read everything, and how long that took.
pub fn settled(fixture: &Fixture) -> (Pane, Duration) {
    let mut pane = open(fixture);
    let first = pane.until(|screen| screen.contains("question 0?")) - pane.opened;
    let busy = pane.process().settle();
    (pane, first + busy)
}

fn first_frame(fixture: &Fixture) -> Duration {
    let [first] = medians(|_| {
        let mut pane = open(fixture);
        [pane.until(|screen| screen.contains("question 0?")) - pane.opened]
    });
    first
}

/// How long it takes until `text` shows after `change`. `undo` must take it off the screen again.
fn shows(pane: &mut Pane, text: &str, change: impl FnOnce(), undo: impl FnOnce()) -> Duration {
    let took = pane.time(|_| change(), |screen| screen.contains(text));
    pane.time(|_| undo(), |screen| !screen.contains(text));
    pane.process().settle();
    took
}

/// A saved file here and in another worktree, a new question and a new branch.
fn changes(fixture: &Fixture, pane: &mut Pane) -> [Duration; 4] {
    let read = |path| fs::read_to_string(fixture.root.join(path)).unwrap();
    let write = |path, text: &str| fs::write(fixture.root.join(path), text).unwrap();
    let git = |args: &[&str]| _ = run(&mut fixture.git(args));
    let (saved, questions) = (read(SAVED), read(QUESTIONS));
    let one_more = format!(
        "{} waiting",
        questions.matches("[unresolved] t-").count() + 1
    );
    medians(|round| {
        let question = format!("Is probe {round} right?");
        let line = format!("- [unresolved] none — {question} (2027-01-01)\n");
        let resolve = ["question", "resolve", &question, "--answer", "Yes"];
        [
            shows(
                pane,
                "1 marker",
                || fixture.append(SAVED, "todo!()\n"),
                || write(SAVED, &saved),
            ),
            shows(
                pane,
                "+77",
                || write(ELSEWHERE, &"line\n".repeat(770)),
                || fs::remove_file(fixture.root.join(ELSEWHERE)).unwrap(),
            ),
            shows(
                pane,
                &one_more,
                || fixture.append(QUESTIONS, &line),
                || _ = run(&mut fixture.donedeck(&resolve)),
            ),
            shows(
                pane,
                "a-probe",
                || git(&["branch", "a-probe", "main~3"]),
                || git(&["branch", "-D", "a-probe"]),
            ),
        ]
    })
}

/// A new branch and a commit in another worktree, each from the end of the git command.
fn changes_by_git(fixture: &Fixture, pane: &mut Pane) -> [Duration; 2] {
    let git = |line: &str| {
        let settings =
            "-c user.name=Bench -c user.email=bench@example.com -c maintenance.auto=false";
        let args = Vec::from_iter(settings.split(' ').chain(line.split(' ')));
        run(&mut fixture.git(&args));
    };
    // Done names the file that is uncommitted in the selected worktree.
    for keys in ["3/agent/a1\r", "\x1b"] {
        pane.press(keys);
        pane.process().settle();
    }
    let names_file = |screen: &str| screen.contains("draft.txt");
    medians(|_| {
        let branch = pane.time_after(|| git("branch a-probe main~3"), |it| it.contains("a-probe"));
        pane.time(|_| git("branch -D a-probe"), |it| !it.contains("a-probe"));
        pane.time(|_| fixture.append("../a1/draft.txt", "line\n"), names_file);
        git("-C ../a1 add draft.txt");
        pane.process().settle();
        let commit = pane.time_after(|| git("-C ../a1 commit -qm Draft"), |it| !names_file(it));
        git("-C ../a1 reset -q --hard HEAD~");
        pane.process().settle();
        [branch, commit]
    })
}

/// Opening and closing the help while everything is being read again.
fn key_while_reading(pane: &mut Pane) -> Duration {
    let [key] = medians(|_| {
        let took = pane.time(|pane| pane.press("r?"), |screen| screen.contains("uspend"));
        pane.time(|pane| pane.press("?"), |screen| !screen.contains("uspend"));
        [took]
    });
    key
}

fn latency_row(fixture: &Fixture) {
    let [baseline] = turn_about([fixture.baseline()]);
    let cells = fixture.borrowing_records(|| {
        let first = first_frame(fixture);
        let (mut pane, all_read) = settled(fixture);
        let [file, elsewhere, question, branch] = changes(fixture, &mut pane);
        let key = key_while_reading(&mut pane);
        let [after_branch, after_commit] = changes_by_git(fixture, &mut pane);
        let mut cells = against_first([
            baseline,
            first,
            file,
            elsewhere,
            question,
            branch,
            after_branch,
            after_commit,
        ]);
        cells.extend([ms(key), ms(all_read)]);
        cells
    });
    row(&fixture.name, cells);
}

const LATENCY: [&str; 11] = [
    "Shape",
    "git-baseline",
    "First frame",
    "Saved file",
    "Saved in another worktree",
    "New question",
    "New branch, with git",
    "New branch, after git",
    "Commit in another worktree, after git",
    "Key while reading",
    "All worktrees judged",
];

pub fn latency(fixtures: &Fixtures) {
    heading(
        "The cockpit: time until it is on screen, and how many times sooner than the baseline ends",
        &LATENCY,
    );
    fixtures.each().for_each(|fixture| latency_row(&fixture));
}

pub fn idle(fixtures: &Fixtures) {
    let columns = [
        "Shape",
        "CPU",
        "Child processes",
        "Memory",
        "lazygit's memory",
        "After 100,000 file events",
        "After 200,000",
    ];
    heading("The idle cockpit", &columns);
    let mb = |memory: f64| format!("{memory:.0} MB");
    for fixture in fixtures.each() {
        let (mut pane, _) = settled(&fixture);
        let process = pane.process();
        let at_rest = [
            format!("{:.3}%", process.load_over(IDLE)),
            process.children().to_string(),
            mb(process.memory()),
        ];
        let saved = fs::read_to_string(fixture.root.join(SAVED)).unwrap();
        let flooded = [(); 2].map(|()| {
            (0..100_000).for_each(|_| fixture.append(SAVED, " "));
            fs::write(fixture.root.join(SAVED), &saved).unwrap();
            process.settle();
            pane.text();
            mb(process.memory())
        });
        drop(pane);
        row(
            &fixture.name,
            at_rest
                .into_iter()
                .chain([lazygit(&fixture).map_or("not installed".into(), mb)])
                .chain(flooded),
        );
    }
}

fn lazygit(fixture: &Fixture) -> Option<f64> {
    let config = fixture.root.with_file_name("lazygit.yml");
    fs::write(
        &config,
        "git:\n  autoFetch: false\nupdate:\n  method: never\ndisableStartupPopups: true\n",
    )
    .unwrap();
    let pane = Pane::open(fixture, "lazygit", &["--use-config-file", config.to_str()?])?;
    std::thread::sleep(IDLE);
    Some(pane.process().memory())
}

pub fn crowd(fixtures: &Fixtures) {
    heading("150 worktrees", &LATENCY);
    latency_row(&fixtures.get("small", &["new_branches=150", "new_worktrees=150"]));

    heading(
        "Keys in a long list",
        &[
            "Shape",
            "Next row",
            "Half a page",
            "To the end",
            "A letter of the filter",
        ],
    );
    list_row(&fixtures.get("small", &["pulls=3000"]), &["4"]);
    list_row(
        &fixtures.get("small", &["old_branches=20000"]),
        &["3", "G", "\r", "g"],
    );
}

/// `opening` is the keys that lead to the top of the list.
fn list_row(fixture: &Fixture, opening: &[&str]) {
    let (mut pane, _) = settled(fixture);
    let mut time = |keys: &str| {
        pane.process().settle();
        pane.time_keys(keys)
    };
    opening.iter().for_each(|keys| _ = time(keys));
    let times = medians(|_| {
        let [down, page, end, _, _, letter, _, _] =
            ["j", "\x04", "G", "g", "/", "7", "\x1b", "G"].map(&mut time);
        time("g");
        [down, page, end, letter]
    });
    row(&fixture.name, times.map(ms));
}
