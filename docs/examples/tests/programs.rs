//! Runs each example.

use std::process::{Command, Output};

use bytespec::prelude::*;
use bytespec_formats::profraw;

fn run(program: &str, input: &[u8]) -> Output {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, input).unwrap();
    Command::new(program).arg(file.path()).output().unwrap()
}

#[test]
fn strip_wav_drops_tags_and_mends_the_size() {
    let tagged = b"RIFF\x22\0\0\0WAVEfmt \x02\0\0\0abLIST\x01\0\0\0t\0data\x01\0\0\0s\0";
    let output = run(env!("CARGO_BIN_EXE_strip-wav"), tagged);
    assert_eq!(
        output.stdout,
        b"RIFF\x18\0\0\0WAVEfmt \x02\0\0\0abdata\x01\0\0\0s\0"
    );
    assert_eq!(output.stderr, b"dropped `LIST`, 1 bytes\n");

    let output = run(env!("CARGO_BIN_EXE_strip-wav"), &tagged[..20]);
    assert_eq!((output.status.code(), output.stdout.len()), (Some(1), 0));
}

#[test]
fn list_packets_shows_addresses() {
    let capture = [
        &b"\xd4\xc3\xb2\xa1\x02\0\x04\0\0\0\0\0\0\0\0\0\xff\xff\0\0\x01\0\0\0"[..],
        b"\x09\0\0\0\x05\0\0\0\x22\0\0\0\x3c\0\0\0",
        &[0xff; 12],
        b"\x08\0\x45\0\0\x2e\0\0\x40\0\x40\x11\0\0\xc0\0\x02\x01\xc0\0\x02\x02",
    ];
    let output = run(env!("CARGO_BIN_EXE_list-packets"), &capture.concat());
    assert_eq!(
        String::from_utf8_lossy(&output.stdout),
        "9.000005    60 bytes  Udp 192.0.2.1 > 192.0.2.2\n"
    );
}

#[test]
fn count_counters_sorts_functions() {
    let mut profile = profraw::RawProfile::default();
    (profile.format, profile.endian) = (profraw::FormatWord(8), ByteOrder::Big);
    profile.counters = profraw::RawProfileCounters::Words(vec![0; 3]);
    for counters in [1, 2] {
        let mut record = profraw::DataRecord::default();
        (record.name_md5, record.num_counters) = (u64::from(counters) << 60, counters);
        profile.records.push(record);
    }
    let output = run(
        env!("CARGO_BIN_EXE_count-counters"),
        &profile.to_bytes().unwrap(),
    );
    let expected = "version 8, big-endian\n2000000000000000      2\n1000000000000000      1\n";
    assert_eq!(String::from_utf8_lossy(&output.stdout), expected);
}

#[test]
fn list_boxes_skips_what_is_in_them() {
    let boxes = b"\0\0\0\x09ftyp!\0\0\0\x01mdat\0\0\0\0\0\0\0\x11!\0\0\0\0free!!";
    let output = run(env!("CARGO_BIN_EXE_list-boxes"), boxes);
    assert_eq!(output.stdout, b"ftyp 0 9\nmdat 9 17\nfree 26 10\n");
    let output = run(env!("CARGO_BIN_EXE_list-boxes"), &boxes[..25]);
    assert_eq!(output.status.code(), Some(1));
}
