//! The passes that finish the IR: they check each struct's layout, record what they prove, and plan
//! how to read and write it.

mod cases;
pub(crate) mod code;
mod congruence;
pub(crate) mod file_checksums;
pub(crate) mod graph;
mod number;
mod open_ended;
mod record;
mod recursion;
mod stride;
mod trailer;
mod weight;

use std::collections::HashSet;

use self::graph::Graph;
use crate::diagnostic::Diagnostic;
use crate::ir::Spec;
use crate::plan;

/// Fills in the rest of a lowered spec, and returns its mistakes in the order of their places.
pub(crate) fn run(spec: &mut Spec) -> Vec<Diagnostic> {
    let mut errors = Vec::new();
    let graph = Graph::new(spec);
    recursion::mark_fields(spec, &graph);
    recursion::check_depth(spec, &graph, &mut errors);
    recursion::check_pools(spec, &graph, &mut errors);
    file_checksums::check(spec, &graph, &mut errors);
    weight::weigh(spec, &graph, &mut errors);
    open_ended::mark(spec, &graph);

    let findings = cases::follow(spec, &graph, &mut errors);
    record::sizes_and_values(spec, &findings);
    record::inspected_fields(spec);
    if errors.is_empty() {
        weight::check_hollow(spec, &graph, &mut errors);
    }

    open_ended::check(spec, &findings, &mut errors);
    trailer::locate(spec, &findings, &mut errors);

    stride::find(spec, &graph, &findings);
    plan::build(spec, &graph, &mut errors);

    // A mistake in an inlined struct is found again wherever it is inlined.
    let place = |error: &Diagnostic| error.labels.first().map(|label| label.span);
    let mut seen = HashSet::new();
    errors.retain(|error| seen.insert((error.code, place(error))));
    errors.sort_by_key(place);
    errors
}
