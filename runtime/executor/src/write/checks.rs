//! The write steps that produce no bytes: deriving fields, and holding the value to the spec.

use bytespec::__v1 as rt;
use bytespec::Result;
use bytespec_front::ir::{
    self, ExtentId, ExtentUsage, MemberId, MemberKind, Role, Type, VarId, VarKind,
};

use super::Open;
use crate::eval::{self, Free};
use crate::plan::is_owned;
use crate::{Value, lowering};

impl Open<'_, '_> {
    /// Whether a member is written.
    pub(super) fn is_present(&self, id: MemberId) -> Result<bool> {
        let item = self.item.ir;
        if item.is_optional(id) && item[id].as_field().is_some_and(is_owned) {
            return Ok(!self.item.owned(self.values, id).is_absent());
        }
        self.scope().holds(id, &mut Free)
    }

    pub(super) fn count(&self, extent: ExtentId) -> Result<()> {
        let id = self.item.ir[extent].member;
        let len = match self.item.owned(self.values, id) {
            Value::Absent if self.item.ir.is_optional(id) => return Ok(()),
            value @ Value::Int(_) => return Err(value.is_not("an array")),
            value => eval::len(value)?,
        };
        self.frame.observed[extent.0].set(Some(len as i128));
        Ok(())
    }

    pub(super) fn bind(&mut self, var: VarId) -> Result<()> {
        let item = self.item.ir;
        self.frame.numbers[var.0] = match &item[var].kind {
            VarKind::Param { repr, derived_from } => {
                let (number, bounds) = (self.measure(derived_from)?.unwrap_or(0), repr.bounds());
                self.item
                    .check_argument(var, rt::fit(number, bounds.min, bounds.max)?)?;
                Some(number)
            }
            &VarKind::Field(id) | &VarKind::Let(id) => match &item[id].kind {
                MemberKind::Let { value, .. } => Some(self.scope().number(value, &mut Free)?),
                MemberKind::Field(field) => self.derive(id, field)?,
                _ => None,
            },
            VarKind::Pool(_) | VarKind::Element => None,
        };
        Ok(())
    }

    fn derive(&self, id: MemberId, field: &ir::Field) -> Result<Option<i128>> {
        let number = match &field.role {
            Role::Measured(extents) => self.measure(extents)?.or(field.default).unwrap_or(0),
            Role::Computed(value) if self.is_present(id)? => {
                self.scope().number(value, &mut Free)?
            }
            _ => return Ok(field.default),
        };
        match lowering::int_bounds(&field.ty) {
            Some(bounds) => rt::fit(number, bounds.min, bounds.max).map(Some),
            None => Ok(Some(number)),
        }
    }

    /// What follows from the first of these extents that was reached.
    fn measure(&self, extents: &[ExtentId]) -> Result<Option<i128>> {
        let reached = extents
            .iter()
            .find(|extent| self.frame.observed[extent.0].get().is_some());
        match reached.map(|&extent| &self.item.ir[extent].usage) {
            Some(ExtentUsage::Derives { inverse, .. }) => {
                self.scope().number(inverse, &mut Free).map(Some)
            }
            _ => Ok(None),
        }
    }

    pub(super) fn verify_extent(&self, extent: ExtentId) -> Result<()> {
        let Some(observed) = self.frame.observed[extent.0].get() else {
            return Ok(());
        };
        let stated = self
            .scope()
            .number(&self.item.ir[extent].expected(), &mut Free)?;
        rt::agrees(self.noun(extent), stated, observed)
    }

    /// What an extent is, in a word.
    fn noun(&self, extent: ExtentId) -> &'static str {
        let field = match &self.item.ir[self.item.ir[extent].member].kind {
            MemberKind::Field(field) => field,
            MemberKind::Pool(pool) if pool.size == Some(extent) => return "size",
            _ => return "offset",
        };
        let mut noun = "offset";
        field.ty.walk(&mut |ty| match ty {
            Type::Bytes { count, .. } if *count == Some(extent) => noun = "count",
            Type::Array(array) if matches!(array.repeat, ir::Repeat::Count(own) if own == extent) => noun = "count",
            Type::Region(_) if ty.as_sized().map(|sized| sized.0) == Some(extent) => noun = "size",
            Type::Region(region) if region.source.extent() == Some(extent) => noun = "plain size",
            Type::Struct { args, .. } if args.contains(&extent) => noun = "argument",
            _ => {}
        });
        noun
    }

    pub(super) fn verify_presence(&self, id: MemberId) -> Result<()> {
        let Some(field) = self.item.ir[id].as_field() else {
            return Ok(());
        };
        let holds = self.scope().holds(id, &mut Free)?;
        let has_value = !is_owned(field) || !self.item.owned(self.values, id).is_absent();
        match (field.default, self.frame.numbers[field.var.0]) {
            (Some(default), Some(number)) if !holds && number != default => {
                let expected = format_args!("its default {default}, since its condition is false");
                Err(bytespec::Error::invalid(expected, number))
            }
            (Some(_), _) if !holds => Ok(()),
            _ => rt::presence(holds, has_value),
        }
    }

    pub(super) fn verify_arm(&self, id: MemberId) -> Result<()> {
        let ty = self.item.ir[id].as_field().map(|field| field.ty.content());
        match (ty, self.item.owned(self.values, id)) {
            (Some(Type::Match(choice)), Value::Arm(taken)) => {
                rt::arm(&self.scope().arm(choice, &mut Free)?.name.text, &taken.name)
            }
            // Anything else is absent, or fails when it is written.
            _ => Ok(()),
        }
    }

    pub(super) fn verify_check(&self, id: MemberId) -> Result<()> {
        let (check, var) = match &self.item.ir[id].kind {
            MemberKind::Assert(check) => (Some(check), None),
            MemberKind::Field(field) => (field.check.as_ref(), Some(field.var)),
            _ => (None, None),
        };
        match check {
            Some(check) if self.is_present(id)? => self.scope().check(check, var, &mut Free),
            _ => Ok(()),
        }
    }
}
