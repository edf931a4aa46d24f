//! The readers of array elements in a view.
//!
//! The runtime has those for scalars and structs. Any other element gets a type of its own, which
//! holds the variables that reading an element needs.

use bytespec_front::ir::{
    self, Array, Expr, ExprKind, Field, Mark, Order, OrderSource, Repeat, Type, ValueType, VarId,
    VarKind,
};
use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::quote;

use super::marks_in;
use crate::names::ident;
use crate::scope::{Mode, Scope};
use crate::tokens::allow_lints;

/// The arrays in a field's type, outermost first.
fn arrays(field: &Field) -> Vec<&Array> {
    let mut arrays = Vec::new();
    field.ty.walk(&mut |ty| {
        if let Type::Array(array) = ty {
            arrays.push(&**array);
        }
    });
    arrays
}

/// The variable that `until` or `for` introduces.
fn element_var(array: &Array) -> Option<VarId> {
    match array.repeat {
        Repeat::Until { element, .. } | Repeat::Parallel { element, .. } => Some(element),
        Repeat::Count(_) | Repeat::ToEnd => None,
    }
}

/// Where a value's type is declared: the struct, the field, and the type of the struct's byte order.
struct Declared<'a> {
    owner: Scope<'a>,
    field: &'a Field,
    /// `None` for a byte of a byte array.
    ty: Option<&'a Type>,
    order: TokenStream,
}

impl<'a> Scope<'a> {
    /// Whether each element depends on its own element of another array.
    fn follows_source(&self, array: &Array) -> bool {
        let Repeat::Parallel { element, .. } = array.repeat else {
            return false;
        };
        self.exprs_with_strides(&array.element)
            .iter()
            .any(|expr| expr.vars().contains(&element))
    }

    fn has_own_reader(&self, array: &Array) -> bool {
        match &array.element {
            Type::Number(ir::Number {
                value: scalar,
                encoding: ir::NumberEncoding::Fixed,
            }) => self.cx.spec.scalar_needs_check(*scalar),
            // The arguments of a `for` element are evaluated for each, since there may be none.
            Type::Struct { args, .. } => {
                matches!(array.repeat, Repeat::Parallel { .. }) && !args.is_empty()
            }
            _ => true,
        }
    }

    fn reader_name(&self, field: &Field, array: &Array) -> TokenStream {
        let position = arrays(field)
            .iter()
            .position(|other| std::ptr::eq(*other, array))
            .unwrap_or(0);
        self.field_item(field, &format!("_Element{position}"))
    }

