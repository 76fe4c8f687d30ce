//! What the four panes share: the selection, the filter, the frame and the window onto the rows.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use donedeck_widgets::{self as widgets, Column, Role, Scroll, Table, print, wrap};
use ratatui::buffer::Buffer;
use ratatui::layout::{Margin, Position, Rect};
use tui_input::Input;

use super::row::{Filter, Row, RowId, Rows};
use crate::config::Action;
use crate::tui::render::{Renderer, Text, spaced};
use crate::tui::shared::Context;

/// With more rows than this, none runs on over further lines.
const FEW_ROWS: usize = 20;

/// What one pane holds.
pub trait Content {
    /// Its name, and the action that gives it the focus.
    fn name(&self) -> (&'static str, Action);

    fn columns(&self) -> &'static [Column];

    /// Whether its rows may have changed although the workspace has not.
    fn is_stale(&self, _cx: &Context) -> bool {
        false
    }

    /// All of them. The filter is applied afterwards.
    fn rows(&mut self, filter: &Filter, cx: &mut Context) -> Rows;

    fn labels(&self, r: &Renderer) -> Labels;

    /// What it says when it has no rows.
    fn emptiness(&self, r: &Renderer) -> Text;

    /// A line below the rows.
    fn last_line(&self, _r: &Renderer, _width: usize) -> Option<Text> {
        None
    }

    /// Whether its selection matters, and is shown, while another pane has the focus.
    fn keeps_selection(&self) -> bool {
        false
    }
}

/// What a pane's frame says besides its name.
#[derive(Default)]
pub struct Labels {
    pub summary: Vec<Text>,
    /// At the right end of the top line.
    pub aside: Text,
    /// In the bottom line.
    pub foot: Option<String>,
}

/// The selected row of a pane, as it is at any moment.
pub type SelectedRow = Rc<RefCell<Option<Rc<dyn Row>>>>;

pub struct Pane<C: ?Sized = dyn Content> {
    rows: Rows,
    /// The workspace that the rows were made from; `None` if they are to be made again.
    revision: Option<u64>,
    /// The selection stays here if its row goes.
    index: usize,
    /// The selection follows this row wherever it moves.
    followed: Option<(RowId, Option<RowId>)>,
    selected: SelectedRow,
    filter: Input,
    scroll: Scroll,
    /// Where it was last drawn.
    area: Cell<Rect>,
    pub content: C,
}

/// How a pane is drawn in one frame.
#[derive(Clone, Copy)]
pub struct PaneLook {
    pub focused: bool,
    pub boxed: bool,
}

impl<C: Content> Pane<C> {
    pub fn new(content: C) -> Self {
        Self {
            rows: Rows::new(),
            revision: None,
            index: 0,
            followed: None,
            selected: SelectedRow::default(),
            filter: Input::default(),
            scroll: Scroll::default(),
            area: Cell::default(),
            content,
        }
    }
}

impl<C: Content + ?Sized> Pane<C> {
    pub fn rows(&self) -> &Rows {
        &self.rows
    }

    pub fn selected(&self) -> Option<Rc<dyn Row>> {
        self.selected.borrow().clone()
    }

    pub fn watch_selection(&self) -> SelectedRow {
        self.selected.clone()
    }

    pub fn filter(&self) -> &Input {
        &self.filter
    }

    pub fn is_filtered(&self) -> bool {
        !self.filter.value().is_empty()
    }

    /// If the text changes, the first match is selected.
    pub fn edit_filter(&mut self, edit: impl FnOnce(&mut Input)) {
        let before = self.filter.value().to_owned();
        edit(&mut self.filter);
        if self.filter.value() != before {
            self.select_top();
            self.invalidate();
        }
    }

    /// The selection stays on its row.
    pub fn clear_filter(&mut self) {
        self.filter.reset();
        self.invalidate();
    }

    pub fn invalidate(&mut self) {
        self.revision = None;
    }

    /// Makes the rows again if they may have changed.
    pub fn refresh(&mut self, cx: &mut Context) {
        if self.revision == Some(cx.revision()) && !self.content.is_stale(cx) {
            return;
        }
        self.revision = Some(cx.revision());
        let filter = Filter::new(self.filter.value());
        self.rows = self.content.rows(&filter, cx);
        if !filter.is_empty() {
            self.rows.retain(|row| row.matches(&filter, cx));
        }
        drop_empty_headings(&mut self.rows);
        self.place_selection(self.find_followed().unwrap_or(self.index), 1);
    }

    fn find_followed(&self) -> Option<usize> {
        let (id, alias) = self.followed?;
        if self.rows.get(self.index).is_some_and(|row| row.id() == id) {
            return Some(self.index);
        }
        let same = self.rows.iter().position(|row| row.id() == id);
        if same.is_some() || alias.is_none() {
            return same;
        }
        self.rows.iter().position(|row| row.alias() == alias)
    }

    /// Selects the row at `index`, or the nearest that is no heading, in that direction.
    fn place_selection(&mut self, index: usize, direction: isize) {
        self.index = index.min(self.rows.len().saturating_sub(1));
        if self
            .rows
            .get(self.index)
            .is_some_and(|row| row.is_heading())
        {
            // A heading always has a row below it, and none has a heading above it.
            let goes_up = direction < 0 && self.index > 0;
            self.index = if goes_up {
                self.index - 1
            } else {
                self.index + 1
            };
        }
        self.selected.replace(self.rows.get(self.index).cloned());
    }

    /// From now on the selection follows the row that it is on.
    pub fn hold_selection(&mut self) {
        if let Some(row) = self.selected() {
            self.followed = Some((row.id(), row.alias()));
        }
    }

