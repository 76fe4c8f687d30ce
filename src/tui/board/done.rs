//! Done: the checks of the current checkout, and apart from them those of its repository.

use std::rc::Rc;

use donedeck_widgets::{Cells, Column, Role, meter};

use super::pane::{Content, Labels, nothing_but};
use super::plain_rows::Heading;
use super::row::{Detail, Filter, Row, RowAction, RowId, Rows};
use crate::config::Action;
use crate::judge::holds_back;
use crate::model::{
    CheckId, CheckResult, CheckoutId, CheckoutState, QUESTIONS_PATH, RepoState, StartedFrom, Status,
};
use crate::text::{count, short};
use crate::tui::dialogs::forms;
use crate::tui::render::{Renderer, Text, marks};
use crate::tui::shared::{Context, Place};

const COLUMNS: &[Column] = &[
    Column::WHOLE,
    Column::between(15, 24),
    Column::filling(8).worth(1),
];

/// How many of a check's findings are tried as files.
const MOST_CANDIDATES: usize = 50;
/// The detail may stand beside this pane, and needs about as many lines.
const LEAST_LINES: usize = 7;

#[derive(Default)]
pub struct DonePane {
    /// Whose rows it has.
    checkout: Option<CheckoutId>,
}

impl DonePane {
    /// What the longest checkout needs, so that its height does not follow the selection.
    pub fn most_lines(cx: &Context) -> usize {
        let lengths = cx
            .workspace()
            .checkouts()
            .map(|(repo, it)| count_rows(repo, it));
        lengths.fold(LEAST_LINES, Ord::max)
    }
}

impl Content for DonePane {
    fn name(&self) -> (&'static str, Action) {
        ("Done", Action::Done)
    }

    fn columns(&self) -> &'static [Column] {
        COLUMNS
    }

    fn is_stale(&self, cx: &Context) -> bool {
        self.checkout.as_ref() != Some(cx.current().id())
    }

    fn rows(&mut self, _: &Filter, cx: &mut Context) -> Rows {
        self.checkout = Some(cx.current().id().clone());
        rows_of(cx.current())
    }

    fn labels(&self, r: &Renderer) -> Labels {
        let checkout = &r.cx.current().checkout;
        let checks = checkout.checks.iter();
        let own = Vec::from_iter(checks.filter(|check| check.is_own() && !check.lacks_start));
        let owed = marks::owed(own.iter().copied());
        let (passed, asked) = (own.len() - owed.len(), own.len() + checkout.pending.len());
        let mut summary = vec![r.styled(Role::Accent, checkout.name()).into()];
        if asked > 0 {
            let mut score = Text::from(r.plain(format!("{passed} of {asked} ")));
            score.extend(meter(passed, asked, r.theme));
            summary.push(score);
        }
        Labels {
            summary,
            aside: marks::tally(r, &owed),
            foot: since(r, checkout),
        }
    }

    fn emptiness(&self, r: &Renderer) -> Text {
        if r.cx.current().checkout.gone {
            nothing_but(r, "It is gone.", Action::Branches, "lists the others")
        } else {
            r.reading().into()
        }
    }
}

/// What blocks a finish comes first, then by need of attention.
fn rows_of(place: &Place) -> Rows {
    let checkout = &place.checkout;
    let mut checks = Vec::from_iter(checkout.checks.iter().enumerate());
    checks.sort_by_key(|(_, it)| (!checkout.blocking.contains(&it.id), it.status, !it.gate));

    let (mut owed, mut passed, mut shared) = (Rows::new(), Rows::new(), Rows::new());
    for (index, check) in checks {
        let group = match check {
            _ if check.lacks_start => continue,
            _ if !check.is_own() => &mut shared,
            _ if check.passes() => &mut passed,
            _ => &mut owed,
        };
        let place = place.clone();
        group.push(Rc::new(CheckRow { place, index }));
    }

    let mut rows = owed;
    for id in &checkout.pending {
        rows.push(Rc::new(PendingRow(id.clone())));
    }
    rows.extend(passed);
    if checkout.checks.iter().any(|check| check.lacks_start) {
        rows.push(Rc::new(WithoutStartRow(place.clone())));
    }
    for warning in checkout.warnings.iter().chain(&place.repo.warnings) {
        rows.push(Rc::new(WarningRow(warning.clone())));
    }
    if !shared.is_empty() {
        rows.push(Rc::new(Heading("the whole repository".into())));
        rows.extend(shared);
    }
    debug_assert_eq!(rows.len(), count_rows(&place.repo, checkout));
    rows
}

