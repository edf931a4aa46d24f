//! Fields and their clauses.

use super::body::{Lowerer, Stage};
use super::build;
use super::checksum::unwrap_wrapping;
use super::failure::{Failure, Lowered, mistake};
use super::literals::{byte_count, check_fit, magic_of};
use super::scalar::{Named, integer_name};
use super::shape::order_of;
use super::types::Context;
use crate::ast::{self, ExprKind, TypeKind};
use crate::codes;
use crate::ir::{
    Base, BinaryOp, Expr, Field, Int, Interval, MemberKind, Number, NumberEncoding, Placement,
    Role, Scalar, Type, ValueType, VarId,
};
use crate::source::Span;

/// Rejects every clause of `what` but those that start with one of the `allowed` words.
pub(super) fn allow_clauses(clauses: &ast::Clauses, what: &str, allowed: &[&str]) -> Lowered<()> {
    let span = |expr: &Option<ast::Expr>| expr.as_ref().map(|expr| expr.span);
    let all = [
        ("endian", clauses.endian.map(|endian| endian.1)),
        ("at", clauses.at.as_ref().map(|at| at.span)),
        ("from end", clauses.from_end),
        ("=", span(&clauses.value)),
        ("selects endian", clauses.selects_endian),
        ("stored", clauses.stored),
        ("derived", clauses.derived),
        (
            "carry",
            clauses.carries.first().map(|carry| carry.name.span),
        ),
        ("advisory", clauses.advisory),
        ("points", clauses.points.as_ref().map(|points| points.span)),
        ("mirrors", span(&clauses.mirrors)),
        (
            "movable",
            clauses.movable.as_ref().map(|clause| clause.span),
        ),
        ("if", span(&clauses.condition)),
        ("else", span(&clauses.default)),
        ("where", clauses.check.as_ref().map(|check| check.test.span)),
    ];
    match all
        .into_iter()
        .find(|(word, span)| span.is_some() && !allowed.contains(word))
    {
        Some((word, Some(span))) => Err(mistake(
            codes::MISPLACED_CLAUSE,
            format!("{what} cannot have `{word}`"),
            span,
            "remove this clause",
        )
        .into()),
        _ => Ok(()),
    }
}

