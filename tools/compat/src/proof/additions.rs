//! A new field is harmless if old files lack it, leave it empty, or have padding in its place.

use bytespec_front::ir::{
    Field, Interval, MemberId, Number, Placement, Repeat, Role, Scalar, Spec, Type, ValueType,
};

use super::members::Walk;
use super::side::{Side, domain};
use super::survey::takes_room;
use super::{Prover, Site};
use crate::logic::{FALSE, Node, TRUE, Term, ZERO, between};
use crate::report::Impact;

impl<'a> Prover<'a> {
    pub(super) fn added_field(&mut self, walk: &mut Walk<'_, 'a>, id: MemberId, field: &'a Field) {
        let (item, is_present) = (walk.new.item, self.condition(walk.new, id));
        let (site, default) = (
            Site::new_only(item[id].span),
            self.logic.terms.int(field.default.unwrap_or(0)),
        );
        let Some(found) = self.given(is_present, |prover| prover.harmless_value(walk, field))
        else {
            walk.new.vars[field.var.0] = Some(default);
            return self.note(Impact::None, site, "added; old files do not have it");
        };
        self.additions_read.insert((walk.new.id, id));
        let size = match found {
            Some((value, size)) => {
                let has_default = field.default.is_some();
                walk.new.vars[field.var.0] = Some(if has_default {
                    self.logic.terms.choose(is_present, value, default)
                } else {
                    value
                });
                let message = if size == ZERO {
                    "added; it is empty in old files"
                } else {
                    "added in old padding, and so reads as zero"
                };
                self.note(Impact::None, site, message);
                size
            }
            None if !takes_room(field) => {
                self.given(is_present, |prover| {
                    prover.give_up(site, "added, and old files may not have its data")
                });
                ZERO
            }
            None => {
                let is_absent = self.logic.terms.not(is_present);
                self.lose(
                    walk,
                    is_absent,
                    site,
                    "added, and read from old files, which do not have it",
                );
                walk.is_disturbed = true;
                let value = self.var(walk.new, field.var);
                self.size(walk.new, &field.ty, value)
            }
        };
        walk.here = self.advance(walk.here, is_present, walk.here, size);
    }

    /// The value and the size that a field has in all old files that it is read from.
    fn harmless_value(
        &mut self,
        walk: &mut Walk<'_, 'a>,
        field: &'a Field,
    ) -> Option<(Term, Term)> {
        let is_plain = field.first_bit == Some(0)
            && !matches!(field.role, Role::Magic(_) | Role::Checksum(_))
            && !field.selects_order;
        let is_well_formed = self.is_well_formed(walk.new, &field.ty);
        if !(is_plain
            && matches!(field.placement, Placement::Next)
            && self.logic.proves(is_well_formed))
        {
            return None;
        }
        let is_at_end = if walk.ends_region {
            self.logic.terms.eq(walk.here, walk.survey.end)
        } else {
            FALSE
        };
        let is_empty = self.is_empty(walk.new, &field.ty, is_at_end);
        if self.logic.proves(is_empty) {
            let empty = self.logic.terms.add_node(Node::Empty, Interval::ALL);
            return Some((
                if field.ty.as_number().is_some_and(Number::is_padding) {
                    ZERO
                } else {
                    empty
                },
                ZERO,
            ));
        }
        let size = self
            .stated_size(walk.new, &field.ty)
            .filter(|_| accepts_zeros(self.new, &field.ty))?;
        let terms = &mut self.logic.terms;
        let end = terms.add(walk.here, size);
        let is_in_padding = walk
            .survey
            .zeros
            .iter()
            .fold(FALSE, |is_in_other, &(from, to)| {
                let (is_after, is_before) = (terms.le(from, walk.here), terms.le(end, to));
                let is_inside = terms.and(is_after, is_before);
                terms.or(is_in_other, is_inside)
            });
        let value = match walk.new.item[field.var].ty {
            ValueType::Int | ValueType::Bool | ValueType::Enum(_) | ValueType::Bits(_) => ZERO,
            _ => terms.unknown(Interval::ALL),
        };
        self.logic.proves(is_in_padding).then_some((value, size))
    }

