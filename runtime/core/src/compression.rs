//! Compressed fields. Inflating needs no allocator: it runs through a window on the stack.

#[cfg(feature = "alloc")]
use alloc::vec::Vec;

use miniz_oxide::inflate::TINFLStatus;
use miniz_oxide::inflate::core::{
    DecompressorOxide, TINFL_LZ_DICT_SIZE, decompress, inflate_flags,
};

use crate::checksum::digest::Total;
use crate::checksum::field::{Checksum, Stored};
use crate::error::{Error, Result};
use crate::limits::Limits;
use crate::math;
use crate::read::origin::Origin;
use crate::read::{Checks, Reader};

crate::table::table! {
    /// A format of compressed data.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub enum Codec {
        /// RFC 1950.
        Zlib,
        /// RFC 1951.
        Deflate,
    }
}

#[cfg(feature = "alloc")]
impl Codec {
    pub(crate) fn compress(self, plain: &[u8]) -> Vec<u8> {
        const LEVEL: u8 = 6;
        match self {
            Self::Zlib => miniz_oxide::deflate::compress_to_vec_zlib(plain, LEVEL),
            Self::Deflate => miniz_oxide::deflate::compress_to_vec(plain, LEVEL),
        }
    }
}

/// For generated code and the executor.
#[doc(hidden)]
impl<'a> Reader<'a> {
    /// Inflates one stream, hands it to `take` piece by piece, and returns its plain size.
    #[inline(never)]
    fn inflate(
        &mut self,
        codec: Codec,
        stated: Option<u64>,
        take: &mut dyn FnMut(&[u8]),
    ) -> Result<u64> {
        let (flags, expected) = match codec {
            Codec::Zlib => (inflate_flags::TINFL_FLAG_PARSE_ZLIB_HEADER, "a zlib stream"),
            Codec::Deflate => (0, "a deflate stream"),
        };
        let (mut state, mut window) = (DecompressorOxide::new(), [0; TINFL_LZ_DICT_SIZE]);
        let (mut used, mut total) = (0, 0_u64);
        loop {
            let at = (total % TINFL_LZ_DICT_SIZE as u64) as usize;
            let (status, read, written) =
                decompress(&mut state, &self.peek()[used..], &mut window, at, flags);
            used += read;
            total += written as u64;
            if let Some(stated) = stated.filter(|&stated| total > stated) {
                return Err(Error::invalid(
                    format_args!("the plain size {stated}"),
                    "more",
                ));
            }
            self.spend(written as u64)?;
            take(&window[at..at + written]);
            match status {
                TINFLStatus::Done => break,
                TINFLStatus::HasMoreOutput => {}
                TINFLStatus::FailedCannotMakeProgress | TINFLStatus::NeedsMoreInput => {
                    return Err(self.short(0, self.remaining() as u64 + 1));
                }
                TINFLStatus::Adler32Mismatch => {
                    return Err(Error::invalid(expected, "a wrong checksum"));
                }
                _ => return Err(Error::invalid(expected, "damaged data")),
            }
        }
        math::agrees("plain size", stated.unwrap_or(total), total)?;
        self.scan(used)?;
        self.advance(used);
        Ok(total)
    }

    /// Inflates one stream for a caller that pays for the plain bytes, and may refuse them.
    #[cfg(feature = "alloc")]
    pub(crate) fn inflate_into(
        &mut self,
        codec: Codec,
        take: &mut dyn FnMut(&[u8]) -> Result<()>,
    ) -> Result<()> {
        let (budget, mut taken) = (self.budget, Ok(()));
        let inflated = self.inflate(codec, None, &mut |piece| {
            if taken.is_ok() {
                taken = take(piece);
            }
        });
        self.budget = budget;
        taken.and(inflated.map(drop))
    }

    /// Takes a compressed stream. Unless everything is checked, one that fills its region is not
    /// inflated.
    pub fn compressed_view(
        &mut self,
        codec: Codec,
        mut plain_size: Option<u64>,
        fills_region: bool,
    ) -> Result<CompressedView<'a>> {
        let before = self.peek();
        if fills_region && !self.is_validating() {
            self.take_rest();
        } else {
            plain_size = Some(self.inflate(codec, plain_size, &mut |_| {})?);
        }
        Ok(CompressedView {
            origin: self.since(before),
            codec,
            plain_size,
        })
    }

    /// Reads and inflates a compressed stream.
    #[cfg(feature = "alloc")]
    pub fn compressed(&mut self, codec: Codec, plain_size: Option<u64>) -> Result<Compressed> {
        let mut plain = Vec::new();
        let stored = self.capture(|r| {
            r.inflate(codec, plain_size, &mut |piece| {
                plain.extend_from_slice(piece)
            })
        })?;
        Ok(Compressed {
            plain,
            stored: Some(stored.to_vec()),
        })
    }

    /// Checks the sum over what a stream inflates to, if everything is checked.
    pub fn check_inflated_sum(
        &mut self,
        sum: Checksum,
        data: CompressedView<'_>,
        stored: impl Stored,
    ) -> Result<()> {
        if !self.is_validating() {
            return Ok(());
        }
        stored.compare(sum, self.inflated_sum(sum, data)?)
    }

    /// The sum over what a stream inflates to.
    pub fn inflated_sum(&mut self, sum: Checksum, data: CompressedView<'_>) -> Result<Total> {
        let mut digest = sum.digest();
        let size =
            data.inflate_pieces(Limits::new().work(u64::MAX), |piece| digest.update(piece))?;
        self.budget.spend_work(size)?;
        Ok(digest.finish())
    }
}

