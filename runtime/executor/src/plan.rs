//! What is worked out once for each struct, so that running it looks up no name.

use std::sync::Arc;

use bytespec::{Error, Result};
use bytespec_front::ir::{
    self, Coverage, Expr, ExprKind, Mark, MemberId, MemberKind, Placement, ReadStep, Role, Scalar,
    ValueType,
};

use crate::value::{Shape, Slot, UNNAMED_BITS};
use crate::{EnumValue, Leaf, Record, Value};

/// How much of a value a reader keeps. A number is kept in any case.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Keep {
    #[default]
    Nothing,
    /// Its length, as a [`Value::Int`].
    Length,
    /// What expressions can see of it.
    Inspected,
    /// The owned value.
    All,
}

/// A spec with its plans.
pub(crate) struct Program {
    pub(crate) ir: ir::Spec,
    pub(crate) plans: Vec<Plan>,
    enums: Vec<Arc<ir::Enum>>,
    pub(crate) bits: Vec<Arc<Shape>>,
}

pub(crate) struct Plan {
    pub(crate) shape: Arc<Shape>,
    pub(crate) vars: Vec<VarPlan>,
    /// A record's values, and after them those of the pinned fields and magics that expressions name.
    pub(crate) slot_count: usize,
    /// Its own expressions name something that is not a number.
    pub(crate) names_values: bool,
    /// The first read step that needs the struct's end, or the number of steps.
    pub(crate) end_step: usize,
    /// For each member, the read step that handles it.
    pub(crate) steps: Vec<usize>,
}

#[derive(Default)]
pub(crate) struct VarPlan {
    /// Its place among a record's values.
    pub(crate) slot: Option<usize>,
    /// The bytes of a magic.
    pub(crate) fixed: Option<Value>,
    /// The read steps that first need its length, and more than that.
    first_uses: [Option<usize>; 2],
    /// What the structs that hold this one need of it.
    pub(crate) outside: Keep,
}

impl VarPlan {
    /// What the struct's own read steps, up to this one, need of it.
    #[inline]
    pub(crate) fn needed_by(&self, last_step: usize) -> Keep {
        match self
            .first_uses
            .map(|step| step.is_some_and(|step| step <= last_step))
        {
            [_, true] => Keep::Inspected,
            [true, _] => Keep::Length,
            _ => Keep::Nothing,
        }
    }
}

pub(crate) fn is_number(ty: &ValueType) -> bool {
    matches!(
        ty,
        ValueType::Int | ValueType::Bool | ValueType::Enum(_) | ValueType::Bits(_)
    )
}

/// Whether a field is a number, even a `u128`, which no expression can name.
pub(crate) fn holds_number(item: &ir::Struct, field: &ir::Field) -> bool {
    is_number(&item[field.var].ty) || matches!(field.ty.content().as_fixed(), Some(Scalar::Int(_)))
}

pub(crate) fn is_pinned(field: &ir::Field) -> bool {
    matches!(field.placement, Placement::Pinned { .. })
}

/// Whether the owned value has this field.
pub(crate) fn is_owned(field: &ir::Field) -> bool {
    matches!(field.role, Role::Stored) && !is_pinned(field)
}

impl Program {
    pub(crate) fn new(ir: ir::Spec) -> Self {
        let mut program = Self {
            enums: ir.enums.iter().cloned().map(Arc::new).collect(),
            bits: ir.bits.iter().map(bits_shape).collect(),
            plans: Vec::new(),
            ir,
        };
        let structs = &program.ir.structs;
        let mut plans: Vec<Plan> = structs.iter().map(|item| program.plan(item)).collect();
        for (owner, item) in structs.iter().enumerate() {
            for (step, member) in members_by_step(item) {
                for expr in item.member_exprs(member) {
                    note_uses(&mut plans, owner, step, expr, Keep::Inspected);
                }
            }
        }
        program.plans = plans;
        program
    }

    fn plan(&self, item: &ir::Struct) -> Plan {
        let mut vars: Vec<VarPlan> = item.vars.iter().map(|_| VarPlan::default()).collect();
        let mut shape = Shape {
            name: item.name.text.clone(),
            slots: Vec::new(),
            selects_order: item.fields().any(|(_, field)| field.selects_order),
            bits: None,
        };
        for (_, field) in item.fields().filter(|(_, field)| is_owned(field)) {
            vars[field.var.0].slot = Some(shape.slots.len());
            let default = field.default.map(|number| match *field.ty.content() {
                ir::Type::Number(ir::Number {
                    value: scalar,
                    encoding: ir::NumberEncoding::Fixed,
                }) => self.scalar_value(scalar, number),
                _ => Value::Int(number),
            });
            shape.slots.push(Slot {
                name: item[field.var].name.text.clone(),
                default: default.unwrap_or_default(),
            });
        }
        let mut slot_count = shape.len();
        for (_, field) in item.fields() {
            if let Role::Magic(bytes) = &field.role {
                vars[field.var.0].fixed = Some(Value::Bytes(bytes.clone()));
            } else if is_pinned(field) {
                vars[field.var.0].slot = Some(slot_count);
                slot_count += 1;
            }
        }
        let mut steps = vec![usize::MAX; item.members.len()];
        for (step, member) in members_by_step(item) {
            steps[member.0] = steps[member.0].min(step);
        }
        let end_step = item.read.iter().position(|step| needs_end(item, step));
        Plan {
            shape: Arc::new(shape),
            vars,
            slot_count,
            names_values: false,
            end_step: end_step.unwrap_or(item.read.len()),
            steps,
        }
    }

