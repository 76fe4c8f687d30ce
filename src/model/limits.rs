//! The most bytes that are taken of each kind of input.

/// A question, an answer or a title.
pub const TEXT_LIMIT: u64 = 16 << 10;
/// A note, the task record or the rules file.
pub const NOTE_LIMIT: u64 = 1 << 20;
/// Any other file that is read whole, such as the question store, a baseline or an observation.
pub const FILE_LIMIT: u64 = 64 << 20;
