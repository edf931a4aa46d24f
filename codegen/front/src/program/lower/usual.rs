//! What a writer would make of a derived field, worked out from what a reader has.

use super::context::{Lowerer, Mode};
use super::terms::both;
use crate::ir::{
    BinaryOp, Expr, ExprKind, ExtentId, ExtentUsage, Field, MemberId, Role, StructId, Type, VarId,
    VarKind,
};
use crate::program::facts::Program;
use crate::program::term::{Local, Term, TermKind};

/// A measured field or a derived parameter, for a reader at the end of its struct.
#[derive(Clone, Debug)]
pub struct Usual {
    /// The field or parameter.
    pub var: VarId,
    /// The test under which it is there.
    pub when: Option<Term>,
    /// The first of these that is reached gives its value.
    pub origins: Vec<Origin>,
    /// Its value if none is.
    pub otherwise: i128,
    /// A writer always gives it the value that it was read with.
    pub is_exact: bool,
}

/// An extent that a variable is derived from.
#[derive(Clone, Debug)]
pub struct Origin {
    /// The member that has it.
    pub member: MemberId,
    /// The number of that member's regions around it that have a size or a delimiter.
    pub depth: usize,
    /// The test under which it is reached.
    pub when: Option<Term>,
    /// The local that gets what a writer would find.
    pub local: Local,
    /// What it would find. [`Local::Bytes`] stands for the size of that member.
    pub found: Term,
    /// The variable's value, given that local.
    pub inverse: Term,
}

impl Program<'_> {
    /// Each variable of a struct that a writer derives from extents, and its skipped bits.
    pub fn usual_values(&self, id: StructId) -> Vec<Usual> {
        let (lowerer, item) = (Lowerer::new(self, id, Mode::Inspect), &self.spec[id]);
        let usual = |var: VarId| {
            let (sources, field) = (item.sources_of(var), item.field_of(var));
            if let (Some(Role::Implied(value)), VarKind::Field(member)) =
                (field.map(|field| &field.role), &item[var].kind)
            {
                return lowerer.least(var, *member, value);
            }
            let origins: Vec<Origin> = sources
                .iter()
                .filter_map(|&id| lowerer.origin(id))
                .collect();
            Some(Usual {
                var,
                when: match item[var].kind {
                    VarKind::Field(member) => lowerer.was_there(member),
                    _ => None,
                },
                is_exact: !field.is_some_and(Field::is_skipped)
                    && origins.first()?.when.is_none()
                    && is_affine(&item[sources[0]].expected(), var),
                origins,
                otherwise: field.and_then(|field| field.default).unwrap_or(0),
            })
        };
        (0..item.vars.len()).map(VarId).filter_map(usual).collect()
    }

    /// The fields with a default whose condition looks ahead, each with the test that a writer writes it.
    pub fn written_by_value(&self, id: StructId) -> Vec<(MemberId, Term)> {
        let (lowerer, item) = (Lowerer::new(self, id, Mode::Write), &self.spec[id]);
        let fields = item
            .fields()
            .filter(|(member, field)| field.default.is_some() && item.is_foreseen(*member));
        fields
            .map(|(member, _)| (member, lowerer.differs(member)))
            .collect()
    }
}

impl Lowerer<'_> {
    /// A derived width, which a file need not have as small as can be, or a flag, which only a flawed file has otherwise.
    fn least(&self, var: VarId, member: MemberId, value: &Expr) -> Option<Usual> {
        let origin = || Origin {
            member,
            depth: 0,
            when: None,
            local: Local::Var(var),
            found: self.var(var),
            inverse: self.term(value),
        };
        (!matches!(value.kind, ExprKind::ByArm(..))).then(|| Usual {
            var,
            when: None,
            origins: vec![origin()],
            otherwise: 0,
            is_exact: value.has(&|kind| matches!(kind, ExprKind::Present(_))),
        })
    }

    fn origin(&self, id: ExtentId) -> Option<Origin> {
        let (extent, member) = (&self.item[id], self.item[id].member);
        let ExtentUsage::Derives { inverse, .. } = &extent.usage else {
            return None;
        };
        let inside = self.item[member]
            .as_field()
            .and_then(|field| self.way_to(id, &field.ty));
        let (depth, is_taken) = inside.unwrap_or_default();
        let mut as_writer = self.clone();
        as_writer.reached = Some(self.found(id));
        Some(Origin {
            member,
            depth,
            when: both(self.was_there(member), is_taken),
            local: Local::Found(id),
            // By the struct's end, a reader can no longer look ahead from there.
            found: match extent.value.look() {
                Some(_) => Term::length(TermKind::Local(Local::Bytes(member))),
                None => self.term(&extent.expected()),
            },
            inverse: as_writer.term(inverse),
        })
    }

    /// A member's condition, for a reader that has moved on from where it looked ahead.
    fn was_there(&self, member: MemberId) -> Option<Term> {
        match self.item[member].condition.as_ref()?.look() {
            Some(_) => Some(Term::test(TermKind::Local(Local::Holds(member)))),
            None => self.condition(member),
        }
    }

    /// The regions around an extent of a type, and the test that its arm is taken.
    fn way_to(&self, id: ExtentId, ty: &Type) -> Option<(usize, Option<Term>)> {
        if let Some(choice) = ty.as_match() {
            let mut arms = choice.arms.iter().enumerate();
            let (index, (depth, _)) =
                arms.find_map(|(index, arm)| Some((index, self.way_to(id, arm.ty.as_ref()?)?)))?;
            if choice.tag.uses_cursor() {
                let arm = Term::length(TermKind::Local(Local::Arm(self.item[id].member)));
                let own = crate::ir::ValueSet::from(crate::ir::Interval::point(index as i128));
                return Some((depth, Some(Term::test(TermKind::In(arm.into(), own)))));
            }
            let earlier = choice.arms[..index]
                .iter()
                .filter_map(|arm| arm.pattern.as_ref());
            let mut tags = earlier
                .fold(crate::ir::ValueSet::default(), |all, tags| all.union(tags))
                .complement();
            if let Some(own) = &choice.arms[index].pattern {
                tags = tags.intersection(own);
            }
            return Some((
                depth,
                Some(Term::test(TermKind::In(
                    self.term(&choice.tag).into(),
                    tags,
                ))),
            ));
        }
        let is_own = |expr: &&Expr| std::ptr::eq(*expr, &self.item[id].value);
        match ty.parts().find_map(|part| self.way_to(id, part)) {
            Some((depth, test)) => Some((depth + usize::from(is_bounded(ty)), test)),
            None => self
                .item
                .type_exprs(ty)
                .iter()
                .any(is_own)
                .then_some((0, None)),
        }
    }
}

/// Whether a type is a region whose end is known without a look at its value.
fn is_bounded(ty: &Type) -> bool {
    use crate::ir::Source::{Delimiter, Room, Size};
    (ty.as_region())
        .is_some_and(|region| matches!(region.source, Size(_) | Room { .. } | Delimiter(_)))
}

/// Whether an expression is the variable with constants added and multiplied, which loses nothing.
fn is_affine(expr: &Expr, var: VarId) -> bool {
    match &expr.kind {
        ExprKind::Binary(BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul, a, b) => {
            (b.as_const().is_some() && is_affine(a, var))
                || (a.as_const().is_some() && is_affine(b, var))
        }
        _ => expr.as_var() == Some(var),
    }
}
