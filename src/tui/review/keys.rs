//! What the keys and the mouse do in a review.

use std::path::Path;

use crossterm::event::{MouseButton, MouseEvent, MouseEventKind};
use donedeck_widgets::Role;
use ratatui::layout::Position;
use tui_input::Input;

use super::document::{Direction, Spot};
use super::file::File;
use super::send::SendComments;
use super::stops::{Search, Stop};
use super::{LEAD, ListItem, ReviewScreen, TypedSearch};
use crate::config::Action;
use crate::ops::Part;
use crate::text::{first_few, one_line};
use crate::tui::dialogs::{Help, Land, Output, forms};
use crate::tui::input::{self, Key, distance};
use crate::tui::programs;
use crate::tui::screen::Step;
use crate::tui::shared::{CodePlace, Context, Effect, Place, Purpose, Subject};

const ROWS_PER_WHEEL_STEP: isize = 3;

pub fn leaves(key: Key) -> bool {
    matches!(key.action, Some(Action::Back | Action::Quit))
}

fn land(cx: &mut Context, place: &Place, shown: Option<String>) -> Step {
    Step::open(Land::new(cx, place, shown))
}

impl ReviewScreen {
    pub(super) fn take_key(&mut self, key: Key, cx: &mut Context) -> Step {
        use Direction::{Back, Forward};

        if self.typing.is_some() {
            self.type_search(key);
            return Step::Stay;
        }
        let Some(action) = key.action else {
            return Step::Stay;
        };
        self.has_moved = true;
        match action {
            Action::Back if self.search.is_some() => self.search = None,
            Action::Back if self.reader.part != Part::Whole => self.reader.turn_to(Part::Whole),
            Action::Back | Action::Quit => {
                self.record_look(cx);
                return Step::Close;
            }
            Action::Help => return Step::open(Help::Review),
            Action::Reread => {
                cx.request(Effect::Reread);
                self.reader.list_from_disk(cx.now);
            }
            Action::SinceLastLook => self.reader.turn_to(match self.reader.part {
                Part::SinceLastLook => Part::Whole,
                _ => Part::SinceLastLook,
            }),
            Action::NextCommit => self.turn_to_commit(Forward),
            Action::PreviousCommit => self.turn_to_commit(Back),
            Action::SendComments => return self.send_comments(cx),
            Action::Output if self.checkout(cx).is_some_and(|it| it.last_run.is_some()) => {
                return Step::open(Output(self.reader.work.root.as_path().into()));
            }
            Action::Output => cx.say(Role::Text, "Nothing has run there yet"),
            Action::Accept => {
                return self.act_on_shown(
                    "judge",
                    |cx, place, shown| forms::accept(cx, &place.checkout, shown),
                    cx,
                );
            }
            Action::Land => return self.act_on_shown("test it in", land, cx),
            _ if self.document.files.is_empty() => {}

            Action::NextHunk => self.go_to(Stop::Hunk, Forward, cx),
            Action::PreviousHunk => self.go_to(Stop::Hunk, Back, cx),
            Action::NextFile => self.go_to(Stop::File, Forward, cx),
            Action::PreviousFile => self.go_to(Stop::File, Back, cx),
            Action::NextFinding => self.go_to(Stop::Finding, Forward, cx),
            Action::PreviousFinding => self.go_to(Stop::Finding, Back, cx),
            Action::NextMatch => self.go_to_match(Forward, cx),
            Action::PreviousMatch => self.go_to_match(Back, cx),
            Action::Filter => self.begin_search(),
            Action::Fold => self.document.change_file(File::toggle_fold),
            Action::WholeFile => {
                self.document.change_file(File::toggle_whole);
                self.reader.read_lines_again();
            }
            Action::Edit => self.edit(cx),
            Action::Copy => cx.copy(self.place_now().to_string()),
            Action::Comment => return self.comment(cx),
            Action::NextPage => self.scroll(self.page.height().saturating_sub(4).max(1) as isize),
            _ => self.move_by(action),
        }
        Step::Stay
    }

    fn move_by(&mut self, action: Action) {
        let (document, Some(rows)) = (&mut self.document, distance(action, self.page.height()))
        else {
            return;
        };
        match action {
            Action::First | Action::Last => document.cursor = document.moved(document.cursor, rows),
            Action::Up | Action::Down => self.page.step(document, rows),
            _ => self.scroll(rows),
        }
    }

