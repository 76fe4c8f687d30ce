//! The diff, the size of a change and the review screen.

mod histories;
mod patch;
mod size;
