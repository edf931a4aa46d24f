//! A struct or a variant as a struct of the spec.

use bytespec_codegen::derive::{Claim, ClaimKind, FieldBinding, Record, Source};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote};
use syn::spanned::Spanned;
use syn::{Error, Fields, Lit, Result};

use super::bits::{Run, group_length};
use super::draft::Draft;
use super::expr::Meaning;
use super::field::Clauses;
use super::page::spec_name;
use super::settings::{Setting, Settings};
use super::types::{Stored, inside, is_named};

/// The settings of a type or a variant that say what comes before its fields, and after them.
pub(super) const OPENING: &[&str] = &["endian", "before", "magic", "selects_endian"];
pub(super) const CLOSING: &[&str] = &["after", "assert", "align", "used_size", "allocated_size"];

/// The settings that put bytes before a field, and after it.
const LEADING: &[&str] = &["before", "pad_before", "align", "aligned", "magic"];
const TRAILING: &[&str] = &["pad_after", "align_after", "after"];

const ZEROS: &str = "_: zeros";

/// A Rust field, before it is printed.
pub(super) struct Plan<'a> {
    pub(super) field: &'a syn::Field,
    pub(super) name: String,
    pub(super) settings: Settings,
    pub(super) kind: Kind,
    binding: FieldBinding,
}

pub(super) enum Kind {
    Field(Stored),
    Bits(Run),
    /// It has no bytes.
    Absent,
}

impl Plan<'_> {
    fn span(&self) -> Span {
        self.field
            .ident
            .as_ref()
            .map_or(self.field.ty.span(), Ident::span)
    }

    fn has_any(&self, names: &[&str]) -> bool {
        names.iter().any(|name| self.settings.get(name).is_some())
    }
}

/// A field's name, or its index.
pub(super) fn member(field: &syn::Field, index: usize) -> TokenStream {
    field.ident.as_ref().map_or(
        syn::Index::from(index).into_token_stream(),
        ToTokens::to_token_stream,
    )
}

