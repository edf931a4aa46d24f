//! The page of `explain --html`, used with a mouse and a keyboard.

use std::fs;

use serde_json::json;

use crate::browser::Browser;
use crate::corpus::corpus;
use crate::support::{ARCHIVE, Sandbox, assert_has};

const SELECTED_BYTES: &str = ".pairs .selected";
const SELECTED_ROW: &str = "[aria-selected=true] .label";

fn open(sandbox: &Sandbox, arguments: &str, fragment: &str) -> Browser {
    sandbox.run(&format!("explain {arguments} --html page.html"));
    let mut browser = Browser::start();
    browser.open(&sandbox.path("page.html"), fragment);
    browser
}

fn search(browser: &mut Browser, query: &str) {
    browser.press("Escape /");
    browser.type_text(query);
}

#[test]
fn the_tree_the_bytes_the_search_and_the_keys_work_together() {
    let sandbox = Sandbox::new();
    let browser = &mut open(&sandbox, "a.arch --spec archive.bspec", "#crc");
    assert_eq!(browser.text("#docs"), "Covers all that comes before it.");

    browser.click("#part-1 .label");
    assert_eq!(browser.text(SELECTED_BYTES), "41 52 43 48");
    browser.click(".pairs [data-offset='14']");
    assert_eq!(browser.text("#path"), "entries[0].body.text");
    assert_eq!(browser.text(SELECTED_ROW), "text");
    assert_eq!(browser.text(SELECTED_BYTES), "68 65 6c 6c 6f");
    browser.press("ArrowDown ArrowLeft ArrowLeft");
    assert_eq!(browser.text("#path"), "crc");

    browser.click("#part-1 .label");
    browser.press("ArrowDown j ArrowDown ArrowLeft");
    assert_eq!(
        browser.text("#tree .label"),
        "Archive magic version count entries crc"
    );
    browser.press("ArrowRight ArrowRight ArrowRight ArrowDown Enter ArrowDown");
    assert_eq!(
        browser.text("#path, #value"),
        "entries[0].flags.urgent true"
    );
    browser.press("Tab ArrowRight");
    assert_eq!(browser.text("#path"), "entries[0].size");

    search(browser, "entries.KIN");
    assert_eq!(browser.text("#matches, #value"), "1 of 2 Text");
    browser.press("Enter");
    assert_eq!(browser.text("#matches, #value"), "2 of 2 Blob");
    search(browser, "entries[1].body.data");
    assert_eq!(browser.text(SELECTED_BYTES), "ca fe 00");
    search(browser, "0x12");
    assert_eq!(browser.text("#path"), "entries[0].padding");
    search(browser, "nothing");
    assert_eq!(browser.text("#matches"), "no match");
}

#[test]
fn a_damaged_file_opens_at_its_error() {
    let mut bytes = ARCHIVE.to_vec();
    bytes[4] = 3;
    let sandbox = Sandbox::new().with("bad.arch", bytes);
    let browser = &mut open(&sandbox, "bad.arch --spec archive.bspec", "");
    assert_has(&browser.text("#error"), "invalid in version at offset 4");
    assert_eq!(browser.text(".pairs .failed"), "03 00");
    browser.screenshot("damaged.png");
    browser.click(".pairs .unread");
    assert_eq!(browser.text("#path"), "unread");
    browser.press("e");
    assert_eq!(browser.text(SELECTED_ROW), "version");

    sandbox
        .run("explain - --spec archive.bspec --html empty.html")
        .fails(1, "truncated");
    browser.open(&sandbox.path("empty.html"), "");
    assert_eq!(browser.text(".pairs .failed"), "??");
}

#[test]
fn text_from_the_file_the_spec_and_the_name_stays_text() {
    let markup = "</script><!--<b onclick=x>&amp;/*DATA*/";
    let sandbox = Sandbox::new()
        .with(
            "s.bspec",
            format!("struct A {{\n/// {markup}\ntext: utf8 }}"),
        )
        .with("<b>name", markup);
    let browser = &mut open(&sandbox, "<b>name --spec s.bspec", "#text");
    assert_eq!(browser.text("#value"), format!("{markup:?}"));
    assert_eq!(browser.text("#docs"), markup);
    assert_eq!(browser.text("h1"), "<b>name");
    assert_eq!(browser.value("document.querySelectorAll('b').length"), 0);
}

#[test]
fn a_large_profile_draws_only_what_is_in_sight() {
    let profile = fs::read(corpus().join("public/tokio-rt.profraw"))
        .unwrap()
        .repeat(2);
    assert!(profile.len() > 5 << 20);
    let sandbox = Sandbox::new().with("large.profraw", &profile);
    let browser = &mut open(&sandbox, "large.profraw", "");
    let path = "profiles[1].records[9000].hash";
    let hash = sandbox
        .run(&format!("dump large.profraw --path {path}"))
        .ok();
    search(browser, path);
    assert_has(&browser.text("#value"), hash.trim());
    assert_eq!(browser.text(SELECTED_ROW), "hash");
    assert_eq!(browser.text(SELECTED_BYTES).split(' ').count(), 8);
    assert!(
        browser
            .value("document.querySelectorAll('*').length")
            .as_u64()
            .unwrap()
            < 2000
    );
    let dark = json!({"features": [{"name": "prefers-color-scheme", "value": "dark"}]});
    browser.call("Emulation.setEmulatedMedia", dark);
    browser.screenshot("large.png");

    browser.value("document.getElementById('hex').scrollTop = 1e9");
    let last_row = format!("{:08x}", (profile.len() - 1) / 16 * 16);
    assert_eq!(browser.text("#hex .row:last-child .offset"), last_row);
}

#[test]
fn a_profile_shows_the_docs_of_its_spec() {
    let profile = fs::read(corpus().join("profraw/v10-le64-ir-values.profraw")).unwrap();
    let sandbox = Sandbox::new().with("default.profraw", profile);
    let browser = &mut open(&sandbox, "default.profraw", "#profiles[0].records[0]");
    search(browser, "records[0].counter_ptr");
    assert_has(&browser.text("#docs code"), "counters_delta");
    browser.screenshot("explain.png");
}
