//! Merges our hooks and our MCP server into Codex's settings, and takes them out again.

use std::fmt::Display;
use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use toml_edit::{DocumentMut, Item, Table};

use super::wiring::{self, CODEX_MARK, pretty};
use super::{Edit, NAME, Receipt};
use crate::error::{Doing, Error, Result};
use crate::model::AgentKind::Codex;

const BOM: char = '\u{feff}';
const SERVERS: &str = "mcp_servers";

/// One of the person's files.
struct Settings {
    path: PathBuf,
    /// `None` if it is not there.
    text: Option<String>,
}

pub(super) fn connect(folder: &Path, program: &str, receipt: &mut Receipt) -> Result<Vec<Edit>> {
    let (hooks_file, config_file) = read_both(folder)?;
    let (mut hooks, mut config) = (hooks_file.json()?, config_file.toml()?);
    let are_hooks_untouched = remove_hooks(&mut hooks.clone()).is_empty();
    let is_config_untouched = !remove_server(&mut config.clone());
    for (file, is_untouched) in [
        (&hooks_file, are_hooks_untouched),
        (&config_file, is_config_untouched),
    ] {
        if is_untouched {
            receipt
                .originals
                .insert(file.path.clone(), file.text.clone());
        }
    }

    let mut edits = Vec::new();
    let before = hooks.clone();
    add_hooks(&mut hooks, program)
        .ok_or_else(|| hooks_file.refusal("it is not in the form of Codex's hooks"))?;
    if hooks != before {
        edits.push(hooks_file.rewritten(&pretty(&hooks)));
    }
    let before = config.to_string();
    add_server(&mut config, program)
        .ok_or_else(|| config_file.refusal("mcp_servers is no table"))?;
    if config.to_string() != before {
        edits.push(config_file.rewritten(&config.to_string()));
    }
    Ok(edits)
}

/// A file in which nothing else has changed gets its very bytes back.
pub(super) fn disconnect(folder: &Path, receipt: &Receipt) -> Result<Vec<Edit>> {
    let (hooks_file, config_file) = read_both(folder)?;
    let (mut hooks, mut config) = (hooks_file.json()?, config_file.toml()?);
    let original = |file: &Settings| {
        let text = receipt.originals.get(&file.path)?.clone();
        Some(Settings {
            path: file.path.clone(),
            text,
        })
    };
    let mut edits = Vec::new();

    let removed = remove_hooks(&mut hooks);
    if !removed.is_empty() {
        let is_same = |old: &Settings| {
            old.json()
                .is_ok_and(|old| without_empty_lists(old) == hooks)
        };
        let restored = original(&hooks_file)
            .filter(is_same)
            .map(Settings::restored);
        edits.push(restored.unwrap_or_else(|| hooks_file.rewritten(&pretty(&hooks))));
    }
    if remove_trust(&mut config, &hooks_file.path, &removed) | remove_server(&mut config) {
        let text = config.to_string();
        let is_same = |old: &Settings| old.toml().is_ok_and(|old| old.to_string() == text);
        let restored = original(&config_file)
            .filter(is_same)
            .map(Settings::restored);
        edits.push(restored.unwrap_or_else(|| config_file.rewritten(&text)));
    }
    Ok(edits)
}

fn read_both(folder: &Path) -> Result<(Settings, Settings)> {
    Ok((
        Settings::read(wiring::hooks_path(Codex, folder))?,
        Settings::read(folder.join("config.toml"))?,
    ))
}

impl Settings {
    fn read(path: PathBuf) -> Result<Self> {
        let text = match fs::read_to_string(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound && !path.is_symlink() => None,
            Err(error) if error.kind() == ErrorKind::InvalidData => {
                return Err(Self { path, text: None }.refusal("it is not UTF-8"));
            }
            read => Some(read.doing(format_args!("read {}", path.display()))?),
        };
        Ok(Self { path, text })
    }

    fn content(&self) -> &str {
        self.text
            .as_deref()
            .unwrap_or_default()
            .trim_start_matches(BOM)
    }

    fn json(&self) -> Result<Value> {
        if self.content().trim().is_empty() {
            return Ok(json!({}));
        }
        serde_json::from_str(self.content()).map_err(|cause| self.refusal(cause))
    }

    fn toml(&self) -> Result<DocumentMut> {
        self.content()
            .parse()
            .map_err(|cause: toml_edit::TomlError| {
                let offset = cause.span().map_or(0, |span| span.start);
                let line = 1 + self
                    .content()
                    .bytes()
                    .take(offset)
                    .filter(|&byte| byte == b'\n')
                    .count();
                self.refusal(format_args!("{} at line {line}", cause.message().trim()))
            })
    }

