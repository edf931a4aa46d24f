//! The Rust code behind a spec's `extern` items.
//!
//! | In the spec | Implement |
//! |---|---|
//! | `extern type Name;` | [`Type`] |
//! | `extern number name: u64;` | [`Number`] |
//! | `extern codec name;` | [`Codec`] |
//! | `extern checksum name: u32;` | [`Checksum`](crate::checksum::Checksum), with an output that is a [`Sum`] |
//!
//! Generated code calls these types by their paths. The executor is given them as [`Externs`].
//!
//! Whatever is written is read again at once, and a value that does not come back is refused. A reader that needs more
//! bytes than it is given returns [`truncated`].

pub(crate) mod calls;
mod externs;
mod traits;

pub use self::externs::Externs;
pub use self::traits::{Codec, Number, Type, truncated};
pub use crate::checksum::digest::Sum;
pub use crate::via::codec::Plain;
