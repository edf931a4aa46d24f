//! The trait that reads an owned value.

#[cfg(feature = "alloc")]
use alloc::vec::Vec;

use crate::arrival::{Arrived, partial};
use crate::endian::Endian;
use crate::error::Result;
use crate::layout::{Layout, Params};
use crate::options::Options;
use crate::order::{OrderFor, Unset};
use crate::read::Reader;
#[cfg(feature = "std")]
use crate::stream::Stream;
use crate::target::{Links, find_owners};
#[cfg(feature = "alloc")]
use crate::{
    endian::with_fixed_order, error::Error, layout::Strided, limits::Limits, read::arrays::Count,
};

/// Reads an owned value, checking all of it.
///
/// Every method fails with an [`Error`](crate::Error) that says where and why the bytes do not fit.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be read from bytes",
    note = "derive `bytespec::Layout` for it, or say what is stored in its place with `#[bytespec(as = ...)]`"
)]
pub trait Decode<'a>: Layout + Sized {
    /// Reads a value at the reader's position. Implement this; call the others.
    fn decode<E: Endian>(r: &mut Reader<'a>, e: E, params: Self::Params) -> Result<Self>;

    /// Reads an array for a holder that cannot see this type. A type with a stride does it in one pass.
    #[cfg(feature = "alloc")]
    #[doc(hidden)]
    #[inline]
    fn decode_many<E: Endian>(
        r: &mut Reader<'a>,
        count: Count,
        e: E,
        params: Self::Params,
    ) -> Result<Vec<Self>> {
        r.foreign_structs(count, e, params)
    }

    /// Reads a value that cannot fail from a region of its size.
    ///
    /// A trait's method is simplified before it is inlined, which removes the errors that cannot happen.
    #[cfg(feature = "alloc")]
    #[doc(hidden)]
    #[inline]
    fn decode_exact<E: Endian>(r: &mut Reader<'a>, e: E) -> Result<Self>
    where
        Self: Strided<Params = ()>,
    {
        assert!(r.remaining() as u64 == Self::stride(())?);
        Self::decode(r, e, ())
    }

    /// [`decode_many`](Self::decode_many) for an array of constant length.
    #[doc(hidden)]
    #[inline(always)]
    fn decode_array<E: Endian, const N: usize>(
        r: &mut Reader<'a>,
        e: E,
        params: Self::Params,
    ) -> Result<[Self; N]> {
        r.array_of(e, params)
    }

    /// Moves past a value without building it. It may pass one that `decode` would reject.
    #[doc(hidden)]
    #[inline]
    fn skip_over<E: Endian>(r: &mut Reader<'a>, e: E, params: Self::Params) -> Result<()> {
        Self::decode(r, e, params).map(drop)
    }

    /// Whether [`visit_links`](Self::visit_links) may show anything.
    #[doc(hidden)]
    const HAS_LINKS: bool = false;

    /// Shows each anchor in the value, and each offset that `points`.
    #[doc(hidden)]
    #[inline]
    fn visit_links(&mut self, _visit: &mut Links<'_>) {}

    /// Reads a value that takes all of `bytes`.
    #[inline]
    fn from_bytes(bytes: &'a [u8]) -> Result<Self>
    where
        Self: Layout<Params = ()>,
        Unset: OrderFor<Self::Order>,
    {
        Self::from_bytes_with(bytes, Options::new())
    }

    /// [`from_bytes`](Self::from_bytes) for a type that leaves its byte order open.
    #[inline]
    fn from_bytes_as<E: Endian + OrderFor<Self::Order>>(bytes: &'a [u8], order: E) -> Result<Self>
    where
        Self: Layout<Params = ()>,
    {
        Self::from_bytes_with(bytes, Options::new().endian(order))
    }

    /// [`from_bytes`](Self::from_bytes) with a byte order, parameters or limits.
    #[inline]
    fn from_bytes_with<O: OrderFor<Self::Order>>(
        bytes: &'a [u8],
        options: Options<O, Self::Params>,
    ) -> Result<Self> {
        Reader::new(bytes, options.limits).whole(|r| options.decode(r))
    }

    /// Reads a value from the start of `bytes`, and says how many of them it took.
    #[inline]
    fn from_prefix(bytes: &'a [u8]) -> Result<(Self, usize)>
    where
        Self: Layout<Params = ()>,
        Unset: OrderFor<Self::Order>,
    {
        Self::from_prefix_with(bytes, Options::new())
    }

    /// [`from_prefix`](Self::from_prefix) with a byte order, parameters or limits.
    #[inline]
    fn from_prefix_with<O: OrderFor<Self::Order>>(
        bytes: &'a [u8],
        options: Options<O, Self::Params>,
    ) -> Result<(Self, usize)> {
        Reader::new(bytes, options.limits).prefix(|r| options.decode(r))
    }

    /// [`from_prefix`](Self::from_prefix) for bytes that are still arriving. Until more of them could make no
    /// difference, it gives `None` and allocates nothing.
    #[inline]
    fn from_partial(bytes: &'a [u8]) -> Result<Option<(Self, usize)>>
    where
        Self: Layout<Params = ()>,
        Unset: OrderFor<Self::Order>,
    {
        Self::from_partial_with(bytes, Options::new())
    }

    /// [`from_partial`](Self::from_partial) with a byte order, parameters or limits.
    #[inline]
    fn from_partial_with<O: OrderFor<Self::Order>>(
        bytes: &'a [u8],
        options: Options<O, Self::Params>,
    ) -> Result<Option<(Self, usize)>> {
        Ok(options.decode_partial(bytes)?.ok())
    }

    /// Takes exactly one value's bytes from a stream, and waits for no others. An open-ended value takes
    /// the rest of the stream.
    ///
    /// A value that finds its end by looking at the bytes after it is
    /// [`Unsupported`](crate::ErrorKind::Unsupported), since those could not be put back. After any error,
    /// the stream is somewhere inside the value.
    #[cfg(feature = "std")]
    fn read_from(source: &mut (impl std::io::BufRead + ?Sized)) -> Result<Self>
    where
        Self: Owned + Layout<Params = ()>,
        Unset: OrderFor<Self::Order>,
    {
        Self::read_one(source, Options::new())
    }

    /// [`read_from`](Self::read_from) with a byte order, parameters or limits.
    #[cfg(feature = "std")]
    fn read_from_with<O: OrderFor<Self::Order>>(
        source: &mut (impl std::io::BufRead + ?Sized),
        options: Options<O, Self::Params>,
    ) -> Result<Self>
    where
        Self: Owned,
    {
        Self::read_one(source, options)
    }

    /// Reads values one after another from a stream, holding one at a time.
    #[cfg(feature = "std")]
    fn read_each<R: std::io::Read>(source: R) -> Stream<R, Self>
    where
        Self: Layout<Params = ()>,
    {
        Self::read_each_with(source, Options::new())
    }

    /// [`read_each`](Self::read_each) with a byte order, parameters or limits.
    #[cfg(feature = "std")]
    fn read_each_with<R: std::io::Read, O>(
        source: R,
        options: Options<O, Self::Params>,
    ) -> Stream<R, Self, O> {
        Stream::new(source, options)
    }
}

#[doc(hidden)]
impl<'a> Reader<'a> {
    /// Reads a value that is no part of another, so that it has the owners of its offsets.
    #[inline(always)]
    pub fn root<T: Decode<'a>>(&mut self, e: impl Endian, params: T::Params) -> Result<T> {
        if T::HAS_LINKS {
            let value = T::decode(self, e, params)?;
            Ok(find_owners(value, self.position(), T::visit_links))
        } else {
            T::decode(self, e, params)
        }
    }
}

impl<O, P: Params> Options<O, P> {
    #[inline]
    pub(crate) fn decode<'a, T>(self, r: &mut Reader<'a>) -> Result<T>
    where
        T: Decode<'a, Params = P>,
        O: OrderFor<T::Order>,
    {
        self.params.check()?;
        r.root(self.order.endian(), self.params)
    }

    #[inline]
    fn skip_over<'a, T>(self, r: &mut Reader<'a>) -> Result<()>
    where
        T: Decode<'a, Params = P>,
        O: OrderFor<T::Order>,
    {
        self.params.check()?;
        T::skip_over(r, self.order.endian(), self.params)
    }

    #[inline]
    pub(crate) fn decode_partial<'a, T>(self, bytes: &'a [u8]) -> Result<Arrived<T>>
    where
        T: Decode<'a, Params = P>,
        O: OrderFor<T::Order>,
    {
        partial(
            bytes,
            self.limits,
            |r| self.skip_over::<T>(r),
            |r| self.decode(r),
        )
    }
}

/// `for<'a> Decode<'a>`, which `Decode` itself cannot ask for.
#[cfg(feature = "std")]
#[diagnostic::on_unimplemented(
    message = "`{Self}` borrows its bytes, so it cannot come from a stream"
)]
pub trait Owned: Layout + Sized {
    /// See [`Decode::read_from`].
    fn read_one<O: OrderFor<Self::Order>>(
        source: &mut (impl std::io::BufRead + ?Sized),
        options: Options<O, Self::Params>,
    ) -> Result<Self>;
}

