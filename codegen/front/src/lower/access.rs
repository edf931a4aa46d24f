//! Names in expressions, and the fields of other structs.

use super::body::{Lowerer, Stage};
use super::facts::Facts;
use super::failure::{Failure, Lowered, mistake};
use super::field::magic_of;
use super::globals::Item;
use super::partial::Body;
use super::shape::{Binding, Scope};
use super::{build, flatten};
use crate::ast::{self, MAX_DEPTH, Name};
use crate::codes;
use crate::diagnostic::Diagnostic;
use crate::ir::{
    BitsId, EnumId, Expr, ExprKind, ExtentId, ExtentUsage, Interval, MemberId, MemberKind,
    Placement, Role, StructId, ValueType, VarId, VarKind,
};
use crate::source::Span;
use crate::spelling::suggest;

/// How many definitions one access may look through.
const MAX_DEFINITIONS: usize = 256;

/// What stands before a dot.
enum Owner {
    Value(Expr),
    /// A scope of this struct.
    Inline,
    /// A scope of the struct that is the value.
    Nested(Expr, StructId, usize),
}

fn unavailable(name: &str, span: Span, reason: &str) -> Diagnostic {
    mistake(
        codes::UNAVAILABLE,
        format!("`{name}` cannot be used here"),
        span,
        reason,
    )
}

