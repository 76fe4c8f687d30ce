//! The row of a checkout.

use std::path::Path;
use std::rc::Rc;

use donedeck_widgets::{Cells, Role};

use super::columns::{BranchCells, branch_row_id, new_mark, relation_lines, remove, review};
use super::crew;
use crate::config::Action;
use crate::model::{CheckoutState, Conflict, Load, State, Status};
use crate::text::{count, first_few};
use crate::tui::board::row::{Detail, Filter, Row, RowAction, RowId};
use crate::tui::render::{Renderer, Text, marks, output, spaced};
use crate::tui::shared::{Context, Place, relative_path};

pub fn checkout_row(place: Place) -> Rc<dyn Row> {
    Rc::new(CheckoutRow(place))
}

pub fn checkout_row_id(root: &Path) -> RowId {
    RowId::of(("worktree", root))
}

struct CheckoutRow(Place);

impl CheckoutRow {
    fn state(&self) -> Option<State> {
        Some(self.0.checkout.summary.as_ref()?.state)
    }

    fn reason(&self) -> &str {
        let summary = self.0.checkout.summary.as_ref();
        summary.map_or("", |summary| &summary.reason)
    }

    fn is_on_trunk(&self) -> bool {
        let Place { repo, checkout } = &self.0;
        let branch = checkout.branch().and_then(|name| repo.branch(name));
        branch.is_some_and(|branch| branch.trunk)
    }

    /// A run of this cockpit takes the place of the reason while it lasts.
    fn reason_cell(&self, r: &Renderer) -> Text {
        if let Some(log) = r.cx.runs.get(self.0.id()).filter(|log| log.is_running()) {
            let name = r.styled(Role::Accent, format!("● {}", log.name));
            return spaced([name, output::elapsed(r, log)]);
        }
        let reason = match self.state() {
            Some(State::Trunk | State::Empty | State::Landed) => r.muted(self.reason()),
            _ => r.plain(marks::without_root(&self.0.checkout, self.reason())),
        };
        // The mark for a conflict with a sibling comes first, since a narrow pane cuts the end off.
        let rivals = self.0.checkout.rivals();
        let names = Vec::from_iter(rivals.iter().map(|it| &it.with));
        let mark = format!("! vs {}", first_few(&names));
        let mark = (!names.is_empty()).then(|| r.styled(Role::Caution, mark));
        r.dotted(
            mark.into_iter()
                .chain(crew::around_reason(r, &self.0.checkout, reason)),
        )
    }

    fn worktree_line(&self, r: &Renderer) -> Text {
        let checkout = &self.0.checkout;
        let mut parts = vec![match self.0.is_opened() {
            true => r.plain("where donedeck was opened"),
            false => r.plain(relative_path(&self.0.repo, &checkout.id)),
        }];
        parts.extend(checkout.locked.then(|| r.styled(Role::Doubt, "locked")));
        if checkout.head.as_ref().is_ok_and(|it| it.branch.is_none()) {
            parts.push(r.muted("detached"));
        }
        if let Some(time) = checkout.active_at {
            parts.push(r.muted(format!("active {}", r.ago(time))));
        }
        if let Some(time) = checkout.polled_at {
            parts.push(r.styled(Role::Doubt, format!("not watched, read {}", r.ago(time))));
        }
        r.dotted(parts)
    }
}

impl Row for CheckoutRow {
    fn id(&self) -> RowId {
        checkout_row_id(self.0.id())
    }

    fn alias(&self) -> Option<RowId> {
        Some(branch_row_id(&self.0.repo, self.0.checkout.branch()?))
    }

