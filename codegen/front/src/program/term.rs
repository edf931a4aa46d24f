//! What a body computes, and where it keeps it.

use crate::ir::{
    BinaryOp, BitsId, ExtentId, Fold, Int, Interval, Mark, MemberId, Order, PeekId, StructId,
    ValueSet, ValueType, VarId,
};

/// Something that one step of a body provides and later ones use.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Local {
    /// The byte order that the struct is given.
    GivenOrder,
    /// The byte order that the struct chooses.
    ChosenOrder,
    /// A parameter, a field, a `let`, a pool or an element. A writer has each owned field from the start.
    Var(VarId),
    /// A position in the input or output.
    Mark(Mark),
    /// Whether a member's condition holds.
    Holds(MemberId),
    /// The position of the arm that a reader took, if the member's tag looks ahead. Only the executor has it.
    Arm(MemberId),
    /// The bytes of a member, or of the run that starts with it.
    Bytes(MemberId),
    /// A pooled field that a checksum covers: its range to a reader, and its bytes to a writer.
    Entry(MemberId),
    /// The count, size, offset or argument that a writer found in the data.
    Found(ExtentId),
    /// A place from which a reader would look ahead, as a writer has noted it.
    Look(Vantage),
    /// Where the struct's region ends: for an open-ended pinned field, and in a view for reading again what looks ahead.
    Horizon,
}

/// A place from which a reader looks ahead.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Vantage {
    /// The struct's start.
    Start,
    /// The same, but it also sees a trailer. Pinned fields count from here.
    Origin,
    /// Before a member.
    Reached(MemberId),
    /// After a field.
    After(MemberId),
    /// The start of a field's `match`.
    Tag(MemberId),
    /// Wherever a `while` or an `until` in a field was last tested.
    Test(MemberId),
    /// The start of what has this count or size.
    Extent(ExtentId),
}

/// A position in the input or output.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    /// The first byte of all.
    File,
    /// Where the reader or writer is.
    Cursor,
    /// So many bytes past a mark.
    Past(Mark, usize),
}

impl Place {
    /// The start of the struct.
    pub const START: Self = Self::Past(Mark::Start, 0);

    /// The local that it counts from.
    pub fn local(self) -> Option<Local> {
        match self {
            Self::Past(mark, _) => Some(Local::Mark(mark)),
            Self::File | Self::Cursor => None,
        }
    }
}

/// A value that is computed. A `bool` is 0 or 1, and an enum or a `bits` is its number.
#[derive(Clone, Debug)]
pub struct Term {
    /// What it computes.
    pub kind: TermKind,
    /// The type of its result.
    pub ty: ValueType,
    /// Bounds on its result.
    pub bounds: Interval,
    /// The integer that holds it, if it is an integer that some variable or field has.
    pub holder: Option<Int>,
    /// Whether it or a part of it can fail.
    pub can_fail: bool,
}

