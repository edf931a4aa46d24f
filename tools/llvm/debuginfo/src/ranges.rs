//! Maps from addresses, made of ranges that may overlap.

use std::collections::BTreeSet;
use std::ops::Range;

/// Each value holds from its address up to the next.
#[derive(Debug)]
pub(crate) struct RangeMap(Vec<(u64, Option<usize>)>);

impl RangeMap {
    /// Where ranges overlap, the one that starts last holds, and of those the last that is given.
    pub(crate) fn innermost(ranges: Vec<(Range<u64>, usize)>) -> Self {
        Self::sweep(
            ranges,
            |start, value| (start, value),
            |open, _| open.last().map(|&(_, value)| value),
        )
    }

    /// Where ranges overlap, a value holds for as long as it can, and the least one takes over. So LLVM
    /// chooses among the units that describe one inline function.
    pub(crate) fn lasting(ranges: Vec<(Range<u64>, usize)>) -> Self {
        Self::sweep(
            ranges,
            |start, value| (value, start),
            |open, last| {
                let mut same = last
                    .into_iter()
                    .flat_map(|last| open.range((last, 0)..=(last, u64::MAX)));
                same.next().or(open.first()).map(|&(value, _)| value)
            },
        )
    }

    /// `choose` gets the keys of the ranges that hold an address, and the value just before it.
    fn sweep<K: Copy + Ord>(
        ranges: Vec<(Range<u64>, usize)>,
        key: impl Fn(u64, usize) -> K,
        choose: impl Fn(&BTreeSet<K>, Option<usize>) -> Option<usize>,
    ) -> Self {
        let mut edges = Vec::with_capacity(2 * ranges.len());
        for (range, value) in ranges.into_iter().filter(|(range, _)| !range.is_empty()) {
            let key = key(range.start, value);
            edges.extend([(range.start, true, key), (range.end, false, key)]);
        }
        edges.sort_by_key(|&(address, ..)| address);
        let (mut open, mut last, mut map) = (BTreeSet::new(), None, Vec::new());
        for edges in edges.chunk_by(|a, b| a.0 == b.0) {
            for &(_, opens, key) in edges {
                if opens {
                    open.insert(key);
                } else {
                    open.remove(&key);
                }
            }
            last = choose(&open, last);
            map.push((edges[0].0, last));
        }
        Self(map)
    }

    pub(crate) fn get(&self, address: u64) -> Option<usize> {
        let after = self.0.partition_point(|&(start, _)| start <= address);
        self.0[..after].last()?.1
    }
}

#[cfg(test)]
mod tests {
    use super::RangeMap;

    fn values(map: &RangeMap) -> String {
        let digit = |address| {
            map.get(address)
                .map_or("-".into(), |value| value.to_string())
        };
        (0..10).map(digit).collect()
    }

    #[test]
    fn an_inner_range_interrupts_the_outer() {
        let ranges = vec![(1..9, 0), (1..3, 1), (4..7, 2), (5..6, 3), (8..8, 4)];
        assert_eq!(values(&RangeMap::innermost(ranges)), "-11023200-");
    }

    #[test]
    fn a_value_lasts_into_a_range_that_it_shares() {
        let ranges = vec![(3..5, 0), (7..9, 0), (1..3, 1), (3..5, 1), (7..9, 1)];
        assert_eq!(values(&RangeMap::lasting(ranges)), "-1111--00-");
    }
}
