//! The steps that make up a value. They go through a struct as a reader would, and draw what it reads.

use super::context::Lowerer;
use super::ops::Site;
use crate::ir::{self, Field, Int, MemberId, MemberKind, Order, Role, Scalar, ValueType, VarId};
use crate::program::op::{Draw, Number};
use crate::program::step::{Action, Step, Transfer};
use crate::program::term::Local;

/// A parameter with no more values than this gets each alike.
const MOST_LISTED: usize = 64;

impl Lowerer<'_> {
    pub(super) fn draw_steps(&self) -> Vec<Step> {
        let mut steps = Vec::new();
        for member in self.item.reading_order() {
            match &self.item[member].kind {
                MemberKind::Assert(check) if self.item.looks_ahead(&check.test) => {}
                MemberKind::Let { .. } | MemberKind::Assert(_) => {
                    self.read_member(member, &mut steps)
                }
                MemberKind::Field(field) if !field.is_only_viewed() => {
                    steps.extend(self.draw_field(member, field))
                }
                _ => {}
            }
        }
        steps
    }

    fn draw_field(&self, member: MemberId, field: &Field) -> Option<Step> {
        let is_drawn = |var: &VarId| match self.item[*var].kind {
            ir::VarKind::Carried(owner) => owner < member,
            _ => self.item.field_of(*var).is_none() || *var < field.var,
        };
        let action = match &field.role {
            Role::Magic(_) | Role::Constant(_) | Role::Checksum(_) => return None,
            Role::Computed(value)
                if value.vars().iter().all(is_drawn) && self.item.trailer.is_none() =>
            {
                Action::Bind(
                    Local::Var(field.var),
                    self.fit_field(field, self.term(value)),
                )
            }
            Role::Stored
            | Role::Computed(_)
            | Role::Measured(_)
            | Role::Implied(_)
            | Role::Collected(_) => {
                let mut site = Site::new(member, field);
                let op = self.field_op(&mut site);
                // The parts of a `join` follow from it, whatever was drawn for them.
                let is_joined = field
                    .ty
                    .as_number()
                    .is_some_and(|number| number.joined().is_some());
                let check = field.check.as_ref().filter(|check| {
                    (field.is_owned() || matches!(field.role, Role::Implied(_)))
                        && !is_joined
                        && !self.item.looks_ahead(&check.test)
                });
                let retry = check.map(|check| self.having(Local::Var(field.var)).1.check(check));
                Action::Transfer(Box::new(Transfer {
                    retry,
                    ..site.transfer(op, None)
                }))
            }
        };
        Some(Step {
            when: self.condition(member),
            default: self.default(field),
            ..self.step(member, action)
        })
    }

    /// How to make up a parameter, unless it is a pool.
    pub(super) fn draw_param(&self, var: VarId) -> Option<Number> {
        let value = match self.item[var].ty {
            ValueType::Bool => Scalar::Bool,
            ValueType::Enum(id) => Scalar::Enum(id),
            ValueType::Bits(id) => Scalar::Bits(id),
            ValueType::Int => Scalar::Int(self.program.holder(self.id, var).unwrap_or(Int::U64)),
            _ => return None,
        };
        let number = ir::Number::fixed(value);
        let number = self.number(
            &number,
            &Field::new(var, ir::Type::fixed(value), Order::Little),
            true,
        );
        let listed = self.item[var]
            .values
            .list(MOST_LISTED)
            .filter(|_| self.item[var].ty == ValueType::Int);
        Some(Number {
            draw: listed.map(Draw::OneOf).or(number.draw.clone()),
            ..number
        })
    }
}
