//! Single values, and the ways to store them.

use std::sync::Arc;

use super::expr::Expr;
use super::ids::{BitsId, EnumId, Name};
use super::tables::{Mapping, NumberCode, Numeral};
use super::values::{Interval, ValueSet};

/// An integer of fixed width.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Int {
    /// Its width: 1 to 8, or 16.
    pub bytes: u8,
    /// In two's complement.
    pub is_signed: bool,
}

impl Int {
    /// `u64`
    pub const U64: Self = Self {
        bytes: 8,
        is_signed: false,
    };
    /// `i64`
    pub const I64: Self = Self {
        bytes: 8,
        is_signed: true,
    };

    /// `i64` or `u64`.
    pub fn wide(is_signed: bool) -> Self {
        if is_signed { Self::I64 } else { Self::U64 }
    }

    /// `i128`
    pub const I128: Self = Self {
        bytes: 16,
        is_signed: true,
    };

    /// The least of Rust's integers that holds it.
    #[must_use]
    pub fn holder(self) -> Self {
        Self {
            bytes: self.bytes.next_power_of_two(),
            ..self
        }
    }

    /// The integer that a result within these bounds is computed in.
    pub fn working(bounds: Interval) -> Self {
        if Self::U64.bounds().covers(bounds) {
            Self::U64
        } else {
            Self::I128
        }
    }

    /// Its values. Those of `u128` stop at `i128::MAX`, which is why no expression may name one.
    pub fn bounds(self) -> Interval {
        let spare = 128 - 8 * u32::from(self.bytes);
        match (self.is_signed, spare) {
            (true, _) => Interval::new(i128::MIN >> spare, i128::MAX >> spare),
            (false, 0) => Interval::new(0, i128::MAX),
            (false, _) => Interval::new(0, i128::MAX >> (spare - 1)),
        }
    }
}

/// A single value of fixed width.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scalar {
    /// `u8`, `i24`, `u128`
    Int(Int),
    /// `f32`
    F32,
    /// `f64`
    F64,
    /// One byte, 0 or 1.
    Bool,
    /// An enum.
    Enum(EnumId),
    /// A `bits` type.
    Bits(BitsId),
}

/// A single value, and how it is stored.
#[derive(Clone, Debug)]
pub struct Number {
    /// What holds the value. Unless the encoding is fixed, that may have more values than it does.
    pub value: Scalar,
    /// How it is stored.
    pub encoding: NumberEncoding,
}

