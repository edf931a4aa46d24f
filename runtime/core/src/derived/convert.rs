//! Conversions between what is stored and a user's own types.

use core::fmt::Display;

use crate::error::{Error, Result};

/// The result of a user's conversion.
#[inline(always)]
pub fn converted<T>(result: Result<T, impl Display>, expected: &str) -> Result<T> {
    result.map_err(|error| Error::invalid(expected, format_args!("one that does not: {error}")))
}

/// Calls a user's conversion, which tells a closure the type of its argument.
#[inline(always)]
pub fn call<S, R>(conversion: impl FnOnce(S) -> R, value: S) -> R {
    conversion(value)
}

/// What a conversion to `T` may give. `Form` only keeps the impls apart.
#[diagnostic::on_unimplemented(
    message = "this conversion gives a `{Self}`",
    note = "it must give a `{T}`, an `Option` of that, or a `Result` of it whose error is `Display`"
)]
pub trait Outcome<T, Form> {
    /// The value, or an error that says what was `expected`.
    fn settle(self, expected: &str) -> Result<T>;
}

impl<T> Outcome<T, ()> for T {
    #[inline(always)]
    fn settle(self, _: &str) -> Result<T> {
        Ok(self)
    }
}

impl<T> Outcome<T, Option<()>> for Option<T> {
    #[inline(always)]
    fn settle(self, expected: &str) -> Result<T> {
        self.ok_or_else(|| Error::invalid(expected, "one that does not"))
    }
}

impl<T, E: Display> Outcome<T, Result<()>> for Result<T, E> {
    #[inline(always)]
    fn settle(self, expected: &str) -> Result<T> {
        converted(self, expected)
    }
}

/// Bytes, text or elements in a user's container.
#[inline(always)]
pub fn hold<C: TryFrom<S>, S>(stored: S) -> Result<C> {
    C::try_from(stored).map_err(|_| Error::invalid("no more than its container holds", "more"))
}

/// Passes if a container of fixed capacity can take another element.
#[inline(always)]
pub fn has_room(len: usize, capacity: usize) -> Result<()> {
    if len < capacity {
        return Ok(());
    }
    Err(Error::invalid(
        format_args!("at most {capacity} elements"),
        "more",
    ))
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
