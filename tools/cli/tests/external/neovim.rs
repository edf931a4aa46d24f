//! The language server in a real editor.

use std::process::{Command, Stdio};

use serde_json::{Value, json};

use crate::support::{Run, Sandbox};

#[test]
fn a_spec_is_mended_in_neovim() {
    let spec =
        "\u{feff}use \"new/head.bspec\"; struct A{head:Head,/* é🦀 */count:u8,data:[u8;cuont]}\r\n";
    let sandbox = Sandbox::new()
        .with("é [1]/main.bspec", spec)
        .with("session.lua", include_str!("neovim.lua"));
    let mut editor = Command::new("nvim");
    editor
        .args([
            "--headless",
            "--clean",
            "-n",
            "-c",
            "luafile session.lua",
            "-c",
            "cquit",
        ])
        .current_dir(sandbox.path(""))
        .env("BYTESPEC", env!("CARGO_BIN_EXE_bytespec"))
        .envs(["XDG_CACHE_HOME", "XDG_STATE_HOME"].map(|name| (name, sandbox.path(""))))
        .stdin(Stdio::null());
    let run = Run::from(editor.output().expect("neovim is installed"));
    let seen: Value = serde_json::from_str(&run.stdout).expect(&run.stderr);
    let expected = json!({
        "missing": ["\"new/head.bspec\""],
        "misspelt": ["cuont"],
        "mended": [],
        "hover": "````bspec\ncount:u8\n````\n\noffset 2, size 1",
        "members": 3,
        "formatted": ["use \"new/head.bspec\";", "struct A { head: Head, /* é🦀 */ count: u8, data: [u8; count] }"],
        "definition": [true, "Head"],
    });
    assert_eq!(seen, expected);
}
