//! Time zone files.

use alloc::string::String;
use alloc::vec::Vec;

use bytespec::{Error, Result};

bytespec::include_spec!("tzif.bspec");

impl TimeZone {
    /// The block that a modern reader uses.
    pub fn data(&self) -> &Block {
        self.wide.as_ref().unwrap_or(&self.narrow)
    }

    /// Makes clocks show UT plus `offset` seconds from `time` on, in each block that can hold that
    /// time. It replaces a transition at the same time.
    ///
    /// The footer takes over after the last transition, and must agree with it: if this is the new
    /// last one, change or clear the footer.
    ///
    /// # Errors
    ///
    /// Fails, and changes nothing, if no block can hold the time, or an index would not fit in a byte.
    pub fn add_transition(
        &mut self,
        time: i64,
        offset: i32,
        is_dst: bool,
        designation: &str,
    ) -> Result<()> {
        let is_narrow = i32::try_from(time).is_ok();
        if !is_narrow && self.wide.is_none() {
            return Err(Error::invalid(
                "a time that fits in version 1's 32 bits",
                time,
            ));
        }
        let mut changed = self.clone();
        for block in changed
            .wide
            .iter_mut()
            .chain(is_narrow.then_some(&mut changed.narrow))
        {
            let designation_offset = block.intern_designation(designation)?;
            let index = block.intern_type(LocalTimeType {
                offset,
                is_dst,
                designation_offset,
            })?;
            block.set_transition(time, index)?;
        }
        *self = changed;
        Ok(())
    }
}

impl Block {
    /// The abbreviation of one of this block's types.
    pub fn designation(&self, local: &LocalTimeType) -> Option<String> {
        let mut rest = self
            .designation_characters()
            .skip(local.designation_offset.into())
            .peekable();
        rest.peek()?;
        Some(rest.take_while(|&character| character != '\0').collect())
    }

    /// One character for each byte of the table.
    fn designation_characters(&self) -> impl Iterator<Item = char> {
        self.designations
            .iter()
            .flat_map(|name| name.chars().chain(['\0']))
    }

    fn intern_designation(&mut self, designation: &str) -> Result<u8> {
        let table: Vec<char> = self.designation_characters().collect();
        let wanted: Vec<char> = designation.chars().chain(['\0']).collect();
        let known = table.windows(wanted.len()).position(|part| part == wanted);
        if known.is_none() {
            self.designations.push(designation.into());
        }
        byte_index(known.unwrap_or(table.len()), "designations")
    }

    fn intern_type(&mut self, local: LocalTimeType) -> Result<u8> {
        let known = self.types.iter().position(|other| *other == local);
        let index = known.unwrap_or(self.types.len());
        if known.is_none() {
            self.types.push(local);
            for indicators in [&mut self.is_standard, &mut self.is_universal] {
                if !indicators.is_empty() {
                    indicators.push(false);
                }
            }
        }
        byte_index(index, "types")
    }

    fn set_transition(&mut self, time: i64, type_index: u8) -> Result<()> {
        let (times, types) = (&mut self.transition_times, &mut self.transition_types);
        if times.len() != types.len() {
            return Err(
                Error::invalid(format_args!("{} elements", times.len()), types.len())
                    .in_field("transition_types"),
            );
        }
        match times.binary_search(&time) {
            Ok(index) => types[index] = type_index,
            Err(index) => {
                times.insert(index, time);
                types.insert(index, type_index);
            }
        }
        Ok(())
    }
}

fn byte_index(index: usize, table: &str) -> Result<u8> {
    u8::try_from(index).map_err(|_| Error::invalid("an index below 256", index).in_field(table))
}
