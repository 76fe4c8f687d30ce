//! `.ai/repo/donedeck.toml`. A mistake in it is an error, as a rule that is passed over would let work through.

use std::fmt::Display;
use std::ops::Range;

use serde::Deserialize;
use toml::Spanned;

use super::{NOTE_LIMIT, Store, disk, is_name_char, read_limited};
use crate::error::{Error, Result};
use crate::judge::{CHECKS, Check, built_in};
use crate::model::{AddedCheck, CheckId, RULES_PATH, Rules};
use crate::text;

type Text = Spanned<String>;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct File {
    verify: Option<Text>,
    trunk: Option<Text>,
    require: Vec<Text>,
    skip: Vec<Text>,
    baselines: Vec<Text>,
    tests: Vec<Text>,
    check: Vec<CheckTable>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct CheckTable {
    id: Text,
    question: Text,
    run: Text,
}

impl Store {
    /// The rules in the working tree; `None` without a rules file.
    pub fn rules(&self) -> Result<Option<Rules>> {
        let unread = |unread| {
            Error::usage(format!("{unread}")).hint("make it a readable TOML file, or remove it")
        };
        read_limited(&self.root.join(RULES_PATH), NOTE_LIMIT)
            .map_err(unread)?
            .map(|bytes| parse(&bytes))
            .transpose()
    }
}

pub fn parse(bytes: &[u8]) -> Result<Rules> {
    let not_text = |why| Error::usage(format!("{RULES_PATH}: {why}")).hint("save it as UTF-8");
    let source = Source(
        disk::decode(bytes)
            .map_err(not_text)?
            .trim_start_matches('\u{feff}'),
    );
    let file: File = toml::from_str(source.0).map_err(|error| {
        source
            .fault(
                error.span().unwrap_or_default(),
                text::one_line(error.message()),
            )
            .hint("correct that line")
    })?;
    let checks = source.checks(&file.check)?;
    let rules = Rules {
        verify: file
            .verify
            .as_ref()
            .map(|verify| source.filled(verify))
            .transpose()?,
        trunk: file
            .trunk
            .as_ref()
            .map(|trunk| source.filled(trunk))
            .transpose()?,
        require: source.ids(&file.require)?,
        skip: source.ids(&file.skip)?,
        baselines: file
            .baselines
            .iter()
            .map(|glob| source.glob(glob))
            .collect::<Result<_>>()?,
        tests: file
            .tests
            .iter()
            .map(|glob| source.glob(glob))
            .collect::<Result<_>>()?,
        checks,
    };
    source.check_ids(&file, &rules)?;
    Ok(rules)
}

/// The text of the file, to name the line of a fault.
struct Source<'a>(&'a str);

impl Source<'_> {
    fn fault(&self, at: Range<usize>, what: impl Display) -> Error {
        Error::usage(format!(
            "{RULES_PATH}, line {}: {what}",
            disk::line_at(self.0.as_bytes(), at.start)
        ))
    }

    fn filled(&self, value: &Text) -> Result<String> {
        match value.get_ref().trim() {
            "" => Err(self
                .fault(value.span(), "this value is blank")
                .hint("fill it in, or take it out")),
            filled => Ok(filled.to_owned()),
        }
    }

    fn ids(&self, values: &[Text]) -> Result<Vec<CheckId>> {
        let id = |value| Ok(self.filled(value)?.as_str().into());
        values.iter().map(id).collect()
    }

    fn glob(&self, value: &Text) -> Result<String> {
        let filled = self.filled(value)?;
        let glob = filled.trim_start_matches("./").trim_start_matches('/');
        let fault = |why: &dyn Display| {
            self.fault(value.span(), format!("{filled:?} is no usable glob: {why}"))
                .hint("write it from the root, as in \"config/*-baseline.txt\"")
        };
        if glob.split('/').any(|part| part == "..") {
            return Err(fault(&"it leaves the checkout"));
        }
        globset::Glob::new(glob).map_err(|error| fault(error.kind()))?;
        Ok(glob.to_owned())
    }

    fn checks(&self, added: &[CheckTable]) -> Result<Vec<AddedCheck>> {
        let mut checks = Vec::<AddedCheck>::new();
        for check in added {
            let id = self.filled(&check.id)?;
            let fault = |why| {
                self.fault(check.id.span(), format!("the id {id:?} {why}"))
                    .hint("choose another id")
            };
            if !id.chars().all(is_name_char) {
                return Err(fault("holds more than letters, digits, '.', '_' and '-'"));
            } else if CHECKS
                .iter()
                .any(|row| row.id.as_str().eq_ignore_ascii_case(&id))
            {
                return Err(fault("belongs to a built-in question"));
            } else if checks.iter().any(|earlier| earlier.id.as_str() == id) {
                return Err(fault("belongs to an earlier check"));
            }
            checks.push(AddedCheck {
                id: id.as_str().into(),
                question: self.filled(&check.question)?,
                run: self.filled(&check.run)?,
            });
        }
        Ok(checks)
    }

    fn check_ids(&self, file: &File, rules: &Rules) -> Result<()> {
        let added = rules.checks.iter().map(|check| check.id.as_str());
        let known: Vec<_> = CHECKS
            .iter()
            .map(|row| row.id.as_str())
            .chain(added)
            .collect();
        let fault =
            |named: &Text, why| self.fault(named.span(), format!("{:?} {why}", named.get_ref()));
        for named in file.require.iter().chain(&file.skip) {
            if !known.contains(&named.get_ref().trim()) {
                return Err(fault(named, "is the id of no question")
                    .hint(format!("the ids are {}", known.join(", "))));
            }
        }
        for (named, id) in file.skip.iter().zip(&rules.skip) {
            if built_in(id).is_some_and(Check::is_standing_gate) {
                return Err(fault(named, "is a standing gate and cannot be skipped")
                    .hint("take it out of skip"));
            } else if rules.require.contains(id) {
                return Err(fault(named, "is both required and skipped")
                    .hint("take it out of one of the two"));
            }
        }
        Ok(())
    }
}
