//! The executor beside binrw and beside its own first release.
//!
//! `cargo xtask bench executor` builds this with both executors, as `current` and `released`.

use std::hint::black_box;
use std::io::{Cursor, sink};
use std::process::Command;
use std::{env, fs};

use binrw::{BinReaderExt, BinWriterExt, Endian, binrw};
use cpu_time::ProcessTime;

const WIDE: &str = "
    struct Records { items: [Record; ..] }
    struct Record {
        name_md5: u64, hash: u64, counter_ptr: u64, bitmap_ptr: u64, function_ptr: u64, values_ptr: u64,
        num_counters: u32, sites: [u16; 3], align 4, num_bitmap_bytes: u32,
    }";
const NARROW: &str = "
    struct Records { items: [Record; ..] }
    struct Record { id: u64, size: u32, kind: u16, flags: u16 }";
const WORDS: &str = "struct Words { items: [u16; ..] }";

/// Enough to outlast a spell in which another guest has the processor's other thread.
const ROUNDS: usize = 2000;
const WIDE_COUNT: usize = 4096;
const NARROW_COUNT: usize = 500_000;
const WORD_COUNT: usize = 70_000_000;

#[binrw]
struct Record {
    name_md5: u64,
    hash: u64,
    counter_ptr: u64,
    bitmap_ptr: u64,
    function_ptr: u64,
    values_ptr: u64,
    num_counters: u32,
    #[brw(pad_after = 2)]
    sites: [u16; 3],
    num_bitmap_bytes: u32,
}

macro_rules! format_of {
    ($executor:ident, $spec:expr, $is_big:expr) => {{
        let options = $executor::Options::new().endian($executor::ByteOrder::big_if($is_big));
        let spec = $executor::Spec::from_text("bench.bspec", $spec).unwrap();
        spec.format(&options).unwrap()
    }};
}

macro_rules! encode {
    (released, $json:expr, $format:expr) => {
        released::json::Document::parse($json).unwrap().encode($format).unwrap()
    };
    (current, $json:expr, $format:expr) => {
        current::json::Document::process($json, |document| document.encode($format)).unwrap().unwrap()
    };
}

/// What `bytespec dump --json` or `bytespec encode` does with a file.
macro_rules! command {
    ($executor:ident, $job:expr, $spec:expr, $path:expr) => {{
        let (format, input) = (format_of!($executor, $spec, false), fs::read($path).unwrap());
        if $job == "dump" {
            $executor::json::Dump::new(&format).write(&input, sink()).unwrap();
        } else {
            black_box(encode!($executor, &input, &format));
        }
    }};
}

fn random(size: usize) -> Vec<u8> {
    let (mut bytes, mut rng) = (vec![0; size], fastrand::Rng::with_seed(1));
    rng.fill(&mut bytes);
    bytes
}

/// The least CPU time of each job, in nanoseconds for a record, over interleaved rounds.
fn least<const N: usize>(jobs: [&dyn Fn(); N]) -> [f64; N] {
    let mut least = [f64::INFINITY; N];
    for _ in 0..ROUNDS {
        for (job, least) in jobs.iter().zip(&mut least) {
            // The first run leaves the heap and the caches as this job likes them.
            job();
            let start = ProcessTime::now();
            job();
            *least = least.min(start.elapsed().as_secs_f64() * 1e9 / WIDE_COUNT as f64);
        }
    }
    least
}

