//! Files that are broken, or that would take too much time, memory or stack.

use crate::support::{import, import_files};

#[track_caller]
fn assert_refused(body: &str, cause: &str) {
    let problem = import(body).unwrap_err();
    assert!(problem.message.contains(cause), "{problem}");
}

fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (1..=count).map(line).collect::<Vec<_>>().join("\n")
}

#[test]
fn what_is_no_format_is_an_error() {
    for (text, cause) in [
        ("", "empty"),
        ("a: [1", "expected"),
        ("- 1", "`meta` is missing"),
        ("meta: {}\n---\nb: 1", "one document"),
    ] {
        let problem = import_files(&[("a.ksy", text)]).unwrap_err();
        assert!(problem.message.contains(cause), "{problem}");
    }
}

#[test]
fn every_cut_of_a_format_is_imported_or_refused() {
    let format = "seq: [{ id: a, type: 'b(1, \"é\\u00e9\")', if: 'not (0x1 < 2.5e-1 ? [1][0] : c::d)' }]\ntypes: { b: { doc: é } }";
    let cuts = format.char_indices().map(|(end, _)| import(&format[..end]));
    assert!(cuts.filter(Result::is_err).count() > format.len() / 2);
}

#[test]
fn a_huge_file_is_refused() {
    assert_refused(&"#".repeat(3 << 20), "larger than 2 MiB");
    assert_refused(
        &format!("types:\n{}", lines(5000, |n| format!("  t{n}: {{}}"))),
        "more than 4096",
    );
}

#[test]
fn an_alias_bomb_is_refused_and_a_plain_alias_works() {
    let level = |n: usize| {
        format!(
            "-l{n}: &l{n} [{}]",
            vec![format!("*l{}", n - 1); 9].join(", ")
        )
    };
    assert_refused(
        &format!("-l0: &l0 x\n{}", lines(30, level)),
        "too large once its aliases are put in",
    );
    assert_refused("seq: &all [*all]", "inside what it stands for");
    let text = import("seq: [{ id: a, type: &word u2 }, { id: b, type: *word }]")
        .unwrap()
        .text;
    assert!(text.contains("b: u16"));
}

#[test]
fn deep_nesting_is_refused() {
    assert_refused(
        &format!("doc: {}{}", "[".repeat(200), "]".repeat(200)),
        "nested more than 64 deep",
    );
    assert_refused(
        &format!("seq: [{{ id: a, size: '{}1' }}]", "(".repeat(9999)),
        "nested too deeply",
    );
    assert_refused(
        &format!("seq: [{{ id: a, size: '{}1' }}]", "1 + ".repeat(9999)),
        "too long",
    );
    let chain = lines(1000, |n| format!("  v{}: {{ value: v{n} }}", n - 1));
    assert_refused(
        &format!("seq: [{{ id: a, size: v0 }}]\ninstances:\n{chain}"),
        "nested too deeply",
    );
}

#[test]
fn definitions_that_double_at_each_step_are_refused() {
    let chain = lines(40, |n| format!("  v{n}: {{ value: v{0} / v{0} }}", n - 1));
    let format =
        format!("seq: [{{ id: v0, type: u1 }}, {{ id: a, size: v40 }}]\ninstances:\n{chain}");
    assert_refused(&format, "too large");
}