impl<'a> Lowerer<'a> {
    /// Lowers all but the field's `= value`.
    pub(super) fn field(&mut self, field: &'a ast::Field, var: VarId) -> Lowered<Field> {
        let clauses = &field.clauses;
        let slot = &self.shape.slots[self.member.0];
        let is_pinned = slot.at().is_some_and(|at| at.is_pinned);
        if slot.is_elsewhere() {
            let allowed = [
                "stored", "endian", "at", "advisory", "if", "else", "where", "carry", "movable",
            ];
            allow_clauses(
                clauses,
                "a pinned or pooled field",
                &allowed[usize::from(!is_pinned)..],
            )?;
        }
        if is_pinned && clauses.advisory.is_some() {
            let allowed = ["endian", "at", "advisory", "if", "carry", "movable"];
            allow_clauses(clauses, "an advisory pinned field", &allowed)?;
        }
        if clauses.from_end.is_some() {
            allow_clauses(
                clauses,
                "a trailer",
                &[
                    "endian",
                    "from end",
                    "=",
                    "selects endian",
                    "stored",
                    "derived",
                    "carry",
                    "advisory",
                    "where",
                ],
            )?;
        }
        if clauses.selects_endian.is_some() {
            let allowed = [
                "at",
                "from end",
                "=",
                "selects endian",
                "if",
                "else",
                "where",
            ];
            allow_clauses(clauses, "a field that selects the byte order", &allowed)?;
        }
        if let Some((span, value)) = clauses.stored.zip(clauses.value.as_ref()) {
            let message = "a field with `=` cannot be `stored`";
            return Err(mistake(codes::MISPLACED_CLAUSE, message, span, "")
                .label(value.span, "the writer computes this")
                .hint("to keep the field and check it, use `where` or `assert` in place of `=`")
                .into());
        }
        let placement = clauses
            .at
            .as_ref()
            .map_or(Ok(Placement::Next), |at| self.placement(at))?;

        self.stage = Stage::Inside;
        self.expect_carries(field)?;
        let (ty, role) = match magic_of(field) {
            Some((bytes, span)) => (self.magic(field, bytes, span)?, Role::Magic(bytes.to_vec())),
            None => (self.ty(&field.ty, Context::FIELD)?, Role::Stored),
        };
        let has_unread_arm = matches!(ty.content(), Type::Match(choice) if choice.arms.iter().any(|arm| arm.is_unread));
        if let Some(span) = clauses.advisory
            && !has_unread_arm
            && !is_pinned
            && !clauses
                .value
                .as_ref()
                .is_some_and(|value| self.globals.is_checksum(value))
        {
            let message = "this field cannot be `advisory`";
            let remark = "only a checksum can be, or in a spec a part with a size";
            return Err(mistake(codes::MISPLACED_CLAUSE, message, span, remark).into());
        }
        if let Some(facts) = self.body.facts[var.0].map(|facts| self.refine(facts, &ty)) {
            self.body.facts[var.0] = Some(facts);
            self.body.ir[var].values = self.globals.values_of(&self.body.ir[var].ty, facts.bounds);
        }
        self.note_arguments(var, &ty);
        let default = clauses
            .default
            .as_ref()
            .map(|value| self.default(value, var, &ty))
            .transpose()?;

        let pointer = clauses
            .points
            .as_ref()
            .map(|points| self.pointer(points, &ty, clauses))
            .transpose()?;
        if ty.as_code().is_some_and(crate::ir::NumberCode::is_anchor) {
            allow_clauses(clauses, "an anchor", &["if"])?;
        }
        self.stage = Stage::After;
        let order = clauses
            .endian
            .map_or(slot.order, |(endian, _)| order_of(endian));
        let is_skip =
            field.name.text == "_" && clauses.value.is_none() && matches!(role, Role::Stored);
        if is_skip {
            allow_clauses(clauses, "a skip", &["if"])?;
        }
        if ty
            .as_number()
            .is_some_and(|number| number.joined().is_some())
        {
            allow_clauses(clauses, "a `join`", &["=", "where"])?;
        }
        let lowered = Field {
            reliance: if is_pinned && clauses.stored.is_some() {
                crate::ir::Reliance::Stored
            } else {
                crate::ir::Reliance::None
            },
            lent_ranges: std::mem::take(&mut self.lent_ranges),
            bit_order: slot.bit_order.unwrap_or(order),
            coded_size: self.coded_size(&ty),
            default,
            role: if is_skip { Role::SKIPPED } else { role },
            check: clauses
                .check
                .as_ref()
                .map(|check| self.check(check))
                .transpose()?,
            placement,
            selects_order: clauses.selects_endian.is_some(),
            is_declared_stored: clauses.stored.is_some(),
            pointer,
            is_advisory: clauses.advisory.is_some(),
            ..Field::new(var, ty, order)
        };
        self.check_range_argument(&lowered)?;
        Ok(lowered)
    }

    /// Lowers the field's `= value`.
    pub(super) fn finish_field(&mut self, ast: &ast::Field) -> Lowered<()> {
        let mut field = self.body.ir[self.member]
            .as_field()
            .ok_or(Failure::Consequence)?
            .clone();
        self.stage = Stage::End;
        if let (Some(value), Role::Stored) = (&ast.clauses.value, &field.role) {
            field.role = match self.globals.is_checksum(value) {
                true => Role::Checksum(self.checksum(value, &field.ty, ast.ty.span)?),
                false => self.definition(value, &field, ast.ty.span)?,
            };
            if ast.name.text == "_" && !matches!(field.role, Role::Constant(_)) {
                let remark = "only a constant integer or enum can be unnamed";
                return Err(mistake(
                    codes::NOT_CONSTANT,
                    "this field needs a name",
                    value.span,
                    remark,
                )
                .into());
            }
        }
        if let Some(other) = &ast.clauses.mirrors {
            field.mirror = Some(self.mirror(&field, other, &ast.clauses)?);
        }
        if let Some(clause) = &ast.clauses.movable {
            field.movable = Some(self.movable(&field, clause)?);
        }
        self.split(ast, &mut field)?;
        if let Some(span) = ast.clauses.selects_endian {
            self.check_selector(&field, ast.clauses.condition.is_some(), span)?;
        }
        self.body.ir[self.member].kind = MemberKind::Field(Box::new(field));
        Ok(())
    }