impl Lowerer<'_> {
    pub(super) fn binding(&self, name: &str) -> Option<Binding> {
        let element = self.elements.iter().rev().find(|element| element.0 == name);
        let member = || Some(self.shape.scopes[self.scope].names.get(name)?.0);
        let local = element
            .map(|element| element.1)
            .or_else(|| self.carried(name));
        local.map(Binding::Var).or_else(member)
    }

    /// What `name` or `inline.name` stands for in this struct, unless the expression is something else.
    pub(super) fn path(&self, expr: &ast::Expr) -> Lowered<Option<Binding>> {
        match &expr.kind {
            ast::ExprKind::Name(name) => Ok(self.binding(name)),
            ast::ExprKind::Field(owner, name) => match self.path(owner)? {
                Some(Binding::Inline(scope)) => {
                    member_of(&self.shape.scopes[scope], name, self.shape.is_incomplete).map(Some)
                }
                _ => Ok(None),
            },
            _ => Ok(None),
        }
    }

    pub(super) fn name(
        &mut self,
        name: &str,
        enum_id: Option<EnumId>,
        span: Span,
    ) -> Lowered<Expr> {
        if let Some(binding) = self.binding(name) {
            return self.bound_value(binding, name, span);
        }
        if let Some(variant) = enum_id.and_then(|id| self.variant(id, name, span)) {
            return Ok(variant);
        }
        match (self.globals.item(name)?, name) {
            (Some(Item::Const(index)), _) => {
                Ok(Expr::int(self.globals.spec.consts[index].value, span))
            }
            (_, "used_size") if self.in_size_assertion => {
                Ok(build::length(ExprKind::UsedSize, span))
            }
            (_, "allocated_size") if self.in_size_assertion => {
                Ok(build::length(ExprKind::AllocatedSize, span))
            }
            _ => Err(self.unknown_name(name, enum_id, span)),
        }
    }

    pub(super) fn unknown_name(&self, name: &str, enum_id: Option<EnumId>, span: Span) -> Failure {
        if self.shape.is_incomplete {
            return Failure::Consequence;
        }
        let spec = &self.globals.spec;
        if self.globals.names.contains_key(name) || super::scalar::integer(name).is_some() {
            return mistake(codes::UNKNOWN_NAME, format!("`{name}` is not a field"), span, "this names a type or a constant")
                .hint("name a field of this struct; a count that comes first is a field of its own, as in `count: u16`")
                .into();
        }
        let unknown = mistake(
            codes::UNKNOWN_NAME,
            format!("unknown name `{name}`"),
            span,
            "not a field, a parameter or a constant",
        );
        let owner = self
            .globals
            .variants
            .keys()
            .filter(|key| key.1 == name)
            .map(|key| key.0)
            .min();
        let hint = match (name, owner) {
            (_, Some(id)) => format!("did you mean `{}::{name}`?", spec[id].name.text),
            ("it", _) => "`it` is the element just read, after `until` or the `then` of a `carry`".to_owned(),
            ("used_size" | "allocated_size", _) => {
                "only an `assert` can name the struct's sizes".to_owned()
            }
            ("unsupported", _) => "`else unsupported` follows `where` or `assert`".to_owned(),
            ("remaining" | "rest" | "eof" | "EOF", _) => {
                "`remaining()` is the number of bytes left, and `[T; ..]` runs to the end of the region"
                    .to_owned()
            }
            ("self" | "this", _) => "name the field alone".to_owned(),
            ("parent" | "_parent" | "_root", _) => {
                "a struct gets what it needs from outside as parameters".to_owned()
            }
            _ => {
                let local = self.shape.scopes[self.scope]
                    .names
                    .keys()
                    .copied()
                    .chain(self.elements.iter().map(|element| element.0.as_str()));
                let variants = enum_id
                    .iter()
                    .flat_map(|&id| &spec[id].variants)
                    .map(|variant| &variant.name);
                let global = variants.chain(spec.consts.iter().map(|constant| &constant.name));
                return suggest(
                    unknown,
                    name,
                    local.chain(global.map(|name| name.text.as_str())),
                )
                .into();
            }
        };
        unknown.hint(hint).into()
    }

    fn bound_value(&mut self, binding: Binding, name: &str, span: Span) -> Lowered<Expr> {
        match binding {
            Binding::Var(var) => self.var(var, span),
            Binding::Alias(member) => {
                let value = self.replacements.get(&member).ok_or(Failure::Consequence)?;
                build::substitute(value, span, &mut |_| Ok(None))
            }
            Binding::Record(index, id) => Ok(flatten::record(index, id, span)),
            Binding::Inline(_) => {
                let inlined = unavailable(name, span, "an inlined struct has no value of its own");
                Err(inlined.hint("name its fields one by one").into())
            }
            Binding::Broken => Err(Failure::Consequence),
        }
    }

    fn var(&mut self, var: VarId, span: Span) -> Lowered<Expr> {
        match self.body.ir[var].kind {
            VarKind::Field(member) => {
                self.require_read(member, Stage::After, &self.body.ir[var].name, span)?;
                self.require_value(member, span)?;
            }
            VarKind::Let(member) => {
                self.require_read(member, Stage::End, &self.body.ir[var].name, span)?;
                if let Some(value) = self.replacements.get(&member) {
                    return Ok(Expr {
                        span,
                        ..value.clone()
                    });
                }
            }
            VarKind::Carried(member) => {
                self.require_read(member, Stage::After, &self.body.ir[var].name, span)?;
            }
            VarKind::Pool(_) => drop(self.pool_uses.entry(var).or_insert((self.member, span))),
            VarKind::Param { .. } | VarKind::Element => {}
        }
        let bounds = self.body.facts[var.0].ok_or(Failure::Consequence)?.bounds;
        Ok(Expr {
            kind: ExprKind::Var(var),
            ty: self.body.ir[var].ty.clone(),
            bounds,
            span,
        })
    }

    /// Rejects a use of `member` before a reader has taken it as far as `stage`.
    pub(super) fn require_read(
        &self,
        member: MemberId,
        stage: Stage,
        name: &Name,
        span: Span,
    ) -> Lowered<()> {
        let is_earlier = self.shape.rank(member) < self.shape.rank(self.member);
        if is_earlier || self.stage == Stage::End || member == self.member && self.stage >= stage {
            return Ok(());
        }
        let message = format!("`{}` is used before it is read", name.text);
        let early = mistake(codes::NOT_READ_YET, message, span, "used here");
        Err(if member == self.member {
            early.label(name.span, "this is the member that it is part of")
        } else if member < self.member {
            early.label(name.span, "this is read after the trailer")
        } else {
            early
                .label(name.span, "declared later")
                .hint("move it up; only `= value` can name later fields")
        }
        .into())
    }

    /// Rejects a use of a field whose value expressions cannot have.
    fn require_value(&self, member: MemberId, span: Span) -> Lowered<()> {
        let is_pinned = |member: MemberId| {
            self.shape.slots[member.0]
                .at()
                .is_some_and(|at| at.is_pinned)
        };
        let Some(field) = self.shape.slots[member.0].field() else {
            return Ok(());
        };
        let reason = if magic_of(field).is_some() {
            "a magic is always the same"
        } else if field
            .clauses
            .value
            .as_ref()
            .is_some_and(|value| self.globals.is_checksum(value))
        {
            "a checksum is computed after everything else"
        } else if is_pinned(member) && !is_pinned(self.member) {
            "only another pinned field can name a pinned one"
        } else {
            return Ok(());
        };
        Err(unavailable(&field.name.text, span, reason)
            .label(field.name.span, "declared here")
            .into())
    }

    pub(super) fn facts_of(&self, value: &Expr) -> Facts {
        let facts = match &value.kind {
            ExprKind::Var(var) => self.body.facts.get(var.0).copied().flatten(),
            ExprKind::Index(array, _) => Some(self.facts_of(array)),
            ExprKind::Peek(_, id) => self.peeked.get(id.0).copied(),
            ExprKind::Field(owner, var) => match owner.ty {
                ValueType::Struct(id) => self.globals.bodies[id.0].facts[var.0],
                _ => None,
            },
            _ => None,
        };
        facts.unwrap_or(Facts::within(value.bounds))
    }

    /// Lowers `owner.name`.
    pub(super) fn access(&mut self, expr: &ast::Expr) -> Lowered<Expr> {
        match (self.owner(expr)?, &expr.kind) {
            (Owner::Value(value), _) => Ok(value),
            (_, ast::ExprKind::Field(_, name)) => {
                self.bound_value(Binding::Inline(0), &name.text, expr.span)
            }
            _ => Err(Failure::Consequence),
        }
    }

    fn owner(&mut self, expr: &ast::Expr) -> Lowered<Owner> {
        let span = expr.span;
        let (owner, name) = match (self.path(expr)?, &expr.kind) {
            (Some(Binding::Inline(_)), _) => return Ok(Owner::Inline),
            (Some(binding), ast::ExprKind::Field(_, name)) => {
                return self
                    .bound_value(binding, &name.text, span)
                    .map(Owner::Value);
            }
            (_, ast::ExprKind::Field(owner, name)) => (self.owner(owner)?, name),
            _ => return self.expr(expr, None).map(Owner::Value),
        };
        match owner {
            Owner::Nested(value, id, scope) => self.nested(value, id, scope, name, span),
            Owner::Value(
                value @ Expr {
                    ty: ValueType::Struct(id),
                    ..
                },
            ) => self.nested(value, id, 0, name, span),
            Owner::Value(
                value @ Expr {
                    ty: ValueType::Bits(id),
                    ..
                },
            ) => self.bit_run(value, id, name, span).map(Owner::Value),
            Owner::Value(value) => {
                let wrong = self.mismatch("a struct or `bits`", &value);
                Err(match name.text.as_str() {
                    "len" | "length" | "size" | "count" => {
                        wrong.hint("`len(...)` gives a length, and `size_of(...)` a size in bytes")
                    }
                    "plain" => wrong.hint("`.plain` stands only inside `len(...)` or a checksum"),
                    _ => wrong,
                }
                .into())
            }
            Owner::Inline => Err(Failure::Consequence),
        }
    }

    /// Lists each `pub let`, with its value over the owned fields if it has one.
    pub(super) fn show(&mut self) {
        for &member in &self.shape.shown {
            let MemberKind::Let { var, .. } = self.body.ir[member].kind else {
                continue;
            };
            let name = &self.body.ir[var].name;
            let mut outside = Outside {
                body: &self.body,
                owner: None,
                arguments: &[],
                name,
                span: name.span,
                budget: MAX_DEFINITIONS,
                depth: 0,
            };
            let from_value = outside.value(var).ok();
            self.body.ir.shown.push(crate::ir::Shown {
                member,
                var,
                from_value,
            });
        }
    }

    fn bit_run(&self, value: Expr, id: BitsId, name: &Name, span: Span) -> Lowered<Expr> {
        let bits = &self.globals.spec[id];
        let Some(index) = bits.runs.iter().position(|run| run.name.text == name.text) else {
            let message = format!("`{}` has no run `{}`", bits.name.text, name.text);
            let runs = bits.runs.iter().map(|run| run.name.text.as_str());
            return Err(suggest(
                mistake(codes::UNKNOWN_MEMBER, message, name.span, "unknown run"),
                &name.text,
                runs,
            )
            .into());
        };
        let run = &bits.runs[index];
        let min = if run.is_signed {
            -(1 << (run.width - 1))
        } else {
            0
        };
        let bounds = Interval::new(min, min + (1 << run.width) - 1);
        let ty = match run.of_enum {
            Some(id) => ValueType::Enum(id),
            None if bounds == Interval::BOOL => ValueType::Bool,
            None => ValueType::Int,
        };
        Ok(Expr {
            kind: ExprKind::BitRun(Box::new(value), index),
            ty,
            bounds,
            span,
        })
    }

    fn nested(
        &self,
        value: Expr,
        id: StructId,
        scope: usize,
        name: &Name,
        span: Span,
    ) -> Lowered<Owner> {
        let shape = &self.globals.shapes[id.0];
        let body = &self.globals.bodies[id.0];
        match member_of(&shape.scopes[scope], name, shape.is_incomplete)? {
            Binding::Inline(inner) => Ok(Owner::Nested(value, id, inner)),
            _ if body.is_final && body.has_mistakes => Err(Failure::Consequence),
            Binding::Var(var) => {
                let holder = match &value.kind {
                    ExprKind::Index(array, _) => array.as_var(),
                    _ => value.as_var(),
                };
                let arguments = holder.and_then(|holder| self.arguments_of.get(&holder));
                let mut outside = Outside {
                    body,
                    owner: Some(&value),
                    arguments: arguments.map_or(&[], Vec::as_slice),
                    name,
                    span,
                    budget: MAX_DEFINITIONS,
                    depth: 0,
                };
                outside.value(var).map(Owner::Value)
            }
            Binding::Broken => Err(Failure::Consequence),
            _ => Err(unavailable(
                &name.text,
                name.span,
                "a parameter is not part of the value",
            )
            .into()),
        }
    }
}

