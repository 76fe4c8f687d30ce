//! The pieces of text that every screen is written with.

pub mod marks;
pub mod output;
mod renderer;
mod written;

pub use renderer::{Renderer, Text, look_of, spaced};
pub use written::as_written;
