//! Asks for the repository's verify command, once for all of its worktrees.

use donedeck_widgets::Role;

use super::form::{Entry, FormKind, Submitted};
use super::verify::{COMMAND, start_run};
use crate::error::{Error, Result};
use crate::model::{CheckId, CheckResult, Progress, Runs};
use crate::ops::{self, Checkout, Stop};
use crate::tui::jobs::run::{self, RunKind};
use crate::tui::render::{Renderer, Text, spaced};
use crate::tui::shared::{Context, Ending, RunLog, Subject};

/// In the order of the choices.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Reach {
    EveryWorktree,
    AndByItself,
    ThisCheckout,
}

const CHOICES: [(Reach, &str, &str); 3] = [
    (Reach::EveryWorktree, "every worktree", "the default"),
    (
        Reach::AndByItself,
        "and by itself",
        "also run it when an agent's turn ends",
    ),
    (
        Reach::ThisCheckout,
        "only here",
        "set nothing for the repository",
    ),
];

pub struct Command {
    /// What an empty field stands for, and where that comes from.
    proposal: Option<(String, &'static str)>,
}

impl Command {
    pub fn new(cx: &Context, subject: &Subject) -> Self {
        let place = cx.find(&subject.checkout);
        let mut checks = place.iter().flat_map(|place| &place.checkout.checks);
        let proposal = match checks.find_map(CheckResult::agents_command) {
            Some(command) => Some((command.to_owned(), "(an agent's choice)")),
            None => ops::suggest_command(&subject.checkout).map(|it| (it, "(suggested)")),
        };
        Self { proposal }
    }
}

impl FormKind for Command {
    const TITLE: &'static str = "Verify";
    const VERB: &'static str = "run";

    fn body(&self, _: &Entry, r: &Renderer, width: usize) -> Vec<Text> {
        let note = "Which command runs this repository's tests? It is kept in the git config, \
                    and every worktree has to pass it.";
        r.paragraph(Role::Muted, note, width)
    }

    fn choices(&self) -> Vec<(String, &'static str)> {
        CHOICES
            .map(|(_, name, meaning)| (name.to_owned(), meaning))
            .into()
    }

    fn placeholder(&self, _: &Entry, _: usize, r: &Renderer) -> Option<Text> {
        let (command, source) = self.proposal.as_ref()?;
        Some(spaced([r.styled(Role::Accent, command), r.muted(source)]))
    }

    fn submit(&self, entry: Entry, cx: &mut Context) -> Submitted {
        let proposed = self.proposal.clone().map(|(command, _)| command);
        let Some(command) = entry.given(COMMAND).or(proposed) else {
            let error = Error::usage("give the command that proves the work, such as make test");
            return Submitted::Lacks(COMMAND, error);
        };
        if let Err(error) = ops::refuse_flawed(&CheckId::TESTED, &command) {
            return Submitted::Lacks(COMMAND, error);
        }
        let (reach, ..) = CHOICES[entry.choice.unwrap_or(0)];
        start_run(&entry, cx, FirstRun { command, reach })
    }
}

struct FirstRun {
    command: String,
    reach: Reach,
}

impl RunKind for FirstRun {
    type Output = Runs;
    const NAME: &'static str = run::Verify::NAME;

    fn work(
        &self,
        checkout: &Checkout,
        stop: &Stop,
        progress: &mut dyn FnMut(Progress),
    ) -> Result<Runs> {
        if self.reach != Reach::ThisCheckout {
            ops::adopt_command(checkout, &self.command, self.reach == Reach::AndByItself)?;
        }
        ops::verify(checkout, Some(&self.command), stop, progress)
    }

    fn sum_up(runs: &Runs, log: &mut RunLog) -> Ending {
        run::Verify::sum_up(runs, log)
    }
}
