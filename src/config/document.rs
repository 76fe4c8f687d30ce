//! A TOML file that a person edits, read so that every complaint can name its line.

use std::fmt::Display;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use toml::de::{DeTable, DeValue};

use crate::error::{Error, Result};

const LIMIT: u64 = 64 * 1024;

pub struct Document {
    path: PathBuf,
    text: String,
}

/// One `name = value`.
pub struct Setting<'a> {
    /// In lower case, with `_` for `-`.
    pub name: String,
    value: DeValue<'a>,
    offset: usize,
    document: &'a Document,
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
        let cause = match File::open(path)
            .and_then(|file| file.take(LIMIT + 1).read_to_string(&mut text))
        {
            Ok(size) if size as u64 > LIMIT => "it is larger than 64 KiB".into(),
            Ok(_) => return Ok(Some(Self::new(path, &text))),
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
            Err(error) => error.to_string(),
        };
        let error = Error::usage(format!("cannot read {}: {cause}", path.display()));
        Err(error.hint("it must be a TOML file saved as UTF-8; without it the defaults apply"))
    }

    pub fn settings(&self) -> Result<Vec<Setting<'_>>> {
        let table = DeTable::parse(&self.text).map_err(|error| {
            let wrong = Error::usage(error.message())
                .hint("each line is name = value, with text in straight quotes");
            self.locate(error.span().map_or(0, |span| span.start), wrong)
        })?;
        self.settings_of(table.into_inner())
    }

    fn settings_of<'a>(&'a self, table: DeTable<'a>) -> Result<Vec<Setting<'a>>> {
        let settings = table.into_iter().map(|(name, value)| Setting {
            name: name.get_ref().trim().to_lowercase().replace('-', "_"),
            value: value.into_inner(),
            offset: name.span().start,
            document: self,
        });
        let mut settings: Vec<_> = settings.collect();
        settings.sort_by_key(|setting| setting.offset);
        let mut names = std::collections::HashSet::new();
        if let Some(again) = settings.iter().find(|setting| !names.insert(&setting.name)) {
            return Err(again.wrong(
                format!("{} is set twice", again.name),
                "keep one of the two lines",
            ));
        }
        Ok(settings)
    }

    fn locate(&self, offset: usize, error: Error) -> Error {
        let line = self
            .text
            .bytes()
            .take(offset)
            .filter(|&byte| byte == b'\n')
            .count()
            + 1;
        Error {
            message: format!("{}, line {line}: {}", self.path.display(), error.message),
            ..error
        }
    }
}

impl Setting<'_> {
    pub fn text(&self) -> Result<&str> {
        self.value
            .as_str()
            .map(str::trim)
            .ok_or_else(|| self.expected("text in quotes"))
    }

    /// One text, or a list of them.
    pub fn texts(&self) -> Result<Vec<&str>> {
        let texts = match self.value.as_array() {
            Some(items) => items.iter().map(|item| item.get_ref().as_str()).collect(),
            None => self.value.as_str().map(|text| vec![text]),
        };
        texts.ok_or_else(|| self.expected("text in quotes, or a list of such"))
    }

    pub fn flag(&self) -> Result<bool> {
        self.value
            .as_bool()
            .ok_or_else(|| self.expected("true or false, without quotes"))
    }

    pub fn number_up_to(&self, most: u64) -> Result<u64> {
        let number = self
            .value
            .as_integer()
            .and_then(|number| u64::from_str_radix(number.as_str(), number.radix()).ok());
        number
            .filter(|&number| number <= most)
            .ok_or_else(|| self.expected(format!("a whole number from 0 to {most}")))
    }

    pub fn table(&self) -> Result<Vec<Setting<'_>>> {
        let table = self
            .value
            .as_table()
            .ok_or_else(|| self.expected(format!("a [{}] section", self.name)))?;
        self.document.settings_of(table.clone())
    }

    /// Puts the file and the line of this setting before an error's cause.
    pub fn locate(&self, error: Error) -> Error {
        self.document.locate(self.offset, error)
    }

    pub fn wrong(&self, cause: impl Into<String>, hint: impl Into<String>) -> Error {
        self.locate(Error::usage(cause).hint(hint))
    }

    pub fn unknown<'a>(&self, kind: &str, known: impl IntoIterator<Item = &'a str>) -> Error {
        let known = Vec::from_iter(known).join(", ");
        self.wrong(
            format!("there is no {kind} named {:?}", self.name),
            format!("the {kind}s are {known}"),
        )
    }

    fn expected(&self, what: impl Display) -> Error {
        self.wrong(
            format!("{} must be {what}", self.name),
            "change that line, or delete it to get the default",
        )
    }
}
