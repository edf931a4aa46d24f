//! An enum as structs of the spec: one that looks ahead for the variant, and one for each variant.

use bytespec_codegen::derive::{FOUND_TAG, Record, Selector, Shape, Variant};
use bytespec_front::ast::{Arm, Clauses, Definition, MemberKind, Type, TypeKind};
use proc_macro2::{Ident, Literal, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{DataEnum, DeriveInput, Error, Fields, Lit, Result};

use super::draft::Draft;
use super::page::spec_name;
use super::record::{CLOSING, Kind, MAGIC_FORMS, OPENING};
use super::settings::{Setting, Settings};
use super::stored::Stored;
use super::types::{integer_holder, tag_holder};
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
            (Tag::Magic, Some(other), _) if other.name == "other" && !cases.is_empty() => None,
            (Tag::Magic, ..) => {
                let help = "add `#[bytespec(tag = u8)]` or `#[repr(u8)]` to the enum, or give each variant a `magic` and mark a last one without it `other`";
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
    let holder = tag_holder(ty).unwrap_or(&written);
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

/// The bytes of a magic in little-endian and in big-endian order.
fn spellings(magic: &TokenStream) -> Option<[Vec<u8>; 2]> {
    let (value, size) = match syn::parse2(magic.clone()).ok()? {
        Lit::ByteStr(bytes) => return Some([bytes.value(), bytes.value()]),
        Lit::Byte(byte) => (byte.value().into(), 1),
        Lit::Int(number) => (
            number.base10_parse::<i128>().ok()?,
            number.suffix().get(1..)?.parse::<usize>().ok()? / 8,
        ),
        _ => return None,
    };
    let little = value.to_le_bytes().get(..size)?.to_vec();
    Some([little.clone(), little.into_iter().rev().collect()])
}

/// The selectors of variants that the first matching magic chooses.
fn magics(cases: &[Case<'_>], opening: &Settings) -> Result<Vec<Selector>> {
    let mut all = Vec::new();
    for case in cases {
        let Some(magic) = &case.pattern else {
            all.push(Selector::Otherwise);
            continue;
        };
        let wrong = |message: &str| Error::new_spanned(magic, message);
        let [little, big] = spellings(magic).ok_or_else(|| wrong(MAGIC_FORMS))?;
        let order = case
            .settings
            .get("endian")
            .or(opening.get("endian"))
            .map(|order| order.value.to_string());
        let bytes = match order.as_deref() {
            _ if little == big => [little, big],
            _ if opening.get("selects_endian").is_some()
                || opening
                    .get("before")
                    .is_some_and(|list| list.value.to_string().contains("endian")) =>
            {
                return Err(wrong(
                    "this enum finds its byte order in the data, so a number that chooses a variant is a `tag`",
                ));
            }
            Some("little") => [little.clone(), little],
            Some("big") => [big.clone(), big],
            Some(_) => {
                return Err(wrong(
                    "a number in the native order that chooses a variant is a `tag`",
                ));
            }
            None => [little, big],
        };
        let hides = |earlier: &Selector| matches!(earlier, Selector::Magic(known) if (0..2).any(|order| bytes[order].starts_with(&known[order])));
        if let Some(index) = all.iter().position(hides) {
            let other = &cases[index].variant.ident;
            return Err(wrong(&format!(
                "this variant is never chosen: the magic of `{other}` starts its own\nhelp: put the longer magic first"
            )));
        }
        all.push(Selector::Magic(bytes));
    }
    Ok(all)
}

impl Draft {
    /// Adds an enum. Each variant's record is named in the order of the variants.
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
            Some(ty) if tag_holder(&ty).is_some() || ty.to_string().starts_with('[') => {
                Tag::Stored(ty)
            }
            Some(value) => Tag::Given(value),
            None => Tag::Magic,
        };
        let cases = cases(data, &tag, repr.as_ref())?;
        let (opening, closing) = (settings.split(OPENING), settings.split(CLOSING));
        let numbered = self.numbered(&tag, &cases, &opening);
        let numbered = numbered.filter(|_| closing.is_empty() && input.generics.params.is_empty());
        let root = self.open();
        let selectors = match self.lookahead(&tag, &opening)? {
            _ if numbered.is_some() => Vec::new(),
            Some(subject) => self.selectors(&subject, &tag, &cases)?,
            None => magics(&cases, &opening)?,
        };
        if matches!(&tag, Tag::Stored(ty) if tag_holder(ty) != integer_holder(&ty.to_string())) {
            // A reader goes back after this, but the checker wants a root of whole bytes.
            self.padding(
                Some(Setting::new("align", span, quote!(1))),
                &Clauses::default(),
            )?;
        }
        self.close(&root, span);
        self.check_cases(&tag, &cases, &opening, span)?;
        let variants = selectors.into_iter().enumerate().map(|(index, selector)| {
            let record = self.variant(&tag, &cases[..=index], &opening, &closing)?;
            Ok(Variant {
                name: spec_name(&cases[index].variant.ident),
                record,
                selector,
            })
        });
        Ok(numbered.unwrap_or(Shape::Choice(variants.collect::<Result<_>>()?)))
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

    /// Adds what a reader needs in order to choose, and returns the expression for the tag.
    fn lookahead(&mut self, tag: &Tag, opening: &Settings) -> Result<Option<TokenStream>> {
        self.opening(opening.clone())?;
        Ok(match tag {
            Tag::Stored(ty) => Some(self.tag_field(ty, None)?.into_token_stream()),
            Tag::Given(value) => Some(quote_spanned!(value.span()=> (#value))),
            Tag::Magic => None,
        })
    }

    fn tag_field(&mut self, ty: &TokenStream, value: Option<&TokenStream>) -> Result<Ident> {
        let (name, spec_type) = (
            self.fresh("tag", ty.span()),
            self.parse(ty, Self::spec_type)?,
        );
        let (field, value) = (
            Ident::new(&name.text, ty.span()),
            value.map(|value| self.parse(value, Self::expr)),
        );
        self.push_field(
            name,
            spec_type,
            Clauses {
                value: value.transpose()?,
                ..Clauses::default()
            },
        );
        Ok(field)
    }

    fn define(&mut self, name: &str, value: TokenStream) -> Result<()> {
        let (name, value) = (
            self.named(name, value.span()),
            self.parse(&value, Self::expr)?,
        );
        let start = name.span.start;
        self.push(MemberKind::Let(Definition { name, value }), start);
        Ok(())
    }

    fn selectors(
        &mut self,
        subject: &TokenStream,
        tag: &Tag,
        cases: &[Case<'_>],
    ) -> Result<Vec<Selector>> {
        if !matches!(tag, Tag::Stored(ty) if ty.to_string().starts_with('[')) {
            self.define(FOUND_TAG, quote_spanned!(subject.span()=> int(#subject)))?;
        }
        let selector =
            |(index, case): (usize, &Case<'_>)| match (&case.pattern, format!("is__{index}")) {
                (Some(pattern), name) => self
                    .define(&name, quote!(#subject in #pattern))
                    .map(|()| Selector::Test(name)),
                (None, _) => Ok(Selector::Otherwise),
            };
        cases.iter().enumerate().map(selector).collect()
    }

    /// Adds the `match` that the enum amounts to, in which the checker finds tags that clash or do not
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
        let record = self.open();
        let subject = self.lookahead(tag, opening)?.unwrap_or_default();
        let is_closed = patterns.len() == cases.len();
        self.assertion(
            is_closed.then(|| Setting::new("assert", span, quote!(#subject in #(#patterns)|*))),
        )?;
        let (name, subject) = (
            self.named("variants__", span),
            self.parse(&subject, Self::expr)?,
        );
        let arm = |(index, case): (usize, &Case<'_>)| {
            let span = case.variant.ident.span();
            let pattern = self.parse(
                &case.pattern.clone().unwrap_or(quote_spanned!(span=> _)),
                Self::pattern,
            )?;
            Ok(Arm {
                pattern,
                name: self.named(&format!("arm{index}"), span),
                ty: None,
                is_unread: false,
            })
        };
        let kind = TypeKind::Match(
            subject.into(),
            cases.iter().enumerate().map(arm).collect::<Result<_>>()?,
        );
        let ty = Type {
            kind,
            span: self.page.since(name.span.start),
        };
        self.push_field(name, ty, Clauses::default());
        self.close(&record, span);
        Ok(())
    }

    /// Adds the last of these variants.
    fn variant(
        &mut self,
        tag: &Tag,
        cases: &[Case<'_>],
        opening: &Settings,
        closing: &Settings,
    ) -> Result<String> {
        let (case, earlier) = (&cases[cases.len() - 1], &cases[..cases.len() - 1]);
        let (ident, mut settings) = (&case.variant.ident, case.settings.clone());
        let name = self.open();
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
            (Tag::Stored(ty), Some(value)) => drop(self.tag_field(ty, Some(value))?),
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
                self.assertion(test(subject))?;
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
        self.closing(settings.split(CLOSING), &mut record)?;
        self.closing(closing.clone(), &mut record)?;
        settings.finish("a variant")?;
        self.records.insert(name.clone(), record);
        self.close(&name, ident.span());
        Ok(name)
    }
}
