//! `config.toml`, as it is written.

use std::fmt;

use serde::de::value::SeqAccessDeserializer;
use serde::de::{Error, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use toml::Spanned;

use super::document::{Section, Text, must_be};

const A_WEEK_IN_MINUTES: u64 = 7 * 24 * 60;

#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ConfigFile {
    pub theme: Option<Text>,
    #[serde(deserialize_with = "flag")]
    pub ascii: bool,
    #[serde(deserialize_with = "flag")]
    pub mouse: bool,
    #[serde(deserialize_with = "flag")]
    pub bell: bool,
    #[serde(deserialize_with = "flag")]
    pub notices: bool,
    #[serde(deserialize_with = "shell_text")]
    pub notify: Option<String>,
    #[serde(deserialize_with = "seconds")]
    pub notify_after_seconds: u16,
    #[serde(deserialize_with = "minutes")]
    pub refresh_minutes: u64,
    #[serde(deserialize_with = "keys")]
    pub keys: Section<Keys>,
    #[serde(deserialize_with = "commands")]
    pub command: Vec<Spanned<CommandEntry>>,
}

impl Default for ConfigFile {
    fn default() -> Self {
        Self {
            theme: None,
            ascii: false,
            mouse: true,
            bell: true,
            notices: true,
            notify: None,
            notify_after_seconds: 5,
            refresh_minutes: 5,
            keys: Section::new(),
            command: Vec::new(),
        }
    }
}

#[derive(Deserialize)]
#[serde(untagged)]
pub enum Keys {
    One(String),
    Several(Vec<String>),
    /// It is refused later, with the name of its action.
    Other(IgnoredAny),
}

/// One `[[command]]`. What it lacks is refused later, with an example.
#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a [[command]] section")]
pub struct CommandEntry {
    pub key: Option<Text>,
    pub command: Option<Text>,
    pub name: Option<Text>,
}

fn flag<'de, D: Deserializer<'de>>(value: D) -> Result<bool, D::Error> {
    must_be(value, "true or false, without quotes")
}

fn shell_text<'de, D: Deserializer<'de>>(value: D) -> Result<Option<String>, D::Error> {
    must_be(value, "a shell command, in quotes")
}

fn seconds<'de, D: Deserializer<'de>>(value: D) -> Result<u16, D::Error> {
    must_be(value, "a whole number from 0 to 65535")
}

fn minutes<'de, D: Deserializer<'de>>(value: D) -> Result<u64, D::Error> {
    match u64::deserialize(value) {
        Ok(minutes @ ..=A_WEEK_IN_MINUTES) => Ok(minutes),
        _ => Err(D::Error::custom(format!(
            "must be a whole number from 0 to {A_WEEK_IN_MINUTES}"
        ))),
    }
}

fn keys<'de, D: Deserializer<'de>>(value: D) -> Result<Section<Keys>, D::Error> {
    must_be(value, "a [keys] section")
}

/// `must_be` would hide which line of which command is wrong.
fn commands<'de, D: Deserializer<'de>>(value: D) -> Result<Vec<Spanned<CommandEntry>>, D::Error> {
    struct Commands;

    impl<'de> Visitor<'de> for Commands {
        type Value = Vec<Spanned<CommandEntry>>;

        fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
            f.write_str("[[command]] sections")
        }

        fn visit_seq<A: SeqAccess<'de>>(self, entries: A) -> Result<Self::Value, A::Error> {
            Vec::deserialize(SeqAccessDeserializer::new(entries))
        }

        fn visit_map<A: MapAccess<'de>>(self, _: A) -> Result<Self::Value, A::Error> {
            Err(Error::custom("must be in double brackets: [[command]]"))
        }

        fn visit_str<E: Error>(self, _: &str) -> Result<Self::Value, E> {
            Err(Error::custom("must stand below a line [[command]]"))
        }
    }

    value.deserialize_seq(Commands)
}
