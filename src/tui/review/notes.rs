//! The findings of a checkout's checks, worded to stand below a line of the diff.

use crate::model::{CheckId, CheckResult, CheckoutState, FileFinding, Finding, Status};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Note {
    pub path: String,
    /// In the new version.
    pub line: Option<u32>,
    pub concern: Concern,
    pub check: CheckId,
    pub status: Status,
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Concern {
    /// What the file holds.
    Content,
    /// That it was touched at all.
    Scope,
}

/// The checkout's own checks that do not pass and have something to show, the worst first.
pub fn checks_to_show(checkout: &CheckoutState) -> Vec<&CheckResult> {
    let shows = |check: &&CheckResult| {
        let has_notes = check.findings.iter().any(|it| note(check, it).is_some());
        check.is_own()
            && !check.passes()
            && (has_notes || check.status == Status::Fail || check.awaits_person())
    };
    let mut checks = Vec::from_iter(checkout.checks.iter().filter(shows));
    checks.sort_by_key(|check| check.status);
    checks
}

pub fn notes(checkout: &CheckoutState) -> Vec<Note> {
    let mut notes = Vec::new();
    for check in checks_to_show(checkout) {
        notes.extend(check.findings.iter().filter_map(|it| note(check, it)));
    }
    notes
}

fn note(check: &CheckResult, finding: &Finding) -> Option<Note> {
    let (path, line) = finding.location()?;
    let (concern, mut text) = match finding {
        Finding::File { what, .. } => word(what)?,
        _ => (Concern::Content, finding.to_string()),
    };
    if finding.is_carried() {
        text += ", from before this task";
    }
    Some(Note {
        path: path.to_owned(),
        line: line.and_then(|line| line.try_into().ok()),
        concern,
        check: check.id.clone(),
        status: check.status,
        text,
    })
}

/// It leaves out the path and the code, which stand right above it.
fn word(finding: &FileFinding) -> Option<(Concern, String)> {
    let text = match finding {
        FileFinding::OutOfScope { .. } => {
            return Some((Concern::Scope, "outside the scope".to_owned()));
        }
        FileFinding::ChangedDuringRun => "changed while the tests ran".to_owned(),
        FileFinding::Debt { entry, .. } => format!("new debt: {entry}"),
        FileFinding::Marker { .. } => "this may be a shortcut".to_owned(),
        FileFinding::RulesChanged { loosened, .. } if loosened.is_empty() => {
            "changes the rules".to_owned()
        }
        FileFinding::RulesChanged { loosened, .. } => loosened.join(", "),
        FileFinding::StepRemoved { step } => format!("lost the step `{step}`"),
        FileFinding::OldTest { how, lost, .. } if *lost == Default::default() => {
            format!("a test file that {how}")
        }
        FileFinding::OldTest { lost, .. } => format!("{lost} went"),
        FileFinding::Carried(finding) => return word(finding),
        // The diff shows these in its own way, or they are not about one file of the work.
        FileFinding::Uncommitted
        | FileFinding::Test
        | FileFinding::Handover
        | FileFinding::Vendored { .. }
        | FileFinding::OpenQuestion { .. }
        | FileFinding::MalformedEntry { .. } => return None,
    };
    Some((Concern::Content, text))
}
