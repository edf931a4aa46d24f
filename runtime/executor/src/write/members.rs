//! The write steps that produce bytes.

use bytespec::__v1::{Piece, Sink};
use bytespec::{ByteOrder, Pool, Result, Writer};
use bytespec_front::ir::{self, Coverage, MemberId, MemberKind, Placement, Role, Type, VarId};

use super::Open;
use super::types::{Site, integer};
use crate::eval::{Free, Place};
use crate::{Value, lowering};

/// The `at` that a reader jumps to before a member.
fn jump(member: &ir::Member) -> Option<(ir::ExtentId, ir::Base)> {
    match (
        &member.kind,
        member.as_field().map(|field| &field.placement),
    ) {
        (MemberKind::Pool(pool), _) => pool.offset,
        (_, Some(&Placement::At { offset, base })) => Some((offset, base)),
        _ => None,
    }
}

impl Open<'_, '_> {
    fn pool(&self, var: VarId) -> Pool {
        self.pools[self.frame.numbers[var.0].unwrap_or(0) as usize]
    }

    fn piece(&self, id: MemberId) -> Option<&Piece> {
        self.pieces
            .iter()
            .find(|(owner, _)| *owner == id)
            .map(|(_, piece)| piece)
    }

    pub(super) fn stage(&mut self, w: &mut Writer, id: MemberId) -> Result<()> {
        let Some(field) = self.item.ir[id].as_field() else {
            return Ok(());
        };
        if self.is_present(id)? {
            let piece = w.stage(|w| self.content(w, id, field))?;
            self.pieces.push((id, piece));
        }
        Ok(())
    }

    pub(super) fn member(&mut self, w: &mut Writer, id: MemberId) -> Result<()> {
        let item = self.item.ir;
        if item
            .trailer
            .as_ref()
            .is_some_and(|trailer| trailer.first == id)
        {
            w.end_region(self.frame.start);
        }
        self.frame.places[id.0] = Place::empty(w.position());
        if !self.is_present(id)? {
            return Ok(());
        }
        if let Some((offset, base)) = jump(&item[id]) {
            self.reach(w, offset, self.frame.base(base))?;
            self.frame.places[id.0] = Place::empty(w.position());
        }
        let (scope, start) = (self.scope(), w.position());
        match &item[id].kind {
            MemberKind::Field(field) => self.field(w, id, field)?,
            MemberKind::Skip(size) => w.zeros(scope.size(size, &mut Free)?)?,
            MemberKind::Align(align) => {
                w.align(self.frame.start, scope.size(&align.to, &mut Free)?)?
            }
            MemberKind::ChooseOrder(test) => {
                self.frame.chosen = ByteOrder::big_if(scope.test(test, &mut Free)?)
            }
            MemberKind::Pool(pool) => {
                w.pool(self.pool(pool.var))?;
                if let Some(extent) = pool.size {
                    w.fill_to(start, self.goal(extent, w.offset_from(start))?)?;
                    scope.observe(extent, "size", w.offset_from(start).into())?;
                }
            }
            // These have steps of their own, or none.
            MemberKind::Let { .. }
            | MemberKind::Assert(_)
            | MemberKind::Aligned(_)
            | MemberKind::SizeAssert(_) => {}
        }
        self.frame.places[id.0] = Place::present(start..w.position());
        Ok(())
    }

    /// What an offset or a pool's size is padded to, if it would otherwise be `found`.
    fn goal(&self, extent: ir::ExtentId, found: u64) -> Result<u64> {
        self.frame.observed[extent.0].set(Some(found.into()));
        let goal = self.item.ir[extent].goal_expr();
        goal.map_or(Ok(found), |goal| self.scope().size(goal, &mut Free))
    }

    /// Pads up to an offset that an `at` can say, and notes it.
    fn reach(&self, w: &mut Writer, offset: ir::ExtentId, base: usize) -> Result<()> {
        w.fill_to(base, self.goal(offset, w.offset_from(base))?)?;
        self.scope()
            .observe(offset, "offset", w.offset_from(base).into())
    }

