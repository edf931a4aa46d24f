//! The choices behind a made-up value.
//!
//! A value is made field by field, with numbers that steer the layout drawn from those that the spec
//! compares them with. What that cannot get right, such as a stored size that must match its data, is
//! left to trying again until the writer accepts the value.

use std::string::String;
use std::vec::Vec;

use crate::endian::ByteOrder;
use crate::error::{Error, Result};
use crate::limits::Limits;
use crate::text::{Encoding, Framing};
use crate::write::Writer;
use crate::write::encode::Encode;

/// The elements and attempts that one value may take.
const FUEL: u64 = 100_000;
/// Past this many recursive fields, values are steered towards an end.
const SHALLOW: u32 = 2;

/// A seeded source of random values.
#[derive(Clone, Debug)]
pub struct Rng {
    state: u64,
    fuel: u64,
    /// The fuel that a value starts with.
    tank: u64,
    depth: u32,
    /// The size of the region that is being filled, if that is fixed.
    room: Option<u64>,
    /// Values are not held to the writer, and now and then a length is off.
    is_careless: bool,
    /// A holder that the type knows nothing of looks at its numbers, so they are often small.
    is_steered: bool,
}

impl Rng {
    /// The same seed gives the same values, on any host.
    pub fn new(seed: u64) -> Self {
        Self {
            state: seed,
            fuel: FUEL,
            tank: FUEL,
            depth: 0,
            room: None,
            is_careless: false,
            is_steered: false,
        }
    }

    /// A source for [`Random::generate`](super::Random::generate) whose values are often invalid.
    pub fn careless(seed: u64) -> Self {
        Self {
            is_careless: true,
            ..Self::hasty(seed)
        }
    }

    /// A source that soon gives up on a value.
    pub(super) fn hasty(seed: u64) -> Self {
        Self {
            fuel: FUEL / 200,
            tank: FUEL / 200,
            ..Self::new(seed)
        }
    }

    fn slips(&mut self) -> bool {
        self.is_careless && self.one_in(8)
    }

    /// `count`, unless it slips.
    fn about(&mut self, count: u64) -> u64 {
        if !self.slips() {
            return count;
        }
        self.pick(&[count.saturating_sub(1), count.saturating_add(1), 256])
    }

    /// 64 random bits, by SplitMix64.
    pub fn next_u64(&mut self) -> u64 {
        self.state = self.state.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.state ^ (self.state >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ (mixed >> 31)
    }

    /// A number below `bound`, or 0 if that is 0.
    pub fn below(&mut self, bound: u64) -> u64 {
        self.next_u64().checked_rem(bound).unwrap_or(0)
    }

    /// Either byte order.
    pub fn order(&mut self) -> ByteOrder {
        ByteOrder::big_if(self.one_in(2))
    }

    pub(super) fn afresh<T>(
        &mut self,
        mut attempt: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let mut refueled = |rng: &mut Self| {
            (rng.fuel, rng.depth, rng.room) = (rng.tank, 0, None);
            attempt(rng)
        };
        (0..8)
            .find_map(|_| refueled(self).ok())
            .map_or_else(|| refueled(self), Ok)
    }

    fn burn(&mut self, fuel: u64) -> Result<()> {
        self.fuel = self
            .fuel
            .checked_sub(fuel)
            .ok_or_else(|| Error::limit("work"))?;
        Ok(())
    }
}

/// For generated code.
#[doc(hidden)]
impl Rng {
    pub fn one_in(&mut self, chances: u64) -> bool {
        self.below(chances) == 0
    }

