//! The types of numbers beyond those of whole bytes.

use super::body::Lowerer;
use super::build;
use super::failure::{Failure, Lowered, mistake};
use super::globals::Globals;
use super::literals::check_fit;
use super::scalar::Named;
use crate::ast::{self, ExprKind, Name};
use crate::codes;
use crate::ir::{
    self, BinaryOp, Check, Expr, Field, Int, Interval, Mapping, MemberId, MemberKind, Number,
    NumberEncoding, Placement, Reach, Role, Scalar, Source, Type, ValueType, VarKind,
};
use crate::source::Span;

/// Generated code spells out the zeros that stand in for an integer, so a larger one is not filled in later.
const MAX_CODED_SIZE: usize = 64;

fn bad_number(message: &str, span: Span, hint: &str) -> Failure {
    mistake(codes::BAD_NUMBER, message, span, "")
        .hint(hint)
        .into()
}

impl Globals<'_> {
    /// The number that a name and its arguments stand for, if no data has a say in that.
    pub(super) fn static_number(
        &self,
        name: &str,
        args: &[ast::Expr],
        span: Span,
    ) -> Lowered<Option<Number>> {
        let width = |width: &ast::Expr, most, what| {
            let value = Lowerer::outside_structs(self, |lowerer| lowerer.constant(width))?;
            check_fit(value, Interval::new(1, most), what, width.span).map(|()| value as u8)
        };
        Ok(Some(match (self.named_type(name, span)?, args) {
            (Named::Scalar(scalar), []) => Number::fixed(scalar),
            (Named::Number(number), []) => number,
            (Named::Code(code), []) => Number::wide(code.is_signed, NumberEncoding::Code(code)),
            (Named::DynamicInt { is_signed }, [bytes])
                if !matches!(bytes.kind, ExprKind::Range { .. }) =>
            {
                Number::of_bits(8 * width(bytes, 8, "a width in bytes")?, is_signed)
            }
            (Named::DynamicBits { is_signed }, [bits]) => {
                Number::of_bits(width(bits, 64, "a width in bits")?, is_signed)
            }
            (
                Named::Scalar(Scalar::Enum(id))
                | Named::Number(Number {
                    value: Scalar::Enum(id),
                    ..
                }),
                [integer],
            ) => self.enum_over(id, integer)?,
            (Named::Mapping(mapping), args) => self.mapped(mapping, args, span)?,
            _ => return Ok(None),
        }))
    }

    /// The same for a type, if that is a plain integer of up to 64 bits.
    pub(super) fn static_integer(&self, ty: &ast::Type) -> Lowered<Option<Number>> {
        let ast::TypeKind::Named(name, args) = &ty.kind else {
            return Ok(None);
        };
        let number = self.static_number(&name.text, args, name.span)?;
        Ok(number.filter(|number| number.int().is_some_and(|int| int.bytes <= 8)))
    }

    /// The number that an argument names, if it names one.
    pub(super) fn type_argument(&self, arg: &ast::Expr) -> Lowered<Option<Number>> {
        match &arg.kind {
            ExprKind::Name(name) => self.static_number(name, &[], arg.span),
            ExprKind::Call(name, args) => self.static_number(&name.text, args, arg.span),
            _ => Ok(None),
        }
    }

    /// `zigzag(inner)` or `bcd(inner)`.
    pub(super) fn mapped(
        &self,
        mapping: &'static Mapping,
        args: &[ast::Expr],
        span: Span,
    ) -> Lowered<Number> {
        let inner = if let [inner] = args {
            self.type_argument(inner)?
        } else {
            None
        };
        let is_usable = |inner: &Number| {
            !inner.is_digits()
                && inner
                    .bounds()
                    .is_some_and(|bounds| bounds.min == 0 && bounds.max <= u64::MAX.into())
                && inner.int().is_some_and(|int| !int.is_signed)
        };
        let inner = inner.filter(is_usable).ok_or_else(|| {
            let (name, span) = (mapping.name, args.first().map_or(span, |arg| arg.span));
            let hint = format!("write `{name}(u16)` or `{name}(uleb128)`");
            bad_number(
                &format!("`{name}` takes an unsigned integer type"),
                span,
                &hint,
            )
        })?;
        let (held, most) = inner
            .int()
            .zip(inner.bounds())
            .ok_or(Failure::Consequence)?;
        let is_signed = mapping
            .values
            .is_some_and(|values| values(most.max).min < 0);
        Ok(Number {
            value: Scalar::Int(Int {
                is_signed,
                ..held.holder()
            }),
            encoding: NumberEncoding::Mapped(mapping, inner.into()),
        })
    }

    /// Whether `_: ty` skips bits, as opposed to bytes.
    pub(super) fn skips_bits(&self, ty: &ast::Type) -> bool {
        let ast::TypeKind::Named(name, _) = &ty.kind else {
            return false;
        };
        match self.known_type(name) {
            Some(Named::Number(number)) => {
                number.int().is_some()
                    && matches!(
                        number.encoding,
                        NumberEncoding::Bits { .. } | NumberEncoding::Golomb { .. }
                    )
            }
            other => matches!(other, Some(Named::DynamicBits { .. })),
        }
    }
}

