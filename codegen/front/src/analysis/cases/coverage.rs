//! How the arms of a `match` cover its tag.

use crate::analysis::number::Number;
use crate::ir::{Arm, Interval, Match, ValueSet};

/// How the arms of the current member's `match` cover its tag, over the cases so far.
pub(super) struct Coverage<'a> {
    pub(super) choice: &'a Match,
    /// For each arm, the tags that its pattern has and no earlier one has.
    pub(super) selectors: Vec<Option<Number>>,
    /// The tags that no pattern has.
    pub(super) uncovered: Option<Number>,
    pub(super) tags: Option<Number>,
    pub(super) missed: Option<Number>,
}

impl<'a> Coverage<'a> {
    pub(super) fn new(choice: &'a Match) -> Self {
        let mut left = ValueSet::from(Interval::ALL);
        let select = |arm: &Arm| {
            let taken = match &arm.pattern {
                Some(pattern) => pattern.intersection(&left),
                None => left.clone(),
            };
            left = left.difference(&taken);
            Number::of_set(&taken)
        };
        Self {
            choice,
            selectors: choice.arms.iter().map(select).collect(),
            uncovered: Number::of_set(&left),
            tags: None,
            missed: None,
        }
    }
}
