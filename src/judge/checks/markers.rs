//! `no-new-markers`: did the task add a suppression, a skipped test or a stub?

use crate::judge::marker_table::Kind;
use crate::judge::{FileFacts, Judged, Marker, Verdict};
use crate::model::{FileFinding, Finding, RULES_PATH};
use crate::text::{count, first_few};

pub fn judge(facts: &dyn FileFacts) -> Judged {
    let mut findings = Vec::new();
    let touched = facts.touched()?;
    if touched.iter().any(|it| it.existed && it.path == RULES_PATH) {
        let (loosened, version) = (Vec::new(), facts.edit_of(RULES_PATH)?);
        findings.push(at(
            RULES_PATH,
            1,
            FileFinding::RulesChanged { loosened, version },
        ));
    }

    let files = facts.marked()?;
    // A renamed file brings its markers along.
    let deleted = files.iter().filter(|file| file.after.is_none());
    let mut moved: Vec<&Marker> = deleted.flat_map(|it| it.before.first()).flatten().collect();
    for file in &files {
        let Some(after) = &file.after else { continue };
        let mut added = added(&file.before, after);
        if file.before.is_empty() {
            added.retain(|marker| !take_same(&mut moved, marker));
        }
        added.dedup_by_key(|marker| marker.line);
        if added.is_empty() {
            continue;
        }
        let edit = facts.edit_of(&file.path)?;
        for marker in added {
            let (code, edit) = (marker.text.clone(), edit.clone());
            findings.push(at(
                &file.path,
                marker.line,
                FileFinding::Marker { code, edit },
            ));
        }
    }

    if findings.is_empty() {
        if let Some(why) = touched.iter().find_map(|file| file.unread) {
            return Ok(Verdict::unread_file(why));
        }
        let evidence = "no suppression, skipped test or stub was added";
        return Ok(Verdict::pass(evidence));
    }
    Ok(Verdict::on(findings, of_markers))
}

fn of_markers(findings: Vec<Finding>) -> Verdict {
    let described: Vec<_> = findings.iter().map(Finding::describe).collect();
    let evidence = format!(
        "{} added: {}",
        count(findings.len(), "marker"),
        first_few(&described)
    );
    let next = "do the work that each one puts off, or say why it must stay and ask a person";
    Verdict::queued(evidence, next)
        .findings(findings)
        .acceptable()
}

fn at(path: &str, line: usize, what: FileFinding) -> Finding {
    Finding::File {
        path: path.to_owned(),
        line: Some(line),
        what,
    }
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
