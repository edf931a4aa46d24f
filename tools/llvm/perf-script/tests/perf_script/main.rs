//! Small traces, through the library and the command.

mod command;
mod contexts;
mod counters;
mod damage;
mod profile;
mod samples;

use bytespec_perf_script::{Binary, Options, Reader, Report};

const WALK: &[u8] = include_bytes!("../data/walk");
const WALK_PROBES: &[u8] = include_bytes!("../data/walk-probes");

/// Puts `walk`'s addresses 0x50_0000 higher.
const MAPPING: &str =
    "PERF_RECORD_MMAP2 7/7: [0x501000(0x1000) @ 0 08:01 1234 0]: r-xp /opt/my app/walk\n";

/// In `leaf`'s loop, called from `down`.
const SAMPLE: &str = "\t          5017c6\n\t          501834\n \
    0x5017ca/0x5017c0/P/-/-/0  0x50182f/0x5017b0/P/-/-/0 \n";

/// The same, after `down` has called itself twice.
const RECURSIVE_SAMPLE: &str = "\t5017c6\n\t501834\n\t501801\n\t501801\n \
    0x5017ca/0x5017c0 0x50182f/0x5017b0 0x50181b/0x50182a 0x5017f8/0x50180e 0x5017fc/0x5017f0\n";

const SAMPLE_JSON: &str = r#"{"count":1,"stack":["0x5017c6","0x501834"],"branches":[["0x5017ca","0x5017c0"],["0x50182f","0x5017b0"]]}"#;

fn walk() -> Binary {
    Binary::from_bytes("walk", WALK).unwrap()
}

fn walk_with_probes() -> Binary {
    Binary::from_bytes("walk", WALK_PROBES).unwrap()
}

fn dropping_external_tops() -> Options {
    let mut options = Options::default();
    options.drop_external_top = true;
    options
}

/// The kept samples as JSON, and the report.
fn read_with(trace: &str, binary: Option<&Binary>, options: Options) -> (Vec<String>, Report) {
    let mut reader = Reader::with_options(trace.as_bytes(), binary, options);
    let mut json = Vec::new();
    while let Some(sample) = reader.next_sample().unwrap() {
        sample.write_json(&mut json).unwrap();
    }
    let lines = str::from_utf8(&json).unwrap().lines().map(Into::into);
    (lines.collect(), reader.report().clone())
}

fn read(trace: &str) -> (Vec<String>, Report) {
    read_with(trace, None, Options::default())
}