    fn cells(&self, r: &Renderer) -> Cells<'static> {
        let Place { repo, checkout } = &self.0;
        let name_role = match r.cx.is_current(&checkout.id) {
            true => Role::Accent,
            false => Role::Strong,
        };
        let mut cells = BranchCells {
            change: new_mark(r, repo.is_new(checkout)),
            state: marks::state(r, checkout).into(),
            name: r.styled(name_role, checkout.name()).into(),
            reason: self.reason_cell(r),
            ..BranchCells::default()
        };
        if !self.0.is_opened() {
            cells.path = r.muted(relative_path(repo, &checkout.id)).into();
        }
        cells.size = match &checkout.size {
            Load::Ready(size) => marks::size(r, size),
            _ if checkout.gone => Text::default(),
            Load::Failed(_) => r.styled(Role::Doubt, "?").into(),
            Load::Pending | Load::NotAsked => r.muted("…").into(),
        };
        if let Some(time) = checkout.polled_at {
            cells.polled = r
                .styled(Role::Doubt, format!("read {}", r.age(time)))
                .into();
        }
        if let Some(pull) = self.0.pull() {
            cells.age_or_request = r.muted(format!("#{}", pull.number)).into();
        } else if let Some(time) = checkout.active_at {
            cells.age_or_request = r.muted(r.age(time)).into();
        }
        cells.into()
    }

    fn detail(&self, r: &Renderer, width: usize, _: usize) -> Detail {
        let Place { repo, checkout } = &self.0;
        let mut title = vec![
            r.strong(r.cx.name_of(&checkout.id)),
            marks::state(r, checkout),
        ];
        if repo.is_new(checkout) {
            title.push(r.styled(Role::Caution, "new since the start"));
        }
        let mut lines = Vec::new();
        if !self.reason().is_empty() {
            lines.extend(r.paragraph(Role::Strong, self.reason(), width));
        }
        lines.extend(crew::detail_lines(r, checkout, width));
        lines.extend(task_lines(r, checkout, width));
        lines.extend(change_lines(r, checkout, width));
        if !self.is_on_trunk() {
            let relation = match &checkout.relation {
                Load::Ready(Some(relation)) => Load::Ready(*relation),
                Load::Failed(why) => Load::Failed(why.clone()),
                _ => Load::NotAsked,
            };
            lines.extend(relation_lines(r, &relation, width));
        }
        lines.extend(conflict_lines(r, checkout, width));
        let owed = marks::owed(
            checkout
                .checks
                .iter()
                .filter(|it| it.is_own() && !it.lacks_start),
        );
        if !owed.is_empty() {
            lines.extend(r.labelled("owed", marks::named(r, &owed), width));
        }
        if let Some(pull) = self.0.pull() {
            lines.extend(r.labelled("request", marks::pull(r, pull), width));
        }
        lines.extend(r.labelled("worktree", self.worktree_line(r), width));
        let next = match self.state() {
            Some(State::Waiting) => Some((Action::Answer, "answers")),
            Some(State::Ready) => Some((Action::Land, "lands it")),
            Some(State::Landed) if checkout.merged_on_forge.is_some() => {
                Some((Action::Fetch, "fetches it"))
            }
            Some(State::Landed) => Some((Action::Remove, "checks it again and removes it")),
            _ => None,
        };
        if let Some((action, does)) = next {
            lines.extend(r.labelled("next", r.advice(action, does), width));
        }
        Detail::new(r.dotted(title), lines)
    }

    fn matches(&self, filter: &Filter, _: &Context) -> bool {
        let checkout = &self.0.checkout;
        let state = self.state().map_or("", Into::into);
        filter.finds(state, &[&checkout.name(), &checkout.id.folder_name()])
    }

    fn action(&self, action: Action, _: &Context) -> Option<RowAction> {
        match action {
            Action::Open if !self.0.checkout.gone => Some(review(self.0.id().to_path_buf(), None)),
            Action::Remove if !self.is_on_trunk() => {
                Some(remove(&self.0.repo, self.0.id().to_string_lossy().into()))
            }
            Action::Browse => RowAction::browse(self.0.pull()?),
            Action::Copy => Some(RowAction::copy(self.0.checkout.name())),
            _ => None,
        }
    }

    fn place(&self) -> Option<Place> {
        Some(self.0.clone())
    }
}

fn task_lines(r: &Renderer, checkout: &CheckoutState, width: usize) -> Vec<Text> {
    if let Err(why) = &checkout.task {
        return r.labelled("task", r.marked(Status::Unknown, why.to_string()), width);
    }
    let Some(task) = checkout.latest_task() else {
        return Vec::new();
    };
    let mut parts = vec![r.plain(&task.title), r.muted(task.state.name())];
    if let Ok(time) = task.started_at {
        parts.push(r.muted(format!("started {}", r.ago(time))));
    }
    r.labelled("task", r.dotted(parts), width)
}

fn conflict_lines(r: &Renderer, checkout: &CheckoutState, width: usize) -> Vec<Text> {
    let conflicts = checkout
        .trunk_conflict()
        .into_iter()
        .chain(checkout.rivals());
    let worded = conflicts.map(|Conflict { with, files }| {
        r.styled(
            Role::Caution,
            format!("with {with}, in {}", files.join(", ")),
        )
    });
    r.labelled_list("conflict", worded, width)
}

fn change_lines(r: &Renderer, checkout: &CheckoutState, width: usize) -> Vec<Text> {
    let text = match &checkout.size {
        Load::Ready(size) if size.files > 0 => {
            let mut parts = vec![
                marks::size(r, size),
                r.plain(count(size.files, "file")).into(),
            ];
            if checkout.dirty == Load::Ready(true) {
                parts.push(r.styled(Role::Caution, "not all committed").into());
            }
            r.dotted(parts)
        }
        Load::Failed(why) if !checkout.gone => r.marked(Status::Unknown, why.to_string()).into(),
        _ => return Vec::new(),
    };
    r.labelled("change", text, width)
}
