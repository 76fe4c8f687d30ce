//! Lays out the review screen: the lists beside the diff if it is wide, above it if it is tall.

use donedeck_widgets::{Hint, Pane, Role, hints, print, spread};
use ratatui::layout::{Constraint, Layout, Margin, Position, Rect};

use super::rows::Rows;
use super::{ListItem, ReviewScreen, lists, notes};
use crate::config::Action;
use crate::model::diff::CommitSummary;
use crate::model::{ChangeSize, State};
use crate::ops::{Part, Review};
use crate::text::{count, short};
use crate::tui::input;
use crate::tui::render::{Renderer, Text, as_written, marks, spaced};
use crate::tui::screen::Canvas;

const SIDE_BY_SIDE_FROM: u16 = 100;
/// Below this height a narrow screen has only the diff.
const STACKED_FROM: u16 = 26;
const MOST_CHECKS_SHOWN: usize = 3;

struct Areas {
    commits: Rect,
    files: Rect,
    diff: Rect,
    boxed: bool,
}

impl ReviewScreen {
    pub(super) fn draw_all(&self, r: &Renderer, canvas: &mut Canvas) {
        let width = usize::from(canvas.area.width - 2);
        let mut banner = self.title(r, width);
        banner.extend(self.banner(r, width));
        banner.truncate(usize::from(canvas.area.height / 3));
        let rows = [
            Constraint::Length(banner.len() as u16),
            Constraint::Fill(1),
            Constraint::Length(1),
        ];
        let [top, middle, bottom] = Layout::vertical(rows).areas(canvas.area);
        print(banner, top.inner(Margin::new(1, 0)), canvas.buffer);

        let areas = self.areas(middle);
        self.list_items.borrow_mut().clear();
        if let Some(review) = &self.review {
            self.draw_commits(r, review, &areas, canvas);
            self.draw_files(r, review, &areas, canvas);
        }
        self.draw_diff(r, &areas, canvas);
        self.draw_footer(r, bottom.inner(Margin::new(1, 0)), canvas);
    }

    fn areas(&self, area: Rect) -> Areas {
        let commits = self.review.as_ref().map_or(0, |it| it.commits.len());
        let framed = |lines: usize, frame: u16| match lines {
            0 => Constraint::Length(0),
            _ => Constraint::Length(lines as u16 + frame),
        };
        if area.width >= SIDE_BY_SIDE_FROM {
            let side = Constraint::Length((area.width * 3 / 10).min(52));
            let [side, diff] = Layout::horizontal([side, Constraint::Fill(1)]).areas(area);
            let commits = framed(commits.min(usize::from(area.height / 4)), 2);
            let [commits, files] = Layout::vertical([commits, Constraint::Fill(1)]).areas(side);
            return Areas {
                commits,
                files,
                diff,
                boxed: true,
            };
        }
        let most = if area.height >= STACKED_FROM {
            usize::from(area.height / 7)
        } else {
            0
        };
        let files = lists::height_of_files(&self.document.files, most);
        let rows = [
            framed(commits.min(most / 2), 1),
            framed(files, 1),
            Constraint::Fill(1),
        ];
        let [commits, files, diff] = Layout::vertical(rows).areas(area);
        Areas {
            commits,
            files,
            diff,
            boxed: false,
        }
    }

    /// The name and the state, then what is compared and how large that is; on one line if it fits.
    fn title(&self, r: &Renderer, width: usize) -> Vec<Text> {
        let mut name = Text::from(r.strong(self.name(r.cx)));
        if let Some(checkout) = self.checkout(r.cx) {
            name.extend([r.plain("  "), marks::state(r, checkout)]);
            let reason = checkout.summary.as_ref().map(|summary| &summary.reason);
            let checks = notes::checks_to_show(checkout);
            let is_in_banner =
                |reason: &String| checks.iter().any(|it| it.evidence.contains(reason));
            let reason = reason.filter(|reason| !is_in_banner(reason));
            name.extend(reason.map(|reason| r.muted(format!("  {reason}"))));
        }
        let measure = self.review.as_ref().map(|review| self.measure(r, review));
        let measure = measure.unwrap_or_default();
        if width >= usize::from(SIDE_BY_SIDE_FROM) - 2 {
            vec![spread(name, measure, width)]
        } else {
            vec![name, measure]
        }
    }

