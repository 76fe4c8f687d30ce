//! Comments on a line of a review.

use donedeck_widgets::Role;

use super::form::{Entry, FormKind, Submitted};
use crate::tui::render::{Renderer, Text};
use crate::tui::shared::{Context, Purpose};

pub struct Comment;

impl FormKind for Comment {
    const TITLE: &'static str = "Comment";
    const VERB: &'static str = "keep";

    fn body(&self, entry: &Entry, r: &Renderer, width: usize) -> Vec<Text> {
        let Purpose::Comment(place) = &entry.subject.purpose else {
            return Vec::new();
        };
        let mut lines = r.paragraph(Role::Strong, place.to_string(), width);
        if place.line.is_some() {
            lines.extend(r.paragraph(Role::Muted, place.code.trim(), width));
        }
        lines
    }

    /// A comment stays a draft until the review sends it. An empty one is none.
    fn submit(&self, entry: Entry, cx: &mut Context) -> Submitted {
        if entry.given(0).is_none() {
            cx.drafts.discard(&entry.subject);
        }
        Submitted::Done
    }
}
