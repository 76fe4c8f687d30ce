//! The dialogs: each gives a [`Sheet`], and one function draws it.

mod form;
mod help;
mod remove;

use donedeck_widgets::{self as widgets, Hint, Role, hang};
use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect};

use super::pen::{Pen, Text};
use crate::config::Action;
use crate::model::HistoryEntry;
use crate::text::count;
use crate::tui::dialog::{Dialog, MOST_HAPPENINGS};
use crate::tui::list::Item;

const TEXT_WIDTH: usize = 74;
const WIDE_TEXT_WIDTH: usize = 110;

#[derive(Default)]
struct Sheet {
    title: Text,
    body: Vec<Text>,
    pinned: Vec<Text>,
    hints: Vec<Option<Hint>>,
    /// The column and the row among the pinned lines.
    cursor: Option<(usize, usize)>,
}

impl Pen<'_> {
    /// `items` are the rows of the focused pane.
    pub(super) fn dialog(
        &self,
        dialog: &Dialog,
        items: &[Item],
        screen: Rect,
        buffer: &mut Buffer,
    ) -> Option<Position> {
        let wide = matches!(
            dialog,
            Dialog::Help | Dialog::History(_) | Dialog::Output | Dialog::Detail(_)
        );
        let width =
            widgets::Dialog::text_width(screen, if wide { WIDE_TEXT_WIDTH } else { TEXT_WIDTH });
        let sheet = match dialog {
            Dialog::Form(form) => self.form(form, width, screen.height.into()),
            Dialog::Remove(removing) => self.removal(removing, width),
            Dialog::Help => self.page("Keys", self.help(width)),
            Dialog::Quit => self.quit(width),
            Dialog::Discard(subject) => {
                let prose = self
                    .state
                    .drafts
                    .unsent()
                    .filter(|(unsent, _)| *unsent == subject);
                let body = prose
                    .flat_map(|(_, prose)| self.paragraph(Role::Text, prose, width))
                    .collect();
                self.yes_or_no("Discard this draft?", body, "discard")
            }
            Dialog::Detail(shown) => match items.iter().find(|item| item.identity() == *shown) {
                Some(&item) => self.detail_page(item, width),
                None => self.page(
                    "Gone",
                    self.paragraph(Role::Text, "This row is not there any more.", width),
                ),
            },
            Dialog::History(history) => {
                let body = match history {
                    None => vec![self.muted("… reading").into()],
                    Some(Ok(happenings)) => self.history(happenings, width),
                    Some(Err(error)) => self.error(error, width),
                };
                self.page("History", body)
            }
            Dialog::Output => {
                let job = self.state.job.as_ref()?;
                Sheet {
                    title: self.job_title(job),
                    ..self.page("", self.job_output(job, width))
                }
            }
            Dialog::NobodyWaits => self.page(
                "Answer",
                self.paragraph(
                    Role::Text,
                    "No question is selected, so there is nothing to answer.",
                    width,
                ),
            ),
        };
        let Sheet {
            title,
            body,
            pinned,
            hints,
            cursor,
        } = sheet;
        let scrolls = if matches!(dialog, Dialog::Form(_)) {
            Action::PageDown
        } else {
            Action::Down
        };
        let scroll_hint = self.hint_as(scrolls, "scroll");
        let (hints, scroll, theme) = (
            hints.into_iter().flatten().collect(),
            &self.state.dialog_scroll,
            self.theme,
        );
        let pinned = widgets::Dialog {
            title,
            body,
            pinned,
            hints,
            scroll_hint,
            text_width: width,
            scroll,
            theme,
        }
        .draw(screen, buffer);
        cursor.map(|(column, row)| Position::new(pinned.x + column as u16, pinned.y + row as u16))
    }

    fn page(&self, title: &str, body: Vec<Text>) -> Sheet {
        Sheet {
            title: self.title(title),
            body,
            hints: vec![self.hint(Action::Cancel)],
            ..Sheet::default()
        }
    }

    fn yes_or_no(&self, title: &str, body: Vec<Text>, yes: &'static str) -> Sheet {
        let hints = vec![
            self.hint_as(Action::Yes, yes),
            self.hint_as(Action::Cancel, "cancel"),
        ];
        Sheet {
            hints,
            ..self.page(title, body)
        }
    }

    fn detail_page(&self, item: Item, width: usize) -> Sheet {
        let (title, body) = self.detail(item, width, usize::MAX);
        let actions = [
            Action::Edit,
            Action::Browse,
            Action::Switch,
            Action::Remove,
            Action::Copy,
        ]
        .into_iter();
        let actions = actions
            .filter(|&action| self.state.applies(action, item))
            .chain([Action::Cancel]);
        Sheet {
            title,
            body,
            hints: actions.map(|action| self.hint(action)).collect(),
            ..Sheet::default()
        }
    }

    fn quit(&self, width: usize) -> Sheet {
        let drafts = self.state.drafts.unsent().count();
        let run = self
            .state
            .running()
            .map(|job| format!("A {} is still running. Quitting stops it.", job.name()));
        let drafts = (drafts > 0).then(|| {
            format!(
                "{} not sent, which the next cockpit offers again.",
                count(drafts, "draft")
            )
        });
        let mut says: Vec<_> = run.into_iter().chain(drafts).collect();
        if says.is_empty() {
            says.push("The run has ended.".into());
        }
        self.yes_or_no(
            "Quit?",
            says.iter()
                .flat_map(|text| self.paragraph(Role::Text, text, width))
                .collect(),
            "quit",
        )
    }

    fn history(&self, happenings: &[HistoryEntry], width: usize) -> Vec<Text> {
        if happenings.is_empty() {
            return self.paragraph(
                Role::Text,
                "Nothing has happened in this checkout yet.",
                width,
            );
        }
        let cut = happenings.len() == MOST_HAPPENINGS;
        let mut lines =
            Vec::from_iter(cut.then(|| self.muted("… donedeck history has all of it").into()));
        for day in happenings.chunk_by(|a, b| a.ts.date_naive() == b.ts.date_naive()) {
            lines.extend((!lines.is_empty()).then(Text::default));
            lines.push(
                self.ink(Role::Strong, day[0].ts.format("%A %F, UTC").to_string())
                    .into(),
            );
            for HistoryEntry {
                ts, event, summary, ..
            } in day
            {
                let role = match event.as_str() {
                    "task.refused" => Role::Bad,
                    "question.opened" => Role::Caution,
                    task if task.starts_with("task.") => Role::Accent,
                    _ => Role::Text,
                };
                lines.extend(hang(
                    self.muted(ts.format("%R  ").to_string()),
                    self.ink(role, summary).into(),
                    width,
                ));
            }
        }
        lines
    }
}
