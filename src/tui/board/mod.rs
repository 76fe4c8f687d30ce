//! The screen at the bottom of the stack: four panes, the detail and the last run's output.

mod actions;
mod backlog;
mod branches;
mod detail;
mod done;
mod footer;
mod header;
mod inbox;
mod layout;
mod pane;
mod plain_rows;
mod recent;
mod row;
mod screen;

pub use screen::Board;
