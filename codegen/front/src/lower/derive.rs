//! Deciding which fields and parameters the writer works out from the data.

use std::collections::HashSet;

use super::circular::Derivations;
use super::linear::{Inputs, Solver};
use super::reach::is_always_reached;
use super::rounding::{self, Precisions, Rounded, Verdict};
use super::steering::Steering;
use super::{build, circular, goals};
use crate::ast::MAX_DEPTH;
use crate::ir::{
    Expr, ExprKind, ExtentId, ExtentUsage, MemberKind, Placement, Role, Struct, StructId, Type,
    ValueType, VarId, VarKind,
};

/// `callee` gives the structs that this one holds.
pub(super) fn run<'a>(
    item: &mut Struct,
    callee: &dyn Fn(StructId) -> &'a Struct,
    rounded: Rounded,
) {
    let arguments = rounding::rounded_arguments(item, callee);
    for (&extent, &step) in &arguments {
        item[extent].rounded_to = step;
    }
    let solver = Solver::new(item);
    let precisions = Precisions::new(item, &solver, arguments);
    let mut derivations = settle(item, &solver, &precisions);
    let (mut roundings, mut keeps_rounded) = (Vec::new(), false);
    // Only now, so that keeping one field changes nothing for the others.
    derivations.retain(|&var, sources| {
        if item
            .field_of(var)
            .is_some_and(|field| field.is_declared_stored)
        {
            return false;
        }
        match precisions.judge(var, sources, rounded) {
            Verdict::Exact => sources.retain(|source| precisions.is_exact(source.0, var)),
            Verdict::Scaled(rounding) => roundings.push(rounding),
            Verdict::Stays => {
                keeps_rounded = true;
                return false;
            }
        }
        goals::leave_to_padding(item, sources, |id| precisions.is_exact(id, var));
        true
    });
    (item.roundings, item.keeps_rounded) = (roundings, keeps_rounded);
    record(item, derivations);
    goals::set(item);
}

fn record(item: &mut Struct, derivations: Derivations) {
    for (var, sources) in derivations {
        let extents = sources.iter().map(|source| source.0).collect();
        for (extent, inverse) in sources {
            item[extent].usage = ExtentUsage::Derives { var, inverse };
        }
        match &mut item.vars[var.0].kind {
            VarKind::Param { derived_from, .. } => *derived_from = extents,
            VarKind::Field(member) => {
                if let MemberKind::Field(field) = &mut item.members[member.0].kind {
                    field.role = Role::Measured(extents);
                }
            }
            _ => {}
        }
    }
}

/// Derives all that can be, except what would have to be known in order to be measured, and what the
/// data does not always give back.
fn settle<'a>(
    item: &'a Struct,
    solver: &'a Solver<'a>,
    precisions: &'a Precisions<'a>,
) -> Derivations {
    let observed = (0..item.extents.len())
        .map(ExtentId)
        .filter(|&id| matches!(item[id].usage, ExtentUsage::Observed));
    let mut extents: Vec<(ExtentId, Inputs)> = observed
        .map(|id| (id, solver.inputs(&item[id].value)))
        .collect();
    extents.retain(|(_, inputs)| !inputs.is_too_many);
    extents.sort_by_key(|&(id, _)| (item[id].member, id));

    let steering = Steering::new(item, solver);
    let mut stored = HashSet::new();
    for _ in 0..MAX_DEPTH {
        let deriver = Deriver {
            item,
            solver,
            precisions,
            extents: &extents,
            stored: &stored,
        };
        let derivations = deriver.propose();
        let mut needed = circular::find(item, &derivations);
        for (&var, sources) in &derivations {
            let sources = extents_of(sources);
            if !is_always_reached(item, &sources) && steering.needs_value(var, &sources) {
                needed.push(var);
            }
        }
        if needed.is_empty() {
            return derivations;
        }
        stored.extend(needed);
    }
    Derivations::new()
}

