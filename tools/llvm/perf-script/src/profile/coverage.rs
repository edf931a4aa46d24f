//! How often each instruction ran.

use std::ops::Range;

use crate::binary::Functions;
use crate::counters::Row;

/// Cuts `ranges`, which overlap, into stretches that do not, in order. The rest of each function in which a
/// range starts gets a count of 0, which tells a compiler that it is cold.
pub(super) fn stretches(ranges: &[Row], functions: &Functions) -> Vec<(Range<u64>, u64)> {
    let sampled = functions.holding(ranges.iter().map(|&(first, ..)| first));
    let whole = sampled.iter().flat_map(|function| &function.ranges);
    let all = (whole.map(|range| (range.start, range.end, 0))).chain(
        ranges
            .iter()
            .map(|&(first, last, count)| (first, last.saturating_add(1), count)),
    );
    let mut edges: Vec<(u64, i64, u64)> = all
        .flat_map(|(start, end, count)| [(start, 1, count), (end, -1, count)])
        .collect();
    edges.sort_unstable_by_key(|&(address, ..)| address);

    let (mut open, mut sum, mut stretches) = (0, 0, Vec::new());
    for (&(start, sign, count), &(end, ..)) in edges.iter().zip(edges.iter().skip(1)) {
        open += sign;
        sum += i128::from(sign) * i128::from(count);
        if start < end && open > 0 {
            stretches.push((start..end, u64::try_from(sum).unwrap_or(u64::MAX)));
        }
    }
    stretches
}
