//! Values whose bytes are still arriving.

use crate::error::Result;
use crate::layout::Layout;
use crate::limits::Limits;
use crate::read::Reader;

/// What the bytes so far say about the value that they start.
pub(crate) enum Outlook {
    /// It takes this many of them.
    Ends(#[cfg_attr(not(feature = "std"), expect(dead_code))] usize),
    /// It takes at least this many more.
    Needs(u64),
    /// It depends on where the input ends.
    NeedsEnd,
    /// No further byte can mend it.
    Broken,
}

impl Outlook {
    /// Runs `skip` over `bytes`. Running out of them allocates nothing.
    #[inline]
    pub(crate) fn of<'a, T: Layout>(
        bytes: &'a [u8],
        limits: Limits,
        skip: impl FnOnce(&mut Reader<'a>) -> Result<()>,
    ) -> Self {
        if let Some(size) = T::SIZE {
            return match size.saturating_sub(bytes.len() as u64) {
                0 => Self::Ends(size as usize),
                missing => Self::Needs(missing),
            };
        }
        let mut reader = Reader::new(bytes, limits).awaiting();
        let result = skip(&mut reader);
        Self::after(&reader, &result)
    }

    /// What a reader's attempt has shown.
    #[inline]
    pub(crate) fn after<T>(reader: &Reader<'_>, result: &Result<T>) -> Self {
        match result {
            // The value may go on, or be another, once the true end is known.
            _ if reader.saw_end => Self::NeedsEnd,
            Ok(_) => Self::Ends(reader.position()),
            Err(error) => error.needed().map_or(Self::Broken, Self::Needs),
        }
    }

    /// How many more bytes are worth waiting for, if any.
    pub(crate) fn missing(&self) -> Option<u64> {
        match *self {
            Self::Needs(count) => Some(count),
            Self::NeedsEnd => Some(1),
            Self::Ends(_) | Self::Broken => None,
        }
    }
}

/// A value with its size, or the least number of bytes that it still lacks.
pub(crate) type Arrived<T> = core::result::Result<(T, usize), u64>;

/// Runs `decode` on the start of `bytes`, once `skip` has found that all of the value is there.
#[inline]
pub(crate) fn partial<'a, T: Layout>(
    bytes: &'a [u8],
    limits: Limits,
    skip: impl FnOnce(&mut Reader<'a>) -> Result<()>,
    decode: impl FnOnce(&mut Reader<'a>) -> Result<T>,
) -> Result<Arrived<T>> {
    if let Some(missing) = Outlook::of::<T>(bytes, limits, skip).missing() {
        return Ok(Err(missing));
    }
    let mut reader = Reader::new(bytes, limits).awaiting();
    let result = reader.prefix(decode);
    match Outlook::after(&reader, &result).missing() {
        Some(missing) => Ok(Err(missing)),
        None => result.map(Ok),
    }
}