/// How a [`Number`] is stored. Bits come in their field's [order](super::Field::bit_order).
#[derive(Clone, Debug)]
pub enum NumberEncoding {
    /// In the bytes of its scalar, from the start of a byte.
    Fixed,
    /// `uint(width)` or `int(width)`, in bytes. A width outside `1..=8` is an error.
    Width(Expr),
    /// In as many bytes as the value needs.
    Code(&'static NumberCode),
    /// In 1 to 64 bits. If those are whole bytes, they come in the field's byte order.
    Bits {
        /// Their number.
        width: u8,
        /// In two's complement.
        is_signed: bool,
    },
    /// `ubits(width)` or `ibits(width)`. A width outside `0..=64` is an error.
    BitWidth {
        /// The number of bits.
        width: Expr,
        /// In two's complement.
        is_signed: bool,
    },
    /// `exp_golomb` or `signed_exp_golomb`.
    Golomb {
        /// Its values are those of `i64`, not `u64`.
        is_signed: bool,
    },
    /// The bits up to the next byte, which an `align` skips. Only the analysis makes this.
    Leftover,
    /// A width or a code that may start inside a byte. Only the analysis makes this.
    Shifted(Box<Number>),
    /// As the unsigned integer that stands for it.
    Mapped(&'static Mapping, Box<Number>),
    /// In one of the forms of a `number`.
    Forms(Arc<Forms>),
    /// As text or as bytes, which fill their region.
    Digits(Digits),
    /// `join(..)`: in earlier fields, which are computed from it. It takes no bytes, and reads as this.
    Joined(Expr),
}

/// An integer as text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Digits {
    /// Which digits.
    pub numeral: &'static Numeral,
    /// A writer puts zeros before them up to so many bytes.
    pub least: u64,
    /// The filler of the room that they are padded in, which ends them.
    pub filler: Option<u8>,
}

/// `number Name { forms }`
#[derive(Debug)]
pub struct Forms {
    /// Its name.
    pub name: Name,
    /// The parts of each form. A reader takes the first form that passes, and a writer the first that
    /// holds the value and that a reader would take.
    pub forms: Vec<Vec<Part>>,
    /// Its values, or more.
    pub values: ValueSet,
}

/// One part of a form of a `number`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    /// So many bits, which have this value.
    Constant(u8, u64),
    /// So many more bits of the value.
    Unsigned(u8),
    /// The first bits of the value, in two's complement.
    Signed(u8),
    /// The value so far is in this interval.
    Within(Interval),
    /// It is not.
    Outside(Interval),
    /// Whether the next part is big-endian, whatever the field is.
    Order(bool),
    /// All of the value. Only tests follow.
    Code(&'static NumberCode),
}

impl Part {
    /// The bits that it takes, apart from a code's.
    pub fn width(self) -> u8 {
        match self {
            Self::Constant(width, _) | Self::Unsigned(width) | Self::Signed(width) => width,
            Self::Within(_) | Self::Outside(_) | Self::Order(_) | Self::Code(_) => 0,
        }
    }
}

impl Forms {
    /// The least number of bits in each form, and whether it may take more bytes than that.
    pub fn widths(&self) -> impl Iterator<Item = (u64, bool)> {
        self.forms.iter().map(|form| {
            let fixed: u64 = form.iter().map(|part| u64::from(part.width())).sum();
            let code = form.iter().find_map(|part| {
                if let Part::Code(code) = part {
                    Some(code)
                } else {
                    None
                }
            });
            (
                fixed + code.map_or(0, |code| 8 * code.min_size),
                code.is_some(),
            )
        })
    }
}

/// The values of an integer of up to 126 bits.
pub fn bit_bounds(width: u8, is_signed: bool) -> Interval {
    let count = 1 << width;
    let min = if is_signed { -count / 2 } else { 0 };
    Interval::new(min, min + count - 1)
}

impl Number {
    /// A scalar in its own bytes.
    pub fn fixed(value: Scalar) -> Self {
        Self {
            value,
            encoding: NumberEncoding::Fixed,
        }
    }

    /// An integer that 64 bits hold.
    pub fn wide(is_signed: bool, encoding: NumberEncoding) -> Self {
        Self {
            value: Scalar::Int(Int::wide(is_signed)),
            encoding,
        }
    }

    /// An integer of 1 to 64 bits, which the least of Rust's integers holds.
    pub fn of_bits(width: u8, is_signed: bool) -> Self {
        let int = Int {
            bytes: width.div_ceil(8),
            is_signed,
        };
        match width % 8 {
            0 => Self::fixed(Scalar::Int(int)),
            _ => Self {
                value: Scalar::Int(int.holder()),
                encoding: NumberEncoding::Bits { width, is_signed },
            },
        }
    }

    /// Its integer type, if it is a plain integer.
    pub fn int(&self) -> Option<Int> {
        match self.value {
            Scalar::Int(int) => Some(int),
            Scalar::F32 | Scalar::F64 | Scalar::Bool | Scalar::Enum(_) | Scalar::Bits(_) => None,
        }
    }

    /// Its values, if it is a plain integer.
    pub fn bounds(&self) -> Option<Interval> {
        use NumberEncoding as E;
        let all = self.int()?.bounds();
        Some(match &self.encoding {
            &E::Bits { width, is_signed } => bit_bounds(width, is_signed),
            E::Mapped(mapping, inner) => mapping.values?(inner.bounds()?.max),
            E::Forms(forms) => forms.values.hull()?,
            E::Joined(value) => {
                Interval::new(value.bounds.min.max(all.min), value.bounds.max.min(all.max))
            }
            E::Fixed | E::Width(_) | E::Code(_) | E::BitWidth { .. } | E::Golomb { .. } => all,
            E::Leftover | E::Shifted(_) | E::Digits(_) => all,
        })
    }

