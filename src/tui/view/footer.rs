//! The bottom line: the keys that apply now, the filter while it is typed, and passing messages.

use donedeck_widgets::{Field, Hint, Role, cut, hang, hints, print, spread};
use ratatui::buffer::Buffer;
use ratatui::layout::{Margin, Position, Rect};

use super::pen::Pen;
use crate::config::Action;
use crate::text::harmless;
use crate::tui::list::{Item, Pane};
use crate::tui::state::{Toast, active_task};

const MOST_LINES_OF_AN_ERROR: usize = 6;

impl Pen<'_> {
    pub(super) fn footer(
        &self,
        selected: Option<Item>,
        area: Rect,
        buffer: &mut Buffer,
    ) -> Option<Position> {
        let width = usize::from(area.width);
        if !self.state.filtering {
            print(
                [hints(self.offered(selected), 2, width, self.theme)],
                area,
                buffer,
            );
            return None;
        }
        let keys = [
            self.hint_as(Action::Confirm, "keep"),
            self.hint_as(Action::Cancel, "clear"),
        ];
        let keys = hints(
            keys.into_iter().flatten().collect(),
            1,
            width / 2,
            self.theme,
        );
        let filter = &self.state.list(self.state.focus).filter;
        let text = harmless(filter.value());
        let (rows, (column, _)) =
            Field::new(&text, filter.cursor(), width - keys.width() - 4).visible(1);
        let typed = vec![self.ink(Role::Key, "/ "), self.plain(rows.concat())];
        print([spread(typed.into(), keys, width)], area, buffer);
        Some(Position::new(area.x + 2 + column as u16, area.y))
    }

    /// The most useful first, since a narrow screen drops them from the end.
    fn offered(&self, selected: Option<Item>) -> Vec<Hint> {
        let state = self.state;
        let back = match &state.job {
            _ if !state.list(state.focus).filter.value().is_empty() => Some("clear"),
            _ if state.zoomed => Some("unzoom"),
            Some(job) if job.shown => Some(if job.ending.is_some() {
                "dismiss"
            } else {
                "stop"
            }),
            _ => None,
        };
        let mut offered = vec![back.and_then(|does| self.hint_as(Action::Back, does))];
        offered.push(match selected {
            Some(Item::Question(..)) => self.hint(Action::Answer),
            Some(Item::Draft(..)) => self.hint_as(Action::Open, "resume"),
            Some(Item::Older { open, .. }) => {
                self.hint_as(Action::Open, if open { "close" } else { "list" })
            }
            Some(Item::Checkout(_)) | None => None,
            Some(_) => self.hint_as(Action::Open, "detail"),
        });
        let for_row = |actions: &[Action]| {
            let applying = actions
                .iter()
                .filter(|&&action| selected.is_some_and(|item| state.applies(action, item)));
            applying
                .map(|&action| self.hint(action))
                .collect::<Vec<_>>()
        };
        offered.extend(for_row(&[Action::Switch, Action::Remove, Action::Browse]));
        if state.job.as_ref().is_some_and(|job| job.shown) {
            offered.push(self.hint(Action::Output));
        }
        if let Some(snapshot) = state
            .snapshot
            .as_ref()
            .filter(|_| state.running().is_none())
        {
            let active = active_task(&snapshot.here).is_some();
            offered.extend(
                [
                    if active {
                        Action::Finish
                    } else {
                        Action::Start
                    },
                    Action::Verify,
                ]
                .map(|it| self.hint(it)),
            );
        }
        offered.extend(match state.focus {
            Pane::Questions => vec![self.hint(Action::Ask)],
            Pane::Done => for_row(&[Action::Edit, Action::Copy]),
            Pane::Branches | Pane::Backlog => vec![self.hint(Action::Fetch)],
        });
        offered.extend(
            [Action::NextPane, Action::Filter, Action::Help, Action::Quit]
                .map(|action| self.hint(action)),
        );
        offered.into_iter().flatten().collect()
    }

    /// Covers the footer, and as many lines above it as an error needs.
    pub(super) fn toast(&self, footer: Rect, buffer: &mut Buffer) {
        let Some(toast) = &self.state.toast else {
            return;
        };
        let width = usize::from(footer.width);
        let mut lines = match toast {
            Toast::Passing { until, .. } if *until <= self.state.now => return,
            Toast::Passing { role, text, until } => {
                self.changes_at(*until);
                let mark = self.ink(*role, if *role == Role::Good { "✓ " } else { "› " });
                hang(mark, cut(self.ink(*role, text).into(), 2 * width), width)
            }
            Toast::Error(error) => self.error(error, width),
        };
        lines.truncate(MOST_LINES_OF_AN_ERROR);
        let height = lines.len() as u16;
        let area = Rect {
            y: footer.bottom() - height,
            height,
            ..footer
        };
        self.theme.clear(area.outer(Margin::new(1, 0)), buffer);
        print(lines, area, buffer);
    }
}
