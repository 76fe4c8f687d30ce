//! The work of a checkout or a branch, as it differs from the trunk.

use std::collections::BTreeSet;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

use chrono::Utc;

use super::Checkout;
use crate::engine::{CheckContext, Query, Statuses};
use crate::error::{Error, Result};
use crate::model::diff::{ChangedFile, CommitSummary};
use crate::model::{Head, Look, Reading, SeenFile, Time};
use crate::repo::{Diff, Id, Repo};
use crate::store::LookFolder;
use crate::suite::TestPaths;
use crate::text::short;

/// A review lists no more commits than this.
const MOST_COMMITS: usize = 500;

/// Whose work is reviewed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Work {
    pub root: PathBuf,
    /// A branch that no checkout is on. `root` then only stands for the repository.
    pub branch: Option<String>,
}

/// Which part of the work.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Part {
    Whole,
    SinceLastLook,
    Commit(String),
}

/// The work at one moment. The lines of its files are read from `diff` as they are needed.
pub struct Review {
    pub part: Part,
    /// What the work is compared with, in words: `main`, `the start of the task`.
    pub against: String,
    pub head: Head,
    /// The newest first.
    pub commits: Vec<CommitSummary>,
    pub commit_count: usize,
    pub files: Vec<ChangedFile>,
    pub diff: Diff,
    pub looked_at: Option<Time>,
    /// The paths that are not as they were at that look.
    pub changed_since_look: BTreeSet<String>,
    test_paths: TestPaths,
    look_folder: LookFolder,
    /// The whole change, whichever part is reviewed, as the next look records it.
    seen: Vec<SeenFile>,
}

/// Where a piece of work begins.
struct Base {
    commit: Option<Id>,
    name: String,
    /// No commit that one of these has is part of the work.
    hidden: Vec<Id>,
}

/// Finds the work that a branch's name or a worktree's path stands for.
pub fn work_named(checkout: &Checkout, name: Option<&str>) -> Result<Work> {
    let work = |root: PathBuf, branch: Option<&str>| Work {
        root,
        branch: branch.map(str::to_owned),
    };
    let in_checkout = |root| Ok(work(root, None));
    let Some(name) = name else {
        return in_checkout(checkout.root().to_owned());
    };
    let mut trees = checkout.repo.worktrees()?;
    trees.retain(|tree| !tree.missing);
    for tree in &trees {
        let head = checkout.repo.head_of(tree).ok();
        if head.and_then(|head| head.branch).as_deref() == Some(name) {
            return in_checkout(tree.path.clone());
        }
    }
    if let Ok(Some(_)) = checkout.repo.tip(&format!("refs/heads/{name}")) {
        return Ok(work(checkout.root().to_owned(), Some(name)));
    }
    match checkout.dir.join(name).canonicalize() {
        Ok(path) if trees.iter().any(|tree| tree.path == path) => in_checkout(path),
        _ => Err(
            Error::missing(format!("{name:?} is no branch and no worktree"))
                .hint("git branch and git worktree list name them"),
        ),
    }
}

/// The whole of the work, from the revision `since` or else from where it left the trunk.
pub fn diff(work: &Work, since: Option<&str>) -> Result<Diff> {
    let query = Query {
        since: since.map(str::to_owned),
        ..Query::default()
    };
    let context = CheckContext::of(&Repo::at(&work.root)?, &query).checked()?;
    let head = head(&context, work)?;
    let base = match since {
        Some(_) => start_commit(&context),
        None => base(&context, work, &head)?.commit,
    };
    Ok(whole_diff(
        &context.repo,
        work,
        &head,
        base,
        &Statuses::default(),
    )?)
}

/// `statuses` may know the state of the working tree already.
pub fn review(work: &Work, part: Part, statuses: &Statuses) -> Result<Review> {
    let context = CheckContext::of(&Repo::at(&work.root)?, &Query::default());
    let (repo, head) = (&context.repo, head(&context, work)?);
    let base = base(&context, work, &head)?;
    let (commits, commit_count) = match tip(&head)? {
        Some(tip) => repo.commits(tip, &base.hidden, MOST_COMMITS)?,
        None => Default::default(),
    };
    let subject = match &head.branch {
        Some(branch) => branch.as_bytes(),
        None => work.root.as_os_str().as_bytes(),
    };
    let look_folder = LookFolder::new(repo.common(), subject);
    let look = look_folder.read();

    let whole = whole_diff(repo, work, &head, base.commit, statuses)?;
    let seen = whole.seen_files();
    let changed_since_look = look
        .iter()
        .flat_map(|look| whole.paths_changed_since(&look.files));
    let changed_since_look = changed_since_look.collect();
    let (diff, against) = match (&part, &look) {
        (Part::SinceLastLook, Some(look)) => {
            (whole.since(&look.files, look_folder.path())?, base.name)
        }
        (Part::Commit(hash), _) => {
            let commit = Repo::id(hash)?;
            let diff = repo.diff(repo.first_parent(commit)?, commit)?;
            (diff, format!("the parent of {}", short(hash)))
        }
        _ => (whole, base.name),
    };
    Ok(Review {
        part,
        against,
        head,
        commits,
        commit_count,
        files: diff.files()?,
        diff,
        looked_at: look.map(|look| look.at),
        changed_since_look,
        test_paths: TestPaths::new(&context.rules.tests)?,
        look_folder,
        seen,
    })
}

