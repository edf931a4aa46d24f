//! Branch samples from the text that `perf script` prints, and llvm-profgen's counters and profiles for them.
//!
//! A [`Reader`] streams a trace. It parses each [`Sample`] whole, and then keeps or drops it whole.
//!
//! ```
//! use bytespec_perf_script::Reader;
//!
//! let trace = "\t 40067e\n\t 400700\n 0x4006c8/0x40067e/P/-/-/0\n";
//! let mut reader = Reader::new(trace.as_bytes());
//! let sample = reader.next_sample()?.unwrap();
//! assert_eq!(sample.stack, [0x40067e, 0x400700]);
//! assert_eq!(sample.branches[0].from, 0x4006c8);
//! # Ok::<(), bytespec_perf_script::TraceError>(())
//! ```
//!
//! [`Counters::collect`] adds up a whole trace for one [`Binary`], and [`sample_profile`] makes of that
//! what a compiler reads. [`Contexts::collect`] keeps the counters of each chain of calls apart.

#![forbid(unsafe_code)]

mod binary;
mod context;
mod counters;
mod error;
mod profile;
mod reader;
mod report;
mod sample;
mod source;
mod space;
mod trace;

pub use binary::{Binary, BinaryError};
pub use context::Contexts;
pub use counters::Counters;
pub use error::ProfileError;
pub use profile::sample_profile;
pub use reader::{Options, Reader};
pub use report::{DropReason, Report, Tally};
pub use sample::{Branch, Sample};
pub use trace::TraceError;
