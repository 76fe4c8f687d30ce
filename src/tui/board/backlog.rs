//! Backlog: the open pull requests of each repository's forge.

use std::cmp::Reverse;
use std::rc::Rc;
use std::sync::Arc;

use donedeck_widgets::{Cells, Column, Role, bar};

use super::pane::{Content, Labels, nothing_but};
use super::plain_rows::{Heading, UnreadRow};
use super::row::{Detail, Filter, Row, RowAction, RowId, Rows};
use crate::config::Action;
use crate::model::{Backlog, Load, Observation, Pull, RepoState, Review, Status};
use crate::tui::programs::Target;
use crate::tui::render::{Renderer, Text, marks, spaced};
use crate::tui::shared::{Context, Place, foothold};

/// New, number, checks, title, review, author, age.
const COLUMNS: &[Column] = &[
    Column::WHOLE,
    Column::WHOLE.right(),
    Column::WHOLE,
    Column::filling(16),
    Column::WHOLE.worth(2),
    Column::between(6, 14).worth(1),
    Column::WHOLE.worth(3).right(),
];

/// Each bar of the chart, and the age in days from which a request counts for it.
const AGES: [(&str, i64); 5] = [
    ("day", 0),
    ("week", 1),
    ("month", 7),
    ("quarter", 30),
    ("older", 91),
];
/// Fewer requests than this are taken in without a chart.
const WORTH_A_CHART: usize = 6;

pub struct BacklogPane;

impl BacklogPane {
    /// Whether there is no forge, and so nothing to show below the title.
    pub fn is_folded(cx: &Context) -> bool {
        let mut repos = cx.workspace().repos.iter();
        repos.all(|repo| {
            let has_none = matches!(
                repo.backlog,
                Load::Pending | Load::Ready(Backlog::Off | Backlog::NoForge)
            );
            has_none && cx.forges.failure(&repo.common).is_none()
        })
    }
}

impl Content for BacklogPane {
    fn name(&self) -> (&'static str, Action) {
        ("Backlog", Action::Backlog)
    }

    fn columns(&self) -> &'static [Column] {
        COLUMNS
    }

    /// The youngest first, which puts those opened since the start on top.
    fn rows(&mut self, _: &Filter, cx: &mut Context) -> Rows {
        let mut rows = Rows::new();
        for repo in &cx.workspace().repos {
            if cx.has_several_repos() {
                rows.push(Rc::new(Heading(cx.name_of_repo(repo))));
            }
            if let Some(why) = repo.backlog.failure() {
                let why = marks::without_root(&repo.opened, &why.to_string());
                rows.push(Rc::new(UnreadRow(why)));
            }
            let Load::Ready(Backlog::Observed(observation)) = &repo.backlog else {
                continue;
            };
            let mut pulls = Vec::from_iter(observation.pulls.iter().enumerate());
            pulls.sort_by_key(|(_, pull)| Reverse((pull.created_at, pull.number)));
            for (index, _) in pulls {
                rows.push(Rc::new(PullRow {
                    repo: repo.clone(),
                    observation: observation.clone(),
                    index,
                }));
            }
        }
        rows
    }

    fn labels(&self, r: &Renderer) -> Labels {
        let repos = &r.cx.workspace().repos;
        let mut aside = Vec::new();
        if repos
            .iter()
            .any(|it| r.cx.forges.failure(&it.common).is_some())
        {
            aside.push(r.styled(Role::Bad, "✗"));
        }
        if let Some(oldest) = observations(r.cx).map(|it| it.observed_at).min() {
            aside.push(r.muted(format!("seen {}", r.ago(oldest))));
        }
        Labels {
            summary: summary(r),
            aside: spaced(aside),
            foot: None,
        }
    }

    fn emptiness(&self, r: &Renderer) -> Text {
        if observations(r.cx).next().is_some() {
            nothing_but(r, "No pull request was open.", Action::Fetch, "looks again")
        } else if Self::is_folded(r.cx) {
            r.muted("There is no forge to observe.").into()
        } else {
            let text = "The forge has not been observed.";
            nothing_but(r, text, Action::Fetch, "fetches and observes it")
        }
    }

    /// How the forge is doing, else the requests by age.
    fn last_line(&self, r: &Renderer, width: usize) -> Option<Text> {
        forge_news(r).or_else(|| age_chart(r, width))
    }
}

