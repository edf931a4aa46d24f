//! Reading one member of a struct.

use bytespec::__v1 as rt;
use bytespec::{ByteOrder, Reader, Result};
use bytespec_front::ir::{self, MemberId, MemberKind, Placement, Role, Type};

use super::structs::Open;
use super::{Focus, Reading, Site};
use crate::eval::{Place, Scope};
use crate::plan::{Keep, holds_number, is_number, is_owned};
use crate::{Key, Node, Value, lowering};

impl<'a, 'p> Open<'a, 'p> {
    /// How a field is to be read.
    #[inline]
    fn site(&self, id: MemberId, field: &'a ir::Field, is_in_run: bool) -> Site<'a, 'p> {
        let (item, plan) = (self.item.ir, self.item.plan);
        let var = &plan.vars[field.var.0];
        // The pass ends at the path's member, so later steps need nothing.
        let last_step = self
            .target
            .map_or(usize::MAX, |target| plan.steps[target.0]);
        let keep = match self.keep {
            Keep::All if is_owned(field) => Keep::All,
            Keep::All => Keep::Nothing,
            Keep::Nothing => var.needed_by(last_step),
            _ => var.needed_by(last_step).max(var.outside),
        };
        let (focus, keep) = match self.focus {
            Focus::Toward([_, rest @ ..]) if self.target == Some(id) => {
                (Focus::Toward(rest), Keep::Nothing)
            }
            Focus::Toward(_) => (Focus::Off, keep),
            focus => (focus, keep),
        };
        let name = &item[field.var].name;
        let node = Node {
            key: Key::Field(&name.text),
            name,
            owner: item,
            field: Some(field),
            ty: Some(lowering::unsized_type(&field.ty)),
            order: self.frame.order(field.order),
        };
        Site {
            node,
            keep,
            focus,
            is_in_run,
        }
    }

    #[inline]
    fn keep_value(&mut self, field: &ir::Field, value: Value) {
        if holds_number(self.item.ir, field) {
            self.frame.numbers[field.var.0] = match value {
                Value::BigInt(number) => Some(number.cast_signed()),
                _ => value.number(),
            };
        }
        let slot = self.item.plan.vars[field.var.0].slot;
        if let Some(home) = slot.and_then(|slot| self.values.get_mut(slot)) {
            *home = value;
        }
    }
}

