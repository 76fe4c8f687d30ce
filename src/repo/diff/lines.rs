//! Compares two texts line by line.

use gix::diff::blob::{Algorithm, Diff, InternedInput};

/// How many lines were added and removed.
pub(super) fn count(old: &[u8], new: &[u8]) -> (usize, usize) {
    let (_, diff) = compare(old, new);
    let (added, removed) = (diff.count_additions(), diff.count_removals());
    (added as usize, removed as usize)
}

fn compare<'a>(old: &'a [u8], new: &'a [u8]) -> (InternedInput<&'a [u8]>, Diff) {
    let input = InternedInput::new(old, new);
    let diff = Diff::compute(Algorithm::Myers, &input);
    (input, diff)
}
