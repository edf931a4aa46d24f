//! `number` items.

use std::sync::Arc;

use super::body::Lowerer;
use super::failure::{Failure, Lowered, mistake};
use super::field::allow_clauses;
use super::globals::Globals;
use super::literals::{check_fit, magic_of};
use crate::ast::{self, BinaryOp, Endian, ExprKind, UnaryOp};
use crate::codes;
use crate::ir::{Forms, Int, Interval, Number, NumberEncoding, Part, Scalar, ValueSet, bit_bounds};
use crate::source::Span;

/// A `number` has at most this many forms, with those of the numbers in it.
const MAX_FORMS: usize = 256;
/// The runtime puts a form together in this many bits.
const MAX_BITS: u32 = 256;

fn bad_form(message: &str, span: Span, hint: &str) -> Failure {
    mistake(codes::BAD_FORM, message, span, "")
        .hint(hint)
        .into()
}

/// A form as far as it is lowered.
#[derive(Clone, Default)]
struct Draft {
    parts: Vec<Part>,
    /// The values of the parts so far, or more, once there is one.
    values: Option<ValueSet>,
    /// The number of bits in those parts, unless one has none of its own.
    width: Option<u8>,
    /// A code ends it.
    is_closed: bool,
}

pub(super) fn lower(globals: &Globals, item: &ast::Forms) -> Lowered<Number> {
    let (mut forms, mut values) = (Vec::<Vec<Part>>::new(), ValueSet::default());
    let mut catch_all = None;
    for form in &item.forms {
        if let Some(earlier) = catch_all {
            let never = mistake(
                codes::BAD_FORM,
                "a reader never takes this form",
                form.span,
                "",
            )
            .label(
                earlier,
                "this has no constant and no `where`, so any bits pass",
            );
            return Err(never
                .hint("give the earlier form a `where`, or put it last")
                .into());
        }
        let mut drafts = vec![Draft::default()];
        for field in &form.fields {
            let longer = drafts.iter().map(|draft| extend(globals, draft, field));
            drafts = longer.collect::<Lowered<Vec<_>>>()?.concat();
            if forms.len() + drafts.len() > MAX_FORMS {
                return Err(bad_form(
                    "this `number` has too many forms",
                    form.span,
                    &format!("it may have {MAX_FORMS}"),
                ));
            }
        }
        for Draft {
            parts, values: own, ..
        } in drafts
        {
            let own = own.ok_or_else(|| {
                bad_form(
                    "this form has no `value`",
                    form.span,
                    "add a part such as `value: u8`",
                )
            })?;
            if own.is_empty() {
                return Err(bad_form(
                    "this form has no value that passes",
                    form.span,
                    "compare its `where` with its type",
                ));
            }
            if parts
                .iter()
                .map(|part| u32::from(part.width()))
                .sum::<u32>()
                > MAX_BITS
            {
                return Err(bad_form(
                    "this form is too long",
                    form.span,
                    &format!("it may have {MAX_BITS} bits"),
                ));
            }
            let is_test = |part: &Part| {
                matches!(
                    part,
                    Part::Constant(..) | Part::Within(_) | Part::Outside(_)
                )
            };
            catch_all = catch_all.or((!parts.iter().any(is_test)).then_some(form.span));
            values = values.union(&own);
            forms.push(parts);
        }
    }
    let hull = values.hull().ok_or_else(|| {
        bad_form(
            "a `number` needs a form",
            item.name.span,
            "a form is `{ _: u1 = 0, value: u7 }`",
        )
    })?;
    let holder = [Int::U64, Int::I64]
        .into_iter()
        .find(|int| int.bounds().covers(hull));
    let name = item.name.clone();
    Ok(Number {
        value: Scalar::Int(holder.unwrap_or(Int::I128)),
        encoding: NumberEncoding::Forms(Arc::new(Forms {
            name,
            forms,
            values,
        })),
    })
}

