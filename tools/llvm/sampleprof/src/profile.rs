//! A sample profile in memory, and the adding up of two.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use crate::error::{Error, ErrorKind};
use crate::name::{Context, Location, Name};

/// How deeply functions may be inlined into each other in a file.
pub const MAX_DEPTH: usize = 200;

/// How often a profiler saw each line of each function.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct SampleProfile {
    /// What kind of profile it is.
    pub flags: Flags,
    /// The functions that were called, not inlined. Only with [`Flags::contexts`] may they have callers.
    pub functions: BTreeMap<Context, Samples>,
    /// Every function of the profiled program, which tells a cold function from a new one. It is optional.
    pub symbols: BTreeSet<Name>,
}

/// What kind of profile it is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Flags {
    /// Each function is listed once for each chain of callers.
    pub contexts: bool,
    /// Lines are the numbers of pseudo probes, and functions have checksums.
    pub probes: bool,
    /// Attributes say which calls to inline.
    pub pre_inlined: bool,
    /// Discriminators have bits from the passes of the code generator.
    pub flow_sensitive: bool,
    /// It is of code that programs share, so a function with no samples need not be cold.
    pub partial: bool,
    /// Some of the names that are known only by their MD5 have the suffix `.__uniq.`.
    pub unique_suffixes: bool,
}

/// The counts of a function, or of one inlined copy of it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Samples {
    /// It covers what is inlined too, and need not be the sum of the lines.
    pub total: u64,
    /// How many sampled branches entered the function. Files do not keep it for an inlined copy.
    pub head: u64,
    /// With probes, a hash of the control flow in which they were placed; otherwise 0.
    pub checksum: u64,
    /// What is known of its inlining.
    pub attributes: Attributes,
    /// The places that have a count.
    pub lines: BTreeMap<Location, Line>,
    /// What was inlined at each call.
    pub inlinees: BTreeMap<(Location, Name), Samples>,
    /// The virtual tables of the objects at each virtual call.
    pub vtables: BTreeMap<Location, Targets>,
}

/// How often a place was seen, and what it called.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Line {
    /// How often it was seen.
    pub count: u64,
    /// How often it called each function.
    pub calls: Targets,
}

/// A count for each function or virtual table.
pub type Targets = BTreeMap<Name, u64>;

/// What is known of a function's inlining, as a set of bits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Attributes(pub u32);

impl Attributes {
    /// It was inlined in the profiled program.
    pub const WAS_INLINED: Self = Self(1);
    /// The compiler should inline it.
    pub const SHOULD_BE_INLINED: Self = Self(2);
    /// The function's own entry repeats the counts of this inlined copy.
    pub const DUPLICATED: Self = Self(4);

    /// Whether it has all bits of `other`.
    pub fn contains(self, other: Self) -> bool {
        self.0 & other.0 == other.0
    }
}

/// What went amiss in adding up counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct MergeOutcome {
    /// A sum was too large, and is `u64::MAX`.
    pub overflowed: bool,
    /// A function or an inlined copy had another checksum, and was left out.
    pub mismatched: bool,
}

impl MergeOutcome {
    pub(crate) fn add(&mut self, sum: &mut u64, count: u64, weight: u64) {
        let exact = count.checked_mul(weight).and_then(|n| n.checked_add(*sum));
        self.overflowed |= exact.is_none();
        *sum = exact.unwrap_or(u64::MAX);
    }

    fn add_targets(&mut self, sums: &mut Targets, targets: &Targets, weight: u64) {
        for (name, &count) in targets {
            self.add(sums.entry(name.clone()).or_default(), count, weight);
        }
    }

    /// Adds what a function counted outside its inlinees.
    pub(crate) fn add_lines(&mut self, sums: &mut Samples, samples: &Samples, weight: u64) {
        for (&location, line) in &samples.lines {
            let sum = sums.line(location);
            self.add(&mut sum.count, line.count, weight);
            self.add_targets(&mut sum.calls, &line.calls, weight);
        }
        for (&location, vtables) in &samples.vtables {
            self.add_targets(sums.vtables.entry(location).or_default(), vtables, weight);
        }
    }

