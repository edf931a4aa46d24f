//! Integer terms over the unknown content of a file, in a normal form, so that equal terms are
//! mostly the same term.

use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;

use bytespec_front::ir::{BinaryOp, BitRun, Interval, Mark, StructId, ValueSet, VarId};

/// A handle to a [`Node`]. A test is 0 or 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Term(usize);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Node {
    Const(i128),
    /// A value that nothing else is known to equal.
    Unknown(usize),
    /// A variable of a value of one of the old spec's structs.
    Field(Term, StructId, VarId),
    Index(Term, Term),
    Of(Term, Aspect),
    Run(Term, Run),
    /// Which elements of an array are in a set.
    Mask(Term, ValueSet),
    /// The array of the integers from one up to another.
    Range(Term, Term),
    /// An array with no elements.
    Empty,
    /// A constant plus multiples of other terms.
    Linear(i128, Vec<(Term, i128)>),
    /// What is missing from the first to a multiple of the second.
    Pad(Term, Term),
    /// Where the operator fails, this has some value that nothing is known of.
    Binary(BinaryOp, Term, Term),
    /// The operator does not fail.
    Defined(BinaryOp, Term, Term),
    In(Term, ValueSet),
    If(Term, Term, Term),
}

/// Something about a value that is not known either.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Aspect {
    Size,
    Len,
    Sum,
    Any,
    IsBigEndian,
    Arm(usize),
    Place(Mark),
}

/// Some bits of an integer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Run {
    pub(crate) shift: u32,
    pub(crate) width: u32,
    pub(crate) is_signed: bool,
}

impl Run {
    pub(crate) fn of(run: &BitRun) -> Self {
        Self {
            shift: run.shift,
            width: run.width,
            is_signed: run.is_signed,
        }
    }

    pub(crate) fn bounds(self) -> Interval {
        let min = -(i128::from(self.is_signed) << (self.width - 1));
        Interval::new(min, min + (1 << self.width) - 1)
    }

    pub(crate) fn get(self, bits: i128) -> i128 {
        let (min, size) = (self.bounds().min, 1 << self.width);
        (((bits >> self.shift) & (size - 1)) - min) % size + min
    }

    pub(crate) fn set(self, bits: i128, value: i128) -> i128 {
        let mask = ((1 << self.width) - 1) << self.shift;
        bits & !mask | (value << self.shift) & mask
    }
}

pub(crate) const FALSE: Term = Term(0);
pub(crate) const TRUE: Term = Term(1);
pub(crate) const ZERO: Term = FALSE;

pub(crate) fn only(value: i128) -> ValueSet {
    Interval::point(value).into()
}

pub(crate) fn between(min: i128, max: i128) -> ValueSet {
    Interval::new(min, max).into()
}

pub(crate) struct Terms {
    /// Each with the values that it can have whatever else holds.
    nodes: Vec<(Rc<Node>, ValueSet)>,
    handles: HashMap<Rc<Node>, Term>,
}

impl Terms {
    pub(crate) fn new() -> Self {
        let mut terms = Self {
            nodes: Vec::new(),
            handles: HashMap::new(),
        };
        terms.int(0);
        terms.int(1);
        terms
    }

    pub(crate) fn node(&self, term: Term) -> Rc<Node> {
        Rc::clone(&self.nodes[term.0].0)
    }

    pub(crate) fn domain(&self, term: Term) -> &ValueSet {
        &self.nodes[term.0].1
    }

    pub(crate) fn as_const(&self, term: Term) -> Option<i128> {
        match *self.nodes[term.0].0 {
            Node::Const(value) => Some(value),
            _ => None,
        }
    }

    pub(crate) fn add_node(&mut self, node: Node, domain: impl Into<ValueSet>) -> Term {
        if let Some(&term) = self.handles.get(&node) {
            return term;
        }
        let (node, term) = (Rc::new(node), Term(self.nodes.len()));
        self.nodes.push((Rc::clone(&node), domain.into()));
        self.handles.insert(node, term);
        term
    }

    pub(crate) fn int(&mut self, value: i128) -> Term {
        self.add_node(Node::Const(value), Interval::point(value))
    }

    pub(crate) fn unknown(&mut self, domain: impl Into<ValueSet>) -> Term {
        self.add_node(Node::Unknown(self.nodes.len()), domain)
    }

    /// An element of an array, standing for all of them.
    pub(crate) fn any_element(&mut self, array: Term) -> Term {
        let index = self.unknown(Interval::LENGTH);
        self.add_node(Node::Index(array, index), Interval::ALL)
    }

    pub(crate) fn of(&mut self, value: Term, aspect: Aspect) -> Term {
        let domain = match aspect {
            _ if *self.node(value) == Node::Empty => return ZERO,
            Aspect::Size | Aspect::Len | Aspect::Place(_) => Interval::LENGTH,
            Aspect::Any | Aspect::IsBigEndian => Interval::BOOL,
            Aspect::Sum | Aspect::Arm(_) => Interval::ALL,
        };
        self.add_node(Node::Of(value, aspect), domain)
    }

