//! Looking for a file that two specs read differently.

mod datum;
mod hints;
mod random;
mod reading;
mod wish;

use std::cell::OnceCell;

use bytespec_executor::{ByteOrder, Format, Limits, Options, Spec, json};
use bytespec_front::ir::{self, Order, OrderSource, StructId, ValueType};
use fastrand::Rng;

use self::hints::Hints;
use self::random::Generator;
pub(crate) use self::wish::{Subject, Wish};
use crate::report::Witness;

const MAX_TRIES: usize = 2000;
/// After so many searches have found nothing, each further one gets few tries.
const FULL_SEARCHES: usize = 16;
const FEW_TRIES: usize = 8;
const MAX_TYPES: usize = 4;
/// The search ends with the smallest of this many witnesses.
const ENOUGH_WITNESSES: usize = 8;
/// And it ends after making this many values, however few files they make up.
const MAX_WORK: usize = 150_000;
/// A file that is misread can claim any size.
const LIMITS: Limits = Limits::new().work(1 << 22).memory(1 << 24);

/// Where to look for a witness of one change.
pub(crate) struct Lead {
    pub(crate) wishes: Vec<Wish>,
    /// The old and the new struct that it is in, if it is a break.
    pub(crate) broken: Option<(StructId, StructId)>,
}

/// A small file that a spec writes, and finds valid.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Sample {
    /// The file.
    pub bytes: Vec<u8>,
    /// The type, the byte order and the parameters that it was written with.
    pub options: Options,
    endian: ByteOrder,
    params: Vec<(String, i128)>,
}

/// Random files of the struct `type_name`, from this many tries, some of which fail. The same seed
/// gives the same files.
pub fn samples(spec: &Spec, type_name: &str, seed: u64, tries: usize) -> Vec<Sample> {
    let Some(id) = spec.ir().struct_named(type_name) else {
        return Vec::new();
    };
    let hints = Hints::new(spec.ir(), spec.ir());
    let mut generator = Generator::new(spec.ir(), &hints, Rng::with_seed(seed));
    (0..tries)
        .filter_map(|_| Some(sample(spec, id, &mut generator)?.0))
        .collect()
}

fn sample(spec: &Spec, id: StructId, generator: &mut Generator) -> Option<(Sample, Format)> {
    let item = &spec.ir()[id];
    let (args, endian, json) = generator.root(id)?;
    let params = item
        .params
        .iter()
        .zip(args)
        .filter(|(var, _)| item[**var].ty != ValueType::Pool);
    let params: Vec<(String, i128)> = params
        .map(|(&var, arg)| (item[var].name.text.clone(), arg))
        .collect();
    let options = options(item, endian, &params);
    let format = spec.format(&options).ok()?;
    let bytes = json::Document::parse(json.as_bytes())
        .ok()?
        .encode(&format)
        .ok()?;
    format.validate(&bytes).ok()?;
    Some((
        Sample {
            bytes,
            options,
            endian,
            params,
        },
        format,
    ))
}

fn options(item: &ir::Struct, endian: ByteOrder, params: &[(String, i128)]) -> Options {
    let options = Options::new()
        .type_name(&item.name.text)
        .endian(endian)
        .limits(LIMITS);
    params
        .iter()
        .fold(options, |options, (name, value)| options.param(name, value))
}

/// Looks for witnesses between two specs.
pub(crate) struct Finder<'a> {
    old: &'a Spec,
    new: &'a Spec,
    hints: OnceCell<Hints>,
    searches: usize,
}

impl<'a> Finder<'a> {
    pub(crate) fn new(old: &'a Spec, new: &'a Spec) -> Self {
        Self {
            old,
            new,
            hints: OnceCell::new(),
            searches: 0,
        }
    }

    /// A witness for a pair of structs. Where no whole file turns up, as behind a pinned offset, a value
    /// of the struct that broke will do.
    pub(crate) fn find(&mut self, root: (StructId, StructId), leads: &[Lead]) -> Option<Witness> {
        let mut pairs = vec![root];
        for pair in leads.iter().filter_map(|lead| lead.broken) {
            if !pairs.contains(&pair) && pairs.len() < MAX_TYPES {
                pairs.push(pair);
            }
        }
        let (old, new) = (self.old, self.new);
        let hints = self.hints.get_or_init(|| Hints::new(old.ir(), new.ir()));
        pairs.into_iter().find_map(|(old_id, new_id)| {
            self.searches += 1;
            let tries = if self.searches <= FULL_SEARCHES {
                MAX_TRIES
            } else {
                FEW_TRIES
            };
            search(
                (old, old_id),
                (new, new_id),
                hints,
                leads.iter().cycle().take(tries),
            )
        })
    }
}

fn search<'a>(
    (old, old_id): (&'a Spec, StructId),
    (new, new_id): (&Spec, StructId),
    hints: &'a Hints,
    leads: impl Iterator<Item = &'a Lead>,
) -> Option<Witness> {
    let item = &old.ir()[old_id];
    let mut generator = Generator::new(old.ir(), hints, Rng::with_seed(0));
    let mut found = Vec::new();
    for lead in leads {
        if found.len() == ENOUGH_WITNESSES || generator.work > MAX_WORK {
            break;
        }
        generator.wishes = &lead.wishes;
        let Some((sample, old_format)) = sample(old, old_id, &mut generator) else {
            continue;
        };
        let Some(options) = translate(&sample, item, &new.ir()[new_id]) else {
            continue;
        };
        let difference = match new.format(&options) {
            Ok(new_format) => reading::difference(&old_format, &new_format, &sample.bytes),
            // Without its Rust code, nothing says what it would read.
            Err(_) if !new.ir().externs.is_empty() => None,
            Err(error) => Some(format!("the new spec cannot be asked to read it: {error}")),
        };
        found.extend(difference.map(|difference| Witness {
            bytes: sample.bytes,
            type_name: item.name.text.clone(),
            endian: Some(sample.endian).filter(|_| item.order == OrderSource::Open),
            params: sample.params,
            difference,
        }));
    }
    found.into_iter().min_by_key(|witness| witness.bytes.len())
}

/// How a caller of the new struct asks for the same file.
fn translate(sample: &Sample, old: &ir::Struct, new: &ir::Struct) -> Option<Options> {
    let params = new
        .params
        .iter()
        .map(|&var| &new[var])
        .filter(|var| var.ty != ValueType::Pool);
    let params = params.enumerate().map(|(index, var)| {
        let namesake = sample
            .params
            .iter()
            .find(|(name, _)| *name == var.name.text);
        let is_gone =
            |(name, _): &&(String, i128)| new.params.iter().all(|&var| new[var].name.text != *name);
        let (_, value) = namesake.or(sample.params.get(index).filter(is_gone))?;
        Some((var.name.text.clone(), *value))
    });
    let endian = match crate::items::stated_order(old) {
        Some(Order::Little) => ByteOrder::Little,
        Some(Order::Big) => ByteOrder::Big,
        Some(_) => ByteOrder::big_if(cfg!(target_endian = "big")),
        None => sample.endian,
    };
    Some(options(new, endian, &params.collect::<Option<Vec<_>>>()?))
}
