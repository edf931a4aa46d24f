//! What a view keeps of a struct, and how it gives each field.

use super::op::Op;
use super::step::{Body, Check};
use super::term::Local;
use crate::ir::{MemberId, VarId};

/// The view of one struct.
#[derive(Clone, Debug)]
pub struct View {
    /// Makes it, checking as much as the reader asks for.
    pub parse: Body,
    /// Makes it without looking at a byte, if the struct has a stride and that takes fewer steps.
    pub locate: Option<Body>,
    /// The locals that it keeps, apart from parameters.
    pub kept: Vec<Local>,
    /// One for each named field.
    pub accessors: Vec<Accessor>,
    /// How to find the elements of each parameter that is an array, in the chosen order.
    pub borrowed: Vec<(VarId, Op)>,
}

/// How a view gives one field.
#[derive(Clone, Debug)]
pub struct Accessor {
    /// The field.
    pub member: MemberId,
    /// Its variable.
    pub var: VarId,
    /// What its value looks like.
    pub op: Op,
    /// Where that comes from.
    pub access: Access,
    /// Whether that can fail.
    pub can_fail: bool,
    /// Nothing but its own bytes changes with the field, so it can be edited in place.
    pub is_editable: bool,
    /// What a new value must pass, if it can be edited.
    pub check: Option<Check>,
}

/// Where an [`Accessor`] gets its value.
#[derive(Clone, Debug)]
pub enum Access {
    /// The view keeps it.
    Kept,
    /// From so many bytes at this offset in the run that starts with a member.
    InRun(MemberId, usize, usize),
    /// From all of the field's [`Local::Bytes`], which are absent if it is.
    Decoded,
    /// From this body, on the field's [`Local::Bytes`], which are absent if it is.
    Again(Body),
    /// From this body, which follows an offset.
    Followed(Body),
}
