//! What a field's Rust type says about its bytes.

use bytespec_codegen::derive::{Conversion, Foreign, Holder};
use proc_macro2::{TokenStream, TokenTree};
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{
    Error, Expr, ExprLit, GenericArgument, Lit, PathArguments, PathSegment, Result, Type,
    parse_quote,
};

use super::draft::Draft;
use super::settings::{Setting, Settings};
use super::stored::Stored;
use crate::tokens::{is_punct, stream, unwrapped};

const RUST_SCALARS: &[&str] = &[
    "u8", "u16", "u32", "u64", "u128", "i8", "i16", "i32", "i64", "i128", "f32", "f64", "bool",
];

/// The spec's types that Rust lacks, each with the Rust type that holds it.
const ENCODINGS: &[(&str, &str)] = &[
    ("u24", "u32"),
    ("u40", "u64"),
    ("u48", "u64"),
    ("u56", "u64"),
    ("i24", "i32"),
    ("i40", "i64"),
    ("i48", "i64"),
    ("i56", "i64"),
    ("uleb128", "u64"),
    ("sleb128", "i64"),
    ("vlq", "u64"),
    ("bijective_vlq", "u64"),
    ("uint", "u64"),
    ("int", "i64"),
    ("zlib", "Compressed"),
    ("deflate", "Compressed"),
];

/// How the name of a user's integer encoding starts. The Rust type that holds it follows.
pub(super) const OWN_NUMBER: &str = "number__";

/// The Rust type that holds the spec's type of this name, if that is an integer.
pub(super) fn integer_holder(name: &str) -> Option<&'static str> {
    let encoded = ENCODINGS
        .iter()
        .find(|(encoding, _)| *encoding == name)
        .map(|(_, holder)| holder);
    let holder = RUST_SCALARS
        .iter()
        .find(|scalar| **scalar == name)
        .or(encoded);
    holder
        .copied()
        .filter(|holder| holder.starts_with(['u', 'i']) && !matches!(name, "uint" | "int"))
}

/// [`integer_holder`] for a tag, which may also have any width, as `u3` has.
pub(super) fn tag_holder(ty: &TokenStream) -> Option<&'static str> {
    let name = ty.to_string();
    let has_width = name
        .get(1..)
        .is_some_and(|width| width.parse::<u8>().is_ok());
    integer_holder(&name)
        .or(holder_of(ty.clone()).filter(|holder| has_width && !holder.starts_with('f')))
}

/// The Rust type that holds what `as` names, if that is a spec's type which Rust lacks.
fn holder_of(ty: TokenStream) -> Option<&'static str> {
    let mut tokens = ty.into_iter();
    let (name, rest) = (tokens.next()?.to_string(), tokens.next());
    let integer = |is_signed: bool, width: u32| {
        let step = width.max(8).next_power_of_two().ilog2() as usize - 3;
        RUST_SCALARS[5 * usize::from(is_signed) + step]
    };
    if let Some((_, holder)) = ENCODINGS.iter().find(|(own, _)| *own == name) {
        return Some(holder);
    }
    Some(match (name.as_str(), rest) {
        (_, Some(TokenTree::Punct(_))) => return None,
        ("zigzag" | "bcd", Some(TokenTree::Group(inner))) => {
            let plain = inner.stream().to_string();
            let width = holder_of(inner.stream())
                .unwrap_or(&plain)
                .strip_prefix('u')?;
            integer(
                name == "zigzag",
                width.parse().ok().filter(|&width| width <= 64)?,
            )
        }
        ("anchor" | "ubits" | "exp_golomb" | "decimal" | "octal" | "hex" | "upper_hex", _) => "u64",
        ("ibits" | "signed_exp_golomb" | "signed_decimal", _) => "i64",
        ("f16" | "bf16", _) => "f32",
        (name, _) if name.starts_with(OWN_NUMBER) => integer(name.contains("i64"), 64),
        (name, _) if RUST_SCALARS.contains(&name) => return None,
        (name, _) => {
            let width = name.strip_prefix(['u', 'i'])?.parse().ok();
            integer(name.starts_with('i'), width.filter(|&width| width < 64)?)
        }
    })
}

