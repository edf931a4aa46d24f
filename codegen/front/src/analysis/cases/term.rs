//! A struct's expressions in a normal form, in which equal ones are the same term.
//!
//! A `let` is replaced by its value and a comparison with a constant becomes a set, so what is learned
//! from `version > 8` also decides `is_new`, after `let is_new = !(version < 9)`.

use std::collections::HashMap;

use crate::analysis::findings::Findings;
use crate::analysis::number::Number;
use crate::ir::{
    BinaryOp, Expr, ExprKind, ExtentId, Interval, Mark, MemberId, MemberKind, Repeat, Spec, Struct,
    Type, ValueSet, ValueType, VarId, VarKind,
};

/// A `let` with more parts than this stays a variable, which bounds the size of every term.
const MAX_LET_SIZE: usize = 96;

/// A position in [`Terms`]. Parameters come first, and a term comes after its parts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct TermId(usize);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Node {
    Const(i128),
    Var(VarId),
    Position(Mark),
    UsedSize,
    AllocatedSize,
    /// The expression at this address, which is like no other.
    Unique(usize),
    /// A part or a property of other values, about which only its type tells anything.
    Query(Query, Vec<TermId>),
    /// Of the comparisons, only `==` and `<` remain.
    Binary(BinaryOp, TermId, TermId),
    In(TermId, ValueSet),
    If(TermId, TermId, TermId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Query {
    Field(VarId),
    BitRun(usize),
    Index,
    Len,
    Sum,
    Any,
    /// Its second part tells which elements count.
    Mask,
    Cast,
    Opaque(usize),
    Origin,
    Over(crate::ir::Fold),
    Equal,
    /// The number that [`Terms`] gave the string that a value is.
    String,
    Unknown,
}

impl Node {
    pub(super) fn parts(&self) -> Vec<TermId> {
        match self {
            Self::Query(_, parts) => parts.clone(),
            Self::Binary(_, a, b) => vec![*a, *b],
            Self::In(a, _) => vec![*a],
            Self::If(a, b, c) => vec![*a, *b, *c],
            _ => Vec::new(),
        }
    }
}

pub(super) struct Term<'a> {
    pub(super) node: Node,
    /// What its type allows.
    pub(super) range: Number,
    /// It names an array's element, so it has no one value in the struct.
    pub(super) is_per_element: bool,
    /// The first expression that it came from.
    pub(super) origin: Option<&'a Expr>,
    /// The last member that can make use of a fact about it.
    pub(super) last_use: Option<usize>,
    size: usize,
}

/// What is known about the other items so far.
pub(super) struct Known<'k> {
    pub(super) spec: &'k Spec,
    /// The values of each closed enum.
    pub(super) enums: &'k [Option<Number>],
    pub(super) findings: &'k [Findings],
}

impl Known<'_> {
    /// The values of a part of another value, where more is known than its bounds.
    fn range(&self, expr: &Expr) -> Option<Number> {
        if let ExprKind::Field(base, var) = &expr.kind
            && let ValueType::Struct(id) = base.ty
            && let Some(values) = self.findings[id.0].values.get(var)
        {
            return Some(values.clone());
        }
        self.variants(&expr.ty).cloned()
    }

    fn variants(&self, ty: &ValueType) -> Option<&Number> {
        match ty {
            ValueType::Enum(id) => self.enums[id.0].as_ref(),
            _ => None,
        }
    }
}

/// The extent that `len` of a field of this type equals.
fn stated_length(ty: &Type) -> Option<ExtentId> {
    match ty {
        Type::Bytes { count, .. } => *count,
        Type::Array(array) => match array.repeat {
            Repeat::Count(count) => Some(count),
            _ => None,
        },
        Type::Region(_) => match ty.as_sized()? {
            (size, Type::Bytes { .. } | Type::Text(_)) => Some(size),
            (_, inner) => stated_length(inner),
        },
        Type::Number(_) | Type::Text(_) | Type::Struct { .. } | Type::Match(_) => None,
    }
}

/// The terms of one struct.
#[derive(Default)]
pub(super) struct Terms<'a> {
    terms: Vec<Term<'a>>,
    by_node: HashMap<Node, TermId>,
    /// Keyed by address, as an expression has no id.
    by_expr: HashMap<*const Expr, TermId>,
    by_var: Vec<TermId>,
    /// For the term of an array, that of its stated count.
    lengths: HashMap<TermId, TermId>,
    /// A number for each string that some value is compared with.
    strings: HashMap<&'a [u8], i128>,
}

impl<'a> std::ops::Index<TermId> for Terms<'a> {
    type Output = Term<'a>;

    fn index(&self, id: TermId) -> &Term<'a> {
        &self.terms[id.0]
    }
}

