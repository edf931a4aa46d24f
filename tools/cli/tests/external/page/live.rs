//! What only the page of `explore` does.

use std::fs::File;

use super::visit::{Origin, SELECTED_BYTES, row};
use crate::browser::Browser;
use crate::support::{ARCHIVE, Sandbox, assert_has};

pub(super) const SCENES: &[fn(&mut Browser)] = &[
    the_page_follows_the_spec_and_keeps_its_place,
    an_edit_is_downloaded_with_all_that_follows_from_it,
    any_row_of_a_huge_file_can_be_reached,
];

fn the_page_follows_the_spec_and_keeps_its_place(browser: &mut Browser) {
    let bytes: Vec<u8> = (0..2000).map(|index| (index / 2) as u8).collect();
    let sandbox = Sandbox::new().with("data", &bytes);
    let page = &mut Origin::Server.open(browser, &sandbox, "data --spec s.bspec", "#0x4");
    assert_eq!(page.text(SELECTED_BYTES), "02");
    assert_eq!(page.text("#tree .row"), "");

    let spec = |fields: &str| {
        sandbox.write(
            "s.bspec",
            format!("struct A {{ pairs: [P; ..] }} struct P {{ {fields} }}"),
        )
    };
    spec("a: u8, b: u8");
    page.wait_for("#path", "pairs[2].a");
    page.search("pairs[700].b");
    let place = "#tree .row:first-child .label, #hex .row:first-child .offset, #path";
    let before = page.text(place);

    spec("a: u8, b: u88");
    page.wait_for("#notices", "u88");
    assert_eq!(page.text("#value"), "188");
    page.screenshot("mistake");
    spec("a: u8, b: i8");
    page.wait_for("#value", "-68");
    assert_eq!(page.text("#notices"), "");
    assert_eq!(page.text(place), before);

    sandbox.write("draft", [9; 2000]);
    std::fs::rename(sandbox.path("draft"), sandbox.path("data")).unwrap();
    page.wait_for(SELECTED_BYTES, "09");
    assert_eq!(page.text(place), before);
}

fn an_edit_is_downloaded_with_all_that_follows_from_it(browser: &mut Browser) {
    let sandbox = Sandbox::new();
    let page =
        &mut Origin::Server.open(browser, &sandbox, "a.arch --spec archive.bspec", "#version");
    page.press("Enter");
    page.type_text("70000");
    page.press("Enter");
    assert_has(&page.text("#refusal"), "from 0 to 65535");
    page.screenshot("edit");

    page.click(&row("entries[0].body.text"));
    page.click("#edit");
    page.wait_until("document.activeElement.value === '\"hello\"'");
    page.type_text("hello, world");
    page.press("Enter");
    page.wait_for(&row("entries[0].size"), "12");
    page.click("#download");
    sandbox.write("b.arch", page.download("a.edited.arch"));
    let changes = sandbox
        .run("diff a.arch b.arch --spec archive.bspec")
        .stdout;
    assert_eq!(
        changes,
        "entries[0].size: 5 -> 12\nentries[0].body.text: \"hello\" -> \"hello, world\"\ncrc: 1307263052 -> 3501147004\n"
    );
    assert_eq!(sandbox.read("a.arch"), ARCHIVE);

    page.click("#undo");
    page.wait_for("#value", "\"hello\"");
    assert_eq!(page.text("#download"), "");
}

fn any_row_of_a_huge_file_can_be_reached(browser: &mut Browser) {
    let spec = "endian little; struct A { records: [R; ..] } struct R { id: u64, x: f32, y: f32 }";
    let sandbox = Sandbox::new().with("s.bspec", spec);
    File::create(sandbox.path("huge"))
        .unwrap()
        .set_len(4 << 30)
        .unwrap();
    let page = &mut Origin::Server.open(browser, &sandbox, "huge --spec s.bspec", "");
    assert_has(&page.text(&row("records")), "268,435,456 elements");

    let top = "#hex .row:first-child .offset";
    page.turn_wheel("#hex", 110);
    page.wait_until(&format!(
        "parseInt(document.querySelector({top:?}).textContent, 16) > 0"
    ));
    assert!(u64::from_str_radix(&page.text(top), 16).unwrap() <= 10 * 16);

    page.search("0xfffffff9");
    assert_eq!(page.text("#path"), "records[268435455].x");
    page.press("Escape ArrowUp ArrowUp ArrowUp");
    assert_eq!(page.text("#path"), "records[268435454]");
    page.screenshot("huge");
}
