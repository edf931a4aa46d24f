//! The functions that llvm-profgen sees: those of the debug information, and with pseudo probes those of the
//! symbol table too.

use std::collections::BTreeMap;
use std::ops::Range;

use bytespec_debuginfo::without_suffixes;
use bytespec_formats::elf::SymbolView;
use bytespec_sampleprof::Name;
use foldhash::HashMap;

const FUNCTION_SYMBOL: u8 = 2;

/// A function does not have these yet when a compiler looks for its profile.
pub(crate) const LATE_SUFFIXES: [&str; 2] = [".llvm.", ".part."];

/// A symbol may have these where the debug information does not, from the last to be added.
const SYMBOL_SUFFIXES: [&str; 10] = [
    ".cleanup",
    ".destroy",
    ".resume",
    ".cold",
    ".warm",
    ".llvm.",
    ".part.",
    ".isra.",
    ".constprop.",
    ".lto_priv.",
];

pub(super) struct Symbol<'a> {
    pub(super) name: &'a [u8],
    addresses: Range<u64>,
    is_function: bool,
}

impl<'a> Symbol<'a> {
    pub(super) fn new(symbol: SymbolView<'a>) -> Self {
        Self {
            // A damaged name leaves the address, which is all that counters need.
            name: symbol.name().map_or(&[], |name| name.as_bytes()),
            addresses: symbol.value()..symbol.value().saturating_add(symbol.size()),
            is_function: symbol.info().r#type() == FUNCTION_SYMBOL && symbol.size() > 0,
        }
    }
}

/// All code of one name. Static functions of several files can share one.
#[derive(Debug)]
pub(crate) struct Function {
    pub(crate) name: Name,
    pub(crate) ranges: Vec<Range<u64>>,
    /// With pseudo probes, the other names that its symbols have.
    pub(crate) aliases: Vec<Name>,
    is_described: bool,
}

/// One range of a function.
#[derive(Debug)]
struct Part {
    end: u64,
    function: usize,
    /// Whether calls come here, as they do not to the cold part of a function that was split.
    is_entry: bool,
}

#[derive(Debug, Default)]
pub(crate) struct Functions {
    all: Vec<Function>,
    /// By their start.
    parts: BTreeMap<u64, Part>,
    /// With pseudo probes, the symbols at those starts, by address.
    labels: Vec<(u64, Name)>,
    has_debug_info: bool,
}

impl Functions {
    /// Symbols stand in for debug information that cannot be read. Code below `base` was discarded.
    pub(super) fn new(
        described: Option<bytespec_debuginfo::Functions<'_>>,
        symbols: &[Symbol<'_>],
        has_probes: bool,
        base: u64,
    ) -> Self {
        let mut functions = Self::default();
        let mut by_name = HashMap::default();
        let (ranges, mut missing) = match described {
            Some(described) => (described.ranges, described.missing),
            None => (Vec::new(), Vec::from_iter(Some(0..u64::MAX))),
        };
        for (name, range) in ranges {
            if range.start >= base && !range.is_empty() {
                functions.add(&mut by_name, name, range);
            }
        }

        missing.sort_unstable_by_key(|range| range.start);
        let is_missing = |address| {
            let before = &missing[..missing.partition_point(|range| range.start <= address)];
            before.last().is_some_and(|range| address < range.end)
        };
        for symbol in symbols.iter().filter(|symbol| symbol.is_function) {
            let start = symbol.addresses.start;
            if !has_probes && !is_missing(start) {
                continue;
            }
            let name = without_suffixes(symbol.name, &SYMBOL_SUFFIXES);
            match functions
                .index_at(start)
                .map(|index| &mut functions.all[index])
            {
                Some(function) if *function.name.spelling() == *name => {}
                Some(function) => function.aliases.push(Name::new(name)),
                None => {
                    functions
                        .add(&mut by_name, name, symbol.addresses.clone())
                        .is_described = false
                }
            }
        }
        functions.mark_entries(symbols);
        if has_probes {
            let labels = symbols
                .iter()
                .filter(|symbol| functions.parts.contains_key(&symbol.addresses.start));
            functions.labels = labels
                .map(|symbol| (symbol.addresses.start, Name::new(symbol.name)))
                .collect();
            functions.labels.sort_by_key(|&(address, _)| address);
        }
        functions.has_debug_info =
            !missing.is_empty() || functions.all.iter().any(|function| function.is_described);
        functions
    }

    fn add<'n>(
        &mut self,
        by_name: &mut HashMap<&'n [u8], usize>,
        name: &'n [u8],
        range: Range<u64>,
    ) -> &mut Function {
        let function = *by_name.entry(name).or_insert_with(|| {
            self.all.push(Function {
                name: Name::new(name),
                ranges: Vec::new(),
                aliases: Vec::new(),
                is_described: true,
            });
            self.all.len() - 1
        });
        self.parts.entry(range.start).or_insert(Part {
            end: range.end,
            function,
            is_entry: false,
        });
        self.all[function].ranges.push(range);
        &mut self.all[function]
    }

    /// Of several parts, the entry has the function's name as its symbol. If names cannot tell, each is one.
    fn mark_entries(&mut self, symbols: &[Symbol<'_>]) {
        for symbol in symbols {
            let address = symbol.addresses.start;
            if let Some((_, part)) = self.parts.range_mut(..=address).next_back()
                && address < part.end
            {
                let function = &self.all[part.function];
                part.is_entry |= function.ranges.len() == 1
                    || !function.is_described
                    || !function.aliases.is_empty()
                    || *function.name.spelling() == *without_suffixes(symbol.name, &LATE_SUFFIXES);
            }
        }
    }

    /// Where each part starts, in order.
    pub(super) fn starts(&self) -> Vec<u64> {
        self.parts.keys().copied().collect()
    }

    /// Whether there is debug information on any, even if it cannot be read.
    pub(super) fn any_is_described(&self) -> bool {
        self.has_debug_info
    }

    fn index_at(&self, address: u64) -> Option<usize> {
        let (_, part) = self.parts.range(..=address).next_back()?;
        (address < part.end).then_some(part.function)
    }

    /// The functions that hold these addresses, each once.
    pub(crate) fn holding(&self, addresses: impl Iterator<Item = u64>) -> Vec<&Function> {
        let mut indexes: Vec<_> = addresses.filter_map(|at| self.index_at(at)).collect();
        indexes.sort_unstable();
        indexes.dedup();
        indexes.iter().map(|&index| &self.all[index]).collect()
    }

    /// The function that a branch to `address` calls.
    pub(crate) fn entered_at(&self, address: u64) -> Option<&Function> {
        let part = self.parts.get(&address).filter(|part| part.is_entry)?;
        Some(&self.all[part.function])
    }

    /// With pseudo probes, whether they have any symbol to count from.
    pub(crate) fn has_labels(&self) -> bool {
        !self.labels.is_empty()
    }

    /// With pseudo probes, the symbols at the start of a part.
    pub(crate) fn labels_at(&self, start: u64) -> impl Iterator<Item = &Name> {
        let from = self.labels.partition_point(|&(address, _)| address < start);
        let labels = self.labels[from..].iter();
        labels.map_while(move |(address, name)| (*address == start).then_some(name))
    }
}