/// Each frame asks this of every checkout, so it makes no rows.
fn count_rows(repo: &RepoState, checkout: &CheckoutState) -> usize {
    let judged = || checkout.checks.iter().filter(|check| !check.lacks_start);
    let without_start = usize::from(judged().count() < checkout.checks.len());
    let heading = usize::from(judged().any(|check| !check.is_own()));
    let warnings = checkout.warnings.len() + repo.warnings.len();
    judged().count() + checkout.pending.len() + without_start + warnings + heading
}

/// What the checks measure from.
fn since(r: &Renderer, checkout: &CheckoutState) -> Option<String> {
    let start = checkout.start.ready()?.as_ref()?;
    let from = match start.from {
        StartedFrom::Since => "--since",
        StartedFrom::Task => "since the task began at",
        StartedFrom::Branch => "since the branch began at",
    };
    let commit = match &start.head {
        Ok(Some(commit)) => short(commit),
        Ok(None) => "no commit",
        Err(_) => "an unknown commit",
    };
    Some(match start.at {
        Ok(time) => format!("{from} {commit}, {}", r.ago(time)),
        Err(_) => format!("{from} {commit}"),
    })
}

fn check_row_id(id: &CheckId) -> RowId {
    RowId::of(("check", id))
}

struct CheckRow {
    place: Place,
    index: usize,
}

impl CheckRow {
    fn check(&self) -> &CheckResult {
        &self.place.checkout.checks[self.index]
    }

    fn evidence(&self) -> String {
        marks::without_root(&self.place.checkout, &self.check().evidence)
    }

    fn edit(&self) -> Option<RowAction> {
        let (root, check) = (self.place.id(), self.check());
        let locations = check.findings.iter().filter_map(|it| it.location());
        let locations = locations.take(MOST_CANDIDATES);
        let mut files = Vec::from_iter(locations.map(|(path, line)| (root.join(path), line)));
        if check.id == CheckId::BLOCKERS {
            files.push((root.join(QUESTIONS_PATH), None));
        }
        (!files.is_empty()).then(|| RowAction::edit(files))
    }
}

impl Row for CheckRow {
    fn id(&self) -> RowId {
        check_row_id(&self.check().id)
    }

    fn cells(&self, r: &Renderer) -> Cells<'static> {
        let check = self.check();
        let (id_role, evidence_role) = match check {
            _ if check.passes() => (Role::Text, Role::Muted),
            _ if check.gate => (Role::Strong, Role::Text),
            _ => (Role::Text, Role::Text),
        };
        // Every baseline starts with this, and the numbers behind it matter more.
        let evidence = self.evidence();
        let evidence = evidence.trim_start_matches(".ai/repo/");
        Cells::Columns(vec![
            r.status(check.status).into(),
            r.styled(id_role, check.id.as_str()).into(),
            r.styled(evidence_role, evidence).into(),
        ])
    }

    fn detail(&self, r: &Renderer, width: usize, height: usize) -> Detail {
        let check = self.check();
        let mut title = vec![r.strong(check.id.as_str()), r.status(check.status)];
        title.extend(check.gate.then(|| r.muted("gate")));
        title.push(r.muted(r.cx.name_of(self.place.id())));

        let mut lines = r.paragraph(Role::Strong, &check.question, width);
        let evidence = r.labelled("evidence", r.plain(self.evidence()), width);
        // The id in the title stands for the question where only one of the two fits.
        if lines.len() + evidence.len() >= height {
            lines.clear();
        }
        lines.extend(evidence);
        if !check.remediation.is_empty() {
            lines.extend(r.labelled("next", r.styled(Role::Accent, check.advice()), width));
        }
        lines.extend(r.labelled("source", r.muted(&check.source), width));
        let findings = check.findings.iter().take(height);
        lines.extend(r.labelled_list("items", findings.map(|it| r.plain(it.describe())), width));
        if let Some(since) = since(r, &self.place.checkout).filter(|_| lines.len() < height) {
            lines.extend(r.labelled("measured", r.muted(since), width));
        }
        Detail::new(r.dotted(title), lines)
    }

    fn matches(&self, filter: &Filter, _: &Context) -> bool {
        let check = self.check();
        filter.finds(check.status.into(), &[check.id.as_str(), &check.evidence])
    }

    fn action(&self, action: Action, _: &Context) -> Option<RowAction> {
        let check = self.check();
        match action {
            Action::Edit => self.edit(),
            Action::Accept if check.can_be_accepted() && holds_back(check) => {
                let (checkout, check) = (self.place.checkout.clone(), check.clone());
                Some(RowAction::step(move |cx| {
                    forms::accept_check(cx, &checkout, check)
                }))
            }
            Action::Browse if check.id == CheckId::CI => RowAction::browse(self.place.pull()?),
            Action::Copy if check.remediation.is_empty() => Some(RowAction::copy(&check.evidence)),
            Action::Copy => Some(RowAction::copy(check.advice())),
            _ => None,
        }
    }
}

