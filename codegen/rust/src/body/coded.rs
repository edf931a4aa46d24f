//! Values in decoded bytes.

use bytespec_front::ir::{Int, ValueType, VarId};
use bytespec_front::program::{Coder, Op, Term};
use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use crate::code::Code;
use crate::operand::Operand;
use crate::scope::{Mode, Scope};
use crate::tokens::with_lifetime;
use crate::types::is_number;

impl Scope<'_> {
    /// The `rt::via::Via` of a codec and its arguments.
    pub(super) fn coder(&self, code: &mut Code, coder: &Coder) -> TokenStream {
        let (name, path) = (
            format_ident!("{}", coder.codec.name.to_uppercase()),
            self.cx.extern_path(coder.codec.runtime),
        );
        let is_terminated = coder.codec.reach != bytespec_front::ir::Reach::Region;
        let bare = match coder.codec.external {
            Some(bytespec_front::ir::ExternKind::Type) => quote!(rt::custom::text::<#path>()),
            Some(_) => quote!(rt::custom::codec::<#path, #is_terminated>()),
            None => quote!(rt::via::#name),
        };
        let args = coder
            .args
            .iter()
            .map(|arg| match (self.term(arg), &arg.ty) {
                (bytes, ValueType::Bytes) => {
                    let bytes = bytes.atom();
                    quote!(.bytes(&#bytes[..]))
                }
                (number, _) => {
                    let byte = number
                        .to(Int {
                            bytes: 1,
                            is_signed: false,
                        })
                        .tokens;
                    quote!(.byte(#byte))
                }
            });
        let can_fail = coder.args.iter().any(|arg| arg.can_fail);
        code.hoist(self.temp("codec"), quote!(#bare #(#args)*), can_fail)
    }

    /// A number that a view finds by decoding some bytes again.
    pub(super) fn decoded(&self, coded: &Term, id: usize, then: &Term) -> Operand {
        // What is read belongs to no field.
        let inner = self.in_field(VarId(usize::MAX));
        let read = with_lifetime(inner.read(&self.cx.program.decoded(id)).value(), "_");
        let (coded, peeked, then) = (
            self.term(coded).atom(),
            self.temp("peeked"),
            inner.term(then).typed(),
        );
        let value = &then.tokens;
        let call = quote!(#coded.look(r, |r| { let #peeked = #read; Ok(#value) })?);
        Operand::new(call, then.repr, then.bounds)
    }

    pub(super) fn read_coded(&self, code: &mut Code, coder: &Coder, inner: &Op) -> TokenStream {
        if coder.codec.is_extern_type() {
            let path = self.cx.extern_path(coder.codec.runtime);
            return match self.mode {
                Mode::View => quote!(rt::custom::view::<#path>(r)),
                _ => quote!(rt::custom::read::<#path>(r)),
            };
        }
        let (via, read) = (self.coder(code, coder), self.read(inner));
        if let Some(read) = self.with_owners(inner, &read) {
            return quote!(r.via(#via, |r| #read));
        }
        if self.mode != Mode::View || is_number(inner) {
            return quote!(r.via(#via, |r| #read));
        }
        // Decoded bytes do not have the input's lifetime.
        let (fills_region, read) = (coder.fills_region, with_lifetime(read.value(), "_"));
        quote!(r.coded(#via, #fills_region, |r| { #read; Ok(()) }))
    }
}
