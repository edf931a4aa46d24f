//! Gives a struct of its own to each value that one field of a spec cannot say.

use std::collections::BTreeMap;

use crate::expr::{Expr, TypeId, UNPADDED};
use crate::model::{Endian, Field, Kind, Model, Size, Terminator, Type, WRAPPED};

pub(crate) fn wrap_fields(model: &mut Model) {
    // A wrapper's field may need another, so this also goes through the new types.
    let mut id = 0;
    while id < model.types.len() {
        for index in 0..model[id].fields.len() {
            let mut field = model[id].fields[index].clone();
            wrap_cases(model, id, &mut field);
            model.types[id].fields[index].kind = field.kind.clone();
            if let Some(fields) = split(&mut field, model[id].top == id) {
                field.kind = Kind::User(add_wrapper(model, id, &field, fields), Vec::new());
                model.types[id].fields[index] = field;
            }
        }
        id += 1;
    }
}

/// An arm of a `match` has no clauses, so a case that needs its own byte order or terminator gets a wrapper.
fn wrap_cases(model: &mut Model, holder: TypeId, field: &mut Field) {
    let order_of = |kind: &Kind| match *kind {
        Kind::Int(_, order) | Kind::Float(_, order) | Kind::Bits(_, order)
            if kind.bits().is_some_and(|bits| bits > 8 && bits % 8 == 0) =>
        {
            Some(order)
        }
        Kind::Text("utf16", order) => Some(order),
        Kind::User(ty, _) if model[ty].endian == Endian::Inherited => Some(None),
        _ => None,
    };
    let own = if let Endian::Fixed(order) = model[holder].endian {
        Some(order)
    } else {
        None
    };
    let orders: Vec<_> = field
        .kind
        .cases()
        .into_iter()
        .map(|kind| order_of(kind).map(|order| order.or(own)))
        .collect();
    let is_mixed = orders
        .iter()
        .flatten()
        .any(|order| Some(order) != orders.iter().flatten().next());
    let outer = field.clone();
    let Kind::Switch(_, cases) = &mut field.kind else {
        return;
    };
    for ((_, kind), order) in cases.iter_mut().zip(orders) {
        let mut value = Field::plain(WRAPPED, &outer.place, kind.clone());
        match &*kind {
            Kind::UpToZero(text) => {
                (value.kind, value.size, value.terminator) =
                    ((**text).clone(), Size::ToEnd, Some(Terminator::ZERO))
            }
            _ if !is_mixed || order.is_none_or(|order| order == own) => continue,
            Kind::Text(..) if outer.is_framed() => value.size = Size::ToEnd,
            Kind::Text(..) => value.terminator = Some(Terminator::ZERO),
            _ if outer.is_framed() => continue,
            _ => {}
        }
        *kind = Kind::User(add_wrapper(model, holder, &outer, vec![value]), Vec::new());
    }
}

/// Moves what a wrapper must say out of `field`, into the fields of that wrapper.
fn split(field: &mut Field, is_in_top: bool) -> Option<Vec<Field>> {
    let needs_own_field =
        matches!(field.kind, Kind::Switch(..) | Kind::Magic(_)) || field.valid.is_some();
    if field.repeat.is_some() && needs_own_field
        || field.pos.is_some() && matches!(field.kind, Kind::Magic(_))
    {
        let mut outer = Field::plain(&field.name, &field.place, Kind::Bytes);
        outer.doc = std::mem::take(&mut field.doc);
        (outer.repeat, outer.condition) = (field.repeat.take(), field.condition.take());
        (outer.pos, outer.io) = (field.pos.take(), field.io.take());
        return Some(vec![std::mem::replace(field, outer)]);
    }
    // A pinned field is not bounded by the stream that it is in, unless it takes all of that.
    let may_end =
        field.terminator.is_some_and(|end| !end.is_required) && field.size == Size::Natural;
    if may_end && field.pos.is_some() && field.io.is_none() && field.repeat.is_none() && !is_in_top
    {
        field.size = Size::ToEnd;
    }
    if field.size == Size::Natural
        || (field.terminator.is_none() && field.pad.is_none())
        || filler(field).is_some()
    {
        return None;
    }
    let mut value = Field::plain(WRAPPED, &field.place, field.kind.clone());
    value.parent = std::mem::replace(&mut field.parent, Expr::This);
    value.process = field.process.take();
    let mut rest = Field::plain("padding", &field.place, Kind::Bytes);
    let (byte, is_included) = match (field.terminator.take(), field.pad.take()) {
        (Some(end), pad) if pad.is_none_or(|pad| pad == end.byte) => {
            rest.size = Size::ToEnd;
            (end.byte, end.is_included)
        }
        (end, pad) => {
            (value.pos, value.size, value.terminator) =
                (Some(Expr::Int(0)), Size::Given(Expr::name(UNPADDED)), end);
            (rest.name, rest.kind, rest.size) = ("padded".into(), Kind::Padded(pad?), Size::ToEnd);
            return Some(vec![value, rest]);
        }
    };
    value.terminator = Some(Terminator {
        byte,
        is_included,
        is_consumed: is_included,
        is_required: false,
    });
    Some(vec![value, rest])
}

/// The filler with which `padded` text of a known size reads the same as this field.
pub(crate) fn filler(field: &Field) -> Option<u8> {
    let Kind::Text(encoding, _) = field.kind else {
        return None;
    };
    let is_known =
        matches!(&field.size, Size::Given(size) if !size.any(&mut |part| part.is_name("_io")));
    if !is_known || field.process.is_some() {
        return None;
    }
    match (field.terminator, field.pad) {
        (Some(end), None | Some(0)) if end.byte == 0 && !end.is_included => Some(0),
        (None, Some(pad @ 1..0x80)) if encoding != "utf16" => Some(pad),
        _ => None,
    }
}

fn add_wrapper(model: &mut Model, holder: TypeId, field: &Field, mut fields: Vec<Field>) -> TypeId {
    let from_inside = |part: &Expr| match part {
        Expr::Name(name) if matches!(&**name, "_" | "_root" | "_index" | UNPADDED) => None,
        Expr::Name(name) if name == "_io" && !field.is_framed() => None,
        Expr::Name(name) => Some(Expr::name("_parent").dot(name)),
        Expr::This => Some(Expr::name("_parent")),
        _ => None,
    };
    fields[0].name = WRAPPED.to_owned();
    for expr in fields[0].expressions() {
        *expr = expr.replace(&from_inside);
    }
    let outer = &model[holder];
    let suffix = if field.repeat.is_some() {
        "item"
    } else {
        "field"
    };
    model.types.push(Type {
        name: format!(
            "{}_{suffix}",
            if outer.is_wrapper {
                &outer.name
            } else {
                &field.name
            }
        ),
        place: field.place.clone(),
        doc: String::new(),
        outer: Some(holder),
        top: outer.top,
        types: BTreeMap::new(),
        enums: BTreeMap::new(),
        endian: match &outer.endian {
            Endian::Chosen(_) => Endian::Inherited,
            other => other.clone(),
        },
        params: Vec::new(),
        fields,
        values: Vec::new(),
        is_wrapper: true,
    });
    model.types.len() - 1
}