    fn measure(&self, r: &Renderer, review: &Review) -> Text {
        let compared = match (&review.part, review.looked_at) {
            (Part::SinceLastLook, Some(at)) => {
                r.styled(Role::Accent, format!("since you looked {}", r.ago(at)))
            }
            (Part::Commit(hash), _) => r.styled(Role::Accent, format!("commit {}", short(hash))),
            _ => r.muted(format!("against {}", review.against)),
        };
        let files = &self.document.files;
        let mut size = ChangeSize::default();
        for text in files.iter().filter_map(|file| file.text()) {
            size.added += text.added();
            size.removed += text.removed();
        }
        let mut line = r.dotted([compared, r.muted(count(files.len(), "file") + " ")]);
        // A sum of some of the files must not pass for the whole.
        if files.iter().all(|file| file.diff.is_some()) {
            line.extend(marks::size(r, &size));
        } else {
            line.push_span(r.muted("…"));
        }
        line
    }

    /// The message of the commit that is shown, or else what the checks have found.
    fn banner(&self, r: &Renderer, width: usize) -> Vec<Text> {
        if let Some(error) = &self.error {
            return r.error(error, width);
        }
        if let Some((_, commit)) = self.commit() {
            return message(r, commit, width);
        }
        let Some(checkout) = self.checkout(r.cx) else {
            return Vec::new();
        };
        let checks = notes::checks_to_show(checkout);
        let mut lines = Vec::new();
        for check in checks.iter().take(MOST_CHECKS_SHOWN) {
            let evidence = r.plain(marks::without_root(checkout, &check.evidence));
            lines.push(r.dotted([r.marked(check.status, check.id.as_str()), evidence]));
        }
        if let Some(rest) = checks
            .get(MOST_CHECKS_SHOWN..)
            .filter(|rest| !rest.is_empty())
        {
            lines.push(marks::named(r, rest));
        }
        lines
    }

    fn draw_commits(&self, r: &Renderer, review: &Review, areas: &Areas, canvas: &mut Canvas) {
        let title = spaced([
            r.strong("Commits"),
            r.muted(review.commit_count.to_string()),
        ]);
        let mut pane = Pane::new(title, areas.boxed, r.theme);
        let keys =
            [Action::PreviousCommit, Action::NextCommit].map(|it| r.cx.config.keys.label(it));
        pane.aside = r.styled(Role::Key, keys.join(" ")).into();
        let selected = self.commit().map(|(place, _)| place);
        let list = |width, height| lists::commits(r, &review.commits, selected, width, height);
        self.draw_list(pane, areas.commits, list, ListItem::Commit, canvas);
    }

    fn draw_files(&self, r: &Renderer, review: &Review, areas: &Areas, canvas: &mut Canvas) {
        let title = spaced([
            r.strong("Files"),
            r.muted(self.document.files.len().to_string()),
        ]);
        let mut pane = Pane::new(title, areas.boxed, r.theme);
        let none = Default::default();
        let changed = if review.part == Part::Whole {
            &review.changed_since_look
        } else {
            &none
        };
        if !changed.is_empty() {
            let key = r.styled(Role::Key, r.cx.config.keys.label(Action::SinceLastLook));
            pane.aside = spaced([
                r.styled(Role::Accent, format!("● {} changed", changed.len())),
                key,
            ]);
        }
        let list = |width, height| lists::files(r, &self.document, changed, width, height);
        self.draw_list(pane, areas.files, list, ListItem::File, canvas);
    }

    fn draw_list(
        &self,
        pane: Pane,
        area: Rect,
        list: impl FnOnce(usize, usize) -> lists::Lines,
        item: fn(usize) -> ListItem,
        canvas: &mut Canvas,
    ) {
        if area.is_empty() {
            return;
        }
        let inner = pane.draw(area, canvas.buffer);
        let lines = list(inner.width.into(), inner.height.into());
        for (row, (place, line)) in inner.rows().zip(lines) {
            print([line], row, canvas.buffer);
            self.list_items
                .borrow_mut()
                .extend(place.map(|place| (row, item(place))));
        }
    }

