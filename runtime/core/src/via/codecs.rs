//! The codecs. The checker's table names each.

pub use super::codec::Via;
#[cfg(any(feature = "gzip", feature = "zstd", feature = "lz4"))]
use super::streams;
use super::{escapes, printable};

macro_rules! codecs {
    ($($(#[doc = $doc:literal])* $(#[cfg($gate:meta)])? $name:ident = $via:expr;)*) => {
        $(
            $(#[doc = $doc])*
            $(#[cfg($gate)])?
            pub const $name: Via<'static> = $via;
        )*

        /// The codec whose constant has this name.
        pub fn named(name: &str) -> Option<Via<'static>> {
            match name {
                $($(#[cfg($gate)])? stringify!($name) => Some($name),)*
                _ => None,
            }
        }
    };
}

codecs! {
    /// The exclusive or with a key that repeats.
    XOR = Via { keeps_size: true, ..Via::new(escapes::unmask, escapes::mask) };
    /// A frame of consistent overhead byte stuffing, with the zero that ends it.
    COBS = Via::new(escapes::uncobs, escapes::cobs);
    /// A frame of RFC 1055, with the byte that ends it.
    SLIP = Via::new(escapes::unslip, escapes::slip);
    /// An escape byte and a stand-in for each of some special bytes.
    ESCAPED = Via::new(escapes::unescape, escapes::escape);
    /// An extra byte after each occurrence of a pattern.
    STUFFED = Via::new(escapes::unstuff, escapes::stuff);
    /// Two hex digits for each byte.
    HEX = Via::new(printable::unhex, printable::hex);
    /// The same, which are written in upper case.
    UPPER_HEX = Via::new(printable::unhex, printable::upper_hex);
    /// RFC 1950.
    #[cfg(feature = "compression")]
    ZLIB = Via::new(
        |r, _, plain| r.inflate_into(crate::compression::Codec::Zlib, &mut |piece| plain.add(piece)),
        |plain, _| Ok(crate::compression::Codec::Zlib.compress(plain)),
    );
    /// RFC 1951.
    #[cfg(feature = "compression")]
    DEFLATE = Via::new(
        |r, _, plain| r.inflate_into(crate::compression::Codec::Deflate, &mut |piece| plain.add(piece)),
        |plain, _| Ok(crate::compression::Codec::Deflate.compress(plain)),
    );
    /// One member of RFC 1952.
    #[cfg(feature = "gzip")]
    GZIP = Via::new(streams::gunzip, streams::gzip);
    /// One frame of RFC 8878.
    #[cfg(feature = "zstd")]
    ZSTD = Via::new(streams::unzstd, streams::zstd);
    /// One LZ4 frame.
    #[cfg(feature = "lz4")]
    LZ4 = Via::new(streams::unlz4, streams::lz4);
    /// The standard alphabet of RFC 4648, with padding.
    #[cfg(feature = "base64")]
    BASE64 = Via::new(printable::unbase64, printable::base64);
}
