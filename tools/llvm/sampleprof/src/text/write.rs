use std::fmt::Arguments;
use std::io::Write;

use super::line::{self, ATTRIBUTES, CHECKSUM, FLAT, VTABLES};
use crate::error::{Error, ErrorKind};
use crate::name::{Context, Location, Name};
use crate::profile::{SampleProfile, Samples, Targets};

pub(crate) fn write(profile: &SampleProfile, mark_flat: bool) -> Result<Vec<u8>, Error> {
    let mut writer = Writer {
        text: Vec::new(),
        has_checksums: profile.flags.probes,
    };
    for (context, samples) in profile.hottest_first() {
        if profile.flags.contexts {
            writer.context(context)?;
        } else {
            writer.name(context.name(), |name| {
                !matches!(name, [b'#' | b'[', ..]) && !name.starts_with("\u{feff}".as_bytes())
            })?;
        }
        writer.put(format_args!(":{}:{}\n", samples.total, samples.head));
        writer
            .samples(samples, 1)
            .map_err(|error| error.within(format_args!("`{context}`")))?;
        if mark_flat && samples.inlinees.is_empty() {
            writer.put(format_args!(" {FLAT}\n"));
        }
    }
    Ok(writer.text)
}

struct Writer {
    text: Vec<u8>,
    has_checksums: bool,
}

impl Writer {
    fn put(&mut self, text: Arguments) {
        self.text.write_fmt(text).expect("a vector takes any bytes");
    }

    fn start(&mut self, indent: usize, location: Location) -> Result<(), Error> {
        // LLVM only checks a line that has no discriminator.
        if location.discriminator == 0 {
            location.check_line()?;
        }
        self.put(format_args!("{:indent$}{location}: ", ""));
        Ok(())
    }

    /// Writes a name, if it `reads_back` in its place.
    fn name(&mut self, name: &Name, reads_back: impl Fn(&[u8]) -> bool) -> Result<(), Error> {
        if let Name::Text(text) = name {
            let is_one_line = !text.iter().any(|byte| matches!(byte, b'\n' | b'\r'));
            let is_indented = text.first().is_none_or(u8::is_ascii_whitespace);
            if !is_one_line || is_indented || !reads_back(text) {
                let problem = format_args!("the name {name:?} would not read back from text");
                return Err(Error::new(ErrorKind::WouldLoseData, problem));
            }
        }
        self.text.extend_from_slice(&name.spelling());
        Ok(())
    }

    fn context(&mut self, context: &Context) -> Result<(), Error> {
        // LLVM ends a frame's name at its first colon.
        let reads_back =
            |name: &[u8]| !name.contains(&b':') && line::split_once(name, b" @ ").is_none();
        self.text.push(b'[');
        for caller in context.callers() {
            self.name(&caller.name, reads_back)?;
            self.put(format_args!(":{} @ ", caller.location));
        }
        self.name(context.name(), reads_back)?;
        self.text.push(b']');
        Ok(())
    }

    fn target(&mut self, name: &Name, count: u64) -> Result<(), Error> {
        self.name(name, |name| {
            !name.contains(&b':') || line::targets(&[name, b":0"].concat()) == Some(vec![(name, 0)])
        })?;
        self.put(format_args!(":{count}"));
        Ok(())
    }

    fn samples(&mut self, samples: &Samples, indent: usize) -> Result<(), Error> {
        // The virtual tables of a place follow its line, or else its last inlinee, or else all of those.
        let mut vtables = samples.vtables.clone();
        for (&location, line) in &samples.lines {
            self.start(indent, location)?;
            self.put(format_args!("{}", line.count));
            for (name, count) in line.hottest_calls() {
                self.text.push(b' ');
                self.target(name, count)?;
            }
            self.text.push(b'\n');
            self.vtables(indent, vtables.remove_entry(&location))?;
        }
        let mut inlinees = samples.inlinees.iter().peekable();
        while let Some(((location, name), inlinee)) = inlinees.next() {
            self.start(indent, *location)?;
            self.name(name, |name| {
                !name[0].is_ascii_digit() && !name.starts_with(VTABLES.as_bytes())
            })?;
            self.put(format_args!(":{}\n", inlinee.total));
            self.samples(inlinee, indent + 1)?;
            if inlinees
                .peek()
                .is_none_or(|((next, _), _)| next != location)
            {
                self.vtables(indent, vtables.remove_entry(location))?;
            }
        }
        self.vtables(indent, vtables)?;
        if self.has_checksums {
            self.put(format_args!(
                "{:indent$}{CHECKSUM} {}\n",
                "", samples.checksum
            ));
        }
        if samples.attributes.0 != 0 {
            self.put(format_args!(
                "{:indent$}{ATTRIBUTES} {}\n",
                "", samples.attributes.0
            ));
        }
        Ok(())
    }

    fn vtables(
        &mut self,
        indent: usize,
        sites: impl IntoIterator<Item = (Location, Targets)>,
    ) -> Result<(), Error> {
        for (location, vtables) in sites.into_iter().filter(|(_, all)| !all.is_empty()) {
            self.start(indent, location)?;
            self.text.extend_from_slice(VTABLES.as_bytes());
            for (name, count) in vtables {
                self.target(&name, count)?;
                self.text.push(b' ');
            }
            self.text.push(b'\n');
        }
        Ok(())
    }
}
