//! Work in the background that belongs to no screen.

pub mod agents;
mod auto_verify;
pub mod forge;
mod last_output;
mod notify;
pub mod run;

use super::shared::Routine;

pub fn routines() -> Vec<Box<dyn Routine>> {
    vec![
        Box::new(auto_verify::AutoVerify::default()),
        Box::new(notify::Notify::default()),
        Box::new(forge::ObserveForges),
        Box::new(last_output::LoadLastOutput::default()),
    ]
}
