//! Moving the cursor.

use bytespec_front::ir::Int;
use bytespec_front::program::{Extent, Local, Move, Place, Step};
use proc_macro2::{Literal, TokenStream};
use quote::quote;

use crate::code::{Code, Outcome};
use crate::operand::Operand;
use crate::scope::{Mode, Scope};
use crate::tokens::{number, option};

impl Scope<'_> {
    pub(super) fn motion(&self, step: &Step, motion: &Move) -> TokenStream {
        let trailer = self.temp("trailer");
        let provided = match motion {
            Move::OpenPool { pool, .. } => Local::Var(*pool),
            Move::Pool {
                size: Some(Extent::Noted(size)),
                ..
            } => *size,
            Move::EnterTrailer(min_size, magic) => {
                let (min_size, magic) = (
                    number(*min_size),
                    option(magic.as_deref().map(Literal::byte_string)),
                );
                return quote!(let #trailer = r.enter_trailer(#min_size, #magic)?;);
            }
            Move::LeaveTrailer if self.keeps_horizon() => {
                let (leave, horizon) =
                    (self.moving(motion).statements(), self.name(Local::Horizon));
                return quote!(#leave let #horizon = r.horizon(););
            }
            _ if step.label.is_empty() => return self.perform(step, |scope| scope.moving(motion)),
            _ => return self.perform(step, |scope| scope.named(&step.label, scope.moving(motion))),
        };
        self.provide(step, provided, |scope| {
            scope.named(&step.label, scope.moving(motion))
        })
    }

    fn moving(&self, motion: &Move) -> Code {
        let (mut code, is_writing) = (Code::default(), self.mode == Mode::Write);
        let (start, extent, trailer) = (
            self.place(Place::START),
            self.temp("extent"),
            self.temp("trailer"),
        );
        let outcome = match motion {
            Move::Skip(size) => match self.sized(&mut code, "size", size) {
                size if is_writing => Outcome::Call(quote!(w.zeros(#size))),
                size => Outcome::Call(quote!(r.take(#size))),
            },
            Move::Align { to, may_end_early } => match self.sized(&mut code, "multiple", to) {
                to if is_writing => Outcome::Call(quote!(w.align(#start, #to))),
                to if self.is_trusted => Outcome::Value(quote!(r.locate_align(#start, #to))),
                to if *may_end_early => Outcome::Call(quote!(r.align_or_end(#start, #to))),
                to => Outcome::Call(quote!(r.align(#start, #to))),
            },
            Move::Jump(base, offset) | Move::Fill(base, offset) => {
                match (self.place(*base), self.sized(&mut code, "offset", offset)) {
                    (base, offset) if matches!(motion, Move::Fill(..)) => {
                        Outcome::Call(quote!(w.fill_to(#base, #offset)))
                    }
                    (base, offset) if is_writing => Outcome::Call(quote!(w.pad_to(#base, #offset))),
                    (base, offset) => Outcome::Call(quote!(r.jump(&mut #extent, #base, #offset))),
                }
            }
            Move::Finish => Outcome::Value(quote!(r.finish(#extent))),
            Move::OpenPool {
                start,
                offset,
                size,
                base,
                ..
            } => {
                let (start, offset) = (self.place(*start), self.sized(&mut code, "offset", offset));
                let size = option(
                    size.as_ref()
                        .map(|size| self.sized(&mut code, "size", size)),
                );
                let base = option(base.map(|base| self.place(base)));
                Outcome::Call(quote!(r.pool(#start, #offset, #size, #base)))
            }
            Move::Pool { pool, size, .. } if is_writing => {
                let pool = self.var(*pool);
                let Some(size @ Extent::Given(_)) = size else {
                    return code.call(quote!(w.pool(#pool)));
                };
                let found = code.hoist(self.temp("size"), quote!(w.pool(#pool)?), true);
                return code.then(self.observe(size, "size", Operand::int(found, Int::U64)));
            }
            Move::Pool {
                size, takes_rest, ..
            } => match size.as_ref().and_then(Extent::given) {
                Some(size) => {
                    let size = self.sized(&mut code, "size", size);
                    Outcome::Call(quote!(r.take(#size)))
                }
                None if *takes_rest => Outcome::Value(quote!(r.take_rest())),
                None => Outcome::Done,
            },
            Move::LeaveTrailer => Outcome::Call(quote!(r.leave_trailer(#trailer))),
            Move::EndLooks(first) => {
                let first = self.local(*first);
                Outcome::Value(quote!(w.end_looks(#first)))
            }
            Move::EndFront if is_writing => Outcome::Value(quote!(w.end_region(#start))),
            Move::EndFront => Outcome::Call(quote!(r.skip_trailer(#trailer))),
            Move::CheckTrailer(place, min_size, magic) => {
                let (place, min_size, magic) = (
                    self.place(*place),
                    number(*min_size),
                    Literal::byte_string(magic),
                );
                Outcome::Call(quote!(w.check_trailer(#place, #min_size, #magic)))
            }
            Move::Padding(..) | Move::EnterTrailer(..) => Outcome::Done,
        };
        code.ending(outcome)
    }
}
