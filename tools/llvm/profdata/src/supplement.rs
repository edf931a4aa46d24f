//! Correcting an instrumentation profile, whose training runs missed some code, by a sample profile.

use bytespec_sampleprof::{COLD_CUTOFF, HOT_CUTOFF, ProfileFile, Samples};
use foldhash::HashMap;
use md5::{Digest, Md5};
use memchr::memmem;

use crate::profile::{Function, MAX_COUNT, Profile};
use crate::summary::Summary;

/// What `-funique-internal-linkage-names` puts between a local function's name and its file's MD5.
const UNIQUE: &str = ".__uniq.";

/// A function is scaled to this many times the threshold that it should pass.
const MARGIN: u64 = 3;

/// Which functions [`Profile::supplement`] changes, and how.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SupplementOptions {
    /// A function with fewer counters is left alone, since it is inlined early: 10 by default.
    pub min_counters: usize,
    /// A function with a larger share of zeros is only marked, not scaled: 0.7 by default.
    pub max_zero_share: f32,
    /// The largest count of a cold function, if not the one that the profile's summary gives.
    pub cold_count: Option<u64>,
}

impl Default for SupplementOptions {
    fn default() -> Self {
        Self {
            min_counters: 10,
            max_zero_share: 0.7,
            cold_count: None,
        }
    }
}

impl Profile {
    /// Raises the functions that are cold here but warm or hot in `samples`, and says how many they were.
    pub fn supplement(&mut self, samples: &ProfileFile, options: &SupplementOptions) -> usize {
        let summary = Summary::of(self.functions.iter());
        let mut cutoffs = summary.cutoffs(&[HOT_CUTOFF, COLD_CUTOFF]);
        let [hot, cold] = [(); 2].map(|()| cutoffs.next().map_or(0, |cutoff| cutoff.min_count));
        let cold = options.cold_count.unwrap_or(cold);
        let sampled = samples.summary();
        let [hot_sampled, cold_sampled] =
            [HOT_CUTOFF, COLD_CUTOFF].map(|share| sampled.threshold(share).unwrap_or(u64::MAX));

        let mut tally = Tally::new(&self.functions, samples);
        for (context, function) in &samples.profile.functions {
            tally.add(context.name().md5(), function, None);
        }
        let mut raised = 0;
        for (index, (entries, max_count)) in tally.counts {
            let (function, count) = (&mut self.functions[index], entries.max(max_count));
            let is_cold = function.counters.iter().all(|&count| count <= cold);
            if count >= cold_sampled && is_cold && function.counters.len() >= options.min_counters {
                let is_hot = count >= hot_sampled;
                raise(function, is_hot, if is_hot { hot } else { cold }, options);
                raised += 1;
            }
        }
        raised
    }
}

/// The samples of each instrumented function.
struct Tally {
    /// Finds a function by the MD5 of its name in the sample profile, unless several have that name.
    indexes: HashMap<u64, Option<usize>>,
    /// How often a function was entered, and the largest count of a line.
    counts: HashMap<usize, (u64, u64)>,
}

impl Tally {
    fn new(functions: &[Function], samples: &ProfileFile) -> Self {
        let has_suffix = |name: &[u8]| memmem::find(name, UNIQUE.as_bytes()).is_some();
        let mut sampled = samples.profile.functions.keys();
        let is_unique = samples.profile.flags.unique_suffixes
            || sampled.any(|context| has_suffix(&context.spelling()));
        let [mut indexes, mut locals] = [(); 2].map(|()| HashMap::default());
        for (index, function) in functions.iter().enumerate() {
            let insert = |indexes: &mut HashMap<u64, Option<usize>>, md5| {
                indexes
                    .entry(md5)
                    .and_modify(|known| *known = None)
                    .or_insert(Some(index));
            };
            insert(&mut indexes, function.name.md5());
            if let Some(name) = local_name(function.name.as_bytes(), is_unique) {
                insert(&mut locals, crate::name::md5(&name));
            }
        }
        locals.extend(indexes);
        Self {
            indexes: locals,
            counts: HashMap::default(),
        }
    }

    /// What has no counters of its own was inlined before it could get any, and counts for its `caller`.
    fn add(&mut self, name_md5: u64, samples: &Samples, caller: Option<usize>) {
        let own = self.indexes.get(&name_md5).copied().flatten();
        let owner = own.or(caller);
        if let Some(owner) = owner {
            let (entries, max_count) = self.counts.entry(owner).or_default();
            if own.is_some() {
                *entries = entries.saturating_add(samples.entry_estimate());
            }
            let counts = samples.lines.values().map(|line| line.count);
            *max_count = counts.fold(*max_count, u64::max);
        }
        for ((_, name), inlinee) in &samples.inlinees {
            self.add(name.md5(), inlinee, owner);
        }
    }
}

/// The name by which a sample profile knows the local function `file;name`.
fn local_name(name: &[u8], is_unique: bool) -> Option<Vec<u8>> {
    let end = memchr::memchr(b';', name)?;
    let (file, name) = (&name[..end], &name[end + 1..]);
    Some(match (memmem::find(name, UNIQUE.as_bytes()), is_unique) {
        (Some(suffix), false) => name[..suffix].to_vec(),
        (None, true) => {
            let number = u128::from_be_bytes(Md5::digest(file).into());
            [name, format!("{UNIQUE}{number}").as_bytes()].concat()
        }
        _ => name.to_vec(),
    })
}

fn raise(function: &mut Function, is_hot: bool, threshold: u64, options: &SupplementOptions) {
    let counters = &mut function.counters;
    let max_count = counters.iter().copied().max().unwrap_or(0);
    let zeros = counters.iter().filter(|&&count| count == 0).count();
    if max_count == 0 || zeros as f32 / counters.len() as f32 > options.max_zero_share {
        if let Some(marker) = counters.first_mut() {
            *marker = if is_hot { u64::MAX } else { u64::MAX - 1 };
        }
        return;
    }
    let goal = threshold.saturating_mul(MARGIN).max(max_count);
    let sites = function
        .values
        .iter_mut()
        .flat_map(|values| &mut values.sites);
    let seen = sites.flatten().map(|seen| &mut seen.count);
    for count in counters.iter_mut().chain(seen) {
        let scaled = u128::from(*count) * u128::from(goal) / u128::from(max_count);
        *count = scaled.min(MAX_COUNT.into()) as u64;
    }
}
