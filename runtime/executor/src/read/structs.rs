//! Following the read steps of a struct.

use std::sync::Arc;

use bytespec::__v1::{self as rt, Extent};
use bytespec::{CompressedView, Error, Reader, Result};
use bytespec_front::ir::{self, Coverage, MemberId, MemberKind, ReadStep, Role};

use super::{Focus, Reading, Site};
use crate::eval::{Frame, Item, Scope};
use crate::plan::Keep;
use crate::suggest::hint;
use crate::{Record, Segment, Value, lowering};

/// A struct that is being read.
pub(super) struct Open<'a, 'p> {
    pub(super) item: Item<'a>,
    pub(super) frame: Frame,
    /// By slot; empty if nothing is kept.
    pub(super) values: Vec<Value>,
    pub(super) keep: Keep,
    pub(super) focus: Focus<'p>,
    /// The member that the path leads to.
    pub(super) target: Option<MemberId>,
    pub(super) extent: Extent,
    /// The compressed fields that are not in `values`.
    pub(super) streams: Vec<(MemberId, CompressedView<'a>)>,
}

impl<'a> Open<'a, '_> {
    #[inline]
    pub(super) fn scope(&self) -> Scope<'_, 'a> {
        self.item.scope(&self.frame, &self.values)
    }
}

impl<'a> Reading<'a, '_> {
    /// Reads the members of a struct.
    pub(super) fn members(
        &mut self,
        r: &mut Reader<'a>,
        item: Item<'a>,
        args: &[i128],
        site: &Site<'a, '_>,
        focus: Focus<'_>,
    ) -> Result<Value> {
        let (plan, keep) = (item.plan, site.keep);
        let slot_count = match keep {
            Keep::All => plan.shape.len(),
            Keep::Nothing if !plan.names_values => 0,
            _ => plan.slot_count,
        };
        let mut open = Open {
            item,
            frame: self.spare_frames.pop().unwrap_or_default(),
            values: std::iter::repeat_with(Value::default)
                .take(slot_count)
                .collect(),
            keep,
            focus,
            target: self.target(item.ir, focus)?,
            extent: Extent::default(),
            streams: Vec::new(),
        };
        open.frame
            .reset(item.ir, args, r.position(), site.node.order);
        let pool_count = self.pools.len();
        self.steps(r, &mut open)?;
        self.pools.truncate(pool_count);
        self.spare_frames.push(open.frame);
        Ok(match keep {
            Keep::Nothing => Value::Absent,
            _ => Value::Record(Record {
                shape: Arc::clone(&plan.shape),
                values: open.values.into(),
            }),
        })
    }

    #[inline]
    fn target(&mut self, item: &ir::Struct, focus: Focus<'_>) -> Result<Option<MemberId>> {
        match focus {
            Focus::Toward([Segment::Name(name), ..]) => self.find_field(item, name).map(Some),
            Focus::Toward([segment, ..]) => Err(self.no_part(&item.name.text, segment)),
            _ => Ok(None),
        }
    }

    fn find_field(&mut self, item: &ir::Struct, name: &str) -> Result<MemberId> {
        let names = || {
            item.fields()
                .map(|(id, field)| (id, item[field.var].name.text.as_str()))
        };
        let found = names().find(|&(_, known)| known == name);
        found.map(|(id, _)| id).ok_or_else(|| {
            let hint = hint(
                name,
                names().map(|(_, name)| name).filter(|&name| name != "_"),
            );
            self.missing(format!(
                "`{}` has no field `{name}`; {hint}",
                item.name.text
            ))
        })
    }

    fn steps(&mut self, r: &mut Reader<'a>, open: &mut Open<'a, '_>) -> Result<()> {
        let (item, end_step) = (open.item.ir, open.item.plan.end_step);
        let mut trailer = None;
        for index in 0..=item.read.len() {
            if index == end_step {
                r.finish(open.extent);
                trailer.map(|trailer| r.skip_trailer(trailer)).transpose()?;
                open.frame.end = r.position();
            }
            match item.read.get(index) {
                Some(ReadStep::Run(run)) => self.run(r, open, run)?,
                Some(&ReadStep::Member(id)) => {
                    let name = open.item.label(id);
                    r.field(name, |r| self.member(r, open, id))?;
                }
                Some(&ReadStep::OpenPool(id)) => {
                    let is_here = matches!(item.read.get(index + 1), Some(&ReadStep::Member(next)) if next == id);
                    r.field(open.item.label(id), |r| {
                        self.open_pool(r, open, id, is_here)
                    })?;
                }
                Some(&ReadStep::Verify(id)) => verify(r, open, id).map_err(|error| {
                    error
                        .at(open.frame.places[id.0].start)
                        .in_field(open.item.label(id))
                })?,
                Some(ReadStep::EnterTrailer) => {
                    let enter =
                        |end: &ir::Trailer| r.enter_trailer(end.min_size, end.magic.as_deref());
                    trailer = item.trailer.as_ref().map(enter).transpose()?;
                }
                Some(ReadStep::LeaveTrailer) => {
                    trailer
                        .map(|trailer| r.leave_trailer(trailer))
                        .transpose()?;
                }
                None => {}
            }
        }
        Ok(())
    }

    fn run(&mut self, r: &mut Reader<'a>, open: &mut Open<'a, '_>, run: &ir::Run) -> Result<()> {
        if r.remaining() < run.size {
            return Err(self.short_run(r, open, run));
        }
        let start = r.position();
        for slot in &run.slots {
            self.slot(r, open, slot).map_err(|error| {
                let is_field = open.item.ir[slot.member].as_field().is_some();
                let offset = if is_field { slot.offset } else { run.size };
                error
                    .at(start + offset)
                    .in_field(open.item.label(slot.member))
            })?;
        }
        Ok(())
    }

    #[inline]
    fn slot(&mut self, r: &mut Reader<'a>, open: &mut Open<'a, '_>, slot: &ir::Slot) -> Result<()> {
        match &open.item.ir[slot.member].kind {
            MemberKind::Field(field) => self.field(r, open, slot.member, field, true),
            MemberKind::Skip(_) | MemberKind::Align(_) => {
                self.padding(r, open, slot.member, |r, _| {
                    r.take(slot.size as u64).map(drop)
                })
            }
            _ => self.member(r, open, slot.member),
        }
    }

    /// The error for a run that does not fit, after the visitor has seen the members that do.
    #[cold]
    fn short_run(&mut self, r: &mut Reader<'a>, open: &mut Open<'a, '_>, run: &ir::Run) -> Error {
        let sized = run.slots.iter().filter(|slot| slot.size > 0);
        let sizes: Vec<_> = sized
            .map(|slot| (open.item.label(slot.member), slot.size))
            .collect();
        let error = r.short_run(&sizes);
        if !matches!(open.focus, Focus::Off) {
            let (start, room) = (r.position(), r.remaining());
            for slot in run
                .slots
                .iter()
                .take_while(|slot| slot.offset + slot.size <= room)
            {
                // The run's own error comes before any of its members', which are of no use.
                let _ = self.slot(r, open, slot);
                if self.outcome.is_some() || r.position() != start + slot.offset + slot.size {
                    break;
                }
            }
        }
        error
    }

    fn open_pool(
        &mut self,
        r: &mut Reader<'a>,
        open: &mut Open<'a, '_>,
        id: MemberId,
        is_here: bool,
    ) -> Result<()> {
        let MemberKind::Pool(pool) = &open.item.ir[id].kind else {
            return Ok(());
        };
        let scope = open.scope();
        let (start, offset) = match pool.offset {
            Some((offset, base)) => (open.frame.base(base), scope.extent(offset, r)?),
            None => (r.position(), 0),
        };
        let size = pool.size.filter(|_| is_here || pool.offset.is_some());
        let size = size.map(|size| scope.extent(size, r)).transpose()?;
        let base = pool.base.map(|base| open.frame.base(base));
        open.frame.numbers[pool.var.0] = Some(self.pools.len() as i128);
        self.pools.push(r.pool(start, offset, size, base)?);
        Ok(())
    }
}

