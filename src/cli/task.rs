//! `start`, `scope add` and `handover`.

use std::path::Path;

use super::args::Start;
use super::exit::Exit;
use super::out::Out;
use super::{input, question};
use crate::error::Result;
use crate::ops::{self, Checkout, NewTask};

pub fn start(
    checkout: &Checkout,
    Start {
        title,
        scope,
        owner,
        profile,
    }: Start,
    out: &mut Out,
) -> Result<Exit> {
    let started = ops::start(
        checkout,
        NewTask {
            title: input::text(title, "title", out)?,
            scope,
            owner,
            profile,
        },
    )?;
    out.line(format_args!(
        "start: {} {}",
        started.task.id, started.task.title
    ));
    name_scope(&started.task.scope, out);
    question::name_open(&started.open, out);
    if let Some(handover) = &started.handover {
        out.line(format_args!("latest handover: {}", handover.display()));
    }
    out.warn(started.warnings);
    Ok(Exit::Success)
}

pub fn widen_scope(checkout: &Checkout, paths: &[String], out: &mut Out) -> Result<Exit> {
    let widened = ops::widen_scope(checkout, paths)?;
    name_scope(&widened.scope, out);
    if !widened.changed {
        out.remark("The scope covered that already.");
    }
    out.warn(widened.warnings);
    Ok(Exit::Success)
}

pub fn handover(checkout: &Checkout, close: bool, out: &mut Out) -> Result<Exit> {
    let handed = ops::handover(checkout, &input::note(Path::new("-"), out)?, close)?;
    out.line(handed.path.display());
    if handed.closed {
        out.remark(format_args!("{} is now handed_over.", handed.task_id));
    }
    out.warn(handed.warnings);
    Ok(Exit::Success)
}

fn name_scope(scope: &[String], out: &mut Out) {
    out.line(format_args!(
        "scope: {}",
        if scope.is_empty() {
            "the whole repository".into()
        } else {
            scope.join(", ")
        }
    ));
}
