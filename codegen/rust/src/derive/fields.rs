//! Where a user's value keeps each field, and the conversions on the way in and out.

use bytespec_front::ir::{MemberId, Role, Scalar, VarId};
use bytespec_front::program::{Local, Op, Slot, Term};
use proc_macro2::{Ident, Literal, TokenStream};
use quote::{quote, quote_spanned};

use crate::binding::{Conversion, FieldBinding, Record, Source};
use crate::code::Outcome;
use crate::context::run_names;
use crate::scope::{Mode, Scope};
use crate::tokens::{int_type, number};

impl<'a> Scope<'a> {
    fn slot_named(&self, name: &str) -> Option<&Slot> {
        self.slots().iter().find(|slot| self.text(slot.var) == name)
    }

    /// The fields in Rust that hold one of the spec's, with it.
    pub(crate) fn bound_fields(&self) -> impl Iterator<Item = (&'a FieldBinding, &Slot)> {
        let fields = self.record().into_iter().flat_map(|record| &record.fields);
        fields.filter_map(|bound| match &bound.source {
            Source::Field(name) => Some((bound, self.slot_named(name)?)),
            Source::Bits(..) | Source::Order | Source::Nothing => None,
        })
    }

    /// Whether the current field's bytes or text are borrowed from the input.
    pub(crate) fn is_borrowed(&self) -> bool {
        self.bound_fields()
            .any(|(bound, slot)| slot.var == self.field && bound.is_borrowed)
            || (self.cx.config.borrowed && self.mode != Mode::View)
    }

    /// The locals that it takes to make the user's value, or to check it, beyond those of an owned value.
    pub(crate) fn record_locals(&self) -> Vec<Local> {
        let (program, is_writing, mut locals) =
            (&self.cx.program, self.mode == Mode::Write, Vec::new());
        for bound in self.record().into_iter().flat_map(|record| &record.fields) {
            let (Source::Field(name) | Source::Bits(name, _)) = &bound.source else {
                continue;
            };
            let Some(slot) = self
                .slot_named(name)
                .filter(|slot| !(is_writing && slot.is_owned))
            else {
                continue;
            };
            match self.constant_of(slot).filter(|_| self.mode != Mode::Owned) {
                Some(_) => locals.extend(
                    program
                        .written_if(self.id, slot.member)
                        .iter()
                        .flat_map(Term::locals),
                ),
                None => locals.push(Local::Var(slot.var)),
            }
            let can_fail = is_writing
                || bound.conversion.is_some()
                || matches!(bound.source, Source::Bits(..));
            if can_fail && self.mode != Mode::Draw {
                locals.extend(program.start_of(self.id, slot.member, is_writing).local());
            }
        }
        locals
    }

    /// The local by which a writer borrows a variant's field, or an element.
    pub(super) fn reference(&self, bound: &FieldBinding) -> Ident {
        self.temp(&format!("field_{}", bound.member).replace("r#", ""))
    }

