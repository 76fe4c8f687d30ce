//! `handover`: does the task have a handover note?

use crate::judge::{FileFacts, Judged, Verdict};
use crate::model::{FileFinding, Finding};

pub fn judge(facts: &dyn FileFacts) -> Judged {
    let Some(note) = facts.handover()? else {
        let next = "donedeck handover < NOTE";
        return Ok(Verdict::queued("the task has no handover note", next));
    };
    let note = Finding::file(note.to_string_lossy(), FileFinding::Handover);
    Ok(Verdict::pass("the task has a handover note").findings(vec![note]))
}
