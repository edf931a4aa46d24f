//! Expressing a struct's variables from outside it, where only its stored fields exist.

use super::build;
use super::failure::{Failure, Lowered, mistake};
use super::globals::Globals;
use super::partial::Body;
use crate::ast::{MAX_DEPTH, Name};
use crate::codes;
use crate::ir::{
    BinaryOp, Expr, ExprKind, ExtentId, ExtentUsage, Field, Fold, Member, MemberId, MemberKind,
    Placement, Role, Source, Type, ValueType, VarId, VarKind,
};
use crate::source::Span;

/// How many definitions one access may look through.
pub(super) const MAX_DEFINITIONS: usize = 256;

const KEEP_IT: &str = "keep it in the value with `stored`, or `inline` the struct";

/// One struct's value, seen from outside.
pub(super) struct Outside<'a> {
    pub(super) globals: &'a Globals<'a>,
    pub(super) body: &'a Body,
    /// The struct's value, unless the expression is for a method of that value.
    pub(super) owner: Option<&'a Expr>,
    /// What it was given for its parameters, if that is known.
    pub(super) arguments: &'a [Expr],
    /// The number of bytes that it takes, if that is known.
    pub(super) size: Option<&'a Expr>,
    /// The name after the dot.
    pub(super) name: &'a Name,
    pub(super) span: Span,
    pub(super) budget: usize,
    /// The depth of the definitions that are being copied, added up.
    pub(super) depth: usize,
    /// No `Item` in the owner or the arguments has this number or a greater one.
    pub(super) level: usize,
}

fn takes_room(field: &Field) -> bool {
    matches!(field.placement, Placement::Next | Placement::At { .. })
}

/// A view finds the length of these without going through them.
fn is_pooled_bytes(field: &Field) -> bool {
    matches!(
        (&field.placement, &field.ty),
        (Placement::Pooled { .. }, Type::Bytes { .. })
    )
}

