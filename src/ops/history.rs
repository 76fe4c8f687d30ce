//! The timeline of a checkout.

use super::Deck;
use crate::error::Result;
use crate::model::Happening;

/// Oldest first, read as it is consumed.
pub fn history(deck: &Deck) -> Result<impl Iterator<Item = Result<Happening>> + use<>> {
    Ok(deck.store.history()?.map(|happening| Ok(happening?)))
}