    /// One of `choices`, which must not be empty.
    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len() as u64) as usize]
    }

    /// One of a spec's strings.
    pub fn among<T: alloc::borrow::ToOwned + ?Sized>(
        &mut self,
        strings: &[&T],
    ) -> Result<T::Owned> {
        Ok(self.pick(strings).to_owned())
    }

    /// Text or bytes, with a delimiter after them.
    pub fn ended<U: From<u8>, S: IntoUnits<U>>(mut string: S, end: &[u8]) -> S {
        string.extend(end.iter().map(|&unit| U::from(unit)));
        string
    }

    pub fn bits(&mut self) -> u128 {
        u128::from(self.next_u64()) << 64 | u128::from(self.next_u64())
    }

    /// A number that nothing depends on: any from these ranges, and often an end of one.
    pub fn any(&mut self, ranges: &[(i128, i128)]) -> i128 {
        let (min, max) = self.pick(ranges);
        if self.is_steered && !self.one_in(4) {
            return min
                .max(0)
                .saturating_add(self.length().into())
                .clamp(min, max);
        }
        match self.below(8) {
            0 => min,
            1 => max,
            _ => min.wrapping_add_unsigned(self.bits() % max.abs_diff(min).saturating_add(1)),
        }
    }

    /// A number from these ranges that steers the layout: one of `hints`, or a small one.
    pub fn steering(&mut self, ranges: &[(i128, i128)], hints: &[i128]) -> i128 {
        let is_hinted = !hints.is_empty() && !self.one_in(4);
        let wanted = if is_hinted {
            self.pick(hints)
        } else {
            self.length().into()
        };
        if ranges
            .iter()
            .any(|&(min, max)| min <= wanted && wanted <= max)
        {
            return wanted;
        }
        let (min, max) = self.pick(ranges);
        if self.one_in(8) {
            self.any(ranges)
        } else {
            min.max(0)
                .saturating_add(self.length().into())
                .clamp(min, max)
        }
    }

    /// A length that nothing else decides.
    pub fn length(&mut self) -> u64 {
        match (self.below(16), self.room) {
            (0..8, Some(room)) => self.below(room.saturating_add(1)),
            (0..12, _) if self.depth > SHALLOW => 0,
            (15, _) if self.fuel > self.tank - 200 => self.below(40),
            _ => self.below(4),
        }
    }

    /// Runs `attempt` until it succeeds, a number of times at most.
    pub fn retry<T>(&mut self, mut attempt: impl FnMut(&mut Self) -> Result<T>) -> Result<T> {
        for _ in 0..if self.depth > SHALLOW { 8 } else { 300 } {
            self.burn(1)?;
            if let Ok(value) = attempt(self) {
                return Ok(value);
            }
        }
        attempt(self)
    }

    /// Runs `attempt` until the writer accepts its value in both byte orders.
    pub fn valid<T: Encode>(
        &mut self,
        params: T::Params,
        mut attempt: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<T> {
        self.retry(|rng| {
            let (value, limits) = (attempt(rng)?, Limits::new().memory(FUEL));
            // The order matters to some values, such as a number after `zeros(..)`.
            for order in [ByteOrder::Little, ByteOrder::Big]
                .into_iter()
                .filter(|_| !rng.is_careless)
            {
                Writer::append_to(&mut Vec::new(), limits, |w| value.encode(w, order, params))?;
            }
            Ok(value)
        })
    }

    /// A value of an `extern type`: one that random bytes start with, or else its default.
    pub fn custom<T: crate::custom::Type>(&mut self) -> Result<T> {
        let found = (0..16).find_map(|_| {
            let most = self.pick(&[2, 16, 256]);
            let bytes: Vec<u8> = (0..64).map(|_| self.below(most) as u8).collect();
            T::read(&bytes).ok()
        });
        Ok(found.map(|(value, _)| value).unwrap_or_default())
    }

    /// Runs `attempt` on a recursive field.
    pub fn nested<T>(&mut self, attempt: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth > 2 * SHALLOW {
            return Err(Error::limit("depth"));
        }
        self.depth += 1;
        let value = attempt(self);
        self.depth -= 1;
        value
    }

    /// Runs `attempt` on a value whose fields decide the layout of its holder.
    pub fn steered<T>(&mut self, attempt: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let outer = core::mem::replace(&mut self.is_steered, true);
        let value = attempt(self);
        self.is_steered = outer;
        value
    }

    /// Runs `attempt` on what must fill `room` bytes.
    pub fn within<T>(
        &mut self,
        room: u64,
        attempt: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let outer = self.room.replace(room);
        let value = attempt(self);
        self.room = outer;
        value
    }

    pub fn vec<T>(
        &mut self,
        count: u64,
        mut element: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        let count = self.about(count);
        self.burn(count)?;
        (0..count).map(|_| element(self)).collect()
    }

    pub fn bytes(&mut self, count: u64) -> Result<Vec<u8>> {
        let count = self.about(count);
        self.burn(count / 16)?;
        Ok((0..count).map(|_| self.next_u64() as u8).collect())
    }

    /// Bytes that are often one of `hints`, as a big-endian number.
    pub fn tag(&mut self, count: u64, hints: &[i128]) -> Result<Vec<u8>> {
        match (count, self.one_in(4)) {
            (..=16, false) if !hints.is_empty() => {
                Ok(self.pick(hints).to_be_bytes()[16 - count as usize..].to_vec())
            }
            _ => self.bytes(count),
        }
    }

    /// A few elements that fail `is_last`, and one that passes it.
    pub fn until<T>(
        &mut self,
        mut element: impl FnMut(&mut Self) -> Result<T>,
        is_last: impl Fn(&T) -> Result<bool>,
    ) -> Result<Vec<T>> {
        let (most, mut elements) = (self.length(), Vec::new());
        loop {
            self.burn(1)?;
            let next = element(self)?;
            if is_last(&next)? != self.slips() {
                elements.push(next);
                return Ok(elements);
            }
            if (elements.len() as u64) < most {
                elements.push(next);
            }
        }
    }

    /// Text that fills `room` bytes exactly, if that is given.
    pub fn text(
        &mut self,
        encoding: Encoding,
        framing: Framing,
        room: Option<u64>,
    ) -> Result<String> {
        let unit = encoding.unit_size() as u64;
        let mut left = match (framing, room) {
            (Framing::Padded(_, size), _) => self.below(size / unit + 1),
            (Framing::Terminated(_), Some(room)) => (room / unit).saturating_sub(1),
            (_, Some(room)) => room / unit,
            (_, None) => 2 * self.length(),
        };
        self.burn(left / 16)?;
        let mut text = String::new();
        while left > 0 {
            let character = self.pick(&['a', 'Z', '7', '"', '\\', '<', 'é', 'ÿ', '日', '🦀']);
            let units = match encoding {
                Encoding::Ascii => character.is_ascii().then_some(1),
                Encoding::Latin1 => u8::try_from(character).ok().map(|_| 1),
                Encoding::Utf8 | Encoding::RawUtf8 => Some(character.len_utf8()),
                Encoding::Utf16(_) => Some(character.len_utf16()),
                #[cfg(feature = "charsets")]
                Encoding::Legacy(charset) => {
                    charset.encode(character, &mut [0; 4]).map(<[u8]>::len)
                }
            };
            if let Some(rest) = units.and_then(|units| left.checked_sub(units as u64)) {
                text.push(character);
                left = rest;
            }
        }
        if self.slips() {
            text.push(self.pick(&['\0', '\n', ' ', '日']));
        }
        Ok(text)
    }

    /// An array of constant length.
    pub fn array<T, const N: usize>(elements: Vec<T>) -> Result<[T; N]> {
        elements
            .try_into()
            .map_err(|elements: Vec<T>| Error::invalid(N, elements.len()))
    }
}

/// Text or bytes, and what they are made of.
pub trait IntoUnits<U>: Extend<U> {}

impl IntoUnits<u8> for Vec<u8> {}

impl IntoUnits<char> for String {}
