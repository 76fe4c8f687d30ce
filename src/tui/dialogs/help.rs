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

pub struct Help;

struct Section {
    heading: &'static str,
    /// The keys, and what they do.
    entries: Vec<(String, String)>,
}

impl Screen for Help {
    fn draw(&self, r: &Renderer, canvas: &mut Canvas) {
        let width = canvas.text_width(WIDE);
        let (mut left, right) = sections(&r.cx.config.keys);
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
        let mut entries = Vec::new();
        for binding in bindings {
            let keys = Vec::from_iter(keymap.chords(binding.action).map(|it| it.to_string()));
            if !keys.is_empty() {
                entries.push((keys.join(" "), binding.description.to_owned()));
            }
        }
        let group = bindings[0].group;
        let heading = group.heading();
        if LEFT_GROUPS.contains(&group) {
            left.push(Section { heading, entries });
        } else {
            right.push(Section { heading, entries });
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