impl Outside<'_> {
    fn refuse(&self, var: VarId, reason: &str) -> Failure {
        self.refuse_with(
            var,
            reason,
            "test a field that is always stored, or `inline` the struct",
        )
    }

    fn refuse_with(&self, var: VarId, reason: &str, hint: &str) -> Failure {
        let culprit = &self.body.ir[var].name;
        let message = format!("`{}` cannot be used here", self.name.text);
        mistake(
            codes::UNAVAILABLE,
            message,
            self.name.span,
            "this cannot be known from outside its struct",
        )
        .label(culprit.span, format!("`{}` {reason}", culprit.text))
        .hint(hint)
        .into()
    }

    pub(super) fn value(&mut self, var: VarId) -> Lowered<Expr> {
        let ir = &self.body.ir;
        let member = match ir[var].kind {
            VarKind::Field(member) | VarKind::Let(member) => &ir[member],
            VarKind::Param { .. } if self.owner.is_none() => return self.stored(var),
            VarKind::Param { .. } => {
                let mut given = ir.params.iter().zip(self.arguments);
                let argument = given
                    .find(|given| *given.0 == var)
                    .map(|given| given.1.clone());
                return argument.ok_or_else(|| self.refuse(var, "is not part of the value"));
            }
            _ => return Err(self.refuse(var, "is not part of the value")),
        };
        let field = match &member.kind {
            MemberKind::Field(field) => field,
            MemberKind::Let { value, .. } => return self.copy(var, value, None),
            // In a recursive struct that is not lowered yet. The next round knows better.
            _ if matches!(ir[var].kind, VarKind::Field(_)) => return self.stored(var),
            _ => return Err(self.refuse(var, "is defined in terms of itself")),
        };
        if member.condition.is_some() && field.default.is_none() {
            return Err(self.refuse(var, "may be absent; give it a default with `else`"));
        }
        let definition = match &field.role {
            _ if field.is_pinned() && !field.is_owned() => {
                return Err(self.refuse_with(var, "is pinned", KEEP_IT));
            }
            _ if matches!(field.placement, Placement::Pooled { .. }) && !is_pooled_bytes(field) => {
                return Err(self.refuse(var, "is pooled"));
            }
            Role::Stored => return self.stored(var),
            Role::Magic(_) => return Err(self.refuse(var, "is a magic")),
            Role::Checksum(_) => return Err(self.refuse(var, "is a checksum")),
            Role::Measured(extents) => return self.measured(var, extents),
            Role::Implied(tag) if matches!(tag.kind, ExprKind::ByArm(..)) => {
                self.copy(var, tag, None)?
            }
            Role::Implied(_) | Role::Collected(_) => {
                return Err(self.refuse(var, "is derived, and only the writer can measure it"));
            }
            Role::Constant(value) => build::constant(*value, ir[var].ty.clone(), self.span),
            Role::Computed(value) => self.copy(var, value, None)?,
        };
        let Some((test, default)) = member.condition.as_ref().zip(field.default) else {
            return Ok(definition);
        };
        let default = build::constant(default, definition.ty.clone(), self.span);
        Ok(build::choose(
            self.copy(var, test, None)?,
            definition,
            default,
            self.span,
        ))
    }

    fn stored(&self, var: VarId) -> Lowered<Expr> {
        let bounds = self.body.facts[var.0].ok_or(Failure::Consequence)?.bounds;
        let kind = match self.owner {
            Some(owner) => ExprKind::Field(Box::new(owner.clone()), var),
            None => ExprKind::Var(var),
        };
        Ok(Expr {
            kind,
            ty: self.body.ir[var].ty.clone(),
            bounds,
            span: self.span,
        })
    }

    fn measured(&mut self, var: VarId, extents: &[ExtentId]) -> Lowered<Expr> {
        let ir = &self.body.ir;
        for &id in extents {
            let member = &ir[ir[id].member];
            if let (ExtentUsage::Derives { inverse, .. }, Some(field), None) =
                (&ir[id].usage, member.as_field(), &member.condition)
                && (takes_room(field) || is_pooled_bytes(field))
            {
                let observed = match field.ty.as_sized() {
                    _ if field.ty.has_length(id) => Some(build::length(
                        ExprKind::Len(Box::new(self.stored(field.var)?)),
                        self.span,
                    )),
                    Some((size, _)) if size == id => self.size_of_field(ir[id].member, field),
                    _ => None,
                };
                if observed.is_some() {
                    return self.copy(var, inverse, observed.as_ref());
                }
            }
        }
        Err(self.refuse_with(
            var,
            "is derived, and only the writer can measure it",
            KEEP_IT,
        ))
    }

    /// Copies the definition of `var`, with `observed` for what the writer observes.
    fn copy(
        &mut self,
        var: impl Into<Option<VarId>>,
        definition: &Expr,
        observed: Option<&Expr>,
    ) -> Lowered<Expr> {
        let var = var.into();
        let depth = build::measure(definition).1 + 1;
        self.depth += depth;
        if self.budget == 0 || self.depth > MAX_DEPTH {
            return Err(build::too_large(self.span));
        }
        self.budget -= 1;
        let mut definition = definition.clone();
        build::deepen(&mut definition, self.level);
        let copy = build::substitute(&definition, self.span, &mut |part| match part.kind {
            ExprKind::Var(other) => self.value(other).map(Some),
            ExprKind::Observed(_) => Ok(observed.cloned()),
            ExprKind::Position(_) | ExprKind::Origin | ExprKind::Here => Err(var
                .map_or(Failure::Consequence, |var| {
                    self.refuse(var, "depends on where bytes lie")
                })),
            ExprKind::Remaining(_) | ExprKind::Peek(..) => Err(var
                .map_or(Failure::Consequence, |var| {
                    self.refuse(var, "looks ahead; test a field with `if ... else` instead")
                })),
            _ => Ok(None),
        });
        self.depth -= depth;
        copy
    }
}

