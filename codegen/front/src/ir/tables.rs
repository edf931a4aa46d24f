//! The built-in number codes, codecs and checksums. A new one is a row here and its code in the runtime.

/// A way to store an integer in as many bytes as its value needs.
#[derive(Debug, PartialEq, Eq)]
pub struct NumberCode {
    /// How a spec spells it.
    pub name: &'static str,
    /// What the runtime calls it.
    pub runtime: &'static str,
    /// Its values are those of `i64`, not `u64`.
    pub is_signed: bool,
    /// No value takes fewer bytes.
    pub min_size: u64,
    /// The value is the number of bytes that it takes, so a spec can neither derive nor define it.
    pub is_padding: bool,
}

impl NumberCode {
    /// Those that a spec names with one word.
    pub const ALL: &[Self] = &[
        Self::varint("uleb128", "Uleb128", false),
        Self::varint("sleb128", "Sleb128", true),
        Self::varint("vlq", "Vlq", false),
    ];

    /// Zero bytes up to another byte or the end of the region. Only a field has this type.
    pub const ZEROS: &Self = &Self {
        name: "zeros(..)",
        runtime: "Zeros",
        is_signed: false,
        min_size: 0,
        is_padding: true,
    };

    const fn varint(name: &'static str, runtime: &'static str, is_signed: bool) -> Self {
        Self {
            name,
            runtime,
            is_signed,
            min_size: 1,
            is_padding: false,
        }
    }

    /// The code that a spec spells so.
    pub fn named(name: &str) -> Option<&'static Self> {
        Self::ALL.iter().find(|code| code.name == name)
    }
}

/// A format of compressed data.
#[derive(Debug, PartialEq, Eq)]
pub struct Codec {
    /// How a spec spells it.
    pub name: &'static str,
    /// What the runtime calls it.
    pub runtime: &'static str,
    /// The size of its shortest stream.
    pub min_size: u64,
}

impl Codec {
    /// Every codec.
    pub const ALL: &[Self] = &[
        Self::new("zlib", "Zlib", 8),
        Self::new("deflate", "Deflate", 2),
    ];

    const fn new(name: &'static str, runtime: &'static str, min_size: u64) -> Self {
        Self {
            name,
            runtime,
            min_size,
        }
    }

    /// The codec that a spec spells so.
    pub fn named(name: &str) -> Option<&'static Self> {
        Self::ALL.iter().find(|codec| codec.name == name)
    }
}

/// A way to sum bytes.
#[derive(Debug, PartialEq, Eq)]
pub struct Algorithm {
    /// How a spec spells it.
    pub name: &'static str,
    /// What the runtime calls it.
    pub runtime: &'static str,
    /// The size of its result.
    pub bytes: u8,
    /// It sums words in the field's byte order.
    pub has_order: bool,
}

impl Algorithm {
    /// Every algorithm.
    pub const ALL: &[Self] = &[
        Self::of_bytes("crc32", "Crc32", 4),
        Self::of_bytes("crc32c", "Crc32c", 4),
        Self::of_bytes("crc16", "Crc16", 2),
        Self::of_bytes("crc16_xmodem", "Crc16Xmodem", 2),
        Self::of_bytes("adler32", "Adler32", 4),
        Self::of_words("internet_sum", "Internet", 2),
        Self::of_bytes("sum8", "Sum8", 1),
        Self::of_words("sum16", "Sum16", 2),
        Self::of_words("sum32", "Sum32", 4),
        Self::of_bytes("xor8", "Xor8", 1),
    ];

    const fn of_bytes(name: &'static str, runtime: &'static str, bytes: u8) -> Self {
        Self {
            name,
            runtime,
            bytes,
            has_order: false,
        }
    }

    const fn of_words(name: &'static str, runtime: &'static str, bytes: u8) -> Self {
        Self {
            has_order: true,
            ..Self::of_bytes(name, runtime, bytes)
        }
    }

    /// The algorithm that a spec spells so.
    pub fn named(name: &str) -> Option<&'static Self> {
        Self::ALL.iter().find(|algorithm| algorithm.name == name)
    }
}
