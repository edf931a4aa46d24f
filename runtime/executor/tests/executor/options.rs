//! Choosing a type, a byte order and parameters.

use bytespec_executor::{ByteOrder, Options, Spec, Value};

use crate::spec;

const SPEC: &str = "
    enum Mode: u8 { Short, Long }
    struct First { a: u8 }
    struct Event(word: 2 | 4, mode: Mode, tagged: bool) {
        address: uint(word),
        extra: u8 if mode == Mode::Long && tagged,
    }";

fn event() -> Options {
    let options = Options::new().type_name("Event").endian(ByteOrder::Big);
    options
        .param("word", "0x2")
        .param("mode", "Long")
        .param("tagged", true)
}

#[test]
fn parameters_are_given_as_text() {
    let value = spec(SPEC)
        .format(&event())
        .unwrap()
        .read(&[1, 2, 3])
        .unwrap();
    assert_eq!(value.get("address"), Some(&Value::Int(0x102)));
    assert_eq!(value.get("extra"), Some(&Value::Int(3)));
}

#[test]
fn each_mistake_says_what_would_do() {
    let bare = Options::new().type_name("Event").param("word", 2);
    let cases = [
        (
            event().type_name("Evnt"),
            "the spec has no struct `Evnt`; did you mean `Event`?",
        ),
        (
            event().param("wrd", 2),
            "`Event` has no parameter `wrd`; did you mean `word`?",
        ),
        (
            event().param("word", 3),
            "the parameter `word` is a number in 2 | 4, not `3`",
        ),
        (
            event().param("mode", 2),
            "the parameter `mode` is a variant of `Mode`, not `2`",
        ),
        (
            bare.clone(),
            "`Event` needs the parameter `mode`: a variant of `Mode`",
        ),
        (
            bare.param("mode", "Mode::Short").param("tagged", false),
            "`Event` leaves its byte order open; choose the endian `little` or `big`",
        ),
    ];
    for (options, message) in cases {
        assert_eq!(
            spec(SPEC).format(&options).unwrap_err().to_string(),
            message
        );
    }
}

#[test]
fn a_spec_loads_from_the_files_of_a_generated_module() {
    let files = [
        ("a.bspec", "use \"b.bspec\"; struct A { b: B }"),
        ("b.bspec", "struct B { n: i8 }"),
    ];
    let format = Spec::from_sources(&files)
        .unwrap()
        .format(&Options::new())
        .unwrap();
    assert_eq!(
        format.read(&[255]).unwrap().at("b.n"),
        Some(&Value::Int(-1))
    );
}
