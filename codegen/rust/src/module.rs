//! The items of a spec, in a module of their own.
//!
//! One list of lints then covers them all, and they see no name of the user's. What users need is exported.

use bytespec_front::ir::{Const, EnumId, Name};
use proc_macro2::{Literal, TokenStream};
use quote::quote;

use crate::body::codings::forms_item;
use crate::config::Refusal;
use crate::context::Context;
use crate::names::ident;
use crate::scope::{Mode, Scope};
use crate::types::as_branch;
use crate::{bits, enums, owned, params, testing, tokens, view};

/// The module's items, and the names that it exports.
#[derive(Default)]
struct Module {
    items: TokenStream,
    exports: Vec<TokenStream>,
    /// The types that only other generated code names.
    hidden: Vec<TokenStream>,
}

pub(crate) fn generate(mut cx: Context<'_>) -> Result<TokenStream, Refusal> {
    cx.resolve_types()?;
    for id in cx.local_structs().filter(|_| cx.config.borrowed) {
        Scope::new(&cx, id, Mode::Owned).check_borrowing();
    }
    // Printing finds the other reasons to refuse.
    let items = cx.refusal.get().is_none().then(|| items(&cx));
    cx.refusal
        .into_inner()
        .map_or(Ok(items.unwrap_or_default()), Err)
}

fn items(cx: &Context<'_>) -> TokenStream {
    let (spec, mut module) = (cx.spec, Module::default());
    for item in spec.consts.iter().filter(|item| cx.is_local(&item.name)) {
        module.add(cx, &item.name, constant(cx, item));
    }
    for id in (0..spec.enums.len())
        .map(EnumId)
        .filter(|&id| cx.is_local(&spec[id].name))
    {
        module.add(cx, &spec[id].name, enums::items(cx, id));
        module
            .items
            .extend(cx.item_impl(cx.path(&spec[id].name, "")));
    }
    for id in spec
        .declared_bits()
        .filter(|&id| cx.is_local(&spec[id].name))
    {
        module.add(cx, &spec[id].name, bits::items(cx, id));
        module
            .items
            .extend(cx.item_impl(cx.path(&spec[id].name, "")));
    }
    module
        .items
        .extend(spec.numbers.iter().map(|forms| forms_item(cx, forms)));
    module.items.extend(testing::number_impls(cx));
    module.items.extend(cx.refuse_shifted());
    if let Some(function) = cx.externs_function() {
        module.items.extend(function);
        module.exports.push(quote!(externs));
    }
    for id in cx.local_structs() {
        module.add_struct(&Scope::new(cx, id, Mode::Owned));
    }

    let Module {
        items,
        exports,
        hidden,
    } = module;
    let (name, runtime, bridge, forms) = (
        cx.free_name("bytespec_generated"),
        &cx.outer.runtime,
        &cx.outer.bridge,
        crate::serde::forms(cx),
    );
    let hidden = (!hidden.is_empty()).then(|| quote!(#[doc(hidden)] #[allow(unused_imports, unreachable_pub)] pub use #name::{#(#hidden),*};));
    let tests = (cx.config.tests && !cx.config.views_only).then(|| {
        let (name, tests) = (cx.free_name("round_trips"), testing::tests(cx, &|_| TokenStream::new()));
        quote!(#[cfg(test)] #[allow(unused_imports, clippy::pedantic)] mod #name { use super::*; #tests })
    });
    let (undocumented, source) = (
        (!cx.config.blank_docs).then(|| quote!(missing_docs,)),
        &cx.config.crate_path,
    );
    let sources = spec.sources.files.iter().map(|file| {
        let (name, text) = (&file.name, tokens::text(&file.text));
        quote!((#name, #text))
    });
    let [field_types, given_types] = cx.field_type_items(&name);
    let private = (!cx.given.is_empty()).then(|| quote!(private_bounds, private_interfaces,));
    let (elided, clone) = (cx.config.borrowed)
        .then(|| {
            (
                quote!(elided_lifetimes_in_paths,),
                quote!(
                    use rt::Clone as _;
                ),
            )
        })
        .unzip();
    // A spec may use any names, arithmetic and prose, and its user any part of the code, so the lints that
    // judge those have nothing to say here.
    quote! {
        #[allow(unused_imports, unreachable_pub)]
        pub use #name::{#(#exports),*};
        #hidden

        #[allow(unused, unused_comparisons, bindings_with_variant_name, #undocumented #private #elided nonstandard_style, clippy::all, clippy::pedantic, rustdoc::all)]
        mod #name {
            use #runtime::__v2::{self as rt, basics::*};
            #clone
            #bridge
            #items
            #forms
            #field_types
        }

        #given_types

        /// The text of the spec and of the files that it uses, for the executor.
        #[allow(dead_code, clippy::pedantic)]
        pub const SPEC: &[#source::Source] = &[#(#sources),*];

        #tests
    }
}

fn constant(cx: &Context<'_>, item: &Const) -> TokenStream {
    let (docs, name, value) = (
        cx.docs(&item.name),
        cx.declared(&item.name),
        Literal::i128_unsuffixed(item.value),
    );
    let ty = if item.value < 0 {
        quote!(i64)
    } else {
        quote!(u64)
    };
    quote!(#docs pub const #name: #ty = #value;)
}

impl Module {
    fn add(&mut self, cx: &Context<'_>, name: &Name, items: TokenStream) {
        let (declared, public) = (cx.declared(name), ident(&name.text));
        self.exports.push(if declared == public {
            quote!(#public)
        } else {
            quote!(#declared as #public)
        });
        self.items.extend(items);
    }

    fn add_struct(&mut self, scope: &Scope<'_>) {
        let Scope { cx, id, item, .. } = *scope;
        let choices = |suffix| {
            let slots = scope.slots().iter().filter(move |slot| {
                as_branch(&slot.op).is_some() && (slot.is_owned || suffix == "View")
            });
            slots.map(move |slot| scope.in_field(slot.var).field_item(suffix))
        };
        if let Some(items) = params::items(scope) {
            self.items.extend(items);
            self.exports.push(cx.params_type(id));
        }
        if !cx.config.views_only {
            self.add(cx, &item.name, owned::items(scope));
            self.exports.extend(choices(""));
        }
        if cx.has_views {
            self.items.extend(view::items(&scope.in_mode(Mode::View)));
            self.exports.extend(
                ["View", "Editor"]
                    .map(|suffix| cx.path(&item.name, suffix))
                    .into_iter()
                    .chain(choices("View")),
            );
            self.hidden
                .extend(view::reader_names(scope).iter().map(|name| quote!(#name)));
        }
        self.items.extend(testing::impls(scope));
    }
}
