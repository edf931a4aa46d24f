//! Parameters that are text, bytes or arrays.

use super::Reader;
use crate::endian::ByteOrder;
use crate::error::{Error, Result};
use crate::text::{Encoding, Text};

/// Where a view finds a parameter that is text, bytes or an array. Only the struct that holds it can make one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Lent(Option<Loan>);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Loan {
    /// Bytes of the spec, or text as UTF-8.
    Constant(&'static [u8]),
    /// Text, from one position in the input to another.
    Text(usize, usize, Encoding),
    /// The same for bytes or an array.
    Array(usize, usize, ByteOrder),
}

impl Lent {
    /// A string of the spec.
    pub fn constant(bytes: &'static [u8]) -> Self {
        Self(Some(Loan::Constant(bytes)))
    }

    /// The error for a struct that is read or written without the one that lends to it.
    pub fn missing() -> Error {
        Error::unsupported(
            "a holder that gives this struct its text and arrays",
            "none",
        )
    }
}

/// For generated code.
#[doc(hidden)]
impl<'a> Reader<'a> {
    /// Lends bytes of the input, or an array that takes them.
    #[inline]
    pub fn lend(&self, bytes: &[u8], order: ByteOrder) -> Lent {
        let start = self.offset_of(bytes);
        Lent(Some(Loan::Array(
            start,
            start.wrapping_add(bytes.len()),
            order,
        )))
    }

    /// Lends text of the input.
    #[inline]
    pub fn lend_text(&self, text: impl AsText<'a>) -> Lent {
        let Text {
            bytes, encoding, ..
        } = text.as_text();
        let start = self.offset_of(bytes);
        Lent(Some(Loan::Text(
            start,
            start.wrapping_add(bytes.len()),
            encoding,
        )))
    }

    /// The bytes of what was lent.
    #[inline]
    pub fn borrowed_bytes(&self, lent: Lent) -> Result<&'a [u8]> {
        match lent.0 {
            Some(Loan::Constant(bytes)) => Some(bytes),
            Some(Loan::Text(start, end, _) | Loan::Array(start, end, _)) => {
                self.input.get(start..end)
            }
            None => None,
        }
        .ok_or_else(Lent::missing)
    }

    /// The text that was lent.
    #[inline]
    pub fn borrowed_text(&self, lent: Lent) -> Result<Text<'a>> {
        let (offset, encoding) = match lent.0 {
            Some(Loan::Text(start, _, encoding)) => (start, encoding),
            _ => (0, Encoding::Utf8),
        };
        Ok(Text {
            bytes: self.borrowed_bytes(lent)?,
            encoding,
            offset,
        })
    }

    /// Runs `read` on the bytes of the array that was lent, which were checked before, with their order.
    #[inline]
    pub fn borrowed<T>(
        &self,
        lent: Lent,
        read: impl FnOnce(&mut Self, ByteOrder) -> Result<T>,
    ) -> Result<T> {
        let is_big = matches!(lent.0, Some(Loan::Array(.., ByteOrder::Big)));
        read(
            &mut self.origin(self.borrowed_bytes(lent)?).sealed().trusted(),
            ByteOrder::big_if(is_big),
        )
    }
}

/// Text in a view.
pub trait AsText<'a> {
    /// The same text, whatever its encoding.
    fn as_text(&self) -> Text<'a>;
}

impl<'a> AsText<'a> for Text<'a> {
    fn as_text(&self) -> Text<'a> {
        *self
    }
}

impl<'a> AsText<'a> for crate::text::Str<'a> {
    fn as_text(&self) -> Text<'a> {
        self.0
    }
}
