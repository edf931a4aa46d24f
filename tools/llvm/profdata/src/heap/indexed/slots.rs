//! Sorting entries into the slots of a hash table.

const FIRST_SIZE: usize = 64;

/// The entries of each slot, for distinct keys.
///
/// LLVM lists records in the order of their table. So this grows and shrinks a table just as its
/// writer does, where a new entry goes first in its slot.
pub(super) fn fill<T>(entries: impl Iterator<Item = (u64, T)>) -> Vec<Vec<T>> {
    let (mut slots, mut count) = (resized(Vec::new(), FIRST_SIZE), 0);
    for entry in entries {
        count += 1;
        let size = slots.len();
        if 4 * count >= 3 * size {
            slots = resized(slots, 2 * size);
        }
        insert(&mut slots, entry);
    }
    let size = crate::slots::slots_for(count);
    if size != slots.len() {
        slots = resized(slots, size);
    }
    let values = |slot: Vec<(u64, T)>| slot.into_iter().rev().map(|entry| entry.1).collect();
    slots.into_iter().map(values).collect()
}

/// Each slot has its entries from the last to the first.
type Slots<T> = Vec<Vec<(u64, T)>>;

fn resized<T>(old: Slots<T>, size: usize) -> Slots<T> {
    let mut slots = Vec::new();
    slots.resize_with(size, Vec::new);
    for entry in old.into_iter().flat_map(|slot| slot.into_iter().rev()) {
        insert(&mut slots, entry);
    }
    slots
}

fn insert<T>(slots: &mut Slots<T>, entry: (u64, T)) {
    let slot = crate::slots::slot_of(entry.0, slots.len());
    slots[slot].push(entry);
}
