//! Views: values that borrow the input and decode each field when it is asked for.

pub(crate) mod array;
pub(crate) mod edit;
pub(crate) mod element;
pub(crate) mod leaves;
pub(crate) mod list;
pub(crate) mod progress;

use core::marker::PhantomData;
use core::ops::Range;

use crate::decode::Decode;
use crate::endian::Endian;
use crate::error::Result;
use crate::layout::{Layout, Params};
use crate::limits::Limits;
use crate::options::Options;
use crate::order::{OrderFor, Unset};
use crate::read::origin::Origin;
use crate::read::{Checks, Reader};

/// The part of a [`View`] that is generated.
pub trait Parse<'a>: Copy {
    /// Its parameters, or `()`.
    type Params: Params;

    /// Where its byte order comes from, as in [`Layout::Order`].
    type Order;

    /// The byte order that it is given.
    type Endian: Endian;

    /// The size of every value, if it is a constant.
    const SIZE: Option<usize> = None;

    /// Finds the fields of a value at the reader's position.
    fn parse(r: &mut Reader<'a>, e: Self::Endian, params: Self::Params) -> Result<Self>;

    /// What `parse` was given.
    fn context(&self) -> (Origin<'a>, Self::Endian, Self::Params);

    /// How far `parse` could look ahead, if that is past the value's end.
    #[inline]
    fn horizon(&self) -> usize {
        0
    }
}

/// A value that borrows its bytes, allocates nothing, and has one method for each field.
///
/// Making a view checks every extent, and the constants and ranges that it passes on the way. It does
/// not look at checksums, text, compressed data, the elements of an [`Array`](crate::Array) or the targets of pooled
/// and pinned fields. [`validate`](Self::validate) does.
pub trait View<'a>: Parse<'a> {
    /// The type whose methods edit a field in place.
    type Editor;

    /// Starts an edit in place: `view.edit().field(value)?.apply(&mut bytes)`.
    ///
    /// Only fields of fixed size on which no layout or checksum depends can be edited.
    fn edit(&self) -> Self::Editor;

    /// Makes a view of a value that takes all of `bytes`.
    #[inline]
    fn from_bytes(bytes: &'a [u8]) -> Result<Self>
    where
        Self: Parse<'a, Params = ()>,
        Unset: OrderFor<Self::Order, Endian = Self::Endian>,
    {
        Self::from_bytes_with(bytes, Options::new())
    }

    /// [`from_bytes`](Self::from_bytes) for a type that leaves its byte order open.
    #[inline]
    fn from_bytes_as<E>(bytes: &'a [u8], order: E) -> Result<Self>
    where
        Self: Parse<'a, Params = ()>,
        E: Endian + OrderFor<Self::Order, Endian = Self::Endian>,
    {
        Self::from_bytes_with(bytes, Options::new().endian(order))
    }

    /// [`from_bytes`](Self::from_bytes) with a byte order, parameters or limits.
    #[inline]
    fn from_bytes_with<O>(bytes: &'a [u8], options: Options<O, Self::Params>) -> Result<Self>
    where
        O: OrderFor<Self::Order, Endian = Self::Endian>,
    {
        Reader::new(bytes, options.limits)
            .viewing(Checks::Extents)
            .whole(|r| options.parse(r))
    }

    /// Makes a view of a value at the start of `bytes`, and says how many of them it takes.
    #[inline]
    fn from_prefix(bytes: &'a [u8]) -> Result<(Self, usize)>
    where
        Self: Parse<'a, Params = ()>,
        Unset: OrderFor<Self::Order, Endian = Self::Endian>,
    {
        Self::from_prefix_with(bytes, Options::new())
    }

    /// [`from_prefix`](Self::from_prefix) with a byte order, parameters or limits.
    #[inline]
    fn from_prefix_with<O>(
        bytes: &'a [u8],
        options: Options<O, Self::Params>,
    ) -> Result<(Self, usize)>
    where
        O: OrderFor<Self::Order, Endian = Self::Endian>,
    {
        Reader::new(bytes, options.limits)
            .viewing(Checks::Extents)
            .prefix(|r| options.parse(r))
    }

    /// Makes views of the values that fill `bytes`, one at a time and in a single pass.
    #[inline]
    fn each_in(bytes: &'a [u8]) -> Each<'a, Self>
    where
        Self: Parse<'a, Params = ()>,
        Unset: OrderFor<Self::Order, Endian = Self::Endian>,
    {
        Self::each_in_with(bytes, Options::new())
    }

    /// [`each_in`](Self::each_in) with a byte order, parameters or limits.
    #[inline]
    fn each_in_with<O>(bytes: &'a [u8], options: Options<O, Self::Params>) -> Each<'a, Self>
    where
        O: OrderFor<Self::Order, Endian = Self::Endian>,
    {
        Each {
            reader: Reader::new(bytes, options.limits).viewing(Checks::Extents),
            options: (options.order.endian(), options.params),
            index: 0,
            view: PhantomData,
        }
    }

    /// Checks everything.
    fn validate(&self) -> Result<()> {
        self.validate_with(Limits::new())
    }

    /// [`validate`](Self::validate) under other limits.
    fn validate_with(&self, limits: Limits) -> Result<()> {
        let (origin, e, params) = self.context();
        origin
            .whole(origin.reader(limits).viewing(Checks::All), |r| {
                r.seeing(self.horizon(), |r| Self::parse(r, e, params))
            })
            .map(drop)
    }

    /// Reads the same bytes into the owned type of the same name, checking all of them.
    fn to_value<T>(&self) -> Result<T>
    where
        T: Decode<'a> + Layout<Params = Self::Params, Order = Self::Order>,
    {
        let (origin, e, params) = self.context();
        origin.whole(origin.reader(Limits::new()), |r| {
            // The owner of an offset in a part may be outside it.
            let is_all = T::HAS_LINKS && r.is_all();
            r.seeing(self.horizon(), |r| match is_all {
                true => r.root(e, params),
                false => T::decode(r, e, params),
            })
        })
    }

    /// The bytes that the value takes.
    #[inline]
    fn as_bytes(&self) -> &'a [u8] {
        self.context().0.bytes
    }

    /// Where those bytes are in the input.
    #[inline]
    fn byte_range(&self) -> Range<usize> {
        self.context().0.range()
    }
}

impl Origin<'_> {
    #[inline]
    fn range(&self) -> Range<usize> {
        self.start()..self.start() + self.bytes.len()
    }
}

impl<O, P: Params> Options<O, P> {
    #[inline]
    fn parse<'a, V>(self, r: &mut Reader<'a>) -> Result<V>
    where
        V: Parse<'a, Params = P>,
        O: OrderFor<V::Order, Endian = V::Endian>,
    {
        self.params.check()?;
        V::parse(r, self.order.endian(), self.params)
    }
}

/// The views that [`View::each_in`] makes. It ends after the first error.
#[derive(Clone, Debug)]
pub struct Each<'a, V: Parse<'a>> {
    reader: Reader<'a>,
    options: (V::Endian, V::Params),
    index: usize,
    view: PhantomData<V>,
}

impl<'a, V: Parse<'a>> Each<'a, V> {
    /// Checks everything in each value on the way, as [`View::validate`] does in a second pass.
    #[inline]
    #[must_use]
    pub fn validating(self) -> Self {
        let reader = self.reader.viewing(Checks::All);
        Self { reader, ..self }
    }
}

impl<'a, V: Parse<'a>> Iterator for Each<'a, V> {
    type Item = Result<V>;

    #[inline(always)]
    fn next(&mut self) -> Option<Result<V>> {
        if self.reader.remaining() == 0 {
            return None;
        }
        let (e, params) = self.options;
        let view = self.reader.element(
            self.index,
            0,
            #[cfg_attr(not(debug_assertions), inline(always))]
            |r| {
                let view = params.check().and_then(|()| V::parse(r, e, params))?;
                r.expect_whole_bytes().map(|()| view)
            },
        );
        self.index += 1;
        if view.is_err() {
            self.reader.halt();
        }
        Some(view)
    }
}
