//! Plays a command through as `bash -o pipefail` would, along every way that it can take.

use std::collections::HashMap;
use std::mem;

use brush_parser::ast::{
    AndOr, AndOrList, Command, CommandPrefixOrSuffixItem as Item, CompoundCommand, CompoundList,
    IfClauseCommand, Pipeline, SeparatorOperator, SimpleCommand, WhileOrUntilClauseCommand,
};
use brush_parser::{ParserOptions, SourceInfo, parse_tokens, tokenize_str};

use super::programs::{Role, name_of, role_of, unwrapped};
use super::shell::{Attention, Leaving, Shell, Ways};
use super::words::unquote;

/// Past these, a command is taken on trust. They end a function that calls itself.
const MOST_STEPS: usize = 20_000;
const MOST_NESTING: usize = 16;

/// Which programs fail. A probe such as `test -f` may always go either way.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Failing<'a> {
    Anything,
    Probes,
    Call(&'a str),
}

pub struct Rehearsal<'a> {
    /// Each program that was called on some way, with its arguments.
    pub calls: Vec<(String, Role)>,
    pub endings: Ways,
    failing: Failing<'a>,
    functions: HashMap<String, CompoundCommand>,
    steps: usize,
    nesting: usize,
    gave_up: bool,
}

impl<'a> Rehearsal<'a> {
    /// `None` if the command cannot be parsed, or is too involved to follow.
    pub fn of(command: &str, failing: Failing<'a>) -> Option<Self> {
        let mut rehearsal = Self {
            calls: Vec::new(),
            endings: Ways::new(),
            failing,
            functions: HashMap::new(),
            steps: 0,
            nesting: 0,
            gave_up: false,
        };
        let shell = Shell {
            pipefail: true,
            ..Shell::default()
        };
        rehearsal.endings =
            rehearsal.in_child(&shell, shell.clone(), |it, child| it.script(command, child));
        (!rehearsal.gave_up).then_some(rehearsal)
    }

    pub fn can_fail(&self) -> bool {
        self.endings.iter().any(|ending| ending.status != 0)
    }

    /// Takes each way one step further, unless it is leaving.
    fn then(&mut self, ways: Ways, mut step: impl FnMut(&mut Self, Shell) -> Ways) -> Ways {
        let mut further = Ways::new();
        for shell in ways {
            self.steps += 1;
            self.gave_up |= self.steps > MOST_STEPS;
            if shell.leaving.is_some() || self.gave_up {
                further.insert(shell);
            } else {
                further.extend(step(self, shell));
            }
        }
        further
    }

    fn nested(&mut self, play: impl FnOnce(&mut Self) -> Ways) -> Ways {
        self.nesting += 1;
        self.gave_up |= self.nesting > MOST_NESTING;
        let ways = if self.gave_up {
            Ways::new()
        } else {
            play(self)
        };
        self.nesting -= 1;
        ways
    }

    fn in_child(
        &mut self,
        parent: &Shell,
        child: Shell,
        play: impl FnOnce(&mut Self, Shell) -> Ways,
    ) -> Ways {
        let child = Shell {
            on_exit: None,
            on_error: None,
            ..child
        };
        let mut ways = Ways::new();
        for mut ended in play(self, child) {
            ended.leaving = None;
            let trap = ended.on_exit.take();
            let endings = self.trap(trap, ended);
            ways.extend(endings.iter().map(|ending| parent.after_child(ending)));
        }
        ways
    }

    /// A trap changes the status only by exiting.
    fn trap(&mut self, action: Option<String>, shell: Shell) -> Ways {
        let Some(action) = action else {
            return Ways::from([shell]);
        };
        let inside = Shell {
            on_error: None,
            ..shell.clone()
        };
        let resume = |after: Shell| match after.leaving {
            Some(_) => after,
            None => Shell {
                on_error: shell.on_error.clone(),
                ..after.with_status(shell.status)
            },
        };
        self.script(&action, inside)
            .into_iter()
            .map(resume)
            .collect()
    }

    fn script(&mut self, text: &str, shell: Shell) -> Ways {
        let (options, source) = (ParserOptions::default(), SourceInfo::default());
        let tokens = tokenize_str(text).ok();
        let Some(program) = tokens.and_then(|it| parse_tokens(&it, &options, &source).ok()) else {
            self.gave_up = true;
            return Ways::new();
        };
        self.nested(|it| {
            let mut ways = Ways::from([shell]);
            for list in &program.complete_commands {
                ways = it.then(ways, |it, shell| it.list(list, shell));
            }
            ways
        })
    }