    /// The test that nothing in a type fails before a byte is read. Even an empty array has its
    /// elements' arguments checked.
    fn is_well_formed(&mut self, new: &mut Side<'a>, ty: &'a Type) -> Term {
        let (item, mut ranges) = (new.item, Vec::new());
        ty.walk(&mut |ty| match ty {
            Type::Number(number) => {
                ranges.extend(number.width().map(|width| (width, between(1, 8))))
            }
            Type::Struct { id, args } => {
                let params = self.new[*id]
                    .params
                    .iter()
                    .map(|&var| domain(self.new, &self.new[*id][var]));
                ranges.extend(args.iter().map(|&arg| &item[arg].value).zip(params));
            }
            Type::Match(choice) => ranges.push((&choice.tag, Interval::ALL.into())),
            Type::Array(array) if !matches!(array.repeat, Repeat::Count(_)) => {}
            Type::Array(_) | Type::Region(_) | Type::Bytes { .. } | Type::Text(_) => {
                let size = item.type_exprs(ty).first().copied();
                ranges.extend(size.map(|size| (size, Interval::LENGTH.into())));
            }
        });
        ranges.into_iter().fold(TRUE, |so_far, (expr, values)| {
            let (is_defined, value) = (self.defined(new, expr), self.term(new, expr));
            let terms = &mut self.logic.terms;
            let is_allowed = terms.is_in(value, &values);
            let is_valid = terms.and(is_defined, is_allowed);
            terms.and(so_far, is_valid)
        })
    }

    /// The test that a type reads nothing, and succeeds.
    fn is_empty(&mut self, new: &mut Side<'a>, ty: &'a Type, is_at_end: Term) -> Term {
        let item = new.item;
        let (count, inside) = match ty {
            Type::Bytes { count: None, .. } | Type::Text(_) => return is_at_end,
            Type::Number(number) if number.is_padding() => return is_at_end,
            Type::Bytes {
                count: Some(count), ..
            } => (*count, TRUE),
            Type::Region(_) => match ty.as_sized() {
                Some((size, inner)) => (size, self.is_empty(new, inner, TRUE)),
                None => return FALSE,
            },
            Type::Array(array) => match &array.repeat {
                Repeat::Count(count) => (*count, TRUE),
                Repeat::ToEnd => return is_at_end,
                Repeat::Until { .. } | Repeat::While(_) => return FALSE,
                Repeat::Parallel {
                    element,
                    source,
                    filter,
                } => {
                    let source = self.evaluate(new, source);
                    if *self.logic.terms.node(source) == Node::Empty {
                        return TRUE;
                    }
                    new.vars[element.0] = Some(self.logic.terms.any_element(source));
                    let is_taken = filter
                        .as_ref()
                        .map_or(TRUE, |test| self.evaluate(new, test));
                    return self.logic.terms.not(is_taken);
                }
            },
            Type::Match(choice) => {
                let tag = self.term(new, &choice.tag);
                return choice.arms.iter().rev().fold(FALSE, |otherwise, arm| {
                    let is_empty = arm
                        .ty
                        .as_ref()
                        .map_or(TRUE, |ty| self.is_empty(new, ty, is_at_end));
                    let is_taken = arm
                        .pattern
                        .as_ref()
                        .map_or(TRUE, |set| self.logic.terms.is_in(tag, set));
                    self.logic.terms.choose(is_taken, is_empty, otherwise)
                });
            }
            Type::Number(_) | Type::Struct { .. } => return FALSE,
        };
        let count = self.term(new, &item[count].value);
        let is_zero = self.logic.terms.eq(count, ZERO);
        self.logic.terms.and(is_zero, inside)
    }
}

fn accepts_zeros(spec: &Spec, ty: &Type) -> bool {
    match ty {
        Type::Number(number) if !number.is_word() => false,
        Type::Number(Number {
            value: Scalar::Enum(id),
            ..
        }) => spec[*id].is_open || spec[*id].variants.iter().any(|variant| variant.value == 0),
        Type::Number(_) | Type::Bytes { .. } => true,
        Type::Array(array) => array.min_element_size > 0 && accepts_zeros(spec, &array.element),
        Type::Text(_) | Type::Struct { .. } | Type::Region(_) | Type::Match(_) => false,
    }
}
