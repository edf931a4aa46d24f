//! Types, values and clauses, as a spec spells them.

use bytespec_front::ir::{
    Delimiter, Encoding, Ending, Expr, ExtentId, Field, Int, MemberId, MemberKind, Number,
    NumberEncoding, Operand, Order, OrderSource, Placement, Repeat, Role, Scalar, Source, Spec,
    Struct, Type, ValueSet, ValueType,
};
use bytespec_front::source::Span;

/// Source text on one line, without its comments.
pub(crate) fn source(spec: &Spec, span: Span) -> String {
    let file = spec.sources.files.get(span.file.0);
    let text = file
        .and_then(|file| file.text.get(span.start..span.end))
        .unwrap_or("?");
    let code = text
        .lines()
        .map(|line| line.split("//").next().unwrap_or(line));
    code.flat_map(str::split_whitespace)
        .collect::<Vec<_>>()
        .join(" ")
}

fn expr(spec: &Spec, expr: &Expr) -> String {
    source(spec, expr.span)
}

pub(crate) fn int_name(int: Int) -> String {
    format!(
        "{}{}",
        if int.is_signed { 'i' } else { 'u' },
        8 * u32::from(int.bytes)
    )
}

/// The integer that an enum or a `bits` is stored as.
pub(crate) fn repr_name(spec: &Spec, repr: Int, stored: Option<&Number>) -> String {
    stored.map_or(int_name(repr), |number| {
        number_name(spec, &Struct::default(), number)
    })
}

fn number_name(spec: &Spec, item: &Struct, number: &Number) -> String {
    use NumberEncoding as E;
    let int = spec.scalar_repr(number.value);
    let sign = if int.is_signed { 'i' } else { 'u' };
    match (&number.encoding, number.value) {
        (_, Scalar::Enum(id)) => spec[id].name.text.clone(),
        (_, Scalar::Bits(id)) => spec[id].name.text.clone(),
        (_, Scalar::Bool) => "bool".into(),
        (E::Mapped(mapping, _), Scalar::F32) => mapping.name.into(),
        (_, Scalar::F32) => "f32".into(),
        (_, Scalar::F64) => "f64".into(),
        (E::Fixed, _) => int_name(int),
        (E::Width(width), _) if int.is_signed => format!("int({})", expr(spec, width)),
        (E::Width(width), _) => format!("uint({})", expr(spec, width)),
        (E::Code(code), _) => code.name.into(),
        (E::Bits { width, .. }, _) => format!("{sign}{width}"),
        (E::BitWidth { width, .. }, _) => format!("{sign}bits({})", expr(spec, width)),
        (E::Golomb { is_signed: true }, _) => "signed_exp_golomb".into(),
        (E::Golomb { is_signed: false }, _) => "exp_golomb".into(),
        (E::Leftover, _) => "align 1".into(),
        (E::Shifted(inner), _) => number_name(spec, item, inner),
        (E::Mapped(mapping, inner), _) => {
            format!("{}({})", mapping.name, number_name(spec, item, inner))
        }
        (E::Forms(forms), _) => forms.name.text.clone(),
        (E::Digits(digits), _) => digits.numeral.name.into(),
        (E::Joined(value), _) => {
            let parts: Vec<&str> = value
                .vars()
                .into_iter()
                .map(|var| item[var].name.text.as_str())
                .collect();
            format!("join({})", parts.join(", "))
        }
    }
}

