//! Functions and their inlined copies, as a forest.

use bytespec_sampleprof::{Location, Name};
use foldhash::fast::RandomState;
use indexmap::IndexSet;

/// A function's own code, or one inlined copy of it. A copy has a higher index than its caller.
pub(crate) type CopyId = u32;

/// A place in a copy.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Spot {
    pub(crate) copy: CopyId,
    pub(crate) location: Location,
}

/// Copies are the same if their names and their calls are.
#[derive(Debug, Default)]
pub(crate) struct Copies(IndexSet<(Option<Spot>, Name), RandomState>);

impl Copies {
    /// The copy of a function that was inlined at `call`, or with no call the function itself.
    pub(crate) fn add(&mut self, call: Option<Spot>, name: Name) -> CopyId {
        self.0.insert_full((call, name)).0 as CopyId
    }

    pub(crate) fn len(&self) -> usize {
        self.0.len()
    }

    pub(crate) fn call(&self, copy: CopyId) -> Option<Spot> {
        self.0[copy as usize].0
    }

    pub(crate) fn name(&self, copy: CopyId) -> &Name {
        &self.0[copy as usize].1
    }

    /// `spot` and the calls around it, from the innermost.
    pub(crate) fn chain(&self, spot: Option<Spot>) -> impl Iterator<Item = Spot> {
        std::iter::successors(spot, |spot| self.call(spot.copy))
    }
}
