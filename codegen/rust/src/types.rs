//! The Rust types of values, owned and in a view.

use bytespec_front::ir::{Encoding, Int, Order, OrderSource, Scalar, StructId, ValueType, VarId};
use bytespec_front::program::{Arm, Branch, Call, Form, Loop, Op, Source};
use bytespec_front::upper_camel_case;
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote};

use crate::names::ident;
use crate::scope::Scope;
use crate::tokens::{has_lifetime, int_type, mentions, number};

pub(crate) const BYTE: Int = Int {
    bytes: 1,
    is_signed: false,
};

pub(crate) fn variant_name(arm: &Arm) -> Ident {
    ident(&upper_camel_case(&arm.name.text))
}

pub(crate) fn as_branch(op: &Op) -> Option<&Branch> {
    if let Op::Branch(branch) = op.content() {
        Some(branch)
    } else {
        None
    }
}

pub(crate) fn is_number(op: &Op) -> bool {
    matches!(op.content(), Op::Number(_))
}

/// Whether an array's elements are plain bytes, which a slice of the input can be.
pub(crate) fn is_byte_array(array: &Loop) -> bool {
    matches!(&array.element, Op::Number(number)
        if number.value == Scalar::Int(BYTE) && matches!(number.form, Form::Fixed(_)))
}

pub(crate) fn optional(ty: TokenStream, is_optional: bool) -> TokenStream {
    if is_optional {
        quote!(rt::Option<#ty>)
    } else {
        ty
    }
}

/// Whether a view can borrow such text as a `&str`.
pub(crate) fn is_str(encoding: Encoding) -> bool {
    matches!(encoding, Encoding::Ascii | Encoding::Utf8)
}

/// The generic parameters that a view's type has.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Generics {
    /// None.
    Plain,
    /// The input's lifetime.
    Own,
    /// That, and a byte order.
    Open,
}

/// As the runtime's macros take it.
impl ToTokens for Generics {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        tokens.extend(match self {
            Self::Plain => quote!(Plain),
            Self::Own => quote!(Own),
            Self::Open => quote!(Open),
        });
    }
}

