//! `cargo xtask bench scale`: how time grows when the input is ten times as large.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::Result;

use super::merge;
use crate::process::{cargo, measure, run_command};

const ROUNDS: usize = 3;
const RECORD_SIZE: usize = 64;
const RECORDS_IN_100_MB: usize = 100_000_000 / RECORD_SIZE;
const RECORDS: &str = "endian little; struct Records { items: [Record; ..] } struct Record { id: u64, name: [u8; 48], size: u32, flags: u32 }";

/// Prints a table.
pub(super) fn run(root: &Path) -> Result<()> {
    run_command(&mut cargo(
        root,
        &["build", "--release", "--package", "bytespec-cli"],
    ))?;
    let (profdata, workloads) = merge::prepare(root)?;
    let scratch = tempfile::tempdir_in(root.join("target"))?;
    let file = scratch.path().join("input");
    let tool = |program: &Path, args: &[&str]| {
        let mut command = Command::new(program);
        command
            .args(args)
            .current_dir(&scratch)
            .stdout(Stdio::null());
        command
    };
    let bytespec = |args: &[&str]| tool(&root.join("target/release/bytespec"), args);
    let merge = || tool(&profdata, &["merge", "-j", "1", "-o", "/dev/null"]);
    fs::write(scratch.path().join("records.bspec"), RECORDS)?;

    println!("| Job | Usual, ms | Ten times, ms | Growth |\n|---|--:|--:|--:|");
    row("`merge`: 200 and 2,000 profiles", |times| {
        let mut command = merge();
        command.args(vec![workloads.join("c/same"); times]);
        Ok(command)
    })?;
    row("`merge`: one file of 20 and of 200 profiles", |times| {
        let mut joined = File::create(&file)?;
        for part in &merge::profiles(&workloads.join("c/same"))?[..20 * times] {
            io::copy(&mut File::open(part)?, &mut joined)?;
        }
        let mut command = merge();
        command.arg(&file);
        Ok(command)
    })?;
    row("`gen`: 500 and 5,000 types", |times| {
        fs::write(&file, spec(500 * times))?;
        Ok(bytespec(&["gen", "input"]))
    })?;
    let compat = |old: String, new: String| {
        fs::write(&file, old)?;
        fs::write(scratch.path().join("new"), new)?;
        Ok(bytespec(&["compat", "./input", "./new"]))
    };
    row(
        "`compat`: 500 and 5,000 types, each with a new field",
        |times| {
            let old = spec(500 * times);
            let new = old.replace("1..=3", "1..=4");
            compat(
                old,
                new.replace("align 4", "extra: u8 if version >= 4, align 4"),
            )
        },
    )?;
    row("`compat`: 300 and 3,000 arms, each renamed", |times| {
        compat(arms(300 * times, "old"), arms(300 * times, "new"))
    })?;
    let dump = |times: usize, flags: &[&str]| {
        write_records(&file, RECORDS_IN_100_MB * times)?;
        Ok(bytespec(
            &[&["dump", "input", "--spec", "records.bspec"], flags].concat(),
        ))
    };
    row("`dump --json`: 100 MB and 1 GB", |times| {
        dump(times, &["--json"])
    })?;
    row("`dump --path` to the last record of the same", |times| {
        dump(
            times,
            &[
                "--path",
                &format!("items[{}]", RECORDS_IN_100_MB * times - 1),
            ],
        )
    })
}

/// `prepare` makes an input of so many times the usual size, and the command that reads it.
fn row(label: &str, prepare: impl Fn(usize) -> Result<Command>) -> Result<()> {
    let mut least = [f64::INFINITY; 2];
    for (times, least) in [1, 10].into_iter().zip(&mut least) {
        let mut command = prepare(times)?;
        for _ in 0..ROUNDS {
            *least = least.min(measure(&mut command)?.cpu.as_secs_f64() * 1e3);
        }
    }
    let [usual, large] = least;
    println!(
        "| {label} | {usual:.0} | {large:.0} | {:.1} |",
        large / usual
    );
    Ok(())
}

/// A tree of structs, each with a version, a count and a size.
fn spec(types: usize) -> String {
    let item = |index: usize| {
        let children = (2 * index + 1..=2 * index + 2).filter(|&child| child < types);
        let children: String = children
            .map(|child| format!("t{child}: [T{child}; count], "))
            .collect();
        format!(
            "struct T{index} {{ version: u8 where version in 1..=3, count: u16, size: u8, stamp: u64 if version >= 2, \
             name: utf8 within size, {children}align 4 }}\n"
        )
    };
    (0..types).map(item).collect()
}

/// One `match`, with gaps between its tags so that they do not make one range.
fn arms(count: usize, name: &str) -> String {
    let arm = |index: usize| format!("{} => {name}{index}: u16,\n", 3 * index);
    let arms: String = (0..count).map(arm).collect();
    format!("struct S {{ tag: u32, body: match tag {{\n{arms}_ => other }} }}")
}

fn write_records(path: &Path, count: usize) -> io::Result<()> {
    let (mut out, mut rng) = (
        BufWriter::new(File::create(path)?),
        fastrand::Rng::with_seed(1),
    );
    let mut record = [0; RECORD_SIZE];
    for _ in 0..count {
        rng.fill(&mut record);
        out.write_all(&record)?;
    }
    out.flush()
}
