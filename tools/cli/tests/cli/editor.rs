//! `bytespec fmt`, and `bytespec lsp` over standard input and output as an editor runs it.

use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use serde_json::{Value, json};

fn bytespec() -> Command {
    Command::new(env!("CARGO_BIN_EXE_bytespec"))
}

#[test]
fn fmt_checks_and_rewrites_and_leaves_a_broken_file_alone() {
    let folder = tempfile::tempdir().unwrap();
    let [messy, broken, windows] =
        ["messy.bspec", "broken.bspec", "windows.bspec"].map(|name| folder.path().join(name));
    fs::write(&messy, "struct A{a:u8}").unwrap();
    fs::write(&broken, "struct A{a u8}").unwrap();
    fs::write(&windows, "\u{feff}struct A { a: u8 }\r\n").unwrap();
    let status = |args: &[&std::path::Path]| {
        bytespec()
            .arg("fmt")
            .args(args)
            .output()
            .unwrap()
            .status
            .code()
    };
    let check = "--check".as_ref();
    assert_eq!(
        [status(&[check, &messy]), status(&[check, &windows])],
        [Some(1), Some(0)]
    );
    assert_eq!(fs::read_to_string(&messy).unwrap(), "struct A{a:u8}");
    assert_eq!(status(&[&broken, &messy]), Some(1));
    assert_eq!(fs::read_to_string(&messy).unwrap(), "struct A { a: u8 }\n");
    assert_eq!(fs::read_to_string(&broken).unwrap(), "struct A{a u8}");
}

struct Editor {
    server: Child,
    replies: BufReader<ChildStdout>,
    folder: tempfile::TempDir,
    /// The URI of the document that is edited.
    current: String,
}

impl Editor {
    fn start() -> Self {
        Self::with(json!({"textDocument": {
            "documentSymbol": {"hierarchicalDocumentSymbolSupport": true},
            "publishDiagnostics": {"relatedInformation": true},
        }}))
    }

    fn with(capabilities: Value) -> Self {
        let mut server = bytespec()
            .arg("lsp")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let replies = BufReader::new(server.stdout.take().unwrap());
        let mut editor = Self {
            server,
            replies,
            folder: tempfile::tempdir().unwrap(),
            current: String::new(),
        };
        editor.current = editor.uri("main.bspec");
        let capabilities = editor.request("initialize", json!({"capabilities": capabilities}));
        assert_eq!(capabilities["capabilities"]["hoverProvider"], true);
        editor.send(&json!({"method": "initialized", "params": {}}));
        editor
    }

    fn uri(&self, name: &str) -> String {
        format!("file://{}/{name}", self.folder.path().display())
    }

    /// `LONE` is sent as half of a UTF-16 pair.
    fn send(&mut self, message: &Value) {
        let mut message = message.clone();
        message["jsonrpc"] = "2.0".into();
        self.send_text(&message.to_string().replace("LONE", "\\ud800"));
    }

    fn send_text(&mut self, text: &str) {
        write!(
            self.server.stdin.as_mut().unwrap(),
            "Content-Length: {}\r\n\r\n{text}",
            text.len()
        )
        .unwrap();
    }

    fn receive(&mut self, is_wanted: impl Fn(&Value) -> bool) -> Value {
        loop {
            let mut header = String::new();
            while !header.ends_with("\r\n\r\n") {
                assert!(
                    self.replies.read_line(&mut header).unwrap() > 0,
                    "the server ended"
                );
            }
            let mut body = vec![
                0;
                header
                    .trim()
                    .strip_prefix("Content-Length: ")
                    .unwrap()
                    .parse()
                    .unwrap()
            ];
            self.replies.read_exact(&mut body).unwrap();
            let message = serde_json::from_slice(&body).unwrap();
            if is_wanted(&message) {
                return message;
            }
        }
    }

    fn request(&mut self, method: &str, params: Value) -> Value {
        self.send(&json!({"id": 1, "method": method, "params": params}));
        self.receive(|message| message["id"] == 1)["result"].clone()
    }

    /// Opens or changes the document, and returns its diagnostics.
    fn write(&mut self, method: &str, text: &str) -> Value {
        // Its answer comes after the diagnostics of earlier changes.
        self.request("unknown", Value::Null);
        let document =
            json!({"uri": self.current, "languageId": "bspec", "version": 1, "text": text});
        let params = json!({"textDocument": document, "contentChanges": [{"text": text}]});
        self.send(&json!({"method": format!("textDocument/{method}"), "params": params}));
        let uri = self.current.clone();
        self.receive(|message| message["params"]["uri"] == uri)["params"]["diagnostics"].clone()
    }

    fn ask(&mut self, method: &str, line: u32, character: u32) -> Value {
        let params = json!({"textDocument": {"uri": self.current}, "position": {"line": line, "character": character}});
        self.request(&format!("textDocument/{method}"), params)
    }

