//! `terminated`, `before`, `through` and `padded`.

use std::ops::RangeInclusive;

use super::body::Lowerer;
use super::failure::{Failure, Lowered, mistake};
use super::literals::check_fit;
use super::scalar::Named;
use super::types::Context;
use crate::ast::{self, ExprKind, TypeKind};
use crate::codes;
use crate::ir::{Delimiter, Encoding, Ending, Interval, Number, NumberEncoding, Source, Type};
use crate::source::Span;

fn wrong(message: &str, span: Span, hint: &str) -> Failure {
    mistake(codes::BAD_FRAME, message, span, "")
        .hint(hint)
        .into()
}

impl Lowerer<'_> {
    /// `inner` in its frame, which is `span`. A `padded` one comes with the `size` of its `within`.
    pub(super) fn frame(
        &mut self,
        (inner, frame, span): (&ast::Type, &ast::Frame, Span),
        size: Option<&ast::Expr>,
        context: Context,
    ) -> Lowered<Type> {
        if let Some(kind) = self.own_framing(inner, frame)? {
            return self.framed(&ast::Type { kind, span }, size);
        }
        let Some(ending) = frame.ending else {
            return self.room((inner, frame, span), size, context);
        };
        let inner = self.ty(inner, context.in_region())?;
        let choices = frame.args.iter().map(|arg| self.choice_of(arg, &inner));
        let mut choices = choices.collect::<Lowered<Vec<_>>>()?;
        if choices.is_empty() {
            choices.push(vec![0]..=vec![0]);
        }
        Ok(inner.inside(Source::Delimiter(Delimiter {
            choices,
            ending,
            may_be_missing: frame.may_be_missing,
        })))
    }

    /// Text that one ASCII character ends or fills, which needs no region of its own.
    fn own_framing(&mut self, inner: &ast::Type, frame: &ast::Frame) -> Lowered<Option<TypeKind>> {
        let TypeKind::Named(name, args) = &inner.kind else {
            return Ok(None);
        };
        let is_text = matches!(
            self.globals.named_type(&name.text, name.span)?,
            Named::Text(_)
        );
        let is_simple = match (frame.ending, frame.args.as_slice()) {
            (None, [] | [_]) | (Some(Ending::Terminated), []) => true,
            (Some(Ending::Terminated), [unit]) => {
                !matches!(
                    unit.kind,
                    ExprKind::Bytes(_) | ExprKind::Text(_) | ExprKind::Range { .. }
                ) && self.constant(unit)? < 128
            }
            _ => false,
        };
        let framed = TypeKind::Framed {
            encoding: name.clone(),
            is_padded: frame.ending.is_none(),
            unit: frame.args.first().cloned().map(Box::new),
        };
        Ok((is_text && args.is_empty() && is_simple && !frame.may_be_missing).then_some(framed))
    }

    fn room(
        &mut self,
        (inner, frame, span): (&ast::Type, &ast::Frame, Span),
        size: Option<&ast::Expr>,
        context: Context,
    ) -> Lowered<Type> {
        let size = size.ok_or_else(|| {
            let hint = "add `within` and the number of bytes";
            wrong("a padded type needs a size", span, hint)
        })?;
        let filler = match frame.args.as_slice() {
            [] => 0,
            [only] => self.byte(only)?,
            [_, second, ..] => {
                return Err(wrong("there is one filler", second.span, "remove this"));
            }
        };
        let mut ty = self.ty(inner, context.in_room())?;
        // Digits do not end by themselves, so the filler ends them.
        if let Type::Number(Number {
            encoding: NumberEncoding::Digits(digits),
            ..
        }) = &mut ty
            && !digits.numeral.is_bytes()
        {
            digits.filler = Some(filler);
        }
        let size = self.at_least(size, 0, "a size")?;
        Ok(ty.inside(Source::Room { filler, size }))
    }

    fn byte(&mut self, value: &ast::Expr) -> Lowered<u8> {
        let number = self.constant(value)?;
        check_fit(number, Interval::new(0, 255), "a byte", value.span)?;
        Ok(number as u8)
    }

    /// One delimiter, or a range of them.
    fn choice_of(&mut self, arg: &ast::Expr, inner: &Type) -> Lowered<RangeInclusive<Vec<u8>>> {
        const RANGES: &str =
            r#"write `b"\xff\x01"..=b"\xff\xcf"`: both ends, of one length, the lesser first"#;
        let (first, last) = match &arg.kind {
            ExprKind::Range {
                start: Some(first),
                end: Some(last),
                is_inclusive: true,
            } => (&**first, &**last),
            ExprKind::Range { .. } => {
                return Err(wrong("this is no range of delimiters", arg.span, RANGES));
            }
            _ => (arg, arg),
        };
        let (first, last) = (self.delimiter(first, inner)?, self.delimiter(last, inner)?);
        if first.len() != last.len() || first > last {
            return Err(wrong("this is no range of delimiters", arg.span, RANGES));
        }
        Ok(first..=last)
    }

    fn delimiter(&mut self, value: &ast::Expr, inner: &Type) -> Lowered<Vec<u8>> {
        let is_utf8 = !matches!(inner, Type::Text(encoding) if !matches!(encoding, Encoding::Utf8 | Encoding::RawUtf8));
        let bytes = match &value.kind {
            ExprKind::Bytes(bytes) => bytes.clone(),
            ExprKind::Text(text) if text.is_ascii() || is_utf8 => text.clone().into_bytes(),
            ExprKind::Text(_) => {
                let hint = "write its bytes, as in `b\"\\xa7\"`";
                return Err(wrong(
                    "only UTF-8 text has a delimiter that is not ASCII",
                    value.span,
                    hint,
                ));
            }
            _ => vec![self.byte(value)?],
        };
        if bytes.is_empty() {
            let hint = "with no arguments, the delimiter is a zero";
            return Err(wrong(
                "a delimiter needs at least one byte",
                value.span,
                hint,
            ));
        }
        Ok(bytes)
    }
}
