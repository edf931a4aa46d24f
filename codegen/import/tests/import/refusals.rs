//! Formats that are wrong, or that a spec cannot say.

use crate::support::{import_files, refuses};

#[test]
fn a_mistake_in_the_format_has_its_place() {
    refuses(
        "seq:\n  - { id: a, type: u1 }\n  - { id: b, typ: u1 }",
        4,
        "unknown key `typ`",
    );
    refuses(
        "seq:\n  - { id: a, type: point }",
        3,
        "unknown type `point`",
    );
    refuses(
        "seq:\n  - { id: a, size: 1 + }",
        3,
        "expected a name at the end",
    );
    refuses("seq:\n  - { id: a, size: len }", 3, "`test` has no `len`");
    refuses(
        "seq:\n  - { id: a, type: u1 }\n  - { id: a, type: u1 }",
        4,
        "declared twice",
    );
    refuses(
        "seq: [{ id: a, size: b }]\ninstances:\n  b: { value: c }\n  c: { value: b }",
        4,
        "needed to compute itself",
    );
}

#[test]
fn what_a_field_needs_is_never_dropped() {
    refuses(
        "seq:\n  - { id: a, type: f4 }\n  - { id: b, size: a.to_i }",
        4,
        "cannot compute a float",
    );
    refuses(
        "seq:\n  - { id: a, size: 2, process: rol(1) }",
        3,
        "no codec for `rol(1)`",
    );
    refuses(
        "seq:\n  - { id: a, type: f4, valid: { max: 1.5 } }",
        3,
        "cannot compute a float",
    );
    refuses(
        "seq:\n  - { id: a, type: test }",
        3,
        "holds itself without end",
    );
}

#[test]
fn a_value_that_depends_on_when_it_is_asked_for_is_refused() {
    refuses(
        "instances:\n  a: { type: u1 }",
        3,
        "wherever the stream happens to be",
    );
    let format = "seq: [{ id: a, type: part }]\ntypes:\n  part:\n    instances:\n      next: { pos: _io.pos, type: u1 }";
    refuses(format, 6, "where the stream is");
}

#[test]
fn a_positioned_instance_that_needs_a_later_field_is_refused() {
    let format = "
seq:
  - { id: entry, type: entry }
  - { id: offset, type: u1 }
types:
  entry: { instances: { data: { pos: _parent.offset, type: u1 } } }";
    refuses(format, 3, "`offset` is needed before it is read");
}

#[test]
fn a_missing_import_and_a_cycle_are_errors() {
    let importing = |id: &str, other: &str| format!("meta:\n  id: {id}\n  imports:\n    - {other}");
    let refusal = |other: &str| {
        import_files(&[
            ("a.ksy", &importing("a", other)),
            ("b.ksy", &importing("b", "a")),
        ])
        .unwrap_err()
    };
    for (other, file, cause) in [
        ("b", "b.ksy", "form a cycle"),
        ("a", "a.ksy", "form a cycle"),
        ("c", "a.ksy", "cannot read"),
        ("/c", "a.ksy", "-I"),
    ] {
        let problem = refusal(other);
        assert!(
            problem.place.file.ends_with(file)
                && problem.place.line == 4
                && problem.message.contains(cause),
            "{problem}"
        );
    }
}
