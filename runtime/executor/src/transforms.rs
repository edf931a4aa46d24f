//! The runtime's side of a codec or a checksum, with the values of its arguments.

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

use bytespec::__v2::{self as rt, via::Via};
use bytespec::Result;
use bytespec_front::ir;
use bytespec_front::program::{self, Part, Sum, Term};

use crate::coding::lacking;
use crate::eval::{Scope, bytes_of, unusable};
use crate::frame::Datum;

/// A codec, and the bytes of each argument.
pub(crate) struct Coder(Via<'static>, Vec<Vec<u8>>);

impl Coder {
    pub(crate) fn via(&self) -> Via<'_> {
        self.1.iter().fold(self.0, |via, arg| via.bytes(arg))
    }
}

/// The parts of a sum. Each is a finished one, or the bytes of one.
pub(crate) struct Parts(Vec<Result<rt::Part<'static>, Vec<u8>>>);

impl Parts {
    pub(crate) fn list(&self) -> Vec<rt::Part<'_>> {
        let parts = self.0.iter();
        parts
            .map(|part| {
                part.as_ref()
                    .map_or_else(|bytes| rt::Part::Bytes(bytes), Clone::clone)
            })
            .collect()
    }
}

impl<'a> Scope<'_, 'a> {
    /// Some bytes, or a number as one byte.
    pub(crate) fn operand(&mut self, term: &'a Term) -> Result<Vec<u8>> {
        Ok(match self.datum(term)? {
            Datum::Number(byte) => vec![byte as u8],
            bytes => bytes_of(bytes, self.store).ok_or_else(unusable)?.to_vec(),
        })
    }

    pub(crate) fn coder(&mut self, coder: &'a program::Coder) -> Result<Coder> {
        let name = coder.codec.name;
        let via = match coder.codec.external {
            Some(ir::ExternKind::Type) => self.compiled.externs.text(name),
            Some(_) => self
                .compiled
                .externs
                .codec(name, coder.codec.reach != ir::Reach::Region),
            None => rt::via::named(&name.to_uppercase()),
        }
        .ok_or_else(|| lacking(name))?;
        let args = coder.args.iter().map(|arg| self.operand(arg));
        Ok(Coder(via, args.collect::<Result<_>>()?))
    }

    pub(crate) fn checksum(&mut self, sum: &'a Sum) -> Result<rt::Checksum> {
        let (algorithm, order) = (sum.algorithm, self.frame.order(sum.order));
        let mut checksum = match (algorithm.crc, rt::Algorithm::named(algorithm.runtime)) {
            _ if algorithm.is_extern => rt::Checksum::custom(
                self.compiled
                    .externs
                    .checksum(algorithm.name)
                    .ok_or_else(|| lacking(algorithm.name))?,
                sum.size,
                order,
            ),
            (Some(model), _) => rt::Checksum::crc(crc(model), sum.size, order),
            (None, Some(named)) => rt::Checksum::new(named, sum.size, order),
            (None, None) => return Err(lacking(algorithm.name)),
        };
        if let Some(seed) = &sum.seed {
            checksum = checksum.seeded(self.size(seed)?);
        }
        if let Some(digits) = &sum.digits {
            checksum = checksum.in_digits(crate::coded::digits(digits));
        }
        if sum.is_optional {
            checksum = checksum.optional();
        }
        Ok(match sum.is_negated {
            true => checksum.taken_from(sum.addend),
            false => checksum.added_to(sum.addend),
        })
    }

    /// What a sum takes in: its parts, or else this range. The cursor is at `cursor`.
    pub(crate) fn parts(
        &mut self,
        sum: &'a Sum,
        range: (program::Place, program::Place),
        cursor: usize,
    ) -> Result<Parts> {
        let frame = self.frame;
        let whole = sum
            .parts
            .is_empty()
            .then(|| Ok(Ok(rt::Part::Range(frame.range(range, cursor)))));
        let parts = sum.parts.iter().map(|part| {
            Ok(match part {
                &Part::Range(from, to) => Ok(rt::Part::Range(frame.range((from, to), cursor))),
                Part::Between(from, to) => Ok(rt::Part::Range(
                    self.size(from)? as usize..self.size(to)? as usize,
                )),
                Part::Number(value, size) => Ok(rt::Part::Number(self.size(value)?, *size)),
                Part::Bytes(bytes) => Err(self.operand(bytes)?),
            })
        });
        parts.chain(whole).collect::<Result<_>>().map(Parts)
    }
}

/// The crate that computes CRCs wants parameters that live for ever, so each distinct set is kept once.
fn crc(model: ir::Crc) -> &'static rt::Crc {
    static KNOWN: Mutex<BTreeMap<ir::Crc, &rt::Crc>> = Mutex::new(BTreeMap::new());
    let ir::Crc {
        width,
        poly,
        init,
        reflect_in,
        reflect_out,
        xor_out,
    } = model;
    let mut known = KNOWN.lock().unwrap_or_else(PoisonError::into_inner);
    known.entry(model).or_insert_with(|| {
        let model = rt::Crc::model(width, poly, init, reflect_in, reflect_out, xor_out);
        Box::leak(Box::new(rt::Crc::new(Box::leak(Box::new(model)))))
    })
}
