//! Runs the examples of the README and the manual, as doctests.

#[cfg(doctest)]
#[doc = include_str!("../../../README.md")]
mod readme {}

#[cfg(doctest)]
#[doc = include_str!("../../../docs/rust.md")]
mod rust {}

#[cfg(doctest)]
#[doc = include_str!("../../../docs/memprof.md")]
mod memprof {}

#[cfg(doctest)]
#[doc = include_str!("../../../docs/sampleprof.md")]
mod sampleprof {}

#[cfg(doctest)]
#[doc = include_str!("../../../docs/executor.md")]
mod executor {}

#[cfg(doctest)]
#[doc = include_str!("../../../docs/tutorial.md")]
mod tutorial {}

#[cfg(doctest)]
#[doc = include_str!("../../../docs/formats.md")]
mod formats {}

#[cfg(doctest)]
#[doc = include_str!("../../../docs/derive.md")]
mod derive {}

#[cfg(doctest)]
#[doc = include_str!("../../../docs/language/extern.md")]
mod externs {}
