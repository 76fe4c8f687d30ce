//! `no-new-debt`: is recorded debt no larger than at the start?

use std::collections::{HashMap, HashSet};
use std::iter::repeat_n;
use std::sync::Arc;

use crate::judge::{DebtFacts, Judged, Verdict};
use crate::model::{Baselines, FileFinding, Finding, Status, Texts};
use crate::text::{count, first_few};

/// The most entries by which two versions of a baseline may differ. It bounds the memory that a comparison takes.
const DIFFERENCE_LIMIT: usize = 500_000;

pub fn judge(facts: &dyn DebtFacts) -> Judged {
    let Baselines { then, now } = facts.baselines()?;
    let mut changes = compare(&then, &now);
    for finding in &mut changes.findings {
        if entry_of(finding)
            .is_some_and(|(path, entry)| facts.uncommitted_at_start(path).contains(entry))
        {
            *finding = finding.clone().carried();
        }
    }
    if !now.is_empty() {
        match facts.at_origin() {
            Ok(Some(at_origin)) => changes.carry(compare(&at_origin, &now), &facts.on_trunk()?),
            Err(unknown) if changes.findings.is_empty() => return Err(unknown),
            // The task's own debt is known, whatever it may carry besides.
            Ok(None) | Err(_) => {}
        }
    }
    if then.is_empty() && now.is_empty() {
        return Ok(Verdict::pass("there is no baseline, then or now"));
    }
    Ok(verdict(changes, now.len()))
}

fn entry_of(finding: &Finding) -> Option<(&String, &String)> {
    match finding {
        Finding::File {
            path,
            what: FileFinding::Debt { entry, .. },
            ..
        } => Some((path, entry)),
        _ => None,
    }
}

fn compare(then: &Texts, now: &Texts) -> Changes {
    let mut changes = Changes::default();
    for (path, text) in now {
        if let Some(before) = then.get(path).filter(|before| *before != text) {
            changes.compare(path, path, &[before], &[text]);
        }
    }
    for family in families(then, now) {
        let [from, to] = [(&family.vanished, then), (&family.appeared, now)]
            .map(|(paths, texts)| paths.iter().map(|path| &texts[*path]).collect::<Vec<_>>());
        if from.is_empty() {
            changes
                .introduced
                .extend(family.appeared.iter().map(ToString::to_string));
        } else {
            changes.compare(
                family.appeared[0],
                &format!(
                    "{} (was {})",
                    family.appeared.join(", "),
                    family.vanished.join(", ")
                ),
                &from,
                &to,
            );
        }
    }

    changes
}

fn verdict(changes: Changes, baselines: usize) -> Verdict {
    let mut verdict = if changes.findings.is_empty() {
        Verdict::pass(format!("no growth in {}", count(baselines, "baseline")))
    } else {
        Verdict::on(changes.findings, of_entries)
    };
    if verdict.status != Status::Fail && !changes.too_different.is_empty() {
        let evidence = format!(
            "{} moved or changed in over {DIFFERENCE_LIMIT} entries",
            first_few(&changes.too_different)
        );
        return Verdict::unknown(evidence, "keep the entries in one order, or split the file");
    }
    if !changes.introduced.is_empty() {
        verdict.evidence += &format!("; new: {}", first_few(&changes.introduced));
    }
    verdict
}

fn of_entries(findings: Vec<Finding>) -> Verdict {
    let (mut grown, mut others) = (Vec::new(), Vec::new());
    for finding in &findings {
        let Finding::File { what, .. } = finding else {
            continue;
        };
        let FileFinding::Debt { grew, change, .. } = what.bare() else {
            continue;
        };
        let is_carried = finding.is_carried();
        if *grew && !is_carried {
            grown.push(change);
        } else {
            others.push((change, if is_carried { " (carried)" } else { "" }));
        }
    }
    grown.dedup();
    others.dedup();
    let others: Vec<_> = others
        .iter()
        .map(|(change, mark)| format!("{change}{mark}"))
        .collect();
    let verdict = if grown.is_empty() {
        let next = "fix what the new entries stand for, or say why they must stay and ask a person";
        Verdict::queued(first_few(&others), next).acceptable()
    } else {
        let next = "fix what the new entries stand for, and take them out";
        Verdict::fail(first_few(&grown), next)
    };
    verdict.findings(findings)
}

#[derive(Default)]
struct Changes {
    too_different: Vec<String>,
    introduced: Vec<String>,
    findings: Vec<Finding>,
}

impl Changes {
    /// Adds what the `whole` work has added beyond the task, unless the trunk has it by now.
    fn carry(&mut self, whole: Self, on_trunk: &[Texts]) {
        let own: HashSet<_> = self.findings.iter().map(Finding::identity).collect();
        let mut merged = HashSet::new();
        for (path, text) in on_trunk.iter().flatten() {
            merged.extend(lines(text).map(|line| (path.as_str(), line)));
        }
        for finding in whole.findings {
            let is_merged =
                entry_of(&finding).is_some_and(|(path, entry)| merged.contains(&(path, entry)));
            if !is_merged && !own.contains(&finding.identity()) {
                self.findings.push(finding.carried());
            }
        }
    }

