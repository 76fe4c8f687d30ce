//! The questions that read refs and history, and the lists of branches and worktrees.

use std::sync::Arc;

use chrono::Utc;

use super::TrunkRelations;
use super::context::{CheckContext, Judged};
use crate::judge;
use crate::model::{
    Age, Branch, Branches, Census, Done, Part, Reading, WorktreeInfo, Worktrees, id,
};
use crate::repo::{Birth, Id, Repo, Step, Trunk, Worktree};

/// The question that is always asked here.
pub const IDS: [&str; 1] = [id::NOTHING_ACCUMULATED];

#[derive(Clone, Debug, PartialEq)]
pub struct RefsPart {
    pub done: Vec<Done>,
    pub branches: Part<Branches>,
    pub worktrees: Part<Worktrees>,
}

pub fn read(context: &CheckContext, relations: &TrunkRelations) -> RefsPart {
    let wanted = context.query.panes || context.asks(id::NOTHING_ACCUMULATED);
    let (mut branches, mut worktrees) = wanted
        .then(|| (branches(context), worktrees(context)))
        .unzip();
    if let Some(Ok(branches)) = branches.as_mut().filter(|_| context.query.panes) {
        place(
            context,
            relations,
            branches,
            worktrees.as_mut().and_then(|listed| listed.as_mut().ok()),
        );
    }

    let source = match context.census() {
        Ok(None) => format!("the reflogs since {}", context.start_stamp()),
        _ => "the census at the start, and the branches and worktrees now".to_owned(),
    };
    let accumulated =
        branches
            .as_ref()
            .zip(worktrees.as_ref())
            .and_then(|(branches, worktrees)| {
                context.answer(id::NOTHING_ACCUMULATED, source, || {
                    context.start()?;
                    if context.census()?.is_none() {
                        context.start_time()?;
                        context.branch_births().and(context.tree_births())?;
                    }
                    Ok(judge::nothing_accumulated(
                        branches.as_ref()?,
                        worktrees.as_ref()?,
                    ))
                })
            });
    RefsPart {
        done: [
            pushed(context, relations),
            integrated(context, relations),
            accumulated,
        ]
        .into_iter()
        .flatten()
        .collect(),
        branches: branches.map(|listed| listed.map(Arc::new)),
        worktrees: worktrees.map(|listed| listed.map(Arc::new)),
    }
}

/// The age of each of `count` things: by the census if there is one, else by their reflogs.
fn ages<'a, T>(
    context: &'a CheckContext,
    counted: Reading<Option<T>>,
    was_counted: impl Fn(&T, usize) -> bool + 'a,
    births: impl FnOnce() -> Reading<&'a [Birth]>,
) -> Box<dyn Fn(usize) -> Age + 'a>
where
    T: 'a,
{
    match (counted, context.start_time()) {
        (Ok(Some(counted)), _) => Box::new(move |place| {
            if was_counted(&counted, place) {
                Age::Older
            } else {
                Age::New
            }
        }),
        (Ok(None), Ok(start)) if let Ok(births) = births() => {
            Box::new(move |place| births[place].age(start))
        }
        _ => Box::new(|_| Age::Unknown),
    }
}

pub fn branches(context: &CheckContext) -> Reading<Branches> {
    let refs = context.branches()?;
    let census = context
        .census()
        .map(|census| census.map(|census| &census.branches));
    let age = ages(
        context,
        census.clone(),
        |counted, place| counted.binary_search(&refs[place].name).is_ok(),
        || context.branch_births(),
    );
    let trunk = context
        .trunk
        .as_ref()
        .ok()
        .and_then(|trunk| Some(&trunk.as_ref()?.name));
    let all = refs.iter().enumerate().map(|(place, found)| {
        let trunk = trunk == Some(&found.name);
        Branch {
            name: found.name.clone(),
            age: if trunk { Age::Older } else { age(place) },
            trunk,
            relation: None,
        }
    });
    let is_gone = |name: &&String| refs.binary_search_by(|found| found.name.cmp(name)).is_err();
    let gone = census
        .ok()
        .flatten()
        .map(|counted| counted.iter().filter(is_gone).cloned().collect());
    Ok(Branches {
        all: all.collect(),
        gone,
    })
}

pub fn worktrees(context: &CheckContext) -> Reading<Worktrees> {
    let trees = context.trees()?;
    let census = context
        .census()
        .map(|census| census.map(|census| &census.worktrees));
    let age = ages(
        context,
        census.clone(),
        |counted, place| counted.contains(&Census::spelling(&trees[place].path)),
        || context.tree_births(),
    );
    let all = trees.iter().enumerate().map(|(place, tree)| WorktreeInfo {
        path: tree.path.clone(),
        branch: None,
        age: if tree.linked { age(place) } else { Age::Older },
        linked: tree.linked,
        locked: context.query.panes && tree.is_locked(),
        missing: tree.missing,
        fresh: false,
        relation: None,
    });
    let is_gone = |path: &&std::path::PathBuf| {
        !trees
            .iter()
            .any(|tree| Census::spelling(&tree.path) == **path)
    };
    let gone = census
        .ok()
        .flatten()
        .map(|counted| counted.iter().filter(is_gone).cloned().collect());
    Ok(Worktrees {
        all: all.collect(),
        gone,
    })
}

