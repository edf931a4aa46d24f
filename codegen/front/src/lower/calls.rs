//! The built-in functions.

use super::body::Lowerer;
use super::checksum::plain_of;
use super::failure::{Lowered, mistake};
use super::pattern::Subject;
use super::{build, checksum};
use crate::ast::{self, Name};
use crate::codes;
use crate::diagnostic::Diagnostic;
use crate::ir::{Algorithm, BinaryOp, Expr, ExprKind, Fold, Int, Interval, MAX_RANGE, ValueType};
use crate::source::Span;
use crate::spelling::suggest;

/// Each function with its parameters.
const FUNCTIONS: &[(&str, &str)] = &[
    ("len", "array"),
    ("sum", "array"),
    ("any", "array"),
    ("mask", "array in pattern"),
    ("find", "array, test"),
    ("find_index", "array, test"),
    ("int", "value"),
    ("min", "a, b"),
    ("max", "a, b"),
    ("round_up", "value, multiple"),
    ("size_of", "field"),
    ("offset_of", "field"),
    ("position", ""),
    ("remaining", ""),
    ("peek", "Type"),
    ("wrapping", "value"),
];

impl Lowerer<'_> {
    pub(super) fn call(&mut self, name: &Name, args: &[ast::Expr], span: Span) -> Lowered<Expr> {
        let is_function = is_function(&name.text);
        if let ([value], false) = (args, is_function)
            && let Some(id) = self.globals.enum_named(&name.text)?
        {
            return self.as_enum(id, value, span);
        }
        match (name.text.as_str(), args) {
            ("len", [array]) => self.len(array, span),
            ("sum", [array]) => self.sum(array, span),
            ("any", [array]) => self.any(array, span),
            ("sum", [array, each]) => self.over(Fold::Sum, array, each, span),
            ("any", [array, test]) => self.over(Fold::Any, array, test, span),
            ("find", [array, test]) => self.find(array, test, span),
            ("find_index", [array, test]) => self.over(Fold::First, array, test, span),
            ("mask", [test]) => match &test.kind {
                ast::ExprKind::In(array, pattern) => self.mask(array, pattern, span),
                _ => Err(bad_call(name, 1, span).into()),
            },
            ("int", [value]) => self.number(value, span),
            ("min", [a, b]) => self.operation(BinaryOp::Min, a, b, span),
            ("max", [a, b]) => self.operation(BinaryOp::Max, a, b, span),
            ("round_up", [value, multiple]) => {
                self.operation(BinaryOp::RoundUp, value, multiple, span)
            }
            ("size_of", [range]) => self.size_of(range, span),
            ("offset_of", [field]) => self.offset_of(field, span),
            ("position", []) => self.here(false, span),
            ("position", [base]) if base.as_name() == Some("file") => self.here(true, span),
            ("remaining", []) => self.remaining(span),
            (text, _) if self.globals.checksums.contains_key(text) => {
                Err(checksum::misshapen(span).into())
            }
            _ => Err(bad_call(name, args.len(), span).into()),
        }
    }

    fn len(&mut self, array: &ast::Expr, span: Span) -> Lowered<Expr> {
        let compressed = plain_of(array).and_then(|owner| self.expr(owner, None).ok());
        let value = match compressed.filter(|value| value.ty == ValueType::Compressed) {
            Some(value) => value,
            None => {
                let value = self.expr(array, None)?;
                self.require_length(&value)?;
                value
            }
        };
        Ok(build::length(ExprKind::Len(Box::new(value)), span))
    }

    fn require_length(&self, value: &Expr) -> Lowered<()> {
        let hint = match value.ty {
            ValueType::Bytes | ValueType::Array(_) => return Ok(()),
            ValueType::Text if self.facts_of(value).has_plain_length => return Ok(()),
            ValueType::Compressed => {
                "`len(data.plain)` counts the inflated bytes, and `size_of(data)` the stored ones"
            }
            _ => "`size_of(...)` gives the number of bytes that a field takes",
        };
        Err(self
            .mismatch("an array, or ASCII or UTF-8 text", value)
            .hint(hint)
            .into())
    }

    fn sum(&mut self, array: &ast::Expr, span: Span) -> Lowered<Expr> {
        let array = self.expr(array, None)?;
        if self.element_type(&array)? != ValueType::Int {
            return Err(mistake(
                codes::MISMATCH,
                "only integers can be summed",
                array.span,
                "its elements are not integers",
            )
            .into());
        }
        let bounds = BinaryOp::Mul
            .bounds(Interval::LENGTH, array.bounds)
            .unwrap_or(Interval::ALL);
        Ok(Expr {
            kind: ExprKind::Sum(Box::new(array)),
            ty: ValueType::Int,
            bounds,
            span,
        })
    }

    fn any(&mut self, array: &ast::Expr, span: Span) -> Lowered<Expr> {
        let array = self.expr(array, None)?;
        if !matches!(self.element_type(&array)?, ValueType::Int | ValueType::Bool) {
            return Err(mistake(
                codes::MISMATCH,
                "`any` takes integers or `bool`s",
                array.span,
                "its elements are neither",
            )
            .into());
        }
        Ok(build::boolean(ExprKind::Any(Box::new(array)), span))
    }

    fn mask(&mut self, array: &ast::Expr, pattern: &ast::Pattern, span: Span) -> Lowered<Expr> {
        let array = self.expr(array, None)?;
        let element = Expr {
            ty: self.element_type(&array)?,
            ..array.clone()
        };
        if !build::is_scalar(&element.ty) {
            let message = "`mask` takes integers, enums or `bool`s";
            let remark = "its elements are none of those";
            return Err(mistake(codes::MISMATCH, message, array.span, remark).into());
        }
        let set = self.pattern(pattern, &Subject::scalar(element))?;
        Ok(Expr {
            kind: ExprKind::Mask(Box::new(array), set),
            ty: ValueType::Int,
            bounds: Int::U64.bounds(),
            span,
        })
    }

    /// What follows the `in` of a `for`: an array, or a range of integers.
    pub(super) fn source(&mut self, source: &ast::Expr) -> Lowered<Expr> {
        let ast::ExprKind::Range {
            start: Some(start),
            end: Some(end),
            is_inclusive,
        } = &source.kind
        else {
            return self.expr(source, None);
        };
        let span = source.span;
        let (start, end) = (
            self.typed(start, &ValueType::Int)?,
            self.typed(end, &ValueType::Int)?,
        );
        let end = match is_inclusive {
            true => build::binary(BinaryOp::Add, end, Expr::int(1, span), span)?,
            false => end,
        };
        let first = start.bounds.min;
        if end.bounds.max.saturating_sub(first) > MAX_RANGE {
            let limit = format!("it may have {MAX_RANGE} integers, going by its ends' types");
            return Err(mistake(
                codes::DOES_NOT_FIT,
                "this range may be too long",
                span,
                limit,
            )
            .hint("use a narrower type, or limit its end with `min`")
            .into());
        }
        Ok(Expr {
            bounds: Interval::new(first, end.bounds.max.saturating_sub(1).max(first)),
            kind: ExprKind::Range(Box::new(start), Box::new(end)),
            ty: ValueType::Array(Box::new(ValueType::Int)),
            span,
        })
    }

    pub(super) fn number(&mut self, value: &ast::Expr, span: Span) -> Lowered<Expr> {
        let value = self.expr(value, None)?;
        let bounds = value.bounds;
        match value.ty {
            ValueType::Int => Ok(value),
            ValueType::Bool | ValueType::Enum(_) => Ok(build::cast(value, bounds, span)),
            ValueType::Bits(id) if self.globals.spec[id].repr.bytes <= 8 => {
                Ok(build::cast(value, bounds, span))
            }
            ValueType::Text => Err(self
                .mismatch("an enum, a `bool`, or `bits`", &value)
                .hint("for a number in digits, give the field a type such as `decimal within 2`")
                .into()),
            _ => Err(self
                .mismatch("an enum, a `bool`, or `bits` of up to 64 bits", &value)
                .into()),
        }
    }
}

