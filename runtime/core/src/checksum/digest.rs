//! The algorithms that a spec can name, behind one type.

use super::{Adler32, Checksum as _, Crc16, Crc16Xmodem, Crc32, Crc32c, Words, Xor8};
use crate::endian::ByteOrder;

crate::table::table! {
    /// A way to sum bytes. The language's reference defines each.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    #[allow(missing_docs, reason = "the names are those of the spec language")]
    pub enum Algorithm {
        Crc32,
        Crc32c,
        Crc16,
        Crc16Xmodem,
        Adler32,
        Internet,
        Sum8,
        Sum16,
        Sum32,
        Xor8,
        ByteSum,
        #[cfg(feature = "md5")]
        Md5,
        #[cfg(feature = "sha1")]
        Sha1,
        #[cfg(feature = "sha2")]
        Sha256,
        #[cfg(feature = "xxhash")]
        Xxh32,
        #[cfg(feature = "xxhash")]
        Xxh64,
    }
}

/// The parameters of a CRC of up to 64 bits.
type CrcModel = crc::Algorithm<u64>;

/// A CRC with its table.
pub struct Crc(crc::Crc<u64>);

impl Crc {
    /// The parameters, in the order of the public catalogue.
    pub const fn model(
        width: u8,
        poly: u64,
        init: u64,
        refin: bool,
        refout: bool,
        xorout: u64,
    ) -> CrcModel {
        CrcModel {
            width,
            poly,
            init,
            refin,
            refout,
            xorout,
            check: 0,
            residue: 0,
        }
    }

    /// Works out the table.
    pub const fn new(model: &'static CrcModel) -> Self {
        Self(crc::Crc::<u64>::new(model))
    }
}

impl core::fmt::Debug for Crc {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        self.0.algorithm.fmt(f)
    }
}

/// The [`Crc`] with these arguments of [`Crc::model`], worked out when the crate is built.
#[doc(hidden)]
#[macro_export]
macro_rules! __crc {
    ($($parameter:literal),*) => {
        &const { $crate::__v2::Crc::new(&const { $crate::__v2::Crc::model($($parameter),*) }) }
    };
}

/// A finished sum: a number, or the bytes of a digest.
#[derive(Clone, Copy, Debug, Default)]
pub struct Total {
    pub(super) number: u64,
    pub(super) bytes: [u8; 32],
    pub(super) is_digest: bool,
}

/// What an `extern checksum` gives: an unsigned integer of up to 64 bits, or up to 32 bytes.
#[cfg(feature = "alloc")]
pub trait Sum {
    #[doc(hidden)]
    fn total(self) -> Total;
}

#[cfg(feature = "alloc")]
macro_rules! sums {
    ($($int:ty)*) => {$(
        impl Sum for $int {
            fn total(self) -> Total {
                Total {
                    number: self.into(),
                    ..Total::default()
                }
            }
        }
    )*};
}

#[cfg(feature = "alloc")]
sums!(u8 u16 u32 u64);

#[cfg(feature = "alloc")]
impl<const N: usize> Sum for [u8; N] {
    fn total(self) -> Total {
        const { assert!(N <= 32, "a digest has at most 32 bytes") };
        Total::of_digest(&self)
    }
}

/// An `extern checksum` in progress.
#[cfg(feature = "alloc")]
pub trait Summing {
    /// Takes in the next bytes.
    fn take(&mut self, bytes: &[u8]);
    /// The sum of all.
    fn end(&mut self) -> Total;
}

#[cfg(feature = "alloc")]
impl<C: super::Checksum<Output: Sum>> Summing for C {
    fn take(&mut self, bytes: &[u8]) {
        self.update(bytes);
    }

    fn end(&mut self) -> Total {
        core::mem::take(self).finish().total()
    }
}

