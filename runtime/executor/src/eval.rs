//! Computing terms and checks, for the reader and the writer.

use bytespec::__v2 as rt;
use bytespec::{ByteOrder, Error, Reader, Result};
use bytespec_front::ir::{BinaryOp, Delimiter, Encoding, Fold, Order, PeekId, StructId};
use bytespec_front::program::{
    self, Argument, Branch, Call, Check, Limit, Local, Loop, Scan, Term, TermKind,
};

use crate::bits::run_value;
use crate::coded::Coded;
use crate::coding::{self, Coding};
use crate::compiled::Compiled;
use crate::cursor::Cursor;
use crate::frame::{Datum, Frame, Spare};
use crate::store::Store;

/// What runs the operation of a `peek`.
pub(crate) trait Peeks {
    /// Computes `then` from what is read.
    fn peek(&self, r: &mut Reader<'_>, frame: &Frame<'_>, id: PeekId, then: &Term) -> Result<i128>;
}

/// The checker lets no spec come to this.
#[cold]
pub(crate) fn unusable() -> Error {
    Error::invalid("a value that the expression can use", "another")
}

/// Everything that a term can name.
pub(crate) struct Scope<'s, 'a> {
    pub(crate) compiled: &'a Compiled,
    pub(crate) store: &'s Store<'a>,
    pub(crate) frame: &'s Frame<'a>,
    pub(crate) cursor: &'s mut dyn Cursor,
    pub(crate) peeks: &'s dyn Peeks,
    /// What the `peek` around the term has read, or whether the element just written is the last.
    pub(crate) peeked: &'s Datum<'a>,
    pub(crate) items: Option<&'s Item<'s, 'a>>,
}

/// The element that a search through an array is at, by that search's number, and those of the searches around it.
pub(crate) struct Item<'s, 'a>(usize, Datum<'a>, Option<&'s Item<'s, 'a>>);

