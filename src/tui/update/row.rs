//! The actions that apply to the selected row. The footer offers exactly those that have a [`Deed`].

use std::path::{Path, PathBuf};

use donedeck_widgets::Role;

use crate::config::Action;
use crate::model::{Pull, QUESTIONS_PATH, id};
use crate::tui::dialog::{Dialog, Removing};
use crate::tui::drafts::{Purpose, Subject};
use crate::tui::event::Effect;
use crate::tui::list::{Item, Pane};
use crate::tui::state::State;

/// How many of a done question's items are tried as files.
const MOST_CANDIDATES: usize = 50;

enum Deed {
    Form(Subject, Option<String>),
    ToggleOlder,
    Show(Box<Dialog>),
    Plan(String),
    Switch(PathBuf),
    Copy(String),
    Do(Effect),
}

impl State {
    pub(in crate::tui) fn applies(&self, action: Action, item: Item) -> bool {
        self.deed(action, item).is_some()
    }

    pub(in crate::tui) fn pull_of<'a>(&'a self, item: Item<'a>) -> Option<&'a Pull> {
        let branch = match item {
            Item::Pull(pull) => return Some(pull),
            Item::Work(work) => work.branch_name(),
            Item::Done(done) if done.id == id::CI => self.snapshot.as_ref()?.here.branch(),
            _ => None,
        };
        self.observation()?.pull_for(branch?)
    }

    /// Answers the question that is selected in the inbox, whichever pane has the focus.
    pub(super) fn answer(&mut self) {
        let row = self
            .selected()
            .filter(|_| self.focus == Pane::Branches)
            .and_then(|item| item.checkout());
        let mut questions = self
            .items(Pane::Questions)
            .into_iter()
            .filter(|item| matches!(item, Item::Question(..)));
        let asked_there = questions.find(|item| item.checkout() == row);
        match asked_there
            .or_else(|| self.selected_in(Pane::Questions))
            .and_then(|item| self.deed(Action::Answer, item))
        {
            Some(deed) => self.commit(deed),
            None => self.show(Dialog::NobodyWaits),
        }
    }

    pub(super) fn act_on_row(&mut self, action: Action) {
        let missing = match action {
            Action::Remove => {
                "Only a worktree, a draft or a branch other than the trunk can be removed"
            }
            Action::Switch => "Select a row of another checkout to switch to it",
            Action::Edit => "This row has no file to open",
            Action::Browse => "This row has no pull request with an address",
            Action::Copy => "This row has nothing to copy",
            _ => "Nothing is selected",
        };
        match self.selected().and_then(|item| self.deed(action, item)) {
            Some(deed) => self.commit(deed),
            None => self.say(Role::Text, missing),
        }
    }

    pub(super) fn copy(&mut self, text: String) {
        self.say(Role::Good, format!("Copied {text}"));
        self.effects.push(Effect::Copy(text));
    }

    fn deed(&self, action: Action, item: Item) -> Option<Deed> {
        match (action, item) {
            (Action::Open | Action::Answer, Item::Question(checkout, question)) => {
                Some(Deed::Form(
                    Subject::answer(checkout, question),
                    Some(question.text.clone()),
                ))
            }
            // The finish form shows this checkout's gates, so a note for another waits for a switch.
            (Action::Open | Action::Answer, Item::Draft(subject, _))
                if subject.purpose != Purpose::Finish || self.is_here(&subject.checkout) =>
            {
                Some(Deed::Form(subject.clone(), None))
            }
            (Action::Open, Item::Older { .. }) => Some(Deed::ToggleOlder),
            (Action::Open, Item::Checkout(checkout)) => Some(Deed::Switch(checkout.path.clone())),
            (Action::Open, _) => Some(Deed::Show(Dialog::Detail(item.identity()).into())),
            (Action::Remove, Item::Draft(subject, _)) => {
                Some(Deed::Show(Dialog::Discard(subject.clone()).into()))
            }
            (Action::Remove, Item::Work(work)) if !work.is_trunk() => {
                let path = work.tree.map(|tree| tree.path.to_string_lossy());
                Some(Deed::Plan(path.unwrap_or(work.name()).into()))
            }
            (Action::Switch, _) => self
                .other_checkout(item)
                .map(|path| Deed::Switch(path.into())),
            (Action::Edit, _) => Some(Deed::Do(Effect::Edit(self.files(item)?))),
            (Action::Browse, _) => Some(Deed::Do(Effect::Browse(self.pull_of(item)?.url.clone()?))),
            (Action::Copy, _) => copied(item).map(Deed::Copy),
            _ => None,
        }
    }

