use std::process::Command;

use crate::support::{Run, Sandbox, assert_has};

/// What a terminal gets from the command.
fn on_terminal(sandbox: &Sandbox, environment: &str, arguments: &str) -> String {
    let line = format!("{environment} \"$BYTESPEC\" {arguments}");
    let mut script = Command::new("script");
    script
        .args(["--quiet", "--command", &line, "/dev/null"])
        .current_dir(sandbox.path(""));
    script
        .env_clear()
        .env("TERM", "xterm")
        .env("BYTESPEC", env!("CARGO_BIN_EXE_bytespec"));
    Run::from(script.output().expect("`script` is installed")).stdout
}

#[test]
fn colour_is_for_a_terminal_and_never_under_no_color() {
    let sandbox = Sandbox::new().with("bad.bspec", "struct");
    let commands = [
        "dump a.arch --spec archive.bspec",
        "explain a.arch --spec archive.bspec",
        "check bad.bspec",
        "dump missing",
        "--help",
    ];
    for command in commands {
        assert_has(&on_terminal(&sandbox, "", command), "\x1b[");
        let plain = on_terminal(&sandbox, "NO_COLOR=1 CLICOLOR_FORCE=1", command);
        let piped = sandbox.run(command);
        assert_eq!(plain.replace("\r\n", "\n"), piped.stdout + &piped.stderr);
        assert!(!plain.contains('\x1b'), "{plain}");
    }
}

#[test]
fn binary_data_is_kept_from_a_terminal() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "a.json",
        sandbox.run("dump --json a.arch --spec archive.bspec").ok(),
    );
    let shown = on_terminal(&sandbox, "", "encode a.json --spec archive.bspec -o -");
    assert_has(&shown, "would garble the terminal");
}
