//! The text inside an error, with or without an allocator.

use core::fmt::{Display, Write};

#[cfg(feature = "alloc")]
type Buffer = alloc::string::String;

/// Text that keeps its first bytes when it runs out of room.
#[cfg(not(feature = "alloc"))]
#[derive(Clone, Default)]
struct Buffer {
    bytes: [u8; 30],
    len: u8,
}

#[cfg(not(feature = "alloc"))]
impl Buffer {
    fn as_str(&self) -> &str {
        core::str::from_utf8(&self.bytes[..self.len.into()]).unwrap_or_default()
    }
}

#[cfg(not(feature = "alloc"))]
impl Write for Buffer {
    fn write_str(&mut self, text: &str) -> core::fmt::Result {
        for character in text.chars() {
            let room = &mut self.bytes[self.len.into()..];
            let room = room
                .get_mut(..character.len_utf8())
                .ok_or(core::fmt::Error)?;
            self.len += character.encode_utf8(room).len() as u8;
        }
        Ok(())
    }
}

#[derive(Clone, Default)]
pub(super) struct Words(Buffer);

impl Words {
    pub(super) fn new(text: impl Display) -> Self {
        let mut buffer = Buffer::default();
        // Writing fails only when the text is cut short, and its start is still of use.
        let _ = write!(buffer, "{text}");
        Self(buffer)
    }

    pub(super) fn as_str(&self) -> &str {
        self.0.as_str()
    }
}