    fn commit(&mut self, deed: Deed) {
        match deed {
            Deed::Form(subject, about) => self.open_form(subject, about),
            Deed::ToggleOlder => self.older_open = !self.older_open,
            Deed::Show(dialog) => self.show(*dialog),
            Deed::Plan(name) => {
                self.effects
                    .push(Effect::Plan(self.foothold(), name.clone()));
                self.show(Dialog::Remove(Removing::Planning(name)));
            }
            Deed::Switch(path) => {
                self.switching = true;
                self.effects.push(Effect::Switch(path));
            }
            Deed::Copy(text) => self.copy(text),
            Deed::Do(effect) => self.effects.push(effect),
        }
    }

    fn other_checkout(&self, item: Item) -> Option<&Path> {
        let branch = if let Item::Pull(pull) = item {
            pull.local_branch()
        } else {
            None
        };
        let mut others = self
            .snapshot
            .as_ref()?
            .checkouts()
            .skip(1)
            .filter(|checkout| !checkout.gone);
        let found = others.find(|other| {
            item.checkout() == Some(&other.path) || (branch.is_some() && other.branch() == branch)
        });
        found.map(|checkout| checkout.path.as_path())
    }

    fn files(&self, item: Item) -> Option<Vec<(PathBuf, Option<usize>)>> {
        let here = &self.snapshot.as_ref()?.here;
        let files = match item {
            Item::Question(checkout, question) => {
                vec![(checkout.path.join(QUESTIONS_PATH), Some(question.line?))]
            }
            Item::Malformed(checkout, malformed) => {
                vec![(checkout.path.join(QUESTIONS_PATH), Some(malformed.line))]
            }
            Item::Done(done) if done.id == id::BLOCKERS => {
                vec![(here.path.join(QUESTIONS_PATH), None)]
            }
            Item::Done(done) if !done.items.is_empty() => {
                let located = |item: &str| match item
                    .rsplit_once(':')
                    .map(|(path, line)| (path, line.parse()))
                {
                    Some((path, Ok(line))) => (here.path.join(path), Some(line)),
                    _ => (here.path.join(item), None),
                };
                let named = done.items.iter().take(MOST_CANDIDATES).map(String::as_str);
                // The evidence of grown debt starts with the baseline, whose entries need not be files.
                named
                    .chain(done.evidence.split(' ').next())
                    .map(located)
                    .collect()
            }
            _ => return None,
        };
        Some(files)
    }
}

fn copied(item: Item) -> Option<String> {
    Some(match item {
        Item::Question(_, question) => question.text.clone(),
        Item::Malformed(_, malformed) => malformed.text.clone(),
        Item::Done(done) if done.remediation.is_empty() => done.evidence.clone(),
        Item::Done(done) => done.remediation.clone(),
        Item::Draft(_, text) | Item::Warning(text) => text.into(),
        Item::Work(work) => work.name().into(),
        Item::Checkout(checkout) => checkout.path.display().to_string(),
        Item::Gone(gone) => gone.name().into(),
        Item::Pull(pull) => pull
            .url
            .clone()
            .unwrap_or_else(|| format!("#{}", pull.number)),
        Item::Unread(unread) => unread.to_string(),
        Item::Pending(_) | Item::Older { .. } => return None,
    })
}
