//! Our own data files: one JSON object with a `schema` number, which a newer version may raise.

use std::io;
use std::path::Path;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::disk::{self, Writing};
use super::{FILE_LIMIT, read_limited};
use crate::error::{Error, Result};
use crate::model::{OrUnread, Reading};

pub(super) const SCHEMA: u64 = 1;

#[derive(Serialize)]
struct Numbered<'a, T> {
    schema: u64,
    #[serde(flatten)]
    content: &'a T,
}

/// The file's content, or `None` if there is no file.
pub fn read<T: DeserializeOwned>(path: &Path) -> Reading<Option<T>> {
    let bytes = read_limited(path, FILE_LIMIT)?;
    bytes.map(|bytes| decode(&bytes, path)).transpose()
}

/// `path` is where the bytes are from.
pub(super) fn decode<T: DeserializeOwned>(bytes: &[u8], path: &Path) -> Reading<T> {
    match schema(bytes).reading(path.display())? {
        ..=SCHEMA => serde_json::from_slice(bytes).reading(path.display()),
        newer => Err(from_the_future(newer)).reading(path.display()),
    }
}

pub(super) fn encode<T: Serialize>(content: &T) -> io::Result<Vec<u8>> {
    let schema = SCHEMA;
    let mut bytes = serde_json::to_vec(&Numbered { schema, content })?;
    bytes.push(b'\n');
    Ok(bytes)
}

/// Replaces the file atomically, creating its folder. `content` is a struct or a map.
pub fn write<T: Serialize>(path: &Path, content: &T) -> Result<()> {
    if let Ok(Some(old)) = read_limited(path, FILE_LIMIT)
        && let Ok(newer) = schema(&old)
        && newer > SCHEMA
    {
        let message = format!(
            "{} is left as it is: {}",
            path.display(),
            from_the_future(newer)
        );
        return Err(Error::internal(message).hint("upgrade donedeck"));
    }
    let write = || -> io::Result<()> {
        disk::make_dirs(disk::parent(path))?;
        disk::replace(path, &encode(content)?, disk::ORDINARY)
    };
    write().writing(path)
}

fn schema(bytes: &[u8]) -> serde_json::Result<u64> {
    #[derive(Deserialize)]
    struct Header {
        schema: u64,
    }
    // Our own files open with the number, which saves a pass over a large one.
    if bytes.starts_with(format!("{{\"schema\":{SCHEMA},").as_bytes()) {
        return Ok(SCHEMA);
    }
    serde_json::from_slice::<Header>(bytes).map(|header| header.schema)
}

fn from_the_future(schema: u64) -> String {
    format!("a newer donedeck wrote it (schema {schema})")
}
