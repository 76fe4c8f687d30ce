//! Every checkout of every repository, as the headless commands show them.

mod several;
mod states;

use serde_json::Value;

use crate::support::Repo;

fn everything(repo: &Repo) -> Value {
    repo.run(["--once", "--json", "--all"]).json()
}
