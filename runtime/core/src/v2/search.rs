//! Going through an array in an expression, and comparing values.

use core::fmt::Debug;

use crate::error::{Error, Result};

/// The index of the first element that passes a test, if any does.
#[inline]
pub fn position<T>(
    elements: impl Iterator<Item = T>,
    mut test: impl FnMut(T) -> Result<bool>,
) -> Result<Option<u64>> {
    for (index, element) in (0..).zip(elements) {
        if test(element)? {
            return Ok(Some(index));
        }
    }
    Ok(None)
}

/// The index that a `find` must have found.
#[inline]
pub fn found(index: Option<u64>) -> Result<u64> {
    index.ok_or_else(|| Error::invalid("an element that passes the test of `find`", "none"))
}

/// The sum of a number for each element.
#[inline]
pub fn total<T>(
    mut elements: impl Iterator<Item = T>,
    mut each: impl FnMut(T) -> Result<i128>,
) -> Result<i128> {
    elements.try_fold(0, |sum, element| crate::math::add(sum, each(element)?))
}

/// Whether two sequences are the same, and for how many elements they start alike.
#[inline]
pub fn compare<T: PartialEq>(
    mut left: impl Iterator<Item = T>,
    mut right: impl Iterator<Item = T>,
) -> (bool, usize) {
    let mut alike = 0;
    loop {
        match (left.next(), right.next()) {
            (None, None) => return (true, alike),
            (left, right) if left == right => alike += 1,
            _ => return (false, alike),
        }
    }
}

/// Passes if a pinned field in the finished bytes is what the value has for it.
pub fn pin_agrees(is_same: bool) -> Result<()> {
    crate::math::require(
        is_same,
        "the same value in the bytes that it is pinned to",
        "another",
    )
}

/// Whether two owned values are the same. A NaN is no reason for them to differ.
#[allow(
    clippy::eq_op,
    reason = "only a value that holds a NaN differs from itself"
)]
pub fn is_same<T: PartialEq + Debug>(left: &T, right: &T) -> bool {
    #[cfg(feature = "alloc")]
    if left != left {
        return alloc::format!("{left:?}") == alloc::format!("{right:?}");
    }
    left == right
}