    /// The frame names the file whose lines are at the top, since its header may be out of sight.
    fn draw_diff(&self, r: &Renderer, areas: &Areas, canvas: &mut Canvas) {
        let frame = |title: Text, aside: Text| Pane {
            aside,
            focused: canvas.on_top,
            ..Pane::new(title, areas.boxed, r.theme)
        };
        let untitled = frame(Text::default(), Text::default());
        let inner = untitled.draw(areas.diff, canvas.buffer);
        let files = &self.document.files;
        if files.is_empty() {
            let text = r.paragraph(Role::Muted, self.why_empty(), usize::from(inner.width - 2));
            return print(text, inner.inner(Margin::new(1, 0)), canvas.buffer);
        }
        let rows = Rows {
            r,
            document: &self.document,
            search: self.search.as_ref(),
            width: inner.width.into(),
        };
        self.page.draw(&rows, inner, canvas.buffer);
        let top = self.document.top.get();
        let title = if top.row > 0 {
            &files[top.file].info.path
        } else {
            "Diff"
        };
        let progress = format!("file {} of {}", self.document.cursor.file + 1, files.len());
        frame(r.strong(title).into(), r.muted(progress).into()).draw(areas.diff, canvas.buffer);
    }

    fn why_empty(&self) -> String {
        match self.review.as_deref().map(|it| (&it.part, &it.against)) {
            None if self.error.is_some() => String::new(),
            None => "… reading".to_owned(),
            Some((Part::SinceLastLook, _)) => {
                "Nothing has changed since you last looked.".to_owned()
            }
            Some((Part::Commit(_), _)) => "This commit changes nothing.".to_owned(),
            Some((Part::Whole, against)) => format!("Nothing differs from {against}."),
        }
    }

    fn draw_footer(&self, r: &Renderer, area: Rect, canvas: &mut Canvas) {
        if let Some(typing) = &self.typing {
            let scroll = typing
                .field
                .visual_scroll(usize::from(area.width).saturating_sub(14));
            let text: String = input::shown(&typing.field).chars().skip(scroll).collect();
            let verdict = r.styled(Role::Caution, if typing.found { "" } else { "no match" });
            let line = Text::from_iter([r.styled(Role::Key, "/"), r.plain(text)]);
            print(
                [spread(line, verdict.into(), area.width.into())],
                area,
                canvas.buffer,
            );
            let column = 1 + typing.field.visual_cursor() - scroll;
            canvas.cursor = Some(Position::new(area.x + column as u16, area.y));
        } else if canvas.on_top {
            let line = hints(self.hints(r), 2, area.width.into(), r.theme);
            print([line], area, canvas.buffer);
        }
    }

    /// The most useful first, since the last but two are left out where room is short.
    fn hints(&self, r: &Renderer) -> Vec<Hint> {
        let checkout = self.checkout(r.cx);
        let mut hints = Vec::new();
        if let Some(search) = &self.search {
            hints.push(r.hint_as(Action::NextMatch, &format!("next \"{}\"", search.text())));
        }
        if let drafts @ 1.. = self.document.comments().len() {
            hints.push(r.hint_as(Action::SendComments, &format!("send {drafts}")));
        }
        let summary = checkout.and_then(|it| it.summary.as_ref());
        hints.push(match summary.map(|summary| summary.state) {
            Some(State::Review) => r.hint(Action::Accept),
            Some(State::Ready) => r.hint(Action::Land),
            _ => None,
        });
        hints.extend(checkout.map(|_| r.hint(Action::Comment)));
        if self.document.file().is_some_and(|file| file.is_folded()) {
            hints.push(r.hint_as(Action::Fold, "unfold"));
        }
        hints.extend([Action::NextHunk, Action::NextFile].map(|action| r.hint(action)));
        if self.document.first_finding().is_some() {
            hints.push(r.hint(Action::NextFinding));
        }
        hints.push(match self.reader.part {
            Part::SinceLastLook => r.hint_as(Action::SinceLastLook, "all of it"),
            _ => r.hint(Action::SinceLastLook),
        });
        hints.push(r.hint_as(Action::Filter, "search"));
        hints.extend([Action::Edit, Action::Help, Action::Back].map(|action| r.hint(action)));
        hints.into_iter().flatten().collect()
    }
}

fn message(r: &Renderer, commit: &CommitSummary, width: usize) -> Vec<Text> {
    let mut lines = r.paragraph(Role::Strong, &commit.subject, width);
    lines.extend(as_written(r, Role::Text, commit.body.trim(), width));
    lines
}
