//! What a profile says, whichever form it was stored in.

use std::collections::BTreeSet;

use crate::heap::HeapProfile;
use crate::name::Name;
use crate::uniformity::Uniformity;

/// The largest count. The two values above it mark a function as [hot or warm](Marker).
pub const MAX_COUNT: u64 = u64::MAX - 2;

/// The content of one profile file, or of a merge.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Profile {
    /// The forms that it was read from: one for most files, any number for a merge.
    pub sources: BTreeSet<Format>,
    /// How the program was instrumented.
    pub flags: Flags,
    /// A file's records in its order. Those of a merge have each name and hash once, in an order that
    /// only depends on the inputs.
    pub functions: Vec<Function>,
    /// The build IDs of the programs and libraries that ran.
    pub binary_ids: Vec<Vec<u8>>,
    /// The names of C++ virtual tables, which [`ValueKind::VTable`] values refer to.
    pub vtable_names: Vec<Name>,
    /// The orders in which functions first ran.
    pub traces: Traces,
    /// What was allocated from where.
    pub heap: Option<HeapProfile>,
    /// The flags of each part of a raw file that has functions, unless they all equal `flags`, their union.
    pub(crate) module_flags: Vec<Flags>,
    /// Whether one input of a merge, taken alone, looked like the work of clang 22.
    pub(crate) has_input_with_short_hashes: bool,
}

impl Profile {
    pub(crate) fn of_heap(heap: HeapProfile) -> Self {
        Self {
            heap: Some(heap),
            ..Self::default()
        }
    }

    /// Drops the functions that never ran, as `--sparse` does. Records of one name stay or go together.
    pub fn drop_unused_functions(&mut self) {
        let used = self.functions.iter().filter(|function| function.has_run());
        let used: foldhash::HashSet<u64> = used.map(|function| function.name.md5()).collect();
        self.functions
            .retain(|function| used.contains(&function.name.md5()));
    }
}

/// A way to store a profile.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Format {
    /// `.proftext`
    Text,
    /// `.profraw`, with its version.
    Raw(u32),
    /// `.profdata`, with its version.
    Indexed(u32),
}

/// How a program was instrumented.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Flags {
    /// Counters were placed in LLVM IR, not by the front end.
    pub ir_level: bool,
    /// A text profile says `:fe`, and so must not be merged with an IR-level one.
    pub front_end_only: bool,
    /// Some records were counted after inlining.
    pub context_sensitive: bool,
    /// Each function's first counter is its entry block.
    pub entry_first: bool,
    /// Loop entries are counted.
    pub loop_entries: bool,
    /// A run only records whether a block ran.
    pub byte_counters: bool,
    /// Only function entries are counted.
    pub entries_only: bool,
    /// It has [`Traces`].
    pub temporal: bool,
}

impl Flags {
    pub(crate) fn union(self, other: Self) -> Self {
        Self {
            ir_level: self.ir_level | other.ir_level,
            front_end_only: self.front_end_only | other.front_end_only,
            context_sensitive: self.context_sensitive | other.context_sensitive,
            entry_first: self.entry_first | other.entry_first,
            loop_entries: self.loop_entries | other.loop_entries,
            byte_counters: self.byte_counters | other.byte_counters,
            entries_only: self.entries_only | other.entries_only,
            temporal: self.temporal | other.temporal,
        }
    }
}

/// What was counted in one function.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Function {
    /// Its linkage name, after its file's if it is local.
    pub name: Name,
    /// A hash of its control flow, by which the compiler knows that the counters still apply.
    pub hash: u64,
    /// How often each instrumented block ran.
    pub counters: Vec<u64>,
    /// The combinations of conditions that were seen, for MC/DC coverage.
    pub bitmap: Vec<u8>,
    /// The kinds for which it has sites, in ascending order.
    pub values: Vec<ValueSites>,
    pub(crate) uniformity: Uniformity,
}

impl Function {
    /// A function with no bitmap and no value sites.
    pub fn new(name: Name, hash: u64, counters: Vec<u64>) -> Self {
        Self {
            name,
            hash,
            counters,
            bitmap: Vec::new(),
            values: Vec::new(),
            uniformity: Uniformity::default(),
        }
    }