    fn magic(&mut self, field: &'a ast::Field, bytes: &[u8], span: Span) -> Lowered<Type> {
        if self.shape.slots[self.member.0].is_elsewhere() {
            return Err(mistake(
                codes::MISPLACED_CLAUSE,
                "a magic cannot be pinned or pooled",
                span,
                "",
            )
            .into());
        }
        if bytes.is_empty() {
            return Err(mistake(
                codes::BAD_LITERAL,
                "a magic needs at least one byte",
                span,
                "",
            )
            .into());
        }
        let length = bytes.len() as i128;
        match byte_count(&field.ty) {
            Some(count) => {
                let count = self.constant(count)?;
                if count != length {
                    let message = format!("expected {count} bytes, found {length}");
                    return Err(mistake(
                        codes::MISMATCH,
                        message,
                        span,
                        "this has the wrong length",
                    )
                    .into());
                }
            }
            None => allow_clauses(
                &field.clauses,
                "a magic",
                &[
                    "endian",
                    "at",
                    "from end",
                    "selects endian",
                    "if",
                    "else",
                    "where",
                ],
            )?,
        }
        Ok(self.bytes(Some(Expr::int(length, span)), Context::FIELD))
    }

    fn placement(&mut self, at: &ast::At) -> Lowered<Placement> {
        let offset = self.at_least(&at.offset, 0, "an offset")?;
        Ok(match (self.base(at)?, &at.place) {
            (Some(base), _) if at.is_pinned => Placement::Pinned { offset, base },
            (Some(base), _) => Placement::At {
                offset: self.add_extent(offset, true),
                base,
            },
            (None, Some(place)) if !at.is_pinned => {
                let pool = self
                    .typed(place, &ValueType::Pool)?
                    .as_var()
                    .ok_or(Failure::Consequence)?;
                Placement::Pooled {
                    offset: self.add_extent(offset, true),
                    pool,
                }
            }
            (None, _) => {
                let remark = "`pinned` counts from the struct or from `file`";
                return Err(mistake(
                    codes::BAD_POOL,
                    "a field in a pool cannot be pinned",
                    at.span,
                    remark,
                )
                .into());
            }
        })
    }

    /// What an offset counts from, unless that is a pool.
    pub(super) fn base(&self, at: &ast::At) -> Lowered<Option<Base>> {
        match &at.place {
            None => self
                .require_own_start("offset", at.span)
                .map(|()| Some(Base::Struct)),
            Some(place) => Ok((place.as_name() == Some("file")).then_some(Base::File)),
        }
    }

    /// The integer that holds a value of this type, if it is an integer, an enum or a `bits`.
    fn repr(&self, ty: &Type) -> Option<Int> {
        match ty
            .decoded()
            .as_integer()
            .filter(|number| !number.is_padding())?
            .value
        {
            Scalar::Int(int) => Some(int),
            Scalar::Enum(id) => Some(self.globals.spec[id].repr),
            Scalar::Bits(id) => Some(self.globals.spec[id].repr),
            Scalar::F32 | Scalar::F64 | Scalar::Bool => None,
        }
    }

    fn check_holds(&self, ty: &Type, value: i128, span: Span) -> Lowered<()> {
        let own = ty
            .as_integer()
            .filter(|number| !number.is_word() && number.code().is_none());
        match self.repr(ty) {
            _ if own.is_some() => own.map_or(Ok(()), |number| {
                check_fit(
                    value,
                    self.globals.number_value(number).1,
                    "this field",
                    span,
                )
            }),
            Some(int) => check_fit(
                value,
                int.bounds(),
                &format!("`{}`", integer_name(int)),
                span,
            ),
            None => Ok(()),
        }
    }

    /// The type of a value that is given to a field in the spec.
    fn given_type(&self, var: VarId, ty: &Type) -> Option<ValueType> {
        match ty.decoded().as_integer()?.value {
            Scalar::Bool | Scalar::Enum(_) => Some(self.body.ir[var].ty.clone()),
            _ => self.repr(ty).map(|_| ValueType::Int),
        }
    }

    fn default(&mut self, value: &ast::Expr, var: VarId, ty: &Type) -> Lowered<i128> {
        let expected = self.given_type(var, ty).ok_or_else(|| {
            let remark = "only an integer, an enum, a `bits` or a `bool` has a default";
            mistake(
                codes::MISPLACED_CLAUSE,
                "this field cannot have `else`",
                value.span,
                remark,
            )
            .hint("without `else`, the field is optional")
        })?;
        let default = build::require_constant(&self.typed(value, &expected)?)?;
        self.check_holds(ty, default, value.span)?;
        Ok(default)
    }

