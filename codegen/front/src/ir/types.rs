//! How values are encoded.

use super::expr::{BinaryOp, Expr};
use super::ids::{ExtentId, MemberId, Name, StructId, VarId};
use super::numbers::{Int, Number};
use super::tables::{Charset, Codec};
use super::values::ValueSet;

/// The encoding of a field, an element or an arm.
#[derive(Clone, Debug)]
pub enum Type {
    /// An integer, a float, a `bool`, an enum or a `bits`.
    Number(Number),
    /// `[u8; n]` or `[u8; ..]`. With `until` or `for`, bytes are an [`Type::Array`].
    Bytes {
        /// The count, unless they run to the end of the region.
        count: Option<ExtentId>,
        /// The count, if it is a constant of at most [`INLINE_WEIGHT`].
        inline: Option<usize>,
    },
    /// A string that fills its region.
    Text(Encoding),
    /// `[element; repeat]`
    Array(Box<Array>),
    /// A struct with its arguments.
    Struct {
        /// The struct.
        id: StructId,
        /// One extent for each parameter, evaluated in order. One outside the parameter's values is an
        /// error. An array evaluates those of its elements once, after its count, unless it has a `for`.
        args: Vec<ExtentId>,
    },
    /// Bytes that are set apart, and what is in them.
    Region(Box<Region>),
    /// A `match`. Only a field has this type, bare or directly inside one `within`.
    Match(Box<Match>),
}

/// Bytes that are set apart, and what fills them.
#[derive(Clone, Debug)]
pub struct Region {
    /// Where the bytes come from.
    pub source: Source,
    /// What takes exactly those bytes.
    pub inner: Type,
}

/// Where the bytes of a [`Region`] come from.
#[derive(Clone, Debug)]
pub enum Source {
    /// `within size`: the next so many.
    Size(ExtentId),
    /// `terminated`: those before this code unit, which is below 128 and is consumed. Text is inside.
    Terminator(u8),
    /// Any other `terminated`, and `before` and `through`: those up to a delimiter.
    Delimiter(Delimiter),
    /// `padded within size` around a type that finds its own end. The rest of the room is skipped.
    Room {
        /// The byte that the writer fills the rest with.
        filler: u8,
        /// The room in bytes.
        size: Expr,
    },
    /// `at offset in pool`, on an element of a `for` array: an entry of the pool. It takes no room.
    Entry {
        /// The pool, as a variable.
        pool: Expr,
        /// The offset.
        offset: ExtentId,
    },
    /// `padded within size`: what the filler leaves of the room. Text is inside.
    Filler {
        /// The code unit that fills the room, below 128. The first zero ends the text; any other
        /// filler is trimmed from its end.
        filler: u8,
        /// The room in bytes.
        size: Expr,
    },
    /// What a compressed stream inflates to. Open bytes are inside. The region is a field's or an arm's
    /// type, bare or directly inside one `within`.
    Codec {
        /// The stream's format.
        codec: &'static Codec,
        /// The size after inflating, if the spec states it.
        plain_size: Option<ExtentId>,
        /// It is directly inside a `within`, so its end is known without inflating it.
        fills_region: bool,
    },
    /// `via codec`: what some bytes decode to. They are an input of their own, with its own offsets.
    Via {
        /// The codec.
        codec: &'static Codec,
        /// Its arguments.
        args: Vec<Operand>,
        /// It is directly inside a `within`, so its end is known without decoding it.
        fills_region: bool,
    },
}

/// Bytes that a codec or a checksum is given.
#[derive(Clone, Debug)]
pub enum Operand {
    /// A byte string.
    Literal(Vec<u8>),
    /// The value of some bytes.
    Bytes(Expr),
    /// A number, as this unsigned integer. One that does not fit is an error.
    Number(Expr, Int),
}

impl Operand {
    /// Its expression, unless it is a byte string.
    pub fn expr(&self) -> Option<&Expr> {
        match self {
            Self::Literal(_) => None,
            Self::Bytes(expr) | Self::Number(expr, _) => Some(expr),
        }
    }
}

/// What ends a region: the earliest occurrence of a choice, and of those at one place the first. In
/// text, each byte of a choice is a code unit, and it is found only between characters.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Delimiter {
    /// Ranges of byte strings of one length each, none empty. The writer writes the least of the first.
    pub choices: Vec<std::ops::RangeInclusive<Vec<u8>>>,
    /// What becomes of it.
    pub ending: Ending,
    /// `or end`: the end of the enclosing region can stand in for it.
    pub may_be_missing: bool,
}

/// What becomes of a [`Delimiter`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    /// `terminated`: it is consumed.
    Terminated,
    /// `before`: it is left for what comes next.
    Before,
    /// `through`: it is the last part of the region.
    Through,
}

/// An array of constant length that weighs no more than this is `[T; N]` in Rust, not `Vec<T>`.
pub const INLINE_WEIGHT: u64 = 4096;

/// How characters become bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    /// Bytes below 128.
    Ascii,
    /// ISO 8859-1, in which any bytes are valid.
    Latin1,
    /// UTF-8.
    Utf8,
    /// UTF-8 in which any other byte is kept, as a private-use character.
    RawUtf8,
    /// UTF-16 in the field's byte order.
    Utf16,
    /// A legacy character set.
    Legacy(&'static Charset),
}

impl Encoding {
    /// The bytes in a code unit.
    pub fn unit_size(self) -> u8 {
        match self {
            Self::Ascii | Self::Latin1 | Self::Utf8 | Self::RawUtf8 | Self::Legacy(_) => 1,
            Self::Utf16 => 2,
        }
    }

