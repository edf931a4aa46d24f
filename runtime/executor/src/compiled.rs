//! The program of a spec, with what is worked out once to run it quickly.

use std::collections::HashSet;
use std::sync::Arc;

use bytespec::__v2::codes::Part;
use bytespec_front::ir::{self, Mark, MemberId, PeekId, StructId, VarId};
use bytespec_front::program::{
    Action, Body, Check, Keep, Local, Move, Needs, Op, Place, PoolRules, Program, Step, Term,
    TermKind, Usual, Vantage,
};

use crate::copies::{Copies, LARGEST_COPIED, Row};
use crate::shape::{RecordShape, Shape, Shapes};

/// A spec with a routine for each struct.
pub(crate) struct Compiled {
    pub(crate) ir: ir::Spec,
    pub(crate) shapes: Shapes,
    pub(crate) externs: bytespec::custom::Externs,
    routines: Vec<Routine>,
    /// The forms of each `number`.
    forms: Vec<Vec<Vec<Part>>>,
}

/// How one struct is read and written.
pub(crate) struct Routine {
    pub(crate) read: Vec<Instruction>,
    pub(crate) write: Vec<Instruction>,
    pub(crate) pools: Vec<PoolRules>,
    /// The size of every value, if its parameters decide that.
    pub(crate) stride: Option<Term>,
    pub(crate) usual: Vec<Usual>,
    /// It has jumps or pools, so its value does not say where its parts lie.
    pub(crate) is_scattered: bool,
    needs: Vec<Needs>,
    /// The first member of its trailer, or the number of members.
    trailer: usize,
    vars: usize,
    members: usize,
    extents: usize,
    /// The fields with a default whose condition looks ahead, each with the test that a writer writes it.
    pub(crate) needless: Vec<(MemberId, Term)>,
    /// What each `peek` reads.
    pub(crate) peeks: Vec<(Shape, Op)>,
    /// The advisory parts that validation passes over.
    pub(crate) deferred: Vec<MemberId>,
    /// The number of its locals.
    pub(crate) size: usize,
}

/// A step of a body.
pub(crate) struct Instruction {
    pub(crate) step: Step,
    /// It belongs to a pinned field that is only viewed.
    pub(crate) is_pinned: bool,
    /// That field is also advisory.
    pub(crate) is_advisory: bool,
    /// For a run, its steps that only move bytes.
    pub(crate) copies: Copies,
    /// It is the first of a writer's steps for a member that a reader jumps to.
    pub(crate) jump: Option<Jump>,
    /// How many of the last bytes that it writes are padding that a reader jumps over, at most.
    pub(crate) unread_padding: usize,
}

#[derive(Clone, Copy)]
pub(crate) struct Jump {
    /// The offset does not follow from where the member is.
    pub(crate) is_given: bool,
    /// The multiple that the padding before it reaches.
    pub(crate) align: u64,
}

impl Compiled {
    pub(crate) fn new(ir: ir::Spec, externs: bytespec::custom::Externs) -> Self {
        let program = Program::new(&ir);
        let ids = || (0..ir.structs.len()).map(StructId);
        let slots: Vec<_> = ids().map(|id| program.slots(id)).collect();
        let shapes = Shapes::new(&ir, &slots);
        let routine = |(id, needs)| Routine::new(&program, id, &shapes, needs);
        let routines = ids().zip(program.needs()).map(routine).collect();
        Self {
            forms: ir
                .numbers
                .iter()
                .map(|forms| crate::coded::parts(forms, &externs))
                .collect(),
            externs,
            ir,
            shapes,
            routines,
        }
    }

    /// The first `extern` item whose code it was not given.
    pub(crate) fn missing_extern(&self) -> Option<&ir::Extern> {
        self.ir
            .externs
            .iter()
            .find(|ir::Extern { name, kind, .. }| match kind {
                ir::ExternKind::Type => self.externs.text(&name.text).is_none(),
                ir::ExternKind::Number => self.externs.number(&name.text).is_none(),
                ir::ExternKind::Codec => self.externs.codec(&name.text, false).is_none(),
                ir::ExternKind::Checksum => self.externs.checksum(&name.text).is_none(),
            })
    }

