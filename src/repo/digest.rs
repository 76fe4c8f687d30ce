//! Whether two processes would read a checkout alike.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;

use super::Repo;

/// What an agent's environment often sets, and what no reading looks at. A name that ends in a dot
/// stands for a whole section.
const WITHOUT_EFFECT: [&str; 20] = [
    "author.",
    "color.",
    "committer.",
    "core.editor",
    "core.pager",
    "core.sshcommand",
    "credential.",
    "diff.external",
    "gitoxide.allow.",
    "gitoxide.commit.",
    "gitoxide.credentials.",
    "gitoxide.editor",
    "gitoxide.http.",
    "gitoxide.https.",
    "gitoxide.ssh.",
    "gitoxide.term",
    "gitoxide.user.",
    "gitoxide.visual",
    "http.",
    "ssh.",
];

impl Repo {
    /// Sums up the git config from every source, the person's ignore and attributes files, and which
    /// folder the root is. It means nothing to another build.
    pub fn settings_digest(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        let local = self.local();
        for section in local.config_snapshot().plumbing().sections() {
            let header = section.header();
            let prefix = match header.subsection_name() {
                Some(subsection) => format!("{}.{subsection}.", header.name()),
                None => format!("{}.", header.name()),
            };
            for name in section.value_names() {
                let key = format!("{prefix}{name}");
                let lower = key.to_lowercase();
                if !WITHOUT_EFFECT.iter().any(|it| lower.starts_with(it)) {
                    (key, section.values(&name)).hash(&mut hasher);
                }
            }
        }
        for file in self.personal_files() {
            fs::read(file).ok().hash(&mut hasher);
        }
        // A container may have another folder at the same path.
        let root = self.root.metadata().ok();
        root.map(|root| (root.dev(), root.ino())).hash(&mut hasher);
        hasher.finish()
    }

    /// The person's ignore file and attributes file, whether they exist or not.
    pub(super) fn personal_files(&self) -> Vec<PathBuf> {
        let local = self.local();
        let config = local.config_snapshot();
        let file = |(key, usual_name): (&str, &str)| {
            let usual = || gix::path::env::xdg_config(usual_name, &mut |it| std::env::var_os(it));
            let configured = config.trusted_path(key).ok().flatten();
            Some(self.root.join(configured.or_else(usual)?))
        };
        let files = [
            ("core.excludesFile", "ignore"),
            ("core.attributesFile", "attributes"),
        ];
        files.into_iter().filter_map(file).collect()
    }
}
