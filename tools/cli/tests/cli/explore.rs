//! The server of `explore`. The external suite has the page.

use std::fs::{self, File};

use serde_json::{Value, json};

use crate::serving::Explorer;
use crate::support::{ARCHIVE, Sandbox, assert_has};

/// The first summary that passes the test, waiting for changes as the page does.
fn summary_when(explorer: &Explorer, test: impl Fn(&Value) -> bool) -> Value {
    loop {
        let summary: Value = explorer.ask(json!({"ask": "summary"})).parse().unwrap();
        if test(&summary) {
            return summary;
        }
        explorer.post("changes", &summary["version"]);
    }
}

fn parts(explorer: &Explorer, path: &str) -> String {
    explorer.ask(json!({"ask": "parts", "path": path, "start": 0, "end": 256}))
}

fn edit(explorer: &Explorer, path: &str, text: &str) -> String {
    explorer.ask(json!({"ask": "edit", "path": path, "text": text}))
}

fn download(explorer: &Explorer) -> Vec<u8> {
    explorer.post("api", &json!({"ask": "download"}))
}

#[test]
fn it_serves_only_its_page_and_only_to_its_own_url() {
    let sandbox = Sandbox::new();
    let explorer = Explorer::start(&sandbox, "a.arch --spec archive.bspec");
    let (host, token) = (explorer.host(), explorer.token());
    let status = |target: &str, host: &str| explorer.request("GET", target, host, "").0;
    assert_eq!(status(&format!("/{token}/"), host), 200);
    assert_eq!(status(&format!("/{token}/"), "other.invalid"), 403);
    for target in [
        "/",
        "//",
        "/a.arch",
        &format!("/{}/", &token[..31]),
        &format!("/{}/", "0".repeat(32)),
    ] {
        assert_eq!(status(target, host), 403, "{target}");
    }
    assert_eq!(
        explorer
            .request("POST", "/x/api", host, r#"{"ask": "summary"}"#)
            .0,
        403
    );
    for name in ["a.arch", "archive.bspec", "../a.arch"] {
        assert_eq!(status(&format!("/{token}/{name}"), host), 404, "{name}");
    }
    assert_ne!(Explorer::start(&sandbox, "a.arch").token(), token);

    let port = host.rsplit(':').next().unwrap();
    sandbox
        .run(&format!("explore a.arch --no-open --port {port}"))
        .fails(1, "cannot listen on 127.0.0.1:");
    sandbox
        .run("explore missing --no-open")
        .fails(1, "cannot read missing");
}

#[test]
fn it_follows_the_spec_the_files_that_it_uses_and_the_data() {
    let sandbox = Sandbox::new()
        .with("data", [7, 8])
        .with("parts/b.bspec", "struct B { first: u8, second: u8 }");
    let explorer = Explorer::start(&sandbox, "data --spec a.bspec");
    let is_good = |summary: &Value| summary["notices"] == json!([]);
    assert!(summary_when(&explorer, |_| true)["spec"].is_null());
    assert_eq!(
        explorer.ask(json!({"ask": "bytes", "space": "", "start": 1, "end": 9})),
        "\x08"
    );

    sandbox.write("a.bspec", "use \"parts/b.bspec\"; struct A { b: B }");
    summary_when(&explorer, is_good);
    assert_has(&parts(&explorer, "b"), "second");

    sandbox.write("parts/b.bspec", "struct B { first: u8, second: u88 }");
    summary_when(&explorer, |summary| {
        summary["notices"].to_string().contains("u88")
    });
    assert_has(&parts(&explorer, "b"), "second");

    // As editors save.
    sandbox.write("parts/draft", "struct B { first: u8, rest: [u8; ..] }");
    fs::rename(sandbox.path("parts/draft"), sandbox.path("parts/b.bspec")).unwrap();
    summary_when(&explorer, is_good);
    assert_has(&parts(&explorer, "b"), "rest");

    sandbox.write("data", [99, 1, 2]);
    summary_when(&explorer, |summary| summary["size"] == 3);
    assert_has(&parts(&explorer, "b"), "\"99\"");
}

#[test]
fn an_edit_gives_what_encode_gives_and_leaves_the_input_alone() {
    let sandbox = Sandbox::new();
    let explorer = Explorer::start(&sandbox, "a.arch --spec archive.bspec");
    assert_eq!(
        edit(&explorer, "entries[0].body.text", "hello, world"),
        "null"
    );
    let first = download(&explorer);
    assert_eq!(edit(&explorer, "entries[1].flags.level", "0x7"), "null");
    assert_eq!(edit(&explorer, "entries[1].body.data", "01 02"), "null");
    assert_has(
        &edit(&explorer, "entries[1].flags.level", "8"),
        "from 0 to 7",
    );
    assert_has(&edit(&explorer, "entries[1].kind", "Blub"), "Blob");
    assert_has(&edit(&explorer, "crc", "1"), "follows from other fields");
    assert_has(
        &edit(&explorer, "version", "1, \"count\": 0"),
        "expected an integer",
    );

    let json = sandbox.run("dump --json a.arch --spec archive.bspec").ok();
    let json = json
        .replace("hello", "hello, world")
        .replace("\"level\": 0", "\"level\": 7")
        .replace("cafe00", "0102");
    sandbox
        .pipe("encode - --spec archive.bspec -o b.arch", json)
        .ok();
    assert_eq!(download(&explorer), sandbox.read("b.arch"));
    assert_eq!(sandbox.read("a.arch"), ARCHIVE);

    explorer.ask(json!({"ask": "undo"}));
    explorer.ask(json!({"ask": "undo"}));
    assert_eq!(download(&explorer), first);
}

#[test]
fn an_edit_keeps_the_rest_and_outlasts_new_data() {
    let spec = "struct A { a: u8, align 4, long: uleb128, rest: [u8; ..] }";
    let sandbox = Sandbox::new()
        .with("s.bspec", spec)
        .with("data", b"\x01pad\x85\x00");
    let explorer = Explorer::start(&sandbox, "data --spec s.bspec");
    assert_eq!(edit(&explorer, "a", "2"), "null");
    assert_eq!(download(&explorer), b"\x02pad\x85\x00");
    sandbox.write("draft", b"\x01PAD\x05more");
    fs::rename(sandbox.path("draft"), sandbox.path("data")).unwrap();
    summary_when(&explorer, |summary| summary["size"] == 9);
    assert_eq!(download(&explorer), b"\x02PAD\x05more");
}

#[test]
#[cfg(all(target_os = "linux", target_pointer_width = "64"))]
fn a_file_of_4_gib_is_read_only_where_it_is_shown() {
    let spec = "endian little; struct A { records: [R; ..] } struct R { id: u64, x: f32, y: f32 }";
    let sandbox = Sandbox::new().with("s.bspec", spec);
    let file = File::create(sandbox.path("huge")).unwrap();
    file.set_len(4 << 30).unwrap();
    std::os::unix::fs::FileExt::write_at(&file, &[123], (4 << 30) - 16).unwrap();
    let explorer = Explorer::start(&sandbox, "huge --spec s.bspec");
    assert_eq!(summary_when(&explorer, |_| true)["isChecked"], false);
    assert_has(&parts(&explorer, ""), r#"{"count":268435456}"#);
    assert_has(
        &parts(&explorer, "records[268435455]"),
        r#",4294967280,"123","#,
    );
    let owners = explorer.ask(
        json!({"ask": "owners", "space": "", "start": 3u64 << 30, "end": (3u64 << 30) + 4096}),
    );
    assert_has(&owners, r#"{"index":201326592}"#);

    let status = fs::read_to_string(format!("/proc/{}/status", explorer.child.id())).unwrap();
    let peak = status
        .split("VmHWM:")
        .nth(1)
        .unwrap()
        .split_whitespace()
        .next();
    assert!(peak.unwrap().parse::<u64>().unwrap() < 100_000, "{status}");
}
