//! The trait that writes an owned value.

#[cfg(feature = "alloc")]
use alloc::vec::Vec;

use super::Writer;
use super::output::{Output, fill};
use super::sink::Sink;
use crate::endian::Endian;
use crate::error::{Error, Result};
use crate::layout::{Layout, Params, same_params};
use crate::options::Options;
use crate::order::{OrderFor, Unset};

/// Writes an owned value, with every count, size, offset, padding and checksum filled in.
///
/// Every method fails rather than cut a number short or write bytes that would read back differently.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be written as bytes",
    note = "derive `bytespec::Layout` for it, or mark the type that holds it `#[bytespec(read_only)]`"
)]
pub trait Encode: Layout {
    /// Appends the value. Implement this; call the others.
    ///
    /// It returns `params`, with each parameter that is the count or size of a field set to what the
    /// value has.
    fn encode<E: Endian>(&self, w: &mut Writer, e: E, params: Self::Params)
    -> Result<Self::Params>;

    /// [`encode`](Self::encode) for any writer. Unless you implement this too, [`write_into`](Self::write_into)
    /// passes your type's bytes through a scratch buffer.
    #[inline]
    fn encode_to<B: Output, E: Endian>(
        &self,
        w: &mut Writer<B>,
        e: E,
        params: Self::Params,
    ) -> Result<Self::Params> {
        w.owning(|w| self.encode(w, e, params))
    }

    /// Whether `store_plain` works: the size depends on the parameters alone, and nothing is patched.
    #[doc(hidden)]
    const IS_PLAIN: bool = false;

    /// Appends the value to a record of a holder that cannot see this type.
    #[doc(hidden)]
    fn store_plain(&self, _: &mut impl Sink, _: impl Endian, _: Self::Params) -> Result<()> {
        Err(Error::unsupported(
            "a type that is written front to back",
            "another",
        ))
    }

    /// Appends an array for a holder that cannot see this type. A plain type does it in one pass.
    #[doc(hidden)]
    #[inline]
    fn encode_many<B: Output, E: Endian>(
        elements: &[Self],
        w: &mut Writer<B>,
        e: E,
        params: Self::Params,
    ) -> Result<()>
    where
        Self: Sized,
    {
        w.foreign_structs(elements, e, params)
    }

    /// The value's bytes.
    #[cfg(feature = "alloc")]
    #[inline]
    fn to_bytes(&self) -> Result<Vec<u8>>
    where
        Self: Layout<Params = ()>,
        Unset: OrderFor<Self::Order>,
    {
        self.to_bytes_with(Options::new())
    }

    /// [`to_bytes`](Self::to_bytes) for a type that leaves its byte order open.
    #[cfg(feature = "alloc")]
    #[inline]
    fn to_bytes_as<E: Endian + OrderFor<Self::Order>>(&self, order: E) -> Result<Vec<u8>>
    where
        Self: Layout<Params = ()>,
    {
        self.to_bytes_with(Options::new().endian(order))
    }

