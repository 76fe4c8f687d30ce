//! A program in a real pseudo-terminal, and the screen that a terminal would show for it.

use std::io::{Read, Write};
use std::process::Command;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use portable_pty::{Child, CommandBuilder, MasterPty, PtySize, native_pty_system};
use rustix::process::{Pid, Signal, kill_process};

use super::{Repo, eventually};

pub struct Pty {
    child: Box<dyn Child + Send + Sync>,
    /// `None` after a hang-up.
    line: Option<Line>,
    shown: Arc<Mutex<Shown>>,
    modes_before: String,
}

struct Line {
    master: Box<dyn MasterPty + Send>,
    keys: Box<dyn Write + Send>,
    reader: JoinHandle<()>,
    closing: Arc<AtomicBool>,
}

struct Shown {
    terminal: vt100::Parser,
    bytes: Vec<u8>,
}

impl Repo {
    /// The cockpit on this checkout at 120x36, once it has read everything.
    #[track_caller]
    pub fn cockpit(&self) -> Pty {
        let mut pty = Pty::spawn(&self.command([""; 0]), (120, 36));
        pty.is_ready();
        pty
    }
}

impl Pty {
    /// Takes the program, its arguments, its folder and its environment from `command`.
    pub fn spawn(command: &Command, (columns, rows): (u16, u16)) -> Self {
        let mut program = CommandBuilder::new(command.get_program());
        program.args(command.get_args());
        program.cwd(command.get_current_dir().expect("the command has a folder"));
        program.env_clear();
        program.env("TERM", "xterm-256color");
        command
            .get_envs()
            .filter_map(|(name, value)| Some((name, value?)))
            .for_each(|(n, v)| program.env(n, v));

        let pair = native_pty_system().openpty(size(columns, rows)).unwrap();
        let modes_before = modes(&*pair.master);
        let child = pair.slave.spawn_command(program).unwrap();
        let shown = Arc::new(Mutex::new(Shown {
            terminal: vt100::Parser::new(rows, columns, 0),
            bytes: Vec::new(),
        }));
        let closing = Arc::new(AtomicBool::new(false));
        let (mut output, sink, closed) = (
            pair.master.try_clone_reader().unwrap(),
            shown.clone(),
            closing.clone(),
        );
        let reader = thread::spawn(move || {
            let mut chunk = [0; 1 << 14];
            while let (Ok(size @ 1..), false) =
                (output.read(&mut chunk), closed.load(Ordering::SeqCst))
            {
                let mut shown = sink.lock().unwrap();
                shown.terminal.process(&chunk[..size]);
                shown.bytes.extend(&chunk[..size]);
            }
        });
        let keys = pair.master.take_writer().unwrap();
        Self {
            child,
            line: Some(Line {
                master: pair.master,
                keys,
                reader,
                closing,
            }),
            shown,
            modes_before,
        }
    }

    /// Enter is `\r`. Wait for the effect of an Esc before the next key, or the two read as one Alt chord.
    pub fn press(&mut self, keys: &str) -> &mut Self {
        self.line().keys.write_all(keys.as_bytes()).unwrap();
        self
    }

    pub fn paste(&mut self, text: &str) -> &mut Self {
        self.press(&format!("\x1b[200~{text}\x1b[201~"))
    }

    /// Clicks on the first place where `text` is shown.
    #[track_caller]
    pub fn click(&mut self, text: &str) -> &mut Self {
        let screen = self.sees(text).text();
        let (row, line) = (1..)
            .zip(screen.lines())
            .find(|(_, line)| line.contains(text))
            .unwrap();
        let column = line[..line.find(text).unwrap()].chars().count() + 1;
        self.press(&format!("\x1b[<0;{column};{row}M\x1b[<0;{column};{row}m"))
    }

    pub fn resize(&mut self, columns: u16, rows: u16) -> &mut Self {
        self.shown
            .lock()
            .unwrap()
            .terminal
            .screen_mut()
            .set_size(rows, columns);
        self.line().master.resize(size(columns, rows)).unwrap();
        self
    }

