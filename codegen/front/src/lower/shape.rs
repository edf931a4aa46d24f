//! A struct's members and names, with every `inline` spliced in.
//!
//! A shape needs nothing of other structs but their text, so structs that hold each other can look at
//! each other's fields.

use std::collections::HashMap;
use std::ops::Range;

use super::facts::Facts;
use super::facts::ParamType;
use crate::ast::{self, Name};
use crate::ir::{MemberId, Order, StructId, ValueSet, ValueType, Var, VarId, VarKind};
use crate::source::Span;

#[derive(Default)]
pub(super) struct Shape<'a> {
    /// One for each member in the IR.
    pub(super) slots: Vec<Slot<'a>>,
    /// The struct's own scope, and then one for each `inline`.
    pub(super) scopes: Vec<Scope<'a>>,
    pub(super) vars: Vec<Var>,
    /// For each variable; `None` until its type is known, and for good if that has a mistake.
    pub(super) facts: Vec<Option<Facts>>,
    /// For each declared parameter.
    pub(super) params: Vec<Binding>,
    /// As in the IR, for the declared parameters.
    pub(super) lent_elements: std::collections::BTreeMap<VarId, crate::ir::Type>,
    pub(super) trailer: Option<MemberId>,
    /// Each `pub let`.
    pub(super) shown: Vec<MemberId>,
    /// It or its file says something about byte order.
    pub(super) names_order: bool,
    /// A member that takes bytes has an `at`.
    pub(super) has_jumps: bool,
    pub(super) has_mistakes: bool,
    /// An `inline` failed, so names may be missing.
    pub(super) is_incomplete: bool,
}

pub(super) struct Slot<'a> {
    pub(super) kind: SlotKind<'a>,
    pub(super) scope: usize,
    pub(super) span: Span,
    /// The byte order in force here.
    pub(super) order: Order,
    /// The order of bits in force here, unless they follow the bytes.
    pub(super) bit_order: Option<Order>,
}

pub(super) enum SlotKind<'a> {
    Field(&'a ast::Field, VarId),
    Skip(&'a ast::Field),
    Pool(&'a ast::Field, &'a ast::Pool, VarId),
    Let(&'a ast::Expr, VarId),
    /// An argument of an `inline`. It is a `let` if it has a variable, and otherwise an alias.
    Argument(&'a ast::Expr, ParamType, Option<VarId>),
    /// The check that the argument before it is among the parameter's values.
    Domain(VarId, ValueSet),
    /// What the analysis may make the bits of that the next member, an `align`, skips.
    Leftover,
    /// A member that declares no name.
    Other(&'a ast::MemberKind),
}

#[derive(Default)]
pub(super) struct Scope<'a> {
    pub(super) names: HashMap<&'a str, (Binding, Span)>,
    pub(super) members: Range<usize>,
    /// Where the outermost `inline` stands that bytes come before.
    pub(super) displaced_by: Option<Span>,
}

/// What a name inside a struct stands for.
#[derive(Clone, Copy)]
pub(super) enum Binding {
    Var(VarId),
    /// A parameter of an inlined struct that no `let` can hold.
    Alias(MemberId),
    /// The parameter at this position, which is a struct.
    Record(usize, StructId),
    /// A `range` parameter, which is the positions of its start and its end.
    Range(VarId, VarId),
    /// The element that a function over an array is at, by its place among those.
    Item(usize),
    /// An `inline`, with its scope.
    Inline(usize),
    /// Something that has a mistake.
    Broken,
}

impl<'a> Slot<'a> {
    pub(super) fn field(&self) -> Option<&'a ast::Field> {
        match self.kind {
            SlotKind::Field(field, _) | SlotKind::Skip(field) | SlotKind::Pool(field, ..) => {
                Some(field)
            }
            _ => None,
        }
    }

    /// The expressions in which a `peek` can stand.
    pub(super) fn exprs(&self) -> Vec<&'a ast::Expr> {
        match self.kind {
            SlotKind::Field(field, _) | SlotKind::Skip(field) | SlotKind::Pool(field, ..) => {
                field.exprs()
            }
            SlotKind::Let(value, _) | SlotKind::Argument(value, ..) => vec![value],
            SlotKind::Other(ast::MemberKind::Assert(check)) => vec![&check.test],
            SlotKind::Domain(..) | SlotKind::Other(_) | SlotKind::Leftover => Vec::new(),
        }
    }

    pub(super) fn at(&self) -> Option<&'a ast::At> {
        self.field()?.clauses.at.as_ref()
    }

    /// It is pinned or pooled.
    pub(super) fn is_elsewhere(&self) -> bool {
        let in_pool = |at: &ast::At| {
            at.place
                .as_ref()
                .is_some_and(|place| place.as_name() != Some("file"))
        };
        self.at().is_some_and(|at| at.is_pinned || in_pool(at))
    }

    pub(super) fn takes_bytes(&self) -> bool {
        matches!(self.kind, SlotKind::Other(ast::MemberKind::Align { .. }))
            || self.field().is_some() && !self.is_elsewhere()
    }
}

impl<'a> Shape<'a> {
    pub(super) fn fields(&self) -> impl Iterator<Item = &'a ast::Field> {
        self.slots.iter().filter_map(Slot::field)
    }

    /// A member's position in the order of reading, in which the trailer comes first.
    pub(super) fn rank(&self, member: MemberId) -> usize {
        let first = self.trailer.map_or(0, |first| first.0);
        (member.0 + self.slots.len() - first) % self.slots.len()
    }

    pub(super) fn reading_order(&self) -> impl Iterator<Item = MemberId> + use<> {
        let first = self.trailer.map_or(0, |first| first.0);
        (first..self.slots.len()).chain(0..first).map(MemberId)
    }

    pub(super) fn add_var(
        &mut self,
        name: Name,
        kind: VarKind,
        value: Option<(ValueType, Facts)>,
        values: ValueSet,
    ) -> VarId {
        let (ty, facts) = value.unzip();
        self.vars.push(Var {
            name,
            kind,
            ty: ty.unwrap_or(ValueType::Opaque),
            values,
            is_inspected: false,
        });
        self.facts.push(facts);
        VarId(self.vars.len() - 1)
    }
}

pub(super) fn order_of(endian: ast::Endian) -> Order {
    match endian {
        ast::Endian::Little => Order::Little,
        ast::Endian::Big => Order::Big,
        ast::Endian::Native => Order::Native,
    }
}

/// Whether an `assert` names one of the struct's two sizes, and not a field that is called the same.
pub(super) fn is_size_assertion(scope: &Scope, check: &ast::Check) -> bool {
    let mut found = false;
    check.test.walk(&mut |part| {
        found |= part.as_name().is_some_and(|name| {
            matches!(name, "used_size" | "allocated_size") && !scope.names.contains_key(name)
        });
    });
    found
}
