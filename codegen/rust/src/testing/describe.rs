//! The `Describe` implementations, by which tests compare owned values, views and the executor's.

use bytespec_front::ir::{Field, OrderSource};
use proc_macro2::TokenStream;
use quote::quote;

use crate::context::Context;
use crate::owned::{as_match, variant_name};
use crate::scope::Scope;

pub(crate) fn describe_impl(
    cx: &Context<'_>,
    generics: TokenStream,
    ty: TokenStream,
    tree: TokenStream,
) -> Option<TokenStream> {
    let attributes = super::attributes(cx)?;
    Some(quote! {
        #attributes
        impl #generics rt::testing::Describe for #ty {
            fn describe(&self) -> rt::testing::Tree {
                #tree
            }
        }
    })
}

pub(super) fn struct_impls(scope: &Scope<'_>, attributes: &TokenStream) -> TokenStream {
    let Scope { cx, id, item, .. } = *scope;
    let (name, view, text) = (
        cx.path(&item.name, ""),
        cx.path(&item.name, "View"),
        &item.name.text,
    );
    let record = |is_view: bool| {
        let call = is_view.then(|| quote!(()));
        let endian = scope
            .selects_order()
            .then(|| quote!(("endian", self.endian #call.describe()),));
        let fields = scope.stored_fields().map(|(_, field)| {
            let member = if is_view {
                cx.accessor_name(id, field.var)
            } else {
                cx.field_name(id, field.var)
            };
            let text = &item[field.var].name.text;
            quote!((#text, rt::testing::Describe::describe(&self.#member #call)))
        });
        quote!(rt::testing::Tree::record(#text, [#endian #(#fields),*]))
    };
    let (generics, arguments) = scope.view_generics();
    let owned = describe_impl(cx, quote!(), name.clone(), record(false));
    let viewed = describe_impl(cx, generics, quote!(#view #arguments), record(true));
    let choices = scope
        .stored_fields()
        .filter_map(|(_, field)| match_impls(scope, field));
    let (params, has_pinned) = (cx.params_type(id), cx.holds_pinned(id));
    let (order_type, order) = match item.order {
        OrderSource::Open => (quote!(<'_, rt::ByteOrder>), quote!(order)),
        OrderSource::Own | OrderSource::Free => (quote!(<'_>), quote!(rt::Le)),
    };
    quote! {
        #owned #viewed #(#choices)*

        #attributes
        impl rt::testing::Viewed for #name {
            const HAS_PINNED: bool = #has_pinned;

            fn view(r: &mut rt::Reader<'_>, order: rt::ByteOrder, params: #params, describe: bool) -> rt::Result<rt::testing::Tree> {
                let view = <#view #order_type as rt::Parse>::parse(r, #order, params)?;
                Ok(if describe { rt::testing::Describe::describe(&view) } else { rt::testing::Tree::Absent })
            }
        }
    }
}

fn match_impls(scope: &Scope<'_>, field: &Field) -> Option<TokenStream> {
    let arms = as_match(field)?.arms.iter().map(|arm| {
        let (name, variant) = (&arm.name.text, variant_name(arm));
        match arm.ty {
            Some(_) => quote!(Self::#variant(data) => rt::testing::Tree::arm(#name, rt::testing::Describe::describe(data)),),
            None => quote!(Self::#variant => rt::testing::Tree::arm(#name, rt::testing::Tree::Absent),),
        }
    });
    let (tree, view, (generics, arguments)) = (
        quote!(match self { #(#arms)* }),
        scope.field_item(field, "View"),
        scope.match_generics(field),
    );
    let owned = describe_impl(
        scope.cx,
        quote!(),
        scope.field_item(field, ""),
        tree.clone(),
    );
    let viewed = describe_impl(scope.cx, generics, quote!(#view #arguments), tree);
    Some(quote!(#owned #viewed))
}