/// The runs of the first fields, if they are bit fields that share an integer.
fn next_group(plans: &[Plan<'_>]) -> Result<Vec<Run>> {
    let mut runs = Vec::new();
    for plan in plans {
        match &plan.kind {
            Kind::Bits(run)
                if runs.is_empty() || !(plan.has_any(LEADING) || plan.has_any(&["endian"])) =>
            {
                runs.push(run.clone())
            }
            _ => break,
        }
        if plan.has_any(TRAILING) {
            break;
        }
    }
    if !runs.is_empty() {
        runs.truncate(group_length(&runs)?);
    }
    Ok(runs)
}

impl Draft {
    /// Works out what each field is, and makes the names known to expressions.
    pub(super) fn plan<'a>(
        &mut self,
        fields: &'a Fields,
        outer: &Settings,
    ) -> Result<Vec<Plan<'a>>> {
        let selects = |settings: &Settings| settings.get("selects_endian").is_some();
        let is_selected = selects(outer)
            || fields
                .iter()
                .flat_map(|field| Settings::of(&field.attrs))
                .any(|settings| selects(&settings));
        let plans = fields
            .iter()
            .enumerate()
            .map(|(index, field)| self.plan_field(field, index, is_selected));
        let mut plans: Vec<Plan<'a>> = plans.collect::<Result<_>>()?;
        let mut index = 0;
        while index < plans.len() {
            let (runs, group) = (next_group(&plans[index..])?, plans[index].name.clone());
            for (run, plan) in runs.iter().zip(&mut plans[index..]) {
                let needs_cast = run.is_flag() && !is_named(&plan.field.ty, "bool");
                self.single_bits
                    .extend(run.is_flag().then(|| run.name.clone()));
                self.names.insert(
                    run.name.clone(),
                    Meaning::Bits {
                        group: group.clone(),
                        needs_cast,
                    },
                );
                plan.binding.source = Source::Bits(group.clone(), run.name.clone());
            }
            index += runs.len().max(1);
        }
        Ok(plans)
    }

    fn plan_field<'a>(
        &mut self,
        field: &'a syn::Field,
        index: usize,
        is_selected: bool,
    ) -> Result<Plan<'a>> {
        let name = field.ident.as_ref().map_or(format!("_{index}"), spec_name);
        let mut settings = Settings::of(&field.attrs)?;
        let mut binding = FieldBinding {
            member: member(field, index),
            source: Source::Nothing,
            flag: None,
            is_borrowed: false,
            conversion: None,
        };
        let kind = if settings.take("ignore").is_some() || is_named(&field.ty, "PhantomData") {
            Kind::Absent
        } else if is_named(&field.ty, "ByteOrder") && is_selected && settings.is_empty() {
            binding.source = Source::Order;
            Kind::Absent
        } else if let Some(bits) = settings.take("bits") {
            Kind::Bits(Run::new(&name, &field.ty, &bits, &mut settings)?)
        } else {
            let content = optional_content(&field.ty, &settings)?;
            let (stored, conversion) = self.stored_for(content, &mut settings)?;
            let meaning = match stored.leaf() {
                (&Stored::Foreign(index), depth) => Meaning::Foreign { index, depth },
                _ => Meaning::Plain,
            };
            if self.names.insert(name.clone(), meaning).is_some() {
                return Err(Error::new_spanned(
                    &binding.member,
                    format!("`{name}` is also the name of a parameter"),
                ));
            }
            (binding.source, binding.is_borrowed, binding.conversion) = (
                Source::Field(name.clone()),
                stored.is_borrowed(),
                conversion,
            );
            Kind::Field(stored)
        };
        Ok(Plan {
            field,
            name,
            settings,
            kind,
            binding,
        })
    }

    /// Prints what comes before the fields.
    pub(super) fn opening(&mut self, mut settings: Settings) -> Result<()> {
        if let Some(endian) = settings.take("endian") {
            self.endian(Some(&endian))?;
            self.page.add(",\n");
        }
        self.members(settings.take("before"));
        if let Some(magic) = settings.take("magic") {
            self.magic("magic", &magic)?;
            if let Some(selects) = settings.take("selects_endian") {
                self.page.put(" selects endian", selects.span());
            }
            self.page.add(",\n");
        }
        settings.finish("a type with no `magic`")
    }

    /// Prints what comes after the fields.
    pub(super) fn closing(&mut self, mut settings: Settings, record: &mut Record) {
        self.members(settings.take("after"));
        if let Some(test) = settings.take("assert") {
            self.test("assert", &test);
            self.page.add(",\n");
        }
        self.padding("align", settings.take("align"), &Clauses::default());
        for (name, kind) in [
            ("used_size", ClaimKind::UsedSize),
            ("allocated_size", ClaimKind::AllocatedSize),
        ] {
            match settings.take(name) {
                Some(size) if self.is_opaque(&size) => record.claims.push(Claim {
                    kind,
                    span: size.value.span(),
                    value: size.value,
                }),
                size => self.padding(&format!("assert {name} =="), size, &Clauses::default()),
            }
        }
    }

    /// Whether only the compiler can prove a claim at this place.
    fn is_opaque(&self, claim: &Setting) -> bool {
        self.unknowns > 0
            || claim
                .value
                .to_string()
                .contains(|letter: char| letter.is_ascii_uppercase() || letter == ':')
    }

    /// Prints members that the user wrote in the spec's own language.
    fn members(&mut self, list: Option<Setting>) {
        if let Some(list) = list.filter(|list| !list.value.is_empty()) {
            self.expr(&list.value);
            self.page.add(if self.page.text.ends_with(',') {
                "\n"
            } else {
                ",\n"
            });
        }
    }

    fn padding(&mut self, keyword: &str, amount: Option<Setting>, clauses: &Clauses) {
        if let Some(amount) = amount {
            match keyword {
                ZEROS => self.call(keyword, &amount),
                _ => self.clause(keyword, &amount),
            }
            self.end_member(clauses);
        }
    }

    fn magic(&mut self, name: &str, magic: &Setting) -> Result<()> {
        let name = self.fresh(name);
        self.page.put(&format!("{name}: "), magic.span());
        let text = match syn::parse2(magic.value.clone()) {
            Ok(Lit::ByteStr(bytes)) => format!("b\"{}\"", bytes.value().escape_ascii()),
            Ok(Lit::Byte(byte)) => format!("u8 = {}", byte.value()),
            Ok(Lit::Int(number)) if !number.suffix().is_empty() => format!("{} = {}", number.suffix(), number.base10_digits()),
            _ => return Err(magic.wrong("a magic is a byte string, or a number with its type, as in `b\"ARCH\"` or `0xCAFE_u16`")),
        };
        self.page.put(&text, magic.value.span());
        Ok(())
    }

    /// Prints the fields.
    pub(super) fn fields(&mut self, mut plans: Vec<Plan<'_>>, record: &mut Record) -> Result<()> {
        while !plans.is_empty() {
            let runs = next_group(&plans)?;
            let mut group: Vec<Plan<'_>> = plans.drain(..runs.len().max(1)).collect();
            let place = match &group[0].kind {
                Kind::Absent => "a field that has no bytes",
                Kind::Bits(_) => "a bit field",
                Kind::Field(stored) => stored.describe(),
            };
            if !matches!(group[0].kind, Kind::Absent) {
                self.group_of_fields(&mut group, &runs, record)?;
            }
            for plan in group {
                plan.settings.finish(place)?;
                record.fields.push(plan.binding);
            }
        }
        Ok(())
    }

    /// Prints one field, or the bit fields that share an integer, with the bytes around it.
    fn group_of_fields(
        &mut self,
        group: &mut [Plan<'_>],
        runs: &[Run],
        record: &mut Record,
    ) -> Result<()> {
        let first = &mut group[0];
        let mut clauses = Clauses {
            endian: first.settings.take("endian"),
            condition: None,
        };
        self.members(first.settings.take("before"));
        if runs.is_empty() {
            clauses.condition = self.condition(first);
        }
        self.leading(first, &clauses, record)?;
        match &first.kind {
            Kind::Field(stored) => self.field(&stored.clone(), first, &clauses)?,
            _ => {
                let ty = self.bits_type(runs);
                self.page
                    .put(&format!("{}: {ty}", first.name), first.span());
                self.endian(clauses.endian.as_ref())?;
                self.page.add(",\n");
                for test in group
                    .iter_mut()
                    .filter_map(|plan| plan.settings.take("assert"))
                {
                    self.test("assert", &test);
                    self.page.add(",\n");
                }
            }
        }
        let last = &mut group[group.len() - 1].settings;
        self.padding(ZEROS, last.take("pad_after"), &clauses);
        self.padding("align", last.take("align_after"), &clauses);
        self.members(last.take("after"));
        Ok(())
    }

    /// The field's `if`. For `if = bool`, it prints the byte that tells.
    fn condition(&mut self, plan: &mut Plan<'_>) -> Option<Setting> {
        let condition = plan.settings.take("if")?;
        if condition.value.to_string() != "bool" || plan.settings.get("else").is_some() {
            return Some(condition);
        }
        let flag = self.fresh(&format!("{}_is_present", plan.name));
        self.page.put(&format!("{flag}: bool,\n"), condition.span());
        let name = Ident::new(&flag, condition.span());
        plan.binding.flag = Some(flag);
        Some(Setting {
            value: quote!(#name),
            ..condition
        })
    }

    fn leading(
        &mut self,
        plan: &mut Plan<'_>,
        clauses: &Clauses,
        record: &mut Record,
    ) -> Result<()> {
        self.padding(ZEROS, plan.settings.take("pad_before"), clauses);
        self.padding("align", plan.settings.take("align"), clauses);
        match plan.settings.take("aligned") {
            Some(to) if self.is_opaque(&to) => {
                record.claims.push(Claim {
                    kind: ClaimKind::Aligned(self.page.end()),
                    span: to.value.span(),
                    value: to.value,
                });
            }
            to => self.padding("aligned", to, clauses),
        }
        if let Some(magic) = plan.settings.take("magic") {
            self.magic(&format!("{}_magic", plan.name), &magic)?;
            self.endian(clauses.endian.as_ref())?;
            self.end_member(clauses);
        }
        Ok(())
    }

    fn field(&mut self, stored: &Stored, plan: &mut Plan<'_>, clauses: &Clauses) -> Result<()> {
        let (span, settings) = (plan.span(), &mut plan.settings);
        self.prefixes(&plan.name, settings, clauses)?;
        self.page.put(&format!("{}:", plan.name), span);
        self.ty(stored, settings, plan.field.ty.span())?;
        self.endian(clauses.endian.as_ref())?;

        for (keyword, setting) in [
            (" at", settings.take("at")),
            (" =", settings.take_one(&["value", "checksum"])?),
        ] {
            if let Some(setting) = setting {
                self.page.put(keyword, setting.span());
                self.expr(&setting.value);
            }
        }

        if let Some(selects) = settings.take("selects_endian") {
            self.page.put(" selects endian", selects.span());
        }
        if let Some(stored) = settings.take("stored") {
            self.page.put(" stored", stored.span());
        }
        if let Some(condition) = &clauses.condition {
            self.clause(" if", condition);
            if let Some(default) = settings.take("else") {
                self.clause(" else", &default);
            }
        }
        if let Some(test) = settings.take("assert") {
            self.test(" where", &test);
        }
        self.page.add(",\n");
        Ok(())
    }
}

/// A field's type without its `Option`, which it must have exactly if it can be absent.
fn optional_content<'t>(ty: &'t syn::Type, settings: &Settings) -> Result<&'t syn::Type> {
    match (
        inside(ty, "Option"),
        settings.get("if"),
        settings.get("else"),
    ) {
        (Some(content), Some(_), None) => Ok(content),
        (_, None, Some(default)) => Err(default.error("`else` needs an `if`")),
        // A conversion may give an `Option`, as for a number that is 0 when there is none.
        (Some(_), None, _) if settings.get("decode").is_some() => Ok(ty),
        (Some(_), None, _) => Err(Error::new_spanned(
            ty,
            "nothing says when this field is there\nhelp: add `#[bytespec(if = version >= 2)]`, or `if = bool` for a byte before it that tells",
        )),
        (Some(_), _, Some(default)) => {
            Err(default.error("a field with `else` always has a value, so it is not an `Option`"))
        }
        (None, Some(condition), None) => {
            Err(condition.error("a field with `if` is an `Option`, or has an `else`"))
        }
        (None, ..) => Ok(ty),
    }
}