    /// Whether a string takes the same bytes in the data as in memory.
    pub fn is_plain(self) -> bool {
        matches!(self, Self::Ascii | Self::Utf8)
    }
}

/// A repeated type.
#[derive(Clone, Debug)]
pub struct Array {
    /// The element. Taking no bytes is an error, except with `for`.
    pub element: Type,
    /// When to stop.
    pub repeat: Repeat,
    /// The size of every element, if it is known before the first. Filled in by the analysis, and
    /// only with `Count` or `ToEnd`. An element that is or holds a struct has one only if that struct
    /// has a [`stride`](super::Layout::stride), or inside a `within`.
    pub stride: Option<Expr>,
    /// No element takes fewer bytes. Filled in by the analysis.
    pub min_element_size: u64,
    /// The cost of an element to the budget. Filled in by the analysis.
    pub element_weight: u64,
    /// The count, if it is a constant and the array is not recursive and weighs at most
    /// [`INLINE_WEIGHT`]. Filled in by the analysis.
    pub inline: Option<usize>,
    /// The values that go from each element to the next. They all change at once, after the `until`.
    pub carries: Vec<Carry>,
    /// `it` in their `next`, if there are any. With `until` it is the same variable.
    pub latest: Option<VarId>,
    /// The element's expressions may have other values for each: it has a `carry`, or they use the cursor.
    pub varies: bool,
}

/// `carry name = first then next`
#[derive(Clone, Debug)]
pub struct Carry {
    /// The name, inside the array.
    pub var: VarId,
    /// Its value for the first element.
    pub first: Expr,
    /// Its value after each element.
    pub next: Expr,
    /// The name, after the array.
    pub last: VarId,
}

/// When an array stops.
#[derive(Clone, Debug)]
pub enum Repeat {
    /// After this many elements.
    Count(ExtentId),
    /// At the end of the region.
    ToEnd,
    /// After the first element that passes the test. That element is the array's last.
    Until {
        /// `it`
        element: VarId,
        /// The test.
        test: Expr,
    },
    /// Before the first element for which the test fails.
    While(Expr),
    /// `for element in source if filter`: one element for each of another array's that passes.
    Parallel {
        /// The name after `for`, which the filter and the element's type can use.
        element: VarId,
        /// An array.
        source: Expr,
        /// The test, if there is one.
        filter: Option<Expr>,
    },
}

/// A choice of types.
#[derive(Clone, Debug)]
pub struct Match {
    /// A number, an enum or a `bool`.
    pub tag: Expr,
    /// The arms, with different names. The first whose pattern holds the tag is taken.
    pub arms: Vec<Arm>,
}

/// One arm of a `match`.
#[derive(Clone, Debug)]
pub struct Arm {
    /// Its name.
    pub name: Name,
    /// The tags that select it, or `None` for `_`.
    pub pattern: Option<ValueSet>,
    /// Where the pattern stands.
    pub pattern_span: crate::source::Span,
    /// Its data, if it has any.
    pub ty: Option<Type>,
    /// It keeps the bytes of an `advisory` part: it is the last arm, and is taken when another does not read.
    pub is_unread: bool,
}

/// A count, size, offset or argument: something that a reader computes and a writer observes.
#[derive(Clone, Debug)]
pub struct Extent {
    /// The member whose type or placement it is in.
    pub member: MemberId,
    /// What a reader computes.
    pub value: Expr,
    /// How the writer treats it.
    pub usage: ExtentUsage,
    /// For an offset or a pool's size: how far the writer pads before it observes the extent.
    pub goal: Option<Goal>,
    /// For an argument: the `k` of a parameter that is derived through `n / k`.
    pub rounded_to: Option<i128>,
}

impl Extent {
    /// What the writer must observe: the value, rounded down as its parameter is.
    pub fn expected(&self) -> std::borrow::Cow<'_, Expr> {
        let Some(step) = self.rounded_to else {
            return std::borrow::Cow::Borrowed(&self.value);
        };
        let span = self.value.span;
        let apply = |op, left| Expr::binary(op, left, Expr::int(step, span), span);
        let steps = apply(BinaryOp::Div, self.value.clone());
        std::borrow::Cow::Owned(apply(BinaryOp::Mul, steps))
    }

    /// The expression of its goal.
    pub fn goal_expr(&self) -> Option<&Expr> {
        Some(match self.goal.as_ref()? {
            Goal::Exact => &self.value,
            Goal::Next(next) => next,
        })
    }
}

/// Where the writer puts data so that an offset can say it. All that it names is known by then.
#[derive(Clone, Debug)]
pub enum Goal {
    /// At the extent's value. An entry of a pool may then lie in a gap between earlier ones.
    Exact,
    /// At the first offset that the field can say, from the [`Observed`](super::ExprKind) one on.
    Next(Expr),
}

/// How the writer treats an [`Extent`].
#[derive(Clone, Debug)]
pub enum ExtentUsage {
    /// It computes the value while it writes the member, and holds the data to it there: a constant, an
    /// argument for a parameter that is not derived, or anything inside an array's element.
    Given,
    /// It notes what the data has, and [`WriteStep::VerifyExtent`](super::WriteStep) compares.
    Observed,
    /// As `Observed`, and a field or parameter follows from what the data has.
    Derives {
        /// The field or parameter.
        var: VarId,
        /// Its value, from [`ExprKind::Observed`](super::ExprKind) and other variables.
        inverse: Expr,
    },
    /// It is inside an array's element. The writer notes what each element has, the element at the same
    /// index of another array follows from that, and the two are then compared.
    Collects {
        /// The other array.
        array: VarId,
        /// The value of its element. The cursor is after the element that was observed.
        inverse: Expr,
    },
}
