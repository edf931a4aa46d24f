//! How the arms of a `match` cover its tag.

use crate::analysis::number::Number;
use crate::ir::Match;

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
        let (selectors, left) = choice.selectors();
        Self {
            choice,
            selectors: selectors.iter().map(Number::of_set).collect(),
            uncovered: Number::of_set(&left),
            tags: None,
            missed: None,
        }
    }
}
