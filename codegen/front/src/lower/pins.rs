//! Deciding what depends on each pinned field.

use super::body::Lowerer;
use super::failure::{Lowered, mistake};
use crate::codes;
use crate::ir::{
    Expr, Field, MemberId, MemberKind, Reliance, Struct, Type, ValueType, VarId, VarKind,
};

impl Lowerer<'_> {
    /// Marks the pinned fields that the layout names, and keeps in the value those that a writer needs.
    pub(super) fn settle_pins(&mut self) -> Lowered<()> {
        let item = &self.body.ir;
        if !item.fields().any(|(_, field)| field.is_pinned()) {
            return Ok(());
        }
        let is_read = |&id: &MemberId| !item[id].as_field().is_some_and(Field::is_only_viewed);
        let mut pending: Vec<MemberId> = item.reading_order().filter(is_read).collect();
        while let Some(user) = pending.pop() {
            for pin in self.pins_named_by(user)? {
                pending.extend(raise(&mut self.body.ir, pin, Reliance::Checked).then_some(pin));
            }
        }
        foresee(&mut self.body.ir);
        let members = self.body.ir.reading_order();
        let mut needed: Vec<VarId> = members
            .flat_map(|id| self.needed_looks(id))
            .flat_map(Expr::vars)
            .collect();
        let item = &mut self.body.ir;
        while let Some(var) = needed.pop() {
            if item.foreseen.remove(&var).is_none() {
                continue;
            }
            match item[var].kind {
                VarKind::Field(pin) => _ = raise(item, pin, Reliance::Stored),
                VarKind::Let(id) => {
                    needed.extend(item.member_exprs(id).into_iter().flat_map(Expr::vars))
                }
                _ => {}
            }
        }
        foresee(item);
        mark_varying(item);
        Ok(())
    }

    /// The pinned fields that a member names, which every reader reads.
    fn pins_named_by(&self, user: MemberId) -> Lowered<Vec<MemberId>> {
        let item = &self.body.ir;
        let is_pinned = |id: MemberId| item[id].as_field().is_some_and(Field::is_pinned);
        let mut pins = Vec::new();
        for expr in item.member_exprs(user) {
            if is_pinned(user) && expr.ty == ValueType::Pool {
                let message = "a pinned field that points into a pool cannot be `stored`, or named by the layout";
                return Err(mistake(
                    codes::UNAVAILABLE,
                    message,
                    expr.span,
                    "a writer cannot read it back",
                )
                .into());
            }
            for var in expr.vars() {
                match item[var].kind {
                    VarKind::Field(id) if is_pinned(id) => pins.push(id),
                    VarKind::Carried(id) if is_pinned(id) => {
                        let message = format!("`{}` cannot be used here", item[var].name.text);
                        return Err(mistake(
                            codes::UNAVAILABLE,
                            message,
                            expr.span,
                            "a pinned field carries it",
                        )
                        .hint("name the field itself, as in `sum(rows, it.size)`")
                        .into());
                    }
                    _ => {}
                }
            }
        }
        Ok(pins)
    }
}

/// Makes at least this much depend on a pinned field, and says whether that is more than before.
fn raise(item: &mut Struct, pin: MemberId, reliance: Reliance) -> bool {
    match &mut item[pin].kind {
        MemberKind::Field(field) if field.reliance < reliance => {
            field.reliance = reliance;
            true
        }
        _ => false,
    }
}

/// Works out again what a writer knows only once all is written.
fn foresee(item: &mut Struct) {
    item.foreseen.clear();
    for id in item.reading_order() {
        let found = match &item[id].kind {
            MemberKind::Field(field) if field.reliance == Reliance::Checked => {
                Some((field.var, id))
            }
            MemberKind::Let { var, value } => {
                (item.foreseen_by(value).or(value.look().map(|_| id))).map(|first| (*var, first))
            }
            _ => None,
        };
        item.foreseen.extend(found);
    }
}

/// A writer cannot compute such an expression of an element once for the whole array.
fn mark_varying(item: &mut Struct) {
    fn mark(item: &Struct, ty: &mut Type) {
        match ty {
            Type::Array(array) => {
                let mut exprs = item.type_exprs(&array.element).into_iter();
                array.varies |= exprs.any(|expr| item.looks_ahead(expr));
                mark(item, &mut array.element);
            }
            Type::Region(region) => mark(item, &mut region.inner),
            Type::Match(choice) => {
                (choice.arms.iter_mut().flat_map(|arm| &mut arm.ty)).for_each(|ty| mark(item, ty))
            }
            Type::Number(_) | Type::Bytes { .. } | Type::Text(_) | Type::Struct { .. } => {}
        }
    }
    let mut members = std::mem::take(&mut item.members);
    for member in &mut members {
        if let MemberKind::Field(field) = &mut member.kind
            && !field.is_pinned()
        {
            mark(item, &mut field.ty);
        }
    }
    item.members = members;
}
