//! The heap section of an indexed profile.

mod read;
mod slots;
mod write;

use bytespec_formats::memprof;

use super::model::Frame;

impl From<&memprof::Frame> for Frame {
    fn from(frame: &memprof::Frame) -> Self {
        Self {
            function: frame.function,
            line_offset: frame.line_offset,
            column: frame.column,
            is_inline: frame.is_inline,
        }
    }
}

impl From<Frame> for memprof::Frame {
    fn from(frame: Frame) -> Self {
        Self::new(
            frame.function,
            frame.line_offset,
            frame.column,
            frame.is_inline,
        )
    }
}
