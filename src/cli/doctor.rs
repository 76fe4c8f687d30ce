//! `doctor`.

use super::exit::Exit;
use super::out::{BOLD, DIM, Out, colour, plain, styled};
use crate::config::Config;
use crate::model::Status;
use crate::ops::{self, Deck, Finding, Health};

pub fn run(deck: &Deck, out: &mut Out) -> Exit {
    let mut findings = ops::doctor(deck);
    let config = Config::load().map(|_| "the person's settings are sound".into());
    findings.push(Finding::new("config", config.map_err(|fault| (Health::Broken, fault))));
    let mut rows = Vec::new();
    for finding in &findings {
        let health = match finding.health {
            Health::Sound => styled(colour(Status::Pass), "ok"),
            Health::Limited => styled(colour(Status::Queued), "note"),
            Health::Broken => styled(colour(Status::Fail), "FAIL"),
        };
        rows.push(vec![health, styled(BOLD, finding.subject), plain(&finding.detail)]);
        rows.extend(
            finding.remedy.iter().map(|it| vec![plain(""), plain(""), styled(DIM, format_args!("remedy: {it}"))]),
        );
    }
    out.table(&rows);
    Exit::failing_if(findings.iter().any(|finding| finding.health == Health::Broken))
}
