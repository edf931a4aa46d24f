//! Places by line, from the debug information.

use bytespec_debuginfo::{DebugInfo, Position, Scope};
use bytespec_sampleprof::{Location, Name};
use foldhash::HashMap;

use super::copies::{Copies, CopyId, Spot};
use super::discriminator::Discriminators;
use crate::binary::Binary;
use crate::error::ProfileError;

/// What the instructions of a scope count for.
#[derive(Debug, Clone, Copy)]
enum Owner {
    Copy {
        copy: CopyId,
        first_line: u32,
    },
    /// It has no name, or is inlined in something that has none. So they count for that call, if any.
    Call(Option<Spot>),
}

impl Owner {
    fn spot(self, position: Position, discriminators: Discriminators) -> Option<Spot> {
        match self {
            Self::Copy { copy, first_line } => {
                let line = position.line.wrapping_sub(first_line) & 0xffff;
                let location = Location::new(line, discriminators.base(position.discriminator));
                Some(Spot { copy, location })
            }
            Self::Call(call) => call,
        }
    }
}

#[derive(Debug)]
pub(crate) struct Lines<'a> {
    info: DebugInfo<'a>,
    /// What tells two calls of one line apart.
    calls: Discriminators,
    owners: HashMap<Scope, Owner>,
    pub(crate) copies: Copies,
}

impl<'a> Lines<'a> {
    pub(crate) fn new(binary: &'a Binary, calls: Discriminators) -> Result<Self, ProfileError> {
        Ok(Self {
            info: DebugInfo::new(binary.debug()?)?,
            calls,
            owners: HashMap::default(),
            copies: Copies::default(),
        })
    }

    /// The place of an instruction, with its whole discriminator.
    pub(crate) fn spot(&mut self, address: u64) -> Result<Option<Spot>, ProfileError> {
        let Some(place) = self.info.place(address)? else {
            return Ok(None);
        };
        Ok(self
            .owner(place.scope)?
            .spot(place.position, Discriminators::Whole))
    }

    /// The copy of its [`spot`](Self::spot), which is quicker to find.
    pub(crate) fn copy(&mut self, address: u64) -> Result<Option<CopyId>, ProfileError> {
        let Some(scope) = self.info.scope(address)? else {
            return Ok(None);
        };
        let spot = self
            .owner(scope)?
            .spot(Position::default(), Discriminators::Whole);
        Ok(spot.map(|spot| spot.copy))
    }

    fn owner(&mut self, scope: Scope) -> Result<Owner, ProfileError> {
        let (mut unknown, mut next) = (Vec::new(), Some(scope));
        while let Some(scope) = next.filter(|scope| !self.owners.contains_key(scope)) {
            let frame = self.info.frame(scope)?;
            next = frame.caller.map(|(caller, _)| caller);
            unknown.push((scope, frame));
        }
        for (scope, frame) in unknown.into_iter().rev() {
            let caller = frame.caller.map(|(caller, at)| (self.owners[&caller], at));
            let call = caller.and_then(|(owner, at)| owner.spot(at, self.calls));
            let owner = match (frame.name, caller) {
                (None | Some([]), _) | (_, Some((Owner::Call(_), _))) => Owner::Call(call),
                (Some(name), _) => Owner::Copy {
                    copy: self.copies.add(call, Name::new(name)),
                    first_line: frame.first_line,
                },
            };
            self.owners.insert(scope, owner);
        }
        Ok(self.owners[&scope])
    }
}
