//! The derived fields that a reader saw, which no owned value has.

use core::cell::RefCell;
use std::vec::Vec;

use super::tree::{Describe, Tree};

/// Derived fields in the order of their bytes' structs, each with a name such as `Entry.size`.
pub(super) type Seen = Vec<(&'static str, Tree)>;

std::thread_local! {
    static SEEN: RefCell<Option<Seen>> = const { RefCell::new(None) };
}

/// A view that is being described calls this for each derived field that must be written back equal.
#[doc(hidden)]
pub fn saw_derived(name: &'static str, value: &dyn Describe) {
    let tree = value.describe();
    SEEN.with_borrow_mut(|seen| seen.as_mut().map(|seen| seen.push((name, tree))));
}

/// Runs `describe`, and also returns the derived fields of the views that it describes.
pub(super) fn watching<T>(describe: impl FnOnce() -> T) -> (T, Seen) {
    SEEN.set(Some(Vec::new()));
    (describe(), SEEN.take().unwrap_or_default())
}
