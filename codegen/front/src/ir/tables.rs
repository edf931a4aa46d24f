//! The built-in number codes, codecs and character sets. A new one is a row here and its code in the runtime.

use super::values::Interval;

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
    /// It is `extern`, so `runtime` is the path of a Rust type.
    pub is_extern: bool,
}

impl NumberCode {
    /// Those that a spec names with one word.
    pub const ALL: &[Self] = &[
        Self::varint("uleb128", "Uleb128", false),
        Self::varint("sleb128", "Sleb128", true),
        Self::varint("vlq", "Vlq", false),
        Self::varint("bijective_vlq", "BijectiveVlq", false),
        Self {
            min_size: 0,
            ..Self::varint("anchor", "Anchor", false)
        },
    ];

    /// Zero bytes up to another byte or the end of the region. Only a field has this type.
    pub const ZEROS: &Self = &Self {
        name: "zeros(..)",
        runtime: "Zeros",
        is_signed: false,
        min_size: 0,
        is_padding: true,
        is_extern: false,
    };

    const fn varint(name: &'static str, runtime: &'static str, is_signed: bool) -> Self {
        Self {
            name,
            runtime,
            is_signed,
            min_size: 1,
            is_padding: false,
            is_extern: false,
        }
    }

    /// Whether it takes no bytes, and its value names its place.
    pub fn is_anchor(&self) -> bool {
        self.min_size == 0 && !self.is_padding
    }

    /// The code that a spec spells so.
    pub fn named(name: &str) -> Option<&'static Self> {
        Self::ALL.iter().find(|code| code.name == name)
    }
}

/// A way for an unsigned integer to stand for another value.
#[derive(Debug)]
pub struct Mapping {
    /// How a spec spells it.
    pub name: &'static str,
    /// What the runtime calls it.
    pub runtime: &'static str,
    /// The integers that those from 0 up to one stand for. Without this, it is a float of 16 bits.
    pub values: Option<fn(i128) -> Interval>,
}

impl Mapping {
    /// Every mapping.
    pub const ALL: &[Self] = &[
        Self::new(
            "zigzag",
            "Zigzag",
            Some(|most| Interval::new(-((most + 1) / 2), most / 2)),
        ),
        Self::new(
            "bcd",
            "Bcd",
            Some(|most| Interval::new(0, most_in_bcd(most))),
        ),
        Self::new("f16", "F16", None),
        Self::new("bf16", "Bf16", None),
    ];

    const fn new(
        name: &'static str,
        runtime: &'static str,
        values: Option<fn(i128) -> Interval>,
    ) -> Self {
        Self {
            name,
            runtime,
            values,
        }
    }

    /// The mapping that a spec spells so.
    pub fn named(name: &str) -> Option<&'static Self> {
        Self::ALL.iter().find(|mapping| mapping.name == name)
    }
}

/// No number whose digits, at four bits each, are at most `bits` is greater than this.
fn most_in_bcd(bits: i128) -> i128 {
    if bits < 16 {
        bits.min(9)
    } else {
        10 * most_in_bcd(bits >> 4) + 9
    }
}

/// A way to write an integer as text.
#[derive(Debug, PartialEq, Eq)]
pub struct Numeral {
    /// How a spec spells it.
    pub name: &'static str,
    /// The number of digits that it has.
    pub radix: u32,
    /// Its letters are written in upper case.
    pub is_upper: bool,
    /// A `-` may come first, and its values are those of `i64`, not `u64`.
    pub is_signed: bool,
}

impl Numeral {
    /// Every numeral.
    pub const ALL: &[Self] = &[
        Self::new("decimal", 10),
        Self::new("octal", 8),
        Self::new("hex", 16),
        Self {
            is_upper: true,
            ..Self::new("upper_hex", 16)
        },
        Self {
            is_signed: true,
            ..Self::new("signed_decimal", 10)
        },
    ];

    /// `uint(..)` and `int(..)`, whose digits are whole bytes in the field's order.
    pub const BYTES: &[Self; 2] = &[
        Self::new("uint(..)", 256),
        Self {
            is_signed: true,
            ..Self::new("int(..)", 256)
        },
    ];

    /// Whether it is one of [`BYTES`](Self::BYTES), and so no text.
    pub fn is_bytes(&self) -> bool {
        self.radix == 256
    }

    const fn new(name: &'static str, radix: u32) -> Self {
        Self {
            name,
            radix,
            is_upper: false,
            is_signed: false,
        }
    }

    /// The numeral that a spec spells so.
    pub fn named(name: &str) -> Option<&'static Self> {
        Self::ALL.iter().find(|numeral| numeral.name == name)
    }
}

