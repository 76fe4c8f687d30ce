//! The stack of screens: events go in, effects and frames come out.

use std::collections::VecDeque;

use crossterm::event::{
    Event as Input, KeyCode, KeyEvent, KeyEventKind, KeyModifiers, MouseEvent, MouseEventKind,
};
use donedeck_widgets::{Role, Scroll, Theme, cut, hang, print, to_ascii};
use ratatui::Frame;
use ratatui::buffer::Buffer;
use ratatui::layout::{Constraint, Margin, Position, Rect, Size};
use ratatui::style::Style;

use super::board::Board;
use super::dialogs::Quit;
use super::input::{Key, distance};
use super::jobs;
use super::render::Renderer;
use super::screen::{Canvas, Intake, OnQuit, Screen, Shape, Step};
use super::shared::{Context, Effect, Routine, Toast, Update};
use crate::config::{Action, Config};
use crate::error::{Error, Result};
use crate::model::{NOTE_LIMIT, Time, Workspace};

const LEAST_SIZE: Size = Size::new(40, 15);
const ROWS_PER_WHEEL_STEP: isize = 3;
const MOST_LINES_OF_A_TOAST: usize = 6;

pub enum Event {
    /// Only time has passed.
    Tick,
    Input(Input),
    Workspace(Workspace),
    Updates(Vec<Update>),
}

pub struct Look {
    pub theme: Theme,
    pub ascii: bool,
}

pub struct App {
    cx: Context,
    /// The board is at the bottom, and stays.
    stack: Vec<Layer>,
    routines: Vec<Box<dyn Routine>>,
    /// Input that the screen on top cannot take yet.
    waiting: VecDeque<Input>,
    /// Whether input is dropped until the next frame.
    awaits_frame: bool,
    alarm: Option<Time>,
}

struct Layer {
    screen: Box<dyn Screen>,
    scroll: Scroll,
}

impl App {
    /// Fails if no repository could be opened.
    pub fn new(config: Config, workspace: Workspace, now: Time) -> Result<Self> {
        let cx = Context::new(config, workspace, now)?;
        let board = Layer::new(Box::new(Board::new(&cx)));
        Ok(Self {
            cx,
            stack: vec![board],
            routines: jobs::routines(),
            waiting: VecDeque::new(),
            awaits_frame: false,
            alarm: None,
        })
    }

    pub(super) fn context(&mut self) -> &mut Context {
        &mut self.cx
    }

    /// When it next needs a [`Tick`](Event::Tick), apart from drawing.
    pub fn alarm(&self) -> Option<Time> {
        self.alarm
    }

    /// Whether keys that are typed before the next frame must not count.
    pub fn awaits_frame(&self) -> bool {
        self.awaits_frame
    }

    /// For the terminal's window or tab.
    pub fn title(&self) -> String {
        let workspace = self.cx.workspace();
        let names = Vec::from_iter(workspace.repos.iter().map(|repo| repo.name.as_str()));
        let title = format!("{} - donedeck", names.join(", "));
        match workspace.waiting() {
            0 => title,
            waiting => format!("({waiting}) {title}"),
        }
    }

    pub fn handle(&mut self, now: Time, event: Event) -> Vec<Effect> {
        self.cx.now = now;
        match event {
            Event::Tick => {}
            Event::Input(input) => self.receive(input),
            Event::Workspace(workspace) => self.cx.set_workspace(workspace),
            Event::Updates(updates) => {
                for update in updates {
                    update.apply(&mut self.cx);
                }
            }
        }
        self.update();
        while let Some(input) = self.next_input() {
            self.deliver(input);
            self.update();
        }
        self.cx.take_effects()
    }

    fn update(&mut self) {
        let mut at = 0;
        while let Some(layer) = self.stack.get_mut(at) {
            match layer.screen.update(&mut self.cx) {
                Step::Close => drop(self.stack.remove(at)),
                Step::Replace(screen) => *layer = Layer::new(screen),
                step => {
                    at += 1;
                    self.follow(step);
                }
            }
        }
        for routine in &mut self.routines {
            routine.update(&mut self.cx);
        }
        self.alarm = self.cx.take_alarm();
        if self.cx.take_refusal_of_typed_ahead() {
            self.waiting.clear();
            self.awaits_frame = true;
        }
    }

