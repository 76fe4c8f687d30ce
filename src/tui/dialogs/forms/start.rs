//! Starts a task.

use donedeck_widgets::Role;

use super::form::{Entry, FormKind, Submitted, save};
use crate::error::Result;
use crate::ops::{self, Checkout, NewTask, Started};
use crate::tui::render::{Renderer, Text};
use crate::tui::shared::Context;

pub struct Start;

impl FormKind for Start {
    const TITLE: &'static str = "Start a task";
    const VERB: &'static str = "start";

    fn body(&self, _: &Entry, r: &Renderer, width: usize) -> Vec<Text> {
        let note = "What it leaves behind is measured from now.";
        r.paragraph(Role::Muted, note, width)
    }

    fn submit(&self, entry: Entry, cx: &mut Context) -> Submitted {
        save(cx, entry, start, |cx, _, started| {
            cx.confirm("Started the task", &started.warnings);
        })
    }
}

fn start(entry: Entry) -> Result<Started> {
    let paths = entry.fields[1].split([',', '\n']).map(str::trim);
    let task = NewTask {
        title: entry.fields[0].clone(),
        scope: paths.filter(|it| !it.is_empty()).map(Into::into).collect(),
        ..NewTask::default()
    };
    ops::start(&Checkout::open(&entry.subject.checkout)?, task)
}
