//! What an inspection shows: each part of a file with its bytes and its declaration.

use std::borrow::Cow;
use std::ops::Range;

use bytespec::{ByteOrder, CompressedView};
use bytespec_front::ir::{self, Placement, Role, Scalar, ValueType};
use bytespec_front::program::{self, Op};

use crate::bits::{named_bits, run_value};
use crate::path::Key;

/// Sees the parts of a file in the order in which they are read, which puts a trailer first.
///
/// Constants, derived fields and the targets of pooled and pinned fields are shown like any other
/// field; an absent field is not shown. A leaf that fails a check is shown before the error.
pub trait Visitor<'a> {
    /// A struct, an array or a `match` starts at this offset.
    fn enter(&mut self, _node: &Node<'a>, _group: Group<'a>, _start: usize) -> Flow {
        Flow::Continue
    }

    /// It ends, or an error cuts it short. Its pooled and pinned parts lie outside `range`.
    fn leave(&mut self, _node: &Node<'a>, _group: Group<'a>, _range: Range<usize>) -> Flow {
        Flow::Continue
    }

    /// An array has this many elements. It comes before the array is left, unless that is folded.
    fn length(&mut self, _node: &Node<'a>, _len: usize) -> Flow {
        Flow::Continue
    }

    /// [Browsing](crate::Format::browse) has come to `len` elements of `stride` bytes each, from `start`.
    /// It steps over those that are not in the answer.
    fn pick(
        &mut self,
        _element: &Node<'a>,
        _start: usize,
        _stride: usize,
        len: usize,
    ) -> Range<usize> {
        0..len
    }

    /// A part has failed while [salvaging](crate::Format::salvaging), and these are the bytes that it has.
    /// It comes after whatever was shown of the part, and again for each region that the part is in.
    fn failed(&mut self, _node: &Node<'a>, _range: Range<usize>) {}

    /// The next leaf has only these bits of its bytes. They count from the most significant bit of each byte
    /// if `order` is big-endian, and else from the least.
    fn bits(&mut self, _bytes: &[u8], _bits: Range<usize>, _order: ByteOrder) {}

    /// A value with no parts of its own. `range` includes a terminator or filler of one unit of text.
    fn leaf(&mut self, _node: &Node<'a>, _leaf: Leaf<'a>, _range: Range<usize>) -> Flow {
        Flow::Continue
    }

    /// The delimiter or the filler after a part that has just been shown.
    fn filler(&mut self, _node: &Node<'a>, _range: Range<usize>) -> Flow {
        Flow::Continue
    }

    /// The value of a `pub let`.
    fn computed(&mut self, _node: &Node<'a>, _leaf: Leaf<'a>) -> Flow {
        Flow::Continue
    }

    /// An `align` or a skip that takes at least one byte.
    fn padding(&mut self, _member: &'a ir::Member, _range: Range<usize>) -> Flow {
        Flow::Continue
    }

    /// An error that reading went on after, since it is lenient or the spec says `advisory`. These come last.
    fn flaw(&mut self, _error: &bytespec::Error) {}

    /// A `via` has decoded the bytes in `range` to `plain`, and its value comes next. Answer `true` to have
    /// ranges count in `plain` until [`leave_decoded`](Self::leave_decoded). Otherwise each part has all
    /// of `range`, or its own place in that if the codec keeps sizes.
    fn enter_decoded(&mut self, _node: &Node<'a>, _plain: &[u8], _range: Range<usize>) -> bool {
        false
    }

    /// The decoded bytes that were entered last have ended.
    fn leave_decoded(&mut self) {}

    /// The bytes of a pool. Its entries are shown with the fields that point to them.
    fn pool(&mut self, _name: &'a ir::Name, _range: Range<usize>) -> Flow {
        Flow::Continue
    }
}

/// What a [`Visitor`] wants next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flow {
    /// Go on.
    Continue,
    /// From [`Visitor::enter`]: check the group's parts, but do not show them. Else as `Continue`.
    Skip,
    /// End the inspection, with no further call.
    Stop,
}

/// How an inspection that met no error ended.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// The visitor has seen everything.
    Done,
    /// The visitor asked to stop.
    Stopped,
    /// There is nothing at the path, for this reason. The visitor has seen nothing.
    Missing(String),
}

/// The declaration of a part.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Node<'a> {
    /// Its step in a path.
    pub key: Key<'a>,
    /// The name, docs and place in the spec of the field, the arm or the root's struct. An element has
    /// those of its array.
    pub name: &'a ir::Name,
    /// The struct whose extents and variables `ty` refers to.
    pub owner: &'a ir::Struct,
    /// The field, if it is one.
    pub field: Option<&'a ir::Field>,
    /// Its type, inside any `within`. The root has none, nor has an arm with no data.
    pub ty: Option<&'a ir::Type>,
    /// Its byte order.
    pub order: ByteOrder,
    /// How it is read.
    pub(crate) op: Option<&'a Op>,
    pub(crate) is_unread: bool,
}

impl<'a> Node<'a> {
    /// A part of this one that is no field of a struct.
    pub(crate) fn part(&self, key: Key<'a>, name: &'a ir::Name) -> Self {
        Self {
            key,
            name,
            field: None,
            ty: None,
            op: None,
            ..*self
        }
    }

    /// The first element of this array.
    pub(crate) fn element(&self, array: &'a program::Loop) -> Self {
        let ty = self.ty.and_then(|ty| ty.content().parts().next());
        Self {
            ty: ty.map(ir::Type::unsized_type),
            op: Some(&array.element),
            ..self.part(Key::Index(0), self.name)
        }
    }