impl Lowerer<'_> {
    /// `ubits(width)` or `ibits(width)`.
    pub(super) fn dynamic_bits(&mut self, width: &ast::Expr, is_signed: bool) -> Lowered<Number> {
        let width = self.whole(width, &ValueType::Int)?;
        if let Some(bits) = width.as_const().filter(|&bits| bits != 0) {
            check_fit(bits, Interval::new(0, 64), "a width in bits", width.span)?;
            return Ok(Number::of_bits(bits as u8, is_signed));
        }
        Ok(Number::wide(
            is_signed,
            NumberEncoding::BitWidth { width, is_signed },
        ))
    }

    /// `join(parts)`. Each part is given its definition once all members are lowered.
    pub(super) fn join(&mut self, name: &Name, parts: &[ast::Expr]) -> Lowered<Number> {
        let Some((first, rest)) = parts.split_first().filter(|_| parts.len() > 1) else {
            return Err(bad_number(
                "`join` takes two fields or more",
                name.span,
                "write `join(high, low)`",
            ));
        };
        let (mut value, span) = (self.part(first)?.0, name.span);
        let is_signed = value.bounds.min < 0;
        for (index, part) in rest.iter().enumerate() {
            let width = self.low_width(part)?;
            let shifted = build::binary(BinaryOp::Shl, value, Expr::int(width, span), span)?;
            let (low, member) = self.part(part)?;
            for earlier in &parts[..=index] {
                if self.part(earlier)?.1 == member {
                    return Err(bad_number(
                        "this field is joined twice",
                        part.span,
                        "remove one of the two",
                    ));
                }
            }
            value = build::binary(BinaryOp::Add, shifted, low, span)?;
        }
        if rest
            .iter()
            .map(|part| self.low_width(part))
            .sum::<Lowered<i128>>()?
            >= 64
        {
            return Err(bad_number(
                "these parts make more than 64 bits",
                span,
                "join fewer, or narrower ones",
            ));
        }
        Ok(Number::wide(is_signed, NumberEncoding::Joined(value)))
    }

    /// The value and the member of a part of a `join`.
    fn part(&mut self, part: &ast::Expr) -> Lowered<(Expr, MemberId)> {
        let value = self.typed(part, &ValueType::Int)?;
        let member = match value.as_var().map(|var| &self.body.ir[var].kind) {
            Some(&VarKind::Field(member)) => Some(member),
            _ => None,
        };
        let is_free = |&member: &MemberId| {
            let is_plain = |field: &Field| {
                matches!(field.placement, Placement::Next | Placement::At { .. })
                    && field
                        .ty
                        .as_integer()
                        .is_some_and(|number| !number.is_padding())
            };
            self.body.ir[member].as_field().is_some_and(is_plain)
                && self.shape.slots[member.0]
                    .field()
                    .is_some_and(|field| field.clauses.value.is_none())
        };
        let hint = "a part is an earlier integer field of this struct with no `=`, since the writer computes it";
        let member = member
            .filter(is_free)
            .ok_or_else(|| bad_number("this cannot be a part of a `join`", part.span, hint))?;
        Ok((value, member))
    }

    /// The number of bits in a part that is not the first.
    fn low_width(&mut self, part: &ast::Expr) -> Lowered<i128> {
        let member = self.part(part)?.1;
        let number = self.body.ir[member]
            .as_field()
            .and_then(|field| field.ty.as_number());
        let is_plain = |number: &&Number| {
            matches!(
                number.encoding,
                NumberEncoding::Fixed | NumberEncoding::Bits { .. }
            )
        };
        let bounds = number
            .filter(is_plain)
            .and_then(Number::bounds)
            .filter(|bounds| bounds.min == 0);
        let hint =
            "the most significant part comes first, and only it can be signed or vary in width";
        let bounds = bounds.ok_or_else(|| {
            bad_number(
                "this part is not an unsigned integer of one width",
                part.span,
                hint,
            )
        })?;
        Ok(bounds.max.count_ones().into())
    }

    /// Defines the parts of a field, if it is a `join`.
    pub(super) fn split(&mut self, ast: &ast::Field, field: &mut Field) -> Lowered<()> {
        let (Some(joined), ast::TypeKind::Named(_, parts)) =
            (field.ty.as_number().and_then(Number::joined), &ast.ty.kind)
        else {
            return Ok(());
        };
        let (joined, span) = (joined.clone(), ast.ty.span);

        let bounds = self.body.facts[field.var.0]
            .ok_or(Failure::Consequence)?
            .bounds;
        let whole = Expr {
            kind: ir::ExprKind::Var(field.var),
            ty: ValueType::Int,
            bounds,
            span,
        };
        let apply = |op, left, right| build::binary(op, left, Expr::int(right, span), span);
        let (mut shift, mut may_lack_part) = (0, false);
        for (index, part) in parts.iter().enumerate().rev() {
            let member = self.part(part)?.1;
            let mut value = if shift == 0 {
                whole.clone()
            } else {
                apply(BinaryOp::Shr, whole.clone(), shift)?
            };
            if index > 0 {
                let width = self.low_width(part)?;
                (value, shift) = (
                    apply(BinaryOp::BitAnd, value, (1 << width) - 1)?,
                    shift + width,
                );
            }
            may_lack_part |= self.body.ir[member].condition.is_some();
            match &mut self.body.ir[member].kind {
                MemberKind::Field(part) if matches!(part.role, Role::Stored) => {
                    part.role = Role::Computed(value)
                }
                _ => {
                    return Err(bad_number(
                        "this field is joined twice",
                        part.span,
                        "name the first `join` instead",
                    ));
                }
            }
        }
        // An absent part counts as its default, which may not be what the value has there.
        if may_lack_part {
            let (test, text) = (
                build::binary(BinaryOp::Eq, whole, joined, span)?,
                "a value that the parts which are there can hold",
            );
            field.check = Some(match field.check.take() {
                Some(own) => Check {
                    test: build::binary(BinaryOp::And, own.test, test, span)?,
                    text: format!("{}, and {text}", own.text),
                    ..own
                },
                None => Check {
                    test,
                    text: text.to_owned(),
                    is_unsupported: false,
                },
            });
        }
        Ok(())
    }
}

