//! The examples in `docs/language.md`.

use bytespec_front::compile_files;

const REFERENCE: &str = include_str!("../../../../docs/language.md");

pub(crate) struct Example {
    pub(crate) text: &'static str,
    is_error: bool,
}

pub(crate) fn examples() -> impl Iterator<Item = Example> {
    REFERENCE.split("\n```").filter_map(|block| {
        let (kind, text) = block.strip_prefix("bspec")?.split_once('\n')?;
        Some(Example {
            text,
            is_error: kind.trim_end() == ",error",
        })
    })
}

/// Every `E0123` in `text`.
fn codes_in(text: &str) -> impl Iterator<Item = u16> {
    text.split("E0")
        .skip(1)
        .filter_map(|rest| rest.get(..3)?.parse().ok())
}

#[test]
fn each_example_compiles_or_fails_with_the_codes_that_it_names() {
    // An example whose first line is `// name.bspec` can be used by the others.
    let named = examples().filter_map(|example| {
        Some((
            example.text.lines().next()?.strip_prefix("// ")?,
            example.text,
        ))
    });
    let mut files: Vec<(&str, &str)> = std::iter::once(("", "")).chain(named).collect();
    assert_eq!(examples().count(), REFERENCE.matches("```bspec").count());
    for Example { text, is_error } in examples() {
        files[0] = ("example.bspec", text);
        match compile_files(&files) {
            Ok(_) => assert!(!is_error, "this should fail:\n{text}"),
            Err(report) => assert_eq!(
                crate::codes(&report),
                codes_in(text).filter(|_| is_error).collect::<Vec<_>>(),
                "{report}"
            ),
        }
    }
}
