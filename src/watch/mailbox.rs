//! One message that waits for a thread. A newer one replaces it.

use std::sync::{Condvar, Mutex, PoisonError};
use std::time::Duration;

use crate::sync::locked;

pub struct Mailbox<T> {
    content: Mutex<Delivery<T>>,
    arrived: Condvar,
}

pub enum Delivery<T> {
    Nothing,
    Message(T),
    Closed,
}

impl<T> Default for Mailbox<T> {
    fn default() -> Self {
        Self {
            content: Mutex::new(Delivery::Nothing),
            arrived: Condvar::new(),
        }
    }
}

impl<T> Mailbox<T> {
    pub fn post(&self, message: T) {
        let mut content = locked(&self.content);
        if !matches!(*content, Delivery::Closed) {
            *content = Delivery::Message(message);
        }
        self.arrived.notify_one();
    }

    pub fn close(&self) {
        *locked(&self.content) = Delivery::Closed;
        self.arrived.notify_one();
    }

    /// Sleeps until there is a message, the mailbox is closed or the time is up.
    pub fn wait(&self, patience: Duration) -> Delivery<T> {
        let is_empty = |content: &mut Delivery<T>| matches!(content, Delivery::Nothing);
        let waited = self
            .arrived
            .wait_timeout_while(locked(&self.content), patience, is_empty);
        let (mut content, _) = waited.unwrap_or_else(PoisonError::into_inner);
        match *content {
            Delivery::Closed => Delivery::Closed,
            _ => std::mem::replace(&mut content, Delivery::Nothing),
        }
    }
}
