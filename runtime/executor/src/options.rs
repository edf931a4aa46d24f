//! Choosing a type, its byte order and its parameters.

use std::collections::BTreeMap;

use bytespec::{ByteOrder, Limits};
use bytespec_front::ir::{self, OrderSource, ValueType};

use crate::bits::{check_unnamed, run_mask};
use crate::format::Format;
use crate::literals::parse_run;
use crate::spec::Spec;
use crate::usage::{UsageError, excerpt, hint};
use crate::value::UNNAMED_BITS;

/// Which type of a spec to run, and how. A later setting replaces an earlier one.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Options {
    type_name: Option<String>,
    order: Option<ByteOrder>,
    params: BTreeMap<String, String>,
    limits: Limits,
    is_lenient: bool,
}

impl Spec {
    /// Chooses the type to read and write.
    ///
    /// # Errors
    ///
    /// Fails if there is no such type, or the byte order or the parameters do not suit it.
    pub fn format(&self, options: &Options) -> Result<Format, UsageError> {
        options.resolve(self)
    }
}

impl Options {
    /// The spec's first struct, with no byte order, no parameters and the default limits.
    pub fn new() -> Self {
        Self::default()
    }

    /// Chooses a struct by name.
    #[must_use]
    pub fn type_name(mut self, name: impl Into<String>) -> Self {
        self.type_name = Some(name.into());
        self
    }

    /// Sets the byte order of a type that leaves it open. Other types ignore it.
    #[must_use]
    pub fn endian(mut self, order: ByteOrder) -> Self {
        self.order = Some(order);
        self
    }

    /// Sets a parameter to a number (`10`, `-1`, `0x1f`), `true`, `false` or the name of a variant.
    #[must_use]
    pub fn param(mut self, name: impl Into<String>, value: impl ToString) -> Self {
        self.params.insert(name.into(), value.to_string());
        self
    }

    /// Sets the limits.
    #[must_use]
    pub fn limits(mut self, limits: Limits) -> Self {
        self.limits = limits;
        self
    }

    /// Makes reading go on past a wrong checksum, a wrong computed field and a failed `where` or `assert`,
    /// and keep a sized part that does not read as its bytes. [`Tape::flaws`](crate::Tape::flaws) and
    /// [`Visitor::flaw`](crate::Visitor::flaw) report each.
    #[must_use]
    pub fn lenient(mut self, is_lenient: bool) -> Self {
        self.is_lenient = is_lenient;
        self
    }

    fn resolve(&self, spec: &Spec) -> Result<Format, UsageError> {
        if let Some(ir::Extern { name, kind, .. }) = spec.0.missing_extern() {
            return Err(UsageError(format!(
                "the spec needs Rust code for `extern {} {}`; only generated code, or a program that gives that code to the executor, can run it",
                kind.word(),
                name.text
            )));
        }
        let id = self.find_type(spec.ir()).map_err(UsageError)?;
        let args = self
            .arguments(spec.ir(), &spec.ir()[id])
            .map_err(UsageError)?;
        if spec.ir()[id].order == OrderSource::Open && self.order.is_none() {
            let name = &spec.ir()[id].name.text;
            return Err(UsageError(format!(
                "`{name}` leaves its byte order open; choose the endian `little` or `big`"
            )));
        }
        Ok(Format {
            spec: spec.clone(),
            id,
            order: self.order,
            args,
            limits: self.limits,
            is_lenient: self.is_lenient,
            is_salvaging: false,
        })
    }

    fn find_type(&self, spec: &ir::Spec) -> Result<ir::StructId, String> {
        let Some(name) = &self.type_name else {
            return spec
                .root()
                .ok_or_else(|| "the spec declares no struct".to_owned());
        };
        spec.struct_named(name).ok_or_else(|| {
            let known = spec.structs.iter().map(|item| item.name.text.as_str());
            format!(
                "the spec has no struct `{}`; {}",
                excerpt(name),
                hint(name, known)
            )
        })
    }

