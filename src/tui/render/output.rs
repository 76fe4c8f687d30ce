//! How a run and its output look.

use chrono::TimeDelta;
use donedeck_widgets::Role;
use ratatui::text::Span;

use super::renderer::{Renderer, Text};
use crate::model::{CheckId, CheckoutId, Status};
use crate::tui::shared::RunLog;

/// `verify · ✓ passed · 0:12 · billing`
pub fn title(r: &Renderer, checkout: &CheckoutId, log: &RunLog) -> Text {
    let status = match log.ended {
        Some((ending, _)) => r.marked(ending.status, ending.word),
        None if log.is_stopping() => r.styled(Role::Accent, "● stopping"),
        None => r.styled(Role::Accent, "● running"),
    };
    let mut parts = vec![r.strong(log.name), status];
    if !log.is_running() && have_old_tests_failed(r, checkout) {
        parts.push(r.marked(Status::Fail, "old tests"));
    }
    parts.push(elapsed(r, log));
    parts.push(r.muted(r.cx.name_of(checkout)));
    if let Some((_, time)) = log.ended {
        parts.push(r.muted(r.ago(time)));
    }
    r.dotted(parts)
}

/// They run after the usual command has passed, so their failure is what the output ends with.
fn have_old_tests_failed(r: &Renderer, checkout: &CheckoutId) -> bool {
    let place = r.cx.find(checkout);
    let mut checks = place.iter().flat_map(|place| &place.checkout.checks);
    checks.any(|check| check.id == CheckId::TESTS_KEPT && !check.output.is_empty())
}

/// `1:05`
pub fn elapsed(r: &Renderer, log: &RunLog) -> Span<'static> {
    let until = log.ended.map_or(r.cx.now, |(_, time)| time);
    let seconds = (until - log.started).num_seconds().max(0);
    if log.is_running() {
        r.changes_at(log.started + TimeDelta::seconds(seconds + 1));
    }
    r.muted(format!("{}:{:02}", seconds / 60, seconds % 60))
}

pub fn all_lines(r: &Renderer, log: &RunLog, width: usize) -> Vec<Text> {
    let mut lines = Vec::new();
    if log.dropped > 0 {
        let notice = format!("… {} earlier lines are not kept", log.dropped);
        lines.extend(r.paragraph(Role::Muted, notice, width));
    }
    for (role, line) in log.lines() {
        lines.extend(r.paragraph(*role, line, width));
    }
    lines
}

pub fn last_lines(r: &Renderer, log: &RunLog, width: usize, height: usize) -> Vec<Text> {
    let mut backwards = Vec::new();
    for (role, line) in log.lines().iter().rev().take(height) {
        backwards.extend(r.paragraph(*role, line, width).into_iter().rev());
    }
    backwards.truncate(height);
    backwards.reverse();
    backwards
}
