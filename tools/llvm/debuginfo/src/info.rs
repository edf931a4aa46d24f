//! Look-ups by address.

use std::cell::OnceCell;
use std::ops::Range;

use gimli::DW_TAG_subprogram;

use crate::error::Error;
use crate::lines::{Lines, Position};
use crate::ranges::RangeMap;
use crate::scopes::{Scopes, visit_code, visit_ranges};
use crate::sections::DebugSections;
use crate::units::{Units, get_or_try};

/// A function's own code, or one inlined copy of it. It belongs to the [`DebugInfo`] that gave it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Scope {
    unit: usize,
    body: usize,
}

/// What the debug information says of one address.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct Place {
    /// The innermost function.
    pub scope: Scope,
    /// Where in that function.
    pub position: Position,
    file: Option<u32>,
}

/// The function of a [`Scope`].
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct Frame<'a> {
    /// Its name for the linker, or else its plain name.
    pub name: Option<&'a [u8]>,
    /// The line at which it is declared, or 0.
    pub first_line: u32,
    /// If it is inlined, what it is inlined in and where.
    pub caller: Option<(Scope, Position)>,
}

/// The code that the debug information describes.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Functions<'a> {
    /// Each range of each function that has a name, in the order of their descriptions.
    pub ranges: Vec<(&'a [u8], Range<u64>)>,
    /// The ranges of the units whose split debug information is missing.
    pub missing: Vec<Range<u64>>,
}

/// A binary's DWARF, which is parsed as far as it is needed.
#[derive(Debug)]
pub struct DebugInfo<'a> {
    units: Units<'a>,
    by_address: RangeMap,
    /// For each unit.
    tables: Vec<OnceCell<(Scopes, Lines)>>,
}

impl<'a> DebugInfo<'a> {
    /// Reads the head of each unit.
    pub fn new(sections: &'a DebugSections) -> Result<Self, Error> {
        let units = Units::read(sections)?;
        let mut ranges = Vec::new();
        for index in 0..units.len() {
            visit_ranges(units.own(index).unit_ranges()?, |range| {
                ranges.push((range, index))
            })?;
        }
        Ok(Self {
            by_address: RangeMap::lasting(ranges),
            tables: (0..units.len()).map(|_| OnceCell::new()).collect(),
            units,
        })
    }

    /// Every function that has code of its own.
    pub fn functions(&self) -> Result<Functions<'a>, Error> {
        let mut functions = Functions::default();
        for index in 0..self.units.len() {
            let unit = match self.units.full(index) {
                Err(Error::MissingSplit(_)) => {
                    let ranges = self.units.own(index).unit_ranges()?;
                    visit_ranges(ranges, |range| functions.missing.push(range))?;
                    continue;
                }
                unit => unit?,
            };
            visit_code(unit, &[DW_TAG_subprogram], |entry, _| {
                let Some(name) = self.units.declaration(unit, entry.offset())?.0 else {
                    return Ok(());
                };
                visit_ranges(unit.die_ranges(entry)?, |range| {
                    functions.ranges.push((name, range))
                })
            })?;
        }
        Ok(functions)
    }

    /// The innermost function at an address.
    pub fn scope(&self, address: u64) -> Result<Option<Scope>, Error> {
        let Some(unit) = self.by_address.get(address) else {
            return Ok(None);
        };
        let body = self.tables(unit)?.0.by_address.get(address);
        Ok(body.map(|body| Scope { unit, body }))
    }

    /// Where an address is, if it is in a function.
    pub fn place(&self, address: u64) -> Result<Option<Place>, Error> {
        let Some(scope) = self.scope(address)? else {
            return Ok(None);
        };
        let row = self.tables(scope.unit)?.1.row(address);
        Ok(Some(Place {
            scope,
            position: row.map(|row| row.position).unwrap_or_default(),
            file: row.map(|row| row.file),
        }))
    }

    /// The function of a scope, and its caller. A chain of callers always ends.
    pub fn frame(&self, Scope { unit, body }: Scope) -> Result<Frame<'a>, Error> {
        let body = &self.tables(unit)?.0.bodies[body];
        let (name, first_line) = self.units.declaration(self.units.full(unit)?, body.entry)?;
        let caller = body.caller.map(|(body, call)| (Scope { unit, body }, call));
        Ok(Frame {
            name,
            first_line,
            caller,
        })
    }

    /// The name of the source file of a place, without its folder.
    pub fn file_name(&self, place: Place) -> Option<&'a [u8]> {
        let unit = self.units.own(place.scope.unit);
        let file = unit
            .line_program
            .as_ref()?
            .header()
            .file(place.file?.into())?;
        let path = unit.attr_string(file.path_name()).ok()?.bytes();
        path.rsplit(|&byte| byte == b'/').next()
    }

    fn tables(&self, unit: usize) -> Result<&(Scopes, Lines), Error> {
        get_or_try(&self.tables[unit], || {
            Ok((
                Scopes::read(self.units.full(unit)?)?,
                Lines::read(&self.units.own(unit))?,
            ))
        })
    }
}
