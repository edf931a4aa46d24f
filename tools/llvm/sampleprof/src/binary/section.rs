//! What the reader and the writer both know of sections.

use std::fmt::{self, Display};

use bytespec::Limits;
use bytespec::prelude::*;
use bytespec_formats::sampleprof::{Section, SectionKind};

use crate::error::Error;
use crate::name::Name;
use crate::profile::MAX_DEPTH;

/// Each level of inlining is two structs inside one another.
pub(super) const LIMITS: Limits = Limits::new().depth(2 * MAX_DEPTH as u32 + 1);

mod raw {
    bytespec::spec! {
        /// Converts between a name's bytes and the string that stands for them in a table.
        struct RawText { text: raw_utf8 }
    }
}

pub(super) fn name_from_table(text: String) -> Result<Name, Error> {
    Ok(Name::new(raw::RawText { text }.to_bytes()?))
}

pub(super) fn name_for_table(name: &Name) -> Result<String, Error> {
    Ok(raw::RawText::from_bytes(&name.spelling())?.text)
}

/// An entry in the table of an extensible file. It is displayed as `llvm-profdata` does.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SectionInfo {
    /// LLVM's name for its kind.
    pub name: &'static str,
    /// Where it starts in the file.
    pub offset: u64,
    /// The bytes that it takes in the file.
    pub size: u64,
    /// LLVM's names for its flags.
    pub flags: Vec<&'static str>,
}

impl SectionInfo {
    pub(super) fn new(section: &Section, offset: u64, size: u64) -> Self {
        let name = match section.kind {
            SectionKind::Summary => "ProfileSummarySection",
            SectionKind::Names => "NameTableSection",
            SectionKind::Symbols => "ProfileSymbolListSection",
            SectionKind::FunctionOffsets => "FuncOffsetTableSection",
            SectionKind::Metadata => "FunctionMetadata",
            SectionKind::Contexts => "CSNameTableSection",
            SectionKind::Functions => "LBRProfileSection",
            _ => "UnknownSection",
        };
        let (names, profile) = (section.names, section.profile);
        let flags = [
            ("compressed", section.flags.compressed()),
            ("flat", section.flags.flat()),
            ("fixlenmd5", names.fixed_size()),
            ("md5", names.md5() && !names.fixed_size()),
            ("uniq", names.unique_suffixes()),
            ("partial", profile.partial()),
            ("context", profile.contexts()),
            ("preInlined", profile.pre_inlined()),
            ("fs-discriminator", profile.flow_sensitive()),
            ("ordered", section.offsets.ordered()),
            ("probe", section.metadata.probes()),
            ("attr", section.metadata.attributes()),
        ];
        let flags = flags
            .into_iter()
            .filter_map(|(flag, is_set)| is_set.then_some(flag));
        Self {
            name,
            offset,
            size,
            flags: flags.collect(),
        }
    }
}

impl Display for SectionInfo {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (name, offset, size, flags) = (self.name, self.offset, self.size, self.flags.join(","));
        write!(
            f,
            "{name} - Offset: {offset}, Size: {size}, Flags: {{{flags}}}"
        )
    }
}
