//! gimli's slice, with one of its limits lifted.

use std::borrow::Cow;

use gimli::{EndianSlice, Reader, ReaderOffsetId, Result, RunTimeEndian};

/// Bytes of DWARF. A small number may be padded to any length, as BOLT does to patch an entry in place.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Slice<'a>(EndianSlice<'a, RunTimeEndian>);

impl<'a> Slice<'a> {
    pub(crate) fn new(bytes: &'a [u8], order: RunTimeEndian) -> Self {
        Self(EndianSlice::new(bytes, order))
    }

    pub(crate) fn bytes(self) -> &'a [u8] {
        self.0.slice()
    }

    pub(crate) fn text(self) -> String {
        self.0.to_string_lossy().into_owned()
    }
}

macro_rules! forward {
    ($(fn $name:ident(&$($mutable:ident)? ; $($argument:ident: $type:ty),*) -> $result:ty;)*) => {$(
        #[inline]
        fn $name(&$($mutable)? self, $($argument: $type),*) -> $result {
            Reader::$name(&$($mutable)? self.0, $($argument),*)
        }
    )*};
}

impl Reader for Slice<'_> {
    type Endian = RunTimeEndian;
    type Offset = usize;

    fn read_uleb128_u16(&mut self) -> Result<u16> {
        u16::try_from(self.read_uleb128()?).map_err(|_| gimli::Error::BadUnsignedLeb128)
    }

    #[inline]
    fn offset_from(&self, base: &Self) -> usize {
        self.0.offset_from(base.0)
    }

    #[inline]
    fn split(&mut self, length: usize) -> Result<Self> {
        self.0.split(length).map(Self)
    }

    forward! {
        fn endian(&;) -> RunTimeEndian;
        fn len(&;) -> usize;
        fn offset_id(&;) -> ReaderOffsetId;
        fn lookup_offset_id(&; id: ReaderOffsetId) -> Option<usize>;
        fn find(&; byte: u8) -> Result<usize>;
        fn to_slice(&;) -> Result<Cow<'_, [u8]>>;
        fn to_string(&;) -> Result<Cow<'_, str>>;
        fn to_string_lossy(&;) -> Result<Cow<'_, str>>;
        fn empty(&mut;) -> ();
        fn truncate(&mut; length: usize) -> Result<()>;
        fn skip(&mut; length: usize) -> Result<()>;
        fn read_u8(&mut;) -> Result<u8>;
        fn read_slice(&mut; buffer: &mut [u8]) -> Result<()>;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_padded_number_is_read_and_a_large_one_is_not() {
        let read = |bytes| {
            Slice::new(bytes, RunTimeEndian::Little)
                .read_uleb128_u16()
                .ok()
        };
        assert_eq!(read(b"\x81\x80\x80\x80\0"), Some(1));
        assert_eq!(read(b"\x81\x80\x04"), None);
    }
}
