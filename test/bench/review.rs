//! The review of a large change, against `git diff` of the same change.

use std::fs;
use std::process::Stdio;
use std::time::Duration;

use crate::fixture::{Fixture, Fixtures};
use crate::pane::Pane;
use crate::timing::{heading, medians, ms, ratio, row, run, turn_about};

const BRANCH: &str = "large-change";
const MOST_FILES: usize = 2000;
/// Every changed line has this word, and nothing on the board does.
const EDITED: &str = "reworded";

pub fn all(fixtures: &Fixtures) {
    let columns = [
        "Shape",
        "Change",
        "git diff",
        "First lines of the review",
        "Next line",
        "Next page",
        "Next file",
        "To the end",
        "A letter of the search",
    ];
    heading(
        "The review, and how many times sooner than git diff ends",
        &columns,
    );
    for shape in &fixtures.shapes {
        let fixture = fixtures.get(shape, &[]);
        let git = |args: &[&str]| _ = run(&mut fixture.git(args));
        let work = Fixture {
            name: fixture.name.clone(),
            root: fixture.beside(BRANCH),
            binary: fixture.binary.clone(),
        };
        let folder = work.root.to_str().unwrap();
        git(&["worktree", "add", "--quiet", "-b", BRANCH, folder, "main"]);
        let files = edit_files(&work);
        measure(&work, &format!("{files} files, uncommitted"));
        let name = [
            "-c",
            "user.name=Bench",
            "-c",
            "user.email=bench@example.invalid",
        ];
        run(work
            .git(&name)
            .args(["commit", "--quiet", "--all", "--message", "Change a lot"]));
        measure(&work, &format!("{files} files, committed"));
        git(&["worktree", "remove", "--force", folder]);
        git(&["branch", "--quiet", "-D", BRANCH]);
    }
}

/// Changes every third line of some source files, and says of how many.
fn edit_files(work: &Fixture) -> usize {
    let mut list = work.git(&["ls-files", "src"]);
    let paths = list.stdout(Stdio::piped()).output().unwrap().stdout;
    let paths = String::from_utf8(paths).unwrap();
    let paths = Vec::from_iter(paths.lines().take(MOST_FILES));
    for path in &paths {
        let (file, mut edited) = (work.root.join(path), String::new());
        for (number, line) in fs::read_to_string(&file).unwrap().lines().enumerate() {
            edited += &match number % 3 {
                0 => format!("{line} // {EDITED}\n"),
                _ => format!("{line}\n"),
            };
        }
        fs::write(file, edited).unwrap();
    }
    paths.len()
}

fn measure(work: &Fixture, change: &str) {
    // git reads every file again until its index has seen them.
    run(&mut work.git(&["status"]));
    let [git_diff] = turn_about([work.git(&["diff", "main"])]);
    let mut pane = Pane::open(work, &work.binary, &[]).unwrap();
    pane.until(|screen| screen.contains(BRANCH));
    pane.process().settle();
    pane.time_keys("3");

    let [first_lines, keys @ ..] = medians(|_| -> [Duration; 6] {
        pane.process().settle();
        let opening = pane.time(|pane| pane.press("\r"), |screen| screen.contains(EDITED));
        let [line, page, file, end, _, letter, _] =
            ["j", " ", "\t", "G", "/", "z", "\r"].map(|keys| {
                pane.process().settle();
                pane.time_keys(keys)
            });
        pane.time(|pane| pane.press("q"), |screen| !screen.contains(EDITED));
        [opening, line, page, file, end, letter]
    });
    let sooner = format!("{}, {}", ms(first_lines), ratio(git_diff, first_lines));
    let cells = [change.to_owned(), ms(git_diff), sooner];
    row(&work.name, cells.into_iter().chain(keys.map(ms)));
}
