//! Holds the panes together: the focus, the current checkout, and which key goes where.

use crossterm::event::{MouseButton, MouseEvent, MouseEventKind};
use donedeck_widgets::{self as widgets, print};
use ratatui::buffer::Buffer;
use ratatui::layout::{Margin, Position, Rect};

use super::backlog::BacklogPane;
use super::branches::{self, BranchesPane};
use super::detail::{self, DetailDialog};
use super::done::DonePane;
use super::inbox::InboxPane;
use super::layout::{Layout, Needs, OutputNeed, PaneId};
use super::pane::{Pane, PaneLook};
use super::recent::RecentHistory;
use super::row::RowAction;
use super::{actions, footer, header};
use crate::config::{Action, KeyContext};
use crate::model::CheckoutId;
use crate::tui::dialogs::Notice;
use crate::tui::input::{self, Key};
use crate::tui::render::{Renderer, output};
use crate::tui::screen::{Canvas, Intake, Screen, Shape, Step};
use crate::tui::shared::Context;

pub struct Board {
    inbox: Pane<InboxPane>,
    done: Pane<DonePane>,
    branches: Pane<BranchesPane>,
    backlog: Pane<BacklogPane>,
    history: RecentHistory,
    focus: PaneId,
    zoomed: bool,
    filtering: bool,
    /// The current checkout, as of the last update.
    shown: CheckoutId,
}

/// What Esc does.
#[derive(Clone, Copy)]
enum Back {
    ClearFilter,
    Unzoom,
    StopRun,
    DismissRun,
}

impl Board {
    pub fn new(cx: &Context) -> Self {
        let mut branches = Pane::new(BranchesPane::default());
        branches.select(branches::checkout_row_id(cx.current().id()));
        Self {
            inbox: Pane::new(InboxPane::default()),
            done: Pane::new(DonePane::default()),
            branches,
            backlog: Pane::new(BacklogPane),
            history: RecentHistory::default(),
            focus: PaneId::Questions,
            zoomed: false,
            filtering: false,
            shown: cx.current().id().clone(),
        }
    }

    fn pane(&self, id: PaneId) -> &Pane {
        match id {
            PaneId::Questions => &self.inbox,
            PaneId::Done => &self.done,
            PaneId::Branches => &self.branches,
            PaneId::Backlog => &self.backlog,
        }
    }

    fn focused(&mut self) -> &mut Pane {
        match self.focus {
            PaneId::Questions => &mut self.inbox,
            PaneId::Done => &mut self.done,
            PaneId::Branches => &mut self.branches,
            PaneId::Backlog => &mut self.backlog,
        }
    }

    /// Keeps the selection in Branches and the current checkout the same, whichever has moved.
    fn follow_current(&mut self, cx: &mut Context) {
        let was_switched = !cx.is_current(&self.shown) && cx.find(&self.shown).is_some();
        if was_switched {
            self.branches.clear_filter();
            self.branches
                .select(branches::checkout_row_id(cx.current().id()));
        }
        self.branches.refresh(cx);
        self.branches.hold_selection();
        if let Some(place) = self.branches.selected().and_then(|row| row.place()) {
            cx.make_current(place.id());
        }
        if !cx.is_current(&self.shown) {
            self.shown = cx.current().id().clone();
            self.done.select_top();
        }
    }

    fn act(&mut self, action: Action, cx: &mut Context) -> Step {
        let pane = self.focused();
        if let Some(rows) = input::distance(action, pane.height()) {
            pane.move_selection(rows);
            return Step::Stay;
        }
        match action {
            Action::Questions => self.focus = PaneId::Questions,
            Action::Done => self.focus = PaneId::Done,
            Action::Branches => self.focus = PaneId::Branches,
            Action::Backlog => self.focus = PaneId::Backlog,
            Action::NextPane => self.focus = self.focus.next(),
            Action::PreviousPane => self.focus = self.focus.previous(),
            Action::Filter => self.filtering = true,
            Action::Zoom => self.zoomed = !self.zoomed,
            Action::Back => self.go_back(cx),
            Action::Answer => return self.answer(cx),
            _ => return self.act_on_row(action, cx),
        }
        Step::Stay
    }

