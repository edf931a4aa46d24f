//! Arguments that are no numbers: text, bytes, arrays and ranges of fields.

use super::body::Lowerer;
use super::build;
use super::failure::{Failure, Lowered, mistake};
use super::literals::magic_of;
use super::search::unpeeked;
use super::shape::{Binding, Slot};
use crate::ir::{
    BinaryOp, Expr, ExprKind, Field, Interval, Mark, Order, Placement, Repeat, Source, StructId,
    Type, ValueType, VarId, VarKind,
};
use crate::source::Span;
use crate::{ast, codes};

/// How a value is stored.
struct Stored {
    ty: Type,
    /// Its byte order, if this struct can name that.
    order: Option<Order>,
}

fn refuse(message: &str, span: Span, hint: &str) -> Failure {
    mistake(codes::BAD_LOAN, message, span, "")
        .hint(hint)
        .into()
}

fn unlendable(array: &Expr) -> Failure {
    mistake(
        codes::STRUCT_PARAMETER,
        "this array cannot become a parameter",
        array.span,
        "",
    )
    .hint("its elements must be text, structs, or numbers of a constant width")
    .into()
}

/// The same type without what a parameter cannot say: the regions around it, and the arguments of a struct.
fn bare(ty: &Type) -> Type {
    match ty.content() {
        Type::Struct { id, .. } => Type::Struct {
            id: *id,
            args: Vec::new(),
        },
        other => other.clone(),
    }
}

/// An argument for a parameter of text or bytes, if it is a constant.
pub(super) fn literal(arg: &ast::Expr, ty: &ValueType) -> Option<Expr> {
    let bytes = match (&arg.kind, ty) {
        (ast::ExprKind::Text(text), ValueType::Text) => text.as_bytes(),
        (ast::ExprKind::Bytes(bytes), ValueType::Bytes) => bytes,
        _ => return None,
    };
    Some(Expr {
        kind: ExprKind::Literal(bytes.to_vec()),
        ty: ty.clone(),
        bounds: Interval::ALL,
        span: arg.span,
    })
}

