//! Which branch work lands on.

use super::{Id, Ref, Repo};
use crate::model::{Reading, Unread};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Trunk {
    pub name: String,
    /// Its local branch and its remote-tracking ones, by full name. Never empty.
    pub refs: Vec<Ref>,
}

impl Trunk {
    pub fn tips(&self) -> Vec<Id> {
        self.refs.iter().map(|found| found.tip).collect()
    }

    /// The trunk as the remotes have it.
    pub fn remote(&self) -> Option<Self> {
        let refs: Vec<_> = self
            .refs
            .iter()
            .filter(|found| found.name.starts_with("refs/remotes/"))
            .cloned()
            .collect();
        (!refs.is_empty()).then(|| Self {
            name: self.name.clone(),
            refs,
        })
    }

    /// Whether a word of a git command, such as `main`, `origin/main~2` or `origin`, names the trunk.
    pub(super) fn is_named(&self, word: &str) -> bool {
        let word = word.split(['~', '^', ':']).next().unwrap_or(word);
        let remote = word.strip_suffix("/HEAD").unwrap_or(word);
        let endings = [
            format!("/{word}"),
            format!("/remotes/{remote}/{}", self.name),
        ];
        self.refs
            .iter()
            .any(|found| found.name == word || endings.iter().any(|end| found.name.ends_with(end)))
    }
}

impl Repo {
    /// The branch that the rules name, else the remote's HEAD, else `main` or `master`.
    pub fn trunk(&self, ruled: Option<&str>) -> Reading<Option<Trunk>> {
        let settings = self.forge_settings();
        // Any other remote may be a contributor's fork, where the trunk's name holds unmerged work.
        let mut remotes: Vec<_> = settings
            .chosen_remote()
            .map(|remote| remote.name.clone())
            .into_iter()
            .collect();
        remotes.push("origin".to_owned());
        remotes.dedup();

        if let Some(name) = ruled {
            let absent = || {
                Unread::new(format!(
                    "the rules name {name} as the trunk, and there is no such branch"
                ))
            };
            return self
                .trunk_named(name, &remotes)?
                .map(Some)
                .ok_or_else(absent);
        }
        let mut names = Vec::new();
        for remote in &remotes {
            let prefix = format!("refs/remotes/{remote}/");
            let head = self.points_at(&format!("{prefix}HEAD"))?;
            names.extend(head.and_then(|head| head.strip_prefix(&prefix).map(str::to_owned)));
        }
        let names = names.iter().map(String::as_str).chain(["main", "master"]);
        names
            .map(|name| self.trunk_named(name, &remotes))
            .find_map(Result::transpose)
            .transpose()
    }

    fn trunk_named(&self, name: &str, remotes: &[String]) -> Reading<Option<Trunk>> {
        let followed = self
            .remote_of(name)
            .filter(|remote| !remotes.contains(remote));
        let tracking = remotes
            .iter()
            .chain(&followed)
            .map(|remote| format!("refs/remotes/{remote}/{name}"));
        let mut refs = Vec::new();
        for name in std::iter::once(format!("refs/heads/{name}")).chain(tracking) {
            refs.extend(self.tip(&name)?.map(|tip| Ref { name, tip }));
        }
        Ok((!refs.is_empty()).then(|| Trunk {
            name: name.to_owned(),
            refs,
        }))
    }
}
