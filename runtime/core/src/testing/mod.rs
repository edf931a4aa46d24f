//! Random valid values, and the checks that generated tests run on them.
