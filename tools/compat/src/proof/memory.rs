//! What a proof remembers of the types that it has seen.

use std::collections::{HashMap, HashSet};

use bytespec_front::ir::{EnumId, StructId, ValueSet};

pub(super) type Pair = (StructId, StructId);

#[derive(Default)]
pub(super) struct Visits {
    pub(super) counts: HashMap<Pair, usize>,
    pub(super) open: Vec<Pair>,
    /// The summaries of each pair, each of which covers the ranges of those before it.
    pub(super) history: HashMap<Pair, Vec<Summary>>,
    /// Those that are proved or being proved, with whether they end their region.
    pub(super) summaries: HashSet<(Pair, Summary, bool)>,
}

/// The ranges of the old inputs, and what each new input is.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Summary(pub(super) Vec<ValueSet>, pub(super) Vec<Link>);

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Link {
    SameAs(usize),
    AnyOf(ValueSet),
}

/// What is worked out once for an enum, however many fields have it.
#[derive(Default)]
pub(super) struct Enums {
    /// The values of its variants, by whether it is of the new spec.
    pub(super) named: HashMap<(bool, EnumId), ValueSet>,
    /// The old and new pairs in which no name has another number, and whose other changes are noted.
    pub(super) settled: HashSet<(EnumId, EnumId)>,
}
