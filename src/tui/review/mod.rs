//! The review screen: the commits, the files and the diff of a checkout or a branch.

mod code;
mod comments;
mod document;
mod draw;
mod file;
mod keys;
mod lists;
mod notes;
mod page;
mod reader;
mod rows;
mod send;
mod stops;

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::sync::Arc;

use crossterm::event::MouseEvent;
use ratatui::layout::Rect;
use tui_input::Input;

use self::document::{Document, Spot};
use self::page::Page;
use self::reader::Reader;
use self::stops::Search;
use super::input::Key;
use super::render::Renderer;
use super::screen::{Canvas, Intake, Screen, Shape, Step};
use super::shared::{Context, Effect};
use crate::config::KeyContext;
use crate::error::Error;
use crate::model::diff::CommitSummary;
use crate::model::{ChangeSize, CheckoutState, Head, Load, Reading, Time, TrunkRelation};
use crate::ops::{Part, Review, Work};

/// So many rows are shown above a line that a key jumps to.
const LEAD: usize = 5;

pub struct ReviewScreen {
    reader: Reader,
    /// What `document` shows. After a failure to read it again, the last one stays.
    review: Option<Arc<Review>>,
    error: Option<Error>,
    document: Document,
    /// The document of the whole work, while only a part is shown.
    whole: Option<Document>,
    page: Page,
    /// What each line of the lists stood for in the last frame.
    list_items: RefCell<Vec<(Rect, ListItem)>>,
    search: Option<Search>,
    typing: Option<TypedSearch>,
    /// Until the person moves, the cursor goes to the first finding, however late that is known.
    has_moved: bool,
    /// The paths that changed while the screen was open, of which the person has not been warned.
    changed_meanwhile: BTreeSet<String>,
    /// Those that the cursor has not been in since they changed. A look does not count for them.
    unvisited: BTreeSet<String>,
    /// The revision of the workspace that was last taken in, and what it said of the work.
    followed: Option<(u64, Signs)>,
    notes: Vec<notes::Note>,
}

#[derive(Clone, Copy)]
enum ListItem {
    Commit(usize),
    File(usize),
}

struct TypedSearch {
    field: Input,
    /// The cursor and the top of the page when the search began.
    origin: (Spot, Spot),
    found: bool,
}

/// What the workspace knows that changes whenever the work may have.
#[derive(PartialEq)]
enum Signs {
    Checkout {
        head: Reading<Head>,
        relation: Load<Option<TrunkRelation>>,
        size: Load<ChangeSize>,
        read_at: [Option<Time>; 2],
    },
    /// The workspace does not say where a branch without a checkout is, so any news may be of it.
    Revision(u64),
}

impl ReviewScreen {
    pub fn new(work: Work) -> Self {
        Self {
            reader: Reader::new(work, Part::Whole),
            review: None,
            error: None,
            document: Document::default(),
            whole: None,
            page: Page::default(),
            list_items: RefCell::default(),
            search: None,
            typing: None,
            has_moved: false,
            changed_meanwhile: BTreeSet::new(),
            unvisited: BTreeSet::new(),
            followed: None,
            notes: Vec::new(),
        }
    }

