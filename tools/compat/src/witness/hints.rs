//! The numbers that are worth trying for each field.

use std::collections::{HashMap, HashSet};

use bytespec_front::ir::{
    Expr, ExprKind, MemberKind, Placement, Spec, Struct, StructId, Type, ValueSet, ValueType,
    VarId, VarKind,
};

use crate::pairing::members;

pub(super) struct Hints {
    /// By the name of a field or a run: the constants that either spec has in an expression with it,
    /// or in the patterns that it is matched against, and their neighbours. Going by name also reaches
    /// most parameters that a field is passed to.
    constants: HashMap<String, Vec<i128>>,
    /// The old variables that take part in a size, and so have to be small.
    sizes: HashSet<(StructId, VarId)>,
}

impl Hints {
    pub(super) fn new(old: &Spec, new: &Spec) -> Self {
        let mut hints = Self {
            constants: HashMap::new(),
            sizes: HashSet::new(),
        };
        for spec in [old, new] {
            spec.structs
                .iter()
                .for_each(|item| hints.add_constants(spec, item));
        }
        for values in hints.constants.values_mut() {
            values.sort_unstable();
            values.dedup();
        }
        // A size can be an argument of an argument.
        for _ in 0..4 {
            (0..old.structs.len()).for_each(|index| hints.add_sizes(old, StructId(index)));
        }
        hints
    }

    pub(super) fn constants(&self, name: &str) -> &[i128] {
        self.constants.get(name).map_or(&[], Vec::as_slice)
    }

    pub(super) fn is_size(&self, id: StructId, var: VarId) -> bool {
        self.sizes.contains(&(id, var))
    }

    fn add_constants(&mut self, spec: &Spec, item: &Struct) {
        for id in members(item) {
            for expr in item.member_exprs(id) {
                self.add(spec, item, expr, Vec::new());
            }
            if let Some(Type::Match(choice)) = item[id].as_field().map(|field| field.ty.content()) {
                let patterns = choice.arms.iter().filter_map(|arm| arm.pattern.as_ref());
                self.add(spec, item, &choice.tag, patterns.flat_map(ends).collect());
            }
        }
    }

    fn add(&mut self, spec: &Spec, item: &Struct, expr: &Expr, mut constants: Vec<i128>) {
        let mut names = Vec::new();
        expr.walk(
            &mut |part| match (&part.kind, part.operands().first().map(|holder| &holder.ty)) {
                (&ExprKind::Const(value), _) => {
                    constants.extend([value.saturating_sub(1), value, value.saturating_add(1)])
                }
                (ExprKind::In(_, set), _) => constants.extend(ends(set)),
                (ExprKind::Var(var), _) => names.push(&item[*var].name.text),
                (ExprKind::Field(_, var), Some(ValueType::Struct(id))) => {
                    names.push(&spec[*id][*var].name.text)
                }
                (ExprKind::BitRun(_, run), Some(ValueType::Bits(id))) => {
                    names.push(&spec[*id].runs[*run].name.text)
                }
                _ => {}
            },
        );
        for name in names {
            self.constants
                .entry(name.clone())
                .or_default()
                .extend(&constants);
        }
    }

    fn add_sizes(&mut self, spec: &Spec, id: StructId) {
        let (item, mut pending) = (&spec[id], Vec::new());
        for member in members(item) {
            match &item[member].kind {
                MemberKind::Skip(size) => pending.push(size),
                MemberKind::Align(align) => pending.push(&align.to),
                MemberKind::Field(field) => {
                    field.ty.walk(&mut |ty| match ty {
                        Type::Struct { id, args } => {
                            let args = spec[*id].params.iter().zip(args);
                            pending.extend(
                                args.filter(|(var, _)| self.is_size(*id, **var))
                                    .map(|(_, &arg)| &item[arg].value),
                            );
                        }
                        Type::Match(_) => {}
                        _ => pending.extend(item.type_exprs(ty).first()),
                    });
                    if let Placement::Pinned { offset, .. } = &field.placement {
                        pending.push(offset);
                    }
                }
                _ => {}
            }
        }
        let mut seen = HashSet::new();
        while let Some(expr) = pending.pop() {
            match (&expr.kind, expr.operands().first().map(|holder| &holder.ty)) {
                _ if expr.ty == ValueType::Bool => {}
                (&ExprKind::Var(var), _) if seen.insert(var) => {
                    self.sizes.insert((id, var));
                    if let VarKind::Let(member) = item[var].kind {
                        pending.extend(item.member_exprs(member));
                    }
                }
                (&ExprKind::Field(_, var), Some(&ValueType::Struct(holder))) => {
                    self.sizes.insert((holder, var));
                }
                _ => pending.extend(expr.operands()),
            }
        }
    }
}

fn ends(set: &ValueSet) -> impl Iterator<Item = i128> {
    set.intervals()
        .iter()
        .flat_map(|range| [range.min, range.max])
}