    pub(crate) fn run(&mut self, bits: Term, run: Run) -> Term {
        match self.as_const(bits) {
            Some(bits) => self.int(run.get(bits)),
            None => self.add_node(Node::Run(bits, run), run.bounds()),
        }
    }

    /// `constant` plus the multiples, unless a coefficient overflows.
    pub(crate) fn linear(
        &mut self,
        mut constant: i128,
        multiples: &[(Term, i128)],
    ) -> Option<Term> {
        let mut parts = BTreeMap::<Term, i128>::new();
        for &(term, factor) in multiples {
            let (inner_constant, inner) = self.expand(term);
            constant = constant.checked_add(inner_constant.checked_mul(factor)?)?;
            for (part, coefficient) in inner {
                let total = parts.entry(part).or_default();
                *total = total.checked_add(coefficient.checked_mul(factor)?)?;
            }
        }
        parts.retain(|_, coefficient| *coefficient != 0);
        let parts: Vec<(Term, i128)> = parts.into_iter().collect();
        Some(match (constant, parts.as_slice()) {
            (_, []) => self.int(constant),
            (0, &[(term, 1)]) => term,
            _ => self.add_node(Node::Linear(constant, parts), Interval::ALL),
        })
    }

    /// The same value, with a long sum as one part, so that a chain of sums does not copy it again and
    /// again. The simplifier opens it up.
    pub(crate) fn shortened(&mut self, term: Term) -> Term {
        const MAX_PARTS: usize = 64;
        let Node::Linear(constant, parts) = &*self.node(term) else {
            return term;
        };
        if parts.len() <= MAX_PARTS {
            return term;
        }
        let sum = self.add_node(Node::Linear(0, parts.clone()), Interval::ALL);
        let part = self.add_node(Node::Binary(BinaryOp::Add, sum, ZERO), Interval::ALL);
        self.linear(*constant, &[(part, 1)]).unwrap_or(term)
    }

    fn expand(&self, term: Term) -> (i128, Vec<(Term, i128)>) {
        match &*self.nodes[term.0].0 {
            Node::Const(value) => (*value, Vec::new()),
            Node::Linear(constant, parts) => (*constant, parts.clone()),
            _ => (0, vec![(term, 1)]),
        }
    }

    pub(crate) fn add(&mut self, a: Term, b: Term) -> Term {
        self.binary(BinaryOp::Add, a, b)
    }

    pub(crate) fn sub(&mut self, a: Term, b: Term) -> Term {
        self.binary(BinaryOp::Sub, a, b)
    }

    pub(crate) fn eq(&mut self, a: Term, b: Term) -> Term {
        if a == b {
            TRUE
        } else {
            self.binary(BinaryOp::Eq, a, b)
        }
    }

    pub(crate) fn le(&mut self, a: Term, b: Term) -> Term {
        self.binary(BinaryOp::Le, a, b)
    }

    pub(crate) fn not(&mut self, test: Term) -> Term {
        self.is_in(test, &only(0))
    }

    pub(crate) fn and(&mut self, a: Term, b: Term) -> Term {
        self.choose(a, b, FALSE)
    }

    pub(crate) fn or(&mut self, a: Term, b: Term) -> Term {
        self.choose(a, TRUE, b)
    }

    pub(crate) fn implies(&mut self, a: Term, b: Term) -> Term {
        if a == b {
            TRUE
        } else {
            self.choose(a, b, TRUE)
        }
    }

    pub(crate) fn binary(&mut self, op: BinaryOp, a: Term, b: Term) -> Term {
        use BinaryOp as Op;
        let (left, right) = (self.as_const(a), self.as_const(b));
        if let Some(value) = left
            .zip(right)
            .and_then(|(left, right)| op.apply(left, right))
        {
            return self.int(value);
        }
        let mut compare = |differences: ValueSet| {
            let difference = self.linear(0, &[(a, 1), (b, -1)])?;
            Some(self.is_in(difference, &differences))
        };
        let normal = match (op, left, right) {
            (Op::Eq, ..) => compare(only(0)),
            (Op::Ne, ..) => compare(only(0).complement()),
            (Op::Lt, ..) => compare(between(i128::MIN, -1)),
            (Op::Le, ..) => compare(between(i128::MIN, 0)),
            (Op::Gt, ..) => compare(between(1, i128::MAX)),
            (Op::Ge, ..) => compare(between(0, i128::MAX)),
            (Op::And, ..) => Some(self.and(a, b)),
            (Op::Or, ..) => Some(self.or(a, b)),
            (Op::Add, ..) => self.linear(0, &[(a, 1), (b, 1)]),
            (Op::Sub, ..) => self.linear(0, &[(a, 1), (b, -1)]),
            (Op::Mul, Some(factor), _) => self.linear(0, &[(b, factor)]),
            (Op::Mul, _, Some(factor)) => self.linear(0, &[(a, factor)]),
            (Op::Shl, _, Some(bits @ 0..=126)) => self.linear(0, &[(a, 1 << bits)]),
            (Op::RoundUp, ..) => {
                let padding = self.pad(a, b);
                Some(self.add(a, padding))
            }
            _ => None,
        };
        let is_symmetric = matches!(
            op,
            Op::Mul | Op::BitAnd | Op::BitOr | Op::BitXor | Op::Min | Op::Max
        );
        let (a, b) = if is_symmetric {
            (a.min(b), a.max(b))
        } else {
            (a, b)
        };
        normal.unwrap_or_else(|| self.add_node(Node::Binary(op, a, b), Interval::ALL))
    }

