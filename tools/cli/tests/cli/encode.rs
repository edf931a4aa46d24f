use crate::support::{ARCHIVE, Sandbox, assert_has};

const ENCODE: &str = "encode - --spec archive.bspec -o out";

fn dumped(sandbox: &Sandbox) -> String {
    sandbox.run("dump --json a.arch --spec archive.bspec").ok()
}

#[test]
fn a_dump_gives_the_bytes_back_however_it_was_saved() {
    let sandbox = Sandbox::new();
    let json = dumped(&sandbox);
    let resaved = format!("\u{feff}{}", json.trim_end().replace('\n', "\r\n\t"));
    for json in [json, resaved] {
        sandbox.pipe(ENCODE, json).ok();
        assert_eq!(sandbox.read("out"), ARCHIVE);
    }
}

#[test]
fn counts_sizes_padding_and_checksums_follow_an_edit() {
    let sandbox = Sandbox::new();
    let entry = r#"{"kind": 9, "flags": {"urgent": false, "level": 0}, "body": {"data": "01"}},"#;
    let json = dumped(&sandbox).replace("hello", "héllo, world");
    sandbox
        .pipe(
            ENCODE,
            json.replace("\"entries\": [", &format!("\"entries\": [{entry}")),
        )
        .ok();
    assert_eq!(sandbox.read("out").len(), 8 + 8 + 20 + 8 + 4);
    let tree = sandbox.run("dump out --spec archive.bspec").ok();
    assert_has(&tree, "count: 3");
    assert_has(&tree, "size: 13");
}

#[test]
fn a_mistake_names_its_path_and_leaves_the_output_alone() {
    let sandbox = Sandbox::new().with("out", "old");
    let json = dumped(&sandbox);
    let mistakes = [
        ("\"level\": 2", "\"levl\": 2", "entries[0].flags"),
        ("\"level\": 2", "\"level\": 8", "entries[0].flags.level"),
        ("\"kind\": \"Blob\",", "", "entries[1]"),
        ("\"version\": 1", "\"version\": 65536", "version"),
        (
            "\"kind\": \"Blob\"",
            "\"kind\": \"Text\"",
            "entries[1].body",
        ),
        ("\"version\": 1", "\"version\" 1", "line 3"),
        ("\"version\": 1", "\"$type\": \"Archiv\"", "`Archive`"),
    ];
    for (good, bad, place) in mistakes {
        assert_has(&json, good);
        sandbox
            .pipe(ENCODE, json.replace(good, bad))
            .fails(1, place);
        assert_eq!(sandbox.read("out"), b"old");
    }
}

#[test]
fn the_json_carries_the_type_and_the_flags_override_it() {
    let spec = "struct A { a: u8 } struct B(word: 2 | 3) { b: uint(word) }";
    let sandbox = Sandbox::new().with("s.bspec", spec);
    let json = sandbox
        .pipe(
            "dump - --json --spec s.bspec --type B --endian big -P word=2",
            "ab",
        )
        .ok();
    assert_eq!(
        sandbox.pipe("encode - --spec s.bspec -o -", &json).ok(),
        "ab"
    );
    let flags = "--endian little -P word=3";
    assert_eq!(
        sandbox
            .pipe(&format!("encode - --spec s.bspec -o - {flags}"), &json)
            .ok(),
        "ba\0"
    );
}

#[test]
fn only_a_bundled_spec_can_be_named_by_the_json() {
    let sandbox = Sandbox::new();
    let encode = |json: &str| sandbox.pipe("encode - -o -", json);
    assert_eq!(encode(r#"{"$spec": "profraw", "profiles": []}"#).ok(), "");
    encode(r#"{"$spec": "archive.bspec"}"#).fails(1, "no bundled spec is called `archive.bspec`");
    encode("{}").fails(1, "give --spec");
}
