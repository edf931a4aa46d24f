//! Samples that wait to be unwound. A hot loop gives the same one again and again, and it is unwound once.

use std::hash::BuildHasher;
use std::ops::Range;

use foldhash::HashMap;

use crate::binary::Code;
use crate::counters::add;
use crate::sample::Sample;

#[derive(Debug, Default)]
pub(super) struct Batch {
    /// For each sample, the number of its callers, their return addresses, and its branches.
    words: Vec<u64>,
    /// The words and the count of each.
    samples: Vec<(Range<usize>, u64)>,
    by_hash: HashMap<u64, usize>,
}

impl Batch {
    /// How many addresses it holds.
    pub(super) fn len(&self) -> usize {
        self.words.len()
    }

    pub(super) fn clear(&mut self) {
        self.words.clear();
        self.samples.clear();
        self.by_hash.clear();
    }

    pub(super) fn add(&mut self, sample: &Sample, code: &Code, bias: u64) {
        let own = |address: u64| address.wrapping_sub(bias);
        // The newest branch tells where the sample is, in the place of the top frame, or of all external
        // frames at the top.
        let external = sample
            .stack
            .iter()
            .take_while(|&&frame| !code.is_instruction(own(frame)));
        let callers = sample
            .stack
            .get(external.count().max(1)..)
            .unwrap_or_default();
        let start = self.words.len();
        self.words.push(callers.len() as u64);
        self.words.extend(callers.iter().map(|&frame| own(frame)));
        let branches = sample.branches.iter();
        self.words
            .extend(branches.flat_map(|branch| [own(branch.from), own(branch.to)]));

        let words = &self.words[start..];
        let hash = self.by_hash.hasher().hash_one(words);
        let index = *self.by_hash.entry(hash).or_insert(self.samples.len());
        match self.samples.get_mut(index) {
            Some((known, count)) if self.words[known.clone()] == *words => {
                add(count, sample.count);
                self.words.truncate(start);
            }
            _ => self.samples.push((start..self.words.len(), sample.count)),
        }
    }

    /// The return addresses, the branches and the count of each sample, as the binary has them.
    pub(super) fn iter(&self) -> impl Iterator<Item = (&[u64], &[[u64; 2]], u64)> {
        self.samples.iter().map(|(range, count)| {
            let words = &self.words[range.clone()];
            let (callers, branches) = words[1..].split_at(words[0] as usize);
            (callers, branches.as_chunks().0, *count)
        })
    }
}
