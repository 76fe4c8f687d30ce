//! The four panes as plain text, one below the other. Nothing is cut short.

use std::fmt::Display;
use std::path::Path;

use super::out::{BOLD, DIM, Out, Span, colour, plain, styled};
use super::tally::{tally, waiting};
use crate::model::{
    Age, Backlog, Branch, Branches, CheckoutRecords, CiStatus, Pull, Review, Snapshot, StartedFrom,
    Status, TaskState, Time, Unread, WorktreeInfo, Worktrees, landed_state,
};
use crate::text;

/// How many of the pull requests from before the start are listed.
const OLDER_PULLS: usize = 5;

pub fn print(snapshot: &Snapshot, out: &mut Out) {
    header(snapshot, out);
    questions(snapshot, out);
    done(snapshot, out);
    match (&snapshot.branches, &snapshot.worktrees) {
        (Some(Ok(all)), Some(Ok(worktrees))) => branches(snapshot, all, worktrees, out),
        (Some(Err(unread)), _) | (_, Some(Err(unread))) => unread_pane("Branches", unread, out),
        _ => {}
    }
    match &snapshot.backlog {
        Some(Ok(known)) => backlog(snapshot, known, out),
        Some(Err(unread)) => unread_pane("Backlog", unread, out),
        None => {}
    }
}

/// Which start the readings have.
pub fn measured_from(snapshot: &Snapshot) -> String {
    let Some(start) = &snapshot.start else {
        return "no start to measure from: donedeck start TITLE sets one".into();
    };
    let from = match start.from {
        StartedFrom::Since => "--since",
        StartedFrom::Task => "the start of the task",
        StartedFrom::Branch => "the start of the branch",
    };
    let commit = start.head.as_ref().map_or("an unknown commit", |head| {
        head.as_deref().map_or("no commit", text::short)
    });
    format!(
        "measured from {from}: {commit}, {}",
        start
            .at
            .clone()
            .map_or("an unknown time".into(), text::stamp)
    )
}

fn header(snapshot: &Snapshot, out: &mut Out) {
    let here = &snapshot.here;
    let task = match here.task.as_ref().map(|record| record.latest()) {
        Ok(Some(task)) if task.state == TaskState::Active => {
            format!(
                "{} · {}",
                task.title,
                age(snapshot, task.started_at.clone().ok())
            )
        }
        Ok(Some(task)) => format!("{} · {}", task.title, task.state.name()),
        Ok(None) => "no task".into(),
        Err(_) => "task unknown".into(),
    };
    let branch = here.branch().unwrap_or(if here.head.is_ok() {
        "detached"
    } else {
        "branch unknown"
    });
    let name = here.path.file_name().unwrap_or_default().display();
    out.spans(&[
        styled(BOLD, name),
        plain(format_args!(" · {branch} · {task}")),
    ]);
    out.spans(&[styled(DIM, measured_from(snapshot))]);
    if !snapshot.blocking.is_empty() {
        out.spans(&[styled(
            colour(Status::Fail),
            format_args!("finish is blocked by: {}", snapshot.blocking.join(", ")),
        )]);
    }
}

fn questions(snapshot: &Snapshot, out: &mut Out) {
    title("Questions", waiting(snapshot), out);
    let mut rows: Vec<_> = snapshot
        .checkouts()
        .flat_map(|checkout| question_rows(snapshot, checkout))
        .collect();
    if let Some(Err(unread)) = &snapshot.others {
        rows.push(vec![
            status(Status::Unknown),
            plain(""),
            plain("others"),
            plain(unread),
        ]);
    }
    if rows.is_empty() {
        aside(
            "Nobody is waiting. An agent asks with: donedeck question add TEXT",
            out,
        );
    }
    out.table(&rows);
}

fn question_rows(snapshot: &Snapshot, checkout: &CheckoutRecords) -> Vec<Vec<Span>> {
    let place = plain(place(snapshot, &checkout.path) + if checkout.gone { " (gone)" } else { "" });
    let questions = match &checkout.questions {
        Ok(questions) => questions,
        Err(unread) => {
            return vec![vec![
                status(Status::Unknown),
                plain(""),
                place,
                plain(unread),
            ]];
        }
    };
    let open = questions.open().map(|question| {
        let since = question
            .asked_on
            .filter(|_| question.asked_at.is_none())
            .map(|date| date.to_string());
        let since = since.unwrap_or_else(|| age(snapshot, question.asked_at));
        vec![
            styled(BOLD, &question.id),
            styled(DIM, since),
            place.clone(),
            plain(&question.text),
        ]
    });
    let malformed = questions.malformed.iter().map(|it| {
        let (line, what) = (
            styled(DIM, format_args!("line {}", it.line)),
            plain(format_args!("{}: {}", it.reason, it.text)),
        );
        vec![
            styled(colour(Status::Fail), "malformed"),
            line,
            place.clone(),
            what,
        ]
    });
    open.chain(malformed).collect()
}

