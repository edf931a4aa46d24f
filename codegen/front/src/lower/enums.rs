//! Enums over other integers than their own: in a field, a run of `bits` or an expression.

use super::body::Lowerer;
use super::build;
use super::failure::{Failure, Lowered, mistake};
use super::globals::{Globals, Item};
use crate::ast::{self, ExprKind};
use crate::codes;
use crate::ir::{
    self, EnumId, Expr, Interval, Number, NumberEncoding, Scalar, ValueSet, ValueType,
};
use crate::source::Span;

fn misfit(message: String, span: Span, remark: String, hint: &str) -> Failure {
    mistake(codes::ENUM_MISFIT, message, span, remark)
        .hint(hint)
        .into()
}

impl Globals<'_> {
    /// The enum of this name, if there is one.
    pub(super) fn enum_named(&self, name: &str) -> Lowered<Option<EnumId>> {
        Ok(if let Some(Item::Enum(id)) = self.item(name)? {
            Some(id)
        } else {
            None
        })
    }

    /// `Kind(u3)`: an enum that is stored as the integer that `integer` names.
    pub(super) fn enum_over(&self, id: EnumId, integer: &ast::Expr) -> Lowered<Number> {
        let (item, span) = (&self.spec[id], integer.span);
        let number = self
            .type_argument(integer)?
            .filter(|_| !item.is_byte_string);
        let (Some((int, bounds)), Some(number)) = (
            number
                .as_ref()
                .and_then(|number| number.int().zip(number.bounds())),
            number,
        ) else {
            let (message, remark) = (
                format!("wrong arguments for `{}`", item.name.text),
                "expected an integer type",
            );
            return Err(mistake(codes::ARGUMENTS, message, span, remark)
                .hint("an enum takes none, or the integer that stores it here")
                .into());
        };
        self.require_room(id, bounds, span)?;
        let encoding = match number.encoding {
            NumberEncoding::Fixed if int != item.repr => NumberEncoding::Bits {
                width: 8 * int.bytes,
                is_signed: int.is_signed,
            },
            own => own,
        };
        Ok(Number {
            value: Scalar::Enum(id),
            encoding,
        })
    }

    /// The enum, the width and the sign of a run whose width is written as an enum.
    pub(super) fn enum_run(&self, width: &ast::Expr) -> Lowered<Option<(EnumId, u32, bool)>> {
        let (name, args) = match &width.kind {
            ExprKind::Name(name) => (name, &[][..]),
            ExprKind::Call(name, args) => (&name.text, args.as_slice()),
            _ => return Ok(None),
        };
        let Some(id) = self.enum_named(name)? else {
            return Ok(None);
        };
        let number = self.static_number(name, args, width.span)?;
        let repr = self.spec[id].repr;
        let (bits, is_signed) = match number.map(|number| number.encoding) {
            Some(NumberEncoding::Fixed) => (8 * repr.bytes, repr.is_signed),
            Some(NumberEncoding::Bits { width, is_signed }) => (width, is_signed),
            _ => {
                let message = format!("`{name}` has no one width");
                return Err(misfit(
                    message,
                    width.span,
                    String::new(),
                    &format!("give it one here, as in `{name}(u3)`"),
                ));
            }
        };
        self.require_all(id, ir::bit_bounds(bits, is_signed), width.span)?;
        Ok(Some((id, bits.into(), is_signed)))
    }

    /// Rejects numbers that the enum's own type cannot hold.
    fn require_room(&self, id: EnumId, bounds: Interval, span: Span) -> Lowered<()> {
        let (name, own) = (&self.spec[id].name.text, self.spec[id].bounds());
        let remark = format!(
            "this is {} to {}, and `{name}` holds {} to {}",
            bounds.min, bounds.max, own.min, own.max
        );
        let hint = "declare the enum over a wider integer, or narrow this";
        own.covers(bounds)
            .then_some(())
            .ok_or_else(|| misfit(format!("this may not fit in `{name}`"), span, remark, hint))
    }

    /// Rejects numbers of which some are no value of the enum, where nothing can fail.
    fn require_all(&self, id: EnumId, bounds: Interval, span: Span) -> Lowered<()> {
        self.require_room(id, bounds, span)?;
        let missing =
            ValueSet::from(bounds).difference(&self.values_of(&ValueType::Enum(id), bounds));
        let Some(first) = missing.hull() else {
            return Ok(());
        };
        let message = format!("this may be no value of `{}`", self.spec[id].name.text);
        let hint = "end the enum with `..`, and reject what is unknown with `where`";
        Err(misfit(
            message,
            span,
            format!("this can be {}", first.min),
            hint,
        ))
    }
}

impl Lowerer<'_> {
    /// `Kind(value)`
    pub(super) fn as_enum(&mut self, id: EnumId, value: &ast::Expr, span: Span) -> Lowered<Expr> {
        let value = self.typed(value, &ValueType::Int)?;
        let bounds = value.bounds;
        self.globals.require_all(id, bounds, value.span)?;
        Ok(Expr {
            ty: ValueType::Enum(id),
            ..build::cast(value, bounds, span)
        })
    }
}
