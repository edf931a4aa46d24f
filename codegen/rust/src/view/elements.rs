//! The readers of those array elements in a view that need a context: a type that holds the locals.

use bytespec_front::ir::{Field, Order, VarId, VarKind};
use bytespec_front::program::{
    Each, ElementContext, Local, Loop, Op, Repeat, Term, TermKind, View,
};
use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::quote;

use crate::code::Outcome;
use crate::scope::{Mode, Scope};
use crate::tokens::doc_lines;
use crate::types::optional;

/// Each array of a view, with its field.
fn loops(view: &View) -> impl Iterator<Item = (VarId, &Loop)> {
    let ops = view
        .accessors
        .iter()
        .flat_map(|accessor| accessor.op.all().into_iter().map(|op| (accessor.var, op)));
    ops.filter_map(|(var, op)| {
        if let Op::Loop(array) = op {
            Some((var, &**array))
        } else {
            None
        }
    })
}

pub(crate) fn reader_names(scope: &Scope<'_>) -> Vec<Ident> {
    let name = |(var, array): (VarId, &Loop)| {
        Some(
            scope
                .in_field(var)
                .reader_name(array.context.as_ref()?.index),
        )
    };
    loops(scope.cx.view(scope.id)).filter_map(name).collect()
}

pub(super) fn items(scope: &Scope<'_>, view: &View) -> TokenStream {
    loops(view)
        .filter_map(|(var, array)| {
            Some(reader(&scope.in_field(var), array, array.context.as_ref()?))
        })
        .collect()
}

