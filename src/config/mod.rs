//! The person's own settings: `config.toml` and `themes/` in `$XDG_CONFIG_HOME/donedeck`.

mod chord;
mod document;
mod keys;
mod themes;

use std::env;
use std::path::{Path, PathBuf};
use std::time::Duration;

use donedeck_widgets::Theme;

pub use self::chord::Chord;
use self::document::{Document, Setting};
pub use self::keys::{Action, BINDINGS, Binding, Group, KeyContext, Keymap, OwnCommand};
use crate::error::Result;

const SETTINGS: [&str; 7] = [
    "theme",
    "ascii",
    "mouse",
    "bell",
    "notices",
    "refresh_minutes",
    "keys",
];
const A_WEEK_IN_MINUTES: u64 = 7 * 24 * 60;

#[derive(Clone, Debug)]
pub struct Config {
    folder: Option<PathBuf>,
    theme: Option<Theme>,
    pub ascii: bool,
    pub mouse: bool,
    pub bell: bool,
    pub notices: bool,
    /// How often the cockpit observes the forge; `None` for only on request.
    pub refresh: Option<Duration>,
    pub keys: Keymap,
}

impl Default for Config {
    fn default() -> Self {
        let (refresh, keys) = (Some(Duration::from_mins(5)), Keymap::default());
        Self {
            folder: None,
            theme: None,
            ascii: false,
            mouse: true,
            bell: true,
            notices: true,
            refresh,
            keys,
        }
    }
}

impl Config {
    pub fn load() -> Result<Self> {
        let base = env::var_os("XDG_CONFIG_HOME")
            .map(PathBuf::from)
            .filter(|base| base.is_absolute());
        let base = base.or_else(|| Some(env::home_dir()?.join(".config")));
        base.map_or_else(
            || Ok(Self::default()),
            |base| Self::load_from(&base.join("donedeck")),
        )
    }

    pub fn load_from(folder: &Path) -> Result<Self> {
        let mut config = Self {
            folder: Some(folder.into()),
            ..Self::default()
        };
        if let Some(document) = Document::read(&folder.join("config.toml"))? {
            document
                .settings()?
                .iter()
                .try_for_each(|setting| config.apply(setting))?;
        }
        Ok(config)
    }

    /// The theme that was asked for by name, else `mono` under `NO_COLOR`, else the configured one.
    pub fn theme(&self, asked: Option<&str>) -> Result<Theme> {
        let no_color = env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty());
        match (asked.or(no_color.then_some("mono")), &self.theme) {
            (None, Some(theme)) => Ok(theme.clone()),
            (name, _) => themes::load(
                self.folder.as_deref(),
                name.unwrap_or(themes::DEFAULT),
                |unknown| unknown,
            ),
        }
    }

    fn apply(&mut self, setting: &Setting) -> Result<()> {
        match setting.name.as_str() {
            "theme" => {
                let theme = themes::load(self.folder.as_deref(), setting.text()?, |unknown| {
                    setting.locate(unknown)
                });
                self.theme = Some(theme?);
            }
            "ascii" => self.ascii = setting.flag()?,
            "mouse" => self.mouse = setting.flag()?,
            "bell" => self.bell = setting.flag()?,
            "notices" => self.notices = setting.flag()?,
            "refresh_minutes" => {
                let minutes = setting.number_up_to(A_WEEK_IN_MINUTES)?;
                self.refresh = (minutes > 0).then(|| Duration::from_mins(minutes));
            }
            "keys" => self.keys = Keymap::rebound(&setting.table()?)?,
            _ => return Err(setting.unknown("setting", SETTINGS)),
        }
        Ok(())
    }
}
