//! Against the live kernel. These need Linux 4.18 and glibc 2.35, and no emulator.

#![cfg(target_os = "linux")]

use std::os::unix::process::ExitStatusExt;
use std::process::Command;

use bytespec::FixedSize;
use bytespec_formats::rseq::Rseq;
use bytespec_rseq::{NotRegistered, Registration};
use serde_json::Value;

fn current() -> Registration {
    Registration::current().expect("glibc has registered an area")
}

#[test]
fn rseq_is_unregistered_with_its_allocated_size_not_its_used_size() {
    let mut registration = current();
    let (used, registered) = (registration.used_size(), registration.registered_size());
    // Some releases of glibc publish 32 or more, but 20 is wrong with all of them.
    for length in [Rseq::USED_SIZE, used.min(Rseq::ALLOCATED_SIZE - 1)] {
        let refusal = registration.unregister_with_length(length).unwrap_err();
        assert_eq!(refusal.raw_os_error(), Some(libc::EINVAL));
        let status = registration.rehearse_unmapping(Some(length)).unwrap();
        assert_eq!(status.signal(), Some(libc::SIGSEGV));
    }
    let status = registration.rehearse_unmapping(Some(registered)).unwrap();
    assert_eq!(status.code(), Some(0));
}

#[test]
fn a_child_that_stays_registered_dies() {
    let status = current().rehearse_unmapping(None).unwrap();
    assert_eq!(status.signal(), Some(libc::SIGSEGV));
}

#[test]
fn the_guard_unregisters_and_restores() {
    let mut registration = current();
    let guard = registration.unregister().unwrap();
    assert_eq!(guard.read().cpu_id, -1);
    assert_eq!(
        Registration::current().unwrap_err(),
        NotRegistered::Unregistered
    );
    guard.restore().unwrap();
    assert!(registration.read().cpu_id >= 0);

    drop(registration.unregister().unwrap());
    assert!(registration.read().cpu_id >= 0);
}

#[test]
fn each_thread_has_its_own_area() {
    let other = std::thread::spawn(|| current().address()).join().unwrap();
    assert_ne!(other, current().address());
}

#[test]
fn a_thread_that_starts_under_the_guard_gets_no_area() {
    let mut registration = current();
    let _guard = registration.unregister().unwrap();
    let other = std::thread::spawn(|| Registration::current().err());
    assert_eq!(other.join().unwrap(), Some(NotRegistered::Disabled));
}

#[test]
fn the_command_reports_the_cpu_that_it_is_pinned_to() {
    let cpu = current().read().cpu_id;
    let output = Command::new("taskset")
        .args(["--cpu-list", &cpu.to_string()])
        .arg(env!("CARGO_BIN_EXE_bytespec-rseq"))
        .args(["--json", "--check-unregister"])
        .output()
        .unwrap();
    assert!(output.status.success(), "{output:?}");
    let report: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(report["cpu_id"], cpu);
    assert_eq!(report["used_size"], current().used_size());
    assert_eq!(report["registered_size"], current().registered_size());
    assert_eq!(report["unregister_check"], "passed");
}
