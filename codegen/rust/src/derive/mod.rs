//! The traits of a type that a user declared. **Unstable:** it is here for the derive macros.
//!
//! The bodies come from the same generator as a spec's. This module adds what differs: where a value's
//! fields are, and calls through traits for the types that the checker could not see.

mod choice;
mod fields;
mod foreign;
mod impls;
mod params;
mod project;
mod random;
mod sizes;
mod subject;

use bytespec_front::ir::{Array, BitsId, ExtentId, MemberKind, Repeat, Spec, StructId, Type};
use bytespec_front::source::Span;
use proc_macro2::TokenStream;
use quote::quote;

pub use crate::binding::*;
pub use project::project;

use crate::context::Context;
use crate::{Config, bits};

/// The items that give a user's type its layout. `spec` is what the macro made of the type.
pub fn generate(mut spec: Spec, binding: &Binding, config: &Config) -> TokenStream {
    adapt(&mut spec, binding);
    let plain = Config {
        crate_path: config.crate_path.clone(),
        blank_docs: true,
        ..Config::default()
    };
    let cx = Context::new(&spec, &plain, Some(binding));
    let derived = impls::Derived::new(&cx, binding);
    let bits = (0..spec.bits.len()).map(|index| bits::items(&cx, BitsId(index)));
    let (declaration, params) = params::items(&derived);
    let impls = match &binding.shape {
        Shape::Numbered { named, other } => choice::numbered(&derived, named, other.as_ref()),
        Shape::Struct | Shape::Choice(_) => {
            let (impls, random) = (derived.impls(), random::impls(&derived, config.random));
            quote!(#impls #random)
        }
    };
    let hidden = hidden(config, quote!(#(#bits)* #params #impls));
    let tests = random::tests(binding, config);
    quote!(#declaration #hidden #tests)
}

/// Items in a scope of their own, where the names that they use mean what they should.
fn hidden(config: &Config, items: TokenStream) -> TokenStream {
    let runtime = &config.crate_path;
    quote! {
        #[allow(unused, nonstandard_style, private_bounds, unreachable_pub, clippy::all, clippy::pedantic)]
        const _: () = {
            use #runtime::__v2::{self as rt, basics::*};
            #items
        };
    }
}

/// Makes the IR say what Rust's types have decided.
fn adapt(spec: &mut Spec, binding: &Binding) {
    let hidden: Vec<String> = (0..binding.constants.len())
        .flat_map(constant_names)
        .collect();
    let is_foreign = spec
        .structs
        .iter()
        .map(|item| binding.foreign.contains_key(&item.name.text));
    let is_foreign: Vec<bool> = is_foreign.collect();
    for item in &mut spec.structs {
        item.params
            .retain(|param| !hidden.contains(&item.vars[param.0].name.text));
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
