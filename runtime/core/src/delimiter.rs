//! Bytes that end a region.

use core::fmt;
use core::ops::RangeInclusive;

use crate::text::Encoding;

/// What becomes of a delimiter.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    /// It is consumed, and is no part of the region.
    Terminated,
    /// It is left for whatever comes next.
    Before,
    /// It is the last part of the region.
    Through,
}

/// The byte strings from one to another of the same length, in the order of a dictionary.
type Choice<B> = RangeInclusive<B>;

/// A choice of these bytes alone.
pub const fn exactly(bytes: &'static [u8]) -> RangeInclusive<&'static [u8]> {
    bytes..=bytes
}

/// A choice of the byte strings from `first` to `last`. A writer writes the former.
pub const fn between(first: &'static [u8], last: &'static [u8]) -> RangeInclusive<&'static [u8]> {
    first..=last
}

/// What ends a region: the earliest occurrence of a choice, and of those at one place the first.
#[derive(Debug)]
pub struct Delimiter<'d, B = &'static [u8]> {
    choices: &'d [Choice<B>],
    pub(crate) ending: Ending,
    pub(crate) may_be_missing: bool,
    encoding: Encoding,
}

impl<'d, B: AsRef<[u8]>> Delimiter<'d, B> {
    /// One that must be there, and may start at any byte.
    #[inline]
    pub fn new(ending: Ending, choices: &'d [Choice<B>]) -> Self {
        Self {
            choices,
            ending,
            may_be_missing: false,
            encoding: Encoding::Latin1,
        }
    }

    /// Lets the end of the enclosing region stand in for it.
    #[inline]
    #[must_use]
    pub fn or_end(self) -> Self {
        Self {
            may_be_missing: true,
            ..self
        }
    }

    /// Makes each byte of a choice a code unit of this encoding, and finds it only between characters.
    #[inline]
    #[must_use]
    pub fn in_text(self, encoding: Encoding) -> Self {
        Self { encoding, ..self }
    }

    /// Where it is first in `bytes`, and its size.
    #[inline]
    pub(crate) fn find(&self, bytes: &[u8]) -> Option<(usize, usize)> {
        let mut start = 0;
        if !self.encoding.is_bytewise() {
            while start < bytes.len() {
                if let Some(size) = self.size_at(&bytes[start..]) {
                    return Some((start, size));
                }
                start += self.encoding.first_size(&bytes[start..]);
            }
            return None;
        }
        let leads = |side: fn(&Choice<B>) -> &B| {
            (self.choices.iter()).filter_map(move |choice| side(choice).as_ref().first().copied())
        };
        let leads = leads(Choice::start).min()?..=leads(Choice::end).max()?;
        loop {
            start += bytes[start..]
                .iter()
                .position(|byte| leads.contains(byte))?;
            if let Some(size) = self.size_at(&bytes[start..]) {
                return Some((start, size));
            }
            start += 1;
        }
    }

    /// Its size, if `bytes` start with it.
    #[inline]
    fn size_at(&self, bytes: &[u8]) -> Option<usize> {
        self.choices.iter().find_map(|choice| {
            let (first, last) = (choice.start(), choice.end());
            let size = first.as_ref().len() * self.encoding.unit_size();
            let found = self.encoding.units(bytes.get(..size)?);
            let (first, last) = (first.as_ref().iter(), last.as_ref().iter());
            let is_inside = found.clone().ge(first.map(|&byte| u16::from(byte)))
                && found.le(last.map(|&byte| u16::from(byte)));
            is_inside.then_some(size)
        })
    }

    /// The bytes that a writer puts for it.
    pub fn bytes(&self) -> impl Iterator<Item = u8> {
        let units = self.choices.iter().take(1);
        let units = units.flat_map(|choice| choice.start().as_ref());
        let size = self.encoding.unit_size();
        units.flat_map(move |&unit| self.encoding.unit(unit).into_iter().take(size))
    }

    /// Whether the bytes after it have no say in where it is found.
    pub(crate) fn has_one_size(&self) -> bool {
        let size = |choice: &Choice<B>| choice.start().as_ref().len();
        self.choices.iter().map(size).min() == self.choices.iter().map(size).max()
    }
}

/// As a spec has it.
impl<B: AsRef<[u8]>> fmt::Display for Delimiter<'_, B> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, choice) in self.choices.iter().enumerate() {
            let (first, last) = (choice.start().as_ref(), choice.end().as_ref());
            let separator = if index == 0 { "" } else { " or " };
            write!(f, "{separator}b\"{}\"", first.escape_ascii())?;
            if first != last {
                write!(f, "..=b\"{}\"", last.escape_ascii())?;
            }
        }
        Ok(())
    }
}
