//! `position()`, `remaining()` and `peek`, and where a writer can cope with the last two.

use super::body::{Lowerer, Stage};
use super::build;
use super::failure::{Failure, Lowered, mistake};
use super::globals::Item;
use super::shape::order_of;
use super::types::Context;
use crate::ir::{
    BinaryOp, Expr, ExprKind, ExtentId, Field, Mark, MemberKind, Peek, PeekId, Repeat, Role,
    Source, Type,
};
use crate::source::Span;
use crate::{ast, codes};

impl Lowerer<'_> {
    /// Rejects what asks about the cursor where there is none, as in a `const`.
    fn require_cursor(&self, span: Span) -> Lowered<()> {
        if self.shape.slots.is_empty() || self.in_size_assertion {
            let remark = "this depends on the data";
            return Err(mistake(codes::NOT_CONSTANT, "expected a constant", span, remark).into());
        }
        Ok(())
    }

    /// Where the cursor is, unless that is somewhere inside the member's type.
    fn cursor(&self) -> Option<Mark> {
        match self.stage {
            Stage::Before => Some(Mark::Reached(self.member)),
            Stage::After => Some(Mark::After(self.member)),
            Stage::Inside | Stage::End => None,
        }
    }

    /// `position()`, or with `from_file` `position(file)`.
    pub(super) fn here(&self, from_file: bool, span: Span) -> Lowered<Expr> {
        self.require_cursor(span)?;
        let has_moved = self.arrays > 0 || self.shape.slots[self.member.0].is_elsewhere();
        let kind = match self.cursor() {
            Some(mark) => ExprKind::Position(mark),
            None if has_moved => ExprKind::Here,
            None => ExprKind::Position(Mark::Before(self.member)),
        };
        let here = build::length(kind, span);
        if !from_file {
            return self.require_own_start("`position()`", span).map(|()| here);
        }
        build::binary(
            BinaryOp::Add,
            build::length(ExprKind::Origin, span),
            here,
            span,
        )
    }

    pub(super) fn remaining(&self, span: Span) -> Lowered<Expr> {
        self.require_cursor(span)?;
        Ok(build::length(ExprKind::Remaining(self.cursor()), span))
    }

    pub(super) fn peek(&mut self, written: &ast::Type, span: Span) -> Lowered<Expr> {
        self.require_cursor(span)?;
        let refuse = |remark: &str, hint: &str| {
            let wrong = mistake(
                codes::BAD_PEEK,
                "this cannot be peeked at",
                written.span,
                remark,
            );
            Err(wrong.hint(hint).into())
        };
        if let ast::TypeKind::Named(name, _) = &written.content().kind
            && let Some(Item::Struct(id)) = self.globals.item(&name.text)?
            && !self.globals.bodies[id.0].is_final
        {
            return refuse(
                "it holds the struct that peeks, or peeks at it",
                "peek at a struct of the first few fields alone",
            );
        }
        let carries = std::mem::take(&mut self.carries);
        let ty = self.ty(written, Context::ELEMENT)?;
        self.carries = carries;
        if matches!(ty.content(), Type::Array(_)) {
            return refuse(
                "an array",
                "peek at bytes, or at a struct that holds the array",
            );
        }
        let mut exprs = self.body.ir.type_exprs(&ty).into_iter();
        if exprs.any(|expr| expr.as_const().is_none()) {
            return refuse(
                "its layout depends on the data",
                "the counts, sizes and arguments in a `peek` are constants",
            );
        }
        let (value, facts) = self.globals.value_of(written).ok_or(Failure::Consequence)?;
        let facts = self.refine(facts, &ty);
        let slot = &self.shape.slots[self.member.0];
        let own = slot.field().and_then(|field| field.clauses.endian);
        let order = own.map_or(slot.order, |(endian, _)| order_of(endian));
        let id = PeekId(self.body.ir.peeks.len());
        self.body.ir.peeks.push(Peek {
            ty,
            order,
            bit_order: slot.bit_order.unwrap_or(order),
            is_shifted: false,
        });
        self.peeked.push(facts);
        Ok(Expr {
            kind: ExprKind::Peek(self.cursor(), id),
            ty: value,
            bounds: facts.bounds,
            span,
        })
    }

    /// Rejects a look ahead that the writer would need, as opposed to one that it can check afterwards.
    pub(super) fn check_looks(&mut self) -> Lowered<()> {
        let (item, member) = (&self.body.ir, &self.body.ir[self.member]);
        // A view follows an offset later, when the cursor is gone.
        if member.as_field().is_some()
            && self.shape.slots[self.member.0].is_elsewhere()
            && item.looks_from(self.member, Mark::Reached(self.member))
        {
            let message = "the place and the condition of a pinned or pooled field cannot look ahead themselves";
            let wrong = mistake(codes::LOOK_NEEDED, message, member.span, "");
            return Err(wrong
                .hint("name what they need in a `let` before the field")
                .into());
        }
        let Some(needed) = self.needed_looks(self.member).next() else {
            return Ok(());
        };
        let is_condition =
            (member.condition.as_ref()).is_some_and(|test| std::ptr::eq(test, needed));
        let hint = match is_condition {
            true => {
                "only a stored field shows the writer whether it is there; give it a name and no `=`"
            }
            false => {
                "a writer can check a test, a tag, a count or a size afterwards; anything else must come from a field"
            }
        };
        let message = "a writer needs this before the bytes that it looks at are written";
        Err(
            mistake(codes::LOOK_NEEDED, message, needed.span, "this looks ahead")
                .hint(hint)
                .into(),
        )
    }

    /// The expressions of a member that look ahead, and that a writer needs in order to write it.
    pub(super) fn needed_looks(&self, id: crate::ir::MemberId) -> impl Iterator<Item = &Expr> {
        let (item, exprs) = (&self.body.ir, self.body.ir.member_exprs(id));
        let checked: Vec<&Expr> = match &item[id].kind {
            MemberKind::Let { .. } | MemberKind::Assert(_) => exprs.clone(),
            MemberKind::Field(field) if field.is_pinned() => exprs.clone(),
            MemberKind::Field(field) => {
                let condition = item[id]
                    .condition
                    .iter()
                    .filter(|_| matches!(field.role, Role::Stored));
                self.checked_in(field)
                    .into_iter()
                    .chain(condition)
                    .collect()
            }
            // Through a `let`, since a pool may be opened before its place is reached.
            MemberKind::Pool(pool) => {
                let size = pool.size.iter().map(|&size| &item[size].value);
                size.filter(|size| size.look().is_none()).collect()
            }
            _ => Vec::new(),
        };
        exprs.into_iter().filter(move |&expr| {
            item.looks_ahead(expr) && !checked.iter().any(|&other| std::ptr::eq(other, expr))
        })
    }

    /// The expressions of a field that a writer does not need, since the value shows their outcome.
    fn checked_in<'f>(&'f self, field: &'f Field) -> Vec<&'f Expr> {
        let mut exprs = Vec::from_iter(field.check.iter().map(|check| &check.test));
        let extent = |id: ExtentId| &self.body.ir[id].value;
        field.ty.walk(&mut |ty| {
            exprs.extend(match ty {
                Type::Match(choice) => Some(&choice.tag),
                Type::Bytes { count, .. } => count.map(extent),
                Type::Array(array) => match &array.repeat {
                    Repeat::Count(count) => Some(extent(*count)),
                    Repeat::Until { test, .. } | Repeat::While(test) => Some(test),
                    Repeat::ToEnd | Repeat::Parallel { .. } => None,
                },
                Type::Region(region) => match region.source {
                    Source::Size(size) => Some(extent(size)),
                    _ => None,
                },
                Type::Number(_) | Type::Text(_) | Type::Struct { .. } => None,
            });
        });
        exprs
    }
}