    fn definition(&mut self, value: &ast::Expr, field: &Field, type_span: Span) -> Lowered<Role> {
        let expected = self.given_type(field.var, &field.ty);
        let expected = expected.filter(|_| !matches!(self.body.ir[field.var].ty, ValueType::Bits(_))).ok_or_else(|| {
            mistake(codes::MISPLACED_CLAUSE, "this field cannot have `=`", value.span, "")
                .label(type_span, "not an integer, an enum or a `bool`")
                .hint("constant bytes are written `name: b\"...\"`; use `where` to check anything else")
        })?;
        let value = match unwrap_wrapping(value) {
            Some(inner) => {
                let inner = self.whole(inner, &ValueType::Int)?;
                wrap(inner, &field.ty, value.span)?
            }
            None => self.whole(value, &expected)?,
        };
        let Some(constant) = value.as_const() else {
            return Ok(Role::Computed(value));
        };
        self.check_holds(&field.ty, constant, value.span)?;
        // With a name, a varint or a masked number is bound once, for the expressions that use it.
        let is_unnamed = self.body.ir[field.var].name.text == "_";
        let can_be_constant = |number: &&Number| {
            number.width().is_none()
                && number.joined().is_none()
                && (is_unnamed || number.code().is_none() && !field.ty.has_via())
        };
        Ok(
            match field
                .ty
                .decoded()
                .as_integer()
                .filter(can_be_constant)
                .map(|number| number.value)
            {
                Some(Scalar::Int(_) | Scalar::Enum(_)) => Role::Constant(constant),
                _ => Role::Computed(value),
            },
        )
    }

    /// The size of `_: Type`.
    pub(super) fn skip(&mut self, field: &ast::Field) -> Lowered<Expr> {
        allow_clauses(&field.clauses, "a skip", &["if"])?;
        self.skipped_size(&field.ty)
    }

    pub(super) fn skipped_size(&mut self, ty: &ast::Type) -> Lowered<Expr> {
        let is_count = |arg: &ast::Expr| !matches!(arg.kind, ExprKind::Range { .. });
        match &ty.kind {
            TypeKind::Named(name, args) => match (
                self.globals.named_type(&name.text, name.span)?,
                args.as_slice(),
            ) {
                (Named::Zeros | Named::DynamicInt { .. }, [size]) if is_count(size) => {
                    return self.at_least(size, 0, "a size");
                }
                (Named::Scalar(scalar), []) => {
                    return Ok(Expr::int(
                        self.globals.spec.scalar_size(scalar) as i128,
                        ty.span,
                    ));
                }
                _ => {}
            },
            TypeKind::Array(element, repeat) => {
                if let ast::Repeat::Count(count) = &**repeat {
                    let (size, count) = (
                        self.skipped_size(element)?,
                        self.at_least(count, 0, "a count")?,
                    );
                    return if size.as_const() == Some(1) {
                        Ok(count)
                    } else {
                        build::binary(BinaryOp::Mul, count, size, ty.span)
                    };
                }
            }
            _ => {}
        }
        Err(mistake(
            codes::MISPLACED_TYPE,
            "this cannot be skipped",
            ty.span,
            "a writer would not know how many zeros to put here",
        )
        .hint("give the field a name, or skip a known size with `_: zeros(size)`")
        .into())
    }
}

/// `value` modulo the range of `ty`.
fn wrap(value: Expr, ty: &Type, span: Span) -> Lowered<Expr> {
    let has_all_values = |number: &&Number| {
        matches!(
            number.encoding,
            NumberEncoding::Fixed | NumberEncoding::Bits { .. } | NumberEncoding::Code(_)
        )
    };
    let Interval { min, max } = match ty
        .as_number()
        .filter(has_all_values)
        .and_then(Number::bounds)
    {
        Some(bounds) if bounds.max <= u64::MAX.into() => bounds,
        _ => {
            let remark = "the field must be an integer with a fixed range of up to 64 bits";
            return Err(mistake(
                codes::MISMATCH,
                "`wrapping` has no range to wrap to",
                span,
                remark,
            )
            .into());
        }
    };
    let apply = |op, left, right| build::binary(op, left, Expr::int(right, span), span);
    if min == 0 {
        return apply(BinaryOp::BitAnd, value, max);
    }
    let from_zero = apply(
        BinaryOp::BitAnd,
        apply(BinaryOp::Add, value, -min)?,
        max - min,
    )?;
    apply(BinaryOp::Sub, from_zero, -min)
}