    fn scroll(&mut self, lines: isize) {
        self.page.scroll(&mut self.document, lines);
    }

    fn go_to(&mut self, stop: Stop, direction: Direction, cx: &mut Context) {
        match self
            .document
            .find_stop(stop, self.document.cursor, direction)
        {
            Some(spot) => self.reveal(spot),
            None => cx.say(Role::Text, stop.lack(direction)),
        }
    }

    /// A file starts at the top of the page. The page stays for a line that is in sight already.
    fn reveal(&mut self, spot: Spot) {
        match spot.row {
            0 => self.document.jump(spot, 0),
            _ if self.page.shows(spot) => self.document.cursor = spot,
            row => self.document.jump(spot, LEAD.min(row)),
        }
    }

    fn go_to_match(&mut self, direction: Direction, cx: &mut Context) {
        let Some(search) = self.search.take() else {
            return self.begin_search();
        };
        self.go_to(Stop::Match(&search), direction, cx);
        self.search = Some(search);
    }

    fn begin_search(&mut self) {
        self.typing = Some(TypedSearch {
            field: Input::default(),
            origin: (self.document.cursor, self.document.top.get()),
            found: true,
        });
    }

    fn type_search(&mut self, key: Key) {
        let Some(typing) = &mut self.typing else {
            return;
        };
        match key.action {
            Some(Action::Confirm) => self.typing = None,
            Some(Action::Cancel) => {
                typing.field.reset();
                self.search_as_typed();
                self.typing = None;
            }
            _ if input::edit(&mut typing.field, key) => self.search_as_typed(),
            _ => {}
        }
    }

    pub(super) fn paste_into_search(&mut self, text: &str) -> bool {
        let Some(typing) = &mut self.typing else {
            return false;
        };
        input::insert(&mut typing.field, &one_line(text));
        self.search_as_typed();
        true
    }

    fn search_as_typed(&mut self) {
        let (Some(typing), document) = (&mut self.typing, &mut self.document) else {
            return;
        };
        let (cursor, top) = typing.origin;
        if document.holds(cursor) && document.holds(top) {
            document.cursor = cursor;
            document.top.set(top);
        }
        self.search = Search::new(typing.field.value());
        let stop = self.search.as_ref().map(Stop::Match);
        let found =
            stop.and_then(|stop| document.find_stop(stop, document.cursor, Direction::Forward));
        typing.found = stop.is_none() || found.is_some();
        if let Some(spot) = found {
            document.jump(spot, LEAD.min(spot.row));
        }
    }

    /// The commits from the oldest to the newest, with the whole work before and after them.
    fn turn_to_commit(&mut self, direction: Direction) {
        let commits = self.review.as_ref().map_or(&[][..], |it| &it.commits);
        let mut parts = vec![Part::Whole];
        parts.extend(commits.iter().rev().map(|it| Part::Commit(it.id.clone())));
        if direction == Direction::Back {
            parts[1..].reverse();
        }
        let current = parts.iter().position(|part| *part == self.reader.part);
        let next = (current.unwrap_or(0) + 1) % parts.len();
        self.reader.turn_to(parts.swap_remove(next));
    }

    /// The file and the line under the cursor. For a removed line it is the line after it.
    fn place_now(&self) -> CodePlace {
        let Spot { file, row } = self.document.cursor;
        let file = &self.document.files[file];
        let above = (0..=row).rev().find_map(|row| file.line_at(row));
        let line = file.text().and_then(|text| {
            let first_change = text.edits.first().map(|edit| edit.removed.start);
            Some(text.lines[above.or(first_change)?].new)
        });
        CodePlace {
            path: file.info.path.clone(),
            line,
            ..CodePlace::default()
        }
    }

    fn edit(&self, cx: &mut Context) {
        let Some(root) = self.root_or_say("open the file in", cx) else {
            return;
        };
        let file = &self.document.files[self.document.cursor.file];
        if file.info.new_kind.is_none() {
            return cx.say(Role::Caution, format!("{} was deleted", file.info.path));
        }
        let path = root.join(&file.info.exact_path);
        let line = self.place_now().line.map(|line| line as usize);
        cx.lend_terminal(move || programs::edit(&path, line), Context::report);
    }

