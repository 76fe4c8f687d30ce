//! Runs clean filters, away from the terminal and from the real git folder.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, Read, Seek};
use std::process::{Command, Stdio};

use gix::bstr::{BStr, BString, ByteSlice};
use gix::filter::plumbing::Driver;
use gix::filter::plumbing::driver::process::Client;

use super::convert::failed;
use super::os_path;
use super::scratch::ScratchGitDir;
use crate::repo::{Repo, without_git_location, without_terminal};
use crate::text::{harmless, one_line};

/// How much of a filter's complaint is passed on.
const COMPLAINT_LIMIT: u64 = 400;

pub struct Filters {
    repo: Repo,
    /// The long-running ones, by their command.
    running: HashMap<BString, Client>,
    /// Where all of them write their stderr.
    complaints: File,
    git_dir: ScratchGitDir,
}

impl Filters {
    pub fn new(repo: &Repo) -> io::Result<Self> {
        Ok(Self {
            repo: repo.clone(),
            running: HashMap::new(),
            complaints: tempfile::tempfile()?,
            git_dir: ScratchGitDir::of(repo)?,
        })
    }

    /// The filter's output, in a temporary file. `None` if it leaves the file as it is, which for
    /// git includes the failure of a filter that is not `required`.
    pub fn clean(&mut self, driver: &Driver, path: &BStr, file: &File) -> io::Result<Option<File>> {
        self.complaints.set_len(0)?;
        self.complaints.rewind()?;
        let cleaned = match (&driver.process, &driver.clean) {
            (Some(command), _) => self.ask_running(command, path, file),
            (None, Some(command)) => self.run_once(command, path, file).map(Some),
            (None, None) => Ok(None),
        };
        match cleaned {
            Err(cause) if driver.required => {
                let why = self.complaint().unwrap_or_else(|| cause.to_string());
                let name = &driver.name;
                Err(io::Error::other(format!("its filter {name} failed: {why}")))
            }
            cleaned => Ok(cleaned.unwrap_or(None)),
        }
    }

    fn run_once(&self, command: &BString, path: &BStr, file: &File) -> io::Result<File> {
        let command = command.replace("%f", gix::quote::single(path));
        let output = tempfile::tempfile()?;
        let status = self
            .shell(&command)?
            .stdin(file.try_clone()?)
            .stdout(output.try_clone()?)
            .status()?;
        if !status.success() {
            return Err(io::Error::other(status.to_string()));
        }
        Ok(output)
    }

    fn ask_running(
        &mut self,
        command: &BString,
        path: &BStr,
        file: &File,
    ) -> io::Result<Option<File>> {
        let mut client = match self.running.remove(command) {
            Some(client) => client,
            None => self.start(command)?,
        };
        let output = ask(&mut client, path, file);
        if output.is_ok() {
            self.running.insert(command.clone(), client);
        } else {
            end(client);
        }
        output
    }

    fn start(&self, command: &BString) -> io::Result<Client> {
        let mut shell = self.shell(command)?;
        let child = shell.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        Client::handshake(child, "git-filter", &[2], &["clean", "smudge", "delay"]).map_err(failed)
    }

    fn shell(&self, command: &[u8]) -> io::Result<Command> {
        let mut shell = Command::new("/bin/sh");
        without_terminal(without_git_location(&mut shell))
            .arg("-c")
            .arg(os_path(command))
            .current_dir(&self.repo.root)
            .env("GIT_DIR", &self.git_dir.path)
            .env("GIT_WORK_TREE", &self.repo.root)
            .stderr(self.complaints.try_clone()?);
        Ok(shell)
    }

    fn complaint(&self) -> Option<String> {
        let (mut file, mut bytes) = (&self.complaints, Vec::new());
        file.rewind().ok()?;
        file.take(COMPLAINT_LIMIT).read_to_end(&mut bytes).ok()?;
        let said = one_line(&bytes.to_str_lossy());
        (!said.is_empty()).then(|| harmless(&said).into_owned())
    }
}

impl Drop for Filters {
    fn drop(&mut self) {
        self.running.drain().for_each(|(_, client)| end(client));
    }
}

fn ask(client: &mut Client, path: &BStr, mut file: &File) -> io::Result<Option<File>> {
    if !client.capabilities().contains("clean") {
        return Ok(None);
    }
    let mut about = [("pathname", path.to_owned())].into_iter();
    let status = client.invoke("clean", &mut about, &mut file);
    if !status.map_err(failed)?.is_success() {
        return Err(io::Error::other("it refused the file"));
    }
    let mut output = tempfile::tempfile()?;
    io::copy(&mut client.as_read(), &mut output)?;
    Ok(Some(output))
}

/// A long-running filter exits when its input closes.
fn end(client: Client) {
    let mut child = client.into_child();
    _ = child.wait();
}