fn done(snapshot: &Snapshot, out: &mut Out) {
    title(
        "Done",
        format_args!(
            "{} of {} pass",
            snapshot.count(Status::Pass),
            snapshot.done.len()
        ),
        out,
    );
    let mut ordered: Vec<_> = snapshot.done.iter().collect();
    ordered.sort_by_key(|done| done.status);
    let mut rows = Vec::new();
    for done in ordered {
        let gate = styled(DIM, if done.gate { "gate" } else { "" });
        rows.push(vec![
            status(done.status),
            styled(BOLD, &done.id),
            gate,
            plain(&done.evidence),
        ]);
        if !done.remediation.is_empty() {
            rows.push(vec![
                plain(""),
                plain(""),
                plain(""),
                styled(DIM, format_args!("next: {}", done.remediation)),
            ]);
        }
    }
    out.table(&rows);
}

fn branches(snapshot: &Snapshot, branches: &Branches, worktrees: &Worktrees, out: &mut Out) {
    let (gone_branches, gone_worktrees) = (
        branches.gone.iter().flatten(),
        worktrees.gone.iter().flatten(),
    );
    let totals =
        |total, new, gone| format!("{total}, {new} new, {gone} gone").replace(", 0 gone", "");
    let of_branches = totals(
        branches.all.len(),
        branches.new_ones().count(),
        gone_branches.clone().count(),
    );
    let of_worktrees = totals(
        worktrees.linked().count(),
        worktrees.new_ones().count(),
        gone_worktrees.clone().count(),
    );
    title(
        "Branches",
        format_args!("{of_branches} · worktrees {of_worktrees}"),
        out,
    );

    let branch_of = |worktree: &WorktreeInfo| {
        branches
            .all
            .iter()
            .find(|it| worktree.branch.as_ref() == Some(&it.name))
    };
    let has_worktree = |branch: &&Branch| {
        worktrees
            .all
            .iter()
            .any(|it| it.branch.as_ref() == Some(&branch.name))
    };
    let (listed, older): (Vec<_>, Vec<_>) = branches
        .all
        .iter()
        .filter(|branch| !has_worktree(branch))
        .partition(|branch| branch.age == Age::New);
    let mut pairs: Vec<_> = worktrees
        .all
        .iter()
        .map(|worktree| (branch_of(worktree), Some(worktree)))
        .collect();
    pairs.extend(listed.into_iter().map(|branch| (Some(branch), None)));
    pairs.sort_by_key(|&(branch, worktree)| !is_new(branch, worktree));

    let mut rows: Vec<_> = pairs
        .into_iter()
        .map(|(branch, worktree)| branch_row(snapshot, branch, worktree))
        .collect();
    let gone = |name: &str, path: String| {
        vec![
            plain("-"),
            styled(DIM, "gone"),
            plain(name),
            plain(""),
            plain(path),
        ]
    };
    rows.extend(gone_branches.map(|name| gone(name, String::new())));
    rows.extend(gone_worktrees.map(|path| gone("", place(snapshot, path))));
    out.table(&rows);
    if !older.is_empty() {
        aside(
            format_args!("and {}", text::count(older.len(), "other branch")),
            out,
        );
    }
}

fn is_new(branch: Option<&Branch>, worktree: Option<&WorktreeInfo>) -> bool {
    branch.is_some_and(|branch| branch.age == Age::New)
        || worktree.is_some_and(|worktree| worktree.age == Age::New)
}

fn branch_row(
    snapshot: &Snapshot,
    branch: Option<&Branch>,
    worktree: Option<&WorktreeInfo>,
) -> Vec<Span> {
    let relation = branch.map_or_else(
        || worktree?.relation.as_ref(),
        |branch| branch.relation.as_ref(),
    );
    let is_trunk = branch.is_some_and(|branch| branch.trunk);
    let distance = relation
        .and_then(|it| it.as_ref().ok())
        .map_or([0, 0], |it| [it.ahead, it.behind]);
    let distance = distance
        .iter()
        .zip(["ahead", "behind"])
        .filter(|(count, _)| **count > 0);
    let name = branch
        .map(|branch| &branch.name)
        .or_else(|| worktree?.branch.as_ref());
    vec![
        styled(
            colour(Status::Queued),
            if is_new(branch, worktree) { "+" } else { "" },
        ),
        plain(if is_trunk {
            "trunk"
        } else {
            landed_state(relation)
        }),
        styled(BOLD, name.map_or("(detached)", String::as_str)),
        styled(
            DIM,
            distance
                .map(|(count, way)| format!("{count} {way}"))
                .collect::<Vec<_>>()
                .join(", "),
        ),
        plain(
            worktree
                .map(|worktree| place(snapshot, &worktree.path))
                .unwrap_or_default(),
        ),
        plain(branch_notes(snapshot, name, worktree).join(" · ")),
    ]
}

