//! Why a command ends early, and the exit status that goes with it.

use std::fmt::Display;
use std::io::{self, ErrorKind, Write};
use std::path::Path;
use std::process::ExitCode;

use bytespec_executor::UsageError;
use bytespec_front::Report;
use bytespec_output::{ReplacesInput, printable};

use crate::style::{self, Palette};

pub(crate) type Result<T = ()> = std::result::Result<T, Failure>;

#[derive(Debug)]
pub(crate) enum Failure {
    /// The input or the check failed.
    Error {
        message: String,
        help: Option<String>,
    },
    /// The command line makes no sense.
    Usage(String),
    /// A spec has mistakes.
    Spec(Report),
    /// The input or the check failed, and the command has said how.
    Reported,
    /// Whatever reads the output has had enough.
    ClosedPipe,
}

impl Failure {
    pub(crate) fn new(message: impl Display) -> Self {
        Self::Error {
            message: message.to_string(),
            help: None,
        }
    }

    /// A fault in the content of the file that the command line calls `path`.
    pub(crate) fn in_file(path: &Path, cause: impl Display) -> Self {
        Self::new(format_args!("{}: {cause}", input_name(path)))
    }

    pub(crate) fn reading(path: &Path, cause: impl Display) -> Self {
        Self::new(format_args!("cannot read {}: {cause}", input_name(path)))
    }

    pub(crate) fn writing(path: &Path, cause: io::Error) -> Self {
        if is_standard_stream(path)
            || cause.kind() == ErrorKind::BrokenPipe
            || replaces_input(&cause)
        {
            return cause.into();
        }
        Self::new(format_args!("cannot write {}: {cause}", path.display()))
    }

    /// Adds what to do about an [`Error`](Self::Error).
    pub(crate) fn help(mut self, advice: impl Display) -> Self {
        if let Self::Error { help, .. } = &mut self {
            *help = Some(advice.to_string());
        }
        self
    }

    /// Prints it on standard error.
    pub(crate) fn report(&self) -> ExitCode {
        let (text, status) = self.render(Palette::for_stderr());
        // If this fails too, only the status is left to tell.
        let _ = io::stderr().write_all(text.as_bytes());
        ExitCode::from(status)
    }

    /// What it prints, without colour.
    pub(crate) fn text(&self) -> String {
        self.render(Palette::PLAIN).0.trim_end().to_owned()
    }

    /// Its lines, and the exit status.
    fn render(&self, palette: Palette) -> (String, u8) {
        let line = |style, label, text: &str| {
            format!("{}: {}\n", palette.paint(style, label), printable(text))
        };
        match self {
            Self::Error { message, help } => {
                let help = help.as_deref().map(|help| line(style::HELP, "help", help));
                let message = line(style::ERROR, "error", message);
                (message + &help.unwrap_or_default(), 1)
            }
            Self::Usage(message) => (line(style::ERROR, "error", message), 2),
            Self::Spec(report) => (report.render(palette.is_colored()) + "\n\n", 1),
            Self::Reported => (String::new(), 1),
            Self::ClosedPipe => (String::new(), 0),
        }
    }
}

/// For errors of standard output. Those of a named file go through [`Failure::writing`].
impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            ErrorKind::BrokenPipe => Self::ClosedPipe,
            _ if replaces_input(&error) => Self::Usage(error.to_string()),
            _ => Self::new(format_args!("cannot write to standard output: {error}")),
        }
    }
}

fn replaces_input(error: &io::Error) -> bool {
    error
        .get_ref()
        .is_some_and(|cause| cause.is::<ReplacesInput>())
}

impl From<ReplacesInput> for Failure {
    fn from(error: ReplacesInput) -> Self {
        Self::Usage(error.to_string())
    }
}

impl From<Report> for Failure {
    fn from(report: Report) -> Self {
        Self::Spec(report)
    }
}

impl From<UsageError> for Failure {
    fn from(error: UsageError) -> Self {
        Self::Usage(error.to_string())
    }
}

/// Prints a remark that is no failure on standard error.
pub(crate) fn note(message: impl Display) {
    let label = Palette::for_stderr().paint(style::HELP, "note");
    // A remark that cannot be printed changes nothing.
    let _ = writeln!(io::stderr(), "{label}: {message}");
}

/// Reports something in the file at `path` that the command goes on after.
pub(crate) fn warn(path: &Path, cause: impl Display) {
    warning(format_args!("{}: {cause}", input_name(path)));
}

/// [`warn`] with a message that names its own place.
pub(crate) fn warning(message: impl Display) {
    let label = Palette::for_stderr().paint(style::WARNING, "warning");
    let _ = writeln!(io::stderr(), "{label}: {}", printable(&message.to_string()));
}

/// Whether `path` is `-`.
pub(crate) fn is_standard_stream(path: &Path) -> bool {
    path == Path::new("-")
}

/// What messages call an input.
pub(crate) fn input_name(path: &Path) -> String {
    if is_standard_stream(path) {
        "standard input".to_owned()
    } else {
        path.display().to_string()
    }
}
