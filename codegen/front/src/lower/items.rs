//! The items of all files, and the values of constants, enums and `bits` types.

use std::collections::HashMap;

use super::body::Lowerer;
use super::failure::{Failure, Lowered, Mistakes, mistake};
use super::globals::{Declared, Globals, Item};
use super::literals::{big_endian, byte_count, check_fit};
use super::scalar::{integer, integer_name};
use super::{forms, names};
use crate::ast::{self, ExprKind, ItemKind, Name, TypeKind};
use crate::ir::{
    BitRun, Bits, BitsId, Const, Enum, EnumId, Int, Number, NumberEncoding, StructId, Variant,
};
use crate::{codes, graph};

pub(super) fn lower<'a>(
    globals: &mut Globals<'a>,
    files: &'a [ast::File],
    mistakes: &mut Mistakes,
) {
    let items: Vec<_> = files
        .iter()
        .flat_map(|file| declare(globals, file, mistakes))
        .collect();
    let index_of: HashMap<Item, usize> = items
        .iter()
        .enumerate()
        .map(|(index, item)| (item.0, index))
        .collect();
    let uses = items.iter().map(|&(_, _, kind)| {
        let named = mentions(kind)
            .into_iter()
            .filter_map(|name| globals.names.get(name));
        named
            .filter_map(|(item, _)| index_of.get(item).copied())
            .collect()
    });
    let uses: Vec<Vec<usize>> = uses.collect();

    for mut group in graph::components(&uses) {
        group.sort_unstable();
        let (item, name, kind) = items[group[0]];
        let result = if mistakes.is_full() {
            Err(Failure::Consequence)
        } else if graph::is_cycle(&uses, &group) {
            let message = format!("`{}` is defined in terms of itself", name.text);
            let mut cycle = mistake(
                codes::ITEM_CYCLE,
                message,
                name.span,
                "its value is needed to find its value",
            );
            for &other in group.iter().skip(1).take(4) {
                cycle = cycle.label(items[other].1.span, "by way of this");
            }
            Err(cycle.into())
        } else {
            define(globals, item, kind)
        };
        if mistakes.keep(result).is_none() {
            globals
                .broken
                .extend(group.iter().map(|&index| items[index].0));
        }
    }
}

/// Gives each item its id, and returns those that are not structs.
fn declare<'a>(
    globals: &mut Globals<'a>,
    file: &'a ast::File,
    mistakes: &mut Mistakes,
) -> Vec<(Item, &'a Name, &'a ItemKind)> {
    let mut orders = file.items.iter().filter_map(|item| match item.kind {
        ItemKind::Endian(endian) => Some((endian, item.span)),
        _ => None,
    });
    let order = orders.next();
    if let Some(((_, first), (_, again))) = order.zip(orders.next()) {
        let twice = mistake(
            codes::REPEATED_CLAUSE,
            "this file gives its byte order twice",
            again,
            "again here",
        );
        mistakes.0.push(
            twice
                .label(first, "first here")
                .hint("`endian big,` inside a struct changes the order there"),
        );
    }

    let mut bit_orders = file.items.iter().filter_map(|item| match item.kind {
        ItemKind::BitOrder(end) => Some((end, item.span)),
        _ => None,
    });
    let bit_order = bit_orders.next();
    if let Some(((_, first), (_, again))) = bit_order.zip(bit_orders.next()) {
        let twice = mistake(
            codes::REPEATED_CLAUSE,
            "this file gives its order of bits twice",
            again,
            "again here",
        );
        mistakes.0.push(twice.label(first, "first here"));
    }

    let mut values = Vec::new();
    for item in &file.items {
        let spec = &mut globals.spec;
        let (name, id) = match &item.kind {
            ItemKind::Endian(_)
            | ItemKind::BitOrder(_)
            | ItemKind::Use { .. }
            | ItemKind::Checksum(_) => continue,
            ItemKind::Extern(item) => match mistakes.keep(super::externs::declare(globals, item)) {
                Some(Some(id)) => (&item.name, id),
                Some(None) | None => continue,
            },
            ItemKind::Const(ast::Definition { name, .. }) => {
                spec.consts.push(Const {
                    name: name.clone(),
                    value: 0,
                });
                (name, Item::Const(spec.consts.len() - 1))
            }
            ItemKind::Enum(ast::Enum { name, is_open, .. }) => {
                spec.enums.push(Enum {
                    name: name.clone(),
                    repr: Int::U64,
                    stored: None,
                    is_byte_string: false,
                    is_open: *is_open,
                    variants: Vec::new(),
                });
                (name, Item::Enum(EnumId(spec.enums.len() - 1)))
            }
            ItemKind::Bits(ast::Bits { name, .. }) => {
                spec.bits.push(Bits {
                    name: name.clone(),
                    repr: Int::U64,
                    stored: None,
                    runs: Vec::new(),
                });
                (name, Item::Bits(BitsId(spec.bits.len() - 1)))
            }
            ItemKind::Number(ast::Forms { name, .. }) => {
                globals.numbers.push(None);
                (name, Item::Number(globals.numbers.len() - 1))
            }
            ItemKind::Struct(ast) => {
                globals.structs.push(Declared {
                    ast,
                    endian: order.map(|order| order.0),
                    bit_order: bit_order.map(|order| order.0),
                });
                (&ast.name, Item::Struct(StructId(globals.structs.len() - 1)))
            }
        };
        mistakes.keep(names::check_item(name));
        let first = *globals.names.entry(&name.text).or_insert((id, name.span));
        if first.0 != id {
            mistakes
                .0
                .push(names::duplicate(&name.text, name.span, first.1));
        }
        if !matches!(id, Item::Struct(_)) {
            values.push((id, name, &item.kind));
        }
    }
    values
}

