//! Holds the executor and generated code to each other.
//!
//! With the types of a module that was generated with the option `random`:
//! `Laws::<Archive>::new().also(&agreement::<Archive>(SPEC, "Archive")).check()`.

mod json;
mod parts;
mod trees;
mod verdict;

use std::cell::Cell;
use std::collections::BTreeMap;
use std::fmt::Debug;
use std::marker::PhantomData;
use std::sync::{Mutex, PoisonError};

use bytespec::__v1::Checks;
use bytespec::testing::{Describe, Random, Rng, Sample, Tree, Viewed};
use bytespec::{ByteOrder, Decode, Encode, Error, ErrorKind, Limits, Reader, Result, Writer};

pub use self::json::lossless;
use self::verdict::Verdict;
use crate::{Format, Options, Spec, Value};

/// A generated owned type, with the traits that the option `random` gives it.
pub trait Generated:
    Random<Params: Describe> + Viewed + Describe + Encode + for<'b> Decode<'b> + Debug
{
}

impl<T> Generated for T where
    T: Random<Params: Describe> + Viewed + Describe + Encode + for<'b> Decode<'b> + Debug
{
}

/// [`Engines::compare`], for [`Laws::also`](bytespec::testing::Laws::also).
///
/// The thousands of copies that it is shown are much alike, so it checks the first in full, and of the
/// others a share that their bytes decide.
///
/// # Panics
///
/// As [`Engines::new`].
pub fn agreement<T: Generated>(
    sources: &[(&str, &str)],
    name: &str,
) -> impl Fn(Sample<'_, T::Params>) -> Verdict + use<T> {
    agreement_of(Engines::<T>::new(sources, name))
}

/// [`agreement`] for these engines.
pub fn agreement_of<T: Generated>(
    engines: Engines<T>,
) -> impl Fn(Sample<'_, T::Params>) -> Verdict + use<T> {
    let is_first = Cell::new(true);
    move |Sample {
              bytes,
              order,
              params,
              ..
          }| {
        let is_valid = || {
            Reader::new(bytes, Limits::new())
                .whole(|r| T::decode(r, order, params))
                .is_ok()
        };
        let lot = if is_first.take() {
            0
        } else {
            Rng::new(seed(bytes)).below(32)
        };
        match lot {
            0 => engines.compare(bytes, order, params),
            1 if is_valid() => engines.compare(bytes, order, params),
            2..5 if is_valid() => lossless(&engines.format(order, params)?, bytes),
            1..8 => Engines::<T>::compare_values(&engines.format(order, params)?, bytes, params),
            _ => Ok(()),
        }
    }
}

fn seed(bytes: &[u8]) -> u64 {
    let step = |seed: u64, &byte: &u8| seed.wrapping_mul(257).wrapping_add(byte.into());
    bytes.iter().fold(bytes.len() as u64, step)
}

/// A generated type, and the executor for the same struct.
pub struct Engines<T> {
    spec: Spec,
    name: String,
    generated: PhantomData<fn() -> T>,
}

/// What must agree of an error.
fn place(error: &Error) -> (ErrorKind, &str, u64) {
    (error.kind(), error.path(), error.offset())
}

fn same_result<V: PartialEq + Debug>(
    what: &str,
    generated: &Result<V>,
    executor: &Result<V>,
) -> Verdict {
    if generated.as_ref().map_err(place) == executor.as_ref().map_err(place) {
        return Ok(());
    }
    Err(format!(
        "the engines differ in {what}\n  generated: {generated:?}\n  executor:  {executor:?}"
    ))
}

impl<T: Generated> Engines<T> {
    /// `sources` is the `SPEC` of the type's module, and `name` is the type's name there.
    ///
    /// # Panics
    ///
    /// If the spec does not compile.
    pub fn new(sources: &[(&str, &str)], name: &str) -> Self {
        Self {
            spec: compiled_once(sources),
            name: name.to_owned(),
            generated: PhantomData,
        }
    }

    /// The same engines, with the code of the spec's `extern` items.
    #[must_use]
    pub fn with_externs(self, externs: bytespec::custom::Externs) -> Self {
        Self {
            spec: self.spec.with_externs(externs),
            ..self
        }
    }

    /// Checks, on bytes that may be damaged, that both engines give the same values, bytes and errors,
    /// also under tight limits, and that inspection and JSON agree with them. It also has both write a
    /// value that is made up from the bytes and may be invalid.
    ///
    /// # Errors
    ///
    /// Describes the first difference.
    pub fn compare(&self, bytes: &[u8], order: ByteOrder, params: T::Params) -> Verdict {
        let (rng, format) = (&mut Rng::new(!seed(bytes)), self.format(order, params)?);
        Self::compare_values(&format, bytes, params)?;
        lossless(&format, bytes)?;
        parts::check(&format, bytes, rng)?;
        let (tight, few) = (Limits::new(), rng.below(4 * bytes.len() as u64 + 64));
        let limits = rng.pick(&[
            tight.work(few),
            tight.memory(few),
            tight.depth(few as u32 % 3),
        ]);
        Self::compare_reading(&Format { limits, ..format }, bytes, params)
            .map_err(|failure| format!("under {limits:?}, {failure}"))?;
        self.compare_careless(order, params, &mut Rng::careless(rng.next_u64()))
    }

