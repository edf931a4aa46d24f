//! Running one of Kaitai's `.kst` tests on the dump that an imported spec gives.

use std::fs;
use std::path::{Path, PathBuf};

use bytespec_executor::json::Dump;
use bytespec_executor::{Options, Spec};
use saphyr_parser::{Event, Parser};
use serde_json::Value;

use crate::expected::{Expected, inside};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

#[derive(Default)]
struct Test {
    id: String,
    data: String,
    expects_failure: bool,
    /// Each path with its value. A path that must fail has none.
    assertions: Vec<(String, Option<String>)>,
}

/// A `.kst` is keys with single values, apart from the lists `asserts` and `imports`.
fn parse(text: &str) -> Result<Test> {
    let (mut test, mut key, mut depth) = (Test::default(), None::<String>, 0);
    for event in Parser::new_from_str(text) {
        match event?.0 {
            Event::MappingStart(..) => (key, depth) = (None, depth + 1),
            Event::MappingEnd => (key, depth) = (None, depth - 1),
            Event::SequenceStart(..) | Event::SequenceEnd => key = None,
            Event::Scalar(value, ..) => match (key.take().as_deref(), test.assertions.last_mut()) {
                (None, _) if depth == 1 && value == "exception" => {
                    (test.expects_failure, key) = (true, Some(value.into()))
                }
                (None, _) => key = Some(value.into()),
                (Some("id"), _) => test.id = value.into(),
                (Some("data"), _) => test.data = value.into(),
                (Some("actual"), _) => test.assertions.push((value.into(), None)),
                (Some("expected"), Some(last)) => last.1 = Some(value.into()),
                _ => {}
            },
            _ => {}
        }
    }
    Ok(test)
}

/// The outcome of a test, and what there is to say about it.
pub(crate) fn run(gallery: &Path, tests: &Path, path: &Path) -> Result<(&'static str, String)> {
    let test = parse(&fs::read_to_string(path)?)?;
    let formats = tests.join("formats");
    let source = formats.join(format!("{}.ksy", test.id));
    let imported =
        match bytespec_import::import(&source, &[formats.join("ks_path"), gallery.to_owned()]) {
            Ok(imported) => imported,
            Err(problem) if test.expects_failure => {
                return Ok(("tests of a failure refused", problem.message));
            }
            Err(problem) => return Ok(("tests refused", problem.message)),
        };
    let spec = Spec::from_text("imported.bspec", &imported.text)?;
    let (bytes, mut json) = (fs::read(tests.join("src").join(&test.data))?, Vec::new());
    let outcome = Dump::new(&spec.format(&Options::new())?).write(&bytes, &mut json);
    match (outcome, test.expects_failure) {
        (Ok(_), true) => return Ok(("tests of a failure WRONG", "the data was accepted".into())),
        (Err(_), true) => return Ok(("tests of a failure that fail", String::new())),
        (Err(error), false) => return Ok(("tests whose data is rejected", error.to_string())),
        (Ok(_), false) if test.assertions.is_empty() => {
            return Ok(("tests with no values that read", String::new()));
        }
        (Ok(_), false) => {}
    }
    let dump: Value = serde_json::from_slice(&json)?;
    let mut missing = Vec::new();
    for (path, expected) in &test.assertions {
        let is_warned_of = |word: &str| {
            imported.warnings.iter().any(|warning| {
                warning
                    .message
                    .starts_with(&format!("`{word}` is not shown"))
            })
        };
        let expected = expected.as_deref().map(Expected::parse).transpose()?;
        match (follow(&dump, path), expected) {
            (Err(word), _) if is_warned_of(&word) => missing.push(&**path),
            (Ok(actual), Some(expected)) if expected.is(&actual, spec.ir()) => {}
            (Err(word), Some(Expected::Null)) if path.ends_with(&word) => {}
            (Err(word), _) if word.starts_with('_') || is_parameter(&imported.files, &word)? => {
                missing.push(path)
            }
            (actual, expected) => {
                return Ok((
                    "tests WRONG",
                    format!("{path} is {actual:?}, not {expected:?}"),
                ));
            }
        }
    }
    Ok(match missing.is_empty() {
        true => ("tests that give all values", String::new()),
        false => ("tests with values that are not shown", missing.join(", ")),
    })
}

/// Whether a format declares a parameter of this name. A dump shows none.
fn is_parameter(files: &[PathBuf], name: &str) -> Result<bool> {
    for file in files {
        let text = fs::read_to_string(file)?;
        let mut lists = text
            .split("params:")
            .skip(1)
            .flat_map(|rest| rest.split("seq:").next());
        if lists.any(|list| list.contains(&format!("id: {name}\n"))) {
            return Ok(true);
        }
    }
    Ok(false)
}

/// The value at a path such as `items[1].body.as<text>.size`, or the word that the dump lacks.
fn follow(dump: &Value, path: &str) -> std::result::Result<Value, String> {
    let mut value = dump.clone();
    let words = path
        .trim()
        .split(['.', '['])
        .filter(|word| !word.starts_with("as<"));
    for word in words {
        value = step(&value, word).ok_or(word)?;
    }
    Ok(value)
}

fn step(value: &Value, word: &str) -> Option<Value> {
    let index = word
        .strip_suffix(']')
        .and_then(|index| index.parse::<usize>().ok());
    match (value, index, word) {
        (Value::Object(fields), ..) => match fields.get(word.trim_start_matches('_')) {
            Some(found) => Some(found.clone()),
            None => step(inside(value)?, word),
        },
        (Value::Array(items), Some(index), _) => items.get(index).cloned(),
        (Value::Array(items), _, "size") => Some(items.len().into()),
        (Value::String(hex), Some(index), _) => Some(
            u8::from_str_radix(hex.get(2 * index..2 * index + 2)?, 16)
                .ok()?
                .into(),
        ),
        (Value::String(hex), _, "size") => Some((hex.len() / 2).into()),
        (Value::Number(number), _, "to_s") => Some(number.to_string().into()),
        _ => None,
    }
}