fn bare(ty: &Type) -> &Type {
    match ty {
        Type::Group(group) => bare(&group.elem),
        Type::Paren(paren) => bare(&paren.elem),
        other => other,
    }
}

fn last_segment(ty: &Type) -> Option<&PathSegment> {
    match bare(ty) {
        Type::Path(path) if path.qself.is_none() => path.path.segments.last(),
        _ => None,
    }
}

/// The last segment of a type's path, and its one type argument if it has that.
pub(super) fn named(ty: &Type) -> Option<(String, Option<&Type>)> {
    let last = last_segment(ty)?;
    let argument = match &last.arguments {
        PathArguments::AngleBracketed(list) if list.args.len() == 1 => match &list.args[0] {
            GenericArgument::Type(argument) => Some(argument),
            _ => None,
        },
        _ => None,
    };
    Some((last.ident.to_string(), argument))
}

pub(super) fn is_named(ty: &Type, name: &str) -> bool {
    named(ty).is_some_and(|(last, _)| last == name)
}

/// The `T` of `wrapper<T>`.
pub(super) fn inside<'t>(ty: &'t Type, wrapper: &str) -> Option<&'t Type> {
    named(ty).filter(|(last, _)| last == wrapper)?.1
}

/// The element and the length of an array whose length is a number.
fn array(ty: &Type) -> Option<(&Type, usize)> {
    let Type::Array(array) = bare(ty) else {
        return None;
    };
    let mut length = &array.len;
    while let Expr::Group(group) = length {
        length = &group.expr;
    }
    match length {
        Expr::Lit(ExprLit {
            lit: Lit::Int(length),
            ..
        }) => Some((&array.elem, length.base10_parse().ok()?)),
        _ => None,
    }
}

fn unsupported(ty: &Type, message: &str) -> Result<Stored> {
    Err(Error::new_spanned(ty, message))
}

/// What is stored for a `Target`, or for arrays of them, if each is this integer.
fn offsets(ty: &Type, integer: TokenStream, is_element: bool) -> Result<Stored> {
    Ok(match (inside(ty, "Vec"), array(ty)) {
        (Some(element), _) => Stored::Vec(offsets(element, integer, true)?.into()),
        (_, Some((element, length))) => {
            Stored::Array(offsets(element, integer, true)?.into(), length)
        }
        _ if !is_named(ty, "Target") => {
            return unsupported(ty, "an offset that `points` is a `bytespec::Target`");
        }
        // An array of `u8` would be bytes.
        _ if is_element && integer.to_string() == "u8" => {
            Stored::Builtin(quote_spanned!(integer.span()=> ubits(8)))
        }
        _ => Stored::Builtin(integer),
    })
}

