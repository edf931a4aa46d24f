//! One type of a spec.

use bytespec::{ByteOrder, Limits};
use bytespec_front::ir;

use crate::spec::Spec;

/// One struct of a spec, with its byte order, parameters and limits. [`Spec::format`] makes one.
#[derive(Clone, Debug)]
pub struct Format {
    pub(crate) spec: Spec,
    pub(crate) id: ir::StructId,
    pub(crate) order: Option<ByteOrder>,
    pub(crate) args: Vec<i128>,
    pub(crate) limits: Limits,
    pub(crate) is_lenient: bool,
    pub(crate) is_salvaging: bool,
}

impl Format {
    /// The spec that it is from.
    pub fn spec(&self) -> &Spec {
        &self.spec
    }

    /// The same format for a look at as much of a damaged file as there is. A pinned field that fails is a
    /// [flaw](crate::Visitor::flaw), a region that is cut short is read as far as it goes, and the visitor
    /// hears of each part that [fails](crate::Visitor::failed).
    #[must_use]
    pub fn salvaging(mut self) -> Self {
        self.is_salvaging = true;
        self
    }

    /// The struct's declaration.
    pub fn declaration(&self) -> &ir::Struct {
        &self.spec.ir()[self.id]
    }
}
