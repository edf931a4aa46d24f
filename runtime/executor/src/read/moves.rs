//! Moving the cursor: padding, jumps, pools and trailers.

use bytespec::{Reader, Result};
use bytespec_front::ir::MemberId;
use bytespec_front::program::{Local, Move};

use super::steps::Open;
use super::{Reading, Watcher};
use crate::eval::unusable;
use crate::frame::{Datum, Frame};
use crate::note::Topic;

impl<'a, V: Watcher<'a> + ?Sized> Reading<'a, '_, V> {
    pub(super) fn motion<'r>(
        &mut self,
        r: &mut Reader<'r>,
        f: &mut Frame<'a>,
        open: &mut Open<'r, '_>,
        member: Option<MemberId>,
        motion: &'a Move,
    ) -> Result<()> {
        let (start, before, mut is_cut) = (r.position(), r.peek(), false);
        let topic = member.map_or(Topic::Whole, Topic::Member);
        match motion {
            Move::Skip(size) => {
                let size = self.scope(r, f).size(size)?;
                r.take(size)?;
            }
            Move::Padding(_, size) => _ = r.take(*size as u64)?,
            Move::Align { to, may_end_early } => {
                match (self.scope(r, f).size(to)?, may_end_early) {
                    (to, true) => {
                        r.align_or_end(f.start(), to)?;
                        // A jump may have led to before the struct.
                        let used = r.position().wrapping_sub(f.start());
                        is_cut = !(used as u64).is_multiple_of(to);
                    }
                    (to, false) => r.align(f.start(), to)?,
                }
            }
            Move::Jump(base, offset) => {
                let offset = self.scope(r, f).size(offset)?;
                r.jump(&mut open.extent, f.place(*base, start), offset)?;
                self.next_stretch(f, start, Some((topic, false, r.position())));
                return Ok(());
            }
            Move::Finish => {
                r.finish(open.extent);
                self.next_stretch(f, start, None);
                return Ok(());
            }
            Move::OpenPool {
                pool,
                start: from,
                offset,
                size,
                base,
            } => {
                let mut scope = self.scope(r, f);
                let offset = scope.size(offset)?;
                let size = size.as_ref().map(|size| scope.size(size)).transpose()?;
                let (from, base) = (f.place(*from, start), base.map(|base| f.place(base, start)));
                f.set(Local::Var(*pool), Datum::position(self.pools.len()));
                let room = open.has_room.then(|| self.rooms.len() - 1);
                self.pools.push((r.pool(from, offset, size, base)?, room));
                return Ok(());
            }
            Move::Pool {
                pool,
                size,
                takes_rest,
            } => {
                if let Some(size) = size {
                    let size = self.scope(r, f).extent(size)?;
                    r.take(size)?;
                } else if *takes_rest {
                    r.take_rest();
                }
                if open.has_room {
                    self.next_stretch(f, start, Some((topic, true, r.position())));
                    self.note(f, topic).place = self
                        .rooms
                        .last()
                        .map(|room| (start as i64 - room.start as i64, 0));
                }
                if open.is_shown {
                    let range = self.mapping.of(start..r.position());
                    self.call(|visitor| visitor.pool(&f.item[*pool].name, range))?;
                }
                return Ok(());
            }
            Move::EnterTrailer(min_size, magic) => {
                open.trailer = Some(r.enter_trailer(*min_size, magic.as_deref())?);
                self.next_stretch(f, start, Some((topic, true, r.position())));
                return Ok(());
            }
            Move::LeaveTrailer => {
                r.leave_trailer(open.trailer.ok_or_else(unusable)?)?;
                self.next_stretch(f, start, Some((topic, false, r.position())));
                return Ok(());
            }
            Move::EndFront => {
                self.next_stretch(f, start, None);
                return r.skip_trailer(open.trailer.ok_or_else(unusable)?);
            }
            Move::Fill(..) | Move::EndLooks(_) | Move::CheckTrailer(..) => return Err(unusable()),
        }
        if let Some(member) = member {
            self.note_padding(f, member, &before[..r.position() - start], is_cut);
        }
        if let Some(member) = member.filter(|_| open.is_shown && start < r.position()) {
            let range = self.mapping.of(start..r.position());
            self.call(|visitor| visitor.padding(&f.item[member], range))?;
        }
        Ok(())
    }
}
