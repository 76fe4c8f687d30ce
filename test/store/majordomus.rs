//! Records as majordomus writes them.

use donedeck::store::observation;
use serde_json::json;

use super::TASK;
use crate::support::Repo;

const OBSERVATION: &str = ".ai/local/state/integration/observation.json";

#[test]
fn a_task_is_read_as_majordomus_reads_it() {
    let repo = Repo::new();
    for (written, title, signature) in [
        (r"match \d+", r"match \d+", ""),
        (
            r#"say \"hi\" in C:\new"#,
            r#"say "hi" in C:\new"#,
            "# computed from git; never authored\n",
        ),
    ] {
        let record = format!(
            "id: t-1\ntask: \"{written}\"\nprofile: implementation\nowner: \"CORP\\ann\"\n\
             scope:\n  - @types\n  - *star\n  - 2027\n  - null\nstarted_at: 2027-01-02T09:18:00Z\n\
             checkpoint_at: 2027-01-02T09:18:00Z\noutcome: active\n{signature}\
             branch: 404\nhead: NONE\nworking_tree: clean\n"
        );
        let record = repo.write(TASK, record).store().task().unwrap();
        let task = record.active().unwrap();
        assert_eq!((&*task.title, &*task.owner), (title, r"CORP\ann"));
        assert_eq!(task.scope, ["@types", "*star", "2027", "null"]);
        repo.run(["start", "another"]).exits(15);
        repo.sh("donedeck scope add lib; donedeck finish --outcome partial");
        assert_eq!(repo.json()["task"]["title"], title);
    }
}

#[test]
fn a_scope_that_neither_reader_understands_does_not_become_the_whole_repository() {
    let repo = Repo::new();
    for scope in ["scope: @types", "scope:\n  @types", "scope: [@types, lib]"] {
        repo.write(TASK, format!("id: t-1\n{scope}\noutcome: active\n"));
        assert_eq!(repo.store().task().unwrap().latest(), None, "{scope}");
    }
}

#[test]
fn a_fork_s_branch_is_not_ours_and_a_list_at_the_limit_is_not_complete() {
    let repo = Repo::new();
    for (count, complete) in [(499, true), (500, false)] {
        let pull = |n| json!({"number": n, "head_ref": "main", "cross_repository": n == 0});
        let pulls: Vec<_> = (0..count).map(pull).collect();
        let theirs = json!({"observed_at": "2020-01-01T00:00:00Z", "pull_requests": pulls});
        repo.write(OBSERVATION, theirs.to_string());
        let read = observation::read(&repo.path(".git"), repo.root())
            .unwrap()
            .unwrap();
        assert_eq!(read.complete, complete);
        assert_eq!(read.pulls[0].local_branch(), None);
        assert_eq!(read.pulls[1].local_branch(), Some("main"));
    }
}

#[test]
fn an_observation_from_the_future_is_unknown_and_hides_no_other() {
    let (past, future) = ("2020-01-01T00:00:00Z", "2999-01-01T00:00:00Z");
    let ours = (".git/donedeck/observation.json", "pulls");
    let theirs = (OBSERVATION, "pull_requests");
    for (wrong, right) in [(ours, theirs), (theirs, ours)] {
        let repo = Repo::with_task("first");
        let observe = |(path, key): (&str, &str), at: &str| {
            let observed = json!({"schema": 1, "observed_at": at, "complete": true, key: []});
            repo.write(path, observed.to_string());
        };
        observe(wrong, future);
        repo.answers("backlog-not-grown", "unknown")
            .says("in the future");
        observe(right, past);
        let read = observation::read(&repo.path(".git"), repo.root())
            .unwrap()
            .unwrap();
        assert_eq!(donedeck::text::stamp(read.observed_at), past);
    }
}
