//! Reads, merges and writes the profiles of LLVM's instrumentation, for coverage and for
//! profile-guided optimisation. One build handles the files of every LLVM release since 11.
//!
//! [`Profile::read`] reads one file of any form, a [`Merger`] adds up many, and [`convert`] rewrites a
//! raw file for another release.
//!
//! ```
//! use std::num::NonZeroU64;
//!
//! use bytespec_profdata::{IndexVersion, MergeOptions, Merger, Profile};
//!
//! let run = b"main\n# hash\n7\n# counters\n2\n1\n40\n";
//! let mut merger = Merger::new(MergeOptions::default());
//! merger.add_bytes(run, NonZeroU64::MIN)?;
//! merger.add_bytes(run, NonZeroU64::MIN)?;
//! let merged = merger.finish();
//!
//! let version = IndexVersion::for_profile(&merged);
//! let profdata = merged.into_indexed(version)?;
//! assert_eq!(Profile::read(&profdata, &[])?.functions[0].counters, [2, 80]);
//! # Ok::<(), bytespec_profdata::Error>(())
//! ```

#![forbid(unsafe_code)]

mod chunk;
mod convert;
mod correlate;
mod counters;
mod elf;
mod error;
mod form;
mod hashes;
mod heap;
mod indexed;
mod lines;
mod merge;
mod name;
mod name_index;
mod profile;
mod raw;
mod read;
mod record;
mod show;
mod slots;
mod summary;
mod supplement;
mod text;
mod uniformity;

pub use bytespec::ByteOrder;
pub use convert::{ConvertOptions, convert};
pub use correlate::{Binary, Correlation};
pub use error::{Error, ErrorKind};
pub use heap::{HeapProfile, HeapReport, ProfiledBinary};
pub use indexed::{IndexVersion, VersionDoubt};
pub use merge::{Input, MergeOptions, Merger, Warning, WarningKind};
pub use name::Name;
pub use profile::{
    Flags, Format, Function, MAX_COUNT, Marker, Profile, Trace, Traces, ValueCount, ValueKind,
    ValueSites,
};
pub use show::ShowOptions;
pub use supplement::SupplementOptions;
