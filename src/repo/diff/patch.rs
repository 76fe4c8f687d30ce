//! Writes a change in the format that `git apply` takes.

use std::io::Write;

use gix::bstr::{BString, ByteSlice};
use gix::zlib::Compression;
use gix::zlib::stream::deflate;
use rayon::prelude::*;

use super::files::{Pair, Side};
use super::read::{LINES_LIMIT, Reader};
use super::{Diff, lines};
use crate::model::diff::{Context, DiffLine, LineKind, TextDiff};
use crate::model::{OrUnread, Reading};
use crate::repo::objects::is_binary;
use crate::text::too_large;

/// `git apply` takes no patch of a gigabyte, and encoding adds a third.
const PATCH_LIMIT: u64 = 512 << 20;
/// So many files are made side by side before any is given out.
const BATCH: usize = 32;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum BinaryFiles {
    Encoded,
    /// One line says that they differ, for a person to read.
    Named,
}

impl Diff {
    /// The patch of each file in turn.
    pub fn patches(&self, binary: BinaryFiles) -> impl Iterator<Item = Reading<Vec<u8>>> {
        let tools = self.tools();
        self.pairs.chunks(BATCH).flat_map(move |batch| {
            let patches = batch.par_iter().map_init(
                || self.reader(&tools),
                |reader, pair| patch(reader, pair, binary),
            );
            patches.collect::<Vec<_>>()
        })
    }
}

fn patch(reader: &Reader, pair: &Pair, binary: BinaryFiles) -> Reading<Vec<u8>> {
    if let (Some(old), Some(new)) = (&pair.old, &pair.new)
        && old.version.kind != new.version.kind
        && !pair.is_of_files()
    {
        // git turns a file into a link or a submodule by deleting one and adding the other.
        let halves = pair.halves().map(|half| patch(reader, &half, binary));
        return Ok(halves.collect::<Reading<Vec<_>>>()?.concat());
    }
    let mut out = header(pair);
    let [before, after] = pair.ids();
    if before == after && pair.is_of_files() {
        return Ok(out);
    }
    let [from, to] = [("a/", &pair.old), ("b/", &pair.new)].map(|(prefix, side)| match side {
        Some(side) => quoted(prefix, &side.path),
        None => "/dev/null".to_owned(),
    });
    let only_named = format!("Binary files {from} and {to} differ\n");
    let limit = match binary {
        BinaryFiles::Encoded => PATCH_LIMIT,
        BinaryFiles::Named => LINES_LIMIT,
    };
    let Some([old, new]) = reader.read_both(pair, limit)? else {
        return match binary {
            BinaryFiles::Encoded => Err(too_large(limit)).reading(pair.path()),
            BinaryFiles::Named => Ok([out, only_named.into()].concat()),
        };
    };

    let null = reader.objects.gix.object_hash().null();
    let (before, after) = (
        before.unwrap_or(null),
        new.rewritten.or(after).unwrap_or(null),
    );
    let mode = match (&pair.old, &pair.new) {
        (Some(old), Some(new)) if mode(old) == mode(new) => format!(" {}", mode(new)),
        _ => String::new(),
    };
    let is_text = |bytes: &[u8]| !is_binary(bytes) && bytes.len() as u64 <= LINES_LIMIT;
    if is_text(&old.bytes) && is_text(&new.bytes) {
        let (before, after) = (before.to_hex_with_len(12), after.to_hex_with_len(12));
        out.extend(format!("index {before}..{after}{mode}\n").bytes());
        let diff = lines::diff(&old.bytes, &new.bytes, &Context::Around(Vec::new()));
        write_hunks(&mut out, &from, &to, &diff);
    } else if binary == BinaryFiles::Named {
        out.extend(only_named.bytes());
    } else {
        out.extend(format!("index {before}..{after}{mode}\nGIT binary patch\n").bytes());
        // The second is for `git apply --reverse`.
        for bytes in [new.bytes, old.bytes] {
            write_literal(&mut out, &bytes).reading(pair.path())?;
        }
    }
    Ok(out)
}

fn header(pair: &Pair) -> Vec<u8> {
    let old_path = pair.old.as_ref().map_or(pair.path(), |old| &old.path);
    let (from, to) = (quoted("a/", old_path), quoted("b/", pair.path()));
    let mut header = format!("diff --git {from} {to}\n");
    header += &match (pair.old.as_ref().map(mode), pair.new.as_ref().map(mode)) {
        (None, Some(new)) => format!("new file mode {new}\n"),
        (Some(old), None) => format!("deleted file mode {old}\n"),
        (Some(old), Some(new)) if old != new => format!("old mode {old}\nnew mode {new}\n"),
        _ => String::new(),
    };
    if old_path != pair.path() {
        let (from, to) = (quoted("", old_path), quoted("", pair.path()));
        header += &format!("rename from {from}\nrename to {to}\n");
    }
    header.into_bytes()
}

fn mode(side: &Side) -> String {
    side.version.kind.as_octal_str().to_string()
}

fn quoted(prefix: &str, path: &BString) -> String {
    let path = [prefix.as_bytes(), path].concat();
    gix::quote::ansi_c::quote(path.as_bstr()).to_string()
}

fn write_hunks(out: &mut Vec<u8>, from: &str, to: &str, diff: &TextDiff) {
    if diff.hunks.is_empty() {
        return;
    }
    for (sign, name) in [("---", from), ("+++", to)] {
        // The tab shows where a name with blanks ends.
        let end = if name.contains(' ') { "\t" } else { "" };
        out.extend(format!("{sign} {name}{end}\n").bytes());
    }
    for hunk in &diff.hunks {
        let lines = &diff.lines[hunk.lines.clone()];
        let old = stretch(lines[0].old, lines, LineKind::Added);
        let new = stretch(lines[0].new, lines, LineKind::Removed);
        out.extend(
            format!("@@ -{old} +{new} @@ {}", hunk.heading)
                .trim_end()
                .bytes(),
        );
        out.push(b'\n');
        for line in hunk.lines.clone() {
            out.push(diff.lines[line].sign() as u8);
            out.extend(diff.raw(line));
            if !out.ends_with(b"\n") {
                out.extend(b"\n\\ No newline at end of file\n");
            }
        }
    }
}

/// Where a hunk lies in the version that has no lines of the `absent` kind.
fn stretch(first: u32, lines: &[DiffLine], absent: LineKind) -> String {
    match lines.iter().filter(|line| line.kind != absent).count() {
        0 => format!("{},0", first - 1),
        1 => first.to_string(),
        count => format!("{first},{count}"),
    }
}

/// Deflates the bytes, and writes them in base 85, in lines that open with their length.
fn write_literal(out: &mut Vec<u8>, bytes: &[u8]) -> std::io::Result<()> {
    const LENGTHS: &[u8; 52] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";
    const DIGITS: &[u8; 85] =
        b"0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz!#$%&()*+-;<=>?@^_`{|}~";

    let mut deflater = deflate::Write::new(Vec::new(), Compression::BEST_SPEED);
    deflater.write_all(bytes)?;
    deflater.flush()?;
    writeln!(out, "literal {}", bytes.len())?;
    for line in deflater.into_inner().chunks(LENGTHS.len()) {
        out.push(LENGTHS[line.len() - 1]);
        for group in line.chunks(4) {
            let mut padded = [0; 4];
            padded[..group.len()].copy_from_slice(group);
            let value = u32::from_be_bytes(padded);
            for place in (0..5).rev() {
                out.push(DIGITS[(value / 85_u32.pow(place) % 85) as usize]);
            }
        }
        out.push(b'\n');
    }
    writeln!(out)
}
