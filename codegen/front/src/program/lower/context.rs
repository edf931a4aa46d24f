//! The struct that is being lowered, and what for.

use std::collections::HashMap;
use std::rc::Rc;

use crate::ir::{
    Base, Field, Mark, MemberId, MemberKind, Order, OrderSource, Placement, ReadStep, Run, Struct,
    StructId, WriteStep,
};
use crate::program::facts::{Facts, Program, takes_room};
use crate::program::step::{self, Action, Step};
use crate::program::term::{Local, Place, Term, Vantage};

/// What a body does, which decides what its variables are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Mode {
    /// Reads an owned value.
    Owned,
    /// Reads every part, pinned ones too.
    Inspect,
    /// Makes a view, checking as much as the reader asks for.
    View,
    /// Makes a view of a struct with a stride, without looking at a byte.
    Locate,
    /// Reads one field or element of a view that was made before.
    Access,
    /// Writes an owned value.
    Write,
    /// Reads a pinned field from what a writer has written, with the writer's locals.
    Reread,
    /// Makes up an owned value.
    Draw,
}

impl Mode {
    pub(super) fn is_view(self) -> bool {
        matches!(self, Self::View | Self::Locate | Self::Access)
    }

    pub(super) fn is_reading(self) -> bool {
        !matches!(self, Self::Write | Self::Draw)
    }
}

#[derive(Clone)]
pub(super) struct Lowerer<'a> {
    pub(super) program: &'a Program<'a>,
    pub(super) id: StructId,
    pub(super) item: &'a Struct,
    pub(super) facts: &'a Facts,
    pub(super) mode: Mode,
    /// The optional locals that a test around here has found.
    pub(super) present: Vec<Local>,
    /// In a goal, the offset that the writer has come to.
    pub(super) reached: Option<Term>,
    /// Where expressions inside a type look ahead from.
    pub(super) vantage: Option<Vantage>,
    /// The `peek` whose value is at hand.
    pub(super) peeked: Option<crate::ir::PeekId>,
    /// The expression whose value is at hand in decoded bytes.
    pub(super) decoded: Option<*const crate::ir::Expr>,
    /// The marks inside runs, which count from their run's start.
    places: Rc<HashMap<Mark, Place>>,
}

impl<'a> Lowerer<'a> {
    pub(super) fn new(program: &'a Program<'a>, id: StructId, mode: Mode) -> Self {
        let item = &program.spec[id];
        let mut lowerer = Self {
            program,
            id,
            item,
            facts: program.facts(id),
            mode,
            present: Vec::new(),
            reached: None,
            vantage: None,
            peeked: None,
            decoded: None,
            places: Rc::default(),
        };
        let read = item.read.iter().filter_map(|step| {
            if let ReadStep::Run(run) = step {
                Some(run)
            } else {
                None
            }
        });
        let written = item.write.iter().filter_map(|step| {
            if let WriteStep::Run(run) = step {
                Some(run)
            } else {
                None
            }
        });
        let runs: Vec<&Run> = if mode.is_reading() {
            read.collect()
        } else {
            written.collect()
        };
        let mut places = HashMap::new();
        for run in runs {
            let start = lowerer.start_of(run);
            for slot in &run.slots {
                places.insert(Mark::Before(slot.member), Place::Past(start, slot.offset));
                places.insert(
                    Mark::After(slot.member),
                    Place::Past(start, slot.offset + slot.size),
                );
            }
        }
        lowerer.places = places.into();
        lowerer
    }

    pub(super) fn in_mode(&self, mode: Mode) -> Self {
        Self {
            mode,
            ..self.clone()
        }
    }

    fn start_of(&self, run: &Run) -> Mark {
        let first = run.slots[0].member;
        let is_first = !self.item.members[..first.0]
            .iter()
            .rev()
            .any(|member| takes_room(&member.kind));
        if is_first && self.item.trailer.is_none() {
            Mark::Start
        } else {
            Mark::Before(first)
        }
    }

    /// Marks the start of a run, unless that is the struct's.
    pub(super) fn mark_run(&self, run: &Run) -> Option<Step> {
        Some(self.start_of(run))
            .filter(|&start| start != Mark::Start)
            .map(mark)
    }

    /// The step that takes or puts a run.
    pub(super) fn run(&self, run: &Run, steps: Vec<Step>) -> Step {
        // A byte that fields share counts for the first of them.
        let size = |slot: &crate::ir::Slot| {
            let bits = self.item[slot.member]
                .as_field()
                .and_then(|field| self.program.spec.packed_bits(field));
            bits.map_or(slot.size, |bits| {
                (bits.end.div_ceil(8) - bits.start.div_ceil(8)) as usize
            })
        };
        let parts = run.slots.iter().filter(|slot| size(slot) > 0);
        Step::new(Action::Run(step::Run {
            first: run.slots[0].member,
            start: self.start_of(run),
            size: run.size,
            parts: parts
                .map(|slot| (self.label(slot.member).to_owned(), size(slot)))
                .collect(),
            steps,
        }))
    }

    pub(super) fn place(&self, mark: Mark) -> Place {
        self.places
            .get(&mark)
            .copied()
            .unwrap_or(Place::Past(mark, 0))
    }

    /// A member's step in the path of an error.
    pub(super) fn label(&self, member: MemberId) -> &'a str {
        let var = match &self.item[member].kind {
            MemberKind::Field(field) => field.var,
            MemberKind::Let { var, .. } => *var,
            MemberKind::Pool(pool) => pool.var,
            MemberKind::Skip(_) | MemberKind::Align(_) => return "_",
            MemberKind::Aligned(_)
            | MemberKind::Assert(_)
            | MemberKind::SizeAssert(_)
            | MemberKind::ChooseOrder(_) => return "",
        };
        &self.item[var].name.text
    }

    /// A step of a member.
    pub(super) fn step(&self, member: MemberId, action: Action) -> Step {
        Step {
            member: Some(member),
            label: self.label(member).to_owned(),
            ..Step::new(action)
        }
    }

    /// A struct that does not leave its order open is given none.
    pub(super) fn order(&self, order: Order) -> Order {
        match order {
            Order::Inherited if self.item.order != OrderSource::Open => Order::Little,
            order => order,
        }
    }

    /// Whether making a view reads this field only when it checks everything, or a writer only once all is written.
    pub(super) fn is_gated(&self, field: &Field) -> bool {
        if matches!(self.mode, Mode::Write | Mode::Reread) {
            return field.reliance == crate::ir::Reliance::Checked;
        }
        self.mode == Mode::View
            && match field.placement {
                Placement::Pinned { .. } => field.is_only_viewed(),
                Placement::Pooled { .. } => !self.facts.referenced.contains(&field.var),
                Placement::Next | Placement::At { .. } => false,
            }
    }

    /// Whether a field's variable may be absent here.
    pub(super) fn may_lack(&self, member: MemberId, field: &Field) -> bool {
        field.default.is_none() && (self.item[member].condition.is_some() || self.is_gated(field))
    }
}

pub(super) fn mark(mark: Mark) -> Step {
    Step::new(Action::Mark(mark))
}

pub(super) fn base(base: Base) -> Place {
    match base {
        Base::Struct => Place::START,
        Base::File => Place::File,
    }
}
