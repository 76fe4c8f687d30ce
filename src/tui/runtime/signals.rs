//! The signals that the cockpit acts on.

use std::io;
use std::task::{Context, Waker};

use rustix::process::Signal as Number;
use tokio::signal::unix::{self, SignalKind, signal};

pub enum Signal {
    End,
    Interrupt,
    Resized,
    Continued,
}

pub struct Signals([unix::Signal; 6]);

impl Signals {
    pub fn listen() -> io::Result<Self> {
        let on = |number: Number| signal(SignalKind::from_raw(number.as_raw()));
        Ok(Self([
            on(Number::TERM)?,
            on(Number::HUP)?,
            on(Number::INT)?,
            on(Number::QUIT)?,
            on(Number::WINCH)?,
            on(Number::CONT)?,
        ]))
    }

    /// Drops a Ctrl-c that has arrived and is not yet told of.
    pub async fn forget_interrupts(&mut self) {
        // The runtime looks for signals only when it gets a turn.
        tokio::task::yield_now().await;
        let [_, _, interrupt, quit, ..] = &mut self.0;
        for signal in [interrupt, quit] {
            _ = signal.poll_recv(&mut Context::from_waker(Waker::noop()));
        }
    }

    pub async fn next(&mut self) -> Signal {
        let [terminate, hang_up, interrupt, quit, resize, go_on] = &mut self.0;
        tokio::select! {
            _ = terminate.recv() => Signal::End,
            _ = hang_up.recv() => Signal::End,
            _ = interrupt.recv() => Signal::Interrupt,
            _ = quit.recv() => Signal::Interrupt,
            _ = resize.recv() => Signal::Resized,
            _ = go_on.recv() => Signal::Continued,
        }
    }
}
