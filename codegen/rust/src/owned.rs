//! Owned values: plain structs without their derived fields and constants.

use bytespec_front::ir::{Scalar, Shown, ValueType, VarId};
use bytespec_front::program::{Arm, Branch, Local, Op, Slot, TermKind};
use proc_macro2::TokenStream;
use quote::quote;

use crate::scope::{Mode, Scope};
use crate::serde::Support;
use crate::tokens::{doc_lines, field_init, has_lifetime, number, with_lifetime};
use crate::types::{as_branch, variant_name};

/// Rust has `Default` for arrays up to this length.
const LONGEST_DEFAULT: usize = 32;

/// The struct with its traits, and the enums of its `match` fields.
pub(crate) fn items(scope: &Scope<'_>) -> TokenStream {
    let Scope { cx, id, item, .. } = *scope;
    let (name, docs, serde) = (
        cx.declared(&item.name),
        cx.docs(&item.name),
        cx.serde_derive(quote!()),
    );
    let (mut fields, mut defaults, mut support) =
        (TokenStream::new(), Vec::new(), TokenStream::new());
    if scope.selects_order() {
        let Support {
            attribute,
            functions,
        } = scope.serde_order();
        fields.extend(quote! {
            /// The byte order that the value was read in, and is written in.
            #attribute
            pub endian: rt::ByteOrder,
        });
        support.extend(functions);
    }
    for slot in scope.owned_slots() {
        let (scope, field) = (scope.in_field(slot.var), cx.field_name(id, slot.var));
        let (docs, ty) = (cx.docs(&item[slot.var].name), scope.field_type(slot));
        let Support {
            attribute,
            functions,
        } = scope.serde_field(slot);
        fields.extend(quote!(#docs #attribute pub #field: #ty,));
        defaults.push((field, scope.default_value(slot)));
        support.extend(
            [functions]
                .into_iter()
                .chain(as_branch(&slot.op).map(|branch| branch_enum(&scope, &slot.op, branch))),
        );
    }
    let (lifetime, ty) = (scope.lifetime(), scope.own_type());
    let slots = scope.owned_slots().filter(|slot| !slot.is_optional);
    let bounds: Vec<_> = slots
        .filter_map(|slot| scope.doubtful_default(slot))
        .collect();
    let is_special = !bounds.is_empty() || defaults.iter().any(|(_, value)| value.is_some());
    let default = is_special.then(|| {
        let order = scope
            .selects_order()
            .then(|| quote!(endian: rt::ByteOrder::Little,));
        let (names, values) = (
            defaults.iter().map(|(name, _)| name),
            defaults.iter().map(|(_, value)| or_plain(value.clone())),
        );
        default_impl(&ty, &bounds, quote!(Self { #order #(#names: #values),* }))
    });
    let derives = cx.derives(match default {
        Some(_) => &["Clone", "Debug", "PartialEq"],
        None => &["Clone", "Debug", "Default", "PartialEq"],
    });
    let (layout, constructor) = (
        layout_impls(scope),
        cx.config.constructors.then(|| constructor(scope)),
    );
    let (decode, encode) = (decode_impl(scope), encode_impl(&scope.in_mode(Mode::Write)));
    let (shown, as_item) = (shown_methods(&scope.in_mode(Mode::Write)), cx.item_impl(ty));
    quote! {
        #docs
        #derives
        #serde
        #[non_exhaustive]
        pub struct #name #lifetime { #fields }

        #constructor
        #default
        #support
        #shown
        #layout
        #decode
        #encode
        #as_item
    }
}

/// `new`, which takes the fields in their order.
fn constructor(scope: &Scope<'_>) -> TokenStream {
    let (lifetime, name, literal) = (scope.lifetime(), scope.own_type(), scope.owned_literal());
    let order = scope.selects_order().then(|| quote!(order: rt::ByteOrder,));
    let fields = scope.owned_slots().map(|slot| {
        let (local, ty) = (scope.var(slot.var), scope.field_type(slot));
        quote!(#local: #ty)
    });
    quote! {
        impl #lifetime #name {
            /// A value with these fields. The writer works out those that are derived.
            pub const fn new(#order #(#fields),*) -> Self { #literal }
        }
    }
}

/// A method for each `pub let` that the owned fields and the parameters decide.
fn shown_methods(scope: &Scope<'_>) -> Option<TokenStream> {
    let Scope { cx, id, item, .. } = *scope;
    let mut methods = TokenStream::new();
    for Shown {
        var, from_value, ..
    } in &item.shown
    {
        let Some(term) = from_value
            .as_ref()
            .map(|value| cx.program.of_value(id, value))
        else {
            continue;
        };
        for local in term.locals() {
            if let Local::Var(used) = local {
                cx.needs_stored(id, used, &format!("`pub let {}`", scope.text(*var)));
            }
        }
        let (name, docs) = (cx.accessor_name(id, *var), cx.docs(&item[*var].name));
        let (inputs, ty) = (scope.inputs(&term.locals()), scope.plain_type(*var));
        let params = (!inputs.is_empty()).then(|| cx.params_type(id)).into_iter();
        let (ty, value) = match scope.computed(&term, cx.program.holder(id, *var)) {
            code if code.can_fail() => (quote!(rt::Result<#ty>), quote!(#code)),
            code => (ty, code.value()),
        };
        methods.extend(quote! {
            #docs
            #[inline]
            pub fn #name(&self #(, params: #params)*) -> #ty { #inputs #value }
        });
    }
    let name = scope.elided_type();
    (!methods.is_empty()).then(|| quote!(impl #name { #methods }))
}

fn or_plain(value: Option<TokenStream>) -> TokenStream {
    value.unwrap_or(quote!(rt::Default::default()))
}

/// It holds only if each of `bounds` has a default. The `for` makes it no error if one has none.
fn default_impl(ty: &TokenStream, bounds: &[TokenStream], value: TokenStream) -> TokenStream {
    let lifetime = has_lifetime(ty).then(|| quote!(<'a>));
    let clause = (!bounds.is_empty()).then(|| quote!(where #(for<'any> #bounds: rt::Default),*));
    quote!(impl #lifetime rt::Default for #ty #clause { fn default() -> Self { #value } })
}

/// The default of a value, unless its type has that itself.
fn own_default(op: &Op) -> Option<TokenStream> {
    match op.content() {
        Op::Bytes(bytes) => bytes
            .inline
            .filter(|&count| count > LONGEST_DEFAULT)
            .map(number)
            .map(|count| quote!([0; #count])),
        Op::Loop(array) => match (array.inline?, own_default(&array.element)) {
            (..=LONGEST_DEFAULT, None) => None,
            (_, element) => {
                Some(or_plain(element)).map(|element| quote!(rt::from_fn(|_| #element)))
            }
        },
        Op::Number(_)
        | Op::Text(_)
        | Op::Stream(_)
        | Op::Region(..)
        | Op::Branch(_)
        | Op::Call(_) => None,
    }
}

impl Scope<'_> {
    /// The generics of the struct's value.
    fn lifetime(&self) -> Option<TokenStream> {
        self.cx.struct_borrows(self.id).then(|| quote!(<'a>))
    }

    /// Its type, with those.
    fn own_type(&self) -> TokenStream {
        let (name, lifetime) = (self.cx.declared(&self.item.name), self.lifetime());
        quote!(#name #lifetime)
    }

    /// Its type, for an `impl` that declares no lifetime.
    fn elided_type(&self) -> TokenStream {
        with_lifetime(self.own_type(), "_")
    }

    /// The number that a field has in the default value: one that the spec allows, if it can tell. The
    /// second is the default of its type.
    fn default_number(&self, var: VarId) -> Option<(i128, i128)> {
        let (declared, slot) = (&self.item[var], self.slot(var)?);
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
        Some((slot.default.or(least).unwrap_or(plain), plain))
    }

    /// A field's value in the default struct, unless its type has that itself.
    fn default_value(&self, slot: &Slot) -> Option<TokenStream> {
        match slot.op.content() {
            _ if slot.is_optional || self.cx.given(self.id, slot.var).is_some() => None,
            Op::Number(number) if !matches!(number.value, Scalar::F32 | Scalar::F64) => {
                let (value, _) = self
                    .default_number(slot.var)
                    .filter(|(value, plain)| value != plain)?;
                Some(self.cx.literal(number.value, value))
            }
            op => own_default(op),
        }
    }

    /// The body of a function that reads or makes up an owned value.
    pub(crate) fn owned_body(&self) -> TokenStream {
        let (program, mut more) = (&self.cx.program, self.record_locals());
        more.extend(self.conversion_locals());
        let body = if self.mode == Mode::Draw {
            program.draw(self.id, &more)
        } else {
            program.read(self.id, &more)
        };
        let (held, value) = (self.hold_fields(), self.owned_literal());
        self.body(&body, quote!(#held Ok(#value)))
    }

    /// The struct literal that ends a function which has each stored field in a local.
    pub(crate) fn owned_literal(&self) -> TokenStream {
        if let Some(record) = self.record() {
            return self.record_literal(record);
        }
        let inits = self
            .owned_slots()
            .map(|slot| field_init(self.cx.field_name(self.id, slot.var), self.var(slot.var)));
        let endian = self.selects_order().then(|| quote!(endian: order,));
        quote!(Self { #endian #(#inits),* })
    }

    /// The body of a function that writes `self` and ends with `result`.
    pub(crate) fn write_body(&self, result: TokenStream) -> TokenStream {
        let (body, verify) = (
            self.cx.program.write(self.id, &self.record_locals()),
            self.verify_kept(),
        );
        let (converted, body) = (
            self.convert_fields(),
            self.body(&body, quote!(#verify #result)),
        );
        quote!(#converted #body)
    }

    /// The body of `Plain::store`.
    pub(crate) fn store_body(&self) -> TokenStream {
        let mut scope = self.in_mode(Mode::Write);
        scope.is_storing = true;
        scope.write_body(quote!(Ok(())))
    }

    /// The body of `Encode::encode`, which gives the parameters with the derived ones as it found them.
    pub(crate) fn encode_body(&self) -> TokenStream {
        let derived = self
            .item
            .params
            .iter()
            .filter(|&&param| self.item[param].is_derived_param());
        let found: Vec<_> = derived
            .map(|&param| {
                field_init(
                    self.cx.field_name(self.id, param),
                    self.name(Local::Var(param)),
                )
            })
            .collect();
        if found.is_empty() {
            return self.write_body(quote!(Ok(params)));
        }
        let ty = self.cx.params_type(self.id);
        self.write_body(quote!(Ok(#ty { #(#found,)* ..params })))
    }

    /// Whether it fills a pool, for which a writer must own its bytes.
    pub(crate) fn has_pools(&self) -> bool {
        self.item.vars.iter().any(|var| var.ty == ValueType::Pool)
    }

    /// The methods of `Encode` that have this body. It writes to any buffer, unless it `owns_bytes`.
    pub(crate) fn encode_methods(
        &self,
        inline: &TokenStream,
        body: TokenStream,
        owns_bytes: bool,
    ) -> TokenStream {
        let (params, endian, buffer) = (
            self.cx.params_type(self.id),
            &self.cx.endian,
            &self.cx.buffer,
        );
        if owns_bytes {
            return quote! {
                #inline
                fn encode<#endian: rt::Endian>(&self, w: &mut rt::Writer, e: #endian, params: #params) -> rt::Result<#params> { #body }
            };
        }
        quote! {
            #inline
            fn encode_to<#buffer: rt::Output, #endian: rt::Endian>(&self, w: &mut rt::Writer<#buffer>, e: #endian, params: #params) -> rt::Result<#params> { #body }

            rt::encode_to_owned!();
        }
    }

    /// `Decode::skip_over`, for input with this lifetime.
    pub(crate) fn skip_method(&self, input: TokenStream, body: TokenStream) -> TokenStream {
        let (params, endian) = (self.cx.params_type(self.id), &self.cx.endian);
        quote!(fn skip_over<#endian: rt::Endian>(r: &mut rt::Reader<#input>, e: #endian, params: #params) -> rt::Result<()> { #body })
    }

    /// A small record is inlined into the loop over its array, where its bounds checks fold away.
    pub(crate) fn inline_attribute(&self) -> TokenStream {
        const SMALL_WEIGHT: u64 = 512;
        let is_leaf = || {
            !self
                .slots()
                .iter()
                .flat_map(|slot| slot.op.all())
                .any(|op| matches!(op, Op::Call(_)))
        };
        if self.item.layout.weight <= SMALL_WEIGHT
            && (self.item.layout.stride.is_some() || is_leaf())
        {
            quote!(#[cfg_attr(not(debug_assertions), inline(always))])
        } else {
            quote!(#[inline])
        }
    }

    /// The used and the allocated size for the runtime's macros, if they are fixed.
    pub(crate) fn fixed_sizes(&self) -> Option<TokenStream> {
        let fixed = self
            .item
            .layout
            .fixed
            .filter(|fixed| u32::try_from(fixed.allocated).is_ok())?;
        let (used, allocated) = (number(fixed.used), number(fixed.allocated));
        Some(quote!(, used = #used, allocated = #allocated))
    }
}

fn branch_enum(scope: &Scope<'_>, op: &Op, branch: &Branch) -> TokenStream {
    let (name, serde) = (
        scope.owned_type(op.content()),
        scope.cx.serde_derive(quote!()),
    );
    let docs = doc_lines(&format!(
        "The arms of `{}.{}`.",
        scope.item.name.text,
        scope.text(scope.field)
    ));
    // The default is the arm that the default tag selects, unless that one would never end.
    let tag = branch.tag.as_ref().and_then(|tag| match tag.kind {
        TermKind::Local(Local::Var(var)) | TermKind::Required(var) => scope.default_number(var),
        _ => None,
    });
    let is_selected = |arm: &&Arm| {
        arm.pattern
            .as_ref()
            .zip(tag)
            .is_none_or(|(set, (tag, _))| set.contains(tag))
    };
    let is_finite = |arm: &&Arm| !matches!(arm.op.as_ref().map(Op::content), Some(Op::Call(call)) if call.is_boxed);
    let arms = || branch.arms.iter();
    let default = arms()
        .find(is_selected)
        .filter(is_finite)
        .or(arms().find(is_finite))
        .or(arms().next());
    let default = default.map(|arm| {
        let (variant, data) = (
            variant_name(arm),
            arm.op
                .as_ref()
                .map(|op| or_plain(own_default(op)))
                .into_iter(),
        );
        let bounds = Vec::from_iter(arm.op.as_ref().and_then(|op| scope.doubtful_part(op)));
        default_impl(&name, &bounds, quote!(Self::#variant #((#data))*))
    });
    let mut functions = TokenStream::new();
    let variants = arms().enumerate().map(|(index, arm)| {
        let (text, docs, variant) = (&arm.name.text, scope.cx.docs(&arm.name), variant_name(arm));
        let rename = serde.as_ref().map(|_| quote!(#[serde(rename = #text)]));
        let data = arm.op.as_ref().map(|op| {
            let (
                Support {
                    attribute,
                    functions: own,
                },
                ty,
            ) = (scope.serde_arm(index, op), scope.owned_type(op));
            functions.extend(own);
            quote!((#attribute #ty))
        });
        quote!(#docs #rename #variant #data)
    });
    let variants: Vec<TokenStream> = variants.collect();
    let derives = scope.cx.derives(&["Clone", "Debug", "PartialEq"]);
    quote! {
        #docs
        #derives
        #serde
        #[non_exhaustive]
        pub enum #name { #(#variants,)* }

        #functions
        #default
    }
}

fn layout_impls(scope: &Scope<'_>) -> TokenStream {
    let Scope { cx, id, item, .. } = *scope;
    let (name, params, order, layout) = (
        scope.elided_type(),
        cx.params_type(id),
        scope.order_source(),
        &item.layout,
    );
    let [min_size, remainder, modulus] = [
        layout.min_size,
        layout.sizes.remainder,
        layout.sizes.modulus,
    ]
    .map(number);
    let size = match layout.fixed.map(|fixed| number(fixed.allocated)) {
        Some(size) => Some(quote!(const SIZE: rt::Option<u64> = Some(#size);)),
        None => (layout.sizes.modulus != 1)
            .then(|| quote!(const SIZE_MODULO: (u64, u64) = (#remainder, #modulus);)),
    };
    let is_open_ended = layout.is_open_ended.then(|| {
        quote!(
            const IS_OPEN_ENDED: bool = true;
        )
    });
    let sizes = scope.fixed_sizes().map(|sizes| quote!(rt::fixed_size! { #name #sizes })).or_else(|| {
        let stride = if item.params.is_empty() { scope.stride_body()? } else { layout.stride.as_ref().map(|_| quote!(params.stride()))? };
        Some(quote!(impl rt::Strided for #name { #[inline(always)] fn stride(params: #params) -> rt::Result<u64> { #stride } }))
    });
    quote! {
        impl rt::Layout for #name {
            type Params = #params;
            type Order = #order;
            const MIN_SIZE: u64 = #min_size;
            #size
            #is_open_ended
        }

        #sizes
    }
}

fn decode_impl(scope: &Scope<'_>) -> TokenStream {
    let Scope { cx, id, item, .. } = *scope;
    let (name, params, endian) = (scope.own_type(), cx.params_type(id), &cx.endian);
    let (inline, body) = (scope.inline_attribute(), scope.owned_body());
    let links = (item.layout.has_links).then(|| Scope::link_items(scope.link_arm()));
    if let Some(loans) = scope.loan_params() {
        let lifetime = scope.lifetime();
        let input = lifetime.clone().unwrap_or(quote!(<'_>));
        return quote! {
        impl #lifetime #name {
            #[doc(hidden)]
            #inline
            pub fn __decode<#endian: rt::Endian>(r: &mut rt::Reader #input, e: #endian, params: #params #loans) -> rt::Result<Self> { #body }
        }

        impl<'a> rt::Decode<'a> for #name {
            fn decode<#endian: rt::Endian>(_: &mut rt::Reader<'a>, _: #endian, _: #params) -> rt::Result<Self> { Err(rt::Lent::missing()) }
            #links
        }
        };
    }
    let bulk = item
        .layout
        .stride
        .as_ref()
        .map(|_| quote!(rt::read_in_bulk!('a);));
    let skip = (scope.is_worth_skipping() && !cx.config.borrowed).then(|| match cx.has_views {
        false => scope.skip_method(quote!('a), scope.skip_body()),
        true => quote!(rt::skip_by_view!('a);),
    });
    quote! {
        impl<'a> rt::Decode<'a> for #name {
            #inline
            fn decode<#endian: rt::Endian>(r: &mut rt::Reader<'a>, e: #endian, params: #params) -> rt::Result<Self> { #body }
            #bulk
            #skip
            #links
        }
    }
}

fn encode_impl(scope: &Scope<'_>) -> TokenStream {
    let Scope { cx, id, .. } = *scope;
    let (name, params, inline) = (
        scope.elided_type(),
        cx.params_type(id),
        scope.inline_attribute(),
    );
    if cx.program.is_plain(id) {
        let body = scope.store_body();
        return quote! {
            impl rt::Plain for #name {
                #inline
                fn store(&self, w: &mut impl rt::Sink, e: impl rt::Endian, params: #params) -> rt::Result<()> { #body }
            }

            rt::encode_plain! { #name }
        };
    }
    if let Some(loans) = scope.loan_params() {
        let (endian, buffer, mut body) = (&cx.endian, &cx.buffer, scope.encode_body());
        if scope.has_pools() {
            body = quote!(w.owning(|w| { #body }));
        }
        let methods = scope.encode_methods(&inline, quote!(Err(rt::Lent::missing())), true);
        return quote! {
        impl #name {
            #[doc(hidden)]
            #inline
            pub fn __encode<#buffer: rt::Output, #endian: rt::Endian>(&self, w: &mut rt::Writer<#buffer>, e: #endian, params: #params #loans) -> rt::Result<#params> { #body }
        }

        impl rt::Encode for #name { #methods }
        };
    }
    let methods = scope.encode_methods(&inline, scope.encode_body(), scope.has_pools());
    quote!(impl rt::Encode for #name { #methods })
}
