//! Reads, merges and writes LLVM's sample profiles, which `clang -fprofile-sample-use` takes: as text,
//! binary or extensible binary, with or without contexts and pseudo probes.
//!
//! ```
//! use bytespec_sampleprof::{Context, Format, Location, Name, SampleProfile, WriteOptions};
//!
//! let mut profile = SampleProfile::default();
//! let main = profile.function(Context::of(Name::new("main")));
//! (main.total, main.head) = (30, 1);
//! main.line(Location::new(1, 0)).count = 10;
//! main.line(Location::new(1, 0)).calls.insert(Name::new("puts"), 10);
//! let step = main.inlinee(Location::new(2, 4), Name::new("step"));
//! step.total = 20;
//! step.line(Location::new(0, 0)).count = 20;
//!
//! let text = profile.to_bytes(&WriteOptions::new(Format::Text))?;
//! assert_eq!(text, b"main:30:1\n 1: 10 puts:10\n 2.4: step:20\n  0: 20\n");
//! let binary = profile.to_bytes(&WriteOptions::new(Format::Extensible))?;
//! assert_eq!(SampleProfile::read(&binary)?, profile);
//! # Ok::<(), bytespec_sampleprof::Error>(())
//! ```

#![forbid(unsafe_code)]

mod binary;
mod error;
mod file;
mod format;
mod name;
mod profile;
mod reshape;
mod summary;
mod text;

pub use binary::SectionInfo;
pub use error::{Error, ErrorKind};
pub use file::ProfileFile;
pub use format::{Format, WriteOptions};
pub use name::{Context, Frame, Location, Name};
pub use profile::{
    Attributes, Flags, Line, MAX_DEPTH, MergeOutcome, SampleProfile, Samples, Targets,
};
pub use summary::{COLD_CUTOFF, CUTOFF_SCALE, Cutoff, DEFAULT_CUTOFFS, HOT_CUTOFF, Summary};
