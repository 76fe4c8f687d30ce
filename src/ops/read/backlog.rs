//! The questions that read the recorded observation of the forge.

use std::sync::Arc;

use super::CheckContext;
use crate::judge;
use crate::model::{Backlog, Done, Observation, Part, Reading, id};
use crate::store::observation;
use crate::text::stamp;

pub const IDS: [&str; 1] = [id::BACKLOG_NOT_GROWN];

#[derive(Clone, Debug, PartialEq)]
pub struct BacklogPart {
    pub done: Vec<Done>,
    pub backlog: Part<Backlog>,
}

pub fn read(context: &CheckContext) -> BacklogPart {
    if !(context.query.panes || context.asks(id::CI) || context.asks(id::BACKLOG_NOT_GROWN)) {
        return BacklogPart {
            done: Vec::new(),
            backlog: None,
        };
    }
    let (checkout, repo) = (&context.checkout, context.repo());
    if repo.forge_settings().is_off() {
        let moot = |id| {
            context.moot(
                id,
                "the forge is turned off",
                "git config --unset donedeck.forge",
            )
        };
        let done = [id::CI, id::BACKLOG_NOT_GROWN]
            .into_iter()
            .filter_map(moot)
            .collect();
        return BacklogPart {
            done,
            backlog: Some(Ok(Arc::new(Backlog::Off))),
        };
    }

    let newest = observation::read(checkout.common(), checkout.root());
    let ci = match &newest {
        Ok(Some(ours)) if ours.ours => ci(context, Ok(Some(ours))),
        _ => ci(
            context,
            observation::read_ours(checkout.common())
                .as_ref()
                .map(Option::as_ref)
                .map_err(Clone::clone),
        ),
    };
    let source = format!(
        "the recorded observation of the forge, against {}",
        context.start_stamp()
    );
    let grown = context.answer(id::BACKLOG_NOT_GROWN, source, || {
        let is_local = |name: &str| {
            context
                .branches()
                .is_ok_and(|all| all.binary_search_by(|it| (*it.name).cmp(name)).is_ok())
        };
        let start = context.start_time()?;
        Ok(judge::backlog_not_grown(
            newest.as_ref()?.as_ref(),
            start,
            is_local,
        ))
    });
    let backlog =
        newest.map(|newest| Arc::new(newest.map_or(Backlog::NotObserved, Backlog::Observed)));
    BacklogPart {
        done: ci.into_iter().chain(grown).collect(),
        backlog: Some(backlog),
    }
}

fn ci(context: &CheckContext, ours: Reading<Option<&Observation>>) -> Option<Done> {
    let found = ours.and_then(|ours| {
        let Some(ours) = ours else { return Ok(None) };
        let head = context.head.as_ref()?;
        Ok(head
            .branch
            .as_ref()
            .and_then(|branch| ours.pull_for(branch))
            .map(|pull| (ours, pull, head)))
    });
    match found {
        Ok(None) => context.moot(
            id::CI,
            "no pull request was observed for this branch",
            "open one, then donedeck prs refresh",
        ),
        Err(why) => context.answer(
            id::CI,
            "the recorded observation of the forge".into(),
            || Err(why.into()),
        ),
        Ok(Some((ours, pull, head))) => {
            let source = format!("the forge as observed at {}", stamp(ours.observed_at));
            context.answer(id::CI, source, || {
                Ok(judge::ci(pull, head.commit.as_deref()))
            })
        }
    }
}
