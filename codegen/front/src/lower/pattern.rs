//! What is compared or matched, and the patterns that it is matched with.

use super::body::Lowerer;
use super::build;
use super::failure::{Lowered, mistake};
use super::literals::big_endian;
use super::strings::is_string;
use crate::ir::{BinaryOp, Expr, ExprKind, Int, Interval, ValueSet, ValueType};
use crate::source::Span;
use crate::{ast, codes};

/// A value that is compared or matched.
pub(super) struct Subject {
    /// A number, an enum or a `bool`; or else a [string](is_string).
    pub(super) value: Expr,
    /// The number of bytes, if the value is the number of a byte array.
    byte_count: Option<i128>,
}

impl Subject {
    /// A number, an enum or a `bool`.
    pub(super) fn scalar(value: Expr) -> Self {
        Self {
            value,
            byte_count: None,
        }
    }

    /// The text or bytes that it is, or is the number of.
    pub(super) fn string(&self) -> Option<&Expr> {
        match &self.value.kind {
            ExprKind::Cast(bytes) if self.byte_count.is_some() => Some(bytes),
            _ => Some(&self.value).filter(|value| is_string(value)),
        }
    }
}

impl Lowerer<'_> {
    pub(super) fn subject(&mut self, expr: &ast::Expr) -> Lowered<Subject> {
        let value = self.expr(expr, None)?;
        if build::is_scalar(&value.ty) {
            return Ok(Subject::scalar(value));
        }
        match (&value.ty, self.facts_of(&value).byte_count) {
            (ValueType::Bytes, Some(count @ 1..=8)) => {
                let bounds = Int {
                    bytes: count as u8,
                    is_signed: false,
                }
                .bounds();
                Ok(Subject {
                    value: build::cast(value, bounds, expr.span),
                    byte_count: Some(count),
                })
            }
            _ if is_string(&value) => Ok(Subject::scalar(value)),
            (ty, _) => {
                let hint = match ty {
                    ValueType::Bits(_) => {
                        "name one of its runs, or take its number with `int(...)`"
                    }
                    _ => "integers, enums, `bool`s, bytes and text can be compared",
                };
                Err(self
                    .mismatch("something that can be compared", &value)
                    .hint(hint)
                    .into())
            }
        }
    }

    /// `==` or `!=` on text or bytes, neither of which is a constant.
    pub(super) fn compare_strings(
        &mut self,
        op: BinaryOp,
        left: Subject,
        right: Subject,
        span: Span,
    ) -> Lowered<Expr> {
        match (left.byte_count, right.byte_count) {
            (Some(count), Some(other)) if count == other => {
                return build::binary(op, left.value, right.value, span);
            }
            (Some(count), Some(_)) => {
                return Err(other_length(count, &left, right.value.span).into());
            }
            _ => {}
        }
        let [left, right] = [left, right].map(|side| side.string().unwrap_or(&side.value).clone());
        let equal = self.equal(left, right, span)?;
        Ok(if op == BinaryOp::Eq {
            equal
        } else {
            build::not(span, equal)
        })
    }

    /// Lowers what `subject` is compared with.
    pub(super) fn comparand(&mut self, expr: &ast::Expr, subject: &Subject) -> Lowered<Expr> {
        let Some(count) = subject.byte_count else {
            return self.typed(expr, &subject.value.ty);
        };
        if let ast::ExprKind::Bytes(bytes) = &expr.kind {
            return Ok(Expr::int(big_endian(bytes, count, expr.span)?, expr.span));
        }
        let other = self.subject(expr)?;
        if other.byte_count == Some(count) {
            return Ok(other.value);
        }
        Err(other_length(count, subject, expr.span).into())
    }

    /// The values of a pattern of integers, whose open ranges end where `limits` does.
    pub(super) fn integers(
        &mut self,
        pattern: &ast::Pattern,
        limits: Interval,
    ) -> Lowered<ValueSet> {
        let value = Expr {
            bounds: limits,
            ..Expr::int(0, pattern.span)
        };
        self.pattern(
            pattern,
            &Subject {
                value,
                byte_count: None,
            },
        )
    }

    /// The number that some patterns are matched with, and the values of each.
    pub(super) fn patterns(
        &mut self,
        patterns: &[&ast::Pattern],
        subject: Subject,
    ) -> Lowered<(Expr, Vec<ValueSet>)> {
        if is_string(&subject.value) {
            let choices = patterns.iter().map(|pattern| pattern.choices.as_slice());
            return self.which(subject.value, choices);
        }
        let sets = patterns
            .iter()
            .map(|pattern| self.pattern(pattern, &subject));
        let sets = sets.collect::<Lowered<_>>()?;
        Ok((subject.value, sets))
    }

    pub(super) fn pattern(
        &mut self,
        pattern: &ast::Pattern,
        subject: &Subject,
    ) -> Lowered<ValueSet> {
        pattern
            .choices
            .iter()
            .map(|choice| self.interval(choice, subject))
            .collect()
    }

    fn interval(&mut self, choice: &ast::Expr, subject: &Subject) -> Lowered<Interval> {
        let mut constant =
            |expr: &ast::Expr| build::require_constant(&self.comparand(expr, subject)?);
        let ast::ExprKind::Range {
            start,
            end,
            is_inclusive,
        } = &choice.kind
        else {
            return Ok(Interval::point(constant(choice)?));
        };
        let start = start.as_deref().map(&mut constant).transpose()?;
        let end = end.as_deref().map(&mut constant).transpose()?;
        let end = end.map(|end| end.saturating_sub((!is_inclusive).into()));
        let limits = subject.value.bounds;
        let min = start.unwrap_or(limits.min.min(end.unwrap_or(i128::MAX)));
        let max = end.unwrap_or(limits.max.max(min));
        if min > max {
            let empty = mistake(codes::BAD_RANGE, "this range is empty", choice.span, "");
            return Err(empty
                .hint("`a..b` stops before `b`, and `a..=b` includes it")
                .into());
        }
        Ok(Interval::new(min, max))
    }
}

fn other_length(count: i128, subject: &Subject, span: Span) -> crate::diagnostic::Diagnostic {
    mistake(codes::MISMATCH, format!("expected {count} bytes"), span, "")
        .label(subject.value.span, format!("this is `[u8; {count}]`"))
        .hint("compare it with a byte string, `b\"...\"`")
}