impl Review {
    pub fn is_test(&self, path: &str) -> bool {
        self.test_paths.holds(path)
    }

    /// The paths of the whole work whose content is another than in an earlier review.
    pub fn paths_changed_from(&self, earlier: &Self) -> BTreeSet<String> {
        let [now, then] = [self, earlier].map(|review| {
            let files = review.seen.iter();
            BTreeSet::from_iter(files.map(|file| (&file.path, &file.seen)))
        });
        let changed = now.symmetric_difference(&then);
        changed.map(|(path, _)| (*path).clone()).collect()
    }

    /// Records that the person has seen this, apart from the paths in `unseen`, which stay as the
    /// last look had them. One commit is not a look at the work.
    pub fn record_look(&self, unseen: &BTreeSet<String>) -> Result<()> {
        if matches!(self.part, Part::Commit(_)) {
            return Ok(());
        }
        let folder = &self.look_folder;
        self.diff
            .copy_uncommitted(|hash, bytes| folder.keep_copy(hash, bytes))?;
        let is_seen = |file: &SeenFile| !unseen.contains(&file.path);
        let earlier = folder.read().into_iter().flat_map(|look| look.files);
        let mut files = Vec::from_iter(earlier.filter(|file| !is_seen(file)));
        files.extend(self.seen.iter().filter(|file| is_seen(file)).cloned());
        let look = Look {
            at: Utc::now(),
            files,
        };
        let versions = look.files.iter().filter_map(|file| file.seen.as_deref());
        let hashes = versions.filter_map(|version| version.split(' ').next_back());
        folder.write(&look, &hashes.map(str::to_owned).collect())
    }
}

fn head(context: &CheckContext, work: &Work) -> Result<Head> {
    let Some(branch) = &work.branch else {
        return Ok(context.head.clone()?);
    };
    match context.repo.tip(&format!("refs/heads/{branch}"))? {
        Some(tip) => Ok(Head {
            branch: Some(branch.clone()),
            commit: Some(tip.to_string()),
        }),
        None => Err(Error::missing(format!("the branch {branch} is gone"))
            .hint("git branch names those that are left")),
    }
}

fn tip(head: &Head) -> Reading<Option<Id>> {
    head.commit.as_deref().map(Repo::id).transpose()
}

fn whole_diff(
    repo: &Repo,
    work: &Work,
    head: &Head,
    base: Option<Id>,
    statuses: &Statuses,
) -> Reading<Diff> {
    let tip = tip(head)?;
    if let Some(tip) = tip.filter(|_| work.branch.is_some()) {
        return repo.diff(base, tip);
    }
    let known = statuses.get(&work.root).filter(|it| it.is_against(tip));
    known.map_or_else(|| repo.status(None), Ok)?.into_diff(base)
}

/// Where the work left the trunk. On the trunk itself, or with none, it is the start of the active
/// task, and failing that the last commit.
fn base(context: &CheckContext, work: &Work, head: &Head) -> Result<Base> {
    let repo = &context.repo;
    let at = |commit: Option<Id>, name: &str| Base {
        commit,
        name: name.to_owned(),
        hidden: Vec::from_iter(commit),
    };
    let Some(tip) = tip(head)? else {
        return Ok(at(None, "nothing"));
    };
    let trunk = context.trunk()?;
    if let Some(trunk) = trunk.filter(|trunk| Some(&trunk.name) != head.branch.as_ref()) {
        return Ok(Base {
            commit: repo.merge_base(tip, &trunk.tips())?,
            hidden: trunk.tips(),
            name: trunk.name.clone(),
        });
    }
    let has_task = work.branch.is_none() && context.active_task_id().is_some();
    match start_commit(context).filter(|_| has_task) {
        Some(start) => Ok(at(Some(start), "the start of the task")),
        None => Ok(at(Some(tip), "the last commit")),
    }
}

/// `None` also for a start that git no longer has.
fn start_commit(context: &CheckContext) -> Option<Id> {
    let start = context.start_commit().ok()??;
    context.repo.commit_time(start).is_ok().then_some(start)
}
