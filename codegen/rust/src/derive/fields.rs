//! Where a user's value keeps each field, and the conversions on the way in and out.

use bytespec_front::ir::{self, Field, Mark, MemberId, Role, Scalar, Type, VarId};
use proc_macro2::{Ident, Literal, TokenStream};
use quote::quote;

use super::{Conversion, FieldBinding, Record, Source, constant_names};
use crate::bits::{getters, run_bounds};
use crate::scope::{Mode, Scope, value_scalar};
use crate::tokens::{Block, int_type, number};

impl<'a> Scope<'a> {
    /// What the struct stands for in a user's type, if it is one's.
    pub(crate) fn record(&self) -> Option<&'a Record> {
        self.cx.binding?.records.get(&self.item.name.text)
    }

    pub(super) fn field_named(&self, name: &str) -> Option<(MemberId, &'a Field)> {
        self.item
            .fields()
            .find(|(_, field)| self.item[field.var].name.text == name)
    }

    /// The fields in Rust that hold one of the spec's, with it.
    pub(super) fn bound_fields(
        &self,
    ) -> impl Iterator<Item = (&'a FieldBinding, MemberId, &'a Field)> {
        let fields = self.record().into_iter().flat_map(|record| &record.fields);
        fields.filter_map(|bound| match &bound.source {
            Source::Field(name) => self.field_named(name).map(|(id, field)| (bound, id, field)),
            _ => None,
        })
    }

    /// Whether a field's bytes or text are borrowed from the input.
    pub(crate) fn is_borrowed(&self, var: VarId) -> bool {
        self.bound_fields()
            .any(|(bound, _, field)| field.var == var && bound.is_borrowed)
    }

    /// Gives the hidden parameters the values of the Rust constants that they stand for.
    pub(crate) fn bind_constants(&self, block: &mut Block) {
        let constants = self
            .cx
            .binding
            .into_iter()
            .flat_map(|binding| &binding.constants);
        for (index, value) in constants.enumerate() {
            let number = quote!(rt::ToNumber::to_number(&#value));
            for (name, part) in constant_names(index)
                .iter()
                .zip([quote!(above_zero), quote!(below_zero)])
            {
                if let Some(var) = self.item.vars.iter().position(|var| var.name.text == *name) {
                    block.offer(self.local(VarId(var)), quote!(rt::#part(#number)?));
                }
            }
        }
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
    pub(crate) fn prepare_fields(&self, block: &mut Block) {
        for (bound, member, field) in self.bound_fields() {
            if let Some(conversion) = &bound.conversion {
                let (place, name) = (self.field_place(bound), self.member_name(member));
                let value = self.converted(member, conversion, quote!(&#place), true);
                let local = self.stored(field.var);
                block.push(quote!(let #local = w.field(#name, |_| #value)?;));
            }
        }
        for (_, field) in self.item.fields().filter(|_| self.record().is_some()) {
            block.push(self.pack(field).unwrap_or_default());
        }
    }

    fn pack(&self, field: &Field) -> Option<TokenStream> {
        let Type::Number(ir::Number {
            value: scalar @ Scalar::Bits(id),
            encoding: ir::NumberEncoding::Fixed,
        }) = field.ty
        else {
            return None;
        };
        let (group, item) = (&self.item[field.var].name.text, &self.cx.spec[id]);
        let runs = self
            .record()?
            .fields
            .iter()
            .filter_map(|bound| match &bound.source {
                Source::Bits(own, name) if own == group => {
                    let run = item.runs.iter().find(|run| run.name.text == *name)?;
                    let (place, bounds, shift) =
                        (self.field_place(bound), run_bounds(run), number(run.shift));
                    let (min, max) = (number(bounds.min), number(bounds.max));
                    let value = quote!(rt::ToNumber::checked_number(&#place)?);
                    Some(quote!(w.field(#name, |_| rt::pack(#value, #min, #max))? << #shift))
                }
                _ => None,
            });
        let (local, ty, raw) = (
            self.stored(field.var),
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
        let Conversion { stored, held, .. } = conversion;
        let (item, target) = (self.temp("value"), if is_writing { stored } else { held });
        let expected = format!("a value that converts to `{target}`").replace(" :: ", "::");
        let function = if is_writing {
            &conversion.encode
        } else {
            &conversion.decode
        };
        let mut result = match function {
            Some(function) => quote!(rt::converted::<#target>(#function(#item), #expected)),
            None if is_writing => {
                quote!(rt::convert::<#held, #stored>(<#held as rt::Clone>::clone(#item), #expected))
            }
            None => quote!(rt::convert::<#stored, #held>(#item, #expected)),
        };
        for _ in 0..conversion.depth {
            result = quote!(rt::convert_each(#item, |#item| #result));
        }
        match self.item.is_optional(member) {
            true => quote!(match #value { Some(#item) => #result.map(Some), None => Ok(None) }),
            false => quote!({ let #item = #value; #result }),
        }
    }

    /// What a derived field has, in a function that did not read it.
    fn written_value(&self, member: MemberId, field: &Field) -> TokenStream {
        let constant = match (&field.role, value_scalar(&field.ty)) {
            (Role::Constant(value), Some(scalar)) => self.cx.literal(scalar, *value),
            (Role::Magic(bytes), _) => {
                let bytes = Literal::byte_string(bytes);
                quote!(*#bytes)
            }
            _ => {
                let local = self.local(field.var);
                return quote!(#local);
            }
        };
        self.or_absent(self.condition(member), field, constant)
    }

    /// Compares the derived fields that the user's struct keeps with what was written for them.
    pub(crate) fn verify_kept(&self, block: &mut Block) {
        for (_, member, field) in self.bound_fields() {
            if !matches!(field.role, Role::Stored) {
                let (written, kept) = (self.written_value(member, field), self.stored(field.var));
                let (name, start) = (self.member_name(member), self.mark(Mark::Before(member)));
                block.push(quote!(w.kept(#written, #kept).in_field(#name, #start)?;));
            }
        }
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
        let (member, field) = self.field_named(name)?;
        let (local, start) = (self.local(field.var), self.mark(Mark::Before(member)));
        let (value, start) = match self.mode {
            Mode::Random => (self.written_value(member, field), quote!(0)),
            _ => (quote!(#local), quote!(#start)),
        };
        let result = match (&field.ty, run, &bound.conversion) {
            (
                Type::Number(ir::Number {
                    value: Scalar::Bits(id),
                    encoding: ir::NumberEncoding::Fixed,
                }),
                Some(run),
                _,
            ) => {
                let item = &self.cx.spec[*id];
                let getter =
                    &getters(item)[item.runs.iter().position(|own| own.name.text == *run)?];
                quote!(rt::FromNumber::from_number(i128::from(#value.#getter())))
            }
            (_, _, Some(conversion)) => self.converted(member, conversion, value, false),
            _ => return Some(value),
        };
        let name = run.unwrap_or(name);
        Some(quote!(rt::InField::in_field(#result, #name, #start)?))
    }
}