    fn list(&mut self, list: &CompoundList, shell: Shell) -> Ways {
        let mut ways = Ways::from([shell]);
        for item in &list.0 {
            ways = self.then(ways, |it, shell| match item.1 {
                SeparatorOperator::Sequence => it.chain(&item.0, shell),
                SeparatorOperator::Async => it.in_background(&item.0, &shell),
            });
        }
        ways
    }

    fn in_background(&mut self, chain: &AndOrList, shell: &Shell) -> Ways {
        let ways = self.in_child(shell, shell.clone(), |it, child| it.chain(chain, child));
        let detach = |shell: Shell| Shell {
            job_status: shell.status,
            ..shell.with_status(0)
        };
        ways.into_iter().map(detach).collect()
    }

    /// Pipelines joined by `&&` and `||`.
    fn chain(&mut self, chain: &AndOrList, shell: Shell) -> Ways {
        let mut links = vec![(None, &chain.first)];
        links.extend(chain.additional.iter().map(|link| match link {
            AndOr::And(pipeline) => (Some(true), pipeline),
            AndOr::Or(pipeline) => (Some(false), pipeline),
        }));
        let mut ways = Ways::from([shell]);
        for (place, &(needs_success, pipeline)) in links.iter().enumerate() {
            ways = self.then(ways, |it, shell| {
                if needs_success.is_some_and(|needed| needed != (shell.status == 0)) {
                    Ways::from([shell])
                } else if pipeline.bang || place + 1 < links.len() {
                    it.tested(shell, |it, shell| it.pipeline(pipeline, shell))
                } else {
                    let ways = it.pipeline(pipeline, shell);
                    it.then(ways, |it, shell| it.react_to_failure(pipeline, shell))
                }
            });
        }
        ways
    }

    /// What `set -e` and a trap on `ERR` do. In a block, the commands inside have had their turn.
    fn react_to_failure(&mut self, pipeline: &Pipeline, shell: Shell) -> Ways {
        let is_block = matches!(&pipeline.seq[..], [Command::Compound(block, _)]
            if !matches!(block, CompoundCommand::Subshell(_) | CompoundCommand::Arithmetic(_)));
        if shell.status == 0 || shell.is_tested || is_block {
            return Ways::from([shell]);
        }
        let ways = self.trap(shell.on_error.clone(), shell);
        self.then(ways, |_, shell| match shell.exits_on_error {
            true => shell.leave(Leaving::Shell, None),
            false => Ways::from([shell]),
        })
    }

    fn tested(&mut self, mut shell: Shell, play: impl FnOnce(&mut Self, Shell) -> Ways) -> Ways {
        let is_tested = mem::replace(&mut shell.is_tested, true);
        let ways = play(self, shell).into_iter();
        ways.map(|shell| Shell { is_tested, ..shell }).collect()
    }

    fn pipeline(&mut self, pipeline: &Pipeline, shell: Shell) -> Ways {
        let mut ways = match &pipeline.seq[..] {
            [only] => self.command(only, shell),
            stages => self.stages(stages, shell),
        };
        if pipeline.bang {
            ways = self.then(ways, |_, shell| {
                let negated = u8::from(shell.status == 0);
                Ways::from([shell.with_status(negated)])
            });
        }
        ways
    }

    fn stages(&mut self, stages: &[Command], shell: Shell) -> Ways {
        let mut ways = Ways::from([shell.with_status(0)]);
        for stage in stages {
            ways = self.then(ways, |it, before| {
                let ways = it.in_child(&before, before.clone(), |it, child| {
                    it.command(stage, child)
                });
                let sum_up = |after: Shell| match after.status {
                    0 if before.pipefail => after.with_status(before.status),
                    _ => after,
                };
                ways.into_iter().map(sum_up).collect()
            });
        }
        ways
    }

    fn command(&mut self, command: &Command, shell: Shell) -> Ways {
        match command {
            Command::Simple(simple) => self.simple(simple, shell),
            Command::Compound(compound, _) => self.compound(compound, shell),
            Command::Function(function) => {
                let (name, body) = (function.fname.to_string(), function.body.0.clone());
                self.functions.insert(name, body);
                Ways::from([shell.with_status(0)])
            }
            Command::ExtendedTest(test) => self.expression(&test.to_string(), shell),
        }
    }

