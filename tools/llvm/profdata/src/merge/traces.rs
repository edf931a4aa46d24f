//! Keeping a bounded, even sample of temporal traces.

use super::options::MergeOptions;
use crate::profile::Traces;

/// Adds to a reservoir. The draws depend only on a trace's place in the stream, so a merge can be repeated.
pub(super) fn add(reservoir: &mut Traces, mut input: Traces, options: &MergeOptions) {
    for trace in &mut input.sample {
        trace.functions.truncate(options.max_trace_length);
    }
    input.sample.retain(|trace| !trace.functions.is_empty());
    if input.sample.is_empty() {
        return;
    }
    let kept = input.sample.len() as u64;
    let (before, added) = (reservoir.seen, input.seen.max(kept));
    reservoir.seen = before.saturating_add(added);

    for (index, trace) in (0..).zip(input.sample) {
        if reservoir.sample.len() < options.max_traces {
            reservoir.sample.push(trace);
            continue;
        }
        // An input that is itself a sample gives each of its traces the chances of all that it stands for.
        let place = before.saturating_add((index + 1) * (added / kept));
        let draw = fastrand::Rng::with_seed(place).u64(..place) / (added / kept);
        if let Some(old) = usize::try_from(draw)
            .ok()
            .and_then(|draw| reservoir.sample.get_mut(draw))
        {
            *old = trace;
        }
    }
}
