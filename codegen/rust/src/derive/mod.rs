//! The traits of a type that a user declared. **Unstable:** it is here for the derive macros.
//!
//! The bodies come from the same generator as a spec's. This module adds what differs: where a value's
//! fields are, and calls through traits for the types that the checker could not see.

mod block;
mod choice;
mod derived;
mod fields;
mod foreign;
mod impls;
mod params;
mod project;
mod proofs;
mod random;
mod sizes;
mod subject;

use bytespec_front::ir::{Array, ExtentId, MemberKind, Repeat, Spec, StructId, Type};
use bytespec_front::source::Span;
use proc_macro2::TokenStream;
use quote::quote;

pub use crate::binding::*;
pub use project::project;
pub use proofs::placeholder;

use self::block::hidden;
use crate::context::Context;
use crate::{Config, bits};

/// The items that give a user's type its layout. `spec` is what the macro made of the type.
pub fn generate(mut spec: Spec, mut binding: Binding, config: &Config) -> TokenStream {
    adapt(&mut spec);
    if binding.holds_links || spec.structs.iter().any(|item| item.layout.has_links) {
        (spec.structs.iter_mut()).for_each(|item| item.layout.has_links = true);
    }
    let (proofs, binding) = (proofs::prove(&spec, &mut binding), &binding);
    let plain = Config {
        crate_path: config.crate_path.clone(),
        blank_docs: true,
        ..Config::default()
    };
    let cx = Context::new(&spec, &plain, Some(binding));
    let derived = derived::Derived::new(&cx, binding);
    let bits = spec.declared_bits().map(|id| bits::items(&cx, id));
    let (declaration, params) = params::items(&derived);
    let impls = match &binding.shape {
        Shape::Numbered { named, other } => choice::numbered(&derived, named, other.as_ref()),
        Shape::Struct | Shape::Choice(_) => {
            let (impls, random) = (derived.impls(), random::impls(&derived, config.random));
            quote!(#impls #random)
        }
    };
    let refusals = cx.refuse_shifted();
    let hidden = hidden(config, quote!(#proofs #refusals #(#bits)* #params #impls));
    let tests = random::tests(binding, config);
    quote!(#declaration #hidden #tests)
}

/// The items that give a type from `bitflags!` the layout of its integer, in this order if it has its own.
pub fn flags(subject: &Subject, order: Option<&str>, config: &Config) -> TokenStream {
    let (source, own) = match order {
        Some("little") => (quote!(Own), quote!(Some(rt::ByteOrder::Little))),
        Some("big") => (quote!(Own), quote!(Some(rt::ByteOrder::Big))),
        Some(_) => (quote!(Own), quote!(Some(rt::ByteOrder::NATIVE))),
        None => (quote!(Open), quote!(None)),
    };
    let name = &subject.name;
    let items = quote! {
        impl rt::Numbered for #name {
            type Encoding = <Self as rt::Flags>::Bits;
            const ORDER: rt::Option<rt::ByteOrder> = #own;

            fn from_stored(raw: Self::Encoding) -> rt::Result<Self> { Ok(Self::from_bits_retain(raw)) }

            fn to_stored(&self) -> Self::Encoding { self.bits() }
        }

        rt::numbered_layout!(#name, #source);
    };
    hidden(config, items)
}

/// Makes the IR say what Rust's types have decided.
fn adapt(spec: &mut Spec) {
    let is_foreign: Vec<bool> = spec.structs.iter().map(|item| item.is_external).collect();
    for item in &mut spec.structs {
        let length = |count: ExtentId| {
            let value = &item.extents[count.0].value;
            let grows = |text: &Span| (text.start..text.end).contains(&value.span.start);
            let length = value
                .as_const()
                .filter(|_| !spec.growable.iter().any(grows));
            length.and_then(|length| usize::try_from(length).ok())
        };
        for member in &mut item.members {
            if let MemberKind::Field(field) = &mut member.kind {
                hold_inline(&mut field.ty, &length);
                field.is_recursive = may_recur_uncounted(&field.ty, &|id| is_foreign[id.0]);
            }
        }
    }
}

/// A Rust array is inline however heavy it is.
fn hold_inline(ty: &mut Type, length: &dyn Fn(ExtentId) -> Option<usize>) {
    match ty {
        Type::Bytes { count, inline } => *inline = count.and_then(length),
        Type::Region(region) => hold_inline(&mut region.inner, length),
        Type::Array(array) => {
            if let Repeat::Count(count) = array.repeat {
                array.inline = length(count);
            }
            hold_inline(&mut array.element, length);
        }
        _ => {}
    }
}

/// Whether a `Vec` may lead back to the type, other than through `decode_many`, which counts the depth.
fn may_recur_uncounted(ty: &Type, is_foreign: &dyn Fn(StructId) -> bool) -> bool {
    let is_counted = |array: &Array| {
        matches!(array.repeat, Repeat::Count(_) | Repeat::ToEnd)
            && matches!(array.element, Type::Struct { id, .. } if is_foreign(id))
    };
    let mut found = false;
    ty.walk(&mut |ty| {
        found |= matches!(ty, Type::Array(array)
            if array.inline.is_none() && !is_counted(array) && !array.element.structs().is_empty());
    });
    found
}
