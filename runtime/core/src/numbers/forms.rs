//! A `number`: an integer with several forms.

use crate::codes::{AnyCode, Code};
use crate::endian::{ByteOrder, Endian};
use crate::error::{Error, Result};
use crate::packing::{Bits, extract, mask};
use crate::read::Reader;
use crate::write::{Writer, output::Output};

/// The checker keeps the parts of one form to this many bytes, apart from a code.
const LONGEST: usize = 32;

/// One part of a form. Its byte order is the field's, unless an [`Order`](Self::Order) comes before it.
#[derive(Clone, Copy, Debug)]
pub enum Part {
    /// So many bits, which have this value.
    Constant(u8, u64),
    /// So many more bits of the value.
    Unsigned(u8),
    /// The first bits of the value, in two's complement.
    Signed(u8),
    /// The value so far is from the one to the other.
    Within(i128, i128),
    /// It is not.
    Outside(i128, i128),
    /// The byte order of the next part.
    Order(ByteOrder),
    /// All of the value, in a code. Only tests follow.
    Code(AnyCode),
}

impl Part {
    fn is_test(&self) -> bool {
        matches!(
            self,
            Self::Constant(..) | Self::Within(..) | Self::Outside(..)
        )
    }

    fn allows(&self, value: i128) -> bool {
        match *self {
            Self::Within(min, max) => (min..=max).contains(&value),
            Self::Outside(min, max) => !(min..=max).contains(&value),
            _ => true,
        }
    }
}

/// What some bits say about the parts of a form that come before any code.
enum Verdict<'f> {
    /// They are of another form.
    Refuted,
    /// They end too soon: the next part ends after so many bits. If no test is left, it is this form.
    Short { wanted: usize, is_certain: bool },
    /// They have this value in so many bits. The parts from the code on are left.
    Holds(i128, usize, &'f [Part]),
}

/// The forms of a `number`, each a list of parts.
#[derive(Debug)]
pub struct Forms<'f, F = &'static [Part]> {
    name: &'f str,
    forms: &'f [F],
    order: ByteOrder,
    bit_order: ByteOrder,
}

impl<F> Clone for Forms<'_, F> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<F> Copy for Forms<'_, F> {}

impl<'f, F: AsRef<[Part]>> Forms<'f, F> {
    /// The forms of the `number` of this name.
    pub const fn new(name: &'f str, forms: &'f [F]) -> Self {
        Self {
            name,
            forms,
            order: ByteOrder::Little,
            bit_order: ByteOrder::Little,
        }
    }

    /// The same in this order of bytes and of bits.
    #[inline(always)]
    #[must_use]
    pub fn ordered(self, order: impl Endian, bit_order: impl Endian) -> Self {
        Self {
            order: order.order(),
            bit_order: bit_order.order(),
            ..self
        }
    }

    /// How the part at `index` is stored, if it has a width.
    #[inline]
    fn bits(self, form: &[Part], index: usize) -> Option<Bits> {
        let bits = match form[index] {
            Part::Constant(width, _) | Part::Unsigned(width) => {
                Bits::unsigned(width, self.bit_order)
            }
            Part::Signed(width) => Bits::signed(width, self.bit_order),
            Part::Within(..) | Part::Outside(..) | Part::Order(_) | Part::Code(_) => return None,
        };
        Some(bits.bytes_in(match form[..index] {
            [.., Part::Order(order)] => order,
            _ => self.order,
        }))
    }

