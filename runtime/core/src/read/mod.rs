//! The cursor that all readers share. Generated code and the executor make the same calls on it, which
//! is why they fail in the same way.

mod ahead;
pub(crate) mod arrays;
mod bits;
pub(crate) mod lent;
pub(crate) mod origin;
pub(crate) mod places;
mod sums;
mod values;

use core::ops::Range;

use crate::error::{Bytes, Error, ErrorKind, Result};
use crate::limits::{Budget, Limits};

/// How much a reader checks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Checks {
    /// Only what it needs to find each field: the extents were checked before.
    Trusted,
    /// Extents, and the constants and ranges that it passes on the way.
    Extents,
    /// Everything.
    All,
}

/// A position in the input, inside a region, with a budget.
#[derive(Clone, Debug)]
pub struct Reader<'a> {
    input: &'a [u8],
    /// From the position to the end of the region. Always a part of `input`.
    rest: &'a [u8],
    /// How many bits of the first of those are read.
    bit: u8,
    pub(crate) budget: Budget,
    checks: Checks,
    /// The region has a stated size, so more input would not lengthen it.
    is_bounded: bool,
    /// More input may come, so running out of it is no news.
    is_awaiting: bool,
    /// A checksum or the layout depends on the bytes here, so they cannot be edited in place.
    is_sealed: bool,
    /// What was read depends on where the input ends.
    pub(crate) saw_end: bool,
    /// The checksum of the whole file, which every sum takes as zeros.
    file_sum: Range<usize>,
}

impl<'a> Reader<'a> {
    /// The offset from the start of the input.
    #[inline(always)]
    pub fn position(&self) -> usize {
        self.offset_of(self.rest)
    }

    /// The number of bytes left in the region.
    #[inline(always)]
    pub fn remaining(&self) -> usize {
        self.rest.len()
    }

    /// Takes the next `count` bytes.
    ///
    /// # Errors
    ///
    /// Fails if the region has fewer.
    #[inline(always)]
    pub fn take(&mut self, count: u64) -> Result<&'a [u8]> {
        let split = usize::try_from(count)
            .ok()
            .and_then(|count| self.rest.split_at_checked(count));
        let Some((bytes, rest)) = split else {
            return Err(self.short(0, count));
        };
        self.rest = rest;
        Ok(bytes)
    }

    /// Takes the next `N` bytes.
    ///
    /// # Errors
    ///
    /// Fails if the region has fewer.
    #[inline(always)]
    pub fn take_array<const N: usize>(&mut self) -> Result<&'a [u8; N]> {
        let Some((bytes, rest)) = self.rest.split_first_chunk() else {
            return Err(self.short(0, N as u64));
        };
        self.rest = rest;
        Ok(bytes)
    }

    /// Takes the rest of the region.
    #[inline]
    pub fn take_rest(&mut self) -> &'a [u8] {
        self.note_end();
        self.bit = 0;
        self.advance(self.rest.len())
    }

    /// Runs `read`, and names this field in its error.
    ///
    /// # Errors
    ///
    /// Fails if `read` does.
    #[inline(always)]
    pub fn field<T>(&mut self, name: &str, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        match read(self) {
            Ok(value) => Ok(value),
            Err(error) => Err(error.at(self.position()).in_field(name)),
        }
    }

    /// Pays for `bytes` of a value that is about to be built.
    ///
    /// # Errors
    ///
    /// Fails if that is over the limit on work or memory.
    #[inline(always)]
    pub fn spend(&mut self, bytes: u64) -> Result<()> {
        self.budget.spend_memory(bytes)?;
        self.budget.spend_work(bytes)
    }

    #[inline(always)]
    pub(crate) fn offset_of(&self, part: &[u8]) -> usize {
        part.as_ptr()
            .addr()
            .wrapping_sub(self.input.as_ptr().addr())
    }

    /// The offset of the region's end.
    #[inline(always)]
    fn end(&self) -> usize {
        self.position() + self.rest.len()
    }

    /// Takes `count` bytes, or all if there are fewer.
    #[inline(always)]
    pub(crate) fn advance(&mut self, count: usize) -> &'a [u8] {
        let (bytes, rest) = self.rest.split_at(count.min(self.rest.len()));
        self.rest = rest;
        bytes
    }

    /// Leaves nothing to read, wherever an error left the position.
    #[inline(always)]
    pub(crate) fn halt(&mut self) {
        self.rest = &self.rest[..0];
    }

    #[inline(always)]
    pub(crate) fn note_end(&mut self) {
        self.saw_end |= !self.is_bounded;
    }

    /// The error for `wanted` bytes that start `skipped` bytes ahead and do not fit.
    #[inline(always)]
    pub(crate) fn short(&self, skipped: usize, wanted: u64) -> Error {
        if self.is_awaiting && !self.is_bounded {
            return Error::early()
                .needing(wanted.saturating_sub((self.rest.len() - skipped) as u64));
        }
        short(
            self.position() + skipped,
            self.rest.len() - skipped,
            wanted,
            self.is_bounded,
        )
    }
}