pub(super) fn is_function(name: &str) -> bool {
    FUNCTIONS.iter().any(|function| function.0 == name)
}

fn bad_call(name: &Name, given: usize, span: Span) -> Diagnostic {
    let text = name.text.as_str();
    if Algorithm::named(text).is_some() {
        return checksum::misshapen(span);
    }
    if text.starts_with("crc") && text.contains('_') {
        let catalogue: Vec<String> = Algorithm::catalogue().collect();
        let unknown = mistake(codes::UNKNOWN_FUNCTION, format!("unknown CRC `{text}`"), name.span, "")
            .hint("`CRC-16/MODBUS` of the public catalogue is `crc16_modbus`; declare any other with `checksum`");
        return crate::spelling::suggest(unknown, text, catalogue.iter().map(String::as_str));
    }
    match FUNCTIONS.iter().find(|function| function.0 == text) {
        Some(("wrapping", _)) if given == 1 => mistake(
            codes::MISPLACED_CLAUSE,
            "`wrapping` cannot stand here",
            span,
            "it must be all that follows a field's `=`",
        )
        .hint("elsewhere, cut a value down with `&` or `%`"),
        Some((_, params)) => mistake(
            codes::ARGUMENTS,
            format!("wrong arguments for `{text}`"),
            span,
            format!("given {given}"),
        )
        .hint(format!("write `{text}({params})`")),
        None => {
            let known = || {
                FUNCTIONS
                    .iter()
                    .map(|function| function.0)
                    .chain(Algorithm::ALL.iter().map(|algorithm| algorithm.name))
            };
            let unknown = mistake(
                codes::UNKNOWN_FUNCTION,
                format!("unknown function `{text}`"),
                name.span,
                "",
            )
            .hint(format!(
                "the functions are {}",
                known().collect::<Vec<_>>().join(", ")
            ));
            suggest(unknown, text, known())
        }
    }
}
