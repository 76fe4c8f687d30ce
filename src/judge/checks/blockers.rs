//! `blockers`: is every question for a person answered?

use std::sync::Arc;

use crate::judge::{Judged, Verdict};
use crate::model::{FileFinding, Finding, QUESTIONS_PATH, Questions, Reading};
use crate::text::{count, first_few};

pub fn judge(questions: &Reading<Arc<Questions>>) -> Judged {
    let questions = questions.as_ref()?;
    let fail = |next| Verdict::fail(evidence(questions), next).findings(findings(questions));
    Ok(
        match (questions.malformed.first(), questions.open().next()) {
            (None, None) => Verdict::pass("no question is open"),
            (Some(malformed), _) => fail(format!(
                "correct line {} of {QUESTIONS_PATH}",
                malformed.line
            )),
            (None, Some(open)) => {
                let wait = format!(
                    "wait for a person's answer: donedeck question wait {}",
                    open.id
                );
                fail(wait).for_person(format!(
                    "donedeck question resolve {} --answer \"…\"",
                    open.id
                ))
            }
        },
    )
}

fn evidence(questions: &Questions) -> String {
    let mut parts = Vec::new();
    if let Some(first) = questions.malformed.first() {
        let lines = questions.malformed.iter();
        let lines: Vec<_> = lines.map(|entry| format!("line {}", entry.line)).collect();
        let entries = count(lines.len(), "malformed entry");
        parts.push(format!(
            "{entries} at {}: {}",
            first_few(&lines),
            first.reason
        ));
    }
    if let Some(first) = questions.open().next() {
        parts.push(match questions.open().count() {
            1 => format!("1 open: {}", first.text),
            open => format!("{open} open, the first: {}", first.text),
        });
    }
    parts.join("; ")
}

fn findings(questions: &Questions) -> Vec<Finding> {
    let at = |line, what| Finding::File {
        path: QUESTIONS_PATH.to_owned(),
        line,
        what,
    };
    let mut findings = Vec::new();
    for entry in &questions.malformed {
        let reason = entry.reason.clone();
        findings.push(at(Some(entry.line), FileFinding::MalformedEntry { reason }));
    }
    for question in questions.open() {
        let text = question.text.clone();
        findings.push(at(question.line, FileFinding::OpenQuestion { text }));
    }
    findings
}
