//! Counting the values of one field, to tell where those with a spelling are.

use crate::note::Note;
use crate::sequence::{Element, Tally};

/// What has spellings in the field that is being read.
#[derive(Default)]
pub(super) struct Tallies {
    pub(super) values: Tally,
    pub(super) coded: Tally,
    /// The delimiters and fillers in its arrays, as a [`Note`] has them.
    pub(super) ends: Vec<Tally>,
}

impl Tallies {
    pub(super) fn is_plain(&self) -> bool {
        self.values.is_plain() && self.coded.is_plain() && self.ends.iter().all(Tally::is_plain)
    }

    /// Takes the spelling of the field's value or of its coded bytes, if there is just one of either.
    pub(super) fn take_only(&mut self) -> Option<Element> {
        let is_alone = self.values.len() + self.coded.len() == 1;
        is_alone.then(|| self.values.pop().or(self.coded.pop()))?
    }

    /// What makes them forget all from here on.
    pub(super) fn checkpoint(&self) -> impl FnOnce(&mut Self) + use<> {
        let (values, coded) = (self.values.checkpoint(), self.coded.checkpoint());
        let ends = Vec::from_iter(self.ends.iter().map(Tally::checkpoint));
        move |this| {
            values(&mut this.values);
            coded(&mut this.coded);
            this.ends.truncate(ends.len());
            for (undo, tally) in ends.into_iter().zip(&mut this.ends) {
                undo(tally);
            }
        }
    }

    /// Those for reading the same field again.
    pub(super) fn again(&self) -> Self {
        Self {
            values: self.values.again(),
            coded: self.coded.again(),
            ends: self.ends.iter().map(Tally::again).collect(),
        }
    }

    /// Puts the spellings in the field's note, after the second reading.
    pub(super) fn finish(self, note: &mut Note) {
        if note.bytes.is_none() {
            (note.elements, note.coded) = (self.values.finish(), self.coded.finish());
        }
        if !self.ends.iter().all(Tally::is_plain) {
            note.ends = self.ends.into_iter().map(Tally::finish).collect();
        }
    }
}