    /// The arm of this `match` that is at `index`.
    pub(crate) fn arm(&self, index: usize, arm: &'a program::Arm) -> Self {
        let choice = self.ty.and_then(|ty| ty.content().as_match());
        let ty = choice.and_then(|choice| choice.arms[index].ty.as_ref());
        Self {
            ty: ty.map(ir::Type::unsized_type),
            op: arm.op.as_ref(),
            ..self.part(Key::Arm(&arm.name.text), &arm.name)
        }
    }

    /// Whether it is a sized part that did not read, and is shown as a leaf of its bytes.
    pub fn is_unread(&self) -> bool {
        self.is_unread
    }

    /// Whether it is a magic or another constant.
    pub fn is_constant(&self) -> bool {
        self.field
            .is_some_and(|field| matches!(field.role, Role::Magic(_) | Role::Constant(_)))
    }

    /// Whether it is a count, size, offset, checksum or other field that the writer computes.
    pub fn is_derived(&self) -> bool {
        self.field.is_some_and(|field| {
            matches!(
                field.role,
                Role::Computed(_)
                    | Role::Checksum(_)
                    | Role::Measured(_)
                    | Role::Implied(_)
                    | Role::Collected(_)
            )
        })
    }

    /// Whether it is a field whose bytes are in a pool.
    pub fn is_pooled(&self) -> bool {
        self.field
            .is_some_and(|field| matches!(field.placement, Placement::Pooled { .. }))
    }

    /// Whether it is a field that looks at bytes which another field owns.
    pub fn is_pinned(&self) -> bool {
        self.field
            .is_some_and(|field| matches!(field.placement, Placement::Pinned { .. }))
    }
}

/// A part that has parts.
#[derive(Clone, Copy, Debug)]
pub enum Group<'a> {
    /// A struct.
    Struct(&'a ir::Struct),
    /// An array.
    Array,
    /// A `match`, whose one part has a [`Key::Arm`].
    Match,
}

/// A value with no parts of its own.
#[derive(Clone, Debug)]
pub enum Leaf<'a> {
    /// The value of an arm with no data.
    Unit,
    /// A `bool`.
    Bool(bool),
    /// An integer, the length of a `zeros(..)`, or a `bool` that is neither 0 nor 1.
    Int(i128),
    /// A `u128` above `i128::MAX`.
    BigInt(u128),
    /// An `f32`.
    F32(f32),
    /// An `f64`.
    F64(f64),
    /// An enum.
    Enum {
        /// Its type.
        declaration: &'a ir::Enum,
        /// Its number.
        number: i128,
        /// The variant with that number, if there is one.
        variant: Option<&'a ir::Variant>,
    },
    /// A `bits` value. See [`runs`](Self::runs).
    Bits {
        /// Its type.
        declaration: &'a ir::Bits,
        /// All of its bits.
        number: u128,
    },
    /// Bytes.
    Bytes(Cow<'a, [u8]>),
    /// A string.
    Text(Cow<'a, str>),
    /// Compressed bytes, which are known to inflate. Inside `via`, they are shown as the `Bytes` that they inflate to.
    Compressed(CompressedView<'a>),
}

impl<'a> Leaf<'a> {
    fn of_enum(declaration: &'a ir::Enum, number: i128) -> Self {
        let variant = declaration
            .variants
            .iter()
            .find(|variant| variant.value == number);
        Self::Enum {
            declaration,
            number,
            variant,
        }
    }

    /// The leaf for a scalar whose bits are those of `number`.
    #[inline]
    pub(crate) fn of_scalar(spec: &'a ir::Spec, scalar: Scalar, number: i128) -> Self {
        match scalar {
            Scalar::Int(int) if !int.is_signed && number < 0 => {
                Self::BigInt(number.cast_unsigned())
            }
            Scalar::Bool if number <= 1 => Self::Bool(number == 1),
            Scalar::Int(_) | Scalar::Bool => Self::Int(number),
            Scalar::F32 => Self::F32(f32::from_bits(number as u32)),
            Scalar::F64 => Self::F64(f64::from_bits(number as u64)),
            Scalar::Enum(id) => Self::of_enum(&spec[id], number),
            Scalar::Bits(id) => Self::Bits {
                declaration: &spec[id],
                number: number.cast_unsigned(),
            },
        }
    }

    /// The leaf for a parameter or a `let`.
    pub(crate) fn of_variable(spec: &'a ir::Spec, ty: &ValueType, number: i128) -> Self {
        match *ty {
            ValueType::Bool => Self::Bool(number != 0),
            ValueType::Enum(id) => Self::of_scalar(spec, Scalar::Enum(id), number),
            ValueType::Bits(id) => Self::of_scalar(spec, Scalar::Bits(id), number),
            _ => Self::Int(number),
        }
    }

    /// Each named run of a `bits` value, as a `Bool` or an `Int`. Other leaves have none.
    pub fn runs(&self) -> impl Iterator<Item = (&'a ir::BitRun, Leaf<'a>)> + use<'a> {
        let (runs, number) = match *self {
            Self::Bits {
                declaration,
                number,
            } => (declaration.runs.as_slice(), number),
            _ => (&[][..], 0),
        };
        runs.iter().map(
            move |run| match (run_value(run, number), &run.declaration) {
                (number, Some(declaration)) => (run, Leaf::of_enum(declaration, number)),
                (bit, None) if run.width == 1 && !run.is_signed => (run, Leaf::Bool(bit != 0)),
                (value, None) => (run, Leaf::Int(value)),
            },
        )
    }

    /// The bits of a `bits` value that no run covers, in their places. Other leaves have none.
    pub fn unnamed_bits(&self) -> u128 {
        match *self {
            Self::Bits {
                declaration,
                number,
            } => number & !named_bits(declaration),
            _ => 0,
        }
    }
}