    pub fn signal(&mut self, signal: Signal) -> &mut Self {
        kill_process(
            Pid::from_raw(self.child.process_id().unwrap() as i32).unwrap(),
            signal,
        )
        .unwrap();
        self
    }

    /// Closes the terminal, as killing a tmux pane does.
    pub fn hang_up(&mut self) -> &mut Self {
        self.line().closing.store(true, Ordering::SeqCst);
        // The reader holds the terminal open, and only output wakes it.
        self.resize(77, 33);
        self.line.take().unwrap().reader.join().unwrap();
        self
    }

    pub fn screen(&self) -> vt100::Screen {
        self.shown.lock().unwrap().terminal.screen().clone()
    }

    pub fn text(&self) -> String {
        let screen = self.screen();
        screen
            .rows(0, screen.size().1)
            .collect::<Vec<_>>()
            .join("\n")
    }

    /// Everything that the program has written, escape sequences included.
    pub fn written(&self) -> String {
        String::from_utf8_lossy(&self.shown.lock().unwrap().bytes).into_owned()
    }

    #[track_caller]
    pub fn sees(&mut self, text: &str) -> &mut Self {
        self.until(&format!("the screen has {text:?}"), |pty| {
            pty.text().contains(text)
        })
    }

    #[track_caller]
    pub fn stops_seeing(&mut self, text: &str) -> &mut Self {
        self.until(&format!("the screen lacks {text:?}"), |pty| {
            !pty.text().contains(text)
        })
    }

    #[track_caller]
    pub fn is_ready(&mut self) -> &mut Self {
        self.sees("blockers").stops_seeing("… reading")
    }

    /// Like `eventually`, but a failure shows the screen.
    #[track_caller]
    pub fn until(&mut self, what: &str, holds: impl Fn(&Self) -> bool) -> &mut Self {
        let deadline = Instant::now() + Duration::from_secs(60);
        // Half a frame must not pass for a screen that lacks something.
        while !(self.is_between_frames() && holds(self) && self.is_between_frames()) {
            assert!(
                Instant::now() < deadline,
                "gave up waiting until {what}:\n{}",
                self.text()
            );
            thread::sleep(Duration::from_millis(10));
        }
        self
    }

    #[track_caller]
    pub fn exits(&mut self, code: u32) -> &mut Self {
        let status = eventually("the program exits", || self.child.try_wait().unwrap());
        assert_eq!(
            (status.exit_code(), status.signal()),
            (code, None),
            "\n{}",
            self.text()
        );
        self
    }

    /// Waits until the terminal's modes are those from before the program.
    #[track_caller]
    pub fn is_restored(&mut self) -> &mut Self {
        self.until("the terminal is as it was", |pty| {
            let screen = pty.screen();
            let ours =
                screen.alternate_screen() || screen.hide_cursor() || screen.bracketed_paste();
            let mouse = screen.mouse_protocol_mode() != vt100::MouseProtocolMode::None;
            !ours
                && !mouse
                && pty
                    .line
                    .iter()
                    .all(|line| modes(&*line.master) == pty.modes_before)
        })
    }

    fn is_between_frames(&self) -> bool {
        let bytes = &self.shown.lock().unwrap().bytes;
        let last = |mark: &[u8]| bytes.windows(mark.len()).rposition(|window| window == mark);
        last(b"\x1b[?2026h") <= last(b"\x1b[?2026l")
    }

    fn line(&mut self) -> &mut Line {
        self.line.as_mut().expect("the terminal is still there")
    }
}

impl Drop for Pty {
    fn drop(&mut self) {
        if matches!(self.child.try_wait(), Ok(None)) {
            self.child.kill().ok();
            self.child.wait().ok();
        }
    }
}

fn size(cols: u16, rows: u16) -> PtySize {
    PtySize {
        rows,
        cols,
        ..PtySize::default()
    }
}

fn modes(master: &dyn MasterPty) -> String {
    format!(
        "{:?}",
        master
            .get_termios()
            .map(|it| (it.input_flags, it.output_flags, it.local_flags))
    )
}
