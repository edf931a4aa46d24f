//! One spec's reading of a struct, and its expressions as terms.

use std::collections::HashMap;

use bytespec_front::ir::{
    BinaryOp, Expr, ExprKind, Int, Interval, MAX_RANGE, Mark, MemberId, MemberKind, NumberEncoding,
    Order, Repeat, Source, Spec, Struct, StructId, Type, ValueSet, ValueType, Var, VarId, VarKind,
};

use super::Prover;
use crate::logic::{Aspect, FALSE, Node, Run, TRUE, Term, ZERO, between};

/// A struct of the old or the new spec, reading a value of an old file.
pub(super) struct Side<'a> {
    pub(super) spec: &'a Spec,
    pub(super) id: StructId,
    pub(super) item: &'a Struct,
    pub(super) is_new: bool,
    /// The value.
    pub(super) this: Term,
    pub(super) vars: Vec<Option<Term>>,
    pub(super) marks: HashMap<Mark, Term>,
    /// Whether the holder's order is big-endian, and the one that the struct chooses.
    pub(super) inherited: Term,
    pub(super) chosen: Option<Term>,
}

/// What a struct is given: its arguments, and then whether its holder's order is big-endian.
pub(super) type Inputs = Vec<Term>;

impl<'a> Side<'a> {
    pub(super) fn new(
        spec: &'a Spec,
        id: StructId,
        is_new: bool,
        this: Term,
        inputs: &[Term],
    ) -> Self {
        let item = &spec[id];
        let mut vars = vec![None; item.vars.len()];
        item.params
            .iter()
            .zip(inputs)
            .for_each(|(var, &arg)| vars[var.0] = Some(arg));
        let (marks, inherited) = (
            HashMap::from([(Mark::Start, ZERO)]),
            inputs[item.params.len()],
        );
        Self {
            spec,
            id,
            item,
            is_new,
            this,
            vars,
            marks,
            inherited,
            chosen: None,
        }
    }
}

/// The values of a variable in a valid file, or more.
pub(super) fn domain(spec: &Spec, var: &Var) -> ValueSet {
    match var.ty {
        ValueType::Bits(id) if spec[id].repr.bytes <= 8 => spec[id].repr.bounds().into(),
        _ if var.values.is_empty() => Interval::ALL.into(),
        _ => var.values.clone(),
    }
}

impl<'a> Prover<'a> {
    /// A variable of `value`, which is of an old struct.
    pub(super) fn old_field(&mut self, value: Term, id: StructId, var: VarId) -> Term {
        let values = domain(self.old, &self.old[id][var]);
        self.logic
            .terms
            .add_node(Node::Field(value, id, var), values)
    }

    /// What the new struct `id` finds for a field of `value`.
    fn new_field(&mut self, value: Term, id: StructId, var: VarId) -> Option<Term> {
        let (old_id, item) = (self.struct_of(value)?, &self.new[id]);
        let VarKind::Field(member) = item[var].kind else {
            return None;
        };
        let default = item[member].as_field()?.default;
        match self.pairing(old_id, id).old_of(member) {
            Some(old) => {
                let (old, was_optional) = (
                    self.old[old_id][old].as_field()?,
                    self.old[old_id].is_optional(old),
                );
                (!was_optional).then(|| self.old_field(value, old_id, old.var))
            }
            None if self.additions_read.contains(&(id, member)) => None,
            None => {
                let default = self.logic.terms.int(default?);
                self.additions_taken_as_absent.insert((id, member));
                Some(default)
            }
        }
    }

    /// The old struct that a term is a value of, or an array of.
    fn struct_of(&self, value: Term) -> Option<StructId> {
        match *self.logic.terms.node(value) {
            Node::Index(array, _) => self.struct_of(array),
            Node::Field(_, id, var) => {
                let mut ty = &self.old[id][var].ty;
                while let ValueType::Array(element) = ty {
                    ty = element;
                }
                if let ValueType::Struct(id) = ty {
                    Some(*id)
                } else {
                    None
                }
            }
            _ => None,
        }
    }

    pub(super) fn var(&mut self, side: &mut Side<'a>, var: VarId) -> Term {
        if let Some(term) = side.vars[var.0] {
            return term;
        }
        let item = side.item;
        let term = match item[var].kind {
            VarKind::Let(id) => match &item[id].kind {
                MemberKind::Let { value, .. } => self.term(side, value),
                _ => self.anything(&item[var].ty),
            },
            VarKind::Field(_) | VarKind::Pool(_) if !side.is_new => {
                self.old_field(side.this, side.id, var)
            }
            _ => self.anything(&item[var].ty),
        };
        side.vars[var.0] = Some(term);
        term
    }

