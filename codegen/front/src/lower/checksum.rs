//! Checksums.

use super::body::Lowerer;
use super::failure::{Lowered, mistake};
use super::position::mark_order;
use super::shape::Binding;
use crate::ast::{self, BinaryOp, ExprKind, UnaryOp};
use crate::codes;
use crate::diagnostic::Diagnostic;
use crate::ir::{
    Algorithm, Checksum, Coverage, Int, Mark, MemberId, Scalar, Type, ValueType, VarKind,
};
use crate::source::Span;

pub(super) fn is_checksum(value: &ast::Expr) -> bool {
    let mut found = false;
    value.walk(&mut |part| {
        found |= matches!(&part.kind, ExprKind::Call(name, _) if Algorithm::named(&name.text).is_some())
    });
    found
}

pub(super) fn misshapen(span: Span) -> Diagnostic {
    mistake(codes::BAD_CHECKSUM, "a checksum cannot be used like this", span, "")
        .hint("write `field: u32 = crc32(first..=last)`; inside `wrapping(...)`, the call may follow `~`, `-`, `K -` or `K +`")
}

impl Lowerer<'_> {
    pub(super) fn checksum(
        &mut self,
        value: &ast::Expr,
        ty: &Type,
        type_span: Span,
    ) -> Lowered<Checksum> {
        let Some(Scalar::Int(
            int @ Int {
                bytes: ..=8,
                is_signed: false,
            },
        )) = ty.as_fixed()
        else {
            let remark = "expected an unsigned integer of up to 64 bits";
            return Err(mistake(
                codes::BAD_CHECKSUM,
                "this type cannot hold a checksum",
                type_span,
                remark,
            )
            .into());
        };
        let wrapped = unwrap_wrapping(value);
        let formula = wrapped.unwrap_or(value);
        let (addend, is_negated, call) = match &formula.kind {
            ExprKind::Unary(UnaryOp::Negate, call) => (0, true, &**call),
            ExprKind::Unary(UnaryOp::Complement, call) => (-1, true, &**call),
            ExprKind::Binary(op @ (BinaryOp::Add | BinaryOp::Sub), addend, call)
                if !is_checksum(addend) =>
            {
                (self.constant(addend)?, *op == BinaryOp::Sub, &**call)
            }
            _ => (0, false, formula),
        };
        let ExprKind::Call(name, args) = &call.kind else {
            return Err(misshapen(value.span).into());
        };
        let (Some(algorithm), [arg]) = (Algorithm::named(&name.text), args.as_slice()) else {
            return Err(misshapen(value.span).into());
        };
        if wrapped.is_none() && (algorithm.bytes > int.bytes || is_negated || addend != 0) {
            return Err(mistake(
                codes::BAD_CHECKSUM,
                "this checksum may not fit in its field",
                value.span,
                "",
            )
            .hint("put it inside `wrapping(...)` to keep the low bits")
            .into());
        }

        let (bytes, without) = match &arg.kind {
            ExprKind::Without(bytes, without) => (&**bytes, without.as_slice()),
            _ => (arg, &[][..]),
        };
        let coverage = self.coverage(bytes)?;
        let mut zeroed = without
            .iter()
            .map(|other| self.other_checksum(other))
            .collect::<Lowered<Vec<_>>>()?;
        let covers_itself = match coverage {
            Coverage::Range(start, end) => (mark_order(start)..mark_order(end))
                .contains(&mark_order(Mark::Before(self.member))),
            Coverage::File => true,
            Coverage::Pooled(_) | Coverage::Plain(_) => false,
        };
        zeroed.extend(covers_itself.then_some(self.member));
        zeroed.sort_unstable();
        zeroed.dedup();
        Ok(Checksum {
            algorithm,
            coverage,
            zeroed,
            addend: (addend & int.bounds().max) as u64,
            is_negated,
        })
    }

    fn coverage(&self, bytes: &ast::Expr) -> Lowered<Coverage> {
        let named = self.path(bytes)?;
        if named.is_none() && bytes.as_name() == Some("file") {
            return Ok(Coverage::File);
        }
        let compressed = plain_of(bytes).filter(|_| named.is_none());
        let field = match compressed {
            Some(owner) => self.path(owner)?,
            None => named,
        };
        if let Some(Binding::Var(var)) = field
            && let VarKind::Field(member) = self.body.ir[var].kind
            && let slot = &self.shape.slots[member.0]
            && !slot.at().is_some_and(|at| at.is_pinned)
        {
            match compressed {
                Some(_) if self.body.ir[var].ty == ValueType::Compressed => {
                    return Ok(Coverage::Plain(member));
                }
                None if slot.is_elsewhere() => return Ok(Coverage::Pooled(member)),
                _ => {}
            }
        }
        self.range(bytes)
            .map(|(start, end)| Coverage::Range(start, end))
    }

    fn other_checksum(&self, expr: &ast::Expr) -> Lowered<MemberId> {
        let member = self.member_named(expr)?;
        let value = self.shape.slots[member.0]
            .field()
            .and_then(|field| field.clauses.value.as_ref());
        if value.is_some_and(is_checksum) {
            return Ok(member);
        }
        Err(mistake(
            codes::BAD_CHECKSUM,
            "`without` takes only checksum fields",
            expr.span,
            "this is not a checksum",
        )
        .into())
    }
}

/// The `data` of `data.plain`.
pub(super) fn plain_of(expr: &ast::Expr) -> Option<&ast::Expr> {
    match &expr.kind {
        ast::ExprKind::Field(owner, name) if name.text == "plain" => Some(owner),
        _ => None,
    }
}

/// The `e` of `wrapping(e)`.
pub(super) fn unwrap_wrapping(value: &ast::Expr) -> Option<&ast::Expr> {
    match &value.kind {
        ast::ExprKind::Call(name, args) if name.text == "wrapping" && args.len() == 1 => {
            args.first()
        }
        _ => None,
    }
}
