//! The checksums of the language, for bytes that no layout describes, and the trait for your own.
//!
//! ```
//! use bytespec::checksum::{Checksum, Crc32};
//!
//! assert_eq!(Crc32::of(b"123456789"), 0xcbf4_3926);
//! ```

pub(crate) mod digest;
pub(crate) mod field;

use core::marker::PhantomData;

use crate::endian::{Be, ByteOrder, Endian};

/// A sum in progress, which starts as its `Default`.
///
/// How the bytes are cut into pieces must make no difference.
///
/// ```
/// use bytespec::checksum::Checksum;
///
/// #[derive(Default)]
/// struct Fletcher16 { low: u16, high: u16 }
///
/// impl Checksum for Fletcher16 {
///     type Output = u16;
///
///     fn update(&mut self, bytes: &[u8]) {
///         for &byte in bytes {
///             self.low = (self.low + u16::from(byte)) % 255;
///             self.high = (self.high + self.low) % 255;
///         }
///     }
///
///     fn finish(self) -> u16 {
///         self.high << 8 | self.low
///     }
/// }
///
/// assert_eq!(Fletcher16::of(b"abcde"), 0xc8f0);
/// ```
pub trait Checksum: Default {
    /// The sum: an unsigned integer, or an array of bytes.
    type Output;

    /// Takes in the next bytes.
    fn update(&mut self, bytes: &[u8]);

    /// The sum of all bytes so far.
    fn finish(self) -> Self::Output;

    /// The sum of these bytes.
    fn of(bytes: &[u8]) -> Self::Output {
        let mut sum = Self::default();
        sum.update(bytes);
        sum.finish()
    }
}

