//! The parser and the checker, and every back end on what they accept.

use bytespec_codegen::Config;
use bytespec_executor::{ByteOrder, ErrorKind, Limits, Options, Spec};
use bytespec_front::source::SourceFile;
use bytespec_layout::Selection;

use crate::target::{Target, files_in};

/// Text is explained or accepted. If it is accepted, no back end fails, and formatting changes nothing but its look.
pub const SPEC: Target = Target {
    name: "spec",
    check,
    seeds,
};

const NAME: &str = "fuzzed.bspec";

fn check(input: &[u8]) {
    let text = String::from_utf8_lossy(input);
    let spec = match bytespec_front::compile(NAME, &text) {
        Ok(spec) => spec,
        Err(report) => return assert!(report.to_string().contains(NAME), "{report}"),
    };
    let format = |text: &str| bytespec_editor::format(&SourceFile::new(NAME, None, text)).unwrap();
    let formatted = format(&text);
    assert_eq!(format(&formatted), formatted);
    bytespec_front::compile(NAME, &formatted).expect("a formatted spec still compiles");

    let mut config = Config::default();
    config.random = true;
    bytespec_codegen::source(NAME, bytespec_codegen::generate(&spec, &config))
        .expect("generated Rust parses");
    let selection = Selection::all(&spec);
    drop((selection.markdown(), selection.c_header()));

    let names: Vec<String> = spec
        .structs
        .iter()
        .map(|item| item.name.text.clone())
        .collect();
    let spec = Spec::new(spec);
    for name in names {
        for bytes in [&[0; 64], &[1; 64], input] {
            check_rewriting(&spec, &name, bytes);
        }
    }
}

/// Law 1, on whatever value the start of `bytes` holds.
fn check_rewriting(spec: &Spec, name: &str, bytes: &[u8]) {
    let limits = Limits::new().work(1 << 16).memory(1 << 16).depth(16);
    let options = Options::new()
        .type_name(name)
        .endian(ByteOrder::Big)
        .limits(limits);
    let Ok(format) = spec.format(&options) else {
        return;
    };
    let Ok((value, _)) = format.read_prefix(bytes) else {
        return;
    };
    match format.write(&value).map(|written| format.read(&written)) {
        Ok(Err(error)) if error.kind() == ErrorKind::Limit => {}
        Ok(again) => assert_eq!(again, Ok(value)),
        Err(_) => {}
    }
}

/// The examples of the language reference, which are short and show every construct.
fn seeds() -> Vec<Vec<u8>> {
    let pages = String::from_utf8(files_in("docs/language", ".md").concat()).unwrap();
    let blocks = pages.split("```bspec").skip(1);
    let examples =
        blocks.filter_map(|block| Some(block.split_once('\n')?.1.split_once("```")?.0.into()));
    examples.chain(files_in("spec", "mo.bspec")).collect()
}
