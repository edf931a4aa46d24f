//! The laws that every type obeys, checked on made-up values and on real files.

use core::fmt::Debug;
use std::collections::BTreeSet;
use std::string::{String, ToString};
use std::vec::Vec;
use std::{eprintln, format};

use super::random::{Random, Viewed};
use super::rng::Rng;
use super::seen::watching;
use super::tree::{Describe, Tree};
use crate::decode::Decode;
use crate::endian::ByteOrder;
use crate::error::{Error, ErrorKind, Result};
use crate::limits::Limits;
use crate::read::{Checks, Reader};
use crate::write::Writer;
use crate::write::encode::Encode;
use crate::write::output::fill;

/// Every run checks this many values, and goes on until it has seen each case.
const LEAST_SEEDS: u64 = 32;
const MOST_SEEDS: u64 = 4000;
/// The bytes that the damaged copies of one value may take in all. A value of up to 200 bytes is cut
/// at every length, and a longer one at lengths that differ from seed to seed.
const DAMAGE_BUDGET: u64 = 20_000;
/// How many inputs are made of nothing but random bytes, for each value that is checked.
const INPUTS_PER_VALUE: u64 = 16;

/// Some bytes, and how to read them.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Sample<'a, P> {
    /// The bytes, which may be damaged.
    pub bytes: &'a [u8],
    /// The byte order, for a type that leaves it open.
    pub order: ByteOrder,
    /// The parameters.
    pub params: P,
}

/// What was expected and did not hold.
type Verdict = Result<(), String>;

/// The round-trip checks for one type.
///
/// - Reading what was written gives the value back, through the owned type and through the view.
/// - Writing what was read gives the bytes back, and as many as the writer says beforehand.
/// - Whatever is read from changed or random bytes reads the same once it is written, and has the same
///   counts and sizes.
/// - Every truncation gives an error or a valid shorter value, and no change to a byte panics.
///
/// A failure prints the seed, the value and the bytes. `BYTESPEC_SEED` runs that one seed again, and
/// `BYTESPEC_CASES` sets the least number of values. Below the usual 32, each also gets fewer damaged copies.
pub struct Laws<'a, T: Random> {
    cases: &'a [&'a str],
    must_reach: bool,
    must_find: bool,
    must_write: bool,
    also: &'a dyn Fn(Sample<'_, T::Params>) -> Verdict,
}

impl<T: Random> Default for Laws<'_, T> {
    fn default() -> Self {
        Self {
            cases: &[],
            must_reach: false,
            must_find: true,
            must_write: false,
            also: &|_| Ok(()),
        }
    }
}