    /// The number that it is stored as: itself, unless it is shifted or mapped.
    pub fn stored(&self) -> &Self {
        match &self.encoding {
            NumberEncoding::Shifted(inner) | NumberEncoding::Mapped(_, inner) => inner.stored(),
            _ => self,
        }
    }

    /// The `width` of `uint(width)`, if it starts at a whole byte.
    pub fn width(&self) -> Option<&Expr> {
        if let NumberEncoding::Width(width) = &self.encoding {
            Some(width)
        } else {
            None
        }
    }

    /// The expression that says how wide it is, in bytes or in bits.
    pub fn any_width(&self) -> Option<&Expr> {
        match &self.stored().encoding {
            NumberEncoding::Width(width) | NumberEncoding::BitWidth { width, .. } => Some(width),
            _ => None,
        }
    }

    /// What it reads as, if it is a `join`.
    pub fn joined(&self) -> Option<&Expr> {
        if let NumberEncoding::Joined(value) = &self.encoding {
            Some(value)
        } else {
            None
        }
    }

    /// Its code, if it is nothing more than one.
    pub fn code(&self) -> Option<&'static NumberCode> {
        if let NumberEncoding::Code(code) = self.encoding {
            Some(code)
        } else {
            None
        }
    }

    /// Whether it is `zeros(..)`.
    pub fn is_padding(&self) -> bool {
        self.code().is_some_and(|code| code.is_padding)
    }

    /// Whether other bits than the writer's, and more of them, can give the same value.
    pub fn has_spellings(&self) -> bool {
        match &self.encoding {
            NumberEncoding::Shifted(inner) | NumberEncoding::Mapped(_, inner) => {
                inner.has_spellings()
            }
            other => matches!(
                other,
                NumberEncoding::Code(_) | NumberEncoding::Forms(_) | NumberEncoding::Digits(_)
            ),
        }
    }

    /// Whether it is digits, and so runs to the end of its region or to a filler.
    pub fn is_digits(&self) -> bool {
        matches!(self.stored().encoding, NumberEncoding::Digits(_))
    }

    /// Whether it is the plain bytes of its value, whose number is known before they are read.
    pub fn is_word(&self) -> bool {
        matches!(
            self.encoding,
            NumberEncoding::Fixed | NumberEncoding::Width(_)
        )
    }

    /// Whether it may take other than whole bytes.
    pub fn is_ragged(&self) -> bool {
        use NumberEncoding as E;
        match &self.encoding {
            E::Bits { width, .. } => width % 8 != 0,
            E::BitWidth { .. } | E::Golomb { .. } | E::Leftover => true,
            E::Shifted(inner) | E::Mapped(_, inner) => inner.is_ragged(),
            E::Forms(forms) => forms.widths().any(|(width, _)| width % 8 != 0),
            E::Fixed | E::Width(_) | E::Code(_) | E::Digits(_) | E::Joined(_) => false,
        }
    }

    /// Whether the order of bits has a say in it, when it starts at a whole byte or is known not to.
    pub fn has_bit_order(&self) -> bool {
        use NumberEncoding as E;
        match &self.encoding {
            E::Bits { .. }
            | E::BitWidth { .. }
            | E::Golomb { .. }
            | E::Leftover
            | E::Shifted(_) => true,
            E::Mapped(_, inner) => inner.has_bit_order(),
            E::Forms(forms) => forms
                .forms
                .iter()
                .flatten()
                .any(|part| part.width() % 8 != 0),
            E::Fixed | E::Width(_) | E::Code(_) | E::Digits(_) | E::Joined(_) => false,
        }
    }
}
