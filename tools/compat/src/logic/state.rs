//! The terms, and what is assumed of them.

use std::collections::HashMap;

use bytespec_front::ir::ValueSet;

use super::terms::{Term, Terms};

/// What is assumed, in a form that can be taken back.
#[derive(Default)]
pub(crate) struct Facts {
    pub(super) values: HashMap<Term, ValueSet>,
    /// Each change to `values`, with what it replaced.
    pub(super) trail: Vec<(Term, Option<ValueSet>)>,
}

pub(crate) struct Logic {
    pub(crate) terms: Terms,
    pub(crate) facts: Facts,
    pub(super) cases: usize,
    pub(super) max_cases: usize,
}

impl Logic {
    pub(super) fn known(&self, term: Term) -> &ValueSet {
        self.facts
            .values
            .get(&term)
            .unwrap_or(self.terms.domain(term))
    }
}