    /// Compares reading, and writing what was read.
    fn compare_values(format: &Format, bytes: &[u8], params: T::Params) -> Verdict {
        let Some((generated, value)) = Self::compare_reading(format, bytes, params)? else {
            return Ok(());
        };
        Self::compare_writing(format, &generated, &value, params)
    }

    fn format(&self, order: ByteOrder, params: T::Params) -> Result<Format, String> {
        let mut options = Options::new().type_name(&self.name).endian(order);
        if let Tree::Record(_, params) = params.describe() {
            for (name, value) in params {
                options = options.param(name, trees::number(&value));
            }
        }
        self.spec
            .format(&options)
            .map_err(|error| error.to_string())
    }

    fn compare_reading(
        format: &Format,
        bytes: &[u8],
        params: T::Params,
    ) -> Result<Option<(T, Value)>, String> {
        let (order, reader) = (format.order.unwrap_or_default(), || {
            Reader::new(bytes, format.limits)
        });
        let convert = |value: &T| trees::root(format, &value.describe());
        let generated = reader().whole(|r| r.root::<T>(order, params));
        let value = format.read(bytes);
        same_result(
            "reading",
            &generated.as_ref().map(convert).map_err(Clone::clone),
            &value,
        )?;
        if generated
            .as_ref()
            .is_err_and(|error| error.path().is_empty())
        {
            let prefix = reader().prefix(|r| r.root::<T>(order, params));
            same_result(
                "reading a prefix",
                &prefix.map(|(value, len)| (convert(&value), len)),
                &format.read_prefix(bytes),
            )?;
        }
        let validated = reader()
            .viewing(Checks::All)
            .whole(|r| T::view(r, order, params, false));
        // Only a view follows a pinned field, and some specs have no views.
        let skips_pins = || {
            let spec = format.spec.ir();
            let mut fields = spec.structs.iter().flat_map(|item| item.fields());
            fields.any(|(_, field)| field.is_only_viewed())
                && bytespec_front::program::look_inside_coded(spec).is_some()
        };
        same_result("validating", &validated.map(drop), &format.validate(bytes))
            .or_else(|failure| skips_pins().then_some(()).ok_or(failure))?;
        Ok(generated.ok().zip(value.ok()))
    }

    fn compare_writing(
        format: &Format,
        generated: &T,
        value: &Value,
        params: T::Params,
    ) -> Verdict {
        let write =
            |w: &mut Writer| match generated.encode(w, format.order.unwrap_or_default(), params)? {
                found if found == params => Ok(()),
                found => Err(Error::invalid(
                    format_args!("{params:?}"),
                    format_args!("{found:?}"),
                )),
            };
        let mut bytes = Vec::new();
        let written = Writer::append_to(&mut bytes, format.limits, write).map(|()| bytes);
        // Generated code writes neighbouring fields in one go, so it may fail at another offset.
        let unplaced = |error: Error| {
            Error::new(error.kind(), error.expected(), error.found()).in_field(error.path())
        };
        let is_written = written.is_ok();
        same_result(
            "writing",
            &written.map_err(unplaced),
            &format.write(value).map_err(unplaced),
        )?;
        if is_written {
            let size = Writer::measure(format.limits, write).map(|((), size)| size);
            same_result("the size", &size, &format.encoded_size(value))?;
        }
        Ok(())
    }

    /// Writes a value that may be invalid, or have been made for other parameters.
    fn compare_careless(&self, order: ByteOrder, params: T::Params, rng: &mut Rng) -> Verdict {
        let Ok(generated) = T::generate(rng, params) else {
            return Ok(());
        };
        let params = if rng.one_in(4) {
            T::random_params(rng)
        } else {
            params
        };
        let mut format = self.format(order, params)?;
        format.limits = Limits::new().memory(1 << 16);
        let value = trees::root(&format, &generated.describe());
        Self::compare_writing(&format, &generated, &value, params)
            .map_err(|failure| format!("{failure}\n  on: {generated:?}\n  with: {params:?}"))
    }
}

/// Each type of a spec has a test, and compiling the spec would take most of its time.
fn compiled_once(sources: &[(&str, &str)]) -> Spec {
    static SPECS: Mutex<BTreeMap<Vec<(String, String)>, Spec>> = Mutex::new(BTreeMap::new());
    let key = sources
        .iter()
        .map(|&(name, text)| (name.into(), text.into()));
    let compile = || Spec::from_sources(sources).unwrap_or_else(|report| panic!("{report}"));
    let mut specs = SPECS.lock().unwrap_or_else(PoisonError::into_inner);
    specs.entry(key.collect()).or_insert_with(compile).clone()
}
