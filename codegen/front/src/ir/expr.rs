//! Expressions: small, pure and checked for overflow.
//!
//! Arithmetic is on 128-bit signed integers. A `bool` is 0 or 1, and an enum is its number.

use super::ids::{BitsId, EnumId, ExtentId, MemberId, PeekId, StructId, VarId};
use super::values::{Interval, ValueSet};
use crate::source::Span;

/// What an expression sees of a value.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ValueType {
    /// An integer.
    Int,
    /// `true` or `false`.
    Bool,
    /// An enum. It can be compared for equality and matched, and `Cast` gives its number.
    Enum(EnumId),
    /// A `bits` type.
    Bits(BitsId),
    /// A struct.
    Struct(StructId),
    /// An array of bytes, whose elements are integers.
    Bytes,
    /// Any other array.
    Array(Box<ValueType>),
    /// A string.
    Text,
    /// Compressed bytes.
    Compressed,
    /// A pool, which can only be passed on.
    Pool,
    /// A float, a `u128` or a `match`, none of which an expression can use.
    Opaque,
}

impl ValueType {
    /// Whether it is an integer, a `bool`, an enum or a `bits`.
    pub fn is_number(&self) -> bool {
        matches!(self, Self::Int | Self::Bool | Self::Enum(_) | Self::Bits(_))
    }

    /// Whether it is text, bytes or an array. A parameter of such a type borrows its argument.
    pub fn is_sequence(&self) -> bool {
        matches!(self, Self::Text | Self::Bytes | Self::Array(_))
    }
}

/// A typed expression.
#[derive(Clone, Debug)]
pub struct Expr {
    /// What it computes.
    pub kind: ExprKind,
    /// The type of its result.
    pub ty: ValueType,
    /// Bounds on its result, or on each integer of an array. They follow from types and parameters'
    /// declared values alone, never from a `where`, so they also hold for data that is not checked yet.
    pub bounds: Interval,
    /// Its text.
    pub span: Span,
}

/// How many integers an [`ExprKind::Range`] can have. Unlike an array, it is not limited by the input.
pub const MAX_RANGE: i128 = 1 << 16;

/// What an [`Expr`] computes. Parts with constant operands are already folded.
#[derive(Clone, Debug)]
pub enum ExprKind {
    /// A number, a `bool` or an enum's value.
    Const(i128),
    /// A variable. An optional field is named only where the checker proved it present.
    Var(VarId),
    /// A field of a struct value. It is stored, placed next or with `at`, and not optional: a derived
    /// field is replaced by its definition.
    Field(Box<Expr>, VarId),
    /// The run at this position in a `bits` value.
    BitRun(Box<Expr>, usize),
    /// An element of an array. An index outside it is an error.
    Index(Box<Expr>, Box<Expr>),
    /// The number of elements, or of bytes in ASCII or UTF-8 text, or of inflated bytes.
    Len(Box<Expr>),
    /// The sum of an array of integers.
    Sum(Box<Expr>),
    /// Whether an array of integers or `bool`s has an element that is not zero.
    Any(Box<Expr>),
    /// A number whose bit `i` says whether element `i` of an array is in the set. An array of more
    /// than 64 elements is an error.
    Mask(Box<Expr>, ValueSet),
    /// What the second expression makes of the elements of an array. It calls each the [`Item`](Self::Item) of
    /// this number.
    Over(Fold, usize, Box<Expr>, Box<Expr>),
    /// The element that the nearest [`Over`](Self::Over) of this number is at.
    Item(usize),
    /// Whether two texts have the same characters, or two arrays of bytes the same bytes.
    Equal(Box<Expr>, Box<Expr>),
    /// Text, bytes or an array as an argument. It has the byte order that a view finds it in, unless no view can
    /// pass it on.
    Lent(Box<Expr>, Option<Order>),
    /// The integers from the first up to but not including the second, as an array. Only the source of
    /// a `for`, and never longer than [`MAX_RANGE`].
    Range(Box<Expr>, Box<Expr>),
    /// The number of an enum, a `bits` or a `bool`, or of 1 to 8 inline bytes taken as big-endian. If its
    /// type is an enum, it is the value with the number of an integer, which always has one.
    Cast(Box<Expr>),
    /// A place in this struct, in bytes from its start.
    Position(Mark),
    /// `position()` inside an array: where the cursor is, in bytes from the struct's start.
    Here,
    /// Where the struct starts in the input.
    Origin,
    /// The bytes from the cursor to the end of the region. The cursor is at this mark, or else somewhere
    /// inside a member's type.
    Remaining(Option<Mark>),
    /// The value that a type at the cursor would have. The cursor is as for `Remaining`.
    Peek(Option<Mark>, PeekId),
    /// The position of text or bytes among these different strings, or their number if it is none of
    /// them. A string for text is UTF-8.
    Which(Box<Expr>, Vec<Vec<u8>>),
    /// Of some constants, the one at the position of the arm that a `match` has.
    ByArm(Box<Expr>, Vec<Expr>),
    /// Whether the value has this optional field. Only the test of an `If`, in what a writer implies.
    Present(VarId),
    /// Constant bytes, or text as UTF-8. Only in a `ByArm` or a `Lent`.
    Literal(Vec<u8>),
    /// `!` on a `bool`.
    Not(Box<Expr>),
    /// An operator on two values. `-x` is `0 - x`, and `~x` is `-1 - x`.
    Binary(BinaryOp, Box<Expr>, Box<Expr>),
    /// `value in set`
    In(Box<Expr>, ValueSet),
    /// `if test { then } else { otherwise }`
    If(Box<Expr>, Box<Expr>, Box<Expr>),
    /// An integer that the Rust code with this number makes of these values. It may fail, and gives the
    /// same for the same values.
    Opaque(usize, Vec<Expr>),
    /// What the writer observed. Only in the inverse and the goal of that extent.
    Observed(ExtentId),
    /// The stride of a struct for these arguments. Only in a stride.
    StrideOf(StructId, Vec<Expr>),
    /// `used_size`. Only in a size assertion.
    UsedSize,
    /// `allocated_size`. Only in a size assertion.
    AllocatedSize,
}

