//! `diff`.

use std::io::{self, IsTerminal};

use clap::builder::styling::{AnsiColor, Style};

use super::exit::Exit;
use super::out::{BOLD, Out, styled};
use crate::error::{Error, Result};
use crate::ops::{self, Checkout};
use crate::repo::BinaryFiles;

pub fn run(
    checkout: &Checkout,
    name: Option<&str>,
    since: Option<&str>,
    out: &mut Out,
) -> Result<Exit> {
    let diff = ops::diff(&ops::work_named(checkout, name)?, since)?;
    let for_a_person = io::stdout().is_terminal();
    let binary = if for_a_person {
        BinaryFiles::Named
    } else {
        BinaryFiles::Encoded
    };
    for patch in diff.patches(binary) {
        let patch = patch.map_err(|why| {
            Error::internal(why.to_string())
                .hint("the patch ends before that file, so do not apply it")
        })?;
        if for_a_person {
            show(&String::from_utf8_lossy(&patch), out);
        } else {
            out.bytes(&patch);
        }
        if out.is_closed() {
            break;
        }
    }
    Ok(Exit::Success)
}

/// One file's patch in colour, with nothing in it that the terminal would obey.
fn show(patch: &str, out: &mut Out) {
    let mut in_header = true;
    for line in patch.lines() {
        in_header = line.starts_with("diff ") || (in_header && !line.starts_with("@@"));
        let style = match line.chars().next() {
            _ if in_header => BOLD,
            Some('@') => AnsiColor::Cyan.on_default(),
            Some('+') => AnsiColor::Green.on_default(),
            Some('-') => AnsiColor::Red.on_default(),
            _ => Style::new(),
        };
        out.spans(&[styled(style, line.replace('\t', "    "))]);
    }
}