    fn field(&mut self, w: &mut Writer, id: MemberId, field: &ir::Field) -> Result<()> {
        match field.placement {
            Placement::Pinned { .. } => Ok(()),
            Placement::Next | Placement::At { .. } => self.in_place(w, id, field),
            Placement::Pooled { offset, pool } => {
                let (pool, write) = (self.pool(pool), |w: &mut Writer| {
                    self.in_place(w, id, field)
                });
                let (found, piece) = match self.item.ir[offset].goal {
                    Some(ir::Goal::Exact) => w.pooled_at(pool, self.goal(offset, 0)?, write),
                    _ => w.pooled_from(pool, |found| self.goal(offset, found), write),
                }?;
                self.pieces.retain(|(owner, _)| *owner != id);
                self.pieces.push((id, piece));
                self.scope().observe(offset, "offset", found.into())
            }
        }
    }

    fn in_place(&self, w: &mut Writer, id: MemberId, field: &ir::Field) -> Result<()> {
        match self.piece(id) {
            Some(staged) => w.append(staged),
            None => self.content(w, id, field)?,
        }
        Ok(())
    }

    fn content(&self, w: &mut Writer, id: MemberId, field: &ir::Field) -> Result<()> {
        let site = Site {
            scope: self.scope(),
            order: self.frame.order(field.order),
            pools: self.pools,
        };
        let derived;
        let number = match field.role {
            Role::Constant(constant) => Some(constant),
            _ => self.frame.numbers[field.var.0],
        };
        let value = match (&field.role, number, field.ty.content()) {
            (Role::Stored, ..) => self.item.owned(self.values, id),
            (Role::Magic(_), ..) => self.item.plan.vars[field.var.0]
                .fixed
                .as_ref()
                .unwrap_or(&Value::Absent),
            (
                _,
                None,
                &Type::Number(ir::Number {
                    value: scalar,
                    encoding: ir::NumberEncoding::Fixed,
                }),
            ) => {
                return w.zeros(self.item.program.ir.scalar_size(scalar) as u64);
            }
            (
                _,
                number,
                Type::Number(ir::Number {
                    value: ir::Scalar::Bool,
                    encoding: ir::NumberEncoding::Fixed,
                }),
            ) => {
                derived = Value::Bool(number == Some(1));
                &derived
            }
            (_, number, _) => {
                derived = Value::Int(number.unwrap_or(0));
                &derived
            }
        };
        if field.is_recursive {
            w.recurse(|w| site.value(w, &field.ty, value))
        } else {
            site.value(w, &field.ty, value)
        }
    }

    pub(super) fn patch(&self, w: &mut Writer, id: MemberId) -> Result<()> {
        let (spec, place) = (&self.item.program.ir, self.frame.places[id.0]);
        let Some(field) = self.item.ir[id].as_field().filter(|_| place.is_present) else {
            return Ok(());
        };
        let (size, order) = (place.end - place.start, self.frame.order(field.order));
        if let Role::Checksum(definition) = &field.role {
            return self.patch_sum(
                w,
                place.start,
                definition,
                lowering::checksum(definition, size, order),
            );
        }
        let (is_signed, order) = match field.ty {
            Type::Number(ir::Number {
                value: scalar,
                encoding: ir::NumberEncoding::Fixed,
            }) => (
                lowering::repr(spec, scalar).is_signed,
                lowering::scalar_order(spec, scalar, order),
            ),
            _ => (
                matches!(
                    field.ty,
                    Type::Number(ir::Number {
                        encoding: ir::NumberEncoding::Width(_),
                        value: ir::Scalar::Int(ir::Int {
                            is_signed: true,
                            ..
                        })
                    })
                ),
                order,
            ),
        };
        let number = self.frame.numbers[field.var.0].unwrap_or(0);
        w.patch(place.start, size, |bytes| {
            integer(bytes, number, is_signed, order)
        })
    }

    fn patch_sum(
        &self,
        w: &mut Writer,
        at: usize,
        definition: &ir::Checksum,
        sum: bytespec::__v1::Checksum,
    ) -> Result<()> {
        let frame = &self.frame;
        match definition.coverage {
            Coverage::Range(from, to) => {
                w.patch_sum(
                    at,
                    sum,
                    frame.mark(from)..frame.mark(to),
                    &frame.ranges(&definition.zeroed),
                );
            }
            Coverage::Pooled(id) => {
                w.patch_sum_of(at, sum, self.piece(id).map_or(&[], Piece::bytes))
            }
            Coverage::Plain(id) => w.patch_sum_of(at, sum, self.item.plain_bytes(self.values, id)),
            Coverage::File => w.patch_file_sum(at, sum)?,
        }
        Ok(())
    }
}
