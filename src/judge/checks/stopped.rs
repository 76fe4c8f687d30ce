//! While a merge, a rebase or the like has stopped, the work is neither committed, pushed nor landed.

use crate::judge::Verdict;
use crate::model::{Operation, OperationKind};
use crate::text::count;

pub(super) fn verdict(Operation { kind, conflicts }: Operation) -> Verdict {
    if kind == OperationKind::Bisect {
        return Verdict::queued("a bisection is under way", "git bisect reset");
    }
    let (stopped, ways_out) = (
        format!("a {} has stopped", kind.noun()),
        format!("git {kind} --continue; or git {kind} --abort"),
    );
    if conflicts == 0 {
        let next = format!("see that no conflict marker is left, then {ways_out}");
        return Verdict::queued(stopped, next);
    }
    Verdict::queued(
        format!("{stopped} with {}", count(conflicts, "conflict")),
        format!("resolve each conflict and stage that file, then {ways_out}"),
    )
}
