//! Types.

use super::body::Lowerer;
use super::facts::Facts;
use super::failure::{Failure, Lowered, mistake};
use super::globals::Item;
use super::literals::check_fit;
use super::names;
use super::scalar::Named;
use crate::ast::{self, ExprKind, Name, TypeKind};
use crate::codes;
use crate::ir::{
    Arm, Encoding, Expr, ExtentId, INLINE_WEIGHT, Int, Interval, Match, Number, NumberCode,
    NumberEncoding, Scalar, Source, Type, ValueType,
};
use crate::source::Span;

/// Where a type stands.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Context {
    owner: Owner,
    /// Directly inside a `within`.
    in_region: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Owner {
    Field,
    Arm,
    Element,
}

impl Context {
    pub(super) const FIELD: Self = Self::of(Owner::Field);
    pub(super) const ELEMENT: Self = Self::of(Owner::Element);

    const fn of(owner: Owner) -> Self {
        Self {
            owner,
            in_region: false,
        }
    }

    /// For a type that fills a region here.
    pub(super) fn in_region(self) -> Self {
        Self {
            in_region: true,
            ..self
        }
    }

    /// For a type that padding follows here.
    pub(super) fn in_room(self) -> Self {
        Self {
            in_region: false,
            ..self
        }
    }

    /// Whether the writer meets an extent here once at most, and so can learn it from the data.
    pub(super) fn is_observed(self) -> bool {
        self.owner != Owner::Element
    }
}

fn misplaced(what: &str, span: Span, hint: &str) -> Failure {
    mistake(
        codes::MISPLACED_TYPE,
        format!("{what} cannot stand here"),
        span,
        "",
    )
    .hint(hint)
    .into()
}

const WRAP_IT: &str = "make it a field of a struct of its own, and use that struct here";
const ZEROS_FORMS: &str =
    "padding of a known size is `_: zeros(size)`, and any number of zeros is `name: zeros(..)`";
const TEXT_FORMS: &str =
    "give a string its size with `utf8 within size` or `utf8 padded within size`";