/// What an [`ExprKind::Over`] gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Fold {
    /// The index of the first element that passes. It is an error if none does.
    First,
    /// Whether any element passes.
    Any,
    /// The sum of an integer for each.
    Sum,
}

/// The byte order at one place in a struct.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    /// Least significant byte first.
    Little,
    /// Most significant byte first.
    Big,
    /// The host's.
    Native,
    /// That of whatever holds the struct.
    Inherited,
    /// What this struct's `selects endian` or `endian if` chose. A struct has one of them at most.
    Chosen,
}

/// A place in a struct. An absent field starts and ends where it would have started. A pooled or
/// pinned field has no marks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Mark {
    /// The struct's start.
    Start,
    /// Where the cursor is when any member's turn comes, before its condition and its `at`.
    Reached(MemberId),
    /// The first byte of a field or pool, after the jump if it has an `at`.
    Before(MemberId),
    /// Just past the last byte of a field or pool.
    After(MemberId),
    /// The struct's end.
    End,
}

/// An operator on two values.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BinaryOp {
    /// `+`
    Add,
    /// `-`
    Sub,
    /// `*`
    Mul,
    /// `/`, towards zero.
    Div,
    /// `%`, with the sign of the left side.
    Rem,
    /// `<<`, by 0 to 126 bits, none of which may be lost.
    Shl,
    /// `>>`, by 0 to 126 bits.
    Shr,
    /// `&`
    BitAnd,
    /// `|`
    BitOr,
    /// `^`
    BitXor,
    /// `round_up(value, multiple)`, for a value of at least 0 and a multiple of at least 1.
    RoundUp,
    /// `min(a, b)`
    Min,
    /// `max(a, b)`
    Max,
    /// `==`
    Eq,
    /// `!=`
    Ne,
    /// `<`
    Lt,
    /// `<=`
    Le,
    /// `>`
    Gt,
    /// `>=`
    Ge,
    /// `&&`, which skips its right side when the left is false.
    And,
    /// `||`, which skips its right side when the left is true.
    Or,
}

impl BinaryOp {
    /// The precedence of comparisons, which `in` shares.
    pub const COMPARISON: u8 = 3;

