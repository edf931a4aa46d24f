//! What the page does wherever it comes from.

use std::fs;
use std::process::Command;

use super::visit::{Origin, SELECTED_BYTES, SELECTED_ROW, row};
use crate::browser::Browser;
use crate::corpus::corpus;
use crate::support::{ARCHIVE, Sandbox, assert_has};

pub(super) const SCENES: &[fn(&mut Browser, Origin)] = &[
    the_tree_the_bytes_and_the_keys_work_together,
    the_search_finds_paths_values_and_offsets,
    bits_offsets_and_decoded_bytes_can_be_gone_into,
    a_damaged_file_opens_at_its_error,
    a_cut_file_shows_all_that_it_has,
    text_is_whole_and_stays_text,
    the_entries_of_an_archive_differ_on_any_screen,
    a_large_profile_draws_only_what_is_in_sight,
];

const ARCHIVE_ARGUMENTS: &str = "a.arch --spec archive.bspec";

fn the_tree_the_bytes_and_the_keys_work_together(browser: &mut Browser, origin: Origin) {
    let sandbox = Sandbox::new();
    let page = &mut origin.open(browser, &sandbox, ARCHIVE_ARGUMENTS, "#crc");
    assert_eq!(page.text("#docs"), "Covers all that comes before it.");

    page.click(".pairs [data-offset='14']");
    assert_eq!(page.text("#path"), "entries[0].body.text");
    assert_eq!(page.text(SELECTED_ROW), "text");
    assert_eq!(page.text(SELECTED_BYTES), "68 65 6c 6c 6f");
    assert_eq!(page.value("location.hash"), "#entries[0].body.text");
    assert_eq!(
        page.text("[data-reading='u16 le'], [data-reading='u16 be'], [data-reading=utf8]"),
        "27756 27756 U+006C l"
    );
    page.press("ArrowDown ArrowLeft ArrowLeft");
    assert_eq!(
        page.text("#path, [data-reading='u32 le'], [data-reading='u32 be']"),
        "crc 1307263052 1279322957"
    );

    page.click(&row("magic"));
    assert_eq!(page.text(SELECTED_BYTES), "41 52 43 48");
    page.press("ArrowDown j ArrowDown ArrowLeft");
    assert_eq!(
        page.text("#tree .label"),
        "Archive magic version count entries crc"
    );
    page.press("ArrowRight ArrowRight ArrowRight ArrowDown Enter ArrowDown");
    assert_eq!(page.text("#path, #value"), "entries[0].flags.urgent true");
    page.press("Tab ArrowRight");
    assert_eq!(page.text("#path"), "entries[0].size");
    page.press("Tab");
    assert_eq!(page.value("document.activeElement.id"), "tree");

    page.value("location.hash = 'entries[2].kind'");
    page.wait_for("#trouble", "entries[2].kind, which this file does not have");
    assert_eq!(page.text("#path"), "entries[0].size");
}

fn the_search_finds_paths_values_and_offsets(browser: &mut Browser, origin: Origin) {
    let sandbox = Sandbox::new();
    let page = &mut origin.open(browser, &sandbox, ARCHIVE_ARGUMENTS, "");
    page.search("ent.KIN");
    assert_eq!(page.text("#matches, #value"), "1 of 2 Text");
    page.press("Enter");
    assert_eq!(page.text("#matches, #value"), "2 of 2 Blob");
    for (query, path) in [
        ("ELL", "entries[0].body.text"),
        ("size=3", "entries[1].size"),
        ("0x12", "entries[0].padding"),
        ("1307263052", "crc"),
        ("00000014", "entries[1].kind"),
    ] {
        page.search(query);
        assert_eq!(page.text("#path"), path, "{query}");
    }
    // The first letters of each fit something.
    for (query, result) in [("crux", "no match"), ("0x400", "past the end")] {
        page.search(query);
        assert_eq!(
            page.text("#matches, #path"),
            format!("{result} entries[1].kind")
        );
    }
}

