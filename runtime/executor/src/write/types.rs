//! Writing a value of any type.

use bytespec::__v1::{self as rt, Load, Sink};
use bytespec::{ByteOrder, Error, Pool, Result, Writer};
use bytespec_front::ir::{self, ExtentId, ExtentUsage, Repeat, Scalar, Type, VarKind};

use super::record;
use crate::eval::{self, Free, Item, Scope};
use crate::plan::Program;
use crate::suggest::excerpt;
use crate::{Value, lowering};

/// Where a value is written.
#[derive(Clone, Copy)]
pub(super) struct Site<'s, 'a> {
    pub(super) scope: Scope<'s, 'a>,
    pub(super) order: ByteOrder,
    pub(super) pools: &'s [Pool],
}

impl Scope<'_, '_> {
    /// Notes what the data has for an extent, or holds the data to it if it is given.
    pub(super) fn observe(&self, extent: ExtentId, noun: &str, found: i128) -> Result<()> {
        if matches!(self.item.ir[extent].usage, ExtentUsage::Given) {
            return rt::agrees(
                noun,
                self.number(&self.item.ir[extent].expected(), &mut Free)?,
                found,
            );
        }
        self.frame.observed[extent.0].set(Some(found));
        Ok(())
    }
}

impl Site<'_, '_> {
    pub(super) fn value(&self, w: &mut Writer, ty: &Type, value: &Value) -> Result<()> {
        let scope = &self.scope;
        match (ty, value) {
            (
                Type::Number(ir::Number {
                    value: ty,
                    encoding: ir::NumberEncoding::Fixed,
                }),
                _,
            ) => scalar(w, scope.item.program, *ty, self.order, value),
            (Type::Array(array), Value::Array(elements)) => self.array(w, array, elements),
            (Type::Array(_), _) => Err(value.is_not("an array")),
            (Type::Struct { id, args }, _) => {
                let callee = Item::new(scope.item.program, *id);
                self.call(w, callee, args, &self.arguments(&callee, args)?, value)
            }
            (Type::Region(_), _) if ty.as_sized().is_some() => {
                let (size, inner) = &ty.as_sized().unwrap();
                let found = w.region(|w| self.value(w, inner, value))?;
                scope.observe(*size, "size", found.into())
            }
            (Type::Match(choice), Value::Arm(taken)) => self.arm(w, choice, taken),
            (Type::Match(_), _) => Err(value.is_not("an arm")),
            _ => self.leaf(w, ty, value),
        }
    }

    fn leaf(&self, w: &mut Writer, ty: &Type, value: &Value) -> Result<()> {
        let scope = &self.scope;
        match (ty, value) {
            (
                Type::Number(ir::Number {
                    encoding: ir::NumberEncoding::Width(width),
                    value: ir::Scalar::Int(ir::Int { is_signed, .. }),
                }),
                &Value::Int(number),
            ) => {
                let width = scope.size(width, &mut Free)?;
                if *is_signed {
                    w.int(width, signed(number)?, self.order)?;
                } else {
                    w.uint(width, unsigned(number)?, self.order)?;
                }
            }
            (
                Type::Number(ir::Number {
                    encoding:
                        ir::NumberEncoding::Code(ir::NumberCode {
                            runtime: "Sleb128", ..
                        }),
                    ..
                }),
                &Value::Int(number),
            ) => w.sleb128(signed(number)?),
            (
                Type::Number(ir::Number {
                    encoding:
                        ir::NumberEncoding::Code(ir::NumberCode {
                            runtime: "Uleb128", ..
                        }),
                    ..
                }),
                &Value::Int(number),
            ) => w.uleb128(unsigned(number)?),
            (
                Type::Number(ir::Number {
                    encoding:
                        ir::NumberEncoding::Code(ir::NumberCode {
                            runtime: "Zeros", ..
                        }),
                    ..
                }),
                &Value::Int(count),
            ) => w.gap(unsigned(count)?)?,
            (Type::Bytes { count, .. }, Value::Bytes(bytes)) => {
                if let Some(count) = count {
                    scope.observe(*count, "count", bytes.len() as i128)?;
                }
                w.put(bytes);
            }
            (_, Value::Text(text)) if lowering::text(ty).is_some() => {
                let (encoding, source) = lowering::text(ty).unwrap();
                let framing = scope.framing(source, &mut Free)?;
                w.text(lowering::encoding(encoding, self.order), framing, text)?;
            }
            (Type::Region(region), Value::Compressed(data)) if ty.is_compressed() => {
                let ir::Source::Codec {
                    codec, plain_size, ..
                } = &region.source
                else {
                    unreachable!()
                };
                if let Some(size) = plain_size {
                    scope.observe(*size, "plain size", data.plain.len() as i128)?;
                }
                w.compressed(lowering::codec(codec), data);
            }
            (Type::Bytes { .. }, _) => return Err(value.is_not("bytes")),
            _ if lowering::text(ty).is_some() => return Err(value.is_not("text")),
            (Type::Region(_), _) => return Err(value.is_not("compressed bytes")),
            _ => return Err(value.is_not("an integer of at most 64 bits")),
        }
        Ok(())
    }

