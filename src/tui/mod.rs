//! The cockpit. Each module uses only those above it in this list.
//!
//! - `shared`: the [`Context`](shared::Context) that all screens share, and its effects
//! - `programs`: the person's editor, browser, shell and commands
//! - `jobs`: work in the background, such as a verify or an observation of the forge
//! - `render`: the pieces of text that every screen is written with
//! - `input` and `screen`: keys, text fields, and what a screen has to provide
//! - `dialogs`, `review` and `board`: the screens, each with its own state, keys and drawing
//! - `app`: the stack of screens, which knows no terminal and no clock
//! - `runtime`: the terminal, the engine and the threads

mod app;
mod board;
mod dialogs;
mod input;
mod jobs;
mod programs;
mod render;
mod review;
mod runtime;
mod screen;
mod shared;

pub use app::{App, Event, Look};
pub use runtime::{Options, run};
pub use shared::{Effect, Job, Outbox, Update};
