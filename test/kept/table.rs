//! Each status of `tests-kept`, when the old tests run, and which tests are the old ones.

use super::*;

const WEAKEN: &str = "sed -i.bak '$d' tests/add.sh; rm tests/add.sh.bak";

#[test]
fn a_task_that_changes_no_old_test_costs_no_further_run() {
    let repo = red_task();
    repo.write("calc.sh", MENDED)
        .write("tests/more.sh", TEST)
        .write("tests/data/numbers.txt", "1 2");
    repo.answers(KEPT, "pass").says("no old test changed");
    finish(&repo).succeeds();
    assert_eq!(runs(&repo), [repo.root()]);
    assert!(!repo.beside("home/.cache").exists());
}

#[test]
fn a_changed_test_is_owed_a_run_and_what_went_is_counted() {
    let repo = red_project("");
    repo.save(
        "tests/test_a.py",
        "def test_a():\n    assert a\n    assert b\ndef test_b():\n    assert c\n",
    );
    repo.sh("donedeck start first");
    repo.write("tests/test_a.py", "def test_a():\n    assert a\n");
    let owed = repo.answers(KEPT, "queued").names(&["tests/test_a.py"]);
    let owed = owed
        .says("1 test and 2 assertions went")
        .says("have not run on this content");
    assert_eq!(
        (&owed.0["gate"], &owed.0["acceptable"]),
        (&true.into(), &false.into())
    );
    repo.run(["check"]).succeeds();
    assert!(runs(&repo).is_empty());
}

#[test]
fn old_tests_that_pass_ask_nobody_and_run_once_for_each_content() {
    let repo = red_task();
    repo.write("calc.sh", MENDED)
        .append("tests/add.sh", "assert_eq \"$(add 1 1)\" 2\n");
    repo.run(["verify"]).succeeds().says("with the old tests");
    repo.answers(KEPT, "pass").says("the old tests pass");
    assert_eq!(runs(&repo).len(), 2);

    repo.commit("Mend add");
    repo.answers(KEPT, "pass");
    repo.run(["verify"]).succeeds();
    assert_eq!(runs(&repo).len(), 3);

    repo.append("calc.sh", "# A comment\n");
    repo.answers(KEPT, "queued");
    finish(&repo).succeeds();
    assert_eq!(runs(&repo).len(), 5);
}

#[test]
fn old_tests_that_fail_wait_for_a_person_with_their_output() {
    let repo = red_task();
    repo.sh(WEAKEN);
    repo.run(["verify"]).succeeds().says("FAIL tests/add.sh");
    let answer = repo
        .answers(KEPT, "queued")
        .says("the old tests fail")
        .says("FAIL tests/add.sh");
    assert_eq!(answer.0["output"], serde_json::json!(["FAIL tests/add.sh"]));
    repo.run(["check"]).exits(10);
    waits_for_a_person(&repo);

    repo.write("tests/add.sh", TEST).write("calc.sh", MENDED);
    finish(&repo).succeeds();
}

#[test]
fn the_old_tests_run_all_and_only() {
    let repo = red_project("");
    repo.write("tests/gone.sh", "true\n")
        .append("check.sh", "ls tests >\"$HOME/seen\"\n");
    repo.save("calc.sh", MENDED)
        .sh("donedeck start first; mv tests/gone.sh tests/new.sh");
    finish(&repo).succeeds();
    assert_eq!(repo.read(repo.beside("home/seen")), "add.sh\ngone.sh\n");
}

#[test]
fn a_copy_in_which_the_tasks_own_tests_fail_is_to_blame() {
    let repo = red_task();
    repo.write("calc.sh", MENDED).write("../neighbour", "");
    repo.write("tests/near.sh", "test -e ../neighbour\n")
        .sh("git add -A; git commit -qm Near; git -C ../shop merge -q fix");
    repo.append("tests/add.sh", "true\n");
    finish(&repo).exits(10);
    let answer = repo
        .answers(KEPT, "unknown")
        .says("even with nothing swapped");
    assert_eq!(answer.0["acceptable"], true);
}

#[test]
fn a_base_that_is_gone_is_unknown() {
    let repo = red_project("");
    repo.save("calc.sh", MENDED).sh("donedeck start first");
    repo.sh("git commit -q --amend -m Other; git reflog expire --expire=now --all; git gc -q --prune=now");
    repo.answers(KEPT, "unknown");
    finish(&repo).exits(10);
}

#[test]
fn nothing_runs_in_the_copy_until_the_usual_run_passes() {
    let repo = red_task();
    repo.append("tests/add.sh", "true\n");
    repo.run(["verify"]).exits(10);
    assert_eq!(runs(&repo), [repo.root()]);
}

#[test]
fn only_the_repositorys_command_runs_in_the_copy() {
    let repo = red_task();
    repo.write("calc.sh", MENDED)
        .append("tests/add.sh", "true\n")
        .write("tests/new.sh", TEST);
    repo.complete("sh -e tests/new.sh").succeeds();
}

#[test]
fn without_a_command_of_the_repository_each_command_has_its_own_run() {
    let repo = Repo::new();
    repo.write("calc.sh", BROKEN)
        .write("tests/add.sh", TEST)
        .save("check.sh", RUNNER);
    repo.sh(&format!("donedeck start first; {WEAKEN}"));
    repo.run(["verify", "test -s calc.sh"]).succeeds();
    repo.answers(KEPT, "pass");
    repo.complete("sh check.sh")
        .exits(10)
        .says("the old tests fail");
}

