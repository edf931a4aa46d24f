//! Which structs to lay out, and for which parameters.

use std::collections::BTreeSet;
use std::fmt;

use bytespec_front::ir::{EnumId, Order, Scalar, Spec, StructId, Type, ValueType};
use bytespec_front::source::FileId;

use crate::known::{Input, Known};
use crate::measure::{Layout, Ruler};
use crate::{cases, words};

/// Some structs of a spec, with values for some of their parameters.
#[derive(Clone, Debug)]
pub struct Selection<'a> {
    pub(crate) spec: &'a Spec,
    pub(crate) parts: Vec<Part>,
    /// No struct was named.
    pub(crate) is_whole_spec: bool,
    /// The byte order of the structs that leave it open.
    pub(crate) outer_order: Order,
}

#[derive(Clone, Debug)]
pub(crate) struct Part {
    pub(crate) id: StructId,
    pub(crate) given: Known,
    /// The same in words, as `name = value`.
    pub(crate) settings: Vec<String>,
}

/// A type or a parameter that makes no sense for the spec.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct UsageError(String);

impl fmt::Display for UsageError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for UsageError {}

impl<'a> Selection<'a> {
    /// Every struct of the spec's root file, and those of other files that they hold.
    pub fn all(spec: &'a Spec) -> Self {
        let ids = (0..spec.structs.len()).map(StructId);
        let mut ids: Vec<StructId> = ids
            .filter(|&id| spec[id].name.span.file == FileId::ROOT)
            .collect();
        let mut seen: BTreeSet<StructId> = ids.iter().copied().collect();
        let mut done = 0;
        while let Some(&holder) = ids.get(done) {
            each_type(spec, holder, &mut |ty| match ty {
                Type::Struct { id, .. } if seen.insert(*id) => ids.push(*id),
                _ => {}
            });
            done += 1;
        }
        let parts = ids.into_iter().map(Part::new).collect();
        Self {
            spec,
            parts,
            is_whole_spec: true,
            outer_order: Order::Inherited,
        }
    }

    /// The struct of this name, or [`all`](Self::all).
    ///
    /// Each of `params` sets a parameter, a field, a `let` or a run such as `flags.wide`, in every
    /// struct that has one of that name. Its value is a number, `true`, `false` or a variant's name.
    ///
    /// # Errors
    ///
    /// Fails if there is no such struct, or no struct has such a name or can have such a value.
    pub fn new(
        spec: &'a Spec,
        type_name: Option<&str>,
        params: &[(&str, &str)],
    ) -> Result<Self, UsageError> {
        let mut selection = Self::all(spec);
        if let Some(name) = type_name {
            let id = spec.struct_named(name).ok_or_else(|| {
                let names: Vec<&str> = spec
                    .structs
                    .iter()
                    .map(|item| item.name.text.as_str())
                    .collect();
                UsageError(format!(
                    "the spec has no struct `{name}`; it has {}",
                    names.join(", ")
                ))
            })?;
            (selection.parts, selection.is_whole_spec) = (vec![Part::new(id)], false);
        }
        for (index, (name, value)) in params.iter().enumerate() {
            if params[index + 1..].iter().all(|(later, _)| later != name) {
                selection.set(name, value.trim())?;
            }
        }
        Ok(selection)
    }

    /// Takes the structs that leave their byte order open as little-endian.
    #[must_use]
    pub fn little_endian(self) -> Self {
        Self {
            outer_order: Order::Little,
            ..self
        }
    }

    /// Takes the structs that leave their byte order open as big-endian.
    #[must_use]
    pub fn big_endian(self) -> Self {
        Self {
            outer_order: Order::Big,
            ..self
        }
    }

