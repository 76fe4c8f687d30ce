//! The person's own settings: `config.toml` and `themes/` in `$XDG_CONFIG_HOME/donedeck`.

mod chord;
mod document;
mod file;
mod keymap;
mod keys;
mod rebind;
mod themes;

use std::env;
use std::path::{Path, PathBuf};
use std::time::Duration;

use donedeck_widgets::Theme;

pub use self::chord::Chord;
use self::document::Document;
use self::file::ConfigFile;
pub use self::keymap::{Keymap, OwnCommand};
pub use self::keys::{Action, BINDINGS, Binding, Group, KeyContext};
use self::themes::Themes;
use crate::error::Result;

#[derive(Clone, Debug)]
pub struct Config {
    themes: Themes,
    theme: Option<Theme>,
    pub ascii: bool,
    pub mouse: bool,
    pub bell: bool,
    pub notices: bool,
    /// A shell command, for what has waited or has been ready for `notify_after`.
    pub notify: Option<String>,
    pub notify_after: Duration,
    /// How often the cockpit observes the forge; `None` for only on request.
    pub refresh: Option<Duration>,
    pub keys: Keymap,
}

impl Default for Config {
    fn default() -> Self {
        Self::of(&ConfigFile::default())
    }
}

impl Config {
    pub fn load() -> Result<Self> {
        let named = env::var_os("XDG_CONFIG_HOME").map(PathBuf::from);
        let usual = env::home_dir().map(|home| home.join(".config"));
        match named.filter(|base| base.is_absolute()).or(usual) {
            Some(base) => Self::load_from(&base.join("donedeck")),
            None => Ok(Self::default()),
        }
    }

    pub fn load_from(folder: &Path) -> Result<Self> {
        let themes = Themes::in_folder(&folder.join("themes"));
        let Some(document) = Document::read(&folder.join("config.toml"))? else {
            return Ok(Self {
                themes,
                ..Self::default()
            });
        };
        let file: ConfigFile = document.parse()?;
        let theme = match &file.theme {
            Some(name) => Some(themes.named_in(&document, name)?),
            None => None,
        };
        Ok(Self {
            themes,
            theme,
            keys: rebind::keymap(&file, &document)?,
            ..Self::of(&file)
        })
    }

    /// The settings that need no further look.
    fn of(file: &ConfigFile) -> Self {
        let minutes = file.refresh_minutes;
        Self {
            themes: Themes::default(),
            theme: None,
            ascii: file.ascii,
            mouse: file.mouse,
            bell: file.bell,
            notices: file.notices,
            notify: file.notify.clone().filter(|it| !it.trim().is_empty()),
            notify_after: Duration::from_secs(file.notify_after_seconds.into()),
            refresh: (minutes > 0).then(|| Duration::from_mins(minutes)),
            keys: Keymap::default(),
        }
    }

    /// The theme that was asked for by name, else `mono` under `NO_COLOR`, else the configured one.
    pub fn theme(&self, asked: Option<&str>) -> Result<Theme> {
        let no_color = env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty());
        match (asked.or(no_color.then_some("mono")), &self.theme) {
            (None, Some(theme)) => Ok(theme.clone()),
            (name, _) => self.themes.named(name.unwrap_or(themes::DEFAULT)),
        }
    }
}
