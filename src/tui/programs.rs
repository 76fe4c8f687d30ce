//! The person's editor, browser, shell and own commands.

use std::ffi::OsString;
use std::io::Write;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs, io};

use url::Url;

use super::shared::{Context, Effect};
use crate::config::OwnCommand;
use crate::error::{Doing, Error, Result};
use crate::model::Pull;
use crate::repo::without_git_location;
use crate::text::harmless;

const OPENER: &str = if cfg!(target_os = "macos") {
    "open"
} else {
    "xdg-open"
};

/// What the shell or a command is started on.
#[derive(Clone, Debug)]
pub struct Target {
    pub checkout: PathBuf,
    pub branch: Option<String>,
    pub pull: Option<Pull>,
}

impl Target {
    /// Names come from agents and the forge, so they travel in the environment and never in a
    /// command's text. Each is always set, or a value from an outer cockpit would show through.
    fn command(&self, program: &str) -> Command {
        let pull = self.pull.as_ref();
        let number = pull.map(|pull| pull.number.to_string());
        let address = pull.and_then(|pull| pull.url.clone());
        let mut command = Command::new(program);
        without_git_location(&mut command)
            .current_dir(&self.checkout)
            .env("DONEDECK_CHECKOUT", &self.checkout)
            .env("DONEDECK_BRANCH", self.branch.clone().unwrap_or_default())
            .env("DONEDECK_REQUEST", number.unwrap_or_default())
            .env("DONEDECK_REQUEST_URL", address.unwrap_or_default());
        command
    }

    fn folder(&self) -> String {
        harmless(&self.checkout.to_string_lossy()).into_owned()
    }
}

/// A shell ends with the code of its last command, which is no failure of ours.
pub fn shell(target: &Target) -> Result<()> {
    let shell = setting("SHELL").unwrap_or_else(|| "sh".into());
    let folder = target.folder();
    writeln!(io::stdout(), "In {folder}. exit returns to donedeck.").ok();
    let status = target.command(&shell).status();
    status.map(drop).doing(format!("start {shell} in {folder}"))
}

/// After a failure it waits for Enter, so that what the command printed can be read.
pub fn own_command(own: &OwnCommand, target: &Target) -> Result<()> {
    let mut command = target.command("sh");
    let status = command.args(["-c", "--", &own.command]).status();
    let status = status.doing(format!("start {} in {}", own.name, target.folder()))?;
    if !status.success() {
        let name = harmless(&own.name);
        let notice = format!("{name} ended with {status}. Enter returns to donedeck.");
        writeln!(io::stdout(), "\n{notice}").ok();
        io::stdin().read_line(&mut String::new()).ok();
    }
    Ok(())
}

/// The person's `notify` command. It has no terminal, so it cannot draw over the cockpit.
pub fn notify(shell_text: &str, target: &Target, event: &str, text: &str) -> Result<()> {
    let mut command = target.command("sh");
    command.args(["-c", "--", shell_text]).process_group(0);
    command
        .env("DONEDECK_EVENT", event)
        .env("DONEDECK_TEXT", &*harmless(text));
    if !target.checkout.is_dir() {
        command.current_dir("/");
    }
    command
        .stdin(Stdio::null())
        .stdout(Stdio::null())
        .stderr(Stdio::null());
    let status = command.status().doing("start the notify command")?;
    let failed = || {
        Error::internal(format!("the notify command ended with {status}")).hint("try it in a shell")
    };
    status.success().then_some(()).ok_or_else(failed)
}

/// `path` is absolute, so no editor takes it for an option.
pub fn edit(path: &Path, line: Option<usize>) -> Result<()> {
    let editor = setting("VISUAL")
        .or_else(|| setting("EDITOR"))
        .unwrap_or_else(|| "vi".into());
    // As in git, the setting is shell text. The file is an argument and never becomes part of it.
    let mut command = Command::new("sh");
    command
        .arg("-c")
        .arg(format!("{editor} \"$@\""))
        .arg("editor")
        .args(arguments(&editor, path, line));
    let status = command.status().doing("start the editor")?;
    let failed = || {
        Error::missing(format!("the editor {editor} ended with {status}"))
            .hint("VISUAL or EDITOR names it")
    };
    status.success().then_some(()).ok_or_else(failed)
}

fn arguments(editor: &str, path: &Path, line: Option<usize>) -> Vec<OsString> {
    let Some(line) = line else {
        return vec![path.into()];
    };
    let mut located = OsString::from(path);
    located.push(format!(":{line}"));
    let program = shlex::Shlex::new(editor).next().unwrap_or_default();
    match program.rsplit('/').next() {
        Some("code" | "code-insiders" | "codium" | "cursor" | "windsurf") => {
            vec!["--goto".into(), located]
        }
        Some("hx" | "helix" | "subl" | "zed") => vec![located],
        _ => vec![format!("+{line}").into(), path.into()],
    }
}

pub fn compose(text: &str) -> Result<String> {
    let file = tempfile::Builder::new()
        .prefix("donedeck-")
        .suffix(".md")
        .tempfile()
        .doing("make a file to edit")?;
    fs::write(&file, text).doing("write the file to edit")?;
    edit(file.path(), None)?;
    fs::read_to_string(&file).or_else(|cause| {
        let (_, kept) = file.keep().doing("keep the edited file")?;
        Err(
            Error::usage(format!("cannot read the edited text: {cause}"))
                .hint(format!("see {}", kept.display())),
        )
    })
}

pub fn browse_in_background(cx: &mut Context, address: String) {
    cx.spawn_then(
        move || browse(&address),
        |cx, opened| {
            // An opener may have written to /dev/tty.
            cx.request(Effect::Redraw);
            cx.report(opened);
        },
    );
}

/// The address comes from the forge, so only a web page is opened, and no shell sees it.
fn browse(address: &str) -> Result<()> {
    let url = Url::parse(address)
        .ok()
        .filter(|url| matches!(url.scheme(), "http" | "https"));
    let url = url.ok_or_else(|| {
        Error::usage(format!(
            "{address} is not a web address, so it is not opened"
        ))
    })?;
    let browser = setting("BROWSER")
        .and_then(|browser| shlex::split(&browser))
        .unwrap_or_default();
    let (program, options) = browser
        .split_first()
        .map_or((OPENER, &[][..]), |(program, options)| (program, options));
    let mut command = Command::new(program);
    command.args(options).arg(url.as_str()).process_group(0);
    let cause = match command
        .stdin(Stdio::null())
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .status()
    {
        Ok(status) if status.success() => return Ok(()),
        Ok(status) => status.to_string(),
        Err(error) => error.to_string(),
    };
    Err(
        Error::missing(format!("{program} did not open {url}: {cause}"))
            .hint("BROWSER names the program to use"),
    )
}

fn setting(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.trim().is_empty())
}
