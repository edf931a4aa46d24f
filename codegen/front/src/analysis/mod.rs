//! The passes that finish the IR: they check each struct's layout, and record what they prove.

mod anchors;
mod cases;
pub(crate) mod code;
pub(crate) mod file_checksums;
mod findings;
pub(crate) mod graph;
mod number;
mod open_ended;
mod packing;
mod record;
mod recursion;
mod sight;
mod stride;
mod trailer;
mod weight;

use self::graph::Graph;
use crate::diagnostic::Diagnostic;
use crate::ir::Spec;

/// Fills in the sizes and values of a lowered spec, and adds its mistakes to `errors`.
pub(crate) fn run(spec: &mut Spec, graph: &Graph, errors: &mut Vec<Diagnostic>) {
    recursion::mark_fields(spec, graph);
    recursion::check_depth(spec, graph, errors);
    recursion::check_pools(spec, graph, errors);
    anchors::check(spec, errors);
    anchors::mark(spec);
    file_checksums::check(spec, graph, errors);
    weight::weigh(spec, graph, errors);
    open_ended::mark(spec, graph);
    sight::mark(spec, graph);

    let findings = cases::follow(spec, graph, errors);
    record::sizes_and_values(spec, &findings);
    packing::settle(spec, graph, &findings, errors);
    record::inspected_fields(spec);
    if errors.is_empty() {
        weight::check_hollow(spec, graph, errors);
    }

    open_ended::check(spec, &findings, errors);
    trailer::locate(spec, &findings, errors);

    stride::find(spec, graph, &findings);
}
