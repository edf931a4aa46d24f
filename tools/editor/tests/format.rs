//! The formatter.

use std::fs;
use std::path::{Path, PathBuf};

use bytespec_front::source::SourceFile;
use bytespec_front::{Folder, LexemeKind, lex};

fn format(text: &str) -> String {
    bytespec_editor::format(&SourceFile::new("test.bspec", None, text)).unwrap()
}

#[track_caller]
fn assert_formats(text: &str, expected: &str) {
    assert_eq!(format(text), expected);
    assert_eq!(format(expected), expected, "formatting again");
}

#[test]
fn spaces_follow_the_grammar() {
    assert_formats(
        "endian  big ;struct A ( n : 1 ..= 2|4 ){a:[ u8;.. ]within(n- -1)*2 ,b:u8=crc32 ( .. ) if ! ( a [ 0 ]==K :: X ),}",
        "endian big;\nstruct A(n: 1..=2 | 4) { a: [u8; ..] within (n - -1) * 2, b: u8 = crc32(..) if !(a[0] == K::X) }\n",
    );
    assert_formats(
        "enum E:u8{A=1,..}struct Z{\n}",
        "enum E: u8 { A = 1, .. }\nstruct Z {}\n",
    );
    assert_formats(
        "struct A{a:u8 where a in 1..else unsupported}",
        "struct A { a: u8 where a in 1.. else unsupported }\n",
    );
}

#[test]
fn a_quoted_check_is_spaced_as_the_formatter_would() {
    let text =
        "struct A{a:[u8;2]where-a [0]<0&&mask ( a in 1 ..= 2|4 )!=0,b:[u8 for i in 0 .. a[1]]}";
    let quoted = "-a[0] < 0 && mask(a in 1..=2 | 4) != 0";
    assert_formats(
        text,
        &format!("struct A {{ a: [u8; 2] where {quoted}, b: [u8 for i in 0..a[1]] }}\n"),
    );
    let spec = bytespec_front::compile("test.bspec", text).unwrap();
    let (_, field) = spec.structs[0].fields().next().unwrap();
    assert_eq!(field.check.as_ref().unwrap().text, quoted);
}

#[test]
fn a_list_on_several_lines_has_one_element_on_each() {
    assert_formats(
        "struct A\n{\n\n\n\ta: u8, b: match a { 0 => x: u8,\n_ => y } within 1,\n\n\n c: u8\nif a > 0\n\n}",
        "struct A {\n    a: u8,\n    b: match a {\n        0 => x: u8,\n        _ => y,\n    } within 1,\n\n    c: u8\n        if a > 0,\n}\n",
    );
}

#[test]
fn a_long_list_is_broken_up() {
    let name = "x".repeat(50);
    assert_formats(
        &format!("struct A {{ a{name}: u8, b{name}: u8 }}"),
        &format!("struct A {{\n    a{name}: u8,\n    b{name}: u8,\n}}\n"),
    );
}

#[test]
fn comments_stay_where_they_are() {
    assert_formats(
        "\u{feff}//! Top  \r\nstruct A { // é\r\n/// Doc\r\na: /* in */u8,   // after\r\nb: u8 // last\r\n// own\r\n}",
        "//! Top\nstruct A { // é\n    /// Doc\n    a: /* in */ u8, // after\n    b: u8, // last\n    // own\n}\n",
    );
}

#[test]
fn text_that_does_not_parse_is_refused() {
    let report = bytespec_editor::format(&SourceFile::new("bad.bspec", None, "struct A { a u8 }"))
        .unwrap_err();
    assert!(report.to_string().contains("bad.bspec:1:"), "{report}");
}

fn specs() -> Vec<PathBuf> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let files = ["spec", "generated-tests/specs"]
        .into_iter()
        .flat_map(|folder| fs::read_dir(root.join(folder)).unwrap());
    let specs: Vec<PathBuf> = files
        .map(|file| file.unwrap().path())
        .filter(|path| path.extension() == Some("bspec".as_ref()))
        .collect();
    assert!(specs.len() > 10);
    specs
}

/// The IR, without places in the text.
fn meaning(path: &Path, text: &str) -> String {
    let mut spec =
        bytespec_front::compile_with("test.bspec", text, &Folder(path.parent().unwrap())).unwrap();
    spec.sources.files.clear();
    let text = format!("{spec:?}");
    text.split("Span {")
        .flat_map(|part| part.split_once('}'))
        .map(|(_, rest)| rest)
        .collect()
}

fn comments(text: &str) -> Vec<&str> {
    let comments = lex(text)
        .into_iter()
        .filter(|lexeme| lexeme.kind == LexemeKind::Comment);
    comments
        .map(|comment| text[comment.range].trim_end())
        .collect()
}

/// The same tokens, with other white space and further comments between them.
fn mangled(text: &str, rng: &mut fastrand::Rng) -> String {
    const GAPS: [&str; 10] = [
        " ",
        " ",
        " ",
        " ",
        "\t",
        "\n",
        "\n\n\n  ",
        " /* é */ ",
        " // x\n",
        " /* a\nb */ ",
    ];
    let words = lex(text).into_iter().map(|lexeme| &text[lexeme.range]);
    words
        .flat_map(|word| {
            [
                word,
                if word.starts_with("//") {
                    "\n"
                } else {
                    GAPS[rng.usize(..GAPS.len())]
                },
            ]
        })
        .collect()
}

#[test]
fn formatting_keeps_the_ir_and_the_comments_and_is_idempotent() {
    let mut rng = fastrand::Rng::with_seed(1);
    for path in specs() {
        let original = SourceFile::new("", None, &fs::read_to_string(&path).unwrap()).text;
        let expected = meaning(&path, &original);
        for text in [
            mangled(&original, &mut rng),
            mangled(&original, &mut rng),
            original,
        ] {
            let formatted = format(&text);
            assert!(
                meaning(&path, &formatted) == expected,
                "{}:\n{formatted}",
                path.display()
            );
            assert_eq!(comments(&formatted), comments(&text), "{}", path.display());
            let again = format(&formatted);
            assert_eq!(
                again.lines().zip(formatted.lines()).find(|(a, b)| a != b),
                None,
                "{}",
                path.display()
            );
            assert_eq!(again.len(), formatted.len());
        }
    }
}
