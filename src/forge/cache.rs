//! Replies that came with an ETag, kept so that the forge can answer "not modified".

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use url::Url;

/// Keyed by URL. Each entry has only the fields that we read, and is used only when the forge confirms its ETag.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Cache {
    replies: BTreeMap<String, Kept>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Kept {
    pub etag: String,
    pub next: Option<String>,
    pub body: Value,
}

impl Cache {
    pub(super) fn get(&self, url: &Url) -> Option<&Kept> {
        self.replies.get(&key(url))
    }

    pub(super) fn keep(&mut self, url: &Url, reply: Kept) {
        self.replies.insert(key(url), reply);
    }
}

/// Another version may read other fields.
fn key(url: &Url) -> String {
    format!("{} {url}", env!("CARGO_PKG_VERSION"))
}