    /// `None` for a branch that no checkout is on.
    fn checkout<'a>(&self, cx: &'a Context) -> Option<&'a CheckoutState> {
        let work = &self.reader.work;
        let (_, checkout) = cx.workspace().find(&work.root)?;
        work.branch.is_none().then_some(checkout)
    }

    fn name(&self, cx: &Context) -> String {
        let work = &self.reader.work;
        work.branch
            .clone()
            .unwrap_or_else(|| cx.name_of(&work.root))
    }

    /// The one commit that is shown, with its place in the list.
    fn commit(&self) -> Option<(usize, &CommitSummary)> {
        let review = self.review.as_ref()?;
        let Part::Commit(hash) = &review.part else {
            return None;
        };
        let mut commits = review.commits.iter().enumerate();
        commits.find(|(_, commit)| commit.id == *hash)
    }

    fn is_gone(&self, cx: &Context) -> bool {
        let work = &self.reader.work;
        let Some((repo, checkout)) = cx.workspace().find(&work.root) else {
            return cx.is_listed();
        };
        match (&work.branch, repo.branches.ready()) {
            (Some(name), Some(branches)) => branches.named(name).is_none(),
            (Some(_), None) => false,
            (None, _) => checkout.gone,
        }
    }

    fn follow_workspace(&mut self, cx: &Context) {
        let before = self.followed.as_ref();
        if before.is_some_and(|(revision, _)| *revision == cx.revision()) {
            return;
        }
        let checkout = self.checkout(cx);
        let signs = checkout.map_or(Signs::Revision(cx.revision()), |it| Signs::Checkout {
            head: it.head.clone(),
            relation: it.relation.clone(),
            size: it.size.clone(),
            read_at: [it.active_at, it.polled_at],
        });
        if before.is_some_and(|(_, before)| *before != signs) {
            self.reader.list_again();
        }
        self.followed = Some((cx.revision(), signs));
        self.notes = checkout.map(notes::notes).unwrap_or_default();
    }

    fn show(&mut self, review: Review) {
        let review = Arc::new(review);
        if let Some(before) = self.review.replace(review.clone()) {
            let changed = review.paths_changed_from(&before);
            self.unvisited.extend(changed.iter().cloned());
            self.changed_meanwhile.extend(changed);
            if before.part != review.part {
                self.turn_to(&before.part, &review.part);
            }
        }
        self.error = None;
        self.document.set_files(&review);
    }

    /// A part opens at its start. The whole opens where it was left.
    fn turn_to(&mut self, from: &Part, to: &Part) {
        let resumed = self.whole.take_if(|_| *to == Part::Whole);
        let left = std::mem::replace(&mut self.document, resumed.unwrap_or_default());
        if *from == Part::Whole {
            self.whole = Some(left);
        }
    }

    /// What the person has seen so far, ready to be recorded in the background.
    fn look(&self) -> Look {
        Look {
            review: self.review.clone(),
            unseen: self.unvisited.clone(),
        }
    }

    fn record_look(&self, cx: &mut Context) {
        let look = self.look();
        cx.spawn(move || look.record());
    }

    fn annotate(&mut self, cx: &Context) {
        // Findings are about the files as they are now, which an older commit may not show.
        let notes = if self.commit().is_some() {
            &[][..]
        } else {
            &self.notes
        };
        let comments = match self.checkout(cx) {
            Some(checkout) => comments::drafted(&cx.drafts, &checkout.id),
            None => Vec::new(),
        };
        // Sending them counts as a look, which the review has to take in.
        if comments.is_empty() && !self.document.comments().is_empty() {
            self.reader.list_again();
        }
        if self.document.annotate(notes, comments) {
            self.reader.read_lines_again();
        }
    }
}

impl Screen for ReviewScreen {
    fn draw(&self, r: &Renderer, canvas: &mut Canvas) {
        self.draw_all(r, canvas);
    }

    fn key(&mut self, key: Key, cx: &mut Context) -> Step {
        if let Some(file) = self.document.file().filter(|_| self.commit().is_none()) {
            self.unvisited.remove(&file.info.path);
        }
        self.take_key(key, cx)
    }

    fn update(&mut self, cx: &mut Context) -> Step {
        if self.is_gone(cx) {
            return Step::Close;
        }
        let was_waiting = self.reader.awaits_first_lines();
        self.follow_workspace(cx);
        match self.reader.take(&mut self.document, cx) {
            Some(Ok(review)) => self.show(review),
            Some(Err(error)) => self.error = Some(error),
            None => {}
        }
        self.annotate(cx);
        if !self.has_moved {
            let first = self.document.first_finding().unwrap_or_default();
            self.document.jump(first, 2 * LEAD);
        }
        self.reader.ask(self.review.as_ref(), &self.document, cx);
        if was_waiting && !self.reader.awaits_first_lines() {
            cx.request(Effect::DrawAtOnce);
            // The very first look counts from now, so that there is something to narrow it to.
            if self
                .review
                .as_ref()
                .is_some_and(|it| it.looked_at.is_none())
            {
                self.record_look(cx);
            }
        }
        Step::Stay
    }

    fn paste(&mut self, text: &str, _: &mut Context) -> bool {
        self.paste_into_search(text)
    }

    fn mouse(&mut self, mouse: MouseEvent, _: &mut Context) -> Step {
        self.take_mouse(mouse);
        Step::Stay
    }

    fn shape(&self) -> Shape {
        Shape::Full
    }

    fn key_context(&self) -> KeyContext {
        match self.typing {
            Some(_) => KeyContext::Dialog,
            None => KeyContext::Review,
        }
    }

    fn is_typing(&self) -> bool {
        self.typing.is_some()
    }

    /// A key that is typed right behind Enter waits for the lines that it is meant for.
    fn intake(&self, key: Option<Key>, _: &Context) -> Intake {
        match (
            self.reader.awaits_first_lines(),
            key.is_some_and(keys::leaves),
        ) {
            (true, false) => Intake::Later,
            _ => Intake::InTurn,
        }
    }
}

#[derive(Clone)]
struct Look {
    review: Option<Arc<Review>>,
    unseen: BTreeSet<String>,
}

impl Look {
    /// A failure only makes the next review show more.
    fn record(&self) {
        if let Some(review) = &self.review
            && let Err(error) = review.record_look(&self.unseen)
        {
            tracing::debug!(%error, "the look is not recorded");
        }
    }
}
