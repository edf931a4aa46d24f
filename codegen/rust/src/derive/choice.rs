//! A user's enums: choosing the variant, or standing for a number.

use bytespec_front::ir::{Order, VarId};
use bytespec_front::program::{Local, Op, Place};
use proc_macro2::{Ident, Literal, TokenStream};
use quote::{format_ident, quote};

use super::derived::Derived;
use crate::binding::{FOUND_TAG, Selector, Variant};
use crate::tokens::number;

/// The bytes of a magic, in the order that the enum is given.
fn spelled([little, big]: &[Vec<u8>; 2]) -> TokenStream {
    let (is_same, little, big) = (
        little == big,
        Literal::byte_string(little),
        Literal::byte_string(big),
    );
    if is_same {
        quote!(#big)
    } else {
        quote!(if e.order() == rt::ByteOrder::Big { #big } else { #little })
    }
}

/// The magics of earlier variants that this one's bytes could start with.
fn rivals(variants: &[Variant], index: usize) -> Vec<TokenStream> {
    let rival = |earlier: &Variant| match (&earlier.selector, &variants[index].selector) {
        (Selector::Magic(longer), Selector::Magic(own))
            if !(0..2).any(|order| longer[order].starts_with(&own[order])) =>
        {
            None
        }
        (Selector::Magic(longer), _) => Some(spelled(longer)),
        _ => None,
    };
    variants[..index].iter().filter_map(rival).collect()
}

/// Looks ahead for the variant, and then runs its body, which reads the tag or magic again.
pub(super) fn read(
    derived: &Derived<'_>,
    variants: &[Variant],
    bodies: impl Iterator<Item = TokenStream>,
) -> TokenStream {
    let root = &derived.root;
    let var = |name: &str| {
        Some(VarId(
            root.item
                .vars
                .iter()
                .position(|var| var.name.text == name)?,
        ))
    };
    let mut needed = Vec::new();
    let mut name_of = |var: VarId| {
        needed.push(Local::Var(var));
        root.var(var)
    };
    let (mut tests, mut magics, mut otherwise) = (TokenStream::new(), Vec::new(), None);
    for (index, variant) in variants.iter().enumerate() {
        let index = number(index);
        let test = match &variant.selector {
            Selector::Test(name) => var(name).map(&mut name_of).map(|name| quote!(#name)),
            Selector::Magic(bytes) => {
                let magic = spelled(bytes);
                magics.push(bytes);
                Some(quote!(r.peek().starts_with(#magic)))
            }
            Selector::Otherwise => {
                otherwise = Some(index);
                continue;
            }
        };
        tests.extend(quote!(if #test { #index } else));
    }
    let tag = root.item.fields().last();
    let start = tag.map_or(Place::START, |(member, _)| {
        root.cx.program.start_of(root.id, member, false)
    });
    let otherwise = otherwise.unwrap_or_else(|| {
        if !magics.is_empty() {
            let words = |[little, big]: &&[Vec<u8>; 2]| match little == big {
                true => Literal::byte_string(big).to_string(),
                false => big.iter().fold("0x".to_owned(), |digits, byte| {
                    format!("{digits}{byte:02x}")
                }),
            };
            let expected = magics.iter().map(words).collect::<Vec<_>>().join(" or ");
            let magics = magics.iter().map(|bytes| spelled(bytes));
            return quote!(return Err(r.no_magic(&[#(#magics),*], #expected)));
        }
        let (bytes, number) = (
            tag.map(|(_, field)| name_of(field.var)),
            var(FOUND_TAG).map(&mut name_of),
        );
        let found = number.map_or(quote!(#bytes.escape_ascii()), |number| quote!(#number));
        let (expected, start) = (
            format!("the tag of a variant of `{}`", derived.subject.name),
            root.place(start),
        );
        quote!(return Err(rt::Error::invalid(#expected, #found).at(#start)))
    });
    needed.extend(start.local());
    let selected = root.body(
        &root.cx.program.read(root.id, &needed),
        quote!(#tests { #otherwise }),
    );
    let arms =
        variants
            .iter()
            .zip(bodies)
            .enumerate()
            .map(|(index, (Variant { name, .. }, body))| {
                let pattern = if index + 1 == variants.len() {
                    quote!(_)
                } else {
                    number(index)
                };
                let rivals = rivals(variants, index);
                quote!(#pattern => r.field(#name, |r| { #(r.passes_over(#rivals);)* #body }),)
            });
    let local = root.temp("variant");
    quote! {
        let #local: u32 = { let r = &mut rt::Clone::clone(&*r); #selected };
        match #local { #(#arms)* }
    }
}

pub(super) fn write(
    derived: &Derived<'_>,
    variants: &[Variant],
    bodies: impl Iterator<Item = TokenStream>,
) -> TokenStream {
    let arms = variants
        .iter()
        .zip(&derived.records)
        .zip(bodies)
        .enumerate()
        .filter_map(|(index, ((variant, scope), body))| {
            let (rivals, start, found) = (rivals(variants, index), scope.temp("variant_start"), scope.temp("written"));
            let body = match rivals.is_empty() {
                true => body,
                false => quote!(let #start = w.position(); let #found = w.field("", |w| { #body })?; #(w.check_unlike(#start, #rivals)?;)* Ok(#found)),
            };
            let (record, name) = (scope.record()?, &variant.name);
            let (path, members) = (
                &record.path,
                record.fields.iter().map(|bound| &bound.member),
            );
            let references = record.fields.iter().map(|bound| scope.reference(bound));
            Some(quote!(#path { #(#members: #references),* } => w.field(#name, |w| { #body }),))
        });
    quote!(match self { #(#arms)* })
}

/// The traits of an enum that is no more than its tag.
pub(super) fn numbered(
    derived: &Derived<'_>,
    named: &[(Ident, TokenStream)],
    other: Option<&Ident>,
) -> TokenStream {
    let Some(Op::Number(tag)) = derived.root.slots().first().map(|slot| &slot.op) else {
        return TokenStream::new();
    };
    let (name, source) = (&derived.subject.name, derived.order_source());
    let (encoding, raw) = (derived.cx.encoding(tag), derived.cx.scalar_type(tag.value));
    let order = derived
        .root
        .item
        .fields()
        .next()
        .map_or(Order::Inherited, |(_, field)| field.order);
    let order = match order {
        Order::Little => quote!(Some(rt::ByteOrder::Little)),
        Order::Big => quote!(Some(rt::ByteOrder::Big)),
        Order::Native => quote!(Some(rt::ByteOrder::NATIVE)),
        Order::Inherited | Order::Chosen => quote!(None),
    };
    let (variants, values): (Vec<&Ident>, Vec<TokenStream>) = named
        .iter()
        .map(|(variant, value)| (variant, derived.subject.outside(value.clone())))
        .unzip();
    let constants: Vec<Ident> = (0..named.len())
        .map(|index| format_ident!("__VALUE_{index}"))
        .collect();
    let expected = format!("a value of `{name}`");
    let unknown = other.map_or(
        quote!(Err(rt::Error::invalid(#expected, raw))),
        |other| quote!(Ok(#name::#other(raw))),
    );
    let other = other.into_iter();
    quote! {
        #(const #constants: #raw = #values;)*

        #[automatically_derived]
        impl rt::Numbered for #name {
            type Encoding = #encoding;
            const ORDER: rt::Option<rt::ByteOrder> = #order;
            const NAMED: &'static [i128] = &[#(#constants as i128),*];

            #[inline]
            fn from_stored(raw: #raw) -> rt::Result<Self> {
                match raw {
                    #(#constants => Ok(#name::#variants {}),)*
                    _ => #unknown,
                }
            }

            #[inline]
            fn to_stored(&self) -> #raw {
                match *self {
                    #(#name::#variants {} => #constants,)*
                    #(#name::#other(raw) => raw,)*
                }
            }
        }

        rt::numbered_layout!(#name, #source);
    }
}
