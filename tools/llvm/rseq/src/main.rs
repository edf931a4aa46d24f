//! The `bytespec-rseq` command.

#![forbid(unsafe_code)]

use std::io;
use std::process::ExitCode;

use bytespec_rseq::{NotRegistered, Registration};
use clap::Parser;
use serde_json::{Map, Value, json};

/// Shows the restartable-sequences area that the C library registered with the kernel.
#[derive(Parser)]
#[command(version)]
struct Arguments {
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    /// Check that a child process can unregister, lose the area's page, sleep and exit 0
    #[arg(long)]
    check_unregister: bool,
}

type Facts = Vec<(&'static str, Value)>;

#[global_allocator]
static ALLOCATOR: bytespec_output::Allocator = bytespec_output::Allocator;

fn main() -> ExitCode {
    match run(&Arguments::parse()) {
        Err(error) if !bytespec_output::is_closed_pipe(&error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
        _ => ExitCode::SUCCESS,
    }
}

fn run(arguments: &Arguments) -> io::Result<()> {
    let text = match Registration::current() {
        Ok(mut registration) => {
            let mut facts = describe(&registration);
            if arguments.check_unregister {
                check_unregister(&mut registration)?;
                facts.push(("unregister_check", json!("passed")));
            }
            if arguments.json {
                as_json(facts)
            } else {
                as_table(facts)
            }
        }
        Err(reason) if arguments.json => as_json(describe_absence(reason)),
        Err(reason) => format!("nothing is registered: {reason}\n"),
    };
    bytespec_output::write("-", text)
}

fn check_unregister(registration: &mut Registration) -> io::Result<()> {
    let length = registration.registered_size();
    let failure = |what: String| io::Error::other(format!("the check failed: {what}"));
    registration
        .unregister()
        .map_err(|error| failure(format!("cannot unregister with length {length}: {error}")))?
        .restore()
        .map_err(|error| failure(format!("cannot register again: {error}")))?;
    match registration.rehearse_unmapping(Some(length)) {
        Ok(status) if status.success() => Ok(()),
        Ok(status) => Err(failure(format!("the child ended with {status}"))),
        Err(error) => Err(failure(format!("cannot run the child: {error}"))),
    }
}

fn describe(registration: &Registration) -> Facts {
    let area = registration.read();
    vec![
        ("registered", json!(true)),
        ("address", json!(format!("{:#x}", registration.address()))),
        ("used_size", json!(registration.used_size())),
        ("registered_size", json!(registration.registered_size())),
        ("feature_size", json!(registration.feature_size())),
        ("cpu_id_start", json!(area.cpu_id_start)),
        ("cpu_id", json!(area.cpu_id)),
        ("rseq_cs", json!(format!("{:#x}", area.rseq_cs))),
        ("flags", json!(area.flags)),
        ("node_id", json!(area.node_id)),
        ("mm_cid", json!(area.mm_cid)),
        ("slice_request", json!(area.slice_request)),
        ("slice_granted", json!(area.slice_granted)),
    ]
}

fn describe_absence(reason: NotRegistered) -> Facts {
    vec![
        ("registered", json!(false)),
        ("reason", json!(format!("nothing is registered: {reason}"))),
        ("used_size", json!(0)),
        ("registered_size", json!(0)),
        ("cpu_id", Value::Null),
    ]
}

fn as_json(facts: Facts) -> String {
    let object: Map<_, _> = facts
        .into_iter()
        .map(|(name, value)| (name.to_owned(), value))
        .collect();
    format!("{}\n", Value::Object(object))
}

fn as_table(facts: Facts) -> String {
    facts
        .into_iter()
        .filter_map(|(name, value)| match value {
            Value::Null => None,
            Value::String(text) => Some(format!("{name:<17}{text}\n")),
            value => Some(format!("{name:<17}{value}\n")),
        })
        .collect()
}
