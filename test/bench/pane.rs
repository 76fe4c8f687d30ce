//! A program in a pseudo-terminal, and the moment at which something shows on its screen.

use std::ffi::OsStr;
use std::io::{Read, Write};
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

use portable_pty::{Child, CommandBuilder, MasterPty, PtySize, native_pty_system};

use crate::fixture::Fixture;
use crate::process::Process;

const SIZE: PtySize = PtySize {
    rows: 50,
    cols: 200,
    pixel_width: 0,
    pixel_height: 0,
};

const PATIENCE: Duration = Duration::from_secs(30);

pub struct Pane {
    pub opened: Instant,
    child: Box<dyn Child + Send + Sync>,
    keys: Box<dyn Write + Send>,
    output: Receiver<(Instant, Vec<u8>)>,
    screen: vt100::Parser,
    _terminal: Box<dyn MasterPty + Send>,
}

impl Pane {
    /// `None` if there is no such program.
    pub fn open(fixture: &Fixture, program: impl AsRef<OsStr>, args: &[&str]) -> Option<Self> {
        let pair = native_pty_system().openpty(SIZE).unwrap();
        let mut command = CommandBuilder::new(program);
        command.args(args);
        command.cwd(&fixture.root);
        command.env_clear();
        fixture
            .environment()
            .into_iter()
            .for_each(|(key, value)| command.env(key, value));

        let (mut reader, (sender, output)) = (pair.master.try_clone_reader().unwrap(), channel());
        std::thread::spawn(move || {
            let mut buffer = [0; 1 << 16];
            while let Ok(read @ 1..) = reader.read(&mut buffer)
                && sender
                    .send((Instant::now(), buffer[..read].to_vec()))
                    .is_ok()
            {}
        });
        let opened = Instant::now();
        let child = pair.slave.spawn_command(command).ok()?;
        let (keys, screen) = (
            pair.master.take_writer().unwrap(),
            vt100::Parser::new(SIZE.rows, SIZE.cols, 0),
        );
        Some(Self {
            opened,
            child,
            keys,
            output,
            screen,
            _terminal: pair.master,
        })
    }

    pub fn process(&self) -> Process {
        Process(self.child.process_id().unwrap())
    }

    pub fn press(&mut self, keys: &str) {
        self.keys.write_all(keys.as_bytes()).unwrap();
    }

    /// The screen as it is now.
    pub fn text(&mut self) -> String {
        self.output
            .try_iter()
            .for_each(|(_, bytes)| self.screen.process(&bytes));
        self.screen.screen().contents()
    }

    /// When the output arrived that made the screen fit.
    pub fn until(&mut self, fits: impl Fn(&str) -> bool) -> Instant {
        let deadline = Instant::now() + PATIENCE;
        loop {
            let left = deadline.saturating_duration_since(Instant::now());
            let received = self.output.recv_timeout(left);
            let (at, bytes) = received.unwrap_or_else(|_| {
                panic!("the screen stays at\n{}", self.screen.screen().contents())
            });
            self.screen.process(&bytes);
            if fits(&self.screen.screen().contents()) {
                return at;
            }
        }
    }

    /// How long it takes from the start of `cause` until the screen fits.
    pub fn time(&mut self, cause: impl FnOnce(&mut Self), fits: impl Fn(&str) -> bool) -> Duration {
        assert!(!fits(&self.text()), "it fits already:\n{}", self.text());
        let began = Instant::now();
        cause(self);
        self.until(fits) - began
    }

    /// How long it takes from the end of `cause` until the screen fits.
    pub fn time_after(&mut self, cause: impl FnOnce(), fits: impl Fn(&str) -> bool) -> Duration {
        assert!(!fits(&self.text()), "it fits already:\n{}", self.text());
        cause();
        let ended = Instant::now();
        self.until(fits) - ended
    }

    /// How long it takes until keys change the screen.
    pub fn time_keys(&mut self, keys: &str) -> Duration {
        let before = self.text();
        self.time(|pane| pane.press(keys), |screen| screen != before)
    }
}

impl Drop for Pane {
    fn drop(&mut self) {
        self.child.kill().ok();
        self.child.wait().ok();
    }
}
