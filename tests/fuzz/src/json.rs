//! JSON on its way to a file.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use bytespec_executor::json::{Document, Dump};
use bytespec_executor::{ErrorKind, Options, Spec};
use bytespec_formats::BUNDLED;

use crate::formats;
use crate::target::Target;

/// What `bytespec encode` does. A file that it writes must read back as the value of the JSON.
pub const ENCODE: Target = Target {
    name: "encode",
    check,
    seeds,
};

static SPECS: LazyLock<BTreeMap<&str, Spec>> = LazyLock::new(|| {
    let specs = BUNDLED.iter();
    specs
        .map(|spec| (spec.name, Spec::from_sources(spec.files).unwrap()))
        .collect()
});

fn check(json: &[u8]) {
    let Ok(document) = Document::parse(json) else {
        return;
    };
    let spec = document.spec_name().and_then(|name| SPECS.get(name));
    let Some(Ok(format)) = spec.map(|spec| spec.format(&document.options())) else {
        return;
    };
    let Ok(bytes) = document.encode(&format) else {
        return;
    };
    let value = match format.read(&bytes) {
        Err(error) if error.kind() == ErrorKind::Limit => return,
        result => result.expect("what is encoded can be read"),
    };
    assert_eq!(format.write(&value), Ok(bytes));
}

fn seeds() -> Vec<Vec<u8>> {
    let mut dumps = Vec::new();
    for target in formats::ALL {
        let Some(spec) = SPECS.get(target.name) else {
            continue;
        };
        let format = spec.format(&Options::new()).unwrap();
        for bytes in (target.seeds)().iter().step_by(3) {
            let mut json = Vec::new();
            if Dump::new(&format)
                .spec_name(target.name)
                .write(bytes, &mut json)
                .is_ok()
            {
                dumps.push(json);
            }
        }
    }
    dumps
}
