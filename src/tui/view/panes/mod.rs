//! What the four panes share: the frame, the window onto the rows, and what an empty one says.

mod backlog;
mod branches;
mod done;
mod questions;

use donedeck_widgets::{self as widgets, Role, Row, Table, print, wrap};
use ratatui::buffer::Buffer;
use ratatui::layout::{Margin, Rect};

use super::pen::{Pen, Text, spaced};
use crate::config::Action;
use crate::model::{Snapshot, Status};
use crate::tui::list::{Item, Pane};

pub use self::branches::{done_of, is_own};

const ROWS_OF_AN_EMPTY_PANE: usize = 2;
const ROWS_BEFORE_A_CHART: usize = 5;

impl Pen<'_> {
    pub(super) fn rows_wanted(&self, pane: Pane, items: &[Item]) -> usize {
        let rows = if items.is_empty() {
            ROWS_OF_AN_EMPTY_PANE
        } else {
            items.len()
        };
        rows + usize::from(pane == Pane::Backlog && self.backlog_foot(0).is_some())
    }

    pub(super) fn pane(
        &self,
        pane: Pane,
        items: &[Item],
        selection: Option<usize>,
        area: Rect,
        boxed: bool,
        buffer: &mut Buffer,
    ) {
        let list = self.state.list(pane);
        list.frame.set(area);
        let mut inner = self.frame(pane, items, selection, boxed).draw(area, buffer);
        let width = usize::from(inner.width - 2);
        let roomy = usize::from(inner.height) > items.len().min(ROWS_BEFORE_A_CHART);
        if pane == Pane::Backlog
            && let Some(foot) = self
                .backlog_foot(width)
                .filter(|_| roomy || self.forge_news().is_some())
            && inner.height > 1
        {
            inner.height -= 1;
            print(
                [foot],
                Rect {
                    y: inner.bottom(),
                    height: 1,
                    ..inner
                }
                .inner(Margin::new(1, 0)),
                buffer,
            );
        }
        // A pane without the focus shows its top, which is what needs attention most.
        let window = list
            .scroll
            .window(inner, items.len(), selection.or(Some(0)));
        let (Some(snapshot), false) = (&self.state.snapshot, items.is_empty()) else {
            let lines = self
                .emptiness(pane)
                .into_iter()
                .flat_map(|line| wrap(line, width));
            return print(lines, inner.inner(Margin::new(1, 0)), buffer);
        };
        let columns = match pane {
            Pane::Questions => questions::COLUMNS,
            Pane::Done => done::COLUMNS,
            Pane::Branches => branches::COLUMNS,
            Pane::Backlog => backlog::COLUMNS,
        };
        let selected = selection.map(|index| index - window.start);
        let rows = items[window]
            .iter()
            .map(|&item| self.row(snapshot, item))
            .collect();
        list.scroll.drew(
            Table {
                columns,
                rows,
                selected,
                theme: self.theme,
            }
            .draw(inner, buffer),
        );
        list.scroll.thumb(area.right() - 1, self.theme, buffer);
    }

    fn frame(
        &self,
        pane: Pane,
        items: &[Item],
        selection: Option<usize>,
        boxed: bool,
    ) -> widgets::Pane<'_> {
        let (action, name) = match pane {
            Pane::Questions => (Action::Questions, "Questions"),
            Pane::Done => (Action::Done, "Done"),
            Pane::Branches => (Action::Branches, "Branches"),
            Pane::Backlog => (Action::Backlog, "Backlog"),
        };
        let focused = pane == self.state.focus;
        let mut name = self.ink(Role::Strong, name);
        if focused {
            name = name.patch_style(self.theme.style(Role::Accent));
        }
        let key = self.hint(action).map(|hint| self.muted(hint.key));
        let mut parts = vec![spaced(key.into_iter().chain([name]))];
        let filter = self.state.list(pane).filter.value();
        if !filter.is_empty() {
            parts.push(spaced([
                self.ink(Role::Key, format!("/{filter}")),
                self.muted(items.len().to_string()),
            ]));
        }
        let (summary, aside) =
            self.state
                .snapshot
                .as_ref()
                .map_or_else(Default::default, |snapshot| match pane {
                    Pane::Questions => (self.questions_summary(snapshot), Text::default()),
                    Pane::Done => self.done_summary(snapshot),
                    Pane::Branches => (self.branches_summary(snapshot), Text::default()),
                    Pane::Backlog => self.backlog_summary(snapshot),
                });
        parts.extend(summary);
        let place = selection
            .filter(|_| items.len() > 1)
            .map(|index| format!("{} of {}", index + 1, items.len()));
        let since = self
            .state
            .snapshot
            .as_ref()
            .filter(|_| pane == Pane::Done)
            .and_then(|it| self.since(it));
        let foot = self.dotted(since.into_iter().chain(place).map(|text| self.muted(text)));
        widgets::Pane {
            aside,
            foot,
            focused,
            ..widgets::Pane::new(self.dotted(parts), boxed, self.theme)
        }
    }

    fn row(&self, snapshot: &Snapshot, item: Item) -> Row<'static> {
        match item {
            Item::Question(checkout, question) => self.question_row(checkout, question),
            Item::Malformed(checkout, malformed) => self.malformed_row(checkout, malformed),
            Item::Draft(subject, prose) => self.draft_row(subject, prose),
            Item::Done(done) => self.done_row(done),
            Item::Pending(id) => {
                Row::Cells(vec![self.muted("… reading").into(), self.muted(id).into()])
            }
            Item::Warning(text) => Row::Across(self.ink(Role::Caution, format!("! {text}")).into()),
            Item::Work(work) => self.work_row(snapshot, work),
            Item::Checkout(checkout) => self.checkout_row(checkout),
            Item::Gone(gone) => self.gone_row(gone),
            Item::Older {
                count,
                removable,
                open,
            } => self.older_row(count, removable, open),
            Item::Pull(pull) => self.pull_row(snapshot, pull),
            Item::Unread(why) => Row::Across(spaced([
                self.status(Status::Unknown),
                self.plain(self.local(why)),
            ])),
        }
    }

    fn emptiness(&self, pane: Pane) -> Vec<Text> {
        let reading = vec![self.muted("… reading").into()];
        let Some(snapshot) = &self.state.snapshot else {
            return reading;
        };
        let says =
            |text: &str, action, does| vec![self.plain(text).into(), self.advice(action, does)];
        match pane {
            _ if !self.state.list(pane).filter.value().is_empty() => {
                says("Nothing matches.", Action::Back, "clears the filter")
            }
            Pane::Questions if snapshot.others.is_some() => {
                says("Nobody is waiting for you.", Action::Ask, "asks a question")
            }
            Pane::Done if snapshot.here.gone => says(
                "This checkout is gone.",
                Action::Branches,
                "lists the others",
            ),
            Pane::Branches if snapshot.here.gone => {
                says("No other checkout is left.", Action::Quit, "quits")
            }
            Pane::Backlog if self.state.observation().is_some() => {
                says("No pull request was open.", Action::Fetch, "looks again")
            }
            Pane::Backlog if snapshot.backlog.is_some() => says(
                "The forge has not been observed.",
                Action::Fetch,
                "fetches and observes it",
            ),
            _ => reading,
        }
    }
}
