//! Places in a struct: `offset_of`, `size_of` and ranges of fields.

use super::body::{Lowerer, Stage};
use super::build;
use super::failure::{Failure, Lowered, mistake};
use super::shape::Binding;
use crate::ir::{BinaryOp, Expr, ExprKind, Interval, Mark, MemberId, Placement, VarKind};
use crate::source::Span;
use crate::{ast, codes};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Side {
    Start,
    End,
}

/// A key that sorts marks by where they lie.
pub(super) fn mark_order(mark: Mark) -> usize {
    match mark {
        Mark::Start => 0,
        Mark::Reached(member) | Mark::Before(member) => 2 * member.0 + 1,
        Mark::After(member) => 2 * member.0 + 2,
        Mark::End => usize::MAX,
    }
}

impl Lowerer<'_> {
    pub(super) fn offset_of(&self, field: &ast::Expr, span: Span) -> Lowered<Expr> {
        if self.stage == Stage::End
            && let Ok(member) = self.member_named(field)
            && let Some(&Placement::Pooled { offset, .. }) = self.body.ir[member]
                .as_field()
                .map(|field| &field.placement)
            && self.body.ir[member].condition.is_none()
        {
            let known = self.body.ir[offset].value.as_const();
            return Ok(
                known.map_or(build::length(ExprKind::Observed(offset), span), |known| {
                    Expr::int(known, span)
                }),
            );
        }
        self.require_own_start("`offset_of`", span)?;
        self.position(self.mark(field, Side::Start)?, span)
    }

    pub(super) fn size_of(&self, range: &ast::Expr, span: Span) -> Lowered<Expr> {
        let (start, end) = self.range(range)?;
        let (from, to) = (self.position(start, span)?, self.position(end, span)?);
        if start == Mark::Start {
            return Ok(to);
        }
        // An `at` can make a reader jump backwards.
        let can_be_negative = self.shape.has_jumps;
        let size = build::binary(BinaryOp::Sub, to, from, span)?;
        Ok(if can_be_negative {
            size
        } else {
            Expr {
                bounds: Interval::LENGTH,
                ..size
            }
        })
    }

    pub(super) fn position(&self, mark: Mark, span: Span) -> Lowered<Expr> {
        let (member, stage) = match mark {
            Mark::Start => return Ok(Expr::int(0, span)),
            Mark::Reached(member) | Mark::Before(member) => (member, Stage::Inside),
            Mark::After(member) => (member, Stage::After),
            Mark::End if self.stage == Stage::End => {
                return Ok(build::length(ExprKind::Position(mark), span));
            }
            Mark::End => {
                let early = mistake(
                    codes::NOT_READ_YET,
                    "the struct's end is used before it is reached",
                    span,
                    "",
                );
                return Err(early.hint("only `= value` can look ahead").into());
            }
        };
        let field = self.shape.slots[member.0]
            .field()
            .ok_or(Failure::Consequence)?;
        self.require_read(member, stage, &field.name, span)?;
        Ok(build::length(ExprKind::Position(mark), span))
    }

    /// The two ends of `a`, `a..b`, `..=b` and the like.
    pub(super) fn range(&self, range: &ast::Expr) -> Lowered<(Mark, Mark)> {
        let ast::ExprKind::Range {
            start,
            end,
            is_inclusive,
        } = &range.kind
        else {
            return Ok((self.mark(range, Side::Start)?, self.mark(range, Side::End)?));
        };
        let mark = |field: &Option<Box<ast::Expr>>, side, open_side| match field {
            Some(field) => self.mark(field, side),
            None => self.edge(self.scope, open_side, range.span),
        };
        let start = mark(start, Side::Start, Side::Start)?;
        let end = mark(
            end,
            if *is_inclusive {
                Side::End
            } else {
                Side::Start
            },
            Side::End,
        )?;
        if mark_order(start) > mark_order(end) {
            let reversed = mistake(
                codes::BAD_RANGE,
                "this range ends before it starts",
                range.span,
                "",
            );
            return Err(reversed.hint("name the earlier field first").into());
        }
        Ok((start, end))
    }

    /// The field or pool of this struct that `expr` names.
    pub(super) fn member_named(&self, expr: &ast::Expr) -> Lowered<MemberId> {
        match (self.path(expr)?, expr.as_name()) {
            (Some(Binding::Var(var)), _) => {
                if let VarKind::Field(member) | VarKind::Pool(member) = self.body.ir[var].kind {
                    return Ok(member);
                }
            }
            (Some(Binding::Broken), _) => return Err(Failure::Consequence),
            (None, Some(name)) => return Err(self.unknown_name(name, None, expr.span)),
            _ => {}
        }
        Err(mistake(
            codes::BAD_RANGE,
            "expected a field of this struct",
            expr.span,
            "this has no bytes of its own here",
        )
        .into())
    }

    fn mark(&self, expr: &ast::Expr, side: Side) -> Lowered<Mark> {
        if let Some(Binding::Inline(scope)) = self.path(expr)? {
            return self.edge(scope, side, expr.span);
        }
        let member = self.member_named(expr)?;
        let slot = &self.shape.slots[member.0];
        if let Some(at) = slot.at().filter(|_| slot.is_elsewhere()) {
            return Err(mistake(
                codes::BAD_RANGE,
                "a pinned or pooled field has no place in its struct",
                expr.span,
                "",
            )
            .label(at.span, "its bytes lie elsewhere")
            .hint("give it a size with `within size`, and name that")
            .into());
        }
        Ok(if side == Side::Start {
            Mark::Before(member)
        } else {
            Mark::After(member)
        })
    }

    /// Where the members of a scope start or end. Padding has no marks, so a neighbour may stand in.
    fn edge(&self, scope: usize, side: Side, span: Span) -> Lowered<Mark> {
        let slots = &self.shape.slots;
        let members = self.shape.scopes[scope].members.clone();
        let boundary = if side == Side::Start {
            members.start
        } else {
            members.end
        };
        let before = (0..boundary).rfind(|&index| slots[index].takes_bytes());
        let after = (boundary..slots.len()).find(|&index| slots[index].takes_bytes());
        let has_marks = |&index: &usize| {
            matches!(
                slots[index].kind,
                super::shape::SlotKind::Field(..) | super::shape::SlotKind::Pool(..)
            )
        };
        let from_before = match before {
            None => Some(Mark::Start),
            Some(index) => has_marks(&index).then_some(Mark::After(MemberId(index))),
        };
        let from_after = match after {
            None => Some(Mark::End),
            Some(index) => (has_marks(&index) && slots[index].at().is_none())
                .then_some(Mark::Before(MemberId(index))),
        };
        let mark = match side {
            Side::Start if before.is_none() => from_before,
            Side::Start => from_after.or(from_before),
            Side::End if scope == 0 => from_after,
            Side::End => from_before.or(from_after),
        };
        mark.ok_or_else(|| {
            mistake(
                codes::BAD_RANGE,
                "this range starts or ends in the middle of padding",
                span,
                "",
            )
            .hint("give the skipped bytes next to it a name")
            .into()
        })
    }
}