/// Lets digits that are inside `ty` fill `size` bytes, with zeros on their left.
pub(super) fn fill_digits(ty: &mut Type, size: i128) {
    if let Type::Number(Number {
        encoding: NumberEncoding::Digits(digits),
        ..
    }) = ty
    {
        digits.least = size.try_into().unwrap_or(1);
    }
}

/// `digits terminated within size`, for a constant size: a room that the digits fill up to their terminator.
pub(super) fn ended_digits(ty: &Type, bytes: i128, size: Expr) -> Option<Type> {
    let ir::Region {
        source: ir::Source::Delimiter(delimiter),
        inner: Type::Number(number),
    } = ty.as_region()?
    else {
        return None;
    };
    let (NumberEncoding::Digits(digits), [choice]) =
        (&number.encoding, delimiter.choices.as_slice())
    else {
        return None;
    };
    let (&[filler], true) = (
        choice.start().as_slice(),
        choice.start() == choice.end()
            && delimiter.ending == ir::Ending::Terminated
            && !digits.numeral.is_bytes(),
    ) else {
        return None;
    };
    let digits = ir::Digits {
        least: u64::try_from(bytes - 1).ok()?,
        filler: Some(filler),
        ..*digits
    };
    let number = Number {
        encoding: NumberEncoding::Digits(digits),
        ..number.clone()
    };
    Some(Type::Number(number).inside(ir::Source::Room { filler, size }))
}

impl Lowerer<'_> {
    /// The [`coded_size`](Field::coded_size) of a field of this type.
    pub(super) fn coded_size(&self, ty: &Type) -> Option<usize> {
        let is_plain = ty.is_patchable() || ty.decoded().as_integer().is_none();
        self.constant_size(ty)
            .filter(|size| !is_plain && (1..=MAX_CODED_SIZE).contains(size))
    }

    /// The bytes that every value of an integer's type takes.
    fn constant_size(&self, ty: &Type) -> Option<usize> {
        let size = match ty {
            Type::Region(region) => match &region.source {
                Source::Size(size) => self.body.ir[*size].value.as_const()?,
                Source::Room { size, .. } | Source::Filler { size, .. } => size.as_const()?,
                Source::Via { codec, .. } if codec.reach == Reach::Content => {
                    return self.constant_size(&region.inner);
                }
                _ => return None,
            },
            _ => {
                let number = ty.as_number().filter(|number| !number.is_ragged())?;
                let bits = match &number.stored().encoding {
                    NumberEncoding::Forms(forms) => {
                        let (first, _) = forms.widths().next()?;
                        forms
                            .widths()
                            .all(|form| form == (first, false))
                            .then_some(first)?
                    }
                    _ => self.globals.spec.bit_size(number)?,
                };
                (bits / 8).into()
            }
        };
        size.try_into().ok()
    }
}
