//! Checking checksums.

use bytespec::__v2::{Checks, Checksum, Part, Stored, Total};
use bytespec::{Limits, Reader, Result};
use bytespec_front::program::{Covered, Local, Step, Sum};

use super::{Reading, Watcher};
use crate::coding;
use crate::eval::{bytes_of, unusable};
use crate::frame::{Datum, Frame};
use crate::store::Blob;

impl<'a, V: Watcher<'a> + ?Sized> Reading<'a, '_, V> {
    pub(super) fn check_sum(
        &mut self,
        r: &mut Reader<'_>,
        f: &Frame<'a>,
        step: &Step,
        sum: &'a Sum,
    ) -> Result<()> {
        let (checksum, at) = (
            self.scope(r, f).checksum(sum)?,
            f.place(sum.at, r.position()),
        );
        let stored = sum.stored.as_ref().ok_or_else(unusable)?;
        // Generated code does not compute such a sum, so its work is counted apart.
        let total = match sum.is_advisory && !matches!(sum.covered, Covered::File) {
            true => {
                let mut credit = self.credit;
                let total = r.on_credit(&mut credit, |r| self.sum(r, f, sum, checksum));
                self.credit = credit;
                total
            }
            false => self.sum(r, f, sum, checksum),
        };
        let total = total.map_err(|error| error.at(at))?;
        let (verdict, numbers) = if sum.algorithm.is_digest {
            let (stored, mut usual) = (self.scope(r, f).operand(stored)?, vec![0; sum.size]);
            checksum.store(total, &mut usual);
            self.note_digest(f, step.member, &usual, &stored);
            (stored.as_slice().compare(checksum, total), None)
        } else {
            let numbers = (
                checksum.number(total).into(),
                self.scope(r, f).number(stored)?,
            );
            (
                (numbers.1 as u64).compare(checksum, total),
                Some(numbers).filter(|(usual, stored)| usual != stored),
            )
        };
        let numbers = numbers.filter(|_| sum.digits.is_none());
        if sum.digits.is_some() {
            let (spelt, mut usual) = (
                r.unlimited()
                    .pinned(at, 0, 0, |r| r.take(sum.size as u64))?,
                vec![0; sum.size],
            );
            checksum.store(total, &mut usual);
            self.note_digest(f, step.member, &usual, spelt);
        }
        match (verdict, step.member) {
            (Ok(()), Some(member)) => self.note_number(f, member, numbers),
            (Err(error), _) if self.is_lenient || sum.is_advisory => {
                self.tolerate(f, step.member, error.at(at), numbers)
            }
            (result, _) => result.map_err(|error| error.at(at))?,
        }
        Ok(())
    }

    /// What a checksum field should have.
    fn sum(
        &mut self,
        r: &mut Reader<'_>,
        f: &Frame<'a>,
        sum: &'a Sum,
        checksum: Checksum,
    ) -> Result<Total> {
        let cursor = r.position();
        match &sum.covered {
            Covered::Range(from, to, holes) => {
                let holes: Vec<_> = holes.iter().map(|&hole| f.range(hole, cursor)).collect();
                let parts = self.scope(r, f).parts(sum, (*from, *to), cursor)?;
                r.sum(checksum, &parts.list(), &holes)
            }
            Covered::Entry(member) => {
                let range = match f.get(Local::Entry(*member)) {
                    Datum::Range(start, len) => start as usize..start as usize + len,
                    _ => 0..0,
                };
                r.sum(checksum, &[Part::Range(range)], &[])
            }
            Covered::File => {
                let all = r.note_file_sum(checksum, f.place(sum.at, cursor));
                r.sum(checksum, &[Part::Range(all)], &[])
            }
            Covered::Plain(data) => {
                let data = self.scope(r, f).datum(data).unwrap_or(Datum::Absent);
                if let Datum::Slot(slot) = data
                    && let Some(Blob::Packed(packed)) = slot.blob(&self.store)
                {
                    let (codec, bytes, size) = &**packed;
                    let mut own = Reader::new(bytes, Limits::new()).viewing(Checks::Extents);
                    let stream = own.compressed_view(coding::codec(codec)?, Some(*size), true)?;
                    return r.inflated_sum(checksum, stream);
                }
                let plain = bytes_of(data, &self.store).unwrap_or_default();
                r.sum(checksum, &[Part::Bytes(plain)], &[])
            }
        }
    }
}