/// A type of the struct `item` as a spec spells it, on one line. A `match` is shown without its arms.
pub fn type_name(spec: &Spec, item: &Struct, ty: &Type) -> String {
    let extent = |id: ExtentId| expr(spec, &item[id].value);
    match ty {
        Type::Number(number) => number_name(spec, item, number),
        Type::Bytes { count: None, .. } => "[u8; ..]".into(),
        Type::Bytes {
            count: Some(count), ..
        } => match item[*count].value.as_const() {
            Some(count) => format!("[u8; {count}]"),
            None => format!("[u8; {}]", extent(*count)),
        },
        Type::Text(encoding) => match encoding {
            Encoding::Ascii => "ascii",
            Encoding::Latin1 => "latin1",
            Encoding::Utf8 => "utf8",
            Encoding::RawUtf8 => "raw_utf8",
            Encoding::Utf16 => "utf16",
            Encoding::Legacy(charset) => charset.name,
        }
        .into(),
        Type::Array(array) => {
            let element = type_name(spec, item, &array.element);
            let repeated = match &array.repeat {
                Repeat::While(test) => format!("[{element}; while {}]", expr(spec, test)),
                Repeat::Count(count) => format!("[{element}; {}]", extent(*count)),
                Repeat::ToEnd => format!("[{element}; ..]"),
                Repeat::Until { test, .. } => format!("[{element}; until {}]", expr(spec, test)),
                Repeat::Parallel {
                    element: var,
                    source,
                    filter,
                } => {
                    let filter = filter
                        .as_ref()
                        .map(|test| format!(" if {}", expr(spec, test)));
                    let (var, source) = (&item[*var].name.text, expr(spec, source));
                    format!(
                        "[{element} for {var} in {source}{}]",
                        filter.unwrap_or_default()
                    )
                }
            };
            array.carries.iter().fold(repeated, |text, carry| {
                let (first, next) = (expr(spec, &carry.first), expr(spec, &carry.next));
                format!(
                    "{text} carry {} = {first} then {next}",
                    item[carry.var].name.text
                )
            })
        }
        Type::Struct { id, args } if args.is_empty() => spec[*id].name.text.clone(),
        Type::Struct { id, args } => {
            let mut args: Vec<_> = args
                .iter()
                .map(|&arg| (item[arg].value.span, extent(arg)))
                .collect();
            // The plain parameters that stand for one struct parameter share its argument.
            args.dedup();
            let args: Vec<String> = args.into_iter().map(|(_, text)| text).collect();
            format!("{}({})", spec[*id].name.text, args.join(", "))
        }
        Type::Region(region) => {
            let inner = type_name(spec, item, &region.inner);
            let unit = |unit: u8| match unit {
                0 => String::new(),
                _ => format!("(b'{}')", unit.escape_ascii()),
            };
            match &region.source {
                Source::Size(size) => format!("{inner} within {}", extent(*size)),
                Source::Terminator(end) => format!("{inner} terminated{}", unit(*end)),
                Source::Delimiter(delimiter) => format!("{inner} {}", delimited(delimiter)),
                Source::Entry { pool, offset } => {
                    format!("{inner} at {} in {}", extent(*offset), expr(spec, pool))
                }
                Source::Filler { filler, size } | Source::Room { filler, size } => format!(
                    "{inner} padded{} within {}",
                    unit(*filler),
                    expr(spec, size)
                ),
                Source::Via { codec, .. } if codec.is_extern_type() => codec.name.into(),
                Source::Via { codec, args, .. } if args.is_empty() => {
                    format!("{inner} via {}", codec.name)
                }
                Source::Via { codec, args, .. } => {
                    let args = args.iter().map(|arg| match arg {
                        Operand::Literal(bytes) => format!("b\"{}\"", bytes.escape_ascii()),
                        Operand::Bytes(value) | Operand::Number(value, _) => expr(spec, value),
                    });
                    format!(
                        "{inner} via {}({})",
                        codec.name,
                        args.collect::<Vec<_>>().join(", ")
                    )
                }
                Source::Codec {
                    codec, plain_size, ..
                } => plain_size.map_or(codec.name.into(), |size| {
                    format!("{}({})", codec.name, extent(size))
                }),
            }
        }
        Type::Match(choice) => format!("match {}", expr(spec, &choice.tag)),
    }
}

/// What follows a type that a delimiter ends.
fn delimited(delimiter: &Delimiter) -> String {
    let word = match delimiter.ending {
        Ending::Terminated => "terminated",
        Ending::Before => "before",
        Ending::Through => "through",
    };
    let choices = delimiter.choices.iter().map(|choice| {
        let (first, last) = (choice.start().escape_ascii(), choice.end().escape_ascii());
        match choice.start() == choice.end() {
            true => format!("b\"{first}\""),
            false => format!("b\"{first}\"..=b\"{last}\""),
        }
    });
    let or_end = if delimiter.may_be_missing {
        " or end"
    } else {
        ""
    };
    format!("{word}({}){or_end}", choices.collect::<Vec<_>>().join(", "))
}

/// A member's name, which padding lacks, and its type.
pub(crate) fn name_and_type<'a>(
    spec: &Spec,
    item: &'a Struct,
    id: MemberId,
) -> (Option<&'a str>, String) {
    match &item[id].kind {
        MemberKind::Field(field) if field.is_skipped() => (None, type_name(spec, item, &field.ty)),
        MemberKind::Field(field) => {
            let ty = match &field.role {
                Role::Magic(magic) => format!("b\"{}\"", magic.escape_ascii()),
                _ => type_name(spec, item, &field.ty),
            };
            (Some(&item[field.var].name.text), ty)
        }
        MemberKind::Pool(pool) => (Some(&item[pool.var].name.text), "pool".into()),
        MemberKind::Align(align) => (None, format!("align {}", expr(spec, &align.to))),
        MemberKind::Skip(size) => {
            let size = size
                .as_const()
                .map_or_else(|| expr(spec, size), |size| size.to_string());
            (None, format!("zeros({size})"))
        }
        _ => (None, String::new()),
    }
}

/// A member's `if` clause.
pub(crate) fn condition(spec: &Spec, item: &Struct, id: MemberId) -> Option<String> {
    Some(format!("if {}", expr(spec, item[id].condition.as_ref()?)))
}

