//! Whether clang will use a front-end profile of a given version. It works out each function's hash as
//! the release that goes with the version did, and passes over a function whose hash is then another.

use std::fmt;

use super::version::IndexVersion;
use super::version::{is_ambiguous, written_beside};
use crate::hashes::Evidence;
use crate::profile::{Format, Profile};

/// A reason why a compiler may not use all of a profile in some version. Its message says what to do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum VersionDoubt {
    /// Version 13 was picked for clang 22, but a few hashes could look like its own by chance.
    Guessed,
    /// Version 13 was picked for clang 22, but another compiler made some of the functions.
    MixedCompilers,
    /// Some hashes look like those of clang 22, which needs a later version than this one.
    TooOld(IndexVersion),
    /// Some hashes are those of a clang before 22, which needs an earlier version than this one.
    TooNew(IndexVersion),
    /// An input goes with the first version, for which clang hashes or counts otherwise than for the second.
    OtherRules(u32, IndexVersion),
}

impl IndexVersion {
    /// What speaks against writing `profile` in this version. `is_asked_for` says that a user chose it,
    /// which settles what the profile only hints at.
    pub fn doubts(self, profile: &Profile, is_asked_for: bool) -> Vec<VersionDoubt> {
        let evidence = Evidence::of(profile);
        let mut doubts = Vec::new();
        if self.get() < Self::SHORT_HASHES {
            if evidence.proves_short() || !is_asked_for && evidence.suggests_short() {
                doubts.push(VersionDoubt::TooOld(self));
            }
        } else if evidence.long > 0 && !evidence.has_rust {
            doubts.push(VersionDoubt::TooNew(self));
        } else if !is_asked_for && is_ambiguous(profile) && evidence.favours_short() {
            if evidence.has_rust {
                doubts.push(VersionDoubt::MixedCompilers);
            } else if !evidence.proves_short() {
                doubts.push(VersionDoubt::Guessed);
            }
        }
        let sources = profile.sources.iter().filter(|_| evidence.has_branches);
        // LLVM 11 and 12 both write raw version 5, and only a user knows which it was.
        let sources = sources.filter(|&&source| !is_asked_for || source != Format::Raw(5));
        let mut versions = sources.filter_map(|&source| match source {
            Format::Indexed(number) => Some(number),
            _ => written_beside(source),
        });
        let other = versions.find(|&number| rules_of(number) != rules_of(self.get()));
        doubts.extend(other.map(|number| VersionDoubt::OtherRules(number, self)));
        doubts
    }
}

/// Versions 5 and 6 changed the hash, and 7 added counters for `&&` and `||`.
fn rules_of(version: u32) -> u32 {
    version.clamp(4, 7)
}

impl fmt::Display for VersionDoubt {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Self::Guessed => f.write_str(
                "the inputs are too small to tell their compiler, so this is indexed version 13, for \
                 clang 22 and later; give --index-version=12 for an earlier one, or 13 to confirm it",
            ),
            Self::MixedCompilers => f.write_str(
                "the inputs seem to come from both rustc and clang 22 or later, so this is indexed \
                 version 13, which LLVM 21 and earlier cannot read; give --index-version=12 for those, \
                 or 13 to confirm it",
            ),
            Self::TooOld(version) => write!(
                f,
                "some functions seem to come from clang 22 or later, which will ignore them in indexed \
                 version {version}; give --index-version=13 for that compiler"
            ),
            Self::TooNew(version) => write!(
                f,
                "some functions come from clang 21 or earlier, and no clang will use them in indexed \
                 version {version}; give --index-version=12 for them"
            ),
            Self::OtherRules(source, version) => {
                write!(
                    f,
                    "a front-end input goes with indexed version {source}, and clang will ignore or \
                     misread some of its functions in version {version}; "
                )?;
                match IndexVersion::new(source) {
                    Some(_) => write!(f, "merge it apart, with --index-version={source}"),
                    None => f.write_str("use that file as it is, or profile the program again"),
                }
            }
        }
    }
}
