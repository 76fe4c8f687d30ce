//! The records of every checkout: who waits, and what each is working on.

use crate::model::{CheckoutRecords, Head, Reading};
use crate::ops::Checkout;
use crate::repo::Worktree;
use crate::store::Store;

pub fn here(checkout: &Checkout) -> CheckoutRecords {
    records(&checkout.store, false, checkout.repo.head())
}

/// The other working trees, then the checkouts that git has forgotten while a question of theirs is open.
pub fn others(checkout: &Checkout, trees: &[Worktree]) -> Reading<Vec<CheckoutRecords>> {
    let registered = trees.iter().filter(|tree| tree.path != checkout.root());
    let registered = registered.map(|tree| {
        records(
            &checkout.store_of(&tree.path),
            tree.missing,
            checkout.repo.head_of(tree),
        )
    });
    let mut forgotten = Store::with_open_questions(checkout.common())?;
    forgotten
        .retain(|path| path != checkout.root() && !trees.iter().any(|tree| tree.path == *path));
    let forgotten = forgotten.iter().map(|path| {
        records(
            &checkout.store_of(path),
            true,
            Ok(Head {
                branch: None,
                commit: None,
            }),
        )
    });
    Ok(registered.chain(forgotten).collect())
}

pub fn records(store: &Store, gone: bool, head: Reading<Head>) -> CheckoutRecords {
    CheckoutRecords {
        path: store.root().to_owned(),
        gone,
        head,
        task: store.task(),
        questions: store.questions(),
    }
}
