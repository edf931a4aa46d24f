//! What the build script and the option `serde` give.

use binary::prelude::*;
use derive_tests_renamed::capture::Capture;
use derive_tests_renamed::Session;
use serde_json::json;

fn capture() -> serde_json::Value {
    json!({
        "endian": "big",
        "level": "High",
        "kind": 1,
        "flags": 0x81,
        "digest": vec![7; 33],
        "rows": [vec![9; 33]],
        "body": { "packed_text": { "plain": [1, 2], "stored": null } },
    })
}

#[test]
fn owned_values_go_through_serde() {
    let document = json!({ "captures": [capture()], "urgency": "Low" });
    let session: Session = serde_json::from_value(document.clone()).unwrap();
    assert_eq!(serde_json::to_value(&session).unwrap(), document);
    let bytes = session.to_bytes().unwrap();
    assert_eq!(bytes[..7], [1, 0x12, 0x34, 1, 1, 0x81, 7]);

    let text = serde_json::to_string(&Session::from_bytes(&bytes).unwrap()).unwrap();
    let again: Session = serde_json::from_str(&text).unwrap();
    assert!(text.contains(r#""stored":[120,"#), "{text}");
    assert_eq!(again.to_bytes(), Ok(bytes));
}

#[test]
fn an_absent_field_may_be_left_out_but_an_array_must_have_its_length() {
    let mut document = capture();
    document.as_object_mut().unwrap().remove("rows");
    assert_eq!(
        serde_json::from_value::<Capture>(document.clone())
            .unwrap()
            .rows,
        None
    );
    document["digest"] = json!([1]);
    let error = serde_json::from_value::<Capture>(document)
        .unwrap_err()
        .to_string();
    assert!(error.contains("expected 33 elements, found 1"), "{error}");
}

#[test]
fn cargo_is_told_of_the_spec_and_of_what_it_uses() {
    let printed = include_str!(concat!(env!("OUT_DIR"), "/../output"));
    let watched = printed
        .lines()
        .filter_map(|line| line.strip_prefix("cargo:rerun-if-changed="));
    let specs = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("specs");
    let expected = ["capture.bspec", "parts.bspec"].map(|name| specs.join(name));
    assert_eq!(
        watched.map(std::path::PathBuf::from).collect::<Vec<_>>(),
        expected
    );
}