    /// The leaf for a scalar whose bits are those of `number`.
    pub(crate) fn scalar_leaf(&self, scalar: Scalar, number: i128) -> Leaf<'_> {
        match scalar {
            Scalar::Int(int) if !int.is_signed && number < 0 => {
                Leaf::BigInt(number.cast_unsigned())
            }
            Scalar::Bool if number <= 1 => Leaf::Bool(number == 1),
            Scalar::Int(_) | Scalar::Bool => Leaf::Int(number),
            Scalar::F32 => Leaf::F32(f32::from_bits(number as u32)),
            Scalar::F64 => Leaf::F64(f64::from_bits(number as u64)),
            Scalar::Enum(id) => Leaf::Enum {
                declaration: &self.ir[id],
                number,
                variant: self.ir[id]
                    .variants
                    .iter()
                    .find(|variant| variant.value == number),
            },
            Scalar::Bits(id) => Leaf::Bits {
                declaration: &self.ir[id],
                number: number.cast_unsigned(),
            },
        }
    }

    /// The owned value of a scalar whose bits are those of `number`.
    #[inline]
    pub(crate) fn scalar_value(&self, scalar: Scalar, number: i128) -> Value {
        match scalar {
            Scalar::Int(int) if !int.is_signed && number < 0 => {
                Value::BigInt(number.cast_unsigned())
            }
            Scalar::Int(_) => Value::Int(number),
            Scalar::Bool => Value::Bool(number != 0),
            Scalar::F32 => Value::F32(f32::from_bits(number as u32)),
            Scalar::F64 => Value::F64(f64::from_bits(number as u64)),
            Scalar::Enum(id) => Value::Enum(EnumValue::new(&self.enums[id.0], number)),
            Scalar::Bits(id) => self.bits_value(id, number),
        }
    }

    fn bits_value(&self, id: ir::BitsId, number: i128) -> Value {
        let (leaf, shape) = (self.scalar_leaf(Scalar::Bits(id), number), &self.bits[id.0]);
        let runs = leaf.runs().map(|(_, run)| match run {
            Leaf::Bool(flag) => Value::Bool(flag),
            Leaf::Int(number) => Value::Int(number),
            _ => Value::Absent,
        });
        let values = runs.chain([leaf.unnamed_bits().into()]).take(shape.len());
        Value::Record(Record {
            shape: Arc::clone(shape),
            values: values.collect(),
        })
    }

    /// Checks that `number` stands for a value of a `bool` or a closed enum.
    #[inline]
    pub(crate) fn check_scalar(&self, scalar: Scalar, number: i128) -> Result<()> {
        match scalar {
            Scalar::Bool if !(0..=1).contains(&number) => Err(Error::invalid("0 or 1", number)),
            Scalar::Enum(id) if !self.ir[id].is_open => {
                let declaration = &self.ir[id];
                if declaration
                    .variants
                    .iter()
                    .any(|variant| variant.value == number)
                {
                    return Ok(());
                }
                let expected = format_args!("a value of `{}`", declaration.name.text);
                Err(Error::invalid(expected, number))
            }
            _ => Ok(()),
        }
    }
}

fn bits_shape(bits: &ir::Bits) -> Arc<Shape> {
    let named: u32 = bits.runs.iter().map(|run| run.width).sum();
    let unnamed = (named < 8 * u32::from(bits.repr.bytes)).then_some(UNNAMED_BITS);
    let names = bits
        .runs
        .iter()
        .map(|run| run.name.text.as_str())
        .chain(unnamed);
    let slots = names.map(|name| Slot {
        name: name.to_owned(),
        default: Value::Absent,
    });
    Arc::new(Shape {
        name: bits.name.text.clone(),
        slots: slots.collect(),
        selects_order: false,
        bits: Some(bits.clone()),
    })
}

/// Each read step's position, with each member that it handles.
fn members_by_step(item: &ir::Struct) -> impl Iterator<Item = (usize, MemberId)> {
    item.read.iter().enumerate().flat_map(|(index, step)| {
        let members = match step {
            ReadStep::Run(run) => run.slots.iter().map(|slot| slot.member).collect(),
            ReadStep::Member(id) | ReadStep::OpenPool(id) => vec![*id],
            ReadStep::Verify(_) | ReadStep::EnterTrailer | ReadStep::LeaveTrailer => Vec::new(),
        };
        members.into_iter().map(move |member| (index, member))
    })
}

fn needs_end(item: &ir::Struct, step: &ReadStep) -> bool {
    let ReadStep::Verify(id) = step else {
        return false;
    };
    let MemberKind::Field(field) = &item[*id].kind else {
        return false;
    };
    let mut needs_end = false;
    match &field.role {
        Role::Computed(value) => value.walk(&mut |expr| {
            needs_end |= matches!(expr.kind, ExprKind::Position(Mark::End));
        }),
        Role::Checksum(sum) => needs_end = matches!(sum.coverage, Coverage::Range(_, Mark::End)),
        _ => {}
    }
    needs_end
}

/// Notes what an expression in a read step of the struct `owner` looks at.
fn note_uses(plans: &mut [Plan], owner: usize, step: usize, expr: &Expr, keep: Keep) {
    match &expr.kind {
        ExprKind::Var(var) if !is_number(&expr.ty) => {
            let plan = &mut plans[owner];
            plan.names_values |= plan.vars[var.0].slot.is_some();
            plan.vars[var.0].first_uses[usize::from(keep != Keep::Length)].get_or_insert(step);
        }
        ExprKind::Field(holder, var) => {
            if let ValueType::Struct(id) = holder.ty {
                let outside = &mut plans[id.0].vars[var.0].outside;
                *outside = keep.max(*outside);
            }
        }
        _ => {}
    }
    let keep = match expr.kind {
        ExprKind::Len(_) => Keep::Length,
        _ => Keep::Inspected,
    };
    for operand in expr.operands() {
        note_uses(plans, owner, step, operand, keep);
    }
}