// It takes plain numbers so that a reader in a tight loop can stay in registers.
#[cold]
#[inline(never)]
fn short(position: usize, left: usize, wanted: u64, is_bounded: bool) -> Error {
    let error = if is_bounded {
        Error::invalid(
            Bytes(wanted),
            format_args!("{left} before the end of its region"),
        )
    } else {
        let found = format_args!("{left} before the end of the input");
        Error::new(ErrorKind::Truncated, Bytes(wanted), found)
    };
    error
        .needing(wanted.saturating_sub(left as u64))
        .at(position)
}

#[cold]
#[inline(never)]
fn short_run<'s>(
    position: usize,
    left: usize,
    slots: impl Iterator<Item = (&'s str, usize)> + Clone,
    is_bounded: bool,
) -> Error {
    let total: usize = slots.clone().map(|(_, size)| size).sum();
    let (mut offset, mut culprit) = (0, ("", total));
    for (name, size) in slots {
        if offset + size > left {
            culprit = (name, size);
            break;
        }
        offset += size;
    }
    let error = short(
        position + offset,
        left.saturating_sub(offset),
        culprit.1 as u64,
        is_bounded,
    );
    error
        .needing(total.saturating_sub(left) as u64)
        .in_field(culprit.0)
}

#[cold]
#[inline(never)]
fn short_listed_run(position: usize, left: usize, members: &str, is_bounded: bool) -> Error {
    let members = members
        .split(", ")
        .filter_map(|member| member.rsplit_once(": "));
    let slots = members.map(|(name, size)| (name, size.parse().unwrap_or(0)));
    short_run(position, left, slots, is_bounded)
}

#[cold]
#[inline(never)]
fn leftover(position: usize, left: usize, place: &str) -> Error {
    Error::invalid(
        format_args!("the end of {place}"),
        format_args!("{} more", Bytes(left as u64)),
    )
    .at(position)
}

/// For generated code and the executor.
#[doc(hidden)]
impl<'a> Reader<'a> {
    /// A reader that checks everything, for building owned values.
    #[inline]
    pub fn new(input: &'a [u8], limits: Limits) -> Self {
        Self {
            input,
            rest: input,
            bit: 0,
            budget: limits.budget(input.len()),
            checks: Checks::All,
            is_bounded: false,
            is_awaiting: false,
            is_sealed: false,
            saw_end: false,
            file_sum: 0..0,
        }
    }

    /// Makes it a reader that builds no owned values, and so needs no memory.
    #[inline]
    #[must_use]
    pub fn viewing(mut self, checks: Checks) -> Self {
        self.checks = checks;
        self.budget.memory = u64::MAX;
        self
    }

