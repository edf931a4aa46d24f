//! What holds for every value of a struct that the old spec writes.

use bytespec_front::ir::{
    Base, Check, ExtentUsage, Field, Interval, Mark, MemberId, MemberKind, Placement, Role, Type,
};

use super::Prover;
use super::jumps::jump;
use super::side::Side;
use crate::logic::{Aspect, TRUE, Term, ZERO};
use crate::pairing::members;

/// The checks of this many held structs count too, since their holder can name their fields.
const MAX_HELD: usize = 32;

/// Where an old member is.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub(super) is_present: Term,
    /// Where it starts if it is present.
    pub(super) start: Term,
    pub(super) size: Term,
    /// Where the next member starts.
    pub(super) next: Term,
}

pub(super) struct Survey {
    pub(super) places: Vec<Place>,
    /// Stretches of padding, each from one place to another.
    pub(super) zeros: Vec<(Term, Term)>,
    pub(super) end: Term,
}

pub(super) fn takes_room(field: &Field) -> bool {
    matches!(field.placement, Placement::Next | Placement::At { .. })
}

impl<'a> Prover<'a> {
    /// Finds the places of the members, and assumes all that the old struct checks.
    pub(super) fn survey(&mut self, old: &mut Side<'a>) -> Survey {
        let mut spare = MAX_HELD;
        self.survey_down(old, &mut spare)
    }

    fn survey_down(&mut self, old: &mut Side<'a>, spare: &mut usize) -> Survey {
        let item = old.item;
        let mut survey = Survey {
            places: Vec::new(),
            zeros: Vec::new(),
            end: ZERO,
        };
        for id in members(item) {
            let (here, is_present) = (survey.end, self.condition(old, id));
            let start = self.old_start(old, id, here);
            let before = self.logic.terms.choose(is_present, start, here);
            old.marks.insert(Mark::Before(id), before);
            let (size, is_in_line) = match &item[id].kind {
                MemberKind::Field(field) => {
                    let value = self.var(old, field.var);
                    (self.size(old, &field.ty, value), takes_room(field))
                }
                MemberKind::Pool(pool) => match (self.var(old, pool.var), pool.size) {
                    (_, Some(size)) => (self.term(old, &item[size].value), true),
                    (value, None) => (self.logic.terms.of(value, Aspect::Size), true),
                },
                _ => (self.padding(old, id, here), true),
            };
            if is_in_line {
                survey.end = self.advance(here, is_present, start, size);
            }
            old.marks.insert(Mark::After(id), survey.end);
            if matches!(item[id].kind, MemberKind::Skip(_) | MemberKind::Align(_)) {
                survey.add_zeros(here, survey.end);
            } else if before != here {
                survey.add_zeros(here, before);
            }
            survey.places.push(Place {
                is_present,
                start,
                size,
                next: survey.end,
            });
        }
        old.marks.insert(Mark::End, survey.end);
        for id in members(item) {
            self.assume_valid(old, id, survey.places[id.0]);
        }
        for (_, field) in item
            .fields()
            .filter(|(id, _)| survey.places[id.0].is_present == TRUE)
        {
            self.survey_held(old, field, spare);
        }
        survey
    }

    /// The writer puts a member next, unless it has a constant offset.
    fn old_start(&mut self, old: &mut Side<'a>, id: MemberId, here: Term) -> Term {
        let item = old.item;
        match jump(item, id).map(|(offset, base)| (&item[offset], base)) {
            Some((offset, base)) if matches!(offset.usage, ExtentUsage::Given) => match base {
                Base::Struct => self.term(old, &offset.value),
                Base::File => {
                    let gap = self
                        .logic
                        .terms
                        .of(old.this, Aspect::Place(Mark::Before(id)));
                    self.logic.terms.add(here, gap)
                }
            },
            _ => here,
        }
    }

    /// The size of a skip or an `align` at `here`. Other members have none.
    pub(super) fn padding(&mut self, side: &mut Side<'a>, id: MemberId, here: Term) -> Term {
        match &side.item[id].kind {
            MemberKind::Skip(size) => self.term(side, size),
            MemberKind::Align(align) => {
                let to = self.term(side, &align.to);
                self.logic.terms.pad(here, to)
            }
            _ => ZERO,
        }
    }