    fn anything(&mut self, ty: &ValueType) -> Term {
        self.logic.terms.unknown(if *ty == ValueType::Bool {
            Interval::BOOL
        } else {
            Interval::ALL
        })
    }

    /// The value of an expression, if it does not fail.
    pub(super) fn term(&mut self, side: &mut Side<'a>, expr: &Expr) -> Term {
        let operands: Vec<Term> = expr
            .operands()
            .into_iter()
            .map(|part| self.term(side, part))
            .collect();
        let terms = &mut self.logic.terms;
        let term = match (&expr.kind, operands.as_slice()) {
            (ExprKind::Const(value), _) => Some(terms.int(*value)),
            (ExprKind::Var(var), _) => Some(self.var(side, *var)),
            (ExprKind::Field(holder, var), &[value]) => match holder.ty {
                ValueType::Struct(id) if side.is_new => self.new_field(value, id, *var),
                ValueType::Struct(id) => Some(self.old_field(value, id, *var)),
                _ => None,
            },
            (ExprKind::BitRun(holder, index), &[bits]) => match holder.ty {
                ValueType::Bits(id) => Some(terms.run(bits, Run::of(&side.spec[id].runs[*index]))),
                _ => None,
            },
            (ExprKind::Index(..), &[array, index]) => {
                Some(terms.add_node(Node::Index(array, index), Interval::ALL))
            }
            (ExprKind::Len(_), &[array]) => Some(terms.of(array, Aspect::Len)),
            (ExprKind::Sum(_), &[array]) => Some(terms.of(array, Aspect::Sum)),
            (ExprKind::Any(_), &[array]) => Some(terms.of(array, Aspect::Any)),
            (ExprKind::Mask(_, set), &[array]) => {
                Some(terms.add_node(Node::Mask(array, set.clone()), Int::U64.bounds()))
            }
            (ExprKind::Range(..), &[from, to]) => {
                Some(terms.add_node(Node::Range(from, to), Interval::ALL))
            }
            (ExprKind::Cast(_), &[value]) => Some(value),
            (ExprKind::Position(mark), _) => Some(self.mark(side, *mark)),
            (ExprKind::Not(_), &[test]) => Some(terms.not(test)),
            (ExprKind::Binary(op, ..), &[a, b]) => Some(terms.binary(*op, a, b)),
            (ExprKind::In(_, set), &[value]) => Some(terms.is_in(value, set)),
            (ExprKind::If(..), &[test, then, otherwise]) => {
                Some(terms.choose(test, then, otherwise))
            }
            _ => None,
        };
        let term = term.unwrap_or_else(|| self.anything(&expr.ty));
        self.as_type(term, &expr.ty)
    }

    /// Makes sure that a test is 0 or 1, even if it names what was a number in the old spec.
    fn as_type(&mut self, term: Term, ty: &ValueType) -> Term {
        let terms = &mut self.logic.terms;
        let is_wider = |values: Interval| !Interval::BOOL.covers(values);
        if *ty == ValueType::Bool && terms.domain(term).hull().is_some_and(is_wider) {
            let is_zero = terms.not(term);
            return terms.not(is_zero);
        }
        term
    }

    pub(super) fn mark(&mut self, side: &Side<'a>, mark: Mark) -> Term {
        match side.marks.get(&mark) {
            Some(&place) => place,
            None if side.is_new => self.logic.terms.unknown(Interval::LENGTH),
            None => self.logic.terms.of(side.this, Aspect::Place(mark)),
        }
    }

    /// The test that an expression does not fail.
    pub(super) fn defined(&mut self, side: &mut Side<'a>, expr: &Expr) -> Term {
        let operands = expr.operands();
        let parts: Vec<Term> = operands
            .iter()
            .map(|part| self.defined(side, part))
            .collect();
        let rest = match (&expr.kind, parts.as_slice()) {
            (ExprKind::If(test, ..), &[_, then, otherwise]) => {
                self.branches(side, test, then, otherwise)
            }
            (ExprKind::Binary(BinaryOp::And, test, _), &[_, right]) => {
                self.branches(side, test, right, TRUE)
            }
            (ExprKind::Binary(BinaryOp::Or, test, _), &[_, right]) => {
                self.branches(side, test, TRUE, right)
            }
            (ExprKind::Binary(op, a, b), &[_, right])
                if op.bounds(a.bounds, b.bounds).is_none() =>
            {
                let (a, b) = (self.term(side, a), self.term(side, b));
                let own = self.logic.terms.defined(*op, a, b);
                self.logic.terms.and(right, own)
            }
            (ExprKind::Index(array, index), &[_, right]) => {
                let (array, index) = (self.term(side, array), self.term(side, index));
                let terms = &mut self.logic.terms;
                let length = terms.of(array, Aspect::Len);
                let (low, high) = (
                    terms.le(ZERO, index),
                    terms.binary(BinaryOp::Lt, index, length),
                );
                let is_inside = terms.and(low, high);
                terms.and(right, is_inside)
            }
            (ExprKind::Mask(array, _), _) => {
                let array = self.term(side, array);
                let length = self.logic.terms.of(array, Aspect::Len);
                self.logic.terms.is_in(length, &between(0, 64))
            }
            (ExprKind::Range(from, to), &[_, right]) => {
                let (from, to) = (self.term(side, from), self.term(side, to));
                let length = self.logic.terms.sub(to, from);
                let is_short = self
                    .logic
                    .terms
                    .is_in(length, &between(i128::MIN, MAX_RANGE));
                self.logic.terms.and(right, is_short)
            }
            (_, &[_, right]) => right,
            _ => TRUE,
        };
        self.logic
            .terms
            .and(parts.first().copied().unwrap_or(TRUE), rest)
    }

