//! Repositories, faults and kills that break tools of this kind.

mod agreement;
mod arrivals;
mod faults;
mod filters;
mod kills;
mod layouts;
mod names;
mod operations;
mod setups;
mod states;
mod unreadable;

use std::collections::BTreeMap;

use serde_json::Value;

/// The status of each question in a document, by id.
fn statuses(document: &Value) -> BTreeMap<String, String> {
    let text = |value: &Value| value.as_str().unwrap().to_owned();
    document["questions"]
        .as_array()
        .unwrap()
        .iter()
        .map(|done| (text(&done["id"]), text(&done["status"])))
        .collect()
}
