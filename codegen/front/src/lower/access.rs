//! Names in expressions, and the fields of other structs.

use super::body::{Lowerer, Stage};
use super::facts::Facts;
use super::failure::{Failure, Lowered, mistake};
use super::globals::Item;
use super::literals::magic_of;
use super::outside::{MAX_DEFINITIONS, Outside};
use super::shape::{Binding, Scope};
use super::{build, flatten};
use crate::ast::{self, Name};
use crate::codes;
use crate::diagnostic::Diagnostic;
use crate::ir::{
    BitsId, EnumId, Expr, ExprKind, Interval, MemberId, MemberKind, StructId, ValueType, VarId,
    VarKind,
};
use crate::source::Span;
use crate::spelling::suggest;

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
        if let Some(level) = self.items.iter().rposition(|item| item.name == name) {
            return Some(Binding::Item(level));
        }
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
            Binding::Item(level) => Ok(Expr {
                span,
                ..self.items[level].value.clone()
            }),
            Binding::Range(..) => Err(unavailable(name, span, "a range has no value")
                .hint("give it to a checksum, or pass it on")
                .into()),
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
        } else if field.clauses.advisory.is_some()
            && (field.clauses.at.as_ref()).is_some_and(|at| at.is_pinned)
        {
            "an advisory pinned field may not read"
        } else if field.ty.as_name() == Some("anchor") && !self.globals.names.contains_key("anchor")
        {
            "an anchor is a name; `position(file)` gives a position"
        } else if field.clauses.points.is_some()
            && !matches!(field.ty.content().kind, ast::TypeKind::Array(..))
        {
            "an offset that `points` has no number until all is written"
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
            ExprKind::Item(level) => self.items.get(*level).map(|item| item.facts),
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
                globals: self.globals,
                size: None,
                level: 0,
                body: &self.body,
                owner: None,
                arguments: &[],
                name,
                span: name.span,
                budget: MAX_DEFINITIONS,
                depth: 0,
            };
            let is_own = |value: &Expr| {
                value
                    .vars()
                    .iter()
                    .all(|&var| self.body.ir.lent_params().all(|param| param != var))
            };
            let from_value = outside.value(var).ok().filter(is_own);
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
        &mut self,
        value: Expr,
        id: StructId,
        scope: usize,
        name: &Name,
        span: Span,
    ) -> Lowered<Owner> {
        let globals = self.globals;
        let (shape, body) = (&globals.shapes[id.0], &globals.bodies[id.0]);
        match member_of(&shape.scopes[scope], name, shape.is_incomplete)? {
            Binding::Inline(inner) => Ok(Owner::Nested(value, id, inner)),
            _ if body.is_final && body.has_mistakes => Err(Failure::Consequence),
            Binding::Var(var) => {
                let holder = match &value.kind {
                    ExprKind::Index(array, _) => array.as_var(),
                    ExprKind::Item(level) => self.items.get(*level).and_then(|item| item.array),
                    _ => value.as_var(),
                };
                let arguments = holder.and_then(|holder| self.arguments_of.get(&holder));
                let (arguments, level) = (arguments.cloned().unwrap_or_default(), self.items.len());
                let look = |size: Option<&Expr>| {
                    Outside {
                        globals,
                        body,
                        owner: Some(&value),
                        arguments: &arguments,
                        size,
                        name,
                        span,
                        budget: MAX_DEFINITIONS,
                        depth: 0,
                        level,
                    }
                    .value(var)
                };
                // The struct's own size costs an array a carried value, so it is the last resort.
                look(None)
                    .or_else(|_| {
                        look(
                            value
                                .as_var()
                                .and_then(|own| self.size_of_struct(own, span))
                                .as_ref(),
                        )
                    })
                    .map(Owner::Value)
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
