//! Expressions as terms, which know what can fail.

use super::context::{Lowerer, Mode};
use crate::ir::{
    self, BinaryOp, Expr, ExprKind, ExtentId, Field, Int, Interval, Mark, MemberId, MemberKind,
    Repeat, Role, Source, StructId, Type, ValueSet, ValueType, VarId, VarKind,
};
use crate::program::facts::Program;
use crate::program::step::{Check, Note};
use crate::program::term::{Limit, Local, Place, Scan, Term, TermKind};

impl Lowerer<'_> {
    pub(super) fn term(&self, expr: &Expr) -> Term {
        let term = self.bare_term(expr);
        match self.narrow_value(expr) {
            Some((name, holder)) => {
                let held = Term {
                    bounds: holder.bounds(),
                    ..term
                };
                held.fitted(Limit::Parameter(
                    name.to_owned(),
                    holder,
                    expr.bounds.into(),
                ))
            }
            None => term,
        }
    }

    /// The name and the holder of an owned integer that is narrower than its holder by a part of a byte.
    /// It may be out of range until it is written, and what is computed from it counts on its bounds.
    fn narrow_value(&self, expr: &Expr) -> Option<(&str, Int)> {
        let mut source = expr;
        while let ExprKind::Index(inner, _) | ExprKind::Cast(inner) = &source.kind {
            source = inner;
        }
        let (item, var) = match &source.kind {
            _ if self.mode != Mode::Write || expr.ty != ValueType::Int => return None,
            ExprKind::Var(var) => (self.item, *var),
            ExprKind::Field(of, var) => match of.ty {
                ValueType::Struct(id) => (&self.program.spec[id], *var),
                _ => return None,
            },
            _ => return None,
        };
        let mut ty = item
            .field_of(var)
            .filter(|field| field.is_owned())?
            .ty
            .content();
        while let Type::Array(array) = ty {
            ty = array.element.content();
        }
        let number = ty.as_number().filter(|number| !number.is_word())?;
        Some((
            &item[var].name.text,
            self.program.spec.scalar_repr(number.value),
        ))
    }

    fn bare_term(&self, expr: &Expr) -> Term {
        use TermKind as K;
        let new = |kind| Term::new(kind, expr.ty.clone(), expr.bounds);
        let part = |expr: &Expr| Box::new(self.term(expr));
        if let Some(term) = self.looking(expr).or_else(|| self.decoding(expr)) {
            return term;
        }
        match &expr.kind {
            ExprKind::Const(value) => Term::constant(*value, expr.ty.clone()),
            ExprKind::Var(var)
                if self.mode.is_view() && self.item.lent_params().any(|param| param == *var) =>
            {
                new(K::Borrowed(self.var_within(*var, expr.bounds).into(), *var)).failing_if(true)
            }
            ExprKind::Var(var) => self.var_within(*var, expr.bounds),
            ExprKind::Over(fold, level, array, each) => {
                new(K::Over(*fold, *level, part(array), part(each))).failing_if(true)
            }
            ExprKind::Item(level) => new(K::Item(*level)),
            ExprKind::Equal(left, right) => {
                new(K::Equal(part(left), part(right))).failing_if(self.mode.is_reading())
            }
            // A view passes on what it was lent as it is.
            ExprKind::Lent(value, order) => match (self.term(value), self.mode.is_view()) {
                (
                    Term {
                        kind: K::Borrowed(loan, _),
                        ..
                    },
                    _,
                ) => *loan,
                (value, true) => new(K::Lent(
                    value.into(),
                    self.order(order.unwrap_or(ir::Order::Little)),
                ))
                .failing_if(true),
                (value, false) => value,
            },
            ExprKind::Field(of, var) => self.field_of(self.term(of), *var, expr),
            ExprKind::BitRun(bits, run) => match bits.ty {
                ValueType::Bits(id) => new(K::BitRun(part(bits), id, *run)),
                _ => self.term(bits),
            },
            ExprKind::Index(array, index) => {
                new(K::Index(part(array), part(index))).failing_if(true)
            }
            ExprKind::Len(value) => new(K::Len(part(value)))
                .failing_if(value.ty == ValueType::Compressed && self.mode.is_view()),
            ExprKind::Sum(array) => new(K::Scan(Scan::Sum, part(array))).failing_if(true),
            ExprKind::Any(array) => {
                new(K::Scan(Scan::Any, part(array))).failing_if(self.mode.is_reading())
            }
            ExprKind::Mask(array, set) => {
                new(K::Scan(Scan::Mask(set.clone()), part(array))).failing_if(true)
            }
            ExprKind::Range(start, end) => new(K::Range(part(start), part(end))),
            ExprKind::Cast(value) if value.ty == expr.ty => self.term(value),
            ExprKind::Cast(value) => new(K::Cast(part(value))),
            ExprKind::Position(Mark::Start) | ExprKind::UsedSize | ExprKind::AllocatedSize => {
                Term::int(0)
            }
            // A made-up value has no positions yet. The writer turns down a wrong guess.
            ExprKind::Position(_) | ExprKind::Here | ExprKind::Origin
                if self.mode == Mode::Draw =>
            {
                new(K::Guess).failing_if(true)
            }
            ExprKind::Position(mark) => new(K::Distance(Place::START, self.place(*mark))),
            ExprKind::Here => new(K::Distance(Place::START, Place::Cursor)),
            ExprKind::Origin => new(K::Distance(Place::File, Place::START)),
            ExprKind::Remaining(cursor) => new(K::Remaining(self.look(*cursor))),
            ExprKind::Peek(_, id) => self.peeked_value(*id, expr),
            ExprKind::Which(value, strings) => new(K::Which(part(value), strings.clone())),
            ExprKind::ByArm(value, constants) => new(K::ByArm(
                part(value),
                constants
                    .iter()
                    .map(|constant| self.term(constant))
                    .collect(),
            )),
            ExprKind::Present(var) => Term::test(K::IsPresent(Local::Var(*var))),
            ExprKind::Literal(bytes) => new(K::Bytes(bytes.clone())),
            ExprKind::Not(test) => new(K::Not(part(test))),
            ExprKind::Binary(op, left, right) => {
                let (left, right) = (self.term(left), self.term(right));
                match (op, &left.kind, &right.kind) {
                    (BinaryOp::Add, &K::Distance(from, via), &K::Distance(next, to))
                        if via == next && from == Place::File =>
                    {
                        Term::length(K::Distance(from, to))
                    }
                    _ => Term::binary(*op, left, right),
                }
            }
            ExprKind::In(value, set) => new(K::In(part(value), set.clone())),
            ExprKind::If(test, then, otherwise) => {
                Term::choose(self.term(test), self.term(then), self.term(otherwise))
            }
            ExprKind::Observed(extent) if self.mode.is_reading() && self.reached.is_none() => {
                self.term(&self.item[*extent].value)
            }
            ExprKind::Observed(extent) => {
                self.reached.clone().unwrap_or_else(|| self.found(*extent))
            }
            ExprKind::Opaque(index, args) => Term {
                holder: Some(Int::I128),
                ..new(K::Opaque(
                    *index,
                    args.iter().map(|arg| self.term(arg)).collect(),
                ))
                .failing_if(true)
            },
            ExprKind::StrideOf(id, args) => self.stride_of(*id, self.arguments(*id, args.iter())),
        }
    }

    fn field_of(&self, of: Term, var: VarId, expr: &Expr) -> Term {
        let ValueType::Struct(id) = of.ty else {
            return of;
        };
        let is_checked = self.mode.is_view() && self.program.access_can_fail(id, var);
        let kind = TermKind::Field {
            of: of.into(),
            id,
            var,
            is_checked,
        };
        Term {
            holder: self.program.holder(id, var),
            ..Term::new(kind, expr.ty.clone(), expr.bounds)
        }
        .failing_if(is_checked)
    }

    pub(super) fn stride_of(&self, id: StructId, args: Vec<Term>) -> Term {
        match self.program.spec[id]
            .layout
            .stride
            .as_ref()
            .and_then(Expr::as_const)
        {
            Some(size) => Term::int(size),
            None => Term::new(
                TermKind::Stride(id, args),
                ValueType::Int,
                Int::U64.bounds(),
            )
            .failing_if(true),
        }
    }

    /// A count, a size, an offset, a width or an alignment.
    pub(super) fn size(&self, expr: &Expr) -> Term {
        self.term(expr).fitted(Limit::Size)
    }

    pub(super) fn condition(&self, member: MemberId) -> Option<Term> {
        self.item[member]
            .condition
            .as_ref()
            .map(|test| self.term(test))
    }

    pub(super) fn default(&self, field: &Field) -> Option<Term> {
        Some(Term::constant(
            field.default?,
            self.item[field.var].ty.clone(),
        ))
    }

    /// The test that an optional local is there, and the lowerer for what is done under it.
    pub(super) fn having(&self, local: Local) -> (Option<Term>, Self) {
        let mut inner = self.clone();
        inner.present.push(local);
        (Some(Term::test(TermKind::IsPresent(local))), inner)
    }

    pub(super) fn var(&self, var: VarId) -> Term {
        self.var_within(
            var,
            self.program
                .holder(self.id, var)
                .map_or(Interval::ALL, Int::bounds),
        )
    }

    fn var_within(&self, var: VarId, bounds: Interval) -> Term {
        let (declared, local) = (&self.item[var], Local::Var(var));
        let mut kind = TermKind::Local(local);
        if let (VarKind::Field(member), Some(field)) = (&declared.kind, self.item.field_of(var)) {
            match &field.role {
                Role::Magic(bytes) if !self.mode.is_reading() => {
                    kind = TermKind::Bytes(bytes.clone())
                }
                Role::Constant(value) if !self.mode.is_reading() || self.mode == Mode::Reread => {
                    let value = Term::constant(*value, declared.ty.clone());
                    return match self.default(field).zip(self.condition(*member)) {
                        Some((default, test)) => Term::choose(test, value, default),
                        None => value,
                    };
                }
                _ if self.may_lack(*member, field) && !self.present.contains(&local) => {
                    kind = TermKind::Required(var)
                }
                _ => {}
            }
        }
        if matches!(declared.kind, VarKind::Carried(_)) {
            kind = TermKind::Required(var);
        }
        let can_fail = matches!(kind, TermKind::Required(_));
        Term {
            holder: self.program.holder(self.id, var),
            ..Term::new(kind, declared.ty.clone(), bounds)
        }
        .failing_if(can_fail)
    }

    /// The value for a parameter of a struct, held to the parameter's values.
    pub(super) fn argument(&self, callee: StructId, param: VarId, value: Term) -> Term {
        let declared = &self.program.spec[callee][param];
        let VarKind::Param { repr, .. } = declared.kind else {
            return value;
        };
        let own: Option<&ValueSet> = match value.kind {
            TermKind::Local(Local::Var(var))
                if matches!(self.item[var].kind, VarKind::Param { .. }) =>
            {
                Some(&self.item[var].values)
            }
            _ => None,
        };
        // An external type checks its own.
        if value.ty != ValueType::Int
            || self.program.spec[callee].is_external
            || own.is_some_and(|values| values.difference(&declared.values).is_empty())
        {
            return value;
        }
        value.fitted(Limit::Parameter(
            declared.name.text.clone(),
            repr,
            declared.values.clone(),
        ))
    }

    fn arguments<'e>(&self, callee: StructId, args: impl Iterator<Item = &'e Expr>) -> Vec<Term> {
        let params = self.program.spec[callee].params.iter();
        params
            .zip(args)
            .map(|(&param, arg)| self.argument(callee, param, self.term(arg)))
            .collect()
    }

    /// A `where` or an `assert`.
    pub(super) fn check(&self, check: &ir::Check) -> Check {
        let subject = match &check.test.kind {
            ExprKind::In(subject, _) | ExprKind::Binary(_, subject, _)
                if !matches!(subject.kind, ExprKind::Which(..)) =>
            {
                Some(self.term(subject))
            }
            _ => None,
        };
        let holds = Check::Holds {
            test: self.term(&check.test),
            expected: check.text.clone(),
            found: subject.filter(|subject| {
                !subject.can_fail && matches!(subject.ty, ValueType::Int | ValueType::Enum(_))
            }),
            is_unsupported: check.is_unsupported,
        };
        self.once_seen(&check.test, holds)
    }

    /// Bytes, or a number that fits its integer.
    pub(super) fn operand(&self, operand: &crate::ir::Operand) -> Term {
        match operand {
            crate::ir::Operand::Literal(bytes) => Term::new(
                TermKind::Bytes(bytes.clone()),
                ValueType::Bytes,
                Interval::ALL,
            ),
            crate::ir::Operand::Bytes(value) => self.term(value),
            crate::ir::Operand::Number(value, int) => self.term(value).fitted(Limit::Int(*int)),
        }
    }

    /// The offset that the writer pads to for an extent, if it pads, when it has `reached` another.
    pub(super) fn goal(&self, id: ExtentId, reached: Term) -> Option<Term> {
        let mut lowerer = self.clone();
        lowerer.reached = Some(reached);
        Some(lowerer.size(self.item[id].goal_expr()?))
    }

    /// What the writer found for an extent.
    pub(super) fn found(&self, id: ExtentId) -> Term {
        let (noun, Note { local, holder, .. }) = self.program.describe(self.id, id);
        let bounds = if noun == ARGUMENT {
            holder.bounds()
        } else {
            Interval::LENGTH
        };
        Term {
            holder: Some(holder),
            ..Term::new(TermKind::Local(local), ValueType::Int, bounds)
        }
    }
}