fn reader(scope: &Scope<'_>, array: &Loop, context: &ElementContext) -> TokenStream {
    let (name, item, progress) = (
        scope.reader_name(context.index),
        scope.view_type(&array.element),
        scope.temp("progress"),
    );
    let (parameters, arguments) = (
        scope.parameters_for(scope.generics()),
        scope.arguments_for(scope.generics()),
    );
    let names: Vec<Ident> = context
        .captures
        .iter()
        .map(|&(local, _)| scope.name(local))
        .collect();
    let types = context
        .captures
        .iter()
        .map(|&(local, _)| local_type(scope, local));
    let partner = context
        .source
        .as_ref()
        .map(|each| next_partner(scope, each));
    let has_state = (partner.is_some() || !array.carries.is_empty()).then(|| {
        quote!(
            const HAS_STATE: bool = true;
        )
    });
    let (docs, read) = (
        doc_lines(&format!(
            "Reads the elements of `{}.{}`.",
            scope.item.name.text,
            scope.text(scope.field)
        )),
        scope.read(&array.element),
    );
    let carried = scope.carried(array);
    let mut read = scope.carrying(array, read, &quote!((#(self.#carried,)*)));
    if context
        .captures
        .iter()
        .any(|&(local, _)| local == Local::Horizon)
    {
        let horizon = scope.name(Local::Horizon);
        read = Outcome::Call(quote!(r.seeing(#horizon, |r| #read))).into();
    }
    let (setup, result) = (&read.setup, read.result());
    quote! {
        #docs
        #[derive(Clone, Copy)]
        pub struct #name #parameters { #(#names: #types,)* #progress: rt::Progress<'a> }

        impl #parameters rt::Element<'a> for #name #arguments {
            type Item = #item;
            #has_state

            #[inline]
            fn read(&mut self, r: &mut rt::Reader<'a>) -> rt::Result<Self::Item> {
                let Self { #(#names,)* .. } = *self;
                #partner
                #setup
                #result
            }
        }
    }
}

/// Finds the element of the array after `for` that the next one belongs to.
fn next_partner(scope: &Scope<'_>, each: &Each) -> TokenStream {
    let (local, source, progress) = (
        scope.var(each.element),
        scope.term(&each.source).atom(),
        scope.temp("progress"),
    );
    let next = quote!(let #local = rt::present(self.#progress.next(&#source), "for")?;);
    let Some(filter) = &each.filter else {
        return next;
    };
    // Whoever walks the array has paid for the filter.
    let (unpaid, filter) = (
        filter.scans().then(|| quote!(let r = &mut r.unlimited();)),
        scope.term(filter).tokens,
    );
    quote!(let #local = loop { #unpaid #next if #filter { break #local; } };)
}

/// The type of a local, apart from bytes, that a view or a reader keeps.
pub(super) fn local_type(scope: &Scope<'_>, local: Local) -> TokenStream {
    let var = match local {
        Local::Var(var) => var,
        Local::GivenOrder => return scope.order_type(Order::Inherited),
        Local::ChosenOrder => return scope.order_type(Order::Chosen),
        _ => return quote!(usize),
    };
    match (&scope.item[var].kind, Declared::of_var(scope, var)) {
        (&VarKind::Field(member), Some(declared)) => {
            optional(declared.view_type(), scope.item.is_optional(member))
        }
        (_, Some(declared)) => declared.view_type(),
        (&VarKind::Carried(member), None) => {
            let array = scope.item[member].as_field().and_then(Field::array);
            let is_last =
                array.is_some_and(|array| array.carries.iter().any(|carry| carry.last == var));
            optional(scope.plain_type(var), is_last)
        }
        // The integers of a range are declared nowhere either.
        (_, None) => scope.plain_type(var),
    }
}

/// Where a value's type is declared.
struct Declared<'a> {
    /// The struct and the field.
    owner: Scope<'a>,
    /// `None` for a byte of a byte array.
    op: Option<&'a Op>,
    /// The type of that struct's byte order.
    order: TokenStream,
}

impl<'a> Declared<'a> {
    fn of_field(owner: Scope<'a>, var: VarId, order: TokenStream) -> Option<Self> {
        let accessor = owner
            .cx
            .view(owner.id)
            .accessors
            .iter()
            .find(|accessor| accessor.var == var)?;
        Some(Self {
            owner: owner.in_field(var),
            op: Some(&accessor.op),
            order,
        })
    }

    fn of_var(scope: &Scope<'a>, var: VarId) -> Option<Self> {
        if !matches!(scope.item[var].kind, VarKind::Element) {
            return Self::of_field(scope.clone(), var, scope.order_type(Order::Inherited));
        }
        loops(scope.cx.view(scope.id)).find_map(|(_, array)| match &array.repeat {
            Repeat::For(each) if each.element == var => {
                Some(Self::of(scope, &each.source)?.element())
            }
            _ => None,
        })
    }

    fn of(scope: &Scope<'a>, term: &Term) -> Option<Self> {
        match &term.kind {
            TermKind::Local(Local::Var(var)) | TermKind::Required(var) => Self::of_var(scope, *var),
            TermKind::Index(array, _) => Some(Self::of(scope, array)?.element()),
            TermKind::Borrowed(_, var) => {
                let mut arrays = scope.cx.view(scope.id).borrowed.iter();
                Some(Self {
                    owner: scope.clone(),
                    op: arrays.find(|array| array.0 == *var).map(|array| &array.1),
                    order: scope.order_type(Order::Inherited),
                })
            }
            TermKind::Field { of, id, var, .. } => {
                let holder = Self::of(scope, of)?;
                let Op::Call(call) = holder.op?.content() else {
                    return None;
                };
                Self::of_field(
                    Scope::new(scope.cx, *id, Mode::View),
                    *var,
                    holder.instantiate(holder.owner.order_type(call.order)),
                )
            }
            _ => None,
        }
    }

    fn element(self) -> Self {
        let op = if let Some(Op::Loop(array)) = self.op.map(Op::content) {
            Some(&array.element)
        } else {
            None
        };
        Self { op, ..self }
    }

    fn view_type(&self) -> TokenStream {
        self.op
            .map_or(quote!(u8), |op| self.instantiate(self.owner.view_type(op)))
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
