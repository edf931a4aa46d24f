//! One way through a struct's members, and how a set of them is split and kept small.

use super::facts::Facts;
use super::size::Size;
use super::term::{TermId, Terms};
use crate::analysis::number::Number;
use crate::ir::MemberId;

/// More cases than this are merged, which loses precision and never soundness.
const MAX_CASES: usize = 96;
/// A case with more facts than this drops those that no later member can use.
const TIDY_FACTS: usize = 24;
/// A case never keeps more facts than this.
const MAX_FACTS: usize = 128;
/// One split makes at most this many cases.
const MAX_SPLIT: usize = 48;

#[derive(Clone, Debug)]
pub(super) struct Case {
    pub(super) facts: Facts,
    /// Bytes from the struct's start.
    pub(super) position: Size,
    /// The bits after those, from 0 to 7.
    pub(super) phase: Size,
    /// The position after the last field.
    pub(super) used: Number,
    /// The open-ended member that took the rest of the region, if one did.
    pub(super) open_end: Option<MemberId>,
}

impl Case {
    pub(super) fn start() -> Self {
        Self {
            facts: Facts::default(),
            position: Size::exact(0),
            phase: Size::exact(0),
            used: Number::exact(0),
            open_end: None,
        }
    }

    fn with_each(&self, alternatives: Vec<Facts>) -> Vec<Self> {
        let with = |facts| Self {
            facts,
            position: self.position.clone(),
            phase: self.phase.clone(),
            used: self.used.clone(),
            open_end: self.open_end,
        };
        alternatives.into_iter().map(with).collect()
    }

    /// The cases in which a term is one of `wanted`.
    pub(super) fn restrict(&self, terms: &Terms, id: TermId, wanted: &Number) -> Vec<Self> {
        self.with_each(self.facts.restrict(terms, id, wanted))
    }

    /// The cases in which a test has this outcome.
    pub(super) fn assume(&self, terms: &Terms, test: TermId, outcome: bool) -> Vec<Self> {
        self.with_each(self.facts.assume(terms, test, outcome))
    }

    /// Where it is, or `None` if the case turns out to be impossible.
    pub(super) fn offset(&self, terms: &Terms) -> Option<Number> {
        self.position.resolve(terms, &self.facts)
    }

    /// One case for each value of the few-valued terms that these depend on.
    pub(super) fn split(self, terms: &Terms, ids: &[TermId]) -> Vec<Self> {
        let (mut done, mut pending) = (Vec::new(), vec![self]);
        let mut room = MAX_SPLIT;
        while let Some(case) = pending.pop() {
            match ids.iter().find_map(|&id| case.facts.undecided(terms, id)) {
                Some((id, values)) if values.len() <= room => {
                    room -= values.len() - 1;
                    for &value in values.iter().rev() {
                        pending.extend(case.restrict(terms, id, &Number::exact(value)));
                    }
                }
                _ => done.push(case),
            }
        }
        done
    }

    fn join(self, other: &Self) -> Self {
        Self {
            facts: self.facts.join(&other.facts),
            position: self.position.join(&other.position),
            phase: self.phase.join(&other.phase),
            used: self.used.join(&other.used),
            open_end: self.open_end.or(other.open_end),
        }
    }
}

/// Bounds the number and the size of the cases that go on to the member at `next`.
///
/// Cases that differ only in what no later member asks about are merged first, then those that differ
/// in the latest terms. So versions and parameters, which come first, stay apart the longest.
pub(super) fn compact(mut cases: Vec<Case>, terms: &Terms, next: usize) -> Vec<Case> {
    let is_crowded = cases.len() > MAX_CASES;
    for Case { facts, .. } in &mut cases {
        if is_crowded || facts.0.len() > TIDY_FACTS {
            facts.0.retain(|&id, _| terms[id].last_use >= Some(next));
        }
        while facts.0.len() > MAX_FACTS {
            facts.0.pop_last();
        }
    }
    if !is_crowded {
        return cases;
    }
    cases.sort_by(|a, b| a.facts.0.cmp(&b.facts.0));
    let likeness = |pair: &[Case]| {
        let (a, b) = (&pair[0].facts.0, &pair[1].facts.0);
        let shared = a.iter().zip(b).take_while(|(a, b)| a == b).count();
        if a == b { usize::MAX } else { shared }
    };
    let likenesses: Vec<usize> = cases.windows(2).map(likeness).collect();
    let mut ranked = likenesses.clone();
    let threshold = *ranked.select_nth_unstable(MAX_CASES - 1).1;
    let mut merged: Vec<Case> = Vec::new();
    for (index, case) in cases.into_iter().enumerate() {
        let previous = merged.pop_if(|_| likenesses[index - 1] >= threshold);
        merged.push(match previous {
            Some(previous) => previous.join(&case),
            None => case,
        });
    }
    merged
}
