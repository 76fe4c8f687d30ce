//! A file that the trunk changed is the task's only if the task's own change is in it.

use crate::support::Repo;

/// Shell functions: `edit LINE TEXT [FILE]` and `save`. The colleague's commits arrive by `origin`.
const PRELUDE: &str = r#"
    edit() { f=${3:-shared.txt}; sed "$1s/.*/$2/" "$f" >../edited; cp ../edited "$f"; }
    save() { git add -A; git commit -qm "Work $(git rev-parse HEAD)"; }
    trunk() { (cd ../colleague; git pull -q; "$@"; save; git push -q); git fetch -q; }
    start() { donedeck start first --scope lib; }
    keep_both() { grep -v '^[<=>]\{7\}' shared.txt >../edited; cp ../edited shared.txt; git add -A; }
"#;

/// Runs a script on the branch `topic`, with a file of twenty numbered lines.
fn after(script: &str) -> Repo {
    let repo = Repo::new();
    let lines: String = (1..=20).map(|n| format!("line {n}\n")).collect();
    repo.save("shared.txt", lines).share();
    repo.sh(&format!("{PRELUDE} git switch -qc topic\n{script}"));
    repo
}

#[test]
fn what_the_trunk_and_earlier_work_explain_is_not_touched() {
    let earlier_conflict = "edit 1 ours; save; start; trunk edit 1 theirs";
    for script in [
        "start; edit 1 x; save; git revert --no-edit HEAD; trunk edit 20 y; git merge origin/main",
        "start; edit 1 x; save; trunk edit 20 y; git merge origin/main; edit 1 'line 1'; save",
        "start; edit 1 x; save; edit 2 x; save; trunk edit 20 y; git reset --hard origin/main",
        "edit 1 dirty; start; trunk edit 20 y; git rebase --autostash origin/main",
        "edit 1 dirty; start; save; trunk edit 20 y; git rebase origin/main",
        "edit 1 x; save; start; git reset --soft main; save; trunk edit 20 y; git rebase origin/main",
        "edit 1 x; save; start; trunk edit 20 y; git merge origin/main; git reset --soft origin/main; save",
        "edit 1 x; save; start; trunk git mv shared.txt moved.txt; git rebase origin/main",
        "git mv shared.txt moved.txt; save; start; trunk edit 20 y; git merge origin/main",
        &format!("{earlier_conflict}; ! git rebase origin/main"),
        &format!("{earlier_conflict}; ! git rebase origin/main; keep_both; git rebase --continue"),
        &format!("{earlier_conflict}; ! git merge origin/main; keep_both; git commit --no-edit"),
    ] {
        assert_eq!(after(script).status("scope"), "pass", "{script}");
    }
}

#[test]
fn the_tasks_own_change_hides_behind_none_of_them() {
    let conflict =
        "edit 1 ours; save; start; trunk edit 1 theirs; ! git rebase origin/main; keep_both";
    for script in [
        "start; edit 1 x; save; git push -q origin HEAD:main; trunk edit 1 y; git merge origin/main",
        "start; edit 1 x; save; edit 1 'line 1'; save; edit 1 x; save; git push -q origin HEAD:main
         trunk edit 20 y; git merge origin/main",
        "edit 1 dirty; start; edit 10 own; trunk edit 20 y; git rebase --autostash origin/main",
        "edit 1 x; save; start; git reset --soft main; edit 10 own; save; trunk edit 20 y; git rebase origin/main",
        "edit 1 x; save; start; trunk git mv shared.txt moved.txt; git rebase origin/main; edit 9 own moved.txt",
        "start; git switch -qc side; edit 1 side; save; git switch -q topic; echo >lib; save
         git switch -q side; echo side >lib; save; git switch -q topic; ! git merge side; save",
        &format!("{conflict}; edit 10 own; git add -A; git rebase --continue"),
        &format!(
            "{conflict}; git rebase --continue; grep -v 'line 9' shared.txt >../edited; cp ../edited shared.txt"
        ),
    ] {
        assert_eq!(after(script).status("scope"), "fail", "{script}");
    }
}

#[test]
fn a_squash_that_kept_both_sides_of_a_conflict_has_landed() {
    let squash = "echo ours >>shared.txt; echo new >new.txt; save; git switch -q main
                  echo theirs >>shared.txt; save; ! git merge --squash topic";
    for (resolve, later, status) in [
        ("keep_both", ":", "pass"),
        ("git checkout --ours shared.txt", ":", "queued"),
        ("keep_both", "edit 21 ' ours'; save", "queued"),
        ("keep_both", "git rm -q new.txt; save", "queued"),
    ] {
        let script = format!("{squash}; {resolve}; save; git switch -q topic; {later}");
        assert_eq!(after(&script).status("integrated"), status, "{script}");
    }
}

#[test]
fn a_marker_inside_a_string_is_only_text() {
    let repo = Repo::with_task("first");
    for (path, text) in [
        (
            "a.rs",
            "let q = '\"'; let s = \"todo!()\";\nlet r = r#\"\n\" #[ignore]\n\"#;\n",
        ),
        (
            "a.py",
            "s = '# noqa'\n'''\nraise NotImplementedError\n'''\n",
        ),
        ("a.ts", "const s = `\n// @ts-ignore\n`; f(\"it.only(\")\n"),
        ("a.go", "s := `t.Skip()`\n"),
    ] {
        repo.write(path, text);
    }
    repo.answers("no-new-markers", "pass");

    let code = [
        ("b.go", "panic(\"not implemented\")\n"),
        ("b.js", "/`/.test(s); it.only('a'); /`/.test(s)\n"),
        ("b.py", "s = 'a'  # noqa: it's fine\n"),
        (
            "b.rs",
            "fn f<'a>(_: &'a str) { /* \" */ todo!(\"later\") }\n",
        ),
        ("b.ts", "const s = `${test.skip('a')}`\n"),
    ];
    for (path, text) in code {
        repo.write(path, text);
    }
    let places = code.map(|(path, _)| format!("{path}:1"));
    repo.answers("no-new-markers", "queued")
        .names(&places.each_ref().map(String::as_str));
}