    pub(crate) fn pad(&mut self, value: Term, to: Term) -> Term {
        let Some(multiple @ 1..) = self.as_const(to) else {
            return self.add_node(Node::Pad(value, to), between(0, i128::MAX));
        };
        let rest = self.modulo(value, multiple).unwrap_or(value);
        match self.as_const(rest) {
            Some(rest) => self.int((multiple - rest.rem_euclid(multiple)) % multiple),
            None => self.add_node(Node::Pad(rest, to), between(0, multiple - 1)),
        }
    }

    /// A simpler term with the same remainder.
    fn modulo(&mut self, value: Term, modulus: i128) -> Option<Term> {
        let (constant, mut parts) = self.expand(value);
        for (part, coefficient) in &mut parts {
            // Padding to a multiple of the modulus cancels what it pads.
            if let Node::Pad(padded, to) = *self.node(*part)
                && self
                    .as_const(to)
                    .is_some_and(|to| to > 0 && to % modulus == 0)
            {
                (*part, *coefficient) = (padded, coefficient.checked_neg()?);
            }
        }
        let sum = self.linear(constant, &parts)?;
        let (constant, mut parts) = self.expand(sum);
        parts
            .iter_mut()
            .for_each(|(_, coefficient)| *coefficient = coefficient.rem_euclid(modulus));
        self.linear(constant.rem_euclid(modulus), &parts)
    }

    pub(crate) fn defined(&mut self, op: BinaryOp, a: Term, b: Term) -> Term {
        self.add_node(Node::Defined(op, a, b), Interval::BOOL)
    }

    pub(crate) fn is_in(&mut self, term: Term, set: &ValueSet) -> Term {
        let domain = self.domain(term);
        if !domain.meets(set) {
            return FALSE;
        }
        if set.covers(domain) {
            return TRUE;
        }
        match &*self.node(term) {
            Node::In(..) if set.contains(1) => term,
            Node::In(inner, values) => self.is_in(*inner, &values.complement()),
            Node::Linear(constant, parts) => {
                let sign = parts[0].1.signum();
                let flipped: Vec<(Term, i128)> = parts
                    .iter()
                    .map(|&(part, factor)| (part, factor.saturating_mul(sign)))
                    .collect();
                let is_exact = parts.iter().all(|&(_, factor)| factor != i128::MIN);
                match (self.linear(0, &flipped), solve(set, *constant, sign)) {
                    (Some(rest), Some(values)) if is_exact && rest != term => {
                        self.is_in(rest, &values)
                    }
                    _ => self.add_node(Node::In(term, set.clone()), Interval::BOOL),
                }
            }
            _ => self.add_node(Node::In(term, set.clone()), Interval::BOOL),
        }
    }

    pub(crate) fn choose(&mut self, test: Term, then: Term, otherwise: Term) -> Term {
        match (test, then, otherwise) {
            (TRUE, ..) => return then,
            (FALSE, ..) => return otherwise,
            (_, TRUE, FALSE) => return test,
            _ if then == otherwise => return then,
            _ => {}
        }
        // `x in a || x in b` and its like are one test of `x`.
        if let Node::In(subject, set) = &*self.node(test) {
            let values = |branch: Term| match &*self.node(branch) {
                Node::In(other, values) if other == subject => Some(values.clone()),
                Node::Const(0) => Some(ValueSet::default()),
                Node::Const(1) => Some(Interval::ALL.into()),
                _ => None,
            };
            if let Some((inside, outside)) = values(then).zip(values(otherwise)) {
                return self.is_in(
                    *subject,
                    &set.intersection(&inside).union(&outside.difference(set)),
                );
            }
        }
        let domain = self.domain(then).union(self.domain(otherwise));
        self.add_node(Node::If(test, then, otherwise), domain)
    }
}

/// The `x` for which `constant + sign * x` is in `set`, whose extreme ends stand for no bound.
fn solve(set: &ValueSet, constant: i128, sign: i128) -> Option<ValueSet> {
    let end = |value: i128| match value {
        i128::MIN | i128::MAX if sign > 0 => Some(value),
        i128::MIN | i128::MAX => Some(!value),
        _ => value.checked_sub(constant)?.checked_mul(sign),
    };
    let intervals = set.intervals().iter().map(|interval| {
        let (first, last) = (end(interval.min)?, end(interval.max)?);
        Some(Interval::new(first.min(last), first.max(last)))
    });
    intervals.collect()
}
