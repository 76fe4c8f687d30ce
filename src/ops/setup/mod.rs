//! Connects a coding agent at the person's level, so that every repository and worktree is covered.

mod codex;
mod receipt;
mod wiring;

use std::env;
use std::fs;
use std::path::{Path, PathBuf};

use strum::VariantArray;

use self::receipt::Receipt;
pub use self::wiring::{CODEX_MARK, HARMLESS_TOOLS, our_claude_tool};
use super::{Diagnosis, Health};
use crate::error::{Doing, Error, Result};
use crate::model::AgentKind;
use crate::text::shell_word;

const NAME: &str = "donedeck";

/// A file, and what it is to hold. `None` deletes it.
struct Edit {
    path: PathBuf,
    content: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Connection {
    Connected,
    /// Its hooks name a program that is no longer there.
    Broken,
    Unconnected,
}

/// The agents that are on `PATH` or have settings.
pub fn found() -> Vec<AgentKind> {
    let is_found = |kind: &AgentKind| {
        on_path(&kind.to_string()).is_some() || settings_folder(*kind).is_ok_and(|it| it.is_dir())
    };
    AgentKind::VARIANTS
        .iter()
        .copied()
        .filter(is_found)
        .collect()
}

pub fn connection(kind: AgentKind) -> Connection {
    let hooks = settings_folder(kind).map(|folder| wiring::hooks_path(kind, &folder));
    let text = hooks.ok().and_then(|path| fs::read_to_string(path).ok());
    match text.and_then(|text| wiring::program_in(kind, &text)) {
        None => Connection::Unconnected,
        Some(program) if program.is_absolute() && !program.exists() => Connection::Broken,
        Some(_) => Connection::Connected,
    }
}

pub fn is_any_connected() -> bool {
    let mut kinds = AgentKind::VARIANTS.iter();
    kinds.any(|kind| connection(*kind) == Connection::Connected)
}

/// `doctor`'s line.
pub fn diagnosis() -> Diagnosis {
    let (mut health, mut parts) = (Health::Sound, Vec::new());
    for kind in found() {
        let connection = connection(kind);
        let word = match connection {
            Connection::Connected => "is connected",
            Connection::Broken => "calls a donedeck that has moved",
            Connection::Unconnected => "is not connected",
        };
        parts.push(format!("{kind} {word}"));
        if connection != Connection::Connected {
            health = Health::Limited;
        }
    }
    if parts.is_empty() {
        parts.push("none of claude, codex and gemini is found".to_owned());
    }
    Diagnosis {
        subject: "agents",
        health,
        detail: parts.join(", "),
        remedy: (health != Health::Sound).then(|| "donedeck setup --install".to_owned()),
    }
}

/// Gives the files that it changed. If one of the person's does not parse, it changes none.
pub fn install(kind: AgentKind) -> Result<Vec<PathBuf>> {
    let (folder, program) = (settings_folder(kind)?, program()?);
    let mut receipt = Receipt::load()?;
    let edits = match kind {
        AgentKind::Codex => codex::connect(&folder, &program, &mut receipt)?,
        _ => wiring::files(kind, &folder, &program),
    };
    for edit in &edits {
        receipt.note_folders_for(&edit.path);
    }
    receipt.save()?;
    apply(&edits)
}

/// Gives the files that it changed or deleted.
pub fn uninstall(kind: AgentKind) -> Result<Vec<PathBuf>> {
    let (folder, receipt) = (settings_folder(kind)?, Receipt::load()?);
    let edits = match kind {
        AgentKind::Codex => codex::disconnect(&folder, &receipt)?,
        _ => {
            let ours = wiring::files(kind, &folder, NAME).into_iter();
            ours.map(|edit| Edit {
                content: None,
                ..edit
            })
            .collect()
        }
    };
    let changed = apply(&edits)?;
    let mut kinds = AgentKind::VARIANTS.iter();
    if kinds.all(|kind| connection(*kind) == Connection::Unconnected) {
        receipt.discard()?;
    }
    receipt.remove_folders();
    Ok(changed)
}

/// What [`install`] adds, as files and their text, for a person who would rather do it by hand.
pub fn additions(kind: AgentKind) -> Result<Vec<(PathBuf, String)>> {
    let files = wiring::files(kind, &settings_folder(kind)?, &program()?).into_iter();
    Ok(files
        .filter_map(|edit| Some((edit.path, edit.content?)))
        .collect())
}

/// What a model is told as its session starts.
pub fn introduction() -> String {
    let own = program().ok().filter(|_| on_path(NAME).is_none());
    let run = own.as_deref().map_or(NAME.into(), shell_word);
    format!(
        "A person supervises you through donedeck. Prefer its MCP tools where you have them.\n\
         - Before you change files: `{run} start \"TITLE\" --scope PATH,…`\n\
         - When a decision is the person's, do not guess. Use your own way of asking, or \
         `{run} question add \"QUESTION\" --wait`, which prints the answer. If your shell cuts \
         that wait short, go on with `{run} question wait ID`. Never resolve a question yourself.\n\
         - Before you report on a task, run `{run} check` and report what it says.\n\
         - End it with `{run} finish --outcome completed --verify-command \"COMMAND\"`. If that is \
         refused, mend what it names, or finish as `partial` or `blocked`.\n\
         - Make the tests pass by mending the code, and put back any test that you weakened. If a \
         test or a rule has to change, explain why and ask: only the person accepts that."
    )
}

/// Where the agent keeps the person's settings.
pub fn settings_folder(kind: AgentKind) -> Result<PathBuf> {
    let named = |name| {
        env::var_os(name)
            .map(PathBuf::from)
            .filter(|it| it.is_absolute())
    };
    let moved = match kind {
        AgentKind::Claude => named("CLAUDE_CONFIG_DIR"),
        AgentKind::Codex => named("CODEX_HOME"),
        AgentKind::Gemini => named("GEMINI_CLI_HOME").map(|home| home.join(".gemini")),
    };
    let usual = || Some(env::home_dir()?.join(format!(".{kind}")));
    moved
        .or_else(usual)
        .ok_or_else(|| Error::usage("there is no home folder").hint("set HOME"))
}

/// A whole path, since an agent's `PATH` need not be the person's. One on `PATH` is preferred,
/// because a package manager's link there outlasts an upgrade and its target does not.
fn program() -> Result<String> {
    let own = env::current_exe()
        .and_then(fs::canonicalize)
        .doing("find this program")?;
    let link = on_path(NAME).filter(|it| it.canonicalize().is_ok_and(|real| real == own));
    let path = link.unwrap_or(own).into_os_string().into_string();
    path.map_err(|_| Error::usage("the path of this program is not UTF-8").hint("move it"))
}

pub(super) fn on_path(name: &str) -> Option<PathBuf> {
    let path = env::var_os("PATH")?;
    let mut candidates = env::split_paths(&path).map(|folder| folder.join(name));
    candidates.find(|it| it.is_absolute() && it.is_file())
}

fn apply(edits: &[Edit]) -> Result<Vec<PathBuf>> {
    let mut changed = Vec::new();
    for Edit { path, content } in edits {
        if fs::read(path).ok().as_deref() == content.as_deref().map(str::as_bytes) {
            continue;
        }
        let written = match content {
            Some(content) => write(path, content),
            None => fs::remove_file(path),
        };
        written.map_err(|cause| {
            Error::internal(format!("cannot write {}: {cause}", path.display()))
                .hint("make it writable, or add what donedeck setup prints by hand")
        })?;
        changed.push(path.clone());
    }
    Ok(changed)
}

/// Replaces a file whole or not at all. It keeps its mode, and a link to it stays a link.
fn write(path: &Path, content: &str) -> std::io::Result<()> {
    let path = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let folder = path.parent().unwrap_or(&path);
    fs::create_dir_all(folder)?;
    let staged = tempfile::NamedTempFile::new_in(folder)?;
    fs::write(&staged, content)?;
    if let Ok(old) = path.metadata() {
        staged.as_file().set_permissions(old.permissions())?;
    }
    staged.as_file().sync_all()?;
    staged.persist(&path)?;
    Ok(())
}
