//! The table of keys, as the person has bound them.

use donedeck_widgets::{Role, hang};

use crate::config::{BINDINGS, Binding, Group};
use crate::tui::view::pen::{Pen, Text};

const COLUMNS: [[Group; 2]; 2] = [[Group::Act, Group::Look], [Group::Move, Group::Dialog]];
const TWO_COLUMNS_FROM: usize = 100;

impl Pen<'_> {
    pub(super) fn help(&self, width: usize) -> Vec<Text> {
        if width < TWO_COLUMNS_FROM {
            let [acts, moves] = COLUMNS.map(|groups| self.key_groups(&groups, width));
            return [acts, vec![Text::default()], moves].concat();
        }
        let left_width = width * 5 / 9;
        let mut lines = self.key_groups(&COLUMNS[0], left_width - 2);
        let right = self.key_groups(&COLUMNS[1], width - left_width);
        lines.resize(lines.len().max(right.len()), Text::default());
        for (line, right) in lines.iter_mut().zip(right) {
            line.push_span(" ".repeat(left_width.saturating_sub(line.width())));
            line.extend(right);
        }
        lines
    }

    fn key_groups(&self, groups: &[Group], width: usize) -> Vec<Text> {
        let keys = |binding: &Binding| {
            self.state
                .keys
                .chords(binding.action)
                .map(|chord| chord.to_string())
                .collect::<Vec<_>>()
                .join(" ")
        };
        let listed = BINDINGS
            .iter()
            .filter(|binding| groups.contains(&binding.group));
        let indent = listed.map(|binding| keys(binding).len()).fold(0, Ord::max);
        let mut lines = Vec::new();
        for &group in groups {
            let bound = BINDINGS.iter().filter(|binding| binding.group == group);
            let bound: Vec<_> = bound
                .map(|binding| (keys(binding), binding))
                .filter(|(keys, _)| !keys.is_empty())
                .collect();
            lines.extend((!lines.is_empty()).then(Text::default));
            lines.push(self.ink(Role::Strong, group.heading()).into());
            for (keys, binding) in bound {
                let keys = self.ink(Role::Key, format!("{keys:indent$}  "));
                lines.extend(hang(keys, self.plain(binding.description).into(), width));
            }
        }
        lines
    }
}
