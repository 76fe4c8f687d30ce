//! Pairs the lines of the store with the records of its safety copy, which gives each question its id.
//!
//! The store decides about every line that it has: an unresolved line is open whatever the copy says, because an
//! old buffer saved over an answer cannot be told from the same text asked again. The copy adds what the store lacks.

use std::collections::VecDeque;

use foldhash::{HashMap, HashMapExt, HashSet};
use sha2::{Digest, Sha256};

use super::copy::{Record, hex};
use super::format::{Body, Entry};

/// A record for each of `entries` in their order, then those that only the copy has. `checkout`
/// salts new ids.
pub fn merge(entries: &mut [Entry], records: &[Record], checkout: &[u8]) -> Vec<Record> {
    let mut unpaired = Unpaired::new(records);
    for entry in entries.iter_mut() {
        if !unpaired.knows(&entry.task, &entry.body.text)
            && let Some(undated) = entry
                .undated()
                .filter(|undated| unpaired.knows(&entry.task, &undated.text))
        {
            entry.body = undated;
        }
    }
    // Known answers are paired first, so that an old one is never taken for the answer to a later asking.
    let answered: Vec<_> = entries
        .iter()
        .map(|entry| unpaired.take(entry, has_same_answer))
        .collect();

    let mut ids = Ids::new(checkout, records.iter().map(|record| record.id.clone()));
    let mut merged = Vec::with_capacity(entries.len());
    for (entry, answered) in entries.iter().zip(answered) {
        let line = &entry.body;
        let mut record = match answered.or_else(|| unpaired.take(entry, may_have_become)) {
            Some(known) => known.clone(),
            None => Record {
                id: ids.next(&entry.task, &line.text),
                task: entry.task.clone(),
                text: line.text.clone(),
                ..Record::default()
            },
        };
        update(&mut record, entry);
        merged.push(record);
    }
    merged.extend(unpaired.rest().map(|record| Record {
        shelved: true,
        ..record.clone()
    }));
    merged
}

/// Takes over what the record's own line says.
fn update(record: &mut Record, entry: &Entry) {
    let line = &entry.body;
    record.shelved = false;
    record.asked_on = line.asked_on.or(record.asked_on);
    record.postscript.clone_from(&entry.postscript);
    if !line.options.is_empty() {
        record.options.clone_from(&line.options);
    }
    if line.answer.is_some() && line.answer != record.answer {
        record.answer.clone_from(&line.answer);
        record.answered_by = None;
    }
}

fn has_same_answer(record: &Record, line: &Body) -> bool {
    matches!((&record.answer, &line.answer), (Some((kept, kept_on)), Some((text, on))) if kept == text && kept_on == on)
}

/// Whether the line is the record's own, perhaps after someone resolved it or reworded its answer.
fn may_have_become(record: &Record, line: &Body) -> bool {
    let same_day = line.asked_on.is_none() || line.asked_on == record.asked_on;
    match (&record.answer, &line.answer) {
        (None, None) => true,
        (None, Some(_)) => same_day,
        (Some(_), Some(_)) => same_day && !record.shelved,
        (Some(_), None) => record.answer_pending,
    }
}

/// The records that have no line yet, by task and text.
struct Unpaired<'a> {
    records: &'a [Record],
    places: HashMap<&'a str, HashMap<&'a str, VecDeque<usize>>>,
}

impl<'a> Unpaired<'a> {
    fn new(records: &'a [Record]) -> Self {
        let mut places = HashMap::<_, HashMap<_, VecDeque<_>>>::new();
        for (place, record) in records.iter().enumerate() {
            places
                .entry(&*record.task)
                .or_default()
                .entry(&*record.text)
                .or_default()
                .push_back(place);
        }
        Self { records, places }
    }

    fn knows(&self, task: &str, text: &str) -> bool {
        self.places
            .get(task)
            .is_some_and(|texts| texts.contains_key(text))
    }

    fn take(&mut self, entry: &Entry, fits: fn(&Record, &Body) -> bool) -> Option<&'a Record> {
        let places = self
            .places
            .get_mut(&*entry.task)?
            .get_mut(&*entry.body.text)?;
        let first = places
            .iter()
            .position(|&place| fits(&self.records[place], &entry.body))?;
        places.remove(first).map(|place| &self.records[place])
    }

    fn rest(self) -> impl Iterator<Item = &'a Record> {
        let mut places: Vec<_> = self
            .places
            .into_values()
            .flat_map(HashMap::into_values)
            .flatten()
            .collect();
        places.sort_unstable();
        places.into_iter().map(move |place| &self.records[place])
    }
}

/// Hands out ids. Each is a hash of the checkout, the task, the text and the first count that gives an unused one.
/// The date is left out, since a resolved line may lack it.
pub struct Ids<'a> {
    checkout: &'a [u8],
    used: HashSet<String>,
    /// The last count that was taken already, by a hash of the other three, so that many equal lines stay cheap.
    tried: HashMap<[u8; 32], u64>,
}

impl<'a> Ids<'a> {
    pub fn new(checkout: &'a [u8], used: impl Iterator<Item = String>) -> Self {
        Self {
            checkout,
            used: used.collect(),
            tried: HashMap::new(),
        }
    }

    pub fn next(&mut self, task: &str, text: &str) -> String {
        let asked: [u8; 32] =
            Sha256::digest([self.checkout, task.as_bytes(), text.as_bytes()].join(&0)).into();
        let mut count = self.tried.get(&asked).copied().unwrap_or(0);
        loop {
            count += 1;
            let hash = Sha256::new()
                .chain_update(asked)
                .chain_update(count.to_be_bytes())
                .finalize();
            let id = format!("q-{}", hex(&hash[..3]));
            if self.used.insert(id.clone()) {
                return id;
            }
            self.tried.insert(asked, count);
        }
    }
}
