//! A struct or a variant as a struct of the spec.

use bytespec_codegen::derive::{Claim, ClaimKind, FieldBinding, Record, Source};
use bytespec_front::ast::{self, Clauses, ExprKind, MemberKind};
use bytespec_front::source;
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote_spanned};
use syn::parse::ParseStream;
use syn::spanned::Spanned;
use syn::{Error, Fields, Lit, Result};

use super::bits::{Run, group_length};
use super::draft::{Draft, Meaning};
use super::field::meaning;
use super::page::spec_name;
use super::settings::{Setting, Settings};
use super::stored::Stored;
use super::types::{inside, is_named};

/// The settings of a type or a variant that say what comes before its fields, and after them.
pub(super) const OPENING: &[&str] = &["endian", "before", "magic", "selects_endian"];
pub(super) const CLOSING: &[&str] = &["after", "assert", "align", "used_size", "allocated_size"];

/// The settings that put bytes before a field, and after it.
const LEADING: &[&str] = &["before", "pad_before", "align", "aligned", "magic"];
const TRAILING: &[&str] = &["pad_after", "align_after", "after"];

pub(super) const MAGIC_FORMS: &str =
    "a magic is a byte string, or a number with its type, as in `b\"ARCH\"` or `0xCAFE_u16`";

/// A Rust field, before it is built.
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
        let mut binding = FieldBinding::new(member(field, index), Source::Nothing);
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
            if self.names.insert(name.clone(), meaning(&stored)).is_some() {
                return Err(Error::new_spanned(
                    &binding.member,
                    format!("`{name}` is also the name of a parameter"),
                ));
            }
            self.sequences.insert(name.clone(), stored.clone());
            binding = stored.bound(FieldBinding {
                source: Source::Field(name.clone()),
                conversion,
                ..binding
            });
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

    /// Adds what comes before the fields.
    pub(super) fn opening(&mut self, mut settings: Settings) -> Result<()> {
        if let Some((order, span)) = self.endian(&mut settings)? {
            self.push(MemberKind::Endian(order), span.start);
        }
        self.spec_members(settings.take("before"))?;
        if let Some(magic) = settings.take("magic") {
            let selects_endian = self.flag(settings.take("selects_endian"));
            self.magic(
                "magic",
                &magic,
                Clauses {
                    selects_endian,
                    ..Clauses::default()
                },
            )?;
        }
        settings.finish("a type with no `magic`")
    }

    /// Adds what comes after the fields.
    pub(super) fn closing(&mut self, mut settings: Settings, record: &mut Record) -> Result<()> {
        self.spec_members(settings.take("after"))?;
        self.assertion(settings.take("assert"))?;
        self.padding(settings.take("align"), &Clauses::default())?;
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
                Some(Setting { name, value }) => {
                    let value = quote_spanned!(name.span()=> #name == (#value));
                    self.assertion(Some(Setting { name, value }))?;
                }
                None => {}
            }
        }
        Ok(())
    }

    fn endian(&mut self, settings: &mut Settings) -> Result<Option<(ast::Endian, source::Span)>> {
        let start = self.page.end();
        let order = settings
            .take("endian")
            .map(|order| self.parse(&order.value, Self::order));
        Ok(order
            .transpose()?
            .map(|order| (order, self.page.since(start))))
    }

    /// Where a setting with no value stands.
    fn flag(&mut self, flag: Option<Setting>) -> Option<source::Span> {
        flag.map(|flag| self.page.put(" ", flag.span()))
    }

    pub(super) fn assertion(&mut self, test: Option<Setting>) -> Result<()> {
        if let Some(test) = test {
            let (start, check) = (
                self.page.put(" ", test.span()).start,
                self.parse(&test.value, Self::check)?,
            );
            self.push(MemberKind::Assert(check), start);
        }
        Ok(())
    }

    /// Whether only the compiler can prove a claim at this place.
    fn is_opaque(&self, claim: &Setting) -> bool {
        self.unknowns > 0
            || claim
                .value
                .to_string()
                .contains(|letter: char| letter.is_ascii_uppercase() || letter == ':')
    }

    /// Adds members that the user wrote in the spec's own language.
    fn spec_members(&mut self, list: Option<Setting>) -> Result<()> {
        let list = list.map(|list| list.value).unwrap_or_default();
        self.parse(&list, |draft: &mut Self, input: ParseStream<'_>| {
            draft.list(input, Self::member)
        })
        .map(drop)
    }

    /// Adds the member for `pad_before`, `align`, `aligned` or the like, under a field's condition.
    pub(super) fn padding(&mut self, setting: Option<Setting>, shared: &Clauses) -> Result<()> {
        let Some(setting) = setting else {
            return Ok(());
        };
        let (name, condition) = (self.named("_", setting.span()), shared.condition.clone());
        let (start, to) = (name.span.start, self.value(&setting)?);
        match setting.name.to_string().as_str() {
            "aligned" => self.push(MemberKind::Aligned { to, condition }, start),
            "align" | "align_after" => self.push(
                MemberKind::Align {
                    to,
                    may_end_early: false,
                    condition,
                },
                start,
            ),
            _ => {
                let zeros = self.plain_type("zeros", setting.span(), vec![to]);
                self.push_field(
                    name,
                    zeros,
                    Clauses {
                        condition,
                        ..Clauses::default()
                    },
                );
            }
        }
        Ok(())
    }

    fn magic(&mut self, name: &str, magic: &Setting, mut clauses: Clauses) -> Result<()> {
        let name = self.fresh(name, magic.span());
        let ty = match syn::parse2(magic.value.clone()) {
            Ok(Lit::ByteStr(_)) => {
                return self
                    .parse(&magic.value, Self::spec_type)
                    .map(|ty| self.push_field(name, ty, clauses));
            }
            Ok(Lit::Byte(_)) => "u8".to_owned(),
            Ok(Lit::Int(number)) if !number.suffix().is_empty() => number.suffix().to_owned(),
            _ => return Err(magic.wrong(MAGIC_FORMS)),
        };
        let ty = self.plain_type(&ty, magic.value.span(), Vec::new());
        clauses.value = Some(self.value(magic)?);
        self.push_field(name, ty, clauses);
        Ok(())
    }

    /// Adds the fields.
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

    /// Adds one field, or the bit fields that share an integer, with the bytes around it.
    fn group_of_fields(
        &mut self,
        group: &mut [Plan<'_>],
        runs: &[Run],
        record: &mut Record,
    ) -> Result<()> {
        let first = &mut group[0];
        let endian = self.endian(&mut first.settings)?;
        self.spec_members(first.settings.take("before"))?;
        let condition = if runs.is_empty() {
            self.condition(first)?
        } else {
            None
        };
        let shared = Clauses {
            endian,
            condition,
            ..Clauses::default()
        };
        self.leading(first, &shared, record)?;
        match &first.kind {
            Kind::Field(stored) => self.field(&stored.clone(), first, &shared)?,
            _ => {
                let (name, ty) = (self.named(&first.name, first.span()), self.bits_type(runs));
                self.push_field(name, ty, shared.clone());
                for plan in &mut *group {
                    self.assertion(plan.settings.take("assert"))?;
                }
            }
        }
        let last = &mut group[group.len() - 1].settings;
        self.padding(last.take("pad_after"), &shared)?;
        self.padding(last.take("align_after"), &shared)?;
        self.spec_members(last.take("after"))
    }

    /// The field's `if`. For `if = bool`, it adds the byte that tells.
    fn condition(&mut self, plan: &mut Plan<'_>) -> Result<Option<ast::Expr>> {
        let Some(condition) = plan.settings.take("if") else {
            return Ok(None);
        };
        if condition.value.to_string() != "bool" || plan.settings.get("else").is_some() {
            return self.value(&condition).map(Some);
        }
        let flag = self.fresh(&format!("{}_is_present", plan.name), condition.span());
        let (ty, test) = (
            self.plain_type("bool", condition.span(), Vec::new()),
            ExprKind::Name(flag.text.clone()),
        );
        plan.binding.flag = Some(flag.text.clone());
        let test = ast::Expr {
            kind: test,
            span: flag.span,
        };
        self.push_field(flag, ty, Clauses::default());
        Ok(Some(test))
    }

    fn leading(
        &mut self,
        plan: &mut Plan<'_>,
        shared: &Clauses,
        record: &mut Record,
    ) -> Result<()> {
        self.padding(plan.settings.take("pad_before"), shared)?;
        self.padding(plan.settings.take("align"), shared)?;
        match plan.settings.take("aligned") {
            Some(to) if self.is_opaque(&to) => {
                // A byte order is no member to the checker.
                let is_kept = |member: &&ast::Member| !matches!(member.kind, MemberKind::Endian(_));
                let kind = ClaimKind::Aligned(self.members.iter().filter(is_kept).count());
                record.claims.push(Claim {
                    kind,
                    span: to.value.span(),
                    value: to.value,
                });
            }
            to => self.padding(to, shared)?,
        }
        match plan.settings.take("magic") {
            Some(magic) => self.magic(&format!("{}_magic", plan.name), &magic, shared.clone()),
            None => Ok(()),
        }
    }

    fn field(&mut self, stored: &Stored, plan: &mut Plan<'_>, shared: &Clauses) -> Result<()> {
        let (span, settings) = (plan.span(), &mut plan.settings);
        self.prefixes(&plan.name, settings, shared)?;
        let (name, ty) = (
            self.named(&plan.name, span),
            self.ty(stored, settings, plan.field.ty.span())?,
        );
        let mut at = settings
            .take("at")
            .map(|at| self.parse(&at.value, Self::offset))
            .transpose()?;
        let mut stored_flag = self.flag(settings.take("stored"));
        if let Some(at) = &mut at {
            at.is_pinned |= settings.take("pinned").is_some();
            // The user's type has the field, so it is in the value.
            stored_flag = stored_flag.or(at.is_pinned.then_some(at.span));
        }
        if let Some(pinned) = settings.take("pinned") {
            return Err(pinned.error("`pinned` needs `at`, which says where to look"));
        }
        let clauses = Clauses {
            at,
            points: (settings.take("points"))
                .map(|points| self.points(&points))
                .transpose()?,
            derived: self.flag(settings.take("derived")),
            value: settings
                .take_one(&["value", "checksum"])?
                .map(|value| self.value(&value))
                .transpose()?,
            selects_endian: self.flag(settings.take("selects_endian")),
            stored: stored_flag,
            carries: match settings.take("carry") {
                Some(list) => self.carries(&list, stored)?,
                None => Vec::new(),
            },
            advisory: self.flag(settings.take("advisory")),
            default: settings
                .take("else")
                .map(|default| self.value(&default))
                .transpose()?,
            check: settings
                .take("assert")
                .map(|test| self.parse(&test.value, Self::check))
                .transpose()?,
            ..shared.clone()
        };
        self.push_field(name, ty, clauses);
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
