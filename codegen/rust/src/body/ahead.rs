//! Terms that compare strings or look ahead, and delimiters.

use bytespec_front::ir::{Delimiter, Encoding, Int, Order, PeekId, ValueType, VarId};
use bytespec_front::program::{Local, Term, TermKind};
use proc_macro2::{Literal, TokenStream};
use quote::{ToTokens, format_ident, quote};

use crate::operand::{Operand, Repr};
use crate::scope::{Mode, Scope};
use crate::types::{as_branch, variant_name};

/// A string of the spec, as a `&str` if it is text.
pub(super) fn string(bytes: &[u8], is_text: bool) -> TokenStream {
    match is_text {
        true => String::from_utf8_lossy(bytes).to_token_stream(),
        false => Literal::byte_string(bytes).into_token_stream(),
    }
}

impl Scope<'_> {
    pub(super) fn which(&self, value: &Term, strings: &[Vec<u8>]) -> TokenStream {
        let (atom, is_text) = (self.term(value).atom(), value.ty == ValueType::Text);
        let strings = strings.iter().map(|bytes| string(bytes, is_text));
        match is_text {
            true => quote!(rt::which_text(&#atom, &[#(#strings),*])),
            false => quote!(rt::which(&#atom[..], &[#(#strings),*])),
        }
    }

    /// Constants in one Rust type, and that type.
    fn constants(&self, whole: &Term, constants: &[Term]) -> (Vec<TokenStream>, Repr) {
        let int = Int::working(whole.bounds);
        let one = |constant: &Term| match (self.term(constant), &whole.ty) {
            (value, ValueType::Int) => value.typed_as(int).tokens,
            (Operand { tokens, .. }, ValueType::Bytes) => quote!(&#tokens[..]),
            (value, _) => value.tokens,
        };
        let repr = match whole.ty {
            ValueType::Int => Repr::Int(int),
            _ => Repr::Other,
        };
        (constants.iter().map(one).collect(), repr)
    }

    pub(super) fn pick(&self, whole: &Term, constants: &[Term]) -> Operand {
        let (values, repr) = self.constants(whole, constants);
        Operand::new(quote!(rng.pick(&[#(#values),*])), repr, whole.bounds)
    }

    pub(super) fn by_arm(&self, whole: &Term, value: &Term, constants: &[Term]) -> Operand {
        let (values, repr) = self.constants(whole, constants);
        let owner = match value.kind {
            TermKind::Local(Local::Var(var)) | TermKind::Required(var) => self.in_field(var),
            TermKind::Field { id, var, .. } => Scope::new(self.cx, id, self.mode).in_field(var),
            _ => self.in_field(self.field),
        };
        let ty = owner.field_item(if self.mode == Mode::View { "View" } else { "" });
        let branch = owner.slot(owner.field).and_then(|slot| as_branch(&slot.op));
        let variants = branch.into_iter().flat_map(|branch| &branch.arms);
        let (variants, value) = (variants.map(variant_name), self.term(value).atom());
        let tokens = quote!(match &#value { #(#ty::#variants { .. } => #values,)* });
        Operand::new(tokens, repr, whole.bounds).compound()
    }

    pub(super) fn peek(&self, id: PeekId, look: Option<Local>, then: &Term) -> Operand {
        // What is read belongs to no field.
        let inner = self
            .in_field(VarId(usize::MAX))
            .in_mode(if self.mode == Mode::View {
                Mode::View
            } else {
                Mode::Owned
            });
        let op = self.cx.program.peek(self.id, id, self.mode == Mode::View);
        let (peeked, read, then) = (
            self.temp("peeked"),
            inner.read(&op),
            inner.term(then).typed(),
        );
        let value = &then.tokens;
        let read = if peeked == value.to_string() {
            quote!(|r| #read)
        } else {
            let read = read.value();
            quote!(|r| { let #peeked = #read; Ok(#value) })
        };
        let call = match look.map(|look| self.local(look)) {
            Some(look) => quote!(w.ahead(#look, #read)?),
            None => quote!(r.ahead(#read)?),
        };
        Operand::new(call, then.repr, then.bounds)
    }

    /// An `rt::Encoding`.
    pub(super) fn text_encoding(&self, encoding: Encoding, order: Order) -> TokenStream {
        match (encoding, self.order(order)) {
            (Encoding::Utf16, order) => quote!(rt::Encoding::Utf16(#order.order())),
            (Encoding::Legacy(charset), _) => {
                let name = format_ident!("{}", charset.name.to_uppercase());
                quote!(rt::charset!(#name))
            }
            (other, _) => {
                let name = format_ident!("{}", format!("{other:?}"));
                quote!(rt::Encoding::#name)
            }
        }
    }

    /// A reference to an `rt::Delimiter`.
    pub(super) fn delimiter(
        &self,
        delimiter: &Delimiter,
        text: Option<(Encoding, Order)>,
    ) -> TokenStream {
        let choices = delimiter.choices.iter().map(|choice| {
            match (string(choice.start(), false), string(choice.end(), false)) {
                (only, _) if choice.start() == choice.end() => quote!(rt::exactly(#only)),
                (first, last) => quote!(rt::between(#first, #last)),
            }
        });
        let ending = format_ident!("{}", format!("{:?}", delimiter.ending));
        let or_end = delimiter.may_be_missing.then(|| quote!(.or_end()));
        let text = text
            .map(|(encoding, order)| self.text_encoding(encoding, order))
            .into_iter();
        quote!(&rt::Delimiter::new(rt::Ending::#ending, &[#(#choices),*]) #or_end #(.in_text(#text))*)
    }
}