impl<'a, T> Laws<'a, T>
where
    T: Random<Params: Describe> + Viewed + Describe + Encode + for<'b> Decode<'b> + Debug,
{
    /// The checks, with no particular case to look for.
    pub fn new() -> Self {
        Self::default()
    }

    /// Keeps making values until each of these cases has turned up, and reports those that never do.
    #[must_use]
    pub fn covering(self, cases: &'a [&'a str]) -> Self {
        Self { cases, ..self }
    }

    /// Makes a case that never turns up a failure.
    #[must_use]
    pub fn strictly(self) -> Self {
        Self {
            must_reach: true,
            ..self
        }
    }

    /// Passes a type for which no valid value soon turns up, as a made-up spec may have.
    #[must_use]
    pub fn even_if_unsatisfiable(self) -> Self {
        Self {
            must_find: false,
            ..self
        }
    }

    /// Makes it a failure if a value that was read from any bytes cannot be written, unless an offset or a
    /// size outgrows its field or a limit is reached.
    #[must_use]
    pub fn always_writable(self) -> Self {
        Self {
            must_write: true,
            ..self
        }
    }

    /// Also runs `check` on all bytes that are read, damaged ones too.
    #[must_use]
    pub fn also(self, check: &'a dyn Fn(Sample<'_, T::Params>) -> Verdict) -> Self {
        Self {
            also: check,
            ..self
        }
    }

    /// Checks made-up bytes and made-up values.
    ///
    /// # Panics
    ///
    /// If a law does not hold, or no valid value turns up.
    #[track_caller]
    pub fn check(&self) {
        let only = setting("BYTESPEC_SEED");
        let least = least_values();
        for seed in only.map_or(0..least, |seed| seed..seed + 1) {
            self.check_random_bytes(seed);
        }
        let mut unseen: BTreeSet<&str> = self
            .cases
            .iter()
            .copied()
            .filter(|_| only.is_none())
            .collect();
        let (mut checked, mut failures) = (0, Vec::new());
        for seed in only.map_or(0..MOST_SEEDS.max(least), |seed| seed..seed + 1) {
            if (checked >= least && unseen.is_empty()) || failures.len() as u64 > 8 + 8 * checked {
                break;
            }
            let mut rng = if self.must_find {
                Rng::new(seed)
            } else {
                Rng::hasty(seed)
            };
            let (order, params) = (rng.order(), T::random_params(&mut rng));
            let drawn = T::random_with(&mut rng, params).and_then(|value| match self.must_find {
                true => Ok(value),
                // A type that looks past its own end cannot check the values that it makes up.
                false => write(&value, order, params).map(|_| value),
            });
            let Ok(value) = drawn.map_err(|error| failures.push(error)) else {
                continue;
            };
            let before = unseen.len();
            value.describe().strike(&mut unseen);
            params.describe().strike(&mut unseen);
            if checked < least || unseen.len() < before {
                checked += 1;
                if let Err(failure) = self.check_value(&value, order, params, &mut rng) {
                    let bytes = write(&value, order, params).map(|(bytes, _)| bytes);
                    panic!(
                        "{failure}\n  seed: {seed} (BYTESPEC_SEED={seed} runs it alone)\n  order: {order}, \
                         parameters: {params:?}\n  value: {value:?}\n  bytes: {bytes:02x?}"
                    );
                }
            }
        }
        assert!(
            checked > 0 || !self.must_find,
            "no valid value turned up: {:?}",
            failures.last()
        );
        assert!(
            unseen.is_empty() || !self.must_reach,
            "no value had these cases: {unseen:#?}"
        );
        if !unseen.is_empty() {
            eprintln!("note: no value had these cases: {unseen:#?}");
        }
    }

    /// Checks the bytes of a real file, which must be canonical.
    ///
    /// # Panics
    ///
    /// If a law does not hold.
    #[track_caller]
    pub fn check_file(&self, bytes: &[u8])
    where
        T: Random<Params = ()>,
    {
        let sample = Sample {
            bytes,
            order: ByteOrder::Little,
            params: (),
        };
        let verdict = view::<T>(sample, Checks::All, true)
            .map_err(|error| format!("the view is invalid: {error}"));
        if let Err(failure) = verdict.and_then(|_| self.check_bytes(sample, &mut Rng::new(0))) {
            panic!("{failure}");
        }
    }

    /// Checks any bytes at all, as a fuzzer makes them: the view and the owned value agree, and what
    /// is written from them reads back the same.
    ///
    /// # Panics
    ///
    /// If a law does not hold.
    #[track_caller]
    pub fn check_input(&self, bytes: &[u8], order: ByteOrder, params: T::Params) {
        let sample = Sample {
            bytes,
            order,
            params,
        };
        if let Err(failure) = self.check_any(sample, false) {
            panic!("{failure}");
        }
    }

    /// These find what the writer refuses, which no made-up value can have.
    #[track_caller]
    fn check_random_bytes(&self, seed: u64) {
        let rng = &mut Rng::new(!seed);
        for _ in 0..INPUTS_PER_VALUE {
            let (order, params) = (rng.order(), T::random_params(rng));
            let most = rng.pick(&[2, 4, 9, 17]);
            let byte = |_| match rng.below(8) {
                0..3 => 0,
                3 => rng.next_u64() as u8,
                _ => rng.below(most) as u8,
            };
            let bytes: Vec<u8> = (0..T::MIN_SIZE.min(1024) + 48).map(byte).collect();
            // Random bytes hardly ever end with their value, so they are cut there.
            let prefix = Reader::new(&bytes, Limits::new()).prefix(|r| T::decode(r, order, params));
            let Ok((_, len)) = prefix else { continue };
            let bytes = &bytes[..len];
            if let Err(failure) = self.check_any(
                Sample {
                    bytes,
                    order,
                    params,
                },
                false,
            ) {
                panic!(
                    "{failure}\n  seed: {seed} (BYTESPEC_SEED={seed} runs it alone)\n  order: {order}, \
                     parameters: {params:?}\n  bytes: {bytes:02x?}"
                );
            }
        }
    }

    fn check_value(
        &self,
        value: &T,
        order: ByteOrder,
        params: T::Params,
        rng: &mut Rng,
    ) -> Verdict {
        let (bytes, params) =
            write(value, order, params).map_err(|error| format!("writing failed: {error}"))?;
        let sample = Sample {
            bytes: &bytes,
            order,
            params,
        };
        // A reader gives anchors names of its own, so only values that were read are compared.
        if <T as Decode<'_>>::HAS_LINKS {
            return self.check_bytes(sample, rng);
        }
        same(
            "the value that was read back",
            &Ok(value.describe()),
            &read::<T>(sample).map(|value| value.describe()),
        )?;
        self.check_bytes(sample, rng)
    }

    fn check_bytes(&self, sample: Sample<'_, T::Params>, rng: &mut Rng) -> Verdict {
        let Sample {
            bytes,
            order,
            params,
        } = sample;
        let value = read::<T>(sample).map_err(|error| format!("reading failed: {error}"))?;
        same(
            "the bytes that were written again",
            &Ok(bytes.to_vec()),
            &write(&value, order, params).map(|(bytes, _)| bytes),
        )?;
        let size = Writer::measure(Limits::new(), |w| value.encode(w, order, params))
            .map(|(_, size)| size);
        same("the stated size", &Ok(bytes.len()), &size)?;
        check_slices(&value, sample)?;
        let is_in_bounds = T::MIN_SIZE <= bytes.len() as u64
            && T::SIZE.is_none_or(|size| size == bytes.len() as u64);
        same("that the size constants hold", &true, &is_in_bounds)?;
        self.check_any(sample, true)?;
        let budget = DAMAGE_BUDGET * least_values().min(LEAST_SEEDS) / LEAST_SEEDS;
        let copies = (budget as usize / bytes.len().max(1)).max(2);
        let step = bytes.len().div_ceil(2 * copies).max(1);
        for len in (rng.below(step as u64) as usize..bytes.len()).step_by(step) {
            let cut = Sample {
                bytes: &bytes[..len],
                ..sample
            };
            // A pinned field may see the padding that a writer puts back.
            self.check_any(cut, !T::HAS_PINNED)
                .map_err(|failure| format!("cut to {len} bytes: {failure}"))?;
        }
        for _ in 0..(copies / 4 + 1).min(24).min(4 * bytes.len()) {
            let (mut changed, index) = (bytes.to_vec(), rng.below(bytes.len() as u64) as usize);
            changed[index] = rng.pick(&[
                0,
                1,
                0x80,
                0xff,
                bytes[index] ^ 1,
                bytes[index].wrapping_add(4),
            ]);
            let verdict = self.check_any(
                Sample {
                    bytes: &changed,
                    ..sample
                },
                false,
            );
            verdict.map_err(|failure| {
                format!(
                    "with byte {index} set to {:#04x}: {failure}",
                    changed[index]
                )
            })?;
        }
        Ok(())
    }

    /// Checks bytes that may be damaged. The value of canonical ones is always writable.
    fn check_any(&self, sample: Sample<'_, T::Params>, is_canonical: bool) -> Verdict {
        let value = read::<T>(sample);
        let tree = value.as_ref().map(T::describe).map_err(Clone::clone);
        let place = |result: &Result<Tree>| {
            result
                .clone()
                .map_err(|error| (error.kind(), error.path().to_string(), error.offset()))
        };
        if !T::HAS_PINNED {
            same(
                "the validated view",
                &place(&tree),
                &place(&view::<T>(sample, Checks::All, true)),
            )?;
        }
        // A view that is only checked for extents must not panic, whatever it is made from.
        // Describing follows pooled fields, which is only safe once their depth has been checked.
        let is_bounded = !value
            .as_ref()
            .is_err_and(|error| error.kind() == ErrorKind::Limit);
        let (unvalidated, derived) = watching(|| view::<T>(sample, Checks::Extents, is_bounded));
        if let Ok(value) = &value {
            same("the view", &tree, &unvalidated)?;
            match write(value, sample.order, sample.params) {
                Ok((bytes, params)) => {
                    let written = Sample {
                        bytes: &bytes,
                        params,
                        ..sample
                    };
                    let again = read::<T>(written);
                    if <T as Decode<'_>>::HAS_LINKS && bytes != sample.bytes {
                        // Anchors that have moved have other names.
                        let twice = again.and_then(|value| write(&value, sample.order, params));
                        same(
                            "what was written twice",
                            &Ok((bytes.clone(), params)),
                            &twice,
                        )?;
                    } else {
                        let again = again.map(|value| value.describe());
                        same("the value that was written and read again", &tree, &again)?;
                    }
                    if !derived.is_empty() && written.bytes != sample.bytes {
                        let (_, again) = watching(|| view::<T>(written, Checks::Extents, true));
                        same("what was written for the derived fields", &derived, &again)?;
                    }
                }
                Err(error) if is_canonical || (self.must_write && !is_too_large(&error)) => {
                    return Err(format!("a value that was read cannot be written: {error}"));
                }
                Err(_) => {}
            }
        }
        (self.also)(sample)
    }
}

