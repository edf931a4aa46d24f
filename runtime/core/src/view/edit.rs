//! Edits in place.

use crate::endian::Endian;
use crate::error::{Bytes, Error, InField, Result};
use crate::math;
use crate::read::origin::Origin;
use crate::scalar::Scalar;

/// New bytes for one field. It does not borrow the input, so it can be applied to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use = "nothing changes until the patch is applied"]
pub struct Patch<'v> {
    offset: usize,
    content: Content<'v>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Content<'v> {
    Scalar([u8; 16], usize),
    Bytes(&'v [u8]),
}

impl Patch<'_> {
    /// The field's offset in the input.
    pub fn offset(&self) -> usize {
        self.offset
    }

    /// The field's new bytes.
    pub fn bytes(&self) -> &[u8] {
        match &self.content {
            Content::Scalar(bytes, len) => &bytes[..*len],
            Content::Bytes(bytes) => bytes,
        }
    }

    /// Changes the field in `input`, which is what the view was made from, and nothing else.
    ///
    /// # Errors
    ///
    /// Fails if `input` is too short to be that.
    pub fn apply(&self, input: &mut [u8]) -> Result<()> {
        let (end, len) = (self.offset + self.bytes().len(), input.len());
        let too_short = || Error::invalid(Bytes(end as u64), len).at(self.offset);
        input
            .get_mut(self.offset..end)
            .ok_or_else(too_short)?
            .copy_from_slice(self.bytes());
        Ok(())
    }
}

/// In each method, `part` is the present bytes of the field `name`.
impl Origin<'_> {
    fn patch<'v>(
        &self,
        name: &str,
        part: &[u8],
        content: impl FnOnce() -> Result<Content<'v>>,
    ) -> Result<Patch<'v>> {
        let offset = self.offset_of(part);
        let expected = "a field that no checksum or layout depends on";
        let content =
            math::require(!self.is_sealed, expected, "one that does").and_then(|()| content());
        Ok(Patch {
            offset,
            content: content.in_field(name, offset)?,
        })
    }

    /// A patch whose bytes `store` fills in.
    pub fn patch_with(
        &self,
        name: &str,
        part: &[u8],
        store: impl FnOnce(&mut [u8]) -> Result<()>,
    ) -> Result<Patch<'static>> {
        self.patch(name, part, || {
            let (mut bytes, len) = ([0; 16], part.len().min(16));
            store(&mut bytes[..len]).map(|()| Content::Scalar(bytes, len))
        })
    }

    /// A patch for a scalar.
    pub fn patch_scalar<S: Scalar>(
        &self,
        name: &str,
        part: &[u8],
        value: S::Value,
        e: impl Endian,
    ) -> Result<Patch<'static>> {
        self.patch_with(name, part, |bytes| S::store(value, bytes, e.order()))
    }

    /// A patch for bytes, which must keep their length.
    pub fn patch_bytes<'v>(&self, name: &str, part: &[u8], value: &'v [u8]) -> Result<Patch<'v>> {
        self.patch(name, part, || {
            math::agrees("length", part.len(), value.len()).map(|()| Content::Bytes(value))
        })
    }
}
