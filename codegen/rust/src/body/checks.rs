//! Checks and checksums.

use bytespec_front::ir::Crc;
use bytespec_front::program::{Check, Covered, Local, Part, Place, Sum, TermKind};
use proc_macro2::{Literal, TokenStream};
use quote::{format_ident, quote};

use crate::code::{Code, Outcome};
use crate::scope::{Mode, Scope};
use crate::tokens::{hex, number};
use crate::types::variant_name;

impl Scope<'_> {
    /// A check, as a `Result`.
    pub(crate) fn check(&self, check: &Check) -> Code {
        let call = match check {
            Check::Holds {
                test,
                expected,
                found,
                is_unsupported,
            } => {
                let (test, function) = (
                    self.term(test).tokens,
                    if *is_unsupported {
                        quote!(support)
                    } else {
                        quote!(require)
                    },
                );
                let found = found.as_ref().map_or(quote!("otherwise"), |found| {
                    self.number(found).typed().tokens
                });
                quote!(rt::#function(#test, #expected, #found))
            }
            Check::Same {
                noun,
                expected,
                found,
            } => {
                let (expected, found) = self.number(expected).unify(self.number(found));
                let (expected, found) = (expected.tokens, found.tokens);
                noun.map_or(
                    quote!(rt::same(#expected, #found)),
                    |noun| quote!(rt::agrees(#noun, #expected, #found)),
                )
            }
            Check::When(test, check) => {
                let (test, check) = (self.term(test).tokens, self.check(check));
                return Outcome::Block(quote!(if #test { #check } else { Ok(()) })).into();
            }
            Check::Magic(magic, found) => {
                let (magic, found) = (Literal::byte_string(magic), self.term(found).atom());
                quote!(rt::magic(#magic, &#found[..]))
            }
            Check::Presence(var, holds) => {
                let (holds, value) = (self.term(holds).tokens, self.local(Local::Var(*var)));
                quote!(rt::presence(#holds, #value.is_some()))
            }
            Check::Arm(value, branch) => {
                let (TermKind::Local(Local::Var(field)), Some(tag)) = (&value.kind, &branch.tag)
                else {
                    return Code::default();
                };
                let (ty, value) = (
                    self.in_field(*field).field_item(""),
                    self.term(value).tokens,
                );
                let unread = branch
                    .unread()
                    .map(|index| variant_name(&branch.arms[index]));
                return self.select(tag, branch, |arm| {
                    let other = unread.as_ref().filter(|_| !arm.is_unread);
                    let or_unread = other.map(|variant| quote!(| #ty::#variant { .. }));
                    let (name, variant) = (&arm.name.text, variant_name(arm));
                    Outcome::Call(
                        quote!(rt::selects(matches!(#value, #ty::#variant { .. } #or_unread), #name)),
                    )
                    .into()
                });
            }
        };
        if check.can_fail() {
            Outcome::Block(call)
        } else {
            Outcome::Call(call)
        }
        .into()
    }

    /// A check, with this name and place on its error.
    pub(super) fn checked_at(&self, name: &str, check: &Check, place: Place) -> Code {
        match place {
            Place::Cursor => self.named(name, self.check(check)),
            _ => self.failing_at(name, place, self.check(check)),
        }
    }

    fn failing_at(&self, name: &str, place: Place, code: Code) -> Code {
        let (place, result) = (self.place(place), code.result());
        let result = if matches!(code.outcome, Outcome::Call(_)) {
            result
        } else {
            quote!(rt::attempt(|| #result))
        };
        code.call(quote!(#result.in_field(#name, #place)))
    }

    pub(super) fn sum(&self, name: &str, sum: &Sum) -> Code {
        let (size, order) = (number(sum.size), self.order(sum.order));
        let plain = match sum.algorithm.crc {
            Some(Crc {
                width,
                poly,
                init,
                reflect_in,
                reflect_out,
                xor_out,
            }) => {
                let (width, [poly, init, xor_out]) = (
                    number(width),
                    [poly, init, xor_out].map(|bits| hex(bits.into())),
                );
                quote!(rt::Checksum::crc(rt::crc!(#width, #poly, #init, #reflect_in, #reflect_out, #xor_out), #size, #order.order()))
            }
            None if sum.algorithm.is_extern => {
                let path = self.cx.extern_path(sum.algorithm.runtime);
                quote!(rt::Checksum::custom(rt::custom::sum::<#path>, #size, #order.order()))
            }
            None => {
                let algorithm = format_ident!("{}", sum.algorithm.runtime);
                quote!(rt::Checksum::new(rt::Algorithm::#algorithm, #size, #order.order()))
            }
        };
        let seed = sum.seed.iter().map(|seed| self.size(seed));
        let digits = sum.digits.iter().map(super::codings::digits_code);
        let optional = sum.is_optional.then(|| quote!(.optional()));
        let adjustment = match (sum.is_negated, sum.addend, number(sum.addend)) {
            (true, _, addend) => quote!(.taken_from(#addend)),
            (false, 0, _) => quote!(),
            (false, _, addend) => quote!(.added_to(#addend)),
        };
        let advisory = (sum.is_advisory && sum.stored.is_some()).then(|| quote!(.advisory()));
        let (local, mut code) = (self.temp("sum"), Code::default());
        let can_fail = sum.seed.iter().any(|seed| seed.can_fail);
        code.add(
            quote!(let #local = #plain #(.seeded(#seed))* #adjustment #optional #advisory #(.in_digits(#digits))*;),
            can_fail,
        );
        if !sum.parts.is_empty() {
            let (list, parts) = (
                self.temp("parts"),
                sum.parts.iter().map(|part| self.part(part)),
            );
            let can_fail = sum.parts.iter().any(
                |part| matches!(part, Part::Bytes(term) | Part::Number(term, _) if term.can_fail),
            );
            code.add(quote!(let #list = [#(#parts),*];), can_fail);
        }
        let Some(stored) = &sum.stored else {
            return match code.can_fail_early {
                true => self.named(name, code.then(self.fill_in_sum(sum))),
                false => code.then(self.named(name, self.fill_in_sum(sum))),
            };
        };
        let stored = match self.term(stored).atom() {
            bytes if sum.algorithm.is_digest => quote!(&#bytes[..]),
            _ => self.size(stored),
        };
        self.failing_at(name, sum.at, code.ending(self.compare_sum(sum, &stored)))
    }

    fn part(&self, part: &Part) -> TokenStream {
        match part {
            &Part::Range(from, to) => {
                let range = self.range(&(from, to));
                quote!(rt::Part::Range(#range))
            }
            Part::Between(from, to) => {
                let (from, to) = (self.term(from).atom(), self.term(to).atom());
                quote!(rt::Part::Range(#from as usize..#to as usize))
            }
            Part::Bytes(bytes) => {
                let bytes = self.term(bytes).atom();
                quote!(rt::Part::Bytes(&#bytes[..]))
            }
            Part::Number(value, size) => {
                let (value, size) = (self.size(value), number(*size));
                quote!(rt::Part::Number(#value, #size))
            }
        }
    }

    fn range(&self, (from, to): &(Place, Place)) -> TokenStream {
        let (from, to) = (self.place(*from), self.place(*to));
        quote!(#from..#to)
    }

    fn compare_sum(&self, sum: &Sum, stored: &TokenStream) -> Outcome {
        let (local, at) = (self.temp("sum"), self.place(sum.at));
        Outcome::Call(match &sum.covered {
            Covered::Range(from, to, holes) => {
                let (range, holes) = (
                    self.range(&(*from, *to)),
                    holes.iter().map(|hole| self.range(hole)),
                );
                match self.temp("parts") {
                    _ if sum.parts.is_empty() => {
                        quote!(r.check_sum(#local, #range, &[#(#holes),*], #stored))
                    }
                    parts => quote!(r.check_parts(#local, &#parts, &[#(#holes),*], #stored)),
                }
            }
            Covered::Entry(member) => {
                let range = self.name(Local::Entry(*member));
                quote!(r.check_sum(#local, #range.0..#range.1, &[], #stored))
            }
            Covered::File => quote!(r.check_file_sum(#local, #at, #stored)),
            Covered::Plain(term) => {
                let data = self.term(term).atom();
                let call = match self.mode {
                    Mode::Owned => quote!(r.check_plain_sum(#local, &#data.plain, #stored)),
                    _ if term.can_fail => {
                        quote!(if r.is_validating() { r.check_inflated_sum(#local, #data, #stored) } else { Ok(()) })
                    }
                    _ => quote!(r.check_inflated_sum(#local, #data, #stored)),
                };
                return if term.can_fail {
                    Outcome::Block(call)
                } else {
                    Outcome::Call(call)
                };
            }
        })
    }

    fn fill_in_sum(&self, sum: &Sum) -> Code {
        let (local, at, mut code) = (self.temp("sum"), self.place(sum.at), Code::default());
        let statement = match &sum.covered {
            Covered::Range(from, to, holes) => {
                let (range, holes) = (
                    self.range(&(*from, *to)),
                    holes.iter().map(|hole| self.range(hole)),
                );
                match self.temp("parts") {
                    _ if sum.parts.is_empty() => {
                        quote!(w.patch_sum(#at, #local, #range, &[#(#holes),*]);)
                    }
                    parts => quote!(w.patch_parts(#at, #local, &#parts, &[#(#holes),*]);),
                }
            }
            Covered::Entry(member) => {
                let entry = self.name(Local::Entry(*member));
                quote!(w.patch_sum_of(#at, #local, #entry.bytes());)
            }
            Covered::Plain(term) => {
                let data = code.hoist(self.temp("data"), self.term(term).atom(), term.can_fail);
                quote!(w.patch_sum_of(#at, #local, &#data.plain);)
            }
            Covered::File => return code.call(quote!(w.patch_file_sum(#at, #local))),
        };
        code.add(statement, false);
        code
    }
}
