//! Runs the examples of the language reference and the cookbook. A block's kind says what must hold for it.
//!
//! | Block | Holds |
//! |---|---|
//! | `bspec` | A spec that compiles. The blocks up to the next one are for its first struct. If it starts with `// name.bspec`, later ones can `use` it |
//! | `bspec,error` | A spec that fails with exactly the codes that its comments name |
//! | `bytes` | Hex that reads as the `json` block after it, and that this value is written as |
//! | `bytes,read` | Another spelling: it reads as that value, and its dump is written as the same bytes |
//! | `bytes,error` | Hex that is refused, with an error that has the text of its last comment |
//! | `json,error` | A value that the writer refuses, with an error that has the text of the comment after it |
//!
//! In hex, white space means nothing and `//` starts a comment.

use std::fs;
use std::path::Path;

use bytespec_executor::json::{Document, Dump};
use bytespec_executor::{Format, Options, Spec};
use serde_json::Value as Json;

type Outcome = Result<(), Box<dyn std::error::Error>>;

struct Block<'a> {
    line: usize,
    kind: &'a str,
    text: String,
}

fn blocks(page: &str) -> Vec<Block<'_>> {
    let mut lines = page.lines().enumerate();
    let mut found = Vec::new();
    while let Some((index, line)) = lines.next() {
        if let Some(kind) = line.strip_prefix("```") {
            let body = lines.by_ref().map(|(_, line)| line);
            let body: Vec<&str> = body.take_while(|&line| line != "```").collect();
            found.push(Block {
                line: index + 1,
                kind,
                text: body.join("\n"),
            });
        }
    }
    found
}

fn bytes_of(text: &str) -> Result<Vec<u8>, hex::FromHexError> {
    let code = text.lines().filter_map(|line| line.split("//").next());
    hex::decode(code.flat_map(str::split_whitespace).collect::<String>())
}

fn require(holds: bool, problem: impl FnOnce() -> String) -> Outcome {
    if holds { Ok(()) } else { Err(problem().into()) }
}

/// Whether a dump has all that the plain value has. It may have more keys, such as derived fields.
fn shows(dump: &Json, plain: &Json) -> bool {
    match (dump, plain) {
        (Json::Object(dump), Json::Object(plain)) => plain
            .iter()
            .all(|(key, plain)| dump.get(key).is_some_and(|dump| shows(dump, plain))),
        (Json::Array(dump), Json::Array(plain)) => {
            dump.len() == plain.len() && dump.iter().zip(plain).all(|(a, b)| shows(a, b))
        }
        (Json::Number(a), Json::Number(b)) if a.is_f64() || b.is_f64() => a.as_f64() == b.as_f64(),
        _ => dump == plain,
    }
}

fn check_encodes(format: &Format, json: &[u8], bytes: &[u8], what: &str) -> Outcome {
    let written = Document::parse(json)?.encode(format)?;
    require(written == bytes, || {
        format!("{what} is written as {}", hex::encode(&written))
    })
}

fn check_value(format: &Format, block: &Block, json: Option<&Block>) -> Outcome {
    let json = json.ok_or("a `json` block must come next")?.text.as_bytes();
    let bytes = bytes_of(&block.text)?;
    let mut dump = Vec::new();
    Dump::new(format).write(&bytes, &mut dump)?;
    let is_same = format.read(&bytes)? == Document::parse(json)?.value(format)?
        && shows(
            &serde_json::from_slice(&dump)?,
            &serde_json::from_slice(json)?,
        );
    require(is_same, || {
        format!("the bytes read as {}", String::from_utf8_lossy(&dump))
    })?;
    if block.kind == "bytes" {
        check_encodes(format, json, &bytes, "the value")?;
    }
    check_encodes(format, &dump, &bytes, "the dump")
}

fn check_refused(format: &Format, block: &Block) -> Outcome {
    let (input, expected) =
        (block.text.rsplit_once("//")).ok_or("a comment must give the error")?;
    let message = if block.kind == "json,error" {
        let error = Document::parse(input.as_bytes())?.encode(format).err();
        error.ok_or("the value is written")?.to_string()
    } else {
        let error = format.read(&bytes_of(input)?).err();
        error.ok_or("the bytes are accepted")?.to_string()
    };
    require(message.contains(expected.trim()), || {
        format!("the error is: {message}")
    })
}

