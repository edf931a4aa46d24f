//! Writes into the IR where in a byte each member starts, and rejects what needs a whole one.

use std::collections::BTreeSet;

use super::code;
use super::findings::Findings;
use super::graph::Graph;
use super::number::Number;
use crate::diagnostic::Diagnostic;
use crate::ir::{
    self, Coverage, ExprKind, Field, Mark, MemberId, MemberKind, Name, NumberEncoding, Order,
    Placement, Role, Scalar, Spec, Struct, StructId, Type, ValueType, Var, VarId, VarKind,
};
use crate::source::Span;

/// An order of bits, or `None` for the one that some other struct chooses.
type BitOrder = Option<Order>;

pub(super) fn settle(
    spec: &mut Spec,
    graph: &Graph,
    findings: &[Findings],
    errors: &mut Vec<Diagnostic>,
) {
    if !spec.has_bits {
        return;
    }
    let mut orders = vec![Vec::new(); spec.structs.len()];
    for id in graph.bottom_up() {
        let (mut item, findings) = (std::mem::take(&mut spec[id]), &findings[id.0]);
        item.layout.starts_inside_byte = findings.starts_inside_byte;
        item.layout.ends_inside_byte = findings.ends_inside_byte;
        if findings.open_bytes.len() > item.members.len() {
            orders[id.0] = place_members(spec, &mut item, findings, &orders, errors);
            pack(&mut item, findings);
            shift_peeks(spec, &mut item, findings);
            errors.extend(check_places(spec, &item, findings));
        }
        spec[id] = item;
    }
    for id in graph.bottom_up() {
        errors.extend(check_end(spec, graph, id, &findings[id.0]));
        errors.extend(
            spec[id]
                .fields()
                .filter_map(|(member, field)| check_recursion(spec, id, member, field)),
        );
    }
}

/// Gives each field its first bit, and makes skipped bits fields. Returns the orders that bits are taken in.
fn place_members(
    spec: &Spec,
    item: &mut Struct,
    findings: &Findings,
    inner_orders: &[Vec<BitOrder>],
    errors: &mut Vec<Diagnostic>,
) -> Vec<BitOrder> {
    let (mut all, mut open): (Vec<BitOrder>, Vec<(BitOrder, Span)>) = (Vec::new(), Vec::new());
    for id in (0..item.members.len()).map(MemberId) {
        if !findings.open_bytes[id.0] {
            open.clear();
        }
        let next = MemberId(id.0 + 1);
        let is_before_align = item
            .members
            .get(next.0)
            .is_some_and(|next| matches!(next.kind, MemberKind::Align(_)));
        let phase = findings
            .first_bits
            .get(if is_before_align { &next } else { &id });
        let first_bit = phase.map_or(Some(0), Number::single).map(|bit| bit as u8);
        let order = open
            .last()
            .and_then(|open| open.0)
            .unwrap_or(Order::Inherited);
        match (&item[id].kind, first_bit) {
            (_, Some(0)) => {}
            (MemberKind::Skip(size), _) => {
                let width = 8 * size.as_const().unwrap_or(1).clamp(1, 8) as u8;
                skip_bits(item, id, ir::Number::of_bits(width, false), order);
            }
            (_, known) if is_before_align => {
                let leftover = || ir::Number {
                    encoding: NumberEncoding::Leftover,
                    ..ir::Number::of_bits(8, false)
                };
                item[id].condition = item[next].condition.clone();
                skip_bits(
                    item,
                    id,
                    known.map_or_else(leftover, |bit| ir::Number::of_bits(8 - bit, false)),
                    order,
                );
            }
            _ => {}
        }
        let span = item[id].span;
        let MemberKind::Field(field) = &mut item[id].kind else {
            continue;
        };
        field.first_bit = first_bit;
        if first_bit != Some(0) {
            shift(spec, &mut field.ty);
        }
        let mut own = Vec::new();
        orders_in(spec, field, &field.ty, inner_orders, &mut own);
        open.extend(own.iter().map(|&order| (order, span)));
        let is_shared = first_bit != Some(0) || matches!(field.ty, Type::Array(_));
        let other = open
            .iter()
            .find(|earlier| own.iter().any(|&order| order != earlier.0));
        if let Some(&(_, earlier)) = other.filter(|_| is_shared) {
            errors.push(mixed_orders(span, earlier));
            open.clear();
        }
        all.extend(own);
        all.sort_by_key(|order| order.map(|order| order as u8));
        all.dedup();
    }
    all
}

fn mixed_orders(span: Span, earlier: Span) -> Diagnostic {
    let mut error = Diagnostic::new(
        code::MIXED_BIT_ORDER,
        "the order of bits changes inside a byte",
    )
    .label(span, "this may take its bits from the other end");
    if earlier != span {
        error = error.label(earlier, "this leaves a byte unfinished");
    }
    error.hint("give both the same `bit_order`, or put `align 1` between them")
}

