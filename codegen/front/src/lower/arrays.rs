//! Arrays, and the values that they carry from element to element.

use super::body::Lowerer;
use super::build;
use super::facts::Facts;
use super::failure::{Failure, Lowered, mistake};
use super::literals::magic_of;
use super::names;
use super::scalar::is_bytes;
use super::shape::Binding;
use super::types::Context;
use crate::ast::{self, Name, TypeKind};
use crate::codes;
use crate::ir::{
    Array, Carry, Expr, ExprKind, Interval, Repeat, Source, Type, ValueType, VarId, VarKind,
};

impl Lowerer<'_> {
    pub(super) fn array(
        &mut self,
        element: &ast::Type,
        written: &ast::Repeat,
        context: Context,
    ) -> Lowered<Type> {
        let (clauses, outer) = (std::mem::take(&mut self.carries), self.elements.len());
        // Only an array has elements to go through.
        let is_plain = is_bytes(element, written) && clauses.is_empty();
        let mut repeat = match written {
            ast::Repeat::Count(count) if is_plain => {
                let count = self.at_least(count, 0, "a count")?;
                return Ok(self.bytes(Some(count), context));
            }
            _ if is_plain => return Ok(self.bytes(None, context)),
            ast::Repeat::Count(count) => Repeat::Count(self.extent(count, "a count", context)?),
            ast::Repeat::For {
                element,
                source,
                filter,
            } => self.parallel(element, source, filter.as_ref(), &clauses)?,
            ast::Repeat::ToEnd | ast::Repeat::Until(_) | ast::Repeat::While(_) => Repeat::ToEnd,
        };
        self.note_source(&repeat);
        let firsts = self.enter_carries(&clauses, outer)?;
        self.arrays += 1;
        if let ast::Repeat::While(test) = written {
            repeat = Repeat::While(self.whole(test, &ValueType::Bool)?);
        }
        let lowered = self.ty(element, Context::ELEMENT)?;
        let until = match written {
            ast::Repeat::Until(test) => Some(test),
            _ => None,
        };
        let naming_it = until.or(clauses.first().map(|carry| &carry.next));
        let it = naming_it.map(|user| self.enter_latest(element, &lowered, user));
        let it = it.transpose()?;
        self.latest = it
            .filter(|_| matches!(lowered.unsized_type(), Type::Struct { .. }))
            .map(|it| (it, None));
        if let Some((test, element)) = until.zip(it) {
            let test = self.whole(test, &ValueType::Bool)?;
            repeat = Repeat::Until { element, test };
        }
        let carries = clauses.iter().zip(firsts);
        let carries = carries.map(|(clause, (var, first))| self.carry(clause, var, first));
        let mut carries = carries.collect::<Lowered<Vec<_>>>()?;
        if let Some((_, Some(start))) = self.latest.take() {
            carries.push(self.carry_start(start));
        }
        self.arrays -= 1;
        self.elements.truncate(outer);
        let exprs = self.body.ir.type_exprs(&lowered);
        let varies = !carries.is_empty()
            || exprs.iter().any(|expr| {
                matches!(expr.kind, ExprKind::Lent(..))
                    || expr.uses_cursor()
                    || self.body.ir.looks_ahead(expr)
            });
        Ok(Type::Array(Box::new(Array {
            element: lowered,
            repeat,
            stride: None,
            min_element_size: 0,
            element_weight: 0,
            inline: None,
            latest: it.filter(|_| !carries.is_empty()),
            carries,
            varies,
        })))
    }

    /// `for name in source if filter`. The name stays in scope.
    fn parallel(
        &mut self,
        name: &Name,
        source: &ast::Expr,
        filter: Option<&ast::Expr>,
        carries: &[ast::Carry],
    ) -> Lowered<Repeat> {
        names::check_distinct(carries.iter().map(|carry| &carry.name).chain([name]))?;
        let source = self.source(source)?;
        let source = self.flatten(source)?;
        let ty = self.element_type(&source)?;
        let element = self.enter_element(name.clone(), ty, self.facts_of(&source));
        let arguments = source
            .as_var()
            .and_then(|array| self.arguments_of.get(&array));
        self.arguments_of
            .extend(arguments.cloned().map(|arguments| (element, arguments)));
        let filter = filter.map(|test| self.whole(test, &ValueType::Bool));
        Ok(Repeat::Parallel {
            element,
            source,
            filter: filter.transpose()?,
        })
    }

    /// `element at offset in pool`
    pub(super) fn entry(&mut self, element: &ast::Type, at: &ast::At) -> Lowered<Type> {
        let place = at
            .place
            .as_ref()
            .filter(|place| place.as_name() != Some("file"));
        let Some(place) = place.filter(|_| !at.is_pinned) else {
            let message = "an element's offset must be into a pool";
            return Err(mistake(codes::BAD_POOL, message, at.span, "")
                .hint("write `at offset in heap`, and declare `heap: pool(from struct)` or `pool(from file)`")
                .into());
        };
        let offset = self.extent(&at.offset, "an offset", Context::ELEMENT)?;
        let pool = self.typed(place, &ValueType::Pool)?;
        Ok(self
            .ty(element, Context::ELEMENT)?
            .inside(Source::Entry { pool, offset }))
    }

    fn enter_element(&mut self, name: Name, ty: ValueType, facts: Facts) -> VarId {
        let text = name.text.clone();
        let var = self.add_var(name, VarKind::Element, ty, facts);
        self.elements.push((text, var));
        var
    }

    /// Brings `it` into scope, for `user`.
    fn enter_latest(
        &mut self,
        written: &ast::Type,
        lowered: &Type,
        user: &ast::Expr,
    ) -> Lowered<VarId> {
        let (ty, facts) = self.globals.value_of(written).ok_or(Failure::Consequence)?;
        let name = Name {
            text: "it".to_owned(),
            span: user.span,
            docs: String::new(),
        };
        let var = self.enter_element(name, ty, self.refine(facts, lowered));
        self.note_arguments(var, lowered);
        Ok(var)
    }

    /// Keeps what a struct or each in an array was given, so that `var.name` can name a `let` that uses it.
    pub(super) fn note_arguments(&mut self, var: VarId, ty: &Type) {
        match ty.content() {
            Type::Struct { args, .. } => {
                let values = args.iter().map(|&arg| match &self.body.ir[arg].value {
                    Expr {
                        kind: ExprKind::Lent(value, _),
                        ..
                    } => (**value).clone(),
                    value => value.clone(),
                });
                let values: Vec<Expr> = values.collect();
                if !values.iter().any(Expr::uses_cursor) {
                    self.arguments_of.insert(var, values);
                }
            }
            Type::Array(array)
                if !array.varies && !matches!(array.repeat, Repeat::Parallel { .. }) =>
            {
                self.note_arguments(var, &array.element);
            }
            _ => {}
        }
    }

    /// Hands a field's `carry` clauses to its array.
    pub(super) fn expect_carries(&mut self, field: &ast::Field) -> Lowered<()> {
        let carries = &field.clauses.carries;
        let mut is_coded = false;
        field.ty.walk(&mut |ty| is_coded |= matches!(&ty.kind, TypeKind::Via(inner, _) if std::ptr::eq(inner.content(), field.ty.content())));
        let hint = match (&field.ty.content().kind, carries.first()) {
            (_, None) => return Ok(()),
            _ if is_coded => "put the array in a struct, and `via` on the field that holds that",
            _ if magic_of(field).is_some() => "a magic has no elements to go through",
            (TypeKind::Array(..), _) => {
                self.carries.clone_from(carries);
                return names::check_distinct(carries.iter().map(|carry| &carry.name));
            }
            _ => "make the array a field of its own, and put `carry` on that",
        };
        let message = "only a field that is an array can carry a value";
        Err(mistake(codes::BAD_CARRY, message, carries[0].name.span, "")
            .label(field.ty.span, "")
            .hint(hint)
            .into())
    }

    /// Lowers each first value, outside the names from `outer` on, and then brings all into scope.
    fn enter_carries(
        &mut self,
        clauses: &[ast::Carry],
        outer: usize,
    ) -> Lowered<Vec<(VarId, Expr)>> {
        let hidden = self.elements.split_off(outer);
        let firsts = clauses.iter().map(|clause| self.first_value(clause));
        let firsts = firsts.collect::<Lowered<Vec<_>>>()?;
        self.elements.extend(hidden);
        let enter = |(clause, first): (&ast::Carry, Expr)| {
            let bounds = match first.ty {
                ValueType::Bool => Interval::BOOL,
                ValueType::Enum(id) => self.globals.spec[id].repr.bounds(),
                _ => Interval::ALL,
            };
            let var =
                self.enter_element(clause.name.clone(), first.ty.clone(), Facts::within(bounds));
            (var, first)
        };
        Ok(clauses.iter().zip(firsts).map(enter).collect())
    }

    fn first_value(&mut self, clause: &ast::Carry) -> Lowered<Expr> {
        let name = &clause.name;
        // It may hide a parameter, which is often where its first value comes from.
        match self.shape.scopes[self.scope].names.get(name.text.as_str()) {
            _ if matches!(name.text.as_str(), "it" | "_") => {
                return Err(names::reserved(name, "a `carry` needs a name of its own").into());
            }
            Some(&(Binding::Var(var), first))
                if !matches!(self.body.ir[var].kind, VarKind::Param { .. }) && self.scope == 0 =>
            {
                return Err(names::duplicate(&name.text, name.span, first).into());
            }
            _ => {}
        }
        let first = self.expr(&clause.first, None)?;
        if !build::is_scalar(&first.ty) {
            return Err(self
                .mismatch("an integer, an enum or a `bool`", &first)
                .into());
        }
        self.flatten(first)
    }

    fn carry(&mut self, clause: &ast::Carry, var: VarId, first: Expr) -> Lowered<Carry> {
        let next = self.whole(&clause.next, &first.ty)?;
        let facts = Facts::within(first.bounds.hull(next.bounds));
        let kind = VarKind::Carried(self.member);
        let last = self.add_var(clause.name.clone(), kind, first.ty.clone(), facts);
        self.carried.push((self.scope, last));
        Ok(Carry {
            var,
            first,
            next,
            last,
        })
    }

    /// The number of bytes that the struct `var` has taken, if it is a field or `it`.
    pub(super) fn size_of_struct(&mut self, var: VarId, span: crate::source::Span) -> Option<Expr> {
        let (start, end) = match self.latest.filter(|latest| latest.0 == var) {
            Some((_, start)) => {
                let name = Name {
                    text: "element_start".to_owned(),
                    span,
                    docs: String::new(),
                };
                let start = start.unwrap_or_else(|| {
                    self.add_var(name, VarKind::Element, ValueType::Int, Facts::UNKNOWN)
                });
                self.latest = Some((var, Some(start)));
                (
                    Expr {
                        bounds: Interval::ALL,
                        ..build::length(ExprKind::Var(start), span)
                    },
                    ExprKind::Here,
                )
            }
            None => {
                let VarKind::Field(id) = self.body.ir.vars.get(var.0)?.kind else {
                    return None;
                };
                let (member, field) = (&self.body.ir[id], self.body.ir[id].as_field()?);
                let is_bare = matches!(field.ty.unsized_type(), Type::Struct { .. });
                if !is_bare || member.condition.is_some() || self.shape.slots[id.0].is_elsewhere() {
                    return None;
                }
                (
                    build::length(ExprKind::Position(crate::ir::Mark::Before(id)), span),
                    ExprKind::Position(crate::ir::Mark::After(id)),
                )
            }
        };
        let size = Expr::binary(
            crate::ir::BinaryOp::Sub,
            build::length(end, span),
            start,
            span,
        );
        Some(Expr {
            bounds: Interval::LENGTH,
            ..size
        })
    }

    /// The carried value that is where each element starts.
    fn carry_start(&mut self, var: VarId) -> Carry {
        let name = self.body.ir[var].name.clone();
        let here = build::length(ExprKind::Here, name.span);
        let last = self.add_var(
            name,
            VarKind::Carried(self.member),
            ValueType::Int,
            Facts::within(here.bounds),
        );
        Carry {
            var,
            first: here.clone(),
            next: here,
            last,
        }
    }

    /// The last value of the latest `carry` of this name.
    pub(super) fn carried(&self, name: &str) -> Option<VarId> {
        let is_visible = |&&(scope, var): &&(usize, VarId)| {
            scope == self.scope && self.body.ir[var].name.text == name
        };
        self.carried
            .iter()
            .rfind(is_visible)
            .map(|carried| carried.1)
    }
}