fn bits_offsets_and_decoded_bytes_can_be_gone_into(browser: &mut Browser, origin: Origin) {
    let spec = "endian big;
        bits Mode: u16 { low: 3, _: 6, high: 2, _: 5 }
        struct A { mode: Mode, offset: u8, far: u8 at offset pinned, size: u8, inner: B via base64 within size, packed: zlib }
        struct B { wide: u5, a: u3, name: utf8 }";
    let bytes = b"\x04\x05\x03\x04B2hp\x78\x01\x01\x02\x00\xfd\xffok\x01\x4b\x00\xdb";
    let sandbox = Sandbox::new().with("s.bspec", spec).with("data", bytes);
    let page = &mut origin.open(browser, &sandbox, "data --spec s.bspec", "#mode.high");
    assert_eq!(page.text("#error, #value, #bits"), "2 ···· ·10· ···· ····");
    assert_eq!(page.text(SELECTED_BYTES), "04");
    page.screenshot("bits");

    page.click(&row("offset"));
    page.press("g");
    assert_eq!(page.text("#path, #value"), "far 4");

    page.click(&row("inner.name"));
    assert_eq!(page.text("#hex .pairs [data-offset]"), "07 68 69");
    assert_eq!(page.text(SELECTED_BYTES), "68 69");
    page.click(".pairs [data-offset='0']");
    page.press("Tab ArrowDown");
    assert_eq!(page.text("#path, #value, #bits"), "inner.a 7 ···· ·111");
    page.click("#decode");
    assert_eq!(page.text(SELECTED_BYTES), "42 32 68 70");

    page.click(&row("packed"));
    page.press("d");
    assert_eq!(page.text("#hex .pairs [data-offset]"), "6f 6b");
}

fn a_damaged_file_opens_at_its_error(browser: &mut Browser, origin: Origin) {
    let mut bytes = ARCHIVE.to_vec();
    bytes[4] = 3;
    let sandbox = Sandbox::new().with("bad.arch", bytes).with("empty", "");
    let mut page = origin.open(browser, &sandbox, "bad.arch --spec archive.bspec", "");
    assert_has(&page.text("#error"), "invalid in version at offset 4");
    assert_eq!(page.text(".pairs .failed"), "03 00");
    page.click(".pairs .unread");
    assert_eq!(page.text("#path"), "unread");
    page.press("e");
    assert_eq!(page.text(SELECTED_ROW), "version");
    drop(page);

    let page = &mut origin.open(browser, &sandbox, "empty --spec archive.bspec", "");
    assert_eq!(page.text(".pairs .failed, #path"), "?? magic");
}

fn a_cut_file_shows_all_that_it_has(browser: &mut Browser, origin: Origin) {
    let program = fs::read("/usr/bin/zip").unwrap();
    let sandbox = Sandbox::new()
        .with("cut.elf", &program[..2000])
        .with("cut.arch", &ARCHIVE[..15]);
    let mut page = origin.open(browser, &sandbox, "cut.elf", "");
    assert_eq!(page.text(SELECTED_ROW), "names_offset");
    assert_eq!(page.text(".pairs .failed"), "??");
    page.screenshot("cut");
    page.search("0x40");
    assert_eq!(page.text("#path, #value"), "segments[0].type Phdr");
    page.search("0");
    assert_eq!(page.text("#path, .pairs .failed"), "magic");
    drop(page);

    let page = &mut origin.open(browser, &sandbox, "cut.arch --spec archive.bspec", "");
    page.click(".pairs [data-offset='13']");
    assert_eq!(page.text("#path, #value"), "entries[0].body.text \"hel\"");
}

