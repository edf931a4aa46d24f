use crate::support::{ARCHIVE, Sandbox};

/// The lines for two files that must differ.
fn diff(spec: &str, old: &[u8], new: &[u8]) -> String {
    let sandbox = Sandbox::new().with("s.bspec", spec).with("old", old);
    let run = sandbox.pipe("diff old - --spec s.bspec", new);
    assert_eq!((run.status, run.stderr.as_str()), (Some(1), ""));
    run.stdout
}

#[test]
fn equal_files_print_nothing() {
    assert_eq!(
        Sandbox::new()
            .pipe("diff a.arch - --spec archive.bspec", ARCHIVE)
            .ok(),
        ""
    );
}

#[test]
fn parts_that_one_file_lacks_are_absent() {
    let spec = "struct A { v: u8, a: u8 if v == 1, b: u8 if v == 2, c: u8, all: [B; ..] } struct B { n: u8 }";
    assert_eq!(
        diff(spec, &[2, 5, 6, 7], &[1, 4, 6, 8, 9]),
        "v: 2 -> 1\na: (absent) -> 4\nb: 5 -> (absent)\nall[0].n: 7 -> 8\nall[1]: (absent) -> B {...}\n"
    );
}

#[test]
fn another_arm_replaces_the_old_one() {
    let spec = "struct A { k: bool, m: match k { true => yes: [i8; 1], false => no }, z: u8 }";
    assert_eq!(
        diff(spec, &[1, 3, 4], &[0, 5]),
        "k: true -> false\nm.yes: [...] -> (absent)\nm.no: (absent) -> ()\nz: 4 -> 5\n"
    );
}

#[test]
fn bits_differ_by_run_floats_by_bits_and_long_bytes_from_an_index() {
    let bits = "bits F: u8 { a: 1, b: 3, _: 4 } struct A { f: F }";
    assert_eq!(diff(bits, &[0x03], &[0x15]), "f.b: 1 -> 2\nf._: 0 -> 16\n");
    let floats = "endian big; struct A { nan: f32, zero: f32 }";
    assert_eq!(
        diff(floats, b"\x7f\xc0\0\0\0\0\0\0", b"\x7f\xc0\0\0\x80\0\0\0"),
        "zero: 0.0 -> -0.0\n"
    );
    let new = [[0; 98].as_slice(), &[1, 0]].concat();
    assert_eq!(
        diff("struct A { a: [u8; ..] }", &[0; 100], &new),
        "a[98..]: 00 00 -> 01 00\n"
    );
}

#[test]
fn a_selected_byte_order_is_a_difference() {
    let spec = "struct A { magic: u16 = 0x4142 selects endian, n: u16 }";
    assert_eq!(
        diff(spec, b"AB\0\x01", b"BA\x01\0"),
        "$endian: big -> little\n"
    );
}

#[test]
fn padding_alone_is_noted() {
    let sandbox = Sandbox::new()
        .with("s.bspec", "struct A { a: u8, align 2 }")
        .with("old", [1, 0]);
    sandbox
        .pipe("diff old - --spec s.bspec", [1, 9])
        .fails(0, "from offset 1");
}

#[test]
fn damage_ends_the_comparison() {
    let mut damaged = ARCHIVE[..25].to_vec();
    damaged[12] = b'j';
    let run = Sandbox::new().pipe("diff a.arch - --spec archive.bspec", damaged);
    let lines = run.fails(1, "standard input: truncated in `entries[1].body`");
    assert_eq!(lines, "entries[0].body.text: \"hello\" -> \"jello\"\n");
}

#[test]
fn two_formats_cannot_be_compared() {
    let sandbox = Sandbox::new()
        .with("a", b"\x7fELF")
        .with("b", b"\x81rforpl\xff");
    sandbox
        .run("diff a b")
        .fails(1, "a is elf, and b is profraw");
    sandbox
        .run("diff - -")
        .fails(2, "only one input can be `-`");
}