/// The names in an item's expressions and types.
fn mentions(kind: &ItemKind) -> Vec<&str> {
    let (mut exprs, mut types): (Vec<&ast::Expr>, Vec<&ast::Type>) = (Vec::new(), Vec::new());
    match kind {
        ItemKind::Const(constant) => exprs.push(&constant.value),
        ItemKind::Bits(bits) => {
            exprs.extend(bits.runs.iter().map(|run| &run.width));
            types.push(&bits.repr);
        }
        ItemKind::Number(number) => {
            for field in number.forms.iter().flat_map(|form| &form.fields) {
                let test = field.clauses.check.iter().map(|check| &check.test);
                exprs.extend(test.chain(&field.clauses.value));
                types.push(&field.ty);
            }
        }
        ItemKind::Enum(item) => {
            exprs.extend(
                item.variants
                    .iter()
                    .filter_map(|variant| variant.value.as_ref()),
            );
            types.push(&item.repr);
        }
        _ => {}
    }
    let mut found = Vec::new();
    for ty in types {
        exprs.extend(byte_count(ty));
        if let TypeKind::Named(name, args) = &ty.kind {
            found.push(name.text.as_str());
            exprs.extend(args);
        }
    }
    for expr in exprs {
        expr.walk(&mut |part| match &part.kind {
            ExprKind::Name(name) if name == "value" && matches!(kind, ItemKind::Number(_)) => {}
            ExprKind::Name(name) => found.push(name.as_str()),
            ExprKind::Variant(owner, _) | ExprKind::Call(owner, _) => found.push(&owner.text),
            _ => {}
        });
    }
    found
}

fn define<'a>(globals: &mut Globals<'a>, item: Item, kind: &'a ItemKind) -> Lowered<()> {
    match (item, kind) {
        (Item::Const(index), ItemKind::Const(constant)) => {
            let value = constant_value(globals, &constant.value)?;
            let range = Int::I64.bounds().hull(Int::U64.bounds());
            check_fit(value, range, "a constant", constant.value.span)?;
            globals.spec.consts[index].value = value;
        }
        (Item::Enum(id), ItemKind::Enum(ast)) => {
            globals.spec[id] = lower_enum(globals, ast)?;
            for (written, variant) in ast.variants.iter().zip(&globals.spec[id].variants) {
                globals
                    .variants
                    .insert((id, &written.name.text), variant.value);
            }
        }
        (Item::Number(index), ItemKind::Number(ast)) => {
            let number = forms::lower(globals, ast)?;
            if let NumberEncoding::Forms(forms) = &number.encoding {
                globals.spec.numbers.push(forms.clone());
            }
            globals.numbers[index] = Some(number);
        }
        (Item::Bits(id), ItemKind::Bits(ast)) => globals.spec[id] = lower_bits(globals, ast)?,
        _ => {}
    }
    Ok(())
}

