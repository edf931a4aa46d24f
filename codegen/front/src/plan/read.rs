//! The steps that read a struct.

use super::marks::members_between;
use super::runs::{Unit, units};

use crate::ir::{
    Checksum, Coverage, Expr, ExprKind, Mark, MemberId, MemberKind, Placement, ReadStep, Role,
    Spec, Struct, VarKind,
};

pub(super) fn plan(spec: &Spec, item: &Struct) -> Vec<ReadStep> {
    let end = item.members.len();
    let split = item.trailer.as_ref().map_or(end, |trailer| trailer.first.0);
    let has_step =
        |id: MemberId| !(matches!(item[id].kind, MemberKind::Align(_)) && item.jump_follows(id));
    let mut all = units(spec, item, split..end, has_step);
    let trailer_units = all.len();
    all.extend(units(spec, item, 0..split, has_step));

    let schedule = Schedule::new(item, &all);
    let mut verified_after = vec![Vec::new(); all.len()];
    for (id, _) in item.fields() {
        if let Some(time) = schedule.verification_time(id) {
            verified_after[time].push(ReadStep::Verify(id));
        }
    }

    let mut steps = Vec::from_iter(item.trailer.as_ref().map(|_| ReadStep::EnterTrailer));
    let mut is_opened = vec![false; end];
    for (time, (unit, verified)) in all.into_iter().zip(verified_after).enumerate() {
        match unit {
            Unit::Run(run) => steps.push(ReadStep::Run(run)),
            Unit::Member(id) => {
                for pool in pools_named(item, id) {
                    if !std::mem::replace(&mut is_opened[pool.0], true) {
                        steps.push(ReadStep::OpenPool(pool));
                    }
                }
                steps.push(ReadStep::Member(id));
            }
        }
        steps.extend(verified);
        if time + 1 == trailer_units {
            steps.push(ReadStep::LeaveTrailer);
        }
    }
    steps
}

/// The members whose values or places an expression names.
fn sources(item: &Struct, expr: &Expr) -> Vec<MemberId> {
    let mut found = Vec::new();
    expr.walk(&mut |part| match part.kind {
        ExprKind::Var(var) => match item[var].kind {
            VarKind::Field(id) | VarKind::Let(id) | VarKind::Pool(id) | VarKind::Carried(id) => {
                found.push(id)
            }
            VarKind::Param { .. } | VarKind::Element => {}
        },
        ExprKind::Position(Mark::Before(id) | Mark::After(id)) => found.push(id),
        _ => {}
    });
    found
}

/// The struct's own pools that a member is, points into or passes on.
fn pools_named(item: &Struct, id: MemberId) -> Vec<MemberId> {
    let mut vars = Vec::new();
    match &item[id].kind {
        MemberKind::Pool(pool) => vars.push(pool.var),
        MemberKind::Field(field) => {
            if let Placement::Pooled { pool, .. } = field.placement {
                vars.push(pool);
            }
            vars.extend(
                item.type_exprs(&field.ty)
                    .into_iter()
                    .filter_map(Expr::as_var),
            );
        }
        _ => {}
    }
    let pools = vars.into_iter().filter_map(|var| match item[var].kind {
        VarKind::Pool(pool) => Some(pool),
        _ => None,
    });
    pools.collect()
}

/// When each member is read, as a position among the units.
struct Schedule<'a> {
    item: &'a Struct,
    /// Zero for a member with no step.
    times: Vec<usize>,
    last: usize,
}

impl<'a> Schedule<'a> {
    fn new(item: &'a Struct, units: &[Unit]) -> Self {
        let mut times = vec![0; item.members.len()];
        for (time, unit) in units.iter().enumerate() {
            for member in unit.members() {
                times[member.0] = time;
            }
        }
        Self {
            item,
            times,
            last: units.len().saturating_sub(1),
        }
    }

    /// When a field can be compared with its definition, if it has one.
    fn verification_time(&self, id: MemberId) -> Option<usize> {
        let needed = match &self.item[id].as_field()?.role {
            Role::Computed(value) => self.expr_time(value),
            Role::Checksum(checksum) => self.checksum_time(checksum),
            _ => return None,
        };
        Some(needed.max(self.times[id.0]))
    }

    fn latest(&self, members: impl IntoIterator<Item = MemberId>) -> usize {
        let times = members.into_iter().map(|member| self.times[member.0]);
        times.max().unwrap_or(0)
    }

    fn mark_time(&self, mark: Mark) -> usize {
        match mark {
            Mark::Start => 0,
            Mark::Reached(member) | Mark::Before(member) | Mark::After(member) => {
                self.times[member.0]
            }
            Mark::End => self.last,
        }
    }

    fn expr_time(&self, expr: &Expr) -> usize {
        let mut time = self.latest(sources(self.item, expr));
        expr.walk(&mut |part| {
            if let ExprKind::Position(mark) = part.kind {
                time = time.max(self.mark_time(mark));
            }
        });
        time
    }

    fn checksum_time(&self, checksum: &Checksum) -> usize {
        let covered = match checksum.coverage {
            Coverage::Range(from, to) => {
                let inside = self.latest(members_between(self.item, from, to).map(MemberId));
                inside.max(self.mark_time(from)).max(self.mark_time(to))
            }
            Coverage::Pooled(member) | Coverage::Plain(member) => self.times[member.0],
            Coverage::File => 0,
        };
        let covered = checksum
            .exprs()
            .map(|expr| self.expr_time(expr))
            .fold(covered, usize::max);
        covered.max(self.latest(checksum.zeroed.iter().copied()))
    }
}
