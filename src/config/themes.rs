//! The built-in themes and the person's own.

use std::fs;
use std::path::{Path, PathBuf};

use donedeck_widgets::{Role, Theme};

use super::document::{Document, Section, Text, in_order};
use crate::error::{Error, Result};

pub const DEFAULT: &str = "terminal";

const BUILT_IN: [(&str, &str); 4] = [
    (DEFAULT, include_str!("../../themes/terminal.toml")),
    ("dark", include_str!("../../themes/dark.toml")),
    ("light", include_str!("../../themes/light.toml")),
    ("mono", include_str!("../../themes/mono.toml")),
];

const EXTENDS: &str = "extends";

/// The default has only the built-in ones.
#[derive(Clone, Debug, Default)]
pub struct Themes {
    /// Each with its name.
    own: Vec<(String, PathBuf)>,
}

impl Themes {
    pub fn in_folder(folder: &Path) -> Self {
        let mut own = Vec::new();
        for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
            let path = entry.path();
            if let (Some(name), Some(end)) = (path.file_stem(), path.extension())
                && end.eq_ignore_ascii_case("toml")
            {
                own.push((name.to_string_lossy().into(), path));
            }
        }
        Self { own }
    }

    /// The person's theme of that name, else the built-in one.
    pub fn named(&self, name: &str) -> Result<Theme> {
        self.find(name)?.ok_or_else(|| self.unknown(name))
    }

    /// The same for a name in a file, whose line an unknown one is blamed on.
    pub fn named_in(&self, document: &Document, name: &Text) -> Result<Theme> {
        let theme = self.find(name.as_str())?;
        theme.ok_or_else(|| document.locate(name.place(), self.unknown(name.as_str())))
    }

    fn find(&self, name: &str) -> Result<Option<Theme>> {
        let own = self.own.iter().find(|it| it.0.eq_ignore_ascii_case(name));
        let document = match own {
            Some((_, path)) => Document::read(path)?,
            None => None,
        };
        let Some(document) = document else {
            return built_in(name);
        };
        let styles: Section<Text> = document.parse()?;
        let base = match (styles.get(EXTENDS), built_in(name)?) {
            (Some(base), _) => Self::default().named_in(&document, base)?,
            (None, Some(namesake)) => namesake,
            (None, None) => Self::default().named(DEFAULT)?,
        };
        restyle(base, &styles, &document).map(Some)
    }

    fn unknown(&self, name: &str) -> Error {
        let mut known = Vec::from(BUILT_IN.map(|(name, _)| name));
        known.extend(self.own.iter().map(|(name, _)| name.as_str()));
        Error::usage(format!("there is no theme named {name:?}"))
            .hint(format!("the themes are {}", known.join(", ")))
    }
}

fn built_in(name: &str) -> Result<Option<Theme>> {
    let Some((name, text)) = BUILT_IN.iter().find(|it| it.0.eq_ignore_ascii_case(name)) else {
        return Ok(None);
    };
    let document = Document::new(name, text);
    restyle(Theme::default(), &document.parse()?, &document).map(Some)
}

fn restyle(mut theme: Theme, styles: &Section<Text>, document: &Document) -> Result<Theme> {
    for (name, style) in in_order(styles) {
        if name.get_ref() == EXTENDS {
            continue;
        }
        let Some(&(_, role)) = Role::NAMED.iter().find(|it| it.0 == name.get_ref()) else {
            return Err(document.unknown(name, "role", &Role::NAMED.map(|(name, _)| name)));
        };
        if let Err(word) = theme.set(role, style.as_str()) {
            let cause = format!("{word:?} is neither a colour nor a style");
            let hint = "a style reads like \"bold red\", \"208\" or \"#d3d9e6 on #14171f\"";
            return Err(document.wrong(name.span(), cause, hint));
        }
    }
    Ok(theme)
}