    fn arguments(&self, spec: &ir::Spec, item: &ir::Struct) -> Result<Vec<i128>, String> {
        let owner = &item.name.text;
        if item.needs_holder() {
            return Err(format!(
                "`{owner}` has a parameter that is text, an array or a range; choose a struct that holds it"
            ));
        }
        let params = || item.params.iter().map(|&var| &item[var]);
        let settable = params().filter(|param| param.ty != ValueType::Pool);
        let names: Vec<&str> = settable.map(|param| param.name.text.as_str()).collect();
        if let Some(name) = self
            .params
            .keys()
            .find(|name| !names.contains(&name.as_str()))
        {
            let hint = hint(name, names);
            return Err(format!(
                "`{owner}` has no parameter `{}`; {hint}",
                excerpt(name)
            ));
        }
        params()
            .map(|param| {
                let (name, wanted) = (&param.name.text, describe(spec, param));
                match self.params.get(name) {
                    None if param.ty == ValueType::Pool => Ok(0),
                    None => Err(format!("`{owner}` needs the parameter `{name}`: {wanted}")),
                    Some(text) => parse(spec, param, text.trim()).ok_or_else(|| {
                        format!(
                            "the parameter `{name}` is {wanted}, not `{}`",
                            excerpt(text)
                        )
                    }),
                }
            })
            .collect()
    }
}

fn describe(spec: &ir::Spec, param: &ir::Var) -> String {
    match param.ty {
        ValueType::Bool => "`true` or `false`".to_owned(),
        ValueType::Enum(id) => format!("a variant of `{}`", spec[id].name.text),
        ValueType::Bits(id) => format!("the number of a `{}`", spec[id].name.text),
        _ => format!("a number in {}", param.values),
    }
}

/// The number of a `bits` that is written as an object, as in a dump.
fn runs(bits: &ir::Bits, text: &str) -> Option<i128> {
    let mut given: serde_json::Map<_, _> = serde_json::from_str(text).ok()?;
    let unnamed = given
        .remove(UNNAMED_BITS)
        .map_or(Some(0), |json| json.as_u64());
    let mut all = check_unnamed(bits, unnamed.map(u128::from)).ok()?;
    for run in &bits.runs {
        let value = parse_run(run, &given.remove(&run.name.text)?.to_string()).ok()?;
        all |= value.cast_unsigned() << run.shift & run_mask(run);
    }
    given.is_empty().then_some(all.cast_signed())
}

fn parse(spec: &ir::Spec, param: &ir::Var, text: &str) -> Option<i128> {
    let named = match param.ty {
        ValueType::Bool => text.parse::<bool>().ok().map(i128::from),
        ValueType::Enum(id) => {
            let qualified = text.strip_prefix(&spec[id].name.text);
            let name = qualified
                .and_then(|rest| rest.strip_prefix("::"))
                .unwrap_or(text);
            let variant = spec[id]
                .variants
                .iter()
                .find(|variant| variant.name.text == name);
            variant.map(|variant| variant.value)
        }
        ValueType::Bits(id) => runs(&spec[id], text),
        _ => None,
    };
    named
        .or_else(|| number(text))
        .filter(|&value| match param.ty {
            ValueType::Bits(id) => spec[id].bounds().contains(value),
            _ => param.values.contains(value),
        })
}

/// An integer literal of the spec language, or its negative.
fn number(text: &str) -> Option<i128> {
    let (sign, digits) = text
        .strip_prefix('-')
        .map_or((1, text), |digits| (-1, digits));
    let digits = digits.replace('_', "");
    let (radix, digits) = match digits.split_at_checked(2) {
        Some(("0x" | "0X", digits)) => (16, digits),
        Some(("0o", digits)) => (8, digits),
        Some(("0b", digits)) => (2, digits),
        _ => (10, digits.as_str()),
    };
    let magnitude = u128::from_str_radix(digits, radix).ok()?;
    Some(sign * i128::try_from(magnitude).ok()?)
}
