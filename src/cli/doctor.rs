//! `doctor`.

use super::exit::Exit;
use super::out::{BOLD, DIM, Out, colour, plain, styled};
use crate::model::Status;
use crate::ops::{self, Deck, Health};

pub fn run(deck: &Deck, out: &mut Out) -> Exit {
    let findings = ops::doctor(deck);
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
