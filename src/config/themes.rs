//! The built-in themes and the person's own.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};

use donedeck_widgets::{Role, Theme};

use super::document::Document;
use crate::error::{Error, Result};

pub const DEFAULT: &str = "terminal";

const BUILT_IN: [(&str, &str); 4] = [
    (DEFAULT, include_str!("../../themes/terminal.toml")),
    ("dark", include_str!("../../themes/dark.toml")),
    ("light", include_str!("../../themes/light.toml")),
    ("mono", include_str!("../../themes/mono.toml")),
];

/// The person's theme of that name, else the built-in one. `locate` says where a name that is neither came from.
pub fn load(folder: Option<&Path>, name: &str, locate: impl Fn(Error) -> Error) -> Result<Theme> {
    let own = own_themes(folder);
    let path = own
        .iter()
        .find(|(own, _)| own.eq_ignore_ascii_case(name))
        .map(|(_, path)| path);
    let Some(document) = path.map(|path| Document::read(path)).transpose()?.flatten() else {
        let own = own.iter().map(|(name, _)| name.as_str());
        return built_in(name).unwrap_or_else(|| Err(locate(unknown(name, own))));
    };
    let base = match document
        .settings()?
        .iter()
        .find(|setting| setting.name == "extends")
    {
        Some(extends) => {
            let base = extends.text()?;
            built_in(base).unwrap_or_else(|| Err(extends.locate(unknown(base, []))))
        }
        None => built_in(name).unwrap_or_else(|| load(None, DEFAULT, std::convert::identity)),
    };
    restyle(base?, &document)
}

fn own_themes(folder: Option<&Path>) -> Vec<(String, PathBuf)> {
    let entries = folder
        .into_iter()
        .flat_map(|folder| fs::read_dir(folder.join("themes")))
        .flatten()
        .flatten();
    let files = entries.map(|entry| entry.path());
    let files = files.filter(|path| {
        path.extension()
            .is_some_and(|end| end.eq_ignore_ascii_case("toml"))
    });
    files
        .filter_map(|path| Some((path.file_stem().and_then(OsStr::to_str)?.to_owned(), path)))
        .collect()
}

fn built_in(name: &str) -> Option<Result<Theme>> {
    let (name, text) = BUILT_IN
        .iter()
        .find(|(known, _)| known.eq_ignore_ascii_case(name))?;
    Some(restyle(Theme::default(), &Document::new(name, text)))
}

fn unknown<'a>(name: &str, own: impl IntoIterator<Item = &'a str>) -> Error {
    let known: Vec<_> = BUILT_IN
        .map(|(name, _)| name)
        .into_iter()
        .chain(own)
        .collect();
    Error::usage(format!("there is no theme named {name:?}"))
        .hint(format!("the themes are {}", known.join(", ")))
}

fn restyle(mut theme: Theme, document: &Document) -> Result<Theme> {
    for setting in document
        .settings()?
        .iter()
        .filter(|setting| setting.name != "extends")
    {
        let role = Role::NAMED.iter().find(|(name, _)| *name == setting.name);
        let &(_, role) =
            role.ok_or_else(|| setting.unknown("role", Role::NAMED.map(|(name, _)| name)))?;
        theme.set(role, setting.text()?).map_err(|word| {
            let hint = "a style reads like \"bold red\", \"208\" or \"#d3d9e6 on #14171f\"";
            setting.wrong(format!("{word:?} is neither a colour nor a style"), hint)
        })?;
    }
    Ok(theme)
}