    fn act_on_row(&mut self, action: Action, cx: &mut Context) -> Step {
        let pane = self.focused();
        let Some(row) = pane.selected() else {
            return actions::act(action, None, cx);
        };
        match row.action(action, cx) {
            Some(row_action) => {
                pane.invalidate();
                row_action.perform(cx)
            }
            None if matches!(action, Action::Open | Action::Detail) => {
                Step::open(DetailDialog::new(row.id(), pane.watch_selection()))
            }
            None => actions::act(action, Some(&*row), cx),
        }
    }

    fn answer(&self, cx: &mut Context) -> Step {
        let selected = || self.inbox.selected()?.action(Action::Answer, cx);
        match self.answer_of_selected_checkout(cx).or_else(selected) {
            Some(answer) => answer.perform(cx),
            None => {
                let text = "No question is selected, so there is nothing to answer.";
                Step::open(Notice::new("Answer", text))
            }
        }
    }

    /// Answers the first question of the worktree that is selected in Branches.
    fn answer_of_selected_checkout(&self, cx: &Context) -> Option<RowAction> {
        if self.focus != PaneId::Branches {
            return None;
        }
        let selected = self.branches.selected()?.place()?;
        let rows = self.inbox.rows().iter();
        let mut asked_there =
            rows.filter(|row| row.place().is_some_and(|it| it.id() == selected.id()));
        asked_there.find_map(|row| row.action(Action::Answer, cx))
    }

    fn back(&self, cx: &Context) -> Option<Back> {
        if self.pane(self.focus).is_filtered() {
            return Some(Back::ClearFilter);
        }
        if self.zoomed {
            return Some(Back::Unzoom);
        }
        match cx.runs.get(cx.current().id())? {
            log if log.is_running() => Some(Back::StopRun),
            log => log.prominent.then_some(Back::DismissRun),
        }
    }

    fn go_back(&mut self, cx: &mut Context) {
        match (self.back(cx), cx.runs.get_mut(&self.shown)) {
            (Some(Back::ClearFilter), _) => self.focused().clear_filter(),
            (Some(Back::Unzoom), _) => self.zoomed = false,
            (Some(Back::StopRun), Some(log)) => log.stop(),
            (Some(Back::DismissRun), Some(log)) => log.prominent = false,
            _ => {}
        }
    }

    fn key_in_filter(&mut self, key: Key) {
        match key.action {
            Some(Action::Confirm) => self.filtering = false,
            Some(Action::Cancel) => {
                self.filtering = false;
                self.focused().clear_filter();
            }
            Some(Action::Up) => self.focused().move_selection(-1),
            Some(Action::Down) => self.focused().move_selection(1),
            _ => self.focused().edit_filter(|it| _ = input::edit(it, key)),
        }
    }

    fn layout(&self, r: &Renderer, area: Rect, banner: bool) -> Layout {
        let lines = |pane, width| match pane {
            PaneId::Done => DonePane::most_lines(r.cx),
            PaneId::Backlog if BacklogPane::is_folded(r.cx) => 0,
            _ => self.pane(pane).lines_wanted(r, width),
        };
        let output = match r.cx.runs.get(&self.shown) {
            Some(log) if log.prominent => OutputNeed::Always,
            Some(_) => OutputNeed::IfThereIsRoom,
            None => OutputNeed::None,
        };
        let needs = Needs {
            focus: self.focus,
            zoomed: self.zoomed,
            banner,
            output,
            lines: &lines,
        };
        Layout::new(area, &needs)
    }

    fn draw_output(&self, r: &Renderer, layout: &Layout, buffer: &mut Buffer) {
        let Some(log) = r.cx.runs.get(&self.shown) else {
            return;
        };
        let frame = widgets::Pane::new(output::title(r, &self.shown, log), layout.boxed, r.theme);
        let inner = frame.draw(layout.output, buffer).inner(Margin::new(1, 0));
        let lines = output::last_lines(r, log, inner.width.into(), inner.height.into());
        print(lines, inner, buffer);
    }

    fn draw_footer(&self, r: &Renderer, area: Rect, canvas: &mut Canvas) {
        let pane = self.pane(self.focus);
        if self.filtering {
            canvas.cursor = Some(footer::draw_filter(r, pane.filter(), area, canvas.buffer));
            return;
        }
        let back = self.back(r.cx).map(|back| match back {
            Back::ClearFilter => "clear",
            Back::Unzoom => "unzoom",
            Back::StopRun => "stop",
            Back::DismissRun => "dismiss",
        });
        let keys = footer::keys(r, self.focus, pane.selected().as_deref(), back);
        footer::draw_keys(r, keys, area, canvas.buffer);
    }
}

