//! Values to steer a random file towards.

use bytespec_front::ir::{StructId, ValueSet, VarId};

use crate::logic::Run;

/// A field or a parameter of an old struct, or a run of one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Subject {
    pub(crate) id: StructId,
    pub(crate) var: VarId,
    pub(crate) run: Option<Run>,
}

/// Values that lead towards a change.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Wish {
    pub(crate) subject: Subject,
    pub(crate) values: ValueSet,
}