/// Makes a member a field with no name, which a reader takes as it is and a writer fills with zeros.
fn skip_bits(item: &mut Struct, id: MemberId, number: ir::Number, order: Order) {
    let var = VarId(item.vars.len());
    item.vars.push(Var {
        name: Name {
            text: "_".to_owned(),
            span: item[id].span,
            docs: String::new(),
        },
        kind: VarKind::Field(id),
        ty: ValueType::Int,
        values: number.bounds().map(Into::into).unwrap_or_default(),
        is_inspected: false,
    });
    item[id].kind = MemberKind::Field(Box::new(Field {
        role: Role::SKIPPED,
        ..Field::new(var, Type::Number(number), order)
    }));
}

/// Lets the numbers of a type start at any bit.
fn shift(spec: &Spec, ty: &mut Type) {
    match ty {
        Type::Number(number) => shift_number(spec, number),
        Type::Array(array) => shift(spec, &mut array.element),
        Type::Match(choice) => choice
            .arms
            .iter_mut()
            .flat_map(|arm| &mut arm.ty)
            .for_each(|ty| shift(spec, ty)),
        Type::Bytes { .. } | Type::Text(_) | Type::Struct { .. } | Type::Region(_) => {}
    }
}

fn shift_number(spec: &Spec, number: &mut ir::Number) {
    use NumberEncoding as E;
    let repr = spec.scalar_repr(number.value);
    match &mut number.encoding {
        E::Fixed if repr.bytes <= 8 => {
            number.encoding = E::Bits {
                width: 8 * repr.bytes,
                is_signed: repr.is_signed,
            }
        }
        E::Width(_) | E::Code(_) => {
            number.encoding = E::Shifted(
                ir::Number {
                    value: Scalar::Int(repr),
                    ..number.clone()
                }
                .into(),
            )
        }
        E::Mapped(_, inner) => shift_number(spec, inner),
        E::Fixed
        | E::Bits { .. }
        | E::BitWidth { .. }
        | E::Golomb { .. }
        | E::Leftover
        | E::Shifted(_) => {}
        E::Forms(_) | E::Digits(_) | E::Joined(_) => {}
    }
}

/// The orders in which a type may take bits of a byte that it shares.
fn orders_in(
    spec: &Spec,
    field: &Field,
    ty: &Type,
    inner_orders: &[Vec<BitOrder>],
    found: &mut Vec<BitOrder>,
) {
    let is_shifted = field.first_bit != Some(0);
    match ty {
        Type::Number(number) if number.joined().is_none() && (is_shifted || number.is_ragged()) => {
            found.push(Some(field.bit_order))
        }
        Type::Struct { id, .. } if is_shifted || spec[*id].layout.ends_inside_byte => {
            found.extend(inner_orders[id.0].iter().map(|order| match order {
                Some(Order::Inherited) => Some(field.order),
                Some(Order::Chosen) => None,
                own => *own,
            }));
        }
        Type::Array(_) | Type::Match(_) => ty
            .parts()
            .for_each(|part| orders_in(spec, field, part, inner_orders, found)),
        Type::Number(_)
        | Type::Struct { .. }
        | Type::Bytes { .. }
        | Type::Text(_)
        | Type::Region(_) => {}
    }
}

/// Marks the fields of each stretch from one whole byte to another in which every bit has a constant place.
fn pack(item: &mut Struct, findings: &Findings) {
    let is_packable = |member: &ir::Member| match &member.kind {
        _ if member.condition.is_some() => false,
        MemberKind::Field(field) => {
            field.first_bit.is_some()
                && field.pointer.is_none()
                && matches!(
                    field.ty.as_number().map(|number| &number.encoding),
                    Some(NumberEncoding::Bits { .. })
                )
        }
        MemberKind::Assert(check) => !check.is_unsupported,
        MemberKind::Let { .. }
        | MemberKind::Aligned(_)
        | MemberKind::SizeAssert(_)
        | MemberKind::Align(_) => true,
        MemberKind::Skip(_) | MemberKind::ChooseOrder(_) | MemberKind::Pool(_) => false,
    };
    // What looks ahead needs a cursor of its own.
    let looks: Vec<bool> = (0..item.members.len())
        .map(|index| {
            item.member_exprs(MemberId(index))
                .iter()
                .any(|expr| expr.look().is_some())
        })
        .collect();
    let whole = (0..=item.members.len()).filter(|&index| !findings.open_bytes[index]);
    for (start, end) in whole.clone().zip(whole.skip(1)) {
        let stretch = &mut item.members[start..end];
        if stretch.iter().all(is_packable) && !looks[start..end].contains(&true) {
            for member in stretch {
                if let MemberKind::Field(field) = &mut member.kind {
                    field.is_packed = true;
                }
            }
        }
    }
}

/// Whether a place may be inside a byte.
fn is_inside(item: &Struct, findings: &Findings, mark: Mark) -> bool {
    findings.open_bytes[match mark {
        Mark::Start => 0,
        Mark::Before(id) | Mark::Reached(id) => id.0,
        Mark::After(id) => id.0 + 1,
        Mark::End => item.members.len(),
    }]
}