impl<'a> Terms<'a> {
    pub(super) fn new(item: &'a Struct, known: &Known) -> Self {
        let mut terms = Self::default();
        for (index, var) in item.vars.iter().enumerate() {
            let range = match var.ty {
                ValueType::Bits(id) => Some(known.spec[id].repr.bounds().into()),
                _ => match known.variants(&var.ty) {
                    Some(all) if *all.values() == var.values => Some(all.clone()),
                    _ => Number::of_set(&var.values),
                },
            };
            let id = terms.intern(Node::Var(VarId(index)));
            terms.terms[id.0].range = range.unwrap_or_else(Number::any);
            terms.terms[id.0].is_per_element = matches!(var.kind, VarKind::Element);
            terms.by_var.push(id);
        }
        for member in item.reading_order() {
            if let MemberKind::Let { var, value } = &item[member].kind {
                let value = terms.add(value, known);
                if terms[value].size <= MAX_LET_SIZE {
                    terms.by_var[var.0] = value;
                }
            } else if let Some(field) = item[member].as_field()
                && let Some(count) = stated_length(&field.ty)
            {
                let count = terms.add(&item[count].value, known);
                if terms[count].size <= MAX_LET_SIZE {
                    terms.lengths.insert(terms.of_var(field.var), count);
                }
            }
        }
        for member in item.reading_order() {
            for expr in item.member_exprs(member) {
                terms.add(expr, known);
            }
        }
        terms.find_last_uses(item);
        terms
    }

    /// The term of one of the struct's expressions, or of a part of one.
    pub(super) fn of(&self, expr: &Expr) -> TermId {
        self.by_expr[&std::ptr::from_ref(expr)]
    }

    pub(super) fn of_var(&self, var: VarId) -> TermId {
        self.by_var[var.0]
    }

    /// The term, if an expression has it.
    pub(super) fn find(&self, node: &Node) -> Option<TermId> {
        self.by_node.get(node).copied()
    }

    fn intern(&mut self, node: Node) -> TermId {
        if let Some(id) = self.find(&node) {
            return id;
        }
        let id = TermId(self.terms.len());
        let parts = node.parts();
        self.terms.push(Term {
            range: match node {
                Node::Const(value) => Number::exact(value),
                Node::Position(_) | Node::UsedSize | Node::AllocatedSize => Number::at_least(0),
                _ => Number::any(),
            },
            is_per_element: parts.iter().any(|&part| self[part].is_per_element),
            size: 1 + parts.iter().map(|&part| self[part].size).sum::<usize>(),
            node: node.clone(),
            origin: None,
            last_use: None,
        });
        self.by_node.insert(node, id);
        id
    }

    fn add(&mut self, expr: &'a Expr, known: &Known) -> TermId {
        let operands = expr.operands().into_iter();
        let parts: Vec<TermId> = operands.map(|part| self.add(part, known)).collect();
        let id = match &expr.kind {
            ExprKind::Const(value) => self.intern(Node::Const(*value)),
            ExprKind::Var(var) => self.of_var(*var),
            ExprKind::Position(Mark::Start) => self.intern(Node::Const(0)),
            ExprKind::Position(mark) => self.intern(Node::Position(*mark)),
            ExprKind::UsedSize => self.intern(Node::UsedSize),
            ExprKind::AllocatedSize => self.intern(Node::AllocatedSize),
            ExprKind::Cast(inner) if inner.ty != ValueType::Bytes => parts[0],
            ExprKind::Not(_) => self.not(parts[0]),
            ExprKind::Binary(op, ..) => self.binary(*op, parts[0], parts[1]),
            ExprKind::In(_, set) => self.intern(Node::In(parts[0], set.clone())),
            ExprKind::If(..) => self.intern(Node::If(parts[0], parts[1], parts[2])),
            ExprKind::Len(_) if self.lengths.contains_key(&parts[0]) => self.lengths[&parts[0]],
            ExprKind::Mask(_, set) => {
                let test = self.intern(Node::In(parts[0], set.clone()));
                self.query(expr, vec![parts[0], test], known)
            }
            ExprKind::Which(_, strings) => self.which(parts[0], strings),
            ExprKind::Here
            | ExprKind::Remaining(_)
            | ExprKind::Peek(..)
            | ExprKind::Literal(_)
            | ExprKind::Item(_) => {
                let id = self.intern(Node::Unique(std::ptr::from_ref(expr).addr()));
                self.terms[id.0].range = known.range(expr).unwrap_or_else(|| expr.bounds.into());
                self.terms[id.0].is_per_element = !matches!(expr.kind, ExprKind::Item(_));
                id
            }
            _ => self.query(expr, parts, known),
        };
        self.terms[id.0].origin.get_or_insert(expr);
        self.by_expr.insert(expr, id);
        id
    }