    fn comment(&self, cx: &mut Context) -> Step {
        let Some(root) = self.root_or_say("find an agent in", cx) else {
            return Step::Stay;
        };
        let Spot { file, row } = self.document.cursor;
        let place = CodePlace::of_row(&self.document.files[file], row);
        forms::open(cx, Subject::new(root, Purpose::Comment(place)))
    }

    fn send_comments(&self, cx: &mut Context) -> Step {
        let root = &self.reader.work.root;
        let files = &self.whole.as_ref().unwrap_or(&self.document).files;
        let mut comments = Vec::new();
        for comment in self.document.comments() {
            let mut now = comment.clone();
            now.at = comment.at.renumbered(files);
            comments.push((comment.subject(root), now));
        }
        if comments.is_empty() {
            let key = cx.config.keys.label(Action::Comment);
            cx.say(
                Role::Text,
                format!("There is nothing to send; {key} comments on a line"),
            );
            return Step::Stay;
        }
        Step::open(SendComments::new(root.clone(), comments, self.look()))
    }

    /// Opens a dialog that acts on the checkout, and hands it the content that was shown.
    fn act_on_shown(
        &mut self,
        purpose: &str,
        open: impl FnOnce(&mut Context, &Place, Option<String>) -> Step,
        cx: &mut Context,
    ) -> Step {
        let place = self.root_or_say(purpose, cx).and_then(|root| cx.find(root));
        match place.and_then(|place| Some((place, self.shown(cx)?))) {
            Some((place, shown)) => open(cx, &place, Some(shown)),
            None => Step::Stay,
        }
    }

    /// The fingerprint of the content that the person has had before them. The screen follows
    /// edits, perhaps in a file that was read already, so after one it refuses once and says so.
    fn shown(&mut self, cx: &mut Context) -> Option<String> {
        let review = self.review.as_ref().filter(|_| self.error.is_none())?;
        let changed = Vec::from_iter(std::mem::take(&mut self.changed_meanwhile));
        let refusal = if !changed.is_empty() {
            format!(
                "{} changed while you were reading, so nothing was done",
                first_few(&changed)
            )
        } else if matches!(review.part, Part::Commit(_)) {
            let key = cx.config.keys.label(Action::Back);
            format!("This is only one commit; {key} shows all of the work")
        } else {
            return Some(review.diff.content().to_owned());
        };
        cx.say(Role::Caution, refusal);
        cx.refuse_typed_ahead();
        None
    }

    /// The checkout's root. `purpose` completes "there is no folder to …".
    fn root_or_say(&self, purpose: &str, cx: &mut Context) -> Option<&Path> {
        let work = &self.reader.work;
        if let Some(branch) = &work.branch {
            let text = format!("{branch} is not checked out, so there is no folder to {purpose}");
            cx.say(Role::Caution, text);
        }
        work.branch.is_none().then_some(&work.root)
    }

    pub(super) fn take_mouse(&mut self, mouse: MouseEvent) {
        let position = Position::new(mouse.column, mouse.row);
        let items = self.list_items.borrow();
        let item = items
            .iter()
            .find(|(row, _)| row.contains(position))
            .map(|it| it.1);
        drop(items);
        match (mouse.kind, item) {
            (MouseEventKind::ScrollDown, _) => self.scroll(ROWS_PER_WHEEL_STEP),
            (MouseEventKind::ScrollUp, _) => self.scroll(-ROWS_PER_WHEEL_STEP),
            (MouseEventKind::Down(MouseButton::Left), Some(item)) => self.choose(item),
            (MouseEventKind::Down(MouseButton::Left), None) => {
                let spot = self
                    .page
                    .spot_at(position)
                    .filter(|it| self.document.holds(*it));
                self.document.cursor = spot.unwrap_or(self.document.cursor);
            }
            _ => return,
        }
        self.has_moved = true;
    }

    fn choose(&mut self, item: ListItem) {
        match item {
            ListItem::File(file) if file < self.document.files.len() => {
                self.reveal(Spot { file, row: 0 })
            }
            ListItem::File(_) => {}
            ListItem::Commit(place) => {
                let commit = self.review.as_ref().and_then(|it| it.commits.get(place));
                let part = commit.map(|commit| Part::Commit(commit.id.clone()));
                let other = part.filter(|part| *part != self.reader.part);
                self.reader.turn_to(other.unwrap_or(Part::Whole));
            }
        }
    }
}