impl Scope<'_> {
    /// The path of a type that is named after the current field.
    pub(crate) fn field_item(&self, suffix: &str) -> TokenStream {
        self.cx.path(
            &self.item.name,
            &format!("{}{suffix}", upper_camel_case(self.text(self.field))),
        )
    }

    /// The name of the type that reads the elements of one of the current field's arrays.
    pub(crate) fn reader_name(&self, index: usize) -> Ident {
        let field = upper_camel_case(self.text(self.field));
        let position = if index == 0 {
            String::new()
        } else {
            (index + 1).to_string()
        };
        self.cx.reader_name(
            self.id,
            self.field,
            index,
            format!("{}{field}ElementReader{position}", self.item.name.text),
        )
    }

    /// Whether an array is an `rt::Items` in the value.
    pub(crate) fn is_items(&self, array: &Loop) -> bool {
        self.cx.config.borrowed && array.inline.is_none() && !is_byte_array(array)
    }

    pub(crate) fn owned_type(&self, op: &Op) -> TokenStream {
        let lifetime = self.cx.borrows(op).then(|| quote!(<'a>));
        let sequence = |element: TokenStream, inline: Option<usize>| match inline.map(number) {
            Some(count) => quote!([#element; #count]),
            None if lifetime.is_some() => quote!(&'a [#element]),
            None => quote!(rt::Vec<#element>),
        };
        match op {
            Op::Number(number) => self.cx.scalar_type(number.value),
            Op::Bytes(bytes) => sequence(quote!(u8), bytes.inline),
            Op::Text(_) if lifetime.is_some() => quote!(&'a str),
            Op::Text(_) => quote!(rt::String),
            Op::Stream(_) => quote!(rt::Compressed),
            Op::Region(_, inner) => match op.extern_type() {
                Some(path) => self.cx.extern_path(path),
                None => self.owned_type(op.target().unwrap_or(inner)),
            },
            Op::Loop(array) if self.is_items(array) => {
                let element = self.owned_type(&array.element);
                quote!(rt::Items<'a, #element>)
            }
            Op::Loop(array) => sequence(self.owned_type(&array.element), array.inline),
            Op::Branch(_) => {
                let name = self.field_item("");
                quote!(#name #lifetime)
            }
            Op::Call(call) => {
                let ty = self.struct_type(call.id);
                if call.is_boxed {
                    quote!(rt::Box<#ty>)
                } else {
                    quote!(#ty #lifetime)
                }
            }
        }
    }

    pub(crate) fn struct_type(&self, id: StructId) -> TokenStream {
        self.cx.path(&self.cx.spec[id].name, "")
    }

    pub(crate) fn view_type(&self, op: &Op) -> TokenStream {
        match op {
            Op::Number(number) => self.cx.scalar_type(number.value),
            Op::Bytes(bytes) => bytes
                .inline
                .map(number)
                .map_or(quote!(&'a [u8]), |count| quote!(&'a [u8; #count])),
            Op::Text(text) if is_str(text.encoding) => quote!(rt::Str<'a>),
            Op::Text(_) => quote!(rt::Text<'a>),
            Op::Stream(_) => quote!(rt::CompressedView<'a>),
            Op::Region(source, _) if matches!(**source, Source::Via(_)) && !is_number(op) => {
                quote!(rt::Coded<'a>)
            }
            Op::Region(_, inner) => self.view_type(inner),
            Op::Loop(array) => {
                let reader = self.reader_type(array);
                if array.is_indexed {
                    quote!(rt::Array<'a, #reader>)
                } else {
                    quote!(rt::List<'a, #reader>)
                }
            }
            Op::Branch(branch) => {
                let (name, arguments) = (
                    self.field_item("View"),
                    self.arguments_for(self.branch_generics(branch)),
                );
                quote!(#name #arguments)
            }
            Op::Call(call) => self.struct_view_type(call),
        }
    }

    pub(crate) fn struct_view_type(&self, call: &Call) -> TokenStream {
        let (item, order) = (&self.cx.spec[call.id], self.order_type(call.order));
        let view = self.cx.path(&item.name, "View");
        if item.order == OrderSource::Open {
            quote!(#view<'a, #order>)
        } else {
            quote!(#view<'a>)
        }
    }

    /// The `rt::Element` that reads an array's elements.
    fn reader_type(&self, array: &Loop) -> TokenStream {
        let Some(context) = &array.context else {
            return self.simple_reader_type(&array.element);
        };
        let name = self
            .cx
            .beside(&self.item.name, &self.reader_name(context.index));
        let arguments = self.arguments_for(self.generics());
        quote!(#name #arguments)
    }

    fn simple_reader_type(&self, element: &Op) -> TokenStream {
        match element {
            Op::Number(number) => {
                let (value, encoding, order) = (
                    self.cx.scalar_type(number.value),
                    self.cx.encoding(number),
                    self.order_type(number.order),
                );
                match &number.form {
                    Form::Fixed(_) if number.is_checked => {
                        quote!(rt::Checked<#value, #encoding, #order>)
                    }
                    Form::Fixed(_) => quote!(rt::Scalars<#encoding, #order>),
                    Form::Word {
                        is_signed: true, ..
                    } => quote!(rt::Ints<#order>),
                    Form::Word { .. } => quote!(rt::Uints<#order>),
                    Form::Code(code) => {
                        let code = self.cx.code_type(code);
                        quote!(rt::Numbers<#code>)
                    }
                    Form::Coded(coding) => match self.coding_type(coding) {
                        coding if number.is_checked => quote!(rt::CheckedHeld<#value, #coding>),
                        coding => quote!(rt::Held<#value, #coding>),
                    },
                }
            }
            Op::Bytes(bytes) => bytes
                .inline
                .map(number)
                .map_or(quote!(rt::Slices), |count| quote!(rt::Chunks<#count>)),
            Op::Text(text) if is_str(text.encoding) => quote!(rt::Strs),
            Op::Text(_) => quote!(rt::Texts),
            Op::Region(source, inner) if matches!(**source, Source::Size(_)) => {
                let inner = self.simple_reader_type(inner);
                quote!(rt::Within<#inner>)
            }
            Op::Call(call) => {
                let (view, order) = (self.struct_view_type(call), self.order_type(call.order));
                let params = (!call.args.is_empty())
                    .then(|| self.cx.params_type(call.id))
                    .into_iter();
                quote!(rt::Structs<#view, #order #(, #params)*>)
            }
            // These always have a context.
            Op::Region(..) | Op::Stream(_) | Op::Loop(_) | Op::Branch(_) => TokenStream::new(),
        }
    }

    /// The type of a variable that is not a field.
    pub(crate) fn plain_type(&self, var: VarId) -> TokenStream {
        match self.item[var].ty {
            ValueType::Bool => quote!(bool),
            ValueType::Enum(id) => self.cx.scalar_type(Scalar::Enum(id)),
            ValueType::Bits(id) => self.cx.scalar_type(Scalar::Bits(id)),
            ValueType::Pool => quote!(rt::Pool),
            ValueType::Text | ValueType::Bytes | ValueType::Array(_) => quote!(rt::Lent),
            _ => int_type(self.cx.program.holder(self.id, var).unwrap_or(Int::I128))
                .into_token_stream(),
        }
    }

    /// The type that says where the struct's byte order comes from.
    pub(crate) fn order_source(&self) -> TokenStream {
        match self.item.order {
            OrderSource::Free => quote!(rt::order::Free),
            OrderSource::Own => quote!(rt::order::Own),
            OrderSource::Open => quote!(rt::order::Open),
        }
    }

    /// Those of the struct's view.
    pub(crate) fn generics(&self) -> Generics {
        if self.is_open() {
            Generics::Open
        } else {
            Generics::Own
        }
    }

    /// Those of the view of a `match`, which has only what its arms need.
    pub(crate) fn branch_generics(&self, branch: &Branch) -> Generics {
        let types: TokenStream = branch
            .arms
            .iter()
            .flat_map(|arm| &arm.op)
            .map(|op| self.view_type(op))
            .collect();
        match (has_lifetime(&types), mentions(&types, &self.cx.endian)) {
            (_, true) => Generics::Open,
            (true, false) => Generics::Own,
            (false, false) => Generics::Plain,
        }
    }

    pub(crate) fn parameters_for(&self, generics: Generics) -> TokenStream {
        let endian = &self.cx.endian;
        if generics == Generics::Open {
            quote!(<'a, #endian: rt::Endian>)
        } else {
            self.arguments_for(generics)
        }
    }

    pub(crate) fn arguments_for(&self, generics: Generics) -> TokenStream {
        let endian = self.order_type(Order::Inherited);
        match generics {
            Generics::Plain => quote!(),
            Generics::Own => quote!(<'a>),
            Generics::Open => quote!(<'a, #endian>),
        }
    }
}
