//! Lowering the IR and its plans to bodies.

mod ahead;
mod context;
mod draw;
mod loops;
mod numbers;
mod ops;
mod read;
mod rounds;
mod terms;
mod usual;
mod view;
mod write;

pub use self::usual::{Origin, Usual};

use self::context::{Lowerer, Mode};
use self::ops::Site;
use super::facts::Program;
use super::op::{Number, Op};
use super::step::{Body, PoolRules};
use super::term::{Local, Place, Term};
use super::view::View;
use crate::ir::{Mark, MemberId, MemberKind, StructId, VarId};

/// A field, as a part of a value.
#[derive(Clone, Debug)]
pub struct Slot {
    /// The field.
    pub member: MemberId,
    /// Its variable.
    pub var: VarId,
    /// What its value looks like.
    pub op: Op,
    /// The owned value has it.
    pub is_owned: bool,
    /// It may be absent.
    pub is_optional: bool,
    /// The number that it counts as while its condition is false.
    pub default: Option<i128>,
}

impl Program<'_> {
    /// The fields of a struct, in order.
    pub fn slots(&self, id: StructId) -> Vec<Slot> {
        let (lowerer, item) = (Lowerer::new(self, id, Mode::Owned), &self.spec[id]);
        let slots = item.fields().map(|(member, field)| Slot {
            member,
            var: field.var,
            op: lowerer.op(&mut Site::new(member, field), &field.ty),
            is_owned: field.is_owned(),
            is_optional: item.is_optional(member),
            default: field.default,
        });
        slots.collect()
    }

    /// What an owned value is made of, and then `more`.
    fn owned(&self, id: StructId, more: &[Local]) -> Vec<Local> {
        let fields = || self.spec[id].fields().map(|(_, field)| field);
        let order = fields()
            .any(|field| field.selects_order)
            .then_some(Local::ChosenOrder);
        let owned = fields()
            .filter(|field| field.is_owned())
            .map(|field| Local::Var(field.var));
        owned.chain(order).chain(more.iter().copied()).collect()
    }

    /// Reads an owned value, and provides `more` too. It leaves alone the pinned fields that are only viewed.
    pub fn read(&self, id: StructId, more: &[Local]) -> Body {
        let lowerer = Lowerer::new(self, id, Mode::Owned);
        lowerer.body(lowerer.read_steps(), self.owned(id, more))
    }

    /// Reads every field, pinned ones too, and has a step for all padding.
    pub fn inspect(&self, id: StructId) -> Body {
        let lowerer = Lowerer::new(self, id, Mode::Inspect);
        let shown = self.spec[id]
            .shown
            .iter()
            .map(|shown| Local::Var(shown.var));
        lowerer.body(lowerer.read_steps(), self.owned(id, &Vec::from_iter(shown)))
    }

    /// Writes an owned value, and provides each derived parameter and `more`.
    pub fn write(&self, id: StructId, more: &[Local]) -> Body {
        let (lowerer, item) = (Lowerer::new(self, id, Mode::Write), &self.spec[id]);
        let found = item
            .params
            .iter()
            .filter(|&&param| item[param].is_derived_param());
        let pools = item.members.iter().filter_map(|member| match &member.kind {
            MemberKind::Pool(pool) => Some(PoolRules {
                var: pool.var,
                base: pool.base,
                entry_align: pool.entry_align,
                is_shared: pool.is_shared,
            }),
            _ => None,
        });
        let results = found
            .map(|&param| Local::Var(param))
            .chain(more.iter().copied());
        Body {
            pools: pools.collect(),
            ..lowerer.body(lowerer.write_steps(), results)
        }
    }

    /// Makes up an owned value, and provides `more` too. The writer may still refuse it.
    pub fn draw(&self, id: StructId, more: &[Local]) -> Body {
        let lowerer = Lowerer::new(self, id, Mode::Draw);
        lowerer.body(lowerer.draw_steps(), self.owned(id, more))
    }

    /// How to make up each parameter. A pool has no way.
    pub fn draw_params(&self, id: StructId) -> Vec<Option<Number>> {
        let lowerer = Lowerer::new(self, id, Mode::Draw);
        self.spec[id]
            .params
            .iter()
            .map(|&var| lowerer.draw_param(var))
            .collect()
    }

    /// What a `peek` of a struct reads, as an owned value or in a view.
    pub fn peek(&self, id: StructId, peek: crate::ir::PeekId, is_view: bool) -> Op {
        Lowerer::new(self, id, if is_view { Mode::View } else { Mode::Owned }).peek_op(peek)
    }

    /// What a [`Decoded`](super::TermKind::Decoded) term reads.
    pub fn decoded(&self, id: usize) -> Op {
        self.decoded.borrow()[id].clone()
    }

    /// What the element of a parameter looks like, if that is an array of other than bytes.
    pub fn lent_element(&self, id: StructId, param: VarId) -> Option<Op> {
        let field = crate::ir::Field::bare(
            self.spec[id].lent_elements.get(&param)?.clone(),
            crate::ir::Order::Little,
        );
        Some(Lowerer::new(self, id, Mode::Owned).op(&mut Site::new(MemberId(0), &field), &field.ty))
    }

    /// An expression over the owned value and the parameters, such as that of a `pub let`.
    pub fn of_value(&self, id: StructId, expr: &crate::ir::Expr) -> Term {
        Lowerer::new(self, id, Mode::Write).term(expr)
    }

    /// The view of a struct.
    pub fn view(&self, id: StructId) -> View {
        Lowerer::new(self, id, Mode::View).view()
    }

    /// The size of every value of a struct, if its parameters decide that, with those that it names.
    pub fn stride(&self, id: StructId) -> Option<(Term, Vec<Local>)> {
        let stride =
            Lowerer::new(self, id, Mode::Owned).size(self.spec[id].layout.stride.as_ref()?);
        let inputs = stride.locals();
        Some((stride, inputs))
    }

    /// Where a field starts in the body that reads or writes its struct.
    pub fn start_of(&self, id: StructId, member: MemberId, is_writing: bool) -> Place {
        Lowerer::new(self, id, if is_writing { Mode::Write } else { Mode::Owned })
            .place(Mark::Before(member))
    }

    /// A member's condition, to a writer.
    pub fn written_if(&self, id: StructId, member: MemberId) -> Option<Term> {
        Lowerer::new(self, id, Mode::Write).condition(member)
    }
}
