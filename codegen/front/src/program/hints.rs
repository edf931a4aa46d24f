//! Which numbers steer a layout, and which of their values are worth trying.

use std::collections::{BTreeSet, HashMap};

use crate::ir::{
    BinaryOp, BitsId, Expr, ExprKind, ExtentUsage, MemberId, Spec, StructId, Type, ValueSet,
    ValueType, VarId, VarKind,
};

/// Enough for an arm for each value of a byte.
const MOST_HINTS: usize = 256;
/// How many operators and `let`s a value is followed back through.
const MOST_STEPS: usize = 16;

/// A number that a made-up value chooses.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Choice {
    /// A field or a parameter, or each element of one.
    Var(StructId, VarId),
    /// A run of bits.
    Run(BitsId, usize),
}

/// For each number that some expression looks at, the values at which the outcome changes.
pub(super) struct Hints(
    HashMap<Choice, BTreeSet<i128>>,
    /// The same for text and bytes.
    HashMap<Choice, BTreeSet<Vec<u8>>>,
);

impl Hints {
    pub(super) fn new(spec: &Spec) -> Self {
        let mut hints = Self(HashMap::new(), HashMap::new());
        let mut arguments = Vec::new();
        for (id, item) in spec
            .structs
            .iter()
            .enumerate()
            .map(|(index, item)| (StructId(index), item))
        {
            for expr in (0..item.members.len()).flat_map(|index| item.member_exprs(MemberId(index)))
            {
                expr.walk(&mut |part| hints.note(spec, id, part));
            }
            for extent in &item.extents {
                if let ExtentUsage::Derives { var, inverse } = &extent.usage {
                    let values = [0, 1, 2, 3, 5].into_iter().filter_map(|observed| {
                        inverse.evaluate(&mut |part| {
                            matches!(part.kind, ExprKind::Observed(_)).then_some(observed)
                        })
                    });
                    hints
                        .0
                        .entry(Choice::Var(id, *var))
                        .or_default()
                        .extend(values);
                }
            }
            for (_, field) in item.fields() {
                field.ty.walk(&mut |ty| match ty {
                    Type::Match(choice) => {
                        let patterns = || choice.arms.iter().flat_map(|arm| &arm.pattern);
                        let named: ValueSet =
                            patterns().flat_map(ValueSet::intervals).copied().collect();
                        let other = ValueSet::from(choice.tag.bounds).difference(&named);
                        // Small numbers are tried anyway, but the patterns may take all of those.
                        let other = other.hull().map(|hull| hull.min).filter(|&least| least > 3);
                        hints.add(
                            spec,
                            id,
                            &choice.tag,
                            patterns().flat_map(samples).chain(other),
                        );
                    }
                    Type::Struct { id: callee, args } => {
                        let pairs = args.iter().zip(&spec[*callee].params);
                        arguments.extend(
                            pairs.map(|(&arg, &param)| (id, &item[arg].value, *callee, param)),
                        );
                    }
                    _ => {}
                });
            }
        }
        // What matters to a parameter matters to its arguments, a few structs up.
        for &(id, arg, callee, param) in arguments.iter().cycle().take(3 * arguments.len()) {
            let values = spec[callee][param].values.list(16).unwrap_or_default();
            let inner = hints.of(Choice::Var(callee, param)).unwrap_or_default();
            hints.add(spec, id, arg, values.into_iter().chain(inner));
        }
        hints
    }

    /// The values worth trying, or `None` if nothing depends on the number.
    pub(super) fn of(&self, choice: Choice) -> Option<Vec<i128>> {
        self.0
            .get(&choice)
            .map(|values| values.iter().copied().take(MOST_HINTS).collect())
    }

    /// The strings that text or bytes are compared with.
    pub(super) fn strings(&self, choice: Choice) -> Vec<Vec<u8>> {
        let strings = self.1.get(&choice).into_iter().flatten();
        strings.take(MOST_HINTS).cloned().collect()
    }

