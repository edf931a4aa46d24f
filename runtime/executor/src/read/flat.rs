//! The quick way through an array of plain records: conditions, widths and padding are worked out
//! once, which leaves a list of offsets.

use std::ops::Range;
use std::sync::Arc;

use bytespec::__v1::padding;
use bytespec::ByteOrder;
use bytespec_front::ir::{self, MemberId, MemberKind, Placement, Role, Scalar, Type};

use crate::eval::{Frame, Free, Item, Place, Scope};
use crate::plan::Program;
use crate::value::Shape;
use crate::{Record, Value, lowering};

/// A value whose parts are at known offsets, and cost nothing beyond its own weight.
pub(super) enum Flat {
    /// An integer of at most 8 bytes.
    Int(Word),
    Scalar(Word, Scalar),
    Bytes(Range<usize>),
    Array(Vec<Flat>),
    Record(Arc<Shape>, Vec<Flat>),
    /// A field whose condition is false.
    Fixed(Value),
}

pub(super) struct Word {
    range: Range<usize>,
    is_signed: bool,
    order: ByteOrder,
}

impl Word {
    #[inline(always)]
    fn load(&self, bytes: &[u8]) -> i128 {
        lowering::load(&bytes[self.range.clone()], self.is_signed, self.order)
    }
}

/// Moves `end` on by `size` bytes, and returns them.
fn advance(end: &mut usize, size: u64) -> Option<Range<usize>> {
    let start = *end;
    *end = start.checked_add(size.try_into().ok()?)?;
    Some(start..*end)
}

impl Flat {
    /// The layout of a type that starts at `end`, which it moves on, if the type is plain enough.
    pub(super) fn of_type(
        scope: &Scope<'_, '_>,
        ty: &Type,
        order: ByteOrder,
        end: &mut usize,
    ) -> Option<Self> {
        let spec = &scope.item.program.ir;
        let mut word = |size, is_signed, order| {
            advance(end, size).map(|range| Word {
                range,
                is_signed,
                order,
            })
        };
        match *ty {
            Type::Number(ir::Number {
                value: scalar,
                encoding: ir::NumberEncoding::Fixed,
            }) => {
                let repr = lowering::repr(spec, scalar);
                let word = word(
                    repr.bytes.into(),
                    repr.is_signed,
                    lowering::scalar_order(spec, scalar, order),
                )?;
                Some(match scalar {
                    Scalar::Int(int) if int.bytes <= 8 => Self::Int(word),
                    _ => Self::Scalar(word, scalar),
                })
            }
            Type::Number(ir::Number {
                encoding: ir::NumberEncoding::Width(ref width),
                value: ir::Scalar::Int(ir::Int { is_signed, .. }),
            }) => {
                let width = width_of(scope, width)?;
                word(width, is_signed, order).map(Self::Int)
            }
            Type::Bytes {
                inline: Some(count),
                ..
            } => advance(end, count as u64).map(Self::Bytes),
            _ => None,
        }
    }

    /// [`of_type`](Self::of_type) for a struct.
    pub(super) fn of_struct(
        item: Item<'_>,
        args: &[i128],
        order: ByteOrder,
        end: &mut usize,
    ) -> Option<Self> {
        item.ir.layout.stride.as_ref()?;
        let mut frame = Frame::default();
        frame.reset(item.ir, args, *end, order);
        let mut fields = Vec::new();
        for (index, member) in item.ir.members.iter().enumerate() {
            // A field has no number here, so whatever names one fails, and takes the general way.
            let (scope, start) = (item.scope(&frame, &[]), *end);
            let is_present = scope.holds(MemberId(index), &mut Free).ok()?;
            match &member.kind {
                MemberKind::Field(field) if !is_plain(field) => return None,
                MemberKind::Field(_) if !is_present => {
                    fields.push(Self::Fixed(
                        item.plan.shape.slots[fields.len()].default.clone(),
                    ));
                }
                _ if !is_present => {}
                MemberKind::Field(field) => {
                    fields.push(Self::of_field(
                        &scope,
                        field,
                        member.condition.is_none(),
                        end,
                    )?);
                }
                MemberKind::Let { var, value } => {
                    frame.numbers[var.0] = Some(scope.number(value, &mut Free).ok()?)
                }
                MemberKind::Skip(size) => _ = advance(end, scope.size(size, &mut Free).ok()?)?,
                MemberKind::Align(align) if !align.may_end_early => {
                    let to = scope.size(&align.to, &mut Free).ok()?;
                    advance(end, padding(start - frame.start, to).ok()?)?;
                }
                MemberKind::Aligned(_) | MemberKind::SizeAssert(_) => {}
                _ => return None,
            }
            frame.places[index] = Place::present(start..*end);
        }
        Some(Self::Record(Arc::clone(&item.plan.shape), fields))
    }

