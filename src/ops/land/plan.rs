//! What a landing would do, and every reason against it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::stacked;
use super::trunk::LocalTrunk;
use crate::engine::{self, CheckContext, Query};
use crate::error::{Error, Result};
use crate::judge;
use crate::model::{
    CheckoutState, LandedBy, Landing, Load, Reading, RepoState, State, Status, Summary,
};
use crate::ops::{Checkout, Plan, work_named};
use crate::repo::{Id, Repo, Trunk};
use crate::text::{first_few, shell_word};

/// The checkout that a branch's name or a path stands for.
pub fn worktree_to_land(checkout: &Checkout, name: &str) -> Result<PathBuf> {
    let work = work_named(checkout, Some(name))?;
    if work.branch.is_none() {
        return Ok(work.root);
    }
    let refusal = Error::conflict(format!("{name} has no worktree to be verified in"));
    Err(refusal.hint(format!("git worktree add -- DIR {}", shell_word(name))))
}

/// Plans the landing of the checkout at `root`. `squash` overrules `git config donedeck.land`.
pub fn plan_landing(checkout: &Checkout, root: &Path, squash: bool) -> Result<Landing> {
    let squash = squash || squashes_by_default(&checkout.repo)?;
    Look::at(root, Vec::new())?.plan(squash)
}

/// Refuses the plan unless its checkout still has the content with this fingerprint.
pub fn only_if_shown(mut plan: Landing, shown: &str) -> Result<Landing> {
    let content = Repo::at(&plan.worktree)?.status(None)?.content()?;
    if content.fingerprint() != shown {
        plan.hazards
            .insert(0, "it has changed since it was shown".to_owned());
    }
    Ok(plan)
}

/// A linked worktree that has work, as `land --ready` finds it.
pub struct Candidate {
    pub checkout: Arc<CheckoutState>,
    /// Why it is passed over.
    pub unfit: Option<String>,
}

/// The linked worktrees that have work, in the order in which they can land.
pub fn plan_ready(checkout: &Checkout) -> Result<Vec<Candidate>> {
    let context = CheckContext::of(&checkout.repo, &Query::everything(None)).checked()?;
    let context = Arc::new(context);
    let repo = engine::read_from(&context);
    let trunk = context.trunk()?.map(Trunk::tips).unwrap_or_default();
    let mut candidates = Vec::new();
    for tree in checkout.repo.worktrees()?.iter().filter(|it| it.linked) {
        let Some(state) = repo.checkouts.iter().find(|it| *it.id == tree.path) else {
            continue;
        };
        let unfit = match summary(state) {
            it if matches!(it.state, State::Trunk | State::Empty | State::Landed) => continue,
            it if it.state != State::Ready => Some(format!("{}: {}", it.state, it.reason)),
            _ => (state.active_task()).map(|task| format!("its task is active: {}", task.title)),
        };
        let mut lower_branches = 0;
        if unfit.is_none() {
            let own = CheckContext::of(&Repo::at(&tree.path)?, &Query::default());
            if let Some(tip) = own.head_id()? {
                lower_branches = stacked::waits_for(&own, tip, &trunk)?.len();
            }
        }
        let checkout = Arc::clone(state);
        candidates.push((lower_branches, Candidate { checkout, unfit }));
    }
    candidates.sort_by_key(|(lower_branches, _)| *lower_branches);
    Ok(candidates.into_iter().map(|(_, it)| it).collect())
}

fn squashes_by_default(repo: &Repo) -> Result<bool> {
    let style = repo.landing_style().map(|it| it.trim().to_lowercase());
    match style.as_deref() {
        None | Some("" | "merge") => Ok(false),
        Some("squash") => Ok(true),
        Some(other) => Err(
            Error::usage(format!("donedeck.land is {other:?} in the git config"))
                .hint("set it to merge or squash"),
        ),
    }
}

impl Plan for Landing {
    fn hazards(&self) -> &[String] {
        &self.hazards
    }

    fn objection(&self) -> Option<Error> {
        let refusal = Error::conflict(self.not_ready.as_ref()?);
        Some(refusal.hint("settle that first; a person may also land it with --anyway"))
    }

    fn read_again(&self, _: &Checkout) -> Result<Self> {
        Look::at(&self.worktree, Vec::new())?.plan(self.by == LandedBy::Squash)
    }

    /// The trunk may have moved, since whatever it brings is verified.
    fn change_since(&self, shown: &Self) -> Option<String> {
        if (&self.branch, &self.tip, &self.trunk) != (&shown.branch, &shown.tip, &shown.trunk) {
            return Some("it changed since it was looked at".to_owned());
        }
        let is_news = self.not_ready != shown.not_ready;
        self.not_ready.clone().filter(|_| is_news)
    }
}

/// One reading of the checkout that is to land.
pub struct Look {
    pub context: Arc<CheckContext>,
    repo: Arc<RepoState>,
}

impl Look {
    /// `overlook` are untracked files that a run has left behind.
    pub fn at(root: &Path, overlook: Vec<String>) -> Result<Self> {
        let query = Query {
            panes: true,
            overlook,
            ..Query::default()
        };
        let repo = Repo::at(root).map_err(|why| {
            Error::conflict(why.to_string()).hint("see what `git worktree list` says of it")
        })?;
        let context = Arc::new(CheckContext::of(&repo, &query).checked()?);
        let repo = engine::read_from(&context);
        Ok(Self { context, repo })
    }

