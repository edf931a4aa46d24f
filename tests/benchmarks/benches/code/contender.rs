//! Checking and timing one implementation.

use std::hint::black_box;

use cpu_time::ThreadTime;
use criterion::{Bencher, Criterion, SamplingMode};

use crate::workloads::Workload;

/// One implementation of one layout in one byte order.
pub(crate) struct Contender<T> {
    pub(crate) name: &'static str,
    pub(crate) decode: fn(&[u8]) -> Vec<T>,
    pub(crate) encode: fn(&mut Vec<T>) -> Vec<u8>,
    /// Sums two fields of each record, without keeping the records.
    pub(crate) scan: Option<fn(&[u8]) -> u64>,
    /// The same sum for one decoded record.
    pub(crate) sum: fn(&T) -> u64,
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
    pub(crate) fn enter(&self, criterion: &mut Criterion, workload: &Workload) {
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
