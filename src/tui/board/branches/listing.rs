//! Sorts the branches that no checkout is on into new and older ones.

use std::sync::Arc;

use foldhash::HashSet;

use crate::model::{Age, BranchState, Branches, RepoState};

/// It is kept from one workspace to the next, as there may be tens of thousands of branches.
pub struct Listing {
    branches: Arc<Branches>,
    checked_out: Vec<String>,
    /// These and the next are places among all branches. The damaged ones count as new.
    pub new: Vec<usize>,
    pub older: Vec<usize>,
    /// How many older ones have landed; `None` until all are compared with the trunk.
    pub landed: Option<usize>,
}

impl Listing {
    pub fn of(repo: &RepoState, branches: &Arc<Branches>) -> Self {
        let mut listing = Self {
            branches: Arc::clone(branches),
            checked_out: checked_out(repo).map(str::to_owned).collect(),
            new: Vec::new(),
            older: Vec::new(),
            landed: Some(0),
        };
        let checked_out: HashSet<_> = checked_out(repo).collect();
        for (index, branch) in branches.all.iter().enumerate() {
            if checked_out.contains(branch.name.as_str()) {
                continue;
            }
            if branch.age == Age::New || branch.damaged {
                listing.new.push(index);
                continue;
            }
            listing.older.push(index);
            if !branch.trunk && branch.relation.ready().is_none() {
                listing.landed = None;
            } else if !branch.trunk && branch.state() == BranchState::Landed {
                listing.landed = listing.landed.map(|count| count + 1);
            }
        }
        listing
    }

    pub fn is_of(&self, repo: &RepoState, branches: &Arc<Branches>) -> bool {
        Arc::ptr_eq(&self.branches, branches) && checked_out(repo).eq(&self.checked_out)
    }
}

fn checked_out(repo: &RepoState) -> impl Iterator<Item = &str> {
    repo.checkouts.iter().filter_map(|it| it.branch())
}
