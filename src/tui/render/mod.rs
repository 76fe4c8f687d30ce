//! The pieces of text that every screen is written with.

pub mod marks;
pub mod output;
pub mod prompt;
mod renderer;
mod written;

pub use renderer::{Renderer, Text, look_of, spaced};
pub use written::as_written;
