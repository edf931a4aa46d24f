//! The calling thread's restartable-sequences (rseq) area, which glibc registers with Linux.
//!
//! The kernel writes to the area whenever the thread is rescheduled, and kills the process if it
//! cannot. A program that unmaps its own address space must therefore unregister first.
//!
//! ```
//! use bytespec_rseq::Registration;
//!
//! match Registration::current() {
//!     Ok(mut registration) => {
//!         println!("on CPU {}", registration.read().cpu_id);
//!         let unregistered = registration.unregister()?;
//!         // The kernel leaves the area alone here.
//!         unregistered.restore()?;
//!     }
//!     Err(reason) => println!("nothing is registered: {reason}"),
//! }
//! # Ok::<(), std::io::Error>(())
//! ```

#![deny(unsafe_code)]

mod absence;
mod registration;
mod size;
mod snapshot;

#[cfg(all(
    target_os = "linux",
    target_pointer_width = "64",
    any(target_arch = "x86_64", target_arch = "aarch64")
))]
#[allow(unsafe_code)]
#[path = "system/linux.rs"]
mod system;

#[cfg(not(all(
    target_os = "linux",
    target_pointer_width = "64",
    any(target_arch = "x86_64", target_arch = "aarch64")
)))]
#[path = "system/other.rs"]
mod system;

pub use absence::NotRegistered;
pub use registration::{Registration, Unregistered};
pub use size::registered_size;
pub use snapshot::Snapshot;
