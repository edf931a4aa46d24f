//! The one reader behind reading, validating and inspecting. They differ in what they [`Keep`] and in
//! their [`Focus`].

mod arrays;
mod flat;
mod members;
mod structs;
mod types;
mod visiting;

use bytespec::{CompressedView, Pool, Reader, Result};

use crate::eval::{Frame, Item};
use crate::plan::Keep;
use crate::{Format, Group, Key, Node, Outcome, Segment, Value, Visitor};

/// Whether the visitor sees a part.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Focus<'p> {
    Off,
    /// It sees only what is at this path inside the part.
    Toward(&'p [Segment]),
    On,
}

/// A part that is about to be read.
#[derive(Clone, Copy)]
struct Site<'a, 'p> {
    node: Node<'a>,
    keep: Keep,
    focus: Focus<'p>,
    /// It is a member of a run, whose arrays cost nothing.
    is_in_run: bool,
}

impl Site<'_, '_> {
    /// Whether nothing needs more of the part than where it ends.
    fn can_skip(&self, r: &Reader<'_>) -> bool {
        !r.is_validating() && self.keep == Keep::Nothing && matches!(self.focus, Focus::Off)
    }
}

/// One pass over the input.
pub(crate) struct Reading<'a, 'v> {
    format: &'a Format,
    visitor: Option<&'v mut dyn Visitor<'a>>,
    /// Set once the pass ends early. The error that unwinds it then means nothing.
    outcome: Option<Outcome>,
    /// An owned value is being built, so pinned fields are left alone.
    is_owning: bool,
    /// Frames to use again.
    spare_frames: Vec<Frame>,
    /// The open pools. The first, for the root's parameters, is the whole input.
    pools: Vec<Pool>,
    /// The compressed data that was read last, unless it went into an owned value.
    last_stream: Option<CompressedView<'a>>,
}

impl<'a, 'v> Reading<'a, 'v> {
    pub(crate) fn new(format: &'a Format, visitor: Option<&'v mut dyn Visitor<'a>>) -> Self {
        Self {
            format,
            visitor,
            outcome: None,
            is_owning: false,
            spare_frames: Vec::new(),
            pools: vec![Pool::default()],
            last_stream: None,
        }
    }

    pub(crate) fn root(
        &mut self,
        r: &mut Reader<'a>,
        keep: Keep,
        focus: Focus<'_>,
    ) -> Result<Value> {
        let format = self.format;
        let item = Item::new(&format.spec.0, format.id);
        self.is_owning = keep == Keep::All;
        let node = Node {
            key: Key::Root,
            name: &item.ir.name,
            owner: item.ir,
            field: None,
            ty: None,
            order: format.order.unwrap_or_default(),
        };
        let site = Site {
            node,
            keep,
            focus,
            is_in_run: false,
        };
        self.group(r, &site, Group::Struct(item.ir), |this, r, focus| {
            this.members(r, item, &format.args, &site, focus)
        })
    }

    /// How the pass ended, if it ended early.
    pub(crate) fn outcome(self) -> Option<Outcome> {
        self.outcome
    }
}
