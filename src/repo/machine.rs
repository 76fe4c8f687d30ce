//! The parts of git's config that gix does not find by itself.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

/// git's system config, which lies under the prefix that git was installed to. `None` leaves it to
/// gix, which knows the variables that override it, and `/etc/gitconfig`.
pub fn system_config() -> Option<&'static Path> {
    static FOUND: OnceLock<Option<PathBuf>> = OnceLock::new();
    FOUND.get_or_init(find_system_config).as_deref()
}

fn find_system_config() -> Option<PathBuf> {
    let is_off = env::var_os("GIT_CONFIG_NOSYSTEM")
        .and_then(|value| gix::config::Boolean::try_from(value).ok())
        .is_some_and(bool::from);
    if is_off || env::var_os("GIT_CONFIG_SYSTEM").is_some() {
        return None;
    }
    let search_path = env::var_os("PATH")?;
    let mut programs = env::split_paths(&search_path).map(|folder| folder.join("git"));
    let program = programs.find(|it| it.is_file())?.canonicalize().ok()?;
    let prefix = program.parent()?.parent()?;
    if prefix == Path::new("/usr") {
        return None;
    }
    // Homebrew installs to `Cellar/git/VERSION`, and keeps the config of all versions in one place.
    let cellar = prefix.ancestors().find(|it| it.ends_with("Cellar"));
    let config = cellar
        .map_or(Some(prefix), Path::parent)?
        .join("etc/gitconfig");
    if config.is_file() {
        Some(config)
    } else if prefix.join("libexec/git-core").is_dir() {
        None
    } else {
        // This is a shim for some other git, which only running it can tell.
        gix::path::env::installation_config().map(Path::to_owned)
    }
}

/// Whether `safe.directory`, as given in the environment, vouches for another user's checkout.
pub fn is_declared_safe(root: &Path) -> bool {
    let mut is_safe = false;
    for value in values_in_environment("safe.directory") {
        // An empty value takes back those before it.
        is_safe = !value.is_empty() && (is_safe || covers(Path::new(&value), root));
    }
    is_safe
}

/// `safe` is `*`, a folder, or a folder and `/*` for everything below it.
fn covers(safe: &Path, root: &Path) -> bool {
    let real = |path: &Path| {
        let path = match (path.strip_prefix("~"), env::home_dir()) {
            (Ok(below), Some(home)) => home.join(below),
            _ => path.to_owned(),
        };
        path.canonicalize().ok().filter(|_| path.is_absolute())
    };
    if safe == Path::new("*") {
        true
    } else if safe.ends_with("*") {
        let above = safe.parent().and_then(real);
        above.is_some_and(|above| root.starts_with(&above) && root != above)
    } else {
        real(safe).as_deref() == Some(root)
    }
}

/// What `GIT_CONFIG_COUNT` and its kin set a key to, and then what `git -c` did.
fn values_in_environment(key: &str) -> Vec<OsString> {
    let count = env::var("GIT_CONFIG_COUNT").unwrap_or_default();
    let mut values = Vec::new();
    for number in 0..count.parse().unwrap_or(0usize) {
        let Some(name) = env::var_os(format!("GIT_CONFIG_KEY_{number}")) else {
            break;
        };
        if name.eq_ignore_ascii_case(key) {
            values.extend(env::var_os(format!("GIT_CONFIG_VALUE_{number}")));
        }
    }
    let parameters = env::var("GIT_CONFIG_PARAMETERS").unwrap_or_default();
    for parameter in shlex::split(&parameters).unwrap_or_default() {
        if let Some((name, value)) = parameter.split_once('=')
            && name.eq_ignore_ascii_case(key)
        {
            values.push(value.into());
        }
    }
    values
}
