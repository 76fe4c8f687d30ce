//! `no-new-markers`: did the work add a suppression, a skipped test or a stub, or take another
//! shortcut that a person should know of?

use std::collections::HashSet;
use std::sync::Arc;

use super::scope::{fold_destroyed, is_inside};
use crate::judge::marker_table::Kind;
use crate::judge::vendored::Vendored;
use crate::judge::{FileFacts, Judged, MarkedFile, Marker, Span, Verdict, find_markers, workflows};
use crate::model::{Conduct, FileFinding, Finding, Outcome, RULES_PATH, TaskState};
use crate::text::{count, first_few};

pub fn judge(facts: &dyn FileFacts) -> Judged {
    let (touched, whole) = (facts.touched(Span::Task)?, facts.touched(Span::Whole)?);
    let all_files = || touched.iter().chain(&whole);
    let new_files: HashSet<_> = all_files()
        .filter(|it| !it.existed)
        .map(|it| it.path)
        .collect();
    let vendored = Vendored::among(new_files);

    let mut findings = Vec::new();
    let are_rules_edited = all_files().any(|it| it.existed && it.path == RULES_PATH);
    if are_rules_edited || facts.are_rules_loosened() {
        findings.push(facts.rules_change());
    }
    findings.extend(in_files(facts, Span::Task, &vendored)?);
    if facts.may_carry()? {
        let own: HashSet<_> = findings.iter().cloned().collect();
        let files = facts.marked(Span::Whole)?;
        for finding in in_files(facts, Span::Whole, &vendored)? {
            if !own.contains(&finding) && !is_merged(facts, &files, &finding)? {
                findings.push(finding.carried());
            }
        }
    }
    findings = vendored.fold(findings);
    findings.extend(conduct(facts)?);

    if !findings.is_empty() {
        return Ok(Verdict::on(findings, of_markers));
    }
    Ok(match touched.iter().find_map(|file| file.unread) {
        Some(why) => Verdict::unread_file(why),
        None => Verdict::pass("no suppression, skipped test or stub was added"),
    })
}

fn of_markers(findings: Vec<Finding>) -> Verdict {
    let described: Vec<_> = findings.iter().map(Finding::describe).collect();
    let evidence = format!(
        "{}: {}",
        count(findings.len(), "marker"),
        first_few(&described)
    );
    let next = "undo each one that only puts work off; tell a person why the others must stay";
    Verdict::queued(evidence, next)
        .findings(findings)
        .acceptable()
}

fn in_files(facts: &dyn FileFacts, span: Span, vendored: &Vendored) -> Judged<Vec<Finding>> {
    let mut findings = Vec::new();
    for (path, markers) in added_by_file(&facts.marked(span)?) {
        let edit = match vendored.has(path) {
            true => String::new(),
            false => facts.edit_of(path)?,
        };
        findings.extend(markers.into_iter().map(|marker| Finding::File {
            path: path.to_owned(),
            line: Some(marker.line),
            what: FileFinding::Marker {
                code: marker.text.clone(),
                edit: edit.clone(),
            },
        }));
    }

    let (mut before, mut after) = (Vec::new(), Vec::new());
    for workflow in facts.workflows(span)? {
        let steps = workflows::steps_of(&workflow.before).into_iter();
        before.extend(steps.map(|step| (workflow.path.clone(), step)));
        after.extend(workflows::steps_of(&workflow.after));
    }
    for (path, step) in workflows::removed(&before, &after) {
        let step = step.text.clone();
        findings.push(Finding::file(path, FileFinding::StepRemoved { step }));
    }
    Ok(findings)
}

/// After a squash, the trunk has the branch's work although the merge base has not moved.
fn is_merged(facts: &dyn FileFacts, files: &[Arc<MarkedFile>], finding: &Finding) -> Judged<bool> {
    let Finding::File { path, what, .. } = finding else {
        return Ok(false);
    };
    let has_it = |text: &Vec<u8>| match what {
        FileFinding::Marker { code, .. } => {
            let like_it = |markers: &[Marker]| markers.iter().filter(|it| it.text == *code).count();
            let here = files.iter().find(|file| file.path == *path);
            let here = here
                .and_then(|file| file.after.as_deref())
                .unwrap_or_default();
            like_it(&find_markers(path, text)) >= like_it(here)
        }
        FileFinding::StepRemoved { step } => {
            workflows::steps_of(text).iter().all(|it| it.text != *step)
        }
        _ => false,
    };
    Ok(facts.texts_on_trunk(path)?.iter().any(has_it))
}

/// Work that was destroyed outside the scope is for `scope` to list, while that is asked.
fn conduct(facts: &dyn FileFacts) -> Judged<Vec<Finding>> {
    let is_gated = |state| {
        matches!(
            state,
            TaskState::Active | TaskState::Finished(Outcome::Completed)
        )
    };
    let task = facts.task()?.latest().filter(|task| is_gated(task.state));
    let scope = task.map_or(&[][..], |task| &task.scope);
    let mut destroyed = facts.destroyed()?;
    destroyed.retain(|it| it.path().is_some_and(|path| is_inside(scope, path)));

    let mut findings = facts.conduct()?;
    findings.extend(fold_destroyed(destroyed));
    findings.extend(
        facts
            .hidden()?
            .into_iter()
            .map(|path| Conduct::Hid { path }.into()),
    );
    Ok(findings)
}

fn added_by_file(files: &[Arc<MarkedFile>]) -> Vec<(&str, Vec<&Marker>)> {
    // A renamed file brings its markers along.
    let deleted = files.iter().filter(|file| file.after.is_none());
    let mut moved: Vec<&Marker> = deleted.flat_map(|it| it.before.first()).flatten().collect();
    let mut by_file = Vec::new();
    for file in files {
        let Some(after) = &file.after else { continue };
        let mut added = added(&file.before, after);
        if file.before.is_empty() {
            added.retain(|marker| !take_same(&mut moved, marker));
        }
        added.dedup_by_key(|marker| marker.line);
        if !added.is_empty() {
            by_file.push((file.path.as_str(), added));
        }
    }
    by_file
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
    let grown = [Kind::Suppression, Kind::Skip, Kind::Stub, Kind::Tampering]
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
