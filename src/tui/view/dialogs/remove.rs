//! The dialog that says exactly what a removal takes.

use donedeck_widgets::Role;

use super::Sheet;
use crate::config::Action;
use crate::model::{Removal, Removed, Status};
use crate::text::{count, short};
use crate::tui::dialog::Removing;
use crate::tui::view::pen::{Pen, Text, spaced};

impl Pen<'_> {
    pub(super) fn removal(&self, removing: &Removing, width: usize) -> Sheet {
        let blank = || vec![Text::default()];
        match removing {
            Removing::Planning(name) => self.page(
                "Remove",
                self.paragraph(Role::Muted, format!("… checking {name}"), width),
            ),
            Removing::Asking(removal) if !removal.hazards.is_empty() => {
                let hazards = removal
                    .hazards
                    .iter()
                    .flat_map(|it| self.flagged(Status::Fail, self.plain(it), width));
                let body = [hazards.collect(), blank(), self.what_goes(removal, width)];
                self.page(&format!("Cannot remove {}", removal.name()), body.concat())
            }
            Removing::Asking(removal) => {
                let kept =
                    "Its records are archived and its commit is kept, so it can be restored.";
                let body = [
                    self.what_goes(removal, width),
                    blank(),
                    self.paragraph(Role::Muted, kept, width),
                ];
                self.yes_or_no(
                    &format!("Remove {}?", removal.name()),
                    body.concat(),
                    "remove",
                )
            }
            Removing::AskingAboutIgnored(removal) => {
                let files = count(removal.ignored.len(), "ignored file");
                let warning = self.paragraph(
                    Role::Bad,
                    "Git does not hold these, so they cannot be restored.",
                    width,
                );
                let body = [warning, blank(), self.ignored(removal, width)];
                self.yes_or_no(
                    &format!("Also delete {files}?"),
                    body.concat(),
                    "delete for good",
                )
            }
            Removing::Working(removal) => {
                let title = format!("Removing {} …", removal.name());
                Sheet {
                    hints: Vec::new(),
                    ..self.page(&title, self.what_goes(removal, width))
                }
            }
            Removing::Done(Removed {
                removal,
                archive,
                restore,
            }) => {
                let mut sheet = self.page(&format!("Removed {}", removal.name()), Vec::new());
                if let Some(command) = restore {
                    sheet.body = self.labelled("restore", self.ink(Role::Accent, command), width);
                    sheet
                        .hints
                        .insert(0, self.hint_as(Action::Copy, "copy the command"));
                }
                sheet.body.extend(self.labelled(
                    "archive",
                    self.muted(self.relative(archive)),
                    width,
                ));
                sheet
            }
            Removing::Failed(error) => self.page("Not removed", self.error(error, width)),
        }
    }

    fn what_goes(&self, removal: &Removal, width: usize) -> Vec<Text> {
        let tip = removal
            .tip
            .as_ref()
            .map(|tip| self.muted(format!("at {}", short(tip))));
        let name = self.ink(Role::Strong, removal.branch.as_deref().unwrap_or("none"));
        let mut lines = self.labelled("branch", spaced([name].into_iter().chain(tip)), width);
        if let Some(path) = &removal.worktree {
            lines.extend(self.labelled(
                "worktree",
                self.ink(Role::Strong, path.to_string_lossy()),
                width,
            ));
        }
        lines.extend(self.ignored(removal, width));
        lines
    }

    fn ignored(&self, removal: &Removal, width: usize) -> Vec<Text> {
        let files = removal.ignored.iter().enumerate();
        let label = |at| if at == 0 { "ignored" } else { "" };
        files
            .flat_map(|(at, file)| self.labelled(label(at), self.ink(Role::Caution, file), width))
            .collect()
    }
}
