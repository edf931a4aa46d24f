//! Ways to store an integer in as many bytes as its value needs. The checker's table names each.

use crate::error::{Error, Result};
use crate::math::narrow;
use crate::read::Reader;
use crate::write::{Writer, output::Output, sink::Sink};

/// A way to store an integer.
pub trait Code: Copy {
    /// The integer that holds its values.
    type Value: Copy + Into<i128> + TryFrom<i128>;

    /// Reads a number.
    fn read(self, r: &mut Reader<'_>) -> Result<Self::Value>;

    /// Appends the shortest form of a number.
    fn write(self, w: &mut Writer<impl Output>, value: Self::Value) -> Result<()>;

    /// Appends an array of numbers.
    #[inline]
    fn write_all(self, w: &mut Writer<impl Output>, values: &[Self::Value]) -> Result<()> {
        w.each(values, |w, &value| self.write(w, value))
    }
}

/// A [`Code`] that is chosen at run time.
#[derive(Clone, Copy, Debug)]
pub struct AnyCode {
    /// [`Code::read`]
    pub read: fn(&mut Reader<'_>) -> Result<i128>,
    /// [`Code::write`], which also fails for a number that the code does not have.
    pub write: fn(&mut Writer, i128) -> Result<()>,
}

impl Code for AnyCode {
    type Value = i128;

    #[inline]
    fn read(self, r: &mut Reader<'_>) -> Result<i128> {
        (self.read)(r)
    }

    #[inline]
    fn write(self, w: &mut Writer<impl Output>, value: i128) -> Result<()> {
        w.owning(|w| (self.write)(w, value))
    }
}

macro_rules! codes {
    ($($(#[$doc:meta])* $name:ident: $value:ty, |$r:ident| $read:expr, |$w:ident, $number:ident| $write:expr $(, all = $all:ident)?;)*) => {
        $(
            $(#[$doc])*
            #[derive(Clone, Copy, Debug)]
            pub struct $name;

            impl $name {
                /// The same code, to be chosen at run time.
                pub const ANY: AnyCode = AnyCode {
                    read: |r| $name.read(r).map(i128::from),
                    write: |w, number| $name.write(w, narrow(number)?),
                };
            }

            impl Code for $name {
                type Value = $value;

                #[inline]
                fn read(self, $r: &mut Reader<'_>) -> Result<$value> {
                    $read
                }

                #[inline]
                fn write(self, $w: &mut Writer<impl Output>, $number: $value) -> Result<()> {
                    $write
                }

                $(#[inline]
                fn write_all(self, w: &mut Writer<impl Output>, values: &[$value]) -> Result<()> {
                    w.$all(values);
                    Ok(())
                })?
            }
        )*

        /// The code whose type has this name.
        #[cfg(feature = "alloc")]
        pub fn named(name: &str) -> Option<AnyCode> {
            match name {
                $(stringify!($name) => Some($name::ANY),)*
                _ => None,
            }
        }
    };
}

codes! {
    /// Seven bits a byte, the least significant first.
    Uleb128: u64, |r| r.uleb128(), |w, value| { w.uleb128(value); Ok(()) }, all = uleb128s;
    /// The same in two's complement.
    Sleb128: i64, |r| r.sleb128(), |w, value| { w.sleb128(value); Ok(()) };
    /// Seven bits a byte, the most significant first.
    Vlq: u64, |r| read_vlq(r, 0), |w, value| { write_vlq(w, value, 0); Ok(()) };
    /// The same, but each byte before the last counts as one more, so that no number has two forms.
    BijectiveVlq: u64, |r| read_vlq(r, 1), |w, value| { write_vlq(w, value, 1); Ok(()) };
    /// No bytes. The number names the place for offsets. A reader makes it one more than the position, since 0 is no name.
    Anchor: u64, |r| Ok(r.position() as u64 + 1), |w, name| { w.anchor(name); Ok(()) };
    /// As many zero bytes as the number says.
    Zeros: u64, |r| r.gap(), |w, count| w.gap(count);
}

/// No number of 64 bits needs more groups of seven.
const LONGEST_VLQ: usize = 10;

/// Each byte before the last counts as `bias` more.
#[inline]
fn read_vlq(r: &mut Reader<'_>, bias: u64) -> Result<u64> {
    let mut value = 0_u64;
    for index in 0..LONGEST_VLQ {
        let Some(&byte) = r.peek().get(index) else {
            return Err(r.short(0, index as u64 + 1));
        };
        if value.leading_zeros() < 7 {
            break;
        }
        value = value << 7 | u64::from(byte & 0x7f);
        if byte < 0x80 {
            r.advance(index + 1);
            return Ok(value);
        }
        value = value.saturating_add(bias);
    }
    Err(Error::invalid("a varint of at most 64 bits", "a larger one").at(r.position()))
}

#[inline]
fn write_vlq(w: &mut Writer<impl Output>, mut value: u64, bias: u64) {
    let (mut bytes, mut first) = ([value as u8 & 0x7f; LONGEST_VLQ], LONGEST_VLQ - 1);
    while value > 0x7f {
        (value, first) = ((value >> 7) - bias, first - 1);
        bytes[first] = value as u8 | 0x80;
    }
    w.put(&bytes[first..]);
}

#[cfg(not(feature = "alloc"))]
impl<B: Output> Writer<B> {
    fn anchor(&mut self, _: u64) {}

    #[doc(hidden)]
    pub fn follow<T>(&mut self, _: crate::target::Target, _: u64, _: bool, _: bool) -> Result<T> {
        Err(Error::unsupported(
            "the feature `alloc`, for an offset that `points`",
            "none",
        ))
    }
}
