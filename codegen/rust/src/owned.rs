//! Owned values: plain structs without their derived fields and constants.

use bytespec_front::ir::{
    Arm, Field, Match, MemberId, Order, Scalar, StructId, Type, ValueType, VarId,
};
use bytespec_front::upper_camel_case;
use proc_macro2::{Ident, TokenStream};
use quote::quote;

use crate::context::embedded_structs;
use crate::names::ident;
use crate::params;
use crate::scope::{Scope, value_scalar};
use crate::serde::Support;
use crate::tokens::{allow_lints, doc_lines, docs, number};

/// `field: local`, or its short form.
pub(crate) fn field_init(field: &Ident, local: &Ident) -> TokenStream {
    if field == local {
        quote!(#field)
    } else {
        quote!(#field: #local)
    }
}

pub(crate) fn variant_name(arm: &Arm) -> Ident {
    ident(&upper_camel_case(&arm.name.text))
}

pub(crate) fn arm_docs(arm: &Arm) -> TokenStream {
    docs(&arm.name, &format!("The arm `{}`.", arm.name.text))
}

pub(crate) fn as_match(field: &Field) -> Option<&Match> {
    match field.ty.content() {
        Type::Match(choice) => Some(choice),
        _ => None,
    }
}

impl Scope<'_> {
    /// The path of a type that is named after one of the struct's fields.
    pub(crate) fn field_item(&self, field: &Field, suffix: &str) -> TokenStream {
        let field_name = upper_camel_case(&self.item[field.var].name.text);
        self.cx
            .path(&self.item.name, &format!("{field_name}{suffix}"))
    }

    /// Whether a struct that the field holds directly must be boxed, since it holds this one.
    pub(crate) fn is_boxed(&self, field: &Field, id: StructId) -> bool {
        field.is_recursive && self.cx.embeds(id, self.id)
    }

    /// Whether the field would make its struct infinitely large, if nothing in it were boxed.
    pub(crate) fn has_box(&self, field: &Field) -> bool {
        embedded_structs(&field.ty)
            .into_iter()
            .any(|id| self.is_boxed(field, id))
    }

    /// The owned form of a field's or an arm's type.
    pub(crate) fn owned_type(&self, field: &Field, ty: &Type) -> TokenStream {
        let unboxed = self.element_type(field, ty);
        match ty.content() {
            Type::Struct { id, .. } if self.is_boxed(field, *id) => quote!(rt::Box<#unboxed>),
            _ => unboxed,
        }
    }

    pub(crate) fn element_type(&self, field: &Field, ty: &Type) -> TokenStream {
        let sequence = |element: TokenStream, inline: Option<usize>| match inline.map(number) {
            Some(count) => quote!([#element; #count]),
            None => quote!(rt::Vec<#element>),
        };
        match ty.content() {
            Type::Bytes { inline, .. } => sequence(quote!(u8), *inline),
            Type::Text(_) => quote!(rt::String),
            Type::Array(array) => sequence(self.element_type(field, &array.element), array.inline),
            Type::Struct { id, .. } => self.cx.path(&self.cx.spec[*id].name, ""),
            Type::Match(_) => self.field_item(field, ""),
            Type::Region(_) => quote!(rt::Compressed),
            other => value_scalar(other)
                .map(|scalar| self.cx.scalar_type(scalar))
                .unwrap_or_default(),
        }
    }

    /// `ty`, inside an `Option` if the field is optional.
    pub(crate) fn optional_type(
        &self,
        member: MemberId,
        field: &Field,
        ty: TokenStream,
    ) -> TokenStream {
        if self.is_optional(member, field) {
            quote!(rt::Option<#ty>)
        } else {
            ty
        }
    }

    pub(crate) fn field_docs(&self, field: &Field) -> TokenStream {
        let name = &self.item[field.var].name;
        docs(name, &format!("The field `{}`.", name.text))
    }

    /// The struct literal that ends a function which has each stored field in a local.
    pub(crate) fn owned_literal(&self) -> TokenStream {
        if let Some(record) = self.record() {
            return self.record_literal(record);
        }
        let fields = self.stored_fields();
        let inits = fields.map(|(_, field)| {
            field_init(
                self.cx.field_name(self.id, field.var),
                self.local(field.var),
            )
        });
        let endian = self.selects_order().then(|| quote!(endian: order,));
        quote!(Self { #endian #(#inits),* })
    }

    /// The number that a field has in the default value: one that the spec allows, if it can tell.
    fn default_number(&self, var: VarId) -> Option<i128> {
        let (declared, field) = (&self.item[var], self.item.field_of(var)?);
        let plain = match declared.ty {
            ValueType::Enum(id) if !self.cx.spec[id].is_open => {
                self.cx.spec[id].variants.first()?.value
            }
            _ => 0,
        };
        let least = declared
            .values
            .hull()
            .filter(|_| !declared.values.contains(plain))
            .map(|hull| hull.min);
        Some(field.default.or(least).unwrap_or(plain))
    }

    fn default_value(&self, member: MemberId, field: &Field) -> TokenStream {
        let scalar =
            value_scalar(&field.ty).filter(|scalar| !matches!(scalar, Scalar::F32 | Scalar::F64));
        match scalar.zip(self.default_number(field.var)) {
            _ if self.is_optional(member, field) => quote!(None),
            Some((scalar, value)) => self.cx.literal(scalar, value),
            None => default_of(&field.ty),
        }
    }
}

fn default_of(ty: &Type) -> TokenStream {
    match ty.content() {
        Type::Bytes {
            inline: Some(count),
            ..
        } => {
            let count = number(*count);
            quote!([0; #count])
        }
        Type::Array(array) if array.inline.is_some() => {
            let element = default_of(&array.element);
            quote!(rt::from_fn(|_| #element))
        }
        _ => quote!(rt::Default::default()),
    }
}

pub(crate) fn items(scope: &Scope<'_>) -> TokenStream {
    let Scope { cx, id, item, .. } = *scope;
    let (name, allow) = (ident(&item.name.text), allow_lints());
    let type_docs = docs(
        &item.name,
        &format!("The struct `{}` of the spec.", item.name.text),
    );
    let names: Vec<&Ident> = scope
        .stored_fields()
        .map(|(_, field)| cx.field_name(id, field.var))
        .collect();
    let field_docs = scope
        .stored_fields()
        .map(|(_, field)| scope.field_docs(field));
    let types = scope.stored_fields();
    let types = types.map(|(member, field)| {
        scope.optional_type(member, field, scope.owned_type(field, &field.ty))
    });
    let defaults = scope
        .stored_fields()
        .map(|(member, field)| scope.default_value(member, field));
    let serde = cx.serde_derive(quote!());
    let supports = scope
        .stored_fields()
        .map(|(member, field)| scope.serde_field(field, scope.is_optional(member, field)));
    let (attributes, functions): (Vec<_>, Vec<_>) = supports
        .map(|support| (support.attribute, support.functions))
        .unzip();
    let Support {
        attribute: order_attribute,
        functions: order_functions,
    } = scope.serde_order();
    let endian = scope.selects_order().then(|| {
        quote! {
            /// The byte order that the value was read in, and is written in.
            #order_attribute
            pub endian: rt::ByteOrder,
        }
    });
    let default_endian = scope
        .selects_order()
        .then(|| quote!(endian: rt::ByteOrder::Little,));
    let choices = scope
        .stored_fields()
        .filter_map(|(_, field)| Some(match_enum(scope, field, as_match(field)?)));
    let (layout, strided) = (layout_impls(scope), params::strided_impl(scope));
    quote! {
        #type_docs #allow
        #[derive(Clone, Debug, PartialEq)]
        #serde
        #[non_exhaustive]
        pub struct #name {
            #endian
            #(#field_docs #attributes pub #names: #types,)*
        }

        #allow
        impl rt::Default for #name {
            fn default() -> Self {
                Self { #default_endian #(#names: #defaults),* }
            }
        }

        #order_functions
        #(#functions)*
        #(#choices)* #layout #strided
    }
}

fn match_enum(scope: &Scope<'_>, field: &Field, choice: &Match) -> TokenStream {
    let (name, allow) = (scope.field_item(field, ""), allow_lints());
    let type_docs = doc_lines(&format!(
        "The arms of `{}.{}`.",
        scope.item.name.text, scope.item[field.var].name.text
    ));
    let serde = scope.cx.serde_derive(quote!());
    let support =
        |(index, arm): (usize, &Arm)| arm.ty.as_ref().map(|ty| scope.serde_arm(field, index, ty));
    let supports: Vec<Support> = choice
        .arms
        .iter()
        .enumerate()
        .map(|arm| support(arm).unwrap_or_default())
        .collect();
    let functions = supports.iter().map(|support| &support.functions);
    let variants = choice
        .arms
        .iter()
        .zip(&supports)
        .map(|(arm, Support { attribute, .. })| {
            let text = &arm.name.text;
            let rename = serde.as_ref().map(|_| quote!(#[serde(rename = #text)]));
            let (docs, variant) = (arm_docs(arm), variant_name(arm));
            let data = arm
                .ty
                .as_ref()
                .map(|ty| scope.owned_type(field, ty))
                .map(|ty| quote!((#attribute #ty)));
            quote!(#docs #rename #variant #data)
        });
    // The default is the arm that the default tag selects, unless that one would never end.
    let tag = choice
        .tag
        .as_var()
        .and_then(|var| scope.default_number(var));
    let is_selected = |arm: &&Arm| {
        arm.pattern
            .as_ref()
            .zip(tag)
            .is_none_or(|(set, tag)| set.contains(tag))
    };
    let is_finite = |arm: &&Arm| {
        !arm.ty
            .iter()
            .flat_map(embedded_structs)
            .any(|id| scope.is_boxed(field, id))
    };
    let default = choice.arms.iter().find(is_selected).filter(is_finite);
    let default = default
        .or(choice.arms.iter().find(is_finite))
        .or(choice.arms.first())
        .map(|arm| {
            let (variant, data) = (
                variant_name(arm),
                arm.ty
                    .as_ref()
                    .map(default_of)
                    .map(|value| quote!((#value))),
            );
            quote!(Self::#variant #data)
        });
    quote! {
        #type_docs #allow
        #[derive(Clone, Debug, PartialEq)]
        #serde
        #[non_exhaustive]
        pub enum #name {
            #(#variants,)*
        }

        #(#functions)*

        #allow
        impl rt::Default for #name {
            fn default() -> Self {
                #default
            }
        }
    }
}

fn layout_impls(scope: &Scope<'_>) -> TokenStream {
    let Scope { cx, id, item, .. } = *scope;
    let (name, params, order, allow) = (
        ident(&item.name.text),
        cx.params_type(id),
        scope.order_source(),
        allow_lints(),
    );
    let min_size = number(item.layout.min_size);
    let size = item.layout.fixed.map(|fixed| number(fixed.allocated));
    let size = size.map(|size| quote!(const SIZE: rt::Option<u64> = Some(#size);));
    let sizes = item.layout.sizes;
    let (remainder, modulus) = (number(sizes.remainder), number(sizes.modulus));
    let modulo = (item.layout.fixed.is_none() && sizes.modulus != 1)
        .then(|| quote!(const SIZE_MODULO: (u64, u64) = (#remainder, #modulus);));
    let is_open_ended = item.layout.is_open_ended.then(|| {
        quote!(
            const IS_OPEN_ENDED: bool = true;
        )
    });
    let (view, endian) = (cx.path(&item.name, "View"), &cx.endian);
    let (arguments, given) = (scope.view_generics().1, scope.order(Order::Inherited));
    let fixed = fixed_size_impl(scope, quote!(), quote!(#name));
    quote! {
        #allow
        impl rt::Layout for #name {
            type Params = #params;
            type Order = #order;
            const MIN_SIZE: u64 = #min_size;
            #size
            #modulo
            #is_open_ended
        }

        #allow
        impl rt::HasView for #name {
            type View<'a, #endian: rt::Endian> = #view #arguments;

            #[inline]
            fn parse_view<'a, #endian: rt::Endian>(r: &mut rt::Reader<'a>, e: #endian, params: #params) -> rt::Result<Self::View<'a, #endian>> {
                rt::Parse::parse(r, #given, params)
            }
        }
        #fixed
    }
}

/// The used and allocated size, for the owned type or the view.
pub(crate) fn fixed_size_impl(
    scope: &Scope<'_>,
    generics: TokenStream,
    ty: TokenStream,
) -> Option<TokenStream> {
    let fixed = scope
        .item
        .layout
        .fixed
        .filter(|fixed| u32::try_from(fixed.allocated).is_ok())?;
    let (used, allocated, allow) = (number(fixed.used), number(fixed.allocated), allow_lints());
    Some(quote! {
        #allow
        impl #generics rt::FixedSize for #ty {
            const USED_SIZE: usize = #used;
            const ALLOCATED_SIZE: usize = #allocated;
        }
    })
}
