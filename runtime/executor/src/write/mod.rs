//! Following the write steps of a struct.

mod checks;
mod members;
mod types;

use std::cell::Cell;

use bytespec::__v1::{self as rt, Piece, PoolBase, PoolRules};
use bytespec::{ByteOrder, Pool, Result, Writer};
use bytespec_front::ir::{self, Base, MemberId, MemberKind, Role, WriteStep};

pub(crate) use types::{integer, scalar};

use crate::eval::{Frame, Item, Scope};
use crate::plan::{holds_number, is_owned};
use crate::{Format, Record, Value};

/// Writes the value of a format's own struct.
pub(crate) fn root(format: &Format, w: &mut Writer, value: &Value) -> Result<()> {
    let item = Item::new(&format.spec.0, format.id);
    let order = format.order.unwrap_or_default();
    let found = record(w, item, &format.args, order, &[Pool::default()], value)?;
    for ((&param, &given), found) in item.ir.params.iter().zip(&format.args).zip(found) {
        let what = format!("parameter `{}` to be", item.ir[param].name.text);
        rt::agrees(&what, given, found).map_err(|error| error.at(w.position()))?;
    }
    Ok(())
}

/// A struct that is being written.
struct Open<'a, 'v> {
    item: Item<'a>,
    frame: Frame,
    values: &'v [Value],
    /// The open pools. The first, for the root's parameters, takes no entries.
    pools: &'v [Pool],
    /// The bytes of the staged and the pooled fields.
    pieces: Vec<(MemberId, Piece)>,
}

/// Writes a struct. Returns its arguments, with each derived one set to what the value has.
fn record(
    w: &mut Writer,
    item: Item<'_>,
    args: &[i128],
    order: ByteOrder,
    pools: &[Pool],
    value: &Value,
) -> Result<Vec<i128>> {
    let record = match value {
        Value::Record(record) if record.has_shape(&item.plan.shape) => record,
        _ => return Err(value.is_not(&item.ir.name.text)),
    };
    let rules: Vec<PoolRules> = own_pools(item.ir).map(pool_rules).collect();
    let pass = |w: &mut Writer, all_pools: &[Pool]| {
        let mut open = Open {
            item,
            frame: Frame::default(),
            values: &record.values,
            pools: all_pools,
            pieces: Vec::new(),
        };
        open.frame.reset(item.ir, args, w.position(), order);
        for (pool, index) in own_pools(item.ir).zip(pools.len()..) {
            open.frame.numbers[pool.var.0] = Some(index as i128);
        }
        open.learn(record)?;
        open.steps(w)
    };
    if rules.is_empty() {
        return pass(w, pools);
    }
    w.with_pools(&rules, |w, own| pass(w, &[pools, own].concat()))
}

fn own_pools(item: &ir::Struct) -> impl Iterator<Item = &ir::Pool> {
    item.members.iter().filter_map(|member| match &member.kind {
        MemberKind::Pool(pool) => Some(&**pool),
        _ => None,
    })
}

fn pool_rules(pool: &ir::Pool) -> PoolRules {
    PoolRules {
        base: match pool.base {
            None => PoolBase::Pool,
            Some(Base::Struct) => PoolBase::Struct,
            Some(Base::File) => PoolBase::File,
        },
        entry_align: pool.entry_align,
        is_shared: pool.is_shared,
    }
}

impl<'a> Open<'a, '_> {
    fn scope(&self) -> Scope<'_, 'a> {
        self.item.scope(&self.frame, self.values)
    }

    /// Notes what is known from the start.
    fn learn(&mut self, record: &Record) -> Result<()> {
        let item = self.item.ir;
        self.frame.observed = vec![Cell::new(None); item.extents.len()];
        self.frame.chosen = record.endian().unwrap_or_default();
        for (id, field) in item.fields() {
            self.frame.numbers[field.var.0] = match (&field.role, self.item.owned(self.values, id))
            {
                (Role::Constant(constant), _) if field.default.is_none() => Some(*constant),
                _ if !is_owned(field) || !holds_number(item, field) => None,
                (_, Value::Absent) => field.default,
                (_, value) => {
                    let number = types::number(self.item.program, field.ty.content(), value);
                    Some(number.map_err(|error| error.in_field(self.item.label(id)))?)
                }
            };
        }
        Ok(())
    }

    fn steps(&mut self, w: &mut Writer) -> Result<Vec<i128>> {
        let item = self.item.ir;
        for step in &item.write {
            self.frame.end = w.position();
            match *step {
                WriteStep::Run(ref run) => {
                    let members = run.slots.iter().map(|slot| slot.member);
                    for id in members {
                        w.field(self.item.label(id), |w| self.member(w, id))?;
                    }
                }
                _ => w.field(self.label(step), |w| self.step(w, step))?,
            }
        }
        if let Some(ir::Trailer {
            first,
            min_size,
            magic: Some(magic),
        }) = &item.trailer
        {
            w.check_trailer(self.frame.places[first.0].start, *min_size, magic)?;
        }
        Ok(item
            .params
            .iter()
            .map(|param| self.frame.numbers[param.0].unwrap_or(0))
            .collect())
    }

    /// What a step adds to the path of an error.
    fn label(&self, step: &WriteStep) -> &'a str {
        use WriteStep as S;
        match *step {
            S::Run(_) => "",
            S::Bind(var) => &self.item.ir[var].name.text,
            S::Count(extent) | S::VerifyExtent(extent) => {
                self.item.label(self.item.ir[extent].member)
            }
            S::Stage(id) | S::Member(id) | S::Patch(id) => self.item.label(id),
            S::VerifyPresence(id) | S::VerifyArm(id) | S::VerifyCheck(id) => self.item.label(id),
        }
    }

    fn step(&mut self, w: &mut Writer, step: &WriteStep) -> Result<()> {
        match *step {
            WriteStep::Run(_) => Ok(()),
            WriteStep::Count(extent) => self.count(extent),
            WriteStep::Bind(var) => self.bind(var),
            WriteStep::Stage(id) => self.stage(w, id),
            WriteStep::Member(id) => self.member(w, id),
            WriteStep::Patch(id) => self.patch(w, id),
            WriteStep::VerifyExtent(extent) => self.verify_extent(extent),
            WriteStep::VerifyPresence(id) => self.verify_presence(id),
            WriteStep::VerifyArm(id) => self.verify_arm(id),
            WriteStep::VerifyCheck(id) => self.verify_check(id),
        }
    }
}
