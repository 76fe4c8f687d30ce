//! Proves that the watcher has told of every change so far. It makes a file, a cookie, and waits to
//! hear of it: events come in order, so all earlier ones have then been told.

use std::fs::{self, File};
use std::io;
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Condvar, Mutex, PoisonError};
use std::time::Instant;

use crate::sync::locked;
use crate::text::random_hex;

pub struct Cookies {
    /// Tells this watcher's cookies from those of another in the same folder.
    prefix: String,
    made: AtomicU64,
    /// The highest number that has been heard of. It proves as much as any lower one.
    heard: Mutex<u64>,
    arrived: Condvar,
}

impl Cookies {
    pub fn new() -> Self {
        Self {
            prefix: format!("cookie-{}-", random_hex(16)),
            made: AtomicU64::new(0),
            heard: Mutex::new(0),
            arrived: Condvar::new(),
        }
    }

    /// Says whether a cookie in a watched folder was heard of before the deadline.
    pub fn go_round(&self, folder: &Path, deadline: Instant) -> io::Result<bool> {
        let number = self.made.fetch_add(1, Ordering::SeqCst) + 1;
        let cookie = folder.join(format!("{}{number}", self.prefix));
        File::create_new(&cookie)?;
        fs::remove_file(&cookie)?;
        let patience = deadline.saturating_duration_since(Instant::now());
        let is_awaited = |heard: &mut u64| *heard < number;
        let waited = (self.arrived).wait_timeout_while(locked(&self.heard), patience, is_awaited);
        let (heard, _) = waited.unwrap_or_else(PoisonError::into_inner);
        Ok(*heard >= number)
    }

    /// Says whether the event at this path is that of a cookie.
    pub fn hear(&self, path: &Path) -> bool {
        let name = path.file_name().and_then(|name| name.to_str());
        let number = name.and_then(|name| name.strip_prefix(&self.prefix)?.parse().ok());
        let Some(number) = number else {
            return false;
        };
        let mut heard = locked(&self.heard);
        if number > *heard {
            *heard = number;
            self.arrived.notify_all();
        }
        true
    }
}