    /// The operator with this symbol, and its precedence.
    pub fn written(text: &str) -> Option<(Self, u8)> {
        Some(match text {
            "||" => (Self::Or, 1),
            "&&" => (Self::And, 2),
            "==" => (Self::Eq, Self::COMPARISON),
            "!=" => (Self::Ne, Self::COMPARISON),
            "<" => (Self::Lt, Self::COMPARISON),
            "<=" => (Self::Le, Self::COMPARISON),
            ">" => (Self::Gt, Self::COMPARISON),
            ">=" => (Self::Ge, Self::COMPARISON),
            "|" => (Self::BitOr, 4),
            "^" => (Self::BitXor, 5),
            "&" => (Self::BitAnd, 6),
            "<<" => (Self::Shl, 7),
            ">>" => (Self::Shr, 7),
            "+" => (Self::Add, 8),
            "-" => (Self::Sub, 8),
            "*" => (Self::Mul, 9),
            "/" => (Self::Div, 9),
            "%" => (Self::Rem, 9),
            _ => return None,
        })
    }

    /// The result, or `None` on overflow or an operand outside the operator's domain.
    pub fn apply(self, a: i128, b: i128) -> Option<i128> {
        let shift = || u32::try_from(b).ok().filter(|&bits| bits <= 126);
        match self {
            Self::Add => a.checked_add(b),
            Self::Sub => a.checked_sub(b),
            Self::Mul => a.checked_mul(b),
            Self::Div => a.checked_div(b),
            Self::Rem => a.checked_rem(b),
            Self::Shl => a.checked_mul(1 << shift()?),
            Self::Shr => Some(a >> shift()?),
            Self::BitAnd | Self::And => Some(a & b),
            Self::BitOr | Self::Or => Some(a | b),
            Self::BitXor => Some(a ^ b),
            Self::RoundUp if a < 0 || b < 1 => None,
            Self::RoundUp => a.checked_add((b - a % b) % b),
            Self::Min => Some(a.min(b)),
            Self::Max => Some(a.max(b)),
            Self::Eq => Some((a == b).into()),
            Self::Ne => Some((a != b).into()),
            Self::Lt => Some((a < b).into()),
            Self::Le => Some((a <= b).into()),
            Self::Gt => Some((a > b).into()),
            Self::Ge => Some((a >= b).into()),
        }
    }

    /// Whether the result is a `bool`.
    pub fn is_test(self) -> bool {
        use BinaryOp::{And, Eq, Ge, Gt, Le, Lt, Ne, Or};
        matches!(self, Eq | Ne | Lt | Le | Gt | Ge | And | Or)
    }

    /// Bounds on the result for operands within these, or `None` if it may fail for some.
    pub fn bounds(self, a: Interval, b: Interval) -> Option<Interval> {
        let corners = || {
            let pairs = [
                (a.min, b.min),
                (a.min, b.max),
                (a.max, b.min),
                (a.max, b.max),
            ];
            let mut results = pairs
                .into_iter()
                .map(|(a, b)| self.apply(a, b).map(Interval::point));
            let first = results.next()??;
            results.try_fold(first, |hull, result| Some(hull.hull(result?)))
        };
        let all_ones = |value: i128| i128::MAX >> (value | 1).leading_zeros().saturating_sub(1);
        match self {
            _ if self.is_test() => Some(Interval::BOOL),
            Self::Div | Self::Rem if b.contains(0) => None,
            Self::Rem if a.min == i128::MIN && b.contains(-1) => None,
            Self::Rem => {
                let most = b.max.saturating_abs().max(b.min.saturating_abs());
                let most = if b.min == i128::MIN { most } else { most - 1 };
                Some(Interval::new(a.min.clamp(-most, 0), a.max.clamp(0, most)))
            }
            Self::BitAnd => {
                let most = [a, b]
                    .iter()
                    .filter(|side| side.min >= 0)
                    .map(|side| side.max)
                    .min();
                Some(most.map_or(Interval::ALL, |most| Interval::new(0, most)))
            }
            Self::BitOr | Self::BitXor if a.min < 0 || b.min < 0 => Some(Interval::ALL),
            Self::BitOr | Self::BitXor => Some(Interval::new(0, all_ones(a.max.max(b.max)))),
            Self::RoundUp if a.min < 0 || b.min < 1 => None,
            Self::RoundUp => Some(Interval::new(a.min, a.max.checked_add(b.max - 1)?)),
            _ => corners(),
        }
    }
}