impl<'a> Reading<'a, '_> {
    pub(super) fn member(
        &mut self,
        r: &mut Reader<'a>,
        open: &mut Open<'a, '_>,
        id: MemberId,
    ) -> Result<()> {
        let member = &open.item.ir[id];
        if let Some(Placement::Pinned { .. }) = member.as_field().map(|field| &field.placement) {
            // Only another pinned field can name it, and only the path's is read.
            let is_on_the_way = open
                .target
                .is_some_and(|target| target >= id && is_pinned_member(open, target));
            if self.is_owning || !(r.is_validating() || is_on_the_way) {
                return Ok(());
            }
        }
        if !open.scope().holds(id, r)? {
            return self.absent(r, open, id);
        }
        match &member.kind {
            MemberKind::Field(field) => return self.field(r, open, id, field, false),
            MemberKind::Let { var, value } => {
                open.frame.numbers[var.0] = Some(open.scope().number(value, r)?)
            }
            MemberKind::Skip(size) => self.padding(r, open, id, |r, scope| {
                let size = scope.size(size, r)?;
                r.take(size).map(drop)
            })?,
            MemberKind::Align(align) => self.padding(r, open, id, |r, scope| {
                let to = scope.size(&align.to, r)?;
                if align.may_end_early {
                    r.align_or_end(scope.frame.start, to)
                } else {
                    r.align(scope.frame.start, to)
                }
            })?,
            MemberKind::Assert(check) => open.scope().check(check, None, r)?,
            MemberKind::ChooseOrder(test) => {
                open.frame.chosen = ByteOrder::big_if(open.scope().test(test, r)?)
            }
            MemberKind::Pool(pool) => self.pool(r, open, id, pool)?,
            MemberKind::Aligned(_) | MemberKind::SizeAssert(_) => {}
        }
        Ok(())
    }

    fn absent(&mut self, r: &Reader<'a>, open: &mut Open<'a, '_>, id: MemberId) -> Result<()> {
        if open.target == Some(id) {
            let name = open.item.label(id);
            return Err(self.missing(format!("`{name}` is absent, since its condition is false")));
        }
        open.frame.places[id.0] = Place::empty(r.position());
        if let Some(field) = open.item.ir[id].as_field() {
            open.frame.numbers[field.var.0] = field.default;
            let slot = open.item.plan.vars[field.var.0]
                .slot
                .filter(|_| open.keep == Keep::All);
            if let Some(slot) = slot {
                open.values[slot].clone_from(&open.item.plan.shape.slots[slot].default);
            }
        }
        Ok(())
    }

    pub(super) fn padding(
        &mut self,
        r: &mut Reader<'a>,
        open: &Open<'a, '_>,
        id: MemberId,
        skip: impl FnOnce(&mut Reader<'a>, Scope<'_, 'a>) -> Result<()>,
    ) -> Result<()> {
        let ((), range) = r.spanned(|r| skip(r, open.scope()))?;
        if matches!(open.focus, Focus::On) && !range.is_empty() {
            self.call(|visitor| visitor.padding(&open.item.ir[id], range))?;
        }
        Ok(())
    }

    fn pool(
        &mut self,
        r: &mut Reader<'a>,
        open: &mut Open<'a, '_>,
        id: MemberId,
        pool: &ir::Pool,
    ) -> Result<()> {
        let item = open.item.ir;
        if let Some((offset, base)) = pool.offset {
            jump(r, open, offset, base)?;
        }
        let start = r.position();
        if let Some(size) = pool.size {
            let size = open.scope().extent(size, r)?;
            r.take(size)?;
        } else if item.pool_takes_rest(id) {
            r.take_rest();
        }
        open.frame.places[id.0] = Place::present(start..r.position());
        if matches!(open.focus, Focus::On) {
            self.call(|visitor| visitor.pool(&item[pool.var].name, start..r.position()))?;
        }
        Ok(())
    }

    /// Reads a field whose condition holds.
    pub(super) fn field(
        &mut self,
        r: &mut Reader<'a>,
        open: &mut Open<'a, '_>,
        id: MemberId,
        field: &'a ir::Field,
        is_in_run: bool,
    ) -> Result<()> {
        if field.selects_order {
            select_order(r, open, field);
        }
        if let Placement::At { offset, base } = field.placement {
            jump(r, open, offset, base)?;
        }
        let (site, start, before) = (open.site(id, field, is_in_run), r.position(), r.peek());
        let (item, frame) = (open.item.ir, &open.frame);
        match &field.placement {
            Placement::Next | Placement::At { .. } => self.content(r, open, id, field, &site),
            Placement::Pooled { .. } if site.can_skip(r) && !is_number(&item[field.var].ty) => {
                Ok(())
            }
            Placement::Pooled { offset, pool } => {
                let pool = self.pools[frame.numbers[pool.0].unwrap_or(0) as usize];
                let offset = open.scope().extent(*offset, r)?;
                r.pooled(pool, offset, item.layout.weight, |r| {
                    self.content(r, open, id, field, &site)
                })
            }
            Placement::Pinned { offset, base } => {
                let (base, offset) = (frame.base(*base), open.scope().size(offset, r)?);
                r.pinned(base, offset, item.layout.weight, |r| {
                    self.content(r, open, id, field, &site)
                })
            }
        }?;
        check(r, open, field, before).map_err(|error| error.at(start))
    }

    /// Reads a field at the reader's position.
    fn content(
        &mut self,
        r: &mut Reader<'a>,
        open: &mut Open<'a, '_>,
        id: MemberId,
        field: &'a ir::Field,
        site: &Site<'a, '_>,
    ) -> Result<()> {
        let start = r.position();
        open.frame.places[id.0] = Place::empty(start);
        let scope = open.scope();
        let value = if field.is_recursive {
            r.recurse(open.item.ir.layout.weight, |r| {
                self.value(r, &scope, site, &field.ty)
            })
        } else {
            self.value(r, &scope, site, &field.ty)
        }?;
        open.frame.places[id.0] = Place::present(start..r.position());
        open.keep_value(field, value);
        if matches!(field.ty.content(), Type::Region(_)) {
            open.streams
                .extend(self.last_stream.take().map(|stream| (id, stream)));
        }
        Ok(())
    }
}

/// Checks a field's constant and its `where`. Its bytes start `before`.
#[inline]
fn check<'a>(
    r: &mut Reader<'a>,
    open: &Open<'a, '_>,
    field: &ir::Field,
    before: &[u8],
) -> Result<()> {
    match &field.role {
        Role::Magic(magic) => rt::magic(magic, before.get(..magic.len()).unwrap_or(before))?,
        Role::Constant(constant) => {
            rt::same(*constant, open.frame.numbers[field.var.0].unwrap_or(0))?
        }
        _ => {}
    }
    match &field.check {
        Some(check) => open.scope().check(check, Some(field.var), r),
        None => Ok(()),
    }
}

fn is_pinned_member(open: &Open<'_, '_>, target: MemberId) -> bool {
    open.item.ir[target]
        .as_field()
        .is_some_and(crate::plan::is_pinned)
}

fn jump<'a>(
    r: &mut Reader<'a>,
    open: &mut Open<'a, '_>,
    offset: ir::ExtentId,
    base: ir::Base,
) -> Result<()> {
    let offset = open.scope().extent(offset, r)?;
    r.jump(&mut open.extent, open.frame.base(base), offset)
}

/// Chooses big-endian if the field that comes next matches in that order.
fn select_order(r: &Reader<'_>, open: &mut Open<'_, '_>, field: &ir::Field) {
    let (
        program,
        &Type::Number(ir::Number {
            value: scalar,
            encoding: ir::NumberEncoding::Fixed,
        }),
    ) = (open.item.program, field.ty.content())
    else {
        return;
    };
    let repr = lowering::repr(&program.ir, scalar);
    let is_big = r.peek().get(..repr.bytes.into()).is_some_and(|bytes| {
        let number = lowering::load(bytes, repr.is_signed, ByteOrder::Big);
        match field.role {
            Role::Constant(constant) => number == constant,
            _ => program.check_scalar(scalar, number).is_ok(),
        }
    });
    open.frame.chosen = ByteOrder::big_if(is_big);
    if let Some(home) = open.values.get_mut(open.item.plan.shape.slots.len()) {
        *home = Value::Bool(is_big);
    }
}
