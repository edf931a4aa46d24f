//! What a struct is made of.

use super::expr::{Expr, ExprKind, Mark, Order};
use super::ids::{ExtentId, MemberId, VarId};
use super::sums::Algorithm;
use super::types::{Operand, Type};
use crate::source::Span;

/// One item between a struct's braces.
#[derive(Clone, Debug)]
pub struct Member {
    /// All of its text.
    pub span: Span,
    /// Its `if` clause, which only a field, padding or a claim can have.
    pub condition: Option<Expr>,
    /// What it is.
    pub kind: MemberKind,
}

impl Member {
    /// The field, if it is one.
    pub fn as_field(&self) -> Option<&Field> {
        match &self.kind {
            MemberKind::Field(field) => Some(field),
            _ => None,
        }
    }
}

/// What a [`Member`] is.
#[derive(Clone, Debug)]
pub enum MemberKind {
    /// `name: Type`
    Field(Box<Field>),
    /// `let name = value`
    Let {
        /// The name.
        var: VarId,
        /// A number, an enum or a `bool`.
        value: Expr,
    },
    /// `_: zeros(size)`, `_: [u8; size]` or `_: u32`: bytes that are skipped, and written as zeros.
    Skip(Expr),
    /// `align to`
    Align(Align),
    /// `aligned to`, which only the checker looks at.
    Aligned(Expr),
    /// `assert test`, checked on reading and writing.
    Assert(Check),
    /// An `assert` on `used_size` or `allocated_size`, which only the checker looks at.
    SizeAssert(Expr),
    /// `endian if test { big } else { little }`, as a `bool` that is true for big-endian. It sets
    /// [`Order::Chosen`].
    ChooseOrder(Expr),
    /// `name: pool`
    Pool(Box<Pool>),
}

/// `pub let`
#[derive(Clone, Debug)]
pub struct Shown {
    /// The `let`.
    pub member: MemberId,
    /// Its name and value.
    pub var: VarId,
    /// Its value over the owned fields and the parameters, unless it needs more than those.
    pub from_value: Option<Expr>,
}

/// Zeros up to a multiple, counted from the struct's start.
#[derive(Clone, Debug)]
pub struct Align {
    /// The multiple. Below 1 it is an error.
    pub to: Expr,
    /// `or end`: a reader accepts padding that the end of the region cuts short.
    pub may_end_early: bool,
    /// The number of zeros, if it is always the same. Filled in by the analysis.
    pub padding: Option<u64>,
}

/// A named part of the data.
#[derive(Clone, Debug)]
pub struct Field {
    /// Its name and value.
    pub var: VarId,
    /// Its encoding.
    pub ty: Type,
    /// Its byte order, which a struct of open order in it inherits.
    pub order: Order,
    /// The order of its bits: `Big` takes them from the most significant end of each byte.
    pub bit_order: Order,
    /// How many bits of its first byte come before it, if that is always the same. Filled in by the analysis.
    pub first_bit: Option<u8>,
    /// It is [bits](super::NumberEncoding::Bits) at a constant place in a run. Filled in by the analysis.
    pub is_packed: bool,
    /// Its size, if it is an integer that always takes so many bytes, although they are not its plain ones.
    pub coded_size: Option<usize>,
    /// `else value`: what it counts as when its condition is false. Only a number, an enum, a `bits`
    /// or a `bool` has one. Without it, a conditional field is optional.
    pub default: Option<i128>,
    /// Where the writer gets it from.
    pub role: Role,
    /// Its `where` clause, which is checked only when it is present.
    pub check: Option<Check>,
    /// Where its bytes are.
    pub placement: Placement,
    /// What depends on it, if it is pinned.
    pub reliance: Reliance,
    /// The ranges of its struct that it passes to a `range` parameter.
    pub lent_ranges: Vec<(Mark, Mark)>,
    /// `selects endian`: it is a closed enum or an integer constant, with no condition, that matches in
    /// one order only. That order becomes [`Order::Chosen`], and stays in the owned value.
    pub selects_order: bool,
    /// `stored`: it is [`Role::Stored`] even if an extent could give it.
    pub is_declared_stored: bool,
    /// `advisory`: a checksum that may be wrong, a pinned field that may not read, or a part with an [arm for its bytes](super::Arm::is_unread).
    pub is_advisory: bool,
    /// `points`: its integer, or each in its array, is an offset whose value is a [target](super::Spec::target).
    pub pointer: Option<Pointer>,
    /// `mirrors`: the names on the way to a later field that is usually a copy of this one.
    pub mirror: Option<Vec<String>>,
    /// `movable`: pinned bytes that can take another place when an edit changes their size.
    pub movable: Option<Movable>,
    /// Its type holds this struct again, not necessarily directly. Reading or writing it counts
    /// against the limit on depth. Filled in by the analysis.
    pub is_recursive: bool,
}