/// Compares a computed field or a checksum with its definition.
fn verify<'a>(r: &mut Reader<'a>, open: &Open<'a, '_>, id: MemberId) -> Result<()> {
    let (frame, place) = (&open.frame, open.frame.places[id.0]);
    let field = open.item.ir[id]
        .as_field()
        .filter(|_| place.is_present && r.is_validating());
    let Some((field, stored)) = field.and_then(|field| Some((field, frame.numbers[field.var.0]?)))
    else {
        return Ok(());
    };
    let definition = match &field.role {
        Role::Computed(value) => return rt::same(open.scope().number(value, r)?, stored),
        Role::Checksum(definition) => definition,
        _ => return Ok(()),
    };
    let sum = lowering::checksum(
        definition,
        place.end - place.start,
        frame.order(field.order),
    );
    let stored = stored as u64;
    match definition.coverage {
        Coverage::Range(from, to) => {
            let holes = frame.ranges(&definition.zeroed);
            r.check_sum(sum, frame.mark(from)..frame.mark(to), &holes, stored)
        }
        Coverage::Pooled(member) => r.check_sum(sum, frame.range(member), &[], stored),
        Coverage::File => r.check_file_sum(sum, place.start, stored),
        Coverage::Plain(member) => match open.streams.iter().find(|(id, _)| *id == member) {
            Some(&(_, stream)) => r.check_inflated_sum(sum, stream, stored),
            None => r.check_plain_sum(sum, open.item.plain_bytes(&open.values, member), stored),
        },
    }
}