    fn set(&mut self, name: &str, text: &str) -> Result<(), UsageError> {
        let spec = self.spec;
        let (mut is_taken, mut refusal) = (false, None);
        for part in &mut self.parts {
            let item = &spec[part.id];
            let Some((_, input)) = Input::all(spec, item)
                .into_iter()
                .find(|(known, _)| known == name)
            else {
                continue;
            };
            let (ty, values) = (input.ty(spec, item), input.values(spec, item));
            match parse(spec, &ty, text).filter(|&value| values.contains(value)) {
                Some(value) => {
                    part.given.inputs.insert(input, value);
                    part.settings
                        .push(format!("{name} = {}", words::value(spec, &ty, value)));
                    is_taken = true;
                }
                None => {
                    let (owner, values) = (&item.name.text, words::values(spec, &ty, &values));
                    refusal.get_or_insert(format!(
                        "`{name}` in `{owner}` is one of {values}, not `{text}`"
                    ));
                }
            }
        }
        let unknown = || match self.parts.as_slice() {
            [only] => format!(
                "`{}` has no parameter or number `{name}`",
                spec[only.id].name.text
            ),
            _ => format!("no struct has a parameter or number `{name}`"),
        };
        is_taken
            .then_some(())
            .ok_or_else(|| UsageError(refusal.unwrap_or_else(unknown)))
    }

    /// The layouts of each struct, one for each case that the parameters leave open.
    pub fn layouts(&self) -> Vec<Layout> {
        self.measured().flat_map(|(_, layouts)| layouts).collect()
    }

    pub(crate) fn measured(&self) -> impl Iterator<Item = (&Part, Vec<Layout>)> {
        let mut ruler = Ruler::new(self.spec);
        let measure =
            move |part: &Part| cases::layouts_given(&mut ruler, self.spec, part.id, &part.given);
        self.parts.iter().zip(self.parts.iter().map(measure))
    }

    /// The name of the root file, without its folder and extension.
    pub(crate) fn stem(&self) -> &str {
        let name = self
            .spec
            .sources
            .files
            .first()
            .map_or("", |file| &file.name);
        let name = name.rsplit('/').next().unwrap_or(name);
        name.strip_suffix(".bspec").unwrap_or(name)
    }

    /// The enums and `bits` types that the structs hold, or that a whole spec's root file declares.
    pub(crate) fn scalars(&self) -> Vec<Scalar> {
        let spec = self.spec;
        let mut held = Vec::new();
        for part in &self.parts {
            each_type(spec, part.id, &mut |ty| {
                held.extend(ty.as_number().map(|number| number.value));
            });
        }
        let enums = spec.enums.iter().enumerate();
        let enums = enums.map(|(index, item)| (Scalar::Enum(EnumId(index)), &item.name));
        let bits = (spec.declared_bits()).map(|id| (Scalar::Bits(id), &spec[id].name));
        let shown = enums.chain(bits).filter(|(scalar, name)| {
            held.contains(scalar) || (self.is_whole_spec && name.span.file == FileId::ROOT)
        });
        shown.map(|(scalar, _)| scalar).collect()
    }
}

impl Part {
    fn new(id: StructId) -> Self {
        Self {
            id,
            given: Known::default(),
            settings: Vec::new(),
        }
    }

    /// All that is assumed for one of its layouts.
    pub(crate) fn assumptions(&self, layout: &Layout) -> String {
        let case = Some(layout.case.clone()).filter(|case| !case.is_empty());
        self.settings
            .iter()
            .cloned()
            .chain(case)
            .collect::<Vec<_>>()
            .join(", ")
    }
}

fn each_type<'a>(spec: &'a Spec, id: StructId, visit: &mut impl FnMut(&'a Type)) {
    spec[id]
        .fields()
        .for_each(|(_, field)| field.ty.walk(visit));
}

fn parse(spec: &Spec, ty: &ValueType, text: &str) -> Option<i128> {
    let named = match ty {
        ValueType::Bool => text.parse::<bool>().ok().map(i128::from),
        ValueType::Enum(id) => {
            let name = text.rsplit("::").next();
            let mut variants = spec[*id].variants.iter();
            variants
                .find(|variant| Some(variant.name.text.as_str()) == name)
                .map(|variant| variant.value)
        }
        _ => None,
    };
    // A number is spelt as in a spec, so the compiler reads it.
    named.or_else(|| {
        let is_literal = text
            .chars()
            .all(|letter| letter.is_ascii_alphanumeric() || "-_".contains(letter));
        let constant = bytespec_front::compile("", &format!("const N = {text};")).ok();
        Some(constant.filter(|_| is_literal)?.consts.first()?.value)
    })
}
