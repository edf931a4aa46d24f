//! A sample profile as the JSON of `llvm-profdata show --json`.

use std::io::{self, Write};

use bytespec_sampleprof::{Location, Name, SampleProfile, Samples};
use serde::Serialize;

#[derive(Serialize)]
struct Function {
    name: String,
    total: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    head: Option<u64>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    body: Vec<Place<u64>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    callsites: Vec<Place<[Function; 1]>>,
}

#[derive(Serialize)]
struct Place<S> {
    line: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    discriminator: Option<u32>,
    samples: S,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    calls: Vec<Call>,
}

#[derive(Serialize)]
struct Call {
    function: String,
    samples: u64,
}

pub(super) fn write(profile: &SampleProfile, out: &mut dyn Write) -> io::Result<()> {
    let functions = profile.hottest_first().into_iter();
    let functions =
        functions.map(|(context, samples)| function(context.name(), samples, Some(samples.head)));
    serde_json::to_writer_pretty(&mut *out, &Vec::from_iter(functions))?;
    writeln!(out)
}

fn function(name: &Name, samples: &Samples, head: Option<u64>) -> Function {
    let call = |(name, samples): (&Name, u64)| Call {
        function: name.to_string(),
        samples,
    };
    let body = samples.lines.iter().map(|(&location, line)| {
        place(
            location,
            line.count,
            line.hottest_calls().into_iter().map(call).collect(),
        )
    });
    let callsites = samples.inlinees.iter().map(|((location, name), inlinee)| {
        place(*location, [function(name, inlinee, None)], Vec::new())
    });
    Function {
        name: name.to_string(),
        total: samples.total,
        head,
        body: body.collect(),
        callsites: callsites.collect(),
    }
}

fn place<S>(location: Location, samples: S, calls: Vec<Call>) -> Place<S> {
    Place {
        line: location.line,
        discriminator: Some(location.discriminator).filter(|&number| number != 0),
        samples,
        calls,
    }
}