    fn query(&mut self, expr: &Expr, parts: Vec<TermId>, known: &Known) -> TermId {
        let query = match &expr.kind {
            ExprKind::Field(_, var) => Query::Field(*var),
            ExprKind::BitRun(_, run) => Query::BitRun(*run),
            ExprKind::Index(..) => Query::Index,
            ExprKind::Len(_) => Query::Len,
            ExprKind::Sum(_) => Query::Sum,
            ExprKind::Any(_) => Query::Any,
            ExprKind::Mask(..) => Query::Mask,
            ExprKind::Cast(_) => Query::Cast,
            ExprKind::Opaque(index, _) => Query::Opaque(*index),
            ExprKind::Origin => Query::Origin,
            ExprKind::Over(fold, ..) => Query::Over(*fold),
            ExprKind::Equal(..) => Query::Equal,
            _ => Query::Unknown,
        };
        let id = self.intern(Node::Query(query, parts));
        self.terms[id.0].range = known.range(expr).unwrap_or_else(|| expr.bounds.into());
        id
    }

    /// The position of a value among some strings, as tests of the one string that it is. What is learned
    /// from one comparison then decides the others.
    fn which(&mut self, value: TermId, strings: &'a [Vec<u8>]) -> TermId {
        let number = |string: &'a Vec<u8>| {
            let next = self.strings.len() as i128;
            *self.strings.entry(string).or_insert(next)
        };
        let numbers: Vec<i128> = strings.iter().map(number).collect();
        let string = self.intern(Node::Query(Query::String, vec![value]));
        self.search(string, &numbers, 0, numbers.len())
    }

    /// The position from `first` to `last` at which `string` is among the `numbers`, or else `last`.
    fn search(&mut self, string: TermId, numbers: &[i128], first: usize, last: usize) -> TermId {
        if first == last {
            return self.intern(Node::Const(last as i128));
        }
        let middle = first.midpoint(last);
        let earlier = numbers[first..=middle].iter().copied().map(Interval::point);
        let test = self.intern(Node::In(string, earlier.collect()));
        let then = self.search(string, numbers, first, middle);
        let otherwise = self.search(string, numbers, middle + 1, last);
        self.intern(Node::If(test, then, otherwise))
    }

    fn not(&mut self, test: TermId) -> TermId {
        self.intern(Node::In(test, Interval::point(0).into()))
    }

    fn binary(&mut self, op: BinaryOp, a: TermId, b: TermId) -> TermId {
        use BinaryOp::{Add, BitAnd, Eq, Ge, Gt, Le, Lt, Mul, Ne};
        let constant = |id: TermId| match self[id].node {
            Node::Const(value) => Some(value),
            _ => None,
        };
        let node = match (op, constant(a), constant(b)) {
            (Gt, ..) => return self.binary(Lt, b, a),
            (Ne | Ge | Le, ..) => {
                let opposite = match op {
                    Ne => self.binary(Eq, a, b),
                    Ge => self.binary(Lt, a, b),
                    _ => self.binary(Lt, b, a),
                };
                return self.not(opposite);
            }
            (Eq | Add | Mul | BitAnd, Some(_), None) => return self.binary(op, b, a),
            (Eq, _, Some(value)) => Node::In(a, Interval::point(value).into()),
            (Lt, _, Some(value)) => {
                let rest = ValueSet::from(Interval::new(value, i128::MAX));
                Node::In(a, rest.complement())
            }
            (Lt, Some(value), _) => {
                let rest = ValueSet::from(Interval::new(i128::MIN, value));
                Node::In(b, rest.complement())
            }
            (Eq | Add | Mul | BitAnd, None, None) => Node::Binary(op, a.min(b), a.max(b)),
            _ => Node::Binary(op, a, b),
        };
        self.intern(node)
    }

    fn find_last_uses(&mut self, item: &Struct) {
        let end = item.members.len();
        let members = (0..end).rev();
        let is_size_assert =
            |&index: &usize| matches!(item.members[index].kind, MemberKind::SizeAssert(_));
        // Size assertions are tried at the end, wherever they stand.
        let at_end = members.clone().filter(is_size_assert).map(|at| (at, end));
        for (member, time) in at_end.chain(members.map(|at| (at, at))) {
            let exprs = item.member_exprs(MemberId(member));
            let mut pending: Vec<TermId> = exprs.into_iter().map(|expr| self.of(expr)).collect();
            while let Some(id) = pending.pop() {
                if self[id].last_use.is_some() {
                    continue;
                }
                self.terms[id.0].last_use = Some(time);
                pending.extend(self[id].node.parts());
                if let Node::Var(var) = self[id].node
                    && let VarKind::Field(field) = item[var].kind
                {
                    pending.extend(item[field].condition.iter().map(|test| self.of(test)));
                }
            }
        }
    }
}
