use bytespec_sampleprof::{
    Context, ErrorKind, Format, Location, MAX_DEPTH, Name, SampleProfile, WriteOptions,
};

use crate::{CONTEXTS, INLINED, PROBES, VTABLES, read, text_of};

#[test]
fn canonical_text_comes_back() {
    for text in [INLINED, PROBES, CONTEXTS, VTABLES] {
        assert_eq!(text_of(&read(text)), text);
    }
}

#[test]
fn text_as_editors_save_it_reads_the_same() {
    for text in [INLINED, PROBES, CONTEXTS, VTABLES] {
        for saved in [
            text.replace('\n', "\r\n"),
            text.replace('\n', "\r"),
            text.replace('\n', " \t\n\n  # a note\n"),
            format!("\u{feff}{}", text.trim_end()),
        ] {
            assert_eq!(read(&saved), read(text));
        }
    }
}

#[test]
fn repeated_entries_add_up() {
    let profile = read("f:3:1\n 1: 1 g:1\n 2: g:2\n  0: 2\nf:4:1\n 2: g:1\n  0: 1\n 1: 3 g:2\n");
    assert_eq!(text_of(&profile), "f:7:2\n 1: 4 g:3\n 2: g:3\n  0: 3\n");
}

#[test]
fn a_bad_line_is_named() {
    for (text, message) in [
        ("f:1\n", "line 1: expected a function"),
        (" 1: 1\n", "line 1: expected a function"),
        ("f:1:1\r\n\r\n 1: 1 g\r\n", "line 3: expected `LINE"),
        ("f:1:1\n 1: -1\n", "line 2: expected `LINE"),
        ("f:1:1\n 1:\n", "line 2: expected `LINE"),
        ("f:1:1\n\t1: 1\n", "line 2: expected a function"),
        ("f:1:1\n !Color: 1\n", "line 2: expected `LINE"),
        ("f:1:1\n[g]:1:1\n", "line 2: expected a context in brackets"),
        ("[f:1 @ ]:1:1\n", "line 1: expected a context"),
        ("f:18446744073709551615:0\nf:1:0\n", "line 2: a sum"),
    ] {
        let error = SampleProfile::read(text.as_bytes()).unwrap_err();
        assert!(error.message().starts_with(message), "{text:?}: {error}");
    }
}

#[test]
fn a_name_that_would_not_read_back_is_refused() {
    let (mut with_function, mut with_inlinee, mut with_call) = (read(""), read(""), read(""));
    with_function.function(Context::of(Name::new("f:1:1\ng")));
    let (f, place) = (Context::of(Name::new("f")), Location::new(1, 0));
    with_inlinee
        .function(f.clone())
        .inlinee(place, Name::new("3d"));
    with_call
        .function(f)
        .line(place)
        .calls
        .insert(Name::new("a:1 b"), 1);
    for profile in [with_function, with_inlinee, with_call] {
        let error = profile
            .to_bytes(&WriteOptions::new(Format::Text))
            .unwrap_err();
        assert_eq!(error.kind(), ErrorKind::WouldLoseData);
    }
}

#[test]
fn the_deepest_inlining_survives_every_form() {
    let nested = |depth: usize| {
        let inlinees = (1..=depth).map(|indent| format!("{:indent$}1: f:1\n", ""));
        format!("f:1:1\n{}", inlinees.collect::<String>())
    };
    let profile = read(&nested(MAX_DEPTH));
    for format in [Format::Text, Format::Binary, Format::Extensible] {
        let bytes = profile.to_bytes(&WriteOptions::new(format)).unwrap();
        assert!(SampleProfile::read(&bytes).unwrap() == profile);
    }
    let error = SampleProfile::read(nested(MAX_DEPTH + 1).as_bytes()).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Limit);
}