    fn refusal(&self, why: impl Display) -> Error {
        Error::usage(format!("{} is left as it is: {why}", self.path.display()))
            .hint("mend it, and run this again")
    }

    /// The file with a new text, in its old line endings.
    fn rewritten(&self, text: &str) -> Edit {
        let mut text = text.replace("\r\n", "\n");
        if self.content().contains("\r\n") {
            text = text.replace('\n', "\r\n");
        }
        Edit {
            path: self.path.clone(),
            content: Some(text),
        }
    }

    fn restored(self) -> Edit {
        Edit {
            path: self.path,
            content: self.text,
        }
    }
}

/// Ours go last, or stay where they are, since Codex remembers by its place whether a hook is
/// trusted. `None` if the file has another form.
fn add_hooks(file: &mut Value, program: &str) -> Option<()> {
    let events = file
        .as_object_mut()?
        .entry("hooks")
        .or_insert(json!({}))
        .as_object_mut()?;
    for event in wiring::events(Codex) {
        let groups = events.entry(*event).or_insert(json!([])).as_array_mut()?;
        let ours = json!({"hooks": [wiring::handler(Codex, event, program)]});
        match groups.iter_mut().find(|group| is_our_group(group)) {
            Some(group) => *group = ours,
            None => groups.push(ours),
        }
    }
    Some(())
}

/// Gives the event and the place of each group that it took out.
fn remove_hooks(file: &mut Value) -> Vec<(String, usize)> {
    let mut removed = Vec::new();
    let events = file.get_mut("hooks").and_then(Value::as_object_mut);
    for (event, groups) in events.into_iter().flatten() {
        if let Some(groups) = groups.as_array_mut()
            && let Some(place) = groups.iter().position(is_our_group)
        {
            groups.remove(place);
            removed.push((event.clone(), place));
        }
    }
    *file = without_empty_lists(file.take());
    removed
}

fn is_our_group(group: &Value) -> bool {
    let handlers = group["hooks"].as_array().map(Vec::as_slice);
    matches!(handlers, Some([only]) if wiring::program_of(Codex, only).is_some())
}

fn without_empty_lists(mut file: Value) -> Value {
    if let Some(events) = file.get_mut("hooks").and_then(Value::as_object_mut) {
        events.retain(|_, groups| groups.as_array().is_none_or(|groups| !groups.is_empty()));
    }
    if let Some(keys) = file.as_object_mut() {
        keys.retain(|key, events| key != "hooks" || *events != json!({}));
    }
    file
}

/// A server of that name which the person has registered stays as it is.
fn add_server(config: &mut DocumentMut, program: &str) -> Option<()> {
    let mut implicit = Table::new();
    implicit.set_implicit(true);
    let servers = config
        .entry(SERVERS)
        .or_insert(Item::Table(implicit))
        .as_table_like_mut()?;
    match servers.get_mut(NAME) {
        Some(server) if is_our_server(server) && server["command"].as_str() != Some(program) => {
            server["command"] = toml_edit::value(program);
        }
        Some(_) => {}
        None => {
            let ours: DocumentMut = wiring::codex_server(program).parse().ok()?;
            // A table of its own has no place in the file yet, and so goes after the other servers.
            let entries = ours[SERVERS][NAME].as_table()?.clone().into_iter();
            servers.insert(NAME, Item::Table(entries.collect()));
        }
    }
    Some(())
}

fn remove_server(config: &mut DocumentMut) -> bool {
    let servers = config.get_mut(SERVERS).and_then(Item::as_table_like_mut);
    let holding_ours = servers.filter(|servers| servers.get(NAME).is_some_and(is_our_server));
    holding_ours
        .and_then(|servers| servers.remove(NAME))
        .is_some()
}

fn is_our_server(server: &Item) -> bool {
    server
        .get("env")
        .and_then(|env| env.get(CODEX_MARK))
        .is_some()
}

/// Takes out Codex's notes that the removed hooks were trusted, such as `…/hooks.json:pre_tool_use:0:0`.
fn remove_trust(config: &mut DocumentMut, hooks_path: &Path, removed: &[(String, usize)]) -> bool {
    let hooks = config.get_mut("hooks").and_then(Item::as_table_like_mut);
    let Some(trust) = hooks
        .and_then(|hooks| hooks.get_mut("state"))
        .and_then(Item::as_table_mut)
    else {
        return false;
    };
    let count = trust.len();
    let squeezed = |key: &str| key.replace('_', "").to_lowercase();
    for (event, place) in removed {
        let ours = squeezed(&format!("{}:{event}:{place}:0", hooks_path.display()));
        trust.retain(|key, _| squeezed(key) != ours);
    }
    if trust.is_empty() && count > 0 {
        trust.set_implicit(true);
    }
    trust.len() < count
}
