//! Views: what they keep of each field, and the function that makes one.

mod accessors;
mod editor;
mod elements;

use bytespec_front::ir::{Order, VarKind};
use bytespec_front::program::{Access, Accessor, Action, Body, Branch, Local, Op, Step, View};
use proc_macro2::TokenStream;
use quote::quote;

use crate::context::Context;
use crate::scope::Scope;
use crate::tokens::{doc_lines, known_as, number};
use crate::types::{as_branch, optional, variant_name};

pub(crate) use elements::reader_names;

pub(crate) fn items(scope: &Scope<'_>) -> TokenStream {
    let Scope { cx, id, item, .. } = *scope;
    let (view, name, endian) = (cx.view(id), cx.path(&item.name, "View"), &cx.endian);
    let (parameters, arguments) = (
        scope.parameters_for(scope.generics()),
        scope.arguments_for(scope.generics()),
    );
    let declared = if scope.is_open() {
        quote!(<'a, #endian: rt::Endian = rt::ByteOrder>)
    } else {
        quote!(<'a>)
    };
    let docs = doc_lines(&format!("A view of one `{}`.", item.name.text));
    // Printing this first gives each run its name.
    let parse = parse_impl(scope, view);
    let params = (!item.params.is_empty())
        .then(|| cx.params_type(id))
        .into_iter();
    let (kept, types) = (
        view.kept.iter().map(|&local| scope.name(local)),
        view.kept.iter().map(|&local| kept_type(scope, view, local)),
    );
    let choices = view.accessors.iter().filter_map(|accessor| {
        Some(branch_enum(
            &scope.in_field(accessor.var),
            as_branch(&accessor.op)?,
        ))
    });
    let (accessors, traits) = (accessors::methods(scope, view), traits(scope, view));
    let (editor, elements) = (editor::methods(scope, view), elements::items(scope, view));
    quote! {
        #docs
        #[derive(Clone, Copy)]
        pub struct #name #declared { origin: rt::Origin<'a>, #(params: #params,)* #(#kept: #types,)* }

        impl #parameters #name #arguments { #accessors }

        #(#choices)*
        #parse
        #traits
        #editor
        #elements
    }
}

fn kept_type(scope: &Scope<'_>, view: &View, local: Local) -> TokenStream {
    if let Local::Var(var) = local
        && let VarKind::Let(member) = scope.item[var].kind
    {
        return optional(
            scope.plain_type(var),
            scope.item[member].condition.is_some(),
        );
    }
    let Local::Bytes(member) = local else {
        return elements::local_type(scope, local);
    };
    let size = view.parse.steps.iter().find_map(|step| match &step.action {
        Action::Run(run) if run.first == member => Some(number(run.size)),
        _ => None,
    });
    size.map_or(
        optional(quote!(&'a [u8]), scope.item[member].condition.is_some()),
        |size| quote!(&'a [u8; #size]),
    )
}

/// A view that is made in so few steps is inlined, so that a walk builds only the parts that it looks at.
const MOST_INLINED_STEPS: usize = 40;

/// What is left of `budget` after these steps and those of the views that they make, unless they are more.
fn effort(cx: &Context<'_>, steps: &[Step], budget: usize) -> Option<usize> {
    steps.iter().try_fold(budget, |left, step| {
        let ops = match &step.action {
            Action::Transfer(transfer) => transfer.op.all(),
            _ => Vec::new(),
        };
        ops.into_iter()
            .try_fold(left.checked_sub(1)?, |left, op| match op {
                Op::Call(call) => effort(cx, &cx.view(call.id).parse.steps, left),
                _ => Some(left),
            })
    })
}

fn parse_impl(scope: &Scope<'_>, view: &View) -> TokenStream {
    let Scope { cx, id, item, .. } = *scope;
    let (name, params, order, endian) = (
        cx.path(&item.name, "View"),
        cx.params_type(id),
        scope.order_source(),
        scope.order_type(Order::Inherited),
    );
    let (parameters, arguments, before) = (
        scope.parameters_for(scope.generics()),
        scope.arguments_for(scope.generics()),
        scope.temp("before"),
    );
    let (peek, since) = match item.layout.starts_inside_byte || item.layout.ends_inside_byte {
        true => (quote!(peek_bits), quote!(since_bits)),
        false => (quote!(peek), quote!(since)),
    };
    let body = |scope: &Scope<'_>, body: &Body| {
        let statements = scope.body(body, TokenStream::new());
        let (params, kept) = (
            (!item.params.is_empty()).then(|| quote!(params,)),
            view.kept.iter().map(|&local| scope.name(local)),
        );
        quote!(#statements let origin = r.#since(#before); Ok(Self { origin, #params #(#kept),* }))
    };
    let checked = body(scope, &view.parse);
    let located = view.locate.as_ref().map(|locate| {
        // The bounds checks of a struct of one size fold away by themselves.
        let mut trusting = scope.clone();
        trusting.is_trusted = item.layout.fixed.is_none();
        body(&trusting, locate)
    });
    let body = located.map_or(
        checked.clone(),
        |located| quote!(if r.is_checking() { #checked } else { #located }),
    );
    let size = item
        .layout
        .fixed
        .filter(|_| scope.fixed_sizes().is_some())
        .map(|fixed| number(fixed.allocated))
        .into_iter();
    let given_order = if scope.is_open() {
        quote!(self.e)
    } else {
        quote!(rt::Le)
    };
    let given_params = if item.params.is_empty() {
        quote!(())
    } else {
        quote!(self.params)
    };
    let inline = match effort(cx, &view.parse.steps, MOST_INLINED_STEPS) {
        Some(_) => quote!(#[cfg_attr(not(debug_assertions), inline(always))]),
        None => scope.inline_attribute(),
    };
    let horizon = scope.keeps_horizon().then(|| scope.name(Local::Horizon));
    let (noted, kept) = (horizon.iter(), horizon.iter());
    quote! {
        impl #parameters rt::Parse<'a> for #name #arguments {
            type Params = #params;
            type Order = #order;
            type Endian = #endian;
            #(const SIZE: rt::Option<usize> = Some(#size);)*

            #inline
            fn parse(r: &mut rt::Reader<'a>, e: #endian, params: #params) -> rt::Result<Self> {
                let #before = r.#peek();
                #(let #noted = r.horizon();)*
                #body
            }

            #[inline]
            fn context(&self) -> (rt::Origin<'a>, #endian, #params) { (self.origin, #given_order, #given_params) }

            #(#[inline] fn horizon(&self) -> usize { self.#kept })*
        }
    }
}

/// `Debug` leaves out pooled and pinned fields, since their offsets may run in a circle.
fn traits(scope: &Scope<'_>, view: &View) -> TokenStream {
    let Scope { cx, id, item, .. } = *scope;
    let (name, generics, editor) = (
        cx.path(&item.name, "View"),
        scope.generics(),
        cx.path(&item.name, "Editor"),
    );
    let (followed, shown): (Vec<&Accessor>, Vec<_>) = view
        .accessors
        .iter()
        .partition(|accessor| matches!(accessor.access, Access::Followed(_)));
    let shown = shown
        .iter()
        .map(|accessor| known_as(cx.accessor_name(id, accessor.var), scope.text(accessor.var)));
    let more = (!followed.is_empty()).then(|| quote!(, more = true));
    let (owned, sizes) = (
        (!cx.config.views_only && !cx.struct_borrows(id))
            .then(|| cx.declared(&item.name))
            .into_iter(),
        scope.fixed_sizes(),
    );
    quote!(rt::view! { #name, #generics, #editor, [#(#shown),*] #more #(, of = #owned)* #sizes })
}

fn branch_enum(scope: &Scope<'_>, branch: &Branch) -> TokenStream {
    let (name, parameters) = (
        scope.field_item("View"),
        scope.parameters_for(scope.branch_generics(branch)),
    );
    let docs = doc_lines(&format!(
        "The arms of `{}.{}`, in a view.",
        scope.item.name.text,
        scope.text(scope.field)
    ));
    let variants = branch.arms.iter().map(|arm| {
        let (docs, variant, data) = (
            scope.cx.docs(&arm.name),
            variant_name(arm),
            arm.op.iter().map(|op| scope.view_type(op)),
        );
        quote!(#docs #variant #((#data))*)
    });
    quote! {
        #docs
        #[derive(Clone, Copy, Debug)]
        #[non_exhaustive]
        pub enum #name #parameters { #(#variants,)* }
    }
}
