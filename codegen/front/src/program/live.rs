//! Which locals each step uses, and so which steps nothing needs.

use std::collections::BTreeSet;

use super::op::{Call, Chore, Each, Extent, Form, Number, Op, Repeat, Source};
use super::step::{Action, Body, Check, Covered, Move, Part, Step, Via};
use super::term::{Local, Place, Term, TermKind};
use crate::ir::{Encoding, Mark, Order, VarId};

/// A set of locals, which grows by those that parts of a body use.
#[derive(Clone, Default)]
pub(super) struct Uses(pub(super) BTreeSet<Local>);

impl Uses {
    pub(super) fn of(add: impl FnOnce(&mut Self)) -> BTreeSet<Local> {
        let mut uses = Self::default();
        add(&mut uses);
        uses.0
    }

    fn local(&mut self, local: Local) {
        self.0.insert(local);
    }

    fn place(&mut self, place: Place) {
        self.0.extend(place.local());
    }

    fn order(&mut self, order: Order) {
        match order {
            Order::Inherited => self.local(Local::GivenOrder),
            Order::Chosen => self.local(Local::ChosenOrder),
            Order::Little | Order::Big | Order::Native => {}
        }
    }

    fn terms<'t>(&mut self, terms: impl IntoIterator<Item = &'t Term>) {
        for term in terms {
            match term.kind {
                TermKind::Local(local) | TermKind::IsPresent(local) | TermKind::Sees(local) => {
                    self.local(local)
                }
                TermKind::Remaining(look) => self.0.extend(look),
                TermKind::Peek { look, order, .. } => {
                    self.0.extend(look);
                    self.order(order);
                }
                TermKind::Required(var) => self.local(Local::Var(var)),
                TermKind::Lent(ref value, order)
                | TermKind::Decoded {
                    coded: ref value,
                    order,
                    ..
                } => {
                    self.order(order);
                    self.terms([&**value]);
                }
                TermKind::Distance(from, to) => {
                    self.0.extend(from.local().into_iter().chain(to.local()))
                }
                _ => self.terms(term.operands()),
            }
        }
    }

    fn extent<'e>(&mut self, extent: impl Into<Option<&'e Extent>>) {
        if let Some(Extent::Given(term)) = extent.into() {
            self.terms([term]);
        }
    }

    /// Adds what `add` does, but for a variable that is bound around that.
    fn under(&mut self, element: VarId, add: impl FnOnce(&mut Self)) {
        self.0.extend(
            Self::of(add)
                .into_iter()
                .filter(|&local| local != Local::Var(element)),
        );
    }

    pub(super) fn each(&mut self, each: &Each) {
        self.terms([&each.source]);
        self.under(each.element, |uses| uses.terms(&each.filter));
    }

    fn orders(&mut self, number: &Number) {
        self.order(number.order);
        if let Some(order) = number.coding().and_then(|coding| coding.bit_order()) {
            self.order(order);
        }
    }

    fn number(&mut self, number: &Number) {
        self.orders(number);
        self.terms(number.coding().and_then(|coding| coding.term()));
        if let Form::Word { width, .. } = &number.form {
            self.terms([width]);
        }
    }

    pub(super) fn op(&mut self, op: &Op) {
        let mut element = None;
        match op {
            Op::Number(number) => self.orders(number),
            Op::Call(Call { order, .. }) => self.order(*order),
            Op::Text(text) if text.encoding == Encoding::Utf16 => self.order(text.order),
            Op::Region(source, _) => match **source {
                Source::Pool { pool, .. } => self.local(Local::Var(pool)),
                Source::Pin {
                    base, is_bounded, ..
                } => {
                    self.place(base);
                    self.0.extend(is_bounded.then_some(Local::Horizon));
                }
                Source::Staged(member) => return self.local(Local::Bytes(member)),
                Source::Delimiter(_, Some((Encoding::Utf16, order))) => self.order(order),
                Source::Seeing => self.local(Local::Horizon),
                Source::Unwritten => return,
                Source::Size(_)
                | Source::Via(_)
                | Source::Follow { .. }
                | Source::Recursion(_)
                | Source::Whole
                | Source::Sealed => {}
                Source::Delimiter(..)
                | Source::Room(..)
                | Source::Around(..)
                | Source::Among(_) => {}
            },
            Op::Loop(array) => match array.repeat {
                Repeat::For(Each { element: var, .. }) | Repeat::Until(var, _) => {
                    element = Some(var)
                }
                Repeat::Count(_) | Repeat::ToEnd | Repeat::While(_) => {}
            },
            Op::Text(_) | Op::Bytes(_) | Op::Stream(_) | Op::Branch(_) => {}
        }
        self.terms(op.terms());
        op.parts().into_iter().for_each(|part| self.op(part));
        // Each array has a variable of its own, so nothing outside it uses that.
        if let Some(var) = element {
            self.0.remove(&Local::Var(var));
        }
        if let Op::Loop(array) = op {
            let it = array
                .round
                .as_ref()
                .and_then(|round| round.it)
                .or(array.latest);
            for var in array.carries.iter().map(|carry| carry.var).chain(it) {
                self.0.remove(&Local::Var(var));
            }
        }
        for chore in op.chores() {
            if let Chore::Push {
                partner: Some(var), ..
            } = chore
            {
                self.0.remove(&Local::Var(*var));
            }
        }
    }

    pub(super) fn check(&mut self, check: &Check) {
        match check {
            Check::Holds { test, found, .. } => self.terms([test].into_iter().chain(found)),
            Check::Same {
                expected, found, ..
            } => self.terms([expected, found]),
            Check::Magic(_, term) | Check::Presence(_, term) => self.terms([term]),
            Check::When(test, check) => {
                self.terms([test]);
                self.check(check);
            }
            Check::Arm(value, branch) => self.terms([value].into_iter().chain(&branch.tag)),
        }
    }

    fn motion(&mut self, motion: &Move) {
        match motion {
            Move::Skip(size) => self.terms([size]),
            Move::Align { to, .. } => {
                self.place(Place::START);
                self.terms([to]);
            }
            Move::Jump(base, offset) | Move::Fill(base, offset) => {
                self.place(*base);
                self.terms([offset]);
            }
            Move::OpenPool {
                start,
                offset,
                size,
                base,
                ..
            } => {
                base.iter()
                    .chain([start])
                    .for_each(|&place| self.place(place));
                self.terms([offset].into_iter().chain(size));
            }
            Move::Pool { pool, size, .. } => {
                self.local(Local::Var(*pool));
                self.extent(size);
            }
            Move::EndFront => self.place(Place::START),
            Move::EndLooks(look) => self.local(*look),
            Move::CheckTrailer(place, ..) => self.place(*place),
            Move::Padding(..) | Move::Finish | Move::EnterTrailer(..) | Move::LeaveTrailer => {}
        }
    }

    /// Adds what a step uses, apart from the steps of a run.
    pub(super) fn step(&mut self, step: &Step) {
        self.terms(step.when.iter().chain(&step.default));
        match &step.action {
            Action::Mark(_) | Action::Look(_) | Action::Run(_) | Action::SelectOrder(..) => {}
            Action::Bind(_, term) | Action::Take { size: term, .. } => self.terms([term]),
            Action::Transfer(transfer) => {
                self.op(&transfer.op);
                self.terms(&transfer.value);
                self.under(transfer.var, |uses| {
                    transfer.retry.iter().for_each(|check| uses.check(check))
                });
                if let Via::Slice(member, _) = transfer.via {
                    self.local(Local::Bytes(member));
                }
                if let Via::Over(mark) = transfer.via {
                    self.local(Local::Mark(mark));
                }
                // It sets these before it uses them.
                transfer
                    .notes
                    .iter()
                    .for_each(|note| _ = self.0.remove(&note.local));
            }
            Action::Reread(reread) => {
                self.0.extend(&reread.inputs);
                self.local(reread.look);
                self.terms(&reread.stored);
            }
            Action::Check(check, place) => {
                self.check(check);
                self.place(*place);
            }
            Action::Move(motion) => self.motion(motion),
            Action::Patch(place, number, value) => {
                self.place(*place);
                self.number(number);
                self.terms([value]);
            }
            Action::Sum(sum) => {
                self.place(sum.at);
                self.order(sum.order);
                self.terms(sum.stored.iter().chain(&sum.seed));
                for part in &sum.parts {
                    match part {
                        Part::Range(from, to) => {
                            [from, to].into_iter().for_each(|&place| self.place(place))
                        }
                        Part::Bytes(term) | Part::Number(term, _) => self.terms([term]),
                        Part::Between(from, to) => self.terms([from, to]),
                    }
                }
                match &sum.covered {
                    Covered::Range(from, to, holes) => {
                        for &(from, to) in holes.iter().chain([&(*from, *to)]) {
                            self.place(from);
                            self.place(to);
                        }
                    }
                    Covered::Entry(member) => self.local(Local::Entry(*member)),
                    Covered::Plain(data) => self.terms([data]),
                    Covered::File => {}
                }
            }
        }
    }
}

