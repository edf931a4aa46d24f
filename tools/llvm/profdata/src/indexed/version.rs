//! Which version of the indexed format to write.

use std::fmt;

use crate::error::{Error, ErrorKind};
use crate::profile::{Format, Function, Profile, ValueKind};

/// A version of the indexed format that can be written: 6 to 13.
///
/// A compiler reads the version of its own LLVM release and older ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct IndexVersion(u32);

impl IndexVersion {
    const OLDEST: u32 = 6;
    /// Tells clang that front-end hashes have their top four bits cleared.
    const SHORT_HASHES: u32 = 13;

    /// The version with this number, if it can be written.
    pub const fn new(number: u32) -> Option<Self> {
        match number {
            Self::OLDEST..=Self::SHORT_HASHES => Some(Self(number)),
            _ => None,
        }
    }

    /// Its number.
    pub const fn get(self) -> u32 {
        self.0
    }

    /// Whether it has a place for build IDs, which older versions leave out.
    pub const fn has_binary_ids(self) -> bool {
        self.0 >= 9
    }

    pub(super) const fn has_vtables(self) -> bool {
        self.0 >= 12
    }

    /// The version that the oldest compiler behind a profile writes, or a later one if the data needs it.
    pub fn for_profile(profile: &Profile) -> Self {
        let sources = profile.sources.iter().copied();
        let mut number = sources
            .clone()
            .filter_map(written_beside)
            .min()
            .unwrap_or(12);
        // Raw version 10 comes from compilers on both sides of the change of hashes, and so do shards
        // of version 12 that are merged with others.
        let is_ambiguous = number == 12 && sources.ne([Format::Indexed(12)]);
        if is_ambiguous && has_short_hashes(profile) {
            number = Self::SHORT_HASHES;
        }
        let needed = features(profile).map(|(since, _)| since);
        Self(needed.fold(number, u32::max))
    }

    /// Refuses a profile of which this version would lose a part.
    pub(super) fn check_holds(self, profile: &Profile) -> Result<(), Error> {
        let lost: Vec<String> = features(profile)
            .filter(|&(since, _)| since > self.0)
            .map(|(since, feature)| format!("{feature} (from version {since})"))
            .collect();
        if lost.is_empty() {
            return Ok(());
        }
        let message = format!("indexed version {self} cannot hold {}", lost.join(" or "));
        Err(Error::new(ErrorKind::WouldLoseData, message))
    }
}

/// The oldest indexed version among the releases that write this format.
fn written_beside(format: Format) -> Option<u32> {
    match format {
        Format::Text => None,
        Format::Raw(..=5) => Some(6),
        Format::Raw(6..=8) => Some(7),
        Format::Raw(9) => Some(11),
        Format::Raw(10) => Some(12),
        Format::Raw(11..) => Some(13),
        Format::Indexed(number) => {
            Some(number.clamp(IndexVersion::OLDEST, IndexVersion::SHORT_HASHES))
        }
    }
}

/// A large function's hash is an MD5, so one whose top bits are clear was very likely cut short. A
/// small function's hash is the same in every release.
fn has_short_hashes(profile: &Profile) -> bool {
    let largest = profile.functions.iter().map(|function| function.hash).max();
    !profile.flags.ir_level && largest.is_some_and(|hash| (1 << 54..1 << 60).contains(&hash))
}

/// What a profile has that not every version can hold, with the first version that can.
fn features(profile: &Profile) -> impl Iterator<Item = (u32, &'static str)> {
    let any = |test: fn(&Function) -> bool| profile.functions.iter().any(test);
    let has_vtables = any(|function| !function.sites(ValueKind::VTable).is_empty());
    [
        (profile.heap.is_some(), 8, "a heap profile"),
        (profile.flags.temporal, 10, "temporal traces"),
        (
            any(|function| !function.bitmap.is_empty()),
            11,
            "MC/DC bitmaps",
        ),
        (
            has_vtables || !profile.vtable_names.is_empty(),
            12,
            "vtable profiles",
        ),
    ]
    .into_iter()
    .filter_map(|(is_present, since, feature)| is_present.then_some((since, feature)))
}

impl fmt::Display for IndexVersion {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(f)
    }
}