/// Gives each worktree its branch, and each row that is shown at first its standing.
fn place(
    context: &CheckContext,
    relations: &TrunkRelations,
    branches: &mut Branches,
    worktrees: Option<&mut Worktrees>,
) {
    let (Ok(refs), trees) = (context.branches(), context.trees().unwrap_or_default()) else {
        return;
    };
    let heads: Vec<_> = trees
        .iter()
        .map(|tree| context.repo().head_of(tree))
        .collect();
    let checked_out = heads
        .iter()
        .flatten()
        .filter_map(|head| Repo::id(head.commit.as_deref()?).ok());
    let new = branches
        .all
        .iter()
        .zip(refs)
        .filter(|(branch, _)| branch.age == Age::New)
        .map(|(_, found)| found.tip);
    relations.learn(context, new.chain(checked_out));

    for (branch, found) in branches.all.iter_mut().zip(refs) {
        branch.relation = relations.get(context, found.tip);
    }
    for ((worktree, tree), head) in worktrees
        .into_iter()
        .flat_map(|listed| &mut listed.all)
        .zip(trees)
        .zip(heads)
    {
        let tip = head
            .as_ref()
            .ok()
            .and_then(|head| Repo::id(head.commit.as_deref()?).ok());
        let branch = head.as_ref().ok().and_then(|head| head.branch.as_deref());
        worktree.fresh = tree.linked && is_fresh(context, relations, tree, branch, tip);
        match head {
            Err(why) => worktree.relation = Some(Err(why)),
            Ok(head) if head.branch.is_some() => worktree.branch = head.branch,
            Ok(_) => worktree.relation = tip.and_then(|tip| relations.get(context, tip)),
        }
    }
}

/// Whether a worktree has no commit of its own yet: none beyond the trunk, and none in its reflog.
pub fn is_fresh(
    context: &CheckContext,
    relations: &TrunkRelations,
    tree: &Worktree,
    branch: Option<&str>,
    tip: Option<Id>,
) -> bool {
    let ahead = tip.is_some_and(|tip| {
        relations
            .of(context, tip)
            .is_ok_and(|relation| relation.ahead > 0)
    });
    let log = || {
        context.repo().reflog(
            &branch.map_or_else(|| tree.head_name(), |branch| format!("refs/heads/{branch}")),
        )
    };
    !ahead && !log().is_ok_and(|log| log.iter().any(Step::is_commit))
}

fn pushed(context: &CheckContext, relations: &TrunkRelations) -> Option<Done> {
    let repo = context.repo();
    if !context.asks(id::PUSHED) || repo.forge_settings().remotes.is_empty() {
        return context.moot(
            id::PUSHED,
            "there is no remote",
            "git remote add origin URL",
        );
    }
    context.answer(
        id::PUSHED,
        "HEAD and the remote-tracking branches".into(),
        || {
            let Some(head) = context.head_id()? else {
                return Ok(judge::pushed(None));
            };
            let tips: Vec<_> = repo
                .refs_under("refs/remotes/")?
                .iter()
                .map(|found| found.tip)
                .collect();
            let beyond = repo.commits_beyond(head, &tips)?;
            // A squash leaves the work on the remote's trunk, and the pushed branch is often deleted.
            let squashed = match context.trunk.as_ref()?.as_ref().and_then(Trunk::remote) {
                Some(remote) if beyond > 0 => {
                    relations.of(context, head)?.landed && repo.relation(&remote, head)?.landed
                }
                _ => false,
            };
            Ok(judge::pushed(Some(if squashed { 0 } else { beyond })))
        },
    )
}

fn integrated(context: &CheckContext, relations: &TrunkRelations) -> Option<Done> {
    let Some(trunk) = context.trunk.as_ref().map(Option::as_ref).transpose() else {
        return context.moot(
            id::INTEGRATED,
            "there is no trunk",
            "name it in the rules file, as trunk = \"BRANCH\"",
        );
    };
    context.answer(
        id::INTEGRATED,
        "HEAD and the trunk's branches, local and remote".into(),
        || -> Judged {
            let relation = context
                .head_id()?
                .map(|head| relations.of(context, head))
                .transpose()?;
            Ok(judge::integrated(
                relation,
                &trunk?.name,
                context.repo().last_fetch().map(|at| Utc::now() - at),
            ))
        },
    )
}