    /// [`to_bytes`](Self::to_bytes) with a byte order, parameters or limits.
    #[cfg(feature = "alloc")]
    #[inline]
    fn to_bytes_with<O: OrderFor<Self::Order>>(
        &self,
        options: Options<O, Self::Params>,
    ) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.append_to_with(&mut bytes, options)?;
        Ok(bytes)
    }

    /// Appends the value's bytes to `output`, which stays as it was on failure. Offsets in the value
    /// count from its own first byte.
    #[cfg(feature = "alloc")]
    #[inline]
    fn append_to(&self, output: &mut Vec<u8>) -> Result<()>
    where
        Self: Layout<Params = ()>,
        Unset: OrderFor<Self::Order>,
    {
        self.append_to_with(output, Options::new())
    }

    /// [`append_to`](Self::append_to) with a byte order, parameters or limits.
    #[cfg(feature = "alloc")]
    #[inline]
    fn append_to_with<O: OrderFor<Self::Order>>(
        &self,
        output: &mut Vec<u8>,
        options: Options<O, Self::Params>,
    ) -> Result<()> {
        Writer::append_to(output, options.limits, |w| options.encode(self, w))
    }

    /// Writes the value's bytes to the start of `buffer`, and returns their number. The rest of the buffer
    /// stays as it was, unless this fails.
    ///
    /// It allocates only for the constructs that `docs/rust.md` lists, such as pools, codecs and looking ahead, and for
    /// types that have no [`encode_to`](Self::encode_to). A short buffer is [`Truncated`](crate::ErrorKind::Truncated): the error
    /// names the size, and [`needed`](Error::needed) is what the buffer lacks.
    #[inline]
    fn write_into(&self, buffer: &mut [u8]) -> Result<usize>
    where
        Self: Layout<Params = ()>,
        Unset: OrderFor<Self::Order>,
    {
        self.write_into_with(buffer, Options::new())
    }

    /// [`write_into`](Self::write_into) with a byte order, parameters or limits.
    #[inline]
    fn write_into_with<O: OrderFor<Self::Order>>(
        &self,
        buffer: &mut [u8],
        options: Options<O, Self::Params>,
    ) -> Result<usize> {
        fill(
            buffer,
            options.limits,
            |w| {
                options.params.check()?;
                same_params(
                    options.params,
                    self.encode_to(w, options.order.endian(), options.params)?,
                )
            },
            |w| options.encode(self, w),
        )
    }

    /// The number of bytes that writing gives when it succeeds. It skips over
    /// arrays of fixed-size elements, and allocates only for pools and compression.
    fn encoded_size(&self) -> Result<usize>
    where
        Self: Layout<Params = ()>,
    {
        // No size depends on the order.
        let write = |w: &mut Writer| self.encode(w, crate::endian::Le, ());
        Ok(Writer::measure(crate::limits::Limits::new(), write)?.1)
    }

    /// [`encoded_size`](Self::encoded_size) with a byte order, parameters or limits.
    fn encoded_size_with<O: OrderFor<Self::Order>>(
        &self,
        options: Options<O, Self::Params>,
    ) -> Result<usize> {
        Ok(Writer::measure(options.limits, |w| options.encode(self, w))?.1)
    }

    /// Writes the value's bytes to a stream, all of them or, if the value is invalid, none.
    #[cfg(feature = "std")]
    fn write_to(&self, sink: impl std::io::Write) -> Result<()>
    where
        Self: Layout<Params = ()>,
        Unset: OrderFor<Self::Order>,
    {
        self.write_to_with(sink, Options::new())
    }

    /// [`write_to`](Self::write_to) with a byte order, parameters or limits.
    #[cfg(feature = "std")]
    fn write_to_with<O: OrderFor<Self::Order>>(
        &self,
        mut sink: impl std::io::Write,
        options: Options<O, Self::Params>,
    ) -> Result<()> {
        Ok(sink.write_all(&self.to_bytes_with(options)?)?)
    }
}

impl<O, P: Params> Options<O, P> {
    #[inline]
    fn encode<T>(self, value: &T, w: &mut Writer) -> Result<()>
    where
        T: Encode<Params = P> + ?Sized,
        O: OrderFor<T::Order>,
    {
        self.params.check()?;
        let found = value.encode(w, self.order.endian(), self.params)?;
        same_params(self.params, found)
    }
}

/// The `encode` of a type that has an `encode_to`.
#[doc(hidden)]
#[macro_export]
macro_rules! __encode_to_owned {
    () => {
        #[inline(always)]
        fn encode<__E: $crate::Endian>(
            &self,
            w: &mut $crate::Writer,
            e: __E,
            params: <Self as $crate::Layout>::Params,
        ) -> $crate::Result<<Self as $crate::Layout>::Params> {
            $crate::Encode::encode_to(self, w, e, params)
        }
    };
}

pub(crate) use __encode_to_owned as encode_to_owned;
