//! The loop that joins the terminal, the watcher and the workers to the state. It sleeps until one of them speaks.

mod effects;
mod keyboard;
mod programs;
mod screen;
mod signals;
mod stash;
mod work;

use std::path::Path;
use std::time::Duration;

use chrono::Utc;
use tokio::sync::{mpsc, watch};
use tokio::time::{Instant, sleep_until};

use self::screen::Screen;
use self::signals::{Signal, Signals};
use self::stash::Stash;
use super::{Effect, Event, Look, State, update, view};
use crate::config::Config;
use crate::error::{Doing, Error, Result};
use crate::live::{self, Live};
use crate::model::{Snapshot, Time};
use crate::ops::{Checkout, Stop};

/// The least time between two frames that no key asked for.
const FRAME: Duration = Duration::from_millis(16);
/// A command that prints faster than this many lines can be taken in has to wait, so memory stays flat.
const OUTPUT_BACKLOG: usize = 256;

#[derive(Clone, Debug, Default)]
pub struct Options {
    pub theme: Option<String>,
    pub ascii: bool,
    pub since: Option<String>,
}

/// What other threads tell the loop.
enum Message {
    Event(Box<Event>),
    /// A program that had the terminal has ended.
    Returned(Option<Box<Event>>),
    TerminalGone,
    Panicked,
}

type Post = mpsc::UnboundedSender<Message>;

/// A running watcher and the newest snapshot that it published.
struct Feed {
    live: Live,
    newest: watch::Receiver<Option<Snapshot>>,
}

struct Cockpit {
    state: State,
    look: Look,
    config: Config,
    since: Option<String>,
    screen: Screen,
    feed: Feed,
    stash: Stash,
    stop: Stop,
    post: Post,
    output: mpsc::Sender<Event>,
    /// When to draw, while the screen is behind the state.
    draw_at: Option<Instant>,
    drawn_at: Instant,
    changes_at: Option<Time>,
    forge_due: Option<Instant>,
    ending: bool,
}

/// Runs the cockpit on the checkout that holds `dir`, until the person quits or the terminal goes away.
pub fn run(dir: &Path, options: Options) -> Result<()> {
    let config = Config::load()?;
    let look = Look {
        theme: config.theme(options.theme.as_deref())?,
        ascii: options.ascii || config.ascii,
    };
    let checkout = Checkout::open(dir)?;
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()
        .doing("start the event loop")?;
    runtime.block_on(async {
        let signals = Signals::listen().doing("listen for signals")?;
        let feed = Feed::start(dir, options.since.clone())?;
        let (post, inbox) = mpsc::unbounded_channel();
        let (output, printed) = mpsc::channel(OUTPUT_BACKLOG);
        let screen = Screen::open(config.mouse, post.clone()).doing("use the terminal")?;
        let mut state = State::new(config.keys.clone());
        let (stash, unread) = Stash::open(checkout.common(), &mut state.drafts);
        drop(checkout);
        let now = Instant::now();
        let mut cockpit = Cockpit {
            forge_due: config.refresh.map(|_| now),
            state,
            look,
            config,
            since: options.since,
            screen,
            feed,
            stash,
            stop: Stop::default(),
            post,
            output,
            draw_at: Some(now),
            drawn_at: now - FRAME,
            changes_at: None,
            ending: false,
        };
        unread
            .into_iter()
            .for_each(|error| cockpit.handle(Event::Failed(error)));
        cockpit.drive(signals, inbox, printed).await
    })
}

impl Feed {
    fn start(dir: &Path, since: Option<String>) -> Result<Self> {
        let (publish, newest) = watch::channel(None);
        let options = live::Options {
            since,
            visits: true,
        };
        let live = Live::start(dir, options, move |snapshot| {
            drop(publish.send_replace(Some(snapshot)))
        })?;
        Ok(Self { live, newest })
    }
}

