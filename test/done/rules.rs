//! What the rules file changes.

use serde_json::json;

use super::PASSES;
use crate::support::Repo;

const RULES: &str = ".ai/repo/donedeck.toml";
const CHECKS: &str = "
require = ['documented']
[[check]]
id = 'documented'
question = 'Is there a guide?'
run = 'test -s guide.md'
[[check]]
id = 'spelled'
question = 'Is it spelled right?'
run = 'touch ../spelled; ! grep -q teh README.md'
";

fn task_under(rules: &str) -> Repo {
    let repo = Repo::new();
    repo.ruled(rules).run(["start", "first"]).succeeds();
    repo
}

#[test]
fn a_required_question_is_a_gate_and_a_skipped_one_is_not_asked() {
    let repo = task_under("require = ['committed']\nskip = ['backlog-not-grown']");
    repo.answers("backlog-not-grown", "not asked");
    assert_eq!(
        repo.write("a", "x").json()["blocking"],
        json!(["committed"])
    );
    repo.complete(PASSES).exits(10).says("FAIL committed");
    repo.commit("Add a");
    repo.complete(PASSES).succeeds();
}

#[test]
fn a_required_question_with_nothing_to_ask_about_is_unknown() {
    let repo = task_under("require = ['pushed', 'ci']");
    repo.answers("pushed", "unknown").says("no remote");
    repo.complete(PASSES).exits(10).says("refused, 2 unmet");
}

#[test]
fn verify_runs_every_added_check_and_each_is_answered_like_tested() {
    let repo = task_under(CHECKS);
    assert_eq!(
        repo.answers("documented", "queued").0["question"],
        "Is there a guide?"
    );
    repo.run(["check"]).succeeds();
    assert!(!repo.has("../spelled"), "reading runs no command");

    repo.run(["verify", PASSES]).exits(10);
    assert_eq!(
        ["tested", "documented", "spelled"].map(|id| repo.status(id)),
        ["pass", "fail", "pass"]
    );
    assert_eq!(repo.json()["blocking"], json!(["documented"]));
    repo.write("guide.md", "Read me.")
        .answers("spelled", "queued");
    repo.run(["verify"]).succeeds();
}

#[test]
fn finish_runs_the_required_checks_and_no_others() {
    let repo = task_under(CHECKS);
    repo.complete(PASSES).exits(10).says("FAIL documented");
    repo.write("guide.md", "Read me.")
        .complete(PASSES)
        .succeeds()
        .says("spelled=queued");
    assert!(!repo.has("../spelled"));
}

#[test]
fn what_was_required_at_the_start_stays_required_for_that_task() {
    let repo = task_under(&format!("verify = 'test -s tests.log'{CHECKS}"));
    repo.ruled("")
        .complete(PASSES)
        .exits(10)
        .says("FAIL tested")
        .says("FAIL documented");
    repo.sh("git rm -q .ai/repo/donedeck.toml; git commit -qm 'No rules'");
    repo.complete(PASSES).exits(10).says("refused, 2 unmet");
    repo.sh("donedeck finish --outcome partial; donedeck start second");
    repo.complete(PASSES).exits(10).says("refused, 2 unmet");

    let repo = task_under("require = ['no-new-markers']");
    repo.write(RULES, "skip = ['no-new-markers']")
        .complete(PASSES)
        .exits(10)
        .says("FAIL no-new-markers");
}

#[test]
fn rules_of_the_start_that_cannot_be_read_refuse_a_finish() {
    let repo = task_under("require = ['handover']");
    // So it is for a task that another tool started.
    repo.sh("rm -r .ai/local/state/donedeck/census .git/donedeck/records");
    let blob = repo.git(["rev-parse", &format!("HEAD:{RULES}")]);
    repo.ruled("");
    std::fs::remove_file(repo.path(format!(".git/objects/{}/{}", &blob[..2], &blob[2..]))).unwrap();
    assert_eq!(repo.status("rules"), "unknown");
    repo.complete(PASSES).exits(10).says("FAIL rules");
    repo.run(["finish", "--outcome", "partial"]).succeeds();
}

#[test]
fn a_task_cannot_land_its_work_by_renaming_the_trunk() {
    let repo = task_under("require = ['integrated']");
    repo.sh("git switch -qc oauth");
    repo.ruled("require = ['integrated']\ntrunk = 'oauth'")
        .complete(PASSES)
        .exits(10)
        .says("FAIL integrated");
}

#[test]
fn a_bad_file_names_its_line_and_stops_all_but_an_honest_report() {
    let repo = Repo::with_task("first");
    for bad in [
        "\nrequired = []",
        "\nrequire = ['no-debt']",
        "\nskip = ['tested']",
    ] {
        repo.write(RULES, bad).run(["--once"]).refuses(2, "line 2");
    }
    repo.run(["verify", PASSES]).refuses(2, "line 2");
    repo.complete(PASSES).refuses(2, "line 2");
    repo.run(["finish", "--outcome", "blocked"]).succeeds();
}

#[test]
fn a_gate_holds_when_the_start_commit_is_gone() {
    let repo = task_under("require = ['handover']");
    repo.sh(&format!(
        "git rm -q {RULES}; git commit -q --amend --allow-empty -m Gone
         git reflog expire --expire=now --all; git gc -q --prune=now"
    ));
    repo.complete(PASSES).exits(10).says("FAIL handover");
}
