//! Locking between threads.

use std::sync::{Mutex, MutexGuard, PoisonError};

/// Locks a mutex. Whatever panicked while holding it is reported where it happened, not again here.
pub fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