fn records(is_big: bool) {
    let mut bytes = random(64 * WIDE_COUNT);
    bytes.chunks_mut(64).for_each(|record| record[58..60].fill(0));
    let (new, old) = (format_of!(current, WIDE, is_big), format_of!(released, WIDE, is_big));
    let (order, name) = if is_big { (Endian::Big, "BE") } else { (Endian::Little, "LE") };
    let read = || {
        let (mut cursor, mut records) = (Cursor::new(black_box(&bytes)), Vec::with_capacity(WIDE_COUNT));
        records.extend((0..WIDE_COUNT).map(|_| cursor.read_type::<Record>(order).unwrap()));
        records
    };
    let (records, tape) = (read(), new.read_tape(&bytes).unwrap());
    let (value, old_value) = (new.read(&bytes).unwrap(), old.read(&bytes).unwrap());
    let write = || {
        let mut cursor = Cursor::new(Vec::with_capacity(bytes.len()));
        cursor.write_type(black_box(&records), order).unwrap();
        cursor.into_inner()
    };
    let written = [write(), tape.to_bytes().unwrap(), new.write(&value).unwrap(), old.write(&old_value).unwrap()];
    assert!(written.iter().all(|written| *written == bytes));
    let reading = least([
        &|| drop(black_box(read())),
        &|| drop(black_box(new.read_tape(&bytes))),
        &|| drop(black_box(new.read(&bytes))),
        &|| drop(black_box(old.read(&bytes))),
    ]);
    let writing = least([
        &|| drop(black_box(write())),
        &|| drop(black_box(tape.to_bytes())),
        &|| drop(black_box(new.write(&value))),
        &|| drop(black_box(old.write(&old_value))),
    ]);
    for (job, [peer, tape, value, old]) in [("read", reading), ("write", writing)] {
        let (tape, value, old) = (tape / peer, value / peer, old / peer);
        println!("| {job}, {name} | {peer:.1} | {tape:.2} | {value:.2} | {old:.2} |");
    }
}

/// The CPU time in milliseconds and the peak memory in bytes of one command, in a process of its own.
fn measure(arguments: [&str; 4]) -> [f64; 2] {
    let output = Command::new(env::current_exe().unwrap()).args(arguments).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let text = String::from_utf8(output.stdout).unwrap();
    let (time, memory) = text.trim().split_once(' ').unwrap();
    [time, memory].map(|number| number.parse().unwrap())
}

fn run_command(executor: &str, job: &str, spec: &str, path: &str) {
    match executor {
        "current" => command!(current, job, spec, path),
        _ => command!(released, job, spec, path),
    }
    let status = fs::read_to_string("/proc/self/status").unwrap();
    let peak = status.split("VmHWM:").nth(1).and_then(|rest| rest.split_whitespace().next());
    let (time, kib) = (ProcessTime::now().as_duration(), peak.unwrap().parse::<u64>().unwrap());
    println!("{} {}", time.as_secs_f64() * 1e3, kib * 1024);
}

/// Writes a file and its dump, which must give it back.
fn prepare(spec: &str, size: usize) {
    let (format, bytes, mut json) = (format_of!(current, spec, false), random(size), Vec::new());
    current::json::Dump::new(&format).write(&bytes, &mut json).unwrap();
    assert!(current::json::Document::parse(&json).unwrap().encode(&format).unwrap() == bytes);
    fs::write("input.bin", bytes).unwrap();
    fs::write("input.json", json).unwrap();
}

fn commands() {
    let size = 16 * NARROW_COUNT;
    prepare(NARROW, size);
    for (job, path) in [("dump", "input.bin"), ("encode", "input.json")] {
        let mut least = [[f64::INFINITY; 2]; 2];
        for _ in 0..10 {
            for (executor, least) in ["released", "current"].into_iter().zip(&mut least) {
                let [time, memory] = measure([executor, job, NARROW, path]);
                *least = [least[0].min(time), least[1].min(memory / size as f64)];
            }
        }
        let [[old, old_memory], [new, memory]] = least;
        println!("| `{job}` | {old:.0} | {new:.0} | {:.1} | {old_memory:.1} | {memory:.1} |", old / new);
    }
}

fn main() {
    let arguments: Vec<String> = env::args().skip(1).collect();
    if let [executor, job, spec, path] = &arguments[..] {
        return run_command(executor, job, spec, path);
    }
    // Once it has freed a large block, glibc keeps its heap, so no contender is timed on page faults.
    drop(black_box(vec![1_u8; 16 << 20]));
    println!("| Case | binrw, ns | `Tape` | `Value` | `Value` in 0.1.0 |\n|---|--:|--:|--:|--:|");
    records(false);
    records(true);
    println!("\n| Job | 0.1.0, ms | Now, ms | Times faster | 0.1.0, memory | Now, memory |\n|---|--:|--:|--:|--:|--:|");
    commands();
    prepare(WORDS, 2 * WORD_COUNT);
    let [time, memory] = measure(["current", "encode", WORDS, "input.json"]);
    println!("\n`encode` of {WORD_COUNT} `u16`: {time:.0} ms, {:.0} MB", memory / 1e6);
}