    /// `name` is what the evidence calls the baseline at `path`.
    fn compare(&mut self, path: &str, name: &str, then: &[&String], now: &[&String]) {
        let Some(Difference {
            before,
            after,
            mut lost,
            mut gained,
        }) = Difference::between(then, now)
        else {
            return self.too_different.push(name.to_owned());
        };
        // Counters of one name are paired from the largest down, so that their order does not matter.
        for entries in [&mut lost, &mut gained] {
            entries.sort_by(|a, b| b.counter.total_cmp(&a.counter).then(a.line.cmp(b.line)));
        }
        let mut spare = HashMap::<Key, Vec<Entry>>::new();
        lost.into_iter()
            .rev()
            .for_each(|entry| spare.entry(entry.key).or_default().push(entry));

        let (mut new, mut raised) = (Vec::new(), Vec::new());
        for entry in gained {
            match spare.get_mut(&entry.key).and_then(Vec::pop) {
                None => new.push(entry.line.to_owned()),
                Some(old) if entry.counter > old.counter => raised.push((old.line, entry.line)),
                Some(_) => {}
            }
        }
        let grew = after > before;
        let change: Arc<str> = if grew {
            format!("{name} {before} -> {after} (+{})", after - before).into()
        } else {
            format!("{name} swapped in {}", first_few(&new)).into()
        };
        for entry in new {
            self.add(path, entry, grew, Arc::clone(&change));
        }
        for (old, new) in raised {
            self.add(
                path,
                new.to_owned(),
                true,
                format!("{name} {old} -> {new}").into(),
            );
        }
    }

    fn add(&mut self, path: &str, entry: String, grew: bool, change: Arc<str>) {
        let what = FileFinding::Debt {
            entry,
            grew,
            change,
        };
        self.findings.push(Finding::file(path, what));
    }
}

/// How many entries each side has, and those that only one side has.
struct Difference<'a> {
    before: usize,
    after: usize,
    lost: Vec<Entry<'a>>,
    gained: Vec<Entry<'a>>,
}

impl<'a> Difference<'a> {
    /// Reads both sides in step and remembers only what has not yet met its like.
    fn between(then: &[&'a String], now: &[&'a String]) -> Option<Self> {
        let [mut then, mut now] =
            [then, now].map(|texts| texts.iter().flat_map(|text| lines(text)));
        let (mut before, mut after, mut surplus) = (0, 0, HashMap::<&str, isize>::new());
        while let pair @ ((Some(_), _) | (_, Some(_))) = (then.next(), now.next()) {
            before += usize::from(pair.0.is_some());
            after += usize::from(pair.1.is_some());
            for (line, step) in [(pair.0, -1), (pair.1, 1)]
                .into_iter()
                .filter(|_| pair.0 != pair.1)
            {
                let Some(line) = line else { continue };
                let balance = surplus.remove(line).unwrap_or(0) + step;
                surplus.extend((balance != 0).then_some((line, balance)));
            }
            if surplus.len().max(before.abs_diff(after)) > DIFFERENCE_LIMIT {
                return None;
            }
        }
        let side = |sign: isize| {
            let times = |balance: isize| (balance * sign).try_into().unwrap_or(0);
            let entries = surplus
                .iter()
                .flat_map(|(line, &balance)| repeat_n(Entry::of(line), times(balance)));
            Some(entries.take(DIFFERENCE_LIMIT + 1).collect::<Vec<_>>())
                .filter(|all| all.len() <= DIFFERENCE_LIMIT)
        };
        Some(Self {
            before,
            after,
            lost: side(-1)?,
            gained: side(1)?,
        })
    }
}

/// What makes an entry the same as another.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Key<'a> {
    Counter(&'a str),
    Line(&'a str),
}

#[derive(Clone, Copy)]
struct Entry<'a> {
    line: &'a str,
    key: Key<'a>,
    /// Zero for an entry that is no counter.
    counter: f64,
}

impl<'a> Entry<'a> {
    fn of(line: &'a str) -> Self {
        let counter = |(name, value): (&'a str, &str)| {
            Some((Key::Counter(name.trim_end()), number(value.trim())?))
        };
        let (key, counter) = line
            .rsplit_once('=')
            .and_then(counter)
            .unwrap_or((Key::Line(line), 0.0));
        Self { line, key, counter }
    }
}

/// The lines that are entries, trimmed.
fn lines(text: &str) -> impl Iterator<Item = &str> {
    let lines = text
        .trim_start_matches('\u{feff}')
        .lines()
        .flat_map(|line| line.split('\r'))
        .map(str::trim);
    lines.filter(|line| !line.is_empty() && !line.starts_with('#'))
}

fn number(text: &str) -> Option<f64> {
    text.parse().ok().filter(|_| {
        text.bytes()
            .all(|byte| byte.is_ascii_digit() || byte == b'.')
    })
}

/// Baselines that appeared, with the vanished ones that they share entries with: a rename, a split or a join.
struct Family<'a> {
    vanished: Vec<&'a str>,
    appeared: Vec<&'a str>,
}

fn families<'a>(then: &'a Texts, now: &'a Texts) -> Vec<Family<'a>> {
    let keys = |text: &'a String| lines(text).map(|line| Entry::of(line).key);
    let vanished = then.iter().filter(|(path, _)| !now.contains_key(*path));
    let vanished: Vec<(&str, HashSet<_>)> = vanished
        .map(|(path, text)| (path.as_str(), keys(text).collect()))
        .collect();

    let mut families = Vec::<Family>::new();
    for (path, text) in now.iter().filter(|(path, _)| !then.contains_key(*path)) {
        let sources = vanished
            .iter()
            .filter(|(_, old)| keys(text).any(|key| old.contains(&key)));
        let sources: Vec<_> = sources.map(|(path, _)| *path).collect();
        let mut family = Family {
            vanished: sources.clone(),
            appeared: vec![path],
        };
        for kin in families.extract_if(.., |kin| {
            kin.vanished.iter().any(|path| sources.contains(path))
        }) {
            family
                .vanished
                .extend(kin.vanished.iter().filter(|path| !sources.contains(path)));
            family.appeared.extend(kin.appeared);
        }
        families.push(family);
    }
    families
}
