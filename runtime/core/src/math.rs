//! What expressions and checks compile to when they can fail.
//!
//! The errors have no offset yet: the field that they pass through adds it.

use core::fmt::Display;
use core::ops::RangeInclusive;

use crate::error::{Error, Result};

#[cold]
fn overflow(a: i128, operator: &str, b: i128) -> Error {
    let expected = if b == 0 {
        "a divisor that is not zero"
    } else {
        "arithmetic without overflow"
    };
    Error::invalid(expected, format_args!("{a} {operator} {b}"))
}

macro_rules! checked {
    ($($name:ident $symbol:literal |$a:ident, $b:ident| $result:expr;)*) => {$(
        #[doc = concat!("`a ", $symbol, " b`, or an error.")]
        #[inline]
        pub fn $name($a: i128, $b: i128) -> Result<i128> {
            $result.ok_or_else(|| overflow($a, $symbol, $b))
        }
    )*};
}

#[inline]
fn shift(bits: i128) -> Option<u32> {
    u32::try_from(bits).ok().filter(|&bits| bits <= 126)
}

checked! {
    add "+" |a, b| a.checked_add(b);
    sub "-" |a, b| a.checked_sub(b);
    mul "*" |a, b| a.checked_mul(b);
    div "/" |a, b| a.checked_div(b);
    rem "%" |a, b| a.checked_rem(b);
    shl "<<" |a, b| shift(b).and_then(|bits| a.checked_mul(1 << bits));
    shr ">>" |a, b| shift(b).map(|bits| a >> bits);
    round_up "rounded up to" |a, b| (a >= 0 && b >= 1).then(|| a.checked_add((b - a % b) % b)).flatten();
}

/// A count, a size or an offset.
#[inline]
pub fn size(value: i128) -> Result<u64> {
    u64::try_from(value)
        .map_err(|_| Error::invalid("a count, size or offset from 0 to 2^64 - 1", value))
}

/// The number of zeros from `used` bytes up to a multiple of `to`.
#[inline(always)]
pub fn padding(used: usize, to: u64) -> Result<u64> {
    let used = used as u64;
    match to {
        0 => Err(Error::invalid("an alignment of at least 1", 0)),
        _ if to.is_power_of_two() => Ok(used.wrapping_neg() & (to - 1)),
        _ => Ok((to - used % to) % to),
    }
}

/// `value` as a `T`, if it is from `min` to `max`.
#[inline]
pub fn fit<T: TryFrom<i128>>(value: i128, min: i128, max: i128) -> Result<T> {
    let fitted = T::try_from(value)
        .ok()
        .filter(|_| min <= value && value <= max);
    fitted.ok_or_else(|| does_not_fit(value, min, max))
}

#[cold]
fn does_not_fit(value: i128, min: i128, max: i128) -> Error {
    Error::invalid(format_args!("a value from {min} to {max}"), value)
}

/// The element at `index`, which `get` looks up.
#[inline]
pub fn index<T>(index: i128, get: impl FnOnce(usize) -> Option<T>) -> Result<T> {
    let element = usize::try_from(index).ok().and_then(get);
    element.ok_or_else(|| Error::invalid("an index inside the array", index))
}

/// The value of an optional field that an expression names.
#[inline]
pub fn present<T>(value: Option<T>, name: &str) -> Result<T> {
    value.ok_or_else(|| Error::invalid(format_args!("a value for `{name}`"), "none"))
}

/// The number that up to 8 bytes spell, most significant first.
#[inline]
pub fn big_endian(bytes: &[u8]) -> u64 {
    bytes
        .iter()
        .fold(0, |number, &byte| number << 8 | u64::from(byte))
}

/// Passes if `test` holds, else says that the data is invalid.
#[inline(always)]
pub fn require(test: bool, expected: &str, found: impl Display) -> Result<()> {
    if test {
        Ok(())
    } else {
        Err(Error::invalid(expected, found))
    }
}

/// Passes if `test` holds, else says that the data is unsupported.
#[inline(always)]
pub fn support(test: bool, expected: &str, found: impl Display) -> Result<()> {
    if test {
        Ok(())
    } else {
        Err(Error::unsupported(expected, found))
    }
}

/// Passes if a constant or computed field has its value.
#[inline(always)]
pub fn same<T: PartialEq + Display>(expected: T, found: T) -> Result<()> {
    if expected == found {
        Ok(())
    } else {
        Err(Error::invalid(expected, found))
    }
}

/// Passes if the bytes are this magic.
#[inline(always)]
pub fn magic(expected: &[u8], found: &[u8]) -> Result<()> {
    if expected == found {
        Ok(())
    } else {
        Err(wrong_magic(expected, found))
    }
}

#[cold]
fn wrong_magic(expected: &[u8], found: &[u8]) -> Error {
    let (expected, found) = (expected.escape_ascii(), found.escape_ascii());
    Error::invalid(
        format_args!("b\"{expected}\""),
        format_args!("b\"{found}\""),
    )
}

/// Passes if the `what` that the data has, such as its count, is the one that the spec computes.
#[inline(always)]
pub fn agrees<T: PartialEq + Display>(what: &str, stated: T, found: T) -> Result<()> {
    if stated == found {
        Ok(())
    } else {
        Err(disagrees(what, &stated, &found))
    }
}

