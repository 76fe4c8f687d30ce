//! Conflicts before they happen, and `land`.

mod merges;
