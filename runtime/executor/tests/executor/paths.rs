//! Inspecting one part.

use bytespec_executor::{Error, Format, Limits, Options, Outcome, Path};

use crate::inspection::Log;
use crate::{ARCHIVE, archive_bytes, format, spec};

fn visit(format: &Format, bytes: &[u8], path: &str) -> Result<Vec<String>, Error> {
    let mut log = Log::default();
    Ok(
        match format.inspect_path(bytes, &path.parse().unwrap(), &mut log)? {
            Outcome::Missing(reason) => vec![reason],
            _ => log.lines,
        },
    )
}

#[test]
fn a_path_leads_to_one_part_or_says_why_not() {
    let cases = [
        ("count", "count derived 6..8 3"),
        ("entries[0].body", "body {|text 12..14 hi|} 12..14"),
        (".entries[0].flags.level", "level 9..10 2"),
        ("entries[1].body.mark", "mark 20..20 Unit"),
        ("entries[2].body.data[0]", "[0] 24..25 171"),
        (
            "entires",
            "`Archive` has no field `entires`; did you mean `entries`?",
        ),
        ("entries[3]", "`entries` has no element 3; its length is 3"),
        ("entries.kind", "`entries` has no part `kind`"),
        (
            "entries[0].stamp",
            "`stamp` is absent, since its condition is false",
        ),
        ("entries[0].body.data", "`body` holds `text`, not `data`"),
        ("version[0]", "`version` has no part `[0]`"),
    ];
    for (path, expected) in cases {
        assert_eq!(
            visit(&format(ARCHIVE), &archive_bytes(), path)
                .unwrap()
                .join("|"),
            expected
        );
    }
}

#[test]
fn malformed_paths_are_refused() {
    for text in [
        "a..b",
        "a[",
        "a[-1]",
        "a[1]b",
        "[0]",
        "a b",
        "a[99999999999999999999999]",
    ] {
        assert!(text.parse::<Path>().is_err(), "{text}");
    }
    assert_eq!(
        "a[1][2].b".parse::<Path>().unwrap().to_string(),
        "a[1][2].b"
    );
}

#[test]
fn other_elements_of_a_fixed_stride_are_not_read() {
    // Each other element is invalid, a later field needs them all, and the limit would not pay for them.
    let spec = spec(
        "endian little;
         struct Table { n: u32, rows: [Row; n], last: u8, notes: [u8 for row in rows if row.used], crc: u32 = crc32(n..=rows) }
         struct Row { used: bool, value: u8 }",
    );
    let format = spec
        .format(&Options::new().limits(Limits::new().work(100)))
        .unwrap();
    let mut bytes = [&100_000_u32.to_le_bytes()[..], &[0xff; 200_001]].concat();
    bytes[4 + 2 * 77_777] = 1;
    assert_eq!(
        visit(&format, &bytes, "rows[77777].value").unwrap(),
        ["value 155559..155560 255"]
    );
    assert_eq!(
        visit(&format, &bytes, "last").unwrap(),
        ["last 200004..200005 255"]
    );
    assert_eq!(
        visit(&format, &bytes, "rows[5]").unwrap_err().path(),
        "rows[5].used"
    );
    assert_eq!(
        visit(&format, &bytes[..9], "rows[5]").unwrap_err().path(),
        "rows[2].value"
    );
}

#[test]
fn what_the_way_depends_on_is_still_read() {
    let format = format(
        "struct A { sizes: [i8; 2], data: [u8; sum(sizes)], o: u8, head: u8 at o pinned, next: u8 at head pinned }",
    );
    assert_eq!(
        visit(&format, &[1, 2, 4, 8, 9, 2], "next").unwrap(),
        ["next pinned 4..5 9"]
    );
}

#[test]
fn browsing_reads_only_a_window_and_steps_over_what_is_folded() {
    let spec = spec(
        "struct Table { size: u8, rows: [Row; 100000], note: Note within size } struct Row { used: bool } struct Note { text: [bool; ..] }",
    );
    let format = spec
        .format(&Options::new().limits(Limits::new().work(100)))
        .unwrap();
    let mut bytes = [&[2][..], &[0xff; 100_002]].concat();
    bytes[1 + 500] = 1;
    let mut log = Log::default();
    format
        .browse(&bytes, &"rows".parse().unwrap(), 500..501, &mut log)
        .unwrap();
    assert_eq!(
        log.lines.join("|"),
        "rows {|[500] {|used 501..502 Bool(true)|} 501..502|} 1..100001"
    );

    let mut log = Log::folding(&["rows", "note"]);
    format
        .browse(&bytes, &Path::default(), 0..0, &mut log)
        .unwrap();
    assert_eq!(
        log.lines[2..],
        [
            "rows {",
            "} 1..100001",
            "note {",
            "} 100001..100003",
            "} 0..100003"
        ]
    );
}
