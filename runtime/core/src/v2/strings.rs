//! Comparing text and bytes with the strings of a spec.

use crate::text::{Encoding, Str, Text};

/// Text in an owned value or a view.
pub trait Spelled {
    /// Whether it has exactly these characters.
    fn spells(&self, text: &str) -> bool;

    /// Its characters.
    fn characters(&self) -> impl Iterator<Item = char>;
}

impl<T: AsRef<str> + ?Sized> Spelled for T {
    #[inline]
    fn spells(&self, text: &str) -> bool {
        self.as_ref() == text
    }

    #[inline]
    fn characters(&self) -> impl Iterator<Item = char> {
        self.as_ref().chars()
    }
}

impl Spelled for Text<'_> {
    #[inline]
    fn spells(&self, text: &str) -> bool {
        match self.encoding {
            Encoding::Utf8 => self.bytes == text.as_bytes(),
            Encoding::Ascii => self.bytes == text.as_bytes() && text.is_ascii(),
            _ => *self == text,
        }
    }

    #[inline]
    fn characters(&self) -> impl Iterator<Item = char> {
        self.chars()
    }
}

impl Spelled for Str<'_> {
    #[inline]
    fn spells(&self, text: &str) -> bool {
        self.0.spells(text)
    }

    #[inline]
    fn characters(&self) -> impl Iterator<Item = char> {
        self.0.chars()
    }
}

/// The position of some text among `strings`, or their number if it is none of them.
#[inline]
pub fn which_text(text: &(impl Spelled + ?Sized), strings: &[&str]) -> u64 {
    let position = strings.iter().position(|string| text.spells(string));
    position.unwrap_or(strings.len()) as u64
}

/// The position of some bytes among `strings`, or their number if they are none of them.
#[inline]
pub fn which(bytes: &[u8], strings: &[&[u8]]) -> u64 {
    let position = strings.iter().position(|&string| string == bytes);
    position.unwrap_or(strings.len()) as u64
}

/// Stands in for a derived array until its numbers are known.
#[cfg(feature = "alloc")]
pub fn zeros<T: Clone + Default>(count: u64) -> alloc::vec::Vec<T> {
    alloc::vec![T::default(); count as usize]
}

/// The encoding of a legacy character set.
#[cfg(feature = "charsets")]
#[doc(hidden)]
#[macro_export]
macro_rules! __charset {
    ($name:ident) => {
        $crate::__v2::Encoding::Legacy($crate::__v2::Charset::$name)
    };
}

/// Says which feature a legacy character set needs.
#[cfg(not(feature = "charsets"))]
#[doc(hidden)]
#[macro_export]
macro_rules! __charset {
    ($name:ident) => {
        ::core::compile_error!("a legacy character set needs the feature `charsets` of `bytespec`")
    };
}
