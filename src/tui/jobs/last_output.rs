//! Reads the output of the current checkout's last run, whoever started it.

use chrono::TimeDelta;
use donedeck_widgets::Role;

use crate::error::Result;
use crate::model::{CheckoutId, Run, RunOutput};
use crate::ops::{self, Checkout};
use crate::tui::shared::{Context, Ending, Pending, Routine, RunLog};

#[derive(Default)]
pub struct LoadLastOutput {
    loading: Option<Loading>,
}

struct Loading {
    checkout: CheckoutId,
    run: Run,
    output: Pending<Result<Option<RunOutput>>>,
}

impl Routine for LoadLastOutput {
    fn update(&mut self, cx: &mut Context) {
        if let Some(loading) = &self.loading {
            let Some(output) = loading.output.take() else {
                return;
            };
            if is_news(cx, &loading.checkout, &loading.run) {
                let log = recorded(&loading.run, output);
                cx.runs.insert(loading.checkout.clone(), log);
            }
            self.loading = None;
        }
        let current = cx.current().checkout.clone();
        if let Some(run) = &current.last_run
            && is_news(cx, &current.id, run)
        {
            let root = current.id.clone();
            self.loading = Some(Loading {
                checkout: current.id.clone(),
                run: run.clone(),
                output: cx.spawn(move || ops::last_output(&Checkout::open(&root)?)),
            });
        }
    }
}

fn is_news(cx: &Context, checkout: &CheckoutId, run: &Run) -> bool {
    let shown = cx.runs.get(checkout);
    shown.is_none_or(|log| !log.is_running() && !log.covers.contains(run))
}

fn recorded(run: &Run, output: Result<Option<RunOutput>>) -> RunLog {
    let took = i64::try_from(run.seconds)
        .ok()
        .and_then(TimeDelta::try_seconds);
    let ended = took.and_then(|took| run.at.checked_add_signed(took));
    let mut log = RunLog::new("last run", run.at);
    log.ended = Some((Ending::passed_if(run.is_green()), ended.unwrap_or(run.at)));
    log.covers.push(run.clone());
    match output {
        Ok(Some(output)) => {
            log.dropped = output.dropped;
            for line in output.lines {
                let is_command = line
                    .strip_prefix("$ ")
                    .is_some_and(|it| run.commands.iter().any(|command| command == it));
                log.push(if is_command { Role::Accent } else { Role::Text }, line);
            }
        }
        Ok(None) => {
            log.push(Role::Accent, format!("$ {}", run.command_line()));
            log.push(Role::Muted, "Its output was not kept.".into());
        }
        Err(error) => log.push(Role::Bad, format!("✗ {}", error.message)),
    }
    log
}