macro_rules! checksums {
    ($(
        $(#[$doc:meta])*
        $name:ident $(<$order:ident>)? ($state:ty = $start:expr) -> $output:ty:
        |$sum:ident, $bytes:ident| $update:expr, $finish:expr;
    )*) => {$(
        $(#[$doc])*
        #[derive(Clone)]
        pub struct $name$(<$order = Be>)?($state $(, PhantomData<$order>)?);

        impl$(<$order: Endian + Default>)? Default for $name$(<$order>)? {
            fn default() -> Self {
                Self($start $(, PhantomData::<$order>)?)
            }
        }

        impl$(<$order>)? core::fmt::Debug for $name$(<$order>)? {
            fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
                f.debug_struct(stringify!($name)).finish_non_exhaustive()
            }
        }

        impl$(<$order: Endian + Default>)? Checksum for $name$(<$order>)? {
            type Output = $output;

            fn update(&mut self, $bytes: &[u8]) {
                let $sum = &mut self.0;
                $update;
            }

            fn finish(self) -> $output {
                let $sum = self.0;
                $finish
            }
        }
    )*};
}

static CRC32C: crc::Crc<u32> = crc::Crc::<u32>::new(&crc::CRC_32_ISCSI);
static CRC16: crc::Crc<u16> = crc::Crc::<u16>::new(&crc::CRC_16_ARC);
static CRC16_XMODEM: crc::Crc<u16> = crc::Crc::<u16>::new(&crc::CRC_16_XMODEM);

checksums! {
    /// `crc32`, as in ZIP and PNG.
    Crc32(crc32fast::Hasher = crc32fast::Hasher::new()) -> u32:
        |sum, bytes| sum.update(bytes), sum.finalize();
    /// `crc32c`, as in iSCSI and ext4.
    Crc32c(crc::Digest<'static, u32> = CRC32C.digest()) -> u32:
        |sum, bytes| sum.update(bytes), sum.finalize();
    /// `crc16`, which the catalogue of CRCs calls ARC.
    Crc16(crc::Digest<'static, u16> = CRC16.digest()) -> u16:
        |sum, bytes| sum.update(bytes), sum.finalize();
    /// `crc16_xmodem`.
    Crc16Xmodem(crc::Digest<'static, u16> = CRC16_XMODEM.digest()) -> u16:
        |sum, bytes| sum.update(bytes), sum.finalize();
    /// `adler32`, as in zlib.
    Adler32(adler2::Adler32 = adler2::Adler32::new()) -> u32:
        |sum, bytes| sum.write_slice(bytes), sum.checksum();
    /// `xor8`: the exclusive or of all bytes.
    Xor8(u8 = 0) -> u8:
        |sum, bytes| *sum = bytes.iter().fold(*sum, |sum, byte| sum ^ byte), sum;
    /// `sum8`: the sum of all bytes.
    Sum8(Words = Words::new(1, ByteOrder::Big)) -> u8:
        |sum, bytes| sum.add(bytes), sum.total as u8;
    /// `sum16`: the sum of all 16-bit words in the order `E`, as in `Sum16::<Le>::of(bytes)`.
    Sum16<E>(Words = Words::new(2, E::default().order())) -> u16:
        |sum, bytes| sum.add(bytes), sum.total as u16;
    /// `sum32`: the sum of all 32-bit words in the order `E`.
    Sum32<E>(Words = Words::new(4, E::default().order())) -> u32:
        |sum, bytes| sum.add(bytes), sum.total as u32;
    /// `internet`, the sum of RFC 1071, as a big-endian field holds it.
    Internet(Words = Words::new(2, ByteOrder::Big)) -> u16:
        |sum, bytes| sum.add(bytes), sum.ones_complement();
}

/// A sum of words. A last one that is cut short counts as if zeros followed.
#[derive(Clone)]
pub(crate) struct Words {
    size: usize,
    order: ByteOrder,
    index: usize,
    total: u64,
}

impl Words {
    fn new(size: usize, order: ByteOrder) -> Self {
        Self {
            size,
            order,
            index: 0,
            total: 0,
        }
    }

    fn add(&mut self, bytes: &[u8]) {
        if self.size > 1 {
            return self.add_words(bytes);
        }
        // So many bytes add up within 16 bits, of which a processor adds many at once.
        for part in bytes.chunks(256) {
            let sum = part
                .iter()
                .fold(0_u16, |sum, &byte| sum.wrapping_add(byte.into()));
            self.total = self.total.wrapping_add(sum.into());
        }
    }

    fn add_words(&mut self, bytes: &[u8]) {
        // Each byte is added at its place in its word, so a word may span two updates.
        let last = self.size - 1;
        let flip = if self.order == ByteOrder::Big {
            last
        } else {
            0
        };
        for &byte in bytes {
            self.total = self
                .total
                .wrapping_add(u64::from(byte) << (8 * (self.index ^ flip)));
            self.index = (self.index + 1) & last;
        }
    }

    fn ones_complement(&self) -> u16 {
        let mut total = self.total;
        while total > 0xffff {
            total = (total & 0xffff) + (total >> 16);
        }
        !(total as u16)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::endian::Le;

    #[test]
    fn each_checksum_gives_its_check_value() {
        const DIGITS: &[u8] = b"123456789";
        assert_eq!(Crc32::of(DIGITS), 0xcbf4_3926);
        assert_eq!(Crc32c::of(DIGITS), 0xe306_9283);
        assert_eq!(Crc16::of(DIGITS), 0xbb3d);
        assert_eq!(Crc16Xmodem::of(DIGITS), 0x31c3);
        assert_eq!(Adler32::of(DIGITS), 0x091e_01de);
        assert_eq!((Xor8::of(DIGITS), Sum8::of(DIGITS)), (0x31, 0xdd));
        assert_eq!(
            (<Sum16>::of(DIGITS), Sum16::<Le>::of(DIGITS)),
            (0x09d4, 0xd509)
        );
        assert_eq!(<Sum32>::of(DIGITS), 0x9f68_6a6c);
        assert_eq!(Internet::of(DIGITS), 0xf62a);
    }
}
