//! LLVM's ways to spell a command line: `-sparse`, `--sparse=false`, `--o file` and `@file`.

use std::ffi::OsString;
use std::fs;

use clap::builder::BoolishValueParser;
use clap::error::ErrorKind;
use clap::{Arg, ArgAction, ArgMatches, Command};

/// Parses the arguments, or ends the program with a usage error.
pub(crate) fn parse(command: Command, mut args: impl Iterator<Item = OsString>) -> ArgMatches {
    let mut command = command.mut_subcommands(|command| command.mut_args(accept_boolean));
    let mut words = Vec::from_iter(args.next());
    for arg in args {
        match read_response_file(&arg) {
            Ok(Some(more)) => words.extend(more),
            Ok(None) => words.push(arg),
            Err(message) => command.error(ErrorKind::Io, message).exit(),
        }
    }
    let subcommand = words.get(1).and_then(|name| command.find_subcommand(name));
    let scope = subcommand.unwrap_or(&command);
    let mut is_value = false;
    for word in words.iter_mut().skip(1).take_while(|word| *word != "--") {
        is_value = !is_value && respell(scope, word);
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

/// As in LLVM, a word that starts with `@` but names no file is an ordinary word.
fn read_response_file(word: &OsString) -> Result<Option<Vec<OsString>>, String> {
    let path = word.to_str().and_then(|word| word.strip_prefix('@'));
    let Some(path) = path.filter(|path| fs::metadata(path).is_ok()) else {
        return Ok(None);
    };
    let text = fs::read_to_string(path).map_err(|error| format!("{path}: {error}"))?;
    let words = shlex::split(&text.trim_start_matches('\u{feff}').replace('\r', ""));
    let words = words.ok_or_else(|| format!("{path}: a quotation is not closed"))?;
    Ok(Some(words.into_iter().map(OsString::from).collect()))
}

/// Gives a flag the number of dashes that clap expects, and says whether the next word is its value.
fn respell(command: &Command, word: &mut OsString) -> bool {
    let text = word.to_string_lossy().into_owned();
    let Some(flag) = text.strip_prefix("--").or(text.strip_prefix('-')) else {
        return false;
    };
    let has_two_dashes = text.starts_with("--");
    let (name, value) = flag
        .split_once('=')
        .map_or((flag, None), |(name, value)| (name, Some(value)));
    match name.as_bytes() {
        [] => return false,
        // `-j4`
        [b'j', digit, ..] if digit.is_ascii_digit() => return false,
        [_] if has_two_dashes => *word = crate::files::os_string(&word.as_encoded_bytes()[1..]),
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
    value.is_none() && arg.is_some_and(|arg| arg.get_action().takes_values())
}