impl Lowerer<'_> {
    /// `value` as the argument for a parameter of `callee` that is text, bytes or an array.
    pub(super) fn lend(&self, value: Expr, callee: StructId, param: VarId) -> Lowered<Expr> {
        let (callee, value) = (&self.globals.bodies[callee.0], unpeeked(value)?);
        let (span, mut order) = (value.span, Some(Order::Little));
        let is_literal = matches!(value.kind, ExprKind::Literal(_));
        if callee.facts[param.0].is_some_and(|facts| facts.has_plain_length)
            && !is_literal
            && !self.facts_of(&value).has_plain_length
        {
            return Err(refuse(
                "this text is neither ASCII nor UTF-8",
                span,
                "a parameter of any other encoding, such as `latin1`, takes all text",
            ));
        }
        let own = value.as_var().and_then(|var| match self.body.ir[var].kind {
            VarKind::Field(member) => self.shape.slots[member.0].field(),
            _ => None,
        });
        if own.is_some_and(|field| field.clauses.derived.is_some()) {
            return Err(refuse(
                "a `derived` field cannot be passed on",
                span,
                "remove `derived`",
            ));
        }
        if let Some(wanted) = callee.ir.lent_elements.get(&param) {
            let element = self.element_of(&value).ok_or(Failure::Consequence)?;
            let is_alike = match (wanted.content(), element.ty.content()) {
                (Type::Number(wanted), Type::Number(given)) => wanted.value == given.value,
                _ => true,
            };
            if !is_alike {
                return Err(refuse(
                    "the elements of this array are not of the parameter's type",
                    span,
                    "declare the parameter with the same type of element",
                ));
            }
            order = element
                .order
                .filter(|_| format!("{wanted:?}") == format!("{:?}", element.ty));
        }
        Ok(Expr {
            ty: value.ty.clone(),
            bounds: value.bounds,
            span,
            kind: ExprKind::Lent(Box::new(value), order),
        })
    }

    /// The element that a parameter is declared with when a part of a struct parameter becomes one.
    pub(super) fn lent_element(&self, array: &Expr) -> Lowered<Option<Type>> {
        if !matches!(array.ty, ValueType::Array(_)) {
            return Ok(None);
        }
        let element = self.element_of(array).ok_or(Failure::Consequence)?.ty;
        Ok(Some(match bare(&element) {
            Type::Text(_) if array.ty != ValueType::Array(Box::new(ValueType::Text)) => {
                return Err(unlendable(array));
            }
            Type::Text(_) if matches!(element.as_region(), Some(region) if matches!(region.source, Source::Terminator(_))) => {
                element
            }
            Type::Number(number) if number.any_width().is_none() => Type::Number(number),
            bare @ (Type::Text(_) | Type::Struct { .. }) => bare,
            _ => return Err(unlendable(array)),
        }))
    }

    fn element_of(&self, array: &Expr) -> Option<Stored> {
        if let Some(ty) = array
            .as_var()
            .and_then(|var| self.body.ir.lent_elements.get(&var))
        {
            return Some(Stored {
                ty: ty.clone(),
                order: Some(Order::Little),
            });
        }
        let Stored { ty, order } = self.stored(array)?;
        match ty.content() {
            Type::Array(array) => Some(Stored {
                ty: array.element.clone(),
                order,
            }),
            _ => None,
        }
    }

    fn stored(&self, value: &Expr) -> Option<Stored> {
        let element = |array: &Expr| {
            let is_borrowed = array
                .as_var()
                .is_some_and(|var| self.body.ir.lent_elements.contains_key(&var));
            self.element_of(array).map(|element| Stored {
                order: element.order.filter(|_| !is_borrowed),
                ..element
            })
        };
        match &value.kind {
            ExprKind::Var(var) => match self.body.ir.vars.get(var.0).and(self.sources.get(var)) {
                Some(array) => element(array),
                None => {
                    let field = self
                        .body
                        .ir
                        .vars
                        .get(var.0)
                        .and_then(|_| self.body.ir.field_of(*var))?;
                    Some(Stored {
                        ty: field.ty.clone(),
                        order: Some(field.order),
                    })
                }
            },
            ExprKind::Index(array, _) => element(array),
            ExprKind::Field(owner, var) => {
                let ValueType::Struct(id) = owner.ty else {
                    return None;
                };
                let field = self.globals.bodies[id.0].ir.field_of(*var)?;
                let order = match field.order {
                    Order::Inherited => self.stored(owner).and_then(|owner| owner.order),
                    Order::Chosen => None,
                    own => Some(own),
                };
                Some(Stored {
                    ty: field.ty.clone(),
                    order,
                })
            }
            _ => None,
        }
    }

    /// The `range` parameter that an expression names, as the positions where it starts and ends.
    pub(super) fn given_range(&self, expr: &ast::Expr) -> Option<[Expr; 2]> {
        let Binding::Range(start, end) = self.binding(expr.as_name()?)? else {
            return None;
        };
        Some([start, end].map(|var| build::length(ExprKind::Var(var), expr.span)))
    }

    /// The two arguments for a `range` parameter.
    pub(super) fn lend_range(&mut self, arg: &ast::Expr) -> Lowered<[Expr; 2]> {
        self.range_argument = Some(arg.span);
        if let Some(ends) = self.given_range(arg) {
            return Ok(ends);
        }
        let ((start, end), span) = (self.range(arg)?, arg.span);
        self.lent_ranges.push((start, end));
        let (from, to) = (
            self.early_position(start, span)?,
            self.early_position(end, span)?,
        );
        let in_file = |offset| {
            build::binary(
                BinaryOp::Add,
                build::length(ExprKind::Origin, span),
                offset,
                span,
            )
        };
        Ok([in_file(from)?, in_file(to)?])
    }

    /// Where a mark is in the struct. A trailer is read first, so it knows only its own start and constant places.
    fn early_position(&mut self, mark: Mark, span: Span) -> Lowered<Expr> {
        let count = match mark {
            Mark::Before(member) => member.0,
            Mark::After(member) => member.0 + 1,
            _ => usize::MAX,
        };
        let (shape, trailer) = (self.shape, self.member);
        if shape.trailer != Some(trailer) || count > trailer.0 || shape.has_jumps {
            return self.position(mark, span);
        }
        let (before, after) = shape.slots[..trailer.0].split_at(count);
        if !after.iter().any(Slot::takes_bytes) {
            return self.position(Mark::Before(trailer), span);
        }
        let size = |slot: &Slot<'_>| {
            let field = slot
                .field()
                .filter(|field| field.clauses.condition.is_none())?;
            match magic_of(field) {
                Some((bytes, _)) => Some(bytes.len() as i128),
                None => self.skipped_size(&field.ty).ok()?.as_const(),
            }
        };
        let sizes = before.iter().filter(|slot| slot.takes_bytes()).map(size);
        match sizes.sum::<Option<i128>>() {
            Some(offset) => Ok(Expr::int(offset, span)),
            None => Err(refuse(
                "a trailer is read before the ends of this range are known",
                span,
                "start the range after fields of constant size, and end it there or at the trailer",
            )),
        }
    }

    /// Rejects a range for a field whose bytes are written apart from those of its struct.
    pub(super) fn check_range_argument(&mut self, field: &Field) -> Lowered<()> {
        let mut is_apart = matches!(field.placement, Placement::Pooled { .. });
        field.ty.walk(&mut |ty| {
            is_apart |= ty.as_region().is_some_and(|region| {
                matches!(region.source, Source::Via { .. } | Source::Entry { .. })
            });
        });
        match self.range_argument.take().filter(|_| is_apart) {
            Some(span) => Err(refuse(
                "a range cannot be passed into a pool or into decoded bytes",
                span,
                "compute the checksum in this struct, or pass the bytes as `[u8]`",
            )),
            None => Ok(()),
        }
    }

    /// Notes the array that the name after `for` goes through.
    pub(super) fn note_source(&mut self, repeat: &Repeat) {
        if let Repeat::Parallel {
            element, source, ..
        } = repeat
        {
            self.sources.insert(*element, source.clone());
        }
    }
}