    fn of_field(
        scope: &Scope<'_, '_>,
        field: &ir::Field,
        is_unconditional: bool,
        end: &mut usize,
    ) -> Option<Self> {
        let (item, order) = (scope.item, scope.frame.order(field.order));
        match &field.ty {
            Type::Struct { id, args } => {
                let callee = Item::new(item.program, *id);
                let args = scope.arguments(
                    &callee,
                    args.iter().map(|&arg| &item.ir[arg].value),
                    &mut Free,
                );
                Self::of_struct(callee, &args.ok()?, order, end)
            }
            // Only an array in a run costs nothing.
            Type::Array(array) => match array.element {
                Type::Number(ir::Number {
                    value: scalar,
                    encoding: ir::NumberEncoding::Fixed,
                }) if is_unconditional && !item.program.ir.scalar_needs_check(scalar) => {
                    let elements = (0..array.inline?)
                        .map(|_| Self::of_type(scope, &array.element, order, end));
                    elements.collect::<Option<_>>().map(Self::Array)
                }
                _ => None,
            },
            ty => Self::of_type(scope, ty, order, end),
        }
    }

    /// Whether these bytes are a value.
    #[inline]
    pub(super) fn accepts(&self, program: &Program, bytes: &[u8]) -> bool {
        match self {
            Self::Scalar(word, scalar) => program.check_scalar(*scalar, word.load(bytes)).is_ok(),
            Self::Record(_, fields) => fields.iter().all(|field| field.accepts(program, bytes)),
            _ => true,
        }
    }

    /// Whether any bytes are a value.
    pub(super) fn accepts_all(&self, program: &Program) -> bool {
        match self {
            Self::Scalar(_, scalar) => !program.ir.scalar_needs_check(*scalar),
            Self::Record(_, fields) => fields.iter().all(|field| field.accepts_all(program)),
            _ => true,
        }
    }

    /// Appends the owned value of bytes that it accepts.
    #[inline(always)]
    pub(super) fn push_value(&self, values: &mut Vec<Value>, program: &Program, bytes: &[u8]) {
        match self {
            Self::Int(word) => values.push(Value::Int(word.load(bytes))),
            Self::Scalar(word, scalar) => {
                values.push(program.scalar_value(*scalar, word.load(bytes)))
            }
            Self::Bytes(range) => values.push(Value::Bytes(bytes[range.clone()].to_vec())),
            Self::Array(elements) => {
                values.push(Value::Array(Self::values(elements, program, bytes)))
            }
            Self::Record(shape, fields) => values.push(Value::Record(Record {
                shape: Arc::clone(shape),
                values: Self::values(fields, program, bytes).into(),
            })),
            Self::Fixed(value) => values.push(value.clone()),
        }
    }

    fn values(parts: &[Self], program: &Program, bytes: &[u8]) -> Vec<Value> {
        let mut values = Vec::with_capacity(parts.len());
        for part in parts {
            part.push_value(&mut values, program, bytes);
        }
        values
    }
}

/// A width that no sum or other paid expression decides.
fn width_of(scope: &Scope<'_, '_>, width: &ir::Expr) -> Option<u64> {
    scope
        .size(width, &mut Free)
        .ok()
        .filter(|bytes| !width.scans() && (1..=8).contains(bytes))
}

fn is_plain(field: &ir::Field) -> bool {
    matches!(
        (&field.role, &field.placement),
        (Role::Stored, Placement::Next)
    ) && field.check.is_none()
        && !field.selects_order
        && !field.is_recursive
}
