//! Branches: every checkout with its state, and then the branches that have none.

mod branch;
mod checkout;
mod columns;
mod crew;
mod listing;
mod other;

use std::cell::Cell;
use std::path::Path;
use std::rc::Rc;
use std::sync::Arc;

use donedeck_widgets::{Column, Role};
use foldhash::HashMap;

use self::branch::BranchRow;
pub use self::checkout::{checkout_row, checkout_row_id};
use self::listing::Listing;
use self::other::{BrokenRow, OlderRow, gone_rows};
use super::pane::{Content, Labels};
use super::plain_rows::{Heading, UnreadRow};
use super::row::{Filter, Row, Rows};
use crate::config::Action;
use crate::model::{Age, RepoState, State, Status};
use crate::tui::render::{Renderer, Text, marks, spaced};
use crate::tui::shared::{Context, Effect, Place};

/// With more than these, the older ones are compared with the trunk only once the pane has had
/// the focus.
const FEW_BRANCHES: usize = 50;

#[derive(Default)]
pub struct BranchesPane {
    /// Whether the older branches are listed, by the git folder of their repository.
    older_open: HashMap<Arc<Path>, Rc<Cell<bool>>>,
    listings: HashMap<Arc<Path>, Listing>,
    reads_older: bool,
}

impl BranchesPane {
    /// Has the older branches compared with the trunk, once that is cheap or wanted.
    pub fn read_older(&mut self, cx: &mut Context, focused: bool) {
        let repos = cx.workspace().repos.iter();
        let mut lists = repos.map(|repo| repo.branches.ready());
        let are_few = lists.all(|list| list.is_some_and(|it| it.all.len() <= FEW_BRANCHES));
        drop(lists);
        if !self.reads_older && (focused || are_few) {
            self.reads_older = true;
            cx.request(Effect::ReadOlderBranches);
        }
    }

    /// No row's place depends on a state or on the current checkout.
    fn add_repo(&mut self, repo: &Arc<RepoState>, filter: &Filter, rows: &mut Rows) {
        rows.extend(Place::all_in(repo).map(checkout_row));
        if let Some(why) = repo.listed.failure().or(repo.branches.failure()) {
            rows.push(Rc::new(UnreadRow(why.to_string())));
        }
        // Until the worktrees are listed, any branch may be checked out in one.
        let Some(branches) = repo.branches.ready().filter(|_| !repo.listed.is_pending()) else {
            return;
        };
        let earlier = self.listings.remove(&repo.common);
        let listing = earlier.filter(|it| it.is_of(repo, branches));
        let listing = listing.unwrap_or_else(|| Listing::of(repo, branches));
        let row = |&index: &usize| Rc::new(BranchRow::new(repo, branches, index)) as Rc<dyn Row>;
        rows.extend(listing.new.iter().map(row));
        rows.extend(gone_rows(repo));
        if !listing.older.is_empty() {
            let open = self.older_open.entry(repo.common.clone()).or_default();
            rows.push(Rc::new(OlderRow {
                repo: repo.clone(),
                count: listing.older.len(),
                landed: listing.landed,
                open: open.clone(),
            }));
            if open.get() || !filter.is_empty() {
                rows.extend(listing.older.iter().map(row));
            }
        }
        self.listings.insert(repo.common.clone(), listing);
    }
}

impl Content for BranchesPane {
    fn name(&self) -> (&'static str, Action) {
        ("Branches", Action::Branches)
    }

    fn columns(&self) -> &'static [Column] {
        columns::COLUMNS
    }

    fn rows(&mut self, filter: &Filter, cx: &mut Context) -> Rows {
        let mut rows = Rows::new();
        for repo in &cx.workspace().repos {
            if cx.has_several_repos() {
                rows.push(Rc::new(Heading(cx.name_of_repo(repo))));
            }
            self.add_repo(repo, filter, &mut rows);
        }
        for broken in &cx.workspace().broken {
            rows.push(Rc::new(BrokenRow(broken.clone())));
        }
        rows
    }

    fn labels(&self, r: &Renderer) -> Labels {
        let mut summary = state_counts(r);
        let mut repos = r.cx.workspace().repos.iter();
        if repos.any(|it| it.listed.failure().or(it.branches.failure()).is_some()) {
            summary.push(r.status(Status::Unknown).into());
        }
        let mut repos = r.cx.workspace().repos.iter();
        if repos.any(|it| it.listed.is_pending() || it.branches.is_pending()) {
            summary.push(r.reading().into());
        }
        Labels {
            summary,
            foot: new_and_gone(r.cx),
            ..Labels::default()
        }
    }

    fn emptiness(&self, r: &Renderer) -> Text {
        r.styled(Role::Text, "No checkout is left.").into()
    }

    fn keeps_selection(&self) -> bool {
        true
    }
}

/// `2 failing`, `1 ready`: how many checkouts are in each state.
fn state_counts(r: &Renderer) -> Vec<Text> {
    let checkouts = r.cx.workspace().checkouts();
    let summaries = checkouts.filter_map(|(_, checkout)| checkout.summary.as_ref());
    let mut states = Vec::from_iter(summaries.map(|summary| summary.state));
    // Questions counts what waits, and a second number for it would only confuse.
    states.retain(|state| !matches!(state, State::Trunk | State::Empty | State::Waiting));
    states.sort_by_key(|&state| (state == State::Landed, state as u8));
    let mut counts = Vec::new();
    for alike in states.chunk_by(PartialEq::eq) {
        let (role, _) = marks::look_of_state(alike[0]);
        counts.push(spaced([
            r.styled(role, format!("{} {}", alike.len(), alike[0]))
        ]));
    }
    counts
}

/// `since the start: branches +3 −1, worktrees +2`
fn new_and_gone(cx: &Context) -> Option<String> {
    let (mut branches, mut worktrees) = ((0, 0), (0, 0));
    for repo in &cx.workspace().repos {
        if let Some(all) = repo.branches.ready() {
            branches.0 += all.aged(Age::New).count();
            branches.1 += all.gone.as_ref().map_or(0, Vec::len);
        }
        if let Some(all) = repo.worktrees.ready() {
            worktrees.0 += all.aged(Age::New).count();
            worktrees.1 += all.gone.as_ref().map_or(0, Vec::len);
        }
    }
    let mut parts = Vec::new();
    for (noun, counts) in [("branches", branches), ("worktrees", worktrees)] {
        match counts {
            (0, 0) => {}
            (new, 0) => parts.push(format!("{noun} +{new}")),
            (0, gone) => parts.push(format!("{noun} −{gone}")),
            (new, gone) => parts.push(format!("{noun} +{new} −{gone}")),
        }
    }
    (!parts.is_empty()).then(|| parts.join(", "))
}
