//! A program is sampled at the same places again and again, and their text is quicker to compare than to
//! parse.

use std::hash::{BuildHasher, Hash};

use foldhash::fast::FixedState;

const SLOTS: usize = 1 << 12;

/// A table of fixed size, in which a key takes the place of any other with the same hash.
#[derive(Debug)]
pub(super) struct Memo<K, V>(Box<[(K, V); SLOTS]>);

impl<K: Copy + Eq + Hash, V: Copy> Memo<K, V> {
    /// A table that knows one pair, and so needs no mark for a vacant slot.
    pub(super) fn new(key: K, value: V) -> Self {
        let slots = vec![(key, value); SLOTS].try_into().ok();
        Self(slots.expect("the lengths are equal"))
    }

    #[inline]
    pub(super) fn get(&self, key: K) -> Option<V> {
        let (known, value) = &self.0[Self::slot(key)];
        (*known == key).then_some(*value)
    }

    pub(super) fn insert(&mut self, key: K, value: V) {
        self.0[Self::slot(key)] = (key, value);
    }

    #[inline]
    fn slot(key: K) -> usize {
        FixedState::default().hash_one(key) as usize % SLOTS
    }
}
