//! Views: what they keep of each field, and the function that makes one.

mod accessors;
mod editor;
mod elements;

use bytespec_front::ir::{
    self, Array, Coverage, Encoding, Expr, ExprKind, Field, Mark, MemberId, MemberKind, Order,
    OrderSource, Placement, ReadStep, Role, Run, Slot, Source, StructId, Type, VarId, VarKind,
};
use proc_macro2::{Ident, TokenStream};
use quote::quote;

use crate::context::named_structs;
use crate::names::ident;
use crate::owned::{arm_docs, as_match, fixed_size_impl, variant_name};
use crate::read::inline_attribute;
use crate::scope::{Mode, Scope, value_scalar};
use crate::tokens::{allow_lints, doc_lines, has_lifetime, mentions, number};

/// What a view keeps of a field.
#[derive(Clone, Copy)]
pub(crate) enum Storage<'a> {
    /// The bytes of the run that it is in.
    Run(&'a Run, &'a Slot),
    /// The bytes of a scalar.
    Bytes,
    /// Its value, which only borrows.
    Value,
    /// Its bytes, since reading it can fail or its value would hold this view.
    Lazy,
    /// Nothing: it is pooled or pinned.
    Pointer,
}

/// Whether a field's method returns a `Result`.
pub(crate) fn accessor_can_fail(scope: &Scope<'_>, var: VarId) -> bool {
    let (VarKind::Field(member), Some(field)) = (&scope.item[var].kind, scope.item.field_of(var))
    else {
        return false;
    };
    match scope.storage(*member, field) {
        Storage::Run(..) | Storage::Bytes => {
            matches!(field.ty, Type::Number(ir::Number { value: scalar, encoding: ir::NumberEncoding::Fixed }) if scope.cx.spec.scalar_needs_check(scalar))
        }
        Storage::Value => false,
        Storage::Lazy | Storage::Pointer => true,
    }
}

impl<'a> Scope<'a> {
    fn runs(&self) -> impl Iterator<Item = &'a Run> + use<'a> {
        self.item.read.iter().filter_map(|step| match step {
            ReadStep::Run(run) => Some(run),
            _ => None,
        })
    }

