//! Walks files with the views of the bundled formats, and with the crate that people would use instead.
//!
//! Each pair of walks makes the same checks, and must come to the same sum.

mod archive;
mod capture;
mod module;
mod shell;
mod symbols;

use std::hint::black_box;
use std::time::Duration;

use cpu_time::ThreadTime;

const ROUNDS: usize = 200;

type Walk = fn(&[u8]) -> u64;

fn compare(job: &str, peer: &str, bytes: &[u8], walks: [Walk; 2]) {
    let [ours, theirs] = walks.map(|walk| walk(bytes));
    assert!(ours == theirs && ours > 0, "{job}: {ours} and {theirs}");
    let mut least = [Duration::MAX; 2];
    for _ in 0..ROUNDS {
        for (least, walk) in least.iter_mut().zip(walks) {
            let start = ThreadTime::now();
            black_box(walk(black_box(bytes)));
            *least = start.elapsed().min(*least);
        }
    }
    let [ours, theirs] = least.map(|time| time.as_secs_f64() * 1e6);
    println!(
        "| {job} | `{peer}` | {theirs:.0} | {ours:.0} | {:.2} |",
        ours / theirs
    );
}

fn main() {
    println!("| Job | Peer | Peer, µs | Ours, µs | Ratio |\n|---|---|--:|--:|--:|");
    let walks = [capture::ours as Walk, capture::theirs];
    compare(
        "Ports and payloads of TCP and UDP",
        "etherparse",
        &capture::made(),
        walks,
    );
    compare(
        "The same of DNS traffic",
        "etherparse",
        &capture::recorded(),
        walks,
    );
    compare(
        "Names and sizes in a tar archive",
        "tar",
        &archive::file(),
        [archive::ours, archive::theirs],
    );
    compare(
        "Sections and bodies of a wasm module",
        "wasmparser",
        &module::file(),
        [module::ours, module::theirs],
    );
    compare(
        "Names and values of ELF symbols",
        "object",
        &symbols::file(),
        [symbols::ours, symbols::theirs],
    );
}