/// Lets each number that is peeked at from inside a byte start there.
fn shift_peeks(spec: &Spec, item: &mut Struct, findings: &Findings) {
    let mut inside = BTreeSet::new();
    for id in (0..item.members.len()).map(MemberId) {
        let has_bits =
            (item[id].as_field()).is_some_and(|field| spec.is_ragged(field.ty.content()));
        for expr in item.member_exprs(id) {
            expr.walk(&mut |part| {
                if let ExprKind::Peek(cursor, peek) = part.kind
                    && (is_inside(item, findings, cursor.unwrap_or(Mark::Before(id)))
                        || cursor.is_none() && has_bits)
                {
                    inside.insert(peek.0);
                }
            });
        }
    }
    for index in inside {
        let peek = &mut item.peeks[index];
        peek.is_shifted = peek.ty.as_number().is_some_and(|number| {
            !number.is_digits() && !number.is_padding() && spec.bit_size(number) <= Some(64)
        });
        if peek.is_shifted {
            shift(spec, &mut peek.ty);
        }
    }
}

/// Rejects each count of bytes from or to a place that may be inside one.
fn check_places(spec: &Spec, item: &Struct, findings: &Findings) -> Vec<Diagnostic> {
    let mut errors = Vec::new();
    for (index, member) in item.members.iter().enumerate() {
        let (mut marks, mut is_among_bits) = (Vec::new(), false);
        for expr in item.member_exprs(MemberId(index)) {
            expr.walk(&mut |part| match part.kind {
                ExprKind::Position(mark) => marks.extend([Mark::Start, mark]),
                ExprKind::Origin => marks.push(Mark::Start),
                ExprKind::Peek(_, peek) if item[peek].is_shifted => {}
                ExprKind::Remaining(Some(mark)) | ExprKind::Peek(Some(mark), _) => marks.push(mark),
                ExprKind::Here | ExprKind::Remaining(None) | ExprKind::Peek(None, _) => {
                    marks.push(Mark::Before(MemberId(index)));
                    is_among_bits |= member
                        .as_field()
                        .is_some_and(|field| spec.is_ragged(&field.ty));
                }
                _ => {}
            });
        }
        match (
            &member.kind,
            member
                .as_field()
                .map(|field| (&field.role, &field.placement)),
        ) {
            (_, Some((Role::Checksum(sum), _))) => {
                if let Coverage::Range(from, to) = sum.coverage {
                    marks.extend([from, to]);
                }
            }
            (MemberKind::Align(align), _) if align.to.as_const() == Some(1) => {}
            (_, Some((_, Placement::Next))) => {}
            (MemberKind::Align(_) | MemberKind::Pool(_) | MemberKind::Field(_), _) => {
                marks.push(Mark::Start)
            }
            _ => {}
        }
        if is_among_bits || marks.iter().any(|&mark| is_inside(item, findings, mark)) {
            let start = if findings.open_bytes[0] {
                "its struct can start inside one"
            } else {
                "what it counts can start or end inside one"
            };
            let error = Diagnostic::new(
                code::STARTS_INSIDE_BYTE,
                "bytes can only be counted from one whole byte to another",
            )
            .label(member.span, format!("this counts bytes, and {start}"));
            errors.push(error.hint("put `align 1` at each end"));
        }
    }
    errors
}

/// Rejects a struct that may end inside a byte, if nothing can follow it there.
fn check_end(spec: &Spec, graph: &Graph, id: StructId, findings: &Findings) -> Option<Diagnostic> {
    let item = &spec[id];
    let moves = |member: &ir::Member| {
        matches!(member.kind, MemberKind::Pool(_))
            || member
                .as_field()
                .is_some_and(|field| matches!(field.placement, Placement::At { .. }))
    };
    let what = if spec.root() == Some(id)
        && graph
            .holders(id)
            .iter()
            .all(|&holder| graph.in_one_group(holder, id))
    {
        "the root"
    } else if item.trailer.is_some() || item.members.iter().any(moves) {
        "a struct with an `at`, a pool or a trailer"
    } else {
        return None;
    };
    let error = Diagnostic::new(
        code::ENDS_INSIDE_BYTE,
        format!("{what} must take whole bytes"),
    )
    .label(item.name.span, "this can end inside a byte")
    .hint("end it with `align 1`, or with a member such as `_: u3`");
    (findings.ends_inside_byte && !findings.is_broken).then_some(error)
}

/// A view keeps the bytes of a field that holds its own struct, so those must be whole.
fn check_recursion(
    spec: &Spec,
    id: StructId,
    member: MemberId,
    field: &Field,
) -> Option<Diagnostic> {
    let mut direct = field
        .ty
        .as_match()
        .map_or(vec![&field.ty], |choice| choice.types().collect());
    let has_part_byte = field.first_bit != Some(0) || spec.is_ragged(&field.ty);
    direct.retain(|ty| matches!(ty.content(), Type::Struct { .. }));
    let error = Diagnostic::new(
        code::STARTS_INSIDE_BYTE,
        "a recursive field must take whole bytes",
    )
    .label(spec[id][member].span, "this can start or end inside a byte")
    .hint("hold the struct in an array, as in `[Node; 1]`, or use `align 1`");
    (field.is_recursive && has_part_byte && !direct.is_empty()).then_some(error)
}