fn observations(cx: &Context) -> impl Iterator<Item = &Observation> {
    let repos = cx.workspace().repos.iter();
    repos.filter_map(|repo| repo.observation())
}

fn summary(r: &Renderer) -> Vec<Text> {
    let repos = &r.cx.workspace().repos;
    let any = |holds: fn(&Load<Backlog>) -> bool| repos.iter().any(|repo| holds(&repo.backlog));
    let mut parts = Vec::new();
    if observations(r.cx).next().is_some() {
        parts.push(open_count(r));
    }
    if any(|backlog| backlog.failure().is_some()) {
        parts.push(r.status(Status::Unknown).into());
    }
    if any(|backlog| matches!(backlog, Load::Ready(Backlog::NotObserved))) {
        parts.push(r.muted("not observed").into());
    }
    if any(Load::is_pending) {
        parts.push(r.reading().into());
    }
    if parts.is_empty() {
        let is_off = any(|backlog| matches!(backlog, Load::Ready(Backlog::Off)));
        parts.push(r.muted(if is_off { "off" } else { "no forge" }).into());
    }
    parts
}

fn open_count(r: &Renderer) -> Text {
    let open: usize = observations(r.cx).map(|it| it.pulls.len()).sum();
    let complete = observations(r.cx).all(|it| it.complete);
    let new_pulls = r.cx.workspace().repos.iter().flat_map(|it| &it.new_pulls);
    let new: usize = new_pulls.map(|numbers| numbers.len()).sum();
    let mut parts = vec![r.plain(format!("{open}{} open", if complete { "" } else { "+" }))];
    if new > 0 {
        parts.push(r.styled(Role::Caution, format!("+{new}")));
    }
    if !complete {
        parts.push(r.styled(Role::Doubt, "incomplete"));
    }
    spaced(parts)
}

fn forge_news(r: &Renderer) -> Option<Text> {
    let mut news = Vec::new();
    for repo in &r.cx.workspace().repos {
        let Some(activity) = r.cx.forges.get(&repo.common) else {
            continue;
        };
        let name = match r.cx.has_several_repos() {
            true => format!("{}: ", repo.name),
            false => String::new(),
        };
        if let Some(progress) = &activity.progress {
            news.push(r.styled(Role::Accent, format!("● {name}{progress}")));
        } else if let Some(error) = &activity.failure {
            news.push(r.marked(Status::Fail, format!("{name}{}", error.message)));
        }
    }
    (!news.is_empty()).then(|| r.dotted(news))
}

fn age_chart(r: &Renderer, width: usize) -> Option<Text> {
    let mut counts = [0; AGES.len()];
    let pulls = observations(r.cx).flat_map(|observation| &observation.pulls);
    for created in pulls.filter_map(|pull| pull.created_at) {
        let days = (r.cx.now - created).num_days();
        counts[AGES.iter().rposition(|age| days >= age.1).unwrap_or(0)] += 1;
    }
    if counts.iter().sum::<usize>() < WORTH_A_CHART {
        return None;
    }
    let largest = counts.into_iter().fold(0, Ord::max);
    let (mut chart, mut legend) = (Text::from(r.muted("age ")), Text::default());
    for (count, (name, _)) in counts.into_iter().zip(AGES) {
        let (bar_role, number_role) = match count {
            0 => (Role::Border, Role::Muted),
            _ => (Role::Accent, Role::Text),
        };
        chart.push_span(r.styled(bar_role, bar(count, largest)));
        legend.push_span(r.muted(format!("  {name} ")));
        legend.push_span(r.styled(number_role, count.to_string()));
    }
    if chart.width() + legend.width() > width {
        legend = r.muted("  young to old").into();
    }
    chart.extend(legend);
    Some(chart)
}

struct PullRow {
    repo: Arc<RepoState>,
    observation: Arc<Observation>,
    index: usize,
}

