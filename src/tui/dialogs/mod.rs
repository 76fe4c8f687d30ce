//! The dialogs, one to a file.

mod discard;
pub mod forms;
mod help;
mod history;
mod land;
mod notice;
mod output;
mod paste;
mod prompt;
mod quit;
mod remove;
mod sweep;

pub use discard::Discard;
pub use help::Help;
pub use history::History;
pub use land::Land;
pub use notice::Notice;
pub use output::Output;
pub use paste::Paste;
pub use prompt::open_prompt;
pub use quit::Quit;
pub use remove::Remove;
pub use sweep::Sweep;