    /// Reads the rest of the region, and checks it in full whatever this reader checks. If it does not read, the
    /// position stays and the error is the result. Only a limit is a failure.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn advisory<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<Result<T>> {
        let (rest, checks) = (self.rest, core::mem::replace(&mut self.checks, Checks::All));
        let tried = self.within_or_unread(rest.len() as u64, read);
        self.checks = checks;
        Ok(tried?.map_err(|(error, _)| {
            self.rest = rest;
            error
        }))
    }

    /// [`advisory`](Self::advisory), with a second way to read the same bytes.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn or_unread<T>(
        &mut self,
        read: impl FnOnce(&mut Self) -> Result<T>,
        unread: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        self.advisory(read)?.or_else(|_| unread(self))
    }

    /// Makes it a reader whose input may grow.
    #[inline]
    pub(crate) fn awaiting(self) -> Self {
        Self {
            is_awaiting: true,
            ..self
        }
    }

    /// A reader of decoded bytes, on the same budget. They end as the region of `alike` does, or else may go on.
    #[cfg(feature = "alloc")]
    pub(crate) fn over<'p>(&self, plain: &'p [u8], alike: Option<&Self>) -> Reader<'p> {
        Reader {
            budget: self.budget,
            checks: self.checks,
            is_bounded: alike.is_some_and(|outer| outer.is_bounded),
            is_awaiting: alike.is_some_and(|outer| outer.is_awaiting),
            is_sealed: true,
            ..Reader::new(plain, Limits::new())
        }
    }

    /// How many bytes a codec may give, and the limit that says so. A view counts no memory, so it has the default.
    #[cfg(feature = "alloc")]
    pub(crate) fn room_for_decoding(&self) -> (u64, &'static str) {
        let memory = match self.budget.memory {
            counted if counted < u64::MAX / 2 => counted,
            _ => Limits::new().budget(self.input.len()).memory,
        };
        (memory, "memory").min((self.budget.work, "work"))
    }

    /// Runs `parse`, which makes a view, on a reader of owned values.
    #[inline]
    pub fn skipping<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<()> {
        let checks = core::mem::replace(&mut self.checks, Checks::Extents);
        let result = parse(self);
        self.checks = checks;
        result.map(drop)
    }

    /// A copy that pays for nothing, to evaluate again what was paid for once.
    #[inline]
    #[must_use]
    pub fn unlimited(&self) -> Self {
        Self {
            budget: Budget::UNLIMITED,
            ..self.clone()
        }
    }

    /// Runs `read`, which must take all of the input.
    #[inline(always)]
    pub fn whole<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let value = self.field("", read)?;
        self.expect_end("the input")?;
        Ok(value)
    }

    /// Runs `read`, and also returns the position after it.
    #[inline(always)]
    pub fn prefix<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<(T, usize)> {
        let value = self.field("", read)?;
        self.expect_whole_bytes()?;
        Ok((value, self.position()))
    }

    #[inline(always)]
    fn expect_end(&self, place: &str) -> Result<()> {
        match self.rest.len() {
            0 => Ok(()),
            left => Err(leftover(self.position(), left, place)),
        }
    }

    /// Whether constants, ranges and computed fields are checked.
    #[inline(always)]
    pub fn is_checking(&self) -> bool {
        self.checks != Checks::Trusted
    }

    /// Whether checksums, text, compressed data, arrays of fixed stride and the targets of pooled and
    /// pinned fields are checked too.
    #[inline(always)]
    pub fn is_validating(&self) -> bool {
        self.checks == Checks::All
    }

    /// The bytes from the position to the end of the region, without taking them.
    #[inline(always)]
    pub fn peek(&self) -> &'a [u8] {
        self.rest
    }

    /// Takes a run of members with one bounds check. `slots` has their names and sizes.
    #[inline(always)]
    pub fn run<const N: usize>(&mut self, slots: &[(&str, usize)]) -> Result<&'a [u8; N]> {
        let Some((bytes, rest)) = self.rest.split_first_chunk() else {
            return Err(self.short_run(slots));
        };
        self.rest = rest;
        Ok(bytes)
    }

    /// [`run`](Self::run) for members that are listed as in `"kind: 1, size: 2"`.
    #[inline(always)]
    pub fn take_run<const N: usize>(&mut self, members: &str) -> Result<&'a [u8; N]> {
        let Some((bytes, rest)) = self.rest.split_first_chunk() else {
            if self.is_awaiting && !self.is_bounded {
                return Err(self.short(0, N as u64));
            }
            return Err(short_listed_run(
                self.position(),
                self.rest.len(),
                members,
                self.is_bounded,
            ));
        };
        self.rest = rest;
        Ok(bytes)
    }

    /// The error for a run that does not fit.
    #[inline(always)]
    pub fn short_run(&self, slots: &[(&str, usize)]) -> Error {
        if self.is_awaiting && !self.is_bounded {
            return self.short(0, slots.iter().map(|&(_, size)| size as u64).sum());
        }
        short_run(
            self.position(),
            self.rest.len(),
            slots.iter().copied(),
            self.is_bounded,
        )
    }

    /// Runs `read` on a recursive field, whose value weighs `weight`.
    #[inline]
    pub fn recurse<T>(
        &mut self,
        weight: u64,
        read: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        self.budget.descend()?;
        self.spend(weight)?;
        let value = read(self)?;
        self.budget.depth += 1;
        Ok(value)
    }

    /// Runs `read` on bytes that a checksum or the layout depends on.
    #[inline(always)]
    pub fn sealed<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let was_sealed = core::mem::replace(&mut self.is_sealed, true);
        let value = read(self);
        self.is_sealed = was_sealed;
        value
    }
}