    pub(crate) fn is_scattered(&self) -> bool {
        self.routines.iter().any(|routine| routine.is_scattered)
    }

    pub(crate) fn forms_of(&self, number: &Arc<ir::Forms>) -> &[Vec<Part>] {
        let mut numbers = self.ir.numbers.iter().zip(&self.forms);
        let found = numbers.find(|(own, _)| Arc::ptr_eq(own, number));
        found.map_or(&[], |(_, forms)| forms)
    }
}

impl std::ops::Index<StructId> for Compiled {
    type Output = Routine;

    fn index(&self, id: StructId) -> &Routine {
        &self.routines[id.0]
    }
}

impl Routine {
    fn new(program: &Program<'_>, id: StructId, shapes: &Shapes, needs: Vec<Needs>) -> Self {
        let (item, shape) = (&program.spec[id], &shapes[id]);
        let Body { steps, pools, .. } = program.write(id, &[]);
        let instructions = |steps: Vec<Step>| {
            Vec::from_iter(
                steps
                    .into_iter()
                    .map(|step| Instruction::new(item, shape, step)),
            )
        };
        let (read, mut write) = (instructions(program.inspect(id).steps), instructions(steps));
        let jumps = read
            .iter()
            .filter(|own| matches!(own.step.action, Action::Move(Move::Jump(..))));
        let mut unmarked: HashSet<MemberId> = jumps.filter_map(|own| own.step.member).collect();
        let is_scattered = !unmarked.is_empty() || !pools.is_empty();
        for own in write.iter_mut().filter(|own| is_about_offset(&own.step)) {
            own.jump = own
                .step
                .member
                .filter(|member| unmarked.remove(member))
                .map(|member| Jump::new(item, member));
        }
        let looks = item.layout.looks_around
            || item.reading_order().any(|member| item.notes_cursor(member));
        let (vars, members) = (item.vars.len(), item.members.len());
        Self {
            read,
            write,
            is_scattered,
            deferred: item
                .fields()
                .filter(|(_, field)| program.is_deferred(field))
                .map(|(member, _)| member)
                .collect(),
            needless: program.written_by_value(id),
            usual: program.usual_values(id),
            pools,
            stride: program.stride(id).map(|(stride, _)| stride),
            needs,
            trailer: item
                .trailer
                .as_ref()
                .map_or(members, |trailer| trailer.first.0),
            vars,
            members,
            extents: item.extents.len(),
            size: 7
                + vars
                + 5 * members
                + item.extents.len()
                + if looks {
                    5 * members + item.extents.len()
                } else {
                    0
                },
            peeks: (0..item.peeks.len())
                .map(|peek| program.peek(id, PeekId(peek), false))
                .map(|op| (shapes.of(program.spec, &op), op))
                .collect(),
        }
    }

    /// The position of a local among those of a frame.
    #[inline]
    pub(crate) fn position(&self, local: Local) -> usize {
        let of_member = |row, member: MemberId| 4 + self.vars + row * self.members + member.0;
        match local {
            Local::GivenOrder => 0,
            Local::ChosenOrder => 1,
            Local::Mark(Mark::Start) => 2,
            Local::Mark(Mark::End) => 3,
            Local::Var(var) => 4 + var.0,
            Local::Mark(Mark::Before(member)) => of_member(0, member),
            Local::Mark(Mark::After(member)) => of_member(1, member),
            Local::Holds(member) => of_member(2, member),
            Local::Bytes(member) => of_member(3, member),
            Local::Entry(member) => of_member(4, member),
            Local::Found(extent) => of_member(5, MemberId(extent.0)),
            // Only a struct that looks around has these.
            Local::Mark(Mark::Reached(member)) => of_member(5, member) + self.extents,
            Local::Look(Vantage::Reached(member)) => of_member(6, member) + self.extents,
            Local::Look(Vantage::After(member)) => of_member(7, member) + self.extents,
            // The one is a writer's, and the other a reader's.
            Local::Look(Vantage::Tag(member)) | Local::Arm(member) => {
                of_member(8, member) + self.extents
            }
            Local::Look(Vantage::Test(member)) => of_member(9, member) + self.extents,
            Local::Look(Vantage::Extent(extent)) => {
                of_member(10, MemberId(extent.0)) + self.extents
            }
            Local::Look(Vantage::Start) => self.size - 1,
            Local::Look(Vantage::Origin) => self.size - 2,
            Local::Horizon => self.size - 3,
        }
    }