    fn labels(&mut self, line: u32, character: u32) -> Vec<String> {
        let items = self.ask("completion", line, character);
        items
            .as_array()
            .unwrap()
            .iter()
            .map(|item| item["label"].as_str().unwrap().into())
            .collect()
    }

    fn quit(mut self) {
        self.request("shutdown", Value::Null);
        self.send(&json!({"method": "exit"}));
        assert!(self.server.wait().unwrap().success());
    }
}

fn range(line: u32, start: u32, end: u32) -> Value {
    json!({"start": {"line": line, "character": start}, "end": {"line": line, "character": end}})
}

const SPEC: &str = "use \"größe x.bspec\";\r
struct File(word: 4 | 8) {\r
    head: Head,\r
    address: uint(word),\r
    /// Zählt 🦀.\r
    /* 🦀é */ count: u16,\r
    /* 🦀 */ data: [u8; count + head.extra],\r
}\r
";
const USED: &str = "enum Kind: u8 { Text, Blob }\nstruct Head { kind: Kind, extra: u8 }\n";

fn opened() -> Editor {
    let mut editor = Editor::start();
    fs::write(editor.folder.path().join("größe x.bspec"), USED).unwrap();

    assert_eq!(editor.write("didOpen", SPEC), json!([]));
    editor
}

#[test]
fn diagnostics_come_and_go_while_typing() {
    let mut editor = opened();
    let diagnostics = editor.write("didChange", &SPEC.replace("count +", "cuont +"));
    assert_eq!(diagnostics[0]["range"], range(6, 24, 29));
    assert!(
        diagnostics[0]["message"]
            .as_str()
            .unwrap()
            .contains("`count`"),
        "{diagnostics}"
    );
    assert_eq!(
        editor.write(
            "didChange",
            "use \"elf.bspec\"; struct A { notes: Notes(4) }"
        ),
        json!([])
    );

    fs::write(
        editor.folder.path().join("größe x.bspec"),
        "struct Head { extra: u0 }",
    )
    .unwrap();
    let diagnostics = editor.write("didChange", SPEC);
    assert_eq!(diagnostics[0]["range"], range(0, 0, 3));
    assert_eq!(
        diagnostics[0]["relatedInformation"][0]["location"]["range"],
        range(0, 21, 23)
    );
    editor.quit();
}

#[test]
fn a_warning_is_shown_as_one() {
    let mut editor = opened();
    let diagnostics = editor.write("didChange", "struct S { n: u8, data: [u8; n / 4] }");
    assert_eq!(diagnostics[0]["range"], range(0, 11, 12));
    assert_eq!(
        (&diagnostics[0]["severity"], &diagnostics[0]["code"]),
        (&json!(2), &json!("W0601"))
    );
    editor.quit();
}

#[test]
fn hover_has_the_offset_the_size_and_the_doc_even_beside_a_mistake() {
    let mut editor = opened();
    let expected = "````bspec\ncount: u16\n````\n\n- `word = 4`: offset 6, size 2\n- `word = 8`: offset 10, size 2\n\nZählt 🦀.";
    let hover = editor.ask("hover", 6, 26);
    assert_eq!(
        (&hover["contents"]["value"], &hover["range"]),
        (&json!(expected), &range(6, 24, 29))
    );
    editor.write("didChange", &SPEC.replace("}\r", "more: [\r"));
    assert_eq!(editor.ask("hover", 5, 14)["contents"]["value"], expected);
    assert_eq!(editor.ask("hover", 99, 99), Value::Null);
    editor.quit();
}

#[test]
fn definitions_are_found_across_files() {
    let mut editor = opened();
    let (own, used) = (
        editor.uri("main.bspec"),
        editor.uri("gr%C3%B6%C3%9Fe%20x.bspec"),
    );
    assert_eq!(
        editor.ask("definition", 6, 24),
        json!({"uri": own, "range": range(5, 14, 19)})
    );
    assert_eq!(
        editor.ask("definition", 2, 11),
        json!({"uri": used, "range": range(1, 7, 11)})
    );
    assert_eq!(
        editor.ask("definition", 6, 39),
        json!({"uri": used, "range": range(1, 26, 31)})
    );
    assert_eq!(editor.ask("definition", 0, 8)["uri"], used);
    editor.quit();
}

#[test]
fn completion_works_in_unfinished_text() {
    let mut editor = opened();
    let start = "use \"größe x.bspec\";\nstruct A { head: Head, heads: [Head; 2],\n";
    for (line, expected) in [
        ("b: u8 if head.", ["kind", "extra"]),
        ("b: u8 if heads[0].ki", ["kind", "extra"]),
        ("b: [Head; until it.", ["kind", "extra"]),
        ("b: [u8 for h in heads if h.", ["kind", "extra"]),
        ("b: u8 if head.kind == Kind::", ["Text", "Blob"]),
    ] {
        editor.write("didChange", &format!("{start}{line}"));
        assert_eq!(editor.labels(2, 99), expected, "{line}");
    }
    editor.write("didChange", &format!("{start}b: "));
    let labels = editor.labels(2, 3);
    assert!(
        [
            "heads", "Head", "u32", "within", "crc32", "mask", "raw_utf8"
        ]
        .iter()
        .all(|word| labels.contains(&word.to_string())),
        "{labels:?}"
    );
    editor.quit();
}