    /// The place after a member, where `here` is the place after the one before it.
    pub(super) fn advance(
        &mut self,
        here: Term,
        is_present: Term,
        start: Term,
        size: Term,
    ) -> Term {
        let terms = &mut self.logic.terms;
        let gap = if start == here {
            ZERO
        } else {
            terms.sub(start, here)
        };
        let step = terms.add(gap, size);
        let step = terms.choose(is_present, step, ZERO);
        let end = terms.add(here, step);
        terms.shortened(end)
    }

    /// The test that a reader gets past padding.
    pub(super) fn padding_is_valid(&mut self, side: &mut Side<'a>, id: MemberId) -> Term {
        let (expr, least) = match &side.item[id].kind {
            MemberKind::Skip(size) => (size, ZERO),
            MemberKind::Align(align) => (&align.to, TRUE),
            _ => return TRUE,
        };
        let (is_defined, value) = (self.defined(side, expr), self.term(side, expr));
        let is_enough = self.logic.terms.le(least, value);
        self.logic.terms.and(is_defined, is_enough)
    }

    pub(super) fn passes(&mut self, side: &mut Side<'a>, check: &Check) -> Term {
        let (is_defined, test) = (
            self.defined(side, &check.test),
            self.term(side, &check.test),
        );
        self.logic.terms.and(is_defined, test)
    }

    /// The test that a constant or computed field has its value.
    pub(super) fn has_its_value(&mut self, side: &mut Side<'a>, field: &Field) -> Term {
        let (is_defined, expected) = match &field.role {
            Role::Constant(value) => (TRUE, self.logic.terms.int(*value)),
            Role::Computed(value) => (self.defined(side, value), self.term(side, value)),
            _ => return TRUE,
        };
        let value = self.var(side, field.var);
        let is_expected = self.logic.terms.eq(value, expected);
        self.logic.terms.and(is_defined, is_expected)
    }

    fn assume_valid(&mut self, old: &mut Side<'a>, id: MemberId, place: Place) {
        let member = &old.item[id];
        if let Some(test) = &member.condition {
            self.evaluate(old, test);
        }
        let mut if_present = vec![self.padding_is_valid(old, id)];
        match &member.kind {
            MemberKind::Field(field) => {
                if_present.push(self.has_its_value(old, field));
                if_present.extend(field.check.as_ref().map(|check| self.passes(old, check)));
                if let Some(default) = field.default {
                    let (value, default) =
                        (self.var(old, field.var), self.logic.terms.int(default));
                    let is_default = self.logic.terms.eq(value, default);
                    let fact = self.logic.terms.or(place.is_present, is_default);
                    self.logic.assume(fact);
                }
                if_present.push(self.logic.terms.is_in(place.size, &Interval::LENGTH.into()));
            }
            MemberKind::Let { value, .. } | MemberKind::ChooseOrder(value) => {
                self.evaluate(old, value);
            }
            MemberKind::Assert(check) => if_present.push(self.passes(old, check)),
            _ => {}
        }
        for test in if_present {
            let fact = self.logic.terms.implies(place.is_present, test);
            self.logic.assume(fact);
        }
    }

    fn survey_held(&mut self, old: &mut Side<'a>, field: &Field, spare: &mut usize) {
        let (item, Type::Struct { id, args }) = (old.item, field.ty.content()) else {
            return;
        };
        let Some(fewer) = spare.checked_sub(1) else {
            return;
        };
        *spare = fewer;
        let mut inputs: Vec<Term> = args
            .iter()
            .map(|&arg| self.term(old, &item[arg].value))
            .collect();
        inputs.push(self.order(old, field.order));
        let value = self.var(old, field.var);
        self.survey_down(&mut Side::new(self.old, *id, false, value, &inputs), spare);
    }
}

impl Survey {
    fn add_zeros(&mut self, start: Term, end: Term) {
        match self.zeros.last_mut() {
            Some((_, last_end)) if *last_end == start => *last_end = end,
            _ => self.zeros.push((start, end)),
        }
    }
}
