use crate::error::Error;
use crate::lines::{Lines, decimal, integer};
use crate::name::Name;
use crate::profile::{Format, Function, Profile, Trace, ValueCount, ValueKind, ValueSites};

/// What stands for a call target or virtual table whose name is not known.
pub(super) const UNKNOWN_TARGET: &[u8] = b"** External Symbol **";

/// Reads a text profile. Names are bytes, since a compiler does not promise UTF-8.
pub(crate) fn read(text: &[u8]) -> Result<Profile, Error> {
    let mut reader = Reader {
        lines: Lines::new(text),
        profile: Profile::default(),
    };
    reader.profile.sources.insert(Format::Text);
    reader.flags()?;
    while reader.lines.peek().is_some() {
        let function = reader.function()?;
        reader.profile.functions.push(function);
    }
    Ok(reader.profile)
}

struct Reader<'a> {
    lines: Lines<'a>,
    profile: Profile,
}

impl Reader<'_> {
    fn flags(&mut self) -> Result<(), Error> {
        while let Some(line) = self.lines.next_if(|text| text.starts_with(b":")) {
            let flags = &mut self.profile.flags;
            match &line.text.to_ascii_lowercase()[..] {
                b":fe" => flags.front_end_only = true,
                b":ir" => flags.ir_level = true,
                b":csir" => (flags.ir_level, flags.context_sensitive) = (true, true),
                b":entry_first" => flags.entry_first = true,
                b":not_entry_first" => flags.entry_first = false,
                b":instrument_loop_entries" => flags.loop_entries = true,
                b":single_byte_coverage" => flags.byte_counters = true,
                b":temporal_prof_traces" => {
                    flags.temporal = true;
                    self.traces()?;
                }
                _ => return Err(line.unexpected("a flag such as `:ir`")),
            }
        }
        Ok(())
    }

    fn traces(&mut self) -> Result<(), Error> {
        let count = self.lines.integer("the number of traces")?;
        self.profile.traces.seen = self.lines.integer("the size of the trace stream")?;
        for _ in 0..count {
            let weight = self.lines.integer("a trace's weight")?;
            let names = self.lines.next("a trace's functions")?.text;
            let names = names.split(|&byte| byte == b',').map(<[u8]>::trim_ascii);
            let functions = names.filter(|name| !name.is_empty()).map(crate::name::md5);
            self.profile.traces.sample.push(Trace {
                weight,
                functions: functions.collect(),
            });
        }
        Ok(())
    }

    fn function(&mut self) -> Result<Function, Error> {
        let name = Name::new(self.lines.next("a function's name")?.text);
        let hash = self.lines.integer("a function's hash")?;
        let count = self.lines.parse("a number of counters above 0", |text| {
            decimal(text).filter(|&count| count > 0)
        })?;
        let counters = (0..count).map(|_| self.lines.parse("a count", decimal));
        let mut function = Function::new(name, hash, counters.collect::<Result<_, _>>()?);
        function.bitmap = self.bitmap()?;
        function.values = self.values()?;
        Ok(function)
    }

    fn bitmap(&mut self) -> Result<Vec<u8>, Error> {
        // A function's name can start with `$` too.
        let line = self.lines.next_if(|text| bitmap_size(text).is_some());
        let byte = |text: &[u8]| u8::try_from(integer(text)?).ok();
        (0..line.and_then(|line| bitmap_size(line.text)).unwrap_or(0))
            .map(|_| self.lines.parse("a bitmap byte", byte))
            .collect()
    }

    fn values(&mut self) -> Result<Vec<ValueSites>, Error> {
        let mut values: Vec<ValueSites> = Vec::new();
        let Some(line) = self.lines.next_if(|text| decimal(text).is_some()) else {
            return Ok(values);
        };
        let Some(kinds @ 1..=3) = decimal(line.text) else {
            return Err(line.unexpected("a function's name, or 1 to 3 value kinds"));
        };
        for _ in 0..kinds {
            let kind = self.lines.parse("a new value kind from 0 to 2", |text| {
                ValueKind::from_number(decimal(text)?)
                    .filter(|&kind| values.iter().all(|earlier| earlier.kind != kind))
            })?;
            let count = self.lines.parse("a number of value sites", decimal)?;
            let sites = (0..count).map(|_| self.site(kind));
            let sites = sites.collect::<Result<_, _>>()?;
            values.push(ValueSites { kind, sites });
        }
        values.retain(|values| !values.sites.is_empty());
        values.sort_by_key(|values| values.kind);
        Ok(values)
    }

    fn site(&mut self, kind: ValueKind) -> Result<Vec<ValueCount>, Error> {
        let count = self.lines.parse("a number of values", decimal)?;
        let vtable_names = &mut self.profile.vtable_names;
        let mut pair = |text: &[u8]| {
            let mut parts = text
                .rsplitn(2, |&byte| byte == b':')
                .map(<[u8]>::trim_ascii);
            let (count, value) = (decimal(parts.next()?)?, parts.next()?);
            let value = match kind {
                ValueKind::MemorySize => decimal(value)?,
                _ if value.is_empty() => return None,
                _ if value == UNKNOWN_TARGET => 0,
                ValueKind::CallTarget => crate::name::md5(value),
                ValueKind::VTable => {
                    let name = Name::new(value);
                    let md5 = name.md5();
                    vtable_names.push(name);
                    md5
                }
            };
            Some(ValueCount { value, count })
        };
        (0..count)
            .map(|_| self.lines.parse("`value:count`", &mut pair))
            .collect()
    }
}

/// Whether this reader would take a line for the name of a function, wherever it stands.
pub(super) fn is_name(line: &[u8]) -> bool {
    Lines::new(line).peek().map(|first| first.text) == Some(line)
        && !line.starts_with(b":")
        && decimal(line).or_else(|| bitmap_size(line)).is_none()
}

fn bitmap_size(text: &[u8]) -> Option<u64> {
    integer(text.strip_prefix(b"$")?.trim_ascii())
}