impl Screen for Board {
    fn draw(&self, r: &Renderer, canvas: &mut Canvas) {
        let banner = header::banner(r);
        let layout = self.layout(r, canvas.area, banner.is_some());
        let boxed = layout.boxed;
        let header = header::header(r, layout.header.width.into());
        print([header], layout.header, canvas.buffer);
        print(banner, layout.banner, canvas.buffer);
        for id in PaneId::ALL {
            let focused = id == self.focus;
            let look = PaneLook { focused, boxed };
            self.pane(id).draw(r, layout.pane(id), look, canvas.buffer);
        }
        if !layout.detail.is_empty() {
            // An empty pane has nothing to explain, so the current checkout gets the place.
            let row = self.pane(self.focus).selected();
            let row = row.unwrap_or_else(|| branches::checkout_row(r.cx.current().clone()));
            detail::draw(r, &*row, layout.detail, boxed, canvas.buffer);
        }
        if !layout.output.is_empty() {
            self.draw_output(r, &layout, canvas.buffer);
        }
        self.history.draw(r, layout.history, boxed, canvas.buffer);
        if canvas.on_top {
            self.draw_footer(r, layout.footer, canvas);
        }
    }

    fn key(&mut self, key: Key, cx: &mut Context) -> Step {
        if self.filtering {
            self.key_in_filter(key);
        } else if let Some(own) = cx.config.keys.command(key.chord()).cloned() {
            actions::run_own_command(own, self.focused().selected().as_deref(), cx);
        } else if let Some(action) = key.action {
            return self.act(action, cx);
        }
        Step::Stay
    }

    fn update(&mut self, cx: &mut Context) -> Step {
        self.follow_current(cx);
        self.branches
            .content
            .read_older(cx, self.focus == PaneId::Branches);
        // A workspace can show our own write before the write returns. Until then the inbox
        // cannot tell it from news.
        if !cx.drafts.sending {
            self.inbox.refresh(cx);
            if let Some(asked) = self.inbox.content.take_own_question() {
                self.inbox.select(asked);
            }
        }
        self.done.refresh(cx);
        self.backlog.refresh(cx);
        self.history.update(cx);
        // At launch the rows arrive in any order, and the selection is to stay at the top.
        if cx.is_listed() {
            self.focused().hold_selection();
        }
        Step::Stay
    }

    fn paste(&mut self, text: &str, _: &mut Context) -> bool {
        if self.filtering {
            self.focused().edit_filter(|it| input::insert(it, text));
        }
        self.filtering
    }

    fn mouse(&mut self, mouse: MouseEvent, cx: &mut Context) -> Step {
        let position = Position::new(mouse.column, mouse.row);
        let mut panes = PaneId::ALL.into_iter();
        let Some(under) = panes.find(|&id| self.pane(id).contains(position)) else {
            return Step::Stay;
        };
        let wheel = match mouse.kind {
            MouseEventKind::ScrollDown => Some(1),
            MouseEventKind::ScrollUp => Some(-1),
            MouseEventKind::Down(MouseButton::Left) => None,
            _ => return Step::Stay,
        };
        self.focus = under;
        self.filtering = false;
        cx.toast = None;
        match wheel {
            Some(rows) => self.focused().move_selection(rows),
            None => self.focused().click(position),
        }
        Step::Stay
    }

    fn shape(&self) -> Shape {
        Shape::Full
    }

    fn key_context(&self) -> KeyContext {
        if self.filtering {
            KeyContext::Dialog
        } else {
            KeyContext::Panes
        }
    }

    fn is_typing(&self) -> bool {
        self.filtering
    }

    /// Keys wait for the readings that decide what they mean.
    fn intake(&self, key: Option<Key>, cx: &Context) -> Intake {
        let inbox_is_unread = !cx.is_listed() && cx.workspace().waiting() == 0;
        let must_wait = match key.and_then(|key| key.action) {
            Some(Action::Quit) => false,
            // What follows may be keys, or the command that the verify will ask for.
            Some(Action::Verify) if cx.current().checkout.verify_command.is_pending() => true,
            _ => inbox_is_unread,
        };
        if must_wait {
            Intake::Later
        } else {
            Intake::InTurn
        }
    }
}