/// A way to turn bytes into other bytes, and back.
#[derive(Debug, PartialEq, Eq)]
pub struct Codec {
    /// How a spec spells it. The runtime's constant is the same in capitals.
    pub name: &'static str,
    /// What the runtime calls it as a type of its own, if it is also one, as `zlib` is.
    pub runtime: &'static str,
    /// The names of its parameters. Each takes bytes, and only one if its name ends in `byte`.
    pub params: &'static [&'static str],
    /// How many of those must be given.
    pub required: usize,
    /// Where the coded bytes end.
    pub reach: Reach,
    /// What the Rust type at the path `runtime` is, if it is `extern`. A type is a codec whose decoded bytes are its text.
    pub external: Option<ExternKind>,
}

/// What an `extern` item declares.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ExternKind {
    /// `extern type`
    Type,
    /// `extern number`
    Number,
    /// `extern codec`
    Codec,
    /// `extern checksum`
    Checksum,
}

impl ExternKind {
    /// Every kind.
    pub const ALL: [Self; 4] = [Self::Type, Self::Number, Self::Codec, Self::Checksum];

    /// The word after `extern`.
    pub fn word(self) -> &'static str {
        match self {
            Self::Type => "type",
            Self::Number => "number",
            Self::Codec => "codec",
            Self::Checksum => "checksum",
        }
    }
}

/// Where the bytes of a [`Codec`] end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reach {
    /// They say so themselves, and are at least so many.
    Frame(u64),
    /// With their region.
    Region,
    /// There are as many as the content takes.
    Content,
}

impl Codec {
    /// Every codec.
    pub const ALL: &[Self] = &[
        Self {
            runtime: "Zlib",
            ..Self::new("zlib", &[], Reach::Frame(8))
        },
        Self {
            runtime: "Deflate",
            ..Self::new("deflate", &[], Reach::Frame(2))
        },
        Self::new("gzip", &[], Reach::Frame(20)),
        Self::new("zstd", &[], Reach::Frame(9)),
        Self::new("lz4", &[], Reach::Frame(11)),
        Self::new("cobs", &[], Reach::Frame(2)),
        Self::new("slip", &[], Reach::Frame(2)),
        Self {
            required: 0,
            ..Self::new("base64", &["width_byte", "line_end"], Reach::Region)
        },
        Self::new("hex", &[], Reach::Region),
        Self::new("upper_hex", &[], Reach::Region),
        Self::new("xor", &["key"], Reach::Content),
        Self::new(
            "escaped",
            &["escape_byte", "special", "stand_ins"],
            Reach::Region,
        ),
        Self {
            required: 2,
            ..Self::new(
                "stuffed",
                &["pattern", "extra_byte", "highest_next_byte"],
                Reach::Region,
            )
        },
    ];

    const fn new(name: &'static str, params: &'static [&'static str], reach: Reach) -> Self {
        Self {
            name,
            runtime: "",
            params,
            required: params.len(),
            reach,
            external: None,
        }
    }

    /// Those that are also types, whose value is compressed bytes.
    pub fn types() -> impl Iterator<Item = &'static Self> {
        Self::ALL.iter().filter(|codec| !codec.runtime.is_empty())
    }

    /// Whether it is an `extern type`.
    pub fn is_extern_type(&self) -> bool {
        self.external == Some(ExternKind::Type)
    }

    /// The size of its shortest coded form.
    pub fn min_size(&self) -> u64 {
        match self.reach {
            Reach::Frame(size) => size,
            Reach::Region | Reach::Content => 0,
        }
    }

    /// The codec that a spec spells so.
    pub fn named(name: &str) -> Option<&'static Self> {
        Self::ALL.iter().find(|codec| codec.name == name)
    }
}

/// A legacy character set, in which ASCII stands for itself.
#[derive(Debug, PartialEq, Eq)]
pub struct Charset {
    /// How a spec spells it. The runtime calls it the same, in capitals.
    pub name: &'static str,
}

impl Charset {
    /// The feature of the runtime that has them.
    pub const FEATURE: &str = "charsets";

    /// Every character set.
    pub const ALL: &[Self] = &[
        Self { name: "cp437" },
        Self { name: "cp866" },
        Self { name: "cp874" },
        Self { name: "cp1250" },
        Self { name: "cp1251" },
        Self { name: "cp1252" },
        Self { name: "cp1253" },
        Self { name: "cp1254" },
        Self { name: "cp1255" },
        Self { name: "cp1256" },
        Self { name: "cp1257" },
        Self { name: "cp1258" },
        Self { name: "iso8859_2" },
        Self { name: "iso8859_5" },
        Self { name: "iso8859_7" },
        Self { name: "iso8859_15" },
        Self { name: "koi8_r" },
        Self { name: "koi8_u" },
        Self { name: "mac_roman" },
        Self { name: "shift_jis" },
        Self { name: "euc_jp" },
        Self { name: "euc_kr" },
        Self { name: "gbk" },
        Self { name: "gb18030" },
        Self { name: "big5" },
    ];

    /// The character set that a spec spells so.
    pub fn named(name: &str) -> Option<&'static Self> {
        Self::ALL.iter().find(|charset| charset.name == name)
    }
}
