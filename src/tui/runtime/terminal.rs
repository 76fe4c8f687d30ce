//! The terminal: taking it, drawing on it, and giving it back as it was.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::mem::ManuallyDrop;
use std::os::fd::AsFd;
use std::sync::atomic::{AtomicBool, Ordering};
use std::{env, panic};

use crossterm::clipboard::CopyToClipboard;
use crossterm::event::{DisableBracketedPaste, EnableBracketedPaste};
use crossterm::style::{Print, ResetColor};
use crossterm::terminal::{
    BeginSynchronizedUpdate, EndSynchronizedUpdate, EnterAlternateScreen, LeaveAlternateScreen,
    SetTitle, disable_raw_mode, enable_raw_mode,
};
use crossterm::{cursor, execute, queue};
use ratatui::Frame;
use ratatui::backend::CrosstermBackend;
use rustix::io::ioctl_fionread;

use super::keyboard::{self, Keyboard, Message, Post};
use crate::text::harmless;

// crossterm's mouse mode also reports every movement, which would wake an idle cockpit.
const CLICKS_ON: &str = "\x1b[?1000h\x1b[?1006h";
const CLICKS_OFF: &str = "\x1b[?1006l\x1b[?1000l";
const PUSH_TITLE: &str = "\x1b[22;0t";
const POP_TITLE: &str = "\x1b[23;0t";
const MOST_CHARACTERS_OF_A_NOTICE: usize = 200;

/// Whether the terminal is in our modes. The panic hook has no other way to know.
static TAKEN: AtomicBool = AtomicBool::new(false);

pub struct Terminal {
    /// Its destructor prints to stderr when the terminal is gone, and so panics.
    inner: ManuallyDrop<ratatui::Terminal<CrosstermBackend<BufWriter<File>>>>,
    /// `None` while another program has the terminal.
    keyboard: Option<Keyboard>,
    title: String,
    mouse: bool,
    post: Post,
}

impl Terminal {
    pub fn open(mouse: bool, post: Post) -> io::Result<Self> {
        keyboard::attach_stdin()?;
        let (report, alarm) = (panic::take_hook(), post.clone());
        panic::set_hook(Box::new(move |info| {
            restore();
            report(info);
            alarm.send(Message::Panicked).ok();
        }));
        let terminal = ratatui::Terminal::new(CrosstermBackend::new(output()?))?;
        let mut screen = Self {
            inner: ManuallyDrop::new(terminal),
            keyboard: None,
            title: String::new(),
            mouse,
            post,
        };
        screen.take().inspect_err(|_| restore())?;
        Ok(screen)
    }

    pub fn is_ours(&self) -> bool {
        self.keyboard.is_some()
    }

    pub fn has_unread_input(&self) -> bool {
        self.is_ours() && ioctl_fionread(io::stdin()).is_ok_and(|bytes| bytes > 0)
    }

    pub fn take(&mut self) -> io::Result<()> {
        enable_raw_mode()?;
        TAKEN.store(true, Ordering::SeqCst);
        let clicks = if self.mouse { CLICKS_ON } else { "" };
        queue!(
            self.inner.backend_mut(),
            EnterAlternateScreen,
            EnableBracketedPaste,
            Print(PUSH_TITLE),
            Print(clicks)
        )?;
        self.title.clear();
        self.keyboard = Some(Keyboard::start(self.post.clone())?);
        self.forget()
    }

    pub fn release(&mut self) {
        if let Some(keyboard) = self.keyboard.take() {
            keyboard.stop();
        }
        self.inner.backend_mut().flush().ok();
        restore();
    }

    /// Makes the next frame draw every cell. `Terminal::clear` would ask for the cursor's place and wait.
    pub fn forget(&mut self) -> io::Result<()> {
        if !self.is_ours() {
            return Ok(());
        }
        let size = self.inner.size()?;
        self.inner.resize(size.into())
    }

    pub fn draw(&mut self, title: String, view: impl FnOnce(&mut Frame)) -> io::Result<()> {
        if !TAKEN.load(Ordering::SeqCst) {
            return Ok(());
        }
        if title != self.title {
            queue!(self.inner.backend_mut(), SetTitle(harmless(&title)))?;
            self.title = title;
        }
        queue!(self.inner.backend_mut(), BeginSynchronizedUpdate)?;
        self.inner.draw(view)?;
        execute!(self.inner.backend_mut(), EndSynchronizedUpdate)
    }

    pub fn copy(&mut self, text: &str) -> io::Result<()> {
        execute!(
            self.inner.backend_mut(),
            CopyToClipboard::to_clipboard_from(text)
        )
    }

    pub fn ring(&mut self) -> io::Result<()> {
        execute!(self.inner.backend_mut(), Print('\x07'))
    }

    /// A desktop notice, in the one of the two dialects that this terminal is likely to speak.
    pub fn notify(&mut self, text: &str) -> io::Result<()> {
        let text: String = harmless(text)
            .replace(';', ",")
            .chars()
            .take(MOST_CHARACTERS_OF_A_NOTICE)
            .collect();
        let term = env::var("TERM").unwrap_or_default();
        let titled = term.starts_with("foot")
            || term.starts_with("rxvt")
            || env::var_os("VTE_VERSION").is_some();
        let mut notice = format!(
            "\x1b]{}{text}\x07",
            if titled {
                "777;notify;donedeck;"
            } else {
                "9;donedeck: "
            }
        );
        if env::var_os("TMUX").is_some() {
            notice = format!("\x1bPtmux;\x1b{notice}\x1b\\");
        }
        execute!(self.inner.backend_mut(), Print(notice))
    }
}

/// Not `io::stdout`, where what a vanished terminal refused would stay buffered and fail the exit.
fn output() -> io::Result<BufWriter<File>> {
    Ok(BufWriter::with_capacity(
        1 << 16,
        io::stdout().as_fd().try_clone_to_owned()?.into(),
    ))
}

/// Undoes [`Terminal::take`], once. A terminal that has gone needs nothing, so errors are of no interest.
pub fn restore() {
    if TAKEN.swap(false, Ordering::SeqCst)
        && let Ok(mut out) = output()
    {
        queue!(
            out,
            EndSynchronizedUpdate,
            Print(CLICKS_OFF),
            Print(POP_TITLE),
            DisableBracketedPaste
        )
        .ok();
        execute!(out, ResetColor, LeaveAlternateScreen, cursor::Show).ok();
        disable_raw_mode().ok();
    }
}
