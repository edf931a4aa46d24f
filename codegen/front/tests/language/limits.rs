//! Specs that are huge, deep or mangled get an answer, and never a crash.

use std::fmt::Write;

use bytespec_front::{compile, compile_files};

use crate::{accept, codes, reject};

/// Runs on the stack that a test thread gets by default, whatever the environment says.
fn on_small_stack(job: impl FnOnce() + Send + 'static) {
    std::thread::Builder::new()
        .stack_size(2 << 20)
        .spawn(job)
        .unwrap()
        .join()
        .unwrap();
}

/// One line for each number below `count`, with `#` for the number and `@` for the next.
fn lines(count: usize, template: &str) -> String {
    (0..count).fold(String::new(), |mut text, number| {
        let line = template
            .replace('#', &number.to_string())
            .replace('@', &(number + 1).to_string());
        writeln!(text, "{line}").unwrap();
        text
    })
}

/// Each way to nest: what comes before, repeats before, is in the middle, and repeats after.
const NESTINGS: [[&str; 4]; 10] = [
    ["let v =", "(", "n", ")"],
    ["let v =", "-", "n", ""],
    ["let v =", "n + ", "n", ""],
    ["let v =", "min(n, ", "n", ")"],
    ["let v =", "a[", "0", "]"],
    ["let v =", "if on { n } else ", "{ n }", ""],
    ["let v =", "if on { ", "n", " } else { n }"],
    ["let v =", "on && (", "on", ")"],
    ["x: [u8; n", " - 1", "]", ""],
    ["x:", "[", "u8", "; 1]"],
];

fn nested([start, open, middle, close]: [&str; 4], depth: usize) -> String {
    format!(
        "struct A {{ n: u8, on: bool, a: [u8; 4], {start} {}{middle}{} }}",
        open.repeat(depth),
        close.repeat(depth)
    )
}

#[test]
fn nesting_is_accepted_up_to_the_limit_and_refused_far_past_it() {
    on_small_stack(|| {
        for nesting in NESTINGS {
            assert_eq!(accept(&nested(nesting, 62)).structs[0].members.len(), 4);
            assert_eq!(
                codes(&reject(&nested(nesting, 10_000))),
                [103],
                "{nesting:?}"
            );
        }
        assert_eq!(
            codes(&reject(&nested(["let v =", "if ", "on", ""], 10_000))),
            [101]
        );
        assert_eq!(
            codes(&reject(&nested(["let v = n", ".x", "", ""], 10_000))),
            [103]
        );
        assert_eq!(
            codes(&reject(&nested(
                ["x:", "match n { _ => x: ", "u8", "}"],
                63
            ))),
            [308]
        );
    });
}

#[test]
fn nested_too_deeply() {
    insta::assert_snapshot!(reject(&format!("const N = {}1;", "-".repeat(65))));
}

#[test]
fn long_chains_of_items_need_no_stack() {
    on_small_stack(|| {
        let spec = accept(&(lines(5000, "const C# = C@ + 1;") + "const C5000 = 0;"));
        assert_eq!(spec.consts[0].value, 5000);
        assert_eq!(
            accept(&lines(5000, "struct S# { n: u8, x: [u16; n] }"))
                .structs
                .len(),
            5000
        );
    });
}

#[test]
fn inlining_is_bounded() {
    on_small_stack(|| {
        let chain = lines(500, "struct S# { inline i#: S@ }") + "struct S500 { x: u8 }";
        assert_eq!(codes(&reject(&chain))[0], 317);
        let doubling =
            lines(60, "struct S# { inline a#: S@, inline b#: S@ }") + "struct S60 { _: u8 }";
        assert!(
            codes(&reject(&doubling))
                .iter()
                .all(|code| matches!(code, 205 | 317))
        );
    });
}

#[test]
fn substitution_is_bounded() {
    on_small_stack(|| {
        for step in ["let v@ = v# + v#,", "let v@ = v#,"] {
            let text = format!(
                "struct H {{ v0: u8, {} }} struct A {{ h: H, x: [u8; h.v200] }}",
                lines(200, step)
            );
            assert_eq!(codes(&reject(&text)), [317]);
        }
    });
}

#[test]
fn expression_that_grows_too_large() {
    let text = format!(
        "struct H {{ v0: u8,\n{}}}\nstruct A {{ h: H, x: [u8; h.v20] }}",
        lines(20, "let v@ = v# + v#,")
    );
    insta::assert_snapshot!(reject(&text));
}

#[test]
fn a_long_chain_of_use_is_refused() {
    let files: Vec<(String, String)> = (0..100)
        .map(|number| (number.to_string(), format!("use \"{}\";", number + 1)))
        .collect();
    let files: Vec<(&str, &str)> = files
        .iter()
        .map(|(name, text)| (&**name, &**text))
        .collect();
    assert_eq!(codes(&compile_files(&files).unwrap_err()), [103]);
}

#[test]
fn a_flood_of_mistakes_is_cut_short() {
    assert_eq!(
        reject(&lines(3000, "struct S# { x: Missing# }"))
            .diagnostics
            .len(),
        50
    );
}

#[test]
fn mangled_specs_are_accepted_or_explained() {
    let examples = crate::reference::examples();
    let seeds: Vec<Vec<&str>> = (examples.iter())
        .map(|example| {
            example
                .split_inclusive(|c: char| !c.is_alphanumeric() && c != '_')
                .collect()
        })
        .collect();
    let mut state: u64 = 1;
    let mut below = |limit: usize| {
        state = state
            .wrapping_mul(6_364_136_223_846_793_005)
            .wrapping_add(1);
        (state >> 33) as usize % limit
    };
    for _ in 0..1500 {
        let mut words = seeds[below(seeds.len())].clone();
        for _ in 0..=below(2) {
            let (place, donor) = (below(words.len()), &seeds[below(seeds.len())]);
            words[place] = match below(4) {
                0 => "",
                1 => donor[below(donor.len())],
                _ => words[below(words.len())],
            };
        }
        let text = words.concat();
        match compile("test.bspec", &text) {
            // A struct with a mistake is emptied, which must never go unreported.
            Ok(spec) => assert!(
                spec.structs.iter().all(|item| !item.name.text.is_empty()),
                "{text}"
            ),
            Err(report) => assert!(report.to_string().contains("--> test.bspec:"), "{text}"),
        }
    }
}
