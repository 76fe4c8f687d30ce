//! A reading in a few counts.

use crate::model::{Done, Snapshot, Status};

const OWED: [Status; 3] = [Status::Fail, Status::Queued, Status::Unknown];

/// `3 waiting · 1 fail · 2 queued`. These three always keep their places, for whoever cuts the line into fields.
pub fn status_line(snapshot: &Snapshot) -> String {
    let [fail, queued, unknown] = OWED.map(|status| snapshot.count(status));
    let unknown = if unknown > 0 {
        format!(" · {unknown} unknown")
    } else {
        String::new()
    };
    format!(
        "{} · {fail} fail · {queued} queued{unknown}",
        waiting(snapshot)
    )
}

/// `3 waiting`, or `3+ waiting` if some could not be counted.
pub fn waiting(snapshot: &Snapshot) -> String {
    let unread = matches!(snapshot.others, Some(Err(_)))
        || snapshot.checkouts().any(|it| it.questions.is_err());
    format!(
        "{}{} waiting",
        snapshot.waiting(),
        if unread { "+" } else { "" }
    )
}

/// `1 fail · 2 queued`; `None` if all pass.
pub fn tally(done: &[Done]) -> Option<String> {
    let counted = OWED.into_iter().filter_map(|status| {
        let count = done.iter().filter(|done| done.status == status).count();
        (count > 0).then(|| format!("{count} {status}"))
    });
    counted.reduce(|all, next| format!("{all} · {next}"))
}
