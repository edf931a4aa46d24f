//! LLVM's ways to spell a command line: `-sparse`, `--sparse=false`, `--o file` and `@file`.

use std::ffi::OsString;
use std::fmt::Display;
use std::fs;
use std::path::PathBuf;

use bytespec_output::printable;
use clap::builder::BoolishValueParser;
use clap::error::ErrorKind;
use clap::{Arg, ArgAction, ArgMatches, Command};

use crate::{files, report, unsupported};

const MAX_NESTING: usize = 16;

/// Parses the arguments, or ends the program with a usage error.
pub(crate) fn parse(command: Command, mut args: impl Iterator<Item = OsString>) -> ArgMatches {
    let mut command = command.mut_subcommands(|command| command.mut_args(accept_boolean));
    let mut words = Vec::from_iter(args.next());
    for arg in args {
        if let Err(message) = expand(arg, &mut Vec::new(), &mut words) {
            command.error(ErrorKind::Io, printable(&message)).exit();
        }
    }
    let subcommand = words.get(1).and_then(|name| command.find_subcommand(name));
    let scope = subcommand.unwrap_or(&command);
    let mut refusal = words
        .get(1)
        .and_then(|name| unsupported::command(name.to_str()?));
    let mut is_value = false;
    for word in words.iter_mut().skip(1).take_while(|word| *word != "--") {
        if !is_value && refusal.is_none() {
            refusal =
                flag_name(&word.to_string_lossy()).and_then(|(name, _)| unsupported::flag(name));
        }
        is_value = !is_value && respell(scope, word);
    }
    if let Some(refusal) = refusal {
        report::wrong_usage(refusal);
    }
    command.get_matches_from(words)
}

fn accept_boolean(arg: Arg) -> Arg {
    if !matches!(arg.get_action(), ArgAction::SetTrue) {
        return arg;
    }
    arg.num_args(0..=1)
        .require_equals(true)
        .value_name("BOOL")
        .value_parser(BoolishValueParser::new())
        .hide_possible_values(true)
        .hide_default_value(true)
}

/// Adds a word, or those of the response file that it names. As in LLVM, a word that starts with `@`
/// but names no file is an ordinary word. `open` has the files that led here.
fn expand(
    word: OsString,
    open: &mut Vec<PathBuf>,
    words: &mut Vec<OsString>,
) -> Result<(), String> {
    let path = word.as_encoded_bytes().strip_prefix(b"@");
    let path = path.map(|path| PathBuf::from(files::os_string(path)));
    let Some(path) = path.filter(|path| path.exists()) else {
        words.push(word);
        return Ok(());
    };
    let failure = |problem: &dyn Display| format!("{}: {problem}", path.display());
    if open.contains(&path) {
        return Err(failure(&"the response file includes itself"));
    }
    if open.len() == MAX_NESTING {
        return Err(failure(&"the response files are nested too deeply"));
    }
    bytespec_output::note_input(&path);
    let text = fs::read(&path).map_err(|error| failure(&error))?;
    let text = files::lines(&text).collect::<Vec<_>>().join(&b'\n');
    let inner = shlex::bytes::split(&text).ok_or_else(|| failure(&"a quotation is not closed"))?;
    open.push(path);
    for word in inner {
        expand(files::os_string(&word), open, words)?;
    }
    open.pop();
    Ok(())
}

/// Splits a flag into its name and its value.
fn flag_name(word: &str) -> Option<(&str, Option<&str>)> {
    let flag = word.strip_prefix("--").or(word.strip_prefix('-'))?;
    Some(
        flag.split_once('=')
            .map_or((flag, None), |(name, value)| (name, Some(value))),
    )
}

/// Gives a flag the number of dashes that clap expects, and says whether the next word is its value.
fn respell(command: &Command, word: &mut OsString) -> bool {
    let text = word.to_string_lossy().into_owned();
    let Some((name, value)) = flag_name(&text) else {
        return false;
    };
    let has_two_dashes = text.starts_with("--");
    match name.as_bytes() {
        [] => return false,
        // `-j4`
        [b'j', digit, ..] if digit.is_ascii_digit() => return false,
        [_] if has_two_dashes => *word = files::os_string(&word.as_encoded_bytes()[1..]),
        [_, _, ..] if !has_two_dashes => *word = OsString::from_iter(["-".into(), word.clone()]),
        _ => {}
    }
    let is_named = |arg: &&Arg| {
        arg.get_long() == Some(name)
            || arg
                .get_short()
                .is_some_and(|short| name.chars().eq([short]))
    };
    let arg = command.get_arguments().find(is_named);
    // `-sparse=` means `-sparse`.
    if value == Some("") && arg.is_some_and(|arg| !arg.get_action().takes_values()) {
        *word = format!("--{name}").into();
    }
    value.is_none() && arg.is_some_and(|arg| arg.get_action().takes_values())
}
