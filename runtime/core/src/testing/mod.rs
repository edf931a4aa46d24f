//! Random valid values, and the checks that generated tests run on them.
//!
//! The macro option `random` gives a spec's types the traits here, and `tests` adds tests that use them.

#[doc(hidden)]
pub mod derived;
mod laws;
mod random;
mod rng;
mod seen;
mod tree;

pub use laws::{Laws, Sample};
pub use random::{Random, Viewed};
pub use rng::Rng;
pub use seen::saw_derived;
pub use tree::{Describe, Tree};
