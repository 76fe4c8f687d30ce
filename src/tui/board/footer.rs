//! The bottom line: the keys that apply now, or the filter while it is typed.

use donedeck_widgets::{Field, Hint, Role, hints, print, spread};
use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect};
use tui_input::Input;

use super::layout::PaneId;
use super::row::{Row, offered};
use crate::config::Action;
use crate::model::State;
use crate::text::harmless;
use crate::tui::render::Renderer;

/// These apply to most rows, so they are the first of a row's keys to give way.
const MINOR: [Action; 2] = [Action::Edit, Action::Copy];

/// The most useful come first, since a narrow screen drops them from the end. `back` is what
/// Esc would do.
pub fn keys(r: &Renderer, focus: PaneId, row: Option<&dyn Row>, back: Option<&str>) -> Vec<Hint> {
    let mut of_row = row.map_or(Vec::new(), |row| offered(row, r));
    if row.is_some_and(|row| row.action(Action::Open, r.cx).is_none()) {
        of_row.insert(0, (Action::Open, "detail"));
    }
    let (minor, major): (Vec<_>, Vec<_>) = of_row.iter().partition(|it| MINOR.contains(&it.0));
    let hint = |&(action, does): &(Action, &str)| r.hint_as(action, does);

    let mut all = vec![back.and_then(|does| r.hint_as(Action::Back, does))];
    all.extend(major.into_iter().map(hint));
    all.extend(for_checkout(r).into_iter().map(|action| r.hint(action)));
    for own in r.cx.config.keys.commands() {
        all.push(Some(Hint {
            key: own.key.to_string(),
            does: harmless(&own.name).into_owned(),
        }));
    }
    match focus {
        PaneId::Questions => all.push(r.hint(Action::Ask)),
        PaneId::Done => all.extend(minor.into_iter().map(hint)),
        PaneId::Branches | PaneId::Backlog => all.push(r.hint(Action::Fetch)),
    }
    let always = [Action::NextPane, Action::Filter, Action::Help, Action::Quit];
    all.extend(always.map(|action| r.hint(action)));
    all.into_iter().flatten().collect()
}

fn for_checkout(r: &Renderer) -> Vec<Action> {
    let checkout = &r.cx.current().checkout;
    if checkout.gone {
        return Vec::new();
    }
    let mut actions = Vec::new();
    actions.extend(checkout.awaited().next().map(|_| Action::Accept));
    if !r.cx.runs.is_running(&checkout.id) {
        match checkout.summary.as_ref().map(|summary| summary.state) {
            Some(State::Ready) => actions.push(Action::Land),
            Some(State::Landed) => actions.push(Action::Sweep),
            _ => {}
        }
        actions.push(Action::Verify);
        actions.push(match checkout.active_task() {
            Some(_) => Action::Finish,
            None => Action::Start,
        });
    }
    if r.cx.runs.get(&checkout.id).is_some() {
        actions.push(Action::Output);
    }
    if let Some(agent) = checkout.crew.ready().and_then(|crew| crew.latest()) {
        actions.push(Action::Tell);
        actions.extend(agent.pane.as_ref().map(|_| Action::Terminal));
    }
    actions.push(Action::Shell);
    actions
}

pub fn draw_keys(r: &Renderer, keys: Vec<Hint>, area: Rect, buffer: &mut Buffer) {
    print([hints(keys, 2, area.width.into(), r.theme)], area, buffer);
}

/// Returns the place of the cursor.
pub fn draw_filter(r: &Renderer, filter: &Input, area: Rect, buffer: &mut Buffer) -> Position {
    let width = usize::from(area.width);
    let keep = r.hint_as(Action::Confirm, "keep");
    let keys = keep.into_iter().chain(r.hint_as(Action::Cancel, "clear"));
    let keys = hints(keys.collect(), 1, width / 2, r.theme);
    let text = harmless(filter.value());
    let field = Field::new(&text, filter.cursor(), width - keys.width() - 4);
    let (rows, (column, _)) = field.visible(1);
    let typed = vec![r.styled(Role::Key, "/ "), r.plain(rows.concat())];
    print([spread(typed.into(), keys, width)], area, buffer);
    Position::new(area.x + 2 + column as u16, area.y)
}
