//! Values as the frames of an asynchronous stream, through `tokio_util`.

use core::marker::PhantomData;
use std::vec::Vec;

use bytes::{Buf, BytesMut};
use tokio_util::codec::{Decoder, Encoder};

use crate::decode::Decode;
use crate::error::{Bytes, Error, ErrorKind, Result};
use crate::layout::Layout;
use crate::options::Options;
use crate::order::{OrderFor, Unset};
use crate::read::Reader;
use crate::write::encode::Encode;

/// A `Decoder` and an `Encoder` for `T`, to give to `tokio_util::codec::Framed`.
///
/// A frame may take 8 MiB, unless [`max_frame_size`](Self::max_frame_size) says otherwise. One that states a
/// larger size is refused before its bytes arrive. Offsets in a reader's errors count from the start of the
/// stream.
pub struct Codec<T: Layout, O = Unset> {
    options: Options<O, T::Params>,
    max_frame_size: usize,
    /// The next frame takes at least this many bytes.
    wanted: u64,
    offset: u64,
    outgoing: Vec<u8>,
    value: PhantomData<fn(T) -> T>,
}

impl<T: Layout<Params = ()>> Codec<T> {
    /// A codec for a type that needs no byte order and no parameters.
    pub fn new() -> Self {
        Self::with(Options::new())
    }
}

impl<T: Layout<Params = ()>> Default for Codec<T> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T: Layout, O> Codec<T, O> {
    /// A codec with a byte order, parameters or limits, which hold for each frame.
    pub fn with(options: Options<O, T::Params>) -> Self {
        Self {
            options,
            max_frame_size: 8 << 20,
            wanted: 0,
            offset: 0,
            outgoing: Vec::new(),
            value: PhantomData,
        }
    }

    /// Sets the most bytes that a frame may take, in either direction.
    #[must_use]
    pub fn max_frame_size(self, bytes: usize) -> Self {
        Self {
            max_frame_size: bytes,
            ..self
        }
    }

    fn check_size(&self, size: u64) -> Result<()> {
        let most = self.max_frame_size as u64;
        if size <= most {
            return Ok(());
        }
        let expected = format_args!("a frame of at most {}", Bytes(most));
        Err(Error::new(
            ErrorKind::Limit,
            expected,
            format_args!("one of at least {size}"),
        ))
    }

    fn take(&mut self, source: &mut BytesMut, frame: Result<(T, usize)>) -> Result<Option<T>> {
        let checked = frame.and_then(|(value, size)| match size {
            0 => Err(Error::invalid(
                "a frame of at least one byte",
                "an empty one",
            )),
            _ => self.check_size(size as u64).map(|()| (value, size)),
        });
        let (value, size) = checked.map_err(|error| error.shifted(self.offset))?;
        source.advance(size);
        (self.wanted, self.offset) = (0, self.offset + size as u64);
        Ok(Some(value))
    }
}

impl<T: Layout, O> core::fmt::Debug for Codec<T, O> {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        f.debug_struct("Codec")
            .field("max_frame_size", &self.max_frame_size)
            .finish_non_exhaustive()
    }
}

impl<T: for<'a> Decode<'a>, O: OrderFor<T::Order>> Decoder for Codec<T, O> {
    type Item = T;
    type Error = Error;

    fn decode(&mut self, source: &mut BytesMut) -> Result<Option<T>> {
        let len = source.len() as u64;
        if len < self.wanted.max(1) {
            return Ok(None);
        }
        match self.options.decode_partial::<T>(source) {
            Ok(Ok(frame)) => self.take(source, Ok(frame)),
            Ok(Err(missing)) => {
                self.wanted = len.saturating_add(missing);
                // A frame that runs to the end of the stream may be whole already.
                let least = if missing == 1 && T::IS_OPEN_ENDED {
                    len
                } else {
                    self.wanted
                };
                self.check_size(least)
                    .map_err(|error| error.shifted(self.offset))?;
                Ok(None)
            }
            Err(error) => self.take(source, Err(error)),
        }
    }

    fn decode_eof(&mut self, source: &mut BytesMut) -> Result<Option<T>> {
        if source.is_empty() {
            return Ok(None);
        }
        let frame =
            Reader::new(source, self.options.limits).prefix(|r| self.options.decode::<T>(r));
        self.take(source, frame)
    }
}

impl<T: Encode, O: OrderFor<T::Order>> Encoder<T> for Codec<T, O> {
    type Error = Error;

    fn encode(&mut self, value: T, sink: &mut BytesMut) -> Result<()> {
        self.outgoing.clear();
        value.append_to_with(&mut self.outgoing, self.options)?;
        self.check_size(self.outgoing.len() as u64)?;
        sink.extend_from_slice(&self.outgoing);
        Ok(())
    }
}
