//! Decodes, encodes and scans 4,096 records of three layouts, in both byte orders.
//!
//! `cargo xtask bench code` runs this and prints the ratios.

mod binrw_peer;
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

use cpu_time::ThreadTime;
use criterion::{Bencher, Criterion, SamplingMode};

use workloads::Workload;

/// One implementation of one layout in one byte order.
struct Contender<T> {
    name: &'static str,
    decode: fn(&[u8]) -> Vec<T>,
    encode: fn(&mut Vec<T>) -> Vec<u8>,
    /// Sums two fields of each record, without keeping the records.
    scan: Option<fn(&[u8]) -> u64>,
    /// The same sum for one decoded record.
    sum: fn(&T) -> u64,
}

/// Times by the thread's CPU clock, which other programs disturb less than the wall clock.
fn time<T>(bencher: &mut Bencher<'_>, mut run: impl FnMut() -> T) {
    bencher.iter_custom(|iterations| {
        let start = ThreadTime::now();
        (0..iterations).for_each(|_| drop(black_box(run())));
        start.elapsed()
    });
}

impl<T> Contender<T> {
    /// Checks that it gives the right answers, and then times it.
    fn enter(&self, criterion: &mut Criterion, workload: &Workload) {
        let Workload {
            name: layout,
            order,
            bytes,
            sum,
        } = workload;
        let mut values = (self.decode)(bytes);
        assert_eq!(
            values.iter().map(self.sum).fold(0, u64::wrapping_add),
            *sum,
            "{} decodes {layout}",
            self.name
        );
        assert!(
            self.scan.is_none_or(|scan| scan(bytes) == *sum),
            "{} scans {layout}",
            self.name
        );
        assert!(
            (self.encode)(&mut values) == *bytes,
            "{} encodes {layout}",
            self.name
        );

        let mut group = criterion.benchmark_group(format!("{layout}-{order}"));
        group.sampling_mode(SamplingMode::Flat);
        let id = |operation: &str| format!("{operation}-{}", self.name);
        group.bench_function(id("decode"), |bencher| {
            time(bencher, || (self.decode)(black_box(bytes)))
        });
        group.bench_function(id("encode"), |bencher| {
            time(bencher, || (self.encode)(black_box(&mut values)))
        });
        if let Some(scan) = self.scan {
            group.bench_function(id("scan"), |bencher| {
                time(bencher, || scan(black_box(bytes)))
            });
        }
    }
}

macro_rules! compare {
    ($criterion:ident, $layout:ident: $($contender:path),*) => {
        let workload = workloads::$layout(false);
        $({ use $contender as contender; contender::<false>().enter(&mut $criterion, &workload); })*
        let workload = workloads::$layout(true);
        $({ use $contender as contender; contender::<true>().enter(&mut $criterion, &workload); })*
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
