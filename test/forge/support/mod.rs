//! Servers that stand for a forge, and a real Gitea.

mod dialect;
mod fake;
mod gitea;
mod server;

use donedeck::model::Observation;
use donedeck::store::observation;

pub use dialect::{Dialect, Open};
pub use fake::{Fake, TOKEN};
pub use gitea::Gitea;
pub use server::{Reply, Request, Server};

use crate::support::Repo;

#[track_caller]
pub fn observation(repo: &Repo) -> Observation {
    observation::read_ours(&repo.path(".git"))
        .unwrap()
        .expect("an observation is recorded")
}

#[track_caller]
pub fn numbers(repo: &Repo) -> Vec<u64> {
    observation(repo)
        .pulls
        .iter()
        .map(|pull| pull.number)
        .collect()
}

/// Makes the recorded observation older, and gives it.
pub fn backdate(repo: &Repo, hours: i64) -> Observation {
    let mut recorded = observation(repo);
    recorded.observed_at -= chrono::TimeDelta::hours(hours);
    observation::write(&repo.path(".git"), &recorded).unwrap();
    recorded
}
