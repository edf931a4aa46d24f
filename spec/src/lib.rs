//! Readers and writers for common binary formats. Each module is behind the feature of its name, and
//! is generated from the `.bspec` file of that name.

#![no_std]
#![forbid(unsafe_code)]

#[cfg(feature = "compiled")]
extern crate alloc;

mod bundled;

pub use bundled::{BUNDLED, Bundled};

#[cfg(feature = "dtb")]
pub mod dtb;
#[cfg(feature = "elf")]
pub mod elf;
#[cfg(feature = "gzip")]
pub mod gzip;
#[cfg(feature = "mo")]
pub mod mo;
#[cfg(feature = "png")]
pub mod png;
#[cfg(feature = "ttf")]
pub mod ttf;
#[cfg(feature = "tzif")]
pub mod tzif;
#[cfg(feature = "zip")]
pub mod zip;

/// LLVM's heap profiles.
#[cfg(feature = "memprof")]
pub mod memprof {
    bytespec::include_spec!("memprof.bspec");
}

/// LLVM's indexed profiles.
#[cfg(feature = "profdata")]
pub mod profdata {
    bytespec::include_spec!("profdata.bspec", use "memprof.bspec" = crate::memprof, use "profraw.bspec" = crate::profraw);
}

/// LLVM's raw instrumentation profiles.
#[cfg(feature = "profraw")]
pub mod profraw {
    bytespec::include_spec!("profraw.bspec");
}

/// LLVM's pseudo probes.
#[cfg(feature = "pseudo_probe")]
pub mod pseudo_probe {
    bytespec::include_spec!("pseudo_probe.bspec");
}

/// The memory that Linux shares with a thread for restartable sequences.
#[cfg(feature = "rseq")]
pub mod rseq {
    bytespec::include_spec!("rseq.bspec");
}

/// LLVM's sample profiles.
#[cfg(feature = "sampleprof")]
pub mod sampleprof {
    bytespec::include_spec!("sampleprof.bspec");
}