/// The forms that a draft becomes with one more field: several if that is a `number` itself.
fn extend(globals: &Globals, draft: &Draft, field: &ast::Field) -> Lowered<Vec<Draft>> {
    let (mut draft, clauses) = (draft.clone(), &field.clauses);
    if draft.is_closed {
        return Err(bad_form(
            "nothing can follow a varint in a form",
            field.name.span,
            "put the varint last",
        ));
    }
    if let Some((bytes, _)) = magic_of(field) {
        allow_clauses(clauses, "a magic in a form", &["="])?;
        draft
            .parts
            .extend(bytes.iter().map(|&byte| Part::Constant(8, byte.into())));
        return Ok(vec![draft]);
    }
    let is_value = field.name.text == "value";
    allow_clauses(
        clauses,
        "a part of a form",
        &["endian", if is_value { "where" } else { "=" }],
    )?;
    let order = match clauses.endian {
        Some((Endian::Native, span)) => {
            return Err(bad_form(
                "a part of a form cannot be `native`",
                span,
                "give the field that order",
            ));
        }
        other => other.map(|(endian, _)| Part::Order(endian == Endian::Big)),
    };
    let kinds = "a part is an integer of one width; the only `value` of a form can also be a varint or another `number`";
    let wrong_type = || bad_form("a form cannot have this type here", field.ty.span, kinds);
    let number = globals.static_integer(&field.ty)?.ok_or_else(wrong_type)?;
    let (int, bounds) = number.int().zip(number.bounds()).ok_or_else(wrong_type)?;
    let width = match number.encoding {
        NumberEncoding::Fixed => Some(8 * int.bytes),
        NumberEncoding::Bits { width, .. } => Some(width),
        _ => None,
    };
    if !is_value {
        let hint = "a part is a constant, as in `_: u8 = 0x81`, or is called `value`";
        let value = clauses
            .value
            .as_ref()
            .ok_or_else(|| bad_form("this part has no meaning", field.name.span, hint))?;
        let (width, constant) = (width.ok_or_else(wrong_type)?, constant(globals, value)?);
        check_fit(constant, bounds, "this part", value.span)?;
        draft.parts.extend(order.into_iter().chain([Part::Constant(
            width,
            constant as u64 & u64::MAX >> (64 - width),
        )]));
        return Ok(vec![draft]);
    }
    let mut endings = match (&number.encoding, width, &draft.values) {
        (_, Some(width), None) => {
            draft.width = Some(width);
            vec![Vec::from_iter(order.into_iter().chain([
                if int.is_signed {
                    Part::Signed(width)
                } else {
                    Part::Unsigned(width)
                },
            ]))]
        }
        (_, Some(width), Some(_)) if !int.is_signed && draft.width.is_some() => {
            let too_wide = || {
                bad_form(
                    "this value has more than 64 bits",
                    field.ty.span,
                    "narrow one of its parts",
                )
            };
            draft.width = Some(
                draft
                    .width
                    .map(|before| before + width)
                    .filter(|&total| total <= 64)
                    .ok_or_else(too_wide)?,
            );
            vec![Vec::from_iter(
                order.into_iter().chain([Part::Unsigned(width)]),
            )]
        }
        (NumberEncoding::Code(code), _, None) => vec![vec![Part::Code(code)]],
        (NumberEncoding::Forms(inner), _, None) if order.is_none() => inner.forms.clone(),
        _ => return Err(wrong_type()),
    };
    let mut values = match (draft.values.as_ref(), width) {
        (Some(before), Some(width)) => {
            let widen = |part: &Interval| {
                Interval::new(
                    part.min << width,
                    (part.max << width) + bit_bounds(width, false).max,
                )
            };
            before.intervals().iter().map(widen).collect()
        }
        _ => ValueSet::from(bounds),
    };
    if let Some(check) = &clauses.check {
        let passing = values.intersection(&passing(globals, &check.test)?);
        let tests = passing.hull().into_iter().flat_map(|hull| {
            let holes = ValueSet::from(hull).difference(&passing);
            [Part::Within(hull)]
                .into_iter()
                .chain(holes.intervals().to_vec().into_iter().map(Part::Outside))
        });
        let tests: Vec<Part> = tests.filter(|_| passing != values).collect();
        endings.iter_mut().for_each(|ending| ending.extend(&tests));
        values = passing;
    }
    let finish = |ending: Vec<Part>| Draft {
        is_closed: ending.iter().any(|part| matches!(part, Part::Code(_))),
        parts: [draft.parts.clone(), ending].concat(),
        values: Some(values.clone()),
        width: draft.width,
    };
    Ok(endings.into_iter().map(finish).collect())
}

fn constant(globals: &Globals, expr: &ast::Expr) -> Lowered<i128> {
    Lowerer::outside_structs(globals, |lowerer| lowerer.constant(expr))
}

/// The values for which the test of a form holds.
fn passing(globals: &Globals, test: &ast::Expr) -> Lowered<ValueSet> {
    use BinaryOp::{And, Eq, Ge, Gt, Le, Lt, Ne, Or};
    let is_value = |expr: &ast::Expr| expr.as_name() == Some("value");
    let from = |min| ValueSet::from(Interval::new(min, i128::MAX));
    let to = |max| ValueSet::from(Interval::new(i128::MIN, max));
    Ok(match &test.kind {
        ExprKind::Unary(UnaryOp::Not, test) => passing(globals, test)?.complement(),
        ExprKind::Binary(And, left, right) => {
            passing(globals, left)?.intersection(&passing(globals, right)?)
        }
        ExprKind::Binary(Or, left, right) => {
            passing(globals, left)?.union(&passing(globals, right)?)
        }
        ExprKind::In(value, pattern) if is_value(value) => {
            Lowerer::outside_structs(globals, |lowerer| lowerer.integers(pattern, Interval::ALL))?
        }
        ExprKind::Binary(op @ (Eq | Ne | Lt | Le | Gt | Ge), left, right)
            if is_value(left) != is_value(right) =>
        {
            let bound = constant(globals, if is_value(left) { right } else { left })?;
            match (op, is_value(left)) {
                (Eq, _) => Interval::point(bound).into(),
                (Ne, _) => ValueSet::from(Interval::point(bound)).complement(),
                (Lt, true) | (Gt, false) => from(bound).complement(),
                (Le, true) | (Ge, false) => to(bound),
                (Gt, true) | (Lt, false) => to(bound).complement(),
                _ => from(bound),
            }
        }
        _ => {
            let hint = "compare `value` with constants, as in `value < 0xFD` or `value in 1..=23`; single bits can be parts of their own";
            return Err(bad_form("a form cannot have this test", test.span, hint));
        }
    })
}