fn constant_value(globals: &Globals, expr: &ast::Expr) -> Lowered<i128> {
    Lowerer::outside_structs(globals, |lowerer| lowerer.constant(expr))
}

fn bad_repr(
    globals: &Globals,
    repr: &ast::Type,
    code: u16,
    message: &str,
    allowed: &str,
) -> Failure {
    let unknown = repr
        .as_name()
        .filter(|name| crate::spelling::advice(name).is_some());
    match unknown {
        Some(name) if globals.value_of(repr).is_none() => {
            globals.unknown_type(name, repr.span).into()
        }
        _ => mistake(code, message, repr.span, format!("expected {allowed}")).into(),
    }
}

/// The integer that an enum or a `bits` is stored as, unless that has the name of whole bytes.
fn other_integer(globals: &Globals, repr: &ast::Type) -> Lowered<Option<Number>> {
    match &repr.kind {
        TypeKind::Named(name, _)
            if integer(&name.text).is_none()
                && (globals.item(&name.text)?.is_some() || globals.known_type(name).is_some()) =>
        {
            globals.static_integer(repr)
        }
        _ => Ok(None),
    }
}

fn lower_enum(globals: &Globals, ast: &ast::Enum) -> Lowered<Enum> {
    let length = byte_count(&ast.repr)
        .map(|count| constant_value(globals, count))
        .transpose()?;
    let stored = other_integer(globals, &ast.repr)?;
    let repr = match length {
        Some(length) => u8::try_from(length).ok().map(|bytes| Int {
            bytes,
            is_signed: false,
        }),
        None => ast
            .repr
            .as_name()
            .and_then(integer)
            .or(stored.as_ref().and_then(Number::int)),
    };
    let repr = repr
        .filter(|int| (1..=8).contains(&int.bytes))
        .ok_or_else(|| {
            let allowed = "an integer of up to 64 bits, or `[u8; 1]` to `[u8; 8]`";
            bad_repr(
                globals,
                &ast.repr,
                codes::BAD_ENUM,
                "an enum cannot have this type",
                allowed,
            )
        })?;
    if ast.variants.is_empty() && !ast.is_open {
        let message = format!("`{}` has no values", ast.name.text);
        let empty = mistake(
            codes::BAD_ENUM,
            message,
            ast.name.span,
            "no data could be read as this",
        );
        return Err(empty
            .hint("add a variant, or `..` to accept any value")
            .into());
    }
    names::check_distinct(ast.variants.iter().map(|variant| &variant.name))?;

    let mut variants: Vec<Variant> = Vec::new();
    let mut seen = HashMap::new();
    for ast::Variant { name, value } in &ast.variants {
        if name.text == "_" {
            return Err(names::reserved(name, "a variant needs a name")
                .hint("`..` keeps unknown values")
                .into());
        }
        let span = value.as_ref().map_or(name.span, |value| value.span);
        let value = match (value, length) {
            (
                Some(ast::Expr {
                    kind: ExprKind::Bytes(bytes),
                    ..
                }),
                Some(length),
            ) => big_endian(bytes, length, span)?,
            (Some(value), _) => constant_value(globals, value)?,
            (None, _) => variants.last().map_or(0, |previous| previous.value + 1),
        };
        match (stored.as_ref().and_then(Number::bounds), ast.repr.as_name()) {
            (Some(bounds), name) => check_fit(
                value,
                bounds,
                &name.map_or("this type".into(), |name| format!("`{name}`")),
                span,
            )?,
            (None, _) => check_fit(
                value,
                repr.bounds(),
                &format!("`{}`", integer_name(repr)),
                span,
            )?,
        }
        if let Some(first) = seen.insert(value, name) {
            let message = format!("`{}` and `{}` have the same value", first.text, name.text);
            let same = mistake(codes::BAD_ENUM, message, span, format!("this is {value}"))
                .label(first.span, "and so is this");
            return Err(same
                .hint("a reader could not tell them apart; remove one")
                .into());
        }
        variants.push(Variant {
            name: name.clone(),
            value,
        });
    }
    Ok(Enum {
        name: ast.name.clone(),
        repr,
        stored: stored.filter(|stored| !matches!(stored.encoding, NumberEncoding::Fixed)),
        is_byte_string: length.is_some(),
        is_open: ast.is_open,
        variants,
    })
}

