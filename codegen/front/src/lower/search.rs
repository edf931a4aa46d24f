//! Functions that compute something for each element of an array, and comparing two strings.

use super::body::{Item, Lowerer};
use super::build;
use super::failure::{Lowered, mistake};
use crate::ir::{Expr, ExprKind, Fold, ValueType};
use crate::source::Span;
use crate::{ast, codes};

impl Lowerer<'_> {
    /// `function(array, each)`, or `function(name in array, each)` for an element that is not called `it`.
    pub(super) fn over(
        &mut self,
        fold: Fold,
        source: &ast::Expr,
        each: &ast::Expr,
        span: Span,
    ) -> Lowered<Expr> {
        let (name, source) = match &source.kind {
            ast::ExprKind::In(name, pattern) => {
                match (name.as_name(), pattern.choices.as_slice()) {
                    (Some(name), [array]) => (name, array),
                    _ => ("it", source),
                }
            }
            _ => ("it", source),
        };
        let array = unpeeked(self.expr(source, None)?)?;
        let level = self.items.len();
        self.items.push(Item {
            name: name.to_owned(),
            value: build::item(&array, self.element_type(&array)?, level),
            facts: self.facts_of(&array),
            array: array.as_var(),
        });
        let each = self.typed(
            each,
            &if fold == Fold::Sum {
                ValueType::Int
            } else {
                ValueType::Bool
            },
        );
        self.items.pop();
        Ok(build::over(fold, level, array, each?, span))
    }

    /// `find(array, test)`
    pub(super) fn find(
        &mut self,
        source: &ast::Expr,
        test: &ast::Expr,
        span: Span,
    ) -> Lowered<Expr> {
        let index = self.over(Fold::First, source, test, span)?;
        let array = index.operands()[0].clone();
        Ok(Expr {
            ty: self.element_type(&array)?,
            bounds: array.bounds,
            kind: ExprKind::Index(Box::new(array), Box::new(index)),
            span,
        })
    }

    /// Whether some text or bytes are the same as `other`, which is no constant.
    pub(super) fn equal(&mut self, string: Expr, other: Expr, span: Span) -> Lowered<Expr> {
        if other.ty != string.ty {
            return Err(self
                .mismatch(&self.globals.describe(&string.ty), &other)
                .into());
        }
        Ok(build::boolean(
            ExprKind::Equal(unpeeked(string)?.into(), unpeeked(other)?.into()),
            span,
        ))
    }
}

/// What a `peek` reads is gone once one number is computed from it and constants.
pub(super) fn unpeeked(value: Expr) -> Lowered<Expr> {
    if value.peeked().is_none() {
        return Ok(value);
    }
    Err(mistake(
        codes::BAD_PEEK,
        "what a `peek` reads cannot be used like this",
        value.span,
        "",
    )
    .hint("read it as a field, with `at position() pinned`, and name that")
    .into())
}
