//! Pools.

use super::body::Lowerer;
use super::failure::{Failure, Lowered, mistake};
use super::field::allow_clauses;
use crate::ast::{self, TypeKind};
use crate::codes;
use crate::ir::{Base, ExprKind, Mark, MemberId, MemberKind, Pool, VarId, VarKind};

impl Lowerer<'_> {
    pub(super) fn pool(
        &mut self,
        field: &ast::Field,
        pool: &ast::Pool,
        var: VarId,
    ) -> Lowered<Pool> {
        allow_clauses(&field.clauses, "a pool", &["at"])?;
        if pool.base == Some(Base::Struct) {
            self.require_own_start("pool", field.ty.span)?;
        }
        let mut offset = None;
        if let Some(at) = &field.clauses.at {
            let base = self.base(at)?.filter(|_| !at.is_pinned).ok_or_else(|| {
                mistake(
                    codes::BAD_POOL,
                    "a pool cannot be pinned or lie in another pool",
                    at.span,
                    "",
                )
            })?;
            let value = self.at_least(&at.offset, 0, "an offset")?;
            offset = Some((self.add_extent(value, true), base));
        }
        let mut size = None;
        if let TypeKind::Within(_, value) = &field.ty.kind {
            let value = self.at_least(value, 0, "a size")?;
            size = Some(self.add_extent(value, true));
        }
        let mut entry_align = 1;
        if let Some(align) = &pool.align {
            let value = self.constant(align)?;
            super::literals::check_fit(
                value,
                crate::ir::Interval::new(1, 1 << 20),
                "a pool's alignment",
                align.span,
            )?;
            entry_align = value as u64;
        }
        Ok(Pool {
            var,
            base: pool.base,
            entry_align,
            is_shared: pool.is_shared,
            offset,
            size,
        })
    }

    /// Checks that a reader can tell where the pool is when it needs to.
    pub(super) fn finish_pool(&self) -> Lowered<()> {
        let member = &self.body.ir[self.member];
        let MemberKind::Pool(pool) = &member.kind else {
            return Err(Failure::Consequence);
        };
        let first_use = self
            .pool_uses
            .get(&pool.var)
            .filter(|(user, _)| self.shape.rank(*user) < self.shape.rank(self.member));
        let Some(&(user, used_at)) = first_use else {
            return Ok(());
        };
        let too_early = mistake(
            codes::BAD_POOL,
            "this pool is used before a reader knows where it is",
            used_at,
            "used here",
        );
        if pool.offset.is_none() && pool.base.is_none() {
            return Err(too_early
                .label(member.span, "declared later, with no `at`")
                .hint("add `at offset` to the pool, or count offsets from elsewhere with `pool(from struct)` or `pool(from file)`")
                .into());
        }
        let is_late = |needed: MemberId| self.shape.rank(needed) >= self.shape.rank(user);
        let mut late = None;
        for expr in self.body.ir.member_exprs(self.member) {
            expr.walk(&mut |part| match part.kind {
                ExprKind::Position(
                    Mark::Reached(needed) | Mark::Before(needed) | Mark::After(needed),
                ) if is_late(needed) => late = Some(part.span),
                ExprKind::Var(var) => match self.body.ir[var].kind {
                    VarKind::Field(needed) | VarKind::Let(needed) | VarKind::Carried(needed)
                        if is_late(needed) =>
                    {
                        late = Some(part.span)
                    }
                    _ => {}
                },
                _ => {}
            });
        }
        late.map_or(Ok(()), |span| {
            Err(too_early.label(span, "this is read later").into())
        })
    }
}
