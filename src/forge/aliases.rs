//! The `Host` names of `~/.ssh/config`, by which people with two accounts reach a forge.

use std::collections::HashMap;
use std::process::Command;
use std::time::Duration;

use super::address::Address;
use super::target::Forge;
use super::unattended::run_unattended;

/// A `Match exec` line in the config may run anything.
const SSH_TIMEOUT: Duration = Duration::from_secs(5);

/// Asks ssh once about each name.
#[derive(Default)]
pub struct Aliases {
    hosts: HashMap<String, Option<String>>,
}

impl Aliases {
    /// The address of a remote's URL, with the real host in the place of an alias.
    pub fn address(&mut self, url: &str) -> Option<Address> {
        let written = Address::parse(url)?;
        Some(self.resolve(&written).unwrap_or(written))
    }

    fn resolve(&mut self, written: &Address) -> Option<Address> {
        let name = written.ssh_name.as_ref()?;
        if Forge::at(written.host()).is_some() {
            return None;
        }
        let host = self
            .hosts
            .entry(written.host().to_owned())
            .or_insert_with(|| ask_ssh(name))
            .as_ref()?;
        let real = Address::parse(&format!("ssh://{host}/{}", written.path.join("/")))?;
        // A proper host name is often mapped to a jump host or an inner address, which has no API.
        let is_alias = Forge::at(real.host()).is_some()
            || is_no_host_name(written.host())
            || written.host().contains(real.host());
        is_alias.then_some(real)
    }
}

/// Whether a host is named like `github.com-work` or `gitlab`, and so is probably a forge's alias.
pub(super) fn suggests_a_forge(address: &Address) -> bool {
    let host = address.host();
    address.ssh_name.is_some()
        && is_no_host_name(host)
        && ["github", "gitlab", "codeberg", "gitea"]
            .iter()
            .any(|forge| host.contains(forge))
}

/// Whether a name that ssh did not resolve, such as `github.com-work` or `work`, may stand for a host.
pub(super) fn may_stand_for(name: &str, host: &str) -> bool {
    is_no_host_name(name) && (!name.contains('.') || name.starts_with(host))
}

fn is_no_host_name(name: &str) -> bool {
    match name.rsplit_once('.') {
        Some((_, top_level)) => top_level.contains(['-', '_']),
        None => true,
    }
}

/// `ssh -G` prints the settings that it would use, and connects to nothing.
fn ask_ssh(name: &str) -> Option<String> {
    let mut ssh = Command::new("ssh");
    ssh.args(["-G", "--", name]);
    let output = run_unattended(ssh, SSH_TIMEOUT).ok()?;
    let settings = String::from_utf8_lossy(&output.stdout);
    let host = settings
        .lines()
        .find_map(|line| line.strip_prefix("hostname "))?;
    Some(host.trim().to_owned())
}
