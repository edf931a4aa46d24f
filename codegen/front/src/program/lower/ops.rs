//! Types as operations. This is the one place where the back ends' work depends on the language's types.

use super::context::{Lowerer, Mode, base};
use crate::ir::{
    self, ExtentId, ExtentUsage, Field, Int, MemberId, Order, OrderSource, Placement, StructId,
    Type, VarId, WriteStep,
};
use crate::program::hints::Choice;
use crate::program::op::{
    Argument, Arm, Branch, Bytes, Call, Chore, Coder, Extent, Framing, Goal, Op, Source, Stream,
    Text,
};
use crate::program::step::{Note, Transfer, Via};
use crate::program::term::{Local, Term, TermKind, Vantage};

/// The field whose type is being lowered.
pub(super) struct Site<'a> {
    pub(super) member: MemberId,
    pub(super) field: &'a Field,
    /// The number of arrays around the type.
    pub(super) depth: usize,
    /// The number of arrays so far that have a context for their elements.
    pub(super) contexts: usize,
    notes: Vec<Note>,
}

impl<'a> Site<'a> {
    pub(super) fn new(member: MemberId, field: &'a Field) -> Self {
        Self {
            member,
            field,
            depth: 0,
            contexts: 0,
            notes: Vec::new(),
        }
    }

    pub(super) fn member(&self) -> MemberId {
        self.member
    }

    /// Notes that the field's operation sets a local.
    pub(super) fn note(&mut self, local: Local, holder: Int, is_optional: bool) {
        if self.notes.iter().all(|note| note.local != local) {
            self.notes.push(Note {
                local,
                holder,
                is_optional,
            });
        }
    }

    /// The field's transfer at the cursor, with what lowering `op` noted.
    pub(super) fn transfer(self, op: Op, value: Option<Term>) -> Transfer {
        Transfer {
            var: self.field.var,
            op,
            via: Via::Cursor,
            value,
            notes: self.notes,
            retry: None,
        }
    }
}

