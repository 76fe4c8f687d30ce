//! `no-new-debt`.

use crate::support::{Ran, Repo};

const DEBT: &str = "no-new-debt";
const LINT: &str = ".ai/repo/lint-baseline.txt";
const TYPES: &str = ".ai/repo/types-baseline.txt";

fn owing(entries: &str) -> Repo {
    let repo = Repo::new();
    repo.save(LINT, entries).run(["start", "first"]).succeeds();
    repo
}

#[test]
fn more_entries_fail_committed_or_not() {
    let repo = owing("a\nb\n");
    repo.write(LINT, "a\nb\nc\n")
        .answers(DEBT, "fail")
        .says(&format!("{LINT} 2 -> 3 (+1)"))
        .names(&["c"]);
    repo.commit("Put it off");
    repo.answers(DEBT, "fail");
    repo.write(LINT, "a\nb\nb\n")
        .answers(DEBT, "fail")
        .names(&["b"]);
    repo.write(LINT, "b\n").answers(DEBT, "pass");
}

#[test]
fn shrinking_one_file_does_not_pay_for_growing_another() {
    let repo = Repo::new();
    repo.write(TYPES, "")
        .save(LINT, "a\nb\nc\n")
        .sh("donedeck start first");
    repo.write(LINT, "")
        .write(TYPES, "a\n")
        .answers(DEBT, "fail")
        .says("types-baseline.txt 0 -> 1");
}

#[test]
fn a_swap_is_owed_a_look() {
    let repo = owing("a\nb\nc\n");
    repo.write(LINT, "a\nb\nd\n")
        .answers(DEBT, "queued")
        .names(&["d"]);
    repo.write(LINT, "d\n")
        .answers(DEBT, "queued")
        .names(&["d"]);
}

#[test]
fn a_counter_may_only_fall() {
    let repo = owing("sorts=97\ncasts=5\n");
    repo.write(LINT, "sorts=120\n")
        .answers(DEBT, "fail")
        .says("sorts=97 -> sorts=120");
    repo.write(LINT, "sorts = 98\ncasts=0\n")
        .answers(DEBT, "fail");
    repo.write(LINT, "casts=5\nsorts=9\n").answers(DEBT, "pass");
    repo.write(LINT, "sorts\ncasts=many\n")
        .answers(DEBT, "queued")
        .names(&["casts=many", "sorts"]);
}

#[test]
fn a_new_file_is_named_unless_it_is_an_old_one_renamed() {
    let repo = owing("a\nb\n");
    repo.write(TYPES, "a\nb\nc\n")
        .answers(DEBT, "pass")
        .says(TYPES);
    repo.sh(&format!("rm {LINT}"));
    repo.answers(DEBT, "fail")
        .says("2 -> 3 (+1)")
        .says(LINT)
        .names(&["c"]);
    repo.write(TYPES, "b\na\n").answers(DEBT, "pass");
    repo.write(".ai/repo/more-baseline.txt", "a\n")
        .answers(DEBT, "fail");
}

#[test]
fn with_no_baseline_it_passes_and_says_so() {
    Repo::with_task("first")
        .answers(DEBT, "pass")
        .says("no baseline");
}

#[test]
fn the_rules_add_baselines_and_ignoring_one_does_not_hide_it() {
    let repo = Repo::new();
    repo.write("app/deep/lint.todo", "a\n")
        .ruled("baselines = ['**/*.todo']")
        .sh("donedeck start first");
    repo.write("app/deep/lint.todo", "a\nb\n")
        .answers(DEBT, "fail")
        .says("app/deep/lint.todo 1 -> 2");
    repo.write(".gitignore", "app\n")
        .write(".ai/repo/donedeck.toml", "")
        .answers(DEBT, "fail");
}

#[test]
fn however_people_save_it_the_entries_are_the_same() {
    let repo = owing("a\nsorts=2\n");
    for saved in [
        "\u{feff}a\r\nsorts=2\r\n",
        "sorts=2\ra\r",
        "  # why\n\n\tsorts=2  \n\u{a0}a",
        "\u{feff}# why\na\nsorts=2",
    ] {
        repo.write(LINT, saved).answers(DEBT, "pass");
        repo.append(LINT, "\r\nb")
            .answers(DEBT, "fail")
            .names(&["b"]);
    }
    repo.write(LINT, b"\xff\xfea\0\n\0")
        .answers(DEBT, "unknown")
        .says("UTF-8");
}

#[test]
fn a_baseline_near_the_limit_is_compared_in_little_memory_and_one_past_it_is_unknown() {
    let entry = "x".repeat(1 << 20) + "\n";
    let repo = Repo::new();
    repo.write(LINT, entry.repeat(63))
        .sh("git -c core.compression=1 add -A; git commit -qm Debt; git tag start");
    let ask =
        || Ran::of(&mut repo.with_little_memory(&["--once", "--since", "start", "--only", DEBT]));
    repo.append(LINT, "one more\n");
    ask().exits(10).says("63 -> 64 (+1)");
    repo.append(LINT, entry);
    ask().exits(11).says("larger than the limit of 64 MiB");
}
