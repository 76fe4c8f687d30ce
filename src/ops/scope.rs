//! The paths that a task says it will stay in.

use std::path::Path;

use super::Checkout;
use super::active::active_task;
use crate::error::{Error, Result};
use crate::store::Event;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Widened {
    /// The scope now. Empty means the whole repository.
    pub scope: Vec<String>,
    /// False if the scope covered the paths already.
    pub changed: bool,
    pub warnings: Vec<String>,
}

/// Paths as a record holds them: from the root, with no `./`, no trailing `/` and no repeats.
/// The root itself among them gives the empty scope, which is the whole repository.
pub fn normalise(typed: &[String]) -> Result<Vec<String>> {
    let mut scope = Vec::new();
    for path in typed
        .iter()
        .map(|path| path.trim())
        .filter(|path| !path.is_empty())
    {
        let path = from_root(path)?;
        if !scope.contains(&path) {
            scope.push(path);
        }
    }
    if scope.is_empty() && !typed.is_empty() {
        return Err(Error::usage("the scope names no path")
            .hint("name a file or a folder, or . for everything"));
    }
    Ok(if scope.iter().any(String::is_empty) {
        Vec::new()
    } else {
        scope
    })
}

fn from_root(path: &str) -> Result<String> {
    let refuse = |why| {
        Error::usage(format!("the scope path {path:?} {why}"))
            .hint("write it from the root, as in lib/auth")
    };
    if path.starts_with('/') || path.starts_with("~/") {
        return Err(refuse("is not relative to the root of the checkout"));
    } else if path.contains(char::is_control) {
        return Err(refuse("holds a control character"));
    }
    let mut parts = Vec::new();
    for part in path.trim_end_matches("/**").split('/') {
        match part {
            "" | "." => {}
            ".." => {
                _ = parts
                    .pop()
                    .ok_or_else(|| refuse("leads out of the checkout"))?
            }
            part if part.contains('*') => {
                return Err(refuse(
                    "is a glob, and a scope is made of files and folders",
                ));
            }
            part => parts.push(part),
        }
    }
    Ok(parts.join("/"))
}

pub fn widen_scope(checkout: &Checkout, paths: &[String]) -> Result<Widened> {
    let asked = normalise(paths)?;
    active_task(checkout)?;
    let head = checkout.repo.head()?;
    let locked = checkout.store.lock()?;
    let task = active_task(checkout)?;
    let covers = |path: &String| {
        task.scope
            .iter()
            .any(|held| Path::new(path).starts_with(held))
    };
    let (added, scope) = if asked.is_empty() {
        (vec![".".to_owned()], Vec::new())
    } else {
        let added: Vec<_> = asked.into_iter().filter(|path| !covers(path)).collect();
        (added.clone(), [task.scope.clone(), added].concat())
    };
    // Adding to a scope of everything would narrow it.
    if task.scope.is_empty() || added.is_empty() {
        return Ok(Widened {
            scope: task.scope,
            changed: false,
            warnings: Vec::new(),
        });
    }
    let widened = locked.set_scope(&scope)?;
    // The record comes first, so that no scope is ever wider than the history says.
    locked.log(&head, Some(&task.id), Event::ScopeWidened { paths: added })?;
    widened.commit()?;
    Ok(Widened {
        scope,
        changed: true,
        warnings: locked.warnings(),
    })
}