#[cold]
fn disagrees(what: &str, stated: &dyn Display, found: &dyn Display) -> Error {
    Error::invalid(format_args!("the {what} {stated}"), found)
}

/// Passes if a field has a value exactly when its condition holds.
#[inline]
pub fn presence(condition: bool, has_value: bool) -> Result<()> {
    match (condition, has_value) {
        (true, false) => Err(Error::invalid("a value, since its condition holds", "none")),
        (false, true) => Err(Error::invalid(
            "no value, since its condition is false",
            "one",
        )),
        _ => Ok(()),
    }
}

/// Passes if a value has the arm that its tag selects.
#[inline]
pub fn arm(selected: &str, found: &str) -> Result<()> {
    if selected == found {
        return Ok(());
    }
    Err(Error::invalid(
        format_args!("`{selected}`, which the tag selects"),
        format_args!("`{found}`"),
    ))
}

/// The error for a tag that selects no arm.
#[cold]
pub fn no_arm(tag: impl Display) -> Error {
    Error::invalid("a tag that selects an arm", tag)
}

/// Passes if the value has the arm `name`, which its tag selects.
#[inline]
pub fn selects(has_arm: bool, name: &str) -> Result<()> {
    if has_arm {
        return Ok(());
    }
    Err(Error::invalid(
        format_args!("`{name}`, which the tag selects"),
        "another arm",
    ))
}

/// Passes if a field's condition holds or the field has its default.
#[inline]
pub fn defaulted(is_consistent: bool) -> Result<()> {
    require(
        is_consistent,
        "its default, since its condition is false",
        "another value",
    )
}

/// Passes if the last element, and no other, passes the test after `until`.
#[inline]
pub fn ends_at_sentinel<T>(elements: &[T], mut test: impl FnMut(&T) -> Result<bool>) -> Result<()> {
    let expected = "a sentinel as the last element";
    for (index, element) in elements.iter().enumerate() {
        if test(element)? {
            return require(
                index + 1 == elements.len(),
                expected,
                format_args!("one at index {index}"),
            );
        }
    }
    Err(Error::invalid(expected, "none"))
}

/// An argument as a `T`, if it passes the `test` of its parameter.
#[inline(always)]
pub fn argument<T: TryFrom<i128>>(
    value: i128,
    test: impl FnOnce(i128) -> bool,
    expected: &str,
) -> Result<T> {
    T::try_from(value)
        .ok()
        .filter(|_| test(value))
        .ok_or_else(|| Error::invalid(expected, value))
}

/// `sum(numbers)`
#[inline]
pub fn sum<T: Into<i128>>(mut numbers: impl Iterator<Item = T>) -> Result<i128> {
    numbers.try_fold(0, |total, number| add(total, number.into()))
}

/// `any(numbers)`
#[inline]
pub fn any<T: Into<i128>>(mut numbers: impl Iterator<Item = T>) -> bool {
    numbers.any(|number| number.into() != 0)
}

/// `mask(elements in pattern)`
#[inline]
pub fn mask<T>(elements: impl Iterator<Item = T>, test: impl Fn(T) -> bool) -> Result<u64> {
    elements.zip(0..).try_fold(0, |mask, (element, index)| {
        let bit = u64::from(test(element)).checked_shl(index);
        bit.map(|bit| mask | bit)
            .ok_or_else(|| Error::invalid("at most 64 elements for a `mask`", "more"))
    })
}

/// The number of bytes from a struct's start to a position in it.
#[inline(always)]
pub fn distance(start: usize, position: usize) -> u64 {
    position.saturating_sub(start) as u64
}

/// Runs `body`, so that a `?` in it stops there.
#[inline(always)]
pub fn attempt<T>(body: impl FnOnce() -> Result<T>) -> Result<T> {
    body()
}

/// `value` as a `T`, which is one of Rust's integers.
#[inline(always)]
pub fn narrow<T: TryFrom<i128>>(value: impl Into<i128>) -> Result<T> {
    let value = value.into();
    T::try_from(value).map_err(|_| {
        let is_signed = T::try_from(-1).is_ok();
        let max = u128::MAX >> (128 - 8 * size_of::<T>() + usize::from(is_signed));
        let max = i128::try_from(max).unwrap_or(i128::MAX);
        does_not_fit(value, if is_signed { !max } else { 0 }, max)
    })
}

/// `value` as a `T`, if it is among the values of the parameter `name`.
#[inline(always)]
pub fn among<T: TryFrom<i128>>(
    value: impl Into<i128>,
    values: &[RangeInclusive<i128>],
    name: &str,
) -> Result<T> {
    let value = value.into();
    let allowed = T::try_from(value)
        .ok()
        .filter(|_| values.iter().any(|range| range.contains(&value)));
    allowed.ok_or_else(|| not_among(value, values, name))
}

#[cold]
fn not_among(value: i128, values: &[RangeInclusive<i128>], name: &str) -> Error {
    struct Pattern<'a>(&'a [RangeInclusive<i128>]);

    impl Display for Pattern<'_> {
        fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
            for (index, range) in self.0.iter().enumerate() {
                write!(
                    f,
                    "{}{}",
                    if index == 0 { "" } else { " | " },
                    range.start()
                )?;
                if range.start() != range.end() {
                    write!(f, "..={}", range.end())?;
                }
            }
            Ok(())
        }
    }

    Error::invalid(format_args!("{name} in {}", Pattern(values)), value)
}
