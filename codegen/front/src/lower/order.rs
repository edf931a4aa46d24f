//! Byte order: choosing it, and finding out which structs leave it open.

use super::body::Lowerer;
use super::failure::{Lowered, mistake};
use super::names;
use super::shape::Shape;
use crate::codes;
use crate::ir::{
    Field, Interval, MemberId, Order, OrderSource, Placement, Role, Scalar, Spec, Type, ValueSet,
};
use crate::source::Span;

/// Checks the member that chooses the order against the rest of its struct.
pub(super) fn settle_choice(shape: &mut Shape, chooser: Option<(MemberId, Span)>) -> Lowered<()> {
    let Some((member, span)) = chooser else {
        return Ok(());
    };
    if shape.slots[member.0].field().is_some()
        && let Some(field) = shape.fields().find(|field| field.name.text == "endian")
    {
        let taken = names::reserved(
            &field.name,
            "the owned value keeps the selected order under this name",
        );
        return Err(taken.label(span, "selected here").into());
    }
    let Some(first) = shape.trailer else {
        return Ok(());
    };
    let (body, trailer) = shape.slots.split_at_mut(first.0);
    if member >= first {
        // The trailer is read first, so what it chooses holds for the rest.
        for slot in body
            .iter_mut()
            .filter(|slot| slot.order == Order::Inherited)
        {
            slot.order = Order::Chosen;
        }
        return Ok(());
    }
    let has_no_order = |field: &crate::ast::Field| field.clauses.endian.is_none();
    match trailer
        .iter()
        .find(|slot| slot.order == Order::Chosen && slot.field().is_some_and(has_no_order))
    {
        Some(slot) => Err(mistake(
            codes::BYTE_ORDER,
            "a trailer is read before the byte order is chosen",
            slot.span,
            "this is read first",
        )
        .label(span, "the order is chosen here")
        .hint("give the trailer an order with `endian`, or choose the order in it")
        .into()),
        None => Ok(()),
    }
}

impl Lowerer<'_> {
    /// Checks that a field with `selects endian` matches in one order only.
    pub(super) fn check_selector(
        &self,
        field: &Field,
        is_conditional: bool,
        span: Span,
    ) -> Lowered<()> {
        let spec = &self.globals.spec;
        let refuse = |remark: String, hint: &str| {
            Err(mistake(
                codes::BYTE_ORDER,
                "this field cannot select the byte order",
                span,
                remark,
            )
            .hint(hint)
            .into())
        };
        if is_conditional || !matches!(field.placement, Placement::Next | Placement::At { .. }) {
            return refuse(
                "it is not always read here".into(),
                "`endian if test { big } else { little }` can choose by any test",
            );
        }
        let (int, values): (_, Vec<i128>) = match (&field.ty.as_fixed(), &field.role) {
            (Some(Scalar::Int(int)), Role::Constant(value)) => (*int, vec![*value]),
            (Some(Scalar::Enum(id)), Role::Constant(value)) if !spec[*id].is_byte_string => {
                (spec[*id].repr, vec![*value])
            }
            (Some(Scalar::Enum(id)), Role::Stored)
                if !spec[*id].is_open && !spec[*id].is_byte_string =>
            {
                (
                    spec[*id].repr,
                    spec[*id]
                        .variants
                        .iter()
                        .map(|variant| variant.value)
                        .collect(),
                )
            }
            _ => {
                let hint = "use an integer constant, as in `u32 = 0xA1B2C3D4`, or an enum of integers without `..`";
                return refuse("it would match in both orders".into(), hint);
            }
        };
        let spare = 128 - 8 * u32::from(int.bytes);
        let all: ValueSet = values.iter().map(|&value| Interval::point(value)).collect();
        let swapped = |value: i128| match int.is_signed {
            true => value.swap_bytes() >> spare,
            false => (value.cast_unsigned().swap_bytes() >> spare).cast_signed(),
        };
        match values.iter().find(|&&value| all.contains(swapped(value))) {
            Some(&value) => refuse(
                format!(
                    "the bytes of {value:#x} also match in the other order, as {:#x}",
                    swapped(value)
                ),
                "every value must stop matching when its bytes are reversed",
            ),
            None => Ok(()),
        }
    }
}

/// Fills in each struct's `order`.
pub(super) fn classify(spec: &mut Spec, shapes: &[Shape]) {
    for (item, shape) in spec.structs.iter_mut().zip(shapes) {
        item.order = if shape.names_order {
            OrderSource::Own
        } else {
            OrderSource::Free
        };
    }
    find_open(spec);
}

/// Marks the structs that leave their order open.
pub(crate) fn find_open(spec: &mut Spec) {
    // For each struct, those that pass their own holder's order on to it.
    let mut holders = vec![Vec::new(); spec.structs.len()];
    let mut open = Vec::new();
    for (index, item) in spec.structs.iter().enumerate() {
        open.extend(item.is_external.then_some(index));
        let peeks: Vec<Field> = item.peeks.iter().map(crate::ir::Peek::as_field).collect();
        for field in item
            .fields()
            .map(|(_, field)| field)
            .chain(&peeks)
            .filter(|field| field.order == Order::Inherited || field.bit_order == Order::Inherited)
        {
            field.ty.walk(&mut |ty| match ty {
                Type::Struct { id, .. } if field.order == Order::Inherited => {
                    holders[id.0].push(index)
                }
                _ if inherits_order(spec, field, ty) => open.push(index),
                _ => {}
            });
        }
    }
    while let Some(index) = open.pop() {
        spec.structs[index].order = OrderSource::Open;
        open.append(&mut holders[index]);
    }
}

fn inherits_order(spec: &Spec, field: &Field, ty: &Type) -> bool {
    let inherits = field.order == Order::Inherited;
    match ty {
        Type::Number(number) => {
            let has_bit_order =
                number.has_bit_order() || field.first_bit != Some(0) && number.joined().is_none();
            inherits && spec.has_byte_order(number)
                || field.bit_order == Order::Inherited && has_bit_order
        }
        Type::Text(encoding) => inherits && encoding.unit_size() > 1,
        Type::Bytes { .. }
        | Type::Array(_)
        | Type::Struct { .. }
        | Type::Region(_)
        | Type::Match(_) => false,
    }
}
