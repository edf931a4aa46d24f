//! Where an instruction comes from, by the debug information or by pseudo probes.

mod copies;
mod discriminator;
mod lines;
mod probes;

pub(crate) use copies::{Copies, CopyId, Spot};
pub(crate) use discriminator::Discriminators;
pub(crate) use lines::Lines;
pub(crate) use probes::Probes;