    pub fn select(&mut self, id: RowId) {
        self.followed = Some((id, None));
        self.place_selection(self.find_followed().unwrap_or(self.index), 1);
    }

    pub fn select_top(&mut self) {
        self.followed = None;
        self.place_selection(0, 1);
    }

    pub fn move_selection(&mut self, rows: isize) {
        self.place_selection(self.index.saturating_add_signed(rows), rows);
        self.hold_selection();
    }

    /// How many rows it last showed.
    pub fn height(&self) -> u16 {
        self.scroll.area().height
    }

    pub fn contains(&self, position: Position) -> bool {
        self.area.get().contains(position)
    }

    pub fn click(&mut self, position: Position) {
        if let Some(index) = self.scroll.row_at(position) {
            self.place_selection(index, 1);
            self.hold_selection();
        }
    }

    /// How many lines it could fill, if the room inside its frame were that wide.
    pub fn lines_wanted(&self, r: &Renderer, width: u16) -> usize {
        let text_width = usize::from(width - 2);
        let may_run_on = self.content.columns().iter().any(Column::wraps);
        let lines = match self.rows.len() {
            0 => wrap(self.emptiness(r), text_width).len(),
            1..=FEW_ROWS if may_run_on => self.table(r, &self.rows).lines_wanted(width),
            one_each => one_each,
        };
        lines + usize::from(self.content.last_line(r, text_width).is_some())
    }

    pub fn draw(&self, r: &Renderer, area: Rect, look: PaneLook, buffer: &mut Buffer) {
        self.area.set(area);
        if area.is_empty() {
            return;
        }
        let mut inner = self.frame(r, look).draw(area, buffer);
        let margin = Margin::new(1, 0);
        let width = usize::from(inner.width - 2);
        if let Some(line) = self.content.last_line(r, width)
            && inner.height > 1
        {
            inner.height -= 1;
            let place = Rect::new(inner.x, inner.bottom(), inner.width, 1);
            print([line], place.inner(margin), buffer);
        }
        // Otherwise it shows its top, which is what needs attention most.
        let shows_selection = look.focused || self.content.keeps_selection();
        let in_sight = if shows_selection { self.index } else { 0 };
        if in_sight > 0 && self.rows[in_sight - 1].is_heading() {
            self.scroll
                .window(inner, self.rows.len(), Some(in_sight - 1));
        }
        let window = self.scroll.window(inner, self.rows.len(), Some(in_sight));
        if self.rows.is_empty() {
            return print(wrap(self.emptiness(r), width), inner.inner(margin), buffer);
        }
        let mut table = self.table(r, &self.rows[window.clone()]);
        if look.focused {
            table.selected = self.index.checked_sub(window.start);
        }
        if self.content.keeps_selection() {
            let is_current =
                |row: &Rc<dyn Row>| row.place().is_some_and(|it| r.cx.is_current(it.id()));
            table.marked = self.rows[window].iter().position(is_current);
        }
        self.scroll.drew(table.draw(inner, buffer));
        self.scroll.thumb(area.right() - 1, r.theme, buffer);
    }

    fn table<'a>(&self, r: &Renderer<'a>, rows: &[Rc<dyn Row>]) -> Table<'a> {
        Table {
            columns: self.content.columns(),
            rows: rows.iter().map(|row| row.cells(r)).collect(),
            selected: None,
            marked: None,
            theme: r.theme,
        }
    }

    fn emptiness(&self, r: &Renderer) -> Text {
        if self.is_filtered() {
            nothing_but(r, "Nothing matches.", Action::Back, "clears the filter")
        } else {
            self.content.emptiness(r)
        }
    }

    fn frame<'a>(&self, r: &Renderer<'a>, look: PaneLook) -> widgets::Pane<'a> {
        let (name, action) = self.content.name();
        let mut name = r.strong(name);
        if look.focused {
            name = name.patch_style(r.theme.style(Role::Accent));
        }
        let key = r.hint(action).map(|hint| r.muted(hint.key));
        let mut title = vec![spaced(key.into_iter().chain([name]))];
        let count = count_without_headings(&self.rows);
        if self.is_filtered() {
            let filter = r.styled(Role::Key, format!("/{}", self.filter));
            title.push(spaced([filter, r.muted(count.to_string())]));
        }
        let labels = self.content.labels(r);
        title.extend(labels.summary);
        let mut foot = Vec::from_iter(labels.foot);
        if look.focused && count > 1 {
            let number = count_without_headings(&self.rows[..=self.index]);
            foot.push(format!("{number} of {count}"));
        }
        widgets::Pane {
            aside: labels.aside,
            foot: r.dotted(foot.iter().map(|text| r.muted(text))),
            focused: look.focused,
            ..widgets::Pane::new(r.dotted(title), look.boxed, r.theme)
        }
    }
}

/// What an empty pane says, and the key that would change it.
pub fn nothing_but(r: &Renderer, text: &str, action: Action, does: &str) -> Text {
    let mut line = Text::from(r.plain(format!("{text}  ")));
    line.extend(r.advice(action, does));
    line
}

fn count_without_headings(rows: &[Rc<dyn Row>]) -> usize {
    rows.iter().filter(|row| !row.is_heading()).count()
}

fn drop_empty_headings(rows: &mut Rows) {
    rows.dedup_by(|later, earlier| {
        let both = later.is_heading() && earlier.is_heading();
        if both {
            *earlier = later.clone();
        }
        both
    });
    rows.pop_if(|last| last.is_heading());
}
