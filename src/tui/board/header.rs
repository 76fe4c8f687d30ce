//! The top line: the current checkout, its task and its state.

use donedeck_widgets::{Role, cut, spread};
use ratatui::text::Span;

use crate::config::Action;
use crate::model::{CheckId, CheckoutState, Head, Outcome, Status, TaskState};
use crate::text::{count, short};
use crate::tui::render::{Renderer, Text, marks};

/// The cells that the names keep before the state may have its reason.
const ROOM_FOR_NAMES: usize = 36;
const LEAST_OF_A_REASON: usize = 24;

pub fn header(r: &Renderer, width: usize) -> Text {
    let current = r.cx.current();
    let checkout = &current.checkout;
    let mut parts = vec![
        r.strong(r.cx.name_of_repo(&current.repo)),
        r.styled(Role::Accent, checkout.name()),
    ];
    if let Ok(Head {
        branch: None,
        commit: Some(commit),
    }) = &checkout.head
    {
        parts.push(r.muted(format!("detached at {}", short(commit))));
    }
    if let Some(task) = checkout.latest_task() {
        parts.extend(match task.state {
            TaskState::Active => {
                let age = task.started_at.as_ref().map(|&time| r.age(time));
                let age = age
                    .unwrap_or("active".into())
                    .replace("now", "just started");
                [r.plain(&task.title), r.muted(age)]
            }
            TaskState::Finished(Outcome::Completed) => {
                [r.muted(&task.title), r.muted("task completed")]
            }
            ended => {
                let ending = format!("task ended as {}", ended.name());
                [r.muted(&task.title), r.muted(ending)]
            }
        });
    }
    let names = r.dotted(parts);
    let mut verdict = Text::from(marks::state(r, checkout));
    let taken = names.width().min(ROOM_FOR_NAMES) + verdict.width() + "   · ".len();
    if let (Some(why), room @ LEAST_OF_A_REASON..) =
        (explanation(r, checkout), width.saturating_sub(taken))
    {
        verdict = r.dotted([verdict, cut(why.into(), room.min(width / 2))]);
    }
    spread(names, verdict, width)
}

/// What stands between an active task and its finish, else the reason for the state.
fn explanation(r: &Renderer, checkout: &CheckoutState) -> Option<Span<'static>> {
    if checkout.task.is_err() {
        return Some(r.marked(Status::Unknown, "the task cannot be read"));
    }
    let waiting = checkout.waiting();
    let blocked = match &checkout.blocking[..] {
        _ if checkout.active_task().is_none() => None,
        [] => None,
        [gate] if *gate == CheckId::BLOCKERS && waiting > 0 => {
            let verb = if waiting == 1 { "blocks" } else { "block" };
            Some(format!("{} {verb} finish", count(waiting, "question")))
        }
        gates => {
            let gates = Vec::from_iter(gates.iter().map(CheckId::as_str));
            Some(format!("unmet gates: {}", gates.join(", ")))
        }
    };
    let reason = checkout.summary.as_ref().map(|it| it.reason.clone());
    let text = blocked.or(reason).filter(|text| !text.is_empty())?;
    Some(r.plain(text))
}

/// A line under the header for what must not be missed. It is about all repositories, so it
/// does not come and go with the current checkout.
pub fn banner(r: &Renderer) -> Option<Text> {
    let mut warnings = Vec::new();
    for repo in &r.cx.workspace().repos {
        if repo.opened.gone && r.cx.is_current(&repo.opened.id) {
            let key = r.cx.config.keys.label(Action::Branches);
            let text = format!("This checkout was removed. {key} lists the others.");
            return Some(r.styled(Role::Bad, text).into());
        }
        warnings.extend(repo.warnings.iter().chain(&repo.opened.warnings));
    }
    let text = match warnings[..] {
        [] => return None,
        [only] => format!("! {only}"),
        [first, ..] => format!("! (1 of {}) {first}", warnings.len()),
    };
    Some(r.styled(Role::Caution, text).into())
}
