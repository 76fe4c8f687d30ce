//! `clean`.

use super::args::Clean;
use super::exit::Exit;
use super::out::{Out, colour, plain, styled};
use crate::error::{Error, Kind, Result};
use crate::model::{Removal, Status};
use crate::ops::{self, Checkout, Consent, Plan};
use crate::text;

pub fn run(checkout: &Checkout, args: &Clean, out: &mut Out) -> Result<Exit> {
    // Every name is looked up before anything goes, so that a mistyped one removes nothing.
    let mut removals = if args.landed {
        ops::plan_landed(checkout, args.all)?
    } else {
        Vec::new()
    };
    for name in &args.names {
        let removal = ops::plan_removal(checkout, name)?;
        if !removals.contains(&removal) {
            removals.push(removal);
        }
    }
    if removals.is_empty() {
        out.line(if args.all {
            "nothing to remove"
        } else {
            "nothing to remove; --all takes older branches too"
        });
    }
    let mut exit = Exit::Success;
    for removal in &removals {
        match remove(checkout, removal, args, out) {
            Ok(()) => {}
            Err(refusal) if refusal.kind == Kind::Conflict && args.landed => {
                report("kept", Status::Queued, removal, &refusal, out)
            }
            Err(refusal) if refusal.kind == Kind::Conflict => {
                report("refused", Status::Fail, removal, &refusal, out);
                exit = Exit::Error(Kind::Conflict);
            }
            Err(error) => return Err(error),
        }
        // The line that restores a branch is out before the next one is touched.
        out.flush();
    }
    Ok(exit)
}

fn remove(checkout: &Checkout, removal: &Removal, args: &Clean, out: &mut Out) -> Result<()> {
    let consent = Consent::from_flag(args.with_ignored);
    removal.check(consent)?;
    let removed = if args.dry_run {
        None
    } else {
        Some(ops::remove(checkout, removal, consent)?)
    };
    let verb = if args.dry_run {
        "would remove"
    } else {
        "removed"
    };
    out.spans(&[
        styled(colour(Status::Pass), verb),
        plain(format_args!(" {}", describe(removal))),
    ]);
    if !removal.caches.is_empty() {
        let caches = text::first_few(&removal.caches);
        out.line(format_args!("  with the caches {caches}"));
    }
    for path in &removal.ignored {
        out.line(format_args!("  ignored, to the archive: {path}"));
    }
    if let Some(removed) = removed {
        out.line(format_args!("  archive: {}", removed.archive.display()));
        if let Some(restore) = removed.restore {
            out.line(format_args!("  to restore: {restore}"));
        }
    }
    Ok(())
}

fn report(verb: &str, status: Status, removal: &Removal, refusal: &Error, out: &mut Out) {
    out.spans(&[
        styled(colour(status), verb),
        plain(format_args!(" {}: {refusal}", describe(removal))),
    ]);
}

fn describe(removal: &Removal) -> String {
    match (&removal.branch, &removal.worktree) {
        (Some(branch), Some(worktree)) => {
            format!("{branch} and its worktree {}", worktree.display())
        }
        _ => removal.name(),
    }
}
