//! The table of keys, as the person has bound them.

use donedeck_widgets::{Role, hang};

use crate::config::{Action, BINDINGS, Group, Keymap};
use crate::tui::input::Key;
use crate::tui::render::{Renderer, Text};
use crate::tui::screen::{Canvas, Screen, Sheet, Step, WIDE};
use crate::tui::shared::Context;

const TWO_COLUMNS_FROM: usize = 100;
/// The other groups stand on the right.
const LEFT_GROUPS: [Group; 2] = [Group::Act, Group::Look];

/// The board's keys that serve in a review too, and what they do there.
const SHARED_WITH_REVIEW: [(Action, &str); 8] = [
    (Action::Accept, "Accept what is shown"),
    (Action::Land, "Land what is shown"),
    (Action::Output, "Show the output of the last run"),
    (Action::Filter, "Search the paths and the lines"),
    (Action::Edit, "Open the file at the line"),
    (Action::Copy, "Copy the path and the line's number"),
    (Action::Reread, "Read it again"),
    (
        Action::Back,
        "End the search, show all of the work, or go back",
    ),
];
const MOVES_IN_REVIEW: [Action; 6] = [
    Action::Down,
    Action::Up,
    Action::PageDown,
    Action::PageUp,
    Action::First,
    Action::Last,
];

/// Whose keys it lists.
pub enum Help {
    Board,
    Review,
}

struct Section {
    heading: &'static str,
    /// The keys, and what they do.
    entries: Vec<(String, String)>,
}

impl Screen for Help {
    fn draw(&self, r: &Renderer, canvas: &mut Canvas) {
        let width = canvas.text_width(WIDE);
        let (mut left, right) = match self {
            Self::Board => sections(&r.cx.config.keys),
            Self::Review => review_sections(&r.cx.config.keys),
        };
        let body = if width < TWO_COLUMNS_FROM {
            left.extend(right);
            column(r, &left, width)
        } else {
            let left_width = width * 5 / 9;
            let left = column(r, &left, left_width - 2);
            side_by_side(left, column(r, &right, width - left_width), left_width)
        };
        canvas.dialog(r, Sheet::page(r, r.strong("Keys"), body), width);
    }

    fn key(&mut self, key: Key, _: &mut Context) -> Step {
        match key.action {
            Some(Action::Help) => Step::Close,
            _ => Step::of_page(key),
        }
    }
}

/// Those of the left column and those of the right.
fn sections(keymap: &Keymap) -> (Vec<Section>, Vec<Section>) {
    let (mut left, mut right) = (Vec::new(), Vec::new());
    for bindings in BINDINGS.chunk_by(|a, b| a.group == b.group) {
        let group = bindings[0].group;
        let entries = bindings.iter().map(|it| (it.action, it.description));
        let section = Section::new(group.heading(), entries, keymap);
        if LEFT_GROUPS.contains(&group) {
            left.push(section);
        } else if group != Group::Review {
            right.push(section);
        }
    }
    let commands = keymap.commands().iter();
    let entries = Vec::from_iter(commands.map(|own| (own.key.to_string(), own.name.clone())));
    if !entries.is_empty() {
        let heading = "Your commands";
        right.insert(0, Section { heading, entries });
    }
    (left, right)
}

fn review_sections(keymap: &Keymap) -> (Vec<Section>, Vec<Section>) {
    let own = BINDINGS.iter().filter(|it| it.group == Group::Review);
    let own = own.map(|it| (it.action, it.description));
    let moves = MOVES_IN_REVIEW.map(|action| (action, action.binding().description));
    let left = Section::new(Group::Review.heading(), own, keymap);
    let act = Section::new(Group::Act.heading(), SHARED_WITH_REVIEW, keymap);
    (
        vec![left],
        vec![act, Section::new(Group::Move.heading(), moves, keymap)],
    )
}

impl Section {
    /// An action that has no key is left out.
    fn new(
        heading: &'static str,
        actions: impl IntoIterator<Item = (Action, &'static str)>,
        keymap: &Keymap,
    ) -> Self {
        let mut entries = Vec::new();
        for (action, does) in actions {
            let keys = Vec::from_iter(keymap.chords(action).map(|it| it.to_string()));
            if !keys.is_empty() {
                entries.push((keys.join(" "), does.to_owned()));
            }
        }
        Self { heading, entries }
    }
}

fn column(r: &Renderer, sections: &[Section], width: usize) -> Vec<Text> {
    let entries = sections.iter().flat_map(|section| &section.entries);
    let indent = entries.map(|(keys, _)| keys.len()).fold(0, Ord::max);
    let mut lines = Vec::new();
    for section in sections {
        if !lines.is_empty() {
            lines.push(Text::default());
        }
        lines.push(r.strong(section.heading).into());
        for (keys, does) in &section.entries {
            let keys = r.styled(Role::Key, format!("{keys:indent$}  "));
            lines.extend(hang(keys, r.plain(does).into(), width));
        }
    }
    lines
}

fn side_by_side(mut left: Vec<Text>, right: Vec<Text>, left_width: usize) -> Vec<Text> {
    left.resize(left.len().max(right.len()), Text::default());
    for (line, right) in left.iter_mut().zip(right) {
        line.push_span(" ".repeat(left_width.saturating_sub(line.width())));
        line.extend(right);
    }
    left
}
