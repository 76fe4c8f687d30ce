//! A virtual environment or a vendored folder that git does not ignore is one finding.

use std::collections::{BTreeMap, HashMap, HashSet};

use crate::model::{FileFinding, Finding};
use crate::text::digest;

const NAMES: [&str; 11] = [
    "node_modules",
    "bower_components",
    "vendor",
    "vendored",
    "third_party",
    "third-party",
    "site-packages",
    "Pods",
    ".venv",
    "venv",
    ".tox",
];
/// Where builds and test runs put what they make.
const OUTPUT_NAMES: &str = "build dist out target bin obj coverage htmlcov env log logs tmp \
    __pycache__ _build deps";
/// Fewer new files than this are listed one by one.
const LEAST_FILES: usize = 10;

/// Whether `path` is `place`, or lies in it. The name of a folder ends in `/`.
pub fn holds(place: &str, path: &str) -> bool {
    path == place || (place.ends_with('/') && path.starts_with(place))
}

/// Whether a folder's name is that of packages, of build output, or of a tool's own settings.
pub fn is_made_by_a_tool(folder: &str) -> bool {
    folder.split('/').any(|name| {
        name.starts_with('.')
            || name.ends_with(".egg-info")
            || NAMES.contains(&name)
            || OUTPUT_NAMES.split_whitespace().any(|it| it == name)
    })
}

/// The folder of each new file that lies in such a one.
pub struct Vendored<'a>(HashMap<&'a str, &'a str>);

impl<'a> Vendored<'a> {
    /// A file that was there before is never folded: to edit a library is worth a line.
    pub fn among(new_files: impl IntoIterator<Item = &'a str>) -> Self {
        let files: Vec<_> = new_files.into_iter().collect();
        let environments = files
            .iter()
            .filter_map(|path| path.strip_suffix("pyvenv.cfg"));
        let environments: HashSet<_> = environments.collect();
        let mut by_folder = HashMap::<_, Vec<_>>::new();
        for path in files {
            let mut folders = path.match_indices('/').map(|(at, _)| &path[..=at]);
            let is_vendored = |folder: &&str| {
                let name = folder.rsplit('/').nth(1).unwrap_or_default();
                NAMES.contains(&name) || environments.contains(folder)
            };
            if let Some(folder) = folders.find(is_vendored) {
                by_folder.entry(folder).or_default().push(path);
            }
        }
        let mut folder_of = HashMap::new();
        for (folder, paths) in by_folder
            .into_iter()
            .filter(|(_, it)| it.len() >= LEAST_FILES)
        {
            folder_of.extend(paths.into_iter().map(|path| (path, folder)));
        }
        Self(folder_of)
    }

    pub fn has(&self, path: &str) -> bool {
        self.0.contains_key(path)
    }

    /// Puts one finding, at the end, in the place of all that lie in one folder.
    pub fn fold(&self, findings: Vec<Finding>) -> Vec<Finding> {
        let (mut kept, mut folded) = (Vec::new(), BTreeMap::<_, Vec<Finding>>::new());
        for finding in findings {
            match finding.location().and_then(|(path, _)| self.0.get(path)) {
                Some(folder) => folded.entry(*folder).or_default().push(finding),
                None => kept.push(finding),
            }
        }
        for (folder, inside) in folded {
            let described: Vec<_> = inside
                .iter()
                .map(|it| it.identity().unwrap_or_else(|| it.to_string()))
                .collect();
            let what = FileFinding::Vendored {
                files: self.0.values().filter(|it| **it == folder).count(),
                edit: digest(described.join("\n")),
            };
            let whole = Finding::file(folder, what);
            let is_carried = inside.iter().all(Finding::is_carried);
            kept.push(if is_carried { whole.carried() } else { whole });
        }
        kept
    }
}
