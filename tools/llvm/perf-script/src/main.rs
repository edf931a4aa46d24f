//! The `bytespec-perf-script` command.

#![forbid(unsafe_code)]

use std::fs::File;
use std::io::{self, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result};
use bytespec_output::{Output, is_closed_pipe, printable};
use bytespec_perf_script::{Binary, Counters, Options, Reader, Report};
use clap::{Args, Parser};

const BUFFER_SIZE: usize = 128 * 1024;

/// Reads branch samples from the output of `perf script -F ip,brstack --show-mmap-events`.
#[derive(Parser)]
#[command(version)]
enum Command {
    /// Print each sample as a line of JSON
    Samples {
        #[command(flatten)]
        trace: Trace,
        /// The profiled program; print only the samples that `counters` counts
        #[arg(long, value_name = "ELF")]
        binary: Option<PathBuf>,
    },
    /// Write llvm-profgen's flat unsymbolized profile
    Counters {
        #[command(flatten)]
        trace: Trace,
        /// The profiled program, under the file name that it has in the trace
        #[arg(long, value_name = "ELF")]
        binary: PathBuf,
        /// Where to write the profile
        #[arg(short, long, value_name = "OUT", default_value = "-")]
        output: PathBuf,
    },
}

#[derive(Args)]
struct Trace {
    /// The trace, or - for standard input
    file: PathBuf,
    /// Drop the samples whose top frame is outside the program
    #[arg(long)]
    drop_external_top: bool,
}

impl Trace {
    fn open(&self) -> Result<BufReader<Box<dyn Read>>> {
        bytespec_output::note_input(&self.file);
        let input: Box<dyn Read> = if self.file == Path::new("-") {
            Box::new(io::stdin())
        } else {
            Box::new(File::open(&self.file).with_context(|| cannot("read", &self.file))?)
        };
        Ok(BufReader::with_capacity(BUFFER_SIZE, input))
    }

    fn options(&self) -> Options {
        let mut options = Options::default();
        options.drop_external_top = self.drop_external_top;
        options
    }
}

#[global_allocator]
static ALLOCATOR: bytespec_output::Allocator = bytespec_output::Allocator;

fn main() -> ExitCode {
    let result = match Command::parse() {
        Command::Samples { trace, binary } => samples(&trace, binary.as_deref()),
        Command::Counters {
            trace,
            binary,
            output,
        } => counters(&trace, &binary, &output),
    };
    match result {
        Err(error) if !is_closed_pipe(error.as_ref()) => {
            tell(&format!("error: {}\n", printable(&format!("{error:#}"))));
            ExitCode::FAILURE
        }
        _ => ExitCode::SUCCESS,
    }
}

fn samples(trace: &Trace, binary_path: Option<&Path>) -> Result<()> {
    let binary = binary_path.map(open_binary).transpose()?;
    let mut reader = Reader::with_options(trace.open()?, binary.as_ref(), trace.options());
    let mut output = Output::create("-")?;
    let cannot_read = || cannot("read", &trace.file);
    let cannot_write = "cannot write the samples";
    while let Some(sample) = reader.next_sample().with_context(cannot_read)? {
        sample.write_json(&mut output).context(cannot_write)?;
    }
    output.commit().context(cannot_write)?;
    tell_losses(reader.report(), trace, binary_path);
    Ok(())
}

fn counters(trace: &Trace, binary_path: &Path, output_path: &Path) -> Result<()> {
    let binary = open_binary(binary_path)?;
    let input = trace.open()?;
    bytespec_output::check_output(output_path)?;
    let (counters, report) = Counters::collect(input, &binary, trace.options())
        .with_context(|| cannot("read", &trace.file))?;
    tell_losses(&report, trace, Some(binary_path));
    bytespec_output::write(output_path, counters.to_string())
        .with_context(|| cannot("write", output_path))
}

fn open_binary(path: &Path) -> Result<Binary> {
    bytespec_output::note_input(path);
    Binary::open(path).with_context(|| cannot("use", path))
}

fn cannot(verb: &str, path: &Path) -> String {
    format!("cannot {verb} {}", path.display())
}

fn tell_losses(report: &Report, trace: &Trace, binary: Option<&Path>) {
    tell(&report.to_string());
    let unmapped = report.unmapped.count;
    match binary.and_then(Path::file_name) {
        _ if unmapped == 0 => {}
        Some(name) => tell(&format!(
            "warning: no mmap line for a file called {} comes before {unmapped} of the samples, so \
             their addresses are used as they are; check the name, and that `perf script` had \
             --show-mmap-events\n",
            printable(&name.to_string_lossy())
        )),
        None if trace.drop_external_top => tell(&format!(
            "warning: no executable mmap line comes before {unmapped} of the samples, so their frames \
             cannot be told to be external; give --binary, or `perf script` --show-mmap-events\n"
        )),
        None => {}
    }
    if report.kept == 0 {
        tell("warning: no sample was kept\n");
    }
}

/// A standard error that is closed or full is no reason to lose the result.
fn tell(text: &str) {
    let _ = io::stderr().write_all(text.as_bytes());
}
