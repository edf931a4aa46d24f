//! Checksums.

use super::body::Lowerer;
use super::failure::{Failure, Lowered, mistake};
use super::globals::Globals;
use super::position::mark_order;
use super::scalar::integer;
use super::shape::Binding;
use crate::ast::{self, BinaryOp, ExprKind, UnaryOp};
use crate::codes;
use crate::diagnostic::Diagnostic;
use crate::ir::{
    Algorithm, Checksum, Coverage, Int, Mark, MemberId, Operand, Scalar, SumPart, Type, ValueType,
    VarKind,
};
use crate::source::Span;

const PARTS: &str = "it takes `seed(value)` first, and then fields, ranges, byte strings, and numbers as in `u16(value)`";

/// The functions that stand only in or around a checksum.
pub(super) const WORDS: [&str; 2] = ["optional", "seed"];

impl Globals<'_> {
    /// Whether a field's `= value` has a checksum in it.
    pub(super) fn is_checksum(&self, value: &ast::Expr) -> bool {
        let mut found = false;
        value.walk(&mut |part| {
            found |= matches!(&part.kind, ExprKind::Call(name, _) if self.algorithm(&name.text).is_some())
        });
        found
    }

    fn algorithm(&self, name: &str) -> Option<Lowered<Algorithm>> {
        match self.checksums.get(name) {
            Some(declared) => Some(declared.ok_or(Failure::Consequence)),
            None => Algorithm::named(name).map(Ok),
        }
    }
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
        let optional = only_argument(value, "optional");
        let wrapped = unwrap_wrapping(optional.unwrap_or(value));
        let formula = wrapped.or(optional).unwrap_or(value);
        let (addend, is_negated, call) = match &formula.kind {
            ExprKind::Unary(UnaryOp::Negate, call) => (0, true, &**call),
            ExprKind::Unary(UnaryOp::Complement, call) => (-1, true, &**call),
            ExprKind::Binary(op @ (BinaryOp::Add | BinaryOp::Sub), addend, call)
                if !self.globals.is_checksum(addend) =>
            {
                (self.constant(addend)?, *op == BinaryOp::Sub, &**call)
            }
            _ => (0, false, formula),
        };
        let ExprKind::Call(name, args) = &call.kind else {
            return Err(misshapen(value.span).into());
        };
        let mut algorithm = self
            .globals
            .algorithm(&name.text)
            .ok_or_else(|| misshapen(value.span))??;
        let (size, is_adjusted) = (
            match self.body.ir.digits_in_room(ty) {
                Some((digits, 1..=16)) if !algorithm.is_digest && !digits.numeral.is_signed => 8,
                _ => field_size(algorithm, ty, type_span)?,
            },
            is_negated || addend != 0,
        );
        if algorithm.is_digest && is_adjusted {
            return Err(misshapen(value.span).into());
        }
        if wrapped.is_none() && !algorithm.is_digest && (algorithm.bytes > size || is_adjusted) {
            let unfit = mistake(
                codes::BAD_CHECKSUM,
                "this checksum may not fit in its field",
                value.span,
                "",
            );
            return Err(unfit
                .hint("put it inside `wrapping(...)` to keep the low bits")
                .into());
        }
        let mut args: Vec<&ast::Expr> = args.iter().collect();
        let mut zeroed = Vec::new();
        if let Some(ExprKind::Without(last, without)) = args.last().map(|last| &last.kind) {
            args.splice(args.len() - 1.., [&**last]);
            zeroed = without
                .iter()
                .map(|other| self.other_checksum(other))
                .collect::<Lowered<_>>()?;
        }
        let mut seed = None;
        if let Some(start) = args.first().and_then(|first| only_argument(first, "seed")) {
            let unseeded = || {
                mistake(
                    codes::BAD_CHECKSUM,
                    if algorithm.is_extern {
                        "an `extern` checksum takes no seed"
                    } else {
                        "a digest takes no seed"
                    },
                    start.span,
                    "",
                )
            };
            algorithm = algorithm.seeded().ok_or_else(unseeded)?;
            seed = Some(self.at_least(start, 0, "a seed")?);
            args.remove(0);
        }
        let (coverage, parts) = match args[..] {
            [] => return Err(misshapen(value.span).into()),
            [only] if !self.is_value(only) => (self.coverage(only)?, Vec::new()),
            _ => self.parts(&args)?,
        };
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
            parts,
            seed,
            is_optional: optional.is_some(),
            zeroed,
            addend: addend as u64 & (u64::MAX >> (64 - 8 * size.min(8))),
            is_negated,
        })
    }

    /// Whether an argument is a value, as opposed to bytes of the data.
    fn is_value(&self, arg: &ast::Expr) -> bool {
        match &arg.kind {
            ExprKind::Bytes(_) | ExprKind::Call(..) => true,
            ExprKind::Name(_) if self.given_range(arg).is_some() => true,
            ExprKind::Name(name) => matches!(
                self.binding(name),
                Some(Binding::Var(var)) if matches!(self.body.ir[var].kind, VarKind::Param { .. })
                    && self.body.ir[var].ty == ValueType::Bytes
            ),
            _ => false,
        }
    }

    /// Several arguments, and the least range that holds theirs.
    fn parts(&mut self, args: &[&ast::Expr]) -> Lowered<(Coverage, Vec<SumPart>)> {
        let (mut parts, mut marks) = (Vec::new(), Vec::new());
        for &arg in args {
            if let Some([start, end]) = self.given_range(arg) {
                parts.push(SumPart::Given(start, end));
                continue;
            }
            parts.push(match &arg.kind {
                ExprKind::Call(name, values) => {
                    let int = integer(&name.text).filter(|int| !int.is_signed && int.bytes <= 8);
                    let (Some(int), [value]) = (int, values.as_slice()) else {
                        let other = mistake(
                            codes::BAD_CHECKSUM,
                            "a checksum cannot take this in",
                            arg.span,
                            "",
                        );
                        return Err(other.hint(PARTS).into());
                    };
                    let number = self.number(value, arg.span)?;
                    SumPart::Value(Operand::Number(self.flatten(number)?, int))
                }
                _ if self.is_value(arg) => SumPart::Value(self.operand(arg, Int::U64)?),
                _ => {
                    let (start, end) = self.range(arg)?;
                    marks.extend([start, end]);
                    SumPart::Range(start, end)
                }
            });
        }
        marks.sort_by_key(|&mark| mark_order(mark));
        let [first, last] = [marks.first(), marks.last()].map(|mark| *mark.unwrap_or(&Mark::Start));
        Ok((Coverage::Range(first, last), parts))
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
        if value.is_some_and(|value| self.globals.is_checksum(value)) {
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
    only_argument(value, "wrapping")
}

/// The `e` of `function(e)`.
fn only_argument<'e>(value: &'e ast::Expr, function: &str) -> Option<&'e ast::Expr> {
    match &value.kind {
        ast::ExprKind::Call(name, args) if name.text == function && args.len() == 1 => args.first(),
        _ => None,
    }
}

/// The size of a field that can hold this algorithm's result, or a part of it.
fn field_size(algorithm: Algorithm, ty: &Type, span: Span) -> Lowered<u8> {
    let remark = match (ty, ty.as_fixed()) {
        (
            &Type::Bytes {
                inline: Some(size), ..
            },
            _,
        ) if algorithm.is_digest && (1..=algorithm.bytes.into()).contains(&size) => {
            return Ok(size as u8);
        }
        _ if algorithm.is_digest => format!("expected `[u8; {}]`", algorithm.bytes),
        (
            _,
            Some(Scalar::Int(Int {
                bytes: size @ ..=8,
                is_signed: false,
            })),
        ) => return Ok(size),
        _ => "expected an unsigned integer of 1 to 8 whole bytes, or digits in a constant `within`"
            .to_owned(),
    };
    Err(mistake(
        codes::BAD_CHECKSUM,
        "this type cannot hold a checksum",
        span,
        remark,
    )
    .into())
}
