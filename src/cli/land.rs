//! `land`.

use std::io::{self, IsTerminal};
use std::path::Path;

use super::args::Land;
use super::exit::Exit;
use super::finish::showing_progress;
use super::input;
use super::out::{Out, colour, plain, styled};
use crate::error::{Error, Kind, Result};
use crate::model::{Landed, Landing, LandingEnd, Status};
use crate::ops::{self, Checkout, Consent, LandRequest, Plan};
use crate::repo::Terminal;
use crate::text::{count, short};

pub fn run(checkout: &Checkout, args: Land, out: &mut Out) -> Result<Exit> {
    if args.anyway {
        ops::require_person(checkout.author(), "land anyway")?;
    }
    let note = args.note.clone().map(|note| input::text(note, "note", out));
    let request = LandRequest {
        consent: Consent::from_flag(args.anyway),
        note: note.transpose()?,
        terminal: match io::stdin().is_terminal() {
            true => Terminal::Shared,
            false => Terminal::Withheld,
        },
    };
    let Some(name) = &args.name else {
        return land_ready(checkout, &args, &request, out);
    };
    let root = ops::worktree_to_land(checkout, name)?;
    land(checkout, &root, &args, &request, out).map_err(|error| match error.kind {
        Kind::Conflict => Error {
            message: format!("{name} is not landed: {error}"),
            ..error
        },
        _ => error,
    })
}

/// One that fails or is refused does not stop the rest. A failure decides the exit code.
fn land_ready(
    checkout: &Checkout,
    args: &Land,
    request: &LandRequest,
    out: &mut Out,
) -> Result<Exit> {
    let candidates = ops::plan_ready(checkout)?;
    let mut exit = Exit::Success;
    for candidate in &candidates {
        let name = candidate.checkout.name();
        if let Some(why) = &candidate.unfit {
            report("skipped", Status::Queued, &format!("{name}: {why}"), out);
            continue;
        }
        match land(checkout, &candidate.checkout.id, args, request, out) {
            Ok(Exit::Success) => {}
            Ok(failing) => exit = failing,
            Err(refusal) if matches!(refusal.kind, Kind::Conflict | Kind::Usage) => {
                report("refused", Status::Fail, &format!("{name}: {refusal}"), out);
                if exit == Exit::Success {
                    exit = Exit::Error(refusal.kind);
                }
            }
            Err(error) => return Err(error),
        }
        // The line that undoes one landing is out before the next begins.
        out.flush();
    }
    if candidates.iter().all(|it| it.unfit.is_some()) {
        out.line("nothing is ready to land");
    }
    Ok(exit)
}

fn land(
    checkout: &Checkout,
    root: &Path,
    args: &Land,
    request: &LandRequest,
    out: &mut Out,
) -> Result<Exit> {
    let plan = ops::plan_landing(checkout, root, args.squash)?;
    plan.check(request.consent)?;
    if let Some(pull) = &plan.open_pull {
        let url = pull.url.as_deref().unwrap_or("on the forge");
        let (name, number) = (plan.name(), pull.number);
        out.remark(format_args!(
            "{name} has the open pull request #{number}: {url}"
        ));
    }
    if args.dry_run {
        describe_plan(&plan, args.anyway, out);
        return Ok(Exit::Success);
    }
    let end = showing_progress(out, |stop, progress| {
        ops::land(checkout, &plan, request, stop, progress)
    })?;
    match end {
        Some(LandingEnd::Landed(landed)) => {
            describe_landed(&landed, out);
            Ok(Exit::Success)
        }
        Some(LandingEnd::Failed { evidence }) => {
            let (name, trunk) = (plan.name(), &plan.trunk);
            report("failed", Status::Fail, &format!("{name}: {evidence}"), out);
            out.line(format_args!(
                "  {trunk} has not moved; {name} is up to date with it, for its agent to mend"
            ));
            Ok(Exit::Failing)
        }
        None => Ok(Exit::Failing),
    }
}

fn describe_plan(plan: &Landing, anyway: bool, out: &mut Out) {
    let (name, trunk, commits) = (plan.name(), &plan.trunk, count(plan.commits, "commit"));
    let what = format!("{name} on {trunk}: {commits}, by {}", plan.by);
    report("would land", Status::Pass, &what, out);
    if plan.behind > 0 {
        let commits = count(plan.behind, "commit");
        out.line(format_args!("  after merging {commits} of {trunk} into it"));
    }
    if let Some(command) = plan.run.as_ref().filter(|_| !anyway) {
        out.line(format_args!("  if this passes there: {command}"));
    }
    if let Some(why) = &plan.not_ready {
        out.line(format_args!("  although {why}"));
    }
}

fn describe_landed(landed: &Landed, out: &mut Out) {
    let Landed {
        name, trunk, by, ..
    } = landed;
    let (from, to) = (short(&landed.from), short(&landed.to));
    let what = format!("{name} on {trunk} by {by}: {from}..{to}");
    report("landed", Status::Pass, &what, out);
    for owed in &landed.owed {
        out.line(format_args!("  owed: {owed}"));
    }
    out.line(format_args!("  to undo: {}", landed.undo));
}

fn report(verb: &str, status: Status, what: &str, out: &mut Out) {
    out.spans(&[styled(colour(status), verb), plain(format_args!(" {what}"))]);
}
