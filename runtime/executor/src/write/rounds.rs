//! Arrays whose elements a writer has to go through one by one, and its chores.

use bytespec::__v2::{self as rt, Sink};
use bytespec::{Result, Writer};
use bytespec_front::program::{Chore, Local, Loop, Op, Repeat, Round};

use super::Writing;
use crate::eval::{Scope, unusable};
use crate::frame::{Datum, Frame};
use crate::slot::Slot;

static NO_ROUND: Round = Round {
    before: Vec::new(),
    it: None,
    after: Vec::new(),
    end: Vec::new(),
    needs_one: false,
};

impl<'a> Writing<'a, '_> {
    /// `is_last` says whether the element that was just written is its array's last.
    pub(super) fn chores(
        &self,
        w: &mut Writer,
        f: &mut Frame<'a>,
        chores: &'a [Chore],
        is_last: bool,
    ) -> Result<()> {
        for chore in chores {
            match chore {
                Chore::Look(look) => f.set(*look, Datum::Look(w.look())),
                Chore::Require {
                    when,
                    test,
                    expected,
                } => {
                    let peeked = &Datum::Number(is_last.into());
                    let mut scope = Scope {
                        peeked,
                        ..self.scope(w, f)
                    };
                    if scope.holds(when.as_ref())? {
                        rt::require(scope.test(test)?, expected, "otherwise")?;
                    }
                }
                Chore::Push {
                    array,
                    value,
                    partner,
                    ..
                } => {
                    let number = self.scope(w, f).number(value)?;
                    f.lists.entry(*array).or_default().push(number);
                    if let Some(partner) = *partner {
                        f.set(Local::Var(partner), Datum::Number(number));
                    }
                }
                Chore::RanToEnd => w.ran_to_end(),
                Chore::ExpectRoom => w.expect_room()?,
            }
        }
        Ok(())
    }

    pub(super) fn one_by_one(
        &mut self,
        w: &mut Writer,
        f: &mut Frame<'a>,
        array: &'a Loop,
        slot: Slot<'a>,
    ) -> Result<()> {
        let (store, round) = (self.store, array.round.as_ref().unwrap_or(&NO_ROUND));
        let (total, mut carried) = (slot.elements(store).len(), Vec::new());
        rt::require(
            total > 0 || !round.needs_one,
            "a sentinel as the last element",
            "none",
        )?;
        self.scope(w, f).carried(array, true, &mut carried)?;
        f.carry(array, &carried);
        let mut one = |this: &mut Self, w: &mut Writer, f: &mut Frame<'a>, index: usize| {
            let Some(element) = slot.element(store, index) else {
                return Ok(());
            };
            let write = |w: &mut Writer| {
                this.chores(w, f, &round.before, false)?;
                this.op(w, f, &array.element, this.datum(element))?;
                if let Some(it) = round.it {
                    f.set(Local::Var(it), Datum::of(element, store));
                }
                this.chores(w, f, &round.after, index + 1 == total)?;
                this.scope(w, f).carried(array, false, &mut carried)?;
                f.carry(array, &carried);
                Ok(())
            };
            if array.may_be_empty {
                w.item(index, write)
            } else {
                w.element(index, write)
            }
        };
        if let Repeat::For(each) = &array.repeat {
            let (source, mut wanted) = (self.scope(w, f).datum(&each.source)?, 0);
            for index in 0..self.scope(w, f).len(source)? {
                let partner = self.scope(w, f).element(source, index);
                f.set(Local::Var(each.element), partner.unwrap_or(Datum::Absent));
                if self.scope(w, f).holds(each.filter.as_ref())? {
                    one(self, w, f, wanted)?;
                    wanted += 1;
                }
            }
            rt::agrees("count", wanted, total)?;
        } else {
            (0..total).try_for_each(|index| one(self, w, f, index))?;
        }
        self.chores(w, f, &round.end, false)?;
        f.end_carrying(array);
        Ok(())
    }

    /// Writes the numbers of a derived array, or the zeros that stand in for them.
    pub(super) fn derived(
        &mut self,
        w: &mut Writer,
        f: &mut Frame<'a>,
        op: &'a Op,
        value: Datum<'a>,
    ) -> Result<()> {
        let (count, element) = match op {
            Op::Bytes(bytes) => (bytes.count.as_ref(), None),
            Op::Loop(array) => match &array.repeat {
                Repeat::Count(count) => (Some(count), Some(&array.element)),
                _ => (None, Some(&array.element)),
            },
            _ => return Err(unusable()),
        };
        let len = self.scope(w, f).len(value)?;
        if let Some(count) = count {
            self.observe(w, f, count, "count", len as i128)?;
        }
        (0..len).try_for_each(
            |index| match (element, self.scope(w, f).element(value, index)) {
                (Some(op), Some(number)) => w.element(index, |w| self.op(w, f, op, number)),
                (None, Some(Datum::Number(byte))) => {
                    w.put(&[byte as u8]);
                    Ok(())
                }
                _ => Err(unusable()),
            },
        )
    }
}
