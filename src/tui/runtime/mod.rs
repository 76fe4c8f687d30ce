//! The loop that joins the terminal, the engine and the jobs to the screens. It sleeps until one
//! of them speaks.

mod keyboard;
mod signals;
mod stash;
mod terminal;

use std::path::PathBuf;
use std::thread;
use std::time::Duration;

use chrono::Utc;
use rustix::process::kill_current_process_group;
use tokio::sync::{mpsc, watch};
use tokio::time::{Instant, sleep_until};

use self::keyboard::{Message, Post};
use self::signals::{Signal, Signals};
use self::stash::Stash;
use self::terminal::Terminal;
use super::app::{App, Event, Look};
use super::shared::{Effect, Job, Outbox, Update};
use crate::config::Config;
use crate::engine::{Engine, Query};
use crate::error::{Doing, Error, Result};
use crate::model::{Time, Workspace};
use crate::ops::setup;
use crate::roster::{Attendance, Roster};

/// The time between two frames that no key asked for, while changes keep coming.
const FRAME: Duration = Duration::from_millis(16);
/// After a pause, this many more follow the first at once. One change is often read in several steps.
const EXTRA_FRAMES: u32 = 15;
/// A command that prints faster than this many lines can be taken in has to wait, so memory stays
/// flat.
const MOST_WAITING_UPDATES: usize = 256;

#[derive(Clone, Debug, Default)]
pub struct Options {
    pub theme: Option<String>,
    pub ascii: bool,
    pub since: Option<String>,
}

struct Cockpit {
    app: App,
    look: Look,
    terminal: Terminal,
    engine: Engine,
    stash: Stash,
    post: Post,
    updates: mpsc::Sender<Update>,
    pace: Pace,
    ending: bool,
}

struct Pace {
    /// When to draw, while the screen is behind.
    draw_at: Option<Instant>,
    /// When the frames so far would have been through, had each taken its time.
    booked_until: Instant,
    /// When the last frame is out of date by itself.
    changes_at: Option<Time>,
    /// Input that was read before this was typed at a screen that the person had not seen.
    seen_from: Instant,
}

struct Sources {
    signals: Signals,
    messages: mpsc::UnboundedReceiver<Message>,
    workspaces: watch::Receiver<Option<Workspace>>,
    updates: mpsc::Receiver<Update>,
}

/// Runs the cockpit on the repositories that hold `dirs`, until the person quits or the terminal
/// goes away.
pub fn run(dirs: &[PathBuf], options: Options) -> Result<()> {
    let config = Config::load()?;
    let look = Look {
        theme: config.theme(options.theme.as_deref())?,
        ascii: options.ascii || config.ascii,
    };
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()
        .doing("start the event loop")?;
    runtime.block_on(async {
        let signals = Signals::listen().doing("listen for signals")?;
        let (publish, mut workspaces) = watch::channel(None);
        let engine = Engine::live(dirs, Query::everything(options.since), move |workspace| {
            publish.send_replace(Some(workspace));
        })?;
        let first = workspaces.borrow_and_update().clone();
        let first = first.expect("the engine publishes before it returns");
        let _attendance = attend(&first);
        let mouse = config.mouse;
        let app = App::new(config, first, Utc::now())?;

        let (post, messages) = mpsc::unbounded_channel();
        let (updates, updated) = mpsc::channel(MOST_WAITING_UPDATES);
        let now = Instant::now();
        let mut cockpit = Cockpit {
            app,
            look,
            terminal: Terminal::open(mouse, post.clone()).doing("use the terminal")?,
            engine,
            stash: Stash::default(),
            post,
            updates,
            pace: Pace {
                draw_at: Some(now),
                booked_until: now,
                changes_at: None,
                seen_from: now,
            },
            ending: false,
        };
        cockpit.app.context().statuses = cockpit.engine.statuses();
        cockpit.app.context().agents_unconnected = !setup::is_any_connected();
        cockpit.stash.adopt(cockpit.app.context());
        cockpit.handle(Event::Tick);
        let sources = Sources {
            signals,
            messages,
            workspaces,
            updates: updated,
        };
        cockpit.drive(sources).await
    })
}

/// Lets the hooks of these repositories hold a prompt that only a cockpit would show. Where that
/// fails, they leave such prompts to their agents.
fn attend(workspace: &Workspace) -> Vec<Attendance> {
    let attend = |common| Roster::of_person()?.attend(common);
    workspace
        .repos
        .iter()
        .filter_map(|repo| attend(&repo.common).ok())
        .collect()
}

impl Cockpit {
    async fn drive(&mut self, mut sources: Sources) -> Result<()> {
        let mut batch = Vec::new();
        while !self.ending {
            let is_due = self.pace.draw_at.is_some_and(|due| due <= Instant::now());
            // Input that is read only after the frame would pass for an answer to it.
            let is_typed_ahead = self.app.awaits_frame() && self.terminal.has_unread_input();
            // A frame that cannot be written means that the terminal has gone.
            if is_due && !is_typed_ahead && sources.messages.is_empty() && self.draw().is_err() {
                break;
            }
            let alarm = self.alarm();
            tokio::select! {
                biased;
                signal = sources.signals.next() => self.signalled(signal),
                Some(message) = sources.messages.recv() => self.receive(message, &mut sources).await?,
                changed = sources.workspaces.changed() => {
                    changed.doing("go on watching the repository")?;
                    self.take_workspace(&mut sources);
                }
                _ = sources.updates.recv_many(&mut batch, MOST_WAITING_UPDATES) => {
                    self.handle(Event::Updates(std::mem::take(&mut batch)));
                }
                () = sleep_until(alarm.unwrap_or_else(Instant::now)), if alarm.is_some() => {
                    self.handle(Event::Tick);
                }
            }
        }
        Ok(())
    }

