//! A TOML file that a person edits, read so that every complaint can name its line.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read};
use std::mem;
use std::ops::Range;
use std::path::{Path, PathBuf};

use serde::de::{DeserializeOwned, Error as _};
use serde::{Deserialize, Deserializer};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use crate::error::{Error, Result};
use crate::text::too_large;

const LIMIT: u64 = 64 * 1024;

pub struct Document {
    path: PathBuf,
    text: String,
}

/// A section whose names are not known beforehand.
pub type Section<T> = BTreeMap<Spanned<String>, T>;

/// Where one `name = value` stands.
struct Setting {
    name: Spanned<String>,
    value: Range<usize>,
}

impl Document {
    pub fn new(path: impl Into<PathBuf>, text: &str) -> Self {
        Self {
            path: path.into(),
            text: text.trim_start_matches('\u{feff}').into(),
        }
    }

    /// `None` if there is no such file.
    pub fn read(path: &Path) -> Result<Option<Self>> {
        let mut text = String::new();
        let read = File::open(path).and_then(|file| file.take(LIMIT + 1).read_to_string(&mut text));
        let cause = match read {
            Ok(size) if size as u64 > LIMIT => too_large(LIMIT),
            Ok(_) => return Ok(Some(Self::new(path, &text))),
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
            Err(error) => error.to_string(),
        };
        let error = Error::usage(format!("cannot read {}: {cause}", path.display()));
        Err(error.hint("it must be a TOML file saved as UTF-8; without it the defaults apply"))
    }

    /// Serde sees each name in lower case, with `_` for `-`.
    pub fn parse<T: DeserializeOwned>(&self) -> Result<T> {
        let mut table = DeTable::parse(&self.text).map_err(|error| {
            let hint = "each line is name = value, with text in straight quotes";
            self.wrong(error.span().unwrap_or(0..0), error.message(), hint)
        })?;
        let mut settings = Vec::new();
        self.normalise_table(table.get_mut(), &mut settings)?;
        T::deserialize(toml::Deserializer::from(table))
            .map_err(|error| self.explain(&error, &settings))
    }

    fn normalise_table(&self, table: &mut DeTable, settings: &mut Vec<Setting>) -> Result<()> {
        let mut entries = Vec::from_iter(mem::take(table));
        entries.sort_by_key(|(name, _)| name.span().start);
        for (name, mut value) in entries {
            let place = name.span();
            let name = name.get_ref().trim().to_lowercase().replace('-', "_");
            settings.push(Setting {
                name: Spanned::new(place.clone(), name.clone()),
                value: value.span(),
            });
            self.normalise_value(value.get_mut(), settings)?;
            let key = Spanned::new(place.clone(), name.clone().into());
            if table.insert(key, value).is_some() {
                let cause = format!("{name} is set twice");
                return Err(self.wrong(place, cause, "keep one of the two lines"));
            }
        }
        Ok(())
    }

    fn normalise_value(&self, value: &mut DeValue, settings: &mut Vec<Setting>) -> Result<()> {
        match value {
            DeValue::Table(table) => self.normalise_table(table, settings)?,
            DeValue::Array(items) => {
                for item in items.iter_mut() {
                    self.normalise_value(item.get_mut(), settings)?;
                }
            }
            _ => {}
        }
        Ok(())
    }

    /// Serde objects to a name only if it does not know it, and otherwise to a value.
    fn explain(&self, error: &toml::de::Error, settings: &[Setting]) -> Error {
        let (place, message) = (error.span().unwrap_or(0..0), error.message());
        for setting in settings {
            let name = setting.name.get_ref();
            if setting.value == place {
                let hint = "change that line, or delete it to get the default";
                return self.wrong(place, format!("{name} {message}"), hint);
            }
            if setting.name.span() == place {
                let cause = format!("there is no setting named {name:?}");
                return self.wrong(place, cause, message);
            }
        }
        self.wrong(place, message, "change that line")
    }

    pub fn wrong(
        &self,
        place: Range<usize>,
        cause: impl Into<String>,
        hint: impl Into<String>,
    ) -> Error {
        self.locate(place, Error::usage(cause).hint(hint))
    }

    /// For a name that is none of the `known` ones of its kind, such as `"action"`.
    pub fn unknown(&self, name: &Spanned<String>, kind: &str, known: &[&str]) -> Error {
        self.wrong(
            name.span(),
            format!("there is no {kind} named {:?}", name.get_ref()),
            format!("the {kind}s are {}", known.join(", ")),
        )
    }

    /// Puts the file and the line before an error's cause.
    pub fn locate(&self, place: Range<usize>, error: Error) -> Error {
        let before = self.text.bytes().take(place.start);
        let line = before.filter(|&byte| byte == b'\n').count() + 1;
        Error {
            message: format!("{}, line {line}: {}", self.path.display(), error.message),
            ..error
        }
    }
}

/// The entries in the order of the file.
pub fn in_order<T>(section: &Section<T>) -> Vec<(&Spanned<String>, &T)> {
    let mut entries = Vec::from_iter(section);
    entries.sort_by_key(|(name, _)| name.span().start);
    entries
}

/// Reads a value, or says what it has to be in words that follow its name.
pub fn must_be<'de, T: Deserialize<'de>, D: Deserializer<'de>>(
    value: D,
    what: &str,
) -> Result<T, D::Error> {
    T::deserialize(value).map_err(|_| D::Error::custom(format!("must be {what}")))
}

/// Trimmed text, and where it stands.
pub struct Text(pub Spanned<String>);

impl Text {
    pub fn as_str(&self) -> &str {
        self.0.get_ref().trim()
    }

    pub fn place(&self) -> Range<usize> {
        self.0.span()
    }
}

impl<'de> Deserialize<'de> for Text {
    fn deserialize<D: Deserializer<'de>>(value: D) -> Result<Self, D::Error> {
        must_be(value, "text in quotes").map(Self)
    }
}
