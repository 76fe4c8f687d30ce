//! `pushed`.

use crate::support::Repo;

#[test]
fn it_is_asked_with_a_remote_and_any_of_its_branches_may_hold_the_work() {
    let repo = Repo::new();
    repo.answers("pushed", "not asked");
    repo.share();
    repo.answers("pushed", "pass");
    repo.save("a", "1")
        .save("a", "2")
        .answers("pushed", "queued")
        .says("2 commits");
    repo.sh("git push -q origin HEAD:elsewhere");
    repo.answers("pushed", "pass");
    repo.sh("git commit -q --amend -m Reworded");
    repo.answers("pushed", "queued").says("1 commit");
}

#[test]
fn a_squash_holds_the_work_once_it_is_on_the_remote() {
    let repo = Repo::new();
    repo.share();
    let oauth = repo.worktree("oauth");
    oauth.save("a", "1").save("a", "2");
    repo.sh("git merge -q --squash oauth; git commit -qm Squash");
    oauth.answers("pushed", "queued");
    repo.sh("git push -q");
    oauth.answers("pushed", "pass");
}