/// The locals that a step provides, apart from the steps of a run.
fn provided(step: &Step) -> Vec<Local> {
    match &step.action {
        Action::Mark(mark) => vec![Local::Mark(*mark)],
        Action::Bind(local, _) | Action::Look(local) => vec![*local],
        Action::Run(run) => vec![Local::Bytes(run.first)],
        Action::Take { member, .. } => vec![Local::Bytes(*member)],
        Action::SelectOrder(..) => vec![Local::ChosenOrder],
        Action::Reread(reread) => {
            Vec::from_iter(reread.stored.is_none().then_some(Local::Var(reread.var)))
        }
        Action::Transfer(transfer) => {
            let var = transfer.value.is_none().then_some(Local::Var(transfer.var));
            let bytes = match transfer.via {
                Via::Capture(member) | Via::Aside(member) => Some(Local::Bytes(member)),
                Via::Cursor | Via::Slice(..) | Via::Over(_) => None,
            };
            transfer
                .notes
                .iter()
                .map(|note| note.local)
                .chain(var)
                .chain(bytes)
                .collect()
        }
        Action::Move(Move::OpenPool { pool, .. }) => vec![Local::Var(*pool)],
        Action::Move(Move::Pool {
            size: Some(Extent::Noted(local)),
            ..
        }) => vec![*local],
        Action::Check(..) | Action::Move(_) | Action::Patch(..) | Action::Sum(_) => Vec::new(),
    }
}

