//! Calling the code of `extern` items, and holding it to what the checker takes for granted.

use alloc::boxed::Box;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::fmt;
use core::marker::PhantomData;

use super::traits::{Codec, Number, Type};
use crate::checksum::Checksum;
use crate::checksum::digest::{Sum, Summing};
use crate::codes::{AnyCode, Code};
use crate::error::{Error, ErrorKind, Result};
use crate::limits::Limits;

use crate::read::Reader;
use crate::via::Coded;
use crate::via::codec::{Plain, Via};
use crate::write::Writer;
use crate::write::output::Output;

/// Takes as many bytes as `read` says, which must be at least one.
fn take<T>(r: &mut Reader<'_>, read: impl FnOnce(&[u8]) -> Result<(T, usize)>) -> Result<T> {
    let (value, size) = read(r.peek()).map_err(|error| match error.kind() {
        ErrorKind::Truncated => r.short(0, r.remaining() as u64 + 1),
        _ => error.at(r.position()),
    })?;
    if size == 0 {
        return Err(
            Error::invalid("an `extern` that takes at least one byte", "none").at(r.position()),
        );
    }
    r.take(size as u64).map(|_| value)
}

fn comes_back(is_same: bool) -> Result<()> {
    crate::math::require(
        is_same,
        "bytes that the `extern` reads back as the same value",
        "others",
    )
}

/// The bytes that `write` gives, if `read` takes them all and finds what was written.
fn checked(
    write: impl FnOnce(&mut Vec<u8>) -> Result<()>,
    read: impl FnOnce(&[u8]) -> Result<(bool, usize)>,
) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    write(&mut bytes)?;
    comes_back(!bytes.is_empty() && matches!(read(&bytes), Ok((true, size)) if size == bytes.len()))
        .map(|()| bytes)
}

fn bytes_of<T: Type>(value: &T) -> Result<Vec<u8>> {
    checked(
        |bytes| value.write(bytes),
        |bytes| T::read(bytes).map(|(again, size)| (again == *value, size)),
    )
}

/// Reads an `extern type`.
pub fn read<T: Type>(r: &mut Reader<'_>) -> Result<T> {
    let start = r.position();
    let value = take(r, T::read)?;
    r.spend((r.position() - start) as u64).map(|()| value)
}

/// Takes the bytes of an `extern type` for a view.
pub fn view<'a, T: Type>(r: &mut Reader<'a>) -> Result<Coded<'a>> {
    let before = r.peek();
    read::<T>(r)?;
    Ok(Coded {
        origin: r.since(before),
        via: text::<T>(),
    })
}

/// Writes an `extern type`.
pub fn write<T: Type>(w: &mut Writer<impl Output>, value: &T) -> Result<()> {
    w.put(&bytes_of(value)?);
    Ok(())
}

/// An `extern type`, as a codec whose decoded bytes are its text.
pub const fn text<T: Type>() -> Via<'static> {
    Via::new(
        |r, _, plain| plain.add(take(r, T::read)?.to_string().as_bytes()),
        |text, _| {
            let value = String::from_utf8_lossy(text).parse::<T>();
            bytes_of(
                &value.map_err(|error| Error::invalid("the text of the `extern` type", error))?,
            )
        },
    )
}

/// An `extern codec`, whose bytes end by themselves or else with their region.
pub const fn codec<C: Codec, const IS_TERMINATED: bool>() -> Via<'static> {
    Via::new(
        |r, args, plain| {
            if IS_TERMINATED {
                return take(r, |coded| Ok(((), C::decode(coded, args.all(), plain)?)));
            }
            let (start, coded) = (r.position(), r.take_rest());
            match C::decode(coded, args.all(), plain) {
                Ok(size) if size == coded.len() => Ok(()),
                Ok(size) => Err(Error::invalid("the end of the coded bytes", "more")
                    .at(start + size.min(coded.len()))),
                Err(error) if error.kind() == ErrorKind::Truncated => Err(r.short(0, 1)),
                Err(error) => Err(error),
            }
        },
        |plain, args| {
            let (coded, mut again) = (
                C::encode(plain, args.all())?,
                Plain::new((plain.len() as u64, "memory")),
            );
            let is_whole =
                C::decode(&coded, args.all(), &mut again).is_ok_and(|size| size == coded.len());
            comes_back(is_whole && again.bytes == plain && !(IS_TERMINATED && coded.is_empty()))
                .map(|()| coded)
        },
    )
}

/// Starts an `extern checksum`.
pub fn sum<C: Checksum<Output: Sum> + 'static>() -> Box<dyn Summing> {
    Box::new(C::default())
}

/// An `extern number`.
pub struct Custom<N>(PhantomData<fn() -> N>);

impl<N: Number> Custom<N> {
    /// The code.
    pub const CODE: Self = Self(PhantomData);

    /// The same code, to be chosen at run time.
    pub const ANY: AnyCode = AnyCode {
        read: |r| Self::CODE.read(r).map(Into::into),
        write: |w, number| {
            let value = N::Value::try_from(number)
                .map_err(|_| Error::invalid("a number that the `extern` has", number))?;
            Self::CODE.write(w, value)
        },
    };
}

impl<N: Number> Code for Custom<N> {
    type Value = N::Value;

    fn read(self, r: &mut Reader<'_>) -> Result<N::Value> {
        take(r, N::read)
    }

    fn write(self, w: &mut Writer<impl Output>, value: N::Value) -> Result<()> {
        w.put(&checked(
            |bytes| N::write(value, bytes),
            |bytes| N::read(bytes).map(|(again, size)| (again == value, size)),
        )?);
        Ok(())
    }
}

impl<N> Clone for Custom<N> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<N> Copy for Custom<N> {}

impl<N> fmt::Debug for Custom<N> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(core::any::type_name::<N>())
    }
}

impl Coded<'_> {
    /// The value of an `extern type` in a view.
    ///
    /// # Errors
    ///
    /// Fails if the bytes are no `T`.
    pub fn value<T: Type>(&self) -> Result<T> {
        self.origin.reader(Limits::new()).whole(read)
    }
}