    pub(super) fn element_reader_type(&self, field: &Field, array: &Array) -> TokenStream {
        match &array.element {
            Type::Number(ir::Number {
                value: scalar,
                encoding: ir::NumberEncoding::Fixed,
            }) if !self.has_own_reader(array) => {
                let is_byte_string = matches!(scalar, bytespec_front::ir::Scalar::Enum(id) if self.cx.spec[*id].is_byte_string);
                let (encoding, order) = (
                    self.cx.encoding(*scalar),
                    self.order_type(if is_byte_string {
                        Order::Big
                    } else {
                        field.order
                    }),
                );
                quote!(rt::Scalars<#encoding, #order>)
            }
            Type::Struct { id, .. } if !self.has_own_reader(array) => {
                let (view, order) = (
                    self.struct_view_type(*id, field.order),
                    self.order_type(self.order_for(*id, field.order)),
                );
                let params = (!self.cx.spec[*id].params.is_empty())
                    .then(|| self.cx.params_type(*id))
                    .map(|ty| quote!(, #ty));
                quote!(rt::Structs<#view, #order #params>)
            }
            _ => {
                let (name, (_, arguments)) = (self.reader_name(field, array), self.view_generics());
                quote!(#name #arguments)
            }
        }
    }

    /// The reader of an array's elements. `args` are those of a struct element.
    pub(crate) fn element_reader(
        &self,
        field: &Field,
        array: &Array,
        args: Option<&TokenStream>,
    ) -> TokenStream {
        match &array.element {
            Type::Number(ir::Number {
                value: scalar,
                encoding: ir::NumberEncoding::Fixed,
            }) if !self.has_own_reader(array) => {
                let (encoding, order) = (
                    self.cx.encoding(*scalar),
                    self.scalar_order(*scalar, field.order),
                );
                quote!(rt::Scalars::<#encoding, _>::new(#order))
            }
            Type::Struct { id, .. } if !self.has_own_reader(array) => {
                let (view, order) = (
                    self.struct_view_type(*id, field.order),
                    self.order(self.order_for(*id, field.order)),
                );
                let args = args.cloned().unwrap_or(quote!(()));
                quote!(rt::Structs::<#view, _, _>::new(#order, #args))
            }
            _ => {
                let (name, progress) = (self.reader_name(field, array), self.temp("progress"));
                let captures = self
                    .captures(field, array)
                    .into_iter()
                    .map(|(name, _)| name);
                quote!(#name { #(#captures,)* #progress: rt::Default::default() })
            }
        }
    }

    /// The locals that reading an element needs, with their types.
    fn captures(&self, field: &Field, array: &Array) -> Vec<(Ident, TokenStream)> {
        let mut exprs = self.exprs_with_strides(&array.element);
        if let (Repeat::Parallel { source, filter, .. }, true) =
            (&array.repeat, self.follows_source(array))
        {
            exprs.push(source);
            exprs.extend(filter);
        }
        let mut inner = Vec::from_iter(element_var(array));
        array.element.walk(&mut |ty| {
            if let Type::Array(array) = ty {
                inner.extend(element_var(array));
            }
        });
        let vars: std::collections::BTreeSet<VarId> =
            exprs.iter().flat_map(|expr| expr.vars()).collect();
        let vars = vars.into_iter().filter(|var| !inner.contains(var));
        let mut captures: Vec<_> = vars
            .map(|var| (self.local(var).clone(), self.var_type(var)))
            .collect();
        let mut marks = marks_in(exprs.into_iter());
        marks.extend((!marks.is_empty()).then_some(Mark::Start));
        captures.extend(
            marks
                .into_iter()
                .map(|mark| (self.mark(mark), quote!(usize))),
        );
        if self.item.order == OrderSource::Open {
            captures.push((ident("e"), self.order_type(Order::Inherited)));
        }
        if field.order == Order::Chosen {
            captures.push((ident("order"), quote!(rt::ByteOrder)));
        }
        captures
    }

    fn var_type(&self, var: VarId) -> TokenStream {
        match (&self.item[var].kind, self.item.field_of(var)) {
            // Only a gated field can name a gated one, and its element reader is made once it is there.
            (VarKind::Field(member), Some(field)) => {
                self.optional_type(*member, field, self.view_type(field, &field.ty))
            }
            // Only the integers of a range are declared nowhere.
            (VarKind::Element, _) => self
                .declared_var(var)
                .map_or(quote!(i128), |declared| declared.view_type()),
            _ => self.plain_type(var),
        }
    }

    fn declared_var(&self, var: VarId) -> Option<Declared<'a>> {
        if let Some(field) = self.item.field_of(var) {
            let order = self.order_type(Order::Inherited);
            return Some(Declared {
                owner: self.clone(),
                field,
                ty: Some(&field.ty),
                order,
            });
        }
        let mut arrays = self.item.fields().flat_map(|(_, field)| arrays(field));
        match &arrays.find(|array| element_var(array) == Some(var))?.repeat {
            Repeat::Parallel { source, .. } => Some(self.declared(source)?.element()),
            _ => None,
        }
    }

    fn declared(&self, expr: &Expr) -> Option<Declared<'a>> {
        match &expr.kind {
            ExprKind::Var(var) => self.declared_var(*var),
            ExprKind::Index(array, _) => Some(self.declared(array)?.element()),
            ExprKind::Field(base, var) => {
                let ValueType::Struct(id) = base.ty else {
                    return None;
                };
                let holder = self.declared(base)?;
                let order = holder.instantiate(holder.owner.order_type(holder.field.order));
                let field = self.cx.spec[id].field_of(*var)?;
                Some(Declared {
                    owner: Scope::new(self.cx, id, Mode::View),
                    field,
                    ty: Some(&field.ty),
                    order,
                })
            }
            _ => None,
        }
    }
}

impl Declared<'_> {
    fn element(self) -> Self {
        let ty = match self.ty.map(Type::content) {
            Some(Type::Array(array)) => Some(&array.element),
            _ => None,
        };
        Self { ty, ..self }
    }

    fn view_type(&self) -> TokenStream {
        self.ty.map_or(quote!(u8), |ty| {
            self.instantiate(self.owner.view_type(self.field, ty))
        })
    }

    /// A type of the owner's, with its byte order filled in.
    fn instantiate(&self, ty: TokenStream) -> TokenStream {
        let fill = |token: TokenTree| match &token {
            TokenTree::Ident(name) if *name == self.owner.cx.endian => self.order.clone(),
            _ => token.into(),
        };
        ty.into_iter().map(fill).collect()
    }
}

pub(super) fn items(scope: &Scope<'_>) -> TokenStream {
    let scope = scope.in_mode(Mode::Access);
    let arrays = scope
        .item
        .fields()
        .flat_map(|(_, field)| arrays(field).into_iter().map(move |array| (field, array)));
    arrays
        .filter(|(_, array)| scope.has_own_reader(array))
        .map(|(field, array)| reader_items(&scope, field, array))
        .collect()
}

fn reader_items(scope: &Scope<'_>, field: &Field, array: &Array) -> TokenStream {
    let (name, (generics, arguments), allow) = (
        scope.reader_name(field, array),
        scope.view_generics(),
        allow_lints(),
    );
    let (names, types): (Vec<Ident>, Vec<TokenStream>) =
        scope.captures(field, array).into_iter().unzip();
    let (item, progress) = (
        scope.view_type(field, &array.element),
        scope.temp("progress"),
    );
    let follows_source = scope.follows_source(array);
    let next_source = match &array.repeat {
        Repeat::Parallel {
            element,
            source,
            filter,
        } if follows_source => {
            let (local, sources) = (scope.local(*element), scope.expr(source).atom());
            let next = quote!(rt::present(self.#progress.next(&#sources), "for")?);
            // Whoever walks the array has paid for the filter.
            let unpaid = filter
                .as_ref()
                .filter(|filter| filter.scans())
                .map(|_| quote!(let r = &mut r.unlimited();));
            Some(
                match filter.as_ref().map(|filter| scope.expr(filter).tokens) {
                    Some(filter) => {
                        quote!(let #local = loop { #unpaid let #local = #next; if #filter { break #local; } };)
                    }
                    None => quote!(let #local = #next;),
                },
            )
        }
        _ => None,
    };
    let crate::tokens::Code { setup, result } = scope.read_element(field, &array.element);
    let stateful = follows_source.then(|| {
        quote!(
            const HAS_STATE: bool = true;
        )
    });
    quote! {
        #[doc(hidden)] #allow
        #[derive(Clone, Copy)]
        pub struct #name #generics {
            #(#names: #types,)*
            #progress: rt::Progress<'a>,
        }

        #allow
        impl #generics rt::Element<'a> for #name #arguments {
            type Item = #item;
            #stateful

            #[inline]
            fn read(&mut self, r: &mut rt::Reader<'a>) -> rt::Result<#item> {
                let Self { #(#names,)* .. } = *self;
                #next_source #setup #result
            }
        }
    }
}
