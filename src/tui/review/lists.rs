//! The lists of commits and of files that stand beside the diff, or above it.

use std::collections::BTreeSet;

use donedeck_widgets::{Role, spread};
use unicode_width::UnicodeWidthStr;

use super::code::visible;
use super::document::Document;
use super::file::{File, Group};
use super::rows::{UNCOMMITTED, ruled, size};
use crate::model::diff::{CommitSummary, FileChange, Progress};
use crate::text::short;
use crate::tui::render::{Renderer, Text, look_of};

/// The lines of a list that fit, each with the place of the item that it shows.
pub type Lines = Vec<(Option<usize>, Text)>;

/// The first of `height` items to show, so that `selected` is in the middle where it can be.
fn first_shown(selected: usize, count: usize, height: usize) -> usize {
    selected
        .saturating_sub(height / 2)
        .min(count.saturating_sub(height))
}

fn bar(r: &Renderer, selected: bool) -> Text {
    r.styled(Role::Accent, if selected { "▌" } else { " " })
        .into()
}

pub fn commits(
    r: &Renderer,
    commits: &[CommitSummary],
    selected: Option<usize>,
    width: usize,
    height: usize,
) -> Lines {
    let first = first_shown(selected.unwrap_or(0), commits.len(), height);
    let line = |(place, commit): (usize, &CommitSummary)| {
        let mut line = bar(r, selected == Some(place));
        if width >= 50 {
            line.push_span(r.muted(format!("{} ", short(&commit.id))));
        }
        let role = if selected == Some(place) {
            Role::Strong
        } else {
            Role::Text
        };
        line.push_span(r.styled(role, &commit.subject));
        let age = commit.at.map(|at| r.age(at)).unwrap_or_default();
        (Some(place), spread(line, r.muted(age + " ").into(), width))
    };
    commits
        .iter()
        .enumerate()
        .skip(first)
        .take(height)
        .map(line)
        .collect()
}

/// The files under the headings of their groups. Those in `changed` get a dot.
pub fn files(
    r: &Renderer,
    document: &Document,
    changed: &BTreeSet<String>,
    width: usize,
    height: usize,
) -> Lines {
    let (files, selected) = (&document.files, document.cursor.file);
    let near = selected.saturating_sub(height)..(selected + height).min(files.len());
    let mut lines = Vec::new();
    for place in near {
        if let Some(heading) = heading(files, place) {
            let heading = r.muted(format!(" {heading}"));
            lines.push((None, ruled(r, heading.into(), width - 1)));
        }
        let is_changed = changed.contains(&files[place].info.path);
        lines.push((
            Some(place),
            file_line(r, &files[place], place == selected, is_changed, width),
        ));
    }
    let selected = lines.iter().position(|(place, _)| *place == Some(selected));
    let first = first_shown(selected.unwrap_or(0), lines.len(), height);
    lines.into_iter().skip(first).take(height).collect()
}

/// How many lines the whole list takes, at most `most`.
pub fn height_of_files(files: &[File], most: usize) -> usize {
    let places = 0..files.len().min(most);
    let headings = places.filter_map(|place| heading(files, place)).count();
    (files.len() + headings).min(most)
}

fn heading(files: &[File], place: usize) -> Option<&'static str> {
    let group = files[place].group();
    let before = place
        .checked_sub(1)
        .map_or(Group::Others, |it| files[it].group());
    (group != before).then_some(match group {
        Group::Findings => "Findings",
        Group::ChangedTests => "Changed tests",
        Group::OutOfScope => "Out of scope",
        Group::Others => "Other files",
        Group::Folded => "Folded",
    })
}

fn file_line(r: &Renderer, file: &File, selected: bool, is_changed: bool, width: usize) -> Text {
    let mut line = bar(r, selected);
    line.push_span(match file.info.change {
        FileChange::Added => r.styled(Role::Good, "A"),
        FileChange::Deleted => r.styled(Role::Bad, "D"),
        FileChange::Modified => r.muted("M"),
        FileChange::Renamed { .. } => r.styled(Role::Accent, "R"),
    });
    let uncommitted = file.info.progress != Progress::Committed;
    line.push_span(r.styled(Role::Caution, if uncommitted { UNCOMMITTED } else { " " }));

    let mut right = Text::default();
    if let Some(worst) = file.notes.iter().map(|note| note.status).min() {
        let (role, glyph) = look_of(worst);
        right.push_span(r.styled(role, format!("{glyph} ")));
    }
    if !file.comments.is_empty() {
        right.push_span(r.styled(Role::Accent, "┃ "));
    }
    if is_changed {
        right.push_span(r.styled(Role::Accent, "● "));
    }
    right.extend(size(r, file));
    right.push_span(" ");

    let path = visible(file.info.path.as_bytes());
    let (folder, name) = shortened(&path, width.saturating_sub(right.width() + 5));
    let role = match (selected, file.is_folded()) {
        (true, _) => Role::Strong,
        (false, true) => Role::Muted,
        (false, false) => Role::Text,
    };
    line.extend([r.muted(folder), r.styled(role, name)]);
    spread(line, right, width)
}

/// A path's folder and its name. The outer folders give way first.
fn shortened(path: &str, width: usize) -> (String, &str) {
    let (mut folder, name) = path.split_at(path.rfind('/').map_or(0, |slash| slash + 1));
    if path.width() <= width || folder.is_empty() {
        return (folder.to_owned(), name);
    }
    while let Some((_, inner)) = folder.split_once('/') {
        folder = inner;
        if "…/".width() + folder.width() + name.width() <= width {
            return (format!("…/{folder}"), name);
        }
    }
    (String::new(), name)
}
