//! Reading a value of one type.

use bytespec_front::ir::{
    self, Arm, Codec, Encoding, Expr, ExtentId, Field, Match, Repeat, Source, StructId, Type,
    ValueSet,
};
use proc_macro2::TokenStream;
use quote::quote;

use crate::expr::Patterns;
use crate::owned::variant_name;
use crate::scope::Scope;
use crate::tokens::{Code, can_fail, number};

impl Scope<'_> {
    /// Reads a field's or an arm's type.
    pub(crate) fn read_type(&self, field: &Field, ty: &Type) -> Code {
        let read = self.read_element(field, ty);
        match ty.content() {
            Type::Struct { id, .. } if !self.mode.is_view() && self.is_boxed(field, *id) => {
                read.then(quote!(.map(rt::Box::new)))
            }
            _ => read,
        }
    }

    /// Hands `value` to `read`, through a local if computing it needs the reader.
    pub(super) fn with(
        &self,
        purpose: &str,
        value: TokenStream,
        read: impl FnOnce(TokenStream) -> Code,
    ) -> Code {
        if !can_fail(&value) {
            return read(value);
        }
        let local = self.temp(purpose);
        read(quote!(#local)).after(quote!(let #local = #value;))
    }

    fn with_size(
        &self,
        purpose: &str,
        size: &Expr,
        read: impl FnOnce(TokenStream) -> TokenStream,
    ) -> Code {
        self.with(purpose, self.size(size), |size| read(size).into())
    }

    /// Reads a type, with no box around it.
    pub(crate) fn read_element(&self, field: &Field, ty: &Type) -> Code {
        let (order, is_view) = (self.order(field.order), self.mode.is_view());
        match ty {
            Type::Number(ir::Number {
                value: scalar,
                encoding: ir::NumberEncoding::Fixed,
            }) => {
                let (order, encoding) = (
                    self.scalar_order(*scalar, field.order),
                    self.cx.encoding(*scalar),
                );
                let ty = self.cx.scalar_type(*scalar);
                if self.cx.spec.scalar_needs_check(*scalar) {
                    quote!(r.closed::<#ty, #encoding>(#order)).into()
                } else {
                    quote!(r.scalar::<#encoding>(#order)).into()
                }
            }
            Type::Number(ir::Number {
                encoding: ir::NumberEncoding::Width(width),
                value: ir::Scalar::Int(ir::Int { is_signed, .. }),
            }) => {
                let decode = if *is_signed {
                    quote!(int)
                } else {
                    quote!(uint)
                };
                self.with_size(
                    "width",
                    width,
                    |width| quote!(r.word(#width).map(|bytes| #order.#decode(bytes))),
                )
            }
            Type::Number(ir::Number {
                encoding:
                    ir::NumberEncoding::Code(ir::NumberCode {
                        runtime: "Sleb128", ..
                    }),
                ..
            }) => quote!(r.sleb128()).into(),
            Type::Number(ir::Number {
                encoding:
                    ir::NumberEncoding::Code(ir::NumberCode {
                        runtime: "Uleb128", ..
                    }),
                ..
            }) => quote!(r.uleb128()).into(),
            Type::Bytes {
                inline: Some(count),
                ..
            } => {
                let (count, copied) = (number(*count), (!is_view).then(|| quote!(.copied())));
                quote!(r.take_array::<#count>() #copied).into()
            }
            Type::Bytes { count, .. } => {
                let read = match count {
                    Some(count) => self.with_size(
                        "count",
                        &self.item[*count].value,
                        |count| quote!(r.bytes(#count)),
                    ),
                    None => quote!(r.bytes_to_end()).into(),
                };
                if is_view || self.is_borrowed(field.var) {
                    read
                } else {
                    read.then(quote!(.map(rt::Vec::from)))
                }
            }
            Type::Text(_) | Type::Region(_) if ty.as_sized().is_none() && !ty.is_compressed() => {
                let method = match text_encoding(ty) {
                    _ if self.is_borrowed(field.var) => quote!(borrowed_str),
                    _ if !is_view => quote!(string),
                    Encoding::Ascii | Encoding::Utf8 => quote!(str),
                    Encoding::Latin1 | Encoding::RawUtf8 | Encoding::Utf16 => quote!(text),
                };
                let (encoding, framing) = self.text_form(field, ty);
                self.with("framing", framing, |framing| {
                    quote!(r.#method(#encoding, #framing)).into()
                })
            }
            Type::Array(array) => self.read_array(field, array),
            Type::Struct { id, args } => {
                self.with("args", self.given_arguments(*id, args), |args| {
                    self.read_struct(field, *id, &args).into()
                })
            }
            Type::Region(_) if !ty.is_compressed() => {
                let (size, inner) = &ty.as_sized().unwrap();
                let inner = self.read_element(field, inner);
                self.with_size(
                    "size",
                    &self.item[*size].value,
                    |size| quote!(r.within(#size, |r| #inner)),
                )
            }
            Type::Match(choice) => self.read_match(field, choice),
            Type::Text(_) => unreachable!(),
            Type::Region(region) => {
                let Source::Codec {
                    codec,
                    plain_size,
                    fills_region,
                } = &region.source
                else {
                    unreachable!()
                };
                let codec = codec_tokens(codec);
                let size =
                    super::optional(plain_size.map(|size| self.size(&self.item[size].value)));
                self.with("plain_size", size, |size| match is_view {
                    true => quote!(r.compressed_view(#codec, #size, #fills_region)).into(),
                    false => quote!(r.compressed(#codec, #size)).into(),
                })
            }
            Type::Number(_) => quote!(r.gap()).into(),
        }
    }

    pub(crate) fn given_arguments(&self, id: StructId, args: &[ExtentId]) -> TokenStream {
        self.arguments(id, args.iter().map(|&arg| Some(&self.item[arg].value)))
    }

    pub(super) fn read_struct(
        &self,
        field: &Field,
        id: StructId,
        args: &TokenStream,
    ) -> TokenStream {
        let order = self.order(self.order_for(id, field.order));
        if self.cx.is_element(id) {
            self.read_prefixed(id, &order)
        } else if self.mode.is_view() {
            let view = self.struct_view_type(id, field.order);
            quote!(<#view as rt::Parse>::parse(r, #order, #args))
        } else {
            let ty = self.cx.path(&self.cx.spec[id].name, "");
            quote!(<#ty as rt::Decode>::decode(r, #order, #args))
        }
    }

    /// The `rt::Encoding` and `rt::Framing` of a string.
    pub(crate) fn text_form(&self, field: &Field, ty: &Type) -> (TokenStream, TokenStream) {
        let order = self.order(field.order);
        let encoding = match text_encoding(ty) {
            Encoding::Ascii => quote!(Ascii),
            Encoding::Latin1 => quote!(Latin1),
            Encoding::Utf8 => quote!(Utf8),
            Encoding::RawUtf8 => quote!(RawUtf8),
            Encoding::Utf16 => quote!(Utf16(#order.order())),
        };
        let framing = match ty.as_region().map(|region| &region.source) {
            None | Some(Source::Size(_) | Source::Codec { .. }) => quote!(Open),
            Some(Source::Terminator(unit)) => {
                let unit = number(*unit);
                quote!(Terminated(#unit))
            }
            Some(Source::Filler { filler, size }) => {
                let (filler, size) = (number(*filler), self.size(size));
                quote!(Padded(#filler, #size))
            }
        };
        (
            quote!(rt::Encoding::#encoding),
            quote!(rt::Framing::#framing),
        )
    }

    fn read_match(&self, field: &Field, choice: &Match) -> Code {
        let ty = self.field_item(field, if self.mode.is_view() { "View" } else { "" });
        let arms = self.select_arm(choice, |arm| {
            let (name, variant) = (&arm.name.text, variant_name(arm));
            match arm.ty.as_ref().map(|ty| self.read_type(field, ty)) {
                Some(read) => {
                    let read = self.named(name, read);
                    quote!(#read.map(#ty::#variant))
                }
                None => quote!(Ok(#ty::#variant)),
            }
        });
        arms.into()
    }

    /// A `match` on the tag, whose value is the `Result` that `body` gives for the selected arm.
    pub(crate) fn select_arm(
        &self,
        choice: &Match,
        body: impl Fn(&Arm) -> TokenStream,
    ) -> TokenStream {
        let sets: Vec<&ValueSet> = choice
            .arms
            .iter()
            .filter_map(|arm| arm.pattern.as_ref())
            .collect();
        let Patterns { tag, patterns } = self.patterns(&choice.tag, &sets);
        let mut patterns = patterns.into_iter();
        let arms = choice.arms.iter().filter_map(|arm| {
            let pattern = if arm.pattern.is_some() {
                patterns.next().flatten()?
            } else {
                quote!(_)
            };
            let body = body(arm);
            Some(quote!(#pattern => #body,))
        });
        let arms: TokenStream = arms.collect();
        let number = self.number(&choice.tag).typed().tokens;
        let rest =
            (sets.len() == choice.arms.len()).then(|| quote!(_ => Err(rt::no_arm(#number)),));
        quote!(match #tag { #arms #rest })
    }

    /// Takes the bytes of a type whose size the parameters decide, without looking at them.
    pub(super) fn skip(&self, field: &Field, ty: &Type) -> Code {
        match ty {
            Type::Number(ir::Number {
                value: scalar,
                encoding: ir::NumberEncoding::Fixed,
            }) => {
                let size = number(self.cx.spec.scalar_size(*scalar));
                quote!(r.take(#size)).into()
            }
            Type::Number(ir::Number {
                encoding: ir::NumberEncoding::Width(width),
                ..
            }) => self.with_size("width", width, |width| quote!(r.word(#width))),
            Type::Region(_) if ty.as_sized().is_some() => self.with_size(
                "size",
                &self.item[ty.as_sized().unwrap().0].value,
                |size| quote!(r.take(#size)),
            ),
            Type::Array(array) => match (&array.repeat, &array.stride) {
                (Repeat::Count(count), Some(stride)) => {
                    let size = Expr::binary(
                        bytespec_front::ir::BinaryOp::Mul,
                        self.item[*count].value.clone(),
                        stride.clone(),
                        stride.span,
                    );
                    self.with_size("size", &size, |size| quote!(r.take(#size)))
                }
                _ => self.skip_by_reading(field, ty),
            },
            Type::Match(choice) => {
                let skip_arm = |arm: &Arm| {
                    arm.ty.as_ref().map_or(quote!(r.take(0)), |ty| {
                        let skip = self.skip(field, ty);
                        quote!(#skip)
                    })
                };
                self.select_arm(choice, skip_arm).into()
            }
            _ => self.skip_by_reading(field, ty),
        }
    }

    fn skip_by_reading(&self, field: &Field, ty: &Type) -> Code {
        let read = self.read_element(field, ty);
        quote!(r.capture(|r| #read)).into()
    }
}

pub(crate) fn codec_tokens(codec: &Codec) -> TokenStream {
    let name = quote::format_ident!("{}", codec.runtime);
    quote!(rt::Codec::#name)
}

fn text_encoding(ty: &Type) -> Encoding {
    let Type::Text(encoding) = ty.content() else {
        unreachable!()
    };
    *encoding
}
