//! How a form looks.

use donedeck_widgets::{Field, Role, hang};
use tui_input::Input;

use super::{Entry, Focus, Form, FormKind};
use crate::config::Action;
use crate::tui::input;
use crate::tui::render::{Renderer, Text, spaced};
use crate::tui::screen::{Canvas, NARROW, Sheet};

impl<K: FormKind> Form<K> {
    pub(super) fn draw_sheet(&self, r: &Renderer, canvas: &mut Canvas) {
        let (Some(entry), Some(draft)) = (self.entry(r.cx), r.cx.drafts.get(&self.subject)) else {
            return;
        };
        let width = canvas.text_width(NARROW);
        let third = usize::from(canvas.area.height) / 3;
        let name = r.styled(Role::Accent, r.cx.name_of(&self.subject.checkout));
        let mut sheet = Sheet {
            title: r.dotted([r.strong(K::TITLE), name]),
            body: self.kind.body(&entry, r, width),
            pinned: vec![Text::default()],
            hints: self.hints(r),
            cursor: None,
        };
        let choices = self.choice_lines(r, width, third);
        // On a short screen the fields give way to the choices.
        let crowded = !choices.is_empty() && third < 8;
        if !choices.is_empty() {
            sheet.pinned.extend(choices);
            sheet.pinned.extend((!crowded).then(Text::default));
        }
        let specs = self.subject.purpose.fields();
        for (at, (input, spec)) in draft.fields.iter().zip(specs).enumerate() {
            let placeholder = self.kind.placeholder(&entry, at, r);
            let field = FieldView {
                at,
                input,
                placeholder: placeholder.unwrap_or(r.muted(spec.placeholder).into()),
                most_rows: if crowded { 2 } else { third },
            };
            self.add_field(&mut sheet, field, r, width);
        }
        let problems = self.problems(&entry, r, width);
        if !problems.is_empty() {
            sheet.pinned.extend((!crowded).then(Text::default));
            sheet.pinned.extend(problems.into_iter().take(third));
        }
        canvas.dialog(r, sheet, width);
    }

    /// At most `height` lines, among them the start of the chosen one.
    fn choice_lines(&self, r: &Renderer, width: usize, height: usize) -> Vec<Text> {
        let choices = self.kind.choices();
        let explained = choices.iter().filter(|(_, meaning)| !meaning.is_empty());
        let name_width = explained.map(|(name, _)| name.len()).fold(0, Ord::max);
        let (mut lines, mut top) = (Vec::new(), 0);
        for (at, (name, meaning)) in choices.iter().enumerate() {
            let (role, mark) = match self.focus {
                _ if self.chosen() != Some(at) => (Role::Text, r.muted("· ")),
                Focus::Choices => (Role::Key, r.styled(Role::Key, "▸ ")),
                Focus::Field(_) => (Role::Strong, r.strong("▸ ")),
            };
            let name = r.styled(role, format!("{name:name_width$} "));
            let first = lines.len();
            lines.extend(hang(mark, spaced([name, r.muted(meaning)]), width));
            if at == self.choice {
                top = lines.len().saturating_sub(height).min(first);
            }
        }
        lines.into_iter().skip(top).take(height).collect()
    }

    fn add_field(&self, sheet: &mut Sheet, field: FieldView, r: &Renderer, width: usize) {
        let specs = self.subject.purpose.fields();
        let focused = self.focus == Focus::Field(field.at);
        let mut label = String::from(if focused { "› " } else { "  " });
        if specs.len() > 1 {
            label = format!("{:6} {label}", specs[field.at].label);
        }
        let mut label = r.styled(if focused { Role::Key } else { Role::Muted }, label);
        let indent = label.width();
        self.field_width.set(width - indent);

        let text = input::shown(field.input);
        let (cursor, height) = match focused {
            true => (field.input.cursor(), field.most_rows),
            false => (0, 1),
        };
        let (rows, (column, row)) = Field::new(&text, cursor, width - indent).visible(height);
        if focused {
            sheet.cursor = Some((indent + column, sheet.pinned.len() + row));
        }
        for row in rows {
            let mut line = Text::from(label);
            label = " ".repeat(indent).into();
            if text.is_empty() {
                line.extend(field.placeholder.clone());
            } else {
                line.push_span(r.plain(row));
            }
            sheet.pinned.push(line);
        }
    }

    fn problems(&self, entry: &Entry, r: &Renderer, width: usize) -> Vec<Text> {
        if self.saving.is_some() {
            return vec![r.muted("… saving").into()];
        }
        let mut lines = Vec::new();
        if let Some(warning) = self.kind.warning(entry, r.cx) {
            let [mark, text] = ["! ", &warning].map(|text| r.styled(Role::Caution, text));
            lines.extend(hang(mark, text.into(), width));
        }
        if let Some(error) = &self.error {
            lines.extend(r.error(error, width));
        }
        lines
    }

    fn hints(&self, r: &Renderer) -> Vec<Option<donedeck_widgets::Hint>> {
        let mut hints = vec![r.hint_as(Action::Confirm, K::VERB)];
        let stops = self.stops();
        if stops.len() > 1 {
            let to_choices = stops[0] == Focus::Choices && stops.last() == Some(&self.focus);
            let does = if to_choices { "choose" } else { "next" };
            hints.push(r.hint_as(Action::NextField, does));
        }
        if let Focus::Field(at) = self.focus {
            if self.takes_lines(at) {
                hints.push(r.hint(Action::NewLine));
            }
            hints.push(r.hint(Action::Compose));
        }
        hints.push(r.hint(Action::Cancel));
        hints
    }
}

struct FieldView<'a> {
    at: usize,
    input: &'a Input,
    placeholder: Text,
    most_rows: usize,
}
