//! What takes a run of the compiler to see.

use std::process::Command;

/// `TRYBUILD=overwrite` records the messages again.
#[test]
fn each_mistake_is_reported_on_its_token() {
    trybuild::TestCases::new().compile_fail("tests/ui/*.rs");
}

/// In a build of the whole workspace, other crates turn `alloc` on.
#[test]
fn a_crate_without_an_allocator_builds() {
    let check = Command::new(env!("CARGO"))
        .args(["check", "--offline", "--package", "derive-tests-bare"])
        .output()
        .unwrap();
    let messages = String::from_utf8_lossy(&check.stderr);
    assert!(
        check.status.success() && !messages.contains("warning"),
        "{messages}"
    );
}
