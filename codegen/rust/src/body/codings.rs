//! The runtime's codes for numbers that are more than the plain bytes of their value.

use bytespec_front::ir::{Digits, Forms, Part, Scalar};
use bytespec_front::program::{Coding, Number, Op};
use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

use crate::code::Code;
use crate::context::Context;
use crate::names::snake;
use crate::scope::Scope;
use crate::tokens::{hex, int_type, number};

fn sign(is_signed: bool) -> TokenStream {
    if is_signed {
        quote!(signed)
    } else {
        quote!(unsigned)
    }
}

/// The element of an array that the runtime packs in bulk.
pub(super) fn packed_element(element: &Op) -> Option<(&Number, &Coding)> {
    let Op::Number(number) = element else {
        return None;
    };
    let coding = number
        .coding()
        .filter(|coding| matches!(coding, Coding::Bits { .. }))?;
    (!number.is_checked).then_some((number, coding))
}

impl Scope<'_> {
    /// The `rt::codes::Code` of a number.
    pub(super) fn coding(&self, code: &mut Code, of: &Number, coding: &Coding) -> TokenStream {
        let byte_order = self.order(of.order);
        match coding {
            &Coding::Bits {
                width,
                is_signed,
                order,
                ..
            } => {
                let bytes = (order != of.order && width > 8 && width % 8 == 0)
                    .then(|| quote!(.bytes_in(#byte_order)));
                let (sign, width, order) = (sign(is_signed), number(width), self.order(order));
                quote!(rt::Bits::#sign(#width, #order) #bytes)
            }
            Coding::BitWidth {
                width,
                is_signed,
                order,
            } => {
                let (sign, width, order) = (
                    sign(*is_signed),
                    self.sized(code, "width", width),
                    self.order(*order),
                );
                quote!(rt::codes::BitWidth::#sign(#width, #order))
            }
            Coding::Word { width, is_signed } => {
                let (sign, width) = (sign(*is_signed), self.sized(code, "width", width));
                quote!(rt::codes::Word::#sign(#width, #byte_order))
            }
            Coding::Code(row) => self.cx.code_value(row),
            &Coding::Golomb { is_signed, order } => {
                let (sign, order) = (sign(is_signed), self.order(order));
                quote!(rt::codes::ExpGolomb::#sign(#order))
            }
            Coding::Leftover(order) => {
                let order = self.order(*order);
                quote!(rt::codes::Leftover(#order))
            }
            Coding::Shifted(inner, order) => {
                let (inner, order) = (self.coding(code, of, inner), self.order(*order));
                quote!(rt::codes::Shifted(#inner, #order.order()))
            }
            Coding::Mapped(mapping, inner) => {
                let (mapping, inner) = (
                    format_ident!("{}", mapping.runtime),
                    self.coding(code, of, inner),
                );
                quote!(rt::codes::Mapped(rt::codes::Mapping::#mapping, #inner))
            }
            Coding::Forms(forms, order) => {
                let (name, order) = (forms_name(self.cx, forms), self.order(*order));
                quote!(#name.ordered(#byte_order, #order))
            }
            Coding::Digits(digits) if digits.numeral.is_bytes() => {
                let (is_signed, least) = (digits.numeral.is_signed, number(digits.least));
                quote!(rt::codes::Filling::new(#is_signed, #least, #byte_order))
            }
            Coding::Digits(digits) => digits_code(digits),
            Coding::Computed(None) => quote!(rt::codes::Computed(0)),
            Coding::Computed(Some(term)) => {
                let value = self
                    .term(term)
                    .to(self.cx.spec.scalar_repr(of.value))
                    .tokens;
                let value = code.hoist(self.temp("joined"), value, term.can_fail);
                quote!(rt::codes::Computed(#value))
            }
        }
    }

    /// The type of [`coding`](Self::coding), for an array's elements.
    pub(crate) fn coding_type(&self, coding: &Coding) -> TokenStream {
        match coding {
            Coding::Bits { .. } => quote!(rt::Bits),
            Coding::BitWidth { .. } => quote!(rt::codes::BitWidth),
            Coding::Word { .. } => quote!(rt::codes::Word),
            Coding::Code(code) => self.cx.code_type(code),
            Coding::Golomb { .. } => quote!(rt::codes::ExpGolomb),
            Coding::Shifted(inner, _) => {
                let inner = self.coding_type(inner);
                quote!(rt::codes::Shifted<#inner>)
            }
            Coding::Mapped(_, inner) => {
                let inner = self.coding_type(inner);
                quote!(rt::codes::Mapped<#inner>)
            }
            Coding::Forms(..) => quote!(rt::codes::Forms<'static>),
            Coding::Digits(digits) if digits.numeral.is_bytes() => quote!(rt::codes::Filling),
            Coding::Digits(_) => quote!(rt::codes::Digits),
            // Only a field has these.
            Coding::Leftover(_) | Coding::Computed(_) => TokenStream::new(),
        }
    }

    /// The bits of a number in a run or a patch, and how many bits of its first byte come before them.
    pub(super) fn packed(&self, of: &Number) -> Option<(TokenStream, usize)> {
        let coding @ &Coding::Bits { first_bit, .. } = of.coding()? else {
            return None;
        };
        Some((
            self.coding(&mut Code::default(), of, coding),
            first_bit.into(),
        ))
    }

    /// The type that a number's code is given and gives: its integer, if not every one is a value.
    pub(super) fn held_type(&self, of: &Number) -> TokenStream {
        let int = Scalar::Int(self.cx.spec.scalar_repr(of.value));
        self.cx
            .scalar_type(if of.is_checked { int } else { of.value })
    }

    /// Random bits for a number in this code, unless its holder's will do.
    pub(super) fn coded_bits(&self, of: &Number, coding: &Coding) -> Option<TokenStream> {
        let raw = int_type(self.cx.spec.scalar_repr(of.value));
        let bits = match (coding, coding.stored()) {
            (Coding::Mapped(mapping, _), _) if of.value == Scalar::F32 => {
                let mapping = format_ident!("{}", mapping.runtime);
                return Some(
                    quote!(f32::from_bits(rt::codes::Mapping::#mapping.decode(rng.next_u64() >> 48)? as u32)),
                );
            }
            (_, Coding::BitWidth { width, .. }) => self.size(width),
            (_, Coding::Word { width, .. }) if matches!(of.value, Scalar::Int(_)) => {
                let width = self.size(width);
                quote!(u64::saturating_mul(#width, 8))
            }
            _ => return None,
        };
        Some(
            quote!((rng.next_u64() as #raw).checked_shr(64 - u64::min(#bits, 64) as u32).unwrap_or(0)),
        )
    }
}

pub(super) fn digits_code(digits: &Digits) -> TokenStream {
    let (numeral, radix) = (digits.numeral, number(digits.numeral.radix));
    let (upper, signed) = (
        numeral.is_upper.then(|| quote!(.upper())),
        numeral.is_signed.then(|| quote!(.signed())),
    );
    let least = (digits.least > 1).then(|| number(digits.least)).into_iter();
    let filler = digits.filler.map(number).into_iter();
    quote!(rt::codes::Digits::radix(#radix) #upper #signed #(.filling(#least))* #(.before(#filler))*)
}

fn forms_name(cx: &Context<'_>, forms: &Forms) -> Ident {
    let stem = |forms: &Forms| snake(&forms.name.text).to_uppercase();
    let earlier = cx
        .spec
        .numbers
        .iter()
        .take_while(|other| other.name != forms.name);
    match earlier.filter(|other| stem(other) == stem(forms)).count() {
        0 => cx.free_name(&format!("{}_FORMS", stem(forms))),
        count => cx.free_name(&format!("{}_FORMS_{count}", stem(forms))),
    }
}

/// The constant that holds the forms of a `number`.
pub(crate) fn forms_item(cx: &Context<'_>, forms: &Forms) -> TokenStream {
    let part = |part: &Part| {
        let width = number(part.width());
        match *part {
            Part::Constant(_, bits) => {
                let bits = hex(bits.into());
                quote!(Constant(#width, #bits))
            }
            Part::Unsigned(_) => quote!(Unsigned(#width)),
            Part::Signed(_) => quote!(Signed(#width)),
            Part::Within(range) | Part::Outside(range) => {
                let (min, max) = (number(range.min), number(range.max));
                let kind = if matches!(part, Part::Within(_)) {
                    quote!(Within)
                } else {
                    quote!(Outside)
                };
                quote!(#kind(#min, #max))
            }
            Part::Order(true) => quote!(Order(rt::ByteOrder::Big)),
            Part::Order(false) => quote!(Order(rt::ByteOrder::Little)),
            Part::Code(code) => {
                let code = cx.code_type(code);
                quote!(Code(#code::ANY))
            }
        }
    };
    let lists = forms.forms.iter().map(|form| {
        let parts = form.iter().map(part);
        quote!(&[#(#parts),*])
    });
    let (docs, name, text) = (
        cx.docs(&forms.name),
        forms_name(cx, forms),
        &forms.name.text,
    );
    quote! {
        #docs
        const #name: rt::codes::Forms<'static> = {
            use rt::codes::Part::*;
            rt::codes::Forms::new(#text, &[#(#lists),*])
        };
    }
}
