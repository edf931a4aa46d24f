//! Evaluating expressions, for the reader and the writer.

use std::borrow::Cow;
use std::cell::Cell;
use std::ops::Range;

use bytespec::__v1 as rt;
use bytespec::{ByteOrder, Error, Reader, Result};
use bytespec_front::ir::{
    self, Base, BinaryOp, Expr, ExprKind, Mark, MemberId, MemberKind, Order, ValueType, VarId,
};

use crate::Value;
use crate::lowering::run_value;
use crate::plan::{Plan, Program};

/// Pays for expressions that look at every element.
pub(crate) trait Meter {
    fn scan(&mut self, count: usize) -> Result<()>;
}

impl Meter for Reader<'_> {
    fn scan(&mut self, count: usize) -> Result<()> {
        Reader::scan(self, count)
    }
}

/// Writing pays nothing.
pub(crate) struct Free;

impl Meter for Free {
    fn scan(&mut self, _: usize) -> Result<()> {
        Ok(())
    }
}

/// What is known so far of one struct that is being read or written.
#[derive(Default)]
pub(crate) struct Frame {
    /// By variable. A pool is its position in the list of open pools.
    pub(crate) numbers: Vec<Option<i128>>,
    /// By member.
    pub(crate) places: Vec<Place>,
    /// By extent, when writing.
    pub(crate) observed: Vec<Cell<Option<i128>>>,
    pub(crate) start: usize,
    pub(crate) end: usize,
    pub(crate) inherited: ByteOrder,
    pub(crate) chosen: ByteOrder,
}

/// The bytes of a member.
#[derive(Clone, Copy, Default)]
pub(crate) struct Place {
    pub(crate) start: usize,
    pub(crate) end: usize,
    pub(crate) is_present: bool,
}

impl Place {
    pub(crate) fn empty(at: usize) -> Self {
        Self {
            start: at,
            end: at,
            is_present: false,
        }
    }

    pub(crate) fn present(Range { start, end }: Range<usize>) -> Self {
        Self {
            start,
            end,
            is_present: true,
        }
    }
}

impl Frame {
    /// Starts a struct.
    #[inline]
    pub(crate) fn reset(
        &mut self,
        item: &ir::Struct,
        args: &[i128],
        start: usize,
        order: ByteOrder,
    ) {
        self.numbers.clear();
        self.numbers.resize(item.vars.len(), None);
        self.places.clear();
        self.places.resize(item.members.len(), Place::default());
        for (param, &arg) in item.params.iter().zip(args) {
            self.numbers[param.0] = Some(arg);
        }
        (self.start, self.inherited) = (start, order);
    }

    #[inline]
    pub(crate) fn order(&self, order: Order) -> ByteOrder {
        match order {
            Order::Little => ByteOrder::Little,
            Order::Big => ByteOrder::Big,
            Order::Native => ByteOrder::NATIVE,
            Order::Inherited => self.inherited,
            Order::Chosen => self.chosen,
        }
    }

    pub(crate) fn base(&self, base: Base) -> usize {
        match base {
            Base::Struct => self.start,
            Base::File => 0,
        }
    }

    pub(crate) fn mark(&self, mark: Mark) -> usize {
        match mark {
            Mark::Start => self.start,
            Mark::Before(member) => self.places[member.0].start,
            Mark::After(member) => self.places[member.0].end,
            Mark::End => self.end,
        }
    }

    pub(crate) fn range(&self, member: MemberId) -> Range<usize> {
        self.places[member.0].start..self.places[member.0].end
    }

    pub(crate) fn ranges(&self, members: &[MemberId]) -> Vec<Range<usize>> {
        members.iter().map(|&member| self.range(member)).collect()
    }
}

/// A struct with its plan.
#[derive(Clone, Copy)]
pub(crate) struct Item<'a> {
    pub(crate) program: &'a Program,
    pub(crate) ir: &'a ir::Struct,
    pub(crate) plan: &'a Plan,
}

impl<'a> Item<'a> {
    #[inline]
    pub(crate) fn new(program: &'a Program, id: ir::StructId) -> Self {
        let (ir, plan) = (&program.ir[id], &program.plans[id.0]);
        Self { program, ir, plan }
    }

