//! The `bytespec-perf-script` command.

#![forbid(unsafe_code)]

use std::fs::File;
use std::io::{self, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use bytespec_output::{Output, is_closed_pipe, printable};
use bytespec_perf_script::{
    Binary, Contexts, Counters, Options, ProfileError, Reader, Report, sample_profile,
};
use bytespec_sampleprof::{Format, WriteOptions};
use clap::{Args, Parser, ValueEnum};

const BUFFER_SIZE: usize = 128 * 1024;

type Input = BufReader<Box<dyn Read>>;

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
    /// Write llvm-profgen's unsymbolized profile
    Counters {
        #[command(flatten)]
        job: Job,
        /// Unwind each call stack through its branches, and count each chain of calls apart
        #[arg(long)]
        context: bool,
    },
    /// Write the flat sample profile that `clang -fprofile-sample-use` reads
    Profile {
        #[command(flatten)]
        job: Job,
        /// The form of the profile
        #[arg(long, value_enum, default_value_t = Form::Extbinary)]
        format: Form,
    },
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Form {
    /// Extensible binary
    Extbinary,
    /// Text
    Text,
}

#[derive(Args)]
struct Job {
    #[command(flatten)]
    trace: Trace,
    /// The profiled program, under the file name that it has in the trace
    #[arg(long, value_name = "ELF")]
    binary: PathBuf,
    /// Where to write the profile
    #[arg(short, long, value_name = "OUT", default_value = "-")]
    output: PathBuf,
}

impl Job {
    /// The output comes after the inputs, so that it cannot replace one.
    fn open(&self) -> Result<(Binary, Input, Output)> {
        let (binary, input) = (open_binary(&self.binary)?, self.trace.open()?);
        let output = Output::create(&self.output).with_context(|| cannot("write", &self.output))?;
        Ok((binary, input, output))
    }

    fn count(&self, input: Input, binary: &Binary) -> Result<Counters> {
        let (counters, report) = Counters::collect(input, binary, self.trace.options())
            .with_context(|| cannot("read", &self.trace.file))?;
        tell_losses(&report, &self.trace, Some(&self.binary));
        Ok(counters)
    }

    fn finish(
        &self,
        mut output: Output,
        write: impl FnOnce(&mut Output) -> io::Result<()>,
    ) -> Result<()> {
        let written = write(&mut output).and_then(|()| output.commit());
        written.with_context(|| cannot("write", &self.output))
    }

    /// Names the file that is at fault.
    fn blame(&self, error: ProfileError) -> anyhow::Error {
        let what = match error {
            ProfileError::Trace(_) => cannot("read", &self.trace.file),
            _ => cannot("use", &self.binary),
        };
        anyhow::Error::new(error).context(what)
    }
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
    fn open(&self) -> Result<Input> {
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
        Command::Counters { job, context } if context => contexts(&job),
        Command::Counters { job, .. } => counters(&job),
        Command::Profile { job, format } => profile(&job, format),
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

fn counters(job: &Job) -> Result<()> {
    let (binary, input, output) = job.open()?;
    let counters = job.count(input, &binary)?;
    job.finish(output, |output| write!(output, "{counters}"))
}

fn contexts(job: &Job) -> Result<()> {
    let (binary, input, output) = job.open()?;
    let (contexts, report) =
        Contexts::collect(input, &binary, job.trace.options()).map_err(|error| job.blame(error))?;
    tell_losses(&report, &job.trace, Some(&job.binary));
    if contexts.flat().is_some() {
        tell(
            "warning: the samples have no call stacks, so the counters are flat; record with `perf record -b -g`\n",
        );
    } else if !binary.has_source_places() {
        tell(
            "warning: the binary has no debug information, so every context is empty; build it with -g\n",
        );
    }
    job.finish(output, |output| write!(output, "{contexts}"))
}

fn profile(job: &Job, form: Form) -> Result<()> {
    let (binary, input, output) = job.open()?;
    ensure!(
        form == Form::Text || !output.is_terminal(),
        "a binary profile is not written to a terminal; give -o OUT, or --format text"
    );
    let counters = job.count(input, &binary)?;
    let profile = sample_profile(&counters, &binary).map_err(|error| job.blame(error))?;
    if profile.functions.is_empty() {
        tell("warning: the profile is empty: no sample is in a function whose source is known\n");
    }
    let options = WriteOptions::new(match form {
        Form::Extbinary => Format::Extensible,
        Form::Text => Format::Text,
    });
    let bytes = profile
        .to_bytes(&options)
        .with_context(|| cannot("write", &job.output))?;
    job.finish(output, |output| output.write_all(&bytes))
}

fn open_binary(path: &Path) -> Result<Binary> {
    bytespec_output::note_input(path);
    let binary = Binary::open(path).with_context(|| cannot("use", path))?;
    binary
        .split_files()
        .iter()
        .for_each(bytespec_output::note_input);
    Ok(binary)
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
