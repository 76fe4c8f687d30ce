//! `scope`: did the task stay inside its scope?

use std::path::Path;

use crate::judge::{FileFacts, Judged, Verdict};
use crate::model::{FileFinding, Finding};
use crate::text::{count, first_few, operand};

pub fn judge(facts: &dyn FileFacts) -> Judged {
    let scope = facts.task()?.active().map_or(&[][..], |task| &task.scope);
    if scope.is_empty() {
        let next = "donedeck start TITLE --scope PATH";
        return Ok(Verdict::nothing_to_ask("no active task has a scope", next));
    }
    let touched = facts.touched()?;
    let mut strays = touched.clone();
    strays.retain(|file| !is_inside(scope, file.path));
    let known = strays.iter().filter(|file| file.unread.is_none());
    let outside: Vec<&str> = known.map(|file| file.path).collect();
    if outside.is_empty() {
        if let Some(why) = strays.iter().find_map(|file| file.unread) {
            return Ok(Verdict::unread_file(why));
        }
        let files = count(touched.len(), "file");
        let evidence = format!("{files} touched, none outside {}", first_few(scope));
        return Ok(Verdict::pass(evidence));
    }
    let mut findings = Vec::new();
    for path in outside {
        let edit = facts.edit_of(path)?;
        findings.push(Finding::file(path, FileFinding::OutOfScope { edit }));
    }
    Ok(Verdict::on(findings, of_strays))
}

fn of_strays(strays: Vec<Finding>) -> Verdict {
    let files = count(strays.len(), "file");
    let evidence = format!("{files} outside the scope: {}", first_few(&strays));
    let widen = format!("donedeck scope add {}", operand(&strays[0].to_string()));
    let next = format!("undo the change, or widen the scope: {widen}");
    Verdict::fail(evidence, next).findings(strays)
}

fn is_inside(scope: &[String], path: &str) -> bool {
    let path = Path::new(path);
    path.starts_with(".ai") || scope.iter().any(|allowed| path.starts_with(allowed))
}
