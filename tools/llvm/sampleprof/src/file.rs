//! Reading and writing a file of any form.

use crate::binary::{self, SectionInfo};
use crate::error::{Error, ErrorKind};
use crate::format::{Format, WriteOptions};
use crate::profile::{MAX_DEPTH, SampleProfile};
use crate::summary::Summary;
use crate::text;

/// A profile, and what only its file says.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ProfileFile {
    /// The form of the file.
    pub format: Format,
    /// The profile itself.
    pub profile: SampleProfile,
    /// The summary that a binary file stores.
    pub summary: Option<Summary>,
    /// The table of an extensible file.
    pub sections: Vec<SectionInfo>,
}

/// What GCC's AutoFDO profiles start with, in either byte order.
const GCOV_MAGICS: [&[u8]; 2] = [b"adcg", b"gcda"];

impl ProfileFile {
    /// Reads a file of any form. No bytes at all are an empty text profile.
    ///
    /// # Errors
    ///
    /// Fails if the file is damaged or is no sample profile of LLVM's.
    pub fn read(bytes: &[u8]) -> Result<Self, Error> {
        if binary::has_magic(bytes) {
            let (format, read) = binary::read(bytes)?;
            return Ok(Self {
                format,
                profile: read.profile,
                summary: read.summary,
                sections: read.sections,
            });
        }
        if is_gcov(bytes) {
            let problem = "the gcov format, in which GCC keeps its profiles";
            return Err(Error::new(ErrorKind::Unsupported, problem));
        }
        Ok(Self {
            format: Format::Text,
            profile: text::read(bytes)?,
            summary: None,
            sections: Vec::new(),
        })
    }

    /// The summary that the file stores, or else the one that its counts give.
    pub fn summary(&self) -> Summary {
        self.summary
            .clone()
            .unwrap_or_else(|| self.profile.summary())
    }

    /// Whether a file starts as a sample profile does, be it LLVM's or GCC's.
    pub fn is_sample_profile(bytes: &[u8]) -> bool {
        binary::has_magic(bytes) || is_gcov(bytes) || text::starts_with_function(bytes)
    }
}

fn is_gcov(bytes: &[u8]) -> bool {
    // Text could start with the same letters, but has no zero byte.
    GCOV_MAGICS.iter().any(|magic| bytes.starts_with(magic))
        && bytes.iter().take(12).any(|&byte| byte == 0)
}

impl SampleProfile {
    /// Reads a file of any form.
    ///
    /// # Errors
    ///
    /// As [`ProfileFile::read`].
    pub fn read(bytes: &[u8]) -> Result<Self, Error> {
        Ok(ProfileFile::read(bytes)?.profile)
    }

    /// Writes the profile. [`Format`] says what each form leaves out.
    ///
    /// # Errors
    ///
    /// Fails if the form cannot hold the profile's contexts or probes, or one of its names or places.
    pub fn to_bytes(&self, options: &WriteOptions) -> Result<Vec<u8>, Error> {
        for (context, samples) in &self.functions {
            if !self.flags.contexts && !context.callers().is_empty() {
                let problem =
                    format_args!("`{context}` has callers, but the profile has no contexts");
                return Err(Error::new(ErrorKind::WouldLoseData, problem));
            }
            if samples.depth() > MAX_DEPTH {
                let problem = format_args!("`{context}` has over {MAX_DEPTH} levels of inlining");
                return Err(Error::new(ErrorKind::Limit, problem));
            }
        }
        match options.format {
            Format::Text => text::write(self, options.split),
            Format::Binary => binary::write_plain(self),
            Format::Extensible => binary::write_extensible(self, options),
        }
    }
}