/// What a [`Term`] computes.
#[derive(Clone, Debug)]
pub enum TermKind {
    /// A number.
    Const(i128),
    /// A byte string, or text as UTF-8.
    Bytes(Vec<u8>),
    /// A local. One that may be absent stands only under its own [`IsPresent`](Self::IsPresent).
    Local(Local),
    /// A field that may be absent, which is then an error.
    Required(VarId),
    /// Whether a local is there. It is the whole test of an [`If`](Self::If) or a step, or an operand of a check.
    IsPresent(Local),
    /// A field of a struct.
    Field {
        /// The struct's value.
        of: Box<Term>,
        /// The struct.
        id: StructId,
        /// The field.
        var: VarId,
        /// Asking for it can fail.
        is_checked: bool,
    },
    /// The run at this position in a `bits` value.
    BitRun(Box<Term>, BitsId, usize),
    /// An element of an array. An index outside it is an error.
    Index(Box<Term>, Box<Term>),
    /// The number of elements, or of bytes in text, or of inflated bytes.
    Len(Box<Term>),
    /// A look at each element of an array. A reader first pays for their number.
    Scan(Scan, Box<Term>),
    /// What the second term makes of the elements of an array. A reader pays for each that it looks at.
    Over(Fold, usize, Box<Term>, Box<Term>),
    /// The element that the nearest `Over` of this number is at.
    Item(usize),
    /// Whether two texts or two arrays of bytes are the same. A reader pays for as much as they start alike.
    Equal(Box<Term>, Box<Term>),
    /// Text, bytes or an array as an argument. A view passes where it is in the input, and this byte order.
    Lent(Box<Term>, Order),
    /// In a view, the value of a parameter that was lent.
    Borrowed(Box<Term>, VarId),
    /// The integers from the first up to the second, as an array.
    Range(Box<Term>, Box<Term>),
    /// The number of an enum, a `bits` or a `bool`, or of 1 to 8 bytes taken as big-endian.
    Cast(Box<Term>),
    /// The opposite of a `bool`.
    Not(Box<Term>),
    /// An operator on two values.
    Binary {
        /// The operator.
        op: BinaryOp,
        /// Its left side.
        left: Box<Term>,
        /// Its right side.
        right: Box<Term>,
        /// It may overflow, or get an operand outside its domain.
        is_checked: bool,
    },
    /// Whether a number is in a set.
    In(Box<Term>, ValueSet),
    /// The second if the first holds, and else the third.
    If(Box<Term>, Box<Term>, Box<Term>),
    /// The bytes from one place to a later one, or 0.
    Distance(Place, Place),
    /// The [stride](super::Program::stride) of a struct for these arguments.
    Stride(StructId, Vec<Term>),
    /// What the Rust code with this number makes of these values. Only generated code has one.
    Opaque(usize, Vec<Term>),
    /// A number that may be outside a limit, which is then an error.
    Fit(Box<Term>, Limit),
    /// The position of text or bytes among some strings, or their number.
    Which(Box<Term>, Vec<Vec<u8>>),
    /// Of some constants, the one at the position of the arm that a `match` has.
    ByArm(Box<Term>, Vec<Term>),
    /// The bytes to the end of the region: from the cursor, or for a writer from a look that it sees.
    Remaining(Option<Local>),
    /// A number that is computed from what a [`peek`](super::Program::peek) reads.
    Peek {
        /// The `peek`.
        id: PeekId,
        /// As for `Remaining`.
        look: Option<Local>,
        /// The byte order of what is read.
        order: Order,
        /// The number, which names nothing but [`Peeked`](Self::Peeked).
        then: Box<Term>,
    },
    /// In a view, a number that is computed from a value in decoded bytes, which are decoded again for it.
    Decoded {
        /// The coded bytes.
        coded: Box<Term>,
        /// The position of [what is read](super::Program::decoded) in them.
        id: usize,
        /// Its byte order.
        order: Order,
        /// The number, which names nothing but [`Peeked`](Self::Peeked).
        then: Box<Term>,
    },
    /// What the `peek` or the `Decoded` around it has read.
    Peeked,
    /// Whether a writer knows the bytes after a look, as it does in its second pass.
    Sees(Local),
    /// A test that a field is to be written, which a file's own spelling can overrule.
    Wanted(MemberId, Box<Term>),
    /// Whether the element that was just written is its array's last.
    IsLast,
    /// An array of so many zeros of this type.
    Zeros(Box<Term>, Int),
    /// Any of these constants, where a made-up value would have to look ahead.
    Pick(Vec<Term>),
    /// Whether the reader checks everything. Only a view asks.
    IsValidating,
    /// A small random number, where a made-up value would need a position. It counts as one that can fail.
    Guess,
}

/// What a [`TermKind::Scan`] makes of the elements.
#[derive(Clone, Debug)]
pub enum Scan {
    /// Their sum.
    Sum,
    /// Whether one is not zero.
    Any,
    /// A number whose bit `i` says whether element `i` is in the set. Over 64 elements are an error.
    Mask(ValueSet),
}

/// What a [`TermKind::Fit`] holds a number to.
#[derive(Clone, Debug)]
pub enum Limit {
    /// A count, a size or an offset: from 0 to `u64::MAX`.
    Size,
    /// The values of an integer.
    Int(Int),
    /// The values of a parameter, which has this name and is held in this integer.
    Parameter(String, Int, ValueSet),
}

impl Term {
    /// A term that can fail exactly if one of its operands can.
    pub fn new(kind: TermKind, ty: ValueType, bounds: Interval) -> Self {
        let mut term = Self {
            kind,
            ty,
            bounds,
            holder: None,
            can_fail: false,
        };
        term.can_fail = term.operands().iter().any(|operand| operand.can_fail);
        term
    }

    /// A constant of any type.
    pub fn constant(value: i128, ty: ValueType) -> Self {
        Self::new(TermKind::Const(value), ty, Interval::point(value))
    }

    /// An integer constant.
    pub fn int(value: impl Into<i128>) -> Self {
        Self::constant(value.into(), ValueType::Int)
    }

