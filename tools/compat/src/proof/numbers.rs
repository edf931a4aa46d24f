//! Integers, enums, `bits` and floats.

use std::collections::HashMap;

use bytespec_front::ir::{
    self, Bits, Enum, Int, Interval, Scalar, Spec, Type, ValueSet, ValueType, Variant,
};

use super::encodings::byte_orders;
use super::side::Side;
use super::types::Slot;
use super::{Prover, Site};
use crate::logic::{FALSE, Run, TRUE, Term, between, only};
use crate::report::{self, Impact};

/// A type that is stored as an integer.
struct Number {
    width: Term,
    is_signed: bool,
    is_big: Term,
    /// The values that the integer can hold.
    range: ValueSet,
    /// Those of them that the type accepts.
    accepted: ValueSet,
    /// What Rust holds it in. Bytes have none.
    scalar: Option<Scalar>,
}

impl<'a> Prover<'a> {
    pub(super) fn scalars(
        &mut self,
        [old, new]: [&mut Side<'a>; 2],
        types: [&'a Type; 2],
        slot: Slot,
    ) {
        if let [Some(a), Some(b)] = types.map(Type::as_code)
            && a.is_signed != b.is_signed
            && !(a.is_padding || b.is_padding)
        {
            return self.fail(slot.site, "its sign changed");
        }
        let mut slot = slot;
        match types.map(Type::as_number) {
            [Some(a), Some(b)] if !(a.is_word() && b.is_word()) => {
                if !self.encodings([old, new], [a, b], slot) {
                    return;
                }
                // What is left to compare is the two values, as if they were in their own bytes.
                slot.is_big = byte_orders(self.old, a, slot);
            }
            [Some(number), None] | [None, Some(number)]
                if !number.is_word()
                    && !types.iter().any(|ty| matches!(ty, Type::Struct { .. })) =>
            {
                return self.fail(slot.site, "its type changed");
            }
            _ => {}
        }
        if let [Some(a @ (Scalar::F32 | Scalar::F64)), Some(b)] =
            types.map(|ty| ty.as_number().map(|number| number.value))
            && a == b
        {
            return self.same_order(slot.is_big, TRUE, slot.site);
        }
        let numbers = (
            self.number(old, types[0], slot.is_big[0]),
            self.number(new, types[1], slot.is_big[1]),
        );
        let is_byte_string = |number: &Number, spec: &Spec| matches!(number.scalar, Some(Scalar::Enum(id)) if spec[id].is_byte_string);
        match numbers {
            (Some(a), Some(b))
                if (a.scalar.is_some() || is_byte_string(&b, self.new))
                    && (b.scalar.is_some() || is_byte_string(&a, self.old)) =>
            {
                self.numbers(&a, &b, slot);
            }
            // The same fields may be in it.
            _ if types.iter().any(|ty| matches!(ty, Type::Struct { .. })) => {
                self.give_up(slot.site, "its type changed")
            }
            _ => self.fail(slot.site, "its type changed"),
        }
    }

    fn number(&mut self, side: &mut Side<'a>, ty: &Type, is_big: Term) -> Option<Number> {
        let unsigned = |bytes| Int {
            bytes,
            is_signed: false,
        };
        let (scalar, repr, accepted, is_big) = match *ty {
            Type::Number(ir::Number { value, .. }) => match value {
                Scalar::Int(int) => (Some(value), int, None, is_big),
                Scalar::Bool => (Some(value), unsigned(1), Some(between(0, 1)), is_big),
                Scalar::Bits(id) => (Some(value), side.spec[id].repr, None, is_big),
                Scalar::Enum(id) => {
                    let item = &side.spec[id];
                    let values = item
                        .variants
                        .iter()
                        .map(|variant| Interval::point(variant.value));
                    let named = self.enums.named.entry((side.is_new, id));
                    let accepted =
                        (!item.is_open).then(|| named.or_insert_with(|| values.collect()).clone());
                    (
                        Some(value),
                        item.repr,
                        accepted,
                        if item.is_byte_string { TRUE } else { is_big },
                    )
                }
                Scalar::F32 | Scalar::F64 => return None,
            },
            Type::Bytes {
                inline: Some(size @ 1..=8),
                ..
            } => (None, unsigned(size as u8), None, TRUE),
            Type::Bytes { .. }
            | Type::Text(_)
            | Type::Array(_)
            | Type::Struct { .. }
            | Type::Region(_)
            | Type::Match(_) => return None,
        };
        let stated = ty.as_number().and_then(ir::Number::width);
        let width = match stated {
            Some(width) => self.evaluate(side, width),
            None => self.logic.terms.int(repr.bytes.into()),
        };
        if let Some(stated) = stated {
            let is_valid = self.logic.terms.is_in(width, &between(1, 8));
            if side.is_new {
                self.require(
                    is_valid,
                    Site::new_only(stated.span),
                    "its width can be out of range",
                );
            } else {
                self.logic.assume(is_valid);
            }
        }
        // The upper half of a `u128` is the lower half of an `i128`, to an expression.
        let range = ValueSet::from(if repr.bytes > 8 {
            Interval::ALL
        } else {
            repr.bounds()
        });
        Some(Number {
            width,
            is_signed: repr.is_signed,
            is_big,
            accepted: accepted.unwrap_or(range.clone()),
            range,
            scalar,
        })
    }

    fn numbers(&mut self, old: &Number, new: &Number, slot: Slot) {
        let Slot { value, site, .. } = slot;
        let is_valid = self.logic.terms.is_in(value, &old.accepted);
        self.logic.assume(is_valid);
        let is_same_size = self.require_equal([old.width, new.width], site, |sizes| match sizes {
            Some((old, new)) => format!("resized from {old} to {new} bytes"),
            None => "resized".into(),
        });
        let has_order = self.logic.terms.is_in(old.width, &only(1).complement());
        self.same_order([old.is_big, new.is_big], has_order, site);
        if old.is_signed != new.is_signed {
            let least_width = self
                .logic
                .values(old.width)
                .hull()
                .map_or(1, |widths| widths.min);
            let is_small = match least_width {
                1..=8 => self
                    .logic
                    .terms
                    .is_in(value, &between(0, (1 << (8 * least_width - 1)) - 1)),
                _ => FALSE,
            };
            if !self.require(
                is_small,
                site,
                if new.is_signed {
                    "is now signed"
                } else {
                    "is now unsigned"
                },
            ) {
                return;
            }
        }
        if !is_same_size {
            return;
        }
        if new.accepted != new.range && !new.accepted.covers(&old.accepted) {
            let ty = if let Some(Scalar::Enum(id)) = old.scalar {
                ValueType::Enum(id)
            } else {
                ValueType::Int
            };
            let lost = self
                .logic
                .values(value)
                .intersection(&old.accepted)
                .difference(&new.accepted);
            let (is_accepted, lost) = (
                self.logic.terms.is_in(value, &new.accepted),
                report::values(self.old, &ty, &lost),
            );
            match new.scalar {
                Some(Scalar::Enum(id)) => {
                    let name = &self.new[id].name;
                    let message = format_args!("the closed enum `{}` lacks {lost}", name.text);
                    self.require(
                        is_accepted,
                        Site {
                            new: Some(name.span),
                            ..site
                        },
                        message,
                    )
                }
                _ => self.require(
                    is_accepted,
                    site,
                    format_args!("narrowed: it no longer takes {lost}"),
                ),
            };
        }
        match (old.scalar, new.scalar) {
            (Some(Scalar::Enum(a)), Some(Scalar::Enum(b))) => {
                if self.enums.settled.insert((a, b))
                    && !self.enums([&self.old[a], &self.new[b]], value)
                {
                    self.enums.settled.remove(&(a, b));
                }
            }
            (Some(Scalar::Bits(a)), Some(Scalar::Bits(b))) => {
                self.bits([&self.old[a], &self.new[b]], value)
            }
            (a, b) if a == b => {}
            _ => self.note(Impact::Callers, site, "has the same number in another type"),
        }
    }

    pub(super) fn same_order(&mut self, [old, new]: [Term; 2], matters: Term, site: Site) {
        let is_same = self.logic.terms.eq(old, new);
        let goal = self.logic.terms.implies(matters, is_same);
        let name = |is_big: i128| if is_big == 0 { "little" } else { "big" };
        self.require_with(goal, &[old, new], site, |orders| match *orders {
            [Some(old), Some(new)] => {
                format!("its byte order changed from {} to {}", name(old), name(new))
            }
            _ => "its byte order changed".into(),
        });
    }

    /// A variant may be renamed, but a name must not go to another number. Returns whether none did.
    fn enums(&mut self, [old, new]: [&'a Enum; 2], value: Term) -> bool {
        let mut keeps_numbers = true;
        self.note_type_name(&old.name, &new.name);
        let by_name: HashMap<&str, &Variant> = new
            .variants
            .iter()
            .map(|variant| (&*variant.name.text, variant))
            .collect();
        let by_value: HashMap<i128, &Variant> = new
            .variants
            .iter()
            .map(|variant| (variant.value, variant))
            .collect();
        for variant in &old.variants {
            let (name, span) = (&variant.name.text, variant.name.span);
            match (by_name.get(&**name), by_value.get(&variant.value)) {
                (Some(namesake), _) if namesake.value == variant.value => {}
                (Some(namesake), _) => {
                    keeps_numbers = false;
                    let is_unused = self.logic.terms.is_in(
                        value,
                        &only(variant.value)
                            .union(&only(namesake.value))
                            .complement(),
                    );
                    let (from, to) = (
                        report::number(variant.value),
                        report::number(namesake.value),
                    );
                    let message = format_args!("the variant `{name}` changed from {from} to {to}");
                    self.require(is_unused, Site::both(span, namesake.name.span), message);
                }
                (None, Some(heir)) => {
                    let message =
                        format_args!("the variant `{name}` is renamed to `{}`", heir.name.text);
                    self.note(Impact::Callers, Site::both(span, heir.name.span), message);
                }
                (None, None) if new.is_open => {
                    self.note(
                        Impact::Callers,
                        Site::both(span, new.name.span),
                        format_args!("the variant `{name}` lost its name"),
                    );
                }
                (None, None) => {}
            }
        }
        let (mut unseen_names, mut unseen_values) = (by_name, by_value);
        for variant in &old.variants {
            unseen_names.remove(&*variant.name.text);
            unseen_values.remove(&variant.value);
        }
        let is_added = |variant: &&Variant| {
            unseen_names.contains_key(&*variant.name.text)
                && unseen_values.contains_key(&variant.value)
        };
        for Variant { name, .. } in new.variants.iter().filter(is_added) {
            let (impact, effect) = if old.is_open {
                (Impact::Callers, ", so JSON has its name for its number")
            } else {
                (Impact::None, "")
            };
            self.note(
                impact,
                Site::new_only(name.span),
                format_args!("the variant `{}` is added{effect}", name.text),
            );
        }
        if old.is_open != new.is_open {
            let message = format_args!(
                "`{}` is now {}",
                new.name.text,
                if new.is_open { "open" } else { "closed" }
            );
            self.note(
                Impact::Callers,
                Site::both(old.name.span, new.name.span),
                message,
            );
        }
        keeps_numbers
    }

    fn bits(&mut self, [old, new]: [&'a Bits; 2], value: Term) {
        self.note_type_name(&old.name, &new.name);
        let place = |run: Run| {
            let sign = if run.is_signed { "signed " } else { "" };
            format!("{sign}bits {}..={}", run.shift, run.shift + run.width - 1)
        };
        for run in &old.runs {
            let (name, span) = (&run.name.text, run.name.span);
            let before = self.logic.terms.run(value, Run::of(run));
            let namesake = new.runs.iter().find(|other| other.name.text == *name);
            match (
                namesake,
                new.runs.iter().find(|other| Run::of(other) == Run::of(run)),
            ) {
                (Some(other), _) if Run::of(other) == Run::of(run) => {}
                (Some(other), _) => {
                    let message = format_args!(
                        "the run `{name}` moved from {} to {}",
                        place(Run::of(run)),
                        place(Run::of(other))
                    );
                    let after = self.logic.terms.run(value, Run::of(other));
                    let (is_same, site) = (
                        self.logic.terms.eq(before, after),
                        Site::both(span, other.name.span),
                    );
                    if self.logic.proves(is_same) {
                        self.note(Impact::Callers, site, message);
                    } else {
                        self.fail(site, message);
                    }
                }
                (None, Some(heir)) => {
                    let message =
                        format_args!("the run `{name}` is renamed to `{}`", heir.name.text);
                    self.note(Impact::Callers, Site::both(span, heir.name.span), message);
                }
                (None, None) => {
                    let (site, message) = (
                        Site::both(span, new.name.span),
                        format!("the run `{name}` is removed"),
                    );
                    let is_zero = self.logic.terms.not(before);
                    if self.require(is_zero, site, &message) {
                        self.note(Impact::Callers, site, message);
                    }
                }
            }
        }
        for run in &new.runs {
            if old
                .runs
                .iter()
                .all(|other| other.name.text != run.name.text && Run::of(other) != Run::of(run))
            {
                let message = format_args!(
                    "the run `{}` is added, which JSON had among the unnamed bits",
                    run.name.text
                );
                self.note(Impact::Callers, Site::new_only(run.name.span), message);
            }
        }
    }
}
