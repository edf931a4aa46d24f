//! Headers under gcc and clang, as C and as C++.

use std::fs;
use std::path::Path;
use std::process::Command;

use bytespec::prelude::*;
use bytespec_formats::{BUNDLED, memprof, profraw};
use bytespec_layout::Selection;

use crate::bundled;

mod awkward {
    bytespec::include_spec!("tests/external/awkward.bspec");
}

const COMPILERS: [[&str; 3]; 4] = [
    ["gcc", "-xc", "-std=c11"],
    ["g++", "-xc++", "-std=c++17"],
    ["clang-22", "-xc", "-std=c11"],
    ["clang-22", "-xc++", "-std=c++17"],
];
const WARNINGS: [&str; 8] = [
    "-Wall",
    "-Wextra",
    "-pedantic",
    "-Wconversion",
    "-Wshadow",
    "-Wcast-align",
    "-Wcast-qual",
    "-Werror",
];

#[track_caller]
fn run(folder: &Path, words: &[&str]) -> Vec<u8> {
    let output = Command::new(words[0])
        .args(&words[1..])
        .current_dir(folder)
        .output()
        .unwrap();
    let messages = String::from_utf8_lossy(&output.stderr);
    assert!(
        output.status.success() && messages.is_empty(),
        "{words:?}: {}\n{messages}",
        output.status
    );
    output.stdout
}

#[test]
fn the_headers_of_all_bundled_specs_compile_together_and_agree_with_the_kernel() {
    let folder = tempfile::tempdir().unwrap();
    let mut source = include_str!("kernel.c").to_owned();
    for name in BUNDLED.iter().map(|spec| spec.name) {
        let header = Selection::all(&bundled(name)).c_header();
        fs::write(folder.path().join(format!("{name}.h")), header.text).unwrap();
        source += &format!("#include \"{name}.h\"\n");
    }
    fs::write(folder.path().join("all.c"), source).unwrap();
    for compiler in COMPILERS {
        run(
            folder.path(),
            &[&compiler[..], &WARNINGS, &["-fsyntax-only", "all.c"]].concat(),
        );
    }
}

#[test]
fn rust_reads_what_c_writes() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, text: &str| fs::write(folder.path().join(name), text).unwrap();
    let awkward = bytespec_front::compile("awkward.bspec", include_str!("awkward.bspec")).unwrap();
    let (profraw, memprof) = (bundled("profraw"), bundled("memprof"));
    let record = Selection::new(
        &profraw,
        Some("DataRecord"),
        &[("version", "10"), ("word", "4")],
    );
    write("profraw.h", &record.unwrap().c_header().text);
    write("memprof.h", &Selection::all(&memprof).c_header().text);
    write("awkward.h", &Selection::all(&awkward).c_header().text);
    write("writer.c", include_str!("writer.c"));
    let program = folder.path().join("writer");
    for compiler in COMPILERS {
        run(
            folder.path(),
            &[
                &compiler[..],
                &WARNINGS,
                &["-O2", "writer.c", "-o", "writer"],
            ]
            .concat(),
        );
        check(&run(folder.path(), &[program.to_str().unwrap()]));
    }
}

fn check(bytes: &[u8]) {
    let (records, rest) = bytes.split_at(2 * 48);
    for (bytes, order) in records.chunks(48).zip([ByteOrder::Little, ByteOrder::Big]) {
        let options = bytespec::Options::new()
            .endian(order)
            .params(profraw::DataRecordParams::new(10, 4));
        let r = profraw::DataRecord::from_bytes_with(bytes, options).unwrap();
        assert_eq!(
            (r.name_md5, r.hash, r.counter_ptr, r.bitmap_ptr),
            (0x0102_0304_0506_0708, 2, 3, 4)
        );
        assert_eq!(
            (
                r.function_ptr,
                r.values_ptr,
                r.num_counters,
                r.num_bitmap_bytes
            ),
            (5, 6, 7, 11)
        );
        assert_eq!((r.call_sites, r.size_sites, r.vtable_sites), (8, 9, 10));
        // So the padding is zero, whatever the C struct held.
        assert_eq!(r.to_bytes_with(options).unwrap(), bytes);
    }

    let (frame, mixed) = rest.split_at(17);
    let f = memprof::Frame::from_bytes(frame).unwrap();
    assert_eq!(
        (f.function, f.line_offset, f.column, f.is_inline),
        (0x1122_3344_5566_7788, 12, 13, true)
    );

    let m = awkward::Mixed::from_bytes(mixed).unwrap();
    assert_eq!((m.class, m.int, m.NULL, m.uint8_t), (1, -2, 1.5, -2.5));
    assert_eq!((m.linux, m.far), (awkward::Level::Low, awkward::Far::Least));
    assert_eq!(
        (m.flags.ready(), m.flags.delta(), &*m.name, &*m.title),
        (true, 3, "n", "t")
    );
    assert_eq!(
        (m.grid, m.pairs[1].b, m.on),
        ([[0, 0], [0x0304, 0]], -3, [false, true])
    );
    assert_eq!(&mixed[38..41], b"\0\0c");
    assert_eq!(m.to_bytes().unwrap(), mixed);
}
