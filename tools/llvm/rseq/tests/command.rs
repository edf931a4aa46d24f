//! What holds on every system.

use std::process::Command;

use serde_json::Value;

/// What the command prints when glibc is told to register nothing.
fn run_without_rseq(arguments: &[&str]) -> String {
    let output = Command::new(env!("CARGO_BIN_EXE_bytespec-rseq"))
        .args(arguments)
        .env("GLIBC_TUNABLES", "glibc.pthread.rseq=0")
        .output()
        .unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn says_that_nothing_is_registered() {
    for arguments in [&[][..], &["--check-unregister"]] {
        let text = run_without_rseq(arguments);
        assert!(text.starts_with("nothing is registered: "), "{text}");
    }
}

#[test]
fn json_keeps_its_main_keys_when_nothing_is_registered() {
    let report: Value = serde_json::from_str(&run_without_rseq(&["--json"])).unwrap();
    assert_eq!(report["registered"], false);
    assert_eq!(report["used_size"], 0);
    assert_eq!(report["registered_size"], 0);
    assert_eq!(report.get("cpu_id"), Some(&Value::Null));
}

#[test]
fn used_and_allocated_size_are_two_constants() {
    use bytespec::FixedSize;
    use bytespec_formats::rseq::Rseq;

    assert_eq!((Rseq::USED_SIZE, Rseq::ALLOCATED_SIZE), (20, 32));
    assert_eq!(bytespec_rseq::registered_size(Rseq::USED_SIZE), 32);
}
