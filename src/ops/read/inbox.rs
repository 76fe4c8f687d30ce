//! The records of every checkout: who waits, and what each is working on.

use crate::model::{Checkout, Head, Reading};
use crate::ops::Deck;
use crate::repo::Tree;
use crate::store::Store;

pub fn here(deck: &Deck) -> Checkout {
    checkout(&deck.store, false, deck.repo.head())
}

/// The other working trees, then the checkouts that git has forgotten while a question of theirs is open.
pub fn others(deck: &Deck, trees: &[Tree]) -> Reading<Vec<Checkout>> {
    let registered = trees.iter().filter(|tree| tree.path != deck.root());
    let registered = registered.map(|tree| checkout(&deck.store_of(&tree.path), tree.missing, deck.repo.head_of(tree)));
    let mut forgotten = Store::with_open_questions(deck.common())?;
    forgotten.retain(|path| path != deck.root() && !trees.iter().any(|tree| tree.path == *path));
    let forgotten =
        forgotten.iter().map(|path| checkout(&deck.store_of(path), true, Ok(Head { branch: None, commit: None })));
    Ok(registered.chain(forgotten).collect())
}

pub fn checkout(store: &Store, gone: bool, head: Reading<Head>) -> Checkout {
    Checkout { path: store.root().to_owned(), gone, head, task: store.task(), questions: store.questions() }
}
