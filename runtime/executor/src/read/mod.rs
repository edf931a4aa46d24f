//! Runs the steps that read a struct. Reading, validating and inspecting differ only in what they
//! [`Keep`] and in their [`Focus`].

mod anchors;
mod arrays;
mod decoded;
mod flaws;
mod framing;
mod mapping;
mod moves;
mod noting;
mod offsets;
mod ops;
pub(crate) mod peek;
mod salvaging;
mod steps;
mod sums;
mod tallies;
mod visiting;

use std::borrow::Cow;
use std::ops::Range;

use bytespec::{Error, Pool, Reader, Result};
use bytespec_front::ir;
use bytespec_front::program::{Call, Keep};

use self::tallies::Tallies;
use crate::compiled::Compiled;
use crate::eval::Scope;
use crate::format::Format;
use crate::frame::{Datum, Frame, Spare};
use crate::inspect::{Node, Outcome, Visitor};
use crate::note::{Note, Notes, Topic};
use crate::path::{Key, Segment};
use crate::slot::Slot;
use crate::store::{At, Store};

/// Whether the visitor sees a part.
#[derive(Clone, Copy, Debug)]
enum Focus<'a, 'p> {
    Off,
    /// It sees only what is at this path inside the part.
    Toward(Node<'a>, &'p [Segment]),
    On(Node<'a>),
}

/// A part that is about to be read.
#[derive(Clone, Copy)]
struct Site<'a, 'p> {
    /// Where its value goes.
    slot: Slot<'a>,
    keep: Keep,
    focus: Focus<'a, 'p>,
}

impl Site<'_, '_> {
    fn is_hidden(&self) -> bool {
        matches!(self.focus, Focus::Off)
    }

    /// Whether nothing needs more of the part than where it ends.
    fn can_skip(&self, r: &Reader<'_>) -> bool {
        !r.is_validating() && self.keep == Keep::Nothing && self.is_hidden()
    }
}

/// How much of a file's spelling a reader notes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Detail {
    None,
    /// All but where the parts of structs with jumps or pools lie.
    Forms,
    Places,
}

/// A visitor that may also want the spelling.
pub(crate) trait Watcher<'a>: Visitor<'a> {
    /// The notes of the struct that is about to be left.
    fn spelling(&mut self, _item: &ir::Struct, _notes: &Notes) {}

    /// The next leaf has what these bytes inflate to.
    fn stored(&mut self, _bytes: &[u8]) {}

    /// Takes a stored integer of the open struct in place of its leaf, if its key and value are all that it needs.
    #[inline(always)]
    fn integer(&mut self, _key: &str, _value: i128) -> Option<crate::inspect::Flow> {
        None
    }
}

impl<'a> Watcher<'a> for dyn Visitor<'a> + '_ {}

/// What follows a struct, and may be unusual.
#[derive(Clone)]
enum End {
    /// The rest of its region, where a writer puts this byte.
    Filler(u8),
    /// These bytes, in place of the usual delimiter.
    Delimiter(Box<[u8]>),
}

/// A struct with jumps or pools, whose layout is being noted.
struct Room {
    start: usize,
    /// The topic of the members that are being read, whether they are its `after`, and their start.
    stretch: Option<(Topic, bool, usize)>,
    covered: Vec<Range<usize>>,
}

/// One pass over the input.
pub(crate) struct Reading<'a, 'v, V: ?Sized = dyn Visitor<'a> + 'v> {
    format: &'a Format,
    compiled: &'a Compiled,
    input: &'a [u8],
    pub(crate) store: Store<'a>,
    /// The free part of the store's scratch list, which holds the fields that no owned value has.
    scratch: At,
    spare: Spare<'a>,
    /// The open pools. The first, for the root's parameters, is the whole input.
    /// Each has the position of its room, if it has one.
    pools: Vec<(Pool, Option<usize>)>,
    root: At,
    pub(crate) detail: Detail,
    /// Those of the open structs.
    notes: Vec<(Topic, Note)>,
    tallies: Tallies,
    /// A field is being read a second time, for its tallies alone.
    is_recounting: bool,
    /// What follows the struct that is about to be read, which has the note on it.
    end: Option<End>,
    rooms: Vec<Room>,
    /// Room for the plain bytes of one value.
    buffer: Vec<u8>,
    /// The errors that reading went on after. Each gets its path as the parts around it end.
    pub(crate) flaws: Vec<Error>,
    visitor: Option<&'v mut V>,
    mapping: mapping::Mapping,
    anchors: anchors::Anchors,
    /// The work that is left for advisory checksums, once there has been one.
    credit: Option<u64>,
    /// The owned value is being built, so all is kept and pinned fields are left alone.
    is_owning: bool,
    /// As the format says, but never inside an `advisory` part, which reads the same either way.
    is_lenient: bool,
    /// The key of the innermost slot that is kept as bytes if its region does not read.
    guarded: Option<(At, usize)>,
    /// The elements to show of the array at the path. With it, that part is not checked in full.
    pub(crate) window: Option<Range<usize>>,
    /// The window, once the pass has come to that array.
    open_window: Option<Range<usize>>,
    /// Set once the pass ends early. The error that unwinds it then means nothing.
    pub(crate) outcome: Option<Outcome>,
}

