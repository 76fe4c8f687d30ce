//! What a row of any pane provides.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};
use std::path::PathBuf;
use std::rc::Rc;

use donedeck_widgets::Cells;

use crate::config::{Action, BINDINGS};
use crate::error::Error;
use crate::model::Pull;
use crate::tui::programs::{self, Target};
use crate::tui::render::{Renderer, Text};
use crate::tui::screen::Step;
use crate::tui::shared::{Context, Place};

pub type Rows = Vec<Rc<dyn Row>>;

/// A row is made anew from each workspace. Only those on screen are asked for their cells.
pub trait Row {
    fn id(&self) -> RowId;

    /// What it is known by when its id changes, as a branch's does when it gains a worktree.
    fn alias(&self) -> Option<RowId> {
        None
    }

    /// One for each column of its pane.
    fn cells(&self, r: &Renderer) -> Cells<'static>;

    /// What would fall beyond `height` lines may be left out.
    fn detail(&self, r: &Renderer, width: usize, height: usize) -> Detail;

    fn matches(&self, filter: &Filter, cx: &Context) -> bool;

    /// What a key does on this row. The footer offers exactly those that do something.
    fn action(&self, _action: Action, _cx: &Context) -> Option<RowAction> {
        None
    }

    /// The checkout that it is about.
    fn place(&self) -> Option<Place> {
        None
    }

    /// What the shell and the person's commands get, if not the current checkout.
    fn target(&self) -> Option<Target> {
        None
    }

    /// The name of its branch, if it stands for one that has no worktree.
    fn branch_without_worktree(&self) -> Option<&str> {
        None
    }

    /// A heading cannot be selected.
    fn is_heading(&self) -> bool {
        false
    }
}

/// The same for one thing in every workspace.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct RowId(u64);

impl RowId {
    pub fn of(key: impl Hash) -> Self {
        Self(BuildHasherDefault::<DefaultHasher>::new().hash_one(key))
    }
}

/// Everything that is known about a row, wrapped.
#[derive(Default)]
pub struct Detail {
    pub title: Text,
    pub lines: Vec<Text>,
}

impl Detail {
    pub fn new(title: impl Into<Text>, lines: Vec<Text>) -> Self {
        let title = title.into();
        Self { title, lines }
    }
}

/// The words that a row must all have, in any letter case.
pub struct Filter(Vec<String>);

impl Filter {
    pub fn new(typed: &str) -> Self {
        Self(typed.split_whitespace().map(str::to_lowercase).collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// `state` counts from its start only, so that `landed` does not find `unlanded`.
    pub fn finds(&self, state: &str, texts: &[&str]) -> bool {
        let text = texts.join(" ").to_lowercase();
        let is_found = |word: &String| state.starts_with(word) || text.contains(word);
        self.0.iter().all(is_found)
    }
}

/// What a key would do. Nothing happens until it is performed.
pub struct RowAction {
    /// A word for the footer, in place of the action's own.
    pub hint: Option<&'static str>,
    perform: Box<dyn FnOnce(&mut Context) -> Step>,
}

impl RowAction {
    /// For one that opens a screen.
    pub fn step(perform: impl FnOnce(&mut Context) -> Step + 'static) -> Self {
        let perform = Box::new(perform);
        Self {
            hint: None,
            perform,
        }
    }

    pub fn new(perform: impl FnOnce(&mut Context) + 'static) -> Self {
        Self::step(|cx| {
            perform(cx);
            Step::Stay
        })
    }

    #[must_use]
    pub fn called(self, hint: &'static str) -> Self {
        let hint = Some(hint);
        Self { hint, ..self }
    }

    pub fn copy(text: impl Into<String>) -> Self {
        let text = text.into();
        Self::new(|cx| cx.copy(text))
    }

    /// `None` if that checkout is the current one already.
    pub fn switch(place: &Place, cx: &Context) -> Option<Self> {
        if cx.is_current(place.id()) {
            return None;
        }
        let checkout = place.id().clone();
        Some(Self::new(move |cx| cx.make_current(&checkout)))
    }

    /// Opens the first of these that is a file, at its line.
    pub fn edit(candidates: Vec<(PathBuf, Option<usize>)>) -> Self {
        Self::new(
            |cx| match candidates.into_iter().find(|(path, _)| path.is_file()) {
                Some((path, line)) => {
                    cx.lend_terminal(move || programs::edit(&path, line), Context::report);
                }
                None => cx.complain(Error::missing("this row names no file")),
            },
        )
    }

    /// `None` if it has no address.
    pub fn browse(pull: &Pull) -> Option<Self> {
        let address = pull.url.clone()?;
        Some(Self::new(|cx| programs::browse_in_background(cx, address)))
    }

    pub fn perform(self, cx: &mut Context) -> Step {
        (self.perform)(cx)
    }
}

/// The actions that a row answers to, with their hints, in the order of the table of keys.
pub fn offered(row: &dyn Row, r: &Renderer) -> Vec<(Action, &'static str)> {
    let mut offered: Vec<(Action, &str)> = Vec::new();
    for binding in BINDINGS {
        if let Some(action) = row.action(binding.action, r.cx) {
            let hint = action.hint.unwrap_or(binding.brief);
            // Where Enter does the same as another key, that one is named.
            offered.retain(|(_, earlier)| *earlier != hint);
            offered.push((binding.action, hint));
        }
    }
    offered
}
