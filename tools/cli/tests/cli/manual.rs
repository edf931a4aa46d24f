//! Runs the `console` examples of the README, `docs/cli.md`, `docs/tutorial.md` and `docs/kaitai.md`, each page's in order and in one folder.

#![cfg(unix)]

use std::path::Path;
use std::process::Command;

use crate::support::Sandbox;

#[test]
fn the_examples_print_what_the_readme_says() {
    let readme = include_str!("../../../../README.md");
    let spec = include_str!("../../../../docs/examples/chunks.bspec");
    let image = include_bytes!("../../../../docs/explain.png");
    let sandbox = Sandbox::new()
        .with("docs/examples/chunks.bspec", spec)
        .with("docs/explain.png", image);
    let between = |start: &str, end: &str| {
        let (_, rest) = readme.split_once(start).unwrap();
        rest.split_once(end).unwrap().0
    };
    assert_eq!(between("```bspec\n", "```"), spec);
    let first_command = between("cargo run -p bytespec-cli -- ", "\n");
    let dump = sandbox.run(first_command).ok();
    assert!(dump.starts_with(between("```text\n", "```")), "{dump}");
    run_examples(&sandbox, readme);
}

#[test]
fn the_examples_print_what_the_manual_says() {
    run_examples(&Sandbox::new(), include_str!("../../../../docs/cli.md"));
}

#[test]
fn the_examples_print_what_the_tutorial_says() {
    let tutorial = include_str!("../../../../docs/tutorial.md");
    let sandbox = Sandbox::new()
        .with(
            "samples/beep.wav",
            include_bytes!("../../../../tests/docs/samples/beep.wav"),
        )
        .with(
            "specs/wave.bspec",
            include_str!("../../../../tests/docs/specs/wave.bspec"),
        );
    // The drafts name their files in their first lines.
    for block in tutorial.split("```bspec\n// ").skip(1) {
        let (name, rest) = block.split_once('\n').unwrap();
        sandbox.write(name, rest.split("```").next().unwrap());
    }
    run_examples(&sandbox, tutorial);
}

#[test]
fn the_examples_print_what_the_page_on_kaitai_says() {
    let page = include_str!("../../../../docs/kaitai.md");
    let sandbox = Sandbox::new();
    for start in ["```yaml\n# ", "```bspec\n// "] {
        let (name, rest) = page.split_once(start).unwrap().1.split_once('\n').unwrap();
        sandbox.write(name, rest.split("```").next().unwrap());
    }
    run_examples(&sandbox, page);
}

pub(crate) fn run_examples(sandbox: &Sandbox, manual: &str) {
    let folder = Path::new(env!("CARGO_BIN_EXE_bytespec")).parent().unwrap();
    let search_path = format!("{}:{}", folder.display(), std::env::var("PATH").unwrap());
    let blocks = manual
        .split("```console")
        .skip(1)
        .filter_map(|rest| rest.split("\n```").next());
    let examples: Vec<&str> = blocks
        .flat_map(|block| block.split("\n$ ").skip(1))
        .collect();
    assert!(!examples.is_empty());
    for example in examples {
        let (line, expected) = example.split_once('\n').unwrap_or((example, ""));
        let mut shell = Command::new("sh");
        shell
            .args(["-c", &format!("exec 2>&1; {line}")])
            .current_dir(sandbox.path(""));
        let output = shell
            .env("PATH", &search_path)
            .env("NO_COLOR", "1")
            .output()
            .unwrap();
        assert_eq!(
            String::from_utf8_lossy(&output.stdout).trim_end(),
            expected,
            "{line}"
        );
    }
}