    /// Its sites of one kind, each with the values that were seen there.
    pub fn sites(&self, kind: ValueKind) -> &[Vec<ValueCount>] {
        let found = self.values.iter().find(|values| values.kind == kind);
        found.map_or(&[], |values| &values.sites)
    }

    /// Whether it was counted after inlining. That only has a meaning in an IR-level profile.
    pub fn is_context_sensitive(&self) -> bool {
        self.hash >> 60 & 1 == 1
    }

    /// The mark that stands in for its counts, if it has one.
    pub fn marker(&self) -> Option<Marker> {
        Marker::of(&self.counters)
    }

    /// For code that ran on a GPU, whether all lanes were active in nine of ten entries to each counted block.
    pub fn uniform_blocks(&self) -> impl Iterator<Item = bool> {
        self.uniformity.verdicts()
    }

    /// Whether a site lists one size or one known target twice, which no program does. A virtual table
    /// does repeat, for objects that point to different parts of it.
    pub fn has_repeated_value(&self) -> bool {
        let repeats = |site: &Vec<ValueCount>, unknown: Option<u64>| {
            let mut seen = foldhash::HashSet::default();
            let mut values = site.iter().map(|seen| seen.value);
            site.len() > 1 && values.any(|value| Some(value) != unknown && !seen.insert(value))
        };
        let (sizes, targets) = (
            self.sites(ValueKind::MemorySize),
            self.sites(ValueKind::CallTarget),
        );
        sizes.iter().any(|site| repeats(site, None))
            || targets.iter().any(|site| repeats(site, Some(0)))
    }

    fn has_run(&self) -> bool {
        self.counters.iter().any(|&count| count != 0) || self.bitmap.iter().any(|&bits| bits != 0)
    }
}

/// A first counter which says that a sampling profiler saw the function, but nothing counted it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Marker {
    /// `u64::MAX - 1`
    Warm,
    /// `u64::MAX`
    Hot,
}

impl Marker {
    pub(crate) fn of(counters: &[u64]) -> Option<Self> {
        match *counters.first()? {
            ..=MAX_COUNT => None,
            u64::MAX => Some(Self::Hot),
            _ => Some(Self::Warm),
        }
    }
}

/// What a value site watches.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum ValueKind {
    /// The target of an indirect call, as its [name's MD5](Name::md5), or 0 if it is unknown.
    CallTarget = 0,
    /// The size given to `memcpy` and its like.
    MemorySize = 1,
    /// An object's virtual table, as its name's MD5, or 0 if it is unknown.
    VTable = 2,
}

impl ValueKind {
    /// Each kind, at the index that stands for it in files.
    pub(crate) const ALL: [Self; 3] = [Self::CallTarget, Self::MemorySize, Self::VTable];

    pub(crate) fn from_number(number: u64) -> Option<Self> {
        Self::ALL.into_iter().find(|&kind| kind as u64 == number)
    }
}

/// A function's value sites of one kind.
#[derive(Clone, Debug, PartialEq)]
pub struct ValueSites {
    /// What they watch.
    pub kind: ValueKind,
    /// The values seen at each.
    pub sites: Vec<Vec<ValueCount>>,
}

impl ValueSites {
    /// As many sites of each kind, at which nothing was seen.
    pub(crate) fn empty(counts: [usize; ValueKind::ALL.len()]) -> Vec<Self> {
        let kinds = ValueKind::ALL
            .into_iter()
            .zip(counts)
            .filter(|&(_, count)| count > 0);
        let mut values = Vec::with_capacity(kinds.clone().count());
        values.extend(kinds.map(|(kind, count)| Self {
            kind,
            sites: vec![Vec::new(); count],
        }));
        values
    }
}

/// A value that was seen at a site.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ValueCount {
    /// The value, whose meaning depends on the [`ValueKind`].
    pub value: u64,
    /// How often.
    pub count: u64,
}

/// A sample of the runs of a program that was built with temporal instrumentation.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Traces {
    /// The runs that were kept.
    pub sample: Vec<Trace>,
    /// How many runs they were picked from.
    pub seen: u64,
}

/// The order in which one run first entered its functions.
#[derive(Clone, Debug, PartialEq)]
pub struct Trace {
    /// How much the run matters.
    pub weight: u64,
    /// The [MD5 of each name](Name::md5).
    pub functions: Vec<u64>,
}
