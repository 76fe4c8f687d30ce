//! Which branches and worktrees are new since a checkout's start: by its census, else by reflogs.

use std::path::Path;

use chrono::Utc;

use super::CheckContext;
use crate::model::{Age, Branch, Branches, Census, Load, Reading, Time, Worktrees};
use crate::repo::Birth;

impl CheckContext {
    /// Every branch with its age, and with no relation to the trunk yet.
    pub fn branches(&self) -> Reading<Branches> {
        let refs = self.shared.branches()?;
        let mut all = Vec::new();
        for ((name, age), tip) in self.branch_ages()?.into_iter().zip(refs.values()) {
            all.push(Branch {
                name: name.to_owned(),
                age,
                trunk: self.trunk_name() == Some(name),
                damaged: tip.is_err(),
                relation: match tip {
                    Ok(_) => Load::NotAsked,
                    Err(why) => Load::Failed(why.clone()),
                },
            });
        }
        let gone = self.census().unwrap_or_default().map(|census| {
            let remain = are_among(&census.branches, refs.keys());
            let gone = census
                .branches
                .iter()
                .zip(remain)
                .filter(|(_, remains)| !remains);
            gone.map(|(name, _)| name.clone()).collect()
        });
        Ok(Branches {
            total: refs.len(),
            all,
            gone,
        })
    }

    pub fn worktrees(&self) -> Reading<Worktrees> {
        let ages = self.worktree_ages()?;
        let present: Vec<_> = ages.iter().map(|(it, _)| Census::spelling(it)).collect();
        let gone = self.census().unwrap_or_default().map(|census| {
            let mut counted = census.worktrees.clone();
            counted.retain(|path| !present.contains(path));
            counted
        });
        let linked = ages.into_iter().map(|(path, age)| (path.to_owned(), age));
        Ok(Worktrees {
            linked: linked.collect(),
            gone,
        })
    }

    pub(super) fn branch_ages(&self) -> Reading<Vec<(&str, Age)>> {
        let refs = self.shared.branches()?;
        let ages = match self.census() {
            Ok(Some(census)) => {
                let counted = are_among(refs.keys(), &census.branches);
                counted.map(by_census).collect()
            }
            _ => self.by_reflogs(refs.len(), || self.branch_births()),
        };
        let trunk = self.trunk_name();
        let names = refs.keys().map(String::as_str);
        let aged = |(name, age)| (name, if Some(name) == trunk { Age::Older } else { age });
        Ok(names.zip(ages).map(aged).collect())
    }

    pub(in crate::engine) fn worktree_ages(&self) -> Reading<Vec<(&Path, Age)>> {
        let trees = self.shared.worktrees()?;
        let ages = match self.census() {
            Ok(Some(census)) => {
                let was_counted = |path| census.worktrees.contains(&Census::spelling(path));
                trees
                    .iter()
                    .map(|it| by_census(was_counted(&it.path)))
                    .collect()
            }
            _ => self.by_reflogs(trees.len(), || self.shared.worktree_births()),
        };
        let linked = trees.iter().zip(ages).filter(|(tree, _)| tree.linked);
        Ok(linked
            .map(|(tree, age)| (tree.path.as_path(), age))
            .collect())
    }

    pub(super) fn branch_births(&self) -> Reading<&[Birth]> {
        // A start in the future shows that the dates are not the clock's, and so not the files'.
        let start = self.start_time().ok().filter(|&start| start <= Utc::now());
        self.shared.branch_births(start)
    }

    fn by_reflogs<'a>(
        &self,
        count: usize,
        births: impl FnOnce() -> Reading<&'a [Birth]>,
    ) -> Vec<Age> {
        let dated = |start: Time| Some(births().ok()?.iter().map(|it| it.age(start)).collect());
        let start = self.start_time().ok().filter(|_| self.census().is_ok());
        start
            .and_then(dated)
            .unwrap_or_else(|| vec![Age::Unknown; count])
    }

    fn trunk_name(&self) -> Option<&str> {
        Some(&self.trunk().ok()??.name)
    }
}

/// Whether each of `names` is one of `others`. Both are sorted, so one pass over them does it.
fn are_among<'a>(
    names: impl IntoIterator<Item = &'a String>,
    others: impl IntoIterator<Item = &'a String>,
) -> impl Iterator<Item = bool> {
    let mut others = others.into_iter().peekable();
    names.into_iter().map(move |name| {
        while others.next_if(|other| *other < name).is_some() {}
        others.peek() == Some(&name)
    })
}

fn by_census(was_counted: bool) -> Age {
    if was_counted { Age::Older } else { Age::New }
}