impl Field {
    /// A stored field with no clauses.
    pub(crate) fn new(var: VarId, ty: Type, order: Order) -> Self {
        Self {
            var,
            ty,
            order,
            bit_order: order,
            first_bit: Some(0),
            is_packed: false,
            coded_size: None,
            default: None,
            role: Role::Stored,
            check: None,
            placement: Placement::Next,
            reliance: Reliance::None,
            lent_ranges: Vec::new(),
            selects_order: false,
            is_recursive: false,
            is_declared_stored: false,
            is_advisory: false,
            pointer: None,
            mirror: None,
            movable: None,
        }
    }

    /// Whether a writer can put zeros for it, and fill those in once its value is known.
    pub(crate) fn is_patchable(&self) -> bool {
        if let Role::Collected(_) = self.role {
            return self
                .array()
                .is_none_or(|array| array.element.as_fixed().is_some());
        }
        if self.coded_size.is_some() {
            return self.first_bit == Some(0);
        }
        self.ty.is_patchable()
            && (self.first_bit.is_some()
                || self
                    .ty
                    .as_number()
                    .is_some_and(|number| number.joined().is_some()))
    }

    /// If it is a `derived` tag, the field that its `match` is the type of, and its value for each arm.
    pub fn as_derived_tag(&self) -> Option<(VarId, &[Expr])> {
        let Role::Implied(Expr {
            kind: ExprKind::ByArm(user, tags),
            ..
        }) = &self.role
        else {
            return None;
        };
        Some((user.as_var()?, tags))
    }

    /// Whether it is an anchor, or points to one.
    pub fn is_anchored(&self) -> bool {
        let mut has_anchor = false;
        self.ty
            .walk(&mut |ty| has_anchor |= ty.as_code().is_some_and(|code| code.is_anchor()));
        has_anchor || self.pointer.is_some()
    }

    /// Whether it is a look at bytes that another field owns.
    pub fn is_pinned(&self) -> bool {
        matches!(self.placement, Placement::Pinned { .. })
    }

    /// Whether it is pinned, and nothing that the owned value has depends on it.
    pub fn is_only_viewed(&self) -> bool {
        self.is_pinned() && self.reliance == Reliance::None
    }

    /// Whether it is bits that are skipped.
    pub fn is_skipped(&self) -> bool {
        matches!(&self.role, Role::Measured(sources) if sources.is_empty())
    }

    /// Whether the owned value holds it.
    pub fn is_owned(&self) -> bool {
        matches!(self.role, Role::Stored)
            && (!self.is_pinned() || self.reliance == Reliance::Stored)
    }
}

/// How an offset names a place that another field owns.
#[derive(Clone, Debug)]
pub struct Pointer {
    /// The position that it counts from.
    pub base: Expr,
    /// It counts towards the start.
    pub is_back: bool,
}

/// What depends on a pinned field.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reliance {
    /// Nothing but other such fields. Only views, validation and inspection read it.
    None,
    /// The layout does, so every reader reads it. A writer reads it from the finished bytes, and then checks what
    /// names it, as it does for a look ahead.
    Checked,
    /// The owned value has it. A writer goes by that, and checks that the finished bytes have the same.
    Stored,
}

/// How pinned bytes move. Its expressions name only fields of their own struct.
#[derive(Clone, Debug)]
pub struct Movable {
    /// When they may.
    pub test: Expr,
    /// What their new offset is a multiple of. Below 1 it is any.
    pub alignment: Expr,
    /// The field that has their offset in the file.
    pub offset: VarId,
    /// The field that has their size.
    pub size: VarId,
}

/// Where the writer gets a field from.
#[derive(Clone, Debug)]
pub enum Role {
    /// From the owned value. A pinned field is `Stored`, yet is never written.
    Stored,
    /// A byte string. The field's type is a [`Type::Bytes`] of its length.
    Magic(Vec<u8>),
    /// `= value` with a constant value. The field's type is an integer of fixed width or an enum.
    Constant(i128),
    /// `= value`, which a reader checks. The field's type is an integer, an enum or a `bool`.
    Computed(Expr),
    /// `= crc32(..)`. The field's type is an unsigned integer of fixed width, or bytes. No expression names it.
    Checksum(Checksum),
    /// From the first of these extents that the writer reaches; if it reaches none, the field's
    /// default or zero. The field's type is an integer.
    Measured(Vec<ExtentId>),
    /// A `derived` tag or width: the writer takes it from the rest of the value, and a reader takes any
    /// that the data has. The field has no condition.
    Implied(Expr),
    /// A `derived` array of integers, with one for each element of this member, whose extent
    /// [collects](super::ExtentUsage::Collects) them. Neither has a condition.
    Collected(MemberId),
}