    /// A `bool`.
    pub fn test(kind: TermKind) -> Self {
        Self::new(kind, ValueType::Bool, Interval::BOOL)
    }

    /// A length or a distance.
    pub fn length(kind: TermKind) -> Self {
        Self::new(kind, ValueType::Int, Interval::LENGTH)
    }

    /// `left op right`
    pub fn binary(op: BinaryOp, left: Self, right: Self) -> Self {
        let proven = op.bounds(left.bounds, right.bounds);
        let is_checked = proven.is_none();
        let kind = TermKind::Binary {
            op,
            left: left.into(),
            right: right.into(),
            is_checked,
        };
        match op.is_test() {
            true => Self::test(kind),
            false => Self::new(kind, ValueType::Int, proven.unwrap_or(Interval::ALL)),
        }
        .failing_if(is_checked)
    }

    /// `then` if `test` holds, and else `otherwise`.
    pub fn choose(test: Self, then: Self, otherwise: Self) -> Self {
        let (ty, bounds) = (then.ty.clone(), then.bounds.hull(otherwise.bounds));
        Self::new(
            TermKind::If(test.into(), then.into(), otherwise.into()),
            ty,
            bounds,
        )
    }

    /// The same number, held to a limit unless its bounds are inside that.
    #[must_use]
    pub fn fitted(self, limit: Limit) -> Self {
        let allowed = match &limit {
            Limit::Size => Int::U64.bounds().into(),
            Limit::Int(int) => int.bounds().into(),
            Limit::Parameter(_, _, values) => values.clone(),
        };
        if ValueSet::from(self.bounds).difference(&allowed).is_empty() {
            return self;
        }
        let bounds = allowed.hull().unwrap_or(self.bounds);
        Self::new(TermKind::Fit(self.into(), limit), ValueType::Int, bounds).failing_if(true)
    }

    /// The number before it is [`fitted`](Self::fitted).
    pub fn unfitted(&self) -> &Self {
        match &self.kind {
            TermKind::Fit(value, _) => value,
            _ => self,
        }
    }

    /// The same term, which can also fail by itself if `can_fail`.
    #[must_use]
    pub fn failing_if(mut self, can_fail: bool) -> Self {
        self.can_fail |= can_fail;
        self
    }

    /// Its value, if it is a constant.
    pub fn as_const(&self) -> Option<i128> {
        match self.kind {
            TermKind::Const(value) => Some(value),
            _ => None,
        }
    }

    /// Its direct parts, from left to right.
    pub fn operands(&self) -> Vec<&Self> {
        use TermKind as K;
        match &self.kind {
            K::Const(_) | K::Bytes(_) | K::Local(_) | K::Required(_) | K::IsPresent(_) => {
                Vec::new()
            }
            K::Distance(..) | K::IsValidating | K::Guess | K::Item(_) => Vec::new(),
            K::Lent(a, _) | K::Borrowed(a, _) | K::Decoded { coded: a, .. } => vec![a],
            K::Over(_, _, a, b) | K::Equal(a, b) => vec![a, b],
            K::Remaining(_) | K::Peek { .. } | K::Peeked | K::Sees(_) | K::IsLast | K::Pick(_) => {
                Vec::new()
            }
            K::Wanted(_, a) | K::Which(a, _) | K::ByArm(a, _) | K::Zeros(a, _) => vec![a],
            K::Field { of: a, .. } | K::BitRun(a, ..) | K::Len(a) | K::Scan(_, a) => vec![a],
            K::Cast(a) | K::Not(a) | K::In(a, _) | K::Fit(a, _) => vec![a],
            K::Index(a, b)
            | K::Range(a, b)
            | K::Binary {
                left: a, right: b, ..
            } => vec![a, b],
            K::If(a, b, c) => vec![a, b, c],
            K::Stride(_, args) | K::Opaque(_, args) => args.iter().collect(),
        }
    }

    /// Whether it or a part of it passes the test.
    pub fn has(&self, test: &dyn Fn(&TermKind) -> bool) -> bool {
        test(&self.kind) || self.operands().into_iter().any(|operand| operand.has(test))
    }

    /// Whether it or a part of it looks at each element of an array.
    pub fn scans(&self) -> bool {
        self.has(&|kind| {
            matches!(
                kind,
                TermKind::Scan(..) | TermKind::Over(..) | TermKind::Equal(..)
            )
        })
    }
}
