//! How states, checks, sizes and pull requests look, wherever they are shown.

use donedeck_widgets::Role;
use ratatui::text::Span;

use super::renderer::{Renderer, Text, look_of, spaced};
use crate::model::{
    ChangeSize, CheckResult, CheckoutState, CiStatus, Pull, Question, Review, State, Status,
};
use crate::tui::shared::{Place, relative_path};

pub fn look_of_state(state: State) -> (Role, char) {
    match state {
        State::Waiting => (Role::Caution, '●'),
        State::Missing | State::Stuck | State::Failing | State::Conflicts => (Role::Bad, '✗'),
        State::Working => (Role::Accent, '▸'),
        State::Unknown => (Role::Doubt, '?'),
        State::Trunk => (Role::Muted, '◆'),
        State::Empty => (Role::Muted, '–'),
        State::Landed => (Role::Muted, '✓'),
        State::Unfinished => (Role::Text, '○'),
        State::Review => (Role::Caution, '◆'),
        State::Ready => (Role::Good, '✓'),
    }
}

/// `✓ ready`
pub fn state(r: &Renderer, checkout: &CheckoutState) -> Span<'static> {
    let Some(summary) = &checkout.summary else {
        return r.reading();
    };
    let (role, glyph) = look_of_state(summary.state);
    r.styled(role, format!("{glyph} {}", summary.state))
}

/// `+41 −6`, or nothing where nothing has changed.
pub fn size(r: &Renderer, size: &ChangeSize) -> Text {
    let mut parts = Vec::new();
    if size.added > 0 || (size.files > 0 && size.removed == 0) {
        parts.push(r.styled(Role::Good, format!("+{}", size.added)));
    }
    if size.removed > 0 {
        parts.push(r.styled(Role::Bad, format!("−{}", size.removed)));
    }
    spaced(parts)
}

/// The checks that do not pass, the worst first.
pub fn owed<'a>(checks: impl IntoIterator<Item = &'a CheckResult>) -> Vec<&'a CheckResult> {
    let mut owed = Vec::from_iter(checks.into_iter().filter(|check| !check.passes()));
    owed.sort_by_key(|check| check.status);
    owed
}

/// How many of the [`owed`] checks have each status: `✗2 ○1`.
pub fn tally(r: &Renderer, owed: &[&CheckResult]) -> Text {
    let mut counts = Vec::new();
    for alike in owed.chunk_by(|a, b| a.status == b.status) {
        let (role, glyph) = look_of(alike[0].status);
        counts.push(r.styled(role, format!("{glyph}{}", alike.len())));
    }
    spaced(counts)
}

/// Checks by glyph and id.
pub fn named(r: &Renderer, checks: &[&CheckResult]) -> Text {
    let mut names = Vec::new();
    for check in checks {
        let (role, glyph) = look_of(check.status);
        // A blank that does not break keeps a glyph on the row of its id.
        names.push(r.styled(role, format!("{glyph}\u{a0}{} ", check.id)));
    }
    spaced(names)
}

pub fn ci(r: &Renderer, pull: &Pull) -> Option<Span<'static>> {
    if pull.checks_unread.is_some() {
        return Some(r.status(Status::Unknown));
    }
    Some(match pull.checks? {
        CiStatus::Passed => r.status(Status::Pass),
        CiStatus::Failed => r.status(Status::Fail),
        CiStatus::Running => r.styled(Role::Caution, "● running"),
    })
}

pub fn review(r: &Renderer, pull: &Pull) -> Option<Span<'static>> {
    if pull.draft {
        return Some(r.muted("draft"));
    }
    Some(match pull.review? {
        Review::Approved => r.styled(Role::Good, "approved"),
        Review::ChangesRequested => r.styled(Role::Bad, "changes"),
        Review::Awaited => r.styled(Role::Caution, "review"),
    })
}

/// `#41 Bill by seat · ✓ pass · approved`
pub fn pull(r: &Renderer, pull: &Pull) -> Text {
    let name = r.plain(format!("#{} {}", pull.number, pull.title));
    r.dotted([name].into_iter().chain(ci(r, pull)).chain(review(r, pull)))
}

/// Who asked a question, when and where.
pub fn provenance(r: &Renderer, place: &Place, question: &Question) -> String {
    let mut text = String::from("asked");
    if let Some(time) = question.asked_at {
        text += &format!(" {}", r.ago(time));
    } else if let Some(day) = question.asked_on {
        text += &format!(" on {day}");
    }
    match place.checkout.latest_task() {
        Some(task) if task.id == question.task => {
            text += &format!(" by \"{}\" ({})", task.title, task.id);
        }
        _ if question.task == "none" => {}
        _ => text += &format!(" by {}", question.task),
    }
    if !place.is_opened() {
        text += &format!(" in {}", relative_path(&place.repo, place.id()));
    }
    if place.checkout.gone {
        text += ", which is gone";
    }
    text
}

/// A sentence with the checkout's own paths shortened, so that a cut leaves more than folders.
pub fn without_root(checkout: &CheckoutState, sentence: &str) -> String {
    sentence.replace(&format!(" {}/", checkout.id.display()), " ")
}
