//! Maps and sets that keep their order.

pub(super) type IndexMap<K, V> = indexmap::IndexMap<K, V, foldhash::fast::RandomState>;

pub(super) type IndexSet<T> = indexmap::IndexSet<T, foldhash::fast::RandomState>;

pub(super) fn extend_distinct<T: Eq + std::hash::Hash>(known: &mut Vec<T>, more: Vec<T>) {
    let all: IndexSet<T> = known.drain(..).chain(more).collect();
    known.extend(all);
}
