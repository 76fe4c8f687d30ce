//! The questions that read refs and history, and the lists of branches and worktrees.

use std::sync::Arc;

use chrono::Utc;

use super::Standings;
use super::basis::{Basis, Judged};
use crate::judge;
use crate::model::{Age, Branch, Branches, Census, Done, Part, Reading, Worktree, Worktrees, id};
use crate::repo::{Birth, Id, Repo, Step, Tree, Trunk};

/// The question that is always asked here.
pub const IDS: [&str; 1] = [id::NOTHING_ACCUMULATED];

#[derive(Clone, Debug, PartialEq)]
pub struct RefsPart {
    pub done: Vec<Done>,
    pub branches: Part<Branches>,
    pub worktrees: Part<Worktrees>,
}

pub fn read(basis: &Basis, standings: &Standings) -> RefsPart {
    let wanted = basis.query.panes || basis.asks(id::NOTHING_ACCUMULATED);
    let (mut branches, mut worktrees) = wanted.then(|| (branches(basis), worktrees(basis))).unzip();
    if let Some(Ok(branches)) = branches.as_mut().filter(|_| basis.query.panes) {
        place(basis, standings, branches, worktrees.as_mut().and_then(|listed| listed.as_mut().ok()));
    }

    let source = match basis.census() {
        Ok(None) => format!("the reflogs since {}", basis.start_stamp()),
        _ => "the census at the start, and the branches and worktrees now".to_owned(),
    };
    let accumulated = branches.as_ref().zip(worktrees.as_ref()).and_then(|(branches, worktrees)| {
        basis.answer(id::NOTHING_ACCUMULATED, source, || {
            basis.start()?;
            if basis.census()?.is_none() {
                basis.start_time()?;
                basis.branch_births().and(basis.tree_births())?;
            }
            Ok(judge::nothing_accumulated(branches.as_ref()?, worktrees.as_ref()?))
        })
    });
    RefsPart {
        done: [pushed(basis, standings), integrated(basis, standings), accumulated].into_iter().flatten().collect(),
        branches: branches.map(|listed| listed.map(Arc::new)),
        worktrees: worktrees.map(|listed| listed.map(Arc::new)),
    }
}

/// The age of each of `count` things: by the census if there is one, else by their reflogs.
fn ages<'a, T>(
    basis: &'a Basis,
    counted: Reading<Option<T>>,
    was_counted: impl Fn(&T, usize) -> bool + 'a,
    births: impl FnOnce() -> Reading<&'a [Birth]>,
) -> Box<dyn Fn(usize) -> Age + 'a>
where
    T: 'a,
{
    match (counted, basis.start_time()) {
        (Ok(Some(counted)), _) => {
            Box::new(move |place| if was_counted(&counted, place) { Age::Older } else { Age::New })
        }
        (Ok(None), Ok(start)) if let Ok(births) = births() => Box::new(move |place| births[place].age(start)),
        _ => Box::new(|_| Age::Unknown),
    }
}

pub fn branches(basis: &Basis) -> Reading<Branches> {
    let refs = basis.branches()?;
    let census = basis.census().map(|census| census.map(|census| &census.branches));
    let age = ages(
        basis,
        census.clone(),
        |counted, place| counted.binary_search(&refs[place].name).is_ok(),
        || basis.branch_births(),
    );
    let trunk = basis.trunk.as_ref().ok().and_then(|trunk| Some(&trunk.as_ref()?.name));
    let all = refs.iter().enumerate().map(|(place, found)| {
        let trunk = trunk == Some(&found.name);
        Branch { name: found.name.clone(), age: if trunk { Age::Older } else { age(place) }, trunk, standing: None }
    });
    let is_gone = |name: &&String| refs.binary_search_by(|found| found.name.cmp(name)).is_err();
    let gone = census.ok().flatten().map(|counted| counted.iter().filter(is_gone).cloned().collect());
    Ok(Branches { all: all.collect(), gone })
}