impl Program<'_> {
    /// What an extent measures, and the local that gets what the writer finds for it.
    pub fn describe(&self, owner: StructId, id: ExtentId) -> (&'static str, Note) {
        let item = &self.spec[owner];
        let member = &item[item[id].member];
        let is_size = matches!(&member.kind, MemberKind::Pool(pool) if pool.size == Some(id));
        let (mut noun, mut is_in_arm) = (if is_size { "size" } else { "offset" }, false);
        let mut note = Note {
            local: Local::Found(id),
            holder: Int::U64,
            is_optional: member.condition.is_some(),
        };
        let mut visit = |ty: &Type| {
            noun = match ty {
                Type::Bytes { count, .. } if *count == Some(id) => "count",
                Type::Array(array) if matches!(array.repeat, Repeat::Count(count) if count == id) => {
                    "count"
                }
                Type::Region(region) => match region.source {
                    Source::Size(size) if size == id => "size",
                    Source::Codec { plain_size, .. } if plain_size == Some(id) => "plain size",
                    _ => return,
                },
                Type::Struct { id: callee, args } if args.contains(&id) => {
                    let param = args
                        .iter()
                        .zip(&self.spec[*callee].params)
                        .find(|(arg, _)| **arg == id);
                    note.holder = param
                        .and_then(|(_, &param)| self.holder(*callee, param))
                        .unwrap_or(Int::U64);
                    ARGUMENT
                }
                other => return is_in_arm |= matches!(other, Type::Match(_)),
            };
            note.is_optional |= is_in_arm;
        };
        member
            .as_field()
            .into_iter()
            .for_each(|field| field.ty.walk(&mut visit));
        (noun, note)
    }
}

const ARGUMENT: &str = "argument";

/// `first && second`, of those that there are.
pub(super) fn both(first: Option<Term>, second: Option<Term>) -> Option<Term> {
    first
        .into_iter()
        .chain(second)
        .reduce(|first, second| Term::binary(BinaryOp::And, first, second))
}