fn member_of(scope: &Scope, name: &Name, is_incomplete: bool) -> Lowered<Binding> {
    match scope.names.get(name.text.as_str()) {
        Some(&(binding, _)) => Ok(binding),
        None if is_incomplete => Err(Failure::Consequence),
        None => {
            let message = format!("this struct has no field `{}`", name.text);
            let unknown = mistake(codes::UNKNOWN_MEMBER, message, name.span, "unknown field");
            Err(suggest(unknown, &name.text, scope.names.keys().copied()).into())
        }
    }
}

/// Expresses a struct's variables from outside it, where only its stored fields exist.
struct Outside<'a> {
    body: &'a Body,
    /// The struct's value, unless the expression is for a method of that value.
    owner: Option<&'a Expr>,
    /// What it was given for its parameters, if that is known.
    arguments: &'a [Expr],
    /// The name after the dot.
    name: &'a Name,
    span: Span,
    budget: usize,
    /// The depth of the definitions that are being copied, added up.
    depth: usize,
}

impl Outside<'_> {
    fn refuse(&self, var: VarId, reason: &str) -> Failure {
        let culprit = &self.body.ir[var].name;
        unavailable(
            &self.name.text,
            self.name.span,
            "this cannot be known from outside its struct",
        )
        .label(culprit.span, format!("`{}` {reason}", culprit.text))
        .hint("test a field that is always stored, or `inline` the struct")
        .into()
    }

    fn value(&mut self, var: VarId) -> Lowered<Expr> {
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
            _ if !matches!(field.placement, Placement::Next | Placement::At { .. }) => {
                return Err(self.refuse(var, "is pinned or pooled"));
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
                && field.ty.has_length(id)
                && matches!(field.placement, Placement::Next | Placement::At { .. })
            {
                let length =
                    build::length(ExprKind::Len(Box::new(self.stored(field.var)?)), self.span);
                return self.copy(var, inverse, Some(&length));
            }
        }
        Err(self.refuse(var, "is derived, and only the writer can measure it"))
    }

    /// Copies the definition of `var`, with `observed` for what the writer observes.
    fn copy(&mut self, var: VarId, definition: &Expr, observed: Option<&Expr>) -> Lowered<Expr> {
        let depth = build::measure(definition).1 + 1;
        self.depth += depth;
        if self.budget == 0 || self.depth > MAX_DEPTH {
            return Err(build::too_large(self.span));
        }
        self.budget -= 1;
        let copy = build::substitute(definition, self.span, &mut |part| match part.kind {
            ExprKind::Var(other) => self.value(other).map(Some),
            ExprKind::Observed(_) => Ok(observed.cloned()),
            ExprKind::Position(_) | ExprKind::Origin => {
                Err(self.refuse(var, "depends on where bytes lie"))
            }
            ExprKind::Remaining(_) | ExprKind::Peek(..) => {
                Err(self.refuse(var, "looks ahead; test a field with `if ... else` instead"))
            }
            _ => Ok(None),
        });
        self.depth -= depth;
        copy
    }
}
