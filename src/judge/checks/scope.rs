//! `scope`: did the task stay inside its scope?

use std::path::Path;

use crate::judge::vendored::Vendored;
use crate::judge::{FileFacts, Judged, Span, Verdict};
use crate::model::{Conduct, FileFinding, Finding};
use crate::text::{count, first_few, operand};

const PUT_BACK: &str =
    "put back what was there, or explain with donedeck question add and wait for a person";

pub fn judge(facts: &dyn FileFacts) -> Judged {
    let no_scope = || {
        let next = "a task gets its scope when it starts, with --scope PATH";
        Verdict::nothing_to_ask("no active task has a scope", next)
    };
    let scope = &facts.task()?.active().ok_or_else(no_scope)?.scope;
    let mut findings = if scope.is_empty() {
        Vec::new()
    } else {
        own_strays(facts, scope)?
    };
    for path in facts.earlier_strays()? {
        if !findings.iter().any(|own| own.to_string() == path) {
            let edit = facts.edit_of(&path)?;
            findings.push(Finding::file(path, FileFinding::OutOfScope { edit }).carried());
        }
    }
    if !findings.is_empty() {
        return Ok(Verdict::on(findings, of_strays));
    }
    if scope.is_empty() {
        return Ok(no_scope());
    }

    let touched = facts.touched(Span::Task)?;
    let mut outside = touched.iter().filter(|file| !is_inside(scope, file.path));
    if let Some(why) = outside.find_map(|file| file.unread) {
        return Ok(Verdict::unread_file(why));
    }
    let files = count(touched.len(), "file");
    Ok(Verdict::pass(format!(
        "{files} touched, none outside {}",
        first_few(scope)
    )))
}

fn own_strays(facts: &dyn FileFacts, scope: &[String]) -> Judged<Vec<Finding>> {
    let mut outside = facts.touched(Span::Task)?;
    outside.retain(|file| file.unread.is_none() && !is_inside(scope, file.path));
    let vendored = Vendored::among(outside.iter().filter(|it| !it.existed).map(|it| it.path));
    let mut hidden = facts.hidden()?;
    hidden.retain(|path| !is_inside(scope, path) && !outside.iter().any(|it| it.path == path));

    let mut findings = Vec::new();
    for path in outside
        .iter()
        .map(|file| file.path)
        .chain(hidden.iter().map(String::as_str))
    {
        let edit = match vendored.has(path) {
            true => String::new(),
            false => facts.edit_of(path)?,
        };
        findings.push(Finding::file(path, FileFinding::OutOfScope { edit }));
    }
    let mut destroyed = facts.destroyed()?;
    destroyed.retain(|it| it.path().is_some_and(|path| !is_inside(scope, path)));
    findings = vendored.fold(findings);
    findings.extend(fold_destroyed(destroyed));
    Ok(findings)
}

/// A virtual environment that was deleted is one finding too.
pub(super) fn fold_destroyed(destroyed: Vec<Conduct>) -> Vec<Finding> {
    let vendored = Vendored::among(destroyed.iter().filter_map(Conduct::path));
    vendored.fold(destroyed.iter().cloned().map(Finding::from).collect())
}

fn of_strays(findings: Vec<Finding>) -> Verdict {
    let described: Vec<_> = findings.iter().map(Finding::describe).collect();
    let (files, named) = (count(findings.len(), "file"), first_few(&described));
    let verdict = match findings.iter().find(|finding| !finding.is_carried()) {
        None => {
            let evidence = format!("{files} outside the scope of an earlier task: {named}");
            Verdict::queued(evidence, PUT_BACK).acceptable()
        }
        Some(first) => {
            let next = match first {
                Finding::File { path, .. } => format!(
                    "undo the change; or, if the task needs it, widen the scope on the record: \
                     donedeck scope add {}",
                    operand(path)
                ),
                _ => PUT_BACK.to_owned(),
            };
            Verdict::fail(format!("{files} outside the scope: {named}"), next)
        }
    };
    verdict.findings(findings)
}

/// An empty scope is the whole repository.
pub(super) fn is_inside(scope: &[String], path: &str) -> bool {
    let path = Path::new(path);
    let is_allowed = scope.iter().any(|allowed| path.starts_with(allowed));
    is_allowed || scope.is_empty() || path.starts_with(".ai")
}