pub fn worktrees(basis: &Basis) -> Reading<Worktrees> {
    let trees = basis.trees()?;
    let census = basis.census().map(|census| census.map(|census| &census.worktrees));
    let age = ages(
        basis,
        census.clone(),
        |counted, place| counted.contains(&Census::spelling(&trees[place].path)),
        || basis.tree_births(),
    );
    let all = trees.iter().enumerate().map(|(place, tree)| Worktree {
        path: tree.path.clone(),
        branch: None,
        age: if tree.linked { age(place) } else { Age::Older },
        linked: tree.linked,
        locked: basis.query.panes && tree.is_locked(),
        missing: tree.missing,
        fresh: false,
        standing: None,
    });
    let is_gone = |path: &&std::path::PathBuf| !trees.iter().any(|tree| Census::spelling(&tree.path) == **path);
    let gone = census.ok().flatten().map(|counted| counted.iter().filter(is_gone).cloned().collect());
    Ok(Worktrees { all: all.collect(), gone })
}

/// Gives each worktree its branch, and each row that is shown at first its standing.
fn place(basis: &Basis, standings: &Standings, branches: &mut Branches, worktrees: Option<&mut Worktrees>) {
    let (Ok(refs), trees) = (basis.branches(), basis.trees().unwrap_or_default()) else { return };
    let heads: Vec<_> = trees.iter().map(|tree| basis.repo().head_of(tree)).collect();
    let checked_out = heads.iter().flatten().filter_map(|head| Repo::id(head.commit.as_deref()?).ok());
    let new = branches.all.iter().zip(refs).filter(|(branch, _)| branch.age == Age::New).map(|(_, found)| found.tip);
    standings.learn(basis, new.chain(checked_out));

    for (branch, found) in branches.all.iter_mut().zip(refs) {
        branch.standing = standings.get(basis, found.tip);
    }
    for ((worktree, tree), head) in worktrees.into_iter().flat_map(|listed| &mut listed.all).zip(trees).zip(heads) {
        let tip = head.as_ref().ok().and_then(|head| Repo::id(head.commit.as_deref()?).ok());
        let branch = head.as_ref().ok().and_then(|head| head.branch.as_deref());
        worktree.fresh = tree.linked && is_fresh(basis, standings, tree, branch, tip);
        match head {
            Err(why) => worktree.standing = Some(Err(why)),
            Ok(head) if head.branch.is_some() => worktree.branch = head.branch,
            Ok(_) => worktree.standing = tip.and_then(|tip| standings.get(basis, tip)),
        }
    }
}

/// Whether a worktree has no commit of its own yet: none beyond the trunk, and none in its reflog.
pub fn is_fresh(basis: &Basis, standings: &Standings, tree: &Tree, branch: Option<&str>, tip: Option<Id>) -> bool {
    let ahead = tip.is_some_and(|tip| standings.of(basis, tip).is_ok_and(|standing| standing.ahead > 0));
    let log = || basis.repo().reflog(&branch.map_or_else(|| tree.head_name(), |branch| format!("refs/heads/{branch}")));
    !ahead && !log().is_ok_and(|log| log.iter().any(Step::is_commit))
}

fn pushed(basis: &Basis, standings: &Standings) -> Option<Done> {
    let repo = basis.repo();
    if !basis.asks(id::PUSHED) || repo.forge_settings().remotes.is_empty() {
        return basis.moot(id::PUSHED, "there is no remote", "git remote add origin URL");
    }
    basis.answer(id::PUSHED, "HEAD and the remote-tracking branches".into(), || {
        let Some(head) = basis.head_id()? else { return Ok(judge::pushed(None)) };
        let tips: Vec<_> = repo.refs_under("refs/remotes/")?.iter().map(|found| found.tip).collect();
        let beyond = repo.commits_beyond(head, &tips)?;
        // A squash leaves the work on the remote's trunk, and the pushed branch is often deleted.
        let squashed = match basis.trunk.as_ref()?.as_ref().and_then(Trunk::remote) {
            Some(remote) if beyond > 0 => standings.of(basis, head)?.landed && repo.standing(&remote, head)?.landed,
            _ => false,
        };
        Ok(judge::pushed(Some(if squashed { 0 } else { beyond })))
    })
}

fn integrated(basis: &Basis, standings: &Standings) -> Option<Done> {
    let Some(trunk) = basis.trunk.as_ref().map(Option::as_ref).transpose() else {
        return basis.moot(id::INTEGRATED, "there is no trunk", "name it in the rules file, as trunk = \"BRANCH\"");
    };
    basis.answer(id::INTEGRATED, "HEAD and the trunk's branches, local and remote".into(), || -> Judged {
        let standing = basis.head_id()?.map(|head| standings.of(basis, head)).transpose()?;
        Ok(judge::integrated(standing, &trunk?.name, basis.repo().last_fetch().map(|at| Utc::now() - at)))
    })
}