impl Expr {
    /// An integer constant.
    pub fn int(value: i128, span: Span) -> Self {
        let bounds = Interval::point(value);
        Self {
            kind: ExprKind::Const(value),
            ty: ValueType::Int,
            bounds,
            span,
        }
    }

    /// `left op right`, folded if both are constants and it does not fail.
    pub fn binary(op: BinaryOp, left: Self, right: Self, span: Span) -> Self {
        let ty = if op.is_test() {
            ValueType::Bool
        } else {
            ValueType::Int
        };
        let constants = left.as_const().zip(right.as_const());
        if let Some(value) = constants.and_then(|(a, b)| op.apply(a, b)) {
            return Self {
                ty,
                ..Self::int(value, span)
            };
        }
        let bounds = op
            .bounds(left.bounds, right.bounds)
            .unwrap_or(Interval::ALL);
        Self {
            kind: ExprKind::Binary(op, Box::new(left), Box::new(right)),
            ty,
            bounds,
            span,
        }
    }

    /// Its value, if it is a constant.
    pub fn as_const(&self) -> Option<i128> {
        match self.kind {
            ExprKind::Const(value) => Some(value),
            _ => None,
        }
    }

    /// The variable, if it is nothing more than one.
    pub fn as_var(&self) -> Option<VarId> {
        match self.kind {
            ExprKind::Var(var) => Some(var),
            _ => None,
        }
    }

    /// Its direct parts, from left to right.
    pub fn operands(&self) -> Vec<&Self> {
        use ExprKind as K;
        match &self.kind {
            K::Const(_) | K::Var(_) | K::Position(_) | K::Observed(_) => Vec::new(),
            K::UsedSize | K::AllocatedSize => Vec::new(),
            K::Here | K::Origin | K::Remaining(_) | K::Peek(..) | K::Literal(_) => Vec::new(),
            K::Item(_) | K::Present(_) => Vec::new(),
            K::Which(a, _) | K::Lent(a, _) => vec![a],
            K::Over(_, _, a, b) | K::Equal(a, b) => vec![a, b],
            K::ByArm(a, rest) => std::iter::once(&**a).chain(rest).collect(),
            K::Field(a, _) | K::BitRun(a, _) | K::In(a, _) | K::Mask(a, _) => vec![a],
            K::Len(a) | K::Sum(a) | K::Any(a) | K::Cast(a) | K::Not(a) => vec![a],
            K::Index(a, b) | K::Binary(_, a, b) | K::Range(a, b) => vec![a, b],
            K::If(a, b, c) => vec![a, b, c],
            K::StrideOf(_, args) | K::Opaque(_, args) => args.iter().collect(),
        }
    }

    /// The same parts, for changing them.
    pub(crate) fn operands_mut(&mut self) -> Vec<&mut Self> {
        use ExprKind as K;
        match &mut self.kind {
            K::Const(_) | K::Var(_) | K::Position(_) | K::Observed(_) => Vec::new(),
            K::UsedSize | K::AllocatedSize => Vec::new(),
            K::Here | K::Origin | K::Remaining(_) | K::Peek(..) | K::Literal(_) => Vec::new(),
            K::Item(_) | K::Present(_) => Vec::new(),
            K::Which(a, _) | K::Lent(a, _) => vec![a],
            K::Over(_, _, a, b) | K::Equal(a, b) => vec![a, b],
            K::ByArm(a, rest) => std::iter::once(&mut **a).chain(rest).collect(),
            K::Field(a, _) | K::BitRun(a, _) | K::In(a, _) | K::Mask(a, _) => vec![a],
            K::Len(a) | K::Sum(a) | K::Any(a) | K::Cast(a) | K::Not(a) => vec![a],
            K::Index(a, b) | K::Binary(_, a, b) | K::Range(a, b) => vec![a, b],
            K::If(a, b, c) => vec![a, b, c],
            K::StrideOf(_, args) | K::Opaque(_, args) => args.iter_mut().collect(),
        }
    }

    /// Calls `visit` on it and on each of its parts, outermost first.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Self)) {
        visit(self);
        for operand in self.operands() {
            operand.walk(visit);
        }
    }
}