fn lower_bits(globals: &Globals, ast: &ast::Bits) -> Lowered<Bits> {
    // Each of its bits must be free to change by itself.
    let has_all_values = |stored: &Number| {
        stored
            .bounds()
            .is_some_and(|bounds| bounds.min == 0 && bounds.max & (bounds.max + 1) == 0)
    };
    let stored = other_integer(globals, &ast.repr)?.filter(has_all_values);
    let repr = (ast.repr.as_name().and_then(integer))
        .or(stored.as_ref().and_then(Number::int))
        .filter(|int| !int.is_signed)
        .ok_or_else(|| {
            bad_repr(
                globals,
                &ast.repr,
                codes::BITS_WIDTH,
                "`bits` cannot have this type",
                "an unsigned integer",
            )
        })?;
    names::check_distinct(
        ast.runs
            .iter()
            .map(|run| &run.name)
            .filter(|name| name.text != "_"),
    )?;

    let stored = stored.filter(|stored| !matches!(stored.encoding, NumberEncoding::Fixed));
    let blank = Bits {
        name: ast.name.clone(),
        repr,
        stored,
        runs: Vec::new(),
    };
    let total = blank.width();
    let mut used: u32 = 0;
    let mut runs = Vec::new();
    for run in &ast.runs {
        let is_type = |name: &str| match globals.names.get(name) {
            Some((item, _)) => !matches!(item, Item::Const(_)),
            None => globals.named_type(name, run.width.span).is_ok(),
        };
        let typed = globals.enum_run(&run.width)?;
        if typed.is_none() && run.width.as_name().is_some_and(is_type) {
            let typed = mistake(
                codes::BITS_WIDTH,
                "a run has a width, not a type",
                run.width.span,
                "expected a number of bits",
            );
            return Err(typed
                .hint("write `name: 3`, `name: 3 signed`, `name: 1` for a `bool`, or the name of an enum")
                .into());
        }
        let is_named = run.name.text != "_";
        let most = if is_named { 64 } else { 128 };
        let width = match typed {
            Some((_, width, _)) => Some(width),
            None => u32::try_from(constant_value(globals, &run.width)?).ok(),
        };
        let width = width
            .filter(|width| (1..=most).contains(width))
            .ok_or_else(|| {
                mistake(
                    codes::BITS_WIDTH,
                    "a run cannot have this width",
                    run.width.span,
                    format!("expected 1 to {most} bits"),
                )
            })?;
        let start = used;
        used = used.saturating_add(width);
        if is_named {
            let shift = if ast.is_msb_first {
                total.saturating_sub(used)
            } else {
                start
            };
            runs.push(BitRun {
                name: run.name.clone(),
                shift,
                width,
                is_signed: typed.map_or(run.is_signed, |typed| typed.2),
                of_enum: typed.map(|typed| typed.0),
                declaration: typed.map(|typed| globals.spec[typed.0].clone().into()),
            });
        }
    }
    if used != total {
        let message = format!(
            "the runs of `{}` add up to {used}, not {total}",
            ast.name.text
        );
        let hint = match total.checked_sub(used) {
            Some(missing) => format!("add `_: {missing}` for the bits that have no name"),
            None => "narrow a run, or use a wider integer".to_owned(),
        };
        return Err(mistake(
            codes::BITS_WIDTH,
            message,
            ast.repr.span,
            format!("this has {total} bits"),
        )
        .hint(hint)
        .into());
    }
    Ok(Bits { runs, ..blank })
}
