//! What a shell remembers on one way through a command.

use std::collections::{BTreeMap, BTreeSet};

use super::words::variable;

/// How much notice the rest of a command takes of the call that failed.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Attention {
    Unnoticed,
    Inspected,
    CodeExamined,
}

#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Shell {
    pub status: u8,
    /// `None` until the call that is to fail has been made.
    pub attention: Option<Attention>,
    pub leaving: Option<Leaving>,
    pub variables: BTreeMap<String, String>,
    pub exits_on_error: bool,
    pub pipefail: bool,
    /// Inside a condition, where a failure ends nothing.
    pub is_tested: bool,
    pub on_exit: Option<String>,
    pub on_error: Option<String>,
    /// The status of the last command that was sent to the background.
    pub job_status: u8,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Leaving {
    Iteration,
    Loop,
    Function,
    Shell,
}

pub type Ways = BTreeSet<Shell>;

impl Shell {
    pub fn with_status(self, status: u8) -> Self {
        Self { status, ..self }
    }

    pub fn either_way(self) -> Ways {
        Ways::from([self.clone().with_status(0), self.with_status(1)])
    }

    /// What is left of a child shell once it has ended.
    pub fn after_child(&self, child: &Self) -> Self {
        Self {
            status: child.status,
            attention: child.attention,
            ..self.clone()
        }
    }

    pub fn value_of(&self, word: &str) -> String {
        match variable(word) {
            Some("?") => self.status.to_string(),
            Some(name) if self.variables.contains_key(name) => self.variables[name].clone(),
            _ => word.to_owned(),
        }
    }

    /// A probe goes either way. If it is about an exit code, it is trusted to go the right one.
    pub fn probe(mut self, text: &str) -> Ways {
        let mut names = text.split(|c: char| !(c.is_alphanumeric() || c == '_' || c == '?'));
        let holds_code =
            |name| matches!(name, "?" | "PIPESTATUS") || self.variables.contains_key(name);
        let attention = match names.any(holds_code) {
            true => Attention::CodeExamined,
            false => Attention::Inspected,
        };
        self.attention = self.attention.map(|earlier| earlier.max(attention));
        self.either_way()
    }

    /// Takes the flags of `set` or of a shell, such as `-euo pipefail`.
    pub fn set_options(&mut self, arguments: &[String]) {
        let mut is_on = true;
        for argument in arguments {
            if argument.starts_with(['-', '+']) && !argument.starts_with("--") {
                is_on = argument.starts_with('-');
                if argument.contains('e') {
                    self.exits_on_error = is_on;
                }
            } else if argument == "errexit" {
                self.exits_on_error = is_on;
            } else if argument == "pipefail" {
                self.pipefail = is_on;
            }
        }
    }

    pub fn set_trap(&mut self, arguments: &[String]) {
        let mut arguments = arguments.iter().skip_while(|word| *word == "--");
        let action = arguments.next().filter(|action| *action != "-");
        for signal in arguments {
            match signal.to_uppercase().as_str() {
                "EXIT" | "0" => self.on_exit = action.cloned(),
                "ERR" => self.on_error = action.cloned(),
                _ => {}
            }
        }
    }

    /// `exit` or `return`.
    pub fn leave(mut self, leaving: Leaving, code: Option<&String>) -> Ways {
        self.leaving = Some(leaving);
        let Some(code) = code else {
            return Ways::from([self]);
        };
        match self.value_of(code).parse::<i64>() {
            Ok(code) => Ways::from([self.with_status(code.rem_euclid(256) as u8)]),
            Err(_) => self.probe(code),
        }
    }

    pub fn stop_leaving(mut self, scope: Leaving) -> Self {
        self.leaving = self.leaving.filter(|leaving| *leaving > scope);
        self
    }
}
