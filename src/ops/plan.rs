//! The shape that removing and landing share: plan, show it, read again, and only then act.

use super::Checkout;
use crate::error::{Error, Result};

/// What an action would do, as one look at the repository found it.
pub trait Plan: Sized {
    /// Each reason that refuses it for good.
    fn hazards(&self) -> &[String];

    /// What refuses it until the person says yes a second time.
    fn objection(&self) -> Option<Error>;

    fn read_again(&self, checkout: &Checkout) -> Result<Self>;

    /// How it now goes beyond what the person was shown.
    fn change_since(&self, shown: &Self) -> Option<String>;

    /// Refuses a plan that cannot be carried out with this much consent.
    fn check(&self, consent: Consent) -> Result<()> {
        let objection = self.objection().filter(|_| consent == Consent::Plain);
        if self.hazards().is_empty() {
            return objection.map_or(Ok(()), Err);
        }
        let refusal = Error::conflict(self.hazards().join("; "));
        Err(refusal.hint("nothing can force it; settle that first"))
    }

    /// The plan as it is at this moment, provided that the yes to `self` still covers it.
    fn confirm(&self, checkout: &Checkout, consent: Consent) -> Result<Self> {
        let now = self.read_again(checkout)?;
        now.check(consent)?;
        match now.change_since(self) {
            Some(change) => Err(Error::conflict(change).hint("look at it again")),
            None => Ok(now),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Consent {
    Plain,
    /// The second yes: `--with-ignored`, or `--anyway`.
    DespiteObjection,
}

impl Consent {
    pub fn from_flag(despite_objection: bool) -> Self {
        if despite_objection {
            Self::DespiteObjection
        } else {
            Self::Plain
        }
    }
}
