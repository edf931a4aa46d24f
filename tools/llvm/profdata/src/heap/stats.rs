//! The statistics of the allocations from one call stack.

use bytespec_formats::memprof::{RawContext, RawContextHistogram};
use bytespec_formats::profdata::Statistic as S;

use crate::error::{Error, unknown_variant};

/// How a statistic takes in that of later allocations. The rules are those of LLVM's runtime.
#[derive(Clone, Copy)]
enum Rule {
    Sum,
    Min,
    Max,
    First,
    Last,
    /// Counts the times that the later allocation had the same value of this other statistic.
    CountSame(S),
    /// Counts the times that the later allocation was made before the earlier one was freed.
    CountOverlaps,
    /// Goes with the longer histogram.
    Histogram,
}

const NARROW: u64 = u32::MAX as u64;
const WIDE: u64 = u64::MAX;

/// Each statistic in the order of its number, with its rule and its largest value.
const RULES: [(S, Rule, u64); 27] = [
    (S::AllocCount, Rule::Sum, NARROW),
    (S::TotalAccessCount, Rule::Sum, WIDE),
    (S::MinAccessCount, Rule::Min, WIDE),
    (S::MaxAccessCount, Rule::Max, WIDE),
    (S::TotalSize, Rule::Sum, WIDE),
    (S::MinSize, Rule::Min, NARROW),
    (S::MaxSize, Rule::Max, NARROW),
    (S::AllocTimestamp, Rule::Last, NARROW),
    (S::DeallocTimestamp, Rule::Last, NARROW),
    (S::TotalLifetime, Rule::Sum, WIDE),
    (S::MinLifetime, Rule::Min, NARROW),
    (S::MaxLifetime, Rule::Max, NARROW),
    (S::AllocCpuId, Rule::Last, NARROW),
    (S::DeallocCpuId, Rule::Last, NARROW),
    (S::NumMigratedCpu, Rule::First, NARROW),
    (S::NumLifetimeOverlaps, Rule::CountOverlaps, NARROW),
    (S::NumSameAllocCpu, Rule::CountSame(S::AllocCpuId), NARROW),
    (
        S::NumSameDeallocCpu,
        Rule::CountSame(S::DeallocCpuId),
        NARROW,
    ),
    (S::DataTypeId, Rule::First, WIDE),
    (S::TotalAccessDensity, Rule::Sum, WIDE),
    (S::MinAccessDensity, Rule::Min, NARROW),
    (S::MaxAccessDensity, Rule::Max, NARROW),
    (S::TotalLifetimeAccessDensity, Rule::Sum, WIDE),
    (S::MinLifetimeAccessDensity, Rule::Min, NARROW),
    (S::MaxLifetimeAccessDensity, Rule::Max, NARROW),
    (S::AccessHistogramSize, Rule::Histogram, NARROW),
    (S::AccessHistogram, Rule::Histogram, WIDE),
];

fn index_of(statistic: S) -> usize {
    statistic as usize - 1
}

/// A set of statistics.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Schema(u32);

impl Schema {
    /// Those from which the compiler decides what is cold.
    pub(super) fn for_compiler() -> Self {
        Self::of(&[
            S::AllocCount,
            S::TotalSize,
            S::TotalLifetime,
            S::TotalLifetimeAccessDensity,
        ])
    }

    pub(super) fn of(statistics: &[S]) -> Self {
        let bits = statistics.iter().map(|&statistic| 1 << index_of(statistic));
        Self(bits.fold(0, |all, bit| all | bit))
    }

    pub(super) fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    fn has(self, statistic: S) -> bool {
        self.0 >> index_of(statistic) & 1 == 1
    }

    pub(super) fn iter(self) -> impl Iterator<Item = S> {
        let all = RULES.iter().map(|&(statistic, ..)| statistic);
        all.filter(move |&statistic| self.has(statistic))
    }
}

/// As for LLVM, a statistic that is not known counts as zero.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Stats {
    values: [u64; RULES.len()],
    known: Schema,
    /// The accesses to each 8 bytes. Only raw profiles have it.
    pub(super) histogram: Vec<u64>,
}

impl Stats {
    pub(super) fn from_schema(schema: &[S], values: &[u64]) -> Self {
        let mut stats = Self {
            known: Schema::of(schema),
            ..Self::default()
        };
        for (&statistic, &value) in schema.iter().zip(values) {
            stats.values[index_of(statistic)] = value;
        }
        stats
    }

    pub(super) fn from_raw(raw: &RawContext) -> Result<Self, Error> {
        let histogram: Vec<u64> = match &raw.histogram {
            RawContextHistogram::Exact(counts) => counts.clone(),
            RawContextHistogram::Scaled(counts) => counts
                .iter()
                .map(|count| u64::from(count.mantissa()) << count.exponent())
                .collect(),
            _ => return Err(unknown_variant().into()),
        };
        let values = [
            raw.alloc_count.into(),
            raw.total_access_count,
            raw.min_access_count,
            raw.max_access_count,
            raw.total_size,
            raw.min_size.into(),
            raw.max_size.into(),
            raw.alloc_timestamp.into(),
            raw.dealloc_timestamp.into(),
            raw.total_lifetime,
            raw.min_lifetime.into(),
            raw.max_lifetime.into(),
            raw.alloc_cpu_id.into(),
            raw.dealloc_cpu_id.into(),
            raw.num_migrated_cpu.into(),
            raw.num_lifetime_overlaps.into(),
            raw.num_same_alloc_cpu.into(),
            raw.num_same_dealloc_cpu.into(),
            raw.data_type_id,
            raw.total_access_density,
            raw.min_access_density.into(),
            raw.max_access_density.into(),
            raw.total_lifetime_access_density,
            raw.min_lifetime_access_density.into(),
            raw.max_lifetime_access_density.into(),
            histogram.len() as u64,
            raw.histogram_ptr,
        ];
        Ok(Self {
            values,
            known: Schema((1 << RULES.len()) - 1),
            histogram,
        })
    }

    pub(super) fn known(&self) -> Schema {
        self.known
    }

    pub(super) fn get(&self, statistic: S) -> u64 {
        self.values[index_of(statistic)]
    }

    /// Takes in the statistics of later allocations. A sum stays at its largest value.
    pub(super) fn add(&mut self, later: &Self) {
        let is_longer = later.get(S::AccessHistogramSize) > self.get(S::AccessHistogramSize);
        self.values = RULES.map(|(statistic, rule, largest)| {
            let (old, new) = (self.get(statistic), later.get(statistic));
            let plus = |amount: u64| old.saturating_add(amount).min(largest);
            match rule {
                _ if !later.known.has(statistic) => old,
                _ if !self.known.has(statistic) => new,
                Rule::Sum => plus(new),
                Rule::Min => old.min(new),
                Rule::Max => old.max(new),
                Rule::Last => new,
                Rule::Histogram if is_longer => new,
                Rule::First | Rule::Histogram => old,
                Rule::CountSame(other) => plus((self.get(other) == later.get(other)).into()),
                Rule::CountOverlaps => {
                    plus((later.get(S::AllocTimestamp) < self.get(S::DeallocTimestamp)).into())
                }
            }
        });
        self.known = self.known.union(later.known);
        let size = self.histogram.len().max(later.histogram.len());
        self.histogram.resize(size, 0);
        for (total, &count) in self.histogram.iter_mut().zip(&later.histogram) {
            *total = total.saturating_add(count);
        }
    }
}
