use std::collections::HashSet;
use std::fmt::Display;
use std::sync::Arc;

use super::line::{self, Entry, Heading};
use crate::error::{Error, ErrorKind};
use crate::name::{Context, Location, Name};
use crate::profile::{Attributes, MAX_DEPTH, MergeOutcome, SampleProfile, Samples, Targets};

/// How much of a bad line an error quotes.
const QUOTED_BYTES: usize = 100;

pub(crate) fn starts_with_function(bytes: &[u8]) -> bool {
    let first = lines(bytes).next();
    first.is_some_and(|(_, line)| !line.contains(&0) && Heading::parse(line).is_some())
}

pub(crate) fn read(bytes: &[u8]) -> Result<SampleProfile, Error> {
    let mut reader = Reader::default();
    for (number, line) in lines(bytes) {
        let in_line = |error: Error| error.within(format_args!("line {number}"));
        reader.read_line(line).map_err(in_line)?;
    }
    reader.close_function();
    Ok(reader.profile)
}

/// The lines that say something, with their numbers.
fn lines(bytes: &[u8]) -> impl Iterator<Item = (usize, &[u8])> {
    let text = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
    let lines = text.split(|&byte| byte == b'\n');
    let lines = lines.flat_map(|line| line.trim_ascii_end().split(|&byte| byte == b'\r'));
    (1..)
        .zip(lines.map(<[u8]>::trim_ascii_end))
        .filter(|(_, line)| !matches!(line.trim_ascii_start(), [] | [b'#', ..]))
}

#[derive(Default)]
struct Reader {
    profile: SampleProfile,
    names: Names,
    /// The function that is being read, and the chain of its inlinees. Each is out of its map until it ends.
    function: Option<(Context, Samples)>,
    inlinees: Vec<((Location, Name), Samples)>,
}

/// Keeps each name once.
#[derive(Default)]
struct Names(HashSet<Arc<[u8]>>);

impl Names {
    fn get(&mut self, text: &[u8]) -> Name {
        Name::Text(self.0.get(text).cloned().unwrap_or_else(|| {
            let text = Arc::<[u8]>::from(text);
            self.0.insert(text.clone());
            text
        }))
    }

    fn add_targets(&mut self, sums: &mut Targets, targets: Vec<(&[u8], u64)>) -> Result<(), Error> {
        // As in LLVM, a name that one line repeats has its last count.
        let targets: Targets = targets
            .into_iter()
            .map(|(name, n)| (self.get(name), n))
            .collect();
        (targets.into_iter())
            .try_for_each(|(name, count)| add(sums.entry(name).or_default(), count))
    }
}

impl Reader {
    fn read_line(&mut self, line: &[u8]) -> Result<(), Error> {
        let depth = line.iter().take_while(|&&byte| byte == b' ').count();
        if depth == 0 || self.function.is_none() {
            let heading = Heading::parse(line).filter(|_| !line[0].is_ascii_whitespace());
            let expected = "a function, as in `NAME:TOTAL:HEAD`";
            return self.open_function(heading.ok_or_else(|| unexpected(expected, line))?);
        }
        let expected =
            "`LINE[.DISCRIMINATOR]: COUNT [NAME:COUNT]...`, an inlined function or metadata";
        let entry = Entry::parse(&line[depth..]).ok_or_else(|| unexpected(expected, line))?;
        self.close_inlinees(depth - 1);
        self.add_entry(entry)
    }

    fn open_function(&mut self, heading: Heading) -> Result<(), Error> {
        self.close_function();
        let has_context = heading.name.starts_with(b"[");
        if !self.profile.functions.is_empty() && has_context != self.profile.flags.contexts {
            let expected = "a context in brackets for every function, or for none";
            return Err(unexpected(expected, heading.name));
        }
        self.profile.flags.contexts = has_context;
        let context = if has_context {
            line::context(heading.name, |name| self.names.get(name))
                .ok_or_else(|| unexpected("a context, as in `[main:3 @ parse]`", heading.name))?
        } else {
            Context::of(self.names.get(heading.name))
        };
        let mut samples = self.profile.functions.remove(&context).unwrap_or_default();
        add(&mut samples.total, heading.total)?;
        add(&mut samples.head, heading.head)?;
        self.function = Some((context, samples));
        Ok(())
    }

    fn add_entry(&mut self, entry: Entry) -> Result<(), Error> {
        let (flags, depth) = (&mut self.profile.flags, self.inlinees.len());
        let Some(samples) = innermost(&mut self.function, &mut self.inlinees) else {
            return Ok(());
        };
        match entry {
            Entry::Line(location, count, calls) => {
                let line = samples.line(location);
                add(&mut line.count, count)?;
                self.names.add_targets(&mut line.calls, calls)?;
            }
            Entry::VTables(location, vtables) => {
                let sums = samples.vtables.entry(location).or_default();
                self.names.add_targets(sums, vtables)?;
            }
            Entry::Inlinee(..) if depth == MAX_DEPTH => {
                let problem = format_args!("more than {MAX_DEPTH} levels of inlining");
                return Err(Error::new(ErrorKind::Limit, problem));
            }
            Entry::Inlinee(location, name, total) => {
                let call = (location, self.names.get(name));
                let mut inlinee = samples.inlinees.remove(&call).unwrap_or_default();
                add(&mut inlinee.total, total)?;
                self.inlinees.push((call, inlinee));
            }
            Entry::Checksum(0) | Entry::Flat => {}
            Entry::Checksum(checksum) => {
                samples.checksum = checksum;
                flags.probes = true;
            }
            Entry::Attributes(bits) => {
                samples.attributes = Attributes(bits);
                flags.pre_inlined |= samples.attributes.contains(Attributes::SHOULD_BE_INLINED);
            }
        }
        Ok(())
    }

    fn close_inlinees(&mut self, kept: usize) {
        while self.inlinees.len() > kept
            && let Some((call, inlinee)) = self.inlinees.pop()
            && let Some(caller) = innermost(&mut self.function, &mut self.inlinees)
        {
            caller.inlinees.insert(call, inlinee);
        }
    }

    fn close_function(&mut self) {
        self.close_inlinees(0);
        self.profile.functions.extend(self.function.take());
    }
}

fn innermost<'a, F, I>(
    function: &'a mut Option<(F, Samples)>,
    inlinees: &'a mut [(I, Samples)],
) -> Option<&'a mut Samples> {
    let inlinee = inlinees.last_mut().map(|(_, samples)| samples);
    inlinee.or(function.as_mut().map(|(_, samples)| samples))
}

fn add(sum: &mut u64, count: u64) -> Result<(), Error> {
    let mut outcome = MergeOutcome::default();
    outcome.add(sum, count, 1);
    match outcome.overflowed {
        true => Err(Error::new(ErrorKind::Limit, "a sum of counts reaches 2^64")),
        false => Ok(()),
    }
}

fn unexpected(expected: impl Display, found: &[u8]) -> Error {
    let start = found[..found.len().min(QUOTED_BYTES)].escape_ascii();
    let more = if found.len() > QUOTED_BYTES {
        "..."
    } else {
        ""
    };
    Error::corrupt(format_args!("expected {expected}, found \"{start}{more}\""))
}
