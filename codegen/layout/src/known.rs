//! The numbers that are known without reading a file.

use std::collections::BTreeMap;

use bytespec_front::ir::{
    BinaryOp, Expr, ExprKind, Interval, Mark, Member, MemberKind, Role, Spec, Struct, ValueSet,
    ValueType, VarId, VarKind,
};

/// A number of a struct that can be given a value: a variable, or one run of a `bits` variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Input {
    pub(crate) var: VarId,
    pub(crate) run: Option<usize>,
}

impl Input {
    pub(crate) fn whole(var: VarId) -> Self {
        Self { var, run: None }
    }

    /// What a variable stands for, through any `let`s that only rename.
    pub(crate) fn of_var(item: &Struct, var: VarId) -> Self {
        let renamed = definition(item, var).and_then(|value| Self::of(item, value));
        renamed.unwrap_or(Self::whole(var))
    }

    pub(crate) fn of(item: &Struct, expr: &Expr) -> Option<Self> {
        match &expr.kind {
            ExprKind::Var(var) => Some(Self::of_var(item, *var)),
            ExprKind::BitRun(bits, run) => Some(Self {
                run: Some(*run),
                ..Self::of(item, bits)?
            }),
            _ => None,
        }
    }

    /// Every input of a struct, under each of its names. Those of `let`s come first.
    pub(crate) fn all(spec: &Spec, item: &Struct) -> Vec<(String, Self)> {
        let mut vars: Vec<VarId> = (0..item.vars.len()).map(VarId).collect();
        vars.retain(|&var| !matches!(item[var].kind, VarKind::Element | VarKind::Carried(_)));
        vars.retain(|&var| item[var].name.text != "_");
        vars.sort_by_key(|&var| definition(item, var).is_none());
        let mut inputs = Vec::new();
        for var in vars {
            let name = &item[var].name.text;
            match item[var].ty {
                ValueType::Int | ValueType::Bool | ValueType::Enum(_) => {}
                ValueType::Bits(id) => {
                    inputs.extend(spec[id].runs.iter().enumerate().map(|(index, run)| {
                        let run_name = format!("{name}.{}", run.name.text);
                        (
                            run_name,
                            Self {
                                var,
                                run: Some(index),
                            },
                        )
                    }));
                }
                _ => continue,
            }
            inputs.push((name.clone(), Self::of_var(item, var)));
        }
        inputs
    }

    pub(crate) fn ty(self, spec: &Spec, item: &Struct) -> ValueType {
        match (&item[self.var].ty, self.run) {
            (ValueType::Bits(id), Some(run)) => match &spec[*id].runs[run] {
                run if run.width == 1 && !run.is_signed => ValueType::Bool,
                _ => ValueType::Int,
            },
            (ty, _) => ty.clone(),
        }
    }

    /// The values that it has in a valid file, or more.
    pub(crate) fn values(self, spec: &Spec, item: &Struct) -> ValueSet {
        let var = &item[self.var];
        let mut values = match (&var.ty, self.run, definition(item, self.var)) {
            (ValueType::Bits(id), Some(run), _) => {
                let run = &spec[*id].runs[run];
                let min = -(i128::from(run.is_signed) << (run.width - 1));
                Interval::new(min, min + (1 << run.width) - 1).into()
            }
            (ValueType::Bits(id), None, _) => spec[*id].repr.bounds().into(),
            (_, _, Some(value)) => results(value),
            _ => var.values.clone(),
        };
        let always = item
            .members
            .iter()
            .filter(|member| member.condition.is_none());
        for member in always {
            let check = match &member.kind {
                MemberKind::Field(field) => field.check.as_ref(),
                MemberKind::Assert(check) => Some(check),
                _ => None,
            };
            if let Some(check) = check {
                self.narrow(item, &check.test, &mut values);
            }
        }
        values
    }

    fn narrow(self, item: &Struct, test: &Expr, values: &mut ValueSet) {
        let (subject, allowed) = match &test.kind {
            ExprKind::Binary(BinaryOp::And, left, right) => {
                self.narrow(item, left, values);
                return self.narrow(item, right, values);
            }
            ExprKind::In(subject, set) => (subject, set.clone()),
            ExprKind::Binary(op, subject, limit) => match (op, limit.as_const()) {
                (BinaryOp::Eq, Some(n)) => (subject, Interval::point(n).into()),
                (BinaryOp::Le, Some(n)) => (subject, Interval::new(i128::MIN, n).into()),
                (BinaryOp::Ge, Some(n)) => (subject, Interval::new(n, i128::MAX).into()),
                _ => return,
            },
            _ => return,
        };
        if Self::of(item, subject) == Some(self) {
            *values = values.intersection(&allowed);
        }
    }
}

fn results(expr: &Expr) -> ValueSet {
    match &expr.kind {
        ExprKind::If(_, then, otherwise) => results(then).union(&results(otherwise)),
        _ => expr.bounds.into(),
    }
}

/// The value of a `let`.
pub(crate) fn definition(item: &Struct, var: VarId) -> Option<&Expr> {
    match item[var].kind {
        VarKind::Let(member) => match &item[member].kind {
            MemberKind::Let { value, .. } => Some(value),
            _ => None,
        },
        _ => None,
    }
}

/// What is known of one struct's numbers and places.
#[derive(Clone, Debug, Default)]
pub(crate) struct Known {
    pub(crate) inputs: BTreeMap<Input, i128>,
    pub(crate) marks: BTreeMap<Mark, u64>,
}

impl Known {
    /// Adds the `let`s, constants and defaults that follow from the rest.
    pub(crate) fn complete(&mut self, spec: &Spec, item: &Struct) {
        for id in item.reading_order() {
            self.learn(spec, item, &item[id]);
        }
    }

    pub(crate) fn learn(&mut self, spec: &Spec, item: &Struct, member: &Member) {
        let (var, value) = match &member.kind {
            MemberKind::Let { var, value } => (*var, self.number(spec, item, value)),
            MemberKind::Field(field) => {
                match (
                    self.holds(spec, item, member.condition.as_ref()),
                    &field.role,
                ) {
                    (Some(false), _) => (field.var, field.default),
                    (Some(true), Role::Constant(value)) => (field.var, Some(*value)),
                    _ => return,
                }
            }
            _ => return,
        };
        if let Some(value) = value {
            self.inputs.entry(Input::whole(var)).or_insert(value);
        }
    }

    pub(crate) fn holds(&self, spec: &Spec, item: &Struct, test: Option<&Expr>) -> Option<bool> {
        test.map_or(Some(true), |test| Some(self.number(spec, item, test)? != 0))
    }

    pub(crate) fn size(&self, spec: &Spec, item: &Struct, expr: &Expr) -> Option<u64> {
        self.number(spec, item, expr)?.try_into().ok()
    }

    pub(crate) fn number(&self, spec: &Spec, item: &Struct, expr: &Expr) -> Option<i128> {
        expr.evaluate(&mut |part| {
            let given = Input::of(item, part).and_then(|input| self.inputs.get(&input));
            given.copied().or_else(|| {
                match (&part.kind, part.operands().first().map(|of| &of.ty)) {
                    (ExprKind::Var(var), _) => self.inputs.get(&Input::whole(*var)).copied(),
                    (ExprKind::BitRun(bits, run), Some(&ValueType::Bits(id))) => {
                        Some(spec[id].runs[*run].value_in(self.number(spec, item, bits)?))
                    }
                    (ExprKind::Position(mark), _) => {
                        self.marks.get(mark).map(|&offset| offset.into())
                    }
                    _ => None,
                }
            })
        })
    }
}
