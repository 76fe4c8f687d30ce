//! How a checkout or a branch differs from a commit. Nothing here writes to the repository.
//!
//! Listing the files is cheap, since it compares ids. Their bytes are read one file at a time.

mod files;
mod lines;
mod read;
mod renames;
mod size;

pub use size::SizeCache;