/// A check that is still being read.
struct PendingRow(CheckId);

impl Row for PendingRow {
    fn id(&self) -> RowId {
        check_row_id(&self.0)
    }

    fn cells(&self, r: &Renderer) -> Cells<'static> {
        Cells::Columns(vec![r.reading().into(), r.muted(self.0.as_str()).into()])
    }

    fn detail(&self, r: &Renderer, width: usize, _: usize) -> Detail {
        let lines = r.paragraph(Role::Text, "This is still being read.", width);
        Detail::new(r.strong(self.0.as_str()), lines)
    }

    fn matches(&self, filter: &Filter, _: &Context) -> bool {
        filter.finds("", &[self.0.as_str()])
    }
}

/// All the checks that only lack a start.
struct WithoutStartRow(Place);

impl WithoutStartRow {
    fn checks(&self) -> Vec<&CheckResult> {
        let checks = self.0.checkout.checks.iter();
        checks.filter(|check| check.lacks_start).collect()
    }
}

impl Row for WithoutStartRow {
    fn id(&self) -> RowId {
        RowId::of("without a start")
    }

    fn cells(&self, r: &Renderer) -> Cells<'static> {
        let number = self.checks().len();
        let verb = if number == 1 { "needs" } else { "need" };
        let text = format!("? {number} more {verb} a task to measure from");
        Cells::Across(r.muted(text).into())
    }

    fn detail(&self, r: &Renderer, width: usize, _: usize) -> Detail {
        let checks = self.checks();
        let text = "These compare with a start, and this checkout has none.";
        let lines = [
            r.paragraph(Role::Text, text, width),
            r.labelled("unknown", marks::named(r, &checks), width),
            r.labelled("next", r.advice(Action::Start, "starts a task"), width),
        ];
        let title = r.strong(count(checks.len(), "done question"));
        Detail::new(r.dotted([title, r.status(Status::Unknown)]), lines.concat())
    }

    fn matches(&self, filter: &Filter, _: &Context) -> bool {
        let ids = Vec::from_iter(self.checks().into_iter().map(|check| check.id.as_str()));
        filter.finds(Status::Unknown.into(), &ids)
    }
}

struct WarningRow(String);

impl Row for WarningRow {
    fn id(&self) -> RowId {
        RowId::of(("warning", &self.0))
    }

    fn cells(&self, r: &Renderer) -> Cells<'static> {
        Cells::Across(r.styled(Role::Caution, format!("! {}", self.0)).into())
    }

    fn detail(&self, r: &Renderer, width: usize, _: usize) -> Detail {
        Detail::new(r.strong("warning"), r.paragraph(Role::Text, &self.0, width))
    }

    fn matches(&self, filter: &Filter, _: &Context) -> bool {
        filter.finds("warning", &[&self.0])
    }

    fn action(&self, action: Action, _: &Context) -> Option<RowAction> {
        (action == Action::Copy).then(|| RowAction::copy(&self.0))
    }
}
