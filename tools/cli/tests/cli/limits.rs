use crate::support::Sandbox;

#[test]
fn work_and_memory_can_be_limited() {
    let sandbox = Sandbox::new()
        .with("s.bspec", "struct A { all: [cstr; ..] }")
        .with("f", [0; 3000]);
    for command in ["dump f", "explain f", "diff f f"] {
        let run = |flags: &str| sandbox.run(&format!("{command} --spec s.bspec {flags}"));
        run("--max-work 1KiB").fails(1, "no more work");
        run("--max-memory 1000").fails(1, "no more memory");
        run("--max-work 1GB --max-memory 1MiB").ok();
        run("--max-work lots").fails(2, "expected a size");
    }
}

#[test]
fn writing_counts_only_padding() {
    let sandbox = Sandbox::new().with(
        "s.bspec",
        "struct A { n: u8, _: zeros(n * 100), text: ascii }",
    );
    let run = |n: u8| {
        let json = format!(r#"{{"n": {n}, "text": "{}"}}"#, "a".repeat(3000));
        sandbox.pipe("encode - -o out --spec s.bspec --max-memory 1000", &json)
    };
    run(1).ok();
    assert_eq!(sandbox.read("out").len(), 3101);
    run(20).fails(1, "no more memory");
}

#[test]
fn the_stack_grows_with_the_limit_on_depth() {
    let nested = [[1; 1500].as_slice(), &[0]].concat();
    let sandbox = Sandbox::new()
        .with("s.bspec", "struct A { more: bool, a: A if more }")
        .with("f", &nested);
    let deep = "--spec s.bspec --max-depth 1500";
    for command in ["dump f", "explain f", "explain f --html -", "diff f f"] {
        sandbox
            .run(&format!("{command} --spec s.bspec"))
            .fails(1, "--max-depth");
        sandbox.run(&format!("{command} {deep}")).ok();
    }
    let json = sandbox.run(&format!("dump f --json {deep}")).ok();
    sandbox
        .pipe("encode - -o out --spec s.bspec", &json)
        .fails(1, "depth");
    sandbox.pipe(&format!("encode - -o out {deep}"), &json).ok();
    assert_eq!(sandbox.read("out"), nested);
}
