//! One key with its modifiers, as a person writes it: `a`, `G`, `ctrl-d`, `shift-tab`.

use std::fmt;

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

const NAMES: [(&str, KeyCode); 15] = [
    ("enter", KeyCode::Enter),
    ("esc", KeyCode::Esc),
    ("tab", KeyCode::Tab),
    ("shift-tab", KeyCode::BackTab),
    ("space", KeyCode::Char(' ')),
    ("backspace", KeyCode::Backspace),
    ("delete", KeyCode::Delete),
    ("up", KeyCode::Up),
    ("down", KeyCode::Down),
    ("left", KeyCode::Left),
    ("right", KeyCode::Right),
    ("home", KeyCode::Home),
    ("end", KeyCode::End),
    ("pageup", KeyCode::PageUp),
    ("pagedown", KeyCode::PageDown),
];

const MODIFIERS: [(&str, KeyModifiers); 2] =
    [("ctrl", KeyModifiers::CONTROL), ("alt", KeyModifiers::ALT)];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Chord {
    code: KeyCode,
    /// Never Shift, which the code already tells.
    modifiers: KeyModifiers,
}

impl Chord {
    /// Letter case counts only for a letter without Ctrl.
    pub fn parse(text: &str) -> Option<Self> {
        let text = text.trim();
        let name = text.to_ascii_lowercase().replace('+', "-");
        let code = if let Ok(character) = text.parse() {
            KeyCode::Char(character)
        } else if let Some(&(_, code)) = NAMES.iter().find(|(known, _)| *known == name) {
            code
        } else if let Some(number) = name
            .strip_prefix('f')
            .and_then(|number| number.parse().ok())
        {
            (1..=12).contains(&number).then_some(KeyCode::F(number))?
        } else {
            let (modifier, key) = text.split_once(['-', '+'])?;
            return Self::parse(key)?.with(&modifier.trim().to_ascii_lowercase());
        };
        Some(Self {
            code,
            modifiers: KeyModifiers::NONE,
        })
    }

    fn with(self, modifier: &str) -> Option<Self> {
        let code = match (modifier, self.code) {
            ("shift", KeyCode::Char(letter)) if letter.is_ascii_alphabetic() => {
                return Some(Self {
                    code: KeyCode::Char(letter.to_ascii_uppercase()),
                    ..self
                });
            }
            ("ctrl", KeyCode::Char(letter)) => KeyCode::Char(letter.to_ascii_lowercase()),
            (_, code) => code,
        };
        let &(_, added) = MODIFIERS.iter().find(|(name, _)| *name == modifier)?;
        Some(Self {
            code,
            modifiers: self.modifiers | added,
        })
    }

    /// Whether it puts a character into a text field.
    pub fn types(self) -> bool {
        matches!(self.code, KeyCode::Char(_)) && self.modifiers.is_empty()
    }
}

impl From<KeyEvent> for Chord {
    fn from(key: KeyEvent) -> Self {
        Self {
            code: key.code,
            modifiers: key.modifiers & (KeyModifiers::CONTROL | KeyModifiers::ALT),
        }
    }
}

impl From<Chord> for KeyEvent {
    fn from(chord: Chord) -> Self {
        Self::new(chord.code, chord.modifiers)
    }
}

impl fmt::Display for Chord {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (name, _) in MODIFIERS
            .iter()
            .filter(|(_, modifier)| self.modifiers.contains(*modifier))
        {
            write!(f, "{name}-")?;
        }
        match NAMES.iter().find(|(_, code)| *code == self.code) {
            Some((name, _)) => f.write_str(name),
            None => self.code.fmt(f),
        }
    }
}
