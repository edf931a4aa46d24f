//! Tests of the way from a spec's text to the IR.

mod codecs;
mod derivation;
mod files;
mod limits;
mod looking_ahead;
mod losses;
mod lowering;
mod name_errors;
mod reference;
mod syntax_errors;
mod type_errors;

use bytespec_front::ir::{Field, Spec, Struct};
use bytespec_front::{Report, compile};

fn accept(text: &str) -> Spec {
    compile("test.bspec", text).unwrap()
}

fn reject(text: &str) -> Report {
    compile("test.bspec", text).expect_err("the spec should be rejected")
}

fn codes(report: &Report) -> Vec<u16> {
    report.diagnostics.iter().map(|found| found.code).collect()
}

fn item<'a>(spec: &'a Spec, name: &str) -> &'a Struct {
    &spec[spec.struct_named(name).expect("the struct should exist")]
}

fn field<'a>(item: &'a Struct, name: &str) -> &'a Field {
    let mut fields = item.fields().map(|(_, field)| field);
    fields
        .find(|field| item[field.var].name.text == name)
        .expect("the field should exist")
}

/// Declares tests that each expect these codes and no other, and pin what the user sees.
macro_rules! mistakes {
    ($($name:ident: $($code:literal)+, $text:expr;)*) => {$(
        #[test]
        fn $name() {
            let report = crate::reject($text);
            assert_eq!(crate::codes(&report), [$($code),+], "{report}");
            insta::with_settings!({ omit_expression => true, prepend_module_to_snapshot => false }, {
                insta::assert_snapshot!(stringify!($name), report);
            });
        }
    )*};
}
use mistakes;
