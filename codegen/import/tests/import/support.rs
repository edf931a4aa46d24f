use std::fs;

use bytespec_executor::json::{Document, Dump};
use bytespec_executor::{Format, Options, Spec};
use bytespec_import::{Imported, Problem};
use serde_json::Value;

/// Imports the first of some files.
pub(crate) fn import_files(files: &[(&str, &str)]) -> Result<Imported, Problem> {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    bytespec_import::import(
        &folder.path().join(files[0].0),
        &[folder.path().join("library")],
    )
}

/// Imports a big-endian format called `test`. `body` starts on its second line.
pub(crate) fn import(body: &str) -> Result<Imported, Problem> {
    let meta = "meta: { id: test, endian: be, encoding: ASCII }";
    import_files(&[(
        "test.ksy",
        &format!("{meta}\n{}", body.trim_start_matches('\n')),
    )])
}

fn format(imported: &Imported) -> Format {
    let spec = Spec::from_text("test.bspec", &imported.text).unwrap();
    assert!(
        bytespec_front::warnings(spec.ir()).is_none(),
        "{}",
        imported.text
    );
    spec.format(&Options::new()).unwrap()
}

/// The dump of some bytes, which must encode to them again. It has no `$` keys and no empty `rest`.
#[track_caller]
pub(crate) fn dump(imported: &Imported, bytes: &[u8]) -> Value {
    let (format, mut json) = (format(imported), Vec::new());
    if let Err(error) = Dump::new(&format).write(bytes, &mut json) {
        panic!("{error}\n{}", imported.text);
    }
    assert_eq!(
        Document::parse(&json).unwrap().encode(&format).unwrap(),
        bytes
    );
    let mut value = serde_json::from_slice(&json).unwrap();
    tidy(&mut value);
    value
}

fn tidy(value: &mut Value) {
    match value {
        Value::Object(fields) => {
            fields.retain(|name, value| !name.starts_with('$') && (name != "rest" || value != ""));
            fields.values_mut().for_each(tidy);
        }
        Value::Array(items) => items.iter_mut().for_each(tidy),
        _ => {}
    }
}

#[track_caller]
pub(crate) fn reads(body: &str, bytes: &[u8], expected: Value) {
    let imported = import(body).unwrap();
    assert_eq!(dump(&imported, bytes), expected, "{}", imported.text);
}

#[track_caller]
pub(crate) fn rejects(body: &str, bytes: &[u8]) {
    assert!(format(&import(body).unwrap()).validate(bytes).is_err());
}

/// Checks the line and a part of the message with which a format is refused.
#[track_caller]
pub(crate) fn refuses(body: &str, line: usize, cause: &str) {
    let problem = import(body).unwrap_err();
    assert!(
        problem.message.contains(cause) && problem.place.line == line,
        "{problem}"
    );
}