    /// Whether a struct that holds this one names a field.
    pub(crate) fn is_needed_outside(&self, var: VarId) -> bool {
        self.needs[var.0].outside != Keep::Nothing
    }

    /// What a reader keeps of a field, if it keeps `whole` of the struct and stops at the member `last`.
    #[inline]
    pub(crate) fn keep(&self, var: VarId, whole: Keep, last: Option<MemberId>) -> Keep {
        let needs = &self.needs[var.0];
        let turn = |member: MemberId| (member.0 < self.trailer, member);
        let is_reached = |member| last.is_none_or(|last| turn(member) <= turn(last));
        match whole {
            _ if needs.content_by.is_some_and(is_reached) => Keep::Content,
            Keep::Nothing if needs.length_by.is_some_and(is_reached) => Keep::Length,
            Keep::Nothing => Keep::Nothing,
            _ if needs.length_by.is_some_and(is_reached) => needs.outside.max(Keep::Length),
            _ => needs.outside,
        }
    }
}

/// The struct that has these instructions, if all that they do is move bytes.
pub(crate) fn row_of(instructions: &[Instruction]) -> Option<Row<'_>> {
    let [Instruction { step, copies, .. }] = instructions else {
        return None;
    };
    match &step.action {
        Action::Run(run)
            if copies.others.is_empty() && (1..=LARGEST_COPIED).contains(&run.size) =>
        {
            Some(Row {
                copies,
                size: run.size,
            })
        }
        _ => None,
    }
}

impl Instruction {
    fn new(item: &ir::Struct, shape: &RecordShape, step: Step) -> Self {
        let is_jumped_over = |member| jumped_padding(item, member).is_some();
        let field = step.member.and_then(|member| item[member].as_field());
        let copies = match &step.action {
            Action::Run(run) => Copies::new(run, shape),
            _ => Copies::default(),
        };
        let padding = copies
            .padding
            .iter()
            .filter(|(member, ..)| is_jumped_over(*member));
        Self {
            is_pinned: field.is_some_and(ir::Field::is_only_viewed),
            is_advisory: field.is_some_and(|field| field.is_pinned() && field.is_advisory),
            unread_padding: match step.member {
                Some(member) if is_jumped_over(member) => usize::MAX,
                _ => padding.map(|(.., size)| size).sum(),
            },
            jump: None,
            copies,
            step,
        }
    }
}

impl Jump {
    fn new(item: &ir::Struct, member: MemberId) -> Self {
        let offset = item
            .paddable_extents(member)
            .next()
            .map(|offset| &item[offset]);
        let before = member
            .0
            .checked_sub(1)
            .and_then(|before| jumped_padding(item, MemberId(before)));
        Self {
            is_given: offset.is_some_and(|offset| {
                matches!(
                    (&offset.usage, &offset.goal),
                    (ir::ExtentUsage::Given, _) | (_, Some(ir::Goal::Exact))
                )
            }),
            align: before
                .and_then(|align| align.to.as_const())
                .map_or(1, |to| to as u64),
        }
    }
}

/// The member, if it is an `align` that a reader has no step for.
fn jumped_padding(item: &ir::Struct, member: MemberId) -> Option<&ir::Align> {
    match &item[member].kind {
        ir::MemberKind::Align(align) if item.jump_follows(member) => Some(align),
        _ => None,
    }
}

/// Whether a writer's step pads up to an offset, or looks at the one that it has come to.
fn is_about_offset(step: &Step) -> bool {
    match &step.action {
        Action::Move(motion) => matches!(motion, Move::Jump(..) | Move::Fill(..)),
        Action::Bind(_, found) | Action::Check(Check::Same { found, .. }, _) => {
            matches!(found.kind, TermKind::Distance(_, Place::Cursor))
        }
        _ => false,
    }
}
