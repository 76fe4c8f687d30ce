//! When each branch was made. That takes a look at every reflog, so an open cockpit hands on what
//! it knows, and looks again only at the logs that have changed.

use std::sync::{Arc, OnceLock};

use crate::model::{Reading, Time};
use crate::repo::{Birth, Repo};

/// When more logs have changed, as under `git gc`, all are read again.
const MOST_CHANGED: usize = 64;

#[derive(Default)]
pub struct Births {
    rough: OnceLock<Reading<Arc<Dated>>>,
    exact: OnceLock<Reading<Arc<Dated>>>,
    earlier: Option<Arc<Dated>>,
    /// The branches whose logs have changed since `earlier` was read.
    changed: Vec<String>,
}

struct Dated {
    /// The births are exact enough for this start, and for any later one.
    good_from: Option<Time>,
    /// Sorted.
    names: Vec<String>,
    births: Vec<Birth>,
}

impl Births {
    /// In the order of `branches`, which are sorted and the same in each call, and exact enough to
    /// tell what is older than `start`.
    pub fn of<'a>(
        &self,
        repo: &Repo,
        branches: impl Iterator<Item = &'a String> + Clone,
        start: Option<Time>,
    ) -> Reading<&[Birth]> {
        let read = |since| self.read(repo, branches.clone().cloned().collect(), since);
        let rough = self.rough.get_or_init(|| read(start)).as_ref()?;
        if rough.good_from <= start {
            return Ok(&rough.births);
        }
        Ok(&self.exact.get_or_init(|| read(None)).as_ref()?.births)
    }

    /// What still holds after a change of refs that wrote no branch's log but this one.
    pub fn successor(&self, branch: Option<&str>) -> Self {
        let read = [&self.exact, &self.rough].map(|it| it.get()?.as_ref().ok());
        let (earlier, mut changed) = match read.into_iter().flatten().next() {
            Some(dated) => (Some(Arc::clone(dated)), Vec::new()),
            None => (self.earlier.clone(), self.changed.clone()),
        };
        changed.extend(branch.map(str::to_owned));
        if changed.len() > MOST_CHANGED {
            return Self::default();
        }
        Self {
            earlier,
            changed,
            ..Self::default()
        }
    }

    fn read(&self, repo: &Repo, names: Vec<String>, since: Option<Time>) -> Reading<Arc<Dated>> {
        let earlier = self.earlier.as_ref().filter(|it| it.good_from <= since);
        let good_from = earlier.map_or(since, |earlier| earlier.good_from);
        let mut earlier = earlier
            .iter()
            .flat_map(|it| it.names.iter().zip(&it.births))
            .peekable();
        let known = Vec::from_iter(names.iter().map(|name| {
            while earlier.next_if(|(other, _)| *other < name).is_some() {}
            let same = earlier.next_if(|(other, _)| *other == name && !self.changed.contains(name));
            same.map(|(_, birth)| *birth)
        }));

        let unknown = names.iter().zip(&known).filter(|(_, it)| it.is_none());
        let read = repo.branch_births(unknown.map(|(name, _)| name), good_from)?;
        let mut read = read.into_iter();
        let births = known
            .iter()
            .filter_map(|known| known.or_else(|| read.next()));
        Ok(Arc::new(Dated {
            good_from,
            births: births.collect(),
            names,
        }))
    }
}
