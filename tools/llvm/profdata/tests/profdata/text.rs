//! The text form.

use bytespec_profdata::{ErrorKind, Function, Name, Profile, ShowOptions};

use crate::{lines, merged_text, sample, words};

#[test]
fn a_raw_profile_gives_the_text_that_llvm_gives() {
    let text = merged_text(&sample("v10-le64-ir-values.profraw"));
    assert_eq!(text.as_bytes(), sample("v10-le64-ir-values.proftext"));
}

#[test]
fn a_raw_profile_is_shown_as_llvm_shows_it() {
    let mut options = ShowOptions::default();
    (options.all_functions, options.counts, options.binary_ids) = (true, true, true);
    (options.ic_targets, options.memop_sizes) = (true, true);
    let mut shown = Vec::new();
    let profile = Profile::read(&sample("v10-le64-ir-values.profraw"), &[]).unwrap();
    profile.show(&options, &mut shown).unwrap();
    assert_eq!(shown, sample("v10-le64-ir-values.show"));
}

#[test]
fn text_reads_back_however_it_was_saved() {
    for kind in ["ir-values", "ir-vtables", "ir-temporal-blockcov", "fe-mcdc"] {
        let text = merged_text(&sample(&format!("v10-le64-{kind}.profraw")));
        let saved = [
            text.clone(),
            text.replace('\n', "\r"),
            text.replace('\n', "\r\n"),
            format!("\u{feff}{text}"),
            text.replace('\n', " \t\n\n\t"),
            text.trim_end().to_owned(),
            format!("# 计数器 für Überdeckung\n{text}"),
        ];
        for saved in saved {
            assert_eq!(merged_text(saved.as_bytes()), text);
        }
    }
}

#[test]
fn names_and_numbers_have_all_their_spellings() {
    let text =
        merged_text(":IR\nnaïve\n0x10\n1\n1\n$main\n010\n1\n2\n-[A b:]\n0b11\n1\n3".as_bytes());
    assert_eq!(words(&text), ":ir $main 8 1 2 -[A b:] 3 1 3 naïve 16 1 1");
}

#[test]
fn a_mistake_is_reported_with_its_line() {
    let mistakes = [
        (
            ":ir :sample",
            "corrupt: line 2: expected a flag such as `:ir`, found `:sample`",
        ),
        (
            "f x",
            "corrupt: line 2: expected a function's hash, found `x`",
        ),
        (
            "f 1 0",
            "corrupt: line 3: expected a number of counters above 0, found `0`",
        ),
        ("f 1 1 -1", "corrupt: line 4: expected a count, found `-1`"),
        (
            "f 1 1 1 $1 256",
            "corrupt: line 6: expected a bitmap byte, found `256`",
        ),
        (
            "f 1 1 1 2 1 0 1",
            "corrupt: line 8: expected a new value kind from 0 to 2, found `1`",
        ),
        (
            "f 1 1 1 1 1 1 1 8",
            "corrupt: line 9: expected `value:count`, found `8`",
        ),
        (
            "f 1 1152921504606846976 1",
            "truncated: expected a count after line 4",
        ),
    ];
    for (words, message) in mistakes {
        assert_eq!(
            Profile::read(&lines(words), &[]).unwrap_err().to_string(),
            message
        );
    }
    let utf16 = Profile::read(b"\xff\xfef\0\n\x001\0", &[]).unwrap_err();
    assert_eq!(utf16.kind(), ErrorKind::Corrupt);
}

#[test]
fn a_name_that_would_not_read_back_is_refused() {
    let traced = b":temporal_prof_traces\n1\n1\n1\nf\nf\n1\n1\n1\n";
    for name in ["a\n1", "", "#a", " a", ":ir", "2", "$1", "\u{feff}a", "a,b"] {
        let mut profile = Profile::read(traced, &[]).unwrap();
        let name = Name::new(name);
        profile.traces.sample[0].functions.push(name.md5());
        profile.functions.push(Function::new(name, 1, vec![1]));
        let mut text = Vec::new();
        let error = profile.write_text(&mut text).unwrap_err();
        assert!(error.to_string().contains("cannot hold the name"));
        assert!(text.is_empty());
    }
}

#[test]
fn an_empty_trace_does_not_swallow_the_next_line() {
    let profile = Profile::read(b":temporal_prof_traces\n1\n1\n1\n,\nf\n1\n1\n1\n", &[]).unwrap();
    let mut text = Vec::new();
    profile.write_text(&mut text).unwrap();
    assert_eq!(Profile::read(&text, &[]).unwrap(), profile);
}

#[test]
fn text_is_recognised_even_if_its_first_name_is_not_utf8() {
    let profile = Profile::read(b"# comment\ncaf\xe9\n1\n1\n1\n", &[]).unwrap();
    let mut text = Vec::new();
    profile.write_text(&mut text).unwrap();
    assert_eq!(Profile::read(&text, &[]).unwrap(), profile);
}
