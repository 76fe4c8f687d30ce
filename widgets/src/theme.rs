//! The style of each thing that is drawn.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::{Color, Modifier, Style};
use ratatui::widgets::{Clear, Widget};

/// What a piece of the screen is for. A theme gives each role a style.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Text,
    Strong,
    Muted,
    Accent,
    Border,
    Selection,
    Key,
    Good,
    Bad,
    Caution,
    Doubt,
    Added,
    Removed,
    AddedWord,
    RemovedWord,
}

impl Role {
    /// Every role, under the name that a theme file gives it.
    pub const NAMED: [(&str, Self); 15] = [
        ("text", Self::Text),
        ("strong", Self::Strong),
        ("muted", Self::Muted),
        ("accent", Self::Accent),
        ("border", Self::Border),
        ("selection", Self::Selection),
        ("key", Self::Key),
        ("good", Self::Good),
        ("bad", Self::Bad),
        ("caution", Self::Caution),
        ("doubt", Self::Doubt),
        ("added", Self::Added),
        ("removed", Self::Removed),
        ("added_word", Self::AddedWord),
        ("removed_word", Self::RemovedWord),
    ];
}

/// The default draws everything plain.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Theme([Style; Role::NAMED.len()]);

impl Theme {
    pub fn style(&self, role: Role) -> Style {
        self.0[role as usize]
    }

    /// Empties an area down to the theme's background.
    pub fn clear(&self, area: Rect, buffer: &mut Buffer) {
        Clear.render(area, buffer);
        buffer.set_style(area, self.style(Role::Text));
    }

    /// Styles a role from words such as `bold red on #1e1e2e`. The error is the word that was not understood.
    pub fn set<'a>(&mut self, role: Role, description: &'a str) -> Result<(), &'a str> {
        let mut style = Style::new();
        let mut words = description.split_whitespace();
        let colour = |word: &'a str| word.parse::<Color>().map_err(|_| word);
        while let Some(word) = words.next() {
            style = match word.to_ascii_lowercase().as_str() {
                "bold" => style.add_modifier(Modifier::BOLD),
                "dim" => style.add_modifier(Modifier::DIM),
                "italic" => style.add_modifier(Modifier::ITALIC),
                "underline" => style.add_modifier(Modifier::UNDERLINED),
                "reverse" => style.add_modifier(Modifier::REVERSED),
                "on" => style.bg(colour(words.next().ok_or(word)?)?),
                _ => style.fg(colour(word)?),
            };
        }
        self.0[role as usize] = style;
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_style_is_read_from_words_and_a_wrong_word_is_named() {
        let mut theme = Theme::default();
        assert_eq!(theme.set(Role::Bad, "Bold RED on #102030"), Ok(()));
        assert_eq!(
            theme.style(Role::Bad),
            Style::new().bold().red().bg(Color::Rgb(16, 32, 48))
        );
        assert_eq!(theme.set(Role::Bad, "bold redd"), Err("redd"));
        assert_eq!(theme.set(Role::Bad, "red on"), Err("on"));
    }
}
