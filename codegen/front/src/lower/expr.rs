//! Typing expressions.

use super::body::Lowerer;
use super::build;
use super::failure::{Lowered, mistake};
use super::globals::Item;
use super::literals::{big_endian, check_fit};
use super::scalar::integer_name;
use crate::ast::{self, Name, UnaryOp};
use crate::codes;
use crate::diagnostic::Diagnostic;
use crate::ir::{BinaryOp, EnumId, Expr, ExprKind, Interval, ValueType};
use crate::source::Span;
use crate::spelling::suggest;

impl Lowerer<'_> {
    /// Lowers an expression that is not part of a larger one.
    pub(super) fn whole(&mut self, expr: &ast::Expr, ty: &ValueType) -> Lowered<Expr> {
        let value = self.typed(expr, ty)?;
        self.flatten(value)
    }

    /// Lowers a whole count, size, offset or alignment.
    pub(super) fn at_least(&mut self, expr: &ast::Expr, min: i128, what: &str) -> Lowered<Expr> {
        let value = self.whole(expr, &ValueType::Int)?;
        if let Some(constant) = value.as_const() {
            check_fit(
                constant,
                Interval {
                    min,
                    ..Interval::LENGTH
                },
                what,
                expr.span,
            )?;
        }
        Ok(value)
    }

    pub(super) fn constant(&mut self, expr: &ast::Expr) -> Lowered<i128> {
        build::require_constant(&self.typed(expr, &ValueType::Int)?)
    }

    pub(super) fn typed(&mut self, expr: &ast::Expr, ty: &ValueType) -> Lowered<Expr> {
        let value = self.expr(expr, Some(ty))?;
        self.coerce(value, ty)
    }

    fn coerce(&self, value: Expr, ty: &ValueType) -> Lowered<Expr> {
        match (ty, &value.ty, value.as_const()) {
            _ if value.ty == *ty => Ok(value),
            // An open enum has values that have no name.
            (ValueType::Enum(id), ValueType::Int, Some(number))
                if self.globals.spec[*id].is_open =>
            {
                let repr = self.globals.spec[*id].repr;
                check_fit(
                    number,
                    repr.bounds(),
                    &format!("`{}`", integer_name(repr)),
                    value.span,
                )?;
                Ok(build::constant(number, ty.clone(), value.span))
            }
            _ => {
                let mut wrong = self.mismatch(&self.globals.describe(ty), &value);
                wrong.hint = conversion(&value.ty, ty).map(str::to_owned);
                Err(wrong.into())
            }
        }
    }

    pub(super) fn mismatch(&self, expected: &str, found: &Expr) -> Diagnostic {
        let ty = self.globals.describe(&found.ty);
        mistake(
            codes::MISMATCH,
            format!("expected {expected}, found {ty}"),
            found.span,
            format!("this is {ty}"),
        )
    }

    /// `expected` gives bare variants and byte strings their enum. The result may have any type.
    pub(super) fn expr(&mut self, expr: &ast::Expr, expected: Option<&ValueType>) -> Lowered<Expr> {
        use ast::ExprKind as K;
        let span = expr.span;
        let enum_id = match expected {
            Some(ValueType::Enum(id)) => Some(*id),
            _ => None,
        };
        match &expr.kind {
            K::Int(value) => Ok(Expr::int(*value, span)),
            K::Bool(value) => Ok(build::constant((*value).into(), ValueType::Bool, span)),
            K::Bytes(bytes) => self.byte_string(bytes, enum_id, span),
            K::Text(text) => Err(
                mistake(codes::MISMATCH, "a string cannot stand here", span, "")
                    .hint(format!(
                        "a string is compared with text; for bytes, write `b{text:?}`"
                    ))
                    .into(),
            ),
            K::Peek(ty) => self.peek(ty, span),
            K::Name(name) => self.name(name, enum_id, span),
            K::Variant(owner, name) => self.qualified_variant(owner, name, span),
            K::Field(..) => self.access(expr),
            K::Index(array, index) => self.index(array, index, span),
            K::Call(name, args) => self.call(name, args, span),
            K::Opaque(index, operands) => self.opaque(*index, operands, expected, span),
            K::Unary(op, operand) => self.unary(*op, operand, span),
            K::Binary(op @ (BinaryOp::Eq | BinaryOp::Ne), left, right) => {
                self.equality(*op, left, right, span)
            }
            K::Binary(op, left, right) => self.operation(*op, left, right, span),
            K::In(value, pattern) => self.membership(value, pattern, span),
            K::If(test, then, otherwise) => {
                self.conditional(test, [then, otherwise], expected, span)
            }
            K::Range { .. } | K::Without(..) => {
                let remark = "only `size_of`, checksums and patterns take one";
                Err(mistake(
                    codes::MISMATCH,
                    "expected a value, found a range",
                    span,
                    remark,
                )
                .into())
            }
        }
    }

    fn opaque(
        &mut self,
        index: usize,
        operands: &[ast::Expr],
        expected: Option<&ValueType>,
        span: Span,
    ) -> Lowered<Expr> {
        let operands = operands.iter().map(|operand| self.expr(operand, None));
        let kind = ExprKind::Opaque(index, operands.collect::<Lowered<_>>()?);
        let value = Expr {
            kind,
            ty: ValueType::Int,
            bounds: Interval::ALL,
            span,
        };
        match expected {
            Some(ValueType::Bool) => build::binary(BinaryOp::Ne, value, Expr::int(0, span), span),
            _ => Ok(value),
        }
    }

    fn byte_string(&self, bytes: &[u8], enum_id: Option<EnumId>, span: Span) -> Lowered<Expr> {
        let Some(id) = enum_id.filter(|&id| self.globals.spec[id].is_byte_string) else {
            return Err(
                mistake(codes::MISMATCH, "a byte string cannot stand here", span, "")
                    .hint("a byte string is a magic, or is compared with bytes or an enum of bytes")
                    .into(),
            );
        };
        let item = &self.globals.spec[id];
        let value = big_endian(bytes, item.repr.bytes.into(), span)?;
        if !item.is_open && !item.variants.iter().any(|variant| variant.value == value) {
            let message = format!("`{}` has no variant with these bytes", item.name.text);
            return Err(mistake(codes::UNKNOWN_MEMBER, message, span, "").into());
        }
        Ok(build::constant(value, ValueType::Enum(id), span))
    }

    fn qualified_variant(&self, owner: &Name, name: &Name, span: Span) -> Lowered<Expr> {
        let Some(Item::Enum(id)) = self.globals.item(&owner.text)? else {
            let message = format!("there is no enum called `{}`", owner.text);
            let enums = self
                .globals
                .spec
                .enums
                .iter()
                .map(|item| item.name.text.as_str());
            return Err(suggest(
                mistake(codes::UNKNOWN_TYPE, message, owner.span, ""),
                &owner.text,
                enums,
            )
            .into());
        };
        self.variant(id, &name.text, span).ok_or_else(|| {
            let item = &self.globals.spec[id];
            let message = format!("`{}` has no variant `{}`", owner.text, name.text);
            let unknown = mistake(codes::UNKNOWN_MEMBER, message, name.span, "unknown variant")
                .label(item.name.span, "declared here");
            suggest(
                unknown,
                &name.text,
                item.variants
                    .iter()
                    .map(|variant| variant.name.text.as_str()),
            )
            .into()
        })
    }

    pub(super) fn variant(&self, id: EnumId, name: &str, span: Span) -> Option<Expr> {
        let value = *self.globals.variants.get(&(id, name))?;
        Some(build::constant(value, ValueType::Enum(id), span))
    }

    pub(super) fn element_type(&self, array: &Expr) -> Lowered<ValueType> {
        match &array.ty {
            ValueType::Bytes => Ok(ValueType::Int),
            ValueType::Array(element) => Ok((**element).clone()),
            _ => Err(self.mismatch("an array", array).into()),
        }
    }

    fn index(&mut self, array: &ast::Expr, index: &ast::Expr, span: Span) -> Lowered<Expr> {
        let array = self.expr(array, None)?;
        let ty = self.element_type(&array)?;
        let index = self.typed(index, &ValueType::Int)?;
        if array.peeked().is_some() {
            build::require_constant(&index)?;
        }
        if let Some(position) = index.as_const() {
            let count = self
                .facts_of(&array)
                .byte_count
                .filter(|&count| count > 0 && array.ty == ValueType::Bytes);
            let positions = count.map_or(Interval::LENGTH, |count| Interval::new(0, count - 1));
            check_fit(position, positions, "an index of this array", index.span)?;
        }
        let bounds = array.bounds;
        Ok(Expr {
            kind: ExprKind::Index(Box::new(array), Box::new(index)),
            ty,
            bounds,
            span,
        })
    }

    fn unary(&mut self, op: UnaryOp, operand: &ast::Expr, span: Span) -> Lowered<Expr> {
        let minuend = match op {
            UnaryOp::Not => return Ok(build::not(span, self.typed(operand, &ValueType::Bool)?)),
            UnaryOp::Negate => 0,
            UnaryOp::Complement => -1,
        };
        build::binary(
            BinaryOp::Sub,
            Expr::int(minuend, span),
            self.typed(operand, &ValueType::Int)?,
            span,
        )
    }

    pub(super) fn operation(
        &mut self,
        op: BinaryOp,
        left: &ast::Expr,
        right: &ast::Expr,
        span: Span,
    ) -> Lowered<Expr> {
        let ty = if matches!(op, BinaryOp::And | BinaryOp::Or) {
            ValueType::Bool
        } else {
            ValueType::Int
        };
        build::binary(op, self.typed(left, &ty)?, self.typed(right, &ty)?, span)
    }

    /// Whether only the other side of a comparison can give this its type.
    fn needs_context(&self, expr: &ast::Expr) -> bool {
        match &expr.kind {
            ast::ExprKind::Bytes(_)
            | ast::ExprKind::Int(_)
            | ast::ExprKind::Text(_)
            | ast::ExprKind::Opaque(..) => true,
            ast::ExprKind::Name(name) => {
                self.binding(name).is_none() && !self.globals.names.contains_key(name.as_str())
            }
            _ => false,
        }
    }

    fn equality(
        &mut self,
        op: BinaryOp,
        left: &ast::Expr,
        right: &ast::Expr,
        span: Span,
    ) -> Lowered<Expr> {
        let is_swapped = self.needs_context(left) && !self.needs_context(right);
        let (known, other) = if is_swapped {
            (right, left)
        } else {
            (left, right)
        };
        let subject = self.subject(known)?;
        if subject.string().is_some() && !self.needs_context(other) {
            let other = self.subject(other)?;
            return self.compare_strings(op, subject, other, span);
        }
        if super::strings::is_string(&subject.value) {
            let (which, _) =
                self.which(subject.value, [std::slice::from_ref(other)].into_iter())?;
            return build::binary(op, which, Expr::int(0, span), span);
        }
        let other = self.comparand(other, &subject)?;
        let is_plain = matches!(
            subject.value.kind,
            ExprKind::Var(_) | ExprKind::Field(..) | ExprKind::BitRun(..)
        );
        if let Some(value) = other
            .as_const()
            .filter(|_| is_plain && self.is_read_from_data(&subject.value))
        {
            check_fit(
                value,
                subject.value.bounds,
                "what it is compared with",
                other.span,
            )?;
        }
        build::binary(op, subject.value, other, span)
    }

    /// Whether its bounds are those of a type, as opposed to ones that hold for some arguments only.
    fn is_read_from_data(&self, value: &Expr) -> bool {
        value
            .as_var()
            .is_none_or(|var| matches!(self.body.ir[var].kind, crate::ir::VarKind::Field(_)))
    }

    fn membership(
        &mut self,
        value: &ast::Expr,
        pattern: &ast::Pattern,
        span: Span,
    ) -> Lowered<Expr> {
        let subject = self.subject(value)?;
        let (value, mut sets) = self.patterns(&[pattern], subject)?;
        Ok(build::is_in(value, sets.pop().unwrap_or_default(), span))
    }

    fn conditional(
        &mut self,
        test: &ast::Expr,
        [then, otherwise]: [&ast::Expr; 2],
        expected: Option<&ValueType>,
        span: Span,
    ) -> Lowered<Expr> {
        let test = self.typed(test, &ValueType::Bool)?;
        let then = self.expr(then, expected)?;
        if !build::is_scalar(&then.ty) {
            return Err(self
                .mismatch("an integer, an enum or a `bool`", &then)
                .into());
        }
        let otherwise = self.typed(otherwise, &then.ty)?;
        Ok(build::choose(test, then, otherwise, span))
    }
}

/// How to get a value of one type from one of another.
fn conversion(from: &ValueType, to: &ValueType) -> Option<&'static str> {
    use ValueType::{Array, Bits, Bool, Bytes, Enum, Int, Text};
    Some(match (from, to) {
        (Int, Bool) => "compare it with `!= 0` or `==`",
        (Int, Enum(_)) => "name a variant, or take the enum's number with `int(...)`",
        (Bool | Enum(_) | Bits(_), Int) => "`int(...)` gives its number",
        (Bytes | Array(_) | Text, Int) => {
            "`len(...)` gives its length, and `size_of(...)` the bytes that it takes"
        }
        _ => return None,
    })
}
