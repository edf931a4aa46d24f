//! Finding fields that say more than their places would give back.
//!
//! In `len: i16, text: utf8 within len if len >= 0`, a length of -1 means that there is no text. The
//! writer would have nothing to measure and write 0, so such a field must stay in the value.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::linear::Solver;
use super::reach::{always_has, has_offset};
use crate::ir::{
    Expr, ExprKind, ExtentId, Field, Int, Interval, MemberId, MemberKind, Number, Struct, Type,
    VarId, VarKind,
};

/// How many values of a field are tried.
const MAX_PROBES: usize = 1024;
/// How many parts of an expression, with its `let`s, are looked at for one value.
const MAX_STEPS: usize = 256;

/// What the fields of one struct decide about its layout.
pub(super) struct Steering<'a> {
    item: &'a Struct,
    solver: &'a Solver<'a>,
    /// For each variable, the members with no `if` whose size or type depends on it.
    shaped: HashMap<VarId, Vec<MemberId>>,
}

impl<'a> Steering<'a> {
    pub(super) fn new(item: &'a Struct, solver: &'a Solver<'a>) -> Self {
        let mut shaped: HashMap<VarId, Vec<MemberId>> = HashMap::new();
        for (index, member) in item.members.iter().enumerate() {
            let exprs = match &member.kind {
                _ if member.condition.is_some() => continue,
                MemberKind::Field(field) => item.type_exprs(&field.ty),
                MemberKind::Skip(size) => vec![size],
                _ => continue,
            };
            for inputs in exprs.into_iter().map(|expr| solver.inputs(expr)) {
                for var in inputs.all() {
                    shaped.entry(var).or_default().push(MemberId(index));
                }
            }
        }
        Self {
            item,
            solver,
            shaped,
        }
    }

    /// Whether a valid file can miss all of a field's `sources`, and need it to be other than its default.
    pub(super) fn needs_value(&self, var: VarId, sources: &HashSet<ExtentId>) -> bool {
        let item = self.item;
        let Some(field) = item.field_of(var) else {
            return false;
        };
        let default = field.default.unwrap_or(0);
        let at = |value| Probe {
            solver: self.solver,
            var,
            value,
        };
        let places: BTreeSet<MemberId> = sources.iter().map(|&id| item[id].member).collect();
        // With several places, or a condition of its own, the field may be there only when a place is.
        let is_always_there =
            matches!(item[var].kind, VarKind::Field(id) if item[id].condition.is_none());
        if places.len() == 1 && is_always_there {
            let mut shaped = self.shaped.get(&var).into_iter().flatten();
            if !at(default).passes(field) || shaped.any(|id| !places.contains(id)) {
                return true;
            }
        }
        self.probes(field, &places).into_iter().any(|value| {
            value != default
                && places.iter().all(|&id| at(value).misses(item, id, sources))
                && at(value).passes(field)
        })
    }

    /// The values at which a test of the field is likely to turn, or none if no place tests it.
    fn probes(&self, field: &Field, places: &BTreeSet<MemberId>) -> Vec<i128> {
        let (mut edges, mut is_tested) = (Vec::new(), false);
        for member in places.iter().map(|&id| &self.item[id]) {
            let choice = member
                .as_field()
                .and_then(|place| place.ty.content().as_match());
            let mut sets: Vec<_> = (choice.iter().flat_map(|choice| &choice.arms))
                .flat_map(|arm| &arm.pattern)
                .collect();
            for test in member
                .condition
                .iter()
                .chain(choice.map(|choice| &choice.tag))
            {
                is_tested |= self.solver.depends_on(test, field.var);
                test.walk(&mut |part| match &part.kind {
                    ExprKind::Const(value) => edges.push(*value),
                    ExprKind::In(_, set) => sets.push(set),
                    _ => {}
                });
            }
            let intervals = sets.into_iter().flat_map(|set| set.intervals());
            edges.extend(intervals.flat_map(|interval| [interval.min, interval.max]));
        }
        if !is_tested {
            return Vec::new();
        }
        let bounds = bounds(&field.ty);
        let near = |edge: i128| [edge.saturating_sub(1), edge, edge.saturating_add(1)];
        (-128..=255)
            .chain([bounds.min, bounds.max])
            .chain(edges.into_iter().flat_map(near))
            .filter(|&value| bounds.contains(value))
            .take(MAX_PROBES)
            .collect()
    }
}

fn bounds(ty: &Type) -> Interval {
    let bounds = ty.as_integer().and_then(Number::bounds);
    bounds.unwrap_or(Int::U64.bounds())
}

/// One value of one field, with all others unknown.
struct Probe<'a> {
    solver: &'a Solver<'a>,
    var: VarId,
    value: i128,
}

impl Probe<'_> {
    /// Whether the field's `where` may hold.
    fn passes(&self, field: &Field) -> bool {
        (field.check.as_ref()).is_none_or(|check| self.result(&check.test) != Some(0))
    }

    /// Whether the member is surely absent, or takes an arm with none of the `sources`.
    fn misses(&self, item: &Struct, id: MemberId, sources: &HashSet<ExtentId>) -> bool {
        if (item[id].condition.as_ref()).is_some_and(|test| self.result(test) == Some(0)) {
            return true;
        }
        let Some(field) = item[id].as_field() else {
            return false;
        };
        let Type::Match(choice) = field.ty.content() else {
            return false;
        };
        let is_in_arms = field
            .ty
            .as_sized()
            .is_none_or(|(size, _)| !sources.contains(&size))
            && !has_offset(field, sources);
        let taken = self.result(&choice.tag).and_then(|tag| {
            let mut arms = choice.arms.iter();
            arms.find(|arm| arm.pattern.as_ref().is_none_or(|set| set.contains(tag)))
        });
        is_in_arms
            && taken.is_some_and(|arm| !arm.ty.as_ref().is_some_and(|ty| always_has(ty, sources)))
    }

    fn result(&self, expr: &Expr) -> Option<i128> {
        let given = |part: &Expr| (part.as_var() == Some(self.var)).then_some(self.value);
        self.solver.evaluate(expr, &given, &mut { MAX_STEPS })
    }
}
