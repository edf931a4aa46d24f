use std::fs::File;
use std::io::{Seek, SeekFrom, Write};

use serde_json::Value;

use crate::support::{ARCHIVE, Sandbox, assert_has};

const DUMP: &str = "dump - --spec archive.bspec";

#[test]
fn a_path_picks_a_part() {
    let sandbox = Sandbox::new();
    let part = |flags: &str| sandbox.pipe(&format!("{DUMP} {flags}"), ARCHIVE);
    assert_eq!(part("--path entries[0].body").ok(), "text: \"hello\"\n");
    assert_eq!(
        part("--path entries[0].flags").ok(),
        "urgent: true\nlevel: 2\n"
    );
    assert_eq!(part("--path entries[0].flags.level").ok(), "2\n");
    assert_eq!(
        part("--path entries[1].body.data --json").ok(),
        "\"cafe00\"\n"
    );
    part("--path entries[2]").fails(1, "no element 2; its length is 2");
    part("--path entrys").fails(1, "`entries`");
    part("--path entries[").fails(2, "is not a path");
}

#[test]
fn wide_integers_are_exact() {
    let sandbox = Sandbox::new().with(
        "s.bspec",
        "endian big; struct A { a: u64, b: u128, c: i128 }",
    );
    let bytes = [[0xff; 24].as_slice(), &i128::MIN.to_be_bytes()].concat();
    for flags in ["", "--json"] {
        let text = sandbox
            .pipe(&format!("dump - --spec s.bspec {flags}"), &bytes)
            .ok();
        for number in [
            u64::MAX.to_string(),
            u128::MAX.to_string(),
            i128::MIN.to_string(),
        ] {
            assert_has(&text, &format!(": {number}"));
        }
    }
}

#[test]
fn a_damaged_file_shows_what_was_read_and_then_the_error() {
    let sandbox = Sandbox::new();
    let message = "standard input: truncated in `entries[1].body` at offset 24";
    let tree = sandbox.pipe(DUMP, &ARCHIVE[..25]).fails(1, message);
    assert_has(&tree, "text: \"hello\"");
    assert!(tree.ends_with("    size: 3\n"), "{tree}");

    let json = sandbox
        .pipe(&format!("{DUMP} --json"), &ARCHIVE[..25])
        .fails(1, message);
    let json: Value = serde_json::from_str(&json).unwrap();
    assert_eq!(json["entries"][1]["size"], 3);
    assert_eq!(json["$error"]["offset"], 24);
}

#[test]
fn numbers_share_rows_and_long_bytes_are_cut_short() {
    let spec = "struct A { none: [i8; 0], numbers: [i8; 30], rest: [u8; ..] }";
    let sandbox = Sandbox::new()
        .with("s.bspec", spec)
        .with("f", (0..70).collect::<Vec<u8>>());
    let tree = sandbox.run("dump f --spec s.bspec").ok();
    assert!(
        tree.starts_with("none: []\nnumbers:\n  [0..=20]: 0, 1, 2,"),
        "{tree}"
    );
    assert_has(&tree, "\n  [21..=29]: 21, 22,");
    assert!(tree.ends_with("... (40 bytes)\n"), "{tree}");
    for flag in ["--full", "--path rest"] {
        let whole = sandbox.run(&format!("dump f --spec s.bspec {flag}")).ok();
        assert_has(&whole, "00000020  3e 3f 40 41 42 43 44 45");
    }
}

#[test]
fn flags_choose_the_type_its_order_and_its_parameters() {
    let spec = "struct A { a: u8 } struct B(word: 1 | 2) { b: uint(word) }";
    let sandbox = Sandbox::new().with("s.bspec", spec).with("f", [1, 2]);
    let dump = |flags: &str| sandbox.run(&format!("dump f --spec s.bspec {flags}"));
    assert_eq!(dump("--type B --endian big -P word=2").ok(), "b: 258\n");
    assert_eq!(dump("--type B --endian little -P word=2").ok(), "b: 513\n");
    dump("--type B -P word=2").fails(2, "byte order");
    dump("--type B --endian big").fails(2, "needs the parameter `word`");
    dump("--type B --endian big -P word").fails(2, "NAME=VALUE");
    dump("--type C").fails(2, "no struct `C`");
}

#[test]
fn a_path_into_a_huge_file_reads_nothing_else() {
    // Only the record that is asked for is valid.
    let spec = "endian big; struct A { all: [B; ..] } struct B { magic: b\"GOOD\", n: u32 }";
    let sandbox = Sandbox::new().with("s.bspec", spec);
    let mut file = File::create(sandbox.path("huge")).unwrap();
    file.set_len(1 << 30).unwrap();
    file.seek(SeekFrom::Start(8 * 100_000_000)).unwrap();
    file.write_all(b"GOOD\0\0\0\x07").unwrap();
    assert_eq!(
        sandbox
            .run("dump huge --spec s.bspec --path all[100000000].n")
            .ok(),
        "7\n"
    );
}

#[test]
fn a_file_comes_back_as_it_was_unless_its_canonical_form_is_asked_for() {
    let spec = "struct A { a: u8, b: u8, x: u8 at a, rest: pool within 6, y: cstr at b in rest }";
    let file = b"\x04\x03??x???hi\0";
    let sandbox = Sandbox::new().with("s.bspec", spec).with("file", file);
    let json = sandbox.run("dump --json file --spec s.bspec").ok();
    let sandbox = sandbox.with("file.json", json);
    sandbox.run("encode file.json --spec s.bspec -o same").ok();
    assert_eq!(sandbox.read("same"), file);
    sandbox
        .run("encode file.json --spec s.bspec --canonical -o plain")
        .ok();
    assert_eq!(sandbox.read("plain"), b"\x02\0xhi\0\0\0\0");
}

#[test]
fn a_lenient_command_reports_what_is_broken_and_goes_on() {
    let spec =
        "struct A { size: u8, body: B within size, sum: u8 = sum8(body) } struct B { on: bool }";
    let sandbox = Sandbox::new()
        .with("s.bspec", spec)
        .with("good", [1, 1, 1])
        .with("bad", [1, 7, 0]);
    sandbox
        .run("dump bad --spec s.bspec")
        .fails(1, "in `body.on`");
    for command in ["dump bad", "dump --json bad", "explain bad", "diff bad bad"] {
        for place in [
            "warning: bad: invalid in `body.on`",
            "warning: bad: invalid in `sum`",
        ] {
            sandbox
                .run(&format!("{command} --spec s.bspec --lenient"))
                .fails(0, place);
        }
    }
    let differences = sandbox.run("diff good bad --spec s.bspec --lenient");
    assert_eq!(
        differences.stdout.lines().count(),
        2,
        "{}",
        differences.stdout
    );
}

#[test]
fn only_controls_and_direction_overrides_are_escaped() {
    let sandbox = Sandbox::new().with("s.bspec", "struct A { text: utf8 }");
    let readable = "น้ำ हिन्दी e\u{301} 👩\u{200d}🔬\u{3000}\u{a0}'";
    let run = sandbox.pipe(
        "dump - --spec s.bspec",
        format!("{readable}\"\\\0\n\x1b\u{202e}"),
    );
    assert_eq!(
        run.ok(),
        format!("text: \"{readable}{}\"\n", r#"\"\\\0\n\u{1b}\u{202e}"#)
    );
}
