//! A fact that may not have been read.

use serde::{Deserialize, Serialize};

use super::{Reading, Unread};

/// Only `Ready` holds a value, so what was not read cannot be shown as zero or as a pass.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Load<T> {
    /// The query left it out.
    NotAsked,
    /// It is being read.
    #[default]
    Pending,
    Failed(Unread),
    Ready(T),
}

impl<T> Load<T> {
    pub fn ready(&self) -> Option<&T> {
        match self {
            Self::Ready(value) => Some(value),
            _ => None,
        }
    }

    pub fn failure(&self) -> Option<&Unread> {
        match self {
            Self::Failed(why) => Some(why),
            _ => None,
        }
    }

    pub fn is_pending(&self) -> bool {
        matches!(self, Self::Pending)
    }

    pub fn map<U>(&self, convert: impl FnOnce(&T) -> U) -> Load<U> {
        match self {
            Self::NotAsked => Load::NotAsked,
            Self::Pending => Load::Pending,
            Self::Failed(why) => Load::Failed(why.clone()),
            Self::Ready(value) => Load::Ready(convert(value)),
        }
    }

    /// Reads the fact only if it is `wanted`.
    pub fn when(wanted: bool, read: impl FnOnce() -> Reading<T>) -> Self {
        if wanted {
            read().into()
        } else {
            Self::NotAsked
        }
    }
}

impl<T> From<Reading<T>> for Load<T> {
    fn from(reading: Reading<T>) -> Self {
        reading.map_or_else(Self::Failed, Self::Ready)
    }
}