impl PullRow {
    fn pull(&self) -> &Pull {
        &self.observation.pulls[self.index]
    }
}

impl Row for PullRow {
    fn id(&self) -> RowId {
        RowId::of(("pull", &self.repo.common, self.pull().number))
    }

    fn cells(&self, r: &Renderer) -> Cells<'static> {
        let pull = self.pull();
        let new = if self.repo.is_new_pull(pull) { "+" } else { "" };
        let title_role = if pull.draft { Role::Muted } else { Role::Text };
        let age = pull.created_at.map_or("?".into(), |time| r.age(time));
        Cells::Columns(vec![
            r.styled(Role::Caution, new).into(),
            r.muted(format!("#{}", pull.number)).into(),
            spaced(marks::ci(r, pull)),
            r.styled(title_role, &pull.title).into(),
            spaced(marks::review(r, pull)),
            r.muted(pull.author.as_deref().unwrap_or_default()).into(),
            r.muted(age).into(),
        ])
    }

    fn detail(&self, r: &Renderer, width: usize, _: usize) -> Detail {
        let pull = self.pull();
        let mut title = vec![r.strong(format!("#{}", pull.number))];
        if let Some(author) = &pull.author {
            title.push(r.muted(format!("by {author}")));
        }
        if let Some(time) = pull.created_at {
            title.push(r.muted(format!("opened {}", r.ago(time))));
        }

        let mut checks = vec![marks::ci(r, pull).unwrap_or(r.muted("none reported"))];
        if let Some(review) = pull.review {
            checks.push(r.plain(match review {
                Review::Approved => "approved",
                Review::ChangesRequested => "changes requested",
                Review::Awaited => "review awaited",
            }));
        }
        checks.extend(pull.draft.then(|| r.plain("draft")));
        let mut lines = r.paragraph(Role::Strong, &pull.title, width);
        lines.extend(r.labelled("checks", r.dotted(checks), width));
        if let Some(branch) = &pull.branch {
            let mut parts = vec![r.plain(branch)];
            parts.extend(pull.base.iter().map(|base| r.muted(format!("→ {base}"))));
            parts.extend(pull.foreign.then(|| r.muted("(from a fork)")));
            lines.extend(r.labelled("branch", spaced(parts), width));
        }
        if let Some(why) = &pull.checks_unread {
            lines.extend(r.labelled("", r.marked(Status::Unknown, why), width));
        }
        if let Some(address) = &pull.url {
            lines.extend(r.labelled("address", r.styled(Role::Accent, address), width));
        }
        if let Some(error) = r.cx.forges.failure(&self.repo.common) {
            lines.extend(r.error(error, width));
        }
        Detail::new(r.dotted(title), lines)
    }

    fn matches(&self, filter: &Filter, _: &Context) -> bool {
        let pull = self.pull();
        let texts = [
            &format!("#{}", pull.number),
            &pull.title,
            pull.author.as_deref().unwrap_or_default(),
            pull.branch.as_deref().unwrap_or_default(),
        ];
        filter.finds(if pull.draft { "draft" } else { "" }, &texts)
    }

    fn action(&self, action: Action, cx: &Context) -> Option<RowAction> {
        let pull = self.pull();
        match action {
            Action::Switch => RowAction::switch(&self.place()?, cx),
            Action::Browse => RowAction::browse(pull),
            Action::Copy => {
                let number = format!("#{}", pull.number);
                Some(RowAction::copy(pull.url.clone().unwrap_or(number)))
            }
            _ => None,
        }
    }

    fn place(&self) -> Option<Place> {
        let branch = self.pull().local_branch()?;
        Place::all_in(&self.repo)
            .find(|it| !it.checkout.gone && it.checkout.branch() == Some(branch))
    }

    fn target(&self) -> Option<Target> {
        let worktree = self.place().map(|place| place.id().to_path_buf());
        Some(Target {
            checkout: worktree.unwrap_or_else(|| foothold(&self.repo)),
            branch: self.pull().branch.clone(),
            pull: Some(self.pull().clone()),
        })
    }
}
