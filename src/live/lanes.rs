//! The loop of each part of a reading.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use super::engine::Engine;
use super::watches::Watches;
use crate::model::{CheckoutRecords, Part};
use crate::ops::Checkout;
use crate::ops::read::backlog::BacklogPart;
use crate::ops::read::refs::RefsPart;
use crate::ops::read::{self, Files, FilesPart, Frame, Parts, visit};
use crate::repo::Watch;
use crate::store::Store;

pub fn inbox(engine: &Arc<Engine>) {
    let store = Store::new(engine.root.clone(), engine.common.clone());
    while engine.inbox.next().is_some() {
        let head = engine.checkout().and_then(|repo| repo.head());
        let here = read::inbox::records(&store, engine.is_gone(), head);
        engine.update(|parts| parts.here = Arc::new(here));

        let checkout = engine.repo().map(Checkout::from);
        let others = Some(checkout.and_then(|checkout| {
            read::inbox::others(&checkout, &checkout.repo.worktrees()?).map(Arc::new)
        }));
        let mut changed = Vec::new();
        engine.update(|parts| {
            let known = present(&parts.others);
            let now = present(&others);
            changed.extend(
                now.iter()
                    .filter(|checkout| !known.contains(checkout))
                    .map(|checkout| checkout.path.clone()),
            );
            parts
                .visits
                .retain(|path, _| now.iter().any(|checkout| checkout.path == *path));
            parts.others = others;
        });
        engine.visit_later(changed);
    }
}

fn present(others: &Part<Vec<CheckoutRecords>>) -> Vec<&CheckoutRecords> {
    others
        .iter()
        .flatten()
        .flat_map(|others| others.iter())
        .filter(|checkout| !checkout.gone)
        .collect()
}

pub fn files(engine: &Arc<Engine>) {
    let watches: Arc<dyn Watch> = Arc::new(Watches::new(engine));
    let mut kept: Option<Files> = None;
    while let Some(job) = engine.files.next() {
        let mut files = kept.take().filter(|_| !job.rescan);
        let matters = files
            .as_mut()
            .is_none_or(|files| !job.paths.is_empty() && files.refresh(&job.paths));
        let files = match files {
            Some(files) if !job.rebase => Ok(files),
            Some(files) => engine
                .context()
                .map(|context| files.rebased(context, job.reindex)),
            None => engine
                .context()
                .map(|context| Files::new(context, Some(Arc::clone(&watches)))),
        };
        let part = match files {
            Ok(files) => (matters || job.rebase)
                .then_some(kept.insert(files))
                .map(Files::part),
            Err(why) => Some(FilesPart {
                done: Parts::unanswered(&Files::IDS, &why),
                dirty: Some(Err(why)),
            }),
        };
        if part.is_some() {
            engine.update(|parts| parts.files = part);
        }
    }
}

pub fn refs(engine: &Arc<Engine>) {
    let mut last_trunk = None;
    while engine.refs.next().is_some() {
        let context = engine.context();
        let part = match &context {
            Ok(context) => read::refs::read(context, &engine.relations),
            Err(why) => RefsPart {
                done: Parts::unanswered(&read::refs::IDS, why),
                branches: Some(Err(why.clone())),
                worktrees: Some(Err(why.clone())),
            },
        };
        engine.update(|parts| parts.refs = Some(part));

        // What has landed is part of every checkout's summary.
        let trunk = context.and_then(|context| context.trunk.clone());
        if last_trunk
            .replace(trunk.clone())
            .is_some_and(|last| last != trunk)
            && engine.options.visits
        {
            engine.visit_all();
        }
        if engine.surveying.load(Ordering::Relaxed) {
            engine.survey.poke();
        }
    }
}

pub fn backlog(engine: &Arc<Engine>) {
    while engine.backlog.next().is_some() {
        let (frame, part) = match engine.context() {
            Ok(context) => (Some(Frame::of(&context)), read::backlog::read(&context)),
            Err(why) => (
                None,
                BacklogPart {
                    done: Parts::unanswered(&read::backlog::IDS, &why),
                    backlog: Some(Err(why)),
                },
            ),
        };
        engine.update(|parts| (parts.frame, parts.backlog) = (frame, Some(part)));
    }
}

pub fn visits(engine: &Arc<Engine>) {
    // A pool of one keeps background work to one core, and off the threads that this checkout's readings use.
    let pool = rayon::ThreadPoolBuilder::new()
        .num_threads(1)
        .use_current_thread()
        .build();
    while let Some(mut queue) = engine.visits.next() {
        let Some(path) = queue.pop_front() else {
            continue;
        };
        if !queue.is_empty() {
            engine.visits.post(|later| {
                let newer: Vec<PathBuf> = later
                    .drain(..)
                    .filter(|path| !queue.contains(path))
                    .collect();
                later.extend(queue.into_iter().chain(newer));
            });
        }
        if path == engine.root {
            continue;
        }
        let read = || match engine.options.visits {
            true => visit::judge(&path, None, &engine.shared(), &engine.relations),
            false => visit::glance(&path),
        };
        let visit = Arc::new(
            pool.as_ref()
                .map_or_else(|_| read(), |pool| pool.install(read)),
        );
        engine.update(|parts| {
            if present(&parts.others)
                .iter()
                .any(|checkout| checkout.path == path)
            {
                parts.visits.insert(path, visit);
            }
        });
    }
}

pub fn survey(engine: &Arc<Engine>) {
    while engine.survey.next().is_some() {
        let Ok(context) = engine.context() else {
            continue;
        };
        let tips = context
            .branches()
            .unwrap_or_default()
            .iter()
            .map(|branch| branch.tip);
        if engine.relations.learn(&context, tips) {
            engine.refs.poke();
        }
    }
}