    pub fn state(&self) -> &CheckoutState {
        &self.repo.opened
    }

    pub fn plan(&self, squash: bool) -> Result<Landing> {
        let (repo, state) = (&self.context.repo, self.state());
        let no_trunk = || {
            Error::conflict("there is no trunk to land on")
                .hint("name it in the rules file, as trunk = \"BRANCH\"")
        };
        let no_commit = || Error::conflict("it has no commit").hint("commit its work first");
        let trunk = self.context.trunk()?.ok_or_else(no_trunk)?;
        let tip = self.context.head_id()?.ok_or_else(no_commit)?;
        let local = LocalTrunk::read(repo, &trunk.name)?;

        let behind = repo.commits_beyond(local.tip, &[tip])?;
        let by = match squash {
            true => LandedBy::Squash,
            false if repo.grew_from(tip, local.tip)? => LandedBy::FastForward,
            false => LandedBy::Merge,
        };
        let command = state.verify_command.ready().cloned().flatten();
        let observed = self.repo.observation().zip(state.branch());
        let hazard = self.hazard(trunk, &local, tip);
        Ok(Landing {
            worktree: repo.root().to_owned(),
            branch: state.branch().map(str::to_owned),
            tip: tip.to_string(),
            trunk: local.name.clone(),
            trunk_tip: local.tip.to_string(),
            commits: repo.commits_beyond(tip, &[local.tip])?,
            behind,
            by,
            run: command.filter(|_| behind > 0 || self.owes_a_run()),
            open_pull: observed.and_then(|(observed, branch)| observed.pull_for(branch).cloned()),
            not_ready: self.not_ready_after_a_run(),
            hazards: Vec::from_iter(hazard.unwrap_or_else(|why| Some(why.to_string()))),
        })
    }

    pub fn owes_a_run(&self) -> bool {
        self.state().checks.iter().any(judge::awaits_a_run)
    }

    /// The state's own words, unless it is `ready`.
    pub fn not_ready(&self) -> Option<String> {
        worded_unless_ready(summary(self.state()))
    }

    fn not_ready_after_a_run(&self) -> Option<String> {
        let mut hoped = self.state().clone();
        if hoped.verify_command == Load::Ready(None) && self.context.rules.checks.is_empty() {
            return self.not_ready();
        }
        for check in hoped.checks.iter_mut() {
            if judge::awaits_a_run(check) {
                check.status = Status::Pass;
            }
        }
        hoped.summary = judge::state(&hoped);
        worded_unless_ready(summary(&hoped))
    }

    /// The first of the things that `--anyway` cannot set aside.
    fn hazard(&self, trunk: &Trunk, local: &LocalTrunk, tip: Id) -> Reading<Option<String>> {
        let (repo, name) = (&self.context.repo, &trunk.name);
        if let Some(reason) = self.nothing_to_land(name, tip)? {
            return Ok(Some(reason));
        }
        let Some(base) = repo.merge_base(tip, &[local.tip])? else {
            return Ok(Some(format!("it shares no history with {name}")));
        };
        if let Some(conflict) = self.state().trunk_conflict() {
            let files = first_few(&conflict.files);
            return Ok(Some(format!("it conflicts with {name} in {files}")));
        }
        let lower = stacked::waits_for(&self.context, tip, &trunk.tips())?;
        if !lower.is_empty() {
            let lower = first_few(&lower);
            return Ok(Some(format!(
                "it holds commits of {lower}, which has to land first"
            )));
        }
        if base != local.tip {
            let in_the_way = repo.status(None)?.in_the_way(base, local.tip)?;
            if !in_the_way.is_empty() {
                let files = first_few(&in_the_way);
                return Ok(Some(format!(
                    "merging {name} would overwrite its ignored {files}"
                )));
            }
        }
        local.hazard(repo, trunk, base, tip)
    }

    fn nothing_to_land(&self, trunk: &str, tip: Id) -> Reading<Option<String>> {
        let state = self.state();
        if let Some(why) = state.dirty.failure().or(state.operation.failure()) {
            return Err(why.clone());
        }
        Ok(if state.branch() == Some(trunk) {
            Some("it is the trunk".to_owned())
        } else if let Load::Ready(Some(operation)) = &state.operation {
            Some(format!(
                "it is stuck: a {} is in progress",
                operation.kind.noun()
            ))
        } else if state.dirty != Load::Ready(false) {
            Some("it is unfinished: it has uncommitted changes".to_owned())
        } else if summary(state).state == State::Empty {
            Some("it is empty: it has no work yet".to_owned())
        } else if self.context.relation(tip)?.landed {
            Some(format!("it has landed on {trunk} already"))
        } else {
            let merged = state.merged_on_forge;
            merged.map(|number| format!("#{number} is merged, not fetched yet"))
        })
    }
}

fn summary(checkout: &CheckoutState) -> Summary {
    checkout.summary.clone().unwrap_or_else(|| Summary {
        state: State::Unknown,
        reason: "it changed while it was read".to_owned(),
    })
}

fn worded_unless_ready(Summary { state, reason }: Summary) -> Option<String> {
    (state != State::Ready).then(|| format!("its state is {state}: {reason}"))
}
