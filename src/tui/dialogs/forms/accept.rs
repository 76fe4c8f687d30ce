//! Shows what checks list, and accepts exactly that.

use donedeck_widgets::Role;

use super::form::{Entry, Form, FormKind, Submitted, save};
use crate::model::{CheckResult, CheckoutState};
use crate::ops::{self, AcceptRequest, Checkout, Which};
use crate::text::first_few;
use crate::tui::dialogs::Notice;
use crate::tui::render::{Renderer, Text, spaced};
use crate::tui::screen::Step;
use crate::tui::shared::{Context, Purpose, Subject};

/// How many findings of one check are spelled out.
const MOST_SHOWN: usize = 500;

struct Accept {
    /// As they stood when the dialog opened. What changes later is not accepted.
    checks: Vec<CheckResult>,
    content: Option<String>,
    /// An agent's verify command among them, which can be made the repository's.
    command: Option<String>,
}

/// For whatever waits in a checkout. `content` is the fingerprint of what the person has read.
pub fn accept(cx: &mut Context, checkout: &CheckoutState, content: Option<String>) -> Step {
    let checks: Vec<_> = checkout.awaited().cloned().collect();
    if !checks.is_empty() {
        return open(cx, checkout, checks, content);
    }
    let mut text = format!("Nothing in {} waits for you to accept it.", checkout.name());
    if let Some(failure) = checkout.checks.iter().find(|it| it.is_accepted_by_name()) {
        text += &format!(" To accept a failure, select {} in Done first.", failure.id);
    }
    Step::open(Notice::new("Nothing to accept", text))
}

/// For one check, also one that fails.
pub fn accept_check(cx: &mut Context, checkout: &CheckoutState, check: CheckResult) -> Step {
    open(cx, checkout, vec![check], None)
}

fn open(
    cx: &mut Context,
    checkout: &CheckoutState,
    checks: Vec<CheckResult>,
    content: Option<String>,
) -> Step {
    cx.refuse_typed_ahead();
    let command = checks
        .iter()
        .find_map(CheckResult::agents_command)
        .map(str::to_owned);
    let kind = Accept {
        checks,
        content,
        command,
    };
    Step::open(Form::new(
        cx,
        Subject::new(&checkout.id, Purpose::Accept),
        kind,
    ))
}

impl FormKind for Accept {
    const TITLE: &'static str = "Accept";
    const VERB: &'static str = "accept";

    fn body(&self, _: &Entry, r: &Renderer, width: usize) -> Vec<Text> {
        let mut lines = Vec::new();
        for check in &self.checks {
            lines.push(spaced([
                r.strong(check.id.as_str()),
                r.status(check.status),
            ]));
            let listed = check.listed();
            if !listed.iter().any(|item| check.evidence.contains(item)) {
                lines.extend(r.paragraph(Role::Muted, &check.evidence, width));
            }
            for item in listed.iter().take(MOST_SHOWN) {
                lines.extend(r.flagged(check.status, r.plain(item), width));
            }
            if listed.len() > MOST_SHOWN {
                lines.push(
                    r.muted(format!("and {} more", listed.len() - MOST_SHOWN))
                        .into(),
                );
            }
            for line in &check.output {
                lines.extend(r.paragraph(Role::Muted, line, width));
            }
            lines.push(Text::default());
        }
        let lasts = "This holds in every checkout, until what is listed here changes.";
        lines.extend(r.paragraph(Role::Muted, lasts, width));
        lines
    }

    fn choices(&self) -> Vec<(String, &'static str)> {
        let adopt = (
            "accept and adopt".to_owned(),
            "make that command every worktree's",
        );
        Vec::from_iter(self.command.is_some().then_some(adopt))
    }

    fn submit(&self, entry: Entry, cx: &mut Context) -> Submitted {
        let request = AcceptRequest {
            which: Which::Shown(self.checks.clone()),
            note: entry.given(0),
            content: self.content.clone(),
        };
        let to_adopt = entry.choice.and(self.command.clone());
        let write = move |entry: Entry| {
            let checkout = Checkout::open(&entry.subject.checkout)?;
            let accepted = ops::accept(&checkout, &request)?;
            if let Some(command) = to_adopt {
                ops::adopt_command(&checkout, &command, false)?;
            }
            Ok(accepted)
        };
        save(cx, entry, write, |cx, _, accepted| {
            let ids: Vec<_> = accepted.checks.iter().map(|check| &check.id).collect();
            cx.confirm(&format!("Accepted {}", first_few(&ids)), &accepted.warnings);
        })
    }
}