    /// A field of the value that is being written.
    fn field_place(&self, bound: &FieldBinding) -> TokenStream {
        let (member, reference) = (&bound.member, self.reference(bound));
        match self.record() {
            Some(Record {
                path: Some(_),
                is_variant: false,
                ..
            }) => quote!(self.#member),
            _ => quote!((*#reference)),
        }
    }

    /// What the value that is being written has for one of the spec's fields.
    pub(crate) fn stored(&self, var: VarId) -> TokenStream {
        let Some(record) = self.record() else {
            let name = self.cx.field_name(self.id, var);
            return quote!(self.#name);
        };
        let name = &self.item[var].name.text;
        let place = record.fields.iter().find_map(|bound| match &bound.source {
            Source::Field(own) if own == name && bound.conversion.is_none() => {
                Some(self.field_place(bound))
            }
            _ if bound.flag.as_ref() == Some(name) => {
                let place = self.field_place(bound);
                Some(quote!(#place.is_some()))
            }
            _ => None,
        });
        let prepared = self.temp(&format!("{name}_stored"));
        place.unwrap_or(quote!(#prepared))
    }

    /// The byte order that the value that is being written keeps.
    pub(crate) fn stored_order(&self) -> TokenStream {
        let mut fields = self.record().into_iter().flat_map(|record| &record.fields);
        let bound = fields.find(|bound| matches!(bound.source, Source::Order));
        bound.map_or(quote!(self.endian), |bound| self.field_place(bound))
    }

    /// Converts the user's fields, and packs bit fields, before anything is written.
    pub(crate) fn prepare_fields(&self) -> Option<TokenStream> {
        self.record().filter(|_| self.mode == Mode::Write)?;
        let conversions = self.bound_fields().filter_map(|(bound, slot)| {
            let (place, name, local) = (
                self.field_place(bound),
                self.text(slot.var),
                self.stored(slot.var),
            );
            let value = self.converted(
                slot.member,
                bound.conversion.as_ref()?,
                quote!(&#place),
                true,
            );
            Some(quote!(let #local = w.field(#name, |_| #value)?;))
        });
        Some(
            conversions
                .chain(self.slots().iter().filter_map(|slot| self.pack(slot)))
                .collect(),
        )
    }

    fn pack(&self, slot: &Slot) -> Option<TokenStream> {
        let scalar @ Scalar::Bits(id) = scalar_of(slot)? else {
            return None;
        };
        let (group, item) = (self.text(slot.var), &self.cx.spec[id]);
        let runs = self
            .record()?
            .fields
            .iter()
            .filter_map(|bound| match &bound.source {
                Source::Bits(own, name) if own == group => {
                    let run = item.runs.iter().find(|run| run.name.text == *name)?;
                    let (place, shift) = (self.field_place(bound), number(run.shift));
                    let (min, max) = (number(run.bounds().min), number(run.bounds().max));
                    let value = quote!(rt::ToNumber::checked_number(&#place)?);
                    Some(quote!(w.field(#name, |_| rt::pack(#value, #min, #max))? << #shift))
                }
                _ => None,
            });
        let (local, ty, raw) = (
            self.stored(slot.var),
            self.cx.scalar_type(scalar),
            int_type(item.repr),
        );
        Some(quote!(let #local = #ty((#(#runs)|*) as #raw);))
    }

    /// The `Result` of a conversion. A writer's `value` is a reference.
    fn converted(
        &self,
        member: MemberId,
        conversion: &Conversion,
        value: TokenStream,
        is_writing: bool,
    ) -> TokenStream {
        let Conversion {
            stored, held, span, ..
        } = conversion;
        let (item, target) = (self.temp("value"), if is_writing { stored } else { held });
        let expected = format!("a value that converts to `{target}`").replace(" :: ", "::");
        let function = if is_writing {
            &conversion.encode
        } else {
            &conversion.decode
        };
        let mut result = match function {
            Some(function) => {
                let (source, call) = (
                    if is_writing {
                        quote!(&#held)
                    } else {
                        stored.clone()
                    },
                    self.temp("result"),
                );
                quote_spanned!(*span=> { let #call = rt::call::<#source, _>(#function, #item); rt::Outcome::<#target, _>::settle(#call, #expected) })
            }
            None if is_writing => {
                quote_spanned!(*span=> rt::convert::<#held, #stored>(<#held as rt::Clone>::clone(#item), #expected))
            }
            None => quote_spanned!(*span=> rt::convert::<#stored, #held>(#item, #expected)),
        };
        for _ in 0..conversion.depth {
            result = quote!(rt::convert_each(#item, |#item| #result));
        }
        match self.item.is_optional(member) {
            true => {
                quote!(match #value { Some(#item) => rt::Result::map(#result, Some), None => Ok(None) })
            }
            false => quote!({ let #item = #value; #result }),
        }
    }

    /// The value of a constant or a magic.
    fn constant_of(&self, slot: &Slot) -> Option<TokenStream> {
        match &self.item.field_of(slot.var)?.role {
            Role::Constant(value) => Some(self.cx.literal(scalar_of(slot)?, *value)),
            Role::Magic(bytes) => Some(Literal::byte_string(bytes)).map(|bytes| quote!(*#bytes)),
            Role::Stored
            | Role::Computed(_)
            | Role::Checksum(_)
            | Role::Measured(_)
            | Role::Implied(_)
            | Role::Collected(_) => None,
        }
    }

    /// What a derived field has, in a function that did not read it.
    fn written_value(&self, slot: &Slot) -> TokenStream {
        let (local, default) = (
            self.var(slot.var),
            slot.default
                .map(|value| Term::constant(value, self.item[slot.var].ty.clone())),
        );
        match (
            self.constant_of(slot),
            self.cx.program.written_if(self.id, slot.member),
        ) {
            (Some(value), Some(test)) => {
                self.or_absent(self.text(slot.var), &test, default.as_ref(), |_| {
                    Outcome::Value(value).into()
                })
            }
            (value, _) => value.unwrap_or(quote!(#local)),
        }
    }

    /// Compares the derived fields that the user's struct keeps with what was written for them.
    pub(crate) fn verify_kept(&self) -> TokenStream {
        let verify = |(_, slot): (_, &Slot)| {
            let (written, kept, name) = (
                self.written_value(slot),
                self.stored(slot.var),
                self.text(slot.var),
            );
            let start = self.place(self.cx.program.start_of(self.id, slot.member, true));
            quote!(w.kept(#written, #kept).in_field(#name, #start)?;)
        };
        self.bound_fields()
            .filter(|(_, slot)| !slot.is_owned)
            .map(verify)
            .collect()
    }

    /// The user's value, in a function that has each of the spec's fields in a local.
    pub(crate) fn record_literal(&self, record: &Record) -> TokenStream {
        let values = record
            .fields
            .iter()
            .map(|bound| self.held_value(bound).unwrap_or_default());
        let members = record.fields.iter().map(|bound| &bound.member);
        match &record.path {
            Some(path) => quote!(#path { #(#members: #values),* }),
            None => values.collect(),
        }
    }

    fn held_value(&self, bound: &FieldBinding) -> Option<TokenStream> {
        let (name, run) = match &bound.source {
            Source::Order => return Some(quote!(order)),
            Source::Nothing => return Some(quote!(rt::Default::default())),
            Source::Field(name) => (name, None),
            Source::Bits(group, run) => (group, Some(run)),
        };
        let slot = self.slot_named(name)?;
        let (value, start) = match self.mode {
            Mode::Draw => (self.written_value(slot), quote!(0)),
            _ => (
                self.local(Local::Var(slot.var)),
                self.place(self.cx.program.start_of(self.id, slot.member, false)),
            ),
        };
        let result = match (scalar_of(slot), run, &bound.conversion) {
            (Some(Scalar::Bits(id)), Some(run), _) => {
                let item = &self.cx.spec[id];
                let getter =
                    &run_names(item).0[item.runs.iter().position(|own| own.name.text == *run)?];
                quote!(rt::FromNumber::from_number(i128::from(#value.#getter())))
            }
            (_, _, Some(conversion)) => self.converted(slot.member, conversion, value, false),
            _ => return Some(value),
        };
        let name = run.unwrap_or(name);
        Some(quote!(rt::InField::in_field(#result, #name, #start)?))
    }
}

fn scalar_of(slot: &Slot) -> Option<Scalar> {
    match slot.op.content() {
        Op::Number(number) if slot.op.all().iter().all(|op| op.target().is_none()) => {
            Some(number.value)
        }
        _ => None,
    }
}