impl Lowerer<'_> {
    /// The operation of a field's type, with the regions that the field adds, apart from its place.
    pub(super) fn field_op(&self, site: &mut Site<'_>) -> Op {
        let Site { member, field, .. } = *site;
        let mut op = self.op(site, &field.ty);
        if self.item[member].condition.is_some() {
            op = self.running_to_end(&field.ty, op);
        }
        if field.is_recursive && self.mode != Mode::Draw {
            op = op.inside(Source::Recursion(self.item.layout.weight));
        }
        if self.mode.is_view() && self.program.is_sealed(self.id, member, field) {
            op = op.inside(Source::Sealed);
        }
        op
    }

    /// `op`, wherever the field points.
    pub(super) fn placed(&self, site: &mut Site<'_>, op: Op) -> Op {
        let weight = self.item.layout.weight;
        match &site.field.placement {
            Placement::Next | Placement::At { .. } => op,
            Placement::Pooled { offset, pool } => {
                let is_summed =
                    self.mode != Mode::Access && self.facts.summed_entries.contains(&site.member);
                let entry = is_summed.then_some(site.member);
                site.notes.extend(entry.map(|member| Note {
                    local: Local::Entry(member),
                    holder: Int::U64,
                    is_optional: false,
                }));
                op.inside(Source::Pool {
                    pool: *pool,
                    offset: self.extent(site, *offset),
                    goal: self.pool_goal(*offset),
                    weight,
                    entry,
                })
            }
            Placement::Pinned { offset, base: from } => op.inside(Source::Pin {
                // A writer's reader starts where the struct does, wherever that turned out to be.
                base: match from {
                    ir::Base::Struct if self.mode == Mode::Reread => {
                        crate::program::term::Place::Cursor
                    }
                    _ => base(*from),
                },
                offset: self.size(offset),
                weight,
                is_bounded: self.program.spec.is_open_pin(self.item, site.field),
            }),
        }
    }

    fn pool_goal(&self, offset: ExtentId) -> Option<Goal> {
        let goal = self.item[offset]
            .goal
            .as_ref()
            .filter(|_| self.mode == Mode::Write)?;
        let free = Term {
            holder: Some(ir::Int::U64),
            ..Term::length(TermKind::Local(Local::Found(offset)))
        };
        let term = self.goal(offset, free)?;
        Some(match goal {
            ir::Goal::Exact => Goal::Exact(term),
            ir::Goal::Next(_) => Goal::Next(Local::Found(offset), term),
        })
    }

    fn extent(&self, site: &mut Site<'_>, id: ExtentId) -> Extent {
        let extent = self.bare_extent(id);
        if let Extent::Noted(_) = extent {
            site.notes.push(self.program.describe(self.id, id).1);
        }
        extent
    }

    pub(super) fn bare_extent(&self, id: ExtentId) -> Extent {
        let is_counted =
            |step: &WriteStep| matches!(step, WriteStep::Count(counted) if *counted == id);
        match (self.mode, &self.item[id].usage) {
            (Mode::Write, ExtentUsage::Given) => {
                let (inner, value) = (
                    self.looking_from(Vantage::Extent(id)),
                    &self.item[id].expected(),
                );
                match inner.sees(value) {
                    Some(sees) => Extent::Foreseen((sees, inner.term(value)).into()),
                    None => Extent::Given(self.term(value)),
                }
            }
            (Mode::Write, _) if self.item.write.iter().any(is_counted) => Extent::Settled,
            (Mode::Write, _) => Extent::Noted(Local::Found(id)),
            _ => Extent::Given(self.size(&self.item[id].value)),
        }
    }

    pub(super) fn op(&self, site: &mut Site<'_>, ty: &Type) -> Op {
        let mut op = self.bare_op(site, ty);
        for extent in ty.extents() {
            op = self.watched(site, &self.item[extent].value, Vantage::Extent(extent), op);
        }
        if let Some(choice) = ty.as_match() {
            op = self.watched(site, &choice.tag, Vantage::Tag(site.member), op);
        }
        if self.mode == Mode::Draw && matches!(op, Op::Text(_) | Op::Bytes(_)) {
            let strings = self.program.strings(Choice::Var(self.id, site.field.var));
            if !strings.is_empty() {
                op = op.inside(Source::Among(strings));
            }
        }
        op
    }

    /// `op`, and if its type always runs to the end of the region, a writer's note that it has.
    fn running_to_end(&self, ty: &Type, op: Op) -> Op {
        let is_open = ty.is_always_open(&|id| self.program.spec[id].layout.is_always_open);
        match self.mode == Mode::Write && is_open {
            true => op.inside(Source::Around(Vec::new(), vec![Chore::RanToEnd])),
            false => op,
        }
    }

    /// The count or size of a type. A made-up value leaves one to chance that depends on its own bytes.
    pub(super) fn length(&self, site: &mut Site<'_>, id: ExtentId) -> Extent {
        let value = &self.item[id].value;
        let is_placed = value.has(&|kind| {
            matches!(
                kind,
                ir::ExprKind::Here
                    | ir::ExprKind::Origin
                    | ir::ExprKind::Position(ir::Mark::Reached(_))
            )
        });
        let is_collected = matches!(self.item[id].usage, ExtentUsage::Collects { .. });
        match self.mode == Mode::Draw && (is_placed || is_collected || self.item.looks_ahead(value))
        {
            true => Extent::Settled,
            false => self.extent(site, id),
        }
    }

    fn bare_op(&self, site: &mut Site<'_>, ty: &Type) -> Op {
        let text = |encoding, framing| {
            Op::Text(Text {
                encoding,
                order: self.order(site.field.order),
                framing,
            })
        };
        match ty {
            Type::Number(number) => {
                let is_whole = std::ptr::eq(ty, site.field.ty.content());
                self.following(self.number(number, site.field, is_whole), site.field)
            }
            Type::Bytes { count, inline } => Op::Bytes(Bytes {
                count: count.map(|count| self.length(site, count)),
                inline: *inline,
                hints: self.byte_hints(site.field.var),
            }),
            Type::Text(encoding) => text(*encoding, Framing::Open),
            Type::Region(region) => match (&region.source, text_encoding(&region.inner)) {
                (ir::Source::Size(size), _) => self.sized(site, *size, &region.inner),
                (
                    &ir::Source::Via {
                        codec,
                        ref args,
                        fills_region,
                    },
                    _,
                ) => {
                    let args = args.iter().map(|arg| self.operand(arg)).collect();
                    self.op(site, &region.inner).inside(Source::Via(Coder {
                        codec,
                        args,
                        fills_region,
                    }))
                }
                (ir::Source::Delimiter(delimiter), encoding) => {
                    let is_text = matches!(region.inner, Type::Text(_));
                    let units = is_text.then(|| (encoding, self.order(site.field.order)));
                    self.op(site, &region.inner)
                        .inside(Source::Delimiter(delimiter.clone(), units))
                }
                (ir::Source::Room { filler, size }, _) => self
                    .op(site, &region.inner)
                    .inside(Source::Room(self.size(size), *filler)),
                (ir::Source::Entry { pool, offset }, _) => {
                    let source = Source::Pool {
                        pool: pool.as_var().unwrap_or(site.field.var),
                        offset: self.extent(site, *offset),
                        goal: None,
                        weight: 0,
                        entry: None,
                    };
                    self.op(site, &region.inner).inside(source)
                }
                (ir::Source::Terminator(unit), encoding) => {
                    text(encoding, Framing::Terminated(*unit))
                }
                (ir::Source::Filler { filler, size }, encoding) => {
                    text(encoding, Framing::Padded(*filler, self.size(size)))
                }
                (
                    &ir::Source::Codec {
                        codec,
                        plain_size,
                        fills_region,
                    },
                    _,
                ) => Op::Stream(Stream {
                    codec,
                    plain_size: plain_size.map(|size| self.extent(site, size)),
                    fills_region,
                }),
            },
            Type::Array(array) => {
                // A reader would take the bits that fill the last byte for more elements.
                let may_leave_bits = matches!(array.repeat, ir::Repeat::ToEnd)
                    && self.mode == Mode::Write
                    && (site.field.first_bit != Some(0) || self.program.spec.is_ragged(ty));
                let op = Op::Loop(self.array(site, array).into());
                if may_leave_bits {
                    op.inside(Source::Whole)
                } else {
                    op
                }
            }
            Type::Struct { id, args } => self.call(site, *id, args),
            Type::Match(choice) => {
                let mut branch = self.selector(choice);
                for (arm, declared) in branch.arms.iter_mut().zip(&choice.arms) {
                    arm.op = declared.ty.as_ref().map(|arm| match self.op(site, arm) {
                        // Inside a region, or if every arm is open, it is no news.
                        op if !std::ptr::eq(ty, &site.field.ty)
                            || ty.is_always_open(&|id| {
                                self.program.spec[id].layout.is_always_open
                            }) =>
                        {
                            op
                        }
                        op => self.running_to_end(arm, op),
                    });
                }
                branch.tag.take_if(|_| self.mode == Mode::Write);
                Op::Branch(branch)
            }
        }
    }

    fn sized(&self, site: &mut Site<'_>, size: ExtentId, inner: &Type) -> Op {
        let (mut extent, inner) = (self.length(site, size), self.op(site, inner));
        // A size that is derived follows made-up data, and only bytes and text can follow it exactly.
        let is_derived = matches!(self.item[size].usage, ExtentUsage::Derives { .. });
        if self.mode == Mode::Draw && is_derived && !matches!(inner, Op::Bytes(_) | Op::Text(_)) {
            extent = Extent::Settled;
        }
        inner.inside(Source::Size(extent))
    }

    /// The branch of a `match`, with no operations in its arms.
    pub(super) fn selector(&self, choice: &ir::Match) -> Branch {
        let arm = |arm: &ir::Arm| Arm {
            name: arm.name.clone(),
            pattern: arm.pattern.clone(),
            op: None,
            is_unread: arm.is_unread,
        };
        Branch {
            tag: Some(
                match self.mode == Mode::Draw && self.item.looks_ahead(&choice.tag) {
                    true => self.guessed_tag(choice),
                    false => self.term(&choice.tag),
                },
            ),
            arms: choice.arms.iter().map(arm).collect(),
        }
    }

    fn byte_hints(&self, var: VarId) -> Option<Vec<i128>> {
        let hints =
            (self.mode == Mode::Draw).then(|| self.program.hints(Choice::Var(self.id, var)))??;
        // Bytes that are put together into a size would nearly always make it huge.
        Some(if hints.is_empty() {
            vec![0, 1, 2, 3, 4, 8, 16]
        } else {
            hints
        })
    }

    fn call(&self, site: &mut Site<'_>, id: StructId, args: &[ExtentId]) -> Op {
        let callee = &self.program.spec[id];
        let mut argument = |(&param, &arg): (&VarId, &ExtentId)| match self.mode {
            Mode::Write if callee[param].is_derived_param() => {
                Argument::Found(self.extent(site, arg))
            }
            _ => Argument::Given(self.argument(id, param, self.term(&self.item[arg].value))),
        };
        let call = Op::Call(Call {
            id,
            args: callee.params.iter().zip(args).map(&mut argument).collect(),
            order: if callee.order == OrderSource::Open {
                self.order(site.field.order)
            } else {
                Order::Little
            },
            is_boxed: site.depth == 0 && self.program.is_boxed(self.id, site.field, id),
        });
        match self.mode {
            Mode::Draw if site.field.is_recursive => call.inside(Source::Recursion(0)),
            _ => call,
        }
    }
}

/// Only text has a terminator or a filler.
fn text_encoding(ty: &Type) -> ir::Encoding {
    if let Type::Text(encoding) = ty {
        *encoding
    } else {
        ir::Encoding::Latin1
    }
}