impl<'a> Scope<'_, 'a> {
    #[inline]
    pub(crate) fn number(&mut self, term: &'a Term) -> Result<i128> {
        match self.datum(term)? {
            Datum::Number(number) => Ok(number),
            _ => Err(unusable()),
        }
    }

    #[inline]
    pub(crate) fn test(&mut self, term: &'a Term) -> Result<bool> {
        Ok(self.number(term)? != 0)
    }

    /// Whether a test holds, if there is one.
    #[inline]
    pub(crate) fn holds(&mut self, test: Option<&'a Term>) -> Result<bool> {
        test.map_or(Ok(true), |test| self.test(test))
    }

    /// A count, size, offset, width or alignment.
    #[inline]
    pub(crate) fn size(&mut self, term: &'a Term) -> Result<u64> {
        rt::size(self.number(term)?)
    }

    /// A count, size or offset that is computed, as all of a reader's are.
    #[inline]
    pub(crate) fn extent(&mut self, extent: &'a program::Extent) -> Result<u64> {
        self.size(extent.given().ok_or_else(unusable)?)
    }

    #[inline]
    pub(crate) fn datum(&mut self, term: &'a Term) -> Result<Datum<'a>> {
        match term.kind {
            TermKind::Const(number) => Ok(Datum::Number(number)),
            TermKind::Local(local) => Ok(self.local(local)),
            _ => self.compute(term),
        }
    }

    #[inline]
    fn local(&self, local: Local) -> Datum<'a> {
        match local {
            Local::Var(var) => self.frame.var(var, self.store),
            _ => self.frame.get(local),
        }
    }

    fn compute(&mut self, term: &'a Term) -> Result<Datum<'a>> {
        use TermKind as K;
        Ok(Datum::Number(match &term.kind {
            K::Const(_) | K::Local(_) => return self.datum(term),
            K::Bytes(bytes) => return Ok(Datum::Bytes(bytes)),
            &K::Required(var) => {
                let datum = Some(self.local(Local::Var(var))).filter(|datum| !datum.is_absent());
                return rt::present(datum, &self.frame.item[var].name.text);
            }
            &K::IsPresent(local) => (!self.local(local).is_absent()).into(),
            K::Field { of, id, var, .. } => return self.field(of, *id, *var),
            K::BitRun(bits, id, run) => {
                let number = self.number(bits)?.cast_unsigned();
                run_value(&self.compiled.ir[*id].runs[*run], number)
            }
            K::Index(array, index) => {
                let array = self.datum(array)?;
                return rt::index(self.number(index)?, |index| self.element(array, index));
            }
            K::Len(array) => self.datum(array).and_then(|array| self.len(array))? as i128,
            K::Scan(scan, array) => self.scan(scan, array)?,
            K::Over(fold, level, array, each) => self.over(*fold, *level, array, each)?,
            K::Item(level) => {
                let mut items = std::iter::successors(self.items, |item| item.2);
                return items
                    .find(|item| item.0 == *level)
                    .map(|item| item.1)
                    .ok_or_else(unusable);
            }
            K::Equal(left, right) => self.equal(left, right)?.into(),
            K::Range(start, end) => {
                let (start, end) = (self.number(start)?, self.number(end)?);
                return Ok(Datum::Range(
                    start,
                    end.saturating_sub(start).max(0) as usize,
                ));
            }
            K::Cast(value) => match self.datum(value)? {
                Datum::Number(number) => number,
                bytes => rt::big_endian(self.bytes(bytes)?).into(),
            },
            K::Not(test) => (!self.test(test)?).into(),
            K::Binary {
                op, left, right, ..
            } => match op {
                BinaryOp::And => (self.test(left)? && self.test(right)?).into(),
                BinaryOp::Or => (self.test(left)? || self.test(right)?).into(),
                _ => binary(*op, self.number(left)?, self.number(right)?)?,
            },
            K::In(value, set) => set.contains(self.number(value)?).into(),
            K::If(test, then, otherwise) => {
                let taken = if self.test(test)? { then } else { otherwise };
                return self.datum(taken);
            }
            &K::Distance(from, to) => {
                let range = self.frame.range((from, to), self.cursor.position());
                rt::distance(range.start, range.end).into()
            }
            K::Stride(id, args) => {
                let mut callee = Spare::default().frame(self.compiled, *id, ByteOrder::Little);
                let args = args.iter().map(|arg| self.number(arg));
                callee.set_arguments(&args.collect::<Result<Vec<_>>>()?);
                self.stride(&callee)?.into()
            }
            K::Fit(value, limit) => fit(self.number(value)?, limit)?,
            K::Which(value, strings) => {
                let value = self.datum(value)?;
                let bytes = self.bytes(value)?;
                strings
                    .iter()
                    .position(|string| string == bytes)
                    .unwrap_or(strings.len()) as i128
            }
            K::ByArm(value, constants) => {
                let Datum::Slot(slot) = self.datum(value)? else {
                    return Err(unusable());
                };
                return self.datum(&constants[slot.arm(self.store).ok_or_else(unusable)?.0]);
            }
            &K::Remaining(look) => self.cursor.left(self.frame.look(look)).into(),
            K::Peek { id, look, then, .. } => {
                let (peeks, frame) = (self.peeks, self.frame);
                self.cursor
                    .ahead(frame.look(*look), &|r| peeks.peek(r, frame, *id, then))?
            }
            K::Wanted(member, test) => {
                (self.frame.kept.contains(member) || self.test(test)?).into()
            }
            K::Peeked | K::IsLast => return Ok(*self.peeked),
            &K::Sees(look) => self.cursor.sees(self.frame.look(Some(look))).into(),
            K::Zeros(count, _) => return Ok(Datum::Zeros(self.size(count)? as usize)),
            K::Lent(..)
            | K::Borrowed(..)
            | K::Decoded { .. }
            | K::IsValidating
            | K::Guess
            | K::Opaque(..)
            | K::Pick(_) => return Err(unusable()),
        }))
    }

    fn field(
        &mut self,
        of: &'a Term,
        id: StructId,
        var: bytespec_front::ir::VarId,
    ) -> Result<Datum<'a>> {
        let (Datum::Slot(holder), Some(field)) =
            (self.datum(of)?, self.compiled.shapes[id].field(var))
        else {
            return Err(unusable());
        };
        match field.get(self.store, holder.content(self.store)) {
            Some(slot) => Ok(Datum::of(slot, self.store)),
            None => match &field.magic {
                Some(bytes) => Ok(Datum::Bytes(bytes)),
                None => field.default.map(Datum::Number).ok_or_else(unusable),
            },
        }
    }

    fn over(&mut self, fold: Fold, level: usize, array: &'a Term, each: &'a Term) -> Result<i128> {
        let array = self.datum(array)?;
        let indices = 0..self.len(array)?;
        let mut number = |index| {
            self.cursor.scan(1)?;
            let item = Item(
                level,
                self.element(array, index).ok_or_else(unusable)?,
                self.items,
            );
            Scope {
                items: Some(&item),
                cursor: self.cursor,
                ..*self
            }
            .number(each)
        };
        if fold == Fold::Sum {
            return rt::total(indices, number);
        }
        match rt::position(indices, |index| Ok(number(index)? != 0))? {
            index if fold == Fold::First => rt::found(index).map(i128::from),
            index => Ok(index.is_some().into()),
        }
    }

    fn equal(&mut self, left: &'a Term, right: &'a Term) -> Result<bool> {
        let (one, other) = (self.datum(left)?, self.datum(right)?);
        let (one, other) = (self.bytes(one)?, self.bytes(other)?);
        let (is_same, alike) = match left.ty {
            bytespec_front::ir::ValueType::Text => rt::compare(
                String::from_utf8_lossy(one).chars(),
                String::from_utf8_lossy(other).chars(),
            ),
            _ => rt::compare(one.iter(), other.iter()),
        };
        self.cursor.scan(alike).map(|()| is_same)
    }

    fn scan(&mut self, scan: &Scan, array: &'a Term) -> Result<i128> {
        let array = self.datum(array)?;
        let len = self.len(array)?;
        self.cursor.scan(len)?;
        let numbers = (0..len).map_while(|index| match self.element(array, index) {
            Some(Datum::Number(number)) => Some(number),
            _ => None,
        });
        match scan {
            Scan::Sum => rt::sum(numbers),
            Scan::Any => Ok(rt::any(numbers).into()),
            Scan::Mask(set) => rt::mask(numbers, |number| set.contains(number)).map(i128::from),
        }
    }

    #[inline]
    pub(crate) fn len(&self, array: Datum<'a>) -> Result<usize> {
        match array {
            Datum::Slot(slot) => slot.len(self.store).ok_or_else(unusable),
            Datum::Bytes(bytes) => Ok(bytes.len()),
            Datum::Range(_, len) | Datum::Zeros(len) => Ok(len),
            Datum::List(var) => Ok(self.frame.list(var).len()),
            Datum::Absent | Datum::Number(_) | Datum::Look(_) => Err(unusable()),
        }
    }

    pub(crate) fn element(&self, array: Datum<'a>, index: usize) -> Option<Datum<'a>> {
        match (array, bytes_of(array, self.store)) {
            (_, Some(bytes)) => Some(Datum::Number((*bytes.get(index)?).into())),
            (Datum::Slot(slot), _) => Some(Datum::of(slot.element(self.store, index)?, self.store)),
            (Datum::List(var), _) => self.frame.list(var).get(index).copied().map(Datum::Number),
            (Datum::Zeros(len), _) => (index < len).then_some(Datum::Number(0)),
            (Datum::Range(start, len), _) => {
                (index < len).then(|| Datum::Number(start + index as i128))
            }
            _ => None,
        }
    }

    pub(crate) fn bytes(&self, datum: Datum<'a>) -> Result<&[u8]> {
        bytes_of(datum, self.store).ok_or_else(unusable)
    }

    /// The size of every value of a struct that has its arguments.
    pub(crate) fn stride(&mut self, callee: &Frame<'a>) -> Result<u64> {
        let stride = callee.routine.stride.as_ref().ok_or_else(unusable)?;
        Scope {
            frame: callee,
            cursor: self.cursor,
            ..*self
        }
        .size(stride)
    }

    /// Gives the frame of a struct its arguments.
    #[inline]
    pub(crate) fn pass_arguments(
        &mut self,
        call: &'a Call,
        mut callee: Frame<'a>,
    ) -> Result<Frame<'a>> {
        for (&param, arg) in callee.item.params.iter().zip(&call.args) {
            let value = match arg {
                Argument::Given(term) => self.datum(term)?,
                Argument::Found(_) => Datum::Number(0),
            };
            callee.set(Local::Var(param), value);
        }
        Ok(callee)
    }

    #[inline]
    pub(crate) fn coding(&mut self, number: &'a program::Number) -> Result<Coding<'a>> {
        let order = self.frame.order(number.order);
        match &number.form {
            program::Form::Coded(coding) => self.coded(coding, order).map(Coding::Coded),
            program::Form::Code(code) => {
                crate::coded::named(code, &self.compiled.externs).map(Coding::Code)
            }
            form => Coding::new(form, order, |width| self.size(width)),
        }
    }

    #[inline(never)]
    fn coded(
        &mut self,
        coding: &'a program::Coding,
        order: bytespec::ByteOrder,
    ) -> Result<Coded<'a>> {
        Ok(Coded {
            coding,
            order,
            externs: &self.compiled.externs,
            bit_order: coding
                .bit_order()
                .map_or(order, |order| self.frame.order(order)),
            argument: coding.term().map_or(Ok(0), |term| self.number(term))?,
            forms: match coding.stored() {
                program::Coding::Forms(forms, _) => self.compiled.forms_of(forms),
                _ => &[],
            },
        })
    }

    pub(crate) fn text(&mut self, text: &'a program::Text) -> Result<(rt::Encoding, rt::Framing)> {
        let order = self.frame.order(text.order);
        coding::text(text, order, |size| self.size(size))
    }

    /// The first or the next values that an array carries.
    #[inline]
    pub(crate) fn carried(
        &mut self,
        array: &'a Loop,
        is_first: bool,
        values: &mut Vec<i128>,
    ) -> Result<()> {
        values.clear();
        for carry in &array.carries {
            values.push(self.number(if is_first { &carry.first } else { &carry.next })?);
        }
        Ok(())
    }

    pub(crate) fn delimiter(
        &self,
        delimiter: &'a Delimiter,
        text: Option<(Encoding, Order)>,
    ) -> Result<rt::Delimiter<'a, Vec<u8>>> {
        let text =
            text.map(|(encoding, order)| coding::encoding(encoding, self.frame.order(order)));
        Ok(coding::delimiter(delimiter, text.transpose()?))
    }

    /// The position of the arm that a tag selects.
    pub(crate) fn arm(&mut self, branch: &'a Branch) -> Result<usize> {
        let tag = self.number(branch.tag.as_ref().ok_or_else(unusable)?)?;
        let selects =
            |arm: &program::Arm| arm.pattern.as_ref().is_none_or(|tags| tags.contains(tag));
        branch
            .arms
            .iter()
            .position(selects)
            .ok_or_else(|| rt::no_arm(tag))
    }

    pub(crate) fn check(&mut self, check: &'a Check) -> Result<()> {
        match check {
            Check::Holds {
                test,
                expected,
                found,
                is_unsupported,
            } => {
                if self.test(test)? {
                    return Ok(());
                }
                let found = found.as_ref().map(|found| self.number(found)).transpose()?;
                let found = found.map_or("otherwise".to_owned(), |number| number.to_string());
                let fail = if *is_unsupported {
                    rt::support
                } else {
                    rt::require
                };
                fail(false, expected, found)
            }
            Check::Same {
                noun,
                expected,
                found,
            } => {
                let (expected, found) = (self.number(expected)?, self.number(found)?);
                match noun {
                    Some(noun) => rt::agrees(noun, expected, found),
                    None => rt::same(expected, found),
                }
            }
            Check::When(test, check) if self.test(test)? => self.check(check),
            Check::When(..) => Ok(()),
            Check::Magic(magic, found) => {
                let found = self.datum(found)?;
                rt::magic(magic, self.bytes(found)?)
            }
            Check::Presence(var, test) => {
                rt::presence(self.test(test)?, !self.local(Local::Var(*var)).is_absent())
            }
            Check::Arm(value, branch) => {
                let Datum::Slot(slot) = self.datum(value)? else {
                    return Err(unusable());
                };
                let arm = slot.arm(self.store).map(|(index, ..)| index);
                if slot.unread(self.store).is_some() || arm.is_some() && arm == branch.unread() {
                    return Ok(());
                }
                let (_, taken, _) = slot.arm(self.store).ok_or_else(unusable)?;
                rt::arm(&branch.arms[self.arm(branch)?].name.text, taken)
            }
        }
    }
}

#[inline]
pub(crate) fn bytes_of<'b>(datum: Datum<'b>, store: &'b Store<'_>) -> Option<&'b [u8]> {
    match datum {
        Datum::Bytes(bytes) => Some(bytes),
        Datum::Slot(slot) => slot.bytes(store),
        _ => None,
    }
}

fn fit(number: i128, limit: &Limit) -> Result<i128> {
    match limit {
        Limit::Size => rt::size(number).map(i128::from),
        Limit::Int(int) => rt::fit(number, int.bounds().min, int.bounds().max),
        Limit::Parameter(_, _, values) if values.contains(number) => Ok(number),
        Limit::Parameter(name, _, values) => {
            Err(Error::invalid(format_args!("`{name}` in {values}"), number))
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