struct Deriver<'a> {
    item: &'a Struct,
    solver: &'a Solver<'a>,
    precisions: &'a Precisions<'a>,
    extents: &'a [(ExtentId, Inputs)],
    /// The variables that must not be derived.
    stored: &'a HashSet<VarId>,
}

impl Deriver<'_> {
    fn propose(&self) -> Derivations {
        let mut derived = Derivations::new();
        // A field that one round derives is known in the next: `name_len`, then `length - name_len`.
        for _ in 0..MAX_DEPTH {
            let mut found =
                self.round(|var| self.is_free_field(var) && !derived.contains_key(&var));
            if found.is_empty() {
                break;
            }
            // A field that is only rounded so far waits, since the next round may give it exactly.
            let is_exact = |var: VarId, sources: &[(ExtentId, Expr)]| {
                sources
                    .iter()
                    .any(|source| self.precisions.is_exact(source.0, var))
            };
            if found.iter().any(|(&var, sources)| is_exact(var, sources)) {
                found.retain(|&var, sources| is_exact(var, sources));
            }
            derived.extend(found);
        }
        let taken: HashSet<ExtentId> = derived.values().flatten().map(|source| source.0).collect();
        let params = self.round(|var| {
            self.is_param(var) || self.is_free_field(var) && !derived.contains_key(&var)
        });
        for (var, mut sources) in params {
            sources.retain(|source| !taken.contains(&source.0));
            if self.is_param(var) && is_always_reached(self.item, &extents_of(&sources)) {
                derived.insert(var, sources);
            }
        }
        derived
    }

    /// Solves each extent that has exactly one unknown.
    fn round(&self, is_unknown: impl Fn(VarId) -> bool) -> Derivations {
        let mut found = Derivations::new();
        for (id, inputs) in self.extents {
            let mut unknowns = inputs.terms.iter().copied().filter(|&var| is_unknown(var));
            let (Some(var), None) = (unknowns.next(), unknowns.next()) else {
                continue;
            };
            let value = &self.item[*id].value;
            let observed = Expr {
                bounds: self.observed_bounds(*id),
                ..build::length(ExprKind::Observed(*id), value.span)
            };
            if let Some(inverse) = self
                .solver
                .solve(value, var, observed)
                .filter(|inverse| !self.stored.contains(&var) && !self.item.looks_ahead(inverse))
            {
                found.entry(var).or_default().push((*id, inverse));
            }
        }
        found
    }

    /// A count, size or offset is a length, but an argument is whatever 64 bits hold.
    fn observed_bounds(&self, extent: ExtentId) -> crate::ir::Interval {
        use crate::ir::{Int, Interval};
        let mut is_argument = false;
        if let Some(field) = self.item[self.item[extent].member].as_field() {
            field.ty.walk(&mut |ty| {
                is_argument |= matches!(ty, Type::Struct { args, .. } if args.contains(&extent))
            });
        }
        if is_argument {
            Int::I64.bounds().hull(Int::U64.bounds())
        } else {
            Interval::LENGTH
        }
    }

    /// Whether this is an integer field that has no definition.
    fn is_free_field(&self, var: VarId) -> bool {
        self.item.field_of(var).is_some_and(|field| {
            matches!(field.role, Role::Stored)
                && !matches!(self.item[var].kind, VarKind::Field(id) if self.item.is_foreseen(id))
                && matches!(field.placement, Placement::Next | Placement::At { .. })
                && field
                    .ty
                    .decoded()
                    .as_integer()
                    .is_some_and(|number| number.int().is_some() && !number.is_padding())
        })
    }

    fn is_param(&self, var: VarId) -> bool {
        matches!(self.item[var].kind, VarKind::Param { .. }) && self.item[var].ty == ValueType::Int
    }
}

fn extents_of(sources: &[(ExtentId, Expr)]) -> HashSet<ExtentId> {
    sources.iter().map(|source| source.0).collect()
}
