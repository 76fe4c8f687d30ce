//! `no-new-markers`: did the task add a suppression, a skipped test or a stub?

use super::marker_table::Kind;
use super::{Marker, Verdict};
use crate::model::RULES_PATH;
use crate::text::{count, first_few};

/// The markers of one touched file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct MarkedFile {
    pub path: String,
    /// Those of each version that the task found; none for a file that it created.
    pub before: Vec<Vec<Marker>>,
    /// `None` for a file that it deleted.
    pub after: Option<Vec<Marker>>,
}

pub fn no_new_markers(files: &[&MarkedFile], rules_changed: bool) -> Verdict {
    // A renamed file brings its markers along.
    let deleted = files.iter().filter(|file| file.after.is_none());
    let mut moved: Vec<&Marker> = deleted
        .flat_map(|file| file.before.first())
        .flatten()
        .collect();

    let mut places: Vec<_> = rules_changed
        .then(|| format!("{RULES_PATH}:1"))
        .into_iter()
        .collect();
    for file in files {
        let Some(after) = &file.after else { continue };
        let mut added = added(&file.before, after);
        if file.before.is_empty() {
            added.retain(|marker| !take_same(&mut moved, marker));
        }
        places.extend(
            added
                .iter()
                .map(|marker| format!("{}:{}", file.path, marker.line)),
        );
    }
    places.dedup();
    if places.is_empty() {
        return Verdict::pass("no suppression, skipped test or stub was added");
    }
    let evidence = format!(
        "{} added: {}",
        count(places.len(), "marker"),
        first_few(&places)
    );
    Verdict::queued(
        evidence,
        "do the work that each one puts off, or have a person accept it",
    )
    .items(places)
}

/// The markers on new lines, of each kind that the file now has more of.
fn added<'a>(before: &[Vec<Marker>], after: &'a [Marker]) -> Vec<&'a Marker> {
    let mut known = Vec::<&Marker>::new();
    for version in before {
        let mut counted = known.clone();
        known.extend(
            version
                .iter()
                .filter(|marker| !take_same(&mut counted, marker)),
        );
    }
    let new: Vec<_> = after
        .iter()
        .filter(|marker| !take_same(&mut known, marker))
        .collect();
    // What is left in `known` was removed or rewritten, and pays for as many of its kind.
    let of_kind = |markers: &[&Marker], kind: Kind| {
        markers.iter().filter(|marker| marker.kind == kind).count()
    };
    let grown = [Kind::Suppression, Kind::Skip, Kind::Stub]
        .map(|kind| (of_kind(&new, kind) > of_kind(&known, kind)).then_some(kind));
    new.into_iter()
        .filter(|marker| grown.contains(&Some(marker.kind)))
        .collect()
}

/// Takes one marker with the same text out of the pool, and says whether there was one.
fn take_same(pool: &mut Vec<&Marker>, marker: &Marker) -> bool {
    let place = pool
        .iter()
        .position(|other| other.kind == marker.kind && other.text == marker.text);
    place.map(|place| pool.swap_remove(place)).is_some()
}