/// Whether an error in a step of a run is placed by the run's start.
fn needs_run_start(step: &Step) -> bool {
    let Action::Transfer(transfer) = &step.action else {
        return false;
    };
    transfer
        .op
        .all()
        .into_iter()
        .any(|op| matches!(op, Op::Number(number) if number.can_fail(transfer.value.is_some())))
}

/// Takes from `steps` those that are optional and provide nothing that is `live`, and makes `live` what
/// must be there before the first.
fn prune_steps(
    steps: &mut Vec<Step>,
    live: &mut Uses,
    start: Option<Mark>,
    is_optional: &dyn Fn(&Step) -> bool,
) {
    let mut kept = Vec::new();
    while let Some(mut step) = steps.pop() {
        if let Action::Run(run) = &mut step.action {
            prune_steps(&mut run.steps, live, Some(run.start), is_optional);
        }
        let is_needed = provided(&step)
            .iter()
            .filter(|local| live.0.remove(local))
            .count()
            > 0;
        if is_needed || !is_optional(&step) {
            live.step(&step);
            live.0
                .extend(start.filter(|_| needs_run_start(&step)).map(Local::Mark));
            kept.push(step);
        }
    }
    kept.reverse();
    *steps = kept;
}

/// The body of the steps that are not optional, or provide what those or the `results` need.
pub(super) fn prune(
    mut steps: Vec<Step>,
    results: impl IntoIterator<Item = Local>,
    is_optional: &dyn Fn(&Step) -> bool,
) -> Body {
    let mut live = Uses(results.into_iter().collect());
    prune_steps(&mut steps, &mut live, None, is_optional);
    Body {
        inputs: live.0.into_iter().collect(),
        steps,
        pools: Vec::new(),
    }
}

impl Term {
    /// The locals that it uses.
    pub fn locals(&self) -> Vec<Local> {
        Uses::of(|uses| uses.terms([self])).into_iter().collect()
    }
}
