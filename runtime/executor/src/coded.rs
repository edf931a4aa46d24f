//! The runtime's codes for numbers that are more than the plain bytes of their value.

use bytespec::__v2::Bits;
use bytespec::__v2::codes::{self, Code, Mapping, Part};
use bytespec::custom::Externs;
use bytespec::{ByteOrder, Error, Limits, Output, Reader, Result, Writer};
use bytespec_front::ir;
use bytespec_front::program::Coding;

/// The error for a row of the checker's tables that the runtime does not have.
#[cold]
pub(crate) fn lacking(name: &str) -> Error {
    Error::unsupported(format_args!("a build that has `{name}`"), "one without")
}

/// The runtime's side of a code, or the program's if it is `extern`.
#[inline]
pub(crate) fn named(code: &ir::NumberCode, externs: &Externs) -> Result<codes::AnyCode> {
    match code.is_extern {
        true => externs.number(code.name),
        false => codes::named(code.runtime),
    }
    .ok_or_else(|| lacking(code.name))
}

/// The forms of a `number`, as the runtime takes them.
pub(crate) fn parts(forms: &ir::Forms, externs: &Externs) -> Vec<Vec<Part>> {
    let part = |part: &ir::Part| match *part {
        ir::Part::Constant(width, bits) => Part::Constant(width, bits),
        ir::Part::Unsigned(width) => Part::Unsigned(width),
        ir::Part::Signed(width) => Part::Signed(width),
        ir::Part::Within(range) => Part::Within(range.min, range.max),
        ir::Part::Outside(range) => Part::Outside(range.min, range.max),
        ir::Part::Order(is_big) => Part::Order(ByteOrder::big_if(is_big)),
        // No value passes a form whose code is lacking.
        ir::Part::Code(code) => named(code, externs).map_or(Part::Within(1, 0), Part::Code),
    };
    forms
        .forms
        .iter()
        .map(|form| form.iter().map(part).collect())
        .collect()
}

/// A [`Coding`], once all that it depends on is known.
#[derive(Clone, Copy)]
pub(crate) struct Coded<'p> {
    pub(crate) coding: &'p Coding,
    pub(crate) order: ByteOrder,
    pub(crate) bit_order: ByteOrder,
    /// What its [term](Coding::term) comes to.
    pub(crate) argument: i128,
    /// Those of the `number` in it.
    pub(crate) forms: &'p [Vec<Part>],
    pub(crate) externs: &'p Externs,
}

/// Evaluates `$body` with `$code` as the runtime's code for a [`Coded`].
macro_rules! with_code {
    ($this:ident, |$code:ident| $body:expr) => {{
        let (order, bit_order, width) = ($this.order, $this.bit_order, $this.argument as u64);
        let inside = |coding| Coded { coding, ..$this };
        macro_rules! run {
            ($made:expr) => {{
                let $code = $made;
                $body
            }};
        }
        match $this.coding {
            &Coding::Bits {
                width, is_signed, ..
            } => run!($this.bits(width, is_signed)),
            Coding::BitWidth {
                is_signed: true, ..
            } => run!(codes::BitWidth::signed(width, bit_order)),
            Coding::BitWidth { .. } => run!(codes::BitWidth::unsigned(width, bit_order)),
            Coding::Word {
                is_signed: true, ..
            } => run!(codes::Word::signed(width, order)),
            Coding::Word { .. } => run!(codes::Word::unsigned(width, order)),
            Coding::Code(row) => run!(named(row, $this.externs)?),
            Coding::Golomb {
                is_signed: true, ..
            } => run!(codes::ExpGolomb::signed(bit_order)),
            Coding::Golomb { .. } => run!(codes::ExpGolomb::unsigned(bit_order)),
            Coding::Leftover(_) => run!(codes::Leftover(bit_order)),
            Coding::Shifted(inner, _) => run!(codes::Shifted(inside(inner), bit_order)),
            Coding::Mapped(row, inner) => run!(codes::Mapped(mapping(row)?, inside(inner))),
            Coding::Forms(forms, _) => run!($this.forms(forms)),
            Coding::Digits(own) if own.numeral.is_bytes() => {
                run!(codes::Filling::new(own.numeral.is_signed, own.least, order))
            }
            Coding::Digits(own) => run!(digits(own)),
            Coding::Computed(_) => run!(codes::Computed($this.argument)),
        }
    }};
}

impl<'p> Coded<'p> {
    fn bits(self, width: u8, is_signed: bool) -> Bits {
        let bits = if is_signed {
            Bits::signed
        } else {
            Bits::unsigned
        };
        bits(width, self.bit_order).bytes_in(self.order)
    }

    fn forms(self, item: &'p ir::Forms) -> codes::Forms<'p, Vec<Part>> {
        codes::Forms::new(&item.name.text, self.forms).ordered(self.order, self.bit_order)
    }

    /// The same with only one form of its `number`, for each of those.
    pub(crate) fn each_form(self) -> impl Iterator<Item = Self> {
        self.forms
            .chunks(1)
            .map(move |forms| Self { forms, ..self })
    }

    /// The value of a spelling and the number of its bits, which must reach its last byte.
    pub(crate) fn measure(self, spelling: &[u8]) -> Option<(i128, usize)> {
        let mut r = Reader::new(spelling, Limits::new());
        let value = self.read(&mut r).ok()?;
        (r.reach() == spelling.len()).then(|| (value, 8 * r.position() + usize::from(r.bit())))
    }

    /// Fills in bits that were written as zeros.
    pub(crate) fn patch(self, w: &mut Writer, position: usize, number: i128) -> Result<()> {
        let &Coding::Bits {
            width,
            is_signed,
            first_bit,
            ..
        } = self.coding
        else {
            return Err(Error::unsupported("a number of fixed width", "another"));
        };
        w.patch_bits(position, first_bit, self.bits(width, is_signed), number)
    }
}

impl Code for Coded<'_> {
    type Value = i128;

    fn read(self, r: &mut Reader<'_>) -> Result<i128> {
        with_code!(self, |code| code.read(r))
    }

    fn write(self, w: &mut Writer<impl Output>, number: i128) -> Result<()> {
        with_code!(self, |code| code.write(w, number))
    }
}

pub(crate) fn mapping(row: &ir::Mapping) -> Result<Mapping> {
    Mapping::named(row.runtime).ok_or_else(|| lacking(row.name))
}

pub(crate) fn digits(own: &ir::Digits) -> codes::Digits {
    let mut digits = codes::Digits::radix(own.numeral.radix).filling(own.least);
    if own.numeral.is_upper {
        digits = digits.upper();
    }
    if own.numeral.is_signed {
        digits = digits.signed();
    }
    own.filler.map_or(digits, |filler| digits.before(filler))
}

/// Appends `count` bits of `bytes`, after the first `skipped`.
pub(crate) fn copy_bits(
    w: &mut Writer,
    bytes: &[u8],
    skipped: u8,
    count: usize,
    order: ByteOrder,
) -> Result<()> {
    let mut r = Reader::new(bytes, Limits::new());
    r.take_bits(skipped.into(), order)?;
    for done in (0..count).step_by(8) {
        let width = (count - done).min(8) as u32;
        w.put_bits(r.take_bits(width, order)?, width, order);
    }
    Ok(())
}

/// Fills the last byte with zeros. A spelling starts with a byte and ends so, wherever its bits were.
pub(crate) fn finish_byte(w: &mut Writer) -> Result<()> {
    codes::Leftover(ByteOrder::Big).write(w, 0)
}