    fn expression(&mut self, text: &str, shell: Shell) -> Ways {
        self.note_call(text, Role::Probe);
        shell.probe(text)
    }

    fn compound(&mut self, compound: &CompoundCommand, shell: Shell) -> Ways {
        match compound {
            CompoundCommand::BraceGroup(group) => self.list(&group.list, shell),
            CompoundCommand::Subshell(subshell) => {
                self.in_child(&shell, shell.clone(), |it, child| {
                    it.list(&subshell.list, child)
                })
            }
            CompoundCommand::Arithmetic(sum) => self.expression(&sum.expr.value, shell),
            CompoundCommand::IfClause(clause) => self.branch(clause, shell),
            CompoundCommand::ForClause(clause) => self.once_round(&clause.body.list, shell),
            CompoundCommand::ArithmeticForClause(clause) => {
                self.once_round(&clause.body.list, shell)
            }
            CompoundCommand::WhileClause(clause) => {
                self.repeat(clause, |status| status == 0, shell)
            }
            CompoundCommand::UntilClause(clause) => {
                self.repeat(clause, |status| status != 0, shell)
            }
            CompoundCommand::CaseClause(clause) => {
                let mut ways = shell.probe(&clause.value.value);
                ways.retain(|shell| shell.status == 0);
                for unmatched in ways.clone() {
                    for arm in clause.cases.iter().filter_map(|case| case.cmd.as_ref()) {
                        ways.extend(self.list(arm, unmatched.clone()));
                    }
                }
                ways
            }
        }
    }

    fn branch(&mut self, clause: &IfClauseCommand, shell: Shell) -> Ways {
        let mut arms = vec![(Some(&clause.condition), &clause.then)];
        let elses = clause.elses.iter().flatten();
        arms.extend(elses.map(|arm| (arm.condition.as_ref(), &arm.body)));

        let (mut undecided, mut decided) = (Ways::from([shell]), Ways::new());
        for (condition, body) in arms {
            let mut taken = mem::take(&mut undecided);
            if let Some(condition) = condition {
                taken = self.then(taken, |it, shell| it.condition(condition, shell));
                (taken, undecided) = taken
                    .into_iter()
                    .partition(|it| it.status == 0 || it.leaving.is_some());
            }
            decided.extend(self.then(taken, |it, shell| it.list(body, shell)));
        }
        decided.extend(undecided.into_iter().map(|shell| shell.with_status(0)));
        decided
    }

    fn condition(&mut self, condition: &CompoundList, shell: Shell) -> Ways {
        self.tested(shell, |it, shell| it.list(condition, shell))
    }

    fn once_round(&mut self, body: &CompoundList, shell: Shell) -> Ways {
        let ways = self.list(body, shell).into_iter();
        ways.map(|shell| shell.stop_leaving(Leaving::Loop))
            .collect()
    }

    /// Two rounds show all that more would. A way that goes round after them never ends.
    fn repeat(
        &mut self,
        clause: &WhileOrUntilClauseCommand,
        goes_on: fn(u8) -> bool,
        shell: Shell,
    ) -> Ways {
        let (mut running, mut ended) = (Ways::from([shell.with_status(0)]), Ways::new());
        for _ in 0..2 {
            for before in mem::take(&mut running) {
                for asked in self.condition(&clause.0, before.clone()) {
                    if asked.leaving.is_some() {
                        ended.insert(asked);
                    } else if goes_on(asked.status) {
                        let ways = self.list(&clause.1.list, asked).into_iter();
                        running.extend(ways.map(|it| it.stop_leaving(Leaving::Iteration)));
                    } else {
                        ended.insert(asked.with_status(before.status));
                    }
                }
            }
            ended.extend(running.extract_if(.., |shell| shell.leaving.is_some()));
        }
        let ended = ended.into_iter();
        ended
            .map(|shell| shell.stop_leaving(Leaving::Loop))
            .collect()
    }

