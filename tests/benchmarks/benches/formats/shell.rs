//! Making files with other programs.

use std::process::Command;

/// What a shell script prints.
pub(crate) fn printed(script: &str) -> Vec<u8> {
    let output = Command::new("bash").args(["-c", script]).output().unwrap();
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    output.stdout
}
