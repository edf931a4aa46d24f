//! What a program lacks for a function.

/// What a program's file lacks of a function.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Gap {
    /// The address of its code, as when every call was inlined.
    Code,
    /// The place of its counters, as when the linker dropped them.
    Counters,
}
