//! Formats that are imported and then run on bytes. Each expected value follows from Kaitai's rules.

mod fields;
mod instances;
mod limits;
mod output;
mod refusals;
mod support;
