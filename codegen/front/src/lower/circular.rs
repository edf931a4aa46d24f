//! Finding derived variables that the writer would need in order to measure them.

use std::collections::{BTreeMap, HashSet};

use crate::graph;
use crate::ir::{
    Expr, ExprKind, ExtentId, Field, Mark, MemberId, MemberKind, Order, Placement, Role, Struct,
    VarId,
};

/// For each derived variable, its extents in the order of their members, each with its inverse.
pub(super) type Derivations = BTreeMap<VarId, Vec<(ExtentId, Expr)>>;

/// What the writer can have done.
#[derive(Clone, Copy)]
enum Goal {
    /// It knows this variable.
    Know(VarId),
    /// It has encoded this member, or set room aside for it.
    Encode(MemberId),
    /// It has placed every member before this position.
    Reach(usize),
}

/// For each goal, the goals that come first.
struct Needs<'a> {
    item: &'a Struct,
    graph: Vec<Vec<usize>>,
}

/// The variables of `derivations` that are part of a circle.
pub(super) fn find(item: &Struct, derivations: &Derivations) -> Vec<VarId> {
    if derivations.is_empty() {
        return Vec::new();
    }
    let mut needs = Needs {
        item,
        graph: vec![Vec::new(); item.vars.len() + 2 * item.members.len() + 1],
    };
    let chooser = item
        .members
        .iter()
        .position(|member| matches!(member.kind, MemberKind::ChooseOrder(_)));
    for id in (0..item.members.len()).map(MemberId) {
        needs.add(Goal::Reach(id.0 + 1), Goal::Reach(id.0));
        needs.member(id, derivations, chooser.map(MemberId));
    }
    for (&var, sources) in derivations {
        for (extent, inverse) in sources {
            needs.compute(Goal::Know(var), inverse);
            needs.observe(Goal::Know(var), *extent);
        }
    }
    let groups = graph::components(&needs.graph)
        .into_iter()
        .filter(|group| graph::is_cycle(&needs.graph, group));
    let in_circle: HashSet<usize> = groups.flatten().collect();
    derivations
        .keys()
        .copied()
        .filter(|var| in_circle.contains(&var.0))
        .collect()
}

impl Needs<'_> {
    fn node(&self, goal: Goal) -> usize {
        match goal {
            Goal::Know(var) => var.0,
            Goal::Encode(member) => self.item.vars.len() + member.0,
            Goal::Reach(position) => self.item.vars.len() + self.item.members.len() + position,
        }
    }

    fn add(&mut self, goal: Goal, first: Goal) {
        let (goal, first) = (self.node(goal), self.node(first));
        self.graph[goal].push(first);
    }

    fn compute(&mut self, goal: Goal, expr: &Expr) {
        expr.walk(&mut |part| match part.kind {
            ExprKind::Var(var) => self.add(goal, Goal::Know(var)),
            ExprKind::Position(Mark::Reached(member) | Mark::Before(member)) => {
                self.add(goal, Goal::Reach(member.0))
            }
            ExprKind::Position(Mark::After(member)) => self.add(goal, Goal::Reach(member.0 + 1)),
            ExprKind::Position(Mark::End) => self.add(goal, Goal::Reach(self.item.members.len())),
            _ => {}
        });
    }

    fn observe(&mut self, goal: Goal, extent: ExtentId) {
        let id = self.item[extent].member;
        let is_offset = match &self.item[id].kind {
            MemberKind::Field(field) if field.ty.has_length(extent) => return,
            MemberKind::Field(field) => {
                matches!(field.placement, Placement::At { offset, .. } if offset == extent)
            }
            MemberKind::Pool(pool) => pool.offset.is_some_and(|(offset, _)| offset == extent),
            _ => false,
        };
        self.add(
            goal,
            if is_offset {
                Goal::Reach(id.0 + 1)
            } else {
                Goal::Encode(id)
            },
        );
    }

    fn member(&mut self, id: MemberId, derivations: &Derivations, chooser: Option<MemberId>) {
        let item = self.item;
        let encode = Goal::Encode(id);
        let mut takes_bytes = true;
        match &item[id].kind {
            MemberKind::Let { var, value } => return self.compute(Goal::Know(*var), value),
            MemberKind::ChooseOrder(test) => return self.compute(encode, test),
            MemberKind::Skip(_) | MemberKind::Align(_) => item
                .member_exprs(id)
                .into_iter()
                .for_each(|expr| self.compute(encode, expr)),
            MemberKind::Field(field) if field.reliance == crate::ir::Reliance::Checked => {
                let exprs = item.member_exprs(id).into_iter();
                let is_own = |expr: &&Expr| expr.vars().contains(&field.var);
                return exprs
                    .filter(|expr| !is_own(expr))
                    .for_each(|expr| self.compute(Goal::Know(field.var), expr));
            }
            MemberKind::Field(field) => {
                takes_bytes = matches!(field.placement, Placement::Next | Placement::At { .. });
                self.field(id, field, derivations.contains_key(&field.var));
                if let (Order::Chosen, Some(chooser)) = (field.order, chooser) {
                    self.add(encode, Goal::Encode(chooser));
                }
            }
            _ => {}
        }
        if takes_bytes {
            self.add(Goal::Reach(id.0 + 1), encode);
        }
    }

    fn field(&mut self, id: MemberId, field: &Field, is_measured: bool) {
        let item = self.item;
        let (encode, know) = (Goal::Encode(id), Goal::Know(field.var));
        let is_stored = matches!(field.role, Role::Stored) && !is_measured;
        // The writer goes by the owned value for an optional stored field, and by the condition for others.
        if let Some(condition) = item[id]
            .condition
            .as_ref()
            .filter(|_| !is_stored || field.default.is_some())
        {
            self.compute(encode, condition);
            if !is_stored {
                self.compute(know, condition);
            }
        }
        if let Role::Computed(value) | Role::Implied(value) = &field.role {
            self.compute(know, value);
        }
        for carry in field.array().into_iter().flat_map(|array| &array.carries) {
            self.add(Goal::Know(carry.last), encode);
        }
        // Room can be set aside only for an integer whose size does not depend on its value.
        let is_staged = field.ty.as_integer().is_some() && !field.is_patchable();
        if !is_stored && (is_staged || field.ty.has_via() && field.coded_size.is_none()) {
            self.add(encode, know);
        }
        item.given_exprs(&field.ty)
            .into_iter()
            .for_each(|expr| self.compute(encode, expr));
    }
}
