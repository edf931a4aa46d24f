//! Reading a value of any type.

use bytespec::{Reader, Result};
use bytespec_front::ir::{self, Type};

use super::{Focus, Reading, Site};
use crate::eval::{Item, Scope};
use crate::plan::Keep;
use crate::suggest::hint;
use crate::{Group, Key, Leaf, Segment, Value, lowering};

fn length(len: usize) -> Value {
    Value::Int(len as i128)
}

impl<'a> Reading<'a, '_> {
    /// Reads as much of a value as `site` keeps. Unless it keeps all, any number is a [`Value::Int`].
    pub(super) fn value(
        &mut self,
        r: &mut Reader<'a>,
        scope: &Scope<'_, 'a>,
        site: &Site<'a, '_>,
        ty: &'a Type,
    ) -> Result<Value> {
        if let Focus::Toward([]) = site.focus {
            let focus = Focus::On;
            return self.arrive(r, |this, r| {
                this.value(r, scope, &Site { focus, ..*site }, ty)
            });
        }
        match ty {
            Type::Number(ir::Number {
                value: scalar,
                encoding: ir::NumberEncoding::Fixed,
            }) => self.scalar(r, site, *scalar),
            Type::Number(_) => self.number(r, scope, site, ty),
            Type::Bytes { count, inline } => self.bytes(r, scope, site, *count, *inline),
            Type::Text(_) => self.text(r, scope, site, ty),
            Type::Region(_) if lowering::text(ty).is_some() => self.text(r, scope, site, ty),
            Type::Array(array) => self.group(r, site, Group::Array, |this, r, focus| {
                this.array(r, scope, &Site { focus, ..*site }, array)
            }),
            Type::Struct { id, args } => {
                let item = Item::new(scope.item.program, *id);
                let args = arguments(r, scope, &item, args)?;
                self.record(r, item, &args, site)
            }
            Type::Region(_) if !ty.is_compressed() => {
                let (size, inner) = &ty.as_sized().unwrap();
                let size = scope.extent(*size, r)?;
                if site.can_skip(r) && is_compound(inner) {
                    return r.take(size).map(|_| Value::Absent);
                }
                r.within(size, |r| self.value(r, scope, site, inner))
            }
            Type::Match(choice) => self.group(r, site, Group::Match, |this, r, focus| {
                this.arm(r, scope, &Site { focus, ..*site }, choice)
            }),
            Type::Region(_) => self.compressed(r, scope, site, ty),
        }
    }

    #[inline]
    pub(super) fn record(
        &mut self,
        r: &mut Reader<'a>,
        item: Item<'a>,
        args: &[i128],
        site: &Site<'a, '_>,
    ) -> Result<Value> {
        self.group(r, site, Group::Struct(item.ir), |this, r, focus| {
            this.members(r, item, args, site, focus)
        })
    }

    #[inline]
    fn scalar(
        &mut self,
        r: &mut Reader<'a>,
        site: &Site<'a, '_>,
        scalar: ir::Scalar,
    ) -> Result<Value> {
        let program = &*self.format.spec.0;
        let (start, repr) = (r.position(), lowering::repr(&program.ir, scalar));
        let order = lowering::scalar_order(&program.ir, scalar, site.node.order);
        let number = lowering::load(r.take(repr.bytes.into())?, repr.is_signed, order);
        self.leaf(site, start..r.position(), || {
            Ok(program.scalar_leaf(scalar, number))
        })?;
        program
            .check_scalar(scalar, number)
            .map_err(|error| error.at(start))?;
        Ok(match site.keep {
            Keep::All => program.scalar_value(scalar, number),
            _ => Value::Int(number),
        })
    }

    /// Reads an integer whose size varies.
    fn number(
        &mut self,
        r: &mut Reader<'a>,
        scope: &Scope<'_, 'a>,
        site: &Site<'a, '_>,
        ty: &Type,
    ) -> Result<Value> {
        let start = r.position();
        let number = match ty {
            Type::Number(ir::Number {
                encoding: ir::NumberEncoding::Width(width),
                value: ir::Scalar::Int(ir::Int { is_signed, .. }),
            }) => {
                let width = scope.size(width, r)?;
                lowering::load(r.word(width)?, *is_signed, site.node.order)
            }
            Type::Number(ir::Number {
                encoding:
                    ir::NumberEncoding::Code(ir::NumberCode {
                        runtime: "Sleb128", ..
                    }),
                ..
            }) => r.sleb128()?.into(),
            Type::Number(ir::Number {
                encoding:
                    ir::NumberEncoding::Code(ir::NumberCode {
                        runtime: "Uleb128", ..
                    }),
                ..
            }) => r.uleb128()?.into(),
            _ => r.gap()?.into(),
        };
        self.leaf(site, start..r.position(), || Ok(Leaf::Int(number)))?;
        Ok(Value::Int(number))
    }

    fn bytes(
        &mut self,
        r: &mut Reader<'a>,
        scope: &Scope<'_, 'a>,
        site: &Site<'a, '_>,
        count: Option<ir::ExtentId>,
        inline: Option<usize>,
    ) -> Result<Value> {
        let (bytes, range) = r.spanned(|r| match (inline, count) {
            (Some(count), _) => r.take(count as u64),
            (None, Some(count)) => scope.extent(count, r).and_then(|count| r.bytes(count)),
            (None, None) => r.bytes_to_end(),
        })?;
        self.leaf(site, range, || Ok(Leaf::Bytes(bytes.into())))?;
        Ok(match site.keep {
            Keep::Nothing | Keep::Length => length(bytes.len()),
            Keep::Inspected | Keep::All => Value::Bytes(bytes.to_vec()),
        })
    }

    fn text(
        &mut self,
        r: &mut Reader<'a>,
        scope: &Scope<'_, 'a>,
        site: &Site<'a, '_>,
        ty: &Type,
    ) -> Result<Value> {
        let (form, source) = lowering::text(ty).unwrap();
        let encoding = lowering::encoding(form, site.node.order);
        let framing = scope.framing(source, r)?;
        if site.keep == Keep::All {
            return r.string(encoding, framing).map(Value::Text);
        }
        let (text, range) = r.spanned(|r| r.text(encoding, framing))?;
        self.leaf(site, range, || {
            let is_utf8 = matches!(form, ir::Encoding::Ascii | ir::Encoding::Utf8);
            Ok(Leaf::Text(if is_utf8 {
                String::from_utf8_lossy(text.as_bytes())
            } else {
                text.decode()?.into()
            }))
        })?;
        Ok(length(text.as_bytes().len()))
    }

    fn compressed(
        &mut self,
        r: &mut Reader<'a>,
        scope: &Scope<'_, 'a>,
        site: &Site<'a, '_>,
        ty: &Type,
    ) -> Result<Value> {
        let Some(&ir::Source::Codec {
            codec,
            plain_size,
            fills_region,
        }) = ty.as_region().map(|region| &region.source)
        else {
            return Ok(Value::Absent);
        };
        let codec = lowering::codec(codec);
        let plain_size = plain_size.map(|size| scope.extent(size, r)).transpose()?;
        if site.keep == Keep::All {
            return Ok(Value::Compressed(r.compressed(codec, plain_size)?.into()));
        }
        let can_skip = fills_region && site.keep == Keep::Nothing;
        let (stream, range) = r.spanned(|r| r.compressed_view(codec, plain_size, can_skip))?;
        self.leaf(site, range, || Ok(Leaf::Compressed(stream)))?;
        self.last_stream = Some(stream);
        Ok(match site.keep {
            Keep::Nothing => Value::Absent,
            _ => Value::Int(stream.plain_size()?.into()),
        })
    }

    fn arm(
        &mut self,
        r: &mut Reader<'a>,
        scope: &Scope<'_, 'a>,
        site: &Site<'a, '_>,
        choice: &'a ir::Match,
    ) -> Result<Value> {
        let arm = scope.arm(choice, r)?;
        let name = arm.name.text.as_str();
        let focus = match site.focus {
            Focus::Toward([Segment::Name(wanted), rest @ ..]) if wanted == name => {
                Focus::Toward(rest)
            }
            Focus::Toward([segment, ..]) => return Err(self.other_arm(site, choice, name, segment)),
            focus => focus,
        };
        let mut node = site.node.part(Key::Arm(name), &arm.name);
        node.ty = arm.ty.as_ref().map(lowering::unsized_type);
        let site = Site {
            node,
            focus,
            ..*site
        };
        let value = r.field(name, |r| match &arm.ty {
            Some(ty) => self.value(r, scope, &site, ty),
            None => self
                .leaf(&site, r.position()..r.position(), || Ok(Leaf::Unit))
                .map(|()| Value::Absent),
        })?;
        Ok(match site.keep {
            Keep::All => Value::arm(name, value),
            _ => Value::Absent,
        })
    }

    fn other_arm(
        &mut self,
        site: &Site<'a, '_>,
        choice: &ir::Match,
        taken: &str,
        segment: &Segment,
    ) -> bytespec::Error {
        let (name, arms) = (
            &site.node.name.text,
            choice.arms.iter().map(|arm| arm.name.text.as_str()),
        );
        match segment {
            Segment::Name(wanted) if arms.clone().any(|arm| arm == wanted) => {
                self.missing(format!("`{name}` holds `{taken}`, not `{wanted}`"))
            }
            Segment::Name(wanted) => self.missing(format!(
                "`{name}` has no arm `{wanted}`; {}",
                hint(wanted, arms)
            )),
            Segment::Index(_) => self.no_part(name, segment),
        }
    }
}

/// Whether a type is no number, which is always kept.
fn is_compound(ty: &Type) -> bool {
    !matches!(ty.content(), Type::Number(_))
}

pub(super) fn arguments(
    r: &mut Reader<'_>,
    scope: &Scope<'_, '_>,
    callee: &Item<'_>,
    args: &[ir::ExtentId],
) -> Result<Vec<i128>> {
    scope.arguments(callee, args.iter().map(|&arg| &scope.item.ir[arg].value), r)
}