    pub(crate) fn storage(&self, member: MemberId, field: &Field) -> Storage<'a> {
        let slot_in =
            |run: &'a Run| Some((run, run.slots.iter().find(|slot| slot.member == member)?));
        if let Some((run, slot)) = self.runs().find_map(slot_in) {
            return Storage::Run(run, slot);
        }
        let is_unchecked = self.item.layout.stride.is_some() && !self.is_total(&field.ty);
        match (&field.placement, &field.ty) {
            (Placement::Pooled { .. } | Placement::Pinned { .. }, _) => Storage::Pointer,
            (
                _,
                Type::Number(ir::Number {
                    value: _,
                    encoding: ir::NumberEncoding::Fixed,
                })
                | Type::Number(ir::Number {
                    encoding: ir::NumberEncoding::Width(_),
                    ..
                }),
            ) => Storage::Bytes,
            _ if is_unchecked || self.has_box(field) => Storage::Lazy,
            _ => Storage::Value,
        }
    }

    /// Whether any bytes of the right number make a view of this type.
    fn is_total(&self, ty: &Type) -> bool {
        match ty {
            Type::Number(ir::Number {
                value: scalar,
                encoding: ir::NumberEncoding::Fixed,
            }) => !self.cx.spec.scalar_needs_check(*scalar),
            Type::Number(ir::Number {
                encoding: ir::NumberEncoding::Width(_),
                ..
            })
            | Type::Bytes { .. } => true,
            Type::Text(_) => true,
            Type::Array(array) => self.is_indexed(array),
            Type::Struct { id, .. } => self.cx.spec[*id].layout.stride.is_some(),
            Type::Region(region) => match &region.source {
                Source::Size(_) => matches!(
                    region.inner,
                    Type::Bytes { count: None, .. } | Type::Text(_)
                ),
                Source::Filler { .. } => true,
                _ => false,
            },
            Type::Number(_) | Type::Match(_) => false,
        }
    }

    /// Whether a view finds any element of the array without looking at the others.
    pub(crate) fn is_indexed(&self, array: &Array) -> bool {
        array.stride.is_some() && self.is_total(&array.element)
    }

    /// Whether a checksum of this struct covers the member.
    fn is_summed(&self, member: MemberId) -> bool {
        let boundary = |mark| match mark {
            Mark::Start => 0,
            Mark::Before(MemberId(index)) => index,
            Mark::After(MemberId(index)) => index + 1,
            Mark::End => usize::MAX,
        };
        let covers = |(_, field): (MemberId, &Field)| match &field.role {
            Role::Checksum(sum) => match sum.coverage {
                Coverage::Range(from, to) => (boundary(from)..boundary(to)).contains(&member.0),
                Coverage::Pooled(target) | Coverage::Plain(target) => target == member,
                Coverage::File => true,
            },
            _ => false,
        };
        self.cx.holds_file_sum(self.id) || self.item.fields().any(covers)
    }

    /// Whether nothing inside the field can be edited in place. Its own types know which of their fields
    /// an expression looks at, unless they are in another module.
    pub(crate) fn is_sealed(&self, member: MemberId, field: &Field) -> bool {
        let (structs, mut has_array, mut has_sentinel) = (named_structs(&field.ty), false, false);
        field.ty.walk(&mut |ty| {
            if let Type::Array(array) = ty {
                has_array = true;
                has_sentinel |= matches!(array.repeat, bytespec_front::ir::Repeat::Until { .. });
            }
        });
        let is_inspected = has_sentinel
            || field.check.is_some()
            || self.is_referenced(field.var)
            || self.item[field.var].is_inspected;
        let knows_its_fields = !structs.is_empty()
            && structs
                .iter()
                .all(|&id| self.cx.is_local(&self.cx.spec[id].name));
        (has_array || !structs.is_empty())
            && (self.is_summed(member) || (is_inspected && !knows_its_fields))
    }

    pub(crate) fn struct_view_type(&self, id: StructId, order: Order) -> TokenStream {
        let (item, order) = (&self.cx.spec[id], self.order_type(order));
        let view = self.cx.path(&item.name, "View");
        if item.order == OrderSource::Open {
            quote!(#view<'a, #order>)
        } else {
            quote!(#view<'a>)
        }
    }

    /// What a view gives for a type.
    pub(crate) fn view_type(&self, field: &Field, ty: &Type) -> TokenStream {
        match ty.content() {
            Type::Bytes { inline, .. } => inline
                .map(number)
                .map_or(quote!(&'a [u8]), |count| quote!(&'a [u8; #count])),
            Type::Text(Encoding::Ascii | Encoding::Utf8) => quote!(rt::Str<'a>),
            Type::Text(_) => quote!(rt::Text<'a>),
            Type::Array(array) => {
                let element = self.element_reader_type(field, array);
                if self.is_indexed(array) {
                    quote!(rt::Array<'a, #element>)
                } else {
                    quote!(rt::List<'a, #element>)
                }
            }
            Type::Struct { id, .. } => self.struct_view_type(*id, field.order),
            Type::Match(_) => {
                let (name, (_, arguments)) =
                    (self.field_item(field, "View"), self.match_generics(field));
                quote!(#name #arguments)
            }
            Type::Region(_) => quote!(rt::CompressedView<'a>),
            other => value_scalar(other)
                .map(|scalar| self.cx.scalar_type(scalar))
                .unwrap_or_default(),
        }
    }

    /// The generic parameters of the struct's view, and the same as arguments.
    pub(crate) fn view_generics(&self) -> (TokenStream, TokenStream) {
        self.generics(true, self.item.order == OrderSource::Open)
    }

    /// The same for the view of a `match`, which has only those that its arms need.
    pub(crate) fn match_generics(&self, field: &Field) -> (TokenStream, TokenStream) {
        let arms = as_match(field).into_iter().flat_map(|choice| &choice.arms);
        let types: TokenStream = arms
            .flat_map(|arm| &arm.ty)
            .map(|ty| self.view_type(field, ty))
            .collect();
        self.generics(has_lifetime(&types), mentions(&types, &self.cx.endian))
    }

    fn generics(&self, borrows: bool, is_open: bool) -> (TokenStream, TokenStream) {
        let endian = &self.cx.endian;
        match (borrows, is_open) {
            (_, true) => (quote!(<'a, #endian: rt::Endian>), quote!(<'a, #endian>)),
            (true, false) => (quote!(<'a>), quote!(<'a>)),
            (false, false) => (quote!(), quote!()),
        }
    }

    /// The fields that have a method.
    fn named_fields(&self) -> impl Iterator<Item = (MemberId, &'a Field)> + use<'a> {
        let item = self.item;
        item.fields()
            .filter(|(_, field)| item[field.var].name.text != "_")
    }

    fn has_chosen_order(&self) -> bool {
        self.selects_order()
            || self
                .item
                .members
                .iter()
                .any(|member| matches!(member.kind, MemberKind::ChooseOrder(_)))
    }

    /// The private fields of the view, each of which `parse` has in a local of the same name.
    fn kept(&self) -> Vec<(Ident, TokenStream)> {
        let mut kept = vec![(ident("origin"), quote!(rt::Origin<'a>))];
        if self.item.order == OrderSource::Open {
            kept.push((ident("e"), self.order_type(Order::Inherited)));
        }
        if self.has_chosen_order() {
            kept.push((ident("order"), quote!(rt::ByteOrder)));
        }
        if !self.item.params.is_empty() {
            kept.push((ident("params"), self.cx.params_type(self.id)));
        }
        for (member, field) in self.named_fields() {
            let bytes = self.temp_of(member, "bytes");
            let entries = match self.storage(member, field) {
                Storage::Run(run, _) => {
                    let size = number(run.size);
                    vec![(self.run_name(run), quote!(&'a [u8; #size]))]
                }
                Storage::Bytes => vec![(bytes, quote!(&'a [u8]))],
                Storage::Value => {
                    vec![(
                        self.local(field.var).clone(),
                        self.optional_type(member, field, self.view_type(field, &field.ty)),
                    )]
                }
                Storage::Lazy => {
                    let ty = self.item[member]
                        .condition
                        .as_ref()
                        .map_or(quote!(&'a [u8]), |_| quote!(rt::Option<&'a [u8]>));
                    [vec![(bytes, ty)], self.kept_for(member, field)].concat()
                }
                Storage::Pointer => self.kept_for(member, field),
            };
            for entry in entries {
                if !kept.iter().any(|(name, _)| *name == entry.0) {
                    kept.push(entry);
                }
            }
        }
        kept
    }

    /// The pools and positions that reading a field later needs, since no method gives them.
    fn kept_for(&self, member: MemberId, field: &Field) -> Vec<(Ident, TokenStream)> {
        let vars = self.needed_vars(member, field);
        let pools = vars
            .iter()
            .filter(|&&var| matches!(self.item[var].kind, VarKind::Pool(_)));
        let pools = pools.map(|&var| (self.local(var).clone(), quote!(rt::Pool)));
        let exprs = self
            .access_exprs(member, field)
            .into_iter()
            .chain(vars.iter().filter_map(|&var| self.let_value(var)));
        pools
            .chain(
                marks_in(exprs)
                    .into_iter()
                    .map(|mark| (self.mark(mark), quote!(usize))),
            )
            .collect()
    }
}

/// The marks that the expressions name, apart from the struct's start.
fn marks_in<'e>(exprs: impl Iterator<Item = &'e Expr>) -> Vec<Mark> {
    let mut marks = Vec::new();
    for expr in exprs {
        expr.walk(&mut |part| match part.kind {
            ExprKind::Position(mark) if mark != Mark::Start && !marks.contains(&mark) => {
                marks.push(mark)
            }
            _ => {}
        });
    }
    marks
}

pub(crate) fn items(scope: &Scope<'_>) -> TokenStream {
    let Scope { cx, item, .. } = *scope;
    let text = &item.name.text;
    let (name, editor, allow) = (
        cx.path(&item.name, "View"),
        cx.path(&item.name, "Editor"),
        allow_lints(),
    );
    let (generics, arguments) = scope.view_generics();
    let endian = &cx.endian;
    let declared = if item.order == OrderSource::Open {
        quote!(<'a, #endian: rt::Endian = rt::ByteOrder>)
    } else {
        quote!(<'a>)
    };
    let type_docs = doc_lines(format!("A view of one `{text}`.\n\n{}", item.name.docs).trim_end());
    let (names, types): (Vec<Ident>, Vec<TokenStream>) = scope.kept().into_iter().unzip();
    let accessors = scope.in_mode(Mode::Access).accessors();
    let (parse, debug) = (parse_impl(scope, &names), debug_impl(scope));
    let choices = scope
        .item
        .fields()
        .filter_map(|(_, field)| match_enum(scope, field));
    let (editor_items, elements) = (editor::items(scope), elements::items(scope));
    let fixed = fixed_size_impl(scope, generics.clone(), quote!(#name #arguments));
    quote! {
        #type_docs #allow
        #[derive(Clone, Copy)]
        pub struct #name #declared {
            #(#names: #types,)*
        }

        #allow
        impl #generics #name #arguments {
            #accessors
        }

        #(#choices)* #parse

        #allow
        impl #generics rt::View<'a> for #name #arguments {
            type Editor = #editor #arguments;

            fn edit(&self) -> Self::Editor {
                #editor(*self)
            }
        }

        #fixed #debug #editor_items #elements
    }
}

fn parse_impl(scope: &Scope<'_>, kept: &[Ident]) -> TokenStream {
    let Scope { cx, id, item, .. } = *scope;
    let (name, params, order, allow) = (
        cx.path(&item.name, "View"),
        cx.params_type(id),
        scope.order_source(),
        allow_lints(),
    );
    let ((generics, arguments), endian) =
        (scope.view_generics(), scope.order_type(Order::Inherited));
    let before = scope.temp("before");
    let body = |mode| {
        scope.in_mode(mode).read_steps().finish(quote! {
            let origin = r.since(#before);
            Ok(Self { #(#kept),* })
        })
    };
    let mut checked = body(Mode::View);
    if item.layout.stride.is_some() {
        let located = body(Mode::Locate);
        if located.to_string() != checked.to_string() {
            checked = quote!(if r.is_checking() { #checked } else { #located });
        }
    }
    let size = item
        .layout
        .fixed
        .filter(|fixed| u32::try_from(fixed.allocated).is_ok())
        .map(|fixed| number(fixed.allocated));
    let size = size.map(|size| quote!(const SIZE: rt::Option<usize> = Some(#size);));
    let given_order = if item.order == OrderSource::Open {
        quote!(self.e)
    } else {
        quote!(rt::Le)
    };
    let given_params = if item.params.is_empty() {
        quote!(())
    } else {
        quote!(self.params)
    };
    let inline = inline_attribute(scope);
    quote! {
        #allow
        impl #generics rt::Parse<'a> for #name #arguments {
            type Params = #params;
            type Order = #order;
            type Endian = #endian;
            #size

            #inline
            fn parse(r: &mut rt::Reader<'a>, e: #endian, params: #params) -> rt::Result<Self> {
                let #before = r.peek();
                #checked
            }

            #[inline]
            fn context(&self) -> (rt::Origin<'a>, #endian, #params) {
                (self.origin, #given_order, #given_params)
            }
        }
    }
}

/// Pooled and pinned fields are left out, since their offsets may run in a circle.
fn debug_impl(scope: &Scope<'_>) -> TokenStream {
    let Scope { cx, id, item, .. } = *scope;
    let (name, text, allow) = (
        cx.path(&item.name, "View"),
        format!("{}View", item.name.text),
        allow_lints(),
    );
    let (generics, arguments) = scope.view_generics();
    let (pointers, shown): (Vec<_>, Vec<_>) = scope
        .named_fields()
        .partition(|&(member, field)| matches!(scope.storage(member, field), Storage::Pointer));
    let fields = shown.iter().map(|(_, field)| {
        let (text, accessor) = (&item[field.var].name.text, cx.accessor_name(id, field.var));
        quote!(.field(#text, &self.#accessor()))
    });
    let finish = if pointers.is_empty() {
        quote!(finish)
    } else {
        quote!(finish_non_exhaustive)
    };
    quote! {
        #allow
        impl #generics rt::fmt::Debug for #name #arguments {
            fn fmt(&self, f: &mut rt::fmt::Formatter<'_>) -> rt::fmt::Result {
                f.debug_struct(#text) #(#fields)* .#finish()
            }
        }
    }
}

fn match_enum(scope: &Scope<'_>, field: &Field) -> Option<TokenStream> {
    let (name, (generics, _), allow) = (
        scope.field_item(field, "View"),
        scope.match_generics(field),
        allow_lints(),
    );
    let type_docs = format!(
        "The arms of `{}.{}`, in a view.",
        scope.item.name.text, scope.item[field.var].name.text
    );
    let type_docs = doc_lines(&type_docs);
    let variants = as_match(field)?.arms.iter().map(|arm| {
        let (docs, variant) = (arm_docs(arm), variant_name(arm));
        let data = arm
            .ty
            .as_ref()
            .map(|ty| scope.view_type(field, ty))
            .map(|ty| quote!((#ty)));
        quote!(#docs #variant #data)
    });
    Some(quote! {
        #type_docs #allow
        #[derive(Clone, Copy, Debug)]
        #[non_exhaustive]
        pub enum #name #generics {
            #(#variants,)*
        }
    })
}