    /// Adds `samples` to the entry of `key`. A new entry also takes their attributes.
    pub(crate) fn add_entry<K: Ord>(
        &mut self,
        entries: &mut BTreeMap<K, Samples>,
        key: K,
        samples: &Samples,
        weight: u64,
    ) {
        let sums = entries.entry(key).or_insert_with(|| Samples {
            attributes: samples.attributes,
            ..Samples::default()
        });
        if sums.checksum != 0 && sums.checksum != samples.checksum {
            self.mismatched = true;
            return;
        }
        sums.checksum = samples.checksum;
        self.add(&mut sums.total, samples.total, weight);
        self.add(&mut sums.head, samples.head, weight);
        self.add_lines(sums, samples, weight);
        for (call, inlinee) in &samples.inlinees {
            self.add_entry(&mut sums.inlinees, call.clone(), inlinee, weight);
        }
    }
}

impl SampleProfile {
    /// The counts of a function, which start empty.
    pub fn function(&mut self, context: Context) -> &mut Samples {
        self.functions.entry(context).or_default()
    }

    /// The functions in the order of a file: the largest total first.
    pub fn hottest_first(&self) -> Vec<(&Context, &Samples)> {
        let mut functions: Vec<_> = self.functions.iter().collect();
        functions.sort_by_key(|(_, samples)| Reverse(samples.total));
        functions
    }

    /// Adds the counts of `other`, times `weight`, and returns the functions in which something went amiss.
    /// If either profile knows names only by their MD5, so does the result.
    ///
    /// # Errors
    ///
    /// Fails, and adds nothing, if only one of the two has contexts or probes.
    pub fn merge(
        &mut self,
        mut other: Self,
        weight: u64,
    ) -> Result<Vec<(Context, MergeOutcome)>, Error> {
        self.merge_flags(&other)?;
        match (self.has_md5_names(), other.has_md5_names()) {
            (true, false) => other.hash_names(),
            (false, true) => self.hash_names(),
            _ => {}
        }
        self.flags.unique_suffixes |= other.flags.unique_suffixes;
        self.symbols.append(&mut other.symbols);
        let mut amiss = Vec::new();
        for (context, samples) in other.functions {
            let mut outcome = MergeOutcome::default();
            outcome.add_entry(&mut self.functions, context.clone(), &samples, weight);
            if outcome != MergeOutcome::default() {
                amiss.push((context, outcome));
            }
        }
        Ok(amiss)
    }

    fn merge_flags(&mut self, other: &Self) -> Result<(), Error> {
        let (ours, theirs) = (&mut self.flags, other.flags);
        let both_have_functions = !self.functions.is_empty() && !other.functions.is_empty();
        for (kind, differs) in [
            ("probe-based", ours.probes != theirs.probes),
            ("context-sensitive", ours.contexts != theirs.contexts),
        ] {
            if differs && both_have_functions {
                let problem = format_args!("cannot merge {kind} profile with non-{kind} profile");
                return Err(Error::new(ErrorKind::Incompatible, problem));
            }
        }
        if self.functions.is_empty() {
            (ours.probes, ours.contexts) = (theirs.probes, theirs.contexts);
        }
        ours.pre_inlined |= theirs.pre_inlined;
        ours.flow_sensitive |= theirs.flow_sensitive;
        ours.partial |= theirs.partial;
        Ok(())
    }

    /// Whether it knows some function only by the MD5 of its name.
    pub fn has_md5_names(&self) -> bool {
        let is_md5 = |context: &Context| matches!(context.name(), Name::Md5(_));
        self.functions.keys().any(is_md5)
    }

    /// Replaces each name by its MD5, apart from the list of symbols.
    pub fn hash_names(&mut self) {
        let has_suffixes = self.names(true).into_iter().any(Name::has_unique_suffix);
        self.flags.unique_suffixes |= has_suffixes;
        self.rekey(&|name| Name::Md5(name.md5()), &|location| location);
    }

    /// Keeps only the bits of each discriminator that `mask` has, and adds up the places that are then one.
    pub fn mask_discriminators(&mut self, mask: u32) {
        let masked = |at: Location| Location::new(at.line, at.discriminator & mask);
        self.rekey(&Name::clone, &masked);
    }

    fn rekey(&mut self, name: &dyn Fn(&Name) -> Name, place: &dyn Fn(Location) -> Location) {
        for (context, samples) in std::mem::take(&mut self.functions) {
            let mut callers = context.callers().to_vec();
            for caller in &mut callers {
                caller.name = name(&caller.name);
            }
            let context = Context::new(callers, name(context.name()));
            let samples = samples.rekeyed(name, place);
            MergeOutcome::default().add_entry(&mut self.functions, context, &samples, 1);
        }
    }

