//! The compact value.

use bytespec_executor::{Tape, Value};

use crate::{ARCHIVE, archive_bytes, format};

#[test]
fn a_tape_has_what_a_value_has() {
    let (format, bytes) = (format(ARCHIVE), archive_bytes());
    let (tape, value) = (
        format.read_tape(&bytes).unwrap(),
        format.read(&bytes).unwrap(),
    );
    let entry = tape.root().at("entries[0]").unwrap();
    assert_eq!(
        Vec::from_iter(entry.fields().map(|(name, _)| name)),
        ["kind", "flags", "body"]
    );
    assert_eq!(entry.at("body.text").unwrap().text(), Some("hi"));
    assert_eq!(entry.get("flags").unwrap().number(), Some(5));
    assert_eq!(
        tape.root().at("entries[2].body.data").unwrap().bytes(),
        Some(&[0xab][..])
    );
    assert_eq!(tape.root().get("entries").unwrap().elements().len(), 3);
    assert_eq!(Some(&entry.to_value()), value.at("entries[0]"));
    assert_eq!(
        Tape::from_value(&format, &value)
            .unwrap()
            .to_bytes()
            .unwrap(),
        bytes
    );
}

#[test]
fn a_part_is_replaced_whole_or_not_at_all() {
    let format = format("struct A { has: bool, n: u8 if has, items: [i8; ..] }");
    let mut tape = format.read_tape(&[0, 1, 2]).unwrap();
    let wrong = Value::Array(vec![Value::Int(5), Value::Int(500)]);
    assert_eq!(tape.set("items", &wrong).unwrap_err().path(), "items[1]");
    assert!(tape.set("items[2]", &Value::Int(1)).is_err());
    assert_eq!(tape.to_bytes().unwrap(), [0, 1, 2]);

    tape.set("has", &Value::Bool(true)).unwrap();
    tape.set("n", &Value::Int(9)).unwrap();
    assert_eq!(tape.to_bytes().unwrap(), [1, 9, 1, 2]);
    tape.set("n", &Value::Absent).unwrap();
    assert_eq!(tape.to_bytes().unwrap_err().path(), "n");
}
