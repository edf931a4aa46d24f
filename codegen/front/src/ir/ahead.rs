//! Expressions that depend on the cursor, or on bytes that are not read yet.

use super::{
    Delimiter, Ending, Expr, ExprKind, Field, Mark, MemberId, Order, Peek, PeekId, Sight, Source,
    Struct, StructId, Type,
};

impl Expr {
    /// Whether it or a part of it passes a test.
    pub fn has(&self, test: &impl Fn(&ExprKind) -> bool) -> bool {
        test(&self.kind) || self.operands().into_iter().any(|part| part.has(test))
    }

    /// The cursor of its first `peek` or `remaining()`, if it has one. They all have the same.
    pub fn look(&self) -> Option<Option<Mark>> {
        match self.kind {
            ExprKind::Remaining(cursor) | ExprKind::Peek(cursor, _) => Some(cursor),
            _ => self.operands().into_iter().find_map(Self::look),
        }
    }

    /// The `peek` that it is, or is a part or a property of, with its cursor.
    pub fn peeked(&self) -> Option<(Option<Mark>, PeekId)> {
        match self.kind {
            ExprKind::Peek(cursor, id) => Some((cursor, id)),
            _ => self
                .operands()
                .first()
                .filter(|whole| !whole.ty.is_number())?
                .peeked(),
        }
    }

    /// Whether its value changes with the cursor.
    pub fn uses_cursor(&self) -> bool {
        self.look().is_some() || self.has(&|kind| matches!(kind, ExprKind::Here))
    }
}

impl Sight {
    /// That of an expression.
    pub fn of(expr: &Expr) -> Self {
        match expr.look() {
            None => Self::Own,
            Some(_) if expr.has(&|kind| matches!(kind, ExprKind::Remaining(_))) => Self::End,
            Some(_) => Self::Bytes,
        }
    }
}

impl Delimiter {
    fn sight(&self) -> Sight {
        match self.ending {
            Ending::Before | Ending::Through if self.may_be_missing => Sight::End,
            Ending::Before => Sight::Bytes,
            Ending::Terminated | Ending::Through if self.choices.len() > 1 => Sight::Bytes,
            Ending::Terminated | Ending::Through => Sight::Own,
        }
    }
}

impl Struct {
    /// Whether an expression looks ahead, itself or through a `let`. A writer can only check it, once
    /// everything is written.
    pub fn looks_ahead(&self, expr: &Expr) -> bool {
        expr.look().is_some() || self.foreseen_by(expr).is_some()
    }

    /// The first `let` that looks ahead for an expression.
    pub fn foreseen_by(&self, expr: &Expr) -> Option<MemberId> {
        let vars = expr.vars().into_iter();
        vars.filter_map(|var| self.foreseen.get(&var).copied())
            .min()
    }

    /// Whether a member's condition looks ahead. It is then a stored field, and the writer goes by its value.
    pub fn is_foreseen(&self, id: MemberId) -> bool {
        (self[id].condition.as_ref()).is_some_and(|test| self.looks_ahead(test))
            && !self[id].as_field().is_some_and(Field::is_pinned)
    }

    /// Whether one of a member's expressions looks ahead from this mark.
    pub fn looks_from(&self, id: MemberId, mark: Mark) -> bool {
        let mut exprs = self.member_exprs(id).into_iter();
        exprs.any(|expr| expr.look() == Some(Some(mark)))
    }

    /// Whether a member needs the cursor as it is when its turn comes.
    pub fn notes_cursor(&self, id: MemberId) -> bool {
        let mark = Mark::Reached(id);
        let is_position = |kind: &ExprKind| matches!(kind, ExprKind::Position(at) if *at == mark);
        self.looks_from(id, mark)
            || (self.member_exprs(id).iter()).any(|expr| expr.has(&is_position))
    }

    /// The array of a member whose last carried values the writer finds before it writes it, since its own
    /// test may need them. They do not depend on any bytes.
    pub fn tallied(&self, id: MemberId) -> Option<&super::Array> {
        let array = self[id]
            .as_field()?
            .array()
            .filter(|array| matches!(array.repeat, super::Repeat::While(_)))?;
        let is_placed = |kind: &ExprKind| matches!(kind, ExprKind::Here | ExprKind::Position(_));
        let mut exprs = array
            .carries
            .iter()
            .flat_map(|carry| [&carry.first, &carry.next]);
        (!array.carries.is_empty() && !exprs.any(|expr| expr.has(&is_placed))).then_some(array)
    }

    /// The structs that it peeks at.
    pub fn peeked(&self) -> impl Iterator<Item = StructId> {
        self.peeks.iter().flat_map(|peek| peek.ty.structs())
    }

    /// What reading a type of this struct may look at past its end, given the same for each struct.
    pub fn sight(&self, ty: &Type, structs: &impl Fn(StructId) -> Sight) -> Sight {
        let inside = match ty {
            Type::Struct { id, .. } => Some(structs(*id)),
            Type::Region(region) => match &region.source {
                Source::Delimiter(delimiter) => Some(delimiter.sight()),
                _ => None,
            },
            _ => ty.parts().map(|part| self.sight(part, structs)).max(),
        };
        let own = self.own_exprs(ty, |_| true).into_iter();
        let own = own.chain(ty.as_match().map(|choice| &choice.tag));
        own.map(Sight::of).chain(inside).max().unwrap_or_default()
    }
}

impl Peek {
    /// What it reads, as a field.
    pub(crate) fn as_field(&self) -> Field {
        Field {
            bit_order: self.bit_order,
            first_bit: (!self.is_shifted).then_some(0),
            ..Field::bare(self.ty.clone(), self.order)
        }
    }
}

impl Field {
    /// A stored field with no name and no clause.
    pub(crate) fn bare(ty: Type, order: Order) -> Self {
        Self {
            bit_order: Order::Big,
            ..Self::new(super::VarId(0), ty, order)
        }
    }

    /// The array that it is, inside any regions.
    pub fn array(&self) -> Option<&super::Array> {
        match self.ty.content() {
            Type::Array(array) => Some(array),
            _ => None,
        }
    }
}