impl Role {
    /// That of `_: u3`: nothing gives it a value, so it is written as zeros.
    pub const SKIPPED: Self = Self::Measured(Vec::new());
}

/// A test that valid data passes.
#[derive(Clone, Debug)]
pub struct Check {
    /// The test.
    pub test: Expr,
    /// The test as the spec writes it, for messages.
    pub text: String,
    /// `else unsupported`: data that fails is too new or too old, not corrupt.
    pub is_unsupported: bool,
}

/// Where a field's bytes are.
#[derive(Clone, Debug)]
pub enum Placement {
    /// After the member before it.
    Next,
    /// `at offset`: a reader jumps there, and goes on from the field's end. The writer puts it next.
    At {
        /// The offset.
        offset: ExtentId,
        /// What the offset counts from.
        base: Base,
    },
    /// `at offset in pool`: the writer adds it to the pool. It takes no room among the members.
    Pooled {
        /// The offset.
        offset: ExtentId,
        /// The pool, which is declared in this struct or is a parameter.
        pool: VarId,
    },
    /// `at offset pinned`: a look at bytes that another field owns. It takes no room. If it is open-ended,
    /// it runs to the end of the input, or of the region that the struct is in.
    Pinned {
        /// The offset.
        offset: Expr,
        /// What the offset counts from.
        base: Base,
    },
}

/// What an offset counts from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Base {
    /// The start of the struct.
    Struct,
    /// The start of the input.
    File,
}

/// A stretch of a struct that the writer fills with the fields that point into it.
#[derive(Clone, Debug)]
pub struct Pool {
    /// Its name.
    pub var: VarId,
    /// What offsets into it count from, if not from its own start.
    pub base: Option<Base>,
    /// Each entry is padded to a multiple of this.
    pub entry_align: u64,
    /// Entries with the same bytes are stored once.
    pub is_shared: bool,
    /// `at offset`, as in [`Placement::At`].
    pub offset: Option<(ExtentId, Base)>,
    /// `within size`. Without it, a reader skips to the end of the region or not at all, as
    /// `Struct::pool_takes_rest` says.
    pub size: Option<ExtentId>,
}

/// A sum over bytes: `addend + sum` or `addend - sum`, modulo the field's range.
#[derive(Clone, Debug)]
pub struct Checksum {
    /// How the bytes are summed.
    pub algorithm: Algorithm,
    /// Which bytes. With `parts`, it is the least range that holds theirs.
    pub coverage: Coverage,
    /// What it takes in, in order, unless that is just its coverage.
    pub parts: Vec<SumPart>,
    /// `seed(value)`: the sum that it goes on from.
    pub seed: Option<Expr>,
    /// `optional(...)`: a field of zeros says that there is no sum.
    pub is_optional: bool,
    /// The checksum fields of this struct that count as zeros: itself if it is covered, and those
    /// after `without`. A checksum of the whole file counts as zeros in every sum.
    pub zeroed: Vec<MemberId>,
    /// The constant term.
    pub addend: u64,
    /// The sum is subtracted.
    pub is_negated: bool,
}

impl Checksum {
    /// The expressions in its arguments.
    pub fn exprs(&self) -> impl Iterator<Item = &Expr> {
        let values = self.parts.iter().flat_map(|part| match part {
            SumPart::Range(..) => Vec::new(),
            SumPart::Given(from, to) => vec![from, to],
            SumPart::Value(value) => Vec::from_iter(value.expr()),
        });
        self.seed.iter().chain(values)
    }
}

/// One of several arguments of a checksum.
#[derive(Clone, Debug)]
pub enum SumPart {
    /// From one place in the struct to another.
    Range(Mark, Mark),
    /// From one position in the input to another, as a `range` parameter has them.
    Given(Expr, Expr),
    /// Bytes that are not in the data as they stand.
    Value(Operand),
}

/// The bytes that a checksum covers.
#[derive(Clone, Debug)]
pub enum Coverage {
    /// From one place in the struct to another.
    Range(Mark, Mark),
    /// The bytes of one pooled field.
    Pooled(MemberId),
    /// `field.plain`: what a compressed field inflates to.
    Plain(MemberId),
    /// `file`: the whole input.
    File,
}