    fn arm(&self, w: &mut Writer, choice: &ir::Match, taken: &crate::Arm) -> Result<()> {
        let arm = choice.arms.iter().find(|arm| arm.name.text == *taken.name);
        let arm = arm.ok_or_else(|| Error::invalid("one of its arms", excerpt(&taken.name)))?;
        w.field(&taken.name, |w| match (&arm.ty, &taken.value) {
            (Some(ty), value) => self.value(w, ty, value),
            (None, Value::Absent) => Ok(()),
            (None, value) => Err(value.is_not("no data")),
        })
    }

    /// The arguments that are given. The others are for the struct to find.
    fn arguments(&self, callee: &Item<'_>, args: &[ExtentId]) -> Result<Vec<i128>> {
        let evaluate = |(&param, &arg): (&ir::VarId, &ExtentId)| {
            let arg = &self.scope.item.ir[arg];
            if is_derived(&callee.ir[param]) {
                return Ok(0);
            }
            let value = self.scope.number(&arg.value, &mut Free)?;
            callee.check_argument(param, value).map(|()| value)
        };
        callee.ir.params.iter().zip(args).map(evaluate).collect()
    }

    fn call(
        &self,
        w: &mut Writer,
        callee: Item<'_>,
        args: &[ExtentId],
        given: &[i128],
        value: &Value,
    ) -> Result<()> {
        let found = record(w, callee, given, self.order, self.pools, value)?;
        for ((&param, &arg), found) in callee.ir.params.iter().zip(args).zip(found) {
            if is_derived(&callee.ir[param]) {
                self.scope.observe(arg, "argument", found)?;
            }
        }
        Ok(())
    }

    fn array(&self, w: &mut Writer, array: &ir::Array, elements: &[Value]) -> Result<()> {
        let scope = &self.scope;
        match &array.repeat {
            Repeat::Count(count) => scope.observe(*count, "count", elements.len() as i128)?,
            Repeat::Parallel {
                element,
                source,
                filter,
            } => {
                return self.parallel(
                    w,
                    &array.element,
                    elements,
                    (*element, source, filter.as_ref()),
                );
            }
            Repeat::Until { element: it, test } => {
                rt::ends_at_sentinel(elements, |element| {
                    scope.with(*it, element).test(test, &mut Free)
                })?;
            }
            Repeat::ToEnd => {}
        }
        let shared = match &array.element {
            Type::Struct { id, args } => {
                let callee = Item::new(scope.item.program, *id);
                Some((callee, args, self.arguments(&callee, args)?))
            }
            _ => None,
        };
        w.each(elements, |w, element| match &shared {
            Some((callee, args, given)) => self.call(w, *callee, args, given, element),
            None => self.value(w, &array.element, element),
        })
    }

    fn parallel(
        &self,
        w: &mut Writer,
        ty: &Type,
        elements: &[Value],
        (name, source, filter): (ir::VarId, &ir::Expr, Option<&ir::Expr>),
    ) -> Result<()> {
        let source = self.scope.value(source, &mut Free)?;
        let mut wanted = 0;
        for partner in (0..).map_while(|index| eval::element(&source, index)) {
            let scope = self.scope.with(name, &partner);
            if filter.map_or(Ok(true), |filter| scope.test(filter, &mut Free))? {
                if let Some(element) = elements.get(wanted) {
                    w.element(wanted, |w| Site { scope, ..*self }.value(w, ty, element))?;
                }
                wanted += 1;
            }
        }
        rt::agrees("count", wanted, elements.len())
    }
}