/// Whether a value only needs more room than it was read from, as when entries no longer share bytes.
fn is_too_large(error: &Error) -> bool {
    let overflows =
        error.expected().starts_with("a value from ") && !error.found().starts_with('-');
    overflows || error.kind() == ErrorKind::Limit
}

fn least_values() -> u64 {
    setting("BYTESPEC_CASES").unwrap_or(LEAST_SEEDS)
}

/// The number in an environment variable, if it is set.
fn setting(name: &str) -> Option<u64> {
    let text = std::env::var(name).ok()?;
    Some(
        text.parse()
            .unwrap_or_else(|_| panic!("{name} must be a number, not {text:?}")),
    )
}

fn read<T: for<'b> Decode<'b>>(sample: Sample<'_, T::Params>) -> Result<T> {
    Reader::new(sample.bytes, Limits::new()).whole(|r| r.root(sample.order, sample.params))
}

fn view<T: Viewed>(sample: Sample<'_, T::Params>, checks: Checks, describe: bool) -> Result<Tree> {
    let mut reader = Reader::new(sample.bytes, Limits::new()).viewing(checks);
    reader.whole(|r| T::view(r, sample.order, sample.params, describe))
}

fn write<T: Encode>(
    value: &T,
    order: ByteOrder,
    params: T::Params,
) -> Result<(Vec<u8>, T::Params)> {
    let mut bytes = Vec::new();
    let params = Writer::append_to(&mut bytes, Limits::new(), |w| {
        value.encode(w, order, params)
    })?;
    Ok((bytes, params))
}

