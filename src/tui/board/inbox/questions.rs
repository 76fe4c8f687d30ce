//! The open questions of the stores, and their malformed lines.

use std::cell::LazyCell;
use std::rc::Rc;

use chrono::NaiveTime;
use donedeck_widgets::{Cells, Role};

use super::entry::{Entry, Rank, cells, summed_up};
use crate::config::Action;
use crate::model::{Malformed, QUESTIONS_PATH, Question, Status, Time};
use crate::text::headline;
use crate::tui::board::plain_rows::UnreadRow;
use crate::tui::board::row::{Detail, Filter, Row, RowAction, RowId};
use crate::tui::dialogs::forms;
use crate::tui::render::{Renderer, Text, as_written, marks, spaced};
use crate::tui::shared::{Context, Place, Purpose, Subject};

pub fn add(cx: &Context, entries: &mut Vec<Entry>) {
    for repo in &cx.workspace().repos {
        if let Some(why) = repo.listed.failure() {
            entries.push(Entry::new(Rank::Broken, UnreadRow(why.to_string())));
        }
    }
    for place in cx.places() {
        let questions = match &place.checkout.questions {
            Ok(questions) => questions,
            Err(why) => {
                let why = marks::without_root(&place.repo.opened, &why.to_string());
                entries.push(Entry::new(Rank::Broken, UnreadRow(why)));
                continue;
            }
        };
        let name = LazyCell::new(|| cx.name_of(place.id()));
        for question in questions.open() {
            let row = QuestionRow {
                place: place.clone(),
                question: question.clone(),
            };
            if !cx.drafts.answered.contains(&row.subject()) {
                entries.push(row.into_entry(&name));
            }
        }
        for line in &questions.malformed {
            let row = MalformedRow {
                place: place.clone(),
                line: line.clone(),
            };
            entries.push(Entry::new(Rank::Broken, row));
        }
    }
}

/// Once the workspace has caught up with an answer, a question that opens again is shown again.
pub fn forget_settled_answers(cx: &mut Context) {
    let mut answered = std::mem::take(&mut cx.drafts.answered);
    answered.retain(|subject| {
        let Some((_, checkout)) = cx.workspace().find(&subject.checkout) else {
            return false;
        };
        let mut open = checkout.questions.iter().flat_map(|it| it.open());
        open.any(|question| subject.purpose == Purpose::Answer(question.id.clone()))
    });
    cx.drafts.answered = answered;
}

struct QuestionRow {
    place: Place,
    question: Question,
}

impl QuestionRow {
    fn subject(&self) -> Subject {
        Subject::new(self.place.id(), Purpose::Answer(self.question.id.clone()))
    }

    fn asked(&self) -> Option<Time> {
        let day = self.question.asked_on;
        let midnight = day.map(|day| day.and_time(NaiveTime::MIN).and_utc());
        self.question.asked_at.or(midnight)
    }

    fn into_entry(self, name: &str) -> Entry {
        Entry {
            rank: match self.place.is_opened() {
                true => Rank::WaitingHere,
                false => Rank::Waiting,
            },
            since: self.asked(),
            notice: Some(format!("{name} asks: {}", headline(&self.question.text))),
            row: Rc::new(self),
        }
    }

    fn age(&self, r: &Renderer) -> String {
        match (self.question.asked_at, self.question.asked_on) {
            (Some(time), _) => r.age(time),
            (None, Some(day)) => match (r.cx.now.date_naive() - day).num_days() {
                ..=0 => "today".into(),
                days => format!("{days}d"),
            },
            (None, None) => String::new(),
        }
    }
}

impl Row for QuestionRow {
    /// The same as that of the draft which stays if the question goes.
    fn id(&self) -> RowId {
        RowId::of(self.subject())
    }

    fn cells(&self, r: &Renderer) -> Cells<'static> {
        let mut text = Vec::new();
        if r.cx.drafts.text(&self.subject()).is_some() {
            text.push(r.styled(Role::Caution, "[draft]"));
        }
        if self.place.checkout.gone {
            text.push(r.styled(Role::Caution, "[gone]"));
        }
        text.extend(summed_up(r, &self.question.text));
        cells(r, r.muted(self.age(r)), self.place.id(), spaced(text))
    }

    fn detail(&self, r: &Renderer, width: usize, _: usize) -> Detail {
        let mut lines = as_written(r, Role::Strong, &self.question.text, width);
        if self.question.text.contains('\n') {
            lines.push(Text::default());
        }
        let options = self.question.options.iter().map(|option| r.plain(option));
        lines.extend(r.labelled_list("options", options, width));
        let provenance = marks::provenance(r, &self.place, &self.question);
        lines.extend(r.paragraph(Role::Muted, provenance, width));
        let name = r.cx.name_of(self.place.id());
        let title = [r.strong(format!("{name} asks")), r.muted(&self.question.id)];
        Detail::new(r.dotted(title), lines)
    }

    fn matches(&self, filter: &Filter, cx: &Context) -> bool {
        let name = cx.name_of(self.place.id());
        filter.finds("", &[&self.question.text, &self.question.id, &name])
    }

    fn action(&self, action: Action, cx: &Context) -> Option<RowAction> {
        match action {
            Action::Open | Action::Answer => {
                let subject = self.subject();
                Some(RowAction::step(|cx| forms::open(cx, subject)).called("answer"))
            }
            Action::Switch => RowAction::switch(&self.place, cx),
            Action::Edit => Some(edit_store(&self.place, self.question.line?)),
            Action::Copy => Some(RowAction::copy(&self.question.text)),
            _ => None,
        }
    }

    fn place(&self) -> Option<Place> {
        Some(self.place.clone())
    }
}

struct MalformedRow {
    place: Place,
    line: Malformed,
}

impl Row for MalformedRow {
    fn id(&self) -> RowId {
        RowId::of(("malformed", self.place.id(), &self.line.text))
    }

    fn cells(&self, r: &Renderer) -> Cells<'static> {
        let label = r.styled(Role::Bad, format!("malformed line {}:", self.line.line));
        let text = spaced([label, r.plain(&self.line.text)]);
        cells(r, r.styled(Role::Bad, "✗"), self.place.id(), text)
    }

    fn detail(&self, r: &Renderer, width: usize, _: usize) -> Detail {
        let number = format!("line {}", self.line.line);
        let advice = r.advice(Action::Edit, "opens the file at that line");
        let lines = [
            r.flagged(Status::Fail, r.styled(Role::Bad, &self.line.reason), width),
            r.labelled(&number, r.plain(&self.line.text), width),
            r.labelled("next", advice, width),
        ];
        let name = r.muted(r.cx.name_of(self.place.id()));
        Detail::new(r.dotted([r.strong("malformed line"), name]), lines.concat())
    }

    fn matches(&self, filter: &Filter, cx: &Context) -> bool {
        let name = cx.name_of(self.place.id());
        filter.finds("malformed", &[&self.line.text, &name])
    }

    fn action(&self, action: Action, cx: &Context) -> Option<RowAction> {
        match action {
            Action::Switch => RowAction::switch(&self.place, cx),
            Action::Edit => Some(edit_store(&self.place, self.line.line)),
            Action::Copy => Some(RowAction::copy(&self.line.text)),
            _ => None,
        }
    }

    fn place(&self) -> Option<Place> {
        Some(self.place.clone())
    }
}

fn edit_store(place: &Place, line: usize) -> RowAction {
    RowAction::edit(vec![(place.id().join(QUESTIONS_PATH), Some(line))])
}
