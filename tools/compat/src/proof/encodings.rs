//! Numbers that are more than the plain bytes of their value. Each is only ever the same as its like.

use bytespec_front::ir::{Field, Number, NumberEncoding, Spec, Type};

use super::side::Side;
use super::types::Slot;
use super::{Prover, Site};
use crate::logic::{TRUE, Term};

impl<'a> Prover<'a> {
    /// Requires two numbers to be stored alike, and says whether they can be.
    pub(super) fn encodings(
        &mut self,
        [old, new]: [&mut Side<'a>; 2],
        numbers: [&'a Number; 2],
        slot: Slot,
    ) -> bool {
        use NumberEncoding as E;
        let [old_repr, new_repr] = [
            old.spec.scalar_repr(numbers[0].value),
            new.spec.scalar_repr(numbers[1].value),
        ];
        let is_alike = old_repr == new_repr
            && match numbers.map(|number| &number.encoding) {
                [E::Fixed, E::Fixed]
                | [E::Leftover, E::Leftover]
                | [E::Golomb { .. }, E::Golomb { .. }] => true,
                [E::Code(a), E::Code(b)] => a == b,
                [E::Bits { width: a, .. }, E::Bits { width: b, .. }] => a == b,
                [E::Width(a), E::Width(b)]
                | [E::BitWidth { width: a, .. }, E::BitWidth { width: b, .. }] => {
                    self.same([old, new], [a, b], slot.site, "its width");
                    true
                }
                [E::Joined(a), E::Joined(b)] => {
                    self.same([old, new], [a, b], slot.site, "what it joins");
                    true
                }
                [E::Shifted(a), E::Shifted(b)] => return self.encodings([old, new], [a, b], slot),
                [E::Mapped(a, old_inner), E::Mapped(b, inner)] if a.name == b.name => {
                    return self.encodings([old, new], [old_inner, inner], slot);
                }
                // A reader takes the first form that passes, so those after the old ones change nothing.
                [E::Forms(a), E::Forms(b)] => b.forms.starts_with(&a.forms),
                [E::Digits(a), E::Digits(b)] if a.numeral.is_bytes() => a.numeral == b.numeral,
                // A reader takes any number of zeros, and letters of either case.
                [E::Digits(a), E::Digits(b)] => {
                    (a.numeral.radix, a.filler) == (b.numeral.radix, b.filler)
                }
                _ => false,
            };
        if !is_alike {
            self.fail(slot.site, "its type changed");
        }
        is_alike
    }

    /// Requires the bits of two fields to come in the same order, if that has a say in either.
    pub(super) fn bit_orders(&mut self, orders: [Term; 2], fields: [&Field; 2], site: Site) {
        if fields.iter().any(|field| has_bit_order(field)) {
            self.require_equal(orders, site, |_| "the order of its bits changed".into());
        }
    }
}

/// The byte orders that matter to a number: both of the slot's, or neither.
pub(super) fn byte_orders(spec: &Spec, number: &Number, slot: Slot) -> [Term; 2] {
    if spec.has_byte_order(number) {
        slot.is_big
    } else {
        [TRUE; 2]
    }
}

fn has_bit_order(field: &Field) -> bool {
    let mut found = false;
    field.ty.walk(&mut |ty: &Type| {
        found |= ty
            .as_number()
            .is_some_and(|number| number.has_bit_order() || field.first_bit != Some(0));
    });
    found
}
