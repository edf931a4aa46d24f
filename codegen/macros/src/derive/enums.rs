//! An enum as structs of the spec: one that looks ahead for the variant, and one for each variant.

use bytespec_codegen::derive::{FOUND_TAG, Record, Selector, Shape, Variant};
use proc_macro2::{Ident, Literal, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{DataEnum, DeriveInput, Error, Fields, Lit, Result};

use super::draft::Draft;
use super::page::spec_name;
use super::record::{CLOSING, Kind, OPENING};
use super::settings::{Setting, Settings};
use super::types::{Stored, integer_holder};
use crate::tokens::{is_punct, unwrapped};

/// What tells the variants apart.
enum Tag {
    /// A field of this type, which comes first.
    Stored(TokenStream),
    /// An expression over the parameters.
    Given(TokenStream),
    Magic,
}

/// A variant, with the tags or the magic that select it. The one marked `other` has neither.
struct Case<'a> {
    variant: &'a syn::Variant,
    settings: Settings,
    pattern: Option<TokenStream>,
}

impl Case<'_> {
    /// Its pattern, if that is one value.
    fn single(&self) -> Option<&TokenStream> {
        let is_single = |pattern: &&TokenStream| {
            !unwrapped((*pattern).clone())
                .iter()
                .any(|token| is_punct(token, '|') || is_punct(token, '.'))
        };
        self.pattern.as_ref().filter(is_single)
    }
}

/// The integer in `#[repr(...)]`.
fn repr(input: &DeriveInput) -> Option<TokenTree> {
    let lists = input
        .attrs
        .iter()
        .filter(|attribute| attribute.path().is_ident("repr"));
    let mut words = lists
        .flat_map(|attribute| attribute.meta.require_list())
        .flat_map(|list| unwrapped(list.tokens.clone()));
    words.find(|word| integer_holder(&word.to_string()).is_some())
}

fn integer(tokens: &TokenStream) -> Option<i128> {
    match syn::parse2(tokens.clone()).ok()? {
        Lit::Int(number) => number.base10_parse().ok(),
        Lit::Byte(byte) => Some(byte.value().into()),
        _ => None,
    }
}