    /// Each function's counts, and those of each inlined copy.
    pub fn all_samples(&self) -> impl Iterator<Item = &Samples> {
        self.functions.values().flat_map(Samples::with_inlinees)
    }

    /// Every name that the functions mention.
    pub(crate) fn names(&self, with_vtables: bool) -> BTreeSet<&Name> {
        let frames = self.functions.keys().flat_map(Context::frames);
        let mut names: BTreeSet<_> = frames.map(|frame| &frame.name).collect();
        for samples in self.all_samples() {
            names.extend(samples.lines.values().flat_map(|line| line.calls.keys()));
            names.extend(samples.inlinees.keys().map(|(_, name)| name));
            if with_vtables {
                names.extend(samples.vtables.values().flat_map(Targets::keys));
            }
        }
        names
    }
}

impl Samples {
    /// The counts of a place, which start at zero.
    pub fn line(&mut self, location: Location) -> &mut Line {
        self.lines.entry(location).or_default()
    }

    /// The counts of a function that was inlined at a call, which start empty.
    pub fn inlinee(&mut self, location: Location, name: Name) -> &mut Self {
        self.inlinees.entry((location, name)).or_default()
    }

    /// These counts, and those of all that is inlined into them at any depth.
    pub fn with_inlinees(&self) -> impl Iterator<Item = &Self> {
        let mut pending = vec![self];
        std::iter::from_fn(move || {
            let samples = pending.pop()?;
            pending.extend(samples.inlinees.values());
            Some(samples)
        })
    }

    /// The largest count of a line, at any depth.
    pub fn max_count(&self) -> u64 {
        let lines = self.with_inlinees().flat_map(|copy| copy.lines.values());
        lines.map(|line| line.count).max().unwrap_or(0)
    }

    /// How often the function was entered, judged by its first place. It is 0 only if the total is.
    pub fn entry_estimate(&self) -> u64 {
        let first_call = self.inlinees.keys().next().map(|&(location, _)| location);
        let count = match self.lines.first_key_value() {
            Some((&location, line)) if first_call.is_none_or(|call| location < call) => line.count,
            // An indirect call may have become several inlined ones.
            _ => (self.inlinees.iter())
                .take_while(|((location, _), _)| Some(*location) == first_call)
                .fold(0u64, |sum, (_, copy)| {
                    sum.saturating_add(copy.entry_estimate())
                }),
        };
        count.max(u64::from(self.total > 0))
    }

    /// How many levels of inlining it has.
    pub(crate) fn depth(&self) -> usize {
        let (mut depth, mut level) = (0, Vec::from_iter(self.inlinees.values()));
        while !level.is_empty() {
            depth += 1;
            level = level
                .iter()
                .flat_map(|copy| copy.inlinees.values())
                .collect();
        }
        depth
    }

    fn rekeyed(self, name: &dyn Fn(&Name) -> Name, place: &dyn Fn(Location) -> Location) -> Self {
        let mut outcome = MergeOutcome::default();
        let renamed =
            |targets: &Targets| targets.iter().map(|(n, &count)| (name(n), count)).collect();
        let mut sums = Self {
            lines: BTreeMap::new(),
            inlinees: BTreeMap::new(),
            vtables: BTreeMap::new(),
            ..self
        };
        for (location, line) in self.lines {
            let sum = sums.line(place(location));
            outcome.add(&mut sum.count, line.count, 1);
            outcome.add_targets(&mut sum.calls, &renamed(&line.calls), 1);
        }
        for (location, vtables) in self.vtables {
            let sum = sums.vtables.entry(place(location)).or_default();
            outcome.add_targets(sum, &renamed(&vtables), 1);
        }
        for ((location, callee), copy) in self.inlinees {
            let call = (place(location), name(&callee));
            outcome.add_entry(&mut sums.inlinees, call, &copy.rekeyed(name, place), 1);
        }
        sums
    }
}

impl Line {
    /// The calls in the order of a file: the largest count first.
    pub fn hottest_calls(&self) -> Vec<(&Name, u64)> {
        let mut calls: Vec<_> = self.calls.iter().map(|(name, &n)| (name, n)).collect();
        calls.sort_by_key(|&(_, count)| Reverse(count));
        calls
    }
}