/// What else a reader has to know of a field: its place, its own byte order and its value.
pub(crate) fn clauses(spec: &Spec, item: &Struct, field: &Field) -> Vec<String> {
    let place = match &field.placement {
        _ if field.pointer.is_some() => field.pointer.as_ref().map(|pointer| {
            match (
                pointer.base.as_const(),
                if pointer.is_back { "back " } else { "" },
            ) {
                (Some(0), "") => "points".into(),
                (_, back) => format!("points {back}from {}", expr(spec, &pointer.base)),
            }
        }),
        Placement::Next => None,
        Placement::At { offset, .. } => Some(format!("at {}", expr(spec, &item[*offset].value))),
        Placement::Pooled { offset, pool } => Some(format!(
            "at {} in {}",
            expr(spec, &item[*offset].value),
            item[*pool].name.text
        )),
        Placement::Pinned { offset, .. } => Some(format!("at {} pinned", expr(spec, offset))),
    };
    let order = match order_name(field.order) {
        _ if field.selects_order => Some("selects endian".into()),
        Some(order) if shared_order(item).is_none() => Some(format!("endian {order}")),
        _ => None,
    };
    let role = match &field.role {
        Role::Constant(value) => Some(format!("= {}", number(*value))),
        Role::Computed(value) => Some(format!("= {}", expr(spec, value))),
        Role::Checksum(_) => Some("checksum".into()),
        Role::Measured(_) if field.is_skipped() => None,
        Role::Measured(_) | Role::Implied(_) | Role::Collected(_) => Some("derived".into()),
        Role::Stored | Role::Magic(_) => None,
    };
    let check = field
        .check
        .as_ref()
        .map(|check| format!("where {}", expr(spec, &check.test)));
    let bit_order = (field.bit_order != field.order).then(|| {
        format!(
            "bit_order {}",
            if field.bit_order == Order::Big {
                "msb"
            } else {
                "lsb"
            }
        )
    });
    [place, order, bit_order, role, check]
        .into_iter()
        .flatten()
        .collect()
}

fn order_name(order: Order) -> Option<&'static str> {
    match order {
        Order::Little => Some("little"),
        Order::Big => Some("big"),
        Order::Native => Some("native"),
        Order::Inherited | Order::Chosen => None,
    }
}

/// The byte order that all of a struct's fields state.
fn shared_order(item: &Struct) -> Option<&'static str> {
    let mut orders = item.fields().map(|(_, field)| field.order);
    let first = orders.next()?;
    order_name(first).filter(|_| orders.all(|order| order == first))
}

/// A struct's byte order, if there is something to say for all of it.
pub(crate) fn order(item: &Struct, outer: Order) -> Option<String> {
    match shared_order(item) {
        Some(order) => Some(format!("{order}-endian")),
        None if item.fields().any(|(_, field)| field.order == Order::Chosen) => {
            Some("byte order chosen by its data".into())
        }
        None if item.order != OrderSource::Open => None,
        None => Some(
            order_name(outer).map_or("byte order of its holder".into(), |order| {
                format!("{order}-endian")
            }),
        ),
    }
}

/// A struct's name with its parameters.
pub(crate) fn signature(item: &Struct) -> String {
    let params: Vec<&str> = item
        .params
        .iter()
        .map(|&var| item[var].name.text.as_str())
        .collect();
    match params.as_slice() {
        [] => item.name.text.clone(),
        _ => format!("{}({})", item.name.text, params.join(", ")),
    }
}

/// In hexadecimal if it is likely to be a pattern of bits.
pub(crate) fn number(value: i128) -> String {
    if value > 0xffff {
        format!("{value:#x}")
    } else {
        value.to_string()
    }
}

pub(crate) fn value(spec: &Spec, ty: &ValueType, value: i128) -> String {
    let name = match ty {
        ValueType::Bool => Some((value != 0).to_string()),
        ValueType::Enum(id) => {
            let variant = spec[*id]
                .variants
                .iter()
                .find(|variant| variant.value == value);
            variant.map(|variant| variant.name.text.clone())
        }
        _ => None,
    };
    name.unwrap_or_else(|| value.to_string())
}

pub(crate) fn values(spec: &Spec, ty: &ValueType, values: &ValueSet) -> String {
    match (ty, values.list(32)) {
        (ValueType::Bool | ValueType::Enum(_), Some(list)) => {
            let names: Vec<String> = list.iter().map(|&number| value(spec, ty, number)).collect();
            names.join(" | ")
        }
        _ => values.to_string(),
    }
}

/// An offset or a size in a table.
pub(crate) fn cell(bytes: Option<u64>) -> String {
    bytes.map_or("varies".into(), |bytes| bytes.to_string())
}
