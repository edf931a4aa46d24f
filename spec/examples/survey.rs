//! Counts the files that a bundled format reads, and those that it writes back unchanged.
//!
//! `find /usr/share -name '*.mo' | cargo run --release -p bytespec-formats --example survey mo`

#[path = "../tests/common/engines.rs"]
mod engines;

use std::process::ExitCode;

fn main() -> std::io::Result<ExitCode> {
    let Some(engines) = std::env::args()
        .nth(1)
        .and_then(|name| engines::Engines::new(&name))
    else {
        eprintln!("usage: survey dtb|elf|gzip|mo|png|ttf|tzif|zip < paths");
        return Ok(ExitCode::from(2));
    };
    let (mut unchanged, mut changed, mut refused) = (0, 0, 0);
    for line in std::io::stdin().lines() {
        let path = line?;
        let bytes = std::fs::read(&path).map_err(|error| error.to_string());
        match bytes.and_then(|bytes| Ok(engines.rewrite(&bytes)? == bytes)) {
            Ok(true) => unchanged += 1,
            Ok(false) => {
                changed += 1;
                println!("changed: {path:?}");
            }
            Err(error) => {
                refused += 1;
                println!("refused: {path:?}: {error}");
            }
        }
    }
    println!("{unchanged} unchanged, {changed} changed, {refused} refused");
    Ok(ExitCode::from(u8::from(refused > 0)))
}