/// Encoded sizes, as far as they follow from stored fields. Each is the same however a file spells its values.
impl Outside<'_> {
    /// The size of a field that has no condition, from its value or from what the others leave of the struct.
    fn size_of_field(&mut self, id: MemberId, field: &Field) -> Option<Expr> {
        if let Some(size) = self.field_size(field) {
            return Some(size);
        }
        let (members, mut rest) = (
            &self.body.ir.members,
            self.size
                .filter(|_| matches!(field.placement, Placement::Next))?
                .clone(),
        );
        for (_, other) in members
            .iter()
            .enumerate()
            .filter(|&(index, _)| index != id.0)
        {
            let size = self.member_size(other, None)?;
            rest = self.apply(BinaryOp::Sub, rest, size)?;
        }
        Some(Expr {
            bounds: crate::ir::Interval::LENGTH,
            ..rest
        })
    }

    fn apply(&self, op: BinaryOp, left: Expr, right: Expr) -> Option<Expr> {
        match (op, right.as_const()) {
            (BinaryOp::Add | BinaryOp::Sub, Some(0)) => Some(left),
            _ => build::binary(op, left, right, self.span).ok(),
        }
    }

    /// `offset` is where the member starts, if that is known.
    fn member_size(&mut self, member: &Member, offset: Option<&Expr>) -> Option<Expr> {
        let zero = Expr::int(0, self.span);
        let size = match &member.kind {
            MemberKind::Field(field) => match field.placement {
                Placement::Next if member.condition.is_some() => self.size(&field.ty, None)?,
                Placement::Next => self.field_size(field)?,
                Placement::At { .. } => return None,
                Placement::Pooled { .. } | Placement::Pinned { .. } => return Some(zero),
            },
            MemberKind::Skip(size) => self.copied(size)?,
            MemberKind::Align(align) if !align.may_end_early => {
                let to = self.copied(&align.to)?;
                self.apply(
                    BinaryOp::Sub,
                    self.apply(BinaryOp::RoundUp, offset?.clone(), to)?,
                    offset?.clone(),
                )?
            }
            MemberKind::Align(_) | MemberKind::Pool(_) => return None,
            _ => return Some(zero),
        };
        match &member.condition {
            Some(test) => Some(build::choose(self.copied(test)?, size, zero, self.span)),
            None => Some(size),
        }
    }

    fn field_size(&mut self, field: &Field) -> Option<Expr> {
        let value = field
            .is_owned()
            .then(|| self.stored(field.var).ok())
            .flatten();
        self.size(&field.ty, value.as_ref())
    }

    fn copied(&mut self, expr: &Expr) -> Option<Expr> {
        self.copy(None, expr, None).ok()
    }

    fn size(&mut self, ty: &Type, value: Option<&Expr>) -> Option<Expr> {
        let (span, ir) = (self.span, &self.body.ir);
        let len = || Some(build::length(ExprKind::Len(Box::new(value?.clone())), span));
        self.budget = self.budget.checked_sub(1)?;
        match ty {
            Type::Number(number) => match number.width() {
                Some(width) => self.copied(width),
                None => self
                    .globals
                    .spec
                    .bit_size(number)
                    .filter(|bits| bits % 8 == 0)
                    .map(|bits| Expr::int((bits / 8).into(), span)),
            },
            &Type::Bytes {
                inline: Some(count),
                ..
            } => Some(Expr::int(count as i128, span)),
            Type::Bytes { .. } => len(),
            Type::Text(encoding) => len().filter(|_| encoding.is_plain()),
            Type::Region(region) => match &region.source {
                Source::Size(size) if ir[*size].value.as_const().is_some() => {
                    self.copied(&ir[*size].value)
                }
                Source::Size(_) => self.size(&region.inner, value),
                Source::Filler { size, .. } | Source::Room { size, .. } => self.copied(size),
                Source::Terminator(_) => {
                    let text = self.size(&region.inner, value)?;
                    self.apply(BinaryOp::Add, text, Expr::int(1, span))
                }
                Source::Delimiter(_)
                | Source::Entry { .. }
                | Source::Codec { .. }
                | Source::Via { .. } => None,
            },
            Type::Array(array) => {
                let (ValueType::Array(element), level) = (&value?.ty, self.level) else {
                    return None;
                };
                let item = build::item(value?, (**element).clone(), level);
                self.level += 1;
                let each = self.size(&array.element, Some(&item));
                self.level = level;
                match each? {
                    each if each.as_const().is_some() => self.apply(BinaryOp::Mul, len()?, each),
                    each => Some(Expr {
                        bounds: crate::ir::Interval::LENGTH,
                        ..build::over(Fold::Sum, level, value?.clone(), each, span)
                    }),
                }
            }
            Type::Struct { id, args } => {
                let body = Some(&self.globals.bodies[id.0])
                    .filter(|body| body.is_final && !body.has_mistakes && self.depth < MAX_DEPTH)?;
                let arguments: Vec<Expr> = args
                    .iter()
                    .map_while(|&arg| self.copied(&ir[arg].value))
                    .collect();
                let mut inner = Outside {
                    body,
                    owner: Some(value?),
                    arguments: &arguments,
                    size: None,
                    depth: self.depth + 4,
                    ..*self
                };
                let total = body
                    .ir
                    .members
                    .iter()
                    .try_fold(Expr::int(0, span), |total, member| {
                        let size = inner.member_size(member, Some(&total))?;
                        inner
                            .apply(BinaryOp::Add, total, size)
                            .filter(build::is_small)
                    });
                self.budget = inner.budget;
                total
            }
            Type::Match(_) => None,
        }
    }
}
