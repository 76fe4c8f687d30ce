//! `doctor`.

use super::exit::Exit;
use super::out::{BOLD, DIM, Out, colour, plain, styled};
use crate::config::Config;
use crate::model::Status;
use crate::ops::{self, Checkout, Diagnosis, Health};

pub fn run(checkout: &Checkout, out: &mut Out) -> Exit {
    let mut diagnoses = ops::doctor(checkout);
    let config = Config::load().map(|_| "the person's settings are sound".into());
    diagnoses.push(Diagnosis::new(
        "config",
        config.map_err(|fault| (Health::Broken, fault)),
    ));
    diagnoses.push(ops::setup::diagnosis());
    let mut rows = Vec::new();
    for diagnosis in &diagnoses {
        let health = match diagnosis.health {
            Health::Sound => styled(colour(Status::Pass), "ok"),
            Health::Limited => styled(colour(Status::Queued), "note"),
            Health::Broken => styled(colour(Status::Fail), "FAIL"),
        };
        rows.push(vec![
            health,
            styled(BOLD, diagnosis.subject),
            plain(&diagnosis.detail),
        ]);
        rows.extend(diagnosis.remedy.iter().map(|it| {
            vec![
                plain(""),
                plain(""),
                styled(DIM, format_args!("remedy: {it}")),
            ]
        }));
    }
    out.table(&rows);
    Exit::failing_if(
        diagnoses
            .iter()
            .any(|diagnosis| diagnosis.health == Health::Broken),
    )
}
