//! What the walks through all structs share.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use super::ragged::Raggedness;
use super::term::Terms;
use crate::analysis::findings::Findings;
use crate::analysis::graph::Graph;
use crate::analysis::number::Number;
use crate::diagnostic::Diagnostic;
use crate::ir::Spec;
use crate::source::Span;

pub(super) struct Checker<'a> {
    pub(super) spec: &'a Spec,
    pub(super) graph: &'a Graph,
    /// The values of each closed enum.
    pub(super) enums: Vec<Option<Number>>,
    pub(super) terms: Vec<Option<Rc<Terms<'a>>>>,
    pub(super) findings: Vec<Findings>,
    /// Each struct's size for some arguments.
    pub(super) instances: Vec<HashMap<Vec<Number>, Option<Number>>>,
    /// By their patterns' places, so that an arm of an inlined struct counts once.
    pub(super) reached_arms: HashSet<Span>,
    pub(super) unreached_arms: Vec<(Span, Diagnostic)>,
    pub(super) raggedness: Raggedness,
    pub(super) errors: Vec<Diagnostic>,
}
