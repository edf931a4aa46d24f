//! A crate outside the workspace, whose only dependency is `bytespec`, built by Cargo.

use std::path::Path;
use std::process::Command;
use std::{env, fs};

use crate::root;

struct UserCrate(tempfile::TempDir);

impl UserCrate {
    fn new() -> Self {
        let user = Self(tempfile::tempdir().unwrap());
        let runtime = root().join("runtime/core");
        let manifest = format!(
            "[package]\nname = \"user\"\nedition = \"2021\"\n[dependencies]\nbytespec.path = {runtime:?}\n\
             [profile.dev]\ndebug = false\n"
        );
        user.write("Cargo.toml", &manifest);
        fs::copy(root().join("Cargo.lock"), user.0.path().join("Cargo.lock")).unwrap();
        user
    }

    fn write(&self, name: &str, text: &str) {
        let path = self.0.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    /// What the program prints, or what the compiler does. A warning is an error.
    fn run(&self) -> Result<String, String> {
        let mut cargo = Command::new(env!("CARGO"));
        cargo
            .args(["run", "--quiet", "--offline"])
            .current_dir(self.0.path());
        let output = cargo
            .env(
                "CARGO_TARGET_DIR",
                Path::new(env!("CARGO_TARGET_TMPDIR")).join("user"),
            )
            .output()
            .unwrap();
        match (
            output.status.success(),
            String::from_utf8(output.stderr).unwrap(),
        ) {
            (true, errors) if errors.is_empty() => Ok(String::from_utf8(output.stdout).unwrap()),
            (_, errors) => Err(errors),
        }
    }
}

/// The first `count` code blocks of the design after `heading`.
fn design_examples(heading: &str, count: usize) -> Vec<String> {
    let design =
        fs::read_to_string(root().join("../shared/design.md")).expect("../shared/design.md");
    let (_, section) = design.split_once(heading).unwrap();
    let blocks = section.split("```").skip(1).step_by(2).take(count);
    blocks
        .map(|block| block.split_once('\n').unwrap().1.to_owned())
        .collect()
}

// The crates share a build folder and a name, so they take turns in one test.
#[test]
fn a_users_crate() {
    the_designs_examples_compile_as_written();
    editing_a_spec_or_a_file_that_it_uses_rebuilds();
    a_mistake_is_reported_with_its_place_and_an_excerpt();
}

fn the_designs_examples_compile_as_written() {
    let (user, specs) = (UserCrate::new(), design_examples("## Core syntax", 2));
    let rust = &design_examples("## The Rust side", 1)[0];
    user.write("specs/archive.bspec", &specs[0]);
    let main = r#"
        fn main() {
            let mut archive = archive::Archive { version: 1, entries: vec![] };
            let empty = archive.to_bytes().unwrap();
            archive.entries.push(archive::Entry::default());
            assert_eq!(drop_last_entry(&archive.to_bytes().unwrap()).unwrap(), empty);
            assert_eq!(Stack { frames: vec![], weight: 1 }.to_bytes().unwrap().len(), 16);
            assert_eq!(to_little(&[0; 17]).unwrap(), [0; 17]);
            println!("{:?}", log::Log::from_bytes(b"LOG8\0\0\0\0").unwrap().endian);
        }"#;
    user.write(
        "src/main.rs",
        &format!(
            "{rust}\nmod log {{ bytespec::spec! {{\n{}}} }}\n{main}",
            specs[1]
        ),
    );
    assert_eq!(user.run(), Ok("version 1\nBig\n".into()));
}

fn editing_a_spec_or_a_file_that_it_uses_rebuilds() {
    let user = UserCrate::new();
    let main = r#"bytespec::include_spec!("a.bspec");
        fn main() { print!("{}", <A as bytespec::FixedSize>::ALLOCATED_SIZE) }"#;
    user.write("src/main.rs", main);
    user.write("a.bspec", "use \"parts/b.bspec\"; struct A { b: B }");
    user.write("parts/b.bspec", "struct B { x: u8 }");
    assert_eq!(user.run(), Ok("1".into()));
    user.write("parts/b.bspec", "struct B { x: u16 }");
    assert_eq!(user.run(), Ok("2".into()));
    user.write("a.bspec", "use \"parts/b.bspec\"; struct A { b: B, c: B }");
    assert_eq!(user.run(), Ok("4".into()));
}

fn a_mistake_is_reported_with_its_place_and_an_excerpt() {
    let user = UserCrate::new();
    let spec = "struct A {\n    x: u8,\n    y: [u8; z],\n}";
    user.write("a.bspec", spec);
    for (source, place) in [
        (
            "bytespec::include_spec!(\"a.bspec\");".to_owned(),
            "a.bspec:3:13",
        ),
        (format!("\nbytespec::spec! {{\n{spec}\n}}"), "main.rs:5:13"),
        (format!("\n\nbytespec::spec!(r\"{spec}\");"), "main.rs:5:13"),
    ] {
        user.write("src/main.rs", &format!("{source}\nfn main() {{}}"));
        let errors = user.run().unwrap_err();
        assert!(
            errors.contains(place) && errors.contains("y: [u8; z],"),
            "{errors}"
        );
        assert!(
            errors.contains("due to 1 previous error") && !errors.contains("panicked"),
            "{errors}"
        );
    }
}