impl Lowerer<'_> {
    pub(super) fn ty(&mut self, ty: &ast::Type, context: Context) -> Lowered<Type> {
        match &ty.kind {
            TypeKind::Named(name, args) => self.named(name, args, ty.span, context),
            TypeKind::Framed { .. } => self.framed(ty, None),
            TypeKind::Frame(inner, frame) => self.frame((inner, frame, ty.span), None, context),
            TypeKind::At(element, at) => self.entry(element, at),
            TypeKind::Within(inner, size) => self.within(inner, size, context),
            TypeKind::Via(inner, via) => {
                // Only `xor` leaves it to the content to say where it ends.
                let keeps_size = self
                    .globals
                    .codec(&via.codec.text)
                    .is_some_and(|codec| codec.reach == crate::ir::Reach::Content);
                let in_region = context.in_region || !keeps_size;
                let inner = self.ty(
                    inner,
                    Context {
                        in_region,
                        ..context
                    },
                )?;
                self.via(inner, via, context.in_region)
            }
            TypeKind::Array(element, repeat) => self.array(element, repeat, context),
            TypeKind::Match(tag, arms) if context.owner == Owner::Field => {
                self.choice(tag, arms, ty.span)
            }
            TypeKind::Match(..) => Err(misplaced("a `match`", ty.span, WRAP_IT)),
            TypeKind::Magic(_) if context.in_region => Err(misplaced(
                "a magic",
                ty.span,
                "it has its own size; remove `within`",
            )),
            TypeKind::Magic(_) => Err(misplaced("a magic", ty.span, WRAP_IT)),
            TypeKind::Pool(_) => Err(misplaced(
                "a pool",
                ty.span,
                "declare it as a member: `name: pool`",
            )),
        }
    }

    pub(super) fn extent(
        &mut self,
        value: &ast::Expr,
        what: &str,
        context: Context,
    ) -> Lowered<ExtentId> {
        let value = self.at_least(value, 0, what)?;
        Ok(self.add_extent(value, context.is_observed()))
    }

    fn within(&mut self, inner: &ast::Type, size: &ast::Expr, context: Context) -> Lowered<Type> {
        match &inner.kind {
            TypeKind::Frame(padded, frame) if frame.ending.is_none() => {
                self.frame((padded, frame, inner.span), Some(size), context)
            }
            TypeKind::Framed {
                is_padded: true, ..
            } => self.framed(inner, Some(size)),
            TypeKind::Within(..) => Err(misplaced("a second `within`", size.span, WRAP_IT)),
            _ => {
                let id = self.extent(size, "a size", context)?;
                let mut inner = self.ty(inner, context.in_region())?;
                if let Some(size) = self.body.ir[id].value.as_const() {
                    super::numbers::fill_digits(&mut inner, size);
                    if let Some(room) =
                        super::numbers::ended_digits(&inner, size, self.body.ir[id].value.clone())
                    {
                        // Digits have no extents, so this one is the last.
                        self.body.ir.extents.truncate(id.0);
                        return Ok(room);
                    }
                }
                Ok(inner.inside(Source::Size(id)))
            }
        }
    }

    fn named(
        &mut self,
        name: &Name,
        args: &[ast::Expr],
        span: Span,
        context: Context,
    ) -> Lowered<Type> {
        let wrong = |hint: String| {
            let message = format!("wrong arguments for `{}`", name.text);
            Err(mistake(codes::ARGUMENTS, message, span, "")
                .hint(hint)
                .into())
        };
        Ok(
            match (self.globals.named_type(&name.text, name.span)?, args) {
                (Named::Struct(id), _) => Type::Struct {
                    id,
                    args: self.arguments(id, name, args, context)?,
                },
                (Named::Scalar(scalar), []) => Type::fixed(scalar),
                (Named::Number(number), []) => Type::Number(number),
                (
                    Named::Scalar(Scalar::Enum(id))
                    | Named::Number(Number {
                        value: Scalar::Enum(id),
                        ..
                    }),
                    [integer],
                ) => Type::Number(self.globals.enum_over(id, integer)?),
                (Named::Mapping(mapping), _) => {
                    Type::Number(self.globals.mapped(mapping, args, span)?)
                }
                (Named::DynamicBits { is_signed }, [width]) => {
                    Type::Number(self.dynamic_bits(width, is_signed)?)
                }
                (Named::DynamicBits { .. }, _) => {
                    return wrong(format!("write `{}(width)` with a width in bits", name.text));
                }
                (Named::Join, _) if context != Context::FIELD => {
                    return Err(misplaced(
                        "a `join`",
                        span,
                        "make it a field of its own, and name that here",
                    ));
                }
                (Named::Join, _) => Type::Number(self.join(name, args)?),
                (Named::Code(code), []) => Type::coded(code),
                (Named::Extern(codec), []) => Type::Text(Encoding::Utf8).inside(Source::Via {
                    codec,
                    args: Vec::new(),
                    fills_region: false,
                }),
                (Named::Text(encoding), []) => Type::Text(encoding),
                (Named::CString, []) => Type::Text(Encoding::Utf8).inside(Source::Terminator(0)),
                (Named::DynamicInt { is_signed }, [width]) => self.dynamic_int(width, is_signed)?,
                (Named::DynamicInt { is_signed }, _) => {
                    let fixed = if is_signed { "i32" } else { "u32" };
                    let varying = format!("`{}(width)` with a width in bytes", name.text);
                    return wrong(format!("write `{fixed}` for 32 bits, or {varying}"));
                }
                (Named::Compressed(_), _) if context.owner == Owner::Element => {
                    return Err(misplaced("compressed data", span, WRAP_IT));
                }
                (
                    Named::Compressed(_),
                    [
                        ast::Expr {
                            kind: ExprKind::Name(inner),
                            ..
                        },
                    ],
                ) if self.binding(inner).is_none()
                    && matches!(self.globals.item(inner)?, Some(Item::Struct(_))) =>
                {
                    return wrong(format!(
                        "its content is bytes, and its argument their number; write `{inner} via {}`",
                        name.text
                    ));
                }
                (Named::Compressed(codec), [] | [_]) => Type::OPEN_BYTES.inside(Source::Codec {
                    codec,
                    plain_size: args
                        .first()
                        .map(|size| self.extent(size, "a size", context))
                        .transpose()?,
                    fills_region: context.in_region,
                }),
                (Named::Compressed(_), _) => {
                    return wrong(format!("write `{0}` or `{0}(plain_size)`", name.text));
                }
                (
                    Named::Zeros,
                    [
                        ast::Expr {
                            kind:
                                ExprKind::Range {
                                    start: None,
                                    end: None,
                                    ..
                                },
                            ..
                        },
                    ],
                ) => {
                    if context != Context::FIELD {
                        return Err(misplaced("`zeros(..)`", span, WRAP_IT));
                    }
                    Type::coded(NumberCode::ZEROS)
                }
                (Named::Zeros, _) => return wrong(ZEROS_FORMS.into()),
                (Named::Text(_) | Named::CString, _) => return wrong(TEXT_FORMS.into()),
                _ => return wrong("it takes none".into()),
            },
        )
    }

    fn dynamic_int(&mut self, width: &ast::Expr, is_signed: bool) -> Lowered<Type> {
        if let ExprKind::Range {
            start: None,
            end: None,
            ..
        } = width.kind
        {
            let numeral = &crate::ir::Numeral::BYTES[usize::from(is_signed)];
            return Ok(Type::Number(super::scalar::digits(numeral)));
        }
        let width = self.whole(width, &ValueType::Int)?;
        match width.as_const() {
            None => Ok(Type::Number(Number {
                value: Scalar::Int(Int::wide(is_signed)),
                encoding: NumberEncoding::Width(width),
            })),
            Some(bytes) => {
                check_fit(bytes, Interval::new(1, 8), "a width in bytes", width.span)?;
                Ok(Type::fixed(Scalar::Int(Int {
                    bytes: bytes as u8,
                    is_signed,
                })))
            }
        }
    }

    pub(super) fn framed(&mut self, ty: &ast::Type, size: Option<&ast::Expr>) -> Lowered<Type> {
        let TypeKind::Framed {
            encoding: name,
            is_padded,
            unit,
        } = &ty.kind
        else {
            return Err(Failure::Consequence);
        };
        let Named::Text(encoding) = self.globals.named_type(&name.text, name.span)? else {
            let message = format!("`{}` is not an encoding", name.text);
            return Err(mistake(
                codes::MISMATCH,
                message,
                name.span,
                "expected `ascii`, `latin1`, `utf8`, `raw_utf8` or `utf16`",
            )
            .into());
        };
        let mut code = 0;
        if let Some(unit) = unit {
            let value = self.constant(unit)?;
            check_fit(
                value,
                Interval::new(0, 127),
                "an ASCII character",
                unit.span,
            )?;
            code = value as u8;
        }
        let source = match (is_padded, size) {
            (false, _) => Source::Terminator(code),
            (true, Some(size)) => Source::Filler {
                filler: code,
                size: self.at_least(size, 0, "a size")?,
            },
            (true, None) => {
                let unsized_text = mistake(
                    codes::MISPLACED_TYPE,
                    "padded text needs a size",
                    ty.span,
                    "",
                );
                return Err(unsized_text
                    .hint("add `within` and the number of bytes")
                    .into());
            }
        };
        Ok(Type::Text(encoding).inside(source))
    }

    pub(super) fn bytes(&mut self, count: Option<Expr>, context: Context) -> Type {
        let length = count
            .as_ref()
            .and_then(|count| self.globals.spec.inline_count(count));
        Type::Bytes {
            inline: length
                .filter(|&length| length <= INLINE_WEIGHT.into())
                .map(|length| length as usize),
            count: count.map(|count| self.add_extent(count, context.is_observed())),
        }
    }

    fn choice(&mut self, tag: &ast::Expr, arms: &[ast::Arm], span: Span) -> Lowered<Type> {
        if arms.is_empty() {
            let empty = mistake(
                codes::MISPLACED_TYPE,
                "a `match` needs at least one arm",
                span,
                "",
            );
            return Err(empty.hint("an arm is `pattern => name: Type`").into());
        }
        names::check_arms(self.globals, arms)?;
        let subject = self.subject(tag)?;
        let is_named =
            |arm: &&ast::Arm| arm.pattern.as_name() != Some("_") && !arm.pattern.choices.is_empty();
        let patterns: Vec<_> = arms
            .iter()
            .filter(is_named)
            .map(|arm| &arm.pattern)
            .collect();
        let (tag, sets) = self.patterns(&patterns, subject)?;
        let (mut lowered, mut sets) = (Vec::new(), sets.into_iter());
        // Bytes that did not read tell a writer nothing, so no field outside is derived from such a part.
        let is_advisory = arms.iter().any(|arm| arm.is_unread);
        let inside = Context::of(if is_advisory {
            Owner::Element
        } else {
            Owner::Arm
        });
        for arm in arms {
            lowered.push(Arm {
                name: arm.name.clone(),
                pattern: match arm.pattern.choices.is_empty() {
                    true => Some(crate::ir::ValueSet::default()),
                    false => is_named(&arm).then(|| sets.next()).flatten(),
                },
                pattern_span: arm.pattern.span,
                is_unread: arm.is_unread,
                ty: arm.ty.as_ref().map(|ty| self.ty(ty, inside)).transpose()?,
            });
        }
        Ok(Type::Match(Box::new(Match {
            tag: self.flatten(tag)?,
            arms: lowered,
        })))
    }

    /// Adds what only the lowered type tells.
    pub(super) fn refine(&self, facts: Facts, ty: &Type) -> Facts {
        match ty {
            Type::Region(region) => self.refine(facts, &region.inner),
            Type::Array(array) => self.refine(facts, &array.element),
            Type::Bytes { inline, .. } => Facts {
                byte_count: inline.map(|count| count as i128),
                ..facts
            },
            Type::Number(Number {
                value: Scalar::Int(int),
                encoding: NumberEncoding::Fixed,
            }) => Facts::within(int.bounds()),
            Type::Number(
                number @ Number {
                    encoding: NumberEncoding::Bits { .. } | NumberEncoding::Joined(_),
                    ..
                },
            ) => number.bounds().map_or(facts, Facts::within),
            Type::Number(_) | Type::Text(_) | Type::Struct { .. } | Type::Match(_) => facts,
        }
    }
}