fn is_derived(param: &ir::Var) -> bool {
    matches!(&param.kind, VarKind::Param { derived_from, .. } if !derived_from.is_empty())
}

fn signed(number: i128) -> Result<i64> {
    rt::fit(number, i64::MIN.into(), i64::MAX.into())
}

fn unsigned(number: i128) -> Result<u64> {
    rt::fit(number, 0, u64::MAX.into())
}

/// Fills 1 to 8 or 16 bytes with an integer. A `u128` wraps around.
pub(crate) fn integer(
    bytes: &mut [u8],
    number: i128,
    is_signed: bool,
    order: ByteOrder,
) -> Result<()> {
    match (bytes.len(), is_signed) {
        (16, _) => order.set::<i128>(bytes, 0, number),
        (_, true) => order.set_int(bytes, signed(number)?),
        (_, false) => order.set_uint(bytes, unsigned(number)?),
    }
}

/// The number of a value of an integer, `bool`, enum or `bits` type. It fails where the generated
/// type could not even hold the value.
pub(super) fn number(program: &Program, ty: &Type, value: &Value) -> Result<i128> {
    match (ty, value, lowering::int_bounds(ty)) {
        (
            &Type::Number(ir::Number {
                value: ty,
                encoding: ir::NumberEncoding::Fixed,
            }),
            ..,
        ) => scalar_bits(program, ty, value),
        (_, &Value::Int(number), Some(bounds)) => rt::fit(number, bounds.min, bounds.max),
        _ => Err(value.is_not("an integer")),
    }
}

fn scalar_bits(program: &Program, ty: Scalar, value: &Value) -> Result<i128> {
    let spec = &program.ir;
    let number = match (ty, value) {
        (Scalar::Int(_) | Scalar::Enum(_), &Value::Int(number)) => {
            let repr = lowering::repr(spec, ty);
            let holder = ir::Int {
                bytes: repr.bytes.next_power_of_two(),
                ..repr
            }
            .bounds();
            rt::fit(number, holder.min, holder.max)?
        }
        (Scalar::Int(int), Value::BigInt(number)) if int.bytes == 16 && !int.is_signed => {
            number.cast_signed()
        }
        (Scalar::F32, Value::F32(number)) => number.to_bits().into(),
        (Scalar::F64, Value::F64(number)) => number.to_bits().into(),
        (Scalar::Bool, &Value::Bool(flag)) => flag.into(),
        (Scalar::Enum(_), Value::Enum(value)) => value.number(),
        (Scalar::Bits(id), Value::Record(bits)) if bits.has_shape(&program.bits[id.0]) => {
            bits.bits()?.cast_signed()
        }
        (Scalar::Int(_), _) => return Err(value.is_not("an integer that fits")),
        (Scalar::F32, _) => return Err(value.is_not("an `f32`")),
        (Scalar::F64, _) => return Err(value.is_not("an `f64`")),
        (Scalar::Bool, _) => return Err(value.is_not("a `bool`")),
        (Scalar::Enum(id), _) => return Err(value.is_not(&spec[id].name.text)),
        (Scalar::Bits(id), _) => return Err(value.is_not(&spec[id].name.text)),
    };
    program.check_scalar(ty, number).map(|()| number)
}

pub(crate) fn scalar(
    w: &mut Writer,
    program: &Program,
    ty: Scalar,
    order: ByteOrder,
    value: &Value,
) -> Result<()> {
    let (spec, repr) = (&program.ir, lowering::repr(&program.ir, ty));
    let number = scalar_bits(program, ty, value)?;
    let bytes = &mut [0; 16][..repr.bytes.into()];
    integer(
        bytes,
        number,
        repr.is_signed,
        lowering::scalar_order(spec, ty, order),
    )?;
    w.put(bytes);
    Ok(())
}
