//! Specs that are large enough for the proof's short cuts.

use bytespec_compat::{Report, Verdict, compare};
use bytespec_executor::Spec;

use crate::support::check_witness;

fn compared(old: &str, new: &str) -> Report {
    let [old, new] = [old, new].map(|text| Spec::from_text("large.bspec", text).unwrap());
    let report = compare(&old, &new, None).unwrap();
    if let Some(witness) = &report.witness {
        check_witness(&old, &new, witness);
    }
    report
}

fn paths(report: &Report) -> Vec<&str> {
    report.changes.iter().map(|change| &*change.path).collect()
}

fn arms(count: usize) -> String {
    let arm = |index| format!("{} => a{index}: u16,", 3 * index);
    let arms: String = (0..count).map(arm).collect();
    format!("struct S {{ k: u16, j: u16, b: match k {{ {arms} _ => other }} }}")
}

#[test]
fn one_changed_arm_is_found_among_many() {
    let old = arms(1000);
    assert_eq!(compared(&old, &old).verdict(), Verdict::Compatible);
    for (from, to, path) in [
        ("a700: u16", "a700: u32", "S.b.a700"),
        ("2100 =>", "2100 | 2999 =>", "S.b.other"),
    ] {
        let report = compared(&old, &old.replace(from, to));
        assert_eq!(paths(&report), [path]);
        assert!(report.witness.is_some());
    }
}

#[test]
fn another_tag_does_not_list_every_pair_of_arms() {
    let old = arms(100);
    let report = compared(&old, &old.replace("match k", "match j"));
    assert_eq!(report.verdict(), Verdict::Incompatible);
    assert!(report.changes.len() < 500);
    assert!(
        report
            .changes
            .iter()
            .any(|change| change.message.contains("than are listed"))
    );
}

#[test]
fn places_are_compared_after_many_fields_of_unknown_size() {
    let names: String = (0..150).map(|index| format!("s{index}: cstr,")).collect();
    let spec = |start, end| format!("struct S {{ n: u8, {start} {names} {end} last: u8 }}");
    let old = spec("_: zeros(n), _: u8,", "");
    let same = spec("_: zeros(if n > 0 { n + 1 } else { 1 }),", "");
    assert_eq!(compared(&old, &same).verdict(), Verdict::Compatible);
    let moved = compared(&old, &spec("_: zeros(n), _: u8,", "_: u8,"));
    assert_eq!(
        (moved.verdict(), paths(&moved)),
        (Verdict::Incompatible, vec!["S.last"])
    );
}
