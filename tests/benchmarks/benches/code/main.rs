//! Decodes, encodes and scans 4,096 records of three layouts, in both byte orders.
//!
//! `cargo xtask bench code` runs this and prints the ratios.

mod binrw_peer;
mod contender;
mod deku_peer;
mod derived;
mod executor;
mod generated;
mod hand;
mod packed;
mod workloads;
mod zerocopy_peer;

use std::hint::black_box;
use std::time::Duration;

use criterion::Criterion;

macro_rules! compare {
    ($criterion:ident, $layout:ident: $($contender:path),*) => {
        let workload = workloads::$layout(false);
        $({ use $contender as make; make::<false>().enter(&mut $criterion, &workload); })*
        let workload = workloads::$layout(true);
        $({ use $contender as make; make::<true>().enter(&mut $criterion, &workload); })*
    };
}

/// Once it has freed a large block, glibc keeps its heap, so no contender is timed on page faults.
fn warm_the_heap() {
    drop(black_box(vec![1_u8; 16 << 20]));
}

fn main() {
    warm_the_heap();
    let mut criterion = Criterion::default()
        .warm_up_time(Duration::from_millis(10))
        .measurement_time(Duration::from_millis(60))
        .sample_size(30)
        .nresamples(1001)
        .configure_from_args();
    compare!(criterion, records: hand::records, generated::records, derived::records, executor::records,
        generated::records_at_run_time,
        zerocopy_peer::records, binrw_peer::records, deku_peer::records);
    compare!(criterion, frames: hand::frames, generated::frames, derived::frames,
        zerocopy_peer::frames, binrw_peer::frames, deku_peer::frames);
    compare!(criterion, ids: hand::ids, generated::ids, derived::ids, binrw_peer::ids, deku_peer::ids);
    packed::compare(&mut criterion);
}
