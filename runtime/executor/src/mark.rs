//! How a note holds bytes: in full, or as just enough to know them again.

use std::fmt;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// Bytes that are hex digits in JSON.
#[derive(Clone, Debug, Default)]
pub(crate) struct Hex(pub(crate) Vec<u8>);

impl fmt::Display for Hex {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut chunks = self.0.chunks(1 << 12);
        chunks.try_for_each(|chunk| f.write_str(&hex::encode(chunk)))
    }
}

impl Serialize for Hex {
    fn serialize<S: Serializer>(&self, json: S) -> Result<S::Ok, S::Error> {
        json.collect_str(self)
    }
}

impl<'j> Deserialize<'j> for Hex {
    fn deserialize<D: Deserializer<'j>>(json: D) -> Result<Self, D::Error> {
        let digits = String::deserialize(json)?;
        hex::decode(digits)
            .map(Self)
            .map_err(serde::de::Error::custom)
    }
}

/// FNV-1a. Dumps hold it, so it must never change.
pub(crate) fn hash<'b>(bytes: impl IntoIterator<Item = &'b u8>) -> u64 {
    let step = |hash: u64, &byte: &u8| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
    bytes.into_iter().fold(0xcbf2_9ce4_8422_2325, step)
}

/// What tells the plain bytes of one value from those of another: themselves, or a hash of many.
pub(crate) fn mark(plain: &[u8]) -> String {
    match plain.len() {
        0..=16 => hex::encode(plain),
        _ => format!("#{:016x}", hash(plain)),
    }
}