fn text_is_whole_and_stays_text(browser: &mut Browser, origin: Origin) {
    let markup = "</script><!--<b onclick=x>&amp;/*DATA*/";
    let text = format!("{markup} น้ำ e\u{301} {}end", "long ".repeat(100));
    let sandbox = Sandbox::new()
        .with(
            "s.bspec",
            format!("struct A {{\n/// {markup}\ntext: utf8 }}"),
        )
        .with("<b>name", &text);
    let page = &mut origin.open(browser, &sandbox, "<b>name --spec s.bspec", "#text");
    assert_eq!(page.text("#value"), format!("\"{text}\""));
    assert_eq!(page.text("#docs"), markup);
    assert_eq!(page.text("h1"), "<b>name");
    assert_eq!(page.value("document.querySelectorAll('b').length"), 0);
}

fn the_entries_of_an_archive_differ_on_any_screen(browser: &mut Browser, origin: Origin) {
    let sandbox = Sandbox::new();
    let mut zip = Command::new("zip");
    zip.args(["-q", "a.zip", "a.arch", "archive.bspec"])
        .current_dir(sandbox.path(""));
    assert!(zip.status().unwrap().success());
    let page = &mut origin.open(browser, &sandbox, "a.zip", "#entries[0]");
    page.press("ArrowLeft");
    assert!(
        page.text(&format!("{} .value", row("entries[0]")))
            .starts_with("name: \"a.arch\"")
    );
    assert_has(&page.text(&row("members")), "a pool of 533 bytes");

    page.search("entries[1].member.version_needed");
    for width in [390, 320, 1280] {
        page.resize(width, 800);
        page.press("Enter");
        let is_whole = "[...document.querySelectorAll('#tree .label')].every((label) => label.scrollWidth <= label.clientWidth)";
        assert_eq!(page.value(is_whole), true, "{width}");
        let is_in_sight = "[...document.querySelectorAll('#hex i')].every((cell) => cell.getBoundingClientRect().right <= innerWidth)";
        assert_eq!(page.value(is_in_sight), true, "{width}");
        for theme in ["dark", "light"] {
            page.value(&format!(
                "document.documentElement.style.colorScheme = '{theme}'"
            ));
            assert!(
                page.value(SELECTION_CONTRAST).as_f64().unwrap() >= 4.5,
                "{theme}"
            );
            page.screenshot(&format!("{width}-{theme}"));
        }
    }
}

/// The least contrast of any text in the selected row, as WCAG defines it.
const SELECTION_CONTRAST: &str = "{
    const linear = (level) => level <= 0.04045 ? level / 12.92 : ((level + 0.055) / 1.055) ** 2.4;
    const light = (color) => color.match(/[\\d.]+/g).reduce((sum, level, at) => sum + linear(level / 255) * [0.2126, 0.7152, 0.0722][at], 0.05);
    const row = document.querySelector('[aria-selected=true]');
    const ratios = [...row.children].map((text) => light(getComputedStyle(text).color) / light(getComputedStyle(row).backgroundColor));
    return Math.min(...ratios.map((ratio) => Math.max(ratio, 1 / ratio)));
}";

fn a_large_profile_draws_only_what_is_in_sight(browser: &mut Browser, origin: Origin) {
    let profile = fs::read(corpus().join("public/tokio-rt.profraw")).unwrap();
    let sandbox = Sandbox::new().with("default.profraw", &profile);
    let path = "profiles[0].records[9000].counter_ptr";
    let value = sandbox
        .run(&format!("dump default.profraw --path {path}"))
        .ok();
    let page = &mut origin.open(browser, &sandbox, "default.profraw", &format!("#{path}"));
    assert_has(&page.text("#value"), value.trim());
    assert_has(&page.text("#docs code"), "counters_delta");
    assert_eq!(page.text(SELECTED_ROW), "counter_ptr");
    assert_eq!(page.text(SELECTED_BYTES).split(' ').count(), 8);
    assert!(
        page.value("document.querySelectorAll('*').length")
            .as_u64()
            .unwrap()
            < 2000
    );
    page.screenshot("explain");

    page.value("document.getElementById('hex').scrollTop = 1e9");
    page.wait_for(
        "#hex .row:last-child .offset",
        &format!("{:08x}", (profile.len() - 1) / 16 * 16),
    );
}
