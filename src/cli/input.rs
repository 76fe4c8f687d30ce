//! Text that comes from stdin or a file in place of an argument.

use std::fs::File;
use std::io::{self, IsTerminal, Read};
use std::path::Path;

use super::out::Out;
use crate::error::{Error, Result};
use crate::model::{NOTE_LIMIT, TEXT_LIMIT};

/// The argument itself, or stdin if it is `-`. `what` names it in a message.
pub fn text(argument: String, what: &str, out: &mut Out) -> Result<String> {
    if argument == "-" {
        stdin(what, TEXT_LIMIT, out)
    } else {
        Ok(argument)
    }
}

/// The content of a file, which may be a pipe, or of stdin if it is `-`.
pub fn note(path: &Path, out: &mut Out) -> Result<String> {
    if path == "-" {
        return stdin("note", NOTE_LIMIT, out);
    }
    read(
        File::open(path),
        &format!("note {}", path.display()),
        NOTE_LIMIT,
    )
}

fn stdin(what: &str, limit: u64, out: &mut Out) -> Result<String> {
    if io::stdin().is_terminal() {
        out.remark(format_args!(
            "Type the {what}, then Ctrl-d on a line of its own."
        ));
    }
    read(Ok(io::stdin()), what, limit)
}

fn read(source: io::Result<impl Read>, what: &str, limit: u64) -> Result<String> {
    let mut bytes = Vec::new();
    // The last line ending is not counted, and one byte after it shows that there is too much.
    source
        .and_then(|source| source.take(limit + 3).read_to_end(&mut bytes))
        .map_err(|cause| {
            Error::usage(format!("cannot read the {what}: {cause}"))
                .hint("name a readable file, or - for stdin")
        })?;
    if bytes
        .strip_suffix(b"\r\n")
        .or(bytes.strip_suffix(b"\n"))
        .unwrap_or(&bytes)
        .len() as u64
        > limit
    {
        return Err(Error::too_long(what, limit));
    }
    let text = str::from_utf8(&bytes).map_err(|_| {
        Error::usage(format!("the {what} is not UTF-8")).hint("convert it to UTF-8")
    })?;
    Ok(text.trim_start_matches('\u{feff}').to_owned())
}
