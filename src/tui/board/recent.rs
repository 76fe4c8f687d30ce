//! The end of the current checkout's history, where the screen has room to spare.

use std::cell::Cell;
use std::sync::Arc;

use donedeck_widgets::{Pane, print};
use ratatui::buffer::Buffer;
use ratatui::layout::{Margin, Rect};

use crate::model::CheckoutState;
use crate::tui::dialogs::History;
use crate::tui::render::Renderer;
use crate::tui::screen::Screen;
use crate::tui::shared::Context;

#[derive(Default)]
pub struct RecentHistory {
    /// With its checkout as it was when the reading began.
    read: Option<(History, Arc<CheckoutState>)>,
    /// Nothing is read unless the last frame had a place for it.
    is_on_screen: Cell<bool>,
}

impl RecentHistory {
    pub fn update(&mut self, cx: &mut Context) {
        if !self.is_on_screen.get() {
            self.read = None;
            return;
        }
        let now = cx.current().checkout.clone();
        match &mut self.read {
            Some((history, then)) if then.id == now.id => {
                let _ = history.update(cx);
                if has_happened(then, &now) {
                    history.read_again(cx);
                    *then = now;
                }
            }
            _ => self.read = Some((History::new(cx, now.id.clone()), now)),
        }
    }

    pub fn draw(&self, r: &Renderer, area: Rect, boxed: bool, buffer: &mut Buffer) {
        self.is_on_screen.set(!area.is_empty());
        if area.is_empty() {
            return;
        }
        let Some((history, _)) = &self.read else {
            // That brings the update which starts the reading.
            return r.changes_at(r.cx.now);
        };
        let frame = Pane::new(history.title(r), boxed, r.theme);
        let inner = frame.draw(area, buffer).inner(Margin::new(1, 0));
        let lines = history.lines(r, inner.width.into());
        let earlier = lines.len().saturating_sub(inner.height.into());
        print(lines.into_iter().skip(earlier), inner, buffer);
    }
}

fn has_happened(then: &CheckoutState, now: &CheckoutState) -> bool {
    then.task != now.task
        || then.questions != now.questions
        || then.last_run != now.last_run
        || then.summary != now.summary
}