impl Draft {
    /// What is stored for a field of this type, and the conversion if `as` makes that another.
    pub(super) fn stored_for(
        &mut self,
        ty: &Type,
        settings: &mut Settings,
    ) -> Result<(Stored, Option<Conversion>)> {
        if let Some(flags) = settings.take("flags") {
            let (span, path) = (flags.span(), quote_spanned!(ty.span()=> <#ty as rt::Flags>));
            for (name, value) in [
                ("as", quote!(Bits)),
                ("decode", quote!(from_bits_retain)),
                ("encode", quote!(bits)),
            ] {
                settings.push(Setting::new(name, span, quote!(#path::#value)))?;
            }
            return self.stored_for(ty, settings);
        }
        if let Some(number) = settings.take("number") {
            let text = ty.to_token_stream().to_string().replace(['[', ';'], " ");
            let is_signed = |word: &str| {
                word == "isize" || (word.starts_with('i') && RUST_SCALARS.contains(&word))
            };
            let name =
                self.own_number(&number.value, text.split(' ').any(is_signed), number.span());
            settings.push(Setting::new("as", number.span(), name))?;
        }
        if let Some(anchor) = settings.take("anchor") {
            let name = &anchor.name;
            settings.push(Setting::new("as", anchor.span(), quote!(#name)))?;
        }
        if let Some(points) = settings.get_mut("points") {
            // What is left of the setting says where the offset counts from.
            let mut tokens = unwrapped(points.value.clone());
            let is_base = |token: &TokenTree| matches!(token, TokenTree::Ident(word) if word == "back" || word == "from");
            let base = tokens.split_off(tokens.iter().position(is_base).unwrap_or(tokens.len()));
            points.value = stream(&base);
            return Ok((offsets(ty, stream(&tokens), false)?, None));
        }
        let (decode, encode) = (settings.take("decode"), settings.take("encode"));
        let Some(setting) = settings.take("as") else {
            return match decode.or(encode) {
                Some(function) => Err(function.error(format!(
                    "`{}` needs `as`, which names the type that is stored",
                    function.name
                ))),
                None => Ok((self.stored(ty, settings)?, None)),
            };
        };
        let (mut stored, holder) = self.stand_in(&setting, settings)?;
        let has_functions = decode.is_some() || encode.is_some();
        let is_sequence = matches!(stored, Stored::Vec(_) | Stored::Slice | Stored::Held(..));
        let is_scalar = matches!(stored, Stored::Builtin(_));

        let (mut held, mut lengths) = (ty, Vec::new());
        let peel = |ty| {
            let vec = inside(ty, "Vec").map(|element| (element, None));
            let fixed = array(ty)
                .filter(|_| is_scalar)
                .map(|(element, length)| (element, Some(length)));
            vec.or(fixed).filter(|_| !has_functions && !is_sequence)
        };
        while let Some((element, length)) = peel(held) {
            held = element;
            lengths.push(length);
        }
        for length in lengths.iter().rev() {
            stored = match *length {
                Some(length) => Stored::Array(Box::new(stored), length),
                None => Stored::Vec(Box::new(stored)),
            };
        }
        let holder_name = holder
            .clone()
            .into_iter()
            .last()
            .map(|token| token.to_string());
        if !has_functions && is_scalar && holder_name.is_some_and(|name| is_named(held, &name)) {
            return Ok((stored, None));
        }
        if lengths.iter().any(Option::is_some) {
            return Err(setting.wrong(
                "an array's elements cannot be converted; use a `Vec`, or give their type a layout",
            ));
        }
        // Only its target can tell what `into` gives.
        let typed = |function: Option<Setting>, target: TokenStream| {
            function.map(|Setting { value, .. }| {
                let tokens = unwrapped(value.clone());
                match &tokens[..] {
                    [
                        open,
                        _,
                        close,
                        ..,
                        TokenTree::Ident(into),
                        TokenTree::Group(_),
                    ] if is_punct(open, '|') && is_punct(close, '|') && into == "into" => {
                        let (head, tail) = (stream(&tokens[..3]), stream(&tokens[3..]));
                        quote!(#head -> #target { #tail })
                    }
                    _ => value,
                }
            })
        };
        let (decode, encode) = (
            typed(decode, held.to_token_stream()),
            typed(encode, holder.clone()),
        );
        let conversion = Conversion {
            stored: holder,
            held: held.to_token_stream(),
            depth: lengths.len(),
            decode,
            encode,
            span: proc_macro2::Span::call_site().located_at(setting.span()),
        };
        Ok((stored, Some(conversion)))
    }

    /// What `as` names, and the Rust type that holds it.
    fn stand_in(
        &mut self,
        setting: &Setting,
        settings: &Settings,
    ) -> Result<(Stored, TokenStream)> {
        let Some(holder) = holder_of(setting.value.clone()) else {
            return Ok((
                self.stored(&syn::parse2(setting.value.clone())?, settings)?,
                setting.value.clone(),
            ));
        };
        let name = TokenTree::from(proc_macro2::Ident::new(holder, setting.span()));
        let path = (holder == "Compressed").then(|| quote!(rt::));
        Ok((Stored::Builtin(setting.value.clone()), quote!(#path #name)))
    }

    /// What is stored for a container of another kind than a slice, a `String` or a `Vec`, if `ty` is one.
    fn container(&mut self, ty: &Type, settings: &Settings) -> Result<Option<Stored>> {
        let Some(last) = last_segment(ty) else {
            return Ok(None);
        };
        let arguments = match &last.arguments {
            PathArguments::AngleBracketed(list) => Vec::from_iter(&list.args),
            _ => Vec::new(),
        };
        let has_length = ["count", "rest", "until"]
            .iter()
            .any(|name| settings.get(name).is_some());
        let (content, is_bounded, may_borrow) =
            match (last.ident.to_string().as_str(), &arguments[..]) {
                (
                    "Cow",
                    [
                        GenericArgument::Lifetime(lifetime),
                        GenericArgument::Type(content),
                    ],
                ) => (content.clone(), false, lifetime.ident != "static"),
                ("Box" | "Rc" | "Arc", [GenericArgument::Type(content)]) => {
                    (content.clone(), false, false)
                }
                ("Vec" | "ArrayVec", [GenericArgument::Type(element), _, ..]) => {
                    (parse_quote!([#element]), true, true)
                }
                ("String" | "ArrayString", [_, ..]) => (parse_quote!(str), true, true),
                // Without a length, it may be a user's own type of this name.
                ("Bytes", []) if has_length => (parse_quote!([u8]), false, false),
                _ => return Ok(None),
            };
        let is_plain = |encoding: &Setting| encoding.word(&["utf8", "ascii"]).is_ok();
        let content = match bare(&content) {
            Type::Slice(slice)
                if may_borrow && is_named(&slice.elem, "u8") && settings.get("until").is_none() =>
            {
                Stored::Slice
            }
            Type::Slice(slice) => {
                Stored::Vec(self.stored(&slice.elem, &settings.of_elements())?.into())
            }
            text if is_named(text, "str") => Stored::Text {
                is_borrowed: may_borrow && settings.get("encoding").is_none_or(is_plain),
            },
            _ => return Ok(None),
        };
        Ok(Some(Stored::Held(
            content.into(),
            Holder {
                ty: ty.to_token_stream(),
                is_bounded,
            },
        )))
    }

    pub(super) fn stored(&mut self, ty: &Type, settings: &Settings) -> Result<Stored> {
        if let Some(container) = self.container(ty, settings)? {
            return Ok(container);
        }
        if let Some((element, length)) = array(ty) {
            return Ok(Stored::Array(
                Box::new(self.stored(element, &settings.of_elements())?),
                length,
            ));
        }
        let (name, argument) = match bare(ty) {
            Type::Reference(reference) => {
                return match bare(&reference.elem) {
                    _ if reference.mutability.is_some() => {
                        unsupported(ty, "a field cannot borrow the input mutably")
                    }
                    Type::Slice(slice) if is_named(&slice.elem, "u8") => Ok(Stored::Slice),
                    other if is_named(other, "str") => Ok(Stored::Text { is_borrowed: true }),
                    _ => unsupported(ty, "only `&[u8]` and `&str` can be borrowed from the input"),
                };
            }
            Type::Tuple(tuple) if !tuple.elems.is_empty() => {
                return unsupported(
                    ty,
                    "a tuple has no layout; use a tuple struct that derives `Layout`",
                );
            }
            _ => named(ty).unwrap_or_default(),
        };
        match (name.as_str(), argument) {
            ("Vec", Some(element)) => Ok(Stored::Vec(Box::new(
                self.stored(element, &settings.of_elements())?,
            ))),
            ("String", None) => Ok(Stored::Text { is_borrowed: false }),
            ("Option", Some(_)) => unsupported(ty, "only a whole field can be an `Option`"),
            ("usize" | "isize", _) => unsupported(
                ty,
                "this type's size depends on the host; say what is stored, as in `as = u32`",
            ),
            ("char", _) => unsupported(
                ty,
                "a `char` has several encodings; say what is stored, as in `as = u8`",
            ),
            (name, _) if RUST_SCALARS.contains(&name) => {
                let last = ty.to_token_stream().into_iter().last();
                let span = last.map_or_else(proc_macro2::Span::call_site, |token| token.span());
                Ok(Stored::Builtin(
                    proc_macro2::Ident::new(name, span).into_token_stream(),
                ))
            }
            _ => {
                let name = format!("Foreign__{}", self.foreign.len());
                self.foreign.insert(
                    name.clone(),
                    Foreign {
                        ty: ty.to_token_stream(),
                        span: ty.span(),
                        is_inspected: false,
                    },
                );
                Ok(Stored::Foreign(name))
            }
        }
    }
}