    fn receive(&mut self, input: Input) {
        let key = match input {
            Input::Key(event) if event.kind != KeyEventKind::Release => Some(self.key_of(event)),
            Input::Paste(_) | Input::Mouse(_) => None,
            _ => return,
        };
        // The way out never waits, but a `q` may be a letter of an answer.
        if key.is_some_and(is_interrupt) {
            self.waiting.clear();
            self.cx.toast = None;
            return self.quit();
        }
        if self.awaits_frame {
            return;
        }
        if self.top().screen.intake(key, &self.cx) == Intake::Instead {
            self.waiting.clear();
        }
        self.waiting.push_back(input);
    }

    fn next_input(&mut self) -> Option<Input> {
        let key = match self.waiting.front()? {
            Input::Key(event) => Some(self.key_of(*event)),
            _ => None,
        };
        if self.top().screen.intake(key, &self.cx) == Intake::Later {
            return None;
        }
        self.waiting.pop_front()
    }

    fn key_of(&self, event: KeyEvent) -> Key {
        let screen = &self.top().screen;
        let mut key = Key::new(event, &self.cx.config.keys, screen.key_context());
        if screen.is_typing() && key.types() {
            key.action = None;
        }
        key
    }

    fn deliver(&mut self, input: Input) {
        match input {
            Input::Key(event) => self.key(self.key_of(event)),
            Input::Paste(text) => self.paste(&text),
            Input::Mouse(mouse) => self.mouse(mouse),
            _ => {}
        }
    }

    fn key(&mut self, key: Key) {
        self.cx.toast = None;
        match key.action {
            Some(Action::Suspend) => return self.cx.request(Effect::Suspend),
            Some(Action::Redraw) => return self.cx.request(Effect::Redraw),
            None if self.is_esc_and_a_key(key) => {
                let modifiers = key.event.modifiers - KeyModifiers::ALT;
                let second = KeyEvent::new(key.event.code, modifiers);
                self.waiting.push_front(Input::Key(second));
                return self.waiting.push_front(Input::Key(KeyCode::Esc.into()));
            }
            _ => {}
        }
        let (layer, cx) = self.top_and_context();
        match (layer.screen.key(key, cx), key.action) {
            (Step::Unhandled, Some(Action::Cancel)) => self.follow(Step::Close),
            (Step::Unhandled, Some(action)) => {
                if let Some(rows) = distance(action, layer.scroll.area().height) {
                    layer.scroll.by(rows);
                }
            }
            (step, _) => self.follow(step),
        }
    }

    /// An Esc and the key after it can arrive in one read, which looks like Alt.
    fn is_esc_and_a_key(&self, key: Key) -> bool {
        key.event.modifiers.contains(KeyModifiers::ALT)
            && !self.top().screen.is_typing()
            && self.cx.config.keys.command(key.chord()).is_none()
    }

    fn paste(&mut self, text: &str) {
        if text.len() as u64 > NOTE_LIMIT {
            let error = Error::usage("the paste is larger than 1 MiB, which no field takes");
            return self.cx.complain(error);
        }
        // Terminals send a line break in a paste as a carriage return.
        let text = text.replace("\r\n", "\n").replace('\r', "\n");
        let (layer, cx) = self.top_and_context();
        if !layer.screen.paste(&text, cx) {
            let refusal = "Pasted text needs a field to go into, so nothing was done";
            cx.say(Role::Caution, refusal);
        }
    }

    fn mouse(&mut self, mouse: MouseEvent) {
        let (layer, cx) = self.top_and_context();
        match (layer.screen.mouse(mouse, cx), mouse.kind) {
            (Step::Unhandled, MouseEventKind::ScrollDown) => layer.scroll.by(ROWS_PER_WHEEL_STEP),
            (Step::Unhandled, MouseEventKind::ScrollUp) => layer.scroll.by(-ROWS_PER_WHEEL_STEP),
            (step, _) => self.follow(step),
        }
    }

    fn follow(&mut self, step: Step) {
        match step {
            Step::Stay | Step::Unhandled => {}
            Step::Close => self.stack.truncate((self.stack.len() - 1).max(1)),
            Step::Open(screen) => self.stack.push(Layer::new(screen)),
            Step::Replace(screen) => {
                self.follow(Step::Close);
                self.follow(Step::Open(screen));
            }
            Step::Quit => self.quit(),
        }
    }