fn branch_notes(
    snapshot: &Snapshot,
    branch: Option<&String>,
    worktree: Option<&WorktreeInfo>,
) -> Vec<String> {
    let mut notes = Vec::new();
    if let (Some(branch), Some(Ok(backlog))) = (branch, &snapshot.backlog)
        && let Backlog::Observed(observed) = &**backlog
    {
        notes.extend(
            observed
                .pull_for(branch)
                .map(|pull| format!("#{}", pull.number)),
        );
    }
    if let Some(worktree) = worktree {
        let dirty = snapshot.is_dirty(&worktree.path) == Some(true);
        let flags = [
            (worktree.missing, "missing"),
            (worktree.locked, "locked"),
            (dirty, "dirty"),
        ];
        notes.extend(
            flags
                .into_iter()
                .filter(|(set, _)| *set)
                .map(|(_, flag)| flag.to_owned()),
        );
        notes.extend(
            snapshot
                .visits
                .get(&worktree.path)
                .and_then(|visit| visit.done.as_ref())
                .map(|done| match done {
                    Ok(done) => tally(done).unwrap_or_else(|| "all pass".into()),
                    Err(unread) => format!("unknown: {unread}"),
                }),
        );
    }
    notes
}

fn backlog(snapshot: &Snapshot, backlog: &Backlog, out: &mut Out) {
    let observed = match backlog {
        Backlog::Observed(observed) => observed,
        Backlog::Off => return title("Backlog", "off, as donedeck.forge is none", out),
        Backlog::NotObserved => {
            title("Backlog", "not observed", out);
            return aside("To see the open pull requests: donedeck prs refresh", out);
        }
    };
    let start = snapshot
        .start
        .as_ref()
        .and_then(|start| start.at.clone().ok());
    let mut pulls: Vec<_> = observed
        .pulls
        .iter()
        .map(|pull| (start.is_some_and(|at| pull.opened_since(at)), pull))
        .collect();
    pulls.sort_by_key(|(new, pull)| std::cmp::Reverse((*new, pull.number)));
    let new = pulls.iter().filter(|(new, _)| *new).count();
    let open = format!(
        "{}{} open",
        pulls.len(),
        if observed.complete { "" } else { " or more" }
    );
    // An observation from before the start cannot show that nothing is new.
    let known_new = if start.is_some_and(|at| observed.observed_at >= at) {
        format!(", {new} new")
    } else {
        String::new()
    };
    title(
        "Backlog",
        format_args!(
            "{open}{known_new} · seen {} ago",
            age(snapshot, Some(observed.observed_at))
        ),
        out,
    );
    let (listed, rest) = pulls.split_at(pulls.len().min(new + OLDER_PULLS));
    out.table(
        &listed
            .iter()
            .map(|(new, pull)| pull_row(snapshot, pull, *new))
            .collect::<Vec<_>>(),
    );
    if !rest.is_empty() {
        aside(format_args!("and {} older", rest.len()), out);
    }
}

fn pull_row(snapshot: &Snapshot, pull: &Pull, new: bool) -> Vec<Span> {
    let checks = match pull.checks {
        Some(CiStatus::Passed) => styled(colour(Status::Pass), "passed"),
        Some(CiStatus::Failed) => styled(colour(Status::Fail), "failed"),
        Some(CiStatus::Running) => styled(colour(Status::Queued), "running"),
        None => plain(""),
    };
    let review = match pull.review {
        _ if pull.draft => "draft",
        Some(Review::Approved) => "approved",
        Some(Review::ChangesRequested) => "changes requested",
        Some(Review::Awaited) => "awaits review",
        None => "",
    };
    vec![
        styled(colour(Status::Queued), if new { "+" } else { "" }),
        styled(BOLD, format_args!("#{}", pull.number)),
        styled(DIM, age(snapshot, pull.created_at)),
        styled(DIM, pull.author.as_deref().unwrap_or_default()),
        checks,
        plain(review),
        plain(&pull.title),
    ]
}

fn title(name: &str, summary: impl Display, out: &mut Out) {
    out.line("");
    out.spans(&[
        styled(BOLD.underline(), name),
        plain(format_args!(" · {summary}")),
    ]);
}

fn unread_pane(name: &str, unread: &Unread, out: &mut Out) {
    title(name, Status::Unknown, out);
    aside(unread, out);
}

fn aside(text: impl Display, out: &mut Out) {
    out.table(&[vec![styled(DIM, text)]]);
}

fn status(status: Status) -> Span {
    styled(colour(status), status)
}

fn age(snapshot: &Snapshot, time: Option<Time>) -> String {
    time.map_or_else(|| "?".into(), |time| text::span(snapshot.taken_at - time))
}

/// A checkout's path as it would be typed from this one.
fn place(snapshot: &Snapshot, path: &Path) -> String {
    let here = &snapshot.here.path;
    match (
        path.strip_prefix(here),
        here.parent()
            .and_then(|parent| path.strip_prefix(parent).ok()),
    ) {
        _ if path == here => "here".into(),
        (Ok(inside), _) => inside.display().to_string(),
        (_, Some(beside)) => Path::new("..").join(beside).display().to_string(),
        _ => path.display().to_string(),
    }
}
