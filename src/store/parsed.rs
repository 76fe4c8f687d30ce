//! Spares parsing a record again while its bytes are the same.

use std::fmt;
use std::sync::{Arc, Mutex};

use crate::sync::locked;

/// Its clones share what it knows.
pub struct LastParsed<T>(Arc<Mutex<Option<Parsed<T>>>>);

/// The bytes, and what they were parsed into.
type Parsed<T> = (Vec<u8>, T);

impl<T: Clone> LastParsed<T> {
    pub fn or_parse<E>(&self, bytes: &[u8], parse: impl FnOnce() -> Result<T, E>) -> Result<T, E> {
        let mut last = locked(&self.0);
        match &*last {
            Some((known, parsed)) if known == bytes => Ok(parsed.clone()),
            _ => Ok(last.insert((bytes.to_owned(), parse()?)).1.clone()),
        }
    }
}

impl<T> Default for LastParsed<T> {
    fn default() -> Self {
        Self(Arc::default())
    }
}

impl<T> Clone for LastParsed<T> {
    fn clone(&self) -> Self {
        Self(Arc::clone(&self.0))
    }
}

impl<T> fmt::Debug for LastParsed<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("LastParsed")
    }
}
