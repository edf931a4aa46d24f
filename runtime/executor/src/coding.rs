//! The runtime's side of each leaf: a number's form, a text's encoding or a stream's format.

use bytespec::__v2::{self as rt, Load, codes};
use bytespec::{ByteOrder, Error, Reader, Result, Writer};
use bytespec_front::ir;
use bytespec_front::program::{self, Form, Framing, Term, Text};

use crate::coded::Coded;
pub(crate) use crate::coded::lacking;

/// The bytes of a number, once all that they depend on is known.
#[derive(Clone, Copy)]
pub(crate) enum Coding<'p> {
    /// 1 to 8 or 16 bytes. A `u128` wraps around.
    Int {
        size: usize,
        is_signed: bool,
        order: ByteOrder,
    },
    Code(codes::AnyCode),
    Coded(Coded<'p>),
}

/// The order of a number's bits, if it may take other than whole bytes.
pub(crate) fn bit_order(coding: &program::Coding) -> Option<ir::Order> {
    use program::Coding as C;
    match coding {
        C::Bits { order, .. } | C::BitWidth { order, .. } | C::Golomb { order, .. } => Some(*order),
        C::Leftover(order) | C::Shifted(_, order) | C::Forms(_, order) => Some(*order),
        C::Mapped(_, inner) => bit_order(inner),
        C::Word { .. } | C::Code(_) | C::Digits(_) | C::Computed(_) => None,
    }
}

impl Coding<'_> {
    /// `width` computes that of a [`Form::Word`]. A [`Form::Coded`] needs more than this.
    #[inline]
    pub(crate) fn new<'f>(
        form: &'f Form,
        order: ByteOrder,
        width: impl FnOnce(&'f Term) -> Result<u64>,
    ) -> Result<Self> {
        let (size, is_signed) = match form {
            Form::Fixed(int) => (int.bytes.into(), int.is_signed),
            Form::Word {
                width: term,
                is_signed,
            } => match width(term)? {
                size @ 1..=8 => (size as usize, *is_signed),
                other => return Err(Error::invalid("a width from 1 to 8 bytes", other)),
            },
            Form::Code(code) => {
                return crate::coded::named(code, &bytespec::custom::Externs::new())
                    .map(Self::Code);
            }
            Form::Coded(_) => return Err(Error::unsupported("a number of whole bytes", "another")),
        };
        Ok(Self::Int {
            size,
            is_signed,
            order,
        })
    }

    #[inline]
    pub(crate) fn read(self, r: &mut Reader<'_>) -> Result<i128> {
        match self {
            Self::Int {
                size,
                is_signed,
                order,
            } => {
                let bytes = r.take(size as u64)?;
                Ok(match (size, is_signed) {
                    (16, _) => order.get::<i128>(bytes, 0),
                    (_, true) => order.int(bytes).into(),
                    (_, false) => order.uint(bytes).into(),
                })
            }
            Self::Code(code) => (code.read)(r),
            Self::Coded(code) => codes::Code::read(code, r),
        }
    }

    #[inline]
    pub(crate) fn write(self, w: &mut Writer, number: i128) -> Result<()> {
        match self {
            Self::Int {
                size,
                is_signed,
                order,
            } => {
                let bytes = &mut [0; 16][..size];
                store(bytes, number, is_signed, order)?;
                w.put(bytes);
                Ok(())
            }
            Self::Code(code) => (code.write)(w, number),
            Self::Coded(code) => codes::Code::write(code, w, number),
        }
    }

    /// Turns the first of two numbers into the second, if `bytes` start with it.
    pub(crate) fn replace(self, bytes: &mut [u8], numbers: Option<(i128, i128)>) {
        let found = self.read(&mut Reader::new(bytes, bytespec::Limits::new()));
        if let (
            Self::Int {
                size,
                is_signed,
                order,
            },
            Some((old, new)),
        ) = (self, numbers)
            && found == Ok(old)
        {
            // A number that does not fit leaves the bytes alone.
            let _ = store(&mut bytes[..size], new, is_signed, order);
        }
    }

    /// Fills in a number that was written as zeros.
    pub(crate) fn patch(self, w: &mut Writer, position: usize, number: i128) -> Result<()> {
        match self {
            Self::Int {
                size,
                is_signed,
                order,
            } => w.patch(position, size, |bytes| {
                store(bytes, number, is_signed, order)
            }),
            Self::Coded(code) => code.patch(w, position, number),
            Self::Code(_) => Err(Error::unsupported("a number of fixed width", "another")),
        }
    }
}

#[inline]
fn store(bytes: &mut [u8], number: i128, is_signed: bool, order: ByteOrder) -> Result<()> {
    match (bytes.len(), is_signed) {
        (16, _) => order.set::<i128>(bytes, 0, number),
        (_, true) => order.set_int(bytes, rt::narrow(number)?),
        (_, false) => order.set_uint(bytes, rt::narrow(number)?),
    }
}

/// `room` computes the size of padded text.
pub(crate) fn text<'t>(
    text: &'t Text,
    order: ByteOrder,
    room: impl FnOnce(&'t Term) -> Result<u64>,
) -> Result<(rt::Encoding, rt::Framing)> {
    let encoding = encoding(text.encoding, order)?;
    let framing = match &text.framing {
        Framing::Open => rt::Framing::Open,
        Framing::Terminated(unit) => rt::Framing::Terminated(*unit),
        Framing::Padded(filler, size) => rt::Framing::Padded(*filler, room(size)?),
    };
    Ok((encoding, framing))
}

#[inline]
pub(crate) fn encoding(encoding: ir::Encoding, order: ByteOrder) -> Result<rt::Encoding> {
    Ok(match encoding {
        ir::Encoding::Ascii => rt::Encoding::Ascii,
        ir::Encoding::Latin1 => rt::Encoding::Latin1,
        ir::Encoding::Utf8 => rt::Encoding::Utf8,
        ir::Encoding::RawUtf8 => rt::Encoding::RawUtf8,
        ir::Encoding::Utf16 => rt::Encoding::Utf16(order),
        ir::Encoding::Legacy(charset) => rt::Encoding::Legacy(
            rt::Charset::named(charset.name).ok_or_else(|| lacking(charset.name))?,
        ),
    })
}

pub(crate) fn delimiter(
    delimiter: &ir::Delimiter,
    text: Option<rt::Encoding>,
) -> rt::Delimiter<'_, Vec<u8>> {
    let ending = match delimiter.ending {
        ir::Ending::Terminated => rt::Ending::Terminated,
        ir::Ending::Before => rt::Ending::Before,
        ir::Ending::Through => rt::Ending::Through,
    };
    let plain = rt::Delimiter::new(ending, &delimiter.choices)
        .in_text(text.unwrap_or(rt::Encoding::Latin1));
    if delimiter.may_be_missing {
        plain.or_end()
    } else {
        plain
    }
}

pub(crate) fn codec(codec: &ir::Codec) -> Result<rt::Codec> {
    rt::Codec::named(codec.runtime).ok_or_else(|| lacking(codec.name))
}
