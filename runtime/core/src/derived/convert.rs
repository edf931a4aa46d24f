//! Conversions between what is stored and a user's own types.

use core::fmt::Display;

use crate::error::{Error, Result};

/// The result of a user's conversion.
#[inline(always)]
pub fn converted<T>(result: Result<T, impl Display>, expected: &str) -> Result<T> {
    result.map_err(|error| Error::invalid(expected, format_args!("one that does not: {error}")))
}

/// `value` as a `T`.
#[inline(always)]
pub fn convert<S, T: TryFrom<S, Error: Display>>(value: S, expected: &str) -> Result<T> {
    converted(T::try_from(value), expected)
}

/// Converts each element.
#[cfg(feature = "alloc")]
#[inline]
pub fn convert_each<S, T>(
    elements: impl IntoIterator<Item = S>,
    mut convert: impl FnMut(S) -> Result<T>,
) -> Result<alloc::vec::Vec<T>> {
    let each = |(index, element)| convert(element).map_err(|error| error.in_element(index));
    elements.into_iter().enumerate().map(each).collect()
}

/// The elements as an array, if there are that many.
#[cfg(feature = "alloc")]
pub fn array_from<T, const N: usize>(elements: alloc::vec::Vec<T>) -> Result<[T; N]> {
    let found = elements.len();
    elements
        .try_into()
        .map_err(|_| Error::invalid(format_args!("{N} elements"), found))
}
