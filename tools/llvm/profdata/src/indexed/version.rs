//! Which version of the indexed format to write.

use std::fmt;

use crate::error::{Error, ErrorKind};
use crate::hashes::Evidence;
use crate::profile::{Format, Function, Profile, ValueKind};

/// A version of the indexed format that can be written: 6 to 14.
///
/// A compiler reads the version of its own LLVM release and older ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct IndexVersion(u32);

impl IndexVersion {
    const OLDEST: u32 = 6;
    /// Tells clang that front-end hashes have their top four bits cleared.
    pub(super) const SHORT_HASHES: u32 = 13;
    const NEWEST: u32 = 14;

    /// The version with this number, if it can be written.
    pub const fn new(number: u32) -> Option<Self> {
        match number {
            Self::OLDEST..=Self::NEWEST => Some(Self(number)),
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

    pub(super) const fn packs_bits(self) -> bool {
        self.0 >= 14
    }

    /// The version that the oldest compiler behind a profile writes, or a later one if the data needs it.
    /// That can be a guess, of which [`doubts`](Self::doubts) tells.
    pub fn for_profile(profile: &Profile) -> Self {
        let mut number = oldest_source(profile);
        if is_ambiguous(profile) && Evidence::of(profile).favours_short() {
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
pub(super) fn written_beside(format: Format) -> Option<u32> {
    match format {
        Format::Text => None,
        Format::Raw(..=5) => Some(6),
        Format::Raw(6..=8) => Some(7),
        Format::Raw(9) => Some(11),
        Format::Raw(10) => Some(12),
        // LLVM 23 writes 14, but only a GPU's data needs that, and LLVM 22 can read 13.
        Format::Raw(11..) => Some(13),
        Format::Indexed(number) => Some(number.clamp(IndexVersion::OLDEST, IndexVersion::NEWEST)),
    }
}

fn oldest_source(profile: &Profile) -> u32 {
    let sources = profile.sources.iter().copied();
    sources.filter_map(written_beside).min().unwrap_or(12)
}

/// Raw version 10 comes from compilers on both sides of the change of hashes, and so do shards of
/// version 12 that are merged with others.
pub(super) fn is_ambiguous(profile: &Profile) -> bool {
    oldest_source(profile) == 12 && profile.sources.iter().ne(&[Format::Indexed(12)])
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
        (
            any(|function| !function.uniformity.is_empty()),
            14,
            "the uniformity of GPU code",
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