    /// What a member adds to the path of an error.
    pub(crate) fn label(&self, member: MemberId) -> &'a str {
        match &self.ir[member].kind {
            MemberKind::Field(field) => &self.ir[field.var].name.text,
            MemberKind::Let { var, .. } => &self.ir[*var].name.text,
            MemberKind::Pool(pool) => &self.ir[pool.var].name.text,
            MemberKind::Skip(_) | MemberKind::Align(_) => "_",
            _ => "",
        }
    }

    #[inline]
    pub(crate) fn scope<'s>(&'s self, frame: &'s Frame, values: &'s [Value]) -> Scope<'s, 'a> {
        Scope {
            item: self,
            frame,
            values,
            element: None,
        }
    }

    /// The owned value of a field, out of a record's.
    pub(crate) fn owned<'v>(&self, values: &'v [Value], member: MemberId) -> &'v Value {
        let slot = self.ir[member]
            .as_field()
            .and_then(|field| self.plan.vars[field.var.0].slot);
        slot.and_then(|slot| values.get(slot))
            .unwrap_or(&Value::Absent)
    }

    /// What a compressed field inflates to; nothing if it is absent.
    pub(crate) fn plain_bytes<'v>(&self, values: &'v [Value], member: MemberId) -> &'v [u8] {
        match self.owned(values, member) {
            Value::Compressed(data) => &data.plain,
            _ => &[],
        }
    }

    /// The size of every value with these arguments.
    pub(crate) fn stride(&self, args: &[i128]) -> Result<i128> {
        let Some(stride) = &self.ir.layout.stride else {
            return Err(unusable());
        };
        if let Some(size) = stride.as_const() {
            return Ok(size);
        }
        let mut frame = Frame::default();
        frame.reset(self.ir, args, 0, ByteOrder::Little);
        self.scope(&frame, &[]).number(stride, &mut Free)
    }

    /// Checks an argument against the declared values of its parameter.
    pub(crate) fn check_argument(&self, param: VarId, value: i128) -> Result<()> {
        let param = &self.ir[param];
        if param.ty != ValueType::Int || param.values.contains(value) {
            return Ok(());
        }
        let expected = format_args!("`{}` in {}", param.name.text, param.values);
        Err(Error::invalid(expected, value))
    }
}

/// Everything that an expression can name.
#[derive(Clone, Copy)]
pub(crate) struct Scope<'s, 'a> {
    pub(crate) item: &'s Item<'a>,
    pub(crate) frame: &'s Frame,
    /// By slot.
    values: &'s [Value],
    /// The innermost `it` or name after `for`, and the scope around it.
    element: Option<(VarId, &'s Value, &'s Scope<'s, 'a>)>,
}

/// The checker lets no spec come to this, but a hand-built value of the wrong shape can.
#[cold]
fn unusable() -> Error {
    Error::invalid("a value that the expression can use", "another")
}

/// The length of a value, or of the one that a reader's [`Value::Int`] stands in for.
pub(crate) fn len(value: &Value) -> Result<usize> {
    match value {
        Value::Array(elements) => Ok(elements.len()),
        Value::Bytes(bytes) => Ok(bytes.len()),
        Value::Text(text) => Ok(text.len()),
        Value::Compressed(data) => Ok(data.plain.len()),
        Value::Int(len) => usize::try_from(*len).map_err(|_| unusable()),
        _ => Err(value.is_not("an array")),
    }
}

/// The element of an array or of bytes.
pub(crate) fn element(array: &Value, index: usize) -> Option<Cow<'_, Value>> {
    match array {
        Value::Array(elements) => elements.get(index).map(Cow::Borrowed),
        Value::Bytes(bytes) => Some(Cow::Owned(Value::Int((*bytes.get(index)?).into()))),
        _ => None,
    }
}

fn number_of(value: &Value) -> Result<i128> {
    value.number().ok_or_else(|| value.is_not("a number"))
}

