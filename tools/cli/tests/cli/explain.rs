use crate::support::{ARCHIVE, Sandbox, assert_accounts_for, assert_has};

fn explain(spec: &str, bytes: &[u8], flags: &str) -> String {
    let sandbox = Sandbox::new().with("s.bspec", spec);
    let text = sandbox
        .pipe(&format!("explain - --spec s.bspec {flags}"), bytes)
        .stdout;
    assert_accounts_for(&text, bytes);
    text
}

#[test]
fn every_byte_is_accounted_for_whatever_the_damage() {
    let spec = include_str!("archive.bspec");
    for offset in 0..ARCHIVE.len() {
        let mut flipped = ARCHIVE.to_vec();
        flipped[offset] ^= 0x84;
        for damaged in [&ARCHIVE[..offset], &flipped] {
            assert_eq!(explain(spec, damaged, "--fold 1").matches("^ ").count(), 1);
        }
    }
}

#[test]
fn a_failure_is_pointed_at_inside_a_folded_array() {
    let mut bytes = [1; 1000];
    bytes[700] = 7;
    let text = explain(
        "struct A { all: [B; ..] } struct B { n: u8, on: bool, off: u8 }",
        &bytes,
        "",
    );
    assert_has(&text, "all[16..=232] (217 elements folded)");
    assert_has(
        &text,
        "all[233].on = 7\n          ^^ invalid in `all[233].on` at offset 700",
    );
    assert_has(&text, "(unread)");
}

#[test]
fn a_failure_is_pointed_at_past_the_end() {
    let text = explain("struct A { a: u8, b: u8 }", &[1], "");
    assert_has(
        &text,
        "(end of file)\n          ^^ truncated in `b` at offset 1",
    );
}

#[test]
fn long_arrays_fold_unless_all_is_asked_for() {
    let spec = "struct A { numbers: [i8; 100], rest: [u8; ..] }";
    let folded = explain(spec, &[3; 300], "");
    assert_has(&folded, "numbers[16..=99] (84 elements folded)");
    assert_has(&folded, "... 168 bytes");
    assert_eq!(explain(spec, &[3; 300], "--full").lines().count(), 100 + 25);
}

#[test]
fn pools_gaps_and_pinned_fields_are_shown_in_place() {
    let spec = "struct A {
            peek: u8 at 6 pinned,
            names: [Name(heap); 2],
            other: u8,
            heap: pool(shared, from file) within 4,
            offset: u8,
            rest: [u8; 2] at offset,
            align 12,
        }
        struct Name(heap: pool) { offset: u8, text: cstr at offset in heap }";
    let text = explain(spec, b"\x03\x03\x04a\0?!\x09#ok\x01", "");
    let labels: Vec<&str> = text.lines().skip(3).map(|line| &line[45..]).collect();
    let expected = [
        "names[0].text = \"a\"",
        "names[1].text = \"a\" (shares its bytes)",
        "heap (pool bytes that no field points to)",
        "peek = 33",
        "offset = 9",
        "(unread)",
        "rest (2 bytes)",
        "(padding, not zero)",
    ];
    assert_eq!(labels, expected);
}

#[test]
fn a_page_is_written_for_a_damaged_file_too() {
    let sandbox = Sandbox::new();
    let run = sandbox.pipe(
        "explain - --spec archive.bspec --html page.html",
        &ARCHIVE[..25],
    );
    assert_eq!(run.fails(1, "truncated"), "");
    let page = String::from_utf8(sandbox.read("page.html")).unwrap();
    assert_has(&page, "truncated in `entries[1].body`");
    assert_has(&page, "The first struct of a file is its default root.");
    assert!(!page.contains("://"));
}

#[test]
fn a_page_refuses_a_huge_file() {
    let sandbox = Sandbox::new();
    std::fs::File::create(sandbox.path("huge"))
        .unwrap()
        .set_len(65 << 20)
        .unwrap();
    sandbox
        .run("explain huge --spec archive.bspec --html page.html")
        .fails(1, "64 MiB at most");
    assert!(!sandbox.path("page.html").exists());
}
