//! Orders the steps that read and write each struct.

pub(crate) mod marks;
mod obstacles;
mod placement;
mod read;
mod runs;
mod tasks;
mod write;

use self::placement::Placements;
use crate::analysis::graph::Graph;
use crate::diagnostic::Diagnostic;
use crate::ir::{Spec, StructId};

/// Fills in both plans of every struct, and rejects what no order of steps can do.
pub(crate) fn build(spec: &mut Spec, graph: &Graph, errors: &mut Vec<Diagnostic>) {
    let placements = Placements::new(spec, graph);
    for id in (0..spec.structs.len()).map(StructId) {
        placements.check_pool_entries(&spec[id], errors);

        spec[id].read = read::plan(spec, &spec[id]);
        spec[id].write = write::plan(spec, &spec[id], &placements, errors);
    }
}