/// Compressed bytes in a view, inflated when they are asked for.
#[derive(Clone, Copy)]
pub struct CompressedView<'a> {
    origin: Origin<'a>,
    codec: Codec,
    plain_size: Option<u64>,
}

impl<'a> CompressedView<'a> {
    /// The compressed bytes.
    pub fn stored(&self) -> &'a [u8] {
        self.origin.bytes
    }

    /// The size after inflating. It inflates only if the spec does not state the size.
    ///
    /// # Errors
    ///
    /// As [`inflate_pieces`](Self::inflate_pieces).
    pub fn plain_size(&self) -> Result<u64> {
        self.plain_size
            .map_or_else(|| self.inflate_pieces(Limits::new(), |_| {}), Ok)
    }

    /// Hands the plain bytes to `take` piece by piece, with no allocation, and returns their number.
    ///
    /// # Errors
    ///
    /// Fails if the stream is damaged, has another size than the stated one, or is over a limit.
    pub fn inflate_pieces(&self, limits: Limits, mut take: impl FnMut(&[u8])) -> Result<u64> {
        let mut reader = self.origin.reader(limits).viewing(Checks::All);
        reader.whole(|r| r.inflate(self.codec, self.plain_size, &mut take))
    }

    /// The plain bytes.
    ///
    /// # Errors
    ///
    /// As [`inflate_pieces`](Self::inflate_pieces).
    #[cfg(feature = "alloc")]
    pub fn inflate(&self) -> Result<Vec<u8>> {
        self.inflate_with(Limits::new())
    }

    /// [`inflate`](Self::inflate) under other limits.
    ///
    /// # Errors
    ///
    /// As [`inflate_pieces`](Self::inflate_pieces).
    #[cfg(feature = "alloc")]
    pub fn inflate_with(&self, limits: Limits) -> Result<Vec<u8>> {
        let mut plain = Vec::new();
        let take = &mut |piece: &[u8]| plain.extend_from_slice(piece);
        self.origin
            .reader(limits)
            .whole(|r| r.inflate(self.codec, self.plain_size, take))?;
        Ok(plain)
    }
}

impl core::fmt::Debug for CompressedView<'_> {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        f.debug_struct("CompressedView")
            .field("stored", &self.stored())
            .finish_non_exhaustive()
    }
}

/// Compressed bytes in an owned value. Two are equal when their plain bytes are.
#[cfg(feature = "alloc")]
#[derive(Clone, Default, Eq)]
#[non_exhaustive]
pub struct Compressed {
    /// The bytes after inflating.
    pub plain: Vec<u8>,
    /// The bytes that were read. They are written again only while they still inflate to `plain`.
    pub stored: Option<Vec<u8>>,
}

#[cfg(feature = "alloc")]
impl Compressed {
    /// Bytes that the writer will compress.
    pub fn new(plain: impl Into<Vec<u8>>) -> Self {
        Self {
            plain: plain.into(),
            stored: None,
        }
    }

    fn is_inflated_from(&self, stored: &[u8], codec: Codec) -> bool {
        let mut unmatched = Some(self.plain.as_slice());
        let take =
            &mut |piece: &[u8]| unmatched = unmatched.and_then(|rest| rest.strip_prefix(piece));
        let mut reader = Reader::new(stored, Limits::new().work(u64::MAX)).viewing(Checks::All);
        reader
            .whole(|r| r.inflate(codec, Some(self.plain.len() as u64), take))
            .is_ok()
            && unmatched.is_some()
    }
}

#[cfg(feature = "alloc")]
impl core::fmt::Debug for Compressed {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        f.debug_struct("Compressed")
            .field("plain", &self.plain)
            .finish_non_exhaustive()
    }
}

#[cfg(feature = "alloc")]
impl PartialEq for Compressed {
    fn eq(&self, other: &Self) -> bool {
        self.plain == other.plain
    }
}

#[cfg(feature = "alloc")]
impl core::hash::Hash for Compressed {
    fn hash<H: core::hash::Hasher>(&self, state: &mut H) {
        self.plain.hash(state);
    }
}

/// For generated code and the executor.
#[cfg(feature = "alloc")]
#[doc(hidden)]
impl<B: crate::write::buffer::Buffer> crate::write::Writer<B> {
    /// Writes a compressed stream.
    pub fn compressed(&mut self, codec: Codec, value: &Compressed) {
        match &value.stored {
            Some(stored) if value.is_inflated_from(stored, codec) => self.put(stored),
            _ => self.put(&codec.compress(&value.plain)),
        }
    }
}
