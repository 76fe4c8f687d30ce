//! Keeps a snapshot current as files change, for the cockpit and for `watch`.
//!
//! Each part of a reading has a lane: a thread with one job running and one waiting, into which later events merge.
//! The first event is acted on at once, a slow part never holds up a quick one, and nothing runs while nothing changes.

mod engine;
mod lanes;
mod layout;
mod mailbox;
mod route;
mod wait;
mod watches;

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::thread;

use engine::Engine;
pub use mailbox::Mailbox;
pub use wait::{Interrupt, Wait};

use crate::error::{Doing, Result};
use crate::model::Snapshot;
use crate::ops::Checkout;

type Lane = fn(&Arc<Engine>);

#[derive(Clone, Debug, Default)]
pub struct Options {
    pub since: Option<String>,
    /// Judge the other checkouts in the background. Without it, only whether they are dirty is read.
    pub visits: bool,
}

/// Stops when it is dropped, without waiting for a reading under way.
pub struct Live(Arc<Engine>);

impl Live {
    /// Publishes this checkout's questions before it returns, and from then on every snapshot that differs.
    pub fn start(
        dir: &Path,
        options: Options,
        publish: impl Fn(Snapshot) + Send + Sync + 'static,
    ) -> Result<Self> {
        return_freed_memory();
        let live = Self(Arc::new(Engine::new(
            &Checkout::open(dir)?,
            options,
            Box::new(publish),
        )?));
        let lanes: [(_, Lane); 7] = [
            ("layout", layout::run),
            ("inbox", lanes::inbox),
            ("files", lanes::files),
            ("refs", lanes::refs),
            ("backlog", lanes::backlog),
            ("visits", lanes::visits),
            ("survey", lanes::survey),
        ];
        for (name, lane) in lanes {
            let engine = Arc::clone(&live.0);
            thread::Builder::new()
                .name(name.to_owned())
                .spawn(move || lane(&engine))
                .doing("start a thread")?;
        }
        Ok(live)
    }

    /// Reads everything again.
    pub fn reread(&self) {
        self.0.read_everything();
        self.0.visit_all();
    }

    /// Reads another checkout's files again, before any other that waits.
    pub fn visit(&self, checkout: &Path) {
        self.0.visits.post(|queue| {
            queue.retain(|path| path != checkout);
            queue.push_front(checkout.to_owned());
        });
    }

    /// From now on, also reads the standing of the older branches.
    pub fn survey_older(&self) {
        if !self.0.surveying.swap(true, Ordering::Relaxed) {
            self.0.survey.poke();
        }
    }
}

impl Drop for Live {
    fn drop(&mut self) {
        self.0.close();
    }
}

/// glibc keeps freed blocks as large as the largest that it has seen, so the index of each checkout that was once
/// visited would stay resident all day. Naming the threshold, at its usual value, stops that.
fn return_freed_memory() {
    #[cfg(target_env = "gnu")]
    #[expect(
        unsafe_code,
        reason = "mallopt takes two integers and has no precondition"
    )]
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, 128 << 10);
    }
}