#[test]
fn there_is_an_outline_and_formatting() {
    let mut editor = opened();
    let outline = editor.ask("documentSymbol", 0, 0);
    let names: Vec<&Value> = outline[0]["children"]
        .as_array()
        .unwrap()
        .iter()
        .map(|child| &child["name"])
        .collect();
    assert_eq!(
        (&outline[0]["name"], json!(names)),
        (
            &json!("File"),
            json!(["word", "head", "address", "count", "data"])
        )
    );

    editor.write("didChange", "struct A{a:u8} // 🦀");
    assert_eq!(
        editor.ask("formatting", 0, 0),
        json!([{"range": range(0, 0, 20), "newText": "struct A { a: u8 } // 🦀\n"}])
    );
    editor.quit();
}

#[test]
#[cfg(unix)]
fn a_uri_may_have_any_spelling() {
    let mut editor = Editor::start();
    let folder = editor.folder.path().join("é [1]");
    fs::create_dir(&folder).unwrap();
    fs::write(folder.join("used.bspec"), USED).unwrap();
    let raw = folder.join("main.bspec").display().to_string();
    let escaped = raw.replace("é [1]", "%c3%A9%20%5B1%5D");
    for start in ["file:", "file://", "file://localhost", "FILE://LocalHost"] {
        for path in [&raw, &escaped] {
            editor.current = format!("{start}{path}");
            let diagnostics = editor.write("didOpen", "use \"used.bspec\"; struct A { a: Haed }");
            assert_eq!(diagnostics[0]["code"], "E0201", "{}", editor.current);
            assert_eq!(editor.ask("definition", 0, 25)["uri"], editor.current);
        }
    }
    editor.quit();
}

#[test]
fn a_used_file_need_not_be_saved() {
    let mut editor = Editor::start();
    let (main, used) = (editor.uri("a/main.bspec"), editor.uri("b/é.bspec"));
    editor.current = used.clone();
    editor.write("didOpen", "\u{feff}struct Head { kind: u8 }");
    editor.current = main;
    let text = "use \"../b/é.bspec\";\nstruct A { a: Head }";
    assert_eq!(editor.write("didOpen", text), json!([]));
    assert_eq!(
        editor.ask("definition", 1, 14),
        json!({"uri": used, "range": range(0, 8, 12)})
    );

    editor.send(
        &json!({"method": "textDocument/didClose", "params": {"textDocument": {"uri": used}}}),
    );
    assert_eq!(editor.write("didChange", text)[0]["code"], "E0105");
    editor.quit();
}

#[test]
fn columns_are_in_the_editors_units_and_count_a_byte_order_mark() {
    for (encoding, start) in [("utf-8", 18), ("utf-16", 14), ("utf-32", 13)] {
        let mut editor =
            Editor::with(json!({"general": {"positionEncodings": ["other", encoding]}}));
        let diagnostics = editor.write("didOpen", "\u{feff}/*🦀*/struct A{a:u0}");
        assert_eq!(diagnostics[0]["range"], range(0, start + 4, start + 6));
        assert_eq!(
            editor.ask("hover", 0, start)["range"],
            range(0, start, start + 1)
        );
        editor.quit();
    }
}

#[test]
fn text_that_is_no_unicode_is_checked_but_not_rewritten() {
    let mut editor = Editor::start();
    let diagnostics = editor.write("didOpen", "/*LONE*/struct A{a:u0}");
    assert_eq!(diagnostics[0]["range"], range(0, 16, 18));
    assert_eq!(editor.ask("formatting", 0, 0), json!([]));

    editor.send_text("{ no JSON");
    assert_eq!(editor.receive(|_| true)["error"]["code"], -32700);
    editor.quit();
}

#[test]
fn a_plain_editor_gets_plain_answers() {
    let mut editor =
        Editor::with(json!({"textDocument": {"hover": {"contentFormat": ["plaintext"]}}}));
    editor.write("didOpen", "struct A { a: u8 }");
    let hover = json!({"kind": "plaintext", "value": "a: u8\n\noffset 0, size 1"});
    assert_eq!(editor.ask("hover", 0, 11)["contents"], hover);
    let symbol = |name, kind, holder, range| json!({"name": name, "kind": kind, "containerName": holder, "location": {"uri": editor.current, "range": range}});
    let symbols = json!([
        symbol("A", 5, "", range(0, 0, 18)),
        symbol("a", 8, "A", range(0, 11, 16))
    ]);
    assert_eq!(editor.ask("documentSymbol", 0, 0), symbols);

    let diagnostic = &editor.write("didChange", "use \"gone.bspec\";")[0];
    assert_eq!(diagnostic.get("relatedInformation"), None);
    assert!(diagnostic["message"].to_string().contains("no such file"));
    editor.quit();
}