impl<'a, 'v, V: Watcher<'a> + ?Sized> Reading<'a, 'v, V> {
    pub(crate) fn new(format: &'a Format, input: &'a [u8], visitor: Option<&'v mut V>) -> Self {
        Self {
            format,
            compiled: &format.spec.0,
            input,
            store: Store::new(),
            scratch: At::SCRATCH,
            spare: Spare::default(),
            pools: vec![(Pool::default(), None)],
            root: At::default(),
            detail: Detail::None,
            notes: Vec::new(),
            tallies: Tallies::default(),
            is_recounting: false,
            end: None,
            rooms: Vec::new(),
            buffer: Vec::new(),
            flaws: Vec::new(),
            visitor,
            mapping: mapping::Mapping::Shift(0),
            anchors: anchors::Anchors::default(),
            credit: None,
            is_owning: false,
            is_lenient: format.is_lenient,
            guarded: None,
            window: None,
            open_window: None,
            outcome: None,
        }
    }

    /// Builds the owned value in the store.
    pub(crate) fn own(&mut self, r: &mut Reader<'_>) -> Result<At> {
        self.is_owning = true;
        self.root(r, &[])
    }

    /// Reads the format's struct, and shows the visitor what is at `path`.
    pub(crate) fn root(&mut self, r: &mut Reader<'_>, path: &[Segment]) -> Result<At> {
        let (format, order) = (self.format, self.format.order.unwrap_or_default());
        let mut frame = self.spare.frame(self.compiled, format.id, order);
        frame.set_arguments(&format.args);
        let node = Node {
            key: Key::Root,
            name: &frame.item.name,
            owner: frame.item,
            field: None,
            ty: None,
            order,
            op: None,
            is_unread: false,
        };
        let shape = &frame.shape.whole;
        self.root = self.store.add(shape.size);
        let site = Site {
            slot: Slot(shape, self.root),
            keep: Keep::Nothing,
            focus: match path {
                _ if self.visitor.is_none() => Focus::Off,
                [] => Focus::On(node),
                _ => Focus::Toward(node, path),
            },
        };
        self.anchors.is_noting |= self.is_owning || self.visitor.is_some();
        self.record(r, &mut frame, &site).map(|()| site.slot.1)
    }

    #[inline]
    fn scope<'s>(&'s self, r: &'s mut Reader<'_>, frame: &'s Frame<'a>) -> Scope<'s, 'a> {
        Scope {
            compiled: self.compiled,
            store: &self.store,
            frame,
            cursor: r,
            peeks: self.format,
            peeked: &Datum::Absent,
            items: None,
        }
    }

    /// The frame of a struct that is about to be read.
    #[inline]
    fn callee(&mut self, r: &mut Reader<'_>, f: &Frame<'a>, call: &'a Call) -> Result<Frame<'a>> {
        let callee = self
            .spare
            .frame(self.compiled, call.id, f.order(call.order));
        self.scope(r, f).pass_arguments(call, callee)
    }

    /// Bytes that a reader took, for as long as the input lives. A reader may have an input of its
    /// own, such as decoded bytes, and those are copied.
    #[inline]
    fn lend(&self, bytes: &[u8]) -> Cow<'a, [u8]> {
        let start = bytes
            .as_ptr()
            .addr()
            .wrapping_sub(self.input.as_ptr().addr());
        let own = self
            .input
            .get(start..)
            .and_then(|rest| rest.get(..bytes.len()));
        own.map_or_else(|| bytes.to_vec().into(), Cow::Borrowed)
    }
}
