//! `no-new-debt`: is recorded debt no larger than at the start?

use std::collections::{BTreeMap, HashMap, HashSet};

use super::Verdict;
use crate::model::Baselines;
use crate::text::{count, first_few};

pub fn no_new_debt(Baselines { then, now }: &Baselines) -> Verdict {
    if then.is_empty() && now.is_empty() {
        return Verdict::pass("there is no baseline, then or now");
    }
    let mut findings = Findings::default();
    for (path, text) in now {
        if let Some(before) = then.get(path).filter(|before| *before != text) {
            findings.compare(path, &[before], &[text]);
        }
    }
    let mut introduced = Vec::new();
    for family in families(then, now) {
        let [from, to] = [(&family.vanished, then), (&family.appeared, now)]
            .map(|(paths, texts)| paths.iter().map(|path| &texts[*path]).collect::<Vec<_>>());
        if from.is_empty() {
            introduced.extend(family.appeared.iter().map(ToString::to_string));
        } else {
            findings.compare(
                &format!("{} (was {})", family.appeared.join(", "), family.vanished.join(", ")),
                &from,
                &to,
            );
        }
    }

    let introduced = if introduced.is_empty() { String::new() } else { format!("; new: {}", first_few(&introduced)) };
    let Findings { grown, swapped, items } = findings;
    if !grown.is_empty() {
        Verdict::fail(first_few(&grown) + &introduced, "fix what the new entries stand for, and take them out")
            .items(items)
    } else if !swapped.is_empty() {
        Verdict::queued(first_few(&swapped) + &introduced, "look at the new entries: fix them, or accept the swap")
            .items(items)
    } else {
        Verdict::pass(format!("no growth in {}{introduced}", count(now.len(), "baseline")))
    }
}

#[derive(Default)]
struct Findings {
    grown: Vec<String>,
    swapped: Vec<String>,
    items: Vec<String>,
}

impl Findings {
    fn compare(&mut self, name: &str, then: &[&String], now: &[&String]) {
        let mut spare = HashMap::<&str, Vec<Entry>>::new();
        let mut before = 0;
        for entry in then.iter().flat_map(|text| entries(text)) {
            spare.entry(entry.key).or_default().push(entry);
            before += 1;
        }
        // Entries of one name are paired from the largest down, so that their order does not matter.
        spare.values_mut().for_each(|same| same.sort_by(|a, b| a.counter.total_cmp(&b.counter)));
        let mut now: Vec<_> = now.iter().flat_map(|text| entries(text)).collect();
        now.sort_by(|a, b| b.counter.total_cmp(&a.counter));

        let (mut new, mut raised) = (Vec::new(), Vec::new());
        for entry in &now {
            match spare.get_mut(entry.key).and_then(Vec::pop) {
                None => new.push(entry.line.to_owned()),
                Some(old) if entry.counter > old.counter => raised.push((old.line, entry.line)),
                Some(_) => {}
            }
        }
        if now.len() > before {
            self.grown.push(format!("{name} {before} -> {} (+{})", now.len(), now.len() - before));
        } else if !new.is_empty() {
            self.swapped.push(format!("{name} swapped in {}", first_few(&new)));
        }
        self.grown.extend(raised.iter().map(|(old, new)| format!("{name} {old} -> {new}")));
        self.items.extend(new.into_iter().chain(raised.iter().map(|(_, new)| (*new).to_owned())));
    }
}

#[derive(Clone, Copy)]
struct Entry<'a> {
    line: &'a str,
    /// What makes it the same entry as another: a counter's name, or else the whole line.
    key: &'a str,
    /// Zero for an entry that is no counter.
    counter: f64,
}

fn entries(text: &str) -> impl Iterator<Item = Entry<'_>> {
    let lines = text.trim_start_matches('\u{feff}').split(['\n', '\r']).map(str::trim);
    lines.filter(|line| !line.is_empty() && !line.starts_with('#')).map(|line| {
        let counter =
            line.rsplit_once('=').and_then(|(name, value)| Some((name.trim_end(), number(value.trim_start())?)));
        let (key, counter) = counter.unwrap_or((line, 0.0));
        Entry { line, key, counter }
    })
}

fn number(text: &str) -> Option<f64> {
    text.parse().ok().filter(|_| text.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.'))
}

/// Baselines that appeared, with the vanished ones that they share entries with: a rename, a split or a join.
struct Family<'a> {
    vanished: Vec<&'a str>,
    appeared: Vec<&'a str>,
}

fn families<'a>(then: &'a BTreeMap<String, String>, now: &'a BTreeMap<String, String>) -> Vec<Family<'a>> {
    let keys = |text: &'a String| entries(text).map(|entry| entry.key);
    let vanished = then.iter().filter(|(path, _)| !now.contains_key(*path));
    let vanished: Vec<(&str, HashSet<_>)> =
        vanished.map(|(path, text)| (path.as_str(), keys(text).collect())).collect();

    let mut families = Vec::<Family>::new();
    for (path, text) in now.iter().filter(|(path, _)| !then.contains_key(*path)) {
        let sources = vanished.iter().filter(|(_, old)| keys(text).any(|key| old.contains(key)));
        let sources: Vec<_> = sources.map(|(path, _)| *path).collect();
        let mut family = Family { vanished: sources.clone(), appeared: vec![path] };
        for kin in families.extract_if(.., |kin| kin.vanished.iter().any(|path| sources.contains(path))) {
            family.vanished.extend(kin.vanished.iter().filter(|path| !sources.contains(path)));
            family.appeared.extend(kin.appeared);
        }
        families.push(family);
    }
    families
}
