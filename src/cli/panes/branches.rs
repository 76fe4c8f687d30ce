//! Every checkout, then the branches that are new or gone.

use std::collections::HashSet;

use super::{Page, aside, new_mark, state, title, unread_pane};
use crate::cli::out::{BOLD, DIM, Out, Span, plain, styled};
use crate::model::{Age, Branch, Branches, CheckoutState, Conflict, Load, Worktrees};
use crate::text::count;

pub fn print(page: &Page, out: &mut Out) {
    match (&page.repo.branches, &page.repo.worktrees) {
        (Load::Ready(branches), Load::Ready(worktrees)) => list(page, branches, worktrees, out),
        (Load::Failed(why), _) | (_, Load::Failed(why)) => unread_pane("Branches", why, out),
        _ => {}
    }
}

fn list(page: &Page, branches: &Branches, worktrees: &Worktrees, out: &mut Out) {
    let repo = page.repo;
    let gone_branches = branches.gone.as_deref().unwrap_or_default();
    let gone_worktrees = worktrees.gone.as_deref().unwrap_or_default();
    let (new_branches, new_worktrees) = (branches.aged(Age::New), worktrees.aged(Age::New));
    let of_branches = totals(
        page,
        branches.total,
        new_branches.count(),
        gone_branches.len(),
    );
    let of_worktrees = totals(
        page,
        worktrees.linked.len(),
        new_worktrees.count(),
        gone_worktrees.len(),
    );
    title(
        "Branches",
        format_args!("{of_branches} · worktrees {of_worktrees}"),
        out,
    );

    let checked_out: HashSet<_> = repo.checkouts.iter().filter_map(|it| it.branch()).collect();
    let others = branches
        .all
        .iter()
        .filter(|it| !checked_out.contains(&*it.name));
    let (shown, older): (Vec<_>, Vec<_>) =
        others.partition(|branch| branch.age == Age::New || branch.damaged);

    let mut rows: Vec<_> = repo
        .checkouts
        .iter()
        .map(|it| checkout_row(page, it))
        .collect();
    rows.extend(shown.into_iter().map(|branch| branch_row(page, branch)));
    rows.extend(gone_branches.iter().map(|name| gone_row(name)));
    rows.extend(
        gone_worktrees
            .iter()
            .map(|path| gone_row(&page.place(path))),
    );
    out.table(&rows);
    let left_out = older.len() + branches.total - branches.all.len();
    if left_out > 0 {
        aside(format_args!("and {}", count(left_out, "other branch")), out);
    }
    if repo
        .checkouts
        .iter()
        .any(|checkout| checkout.summary.is_none())
    {
        aside("--all gives the state of every worktree", out);
    }
}

/// With no start, nothing is known to be new or not.
fn totals(page: &Page, total: usize, new: usize, gone: usize) -> String {
    match (page.repo.opened.start.ready(), gone) {
        (None | Some(None), _) => total.to_string(),
        (_, 0) => format!("{total}, {new} new"),
        _ => format!("{total}, {new} new, {gone} gone"),
    }
}

fn checkout_row(page: &Page, checkout: &CheckoutState) -> Vec<Span> {
    let summary = checkout.summary.as_ref();
    let branch = checkout.branch().and_then(|name| page.repo.branch(name));
    let size = match checkout.size.ready() {
        Some(size) if size.files > 0 => format!("+{} −{}", size.added, size.removed),
        _ => String::new(),
    };
    let mut notes = Vec::from_iter(summary.map(|summary| summary.reason.clone()));
    if summary.is_none() && checkout.dirty == Load::Ready(true) {
        notes.push("dirty".to_owned());
    }
    for Conflict { with, files } in checkout.rivals() {
        notes.push(format!("conflicts with {with} in {}", files.join(", ")));
    }
    if checkout.locked {
        notes.push("locked".to_owned());
    }
    notes.extend(branch.and_then(|branch| request(page, branch)));
    vec![
        new_mark(page.repo.is_new(checkout)),
        summary.map_or_else(|| plain(""), |summary| state(summary.state)),
        styled(BOLD, checkout.name()),
        styled(DIM, branch.map(distance).unwrap_or_default()),
        plain(size),
        plain(page.place(&checkout.id)),
        plain(notes.join(" · ")),
    ]
}

fn branch_row(page: &Page, branch: &Branch) -> Vec<Span> {
    let damage = branch.damage().map(ToString::to_string);
    vec![
        new_mark(branch.age == Age::New),
        plain(branch.state()),
        styled(BOLD, &branch.name),
        styled(DIM, distance(branch)),
        plain(""),
        plain(""),
        plain(damage.or_else(|| request(page, branch)).unwrap_or_default()),
    ]
}

fn gone_row(name: &str) -> Vec<Span> {
    vec![plain("-"), styled(DIM, "gone"), plain(name)]
}

fn distance(branch: &Branch) -> String {
    let relation = branch.relation.ready();
    match relation.map_or((0, 0), |it| (it.ahead, it.behind)) {
        (0, 0) => String::new(),
        (ahead, 0) => format!("{ahead} ahead"),
        (0, behind) => format!("{behind} behind"),
        (ahead, behind) => format!("{ahead} ahead, {behind} behind"),
    }
}

fn request(page: &Page, branch: &Branch) -> Option<String> {
    let pull = page.repo.observation()?.pull_for(&branch.name)?;
    Some(format!("#{}", pull.number))
}
