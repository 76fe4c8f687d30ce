//! The dialogs, one to a file.

mod discard;
pub mod forms;
mod help;
mod history;
mod notice;
mod output;
mod quit;
mod remove;

pub use discard::Discard;
pub use help::Help;
pub use history::History;
pub use notice::Notice;
pub use output::Output;
pub use quit::Quit;
pub use remove::Remove;
