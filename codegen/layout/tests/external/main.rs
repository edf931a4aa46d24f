//! Checks against C compilers.