    fn branches(&mut self, side: &mut Side<'a>, test: &Expr, then: Term, otherwise: Term) -> Term {
        if then == otherwise {
            return then;
        }
        let test = self.term(side, test);
        self.logic.terms.choose(test, then, otherwise)
    }

    /// The value of an expression that is evaluated here. The old spec's did not fail, and the new
    /// one's must not.
    pub(super) fn evaluate(&mut self, side: &mut Side<'a>, expr: &Expr) -> Term {
        let is_defined = self.defined(side, expr);
        if side.is_new {
            self.require(
                is_defined,
                super::Site::new_only(expr.span),
                "has an expression that can fail",
            );
        } else {
            self.logic.assume(is_defined);
        }
        self.term(side, expr)
    }

    pub(super) fn condition(&mut self, side: &mut Side<'a>, id: MemberId) -> Term {
        side.item[id]
            .condition
            .as_ref()
            .map_or(TRUE, |test| self.term(side, test))
    }

    /// Whether an order is big-endian.
    pub(super) fn order(&mut self, side: &mut Side<'a>, order: Order) -> Term {
        match order {
            Order::Little => FALSE,
            Order::Big => TRUE,
            Order::Native => self.host_is_big,
            Order::Inherited => side.inherited,
            Order::Chosen => {
                let test = side
                    .item
                    .members
                    .iter()
                    .find_map(|member| match &member.kind {
                        MemberKind::ChooseOrder(test) => Some(test),
                        _ => None,
                    });
                match (side.chosen, test) {
                    (Some(chosen), _) => chosen,
                    (None, Some(test)) => self.term(side, test),
                    (None, None) if side.is_new => self.logic.terms.unknown(Interval::BOOL),
                    (None, None) => self.logic.terms.of(side.this, Aspect::IsBigEndian),
                }
            }
        }
    }

    /// The bytes that `value` takes.
    pub(super) fn size(&mut self, side: &mut Side<'a>, ty: &Type, value: Term) -> Term {
        self.stated_size(side, ty)
            .unwrap_or_else(|| self.logic.terms.of(value, Aspect::Size))
    }

    /// The size of a type, if its expressions tell it.
    pub(super) fn stated_size(&mut self, side: &mut Side<'a>, ty: &Type) -> Option<Term> {
        let item = side.item;
        Some(match ty {
            Type::Number(number) => match &number.encoding {
                NumberEncoding::Fixed => self
                    .logic
                    .terms
                    .int(side.spec.scalar_size(number.value) as i128),
                NumberEncoding::Width(width) => self.term(side, width),
                // A part of a byte is a size that nothing is known of, and so is only the same as itself.
                _ if number.is_ragged() || number.has_bit_order() => return None,
                _ => self
                    .logic
                    .terms
                    .int((side.spec.bit_size(number)? / 8).into()),
            },
            Type::Bytes { count, .. } => self.term(side, &item[(*count)?].value),
            Type::Region(region) => match &region.source {
                Source::Size(size) => self.term(side, &item[*size].value),
                Source::Filler { size, .. } => self.term(side, size),
                Source::Terminator(_) | Source::Codec { .. } | Source::Via { .. } => return None,
                Source::Delimiter(_) | Source::Room { .. } | Source::Entry { .. } => return None,
            },
            Type::Struct { id, .. } => self
                .logic
                .terms
                .int(side.spec[*id].layout.fixed?.allocated.into()),
            Type::Array(array) => {
                let Repeat::Count(count) = array.repeat else {
                    return None;
                };
                let (stride, count) = (
                    self.stated_size(side, &array.element)?,
                    self.term(side, &item[count].value),
                );
                self.logic.terms.binary(BinaryOp::Mul, stride, count)
            }
            Type::Text(_) | Type::Match(_) => return None,
        })
    }
}