/// A sum in progress.
pub(crate) enum Digest {
    #[cfg(feature = "alloc")]
    Custom(alloc::boxed::Box<dyn Summing>),
    Crc32(Crc32),
    Crc32c(Crc32c),
    Crc16(Crc16),
    Crc16Xmodem(Crc16Xmodem),
    Crc(crc::Digest<'static, u64>),
    Adler32(Adler32),
    Xor8(Xor8),
    /// A sum of words, of which so many bytes are kept.
    Words(Words, usize),
    Internet(Words),
    #[cfg(feature = "md5")]
    Md5(md5::Md5),
    #[cfg(feature = "sha1")]
    Sha1(sha1::Sha1),
    #[cfg(feature = "sha2")]
    Sha256(sha2::Sha256),
    #[cfg(feature = "xxhash")]
    Xxh32(xxhash_rust::xxh32::Xxh32),
    #[cfg(feature = "xxhash")]
    Xxh64(xxhash_rust::xxh64::Xxh64),
}

impl Digest {
    /// Of the CRCs, only `Crc32` takes a seed here.
    #[inline]
    pub(super) fn new(algorithm: Algorithm, order: ByteOrder, seed: Option<u64>) -> Self {
        let start = seed.unwrap_or(0);
        let words = |size, total| Words {
            total,
            ..Words::new(size, order)
        };
        match algorithm {
            Algorithm::Crc32 => {
                Self::Crc32(Crc32(crc32fast::Hasher::new_with_initial(start as u32)))
            }
            Algorithm::Crc32c => Self::Crc32c(Crc32c::default()),
            Algorithm::Crc16 => Self::Crc16(Crc16::default()),
            Algorithm::Crc16Xmodem => Self::Crc16Xmodem(Crc16Xmodem::default()),
            Algorithm::Adler32 => Self::Adler32(Adler32(adler2::Adler32::from_checksum(
                seed.unwrap_or(1) as u32,
            ))),
            Algorithm::ByteSum => Self::Words(words(1, start), 8),
            Algorithm::Sum8 => Self::Words(words(1, start), 1),
            Algorithm::Sum16 => Self::Words(words(2, start), 2),
            Algorithm::Sum32 => Self::Words(words(4, start), 4),
            Algorithm::Internet => Self::Internet(words(2, seed.map_or(0, |sum| !sum & 0xffff))),
            Algorithm::Xor8 => Self::Xor8(Xor8(start as u8)),
            #[cfg(feature = "md5")]
            Algorithm::Md5 => Self::Md5(md5::Md5::default()),
            #[cfg(feature = "sha1")]
            Algorithm::Sha1 => Self::Sha1(sha1::Sha1::default()),
            #[cfg(feature = "sha2")]
            Algorithm::Sha256 => Self::Sha256(sha2::Sha256::default()),
            #[cfg(feature = "xxhash")]
            Algorithm::Xxh32 => Self::Xxh32(xxhash_rust::xxh32::Xxh32::new(start as u32)),
            #[cfg(feature = "xxhash")]
            Algorithm::Xxh64 => Self::Xxh64(xxhash_rust::xxh64::Xxh64::new(start)),
        }
    }

    pub(super) fn crc(Crc(crc): &'static Crc, seed: Option<u64>) -> Self {
        let (model, spare) = (crc.algorithm, 64 - crc.algorithm.width);
        // What the register held when it gave the seed as its result.
        let register = seed.map(|seed| match (seed ^ model.xorout) << spare {
            bits if model.refout => (bits >> spare).reverse_bits() >> spare,
            bits => bits >> spare,
        });
        Self::Crc(crc.digest_with_initial(register.unwrap_or(model.init)))
    }

    pub(crate) fn update(&mut self, bytes: &[u8]) {
        match self {
            #[cfg(feature = "alloc")]
            Self::Custom(sum) => sum.take(bytes),
            Self::Crc32(sum) => sum.update(bytes),
            Self::Crc32c(sum) => sum.update(bytes),
            Self::Crc16(sum) => sum.update(bytes),
            Self::Crc16Xmodem(sum) => sum.update(bytes),
            Self::Crc(sum) => sum.update(bytes),
            Self::Adler32(sum) => sum.update(bytes),
            Self::Xor8(sum) => sum.update(bytes),
            Self::Words(sum, _) | Self::Internet(sum) => sum.add(bytes),
            #[cfg(feature = "md5")]
            Self::Md5(sum) => md5::Digest::update(sum, bytes),
            #[cfg(feature = "sha1")]
            Self::Sha1(sum) => sha1::Digest::update(sum, bytes),
            #[cfg(feature = "sha2")]
            Self::Sha256(sum) => sha2::Digest::update(sum, bytes),
            #[cfg(feature = "xxhash")]
            Self::Xxh32(sum) => sum.update(bytes),
            #[cfg(feature = "xxhash")]
            Self::Xxh64(sum) => sum.update(bytes),
        }
    }

    pub(crate) fn finish(self) -> Total {
        let number = match self {
            #[cfg(feature = "alloc")]
            Self::Custom(mut sum) => return sum.end(),
            Self::Crc32(sum) => sum.finish().into(),
            Self::Crc32c(sum) => sum.finish().into(),
            Self::Crc16(sum) => sum.finish().into(),
            Self::Crc16Xmodem(sum) => sum.finish().into(),
            Self::Crc(sum) => sum.finalize(),
            Self::Adler32(sum) => sum.finish().into(),
            Self::Xor8(sum) => sum.finish().into(),
            Self::Words(sum, kept) => sum.total & (u64::MAX >> (64 - 8 * kept)),
            Self::Internet(sum) => sum.ones_complement().into(),
            #[cfg(feature = "md5")]
            Self::Md5(sum) => return Total::of_digest(&md5::Digest::finalize(sum)),
            #[cfg(feature = "sha1")]
            Self::Sha1(sum) => return Total::of_digest(&sha1::Digest::finalize(sum)),
            #[cfg(feature = "sha2")]
            Self::Sha256(sum) => return Total::of_digest(&sha2::Digest::finalize(sum)),
            #[cfg(feature = "xxhash")]
            Self::Xxh32(sum) => sum.digest().into(),
            #[cfg(feature = "xxhash")]
            Self::Xxh64(sum) => sum.digest(),
        };
        Total {
            number,
            ..Total::default()
        }
    }
}

impl Total {
    #[allow(dead_code, reason = "some features have no digest")]
    fn of_digest(digest: &[u8]) -> Self {
        let mut total = Self {
            is_digest: true,
            ..Self::default()
        };
        total.bytes[..digest.len()].copy_from_slice(digest);
        total
    }
}
