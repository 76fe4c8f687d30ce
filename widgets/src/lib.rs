//! Themed widgets for ratatui. Nothing here knows a product type.

mod ascii;
mod chart;
mod dialog;
mod field;
mod hints;
mod pane;
mod scroll;
mod table;
mod text;
mod theme;

pub use ascii::to_ascii;
pub use chart::{bar, meter};
pub use dialog::Dialog;
pub use field::Field;
pub use hints::{Hint, hints};
pub use pane::Pane;
pub use scroll::Scroll;
pub use table::{Cells, Column, Table};
pub use text::{cut, hang, print, spread, wrap};
pub use theme::{Role, Theme};