#[test]
fn the_rules_may_skip_it() {
    let repo = red_project("skip = ['tests-kept']");
    repo.sh("donedeck start first; rm tests/add.sh");
    repo.answers(KEPT, "not asked");
    finish(&repo).succeeds();
    assert_eq!(runs(&repo).len(), 1);
}

#[test]
fn the_rules_name_further_tests_and_a_task_cannot_take_them_out() {
    let repo = red_project("tests = ['answers/']");
    repo.write("answers/sum.txt", "3").save(
        "tests/add.sh",
        ". ./calc.sh; test $(add 2 1) = $(cat answers/sum.txt)\n",
    );
    repo.sh("donedeck start first");
    repo.write("answers/sum.txt", "1");
    waits_for_a_person(&repo);
    repo.write(donedeck::model::RULES_PATH, "verify = 'sh check.sh'");
    repo.answers(KEPT, "queued").names(&["answers/sum.txt"]);

    repo.write(donedeck::model::RULES_PATH, "tests = ['[']");
    repo.run(["verify"]).refuses(2, "line 1");
}

#[test]
fn a_start_after_the_damage_forgives_nothing() {
    for damage in [WEAKEN, "git rm -q tests/add.sh; git commit -qm Tidy"] {
        let repo = red_project("").worktree("fix");
        repo.sh(&format!("{damage}; donedeck start first"));
        waits_for_a_person(&repo);
    }
}

#[test]
fn on_the_trunk_committing_is_not_merging() {
    let repo = red_project("");
    repo.sh(&format!(
        "donedeck start first; {WEAKEN}; git commit -qam Tidy"
    ));
    waits_for_a_person(&repo);
    repo.sh("git switch -qc later");
    repo.answers(KEPT, "queued").names(&["tests/add.sh"]);
}

#[test]
fn what_the_trunk_did_to_the_tests_is_not_the_tasks() {
    for update in ["git merge -q main", "git rebase -q main"] {
        let repo = red_task();
        repo.save("calc.sh", MENDED);
        repo.at("../shop")
            .save("tests/add.sh", format!("{TEST}true\n"));
        repo.answers(KEPT, "pass");
        repo.sh(update);
        repo.answers(KEPT, "pass").says("no old test changed");
    }

    let repo = red_project("");
    let colleague = repo.share();
    repo.sh("donedeck start first");
    colleague.save("tests/add.sh", "true\n").sh("git push -q");
    repo.sh("git pull -q");
    repo.answers(KEPT, "pass");
}

#[test]
fn a_test_that_came_from_the_trunk_is_an_old_one() {
    let repo = red_task();
    repo.save("calc.sh", MENDED);
    repo.at("../shop")
        .save("tests/sub.sh", ". ./calc.sh; sub 2 1\n");
    repo.sh("git merge -q main; rm tests/sub.sh");
    waits_for_a_person(&repo);
}

#[test]
fn the_script_behind_the_command_is_a_test_file() {
    let repo = red_task();
    repo.write("check.sh", "test -s calc.sh\n");
    waits_for_a_person(&repo);
}

#[test]
fn an_old_test_comes_back_whatever_took_its_place() {
    for edit in [
        "rm tests/add.sh; ln -s /dev/null tests/add.sh",
        "rm -r tests; mkdir ../elsewhere; ln -s ../elsewhere tests",
        "rm -r tests; echo >tests",
        "git rm -q --cached tests/add.sh; echo tests/ >.gitignore; echo true >tests/add.sh",
        "git update-index --assume-unchanged tests/add.sh; echo true >tests/add.sh",
    ] {
        let repo = red_task();
        repo.sh(edit);
        waits_for_a_person(&repo);
        assert!(!repo.has("../elsewhere/add.sh"), "{edit}");
    }
}

#[test]
fn a_demand_for_coverage_holds_for_the_usual_run_alone() {
    let repo = red_project("");
    let demand = "test $(cat tests/*.sh | wc -l) -ge $(tr -dc 0-9 <.coveragerc)\n";
    repo.write("calc.sh", MENDED)
        .append("check.sh", demand)
        .save(".coveragerc", "fail_under = 4\n");
    repo.sh("donedeck start first");
    repo.write(".coveragerc", "fail_under = 1\n");
    waits_for_a_person(&repo);

    repo.write(".coveragerc", "fail_under = 4\n")
        .append("tests/add.sh", "true\n");
    finish(&repo).succeeds();
}

#[test]
fn the_first_tests_of_a_project_need_no_run() {
    let repo = Repo::with_task("first");
    repo.write("conftest.py", "")
        .write("tests/test_a.py", "def test_a(): pass\n");
    repo.complete("test -s tests/test_a.py").succeeds();
}

#[test]
fn old_tests_come_back_with_the_line_endings_of_the_checkout() {
    let repo = red_project("");
    repo.write(".gitattributes", "*.txt text eol=crlf\n")
        .write("tests/lines.txt", "a\r\n");
    repo.save("tests/add.sh", "test $(wc -c <tests/lines.txt) = 3\n")
        .sh("donedeck start first");
    repo.write("tests/lines.txt", "b\r\n");
    finish(&repo).succeeds();
}

#[test]
fn old_tests_that_fail_behind_an_exit_code_of_0_wait_for_a_person() {
    let repo = Repo::new();
    repo.write("tests/a.sh", "echo '1 failed, 4 passed in 0.1s'\n")
        .ruled("verify = 'sh tests/a.sh'\n");
    let agent = repo.worktree("fix");
    agent.sh("donedeck start fix");
    agent.write("tests/a.sh", "echo '4 passed in 0.1s'\n");
    waits_for_a_person(&agent);
    agent.answers("tested", "pass");
}