fn check_rejected(text: &str) -> Outcome {
    let report = bytespec_front::compile("example.bspec", text).err();
    let report = report.ok_or("the spec is accepted")?;
    let named = text.split("E0").skip(1);
    let named = named.filter_map(|rest| rest.get(..3)?.parse::<u16>().ok());
    let found = report.diagnostics.iter().map(|mistake| mistake.code);
    require(found.eq(named), || report.to_string())
}

/// The name and text of a spec that starts with `// name.bspec`.
fn named_file<'a>(block: &'a Block) -> Option<(&'a str, &'a str)> {
    let name = block.text.lines().next()?.strip_prefix("// ")?;
    (name.ends_with(".bspec")).then_some((name, &block.text))
}

/// Checks the block at `index`. `format` is that of the spec before it.
fn check(blocks: &[Block], index: usize, format: &mut Option<Format>) -> Outcome {
    const NO_SPEC: &str = "no spec that compiles comes before this";
    let block = &blocks[index];
    match block.kind {
        "bspec" => {
            *format = None;
            let mut files = vec![("example.bspec", block.text.as_str())];
            files.extend(blocks[..index].iter().filter_map(named_file));
            let spec = Spec::from_sources(&files)?;
            // What is written in Rust is run by the page's own examples.
            if spec.ir().externs.is_empty() {
                *format = Some(spec.format(&Options::new())?);
            }
            Ok(())
        }
        "bspec,error" => check_rejected(&block.text),
        "bytes" | "bytes,read" => {
            let json = blocks.get(index + 1).filter(|next| next.kind == "json");
            check_value(format.as_ref().ok_or(NO_SPEC)?, block, json)
        }
        "bytes,error" | "json,error" => check_refused(format.as_ref().ok_or(NO_SPEC)?, block),
        kind => require(
            !(["bspec", "bytes", "json,"].iter()).any(|start| kind.starts_with(start)),
            || format!("unknown kind of block `{kind}`"),
        ),
    }
}

/// What is wrong with the examples of a page, each with its line.
fn problems(page: &str) -> Vec<(usize, String)> {
    let (blocks, mut format) = (blocks(page), None);
    let problem = |index: usize| {
        let error = check(&blocks, index, &mut format).err()?;
        Some((blocks[index].line, error.to_string()))
    };
    (0..blocks.len()).filter_map(problem).collect()
}

#[test]
fn every_example_of_the_reference_holds() {
    let docs = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../docs");
    let topics = fs::read_dir(docs.join("language")).unwrap();
    let topics = topics.map(|entry| Path::new("language").join(entry.unwrap().file_name()));
    let mut report = String::new();
    for page in topics.chain(["language.md".into(), "cookbook.md".into()]) {
        for (line, problem) in problems(&fs::read_to_string(docs.join(&page)).unwrap()) {
            report += &format!("docs/{}:{line}: {problem}\n", page.display());
        }
    }
    assert!(report.is_empty(), "\n{report}");
}

#[test]
fn a_wrong_example_is_found() {
    let page = |kind: &str, hex: &str, json: &str| {
        let spec = "```bspec\nstruct S { n: uleb128, items: [u8; n] }\n```";
        format!("{spec}\n```{kind}\n{hex}\n```\n```json\n{json}\n```\n")
    };
    let lines = |page: String| Vec::from_iter(problems(&page).into_iter().map(|found| found.0));
    assert_eq!(lines(page("bytes", "01 2a", r#"{"items": "2a"}"#)), [0; 0]);
    assert_eq!(lines(page("bytes", "01 2b", r#"{"items": "2a"}"#)), [4]);
    assert_eq!(lines(page("bytes", "8100 2a", r#"{"items": "2a"}"#)), [4]);
    assert_eq!(lines(page("bytes,error", "01 2a // items", "")), [4]);
    assert_eq!(lines(page("bytes,error", "02 2a // items", "")), [0; 0]);
    let refusal = |json: &str| lines(page("json,error", json, ""));
    assert_eq!(refusal(r#"{"items": "2a"} // items"#), [4]);
    assert_eq!(refusal(r#"{"items": "2"} // items"#), [0; 0]);
}