    /// The next moment at which there is something to do unasked.
    fn alarm(&self) -> Option<Instant> {
        let next = self
            .pace
            .changes_at
            .into_iter()
            .chain(self.app.alarm())
            .min();
        let wait = next.map(|time| (time - Utc::now()).to_std().unwrap_or_default());
        self.pace.draw_at.or(wait.map(|wait| Instant::now() + wait))
    }

    fn signalled(&mut self, signal: Signal) {
        match signal {
            // Ctrl-c while another program has the terminal is meant for that program.
            Signal::Interrupt if !self.terminal.is_ours() => {}
            Signal::Interrupt | Signal::End => self.ending = true,
            Signal::Resized | Signal::Continued => self.perform(Effect::Redraw),
        }
    }

    async fn receive(&mut self, message: Message, sources: &mut Sources) -> Result<()> {
        match message {
            Message::Input(_, read_at) if read_at < self.pace.seen_from => {}
            Message::Input(input, _) => self.handle(Event::Input(input)),
            Message::Returned => {
                sources.signals.forget_interrupts().await;
                self.ending |= self.terminal.take().is_err();
                // The program's result comes before any key that follows it.
                let mut updates = Vec::new();
                for _ in 0..sources.updates.len() {
                    updates.extend(sources.updates.try_recv());
                }
                self.handle(Event::Updates(updates));
            }
            Message::TerminalGone => self.ending = true,
            Message::Panicked => {
                let message = "the cockpit stopped after an internal error";
                return Err(Error::internal(message));
            }
        }
        self.pace.draw_at = Some(Instant::now());
        Ok(())
    }

    fn take_workspace(&mut self, sources: &mut Sources) {
        let Some(workspace) = sources.workspaces.borrow_and_update().clone() else {
            return;
        };
        let was_listed = self.app.context().is_listed();
        self.handle(Event::Workspace(workspace));
        if self.stash.adopt(self.app.context()) {
            self.handle(Event::Tick);
        }
        // A frame that only said "reading" must not hold back the first one with questions.
        if !was_listed {
            self.pace.draw_at = Some(Instant::now());
        }
    }

    fn handle(&mut self, event: Event) {
        for effect in self.app.handle(Utc::now(), event) {
            self.perform(effect);
        }
        self.draw_soon();
    }

    fn perform(&mut self, effect: Effect) {
        let done = match effect {
            Effect::Quit => return self.ending = true,
            Effect::DrawAtOnce => return self.pace.draw_at = Some(Instant::now()),
            Effect::Reread => return self.engine.reread(),
            Effect::ReadOlderBranches => return self.engine.read_older_branches(),
            Effect::PutInView(checkout) => return self.engine.put_in_view(checkout),
            Effect::Spawn(job) => return self.spawn(job, None),
            // The loop goes on without the terminal, so runs and signals are still served.
            Effect::Lend(job) => {
                self.terminal.release();
                return self.spawn(job, Some(Message::Returned));
            }
            Effect::Suspend => self.suspend(),
            Effect::Redraw => {
                self.draw_soon();
                self.terminal.forget()
            }
            Effect::Copy(text) => self.terminal.copy(&text),
            Effect::Notify(text) => self.notify(&text),
        };
        self.ending |= done.is_err();
    }

    fn spawn(&self, job: Job, afterwards: Option<Message>) {
        let (updates, post) = (self.updates.clone(), self.post.clone());
        thread::spawn(move || {
            job.run(&Outbox::new(move |it| drop(updates.blocking_send(it))));
            if let Some(message) = afterwards {
                post.send(message).ok();
            }
        });
    }

    fn suspend(&mut self) -> std::io::Result<()> {
        self.terminal.release();
        let stopped = kill_current_process_group(rustix::process::Signal::TSTP);
        self.app.context().report(stopped.doing("suspend"));
        self.terminal.take()
    }

    fn notify(&mut self, text: &str) -> std::io::Result<()> {
        let config = &self.app.context().config;
        if config.bell {
            self.terminal.ring()?;
        }
        if config.notices {
            self.terminal.notify(text)?;
        }
        Ok(())
    }

    fn draw_soon(&mut self) {
        let earliest = self.pace.booked_until - FRAME * EXTRA_FRAMES;
        self.pace.draw_at.get_or_insert(earliest);
    }

    fn draw(&mut self) -> std::io::Result<()> {
        // Whatever the screen shows as typed is on the disk already.
        self.stash.save(self.app.context());
        let Self { app, pace, .. } = self;
        pace.draw_at = None;
        pace.changes_at = None;
        self.terminal.draw(app.title(), |frame| {
            let was_awaited = app.awaits_frame();
            pace.changes_at = app.draw(Utc::now(), &self.look, frame);
            if was_awaited {
                pace.seen_from = Instant::now();
            }
        })?;
        // Keys are drawn at once however many come, and must not book the time after them.
        let now = Instant::now();
        pace.booked_until = pace.booked_until.clamp(now, now + FRAME * EXTRA_FRAMES) + FRAME;
        Ok(())
    }
}

/// Runs on every way out, a panic included.
impl Drop for Cockpit {
    fn drop(&mut self) {
        terminal::restore();
        self.stash.close(&self.app.context().drafts);
    }
}
