//! How each struct is read and written, as a tree of a few general operations. **Unstable.**
//!
//! Every decision is made here: what can fail, which values are needed later, where a size is patched
//! and what a view keeps. The Rust generator prints the program and the executor runs it.
//!
//! A [`Body`] is a list of [`Step`]s over [`Local`]s. A step that moves a value has an [`Op`], and
//! whatever is computed is a [`Term`].

mod coded;
mod coding;
mod facts;
mod hints;
mod live;
mod lower;
mod op;
mod seen;
mod step;
mod term;
mod view;

pub use coded::look_inside_coded;
pub use coding::Coding;
pub use facts::{Home, Keep, Needs, Program};
pub use lower::{Origin, Slot, Usual};
pub use op::*;
pub use step::*;
pub use term::*;
pub use view::*;