    fn simple(&mut self, simple: &SimpleCommand, shell: Shell) -> Ways {
        let prefix = simple.prefix.iter().flat_map(|it| &it.0);
        let suffix = simple.suffix.iter().flat_map(|it| &it.0);
        let mut written: Vec<_> = prefix.clone().filter_map(word_of).collect();
        let assignments = written.len();
        written.extend(simple.word_or_name.iter().map(|word| word.value.as_str()));
        written.extend(suffix.clone().filter_map(word_of));

        let (mut words, mut substituted) = (Vec::new(), Vec::new());
        for word in written.into_iter().map(unquote) {
            words.push(word.text);
            substituted.extend(word.commands);
        }
        for item in prefix.chain(suffix) {
            if let Item::ProcessSubstitution(_, subshell) = item {
                substituted.push(subshell.list.to_string());
            }
        }
        let mut ways = Ways::from([shell]);
        for command in &substituted {
            ways = self.then(ways, |it, shell| {
                it.in_child(&shell, shell.clone(), |it, child| it.script(command, child))
            });
        }
        self.then(ways, |it, mut shell| {
            let (assigned, called) = words.split_at(assignments);
            if called.is_empty() || role_of(called) == Role::Nothing {
                for (name, value) in assigned
                    .iter()
                    .chain(called)
                    .filter_map(|it| it.split_once('='))
                {
                    shell
                        .variables
                        .insert(name.to_owned(), shell.value_of(value));
                }
            }
            // A bare assignment passes on the status of its substitution.
            if called.is_empty() && !substituted.is_empty() {
                return Ways::from([shell]);
            }
            it.call(unwrapped(called), shell)
        })
    }

    fn call(&mut self, words: &[String], mut shell: Shell) -> Ways {
        let Some((program, arguments)) = words.split_first() else {
            return Ways::from([shell.with_status(0)]);
        };
        if let Some(body) = self.functions.get(program).cloned() {
            let ways = self.nested(|it| it.compound(&body, shell)).into_iter();
            return ways.map(|it| it.stop_leaving(Leaving::Function)).collect();
        }
        match name_of(program) {
            "false" => return Ways::from([shell.with_status(1)]),
            "exit" => return shell.leave(Leaving::Shell, arguments.first()),
            "return" => return shell.leave(Leaving::Function, arguments.first()),
            "eval" => return self.script(&arguments.join(" "), shell),
            "exec" if !arguments.is_empty() => {
                let ways = self.call(unwrapped(arguments), shell);
                return self.then(ways, |_, shell| shell.leave(Leaving::Shell, None));
            }
            "wait" if !arguments.is_empty() => {
                let status = shell.job_status;
                return Ways::from([shell.with_status(status)]);
            }
            "sh" | "bash" | "dash" | "zsh" | "ksh" => return self.other_shell(words, shell),
            "break" => shell.leaving = Some(Leaving::Loop),
            "continue" => shell.leaving = Some(Leaving::Iteration),
            "set" => shell.set_options(arguments),
            "trap" => shell.set_trap(arguments),
            "exec" | "wait" => {}
            _ => return self.program(words, shell),
        }
        Ways::from([shell.with_status(0)])
    }

    /// `sh -c SCRIPT` starts with none of our options, `pipefail` among them.
    fn other_shell(&mut self, words: &[String], shell: Shell) -> Ways {
        let is_flag = |word: &String| word.starts_with('-') && !word.starts_with("--");
        let flag = words
            .iter()
            .position(|word| is_flag(word) && word.contains('c'));
        let is_script = |word: &&String| !word.starts_with('-') && *word != "pipefail";
        let Some(script) = flag.and_then(|at| words[at..].iter().find(is_script)) else {
            return self.program(words, shell);
        };
        let mut child = Shell {
            attention: shell.attention,
            ..Shell::default()
        };
        child.set_options(words);
        self.in_child(&shell, child, |it, child| it.script(script, child))
    }

    fn program(&mut self, words: &[String], mut shell: Shell) -> Ways {
        let (call, role) = (words.join(" "), role_of(words));
        self.note_call(&call, role);
        let is_to_fail = self.failing == Failing::Call(&call);
        if is_to_fail {
            shell.attention = Some(Attention::Unnoticed);
        }
        match role {
            Role::Nothing | Role::Disarmed => Ways::from([shell.with_status(0)]),
            Role::Probe => shell.probe(&call),
            // `read` ends a loop by failing.
            _ if self.failing == Failing::Anything || words[0] == "read" => shell.either_way(),
            _ => Ways::from([shell.with_status(is_to_fail.into())]),
        }
    }

    fn note_call(&mut self, call: &str, role: Role) {
        if !self.calls.iter().any(|(known, _)| known == call) {
            self.calls.push((call.to_owned(), role));
        }
    }
}

fn word_of(item: &Item) -> Option<&str> {
    match item {
        Item::Word(word) | Item::AssignmentWord(_, word) => Some(&word.value),
        Item::IoRedirect(_) | Item::ProcessSubstitution(..) => None,
    }
}
