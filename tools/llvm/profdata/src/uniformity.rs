//! Whether the lanes of a GPU enter a function's blocks together, which LLVM 23 records.

/// What is known of each counted block of a function. It is empty for code that ran on a CPU.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Uniformity(Box<[Block]>);

/// A raw profile counts, and an indexed one has only the verdict.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Block {
    entries: u64,
    /// The entries in which all lanes were active.
    uniform_entries: u64,
    was_divergent: bool,
}

impl Uniformity {
    /// From how often each block was entered, and how often by all lanes.
    pub(crate) fn from_counts(counts: impl Iterator<Item = (u64, u64)>) -> Self {
        let block = |(entries, uniform_entries)| Block {
            entries,
            uniform_entries,
            was_divergent: false,
        };
        Self(counts.map(block).collect())
    }

    /// From a bit for each block, which is set if it is uniform, as is a block that has none.
    pub(crate) fn from_bits(bits: &[u8], blocks: usize) -> Self {
        let block = |index: usize| Block {
            was_divergent: bits
                .get(index / 8)
                .is_some_and(|byte| byte >> (index % 8) & 1 == 0),
            ..Block::default()
        };
        Self(
            (0..if bits.is_empty() { 0 } else { blocks })
                .map(block)
                .collect(),
        )
    }

    pub(crate) fn to_bits(&self) -> Vec<u8> {
        let mut bits = vec![u8::MAX; self.0.len().div_ceil(8)];
        for (index, is_uniform) in self.verdicts().enumerate() {
            bits[index / 8] ^= u8::from(!is_uniform) << (index % 8);
        }
        bits
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether each block is uniform: all lanes were active in nine entries of ten.
    pub(crate) fn verdicts(&self) -> impl Iterator<Item = bool> {
        self.0.iter().map(|block| {
            !block.was_divergent
                && 10 * u128::from(block.uniform_entries) >= 9 * u128::from(block.entries)
        })
    }

    pub(crate) fn add(&mut self, other: &Self, weight: u64) {
        if self.is_empty() {
            self.0 = vec![Block::default(); other.0.len()].into();
        }
        let add = |sum: u64, count: u64| sum.saturating_add(count.saturating_mul(weight));
        for (sum, block) in self.0.iter_mut().zip(&other.0) {
            sum.entries = add(sum.entries, block.entries);
            sum.uniform_entries = add(sum.uniform_entries, block.uniform_entries);
            sum.was_divergent |= block.was_divergent;
        }
    }
}
