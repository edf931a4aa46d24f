//! What the hashes of a front-end profile say about the compilers that made it.
//!
//! Clang hashes a function's statements. Up to ten are packed into the hash, the same way in every
//! release. More go through MD5, whose top four bits clang clears from release 22 on.

use foldhash::HashSet;

use crate::profile::Profile;

/// So many different hashes all have clear bits by chance once in 65,536 times.
const PROOF: usize = 4;

/// What one function tells.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Sign {
    /// Any clang gives it this hash.
    Packed,
    /// An MD5 whose top bits are clear: from clang 22, or by a chance of 1 in 16.
    Short,
    /// An MD5 that has one of its top bits: from an older clang, or a Rust function that is not mangled.
    Long,
    /// Its name is rustc's, whose hashes do not depend on the profile's version.
    Rust,
}

impl Sign {
    /// `counters` is unknown for one-byte coverage, which places them differently.
    pub(crate) fn of(name: &[u8], hash: u64, counters: Option<usize>) -> Self {
        match hash {
            // No MD5 is this small, but the hashes of profiles that people write are.
            ..0x1_0000_0000 => Self::Packed,
            _ if is_rust(name) => Self::Rust,
            _ if hash >> 60 != 0 => Self::Long,
            _ if is_packed(name, hash, counters) => Self::Packed,
            _ => Self::Short,
        }
    }
}

fn is_rust(name: &[u8]) -> bool {
    const LEGACY_END: usize = "17h0123456789abcdefE".len();
    match name {
        [b'_', b'R', b'C' | b'I' | b'M' | b'N' | b'X' | b'Y', ..] => true,
        [b'_', b'Z', b'N', path @ ..] => path
            .last_chunk::<LEGACY_END>()
            .is_some_and(|end| end.starts_with(b"17h")),
        _ => false,
    }
}

/// Each statement is a code of six bits. Those up to 16 have a counter, and `&&` and `||` may have two.
fn is_packed(name: &[u8], hash: u64, counters: Option<usize>) -> bool {
    let (mut rest, mut least, mut most) = (hash, 1, 1);
    while rest != 0 {
        match rest % 64 {
            14 | 15 => (least, most) = (least + 1, most + 2),
            1..=16 => (least, most) = (least + 1, most + 1),
            17..=32 => {}
            _ => return false,
        }
        rest /= 64;
    }
    // In C++, so has each method of a local class, which leaves no code.
    let is_cpp = || name.starts_with(b"?") || memchr::memmem::find(name, b"_Z").is_some();
    counters.is_none_or(|counters| counters >= least && (counters <= most || is_cpp()))
}

/// The signs that one input has.
#[derive(Clone, Copy, Default)]
pub(crate) struct Signs {
    short: bool,
    other_compiler: bool,
}

impl Signs {
    pub(crate) fn add(&mut self, sign: Sign) {
        self.short |= sign == Sign::Short;
        self.other_compiler |= matches!(sign, Sign::Long | Sign::Rust);
    }

    pub(crate) fn extend(&mut self, other: Self) {
        self.short |= other.short;
        self.other_compiler |= other.other_compiler;
    }

    /// Whether the input, taken alone, looks like the work of clang 22.
    pub(crate) fn are_only_short(self) -> bool {
        self.short && !self.other_compiler
    }
}

/// The sign of each function of a front-end profile, with its hash.
pub(crate) fn signs(profile: &Profile) -> impl Iterator<Item = (Sign, u64)> {
    let functions = profile.functions.iter().filter(|_| !profile.flags.ir_level);
    functions.map(|function| {
        let counters = Some(function.counters.len()).filter(|_| !profile.flags.byte_counters);
        (
            Sign::of(function.name.as_bytes(), function.hash, counters),
            function.hash,
        )
    })
}

/// All that a profile tells. Copies of a template share a hash, so only different ones are counted.
pub(crate) struct Evidence {
    pub(crate) short: usize,
    pub(crate) long: usize,
    pub(crate) has_rust: bool,
    /// Whether clang would find some function's hash or counters changed by the profile's version.
    pub(crate) has_branches: bool,
    has_short_input: bool,
}

impl Evidence {
    pub(crate) fn of(profile: &Profile) -> Self {
        let (mut short, mut long) = (HashSet::default(), HashSet::default());
        let (mut has_rust, mut has_branches) = (false, false);
        for (sign, hash) in signs(profile) {
            match sign {
                Sign::Short => drop(short.insert(hash)),
                Sign::Long => drop(long.insert(hash)),
                Sign::Rust => has_rust = true,
                Sign::Packed => {}
            }
            has_branches |= sign != Sign::Rust && hash != 0;
        }
        Self {
            short: short.len(),
            long: long.len(),
            has_rust,
            has_branches,
            has_short_input: profile.has_input_with_short_hashes,
        }
    }

    /// Whether there are more short hashes than chance explains.
    pub(crate) fn proves_short(&self) -> bool {
        let all = self.short + self.long;
        // By chance their number varies by a quarter of that square root.
        match self.long {
            0 => self.short >= PROOF,
            _ => self.short >= all / 16 + all.isqrt() + PROOF,
        }
    }

    /// Whether clang 22 may well have made some of the functions.
    pub(crate) fn suggests_short(&self) -> bool {
        // Beside rustc, a few long hashes need not be any clang's.
        let few_are_long = self.long == 0 || self.has_rust && self.long <= 4 * self.short;
        self.short > 0 && (few_are_long || self.has_short_input || self.proves_short())
    }

    /// Whether the version for clang 22 is the better guess.
    pub(crate) fn favours_short(&self) -> bool {
        match (self.long, self.has_rust) {
            (0, false) => self.short > 0,
            (0, true) => self.has_short_input || self.proves_short(),
            (_, false) => false,
            (long, true) => self.short > long && self.proves_short(),
        }
    }
}
