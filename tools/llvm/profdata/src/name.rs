//! The names of functions and virtual tables, and the hashes that stand for them.

use std::fmt::{self, Display};

use bytespec::prelude::*;
use bytespec_formats::profraw::NameDigestView;
use md5::{Digest, Md5};

/// The name of a function or a virtual table. It is usually UTF-8, but nothing promises that.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Name {
    bytes: Vec<u8>,
    md5: u64,
}

impl Name {
    /// Hashes a name.
    pub fn new(bytes: impl Into<Vec<u8>>) -> Self {
        let bytes = bytes.into();
        let md5 = md5(&bytes);
        Self { bytes, md5 }
    }

    /// For a name that was hashed before.
    pub(crate) fn with_md5(bytes: &[u8], md5: u64) -> Self {
        Self {
            bytes: bytes.to_vec(),
            md5,
        }
    }

    /// The name itself.
    pub fn as_bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// The first half of its MD5, by which profiles refer to it.
    pub fn md5(&self) -> u64 {
        self.md5
    }

    pub(crate) fn into_bytes(self) -> Vec<u8> {
        self.bytes
    }
}

impl Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(&String::from_utf8_lossy(&self.bytes))
    }
}

impl fmt::Debug for Name {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "\"{}\"", self.bytes.escape_ascii())
    }
}

pub(crate) fn md5(name: &[u8]) -> u64 {
    let digest = Md5::digest(name);
    NameDigestView::from_bytes(&digest)
        .expect("any 16 bytes are a digest")
        .name_md5()
}

/// Shows a build ID as other tools do.
pub(crate) struct Hex<'a>(pub(crate) &'a [u8]);

impl Display for Hex<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.iter().try_for_each(|byte| write!(f, "{byte:02x}"))
    }
}