    /// Tries a form on the bits of `bytes` from `start` to `end`.
    #[inline]
    fn judge(self, form: &'f [Part], bytes: &[u8], start: usize, end: usize) -> Verdict<'f> {
        let (mut value, mut at) = (0, start);
        for (index, part) in form.iter().enumerate() {
            let Some(bits) = self.bits(form, index) else {
                match part {
                    Part::Code(_) => return Verdict::Holds(value, at - start, &form[index..]),
                    _ if !part.allows(value) => return Verdict::Refuted,
                    _ => continue,
                }
            };
            let there = (end - at).min(bits.width as usize) as u32;
            let found = extract(bytes, at, there, self.bit_order);
            match (*part, self.bit_order) {
                (Part::Constant(_, constant), order) => {
                    let all = bits.cut(constant.into()).0;
                    let first = if order == ByteOrder::Big {
                        all.unbounded_shr(bits.width - there)
                    } else {
                        all & mask(there)
                    };
                    if found != first {
                        return Verdict::Refuted;
                    }
                }
                _ => value = (value << bits.width) + bits.value_of(found),
            }
            at += bits.width as usize;
            if at > end {
                return Verdict::Short {
                    wanted: at,
                    is_certain: !form[index..].iter().any(Part::is_test),
                };
            }
        }
        Verdict::Holds(value, at - start, &[])
    }

    /// Writes a value in the form at `index`, and says whether that can hold it.
    pub fn write_in(self, w: &mut Writer<impl Output>, index: usize, value: i128) -> Result<bool> {
        let Some(form) = self.forms.get(index).map(F::as_ref) else {
            return Ok(false);
        };
        let width = |part: &Part| {
            if let Part::Unsigned(width) | Part::Signed(width) = *part {
                u32::from(width)
            } else {
                0
            }
        };
        let mut left: u32 = form.iter().map(width).sum();
        let (mut bytes, mut end, mut code, mut is_first) = ([0; LONGEST], 0, None, true);
        for (index, part) in form.iter().enumerate() {
            left -= width(part);
            let number = match *part {
                Part::Constant(_, constant) => constant.into(),
                _ if width(part) == 0 => 0,
                _ if core::mem::take(&mut is_first) => value >> left,
                _ => value >> left & i128::from(mask(width(part))),
            };
            if let Part::Code(last) = part {
                code = Some(last);
            }
            let bits = self.bits(form, index);
            if !part.allows(value >> left) || bits.is_some_and(|bits| !bits.cut(number).1) {
                return Ok(false);
            }
            if let Some(bits) = bits {
                bits.set(&mut bytes, end, number)?;
                end += bits.width as usize;
            }
        }
        // A reader must not take these bits, with whatever follows them, for an earlier form.
        let is_refuted = |earlier: &'f F| {
            matches!(
                self.judge(earlier.as_ref(), &bytes, 0, end),
                Verdict::Refuted
            )
        };
        if !self.forms[..index].iter().all(is_refuted) {
            return Ok(false);
        }
        for at in (0..end).step_by(64) {
            let width = (end - at).min(64) as u32;
            w.put_bits(
                extract(&bytes, at, width, self.bit_order),
                width,
                self.bit_order,
            );
        }
        if let Some(code) = code {
            w.shifted(self.bit_order, |w| Code::write(*code, w, value))?;
        }
        Ok(true)
    }

    /// Reads a number, and says which form it has.
    pub fn read_form(self, r: &mut Reader<'_>) -> Result<(i128, usize)> {
        let (start, bytes) = (r.position(), r.peek());
        let bytes = &bytes[..bytes.len().min(LONGEST + 1)];
        let mut missing = None;
        for (index, form) in self.forms.iter().enumerate() {
            match self.judge(form.as_ref(), bytes, r.bit().into(), 8 * bytes.len()) {
                Verdict::Refuted => {}
                Verdict::Short { wanted, is_certain } => {
                    r.note_end();
                    missing.get_or_insert(wanted.div_ceil(8));
                    if is_certain {
                        break;
                    }
                }
                Verdict::Holds(value, width, [Part::Code(code), tests @ ..]) => {
                    let mut ahead = r.clone();
                    ahead.pass_bits(width);
                    let value = value + ahead.shifted(self.bit_order, code.read)?;
                    if tests.iter().all(|test| test.allows(value)) {
                        *r = ahead;
                        return Ok((value, index));
                    }
                }
                Verdict::Holds(value, width, _) => {
                    r.pass_bits(width);
                    return Ok((value, index));
                }
            }
        }
        Err(match missing {
            Some(wanted) => r.short(0, wanted as u64),
            None => {
                let found =
                    format_args!("bytes that start with {:#04x}", bytes.first().unwrap_or(&0));
                Error::invalid(format_args!("a form of `{}`", self.name), found).at(start)
            }
        })
    }
}

impl<F: AsRef<[Part]>> Code for Forms<'_, F> {
    type Value = i128;

    #[inline]
    fn read(self, r: &mut Reader<'_>) -> Result<i128> {
        self.read_form(r).map(|(value, _)| value)
    }

    fn write(self, w: &mut Writer<impl Output>, value: i128) -> Result<()> {
        for index in 0..self.forms.len() {
            if self.write_in(w, index, value)? {
                return Ok(());
            }
        }
        Err(Error::invalid(
            format_args!("a value that a form of `{}` holds", self.name),
            value,
        ))
    }
}
