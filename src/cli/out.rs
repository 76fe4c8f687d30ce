//! The only way to stdout and stderr. It makes all text harmless, and does not mind a reader that has left.

use std::fmt::Display;
use std::io::{self, BufWriter, ErrorKind, IsTerminal, Stdout, Write};

use clap::builder::styling::{AnsiColor, Style};
use serde::Serialize;
use unicode_width::UnicodeWidthStr;

use crate::error::{Doing, Error, Result};
use crate::model::Status;
use crate::text::{harmless, is_obeyed};

pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();

/// A column is not widened beyond this for one long name.
const WIDEST_COLUMN: usize = 40;

/// A piece of a line in one style.
#[derive(Clone, Debug)]
pub struct Span(Style, String);

pub fn styled(style: Style, text: impl Display) -> Span {
    Span(style, harmless(&text.to_string()).into_owned())
}

pub fn plain(text: impl Display) -> Span {
    styled(Style::new(), text)
}

pub fn colour(status: Status) -> Style {
    match status {
        Status::Fail => AnsiColor::Red,
        Status::Queued => AnsiColor::Yellow,
        Status::Unknown => AnsiColor::Magenta,
        Status::Pass => AnsiColor::Green,
    }
    .on_default()
}

pub struct Out {
    stdout: BufWriter<Stdout>,
    coloured: bool,
    failure: Option<io::Error>,
}

impl Out {
    pub fn new() -> Self {
        Self {
            stdout: BufWriter::new(io::stdout()),
            coloured: wants_colour(&io::stdout()),
            failure: None,
        }
    }

    pub fn line(&mut self, text: impl Display) {
        self.spans(&[plain(text)]);
    }

    pub fn spans(&mut self, spans: &[Span]) {
        self.verbatim(&render(spans, self.coloured));
    }

    /// Indented rows whose columns line up. A column that is empty throughout takes no room.
    pub fn table(&mut self, rows: &[Vec<Span>]) {
        let width = |column| {
            rows.iter()
                .filter_map(|row| row.get(column))
                .map(|cell: &Span| cell.1.width())
                .max()
        };
        let widths: Vec<usize> = (0..).map_while(width).collect();
        for row in rows {
            let (mut line, mut gap) = (Vec::new(), 2);
            for (cell, width) in row.iter().zip(&widths).filter(|(_, width)| **width > 0) {
                if !cell.1.is_empty() {
                    line.extend([plain(" ".repeat(std::mem::take(&mut gap))), cell.clone()]);
                }
                gap += WIDEST_COLUMN.min(*width).saturating_sub(cell.1.width()) + 2;
            }
            self.spans(&line);
        }
    }

    pub fn json(&mut self, value: &impl Serialize) -> Result<()> {
        serde_json::to_writer_pretty(Escaping(self), value).doing("write the JSON")?;
        self.verbatim("\n");
        Ok(())
    }

    pub fn json_text(&mut self, json: &str) {
        self.escaped(json);
        self.verbatim("\n");
    }

    /// JSON leaves some characters raw that a terminal obeys. Escaped, they mean the same to a parser.
    fn escaped(&mut self, json: &str) {
        let mut written = 0;
        for (at, c) in json
            .char_indices()
            .filter(|&(_, c)| c > '~' && is_obeyed(c))
        {
            self.verbatim(&json[written..at]);
            self.verbatim(&format!("\\u{:04x}", u32::from(c)));
            written = at + c.len_utf8();
        }
        self.verbatim(&json[written..]);
    }

    /// For text that is all our own.
    pub fn verbatim(&mut self, text: &str) {
        self.bytes(text.as_bytes());
    }

    /// For a program that needs them exactly. They must not go to a terminal.
    pub fn bytes(&mut self, bytes: &[u8]) {
        self.attempt(|stdout| stdout.write_all(bytes));
    }

    pub fn flush(&mut self) {
        self.attempt(Write::flush);
    }

    /// Whether nobody will see further output.
    pub fn is_closed(&self) -> bool {
        self.failure.is_some()
    }

    /// Flushes. A reader that left early, as `head` does, is no error; a full disk is one.
    pub fn finish(&mut self) -> Result<()> {
        self.flush();
        match &self.failure {
            Some(failure) if failure.kind() != ErrorKind::BrokenPipe => {
                Err(failure).doing("write to stdout")
            }
            _ => Ok(()),
        }
    }

    /// Something for the person that is no part of the result.
    pub fn remark(&mut self, text: impl Display) {
        self.aside(&[styled(DIM, text)]);
    }

    /// A remark that only someone who is watching wants.
    pub fn progress(&mut self, text: impl Display) {
        if io::stderr().is_terminal() {
            self.remark(text);
        }
    }

    pub fn warn(&mut self, warnings: impl IntoIterator<Item: Display>) {
        for warning in warnings {
            self.aside(&[
                styled(colour(Status::Queued).bold(), "warning: "),
                plain(warning),
            ]);
        }
    }

    pub fn error(&mut self, error: &Error) {
        self.aside(&[styled(colour(Status::Fail).bold(), "error: "), plain(error)]);
        if let Some(hint) = &error.hint {
            self.aside(&[styled(BOLD, "hint: "), plain(hint)]);
        }
    }

    fn aside(&mut self, spans: &[Span]) {
        self.flush();
        // If stderr is gone too, there is nobody left to tell.
        io::stderr()
            .write_all(render(spans, wants_colour(&io::stderr())).as_bytes())
            .ok();
    }

    fn attempt(&mut self, write: impl FnOnce(&mut BufWriter<Stdout>) -> io::Result<()>) {
        if self.failure.is_none() {
            self.failure = write(&mut self.stdout).err();
        }
    }
}

/// Lets JSON out as it is made, since a document can be larger than all that it was made from.
struct Escaping<'a>(&'a mut Out);

impl Write for Escaping<'_> {
    fn write(&mut self, piece: &[u8]) -> io::Result<usize> {
        self.0
            .escaped(str::from_utf8(piece).map_err(io::Error::other)?);
        Ok(piece.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush();
        Ok(())
    }
}

fn render(spans: &[Span], coloured: bool) -> String {
    let shown = |Span(style, text): &Span| {
        if coloured {
            format!("{style}{text}{style:#}")
        } else {
            text.clone()
        }
    };
    spans.iter().map(shown).collect::<String>() + "\n"
}

fn wants_colour(stream: &impl IsTerminal) -> bool {
    let variable = |name| std::env::var_os(name).unwrap_or_default();
    stream.is_terminal() && variable("NO_COLOR").is_empty() && variable("TERM") != "dumb"
}