    fn note(&mut self, spec: &Spec, id: StructId, expr: &Expr) {
        self.add(spec, id, expr, []);
        match &expr.kind {
            ExprKind::Which(subject, strings) => {
                if let Some(choice) = choice(spec, id, subject) {
                    self.1
                        .entry(choice)
                        .or_default()
                        .extend(strings.iter().cloned());
                }
            }
            ExprKind::In(subject, set) => self.add(spec, id, subject, samples(set)),
            ExprKind::Binary(op, left, right) if op.is_test() || *op == BinaryOp::BitAnd => {
                for (subject, other) in [(left, right), (right, left)] {
                    let near = |value: i128| match op {
                        BinaryOp::Eq | BinaryOp::Ne | BinaryOp::BitAnd => vec![value],
                        _ => vec![value.saturating_sub(1), value, value.saturating_add(1)],
                    };
                    self.add(
                        spec,
                        id,
                        subject,
                        other.as_const().into_iter().flat_map(near),
                    );
                }
            }
            _ => {}
        }
    }

    /// Notes the numbers that make `subject` one of `values`, as 0xC0 makes `status >> 4` 0xC.
    fn add<'a>(
        &mut self,
        spec: &'a Spec,
        id: StructId,
        mut subject: &'a Expr,
        values: impl IntoIterator<Item = i128>,
    ) {
        let mut values: Vec<i128> = values.into_iter().collect();
        for _ in 0..MOST_STEPS {
            subject = match &subject.kind {
                ExprKind::Var(var) => match spec[id][*var].kind {
                    VarKind::Let(member) => spec[id].member_exprs(member).pop().unwrap_or(subject),
                    _ => break,
                },
                ExprKind::Binary(op, left, right) => {
                    let Some(constant) = right.as_const() else {
                        break;
                    };
                    values = values
                        .iter()
                        .filter_map(|&value| undo(*op, value, constant))
                        .collect();
                    left
                }
                _ => break,
            };
        }
        if let Some(choice) = choice(spec, id, subject) {
            self.0.entry(choice).or_default().extend(values);
        }
    }
}

/// A number that gives `result` when `op` is applied to it and `constant`.
fn undo(op: BinaryOp, result: i128, constant: i128) -> Option<i128> {
    use BinaryOp::{Add, BitAnd, BitOr, BitXor, Div, Mul, Rem, Shl, Shr, Sub};
    let inverse = match op {
        Add => Sub,
        Sub => Add,
        Mul => Div,
        Div => Mul,
        Shl => Shr,
        Shr => Shl,
        BitXor => BitXor,
        BitAnd | BitOr | Rem => return Some(result),
        _ => return None,
    };
    inverse.apply(result, constant)
}

/// The number that an expression is no more than.
fn choice(spec: &Spec, id: StructId, expr: &Expr) -> Option<Choice> {
    match (
        &expr.kind,
        expr.operands().first().map(|operand| &operand.ty),
    ) {
        (ExprKind::Var(var), _) => match spec[id][*var].kind {
            VarKind::Let(member) => choice(spec, id, spec[id].member_exprs(member).pop()?),
            VarKind::Element => {
                let owner = spec[id].fields().find(|(member, _)| {
                    spec[id]
                        .member_exprs(*member)
                        .iter()
                        .any(|expr| expr.vars().contains(var))
                })?;
                match owner.1.ty.content() {
                    Type::Array(array) => match &array.repeat {
                        crate::ir::Repeat::Parallel { source, .. } => choice(spec, id, source),
                        _ => Some(Choice::Var(id, owner.1.var)),
                    },
                    _ => Some(Choice::Var(id, owner.1.var)),
                }
            }
            _ => Some(Choice::Var(id, *var)),
        },
        (ExprKind::Field(_, var), Some(ValueType::Struct(owner))) => {
            Some(Choice::Var(*owner, *var))
        }
        (ExprKind::BitRun(_, run), Some(ValueType::Bits(bits))) => Some(Choice::Run(*bits, *run)),
        (ExprKind::Cast(inner) | ExprKind::Index(inner, _), _) => choice(spec, id, inner),
        _ => None,
    }
}

fn samples(set: &ValueSet) -> Vec<i128> {
    let ends = || {
        set.intervals()
            .iter()
            .flat_map(|interval| [interval.min, interval.max])
            .collect()
    };
    set.list(16).unwrap_or_else(ends)
}