impl Cockpit {
    async fn drive(
        &mut self,
        mut signals: Signals,
        mut inbox: mpsc::UnboundedReceiver<Message>,
        mut printed: mpsc::Receiver<Event>,
    ) -> Result<()> {
        let mut lines = Vec::new();
        while !self.ending {
            // A frame that cannot be written means that the terminal has gone.
            if inbox.is_empty()
                && self.draw_at.is_some_and(|due| due <= Instant::now())
                && self.draw().is_err()
            {
                break;
            }
            let alarm = self.alarm();
            tokio::select! {
                biased;
                signal = signals.next() => self.signalled(signal),
                Some(message) = inbox.recv() => self.receive(message)?,
                changed = self.feed.newest.changed() => {
                    changed.doing("go on watching the repository")?;
                    let snapshot = self.feed.newest.borrow_and_update().clone();
                    snapshot.into_iter().for_each(|snapshot| self.handle(Event::Snapshot(snapshot.into())));
                }
                _ = printed.recv_many(&mut lines, OUTPUT_BACKLOG) => lines.drain(..).for_each(|line| self.handle(line)),
                () = sleep_until(alarm.unwrap_or_else(Instant::now)), if alarm.is_some() => self.wake(),
            }
        }
        Ok(())
    }

    /// The next moment at which there is something to do unasked.
    fn alarm(&self) -> Option<Instant> {
        let change = self
            .changes_at
            .map(|at| Instant::now() + (at - Utc::now()).to_std().unwrap_or_default());
        [self.draw_at.or(change), self.forge_due]
            .into_iter()
            .flatten()
            .min()
    }

    fn wake(&mut self) {
        if self
            .forge_due
            .take_if(|due| *due <= Instant::now())
            .is_some()
        {
            self.handle(Event::ForgeDue);
        }
        self.draw_soon();
    }

    fn signalled(&mut self, signal: Signal) {
        match signal {
            // Ctrl-c while an editor has the terminal is meant for the editor.
            Signal::Interrupt if !self.screen.is_ours() => {}
            Signal::Interrupt | Signal::End => self.ending = true,
            Signal::Resized | Signal::Continued => self.perform(Effect::Redraw),
        }
    }

    fn receive(&mut self, message: Message) -> Result<()> {
        match message {
            Message::Event(event) => {
                if matches!(*event, Event::ForgeDone(_)) {
                    self.forge_due = self
                        .config
                        .refresh
                        .map(|interval| Instant::now() + interval);
                }
                self.handle(*event);
            }
            Message::Returned(event) => {
                self.ending |= self.screen.take().is_err();
                event.into_iter().for_each(|event| self.handle(*event));
            }
            Message::TerminalGone => self.ending = true,
            Message::Panicked => {
                return Err(Error::internal(
                    "the cockpit stopped after an internal error",
                ));
            }
        }
        self.draw_at = Some(Instant::now());
        Ok(())
    }

    fn handle(&mut self, event: Event) {
        update(&mut self.state, Event::Clock(Utc::now()));
        for effect in update(&mut self.state, event) {
            self.perform(effect);
        }
        self.draw_soon();
    }

    fn draw_soon(&mut self) {
        self.draw_at.get_or_insert(self.drawn_at + FRAME);
    }

    fn draw(&mut self) -> std::io::Result<()> {
        update(&mut self.state, Event::Clock(Utc::now()));
        (self.draw_at, self.changes_at) = (None, None);
        self.screen.draw(self.state.title(), |frame| {
            self.changes_at = view(&self.state, &self.look, frame)
        })?;
        // The frame that only says "reading" must not hold back the first one with questions.
        if self.state.snapshot.is_some() {
            self.drawn_at = Instant::now();
        }
        Ok(())
    }
}

/// Runs on every way out, a panic included.
impl Drop for Cockpit {
    fn drop(&mut self) {
        self.stop.stop();
        screen::restore();
        self.stash.keep(&self.state.drafts);
    }
}
