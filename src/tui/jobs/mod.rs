//! Work in the background that belongs to no screen.

pub mod forge;
mod last_output;
pub mod run;

use super::shared::Routine;

pub fn routines() -> Vec<Box<dyn Routine>> {
    vec![
        Box::new(forge::ObserveForges),
        Box::new(last_output::LoadLastOutput::default()),
    ]
}