impl<'s, 'a> Scope<'s, 'a> {
    /// This scope, with `var` standing for an element.
    pub(crate) fn with<'t>(&'t self, var: VarId, value: &'t Value) -> Scope<'t, 'a> {
        Scope {
            element: Some((var, value, self)),
            ..*self
        }
    }

    pub(crate) fn test(&self, expr: &Expr, meter: &mut dyn Meter) -> Result<bool> {
        Ok(self.number(expr, meter)? != 0)
    }

    /// Whether a member's condition holds, if it has one.
    #[inline]
    pub(crate) fn holds(&self, member: MemberId, meter: &mut dyn Meter) -> Result<bool> {
        match &self.item.ir[member].condition {
            Some(condition) => self.test(condition, meter),
            None => Ok(true),
        }
    }

    /// A count, size, offset, width or alignment.
    pub(crate) fn size(&self, expr: &Expr, meter: &mut dyn Meter) -> Result<u64> {
        rt::size(self.number(expr, meter)?)
    }

    /// What a reader computes for a count, size or offset.
    pub(crate) fn extent(&self, id: ir::ExtentId, meter: &mut dyn Meter) -> Result<u64> {
        self.size(&self.item.ir[id].value, meter)
    }

    pub(crate) fn framing(
        &self,
        framing: Option<&ir::Source>,
        meter: &mut dyn Meter,
    ) -> Result<rt::Framing> {
        Ok(match framing {
            None | Some(ir::Source::Size(_) | ir::Source::Codec { .. }) => rt::Framing::Open,
            Some(ir::Source::Terminator(unit)) => rt::Framing::Terminated(*unit),
            Some(ir::Source::Filler { filler, size }) => {
                rt::Framing::Padded(*filler, self.size(size, meter)?)
            }
        })
    }

    /// The arm that a tag selects.
    pub(crate) fn arm<'m>(
        &self,
        choice: &'m ir::Match,
        meter: &mut dyn Meter,
    ) -> Result<&'m ir::Arm> {
        let tag = self.number(&choice.tag, meter)?;
        let selects = |arm: &&ir::Arm| arm.pattern.as_ref().is_none_or(|tags| tags.contains(tag));
        choice
            .arms
            .iter()
            .find(selects)
            .ok_or_else(|| rt::no_arm(tag))
    }

    /// Runs the `where` of a field, or an `assert`.
    pub(crate) fn check(
        &self,
        check: &ir::Check,
        field: Option<VarId>,
        meter: &mut dyn Meter,
    ) -> Result<()> {
        if self.test(&check.test, meter)? {
            return Ok(());
        }
        let number = field.and_then(|var| self.frame.numbers[var.0]);
        let found = number.map_or("otherwise".to_owned(), |number| number.to_string());
        let fail = if check.is_unsupported {
            rt::support
        } else {
            rt::require
        };
        fail(false, &check.text, found)
    }

    #[inline]
    pub(crate) fn number(&self, expr: &Expr, meter: &mut dyn Meter) -> Result<i128> {
        match expr.kind {
            ExprKind::Const(number) => Ok(number),
            ExprKind::Var(var) => match self.frame.numbers[var.0] {
                Some(number) => Ok(number),
                None => self.unlisted_number(var),
            },
            _ => self.compute(expr, meter),
        }
    }

    /// An element, or when writing, a constant whose condition decides its value.
    fn unlisted_number(&self, var: VarId) -> Result<i128> {
        let item = self.item.ir;
        if let (&ir::VarKind::Field(id), Some(field)) = (&item[var].kind, item.field_of(var))
            && let (&ir::Role::Constant(constant), Some(default)) = (&field.role, field.default)
        {
            return Ok(if self.holds(id, &mut Free)? {
                constant
            } else {
                default
            });
        }
        number_of(self.variable(var)?)
    }

    fn compute(&self, expr: &Expr, meter: &mut dyn Meter) -> Result<i128> {
        use ExprKind as K;
        Ok(match &expr.kind {
            K::Const(_) | K::Var(_) => self.number(expr, meter)?,
            K::Field(..) | K::Index(..) => number_of(&*self.value(expr, meter)?)?,
            K::BitRun(bits, run) => {
                let ValueType::Bits(id) = bits.ty else {
                    return Err(unusable());
                };
                let number = self.number(bits, meter)?.cast_unsigned();
                run_value(&self.item.program.ir[id].runs[*run], number)
            }
            K::Len(array) => len(&*self.value(array, meter)?)? as i128,
            K::Sum(array) => self.fold(array, meter, rt::add)?,
            K::Any(array) => {
                self.fold(array, meter, |any, next| Ok(any | i128::from(next != 0)))?
            }
            K::Mask(array, set) => {
                let array = self.value(array, meter)?;
                meter.scan(len(&array)?)?;
                let elements = (0..).map_while(|index| element(&array, index));
                let is_in = |next: Cow<Value>| next.number().is_some_and(|n| set.contains(n));
                rt::mask(elements, is_in)?.into()
            }
            K::Cast(bytes) if bytes.ty == ValueType::Bytes => match &*self.value(bytes, meter)? {
                Value::Bytes(bytes) => rt::big_endian(bytes).into(),
                other => return Err(other.is_not("bytes")),
            },
            K::Cast(value) => self.number(value, meter)?,
            K::Position(mark) => rt::distance(self.frame.start, self.frame.mark(*mark)).into(),
            K::Not(test) => (!self.test(test, meter)?).into(),
            K::Binary(BinaryOp::And, a, b) => (self.test(a, meter)? && self.test(b, meter)?).into(),
            K::Binary(BinaryOp::Or, a, b) => (self.test(a, meter)? || self.test(b, meter)?).into(),
            K::Binary(op, a, b) => binary(*op, self.number(a, meter)?, self.number(b, meter)?)?,
            K::In(value, set) => set.contains(self.number(value, meter)?).into(),
            K::If(test, then, otherwise) => {
                let taken = if self.test(test, meter)? {
                    then
                } else {
                    otherwise
                };
                self.number(taken, meter)?
            }
            K::Observed(extent) => self.frame.observed[extent.0].get().ok_or_else(unusable)?,
            K::StrideOf(id, args) => {
                let callee = Item::new(self.item.program, *id);
                callee.stride(&self.arguments(&callee, args.iter(), meter)?)?
            }
            K::Range(..) | K::UsedSize | K::AllocatedSize => return Err(unusable()),
        })
    }

    /// Evaluates and checks the arguments for a struct.
    pub(crate) fn arguments<'e>(
        &self,
        callee: &Item<'_>,
        args: impl Iterator<Item = &'e Expr>,
        meter: &mut dyn Meter,
    ) -> Result<Vec<i128>> {
        let evaluate = |(&param, arg)| {
            let value = self.number(arg, meter)?;
            callee.check_argument(param, value).map(|()| value)
        };
        callee.ir.params.iter().zip(args).map(evaluate).collect()
    }

    fn fold(
        &self,
        array: &Expr,
        meter: &mut dyn Meter,
        step: fn(i128, i128) -> Result<i128>,
    ) -> Result<i128> {
        let array = self.value(array, meter)?;
        meter.scan(len(&array)?)?;
        let mut elements = (0..).map_while(|index| element(&array, index));
        elements.try_fold(0, |total, next| step(total, number_of(&next)?))
    }

    fn variable(&self, var: VarId) -> Result<&'s Value> {
        let mut element = self.element;
        while let Some((name, value, outer)) = element {
            if name == var {
                return Ok(value);
            }
            element = outer.element;
        }
        let plan = &self.item.plan.vars[var.0];
        let stored = plan.slot.and_then(|slot| self.values.get(slot));
        let value = plan
            .fixed
            .as_ref()
            .or(stored)
            .filter(|value| !value.is_absent());
        rt::present(value, &self.item.ir[var].name.text)
    }

    /// A variable, or a part of one.
    pub(crate) fn value(&self, expr: &Expr, meter: &mut dyn Meter) -> Result<Cow<'s, Value>> {
        match &expr.kind {
            ExprKind::Var(var) => self.variable(*var).map(Cow::Borrowed),
            ExprKind::Field(holder, var) => {
                let (ValueType::Struct(id), Cow::Borrowed(Value::Record(record))) =
                    (&holder.ty, self.value(holder, meter)?)
                else {
                    return Err(unusable());
                };
                let plan = &self.item.program.plans[id.0].vars[var.0];
                let value = plan.fixed.as_ref().or_else(|| record.slot(plan.slot?));
                value.map(Cow::Borrowed).ok_or_else(unusable)
            }
            ExprKind::Index(array, index) => {
                let Cow::Borrowed(array) = self.value(array, meter)? else {
                    return Err(unusable());
                };
                rt::index(self.number(index, meter)?, |index| element(array, index))
            }
            ExprKind::Range(start, end) => {
                let range = self.number(start, meter)?..self.number(end, meter)?;
                Ok(Cow::Owned(Value::Array(range.map(Value::Int).collect())))
            }
            ExprKind::If(test, then, otherwise) => {
                let taken = if self.test(test, meter)? {
                    then
                } else {
                    otherwise
                };
                self.value(taken, meter)
            }
            _ => Err(unusable()),
        }
    }
}

fn binary(op: BinaryOp, a: i128, b: i128) -> Result<i128> {
    match op {
        BinaryOp::Add => rt::add(a, b),
        BinaryOp::Sub => rt::sub(a, b),
        BinaryOp::Mul => rt::mul(a, b),
        BinaryOp::Div => rt::div(a, b),
        BinaryOp::Rem => rt::rem(a, b),
        BinaryOp::Shl => rt::shl(a, b),
        BinaryOp::Shr => rt::shr(a, b),
        BinaryOp::RoundUp => rt::round_up(a, b),
        _ => op.apply(a, b).ok_or_else(unusable),
    }
}
