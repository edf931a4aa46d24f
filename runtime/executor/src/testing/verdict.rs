//! The outcome of a comparison.

use std::fmt::Debug;

/// What was expected and did not hold.
pub(super) type Verdict = Result<(), String>;

pub(super) fn same<V: PartialEq + Debug>(what: &str, expected: &V, found: &V) -> Verdict {
    if expected == found {
        return Ok(());
    }
    Err(format!(
        "{what} differs\n  expected: {expected:?}\n  found:    {found:?}"
    ))
}
