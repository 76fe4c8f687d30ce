//! Reads a shell word as far as that can be done without running anything.

use brush_parser::ParserOptions;
use brush_parser::word::{self, WordPiece, WordPieceWithSource};

#[derive(Default)]
pub struct Unquoted {
    /// Without its quotes. An expansion stays as it was written.
    pub text: String,
    /// The commands that it substitutes.
    pub commands: Vec<String>,
}

pub fn unquote(written: &str) -> Unquoted {
    let mut unquoted = Unquoted::default();
    match word::parse(written, &ParserOptions::default()) {
        Ok(pieces) => unquoted.add(&pieces, written),
        Err(_) => unquoted.text = written.to_owned(),
    }
    unquoted
}

impl Unquoted {
    fn add(&mut self, pieces: &[WordPieceWithSource], written: &str) {
        for piece in pieces {
            let source = written.get(piece.start_index..piece.end_index);
            match &piece.piece {
                WordPiece::Text(text) | WordPiece::SingleQuotedText(text) => self.text += text,
                WordPiece::AnsiCQuotedText(text) => self.text += &text.replace("\\n", "\n"),
                WordPiece::EscapeSequence(escaped) => self.text.extend(escaped.chars().skip(1)),
                WordPiece::DoubleQuotedSequence(inner) => self.add(inner, written),
                WordPiece::CommandSubstitution(command)
                | WordPiece::BackquotedCommandSubstitution(command) => {
                    self.commands.push(command.clone());
                    self.text += "$(…)";
                }
                _ => self.text += source.unwrap_or_default(),
            }
        }
    }
}

/// The name in `$name` or `${name}`, if that is all of the word.
pub fn variable(word: &str) -> Option<&str> {
    let name = word.strip_prefix('$')?;
    let braced = name.strip_prefix('{').and_then(|it| it.strip_suffix('}'));
    Some(braced.unwrap_or(name))
}
