//! `mirrors` and `movable`, which say what follows an edit to a dump.

use super::body::Lowerer;
use super::failure::{Lowered, mistake};
use super::field::allow_clauses;
use crate::ir::{
    Base, Expr, ExprKind, Field, Movable, Placement, Role, Type, ValueType, VarId, VarKind,
};
use crate::{ast, codes};

impl Lowerer<'_> {
    /// The path of the field that `field` mirrors.
    pub(super) fn mirror(
        &mut self,
        field: &Field,
        other: &ast::Expr,
        clauses: &ast::Clauses,
    ) -> Lowered<Vec<String>> {
        let allowed = ["mirrors", "endian", "at", "stored", "if", "where"];
        allow_clauses(clauses, "a field that `mirrors` another", &allowed)?;
        let ty = self.body.ir[field.var].ty.clone();
        let refuse = |remark| {
            let message = "this field cannot mirror that";
            mistake(codes::MISPLACED_CLAUSE, message, other.span, remark)
        };
        if !matches!(ty, ValueType::Text | ValueType::Bytes) {
            return Err(refuse("only text and bytes have copies that follow").into());
        }
        let value = self.typed(other, &ty)?;
        let path = self.path_of(&value);
        let is_later = |var: VarId| matches!(self.body.ir[var].kind, VarKind::Field(member) if member > self.member);
        match path {
            Some((first, names)) if is_later(first) => Ok(names),
            _ => Err(refuse("expected a later field, or a field inside one").into()),
        }
    }

    /// The first variable of `a.b.c`, and each name.
    fn path_of(&self, value: &Expr) -> Option<(VarId, Vec<String>)> {
        match &value.kind {
            &ExprKind::Var(var) => Some((var, vec![self.body.ir[var].name.text.clone()])),
            ExprKind::Field(holder, var) => {
                let ValueType::Struct(id) = holder.ty else {
                    return None;
                };
                let (first, mut names) = self.path_of(holder)?;
                names.push(self.globals.bodies[id.0].ir[*var].name.text.clone());
                Some((first, names))
            }
            _ => None,
        }
    }

    pub(super) fn movable(&mut self, field: &Field, clause: &ast::Movable) -> Lowered<Movable> {
        let refuse = |span, remark| {
            let message = "this field cannot be `movable`";
            mistake(codes::MISPLACED_CLAUSE, message, span, remark)
        };
        let (test, alignment) = (
            self.typed(&clause.test, &ValueType::Bool)?,
            self.typed(&clause.alignment, &ValueType::Int)?,
        );
        let item = &self.body.ir;
        let stored = |expr: &Expr| {
            let is_stored = |field: &Field| matches!(field.role, Role::Stored);
            (expr.as_var()).filter(|&var| item.field_of(var).is_some_and(is_stored))
        };
        let fields = match (&field.placement, &field.ty) {
            (
                Placement::Pinned {
                    offset,
                    base: Base::File,
                },
                Type::Bytes {
                    count: Some(count), ..
                },
            ) => stored(offset).zip(stored(&item[*count].value)),
            _ => None,
        };
        let remark = "expected `[u8; size] at offset in file pinned`, with two plain fields";
        let (offset, size) = fields.ok_or_else(|| refuse(clause.span, remark))?;
        let is_other = |kind: &ExprKind| match kind {
            &ExprKind::Var(var) => item.field_of(var).is_none(),
            ExprKind::Const(_)
            | ExprKind::Cast(_)
            | ExprKind::Not(_)
            | ExprKind::In(..)
            | ExprKind::If(..)
            | ExprKind::Binary(..) => false,
            _ => true,
        };
        if let Some(other) = [&test, &alignment].iter().find(|expr| expr.has(&is_other)) {
            let remark = "this can name only constants, and numbers that are fields of this struct";
            return Err(refuse(other.span, remark).into());
        }
        Ok(Movable {
            test,
            alignment,
            offset,
            size,
        })
    }
}