#[cfg(feature = "std")]
impl<T: for<'a> Decode<'a>> Owned for T {
    fn read_one<O: OrderFor<T::Order>>(
        source: &mut (impl std::io::BufRead + ?Sized),
        options: Options<O, T::Params>,
    ) -> Result<T> {
        crate::buffered::read_one(
            source,
            options.limits,
            |r| options.skip_over::<T>(r),
            |r| options.decode(r),
        )
    }
}

#[cfg(feature = "std")]
impl<R: std::io::Read, T: for<'a> Decode<'a>, O: OrderFor<T::Order>> Iterator for Stream<R, T, O> {
    type Item = Result<T>;

    fn next(&mut self) -> Option<Result<T>> {
        let options = self.options;
        self.next_with(|r| options.skip_over::<T>(r), |r| options.decode::<T>(r))
    }
}

/// For generated code and the executor. `weight` is what an element costs the budget.
#[cfg(feature = "alloc")]
#[doc(hidden)]
impl<'a> Reader<'a> {
    /// Reads an array of structs that vary in size.
    pub fn structs<T: Decode<'a>, E: Endian>(
        &mut self,
        count: Count,
        weight: u64,
        e: E,
        params: T::Params,
    ) -> Result<Vec<T>> {
        with_fixed_order!(e: E => self.vec(count, T::MIN_SIZE, weight, #[cfg_attr(not(debug_assertions), inline(always))] |r| T::decode(r, e, params)))
    }

    /// Reads an array of structs whose size depends on `params` alone.
    pub fn records<T: Decode<'a> + Strided, E: Endian>(
        &mut self,
        count: Count,
        weight: u64,
        e: E,
        params: T::Params,
    ) -> Result<Vec<T>> {
        let stride = T::stride(params)?;
        let fitting = self.fitting(count, stride, weight)?;
        let elements = with_fixed_order!(e: E => self.fitting_records(fitting, e, params))?;
        self.end_strided(count, stride, fitting, |r| {
            T::decode(r, e, params).map(drop)
        })?;
        Ok(elements)
    }

    /// [`records`](Self::records) for structs of bit fields of which any bytes are a value.
    pub fn packed_records<T: Decode<'a> + Strided<Params = ()>, E: Endian>(
        &mut self,
        count: Count,
        weight: u64,
        e: E,
    ) -> Result<Vec<T>> {
        let stride = T::stride(())?;
        let fitting = self.fitting(count, stride, weight)?;
        let chunks = self
            .advance(fitting * stride as usize)
            .chunks_exact(stride as usize);
        self.end_strided(count, stride, fitting, |r| T::decode(r, e, ()).map(drop))?;
        Ok(with_fixed_order!(e: E => chunks.map(|chunk| {
            // If anything looked at the error, even to drop it, small fields would be packed into its words.
            let value = T::decode_exact(&mut Reader::new(chunk, Limits::new()), e);
            value.map_err(core::mem::forget).expect("any bytes are a value")
        }).collect()))
    }

    fn fitting_records<T: Decode<'a> + Strided>(
        &mut self,
        fitting: usize,
        e: impl Endian,
        params: T::Params,
    ) -> Result<Vec<T>> {
        crate::layout::Params::specialize(
            params,
            #[cfg_attr(not(debug_assertions), inline(always))]
            |params| {
                let mut elements = Vec::with_capacity(fitting);
                self.each_fitting(
                    fitting,
                    T::stride(params)?,
                    #[inline(always)]
                    |r| {
                        // There is always room. Saying so removes the call that would make more, and
                        // with that the `Vec` can stay in registers.
                        if elements.len() == elements.capacity() {
                            return Err(Error::limit("memory"));
                        }
                        // With `?`, the first field is copied apart, which misaligns the wide stores.
                        T::decode(r, e, params).map(|element| elements.push(element))
                    },
                )?;
                Ok(elements)
            },
        )
    }
}
