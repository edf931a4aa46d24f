//! Runs the steps that write a struct.

mod ops;
mod steps;

use bytespec::__v2::{self as rt, Piece};
use bytespec::{Pool, Result, Writer};
use bytespec_front::program::Local;

use crate::compiled::Compiled;
use crate::eval::Scope;
use crate::format::Format;
use crate::frame::{Datum, Frame, Spare};
use crate::shape::Slot;
use crate::store::Store;

/// One value on its way out.
struct Writing<'a> {
    compiled: &'a Compiled,
    store: &'a Store<'a>,
    spare: Spare<'a>,
    /// The open pools. The first, for the root's parameters, takes no entries.
    pools: Vec<Pool>,
    /// The side buffers and the summed entries of the open structs.
    pieces: Vec<Piece>,
    /// The bytes of the run that is being put together.
    run: Vec<u8>,
}

/// Writes the value of a format's own struct.
pub(crate) fn root<'a>(
    format: &'a Format,
    store: &'a Store<'a>,
    value: Slot<'a>,
    w: &mut Writer,
) -> Result<()> {
    let mut writing = Writing {
        compiled: &format.spec.0,
        store,
        spare: Spare::default(),
        pools: vec![Pool::default()],
        pieces: Vec::new(),
        run: Vec::new(),
    };
    let mut frame = writing.spare.frame(
        writing.compiled,
        format.id,
        format.order.unwrap_or_default(),
    );
    frame.set_arguments(&format.args);
    writing.record(w, &mut frame, value)?;
    for (&param, &given) in frame.item.params.iter().zip(&format.args) {
        if let Datum::Number(found) = frame.get(Local::Var(param)) {
            let what = format!("parameter `{}` to be", frame.item[param].name.text);
            rt::agrees(&what, given, found).map_err(|error| error.at(w.position()))?;
        }
    }
    Ok(())
}

impl<'a> Writing<'a> {
    #[inline]
    fn scope<'s>(&self, w: &'s mut Writer, frame: &'s Frame<'a>) -> Scope<'s, 'a> {
        Scope {
            compiled: self.compiled,
            store: self.store,
            frame,
            cursor: w,
        }
    }

    /// Keeps some bytes to the end of the struct, as a local.
    fn hold(&mut self, f: &mut Frame<'a>, local: Local, piece: Piece) {
        f.set(local, Datum::position(self.pieces.len()));
        self.pieces.push(piece);
    }

    fn piece(&self, f: &Frame<'a>, local: Local) -> Option<&Piece> {
        self.pieces
            .get(f.index(local))
            .filter(|_| !f.get(local).is_absent())
    }
}
