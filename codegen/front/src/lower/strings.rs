//! Comparing text, and bytes that no integer holds, with constants.

use std::collections::HashMap;

use super::body::Lowerer;
use super::failure::{Lowered, mistake};
use crate::ir::{Expr, ExprKind, Interval, ValueSet, ValueType};
use crate::{ast, codes};

/// Whether a value is compared as a string.
pub(super) fn is_string(value: &Expr) -> bool {
    matches!(value.ty, ValueType::Text | ValueType::Bytes)
}

impl Lowerer<'_> {
    /// A number that tells which of the strings in some patterns `value` is, and each pattern's numbers.
    pub(super) fn which<'p>(
        &self,
        value: Expr,
        patterns: impl Iterator<Item = &'p [ast::Expr]>,
    ) -> Lowered<(Expr, Vec<ValueSet>)> {
        let (mut strings, mut positions) = (Vec::new(), HashMap::new());
        let mut number = |choice| {
            let string = self.string(choice, &value)?;
            let position = *positions.entry(string).or_insert_with(|| {
                strings.push(string.to_vec());
                strings.len() - 1
            });
            Ok(Interval::point(position as i128))
        };
        let sets = patterns.map(|choices| choices.iter().map(&mut number).collect());
        let sets = sets.collect::<Lowered<_>>()?;
        let which = Expr {
            ty: ValueType::Int,
            bounds: Interval::new(0, strings.len() as i128),
            span: value.span,
            kind: ExprKind::Which(Box::new(value), strings),
        };
        Ok((which, sets))
    }

    /// The constant that `value` is compared with.
    fn string<'e>(&self, constant: &'e ast::Expr, value: &Expr) -> Lowered<&'e [u8]> {
        let count = self.facts_of(value).byte_count;
        let (message, hint) = match (&constant.kind, &value.ty) {
            (ast::ExprKind::Text(text), ValueType::Text) => return Ok(text.as_bytes()),
            (_, ValueType::Text) => (
                "expected a string".to_owned(),
                "text is compared with a constant in double quotes, with no `b` before it",
            ),
            (ast::ExprKind::Bytes(bytes), _) => match count {
                Some(count) if count != bytes.len() as i128 => (
                    format!("expected {count} bytes, found {}", bytes.len()),
                    "the two could never be equal",
                ),
                _ => return Ok(bytes),
            },
            _ => (
                "expected a byte string".to_owned(),
                "these bytes are compared with a constant, `b\"...\"`",
            ),
        };
        let found = format!("this is {}", self.globals.describe(&value.ty));
        let wrong = mistake(codes::MISMATCH, message, constant.span, "").label(value.span, found);
        Err(wrong.hint(hint).into())
    }
}