    fn quit(&mut self) {
        match self.top().screen.on_quit() {
            OnQuit::Refuse(why) => self.cx.say(Role::Caution, why),
            OnQuit::AskIfNeeded if Quit::is_needed(&self.cx) => {
                self.stack.truncate(self.lowest_visible() + 1);
                self.follow(Step::open(Quit::new(&self.cx)));
            }
            OnQuit::AskIfNeeded | OnQuit::Leave => self.cx.request(Effect::Quit),
        }
    }

    fn top(&self) -> &Layer {
        self.stack.last().expect("the board stays")
    }

    fn top_and_context(&mut self) -> (&mut Layer, &mut Context) {
        let top = self.stack.last_mut().expect("the board stays");
        (top, &mut self.cx)
    }

    fn lowest_visible(&self) -> usize {
        let is_full = |layer: &Layer| layer.screen.shape() == Shape::Full;
        self.stack.iter().rposition(is_full).unwrap_or(0)
    }

    /// Returns the next moment at which the same state would look different, if there is one.
    pub fn draw(&mut self, now: Time, look: &Look, frame: &mut Frame) -> Option<Time> {
        self.cx.now = now;
        let r = Renderer::new(&self.cx, &look.theme);
        let area = frame.area();
        let buffer = frame.buffer_mut();
        let background = look.theme.style(Role::Text);
        if background != Style::new() {
            buffer.set_style(area, background);
        }
        let mut cursor = None;
        if area.width >= LEAST_SIZE.width && area.height >= LEAST_SIZE.height {
            cursor = self.draw_stack(&r, area, buffer);
            draw_toast(&r, area, buffer);
            self.awaits_frame = false;
        } else {
            draw_too_small(&r, area, buffer);
        }
        if look.ascii {
            to_ascii(buffer);
        }
        if let Some(cursor) = cursor {
            frame.set_cursor_position(cursor);
        }
        r.next_change()
    }

    fn draw_stack(&self, r: &Renderer, area: Rect, buffer: &mut Buffer) -> Option<Position> {
        let mut cursor = None;
        for (at, layer) in self.stack.iter().enumerate().skip(self.lowest_visible()) {
            let mut canvas = Canvas {
                area,
                buffer,
                on_top: at + 1 == self.stack.len(),
                cursor: None,
                scroll: &layer.scroll,
            };
            layer.screen.draw(r, &mut canvas);
            cursor = canvas.cursor;
        }
        cursor
    }
}

impl Layer {
    fn new(screen: Box<dyn Screen>) -> Self {
        let scroll = match screen.shape() {
            Shape::Log => Scroll::at_end(),
            Shape::Full | Shape::Dialog => Scroll::default(),
        };
        Self { screen, scroll }
    }
}

/// Whether a key for quitting, such as Ctrl-c, can mean nothing else where it was pressed.
fn is_interrupt(key: Key) -> bool {
    key.action == Some(Action::Quit) && !key.types()
}

/// Covers the last line, and as many above it as an error needs.
fn draw_toast(r: &Renderer, screen: Rect, buffer: &mut Buffer) {
    let width = usize::from(screen.width - 2);
    let mut lines = match &r.cx.toast {
        Some(Toast::Error(error)) => r.error(error, width),
        Some(Toast::Passing { role, text, until }) if r.cx.now < *until => {
            r.changes_at(*until);
            let mark = r.styled(*role, if *role == Role::Good { "✓ " } else { "› " });
            hang(mark, cut(r.styled(*role, text).into(), 2 * width), width)
        }
        _ => return,
    };
    lines.truncate(MOST_LINES_OF_A_TOAST);
    let height = lines.len() as u16;
    let area = Rect {
        y: screen.bottom() - height,
        height,
        ..screen
    };
    r.theme.clear(area, buffer);
    print(lines, area.inner(Margin::new(1, 0)), buffer);
}

fn draw_too_small(r: &Renderer, area: Rect, buffer: &mut Buffer) {
    let waiting = format!("{} waiting", r.cx.workspace().waiting());
    let needs = format!("Too small: needs {LEAST_SIZE}, has {}", area.as_size());
    let mut lines = vec![r.strong(waiting).into()];
    lines.extend(r.paragraph(Role::Muted, needs, area.width.into()));
    let middle = area.centered_vertically(Constraint::Length(lines.len() as u16));
    for (line, row) in lines.into_iter().zip(middle.rows()) {
        let place = row.centered_horizontally(Constraint::Length(line.width() as u16));
        print([line], place, buffer);
    }
}
