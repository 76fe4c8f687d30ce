//! Values that are kept for as long as they are asked for.

use std::hash::Hash;

use foldhash::HashMap;

use crate::model::Reading;

/// Each time that `ROUND` values have been added, it drops those that nobody asked for meanwhile.
pub struct Remembered<K, V, const ROUND: usize> {
    /// Each value, and whether it was asked for in this round.
    values: HashMap<K, (V, bool)>,
    added: usize,
}

impl<K, V, const ROUND: usize> Default for Remembered<K, V, ROUND> {
    fn default() -> Self {
        let values = HashMap::default();
        Self { values, added: 0 }
    }
}

impl<K: Eq + Hash, V: Clone, const ROUND: usize> Remembered<K, V, ROUND> {
    pub fn get(&mut self, key: K, work_out: impl FnOnce() -> Reading<V>) -> Reading<V> {
        if let Some(value) = self.known(&key) {
            return Ok(value);
        }
        let value = work_out()?;
        self.remember(key, value.clone());
        Ok(value)
    }

    pub fn known(&mut self, key: &K) -> Option<V> {
        let (value, used) = self.values.get_mut(key)?;
        *used = true;
        Some(value.clone())
    }

    pub fn remember(&mut self, key: K, value: V) {
        if self.added == ROUND {
            self.values.retain(|_, (_, used)| std::mem::take(used));
            self.added = 0;
        }
        self.added += 1;
        self.values.insert(key, (value, true));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_asked_for_stays_and_the_rest_does_not_pile_up() {
        let mut memory = Remembered::<u32, u32, 4>::default();
        for key in 0..100 {
            memory.remember(key, key * 2);
            assert_eq!(memory.known(&0), Some(0));
            assert!(memory.values.len() <= 9);
        }
        assert_eq!((memory.known(&1), memory.known(&99)), (None, Some(198)));
    }
}