fn literal(value: i128, span: Span) -> TokenStream {
    let mut digits = Literal::u128_unsuffixed(value.unsigned_abs());
    digits.set_span(span);
    let sign = (value < 0).then(|| quote_spanned!(span=> -));
    quote!(#sign #digits)
}

/// Gives each variant its pattern: its `tag`, its discriminant, or the one before plus 1.
fn cases<'a>(data: &'a DataEnum, tag: &Tag, repr: Option<&TokenTree>) -> Result<Vec<Case<'a>>> {
    let (mut cases, mut last) = (Vec::<Case<'a>>::new(), Some((quote!(0), -1)));
    for variant in &data.variants {
        let (mut settings, span) = (Settings::of(&variant.attrs)?, variant.ident.span());
        if let Some(other) = cases.iter().find(|case| case.pattern.is_none()) {
            return Err(Error::new(
                other.variant.ident.span(),
                "the variant marked `other` must be last",
            ));
        }
        let pattern = match (
            tag,
            settings.take_one(&["tag", "other"])?,
            &variant.discriminant,
        ) {
            (Tag::Magic, None, _) if settings.get("magic").is_some() => {
                settings.get("magic").map(|magic| magic.value.clone())
            }
            (Tag::Magic, ..) => {
                let help = "add `#[bytespec(tag = u8)]` or `#[repr(u8)]` to the enum, or give every variant a `magic` and nothing else";
                return Err(Error::new(
                    span,
                    format!("nothing tells this variant from the others\nhelp: {help}"),
                ));
            }
            (_, Some(other), _) if other.name == "other" => None,
            (_, Some(tag), _) => {
                last = integer(&tag.value).map(|_| (tag.value.clone(), 0));
                Some(
                    integer(&tag.value)
                        .map_or(tag.value.clone(), |value| literal(value, tag.value.span())),
                )
            }
            (_, None, discriminant) => {
                let written = discriminant
                    .as_ref()
                    .map(|(_, value)| (value.to_token_stream(), 0));
                last = written.or(last.map(|(base, steps)| (base, steps + 1)));
                let (base, steps) = last.as_ref().ok_or_else(|| {
                    Error::new(
                        span,
                        "this variant needs a `tag`, since the one before it has no plain number",
                    )
                })?;
                let span = discriminant
                    .as_ref()
                    .map_or(span, |(_, value)| value.span());
                let (repr, offset) = (
                    repr.map_or(quote!(isize), ToTokens::to_token_stream),
                    literal(*steps, span),
                );
                Some(match integer(base) {
                    Some(base) => literal(base.saturating_add(*steps), span),
                    None => quote!(const { let base: #repr = #base; base + #offset }),
                })
            }
        };
        cases.push(Case {
            variant,
            settings,
            pattern,
        });
    }
    Ok(cases)
}

/// The first field of a variant that several tags select, which keeps the one that did.
fn check_keeper(case: &Case<'_>, ty: &TokenStream) -> Result<()> {
    let written = ty.to_string();
    let holder = integer_holder(&written).unwrap_or(&written);
    let first = case.variant.fields.iter().next();
    if first.is_some_and(|field| {
        field.ty.to_token_stream().to_string().replace(' ', "") == holder.replace(' ', "")
    }) {
        return Ok(());
    }
    let message = format!(
        "several tags select this variant, so its first field must be a `{holder}` that keeps the tag"
    );
    Err(Error::new(
        first.map_or(case.variant.ident.span(), |field| field.ty.span()),
        message,
    ))
}

fn magics(cases: &[Case<'_>]) -> Result<Vec<Vec<u8>>> {
    let mut all: Vec<Vec<u8>> = Vec::new();
    for pattern in cases.iter().flat_map(|case| &case.pattern) {
        let bytes = match syn::parse2(pattern.clone()) {
            Ok(Lit::ByteStr(bytes)) => bytes.value(),
            Ok(Lit::Byte(byte)) => vec![byte.value()],
            _ => {
                return Err(Error::new_spanned(
                    pattern,
                    "a magic that selects a variant is a byte string; for numbers, use `tag`",
                ));
            }
        };
        if let Some(index) = all
            .iter()
            .position(|known| known.starts_with(&bytes) || bytes.starts_with(known))
        {
            let other = &cases[index].variant.ident;
            return Err(Error::new_spanned(
                pattern,
                format!("a reader could not tell this magic from that of `{other}`"),
            ));
        }
        all.push(bytes);
    }
    Ok(all)
}

impl Draft {
    /// Prints an enum. Each variant's record is named in the order of the variants.
    pub(super) fn enumeration(
        &mut self,
        input: &DeriveInput,
        data: &DataEnum,
        settings: &mut Settings,
    ) -> Result<Shape> {
        let (span, repr) = (input.ident.span(), repr(input));
        if data.variants.is_empty() {
            return Err(Error::new(span, "an enum with no variants has no layout"));
        }
        let tag = match settings
            .take("tag")
            .map(|tag| tag.value)
            .or(repr.clone().map(TokenStream::from))
        {
            Some(ty)
                if integer_holder(&ty.to_string()).is_some() || ty.to_string().starts_with('[') =>
            {
                Tag::Stored(ty)
            }
            Some(value) => Tag::Given(value),
            None => Tag::Magic,
        };
        let cases = cases(data, &tag, repr.as_ref())?;
        let (opening, closing) = (settings.split(OPENING), settings.split(CLOSING));
        if let Some(numbered) = self
            .numbered(&tag, &cases, &opening)
            .filter(|_| closing.is_empty() && input.generics.params.is_empty())
        {
            self.open(span);
            self.lookahead(&tag, &opening)?;
            self.close()?;
            self.check_cases(&tag, &cases, &opening, span)?;
            return Ok(numbered);
        }

        self.open(span);
        let selectors = match self.lookahead(&tag, &opening)? {
            Some(subject) => self.selectors(&subject, &tag, &cases),
            None => magics(&cases)?.into_iter().map(Selector::Magic).collect(),
        };
        self.close()?;
        self.check_cases(&tag, &cases, &opening, span)?;
        let variants = selectors.into_iter().enumerate().map(|(index, selector)| {
            let record = self.variant(&tag, &cases[..=index], &opening, &closing)?;
            Ok(Variant {
                name: spec_name(&cases[index].variant.ident),
                record,
                selector,
            })
        });
        Ok(Shape::Choice(variants.collect::<Result<_>>()?))
    }

    /// The shape of an enum that is no more than an integer.
    fn numbered(&self, tag: &Tag, cases: &[Case<'_>], opening: &Settings) -> Option<Shape> {
        let Tag::Stored(ty) = tag else { return None };
        let is_fixed = integer_holder(&ty.to_string()).is_some() && !ty.to_string().contains("leb");
        let mut others = opening.clone();
        others.take("endian");
        let (mut named, mut other) = (Vec::new(), None);
        for case in cases {
            let (name, fields) = (case.variant.ident.clone(), &case.variant.fields);
            let is_bare = |field: &syn::Field| {
                Settings::of(&field.attrs).is_ok_and(|settings| settings.is_empty())
            };
            match (&case.pattern, fields) {
                _ if !case.settings.is_empty() => return None,
                (None, Fields::Unnamed(_))
                    if fields.len() == 1
                        && fields.iter().all(is_bare)
                        && check_keeper(case, ty).is_ok() =>
                {
                    other = Some(name)
                }
                _ if fields.is_empty() => {
                    let value = case.single()?;
                    named.push((
                        name,
                        if integer(value).is_some() {
                            value.clone()
                        } else {
                            quote!((#value) as _)
                        },
                    ));
                }
                _ => return None,
            }
        }
        (is_fixed && others.is_empty() && self.params.is_empty())
            .then_some(Shape::Numbered { named, other })
    }

    /// Prints what a reader needs in order to choose, and returns the expression for the tag.
    fn lookahead(&mut self, tag: &Tag, opening: &Settings) -> Result<Option<TokenStream>> {
        self.opening(opening.clone())?;
        Ok(match tag {
            Tag::Stored(ty) => {
                let name = self.tag_field(ty);
                self.page.add(",\n");
                Some(name.into_token_stream())
            }
            Tag::Given(value) => Some(quote_spanned!(value.span()=> (#value))),
            Tag::Magic => None,
        })
    }

    fn tag_field(&mut self, ty: &TokenStream) -> Ident {
        let name = self.fresh("tag");
        self.page.put(&format!("{name}:"), ty.span());
        self.expr(ty);
        Ident::new(&name, ty.span())
    }

    fn selectors(&mut self, subject: &TokenStream, tag: &Tag, cases: &[Case<'_>]) -> Vec<Selector> {
        if !matches!(tag, Tag::Stored(ty) if ty.to_string().starts_with('[')) {
            self.page.put(&format!("let {FOUND_TAG} ="), subject.span());
            self.expr(subject);
            self.page.add(",\n");
        }
        let selector = |(index, case): (usize, &Case<'_>)| {
            let Some(pattern) = &case.pattern else {
                return Selector::Otherwise;
            };
            let name = format!("is__{index}");
            self.page.put(&format!("let {name} ="), pattern.span());
            self.expr(&quote!(#subject in #pattern));
            self.page.add(",\n");
            Selector::Test(name)
        };
        cases.iter().enumerate().map(selector).collect()
    }

    /// Prints the `match` that the enum amounts to, in which the checker finds tags that clash or do not
    /// fit. It cannot if they are Rust constants.
    fn check_cases(
        &mut self,
        tag: &Tag,
        cases: &[Case<'_>],
        opening: &Settings,
        span: Span,
    ) -> Result<()> {
        let is_plain = |tokens: &TokenStream| {
            unwrapped(tokens.clone())
                .iter()
                .all(|token| matches!(token, TokenTree::Literal(_) | TokenTree::Punct(_)))
        };
        let patterns: Vec<&TokenStream> = cases.iter().flat_map(|case| &case.pattern).collect();
        if matches!(tag, Tag::Magic)
            || patterns.is_empty()
            || !patterns.iter().all(|pattern| is_plain(pattern))
        {
            return Ok(());
        }
        self.open(span);
        let subject = self.lookahead(tag, opening)?.unwrap_or_default();
        if patterns.len() == cases.len() {
            self.page.put("assert", span);
            self.expr(&quote!(#subject in #(#patterns)|*));
            self.page.add(",\n");
        }
        self.page.put("variants__: match", span);
        self.expr(&subject);
        self.page.add(" {");
        for (index, case) in cases.iter().enumerate() {
            self.expr(
                &case
                    .pattern
                    .clone()
                    .unwrap_or(quote_spanned!(case.variant.ident.span()=> _)),
            );
            self.page.add(&format!(" => arm{index},"));
        }
        self.page.add("}");
        self.close()
    }

    /// Prints the last of these variants.
    fn variant(
        &mut self,
        tag: &Tag,
        cases: &[Case<'_>],
        opening: &Settings,
        closing: &Settings,
    ) -> Result<String> {
        let (case, earlier) = (&cases[cases.len() - 1], &cases[..cases.len() - 1]);
        let (ident, mut settings) = (&case.variant.ident, case.settings.clone());
        let name = self.open(ident.span());
        let mut plans = self.plan(&case.variant.fields, opening)?;
        self.opening(opening.clone())?;

        // A writer must not give this variant a tag that a reader takes for an earlier one.
        let rivals = earlier
            .iter()
            .filter(|_| case.single().is_none())
            .flat_map(|case| &case.pattern);
        let rivals: Vec<&TokenStream> = rivals.collect();
        let test = |subject: TokenStream| {
            let own = case
                .pattern
                .iter()
                .map(|pattern| quote!(#subject in #pattern));
            let tests =
                own.chain((!rivals.is_empty()).then(|| quote!(!(#subject in #(#rivals)|*))));
            Some(Setting::new("assert", ident.span(), quote!(#(#tests)&&*)))
                .filter(|test| !test.value.is_empty())
        };
        match (tag, case.single()) {
            (Tag::Stored(ty), Some(value)) => {
                self.tag_field(ty);
                self.page.add(" =");
                self.expr(value);
                self.page.add(",\n");
            }
            (Tag::Stored(ty), None) => {
                check_keeper(case, ty)?;
                let keeper = &mut plans[0];
                std::mem::take(&mut keeper.settings).finish("the field that keeps the tag")?;
                settings
                    .split(OPENING)
                    .finish("a variant whose first field keeps the tag")?;
                keeper.kind = Kind::Field(Stored::Builtin(ty.clone()));
                if let Some(test) = test(Ident::new(&keeper.name, ident.span()).into_token_stream())
                {
                    keeper.settings.push(test)?;
                }
            }
            (Tag::Given(value), _) => {
                let subject = if unwrapped(value.clone()).len() == 1 {
                    value.clone()
                } else {
                    quote!((#value))
                };
                if let Some(test) = test(subject) {
                    self.test("assert", &test);
                    self.page.add(",\n");
                }
            }
            (Tag::Magic, _) => {}
        }

        let mut record = Record {
            path: Some(quote!(Self::#ident)),
            is_variant: true,
            ..Record::default()
        };
        self.opening(settings.split(&["endian", "magic"]))?;
        self.opening(settings.split(&["before"]))?;
        self.fields(plans, &mut record)?;
        self.closing(settings.split(CLOSING), &mut record);
        self.closing(closing.clone(), &mut record);
        settings.finish("a variant")?;
        self.records.insert(name.clone(), record);
        self.close().map(|()| name)
    }
}
