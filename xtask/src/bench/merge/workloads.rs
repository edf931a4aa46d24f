//! Sets of raw profiles, written by programs that real compilers built.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::Result;

use crate::process::{cargo, run_command};

const RUNS: usize = 200;

type Maker = fn(root: &Path, folder: &Path, out: &Path) -> Result<()>;

/// Makes the workloads that are not in `folder` yet.
pub(super) fn make(root: &Path, folder: &Path) -> Result<()> {
    let makers: [(&str, Maker); 4] = [
        ("c", c),
        ("relinked", relinked),
        ("values", values),
        ("rust", rust),
    ];
    for (name, maker) in makers
        .into_iter()
        .filter(|(name, _)| !folder.join(name).exists())
    {
        eprintln!("making the workload `{name}`");
        let draft = folder.join("draft");
        if draft.exists() {
            fs::remove_dir_all(&draft)?;
        }
        fs::create_dir_all(&draft)?;
        maker(root, folder, &draft)?;
        fs::rename(draft, folder.join(name))?;
    }
    Ok(())
}

/// One binary of 40,000 functions, and four of 20,000.
fn c(root: &Path, _: &Path, out: &Path) -> Result<()> {
    run_command(
        Command::new(root.join("../shared/tools/make-merge-workload"))
            .arg(out)
            .stdout(Stdio::null()),
    )
}

/// The first of those, linked in another order for each run.
fn relinked(_: &Path, folder: &Path, out: &Path) -> Result<()> {
    let program = folder.join("program");
    for run in 0..RUNS {
        let mut units: Vec<usize> = (0..8).collect();
        let mut code = run * 199;
        let mut link = clang(
            &folder.join("c/build"),
            "-fprofile-instr-generate",
            &program,
        );
        while !units.is_empty() {
            let pick = code % units.len();
            code /= units.len();
            link.arg(format!("unit{}.o", units.remove(pick)));
        }
        run_command(link.arg("same.c"))?;
        run_command(profiled(&program, out, run).arg(run.to_string()))?;
    }
    Ok(())
}

/// 20,000 functions, each the target of an indirect call, of which half make one and a quarter copy
/// memory. A run calls a tenth of them.
fn values(_: &Path, folder: &Path, out: &Path) -> Result<()> {
    const COUNT: usize = 20_000;
    let function = |index: usize| {
        let work = match index % 4 {
            0 | 2 => format!("if (x & 4) x += table[({index} + (x & 3)) % {COUNT}](x >> 3);"),
            1 => "memcpy(to, from, x & 31);".to_owned(),
            _ => String::new(),
        };
        format!(
            "unsigned project_module_function_{index}(unsigned x) {{ {work} return x & 8 ? x : 1; }}\n"
        )
    };
    let functions: String = (0..COUNT).map(function).collect();
    let table: String = (0..COUNT)
        .map(|index| format!("project_module_function_{index},"))
        .collect();
    let source = format!(
        "#include <stdlib.h>\n#include <string.h>\n\
         extern unsigned (*table[])(unsigned);\nchar to[32], from[32];\n\
         {functions}unsigned (*table[])(unsigned) = {{ {table} }};\n\
         int main(int argc, char **argv) {{\n\
           srand(atoi(argv[1]));\n\
           for (int i = 0; i < {COUNT} / 10; i++)\n\
             for (int f = rand() % {COUNT}, n = 0; n < 8; n++) table[f](rand());\n\
         }}\n"
    );
    fs::write(folder.join("values.c"), source)?;
    let program = folder.join("program");
    run_command(clang(folder, "-fprofile-generate", &program).arg("values.c"))?;
    (0..RUNS).try_for_each(|run| run_command(profiled(&program, out, run).arg(run.to_string())))
}

/// A debug build of the tool itself, showing and merging its own sample files.
fn rust(root: &Path, _: &Path, out: &Path) -> Result<()> {
    let host = Command::new("rustc")
        .args(["--print", "host-tuple"])
        .output()?
        .stdout;
    let host = str::from_utf8(&host)?.trim();
    // With a target named, build scripts and macros are not instrumented.
    let mut build = cargo(
        root,
        &["build", "--package", "bytespec-profdata", "--target", host],
    );
    run_command(build.env("RUSTFLAGS", "-Cinstrument-coverage"))?;
    let program = root
        .join("target")
        .join(host)
        .join("debug/bytespec-profdata");

    let mut samples = profiles(&root.join("tools/llvm/profdata/tests/samples"))?;
    samples.retain(|path| {
        path.extension()
            .is_some_and(|extension| extension == "profraw")
    });
    let commands = [
        ["show", "--all-functions"],
        ["merge", "--text"],
        ["merge", "--sparse"],
    ];
    for (run, sample) in (0..RUNS).zip(samples.iter().cycle()) {
        run_command(
            profiled(&program, out, run)
                .args(commands[run % commands.len()])
                .arg(sample),
        )?;
    }
    Ok(())
}

fn clang(folder: &Path, instrumentation: &str, program: &Path) -> Command {
    let mut command = Command::new("clang-22");
    command
        .current_dir(folder)
        .args(["-O0", instrumentation, "-o"])
        .arg(program);
    command
}

fn profiled(program: &Path, out: &Path, run: usize) -> Command {
    let mut command = Command::new(program);
    command.stdout(Stdio::null()).env(
        "LLVM_PROFILE_FILE",
        out.join(format!("run-{run:04}.profraw")),
    );
    command
}

pub(crate) fn profiles(folder: &Path) -> Result<Vec<PathBuf>> {
    let paths = fs::read_dir(folder)?.map(|entry| Ok(entry?.path()));
    let mut paths = paths.collect::<Result<Vec<_>>>()?;
    paths.sort();
    Ok(paths)
}
