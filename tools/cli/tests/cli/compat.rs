use crate::support::{Sandbox, assert_has};

const ARCHIVE: &str = include_str!("archive.bspec");

fn with_edit(from: &str, to: &str) -> Sandbox {
    Sandbox::new().with("new.bspec", ARCHIVE.replace(from, to))
}

#[test]
fn a_rename_passes_unless_the_check_is_strict() {
    let sandbox = with_edit("stamp", "time");
    let report = sandbox.run("compat archive.bspec new.bspec").ok();
    assert_has(
        &report,
        "Breaks only Rust callers or JSON:\n  Archive.entries[].stamp: renamed to `time`",
    );
    assert_has(
        &sandbox
            .run("compat archive.bspec new.bspec --strict")
            .fails(1, ""),
        "failed: ",
    );
}

#[test]
fn a_witness_is_a_file_that_only_the_old_spec_reads() {
    let sandbox = with_edit("crc32(", "crc32c(");
    sandbox
        .run("compat archive.bspec new.bspec --witness w.bin")
        .fails(1, "");
    sandbox.run("dump w.bin --spec archive.bspec").ok();
    sandbox.run("dump w.bin --spec new.bspec").fails(1, "crc");
}

#[test]
fn what_cannot_be_decided_fails() {
    let sandbox = with_edit(
        "    flags: Flags,",
        "    flags: Flags, assert int(flags) * int(flags) % 4 < 2,",
    );
    assert_has(
        &sandbox.run("compat archive.bspec new.bspec").fails(1, ""),
        "cannot decide: ",
    );
}

#[test]
fn a_spec_may_be_bundled_or_piped_as_it_was_saved() {
    let sandbox = Sandbox::new();
    assert_has(&sandbox.run("compat png png --strict").ok(), "compatible: ");
    let saved = format!("\u{feff}{}", ARCHIVE.replace('\n', "\r\n"));
    assert_has(
        &sandbox.pipe("compat - archive.bspec --strict", saved).ok(),
        "compatible: ",
    );
}

#[test]
fn wrong_usage_and_mistakes_are_told_apart() {
    let sandbox = with_edit("u16", "u17");
    sandbox.run("compat - -").fails(2, "only one spec");
    sandbox
        .run("compat png png --type Nothing")
        .fails(2, "no struct `Nothing`");
    sandbox
        .run("compat archive.bspec new.bspec")
        .fails(1, "u17");
}

#[test]
fn a_break_fails_even_if_nobody_reads_the_report() {
    let sandbox = with_edit("stamp: u64", "stamp: i64");
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let status = sandbox
        .command("compat archive.bspec new.bspec")
        .stdout(writer)
        .status();
    assert_eq!(status.unwrap().code(), Some(1));
}