/// A caller's buffer gets the same bytes and no others, and one that is a byte short is told so.
fn check_slices<T: Encode>(value: &T, sample: Sample<'_, T::Params>) -> Verdict {
    const UNTOUCHED: u8 = 0xa5;
    let size = sample.bytes.len();
    for room in [size + 9, size].into_iter().chain(size.checked_sub(1)) {
        let (mut buffer, mut expected) = (std::vec![UNTOUCHED; room], sample.bytes.to_vec());
        let written = fill(
            &mut buffer,
            Limits::new(),
            |w| value.encode_to(w, sample.order, sample.params).map(drop),
            |w| value.encode(w, sample.order, sample.params).map(drop),
        );
        let outcome = if room < size { Err(Some(1)) } else { Ok(size) };
        same(
            "the size that was written into a slice",
            &outcome,
            &written.map_err(|error| error.needed()),
        )?;
        expected.resize(room, UNTOUCHED);
        if room >= size {
            same(
                "the bytes that were written into a slice",
                &expected,
                &buffer,
            )?;
        }
    }
    Ok(())
}

fn same<V: PartialEq + Debug>(what: &str, expected: &V, found: &V) -> Verdict {
    if expected == found {
        return Ok(());
    }
    Err(format!(
        "{what} differs\n  expected: {expected:?}\n  found:    {found:?}"
    ))
}
