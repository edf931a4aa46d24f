//! Lines for standard error.

use std::fmt::Display;
use std::io::{self, Write};

use bytespec_output::printable;

pub(crate) fn error(message: impl Display) {
    report("error", message);
}

pub(crate) fn warn(message: impl Display) {
    report("warning", message);
}

/// Warns of the first few, and counts the rest, so that a stale file cannot flood the terminal.
pub(crate) fn warn_of_each(mut messages: impl Iterator<Item = impl Display>) {
    const FEW: usize = 5;
    messages.by_ref().take(FEW - 1).for_each(warn);
    match (messages.next(), messages.count()) {
        (None, _) => {}
        (Some(last), 0) => warn(last),
        (Some(last), more) => warn(format_args!("{last} (and {more} more like it)")),
    }
}

/// Ends the program for a wrong command line.
pub(crate) fn wrong_usage(message: impl Display) -> ! {
    error(message);
    std::process::exit(2)
}

pub(crate) fn note(message: impl Display) {
    report("note", message);
}

/// Messages quote names from files, which may hold anything.
fn report(level: &str, message: impl Display) {
    // With standard error closed there is nobody to tell.
    let _ = writeln!(io::stderr(), "{level}: {}", printable(&message.to_string()));
}
